/* One call on a plan. */
#pragma once

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/plan/ggo-plan-runner-private.h"

/* Called in the job's turn, once the plan is prepared. Returns the result, which is not NULL. */
typedef gpointer (*GgoPlanReader) (const GgoPlanRunner *runner, gpointer data);

/* These describe a call that prepares the plan if need be, and then reads from it or runs it.
 * With @announce, it ends with a progress of 1. */
GgoCallSpec ggo_plan_job_new_read (GgoComputePlan *plan,
                                   GgoPlanReader reader,
                                   gpointer data,
                                   gboolean announce);
GgoCallSpec ggo_plan_job_new_run (GgoComputePlan *plan, GHashTable *inputs);
