/* GgoTokenizer's decoding. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

typedef struct
{
  GgoPipeline *pipeline; /* or else */
  GError *error;
  gint32 *ids;
  gsize n_ids;
  GgoDecodeFlags flags;
} DecodeCall;

static char *
decode (GgoPipeline *pipeline,
        const gint32 *ids,
        gsize n_ids,
        GgoDecodeFlags flags,
        GCancellable *cancellable,
        GError **error)
{
  GgoWork work = { .cancellable = cancellable, .error = error };

  if (flags & ~GGO_DECODE_SKIP_SPECIAL)
    ggo_work_fail (&work, GGO_ERROR_INVALID_ARGUMENT, _ ("Unknown decoding flags %#x"), flags);
  if (!ggo_work_poll (&work))
    return NULL;
  return ggo_detokenizer_run (&pipeline->detokenizer, &pipeline->vocabulary, ids, n_ids,
                              flags == GGO_DECODE_SKIP_SPECIAL, &work);
}

/**
 * ggo_tokenizer_decode:
 * @self: a tokenizer
 * @ids: (array length=n_ids): token ids
 * @n_ids: the number of ids
 * @error: return location for an error
 *
 * Turns ids into text, with special tokens spelled out. Bytes that form no character become
 * U+FFFD, as does NUL. An id outside the vocabulary is %GGO_ERROR_OUT_OF_RANGE.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_tokenizer_decode (GgoTokenizer *self, const gint32 *ids, gsize n_ids, GError **error)
{
  return ggo_tokenizer_decode_full (self, ids, n_ids, GGO_DECODE_NONE, NULL, error);
}

/**
 * ggo_tokenizer_decode_full:
 * @self: a tokenizer
 * @ids: (array length=n_ids): token ids
 * @n_ids: the number of ids
 * @flags: what to do about special tokens
 * @cancellable: (nullable): stops the decoding
 * @error: return location for an error
 *
 * As [method@GGML.Tokenizer.decode], with options.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_tokenizer_decode_full (GgoTokenizer *self,
                           const gint32 *ids,
                           gsize n_ids,
                           GgoDecodeFlags flags,
                           GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);

  return pipeline != NULL ? decode (pipeline, ids, n_ids, flags, cancellable, error) : NULL;
}

static gpointer
decode_call_run (gpointer data, GCancellable *cancellable, GError **error)
{
  DecodeCall *call = data;

  if (call->pipeline != NULL)
    return decode (call->pipeline, call->ids, call->n_ids, call->flags, cancellable, error);
  g_propagate_error (error, g_steal_pointer (&call->error));
  return NULL;
}

static void
decode_call_free (gpointer data)
{
  g_autofree DecodeCall *call = data;

  g_clear_pointer (&call->pipeline, ggo_pipeline_unref);
  g_clear_error (&call->error);
  g_free (call->ids);
}

/**
 * ggo_tokenizer_decode_full_async:
 * @self: a tokenizer
 * @ids: (array length=n_ids): token ids
 * @n_ids: the number of ids
 * @flags: what to do about special tokens
 * @cancellable: (nullable): stops the decoding
 * @callback: (scope async): called when the decoding has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tokenizer.decode_full] on another thread.
 */
void
ggo_tokenizer_decode_full_async (GgoTokenizer *self,
                                 const gint32 *ids,
                                 gsize n_ids,
                                 GgoDecodeFlags flags,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  GgoCallSpec spec = {
    .source = self,
    .source_tag = ggo_tokenizer_decode_full_async,
    .func = decode_call_run,
    .data_free = decode_call_free,
    .result_free = g_free,
  };
  DecodeCall *call;

  g_return_if_fail (GGO_IS_TOKENIZER (self));
  g_return_if_fail (ids != NULL || n_ids == 0);

  spec.data = call = g_new0 (DecodeCall, 1);
  call->pipeline = ggo_tokenizer_acquire (self, &call->error);
  call->ids = ggo_call_copy (ids, n_ids * sizeof *ids, &spec.no_memory);
  call->n_ids = n_ids;
  call->flags = flags;
  spec.size = n_ids / 256;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tokenizer_decode_full_finish:
 * @self: a tokenizer
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tokenizer.decode_full_async].
 *
 * Returns: (transfer full): the text
 */
char *
ggo_tokenizer_decode_full_finish (GgoTokenizer *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tokenizer_decode_full_async, result, error);
}

/**
 * ggo_tokenizer_get_token_bytes:
 * @self: a tokenizer
 * @id: a token's id
 * @error: return location for an error
 *
 * Gets the bytes that a token adds to a text that has begun, for streaming. They may start or end
 * within a character.
 *
 * Returns: (transfer full): the bytes
 */
GBytes *
ggo_tokenizer_get_token_bytes (GgoTokenizer *self, gint32 id, GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);
  GgoWork work = { .error = error };
  GString *bytes;

  if (pipeline == NULL || !ggo_vocabulary_check_id (&pipeline->vocabulary, id, &work))
    return NULL;
  bytes = g_string_new (NULL);
  ggo_detokenizer_append (&pipeline->detokenizer, &pipeline->vocabulary, id, FALSE, bytes);
  return g_string_free_to_bytes (bytes);
}
