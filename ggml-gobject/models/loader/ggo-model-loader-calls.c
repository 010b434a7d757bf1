/* The calls of a loader that read its file. */
#include "ggml-gobject/models/loader/ggo-model-loader-private.h"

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
    .result_free = func == ggo_loading_detect_kind || func == ggo_loading_detect_vision ? NULL
                   : func == ggo_loading_estimate_memory                                ? g_free
                                                         : g_object_unref,
  };
}

/**
 * ggo_model_loader_detect_kind:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Reads the headers and settings of a model's file or folder, and tells what the model was made for.
 * That does not promise that it loads. A family that is not supported is an error. An ONNX model is
 * known by its name alone.
 *
 * Returns: the kind, or %GGO_MODEL_KIND_INVALID on error
 *
 * Since: 0.2
 */
GgoModelKind
ggo_model_loader_detect_kind (GgoModelLoader *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), GGO_MODEL_KIND_INVALID);

  spec = make_spec (self, ggo_loading_detect_kind, ggo_model_loader_detect_kind_async);
  return GPOINTER_TO_INT (ggo_call_run (&spec, cancellable, error));
}

/**
 * ggo_model_loader_detect_kind_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.detect_kind] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_loader_detect_kind_async (GgoModelLoader *self,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, ggo_loading_detect_kind, ggo_model_loader_detect_kind_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_detect_kind_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.detect_kind_async].
 *
 * Returns: the kind, or %GGO_MODEL_KIND_INVALID on error
 *
 * Since: 0.2
 */
GgoModelKind
ggo_model_loader_detect_kind_finish (GgoModelLoader *self, GAsyncResult *result, GError **error)
{
  return GPOINTER_TO_INT (
      ggo_call_finish (self, ggo_model_loader_detect_kind_async, result, error));
}

/**
 * ggo_model_loader_detect_vision:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Tells [property@GGML.LanguageModel:has-vision] from the headers and settings, without loading the
 * model. It fails where [method@GGML.ModelLoader.detect_kind] does.
 *
 * Returns: whether it is a language model that takes images; %FALSE on error too
 *
 * Since: 0.2
 */
gboolean
ggo_model_loader_detect_vision (GgoModelLoader *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), FALSE);

  spec = make_spec (self, ggo_loading_detect_vision, ggo_model_loader_detect_vision_async);
  return GPOINTER_TO_INT (ggo_call_run (&spec, cancellable, error)) > 1;
}

/**
 * ggo_model_loader_detect_vision_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.detect_vision] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_loader_detect_vision_async (GgoModelLoader *self,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, ggo_loading_detect_vision, ggo_model_loader_detect_vision_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_detect_vision_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.detect_vision_async].
 *
 * Returns: whether it is a language model that takes images; %FALSE on error too
 *
 * Since: 0.2
 */
gboolean
ggo_model_loader_detect_vision_finish (GgoModelLoader *self, GAsyncResult *result, GError **error)
{
  return GPOINTER_TO_INT (
             ggo_call_finish (self, ggo_model_loader_detect_vision_async, result, error)) > 1;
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

  spec = make_spec (self, ggo_loading_estimate_memory, ggo_model_loader_estimate_memory_async);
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

  spec = make_spec (self, ggo_loading_estimate_memory, ggo_model_loader_estimate_memory_async);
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

  spec =
      make_spec (self, ggo_loading_open_language_model, ggo_model_loader_load_language_model_async);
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

  spec =
      make_spec (self, ggo_loading_open_language_model, ggo_model_loader_load_language_model_async);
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

  spec = make_spec (self, ggo_loading_open_embedding_model,
                    ggo_model_loader_load_embedding_model_async);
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

  spec = make_spec (self, ggo_loading_open_embedding_model,
                    ggo_model_loader_load_embedding_model_async);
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
 * ggo_model_loader_load_text_classifier:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.TextClassifier.load], with the loader's options.
 *
 * Returns: (transfer full): the classifier
 *
 * Since: 0.2
 */
GgoTextClassifier *
ggo_model_loader_load_text_classifier (GgoModelLoader *self,
                                       GCancellable *cancellable,
                                       GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), NULL);

  spec = make_spec (self, ggo_loading_open_text_classifier,
                    ggo_model_loader_load_text_classifier_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_loader_load_text_classifier_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.load_text_classifier] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_loader_load_text_classifier_async (GgoModelLoader *self,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, ggo_loading_open_text_classifier,
                    ggo_model_loader_load_text_classifier_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_load_text_classifier_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.load_text_classifier_async].
 *
 * Returns: (transfer full): the classifier
 *
 * Since: 0.2
 */
GgoTextClassifier *
ggo_model_loader_load_text_classifier_finish (GgoModelLoader *self,
                                              GAsyncResult *result,
                                              GError **error)
{
  return ggo_call_finish (self, ggo_model_loader_load_text_classifier_async, result, error);
}

/**
 * ggo_model_loader_load_speech_model:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.SpeechModel.load], with the loader's options. Setting `context-length` is an error.
 *
 * Returns: (transfer full): the model
 *
 * Since: 0.2
 */
GgoSpeechModel *
ggo_model_loader_load_speech_model (GgoModelLoader *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_LOADER (self), NULL);

  spec = make_spec (self, ggo_loading_open_speech_model, ggo_model_loader_load_speech_model_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_loader_load_speech_model_async:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelLoader.load_speech_model] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_loader_load_speech_model_async (GgoModelLoader *self,
                                          GCancellable *cancellable,
                                          GAsyncReadyCallback callback,
                                          gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_LOADER (self));

  spec = make_spec (self, ggo_loading_open_speech_model, ggo_model_loader_load_speech_model_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_loader_load_speech_model_finish:
 * @self: a loader
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelLoader.load_speech_model_async].
 *
 * Returns: (transfer full): the model
 *
 * Since: 0.2
 */
GgoSpeechModel *
ggo_model_loader_load_speech_model_finish (GgoModelLoader *self,
                                           GAsyncResult *result,
                                           GError **error)
{
  return ggo_call_finish (self, ggo_model_loader_load_speech_model_async, result, error);
}

/**
 * ggo_model_loader_load_onnx_model:
 * @self: a loader
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [func@GGML.OnnxModel.load], with the loader's options: `mapped`, `unmapped`, `n-threads`
 * and `backends`. The others are for text models, and setting one is an error.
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

  spec = make_spec (self, ggo_loading_open_onnx_model, ggo_model_loader_load_onnx_model_async);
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

  spec = make_spec (self, ggo_loading_open_onnx_model, ggo_model_loader_load_onnx_model_async);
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
