/* The part of a recording that is yet to be transcribed. Samples go in as they are, piece by piece,
 * and are held as mono at GGO_SPEECH_RATE, along with where speech is. How the recording is cut
 * into pieces changes nothing.
 *
 * Positions count samples at that rate from the start of the recording. One thread at a time may
 * use a buffer. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

#define GGO_SPEECH_RATE 16000

typedef struct _GgoSpeechBuffer GgoSpeechBuffer;

typedef struct
{
  gint64 start;
  gint64 end;
  /* Whether it has a changing pitch. If not, it is a whisper or a noise, such as a cough or typing,
   * and only a model can tell which. */
  gboolean is_voiced;
} GgoSpeechSpan;

/* Refuses a rate or a number of channels that no recording has. */
gboolean ggo_speech_check_format (gint64 sample_rate, gint64 n_channels, GError **error);

/* Refuses all but I16 and real types, of shape [n] or [n, channels]. */
gboolean
ggo_speech_check_samples (GgoTensor *samples, gint64 *n_frames, int *n_channels, GError **error);

/* The format must have passed ggo_speech_check_format(). */
GgoSpeechBuffer *ggo_speech_buffer_new (int sample_rate, int n_channels);
void ggo_speech_buffer_free (GgoSpeechBuffer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoSpeechBuffer, ggo_speech_buffer_free)

/* A copy for another thread to read while more is pushed. Nothing can be pushed to the copy. */
GgoSpeechBuffer *ggo_speech_buffer_snapshot (GgoSpeechBuffer *self);

/* Appends @samples, which may be a lazy slice of a long tensor. All of it is held, so push some
 * seconds at a time. What is not a finite number is bridged. Channels are averaged, but one that is
 * out of phase is turned round first. After a failure the buffer can only be freed. */
gboolean ggo_speech_buffer_push (GgoSpeechBuffer *self,
                                 GgoTensor *samples,
                                 GCancellable *cancellable,
                                 GError **error);

/* Ends the recording, which adds the few milliseconds that resampling held back. */
gboolean ggo_speech_buffer_close (GgoSpeechBuffer *self, GCancellable *cancellable, GError **error);

/* What is held. */
gint64 ggo_speech_buffer_get_start (GgoSpeechBuffer *self);
gint64 ggo_speech_buffer_get_end (GgoSpeechBuffer *self);

/* Forgets what lies before @position. */
void ggo_speech_buffer_drop (GgoSpeechBuffer *self, gint64 position);

/* Copies held samples. An ordinary recording comes out as it went in. But a large constant offset
 * is removed, a level that is very low or far beyond 1 is corrected, and a voice that is much
 * fainter than another is raised. */
void ggo_speech_buffer_read (GgoSpeechBuffer *self, gint64 start, gint64 end, float *samples);

/* Finds the first stretch from @start up to @end that may be speech, and that goes on until a pause
 * of @min_pause samples or until @end. It has no margin: keep 0.2 s or more on each side.
 *
 * Sound is judged against the background for two seconds on each side, so the answer for the last two
 * seconds may change with the next push. Takes well under a millisecond for 30 s. */
gboolean ggo_speech_buffer_find_speech (GgoSpeechBuffer *self,
                                        gint64 start,
                                        gint64 end,
                                        gint64 min_pause,
                                        GgoSpeechSpan *span);

/* The best place to cut from @start up to @end: the middle of the longest pause, and of pauses above
 * half a second the last; or else the quietest moment. */
gint64 ggo_speech_buffer_find_cut (GgoSpeechBuffer *self, gint64 start, gint64 end);
