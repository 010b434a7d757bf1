#pragma once

#include "ggml-gobject/models/encoder/ggo-embedding-model.h"
#include "ggml-gobject/models/encoder/ggo-text-classifier.h"
#include "ggml-gobject/models/language/ggo-language-model.h"
#include "ggml-gobject/models/speech/ggo-speech-model.h"
#include "ggml-gobject/onnx/ggo-onnx-model.h"

G_BEGIN_DECLS

/**
 * GgoModelKind:
 * @GGO_MODEL_KIND_INVALID: stands for an error
 * @GGO_MODEL_KIND_LANGUAGE_MODEL: for [class@GGML.LanguageModel]
 * @GGO_MODEL_KIND_EMBEDDING_MODEL: for [class@GGML.EmbeddingModel]
 * @GGO_MODEL_KIND_TEXT_CLASSIFIER: for [class@GGML.TextClassifier]
 * @GGO_MODEL_KIND_SPEECH_MODEL: for [class@GGML.SpeechModel]
 * @GGO_MODEL_KIND_ONNX_MODEL: for [class@GGML.OnnxModel]
 *
 * Which class a model was made for.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_MODEL_KIND_INVALID,
  GGO_MODEL_KIND_LANGUAGE_MODEL,
  GGO_MODEL_KIND_EMBEDDING_MODEL,
  GGO_MODEL_KIND_TEXT_CLASSIFIER,
  GGO_MODEL_KIND_SPEECH_MODEL,
  GGO_MODEL_KIND_ONNX_MODEL,
} GgoModelKind;

#define GGO_TYPE_MODEL_LOADER (ggo_model_loader_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoModelLoader, ggo_model_loader, GGO, MODEL_LOADER, GObject)

GGO_AVAILABLE_IN_ALL
GgoModelLoader *ggo_model_loader_new (GFile *file);

GGO_AVAILABLE_IN_0_2
GgoModelKind
ggo_model_loader_detect_kind (GgoModelLoader *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_loader_detect_kind_async (GgoModelLoader *self,
                                         GCancellable *cancellable,
                                         GAsyncReadyCallback callback,
                                         gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoModelKind
ggo_model_loader_detect_kind_finish (GgoModelLoader *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
gboolean
ggo_model_loader_detect_vision (GgoModelLoader *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_loader_detect_vision_async (GgoModelLoader *self,
                                           GCancellable *cancellable,
                                           GAsyncReadyCallback callback,
                                           gpointer user_data);

GGO_AVAILABLE_IN_0_2
gboolean
ggo_model_loader_detect_vision_finish (GgoModelLoader *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
guint64
ggo_model_loader_estimate_memory (GgoModelLoader *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_model_loader_estimate_memory_async (GgoModelLoader *self,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data);

GGO_AVAILABLE_IN_ALL
guint64 ggo_model_loader_estimate_memory_finish (GgoModelLoader *self,
                                                 GAsyncResult *result,
                                                 GError **error);

GGO_AVAILABLE_IN_ALL
GgoLanguageModel *ggo_model_loader_load_language_model (GgoModelLoader *self,
                                                        GCancellable *cancellable,
                                                        GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_model_loader_load_language_model_async (GgoModelLoader *self,
                                                 GCancellable *cancellable,
                                                 GAsyncReadyCallback callback,
                                                 gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoLanguageModel *ggo_model_loader_load_language_model_finish (GgoModelLoader *self,
                                                               GAsyncResult *result,
                                                               GError **error);

GGO_AVAILABLE_IN_ALL
GgoEmbeddingModel *ggo_model_loader_load_embedding_model (GgoModelLoader *self,
                                                          GCancellable *cancellable,
                                                          GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_model_loader_load_embedding_model_async (GgoModelLoader *self,
                                                  GCancellable *cancellable,
                                                  GAsyncReadyCallback callback,
                                                  gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoEmbeddingModel *ggo_model_loader_load_embedding_model_finish (GgoModelLoader *self,
                                                                 GAsyncResult *result,
                                                                 GError **error);

GGO_AVAILABLE_IN_0_2
GgoTextClassifier *ggo_model_loader_load_text_classifier (GgoModelLoader *self,
                                                          GCancellable *cancellable,
                                                          GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_loader_load_text_classifier_async (GgoModelLoader *self,
                                                  GCancellable *cancellable,
                                                  GAsyncReadyCallback callback,
                                                  gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTextClassifier *ggo_model_loader_load_text_classifier_finish (GgoModelLoader *self,
                                                                 GAsyncResult *result,
                                                                 GError **error);

GGO_AVAILABLE_IN_0_2
GgoSpeechModel *ggo_model_loader_load_speech_model (GgoModelLoader *self,
                                                    GCancellable *cancellable,
                                                    GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_loader_load_speech_model_async (GgoModelLoader *self,
                                               GCancellable *cancellable,
                                               GAsyncReadyCallback callback,
                                               gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoSpeechModel *ggo_model_loader_load_speech_model_finish (GgoModelLoader *self,
                                                           GAsyncResult *result,
                                                           GError **error);

GGO_AVAILABLE_IN_ALL
GgoOnnxModel *
ggo_model_loader_load_onnx_model (GgoModelLoader *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_model_loader_load_onnx_model_async (GgoModelLoader *self,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoOnnxModel *ggo_model_loader_load_onnx_model_finish (GgoModelLoader *self,
                                                       GAsyncResult *result,
                                                       GError **error);

G_END_DECLS
