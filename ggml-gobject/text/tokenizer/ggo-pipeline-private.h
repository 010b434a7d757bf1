/* All that a tokenizer file describes. Immutable once loaded, and counted, so that work in flight
 * outlives ggo_tokenizer_release(). */
#pragma once

#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokens-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-added-tokens-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-bpe-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-detokenizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-post-processor-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-unigram-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-word-piece-private.h"

#define GGO_MAX_TEXT_LENGTH ((gsize) 64 << 20)

typedef enum
{
  GGO_ROLE_BOS,
  GGO_ROLE_EOS,
  GGO_ROLE_PAD,
  GGO_ROLE_UNKNOWN,
  GGO_N_ROLES,
} GgoTokenRole;

/* As transformers and chat templates call them. */
extern const char *const ggo_role_names[GGO_N_ROLES];

typedef struct
{
  GgoVocabulary vocabulary;

  /* In the order in which a text meets them. */
  GgoAddedTokens *raw_tokens;
  GgoNormalizer *normalizer;
  GgoAddedTokens *normalized_tokens;
  GgoPreTokenizer *pre_tokenizer;
  GgoBpe *bpe;         /* or else */
  GgoUnigram *unigram; /* or else */
  GgoWordPiece word_piece;
  GgoPostProcessor post_processor;
  GgoDetokenizer detokenizer;
  gboolean truncates_left;

  gint32 roles[GGO_N_ROLES]; /* or -1 */
  GArray *end_ids;
  GHashTable *named_tokens; /* spellings, by names such as "mask_token" */
  char *templates[GGO_N_TEMPLATES];
  gsize byte_size; /* once loaded */

  gpointer token_index; /* for grammars; set once, atomically */
  GDestroyNotify token_index_free;
  guint token_index_size; /* atomic */
} GgoPipeline;

/* @path is a folder, a tokenizer's file, a GGUF file, or weights beside a tokenizer's file. */
GgoPipeline *ggo_pipeline_load (GFile *path, GCancellable *cancellable, GError **error);
GgoPipeline *ggo_pipeline_new (void); /* empty, for its readers to fill */
GgoPipeline *ggo_pipeline_ref (GgoPipeline *self);
void ggo_pipeline_unref (GgoPipeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPipeline, ggo_pipeline_unref)

/* As ggo_tokenizer_encode_guarded(). */
GArray *ggo_pipeline_encode (const GgoPipeline *self,
                             const char *text,
                             gsize length,
                             const GgoTextRange *guarded,
                             gsize n_guarded,
                             GgoEncodeFlags flags,
                             GCancellable *cancellable,
                             GError **error);

/* The same, appending to @tokens, and with their work. */
gboolean ggo_pipeline_encode_to (const GgoPipeline *self,
                                 const char *text,
                                 gsize length,
                                 const GgoTextRange *guarded,
                                 gsize n_guarded,
                                 GgoEncodeFlags flags,
                                 GgoTokenList *tokens);
/* Whether @text is UTF-8 within the limit. */
gboolean ggo_pipeline_check_text (const char *text, gsize length, GgoWork *work);
/* As ggo_tokenizer_make_tokens(). */
GgoTokens *
ggo_pipeline_make_tokens (const GgoPipeline *self, const GgoTokensRequest *request, GgoWork *work);

gboolean ggo_pipeline_is_end (const GgoPipeline *self, gint32 id);

/* A reference to the pipeline of @self, or NULL if it has none. */
GgoPipeline *ggo_tokenizer_acquire (GgoTokenizer *self, GError **error);

/* For the readers. */

/* Has the added tokens looked for in texts, once their flags and the normalizer are final. */
gboolean ggo_pipeline_index_tokens (GgoPipeline *self, GgoWork *work);
/* Ignores an id outside the vocabulary. */
void ggo_pipeline_add_end (GgoPipeline *self, gint64 id);

/* Many files name only one of their end tokens, and the model would talk on past the others. */
void ggo_pipeline_add_usual_ends (GgoPipeline *self);
gboolean ggo_pipeline_is_usual_end (const GgoPipeline *self, gint32 id);
/* The ids of the ordinary tokens that must be meant as control tokens: the usual ends, and the tags
 * in the chat templates. Some fine-tunes reach GGUF with their markers typed so. */
GArray *ggo_pipeline_find_untyped_markers (const GgoPipeline *self, GgoWork *work);
/* Gives those the flags that they should have had. */
void ggo_pipeline_type_markers (GgoPipeline *self, GgoWork *work);

/* Reads "normalizer", "pre_tokenizer" and "decoder". */
gboolean ggo_pipeline_read_stages (GgoPipeline *self, const GgoJson *root, GgoWork *work);
/* How many ids the vocabulary needs room for, to take ggo_pipeline_read_added_tokens(). */
gint64 ggo_tokenizer_files_count_ids (const GgoTokenizerFiles *files, GgoWork *work);
gboolean
ggo_pipeline_read_added_tokens (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work);
gboolean ggo_pipeline_read_json (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work);
/* Reads the tokenizer's @file, and the files beside it. */
gboolean ggo_pipeline_read_folder (GgoPipeline *self, GFile *file, GgoWork *work);
gboolean ggo_pipeline_read_gguf (GgoPipeline *self, GFile *file, GgoWork *work);
/* Sets the post-processor as a GGUF file implies it, which names a token or -1 for each side. */
void ggo_pipeline_guess_layouts (const GgoPipeline *self,
                                 gint32 before,
                                 gint32 after,
                                 GgoPostProcessor *layouts);
