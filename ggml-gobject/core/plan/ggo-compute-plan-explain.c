/* What a plan does, as text and as objects. */

#include "ggml-gobject/core/plan/ggo-plan-job-private.h"
#include "ggml-gobject/core/plan/ggo-plan-step-private.h"
#include "ggml-gobject/core/plan/ggo-plan-text-private.h"
#include "ggml-gobject/core/plan/ggo-plan-trace-private.h"

static gpointer
read_plan (GgoComputePlan *self,
           GgoPlanReader reader,
           gpointer data,
           GCancellable *cancellable,
           GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), NULL);

  spec = ggo_plan_job_new_read (self, reader, data, FALSE);
  return ggo_call_run (&spec, cancellable, error);
}

static void
start_reading (GgoComputePlan *self,
               GgoPlanReader reader,
               GDestroyNotify result_free,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  spec = ggo_plan_job_new_read (self, reader, NULL, FALSE);
  spec.source_tag = reader;
  spec.result_free = result_free;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

static gsize
count_steps (const GgoPlanRunner *runner)
{
  GgePlanSummary summary;

  gge_plan_summarize (runner->engine, &summary);
  return summary.n_steps;
}

static gpointer
read_text (const GgoPlanRunner *runner, gpointer unused)
{
  return ggo_plan_to_text (runner->engine, runner->graph);
}

/**
 * ggo_compute_plan_explain:
 * @self: a plan
 * @error: return location for an error
 *
 * Describes the plan for people, with a line for each step and one of totals.
 *
 * A line gives the nodes, the back end and why it was chosen, what was fused and packed, the
 * memory, and whether the step ran in the last run. A plan on a GPU has a step for each upload and
 * download, with its cause, and a second line of totals.
 *
 * With `GGML_GOBJECT_DEBUG=plan` in the
 * environment, each plan prints this to stderr when it is prepared.
 *
 * This is a blocking call: it waits for earlier ones, and prepares the plan if need be.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_compute_plan_explain (GgoComputePlan *self, GError **error)
{
  return read_plan (self, read_text, NULL, NULL, error);
}

/**
 * ggo_compute_plan_explain_full:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * As [method@GGML.ComputePlan.explain], but it can be cancelled.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_compute_plan_explain_full (GgoComputePlan *self, GCancellable *cancellable, GError **error)
{
  return read_plan (self, read_text, NULL, cancellable, error);
}

/**
 * ggo_compute_plan_explain_full_async:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ComputePlan.explain_full] on another thread.
 */
void
ggo_compute_plan_explain_full_async (GgoComputePlan *self,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  start_reading (self, read_text, g_free, cancellable, callback, user_data);
}

/**
 * ggo_compute_plan_explain_full_finish:
 * @self: a plan
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.ComputePlan.explain_full_async].
 *
 * Returns: (transfer full): the text
 */
char *
ggo_compute_plan_explain_full_finish (GgoComputePlan *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, read_text, result, error);
}

static gpointer
read_steps (const GgoPlanRunner *runner, gpointer unused)
{
  gsize n_steps = count_steps (runner);
  GPtrArray *steps = g_ptr_array_new_full (n_steps, g_object_unref);

  for (gsize i = 0; i < n_steps; i++)
    {
      GgeStepReport step;

      gge_plan_report_step (runner->engine, i, &step);
      g_ptr_array_add (steps, ggo_plan_step_new (runner->graph, &step));
    }
  return steps;
}

/**
 * ggo_compute_plan_list_steps:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Gets the facts of [method@GGML.ComputePlan.explain] as objects. It blocks as that does.
 *
 * Returns: (transfer container) (element-type GgoPlanStep): the steps
 */
GPtrArray *
ggo_compute_plan_list_steps (GgoComputePlan *self, GCancellable *cancellable, GError **error)
{
  return read_plan (self, read_steps, NULL, cancellable, error);
}

/**
 * ggo_compute_plan_list_steps_async:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ComputePlan.list_steps] on another thread.
 */
void
ggo_compute_plan_list_steps_async (GgoComputePlan *self,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  start_reading (self, read_steps, (GDestroyNotify) g_ptr_array_unref, cancellable, callback,
                 user_data);
}

/**
 * ggo_compute_plan_list_steps_finish:
 * @self: a plan
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.ComputePlan.list_steps_async].
 *
 * Returns: (transfer container) (element-type GgoPlanStep): the steps
 */
GPtrArray *
ggo_compute_plan_list_steps_finish (GgoComputePlan *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, read_steps, result, error);
}

typedef struct
{
  const char *backend;
  gint64 n_nodes;
} Count;

static gpointer
read_count (const GgoPlanRunner *runner, gpointer data)
{
  gsize n_steps = count_steps (runner);
  Count *count = data;

  for (gsize i = 0; i < n_steps; i++)
    {
      GgeStepReport step;

      gge_plan_report_step (runner->engine, i, &step);
      if (step.ran && !step.added &&
          (count->backend == NULL || g_str_equal (count->backend, step.backend)))
        count->n_nodes += step.n_nodes;
    }
  return count;
}

/**
 * ggo_compute_plan_count_computed_nodes:
 * @self: a plan
 * @backend: (nullable): the name of a back end, or %NULL for all
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Counts the nodes in the steps that ran in the last run, fused ones included. It blocks as
 * [method@GGML.ComputePlan.list_steps] does, whose steps it sums up.
 *
 * Returns: the number of nodes, or -1 on failure
 */
gint64
ggo_compute_plan_count_computed_nodes (GgoComputePlan *self,
                                       const char *backend,
                                       GCancellable *cancellable,
                                       GError **error)
{
  Count count = { backend, 0 };

  return read_plan (self, read_count, &count, cancellable, error) != NULL ? count.n_nodes : -1;
}

static gpointer
read_trace (const GgoPlanRunner *runner, gpointer steps)
{
  *(GPtrArray **) steps = read_steps (runner, NULL);
  return runner->trace != NULL ? g_array_ref (runner->trace)
                               : g_array_new (FALSE, FALSE, sizeof (GgoTraceEvent));
}

GArray *
ggo_compute_plan_dup_trace (GgoComputePlan *self, GPtrArray **steps, GError **error)
{
  return read_plan (self, read_trace, steps, ggo_call_get_cancellable (), error);
}
