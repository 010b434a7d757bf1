/* One call on a plan, and the parts of the plan that the files of its class share. */
#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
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

/* Called in the job's turn, once the plan is prepared. Returns the result, which is not NULL. */
typedef gpointer (*GgoPlanReader) (const GgoPlanRunner *runner, gpointer data);

/* These describe a call that prepares the plan if need be, and then reads from it or runs it.
 * With @announce, it ends with a progress of 1. */
GgoCallSpec ggo_plan_job_new_read (GgoComputePlan *plan,
                                   GgoPlanReader reader,
                                   gpointer data,
                                   gboolean announce);
GgoCallSpec ggo_plan_job_new_run (GgoComputePlan *plan, GHashTable *inputs);

/* For jobs. The handlers of an emission can stop @job_id. */
gboolean ggo_compute_plan_wants_progress (GgoComputePlan *self);
void ggo_compute_plan_emit_progress (GgoComputePlan *self, gsize job_id, double fraction);
void ggo_compute_plan_emit_node_computed (GgoComputePlan *self, gsize job_id, GgoTensor *tensor);
void ggo_compute_plan_note_prepared (GgoComputePlan *self, const GgoPlanRunner *runner);
