#include "ggml-gobject/models/language/ggo-reply-private.h"

#include "ggml-gobject/ggo-enum-types.h"

/**
 * GgoReply:
 *
 * What a language model generated, why it ended, and how long it took.
 */

G_DEFINE_FINAL_TYPE (GgoReply, ggo_reply, G_TYPE_OBJECT)

enum
{
  PROP_TEXT = 1,
  PROP_FINISH_REASON,
  PROP_N_PROMPT_TOKENS,
  PROP_N_REUSED_TOKENS,
  PROP_N_GENERATED_TOKENS,
  PROP_N_DROPPED_TURNS,
  PROP_PROMPT_SECONDS,
  PROP_GENERATE_SECONDS,
  N_PROPS
};

static void
ggo_reply_finalize (GObject *object)
{
  GgoReply *self = GGO_REPLY (object);

  g_free (self->text);
  g_array_unref (self->tokens);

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
   * The generated text: the chunks of the stream, joined.
   */
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", flags);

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
