/* Byte-pair encoding of one word, by a list of merges or by SentencePiece's scores. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-token-list-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

typedef struct _GgoBpe GgoBpe;

typedef struct
{
  gint32 unknown_id; /* or -1, which drops unknown characters */
  gboolean fuse_unknown;
  gboolean byte_fallback;
  gboolean ignore_merges; /* a word that is in the vocabulary is not merged up to it */
} GgoBpeOptions;

/* Memory that one thread reuses from word to word. Starts zeroed. */
typedef struct
{
  struct GgoBpeSymbol *symbols;
  guint64 *heap;
  guint32 *starts; /* of the symbols, if offsets are wanted */
  gsize capacity;
} GgoBpeScratch;

/* @vocabulary is complete, with its flags, and outlives the result. */
GgoBpe *ggo_bpe_new (const GgoVocabulary *vocabulary,
                     const GgoBpeOptions *options,
                     gsize n_merges,
                     GgoWork *work);
void ggo_bpe_free (GgoBpe *self); /* takes NULL */
gsize ggo_bpe_get_byte_size (const GgoBpe *self);

/* Earlier merges go first. */
gboolean ggo_bpe_add_merge (GgoBpe *self,
                            const char *left,
                            gsize left_length,
                            const char *right,
                            gsize right_length,
                            GgoWork *work);
/* The same for "left right". */
gboolean ggo_bpe_add_merge_line (GgoBpe *self, const char *line, gsize length, GgoWork *work);
/* In place of merges: any two neighbours that spell a token merge, the highest score first. */
void ggo_bpe_take_scores (GgoBpe *self, float *scores);

/* No merge yields a control token. */
gboolean ggo_bpe_encode (const GgoBpe *self,
                         const char *word,
                         gsize length,
                         GgoBpeScratch *scratch,
                         GgoTokenList *tokens);
void ggo_bpe_scratch_clear (GgoBpeScratch *scratch);
