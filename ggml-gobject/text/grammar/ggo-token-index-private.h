/* A vocabulary, arranged for finding all tokens that a grammar allows. Immutable, and made once for
 * each tokenizer. */
#pragma once

#include "ggml-gobject/text/grammar/rules/ggo-chart-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

/* A trie is an array of these, each followed by its descendants. */
typedef struct
{
  guint32 end;   /* the first node that is not a descendant */
  guint32 token; /* or the number of tokens, for none */
  guint16 depth; /* of its parent */
  guint8 byte;
} GgoTrieNode;

typedef struct
{
  guint32 n_tokens;
  gsize n_words; /* of a mask, with a spare bit for "no token" */
  GString *bytes;
  guint32 *offsets; /* of each token's bytes, and then their end. A control token has none */

  GArray *trie;
  GArray *twins; /* pairs: a token of the trie, and another with the same bytes */

  /* Within a string, nearly all tokens are allowed. Those of plain characters then need no look. */
  guint32 *plain;
  GArray *plain_by_length; /* pairs of a token and its number of characters, the longest last */
  GArray *other_trie;

  guint32 *loses_space; /* the tokens that do so at the start of a text; NULL if there are none */
} GgoTokenIndex;

/* Belongs to @pipeline. */
const GgoTokenIndex *ggo_token_index_get (GgoPipeline *pipeline, GgoWork *work);

static inline const char *
ggo_token_index_spell (const GgoTokenIndex *self, guint32 token, gsize *length)
{
  *length = self->offsets[token + 1] - self->offsets[token];
  return self->bytes->str + self->offsets[token];
}

static inline gboolean
ggo_bits_get (const guint32 *words, guint32 index)
{
  return words[index / 32] >> index % 32 & 1;
}

static inline void
ggo_bits_set (guint32 *words, guint32 index)
{
  words[index / 32] |= 1u << index % 32;
}

/* Sets @mask to the tokens whose bytes can follow @state, of which @prospect was surveyed. */
void ggo_token_index_fill_mask (const GgoTokenIndex *self,
                                GgoChart *chart,
                                guint32 state,
                                GgoProspect prospect,
                                guint32 *mask,
                                GgoWork *work);

/* Corrects such a mask for the start of a text. */
void ggo_token_index_drop_spaces (const GgoTokenIndex *self,
                                  GgoChart *chart,
                                  guint32 state,
                                  guint32 *mask,
                                  GgoWork *work);

/* Whether there is a token of @bytes and more, such that the more can follow @state. */
gboolean ggo_token_index_can_extend (const GgoTokenIndex *self,
                                     const char *bytes,
                                     gsize length,
                                     GgoChart *chart,
                                     guint32 state,
                                     GgoWork *work);
