/* Turns a text into the ids that an encoder takes: adds the prompt, lowercases, tokenizes, and
 * cuts or refuses what is too long. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-embedding-config-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

typedef struct
{
  /* Set by the caller, and borrowed. */
  GgoTokenizer *tokenizer;
  const GgoEmbeddingConfig *config;
  int max_tokens;

  gsize n_skipped; /* the ids at the start that pooling leaves out */

  /*< private >*/
  const char *prompt;
  gboolean prompt_has_special;
} GgoPreprocessor;

/* Must be called first. A NULL @name is for no prompt. */
gboolean ggo_preprocessor_set_prompt (GgoPreprocessor *self,
                                      const char *name,
                                      GCancellable *cancellable,
                                      GError **error);

/* Returns gint32 ids, of which at least one is pooled. Errors call the text by its @index. */
GArray *ggo_preprocessor_encode (const GgoPreprocessor *self,
                                 const char *text,
                                 gsize index,
                                 gboolean truncate,
                                 GCancellable *cancellable,
                                 GError **error);
