/* BERT's model: the longest token that starts a word, then the longest that continues it. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-token-list-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

typedef struct
{
  char *prefix;     /* of tokens that continue a word */
  gint64 max_chars; /* a longer word is unknown */
  gint32 unknown_id;
} GgoWordPiece;

/* @json is the "model" of a tokenizer.json, or NULL for BERT's own settings. */
gboolean
ggo_word_piece_init (GgoWordPiece *self, const GgoJson *json, gint32 unknown_id, GgoWork *work);

/* No control token is yielded, but for the unknown one. */
gboolean ggo_word_piece_encode (const GgoWordPiece *self,
                                const GgoVocabulary *vocabulary,
                                const char *word,
                                gsize length,
                                GgoTokenList *tokens);
