/* Decodes an audio file from start to end. Where a header claims less than the file holds, all of it
 * is read. One thread at a time may use a reader. Errors name the file. */
#pragma once

#include "ggml-gobject/formats/audio/ggo-codecs-private.h"

#include <gio/gio.h>

typedef struct _GgoAudioReader GgoAudioReader;

gboolean ggo_audio_reader_is_installed (void);

GgoAudioReader *ggo_audio_reader_open (GFile *file,
                                       GgoAudioFormat *format,
                                       GCancellable *cancellable,
                                       GError **error);
void ggo_audio_reader_free (GgoAudioReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoAudioReader, ggo_audio_reader_free)

/* Returns the number of frames, 0 at the end, or -1. Ask for few, since @cancellable only ends a wait
 * for a remote file. A decoder cannot go on after a failure, so that is then repeated. */
gint64 ggo_audio_reader_read (GgoAudioReader *self,
                              float *frames,
                              gint64 n_frames,
                              GCancellable *cancellable,
                              GError **error);
