/* Tokens that are found in the text by their spelling, before it is split into words. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-normalizer-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

typedef struct
{
  gint32 id;
  GgoTokenFlags flags;
} GgoAddedToken;

typedef struct _GgoAddedTokens GgoAddedTokens;

GgoAddedTokens *ggo_added_tokens_new (void);
void ggo_added_tokens_free (GgoAddedTokens *self);
gsize ggo_added_tokens_get_byte_size (const GgoAddedTokens *self);

/* Replaces a token of the same spelling. */
gboolean ggo_added_tokens_add (GgoAddedTokens *self,
                               const char *spelling,
                               gsize length,
                               const GgoAddedToken *token,
                               GgoWork *work);

/* Returns the id of the leftmost, and there the longest, token at or after @from, and sets @start
 * and @end around it. With none, or once @work has failed, returns -1 and sets both to the text's
 * length. */
gint32 ggo_added_tokens_find (const GgoAddedTokens *self,
                              const GgoText *text,
                              gsize from,
                              gboolean parse_special,
                              gsize *start,
                              gsize *end,
                              GgoWork *work);

/* Whether a spelling such as <tool_call> or [INST] marks structure, whatever its file says. */
gboolean ggo_spelling_is_tag (const char *spelling, gsize length);
