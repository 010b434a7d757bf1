/* When and where the tiles of a run were computed, for profiles. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

/* One tile of a run. Times are those of CLOCK_MONOTONIC. */
typedef struct
{
  gsize step; /* an index into the plan's steps */
  int thread; /* 0 for the caller */
  gint64 start_ns;
  gint64 end_ns;
} GgoTraceEvent;

/* The GgoTraceEvents of the last run, by start time, and the GgoPlanSteps that they refer to.
 * There are no events unless that run was made with ComputePlan:profiling set. Waits for its
 * turn as ggo_compute_plan_list_steps() does. */
GArray *ggo_compute_plan_dup_trace (GgoComputePlan *self, GPtrArray **steps, GError **error);
