/* Makes segments and words of the tokens that a search has found. */
#pragma once

#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-search-private.h"

typedef struct
{
  const GgoSearch *search;
  const char *language; /* of the text */

  /* What was heard. */
  GgoSpeechBuffer *buffer;
  gint64 start;
  gint64 end;
} GgoSegmenter;

/* The model stops at a sentence that it takes to be cut off. Gives the number of tokens before that
 * and sets @rest to where it begins, or gives all of them and sets @rest to the end. */
guint ggo_segmenter_find_rest (const GgoSegmenter *self, gint64 *rest);

/* The GgoSpeechSegments of the first @n_tokens, but for those where nobody speaks. They have words
 * if the search has kept its queries. */
GPtrArray *ggo_segmenter_run (const GgoSegmenter *self,
                              guint n_tokens,
                              GCancellable *cancellable,
                              GError **error);
