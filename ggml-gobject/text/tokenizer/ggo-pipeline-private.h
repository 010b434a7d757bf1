/* All that a tokenizer file describes. Immutable once loaded, and counted, so that work in flight
 * outlives ggo_tokenizer_release(). */
#pragma once

#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-added-tokens-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-bpe-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-detokenizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-word-piece-private.h"

typedef enum
{
  GGO_ROLE_BOS,
  GGO_ROLE_EOS,
  GGO_ROLE_PAD,
  GGO_ROLE_UNKNOWN,
  GGO_N_ROLES,
} GgoRole;

typedef struct
{
  GgoVocabulary vocabulary;

  /* In the order in which a text meets them. */
  GgoAddedTokens *raw_tokens;
  GgoNormalizer *normalizer;
  GgoAddedTokens *normalized_tokens;
  GgoPreTokenizer *pre_tokenizer;
  GgoBpe *bpe; /* or NULL, for word_piece */
  GgoWordPiece word_piece;
  GArray *before, *after; /* the ids that GGO_ENCODE_ADD_SPECIAL adds */
  GgoDetokenizer decoder;
  gboolean truncates_left;

  gint32 roles[GGO_N_ROLES]; /* or -1 */
  GArray *end_ids;
  char *chat_template;
} GgoPipeline;

/* @path is a folder, a tokenizer.json, a GGUF file, or another file beside a tokenizer.json. */
GgoPipeline *ggo_pipeline_load (GFile *path, GCancellable *cancellable, GError **error);
GgoPipeline *ggo_pipeline_ref (GgoPipeline *self);
void ggo_pipeline_unref (GgoPipeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPipeline, ggo_pipeline_unref)
gsize ggo_pipeline_get_byte_size (const GgoPipeline *self);

/* As ggo_tokenizer_encode_guarded(). */
GArray *ggo_pipeline_encode (const GgoPipeline *self,
                             const char *text,
                             gsize length,
                             const GgoTextRange *guarded,
                             gsize n_guarded,
                             GgoEncodeFlags flags,
                             GCancellable *cancellable,
                             GError **error);

gboolean ggo_pipeline_is_end (const GgoPipeline *self, gint32 id);

/* A reference to the pipeline of @self, or NULL if it has none. */
GgoPipeline *ggo_tokenizer_acquire (GgoTokenizer *self, GError **error);

/* For the readers. */

/* Has token @token->id looked for in texts; works out @token->control. The normalizer is final. */
gboolean ggo_pipeline_add_token (GgoPipeline *self,
                                 GgoAddedToken *token,
                                 gboolean normalized,
                                 GgoWork *work);
/* Ignores an id outside the vocabulary. */
void ggo_pipeline_add_end (GgoPipeline *self, gint64 id);

/* @config is tokenizer_config.json, or NULL. */
gboolean ggo_pipeline_read_json (GgoPipeline *self,
                                 const GgoJson *root,
                                 const GgoJson *config,
                                 GgoWork *work);
/* Reads "normalizer", "pre_tokenizer" and "decoder". */
gboolean ggo_pipeline_read_stages (GgoPipeline *self, const GgoJson *root, GgoWork *work);
/* Reads the tokenizer.json @file, and the files beside it. */
gboolean ggo_pipeline_read_folder (GgoPipeline *self, GFile *file, GgoWork *work);
gboolean ggo_pipeline_read_gguf (GgoPipeline *self, GFile *file, GgoWork *work);
