/* The plan object. Its files call one way:
 *
 *   -run, -explain → job → inspector → -settings → the object → runner → plan settings, plan text
 */
#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/plan/ggo-plan-runner-private.h"

/* What stop() sees of a job. */
typedef struct
{
  GList link; /* its data is the handle while it is listed */
  gsize id;
  int stopped; /* atomic */
} GgoJobHandle;

struct _GgoComputePlan
{
  GObject parent_instance;

  GgoMutex lock; /* guards the fields below */
  GgoComputeGraph *graph;
  GgoPlanRunner *runner; /* NULL if bare or released */
  gboolean released;
  GgoPlanSettings settings;
  guint64 arena_size;

  GQueue jobs; /* the GgoJobHandles of those that have not ended; the running one first */
  gsize n_jobs_made;
};

/* For jobs. The handlers of an emission can stop @job_id. */
gboolean ggo_compute_plan_wants_progress (GgoComputePlan *self);
void ggo_compute_plan_emit_progress (GgoComputePlan *self, gsize job_id, double fraction);
void ggo_compute_plan_emit_node_computed (GgoComputePlan *self, gsize job_id, GgoTensor *tensor);
void ggo_compute_plan_note_prepared (GgoComputePlan *self, const GgoPlanRunner *runner);
