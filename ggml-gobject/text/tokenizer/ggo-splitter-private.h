/* Cuts a long text into overlapping pieces that fit a model. */
#pragma once

#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

/* The number of tokens that the model would be given for @length bytes of @text, which are not
 * terminated, with its prompt and special tokens. -1 with @error set. */
typedef gssize (*GgoCountFunc) (const char *text,
                                gsize length,
                                gpointer data,
                                GCancellable *cancellable,
                                GError **error);

typedef struct
{
  int max_tokens; /* as @count counts */
  int overlap;    /* the most tokens that a piece repeats, or -1 for an eighth of the room */
  GgoTextUnit unit;

  gsize max_length;   /* of a piece in bytes, or 0 for any */
  GgoCountFunc count; /* or NULL, which counts as GGO_ENCODE_ADD_SPECIAL encodes */
  gpointer count_data;
} GgoSplitRequest;

/* Returns an array that owns a GgoTextSpan for each piece, and is empty for a blank text. Checks
 * the numbers of @request, so they may come from a user. */
GPtrArray *ggo_tokenizer_split_with (GgoTokenizer *self,
                                     const char *text,
                                     gsize length,
                                     const GgoSplitRequest *request,
                                     GCancellable *cancellable,
                                     GError **error);
GPtrArray *ggo_pipeline_split (const GgoPipeline *pipeline,
                               const char *text,
                               gsize length,
                               const GgoSplitRequest *request,
                               GgoWork *work);
