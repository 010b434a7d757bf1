#include "ggml-gobject/models/generation/ggo-reply-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/ggo-enum-types.h"
#include "ggml-gobject/text/sampling/ggo-pick-private.h"

/**
 * GgoReply:
 *
 * What a language model generated, why it ended, and how long it took.
 */

G_DEFINE_FINAL_TYPE (GgoReply, ggo_reply, G_TYPE_OBJECT)

enum
{
  PROP_TEXT = 1,
  PROP_REASONING,
  PROP_FINISH_REASON,
  PROP_N_PROMPT_TOKENS,
  PROP_N_REUSED_TOKENS,
  PROP_N_GENERATED_TOKENS,
  PROP_N_DROPPED_TURNS,
  PROP_N_GUESSED_TOKENS,
  PROP_PROMPT_SECONDS,
  PROP_GENERATE_SECONDS,
  N_PROPS
};

static void
ggo_reply_finalize (GObject *object)
{
  GgoReply *self = GGO_REPLY (object);

  g_free (self->text);
  g_free (self->reasoning);
  g_ptr_array_unref (self->tool_calls);
  g_array_unref (self->tokens);
  g_array_unref (self->log_probabilities);
  g_clear_object (&self->message);
  g_clear_pointer (&self->all_tokens, g_array_unref);

  G_OBJECT_CLASS (ggo_reply_parent_class)->finalize (object);
}

static void
ggo_reply_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoReply *self = GGO_REPLY (object);

  switch (id)
    {
    case PROP_TEXT:
      g_value_set_string (value, ggo_reply_get_text (self));
      break;
    case PROP_REASONING:
      g_value_set_string (value, ggo_reply_get_reasoning (self));
      break;
    case PROP_FINISH_REASON:
      g_value_set_enum (value, (int) self->finish_reason);
      break;
    case PROP_N_PROMPT_TOKENS:
      g_value_set_int (value, self->n_prompt_tokens);
      break;
    case PROP_N_REUSED_TOKENS:
      g_value_set_int (value, self->n_reused_tokens);
      break;
    case PROP_N_GENERATED_TOKENS:
      g_value_set_int (value, (int) self->tokens->len);
      break;
    case PROP_N_DROPPED_TURNS:
      g_value_set_int (value, self->n_dropped_turns);
      break;
    case PROP_N_GUESSED_TOKENS:
      g_value_set_int (value, self->n_guessed_tokens);
      break;
    case PROP_PROMPT_SECONDS:
      g_value_set_double (value, self->prompt_seconds);
      break;
    case PROP_GENERATE_SECONDS:
      g_value_set_double (value, self->generate_seconds);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_reply_class_init (GgoReplyClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_reply_finalize;
  object_class->get_property = ggo_reply_get_property;

  /**
   * GgoReply:text:
   *
   * The answer: the chunks of the stream, joined, after what a continued reply had before.
   */
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", flags);

  /**
   * GgoReply:reasoning:
   *
   * What the model thought before it answered, without its markers. It is empty in a completion.
   *
   * Since: 0.2
   */
  properties[PROP_REASONING] = g_param_spec_string ("reasoning", NULL, NULL, "", flags);

  /**
   * GgoReply:finish-reason:
   *
   * Why the text ends.
   */
  properties[PROP_FINISH_REASON] = g_param_spec_enum (
      "finish-reason", NULL, NULL, GGO_TYPE_FINISH_REASON, GGO_FINISH_REASON_NONE, flags);

  /**
   * GgoReply:n-prompt-tokens:
   *
   * The length of the prompt; in a chat, of all that the model saw of the conversation.
   */
  properties[PROP_N_PROMPT_TOKENS] =
      g_param_spec_int ("n-prompt-tokens", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoReply:n-reused-tokens:
   *
   * How many tokens of the prompt the session had in its cache already.
   */
  properties[PROP_N_REUSED_TOKENS] =
      g_param_spec_int ("n-reused-tokens", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoReply:n-generated-tokens:
   *
   * How many tokens were generated, not counting an end token.
   */
  properties[PROP_N_GENERATED_TOKENS] =
      g_param_spec_int ("n-generated-tokens", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoReply:n-dropped-turns:
   *
   * How many of the conversation's oldest turns the model no longer saw when the reply ended,
   * those that were dropped earlier included. A turn is a user's message and what follows it.
   * See [property@GGML.Session:drop-old-turns].
   *
   * Since: 0.2
   */
  properties[PROP_N_DROPPED_TURNS] =
      g_param_spec_int ("n-dropped-turns", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoReply:n-guessed-tokens:
   *
   * How many steps of the model right guesses have saved; see [property@GGML.Session:speculate].
   *
   * Since: 0.2
   */
  properties[PROP_N_GUESSED_TOKENS] =
      g_param_spec_int ("n-guessed-tokens", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoReply:prompt-seconds:
   *
   * The time that the model took to read the prompt.
   */
  properties[PROP_PROMPT_SECONDS] =
      g_param_spec_double ("prompt-seconds", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * GgoReply:generate-seconds:
   *
   * The time from then to the end of the reply.
   */
  properties[PROP_GENERATE_SECONDS] =
      g_param_spec_double ("generate-seconds", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_reply_init (GgoReply *self)
{
  self->tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->tool_calls = g_ptr_array_new_with_free_func (g_object_unref);
  self->log_probabilities = g_array_new (FALSE, FALSE, sizeof (GgoLogProbabilities));
}

/**
 * ggo_reply_get_text: (get-property text)
 * @self: a reply
 *
 * Gets the generated text.
 *
 * Returns: valid UTF-8
 */
const char *
ggo_reply_get_text (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  return self->text != NULL ? self->text : "";
}

/**
 * ggo_reply_get_reasoning: (get-property reasoning)
 * @self: a reply
 *
 * Gets [property@GGML.Reply:reasoning].
 *
 * Returns: valid UTF-8
 *
 * Since: 0.2
 */
const char *
ggo_reply_get_reasoning (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  return self->reasoning != NULL ? self->reasoning : "";
}

/**
 * ggo_reply_get_tool_calls:
 * @self: a reply
 *
 * Gets the calls that the model asks for. A reply that was cut short has none.
 *
 * Returns: (transfer container) (element-type GgoToolCall): the calls
 *
 * Since: 0.2
 */
GPtrArray *
ggo_reply_get_tool_calls (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  return g_ptr_array_copy (self->tool_calls, (GCopyFunc) (GCallback) g_object_ref, NULL);
}

/**
 * ggo_reply_get_json:
 * @self: a reply
 * @error: return location for an error
 *
 * Gets the text, if it is a whole value that fits the JSON schema of the call. The error is
 * %GGO_ERROR_LIMIT for a reply that was cut short, and %GGO_ERROR_NOT_FOUND for one that had no
 * schema or calls tools.
 *
 * Returns: JSON text
 *
 * Since: 0.2
 */
const char *
ggo_reply_get_json (GgoReply *self, GError **error)
{
  g_autoptr (GEnumClass) reasons = g_type_class_ref (GGO_TYPE_FINISH_REASON);

  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  if (!self->is_json || self->tool_calls->len > 0)
    g_set_error_literal (
        error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
        self->is_json ? _ ("The reply has no value, since it calls a tool")
                      : _ ("The reply has no value, since it was not held to a JSON schema"));
  else if (self->finish_reason != GGO_FINISH_REASON_END_TOKEN)
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_LIMIT,
        _ ("The reply was cut short before its value was whole: its finish reason is “%s”"),
        g_enum_get_value (reasons, (int) self->finish_reason)->value_nick);
  else
    return self->text;
  return NULL;
}

/**
 * ggo_reply_get_log_probabilities:
 * @self: a reply
 *
 * Gets the natural logarithm of the probability that the model gave each of the generated tokens,
 * before any sampler or grammar. There are none without
 * [property@GGML.GenerateOptions:log-probabilities].
 *
 * Returns: (transfer full) (element-type gfloat): a number for each token
 *
 * Since: 0.2
 */
GArray *
ggo_reply_get_log_probabilities (GgoReply *self)
{
  GArray *values;

  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  values = g_array_new (FALSE, FALSE, sizeof (float));
  for (guint i = 0; i < self->log_probabilities->len; i++)
    g_array_append_val (values,
                        g_array_index (self->log_probabilities, GgoLogProbabilities, i).chosen);
  return values;
}

static GArray *
list_likeliest (GgoReply *self, int index, gboolean as_tokens, GError **error)
{
  const GgoLogProbabilities *place;
  GArray *values;

  if (index < 0 || (guint) index >= self->log_probabilities->len)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                   _ ("The reply has log probabilities for %u tokens, and none at index %d"),
                   self->log_probabilities->len, index);
      return NULL;
    }

  place = &g_array_index (self->log_probabilities, GgoLogProbabilities, index);
  values = g_array_new (FALSE, FALSE, as_tokens ? sizeof (gint32) : sizeof (float));
  for (guint i = 0; i < place->n_likeliest; i++)
    if (as_tokens)
      g_array_append_val (values, place->likeliest[i].token);
    else
      g_array_append_val (values, place->likeliest[i].log_probability);
  return values;
}

/**
 * ggo_reply_get_top_tokens:
 * @self: a reply
 * @index: a place among the generated tokens
 * @error: return location for an error
 *
 * Gets the [property@GGML.GenerateOptions:n-top-tokens] that the model found likeliest there.
 *
 * Returns: (transfer full) (element-type gint32): the ids, the likeliest first
 *
 * Since: 0.2
 */
GArray *
ggo_reply_get_top_tokens (GgoReply *self, int index, GError **error)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  return list_likeliest (self, index, TRUE, error);
}

/**
 * ggo_reply_get_top_log_probabilities:
 * @self: a reply
 * @index: a place among the generated tokens
 * @error: return location for an error
 *
 * Gets the log probabilities of [method@GGML.Reply.get_top_tokens].
 *
 * Returns: (transfer full) (element-type gfloat): a number for each of those
 *
 * Since: 0.2
 */
GArray *
ggo_reply_get_top_log_probabilities (GgoReply *self, int index, GError **error)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  return list_likeliest (self, index, FALSE, error);
}

/**
 * ggo_reply_get_finish_reason: (get-property finish-reason)
 * @self: a reply
 *
 * Gets why the text ends.
 *
 * Returns: the reason
 */
GgoFinishReason
ggo_reply_get_finish_reason (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), GGO_FINISH_REASON_NONE);

  return self->finish_reason;
}

/**
 * ggo_reply_get_tokens:
 * @self: a reply
 * @n_tokens: (out): the number of tokens
 *
 * Gets the generated tokens: without an end token, but with those that spell a stop string.
 *
 * Returns: (array length=n_tokens) (transfer none): the ids
 */
const gint32 *
ggo_reply_get_tokens (GgoReply *self, gsize *n_tokens)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), NULL);

  *n_tokens = self->tokens->len;
  return (const gint32 *) (gconstpointer) self->tokens->data;
}

/**
 * ggo_reply_get_n_prompt_tokens:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:n-prompt-tokens].
 *
 * Returns: the length of the prompt
 */
int
ggo_reply_get_n_prompt_tokens (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->n_prompt_tokens;
}

/**
 * ggo_reply_get_n_reused_tokens:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:n-reused-tokens].
 *
 * Returns: how much of the prompt was cached
 */
int
ggo_reply_get_n_reused_tokens (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->n_reused_tokens;
}

/**
 * ggo_reply_get_n_generated_tokens:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:n-generated-tokens].
 *
 * Returns: the length of the reply
 */
int
ggo_reply_get_n_generated_tokens (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return (int) self->tokens->len;
}

/**
 * ggo_reply_get_n_dropped_turns:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:n-dropped-turns].
 *
 * Returns: how many turns the model did not see
 *
 * Since: 0.2
 */
int
ggo_reply_get_n_dropped_turns (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->n_dropped_turns;
}

/**
 * ggo_reply_get_n_guessed_tokens:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:n-guessed-tokens].
 *
 * Returns: how many tokens were guessed right
 *
 * Since: 0.2
 */
int
ggo_reply_get_n_guessed_tokens (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->n_guessed_tokens;
}

/**
 * ggo_reply_get_prompt_seconds:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:prompt-seconds].
 *
 * Returns: the time for the prompt
 */
double
ggo_reply_get_prompt_seconds (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->prompt_seconds;
}

/**
 * ggo_reply_get_generate_seconds:
 * @self: a reply
 *
 * Gets [property@GGML.Reply:generate-seconds].
 *
 * Returns: the time for the reply
 */
double
ggo_reply_get_generate_seconds (GgoReply *self)
{
  g_return_val_if_fail (GGO_IS_REPLY (self), 0);

  return self->generate_seconds;
}
