/* The long calls of GgoOnnxModel. */
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/onnx/ggo-onnx-model-private.h"

static GFile *
find_model (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = NULL;
  GFile *file;

  if (!ggo_model_file_is_folder (path, cancellable))
    return g_object_ref (path);

  file = ggo_model_file_find (path, "model.onnx", cancellable);
  if (file == NULL)
    file = ggo_model_file_find (path, "onnx/model.onnx", cancellable);
  if (file != NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return file;

  name = g_file_get_parse_name (path);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
               _ ("%s: The folder holds neither model.onnx nor onnx/model.onnx"), name);
  return NULL;
}

GgoOnnxModel *
ggo_onnx_model_open (GFile *path,
                     GgoWeightFileFlags flags,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GFile) file = find_model (path, cancellable, error);
  GgoOnnxGraph *graph = file != NULL ? ggo_onnx_graph_load (file, flags, cancellable, error) : NULL;
  GgoOnnxModel *self;

  if (graph == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_ONNX_MODEL, NULL);
  self->plans = ggo_onnx_plans_new_take (graph);
  return self;
}

static gpointer
load (gpointer path, GCancellable *cancellable, GError **error)
{
  return ggo_onnx_model_open (path, GGO_WEIGHT_FILE_FLAGS_NONE, cancellable, error);
}

static GgoCallSpec
describe_load (GFile *file)
{
  return (GgoCallSpec){
    .source_tag = ggo_onnx_model_load_async,
    .func = load,
    .data = g_object_ref (file),
    .data_free = g_object_unref,
    .result_free = g_object_unref,
  };
}

/**
 * ggo_onnx_model_load:
 * @file: an ONNX file, or a folder with `model.onnx` or `onnx/model.onnx`
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Loads a model, whose weights are read when a call first needs them. If it needs operators,
 * attributes or types that this library lacks, one %GGO_ERROR_UNSUPPORTED lists them all.
 *
 * Returns: (transfer full): the model
 */
GgoOnnxModel *
ggo_onnx_model_load (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = describe_load (file);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_onnx_model_load_async:
 * @file: an ONNX file, or a folder with `model.onnx` or `onnx/model.onnx`
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.OnnxModel.load] on another thread.
 */
void
ggo_onnx_model_load_async (GFile *file,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = describe_load (file);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_onnx_model_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.OnnxModel.load_async].
 *
 * Returns: (transfer full): the model
 */
GgoOnnxModel *
ggo_onnx_model_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_onnx_model_load_async, result, error);
}

typedef struct
{
  GgoOnnxPlans *plans;
  GgoOnnxQuery query;
  guint64 n_bytes; /* of the inputs */
  GError *error;   /* why the call cannot be served */
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->plans, ggo_onnx_plans_unref);
  g_hash_table_unref (request->query.inputs);
  g_strfreev (request->query.backends);
  g_clear_error (&request->error);
  g_free (request);
}

static void
request_add_input (gpointer key, gpointer tensor, gpointer data)
{
  const char *name = key != NULL ? key : "";
  Request *request = data;
  GgoTensor *shared;

  if (request->error != NULL)
    return;

  shared = ggo_tensor_share (tensor, &request->error);
  if (shared == NULL)
    {
      g_prefix_error (&request->error, _ ("Input “%s”: "), name);
      return;
    }

  g_hash_table_insert (request->query.inputs, g_strdup (name), shared);
  request->n_bytes += ggo_tensor_get_byte_size (shared);
}

static GgoComputePlan *
request_get_plan (Request *request, GCancellable *cancellable, GError **error)
{
  if (request->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&request->error));
      return NULL;
    }

  return ggo_onnx_plans_get (request->plans, &request->query, cancellable, error);
}

static gpointer
compute (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  GgoComputePlan *plan = request_get_plan (request, cancellable, error);

  return plan != NULL ? ggo_compute_plan_compute (plan, request->query.inputs, cancellable, error)
                      : NULL;
}

static gpointer
prepare (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoComputePlan *plan = request_get_plan (data, cancellable, error);

  return plan != NULL ? g_object_ref (plan) : NULL;
}

static GgoCallSpec
describe_request (GgoOnnxModel *self, GHashTable *inputs, GgoCallFunc func)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  Request *request = g_new0 (Request, 1);
  gboolean prepares = func == prepare;

  request->query.inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  request->query.use = prepares ? GGO_PLAN_USE_SHARE : GGO_PLAN_USE_RUN;
  if (inputs != NULL)
    g_hash_table_foreach (inputs, request_add_input, request);

  locker = ggo_mutex_locker_new (&self->mutex);
  if (request->error == NULL && ggo_onnx_model_check (self, &request->error))
    request->plans = g_atomic_rc_box_acquire (self->plans);
  request->query.backends = g_strdupv (self->backends);
  request->query.max_plans = self->max_plans;
  request->query.n_threads = self->n_threads;
  request->query.priority = self->priority;
  self->exposed = self->exposed || prepares;

  return (GgoCallSpec){
    .source = self,
    .source_tag = prepares ? ggo_onnx_model_prepare_plan_async : ggo_onnx_model_compute_async,
    .func = func,
    .data = request,
    .data_free = request_free,
    .result_free = prepares ? g_object_unref : (GDestroyNotify) g_ptr_array_unref,
    .priority = self->priority,
    .size = request->n_bytes / 1024,
    .resources = (gconstpointer const *) &request->plans,
    .n_resources = request->plans != NULL,
    .invokes = self->exposed,
  };
}

/**
 * ggo_onnx_model_compute:
 * @self: a model
 * @inputs: (element-type utf8 GgoTensor) (nullable): a tensor for the name of each input
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Runs the model. Calls on one model are served in order, and borrow their inputs until they end.
 *
 * Returns: (transfer container) (element-type GgoTensor): the results, in the model's order
 */
GPtrArray *
ggo_onnx_model_compute (GgoOnnxModel *self,
                        GHashTable *inputs,
                        GCancellable *cancellable,
                        GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self), NULL);

  spec = describe_request (self, inputs, compute);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_onnx_model_compute_async:
 * @self: a model
 * @inputs: (element-type utf8 GgoTensor) (nullable): a tensor for the name of each input
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.OnnxModel.compute] on another thread.
 */
void
ggo_onnx_model_compute_async (GgoOnnxModel *self,
                              GHashTable *inputs,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_ONNX_MODEL (self));

  spec = describe_request (self, inputs, compute);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_onnx_model_compute_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.OnnxModel.compute_async].
 *
 * Returns: (transfer container) (element-type GgoTensor): the results, in the model's order
 */
GPtrArray *
ggo_onnx_model_compute_finish (GgoOnnxModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_onnx_model_compute_async, result, error);
}

/**
 * ggo_onnx_model_prepare_plan:
 * @self: a model
 * @inputs: (element-type utf8 GgoTensor) (nullable): a tensor for the name of each input
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Prepares the plan for inputs like these, so that the first run is as fast as the others.
 *
 * The model runs this very plan for as long as it keeps it, so it can be explained, profiled and
 * observed. Its nodes have the names of the values in the file.
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_onnx_model_prepare_plan (GgoOnnxModel *self,
                             GHashTable *inputs,
                             GCancellable *cancellable,
                             GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self), NULL);

  spec = describe_request (self, inputs, prepare);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_onnx_model_prepare_plan_async:
 * @self: a model
 * @inputs: (element-type utf8 GgoTensor) (nullable): a tensor for the name of each input
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.OnnxModel.prepare_plan] on another thread.
 */
void
ggo_onnx_model_prepare_plan_async (GgoOnnxModel *self,
                                   GHashTable *inputs,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_ONNX_MODEL (self));

  spec = describe_request (self, inputs, prepare);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_onnx_model_prepare_plan_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.OnnxModel.prepare_plan_async].
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_onnx_model_prepare_plan_finish (GgoOnnxModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_onnx_model_prepare_plan_async, result, error);
}
