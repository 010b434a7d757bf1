/* Turns the texts of one call into the ids that an encoder takes: adds the prompt, lowercases,
 * tokenizes, and cuts or refuses what is too long. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-frame-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokens-private.h"

typedef struct
{
  /* Set by the caller, and borrowed. */
  GgoTokenizer *tokenizer;
  GgoChatTemplate *template; /* if the model takes messages */
  const GgoEncoderConfig *config;
  int max_tokens;
  const char *prompt;
  gboolean takes_pairs;
  gboolean truncate;
  gboolean parse_special;

  gsize n_skipped; /* the ids at the start that pooling leaves out */

  /*< private >*/
  GgoFrame frame;
  guint n_trailing; /* the ids after the last text in the frame */
} GgoPreprocessor;

/* Must be called first. */
gboolean ggo_preprocessor_start (GgoPreprocessor *self, GCancellable *cancellable, GError **error);
void ggo_preprocessor_clear (GgoPreprocessor *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoPreprocessor, ggo_preprocessor_clear)

/* At least one of the ids is pooled. @second is for a pair. Errors
 * call the text by its @index. */
GgoTokens *ggo_preprocessor_encode (const GgoPreprocessor *self,
                                    const char *first,
                                    const char *second,
                                    gsize index,
                                    GCancellable *cancellable,
                                    GError **error);

/* A GgoCountFunc, with a preprocessor as its data. In a pair, the text is the second. */
gssize ggo_preprocessor_count (const char *text,
                               gsize length,
                               gpointer preprocessor,
                               GCancellable *cancellable,
                               GError **error);
