#include "ggml-gobject/models/language/ggo-generation-private.h"

#include "ggml-gobject/models/language/ggo-text-stream-private.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler.h"

/* When turns are dropped, this part of the context is cleared for the reply and later turns,
 * since each drop means reading all that remains again. */
#define HEADROOM_DIVISOR 4

typedef struct
{
  const GgoGeneration *generation;
  GgoSequence *context;
  GgoTokenizer *tokenizer;
  GgoReply *reply;
  GArray *tokens; /* the prompt, then the reply's */
  GgoTextStream stream;
  GCancellable *cancellable;
} Loop;

static void
set_prompt (Loop *loop, const GArray *ids)
{
  g_array_set_size (loop->tokens, 0);
  g_array_append_vals (loop->tokens, ids->data, ids->len);
  g_array_append_vals (loop->tokens, loop->reply->tokens->data, loop->reply->tokens->len);
  loop->reply->n_prompt_tokens = (int) ids->len;
}

static gboolean
encode_text (Loop *loop, GError **error)
{
  GgoEncodeFlags flags =
      loop->generation->options->parse_special ? GGO_ENCODE_PARSE_SPECIAL : GGO_ENCODE_NONE;
  gint32 bos = ggo_tokenizer_get_bos_id (loop->tokenizer);
  g_autoptr (GArray) ids = ggo_tokenizer_encode_full (loop->tokenizer, loop->generation->prompt,
                                                      flags, loop->cancellable, error);

  if (ids == NULL)
    return FALSE;

  set_prompt (loop, ids);
  if (bos >= 0 && (ids->len == 0 || (ggo_tokenizer_get_add_bos (loop->tokenizer) &&
                                     g_array_index (ids, gint32, 0) != bos)))
    {
      g_array_prepend_val (loop->tokens, bos);
      loop->reply->n_prompt_tokens++;
    }
  return TRUE;
}

static gboolean
encode_messages (Loop *loop, const GPtrArray *messages, GError **error)
{
  const GgoDecoder *decoder = loop->context->decoder;
  g_autoptr (GgoTemplateOptions) options = g_object_new (
      GGO_TYPE_TEMPLATE_OPTIONS, "variables", loop->generation->options->template_variables, NULL);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GArray) ids = NULL;

  if (decoder->template == NULL)
    failure = g_error_copy (decoder->template_error);
  else
    ids = ggo_chat_template_encode (decoder->template, (GgoChatMessage **) messages->pdata,
                                    messages->len, options, loop->cancellable, &failure);

  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  set_prompt (loop, ids);
  return TRUE;
}

static gboolean
has_role (const GPtrArray *messages, guint index, const char *role)
{
  return g_strcmp0 (ggo_chat_message_get_role (g_ptr_array_index (messages, index)), role) == 0;
}

/* The positions after the system prompt at which a turn starts; the first is left out. */
static GArray *
find_turns (const GPtrArray *messages, guint *n_system)
{
  GArray *starts = g_array_new (FALSE, FALSE, sizeof (guint));

  for (*n_system = 0; *n_system < messages->len && has_role (messages, *n_system, "system");)
    ++*n_system;
  for (guint i = *n_system + 1; i < messages->len; i++)
    if (has_role (messages, i, "user"))
      g_array_append_val (starts, i);
  return starts;
}

/* Drops as few turns as give the headroom, or else all but the last. */
static gboolean
drop_old_turns (Loop *loop, GError **error)
{
  GPtrArray *messages = loop->generation->messages;
  guint wanted =
      (guint) (loop->context->length - MAX (loop->context->length / HEADROOM_DIVISOR, 1));
  guint n_system, low = 0, high;
  g_autoptr (GArray) starts = NULL;

  if (messages == NULL || !loop->generation->drop_old_turns ||
      loop->tokens->len < (guint) loop->context->length)
    return TRUE;

  starts = find_turns (messages, &n_system);
  if (starts->len == 0)
    return TRUE;

  for (high = starts->len - 1; low < high;)
    {
      g_autoptr (GPtrArray) rest =
          g_ptr_array_copy (messages, (GCopyFunc) (GCallback) g_object_ref, NULL);
      guint middle = (low + high) / 2;

      g_ptr_array_remove_range (rest, n_system, g_array_index (starts, guint, middle) - n_system);
      if (!encode_messages (loop, rest, error))
        return FALSE;
      if (loop->tokens->len <= wanted)
        high = middle;
      else
        low = middle + 1;
    }

  g_ptr_array_remove_range (messages, n_system, g_array_index (starts, guint, low) - n_system);
  return encode_messages (loop, messages, error);
}

static void
push_bytes (Loop *loop, const char *bytes, gsize length, gboolean last)
{
  char *chunk = ggo_text_stream_push (&loop->stream, bytes, length, last);

  if (chunk != NULL && loop->generation->chunk != NULL)
    loop->generation->chunk (chunk, loop->generation->data);
  else
    g_free (chunk);
}

static void
push_token (Loop *loop, gint32 token)
{
  g_autoptr (GBytes) spelling = NULL;
  const char *bytes;
  gsize length;

  g_array_append_val (loop->tokens, token);
  g_array_append_val (loop->reply->tokens, token);

  /* A model may have more logits than its tokenizer has tokens. */
  if (!ggo_tokenizer_is_special (loop->tokenizer, token))
    spelling = ggo_tokenizer_get_token_bytes (loop->tokenizer, token, NULL);
  if (spelling == NULL)
    return;

  /* SentencePiece starts a message with a space that is not part of it. */
  bytes = g_bytes_get_data (spelling, &length);
  if (loop->generation->messages != NULL && loop->reply->tokens->len == 1 && length > 0 &&
      bytes[0] == ' ')
    {
      g_autofree char *alone = ggo_tokenizer_decode (loop->tokenizer, &token, 1, NULL);

      if (alone != NULL && strlen (alone) + 1 == length)
        {
          bytes++;
          length--;
        }
    }
  push_bytes (loop, bytes, length, FALSE);
}

static GgoTensor *
evaluate (Loop *loop, GgoSequenceProgress progress, GError **error)
{
  return ggo_sequence_evaluate (loop->context, (const gint32 *) (gconstpointer) loop->tokens->data,
                                loop->tokens->len, progress, loop->generation->data,
                                loop->cancellable, error);
}

/* Takes over @first_logits. Returns GGO_FINISH_REASON_FAILED with @error set. */
static GgoFinishReason
decode (Loop *loop, GgoTensor *first_logits, GError **error)
{
  const GgoGenerateOptions *options = loop->generation->options;
  g_autoptr (GgoSampler) sampler = options->sampler != NULL
                                       ? g_object_ref (options->sampler)
                                       : GGO_SAMPLER (ggo_standard_sampler_new ());
  g_autoptr (GgoTensor) logits = first_logits;

  while (options->max_tokens != 0)
    {
      gint32 token =
          ggo_sampler_sample (sampler, logits, (const gint32 *) (gconstpointer) loop->tokens->data,
                              loop->tokens->len, loop->cancellable, error);

      g_clear_object (&logits);
      if (token < 0)
        return GGO_FINISH_REASON_FAILED;
      if (ggo_tokenizer_is_end (loop->tokenizer, token))
        return GGO_FINISH_REASON_END_TOKEN;

      push_token (loop, token);
      if (loop->stream.stopped)
        return GGO_FINISH_REASON_STOP_STRING;
      if ((int) loop->reply->tokens->len == options->max_tokens)
        break;

      if (!drop_old_turns (loop, error))
        return GGO_FINISH_REASON_FAILED;
      if (loop->tokens->len > (guint) loop->context->length)
        return GGO_FINISH_REASON_CONTEXT_FULL;

      logits = evaluate (loop, NULL, error);
      if (logits == NULL)
        return GGO_FINISH_REASON_FAILED;
    }
  return GGO_FINISH_REASON_MAX_TOKENS;
}

static double
lap (gint64 *since)
{
  gint64 start = *since;

  *since = g_get_monotonic_time ();
  return (double) (*since - start) / G_USEC_PER_SEC;
}

/* The prompt or the latest message, neither of which can be dropped. */
static const char *
get_new_text (const GgoGeneration *generation)
{
  const GPtrArray *messages = generation->messages;
  const char *text = generation->prompt;

  if (messages != NULL && messages->len > 0)
    text = ggo_chat_message_get_content (g_ptr_array_index (messages, messages->len - 1));
  return text != NULL ? text : "";
}

static GgoFinishReason
run (Loop *loop, GError **error)
{
  const GgoGeneration *generation = loop->generation;
  GgoReply *reply = loop->reply;
  GgoFinishReason reason;
  GgoTensor *logits;
  gint64 time;

  if (!ggo_text_check_for_context (get_new_text (generation), loop->context->length, error) ||
      !(generation->messages != NULL ? encode_messages (loop, generation->messages, error)
                                     : encode_text (loop, error)) ||
      !drop_old_turns (loop, error))
    return GGO_FINISH_REASON_FAILED;

  time = g_get_monotonic_time ();
  reply->n_reused_tokens = (int) ggo_sequence_count_reusable (
      loop->context, (const gint32 *) (gconstpointer) loop->tokens->data, loop->tokens->len);
  logits = evaluate (loop, generation->progress, error);
  reply->prompt_seconds = lap (&time);
  if (logits == NULL)
    return GGO_FINISH_REASON_FAILED;

  reason = decode (loop, logits, error);
  reply->generate_seconds = lap (&time);
  if (reason != GGO_FINISH_REASON_FAILED)
    push_bytes (loop, "", 0, TRUE);
  return reason;
}

gboolean
ggo_generation_run (const GgoGeneration *self,
                    GgoReply *reply,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  Loop loop = {
    .generation = self,
    .context = self->context,
    .tokenizer = self->context->decoder->tokenizer,
    .reply = reply,
    .tokens = tokens,
    .cancellable = cancellable,
  };

  ggo_text_stream_init (&loop.stream, (const char *const *) self->options->stop);
  reply->finish_reason = run (&loop, error);
  reply->text = g_strdup (loop.stream.text->str);
  ggo_text_stream_clear (&loop.stream);
  return reply->finish_reason != GGO_FINISH_REASON_FAILED;
}
