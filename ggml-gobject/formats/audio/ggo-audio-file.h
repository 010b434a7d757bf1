#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_AUDIO_FILE (ggo_audio_file_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoAudioFile, ggo_audio_file, GGO, AUDIO_FILE, GObject)

GGO_AVAILABLE_IN_0_2
gboolean ggo_audio_file_is_supported (void);

GGO_AVAILABLE_IN_0_2
GgoAudioFile *ggo_audio_file_open (GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_audio_file_open_async (GFile *file,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoAudioFile *ggo_audio_file_open_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
int ggo_audio_file_get_sample_rate (GgoAudioFile *self);
GGO_AVAILABLE_IN_0_2
int ggo_audio_file_get_n_channels (GgoAudioFile *self);
GGO_AVAILABLE_IN_0_2
gint64 ggo_audio_file_get_n_frames (GgoAudioFile *self);

GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_audio_file_read (GgoAudioFile *self,
                                gint64 max_frames,
                                GCancellable *cancellable,
                                GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_audio_file_read_async (GgoAudioFile *self,
                                gint64 max_frames,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_audio_file_read_finish (GgoAudioFile *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_audio_file_release (GgoAudioFile *self);

G_END_DECLS
