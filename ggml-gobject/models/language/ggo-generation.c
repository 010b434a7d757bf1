#include "ggml-gobject/models/language/ggo-generation-private.h"

#include "ggml-gobject/models/language/ggo-repetition-private.h"
#include "ggml-gobject/models/language/ggo-text-stream-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

/* Tokenizing about this much text takes as long as computing one token. */
#define BYTES_PER_STEP 16384

struct _GgoGeneration
{
  GgoSequence *sequence;
  GgoTokenizer *tokenizer;
  GgoPrompt prompt;
  GgoGenerationListener listener;

  /* The options, or else the model's settings. */
  const GgoGenerationConfig *config;
  GgoSampler *sampler;
  int max_tokens;
  GgoTokenLimit room;

  GArray *tokens; /* the prompt, then the reply's; NULL before the first step */
  guint n_prompt_tokens;
  guint n_reused_tokens;
  GgoTextStream stream;
  GgoRepetition repetition;
  GgoFinishReason finish_reason;

  /* Monotonic times, or 0 if it has not come so far. */
  gint64 started;
  gint64 prompt_read;
  gint64 ended;
};

GgoGeneration *
ggo_generation_new (GgoSequence *sequence,
                    const GgoPrompt *prompt,
                    const GgoGenerationListener *listener)
{
  GgoGeneration *self = g_new0 (GgoGeneration, 1);
  const GgoGenerateOptions *options = prompt->options;
  const GgoGenerationConfig *config = options->ignore_model_settings
                                          ? &ggo_default_generation_config
                                          : sequence->decoder->generation;

  self->sequence = sequence;
  self->tokenizer = sequence->decoder->tokenizer;
  self->prompt = *prompt;
  if (listener != NULL)
    self->listener = *listener;

  self->config = config;
  self->sampler = options->sampler != NULL ? g_object_ref (options->sampler)
                                           : GGO_SAMPLER (ggo_standard_sampler_new ());
  self->max_tokens = options->max_tokens;
  self->room.n_tokens = (guint) sequence->length;
  if (options->max_tokens < 0 && config->max_new_tokens > 0)
    self->max_tokens = config->max_new_tokens;
  /* The reply's last token counts towards max_length, but is never given to the model. */
  if (options->max_tokens < 0 && config->max_length > 0 && config->max_length < sequence->length)
    self->room = (GgoTokenLimit){ (guint) config->max_length - 1, .is_max_length = TRUE };

  self->repetition.request = prompt->messages != NULL ? prompt->text : NULL;
  ggo_text_stream_init (
      &self->stream,
      (const char *const *) (options->stop != NULL ? options->stop : config->stop_strings));
  return self;
}

void
ggo_generation_free (GgoGeneration *self)
{
  g_object_unref (self->sampler);
  g_clear_pointer (&self->tokens, g_array_unref);
  ggo_text_stream_clear (&self->stream);
  g_free (self);
}

static const gint32 *
get_ids (GgoGeneration *self)
{
  return (gconstpointer) self->tokens->data;
}

static guint
count_generated (GgoGeneration *self)
{
  return self->tokens != NULL ? self->tokens->len - self->n_prompt_tokens : 0;
}

/* Puts the prompt, anew if turns must go, before the reply so far. */
static gboolean
encode_prompt (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  guint n_generated = count_generated (self);
  GArray *ids = ggo_prompt_encode (&self->prompt, self->room, n_generated, cancellable, error);

  if (ids == NULL)
    return FALSE;

  if (n_generated > 0)
    g_array_append_vals (ids, get_ids (self) + self->n_prompt_tokens, n_generated);
  g_clear_pointer (&self->tokens, g_array_unref);
  self->tokens = ids;
  self->n_prompt_tokens = ids->len - n_generated;
  return ids->len > self->room.n_tokens ||
         ggo_sequence_seek (self->sequence, get_ids (self), ids->len, cancellable, error);
}

static gboolean
start (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  const GError *refusal = self->config->refusal;

  if (refusal != NULL)
    {
      g_set_error (error, refusal->domain, refusal->code,
                   "%s. Set “ignore-model-settings” to generate all the same", refusal->message);
      return FALSE;
    }
  if (!encode_prompt (self, cancellable, error))
    return FALSE;

  self->n_reused_tokens = self->sequence->tokens->len;
  self->started = g_get_monotonic_time ();
  return TRUE;
}

static void
append_ids (GArray *array, const GArray *ids)
{
  if (ids != NULL)
    g_array_append_vals (array, ids->data, ids->len);
}

/* The tokens that the model's settings rule out as the next. */
static GArray *
find_banned (GgoGeneration *self)
{
  const GgoGenerationConfig *config = self->config;
  GArray *banned = g_array_new (FALSE, FALSE, sizeof (gint32));
  guint n_tokens = self->tokens->len, ngram = (guint) config->no_repeat_ngram_size;
  const gint32 *ids = get_ids (self);

  append_ids (banned, config->suppress_tokens);
  if (count_generated (self) == 0)
    append_ids (banned, config->begin_suppress_tokens);

  if (count_generated (self) < (guint) config->min_new_tokens ||
      n_tokens < (guint) config->min_length)
    {
      gsize n_ends;
      g_autofree gint32 *ends = ggo_tokenizer_get_end_ids (self->tokenizer, &n_ends);

      g_array_append_vals (banned, ends, (guint) n_ends);
    }

  for (guint i = 0; ngram > 0 && i + ngram <= n_tokens; i++)
    if (memcmp (ids + i, ids + n_tokens - (ngram - 1), (ngram - 1) * sizeof *ids) == 0)
      g_array_append_val (banned, ids[i + ngram - 1]);
  return banned;
}

static gint32
sample (GgoGeneration *self, GgoTensor *logits, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) banned = NULL;

  if (!GGO_IS_STANDARD_SAMPLER (self->sampler))
    return ggo_sampler_sample (self->sampler, logits, get_ids (self), self->tokens->len,
                               cancellable, error);

  banned = find_banned (self);
  return ggo_standard_sampler_pick (GGO_STANDARD_SAMPLER (self->sampler), &self->config->sampling,
                                    banned, logits, self->tokens, error);
}

static void
send_chunk (GgoGeneration *self, gboolean last)
{
  char *chunk = ggo_text_stream_take_chunk (&self->stream, last);

  if (chunk != NULL && self->listener.chunk != NULL)
    self->listener.chunk (chunk, self->listener.data);
  else
    g_free (chunk);
}

/* SentencePiece starts a message with a space that is not part of it. */
static gboolean
has_false_space (GgoGeneration *self, gint32 token, const char *bytes, gsize length)
{
  g_autofree char *decoded = NULL;

  if (self->prompt.messages == NULL || count_generated (self) > 1 || length == 0 || bytes[0] != ' ')
    return FALSE;

  decoded = ggo_tokenizer_decode (self->tokenizer, &token, 1, NULL);
  return decoded != NULL && strlen (decoded) + 1 == length;
}

static void
append_token (GgoGeneration *self, gint32 token)
{
  g_autoptr (GBytes) spelling = ggo_tokenizer_get_token_bytes (self->tokenizer, token, NULL);
  const char *bytes;
  gsize length;

  g_array_append_val (self->tokens, token);

  /* A model may have more logits than its tokenizer has tokens. */
  if (spelling == NULL)
    return;

  bytes = g_bytes_get_data (spelling, &length);
  if (ggo_tokenizer_is_control (self->tokenizer, token))
    ggo_text_stream_add_control (&self->stream, token, bytes, length,
                                 ggo_tokenizer_is_special (self->tokenizer, token));
  else if (has_false_space (self, token, bytes, length))
    ggo_text_stream_add_bytes (&self->stream, bytes + 1, length - 1);
  else
    ggo_text_stream_add_bytes (&self->stream, bytes, length);
  send_chunk (self, FALSE);
}

/* Adds the token that follows from @logits. Returns GGO_FINISH_REASON_NONE if the reply goes on,
 * and GGO_FINISH_REASON_FAILED with @error set. */
static GgoFinishReason
accept_logits (GgoGeneration *self, GgoTensor *logits, GCancellable *cancellable, GError **error)
{
  gint32 token;

  if (self->max_tokens == 0)
    return GGO_FINISH_REASON_MAX_TOKENS;

  token = sample (self, logits, cancellable, error);
  if (token < 0)
    return GGO_FINISH_REASON_FAILED;
  if (ggo_tokenizer_is_end (self->tokenizer, token))
    return GGO_FINISH_REASON_END_TOKEN;

  append_token (self, token);
  if (self->stream.stopped)
    return GGO_FINISH_REASON_STOP_STRING;
  if ((int) count_generated (self) == self->max_tokens)
    return GGO_FINISH_REASON_MAX_TOKENS;
  if (!self->prompt.options->allow_repetition &&
      ggo_repetition_is_endless (&self->repetition, self->tokens, self->n_prompt_tokens))
    return GGO_FINISH_REASON_REPETITION;

  if (self->tokens->len >= self->room.n_tokens && ggo_prompt_can_shrink (&self->prompt) &&
      !encode_prompt (self, cancellable, error))
    return GGO_FINISH_REASON_FAILED;
  if (self->tokens->len > self->room.n_tokens)
    return self->room.is_max_length ? GGO_FINISH_REASON_MAX_TOKENS : GGO_FINISH_REASON_CONTEXT_FULL;
  return GGO_FINISH_REASON_NONE;
}

static GgoFinishReason
advance (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTensor) logits = NULL;
  guint n_done;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return GGO_FINISH_REASON_FAILED;
  if (self->tokens == NULL)
    return start (self, cancellable, error) ? GGO_FINISH_REASON_NONE : GGO_FINISH_REASON_FAILED;

  logits =
      ggo_sequence_step (self->sequence, get_ids (self), self->tokens->len, cancellable, error);
  if (logits == NULL)
    return GGO_FINISH_REASON_FAILED;

  n_done = self->sequence->tokens->len;
  if (self->prompt_read == 0 && self->listener.progress != NULL)
    self->listener.progress ((double) (n_done - self->n_reused_tokens) /
                                 (self->tokens->len - self->n_reused_tokens),
                             self->listener.data);
  if (n_done < self->tokens->len)
    return GGO_FINISH_REASON_NONE;

  if (self->prompt_read == 0)
    self->prompt_read = g_get_monotonic_time ();
  return accept_logits (self, logits, cancellable, error);
}

guint64
ggo_generation_measure_start (const char *text)
{
  return 1 + strlen (text) / BYTES_PER_STEP;
}

guint
ggo_generation_step (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  self->finish_reason = advance (self, cancellable, error);
  if (self->finish_reason == GGO_FINISH_REASON_NONE)
    return ggo_sequence_measure_step (self->sequence, self->tokens->len);

  self->ended = g_get_monotonic_time ();
  if (self->finish_reason != GGO_FINISH_REASON_FAILED)
    send_chunk (self, TRUE);
  return 0;
}

static double
measure_seconds (gint64 from, gint64 to)
{
  return from != 0 ? (double) (to - from) / G_USEC_PER_SEC : 0;
}

GgoReply *
ggo_generation_make_reply (GgoGeneration *self, gsize max_bytes, const GError *failure)
{
  GgoReply *reply = g_object_new (GGO_TYPE_REPLY, NULL);

  reply->text = g_strndup (self->stream.text->str, MIN (self->stream.text->len, max_bytes));
  if (self->tokens != NULL)
    g_array_append_vals (reply->tokens, get_ids (self) + self->n_prompt_tokens,
                         count_generated (self));

  reply->finish_reason = g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
                             ? GGO_FINISH_REASON_CANCELLED
                             : self->finish_reason;
  reply->n_prompt_tokens = (int) self->n_prompt_tokens;
  reply->n_reused_tokens = (int) self->n_reused_tokens;
  reply->n_dropped_turns = (int) self->prompt.n_dropped_turns;
  reply->prompt_seconds =
      measure_seconds (self->started, self->prompt_read != 0 ? self->prompt_read : self->ended);
  reply->generate_seconds = measure_seconds (self->prompt_read, self->ended);
  return reply;
}

GgoChatMessage *
ggo_generation_make_message (GgoGeneration *self, GgoReply *reply)
{
  return ggo_chat_message_new_reply (self->tokenizer, reply->text, self->stream.controls);
}
