#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/models/speech/ggo-speech-options.h"
#include "ggml-gobject/models/speech/ggo-transcript.h"

G_BEGIN_DECLS

#define GGO_TYPE_SPEECH_MODEL (ggo_speech_model_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoSpeechModel, ggo_speech_model, GGO, SPEECH_MODEL, GObject)

GGO_AVAILABLE_IN_0_2
GgoSpeechModel *ggo_speech_model_load (GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_speech_model_load_async (GFile *file,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoSpeechModel *ggo_speech_model_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
const char *const *ggo_speech_model_get_languages (GgoSpeechModel *self);
GGO_AVAILABLE_IN_0_2
void ggo_speech_model_release (GgoSpeechModel *self);

GGO_AVAILABLE_IN_0_2
GgoTranscript *ggo_speech_model_transcribe (GgoSpeechModel *self,
                                            GgoTensor *samples,
                                            int sample_rate,
                                            GgoSpeechOptions *options,
                                            GCancellable *cancellable,
                                            GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_speech_model_transcribe_async (GgoSpeechModel *self,
                                        GgoTensor *samples,
                                        int sample_rate,
                                        GgoSpeechOptions *options,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTranscript *
ggo_speech_model_transcribe_finish (GgoSpeechModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoTranscript *ggo_speech_model_transcribe_file (GgoSpeechModel *self,
                                                 GFile *file,
                                                 GgoSpeechOptions *options,
                                                 GCancellable *cancellable,
                                                 GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_speech_model_transcribe_file_async (GgoSpeechModel *self,
                                             GFile *file,
                                             GgoSpeechOptions *options,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTranscript *ggo_speech_model_transcribe_file_finish (GgoSpeechModel *self,
                                                        GAsyncResult *result,
                                                        GError **error);

GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_speech_model_build_logits (GgoSpeechModel *self,
                                          GgoTensor *samples,
                                          GgoTensor *tokens,
                                          GError **error);

G_END_DECLS
