/* Saving the values that a tracer kept, and comparing them with a file. */

#include "ggml-gobject/debug/ggo-tracer-files.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/debug/ggo-comparison-private.h"
#include "ggml-gobject/debug/ggo-traced-node-private.h"
#include "ggml-gobject/debug/ggo-tracer-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"

typedef struct
{
  GgoTracer *tracer; /* what the call queues on */
  GPtrArray *nodes;  /* as they were when the call was made */
  GError *error;     /* why there are none */
  GFile *file;
  GgoTolerance tolerance;
} Request;

static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_clear_pointer (&request->nodes, g_ptr_array_unref);
  g_clear_error (&request->error);
  g_object_unref (request->file);
}

static gboolean
check_request (Request *request, GError **error)
{
  if (request->nodes == NULL)
    g_propagate_error (error, g_steal_pointer (&request->error));
  return request->nodes != NULL;
}

static GgoCallSpec
describe_call (GgoTracer *self, GFile *file, GgoCallFunc func, gpointer source_tag)
{
  Request *request = g_new0 (Request, 1);

  request->tracer = self;
  request->nodes = ggo_tracer_dup_kept (self, &request->error);
  request->file = g_object_ref (file);
  return (GgoCallSpec){
    .source = self,
    .source_tag = source_tag,
    .func = func,
    .data = request,
    .data_free = request_free,
    .resources = (gconstpointer const *) &request->tracer,
    .n_resources = 1,
  };
}

static gpointer
save (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_SAFETENSORS);
  g_auto (GStrv) keys = NULL;

  if (!check_request (request, error))
    return NULL;

  keys = ggo_traced_nodes_dup_keys (request->nodes);
  for (guint i = 0; i < request->nodes->len; i++)
    {
      GgoTensor *value = ggo_traced_node_peek_value (request->nodes->pdata[i]);
      g_autoptr (GgoTensor) stored =
          ggo_data_type_get_block_n_elements (ggo_tensor_get_data_type (value)) > 1
              ? ggo_tensor_cast (value, GGO_DATA_TYPE_F32, error)
              : g_object_ref (value);

      if (stored == NULL || !ggo_weight_writer_add_tensor (writer, keys[i], stored, error))
        return NULL;
    }
  return GINT_TO_POINTER (ggo_weight_writer_save (writer, request->file, cancellable, error));
}

/**
 * ggo_tracer_save:
 * @self: a tracer
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Saves the values that [property@GGML.Tracer:keep] chose in the latest run as safetensors.
 *
 * Quantized values are stored as F32, and the second node of a name as "name#2". The file appears
 * whole or not at all. It is an error if no value was kept.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_tracer_save (GgoTracer *self, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TRACER (self) && G_IS_FILE (file), FALSE);

  spec = describe_call (self, file, save, NULL);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_tracer_save_async:
 * @self: a tracer
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tracer.save] on another thread. Later runs do not affect it.
 */
void
ggo_tracer_save_async (GgoTracer *self,
                       GFile *file,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TRACER (self) && G_IS_FILE (file));

  spec = describe_call (self, file, save, ggo_tracer_save_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tracer_save_finish:
 * @self: a tracer
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tracer.save_async]. A cancel that came after the file was replaced is too
 * late, and the call succeeds.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_tracer_save_finish (GgoTracer *self, GAsyncResult *result, GError **error)
{
  if (g_async_result_is_tagged (result, ggo_tracer_save_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_tracer_save_async, result, error) != NULL;
}

static gpointer
compare (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  g_autoptr (GgoWeightFile) file = NULL;

  if (!check_request (request, error))
    return NULL;
  if (!(request->tolerance.relative >= 0 && request->tolerance.absolute >= 0))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("A tolerance must be 0 or more"));
      return NULL;
    }

  file = ggo_weight_file_load (request->file, cancellable, error);
  return file != NULL ? ggo_comparison_new (request->nodes, file, request->tolerance, error) : NULL;
}

static GgoCallSpec
describe_comparing (GgoTracer *self, GFile *file, double relative, double absolute)
{
  GgoCallSpec spec = describe_call (self, file, compare, ggo_tracer_compare_async);

  ((Request *) spec.data)->tolerance = (GgoTolerance){ relative, absolute };
  spec.result_free = g_object_unref;
  return spec;
}

/**
 * ggo_tracer_compare:
 * @self: a tracer
 * @file: a safetensors or GGUF file of expected values
 * @relative: the difference allowed, as a share of the expected value
 * @absolute: the difference allowed on top of that
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Compares the values that [property@GGML.Tracer:keep] chose in the latest run with a file's.
 *
 * A node goes with the tensor of its name, or else with the only one that has one more component
 * in front, as "transformer.h.0" has for "h.0". It is an error if no node goes with any.
 *
 * Types may differ, and leading axes of length 1 are ignored. A single row is compared with the
 * last row of a matrix. Two NaNs agree, and two integers must be equal as doubles.
 *
 * Returns: (transfer full): the outcome, whether or not a node diverges
 */
GgoComparison *
ggo_tracer_compare (GgoTracer *self,
                    GFile *file,
                    double relative,
                    double absolute,
                    GCancellable *cancellable,
                    GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TRACER (self) && G_IS_FILE (file), NULL);

  spec = describe_comparing (self, file, relative, absolute);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_tracer_compare_async:
 * @self: a tracer
 * @file: a safetensors or GGUF file of expected values
 * @relative: the difference allowed, as a share of the expected value
 * @absolute: the difference allowed on top of that
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tracer.compare] on another thread. Later runs do not affect it.
 */
void
ggo_tracer_compare_async (GgoTracer *self,
                          GFile *file,
                          double relative,
                          double absolute,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TRACER (self) && G_IS_FILE (file));

  spec = describe_comparing (self, file, relative, absolute);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tracer_compare_finish:
 * @self: a tracer
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tracer.compare_async].
 *
 * Returns: (transfer full): the outcome
 */
GgoComparison *
ggo_tracer_compare_finish (GgoTracer *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tracer_compare_async, result, error);
}
