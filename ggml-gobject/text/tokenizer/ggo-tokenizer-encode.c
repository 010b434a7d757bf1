/* GgoTokenizer's encoding. */
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <string.h>

typedef struct
{
  GgoPipeline *pipeline; /* or else */
  GError *error;
  char *text;
  GgoEncodeFlags flags;
} EncodeCall;

GArray *
ggo_tokenizer_encode_guarded (GgoTokenizer *self,
                              const char *text,
                              gsize length,
                              const GgoTextRange *guarded,
                              gsize n_guarded,
                              GgoEncodeFlags flags,
                              GCancellable *cancellable,
                              GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);

  if (pipeline == NULL)
    return NULL;
  return ggo_pipeline_encode (pipeline, length > 0 ? text : "", length, guarded, n_guarded, flags,
                              cancellable, error);
}

char *
ggo_text_lowercase (const char *text, GCancellable *cancellable, GError **error)
{
  GgoWork work = { .cancellable = cancellable, .error = error };
  GgoText source = { .data = text, .length = strlen (text) };
  GgoTextBuffer out = { .data = g_string_new (NULL), .work = &work };

  if (ggo_work_validate (&work, source.data, source.length))
    ggo_normalize_case (&source, &out, &work);
  return g_string_free (out.data, work.failed);
}

/**
 * ggo_tokenizer_encode:
 * @self: a tokenizer
 * @text: any text
 * @error: return location for an error
 *
 * Encodes plain text. No special token is added, and the spelling of one stays text.
 *
 * Returns: (transfer full) (element-type gint32): the ids
 */
GArray *
ggo_tokenizer_encode (GgoTokenizer *self, const char *text, GError **error)
{
  return ggo_tokenizer_encode_full (self, text, GGO_ENCODE_NONE, NULL, error);
}

/**
 * ggo_tokenizer_encode_full:
 * @self: a tokenizer
 * @text: any text
 * @flags: what to do about special tokens
 * @cancellable: (nullable): stops the encoding
 * @error: return location for an error
 *
 * Encodes a text. Truncation and padding that the file asks for are not applied.
 *
 * Returns: (transfer full) (element-type gint32): the ids
 */
GArray *
ggo_tokenizer_encode_full (GgoTokenizer *self,
                           const char *text,
                           GgoEncodeFlags flags,
                           GCancellable *cancellable,
                           GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);

  return ggo_tokenizer_encode_guarded (self, text, strlen (text), NULL, 0, flags, cancellable,
                                       error);
}

/**
 * ggo_tokenizer_encode_bytes:
 * @self: a tokenizer
 * @text: UTF-8, which may include NUL
 * @flags: what to do about special tokens
 * @cancellable: (nullable): stops the encoding
 * @error: return location for an error
 *
 * As [method@GGML.Tokenizer.encode_full], for the contents of a file.
 *
 * Returns: (transfer full) (element-type gint32): the ids
 */
GArray *
ggo_tokenizer_encode_bytes (GgoTokenizer *self,
                            GBytes *text,
                            GgoEncodeFlags flags,
                            GCancellable *cancellable,
                            GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);

  return ggo_tokenizer_encode_guarded (self, g_bytes_get_data (text, NULL), g_bytes_get_size (text),
                                       NULL, 0, flags, cancellable, error);
}

static gpointer
encode_call_run (gpointer data, GCancellable *cancellable, GError **error)
{
  EncodeCall *call = data;

  if (call->pipeline != NULL)
    return ggo_pipeline_encode (call->pipeline, call->text, strlen (call->text), NULL, 0,
                                call->flags, cancellable, error);
  g_propagate_error (error, g_steal_pointer (&call->error));
  return NULL;
}

static void
encode_call_free (gpointer data)
{
  EncodeCall *call = data;

  g_clear_pointer (&call->pipeline, ggo_pipeline_unref);
  g_clear_error (&call->error);
  g_free (call->text);
  g_free (call);
}

/**
 * ggo_tokenizer_encode_full_async:
 * @self: a tokenizer
 * @text: any text
 * @flags: what to do about special tokens
 * @cancellable: (nullable): stops the encoding
 * @callback: (scope async): called when the encoding has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Tokenizer.encode_full] on another thread.
 */
void
ggo_tokenizer_encode_full_async (GgoTokenizer *self,
                                 const char *text,
                                 GgoEncodeFlags flags,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  GgoCallSpec spec = {
    .source = self,
    .source_tag = ggo_tokenizer_encode_full_async,
    .func = encode_call_run,
    .data_free = encode_call_free,
    .result_free = (GDestroyNotify) g_array_unref,
  };
  EncodeCall *call;

  g_return_if_fail (GGO_IS_TOKENIZER (self));
  g_return_if_fail (text != NULL);

  spec.data = call = g_new0 (EncodeCall, 1);
  call->pipeline = ggo_tokenizer_acquire (self, &call->error);
  call->text = ggo_call_copy_text (text, &spec.no_memory);
  call->flags = flags;
  spec.size = strlen (text) / 1024;
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tokenizer_encode_full_finish:
 * @self: a tokenizer
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.Tokenizer.encode_full_async].
 *
 * Returns: (transfer full) (element-type gint32): the ids
 */
GArray *
ggo_tokenizer_encode_full_finish (GgoTokenizer *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_tokenizer_encode_full_async, result, error);
}
