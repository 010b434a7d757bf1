/* Computing one tensor without a plan of the caller's. */

#include "ggml-gobject/core/plan/ggo-tensor-evaluate-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"

typedef struct
{
  GgeGraph *graph;
  GPtrArray *resources;
  GError *error; /* why there is no graph */
} Evaluation;

static void
evaluation_free (gpointer data)
{
  Evaluation *evaluation = data;

  gge_graph_unref (evaluation->graph);
  g_ptr_array_unref (evaluation->resources);
  g_clear_error (&evaluation->error);
  g_free (evaluation);
}

static bool
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static gpointer
evaluate (gpointer data, GCancellable *cancellable, GError **error)
{
  Evaluation *evaluation = data;
  const GgeControl control = { .abort = is_cancelled,
                               .data = cancellable,
                               .owner = ggo_call_get_current () };
  g_autoptr (GgeBuffer) value = NULL;
  const GgeNode *node;
  GgeError failure;

  if (evaluation->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&evaluation->error));
      return NULL;
    }

  value = ggo_graph_evaluate (evaluation->graph, &control, &failure);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (value == NULL)
    return ggo_tensor_new_checked (NULL, &failure, error);

  node = evaluation->graph->outputs[0];
  return ggo_tensor_new_result (node, node->type, value, FALSE, error);
}

static GgoCallSpec
describe_call (GgoTensor *self)
{
  Evaluation *evaluation = g_new0 (Evaluation, 1);
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, &evaluation->error);
  gboolean invokes = FALSE;
  GgeError failure;

  evaluation->resources = g_ptr_array_new ();
  if (node != NULL)
    {
      evaluation->graph = gge_graph_new (&node, 1, &failure);
      if (evaluation->graph == NULL)
        ggo_error_set_from_engine (&evaluation->error, &failure);
      else if (ggo_graph_check_closed (evaluation->graph, &evaluation->error))
        invokes = ggo_graph_list_needs (evaluation->graph, evaluation->resources);
    }

  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_tensor_evaluate_async,
    .func = evaluate,
    .data = evaluation,
    .data_free = evaluation_free,
    .result_free = g_object_unref,
    .size = evaluation->graph != NULL ? ggo_graph_estimate_work (evaluation->graph) : 0,
    .resources = (gconstpointer *) evaluation->resources->pdata,
    .n_resources = evaluation->resources->len,
    .invokes = invokes,
  };
}

/**
 * ggo_tensor_evaluate:
 * @self: a tensor that needs no inputs
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Computes the tensor once. To compute it often, make a [class@GGML.ComputePlan].
 *
 * This is a run like any other: it reads state after all earlier runs on that state, and
 * performs the writes that @self depends on.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_evaluate (GgoTensor *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec = describe_call (self);

  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_tensor_evaluate_async:
 * @self: a tensor that needs no inputs
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tensor.evaluate] on another thread.
 */
void
ggo_tensor_evaluate_async (GgoTensor *self,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec = describe_call (self);

  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tensor_evaluate_finish:
 * @self: a tensor
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tensor.evaluate_async].
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_evaluate_finish (GgoTensor *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tensor_evaluate_async, result, error);
}

GgoTensor *
ggo_tensor_dup_value (GgoTensor *self, GCancellable *cancellable, GError **error)
{
  return g_strcmp0 (ggo_tensor_get_operation (self), "constant") == 0
             ? g_object_ref (self)
             : ggo_tensor_evaluate (self, cancellable, error);
}
