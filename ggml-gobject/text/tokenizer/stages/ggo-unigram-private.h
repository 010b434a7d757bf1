/* SentencePiece's Unigram model: of all ways to spell a word, the one whose scores add up highest. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-token-list-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

typedef struct _GgoUnigram GgoUnigram;

/* Memory that one thread reuses from word to word. Starts zeroed. */
typedef struct
{
  struct GgoUnigramPath *paths;
  gsize capacity;
} GgoUnigramScratch;

/* @vocabulary is complete, with its flags, and outlives the result. Takes @scores, which has one
 * for each token. Without an @unknown_id, a character that has no token fails the encoding. */
GgoUnigram *ggo_unigram_new (const GgoVocabulary *vocabulary,
                             double *scores,
                             gint32 unknown_id,
                             gboolean byte_fallback,
                             GgoWork *work);
void ggo_unigram_free (GgoUnigram *self); /* takes NULL */
gsize ggo_unigram_get_byte_size (const GgoUnigram *self);
double ggo_unigram_get_score (const GgoUnigram *self, gint32 id);

/* No control token is yielded, but for the unknown one. */
gboolean ggo_unigram_encode (const GgoUnigram *self,
                             const char *word,
                             gsize length,
                             GgoUnigramScratch *scratch,
                             GgoTokenList *tokens);
void ggo_unigram_scratch_clear (GgoUnigramScratch *scratch);
