/* One call on a plan, and the parts of the plan that the files of its class share. */
#pragma once

#include "ggo-call-private.h"
#include "ggo-plan-runner-private.h"

struct _GgoComputePlan
{
  GObject parent_instance;

  GMutex lock; /* guards the fields below that are not atomic */
  GgoComputeGraph *graph;
  GgoPlanRunner *runner; /* NULL if bare or released */
  gboolean released;
  GgoPlanSettings settings;
  guint64 arena_size;

  atomic_size_t turn;    /* counts the jobs that began their work */
  atomic_size_t stopped; /* the last turn that stop() was called for */
};

/* Called in the job's turn, once the plan is prepared. Returns the result, which is not NULL. */
typedef gpointer (*GgoPlanReader) (const GgoPlanRunner *runner, gpointer data);

/* These describe a call that prepares the plan if need be, and then reads from it or runs it.
 * With @announce, it ends with a progress of 1. */
GgoCallSpec ggo_plan_job_new_read (GgoComputePlan *plan,
                                   GgoPlanReader reader,
                                   gpointer data,
                                   gboolean announce);
GgoCallSpec ggo_plan_job_new_run (GgoComputePlan *plan, GHashTable *inputs);

/* For jobs. The handlers of an emission can stop @turn. */
gboolean ggo_compute_plan_wants_progress (GgoComputePlan *self);
void ggo_compute_plan_emit_progress (GgoComputePlan *self, gsize turn, double fraction);
void ggo_compute_plan_emit_node_computed (GgoComputePlan *self, gsize turn, GgoTensor *tensor);
void ggo_compute_plan_note_prepared (GgoComputePlan *self, const GgoPlanRunner *runner);
