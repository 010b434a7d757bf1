/* What one listener needs beside the weights: the keys and values of a window of audio and of the
 * text so far, and the plans that fill them. One call at a time may use it. */
#pragma once

#include "ggml-gobject/models/speech/ggo-whisper-private.h"

/* The model keeps one that was given back, since a new one takes time to plan. Its holder must
 * hold the model too. */
GgoWhisperCache *ggo_whisper_cache_acquire (GgoWhisper *model, int priority, GError **error);
void ggo_whisper_cache_give_back (GgoWhisperCache *self);
void ggo_whisper_cache_free (GgoWhisperCache *self);

/* The bytes of one that is in use. */
guint64 ggo_whisper_cache_measure (const GgoWhisper *model);

/* Encodes @samples, which fill a whole number of positions. */
gboolean ggo_whisper_cache_listen (GgoWhisperCache *self,
                                   GgoTensor *samples,
                                   GCancellable *cancellable,
                                   GError **error);

/* Puts tokens at @position and after, and gives the logits of the last. They are all finite, may be
 * changed, and last until the next call. Sets @queries, unless it is NULL, to that token's
 * [layers, width] for the audio. */
float *ggo_whisper_cache_step (GgoWhisperCache *self,
                               int position,
                               const gint32 *tokens,
                               int n_tokens,
                               float *queries,
                               GCancellable *cancellable,
                               GError **error);

/* How much each of the F32 @queries [n, head size] of one head attends to each of the first
 * @n_positions, as a standard score among those queries. Gives floats of [n, @n_positions]. */
GBytes *ggo_whisper_cache_attend (GgoWhisperCache *self,
                                  int layer,
                                  int head,
                                  GgoTensor *queries,
                                  gint64 n_positions,
                                  GCancellable *cancellable,
                                  GError **error);
