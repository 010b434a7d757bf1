#include "ggml-gobject/models/generation/ggo-generation-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/decoder/ggo-step-private.h"
#include "ggml-gobject/models/generation/ggo-decoding-private.h"
#include "ggml-gobject/models/generation/ggo-repetition-private.h"
#include "ggml-gobject/models/generation/ggo-reply-text-private.h"
#include "ggml-gobject/text/sampling/ggo-pick-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"

/* Tokenizing about this much text takes as long as computing one token. */
#define BYTES_PER_STEP 16384

/* Fewer forced tokens than this are read one by one, since a batch needs a plan of its own. */
#define MIN_FORCED_BATCH 4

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
  guint n_given_tokens; /* of the reply's: its beginning, which the model does not generate */
  guint n_reused_tokens;
  GgoDecoding *decoding; /* once the prompt is read */
  int n_guessed_tokens;
  GArray *forced;            /* the tokens that come next, whatever the logits say */
  GArray *log_probabilities; /* NULL unless they are wanted */
  GgoReplyText text;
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
  self->forced = g_array_new (FALSE, FALSE, sizeof (gint32));
  if (options->log_probabilities || options->n_top_tokens > 0)
    self->log_probabilities = g_array_new (FALSE, FALSE, sizeof (GgoLogProbabilities));
  ggo_reply_text_init (&self->text);
  return self;
}

void
ggo_generation_free (GgoGeneration *self)
{
  g_object_unref (self->sampler);
  g_clear_pointer (&self->prompt.images, g_ptr_array_unref);
  g_clear_pointer (&self->tokens, g_array_unref);
  g_array_unref (self->forced);
  g_clear_pointer (&self->log_probabilities, g_array_unref);
  ggo_reply_text_clear (&self->text);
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
  return self->tokens != NULL ? self->tokens->len - self->n_prompt_tokens - self->n_given_tokens
                              : 0;
}

static void
end_decoding (GgoGeneration *self)
{
  if (self->decoding == NULL)
    return;

  ggo_decoding_finish (self->decoding);
  self->n_guessed_tokens += ggo_decoding_count_guessed (self->decoding);
  g_clear_pointer (&self->decoding, ggo_decoding_free);
}

/* Puts the prompt, anew if turns must go, before the reply so far. */
static gboolean
encode_prompt (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  guint n_reply = self->n_given_tokens + count_generated (self);
  GArray *ids = ggo_prompt_encode (&self->prompt, self->room, n_reply, cancellable, error);

  if (ids == NULL)
    return FALSE;

  end_decoding (self);
  if (n_reply > 0)
    g_array_append_vals (ids, get_ids (self) + self->n_prompt_tokens, n_reply);
  g_clear_pointer (&self->tokens, g_array_unref);
  self->tokens = ids;
  self->n_prompt_tokens = ids->len - n_reply;
  return TRUE;
}

static gboolean
must_shrink (GgoGeneration *self)
{
  return self->tokens->len >= self->room.n_tokens && ggo_prompt_can_shrink (&self->prompt);
}

static gboolean
seek (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  return ggo_sequence_seek (self->sequence, get_ids (self), self->tokens->len, self->prompt.images,
                            cancellable, error);
}

static gboolean
start (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  const GError *refusal = self->config->refusal;
  char **stops = self->prompt.options->stop;

  if (refusal != NULL)
    {
      g_set_error (error, refusal->domain, refusal->code,
                   _ ("%s. Set “ignore-model-settings” to generate all the same"),
                   refusal->message);
      return FALSE;
    }
  if (!ggo_reply_text_prepare (&self->text, &self->prompt, cancellable, error) ||
      !encode_prompt (self, cancellable, error) ||
      !ggo_reply_text_start (&self->text, &self->prompt, self->tokens,
                             (const char *const *) (stops ? stops : self->config->stop_strings),
                             cancellable, error))
    return FALSE;

  self->n_given_tokens = self->tokens->len - self->n_prompt_tokens;
  if ((must_shrink (self) && !encode_prompt (self, cancellable, error)) ||
      !seek (self, cancellable, error))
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
  g_autoptr (GArray) banned = find_banned (self);
  GgoPick pick = {
    .logits = logits,
    .tokens = self->tokens,
    .n_prompt_tokens = self->n_prompt_tokens,
    .defaults = &self->config->sampling,
    .banned = banned,
  };

  if (!ggo_reply_guide_get_mask (self->text.guide, (gsize) self->sequence->decoder->vocabulary_size,
                                 &pick.allowed, cancellable, error))
    return -1;
  return ggo_sampler_pick (self->sampler, &pick, cancellable, error);
}

static void
send_chunk (GgoGeneration *self, GgoTextStream *stream, gboolean last)
{
  char *chunk = ggo_text_stream_take_chunk (stream, last);

  if (chunk != NULL && self->listener.chunk != NULL)
    self->listener.chunk (chunk, stream == &self->text.reasoning, self->listener.data);
  else
    g_free (chunk);
}

static void
send_chunks (GgoGeneration *self, gboolean last)
{
  send_chunk (self, &self->text.reasoning,
              last || ggo_reply_guide_get_part (self->text.guide) != GGO_PART_REASONING);
  send_chunk (self, &self->text.answer, last);
}

/* Takes over @tokens, which are NULL after a failure. */
static gboolean
force (GgoGeneration *self, GArray *tokens)
{
  if (tokens == NULL)
    return FALSE;

  g_array_unref (self->forced);
  self->forced = tokens;
  return TRUE;
}

/* A sampler of the app's own is asked for each token that a grammar allows, also the only one. */
static gboolean
takes_shortcuts (GgoGeneration *self)
{
  return !ggo_sampler_chooses_itself (self->sampler);
}

static gboolean
find_forced (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  GgoReplyGuide *guide = self->text.guide;

  if (self->forced->len > 0)
    return TRUE;
  if (ggo_reply_guide_must_close (guide))
    return force (self, ggo_reply_guide_spell_close (guide, cancellable, error));
  return !takes_shortcuts (self) ||
         force (self, ggo_reply_guide_find_forced (guide, cancellable, error));
}

static gint32
pop_forced (GgoGeneration *self)
{
  gint32 token = g_array_index (self->forced, gint32, 0);

  g_array_remove_index (self->forced, 0);
  return token;
}

static GgoFinishReason
end_reply (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  return ggo_reply_text_finish (&self->text, &self->prompt, cancellable, error)
             ? GGO_FINISH_REASON_END_TOKEN
             : GGO_FINISH_REASON_FAILED;
}

/* Appends a token that the guide has accepted. Here and below, GGO_FINISH_REASON_NONE means that
 * the reply goes on, and GGO_FINISH_REASON_FAILED that @error is set. */
static GgoFinishReason
append_token (GgoGeneration *self,
              gint32 token,
              gboolean was_forced,
              GCancellable *cancellable,
              GError **error)
{
  g_array_append_val (self->tokens, token);
  send_chunks (self, FALSE);

  if (self->text.answer.stopped)
    return GGO_FINISH_REASON_STOP_STRING;
  if (takes_shortcuts (self) && ggo_reply_guide_must_end (self->text.guide))
    return end_reply (self, cancellable, error);
  if ((int) count_generated (self) == self->max_tokens)
    return GGO_FINISH_REASON_MAX_TOKENS;
  if (!self->prompt.options->allow_repetition &&
      ggo_repetition_is_endless (&self->repetition, self->tokens,
                                 self->n_prompt_tokens + self->n_given_tokens) &&
      !was_forced)
    return GGO_FINISH_REASON_REPETITION;

  if (must_shrink (self) &&
      (!encode_prompt (self, cancellable, error) ||
       (self->tokens->len <= self->room.n_tokens && !seek (self, cancellable, error))))
    return GGO_FINISH_REASON_FAILED;
  if (self->tokens->len > self->room.n_tokens)
    return self->room.is_max_length ? GGO_FINISH_REASON_MAX_TOKENS : GGO_FINISH_REASON_CONTEXT_FULL;
  return GGO_FINISH_REASON_NONE;
}

static gboolean
record_log_probabilities (GgoGeneration *self, GgoTensor *logits, gint32 token, GError **error)
{
  GgoLogProbabilities values;

  if (self->log_probabilities == NULL)
    return TRUE;
  if (!ggo_log_probabilities_compute (&values, logits, token,
                                      (guint) self->prompt.options->n_top_tokens, error))
    return FALSE;

  g_array_append_val (self->log_probabilities, values);
  return TRUE;
}

/* Adds the token that follows from @logits. */
static GgoFinishReason
choose_token (GgoGeneration *self, GgoTensor *logits, GCancellable *cancellable, GError **error)
{
  GgoReplyGuide *guide = self->text.guide;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      g_autoptr (GError) failure = NULL;
      gboolean is_forced = self->forced->len > 0;
      gint32 token = is_forced ? pop_forced (self) : sample (self, logits, cancellable, error);

      if (token < 0)
        break;

      if (ggo_reply_guide_is_end (guide, token) && !is_forced)
        {
          if (ggo_reply_guide_may_end (guide))
            return end_reply (self, cancellable, error);

          /* No mask rules this out in the reasoning. The model is done, but still owes its answer. */
          if (!force (self, ggo_reply_guide_spell_close (guide, cancellable, error)))
            break;
        }
      else if (ggo_reply_guide_accept (guide, token, cancellable, &failure))
        return record_log_probabilities (self, logits, token, error)
                   ? append_token (self, token, is_forced, cancellable, error)
                   : GGO_FINISH_REASON_FAILED;
      else if (g_error_matches (failure, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT))
        g_array_set_size (self->forced, 0);
      else
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          break;
        }
    }
  return GGO_FINISH_REASON_FAILED;
}

/* Adds the next token, and then those that need no logits, for the next step to read together. */
static GgoFinishReason
accept_logits (GgoGeneration *self, GgoTensor *logits, GCancellable *cancellable, GError **error)
{
  GgoFinishReason reason;

  if (self->max_tokens == 0)
    return GGO_FINISH_REASON_MAX_TOKENS;
  if (count_generated (self) == 0 && !find_forced (self, cancellable, error))
    return GGO_FINISH_REASON_FAILED;

  reason = choose_token (self, logits, cancellable, error);
  if (reason == GGO_FINISH_REASON_NONE && !find_forced (self, cancellable, error))
    return GGO_FINISH_REASON_FAILED;
  if (self->log_probabilities != NULL || self->forced->len + 1 < MIN_FORCED_BATCH)
    return reason;

  for (guint n = 1; reason == GGO_FINISH_REASON_NONE && self->forced->len > 0 && n < GGO_MAX_BATCH;
       n++)
    {
      gint32 token = pop_forced (self);

      reason = ggo_reply_guide_accept (self->text.guide, token, cancellable, error)
                   ? append_token (self, token, TRUE, cancellable, error)
                   : GGO_FINISH_REASON_FAILED;
    }
  return reason;
}

static GgoFinishReason
read_prompt (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTensor) logits =
      ggo_sequence_step (self->sequence, get_ids (self), self->tokens->len, cancellable, error);
  guint n_done = self->sequence->tokens->len;

  if (logits == NULL)
    return GGO_FINISH_REASON_FAILED;

  if (self->listener.progress != NULL)
    self->listener.progress ((double) (n_done - self->n_reused_tokens) /
                                 (self->tokens->len - self->n_reused_tokens),
                             self->listener.data);
  if (n_done < self->tokens->len)
    return GGO_FINISH_REASON_NONE;

  self->prompt_read = g_get_monotonic_time ();
  return accept_logits (self, logits, cancellable, error);
}

static GgoFinishReason
decode (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  int n_wanted = self->max_tokens >= 0 ? self->max_tokens - (int) count_generated (self) : G_MAXINT;
  g_autoptr (GgoTensor) logits = NULL;
  GError *failure = NULL;

  if (self->decoding == NULL)
    self->decoding = ggo_decoding_new (self->sequence, self->tokens, cancellable);

  logits = ggo_decoding_step (self->decoding, n_wanted, &failure);
  if (failure == NULL)
    return logits != NULL ? accept_logits (self, logits, cancellable, error)
                          : GGO_FINISH_REASON_NONE;

  g_propagate_error (error, failure);
  return GGO_FINISH_REASON_FAILED;
}

static GgoFinishReason
advance (GgoGeneration *self, GCancellable *cancellable, GError **error)
{
  /* Even a cancelled reply must take its step back from the others. */
  if (self->prompt_read != 0)
    return decode (self, cancellable, error);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return GGO_FINISH_REASON_FAILED;
  if (self->tokens == NULL)
    return start (self, cancellable, error) ? GGO_FINISH_REASON_NONE : GGO_FINISH_REASON_FAILED;
  return read_prompt (self, cancellable, error);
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
    return self->decoding != NULL ? ggo_decoding_measure_step (self->decoding)
                                  : ggo_sequence_measure_step (self->sequence, self->tokens->len);

  end_decoding (self);
  self->ended = g_get_monotonic_time ();
  if (self->finish_reason != GGO_FINISH_REASON_FAILED)
    send_chunks (self, TRUE);
  return 0;
}

static double
measure_seconds (gint64 from, gint64 to)
{
  return from != 0 ? (double) (to - from) / G_USEC_PER_SEC : 0;
}

static char *
cut_text (const GgoTextStream *stream, gsize n_known, const gsize *n_delivered)
{
  return g_strndup (
      stream->text->str,
      MIN (stream->text->len, n_delivered != NULL ? n_known + *n_delivered : G_MAXSIZE));
}

static void
copy_tokens (GgoGeneration *self, GgoReply *reply)
{
  guint n_generated = count_generated (self);

  g_array_append_vals (reply->tokens, get_ids (self) + self->tokens->len - n_generated,
                       n_generated);
  if (self->log_probabilities != NULL)
    g_array_append_vals (reply->log_probabilities, self->log_probabilities->data, n_generated);

  if (self->prompt.messages != NULL && !self->text.answer.stopped)
    reply->all_tokens = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint32)),
                                             get_ids (self) + self->n_prompt_tokens,
                                             self->n_given_tokens + n_generated);
  reply->starts_in_reasoning = self->text.starts_in_reasoning;
}

GgoReply *
ggo_generation_make_reply (GgoGeneration *self,
                           const GgoChunkCounts *delivered,
                           const GError *failure)
{
  GgoReply *reply = g_object_new (GGO_TYPE_REPLY, NULL);
  GgoReplyText *text = &self->text;

  reply->text =
      cut_text (&text->answer, text->n_known_answer, delivered ? &delivered->answer : NULL);
  reply->reasoning = cut_text (&text->reasoning, text->n_known_reasoning,
                               delivered ? &delivered->reasoning : NULL);
  reply->is_json = text->rules.grammar != NULL && ggo_grammar_is_json (text->rules.grammar);
  if (failure == NULL)
    g_ptr_array_extend (reply->tool_calls, text->calls, (GCopyFunc) (GCallback) g_object_ref, NULL);
  if (self->tokens != NULL)
    copy_tokens (self, reply);
  if (self->prompt.messages != NULL)
    reply->message = ggo_reply_text_make_message (text, reply);

  reply->finish_reason = g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
                             ? GGO_FINISH_REASON_CANCELLED
                             : self->finish_reason;
  reply->n_prompt_tokens = (int) (self->n_prompt_tokens + self->n_given_tokens);
  reply->n_reused_tokens = (int) self->n_reused_tokens;
  reply->n_guessed_tokens = self->n_guessed_tokens;
  reply->n_dropped_turns = (int) self->prompt.n_dropped_turns;
  reply->prompt_seconds =
      measure_seconds (self->started, self->prompt_read != 0 ? self->prompt_read : self->ended);
  reply->generate_seconds = measure_seconds (self->prompt_read, self->ended);
  return reply;
}
