#include "ggml-gobject/models/generation/ggo-generate-options-private.h"

#include "ggml-gobject/text/sampling/ggo-pick-private.h"

/**
 * GgoGenerateOptions:
 *
 * How one reply is generated. A call reads the options when it starts, so they may be changed and
 * used again at once. What they leave unset comes from the model's files.
 */

G_DEFINE_FINAL_TYPE (GgoGenerateOptions, ggo_generate_options, G_TYPE_OBJECT)

enum
{
  PROP_MAX_TOKENS = 1,
  PROP_STOP,
  PROP_SAMPLER,
  PROP_TEMPLATE_VARIABLES,
  PROP_PARSE_SPECIAL,
  PROP_ALLOW_REPETITION,
  PROP_IGNORE_MODEL_SETTINGS,
  PROP_JSON_SCHEMA,
  PROP_GRAMMAR,
  PROP_PREFIX,
  PROP_MAX_REASONING_TOKENS,
  PROP_REQUIRE_CALL,
  PROP_FORBID_CALL,
  PROP_REQUIRED_TOOL,
  PROP_LOG_PROBABILITIES,
  PROP_N_TOP_TOKENS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void
ggo_generate_options_finalize (GObject *object)
{
  GgoGenerateOptions *self = GGO_GENERATE_OPTIONS (object);

  g_strfreev (self->stop);
  g_clear_object (&self->sampler);
  g_free (self->template_variables);
  g_free (self->json_schema);
  g_clear_object (&self->grammar);
  g_free (self->prefix);
  g_free (self->required_tool);

  G_OBJECT_CLASS (ggo_generate_options_parent_class)->finalize (object);
}

static void
ggo_generate_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoGenerateOptions *self = GGO_GENERATE_OPTIONS (object);

  switch (id)
    {
    case PROP_MAX_TOKENS:
      g_value_set_int (value, self->max_tokens);
      break;
    case PROP_STOP:
      g_value_set_boxed (value, self->stop);
      break;
    case PROP_SAMPLER:
      g_value_set_object (value, self->sampler);
      break;
    case PROP_TEMPLATE_VARIABLES:
      g_value_set_string (value, self->template_variables);
      break;
    case PROP_PARSE_SPECIAL:
      g_value_set_boolean (value, self->parse_special);
      break;
    case PROP_ALLOW_REPETITION:
      g_value_set_boolean (value, self->allow_repetition);
      break;
    case PROP_IGNORE_MODEL_SETTINGS:
      g_value_set_boolean (value, self->ignore_model_settings);
      break;
    case PROP_JSON_SCHEMA:
      g_value_set_string (value, self->json_schema);
      break;
    case PROP_GRAMMAR:
      g_value_set_object (value, self->grammar);
      break;
    case PROP_PREFIX:
      g_value_set_string (value, self->prefix);
      break;
    case PROP_MAX_REASONING_TOKENS:
      g_value_set_int (value, self->max_reasoning_tokens);
      break;
    case PROP_REQUIRE_CALL:
      g_value_set_boolean (value, self->require_call);
      break;
    case PROP_FORBID_CALL:
      g_value_set_boolean (value, self->forbid_call);
      break;
    case PROP_REQUIRED_TOOL:
      g_value_set_string (value, self->required_tool);
      break;
    case PROP_LOG_PROBABILITIES:
      g_value_set_boolean (value, self->log_probabilities);
      break;
    case PROP_N_TOP_TOKENS:
      g_value_set_int (value, self->n_top_tokens);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_generate_options_set_property (GObject *object,
                                   guint id,
                                   const GValue *value,
                                   GParamSpec *pspec)
{
  GgoGenerateOptions *self = GGO_GENERATE_OPTIONS (object);

  switch (id)
    {
    case PROP_MAX_TOKENS:
      self->max_tokens = g_value_get_int (value);
      break;
    case PROP_STOP:
      g_strfreev (self->stop);
      self->stop = g_value_dup_boxed (value);
      break;
    case PROP_SAMPLER:
      g_set_object (&self->sampler, g_value_get_object (value));
      break;
    case PROP_TEMPLATE_VARIABLES:
      g_free (self->template_variables);
      self->template_variables = g_value_dup_string (value);
      break;
    case PROP_PARSE_SPECIAL:
      self->parse_special = g_value_get_boolean (value);
      break;
    case PROP_ALLOW_REPETITION:
      self->allow_repetition = g_value_get_boolean (value);
      break;
    case PROP_IGNORE_MODEL_SETTINGS:
      self->ignore_model_settings = g_value_get_boolean (value);
      break;
    case PROP_JSON_SCHEMA:
      g_free (self->json_schema);
      self->json_schema = g_value_dup_string (value);
      break;
    case PROP_GRAMMAR:
      g_set_object (&self->grammar, g_value_get_object (value));
      break;
    case PROP_PREFIX:
      g_free (self->prefix);
      self->prefix = g_value_dup_string (value);
      break;
    case PROP_MAX_REASONING_TOKENS:
      self->max_reasoning_tokens = g_value_get_int (value);
      break;
    case PROP_REQUIRE_CALL:
      self->require_call = g_value_get_boolean (value);
      break;
    case PROP_FORBID_CALL:
      self->forbid_call = g_value_get_boolean (value);
      break;
    case PROP_REQUIRED_TOOL:
      g_free (self->required_tool);
      self->required_tool = g_value_dup_string (value);
      break;
    case PROP_LOG_PROBABILITIES:
      self->log_probabilities = g_value_get_boolean (value);
      break;
    case PROP_N_TOP_TOKENS:
      self->n_top_tokens = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

/* The properties that say what a reply may hold. */
static void
add_constraints (GParamFlags flags)
{
  /**
   * GgoGenerateOptions:json-schema:
   *
   * A JSON schema, as JSON text, that the answer is held to. It is compiled for each reply; to do
   * that once, set [property@GGML.GenerateOptions:grammar] in its place.
   *
   * Since: 0.2
   */
  properties[PROP_JSON_SCHEMA] = g_param_spec_string ("json-schema", NULL, NULL, NULL, flags);

  /**
   * GgoGenerateOptions:grammar:
   *
   * What the answer is held to. An answer that the model or a stop string ends always fits it.
   * Reasoning and calls are not bound by it.
   *
   * Since: 0.2
   */
  properties[PROP_GRAMMAR] = g_param_spec_object ("grammar", NULL, NULL, GGO_TYPE_GRAMMAR, flags);

  /**
   * GgoGenerateOptions:prefix:
   *
   * For chat: plain text that the answer starts with, and that the model goes on from. It is part
   * of the reply's text, and the model does not reason before it.
   *
   * Since: 0.2
   */
  properties[PROP_PREFIX] = g_param_spec_string ("prefix", NULL, NULL, NULL, flags);

  /**
   * GgoGenerateOptions:max-reasoning-tokens:
   *
   * For chat: how many tokens the model may reason for, after which it is made to answer. 0 turns
   * thinking off, and more turns it on where the template has a switch. If negative, there is no
   * limit, and the template decides. These tokens count towards
   * [property@GGML.GenerateOptions:max-tokens].
   *
   * Since: 0.2
   */
  properties[PROP_MAX_REASONING_TOKENS] =
      g_param_spec_int ("max-reasoning-tokens", NULL, NULL, G_MININT, G_MAXINT, -1, flags);

  /**
   * GgoGenerateOptions:require-call:
   *
   * For chat: whether the reply must call one of the session's tools.
   *
   * Since: 0.2
   */
  properties[PROP_REQUIRE_CALL] = g_param_spec_boolean ("require-call", NULL, NULL, FALSE, flags);

  /**
   * GgoGenerateOptions:forbid-call:
   *
   * For chat: whether the reply must be an answer, though the model still sees the tools.
   *
   * Since: 0.2
   */
  properties[PROP_FORBID_CALL] = g_param_spec_boolean ("forbid-call", NULL, NULL, FALSE, flags);

  /**
   * GgoGenerateOptions:required-tool:
   *
   * For chat: the name of the one tool that the reply must call.
   *
   * Since: 0.2
   */
  properties[PROP_REQUIRED_TOOL] = g_param_spec_string ("required-tool", NULL, NULL, NULL, flags);
}

static void
ggo_generate_options_class_init (GgoGenerateOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_generate_options_finalize;
  object_class->get_property = ggo_generate_options_get_property;
  object_class->set_property = ggo_generate_options_set_property;

  /**
   * GgoGenerateOptions:max-tokens:
   *
   * The most tokens to generate. If negative, the limit is the one in the model's files, if they
   * set one. For no limit but the context, use %G_MAXINT.
   */
  properties[PROP_MAX_TOKENS] =
      g_param_spec_int ("max-tokens", NULL, NULL, G_MININT, G_MAXINT, -1, flags);

  /**
   * GgoGenerateOptions:stop:
   *
   * Strings that end the answer, and are left out of it. They also match the spelling of special
   * tokens, but not reasoning or calls. Under a grammar, one counts only if the text before it
   * fits, and under a JSON schema none does. If unset, they are those in the model's files.
   */
  properties[PROP_STOP] = g_param_spec_boxed ("stop", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoGenerateOptions:sampler:
   *
   * What picks each token. Without one, a new [class@GGML.StandardSampler] does, with the
   * model's own settings.
   */
  properties[PROP_SAMPLER] = g_param_spec_object ("sampler", NULL, NULL, GGO_TYPE_SAMPLER, flags);

  /**
   * GgoGenerateOptions:template-variables:
   *
   * For chat: a JSON object of further variables for the template, such as
   * `{"enable_thinking": false}`.
   */
  properties[PROP_TEMPLATE_VARIABLES] =
      g_param_spec_string ("template-variables", NULL, NULL, NULL, flags);

  /**
   * GgoGenerateOptions:parse-special:
   *
   * For completion: whether the spelling of a special token in the prompt becomes that token.
   * Leave it off for text that comes from a user.
   */
  properties[PROP_PARSE_SPECIAL] = g_param_spec_boolean ("parse-special", NULL, NULL, FALSE, flags);

  /**
   * GgoGenerateOptions:allow-repetition:
   *
   * Whether a reply may repeat itself without end. Otherwise it ends with
   * %GGO_FINISH_REASON_REPETITION once it has said exactly the same for 512 tokens or more.
   *
   * Since: 0.2
   */
  properties[PROP_ALLOW_REPETITION] =
      g_param_spec_boolean ("allow-repetition", NULL, NULL, FALSE, flags);

  /**
   * GgoGenerateOptions:ignore-model-settings:
   *
   * Whether to generate as if the model's files recommended no settings. A model with a setting
   * that this library cannot obey, such as `num_beams`, generates only with this.
   *
   * Since: 0.2
   */
  properties[PROP_IGNORE_MODEL_SETTINGS] =
      g_param_spec_boolean ("ignore-model-settings", NULL, NULL, FALSE, flags);

  add_constraints (flags);

  /**
   * GgoGenerateOptions:log-probabilities:
   *
   * Whether the reply keeps the log probability of each token; see
   * [method@GGML.Reply.get_log_probabilities].
   *
   * Since: 0.2
   */
  properties[PROP_LOG_PROBABILITIES] =
      g_param_spec_boolean ("log-probabilities", NULL, NULL, FALSE, flags);

  /**
   * GgoGenerateOptions:n-top-tokens:
   *
   * How many of the likeliest tokens at each place the reply keeps, up to 20; see
   * [method@GGML.Reply.get_top_tokens]. Above 0, it keeps log probabilities too.
   *
   * Since: 0.2
   */
  properties[PROP_N_TOP_TOKENS] =
      g_param_spec_int ("n-top-tokens", NULL, NULL, 0, GGO_MAX_LIKELIEST, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_generate_options_init (GgoGenerateOptions *self)
{
}

GgoGenerateOptions *
ggo_generate_options_copy (GgoGenerateOptions *options)
{
  GgoGenerateOptions *copy = ggo_generate_options_new ();

  for (int id = 1; options != NULL && id < N_PROPS; id++)
    {
      g_auto (GValue) value = G_VALUE_INIT;

      g_object_get_property (G_OBJECT (options), properties[id]->name, &value);
      g_object_set_property (G_OBJECT (copy), properties[id]->name, &value);
    }
  return copy;
}

/**
 * ggo_generate_options_new:
 *
 * Makes the default options.
 *
 * Returns: (transfer full): the options
 */
GgoGenerateOptions *
ggo_generate_options_new (void)
{
  return g_object_new (GGO_TYPE_GENERATE_OPTIONS, NULL);
}
