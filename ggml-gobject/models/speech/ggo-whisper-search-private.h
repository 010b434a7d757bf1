/* Finds the tokens for the audio in a cache, by always taking the likeliest that timestamps allow. */
#pragma once

#include "ggml-gobject/models/speech/ggo-whisper-cache-private.h"

typedef enum
{
  GGO_SEARCH_ENDED,
  GGO_SEARCH_FULL,   /* there was no room for more tokens */
  GGO_SEARCH_LOOPED, /* it repeated itself, and the repetitions are left out */
} GgoSearchEnd;

typedef struct
{
  GgoWhisper *model;
  GgoWhisperCache *cache;
  gint64 speech_end; /* in positions; a segment that begins there or later ends the search */
  gboolean has_times;
  gboolean keeps_queries;

  GgoSearchEnd end;
  GArray *tokens; /* gint32: text and timestamps. Without those, one of 0 s comes first. */
  GArray *log_probabilities; /* a float for each */
  GArray *queries;           /* [layers, width] floats for each, if they are kept */
  double mean_log_probability;
} GgoSearch;

/* The cache has the first @n_cached of the gint32 @prefix, and not its last. */
gboolean ggo_search_run (GgoSearch *self,
                         const GArray *prefix,
                         guint n_cached,
                         GCancellable *cancellable,
                         GError **error);
void ggo_search_clear (GgoSearch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoSearch, ggo_search_clear)

/* The logarithm of the sum of the exponentials. */
double ggo_logits_sum (const float *logits, gint64 length);

/* In ggo-whisper-alignment.c. Gives the position at which each token ends, of the first
 * @n_positions, to g_free(). There must be tokens, and their queries. */
gint64 *ggo_search_align (const GgoSearch *self,
                          gint64 n_positions,
                          GCancellable *cancellable,
                          GError **error);
