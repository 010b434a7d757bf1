#pragma once

#include "ggml-gobject/models/speech/ggo-speech-model.h"

G_BEGIN_DECLS

#define GGO_TYPE_DICTATION (ggo_dictation_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoDictation, ggo_dictation, GGO, DICTATION, GObject)

GGO_AVAILABLE_IN_0_2
GgoDictation *ggo_dictation_new (GgoSpeechModel *model,
                                 int sample_rate,
                                 int n_channels,
                                 GgoSpeechOptions *options,
                                 GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_dictation_push (GgoDictation *self, GgoTensor *samples, GError **error);
GGO_AVAILABLE_IN_0_2
gboolean
ggo_dictation_push_bytes (GgoDictation *self, GgoDataType type, GBytes *bytes, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_dictation_close (GgoDictation *self);

GGO_AVAILABLE_IN_0_2
GgoTranscript *ggo_dictation_listen (GgoDictation *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_dictation_listen_async (GgoDictation *self,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoTranscript *
ggo_dictation_listen_finish (GgoDictation *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
double ggo_dictation_get_backlog (GgoDictation *self);
GGO_AVAILABLE_IN_0_2
void ggo_dictation_release (GgoDictation *self);

G_END_DECLS
