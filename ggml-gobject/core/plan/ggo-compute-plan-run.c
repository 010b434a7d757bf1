/* The blocking and asynchronous forms of preparing and running. */

#include "ggml-gobject/core/plan/ggo-plan-job-private.h"

static gpointer
read_nothing (const GgoPlanRunner *runner, gpointer data)
{
  return GINT_TO_POINTER (TRUE);
}

/**
 * ggo_compute_plan_prepare:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Does now what the first run would do: folds constants, fuses nodes, chooses back ends, packs
 * weights and places memory. A prepared plan returns at once.
 *
 * Returns: whether the plan is prepared
 */
gboolean
ggo_compute_plan_prepare (GgoComputePlan *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), FALSE);

  spec = ggo_plan_job_new_read (self, read_nothing, NULL, TRUE);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_compute_plan_prepare_async:
 * @self: a plan
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ComputePlan.prepare] on another thread.
 */
void
ggo_compute_plan_prepare_async (GgoComputePlan *self,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  spec = ggo_plan_job_new_read (self, read_nothing, NULL, TRUE);
  spec.source_tag = ggo_compute_plan_prepare_async;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_compute_plan_prepare_finish:
 * @self: a plan
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.ComputePlan.prepare_async].
 *
 * Returns: whether the plan is prepared
 */
gboolean
ggo_compute_plan_prepare_finish (GgoComputePlan *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_compute_plan_prepare_async, result, error) != NULL;
}

/**
 * ggo_compute_plan_compute:
 * @self: a plan
 * @inputs: (element-type utf8 GgoTensor) (nullable): a value for each input, by name
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Runs the graph, after all earlier calls on this plan and on its state.
 *
 * A value has the type and shape of its input. It is a constant, a result, state, or an
 * expression that needs no inputs, and is borrowed until the run ends. An input that only
 * unchosen branches of a select need may be left out.
 *
 * If an earlier call cannot end while this thread blocks, this one fails with
 * %G_IO_ERROR_PENDING.
 *
 * Returns: (transfer container) (element-type GgoTensor): a result for each output, which no
 *   later run changes
 */
GPtrArray *
ggo_compute_plan_compute (GgoComputePlan *self,
                          GHashTable *inputs,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), NULL);

  spec = ggo_plan_job_new_run (self, inputs);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_compute_plan_compute_async:
 * @self: a plan
 * @inputs: (element-type utf8 GgoTensor) (nullable): a value for each input, by name
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ComputePlan.compute] on another thread.
 *
 * The run has the settings that the plan has now. Its signals are emitted on the thread-default
 * main context.
 */
void
ggo_compute_plan_compute_async (GgoComputePlan *self,
                                GHashTable *inputs,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  spec = ggo_plan_job_new_run (self, inputs);
  spec.source_tag = ggo_compute_plan_compute_async;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_compute_plan_compute_finish:
 * @self: a plan
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.ComputePlan.compute_async].
 *
 * Returns: (transfer container) (element-type GgoTensor): a result for each output
 */
GPtrArray *
ggo_compute_plan_compute_finish (GgoComputePlan *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_compute_plan_compute_async, result, error);
}
