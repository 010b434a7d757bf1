/* A model's whole input for one text or a pair: ids, type ids and offsets, cut to fit. */
#pragma once

#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-token-list-private.h"

/* Which text of a pair is cut when there are too many tokens. */
typedef enum
{
  GGO_TRUNCATE_LONGEST, /* transformers' "longest_first" */
  GGO_TRUNCATE_SECOND,  /* the first too, but only once the second is down to one token */
} GgoTruncation;

typedef struct
{
  const char *data; /* UTF-8 */
  gsize length;
  /* The bytes at the start that are a model's prompt. Special tokens are parsed there, and are
   * parsed in the rest only with GGO_ENCODE_PARSE_SPECIAL. */
  gsize prompt_length;
} GgoTokensText;

/* Zero is the default of each member. */
typedef struct
{
  GgoTokensText texts[2]; /* the second has no data unless this is a pair */
  GgoEncodeFlags flags;
  GgoOffsets offsets;

  /* With the added tokens, or 0 for any number. Fails with GGO_ERROR_CONTEXT_FULL if the added
   * tokens alone are more. */
  gsize max_tokens;
  GgoTruncation truncation;
  gboolean truncates_left;
} GgoTokensRequest;

typedef struct
{
  GArray *ids, *type_ids; /* of gint32 */
  GArray *places;         /* of GgoTokenPlace, or NULL if no offsets were wanted */
  struct
  {
    guint first, count;
  } texts[2];  /* where among the ids the tokens of each text are */
  gsize n_cut; /* the tokens that truncation took */
} GgoTokens;

GgoTokens *ggo_tokenizer_make_tokens (GgoTokenizer *self,
                                      const GgoTokensRequest *request,
                                      GCancellable *cancellable,
                                      GError **error);
void ggo_tokens_free (GgoTokens *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoTokens, ggo_tokens_free)
