/* The calls of a loader that read its file. */
#include "ggml-gobject/models/encoder/ggo-embedding-model-private.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"
#include "ggml-gobject/models/loader/ggo-model-loader-private.h"
#include "ggml-gobject/onnx/ggo-onnx-model-private.h"

static gboolean
check_settings (const GgoLoadSettings *settings, GError **error)
{
  const char *problem = NULL;

  if (settings->file == NULL)
    problem = "The loader has no file";
  else if (settings->cache_type > GGO_DATA_TYPE_BF16)
    problem = "The cache type must be F32, F16 or BF16";
  else if (settings->weight_type > GGO_DATA_TYPE_BF16 &&
           settings->weight_type <= GGO_DATA_TYPE_BOOL)
    problem = "The weight type must be a float or quantized type";

  if (problem != NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, problem);
  return problem == NULL;
}

static gpointer
load_language_model (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  return check_settings (settings, error) ? ggo_language_model_open (settings, cancellable, error)
                                          : NULL;
}

static gpointer
load_embedding_model (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  return check_settings (settings, error) ? ggo_embedding_model_open (settings, cancellable, error)
                                          : NULL;
}

static gpointer
load_onnx_model (gpointer data, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;
  GgoOnnxModel *model;

  if (!check_settings (settings, error))
    return NULL;
  if (settings->context_length != 0 || settings->weight_type != GGO_DATA_TYPE_INVALID ||
      settings->cache_type != GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           "An ONNX model takes no context length, weight type or cache type");
      return NULL;
    }

  model = ggo_onnx_model_open (settings->file, settings->unmapped, cancellable, error);
  if (model == NULL)
    return NULL;

  g_object_set (model, "n-threads", settings->n_threads, "backends", settings->backends, NULL);
  settings->progress (settings->loader, 1);
  return model;
}

static gpointer
estimate (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings settings = GGO_MODEL_LOADER (data)->settings;
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  g_autoptr (GgoDecoder) decoder = NULL;
  g_autoptr (GgoEncoder) encoder = NULL;
  gboolean unmapped = settings.unmapped;
  guint64 size;

  /* Mapped files cost nothing to open. */
  settings.unmapped = FALSE;
  settings.file_flags = GGO_WEIGHT_FILE_FLAGS_NONE;
  checkpoint = check_settings (&settings, error)
                   ? ggo_checkpoint_open (&settings, TRUE, cancellable, error)
                   : NULL;
  if (checkpoint == NULL)
    return NULL;

  if (g_str_equal (checkpoint->architecture, "bert"))
    encoder = ggo_encoder_load (&settings, TRUE, cancellable, error);
  else
    decoder = ggo_decoder_load (&settings, TRUE, cancellable, error);
  if (encoder == NULL && decoder == NULL)
    return NULL;

  size = encoder != NULL ? ggo_encoder_estimate_memory (encoder)
                         : ggo_decoder_estimate_memory (decoder);

  /* Only pages of a mapped file can be dropped once they are packed. */
  if (unmapped || settings.weight_type != GGO_DATA_TYPE_INVALID)
    size +=
        ggo_checkpoint_get_byte_size (encoder != NULL ? encoder->checkpoint : decoder->checkpoint);
  if (unmapped && settings.weight_type != GGO_DATA_TYPE_INVALID)
    size += ggo_weight_file_get_byte_size (checkpoint->file);
  return g_memdup2 (&size, sizeof size);
}

static guint64
take_size (gpointer result)
{
  g_autofree guint64 *size = result;

  return size != NULL ? *size : 0;
}

static GgoCallSpec
make_spec (GgoModelLoader *self, GgoCallFunc func, gpointer source_tag)
{
  return (GgoCallSpec){
    .source = self,
    .source_tag = source_tag,
    .func = func,
    .data = g_object_ref (self),
    .data_free = g_object_unref,
    .result_free = func == estimate ? g_free : g_object_unref,
  };
}

/**
 * ggo_model_loader_estimate_memory:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Reads the model's headers and tokenizer, and estimates the memory that it needs in use; for
 * a language model, with one session whose context is full.
 *
 * Returns: the bytes, or 0 on error
 */
guint64
ggo_model_loader_estimate_memory (GgoModelLoader *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), 0);

  spec = make_spec (self, estimate, ggo_model_loader_estimate_memory_async);
  return take_size (ggo_call_run (&spec, cancellable, error));
}

/**
 * ggo_model_loader_estimate_memory_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.estimate_memory] on another thread.
 */
void
ggo_model_loader_estimate_memory_async (GgoModelLoader *self,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, estimate, ggo_model_loader_estimate_memory_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_estimate_memory_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.estimate_memory_async].
 *
 * Returns: the bytes, or 0 on error
 */
guint64
ggo_model_loader_estimate_memory_finish (GgoModelLoader *self, GAsyncResult *result, GError **error)
{
  return take_size (ggo_call_finish (self, ggo_model_loader_estimate_memory_async, result, error));
}

/**
 * ggo_model_loader_load_language_model:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.LanguageModel.load], with the loader's options.
 *
 * Returns: (transfer full): the model
 */
GgoLanguageModel *
ggo_model_loader_load_language_model (GgoModelLoader *self,
                                      GCancellable *cancellable,
                                      GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), NULL);

  spec = make_spec (self, load_language_model, ggo_model_loader_load_language_model_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_loader_load_language_model_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.load_language_model] on another thread.
 */
void
ggo_model_loader_load_language_model_async (GgoModelLoader *self,
                                            GCancellable *cancellable,
                                            GAsyncReadyCallback callback,
                                            gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, load_language_model, ggo_model_loader_load_language_model_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_load_language_model_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.load_language_model_async].
 *
 * Returns: (transfer full): the model
 */
GgoLanguageModel *
ggo_model_loader_load_language_model_finish (GgoModelLoader *self,
                                             GAsyncResult *result,
                                             GError **error)
{
  return ggo_call_finish (self, ggo_model_loader_load_language_model_async, result, error);
}

/**
 * ggo_model_loader_load_embedding_model:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.EmbeddingModel.load], with the loader's options.
 *
 * Returns: (transfer full): the model
 */
GgoEmbeddingModel *
ggo_model_loader_load_embedding_model (GgoModelLoader *self,
                                       GCancellable *cancellable,
                                       GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), NULL);

  spec = make_spec (self, load_embedding_model, ggo_model_loader_load_embedding_model_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_loader_load_embedding_model_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.load_embedding_model] on another thread.
 */
void
ggo_model_loader_load_embedding_model_async (GgoModelLoader *self,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, load_embedding_model, ggo_model_loader_load_embedding_model_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_load_embedding_model_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.load_embedding_model_async].
 *
 * Returns: (transfer full): the model
 */
GgoEmbeddingModel *
ggo_model_loader_load_embedding_model_finish (GgoModelLoader *self,
                                              GAsyncResult *result,
                                              GError **error)
{
  return ggo_call_finish (self, ggo_model_loader_load_embedding_model_async, result, error);
}

/**
 * ggo_model_loader_load_onnx_model:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.OnnxModel.load], with the loader's options: `unmapped`, `n-threads` and
 * `backends`. The others are for text models, and setting one is an error.
 *
 * Weights are packed by the first call or [method@GGML.OnnxModel.prepare_plan], so
 * [signal@GGML.ModelLoader::progress] is emitted only at the end.
 *
 * Returns: (transfer full): the model
 */
GgoOnnxModel *
ggo_model_loader_load_onnx_model (GgoModelLoader *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), NULL);

  spec = make_spec (self, load_onnx_model, ggo_model_loader_load_onnx_model_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_loader_load_onnx_model_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.load_onnx_model] on another thread.
 */
void
ggo_model_loader_load_onnx_model_async (GgoModelLoader *self,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, load_onnx_model, ggo_model_loader_load_onnx_model_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_load_onnx_model_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.load_onnx_model_async].
 *
 * Returns: (transfer full): the model
 */
GgoOnnxModel *
ggo_model_loader_load_onnx_model_finish (GgoModelLoader *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_model_loader_load_onnx_model_async, result, error);
}
