/* GgoTokenizer's calls that give offsets into a text. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/tokenizer/ggo-splitter-private.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenization-private.h"

#include <string.h>

typedef struct
{
  GgoPipeline *pipeline; /* or else */
  GError *error;
  char *text, *pair;
  int max_tokens, overlap;
  GgoEncodeFlags flags;
  GgoTextUnit unit;
} Call;

static void
call_free (gpointer data)
{
  Call *call = data;

  g_clear_pointer (&call->pipeline, ggo_pipeline_unref);
  g_clear_error (&call->error);
  g_free (call->text);
  g_free (call->pair);
  g_free (call);
}

/* Completes @spec with a copy of @arguments and the texts, and starts it. */
static void
start (GgoCallSpec spec,
       Call arguments,
       const char *text,
       const char *pair,
       GCancellable *cancellable,
       GAsyncReadyCallback callback,
       gpointer user_data)
{
  Call *call = g_memdup2 (&arguments, sizeof arguments);

  call->pipeline = ggo_tokenizer_acquire (spec.source, &call->error);
  call->text = ggo_call_copy_text (text, &spec.no_memory);
  call->pair = pair != NULL ? ggo_call_copy_text (pair, &spec.no_memory) : NULL;
  spec.data = call;
  spec.data_free = call_free;
  spec.size = (strlen (text) + (pair != NULL ? strlen (pair) : 0)) / 1024;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

static GgoTokenization *
tokenize (const GgoPipeline *pipeline,
          const char *text,
          const char *pair,
          int max_tokens,
          GgoEncodeFlags flags,
          GgoTextUnit unit,
          GgoWork *work)
{
  const GgoTokensRequest request = {
    .texts = { { .data = text, .length = strlen (text) },
               { .data = pair, .length = pair != NULL ? strlen (pair) : 0 } },
    .flags = flags,
    .offsets = GGO_OFFSETS_COMPATIBLE,
    .max_tokens = MAX (max_tokens, 0),
    .truncates_left = pipeline->truncates_left,
  };
  g_autoptr (GgoTokens) tokens = NULL;

  if (max_tokens < 0)
    ggo_work_fail (work, GGO_ERROR_INVALID_ARGUMENT, _ ("The limit of %d tokens is negative"),
                   max_tokens);
  else if (ggo_text_unit_check (unit, work->error))
    tokens = ggo_pipeline_make_tokens (pipeline, &request, work);
  return tokens != NULL ? ggo_tokenization_new (tokens, &request, unit, work) : NULL;
}

/**
 * ggo_tokenizer_tokenize:
 * @self: a tokenizer
 * @text: any text
 * @pair: (nullable): a second text, such as a passage for the query @text
 * @max_tokens: the most tokens to give, with those that are added, or 0 for any number
 * @flags: what to do about special tokens
 * @unit: what the offsets count
 * @cancellable: (nullable): stops the encoding
 * @error: return location for an error
 *
 * Encodes a text or a pair of texts, and tells the type of each token and where it is in its text.
 * [method@GGML.Tokenizer.encode_full] is faster where the ids of one text are enough.
 *
 * Tokens past @max_tokens are taken from the longer text first. They are taken from its end, unless
 * the tokenizer's files say otherwise.
 *
 * Returns: (transfer full): the tokens
 *
 * Since: 0.2
 */
GgoTokenization *
ggo_tokenizer_tokenize (GgoTokenizer *self,
                        const char *text,
                        const char *pair,
                        int max_tokens,
                        GgoEncodeFlags flags,
                        GgoTextUnit unit,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GgoPipeline) pipeline = NULL;
  GgoWork work = { .cancellable = cancellable, .error = error };

  g_return_val_if_fail (text != NULL, NULL);

  pipeline = ggo_tokenizer_acquire (self, error);
  return pipeline != NULL ? tokenize (pipeline, text, pair, max_tokens, flags, unit, &work) : NULL;
}

static gpointer
run_tokenize (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoWork work = { .cancellable = cancellable, .error = error };
  Call *call = data;

  if (call->pipeline != NULL)
    return tokenize (call->pipeline, call->text, call->pair, call->max_tokens, call->flags,
                     call->unit, &work);
  g_propagate_error (error, g_steal_pointer (&call->error));
  return NULL;
}

/**
 * ggo_tokenizer_tokenize_async:
 * @self: a tokenizer
 * @text: any text
 * @pair: (nullable): a second text
 * @max_tokens: the most tokens to give, or 0 for any number
 * @flags: what to do about special tokens
 * @unit: what the offsets count
 * @cancellable: (nullable): stops the encoding
 * @callback: (scope async): called when the encoding has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tokenizer.tokenize] on another thread.
 *
 * Since: 0.2
 */
void
ggo_tokenizer_tokenize_async (GgoTokenizer *self,
                              const char *text,
                              const char *pair,
                              int max_tokens,
                              GgoEncodeFlags flags,
                              GgoTextUnit unit,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  const GgoCallSpec spec = {
    .source = self,
    .source_tag = ggo_tokenizer_tokenize_async,
    .func = run_tokenize,
    .result_free = g_object_unref,
  };

  g_return_if_fail (GGO_IS_TOKENIZER (self));
  g_return_if_fail (text != NULL);

  start (spec, (Call){ .max_tokens = max_tokens, .flags = flags, .unit = unit }, text, pair,
         cancellable, callback, user_data);
}

/**
 * ggo_tokenizer_tokenize_finish:
 * @self: a tokenizer
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tokenizer.tokenize_async].
 *
 * Returns: (transfer full): the tokens
 *
 * Since: 0.2
 */
GgoTokenization *
ggo_tokenizer_tokenize_finish (GgoTokenizer *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tokenizer_tokenize_async, result, error);
}

/**
 * ggo_tokenizer_split:
 * @self: a tokenizer
 * @text: any text
 * @max_tokens: the most tokens of a piece, with those that %GGO_ENCODE_ADD_SPECIAL adds
 * @overlap: the most tokens that a piece repeats from the one before it, or -1 for an eighth
 * @unit: what the offsets count
 * @cancellable: (nullable): stops the splitting
 * @error: return location for an error
 *
 * Cuts a long text into pieces that a model can take. Together they hold all of the text, except
 * for white space between them.
 *
 * A piece ends with a paragraph if that leaves it at least half full, and otherwise with a
 * sentence. A sentence that is too long is cut after a line, a clause, a word or a character. The
 * overlap starts at a sentence if it has room for one, and otherwise at a word.
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces in order, and none for a
 *   blank text
 *
 * Since: 0.2
 */
GPtrArray *
ggo_tokenizer_split (GgoTokenizer *self,
                     const char *text,
                     int max_tokens,
                     int overlap,
                     GgoTextUnit unit,
                     GCancellable *cancellable,
                     GError **error)
{
  const GgoSplitRequest request = { .max_tokens = max_tokens, .overlap = overlap, .unit = unit };

  g_return_val_if_fail (text != NULL, NULL);

  return ggo_tokenizer_split_with (self, text, strlen (text), &request, cancellable, error);
}

static gpointer
run_split (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;
  const GgoSplitRequest request = { .max_tokens = call->max_tokens,
                                    .overlap = call->overlap,
                                    .unit = call->unit };
  GgoWork work = { .cancellable = cancellable, .error = error };

  if (call->pipeline != NULL)
    return ggo_pipeline_split (call->pipeline, call->text, strlen (call->text), &request, &work);
  g_propagate_error (error, g_steal_pointer (&call->error));
  return NULL;
}

/**
 * ggo_tokenizer_split_async:
 * @self: a tokenizer
 * @text: any text
 * @max_tokens: the most tokens of a piece
 * @overlap: the most tokens that a piece repeats, or -1 for an eighth
 * @unit: what the offsets count
 * @cancellable: (nullable): stops the splitting
 * @callback: (scope async): called when the splitting has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tokenizer.split] on another thread.
 *
 * Since: 0.2
 */
void
ggo_tokenizer_split_async (GgoTokenizer *self,
                           const char *text,
                           int max_tokens,
                           int overlap,
                           GgoTextUnit unit,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  const GgoCallSpec spec = {
    .source = self,
    .source_tag = ggo_tokenizer_split_async,
    .func = run_split,
    .result_free = (GDestroyNotify) g_ptr_array_unref,
  };

  g_return_if_fail (GGO_IS_TOKENIZER (self));
  g_return_if_fail (text != NULL);

  start (spec, (Call){ .max_tokens = max_tokens, .overlap = overlap, .unit = unit }, text, NULL,
         cancellable, callback, user_data);
}

/**
 * ggo_tokenizer_split_finish:
 * @self: a tokenizer
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tokenizer.split_async].
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces
 *
 * Since: 0.2
 */
GPtrArray *
ggo_tokenizer_split_finish (GgoTokenizer *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tokenizer_split_async, result, error);
}
