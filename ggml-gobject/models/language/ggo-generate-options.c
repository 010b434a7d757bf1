#include "ggml-gobject/models/language/ggo-generate-options-private.h"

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
  N_PROPS
};

static void
ggo_generate_options_finalize (GObject *object)
{
  GgoGenerateOptions *self = GGO_GENERATE_OPTIONS (object);

  g_strfreev (self->stop);
  g_clear_object (&self->sampler);
  g_free (self->template_variables);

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
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_generate_options_class_init (GgoGenerateOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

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
   * Strings that end the reply, and are left out of it. They also match the spelling of special
   * tokens. If unset, they are those in the model's files.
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

  if (options != NULL)
    g_object_set (copy, "max-tokens", options->max_tokens, "stop", options->stop, "sampler",
                  options->sampler, "template-variables", options->template_variables,
                  "parse-special", options->parse_special, "allow-repetition",
                  options->allow_repetition, "ignore-model-settings",
                  options->ignore_model_settings, NULL);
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

/**
 * ggo_generate_options_get_max_tokens:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:max-tokens].
 *
 * Returns: the most tokens to generate, or -1
 */
int
ggo_generate_options_get_max_tokens (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), 0);

  return self->max_tokens;
}

/**
 * ggo_generate_options_set_max_tokens:
 * @self: options
 * @max_tokens: the most tokens to generate, or -1
 *
 * Sets [property@GGML.GenerateOptions:max-tokens].
 */
void
ggo_generate_options_set_max_tokens (GgoGenerateOptions *self, int max_tokens)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "max-tokens", max_tokens, NULL);
}

/**
 * ggo_generate_options_get_stop:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:stop].
 *
 * Returns: (nullable) (array zero-terminated=1) (transfer none): the strings that end a reply
 */
const char *const *
ggo_generate_options_get_stop (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return (const char *const *) self->stop;
}

/**
 * ggo_generate_options_set_stop:
 * @self: options
 * @stop: (nullable) (array zero-terminated=1): the strings that end a reply
 *
 * Sets [property@GGML.GenerateOptions:stop].
 */
void
ggo_generate_options_set_stop (GgoGenerateOptions *self, const char *const *stop)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "stop", stop, NULL);
}

/**
 * ggo_generate_options_get_sampler:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:sampler].
 *
 * Returns: (nullable) (transfer none): what picks each token
 */
GgoSampler *
ggo_generate_options_get_sampler (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->sampler;
}

/**
 * ggo_generate_options_set_sampler:
 * @self: options
 * @sampler: (nullable): what picks each token
 *
 * Sets [property@GGML.GenerateOptions:sampler].
 */
void
ggo_generate_options_set_sampler (GgoGenerateOptions *self, GgoSampler *sampler)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "sampler", sampler, NULL);
}

/**
 * ggo_generate_options_get_template_variables:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:template-variables].
 *
 * Returns: (nullable): a JSON object
 */
const char *
ggo_generate_options_get_template_variables (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->template_variables;
}

/**
 * ggo_generate_options_set_template_variables:
 * @self: options
 * @template_variables: (nullable): a JSON object
 *
 * Sets [property@GGML.GenerateOptions:template-variables].
 */
void
ggo_generate_options_set_template_variables (GgoGenerateOptions *self,
                                             const char *template_variables)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "template-variables", template_variables, NULL);
}

/**
 * ggo_generate_options_get_parse_special:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:parse-special].
 *
 * Returns: whether a prompt may spell special tokens
 */
gboolean
ggo_generate_options_get_parse_special (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->parse_special;
}

/**
 * ggo_generate_options_set_parse_special:
 * @self: options
 * @parse_special: whether a prompt may spell special tokens
 *
 * Sets [property@GGML.GenerateOptions:parse-special].
 */
void
ggo_generate_options_set_parse_special (GgoGenerateOptions *self, gboolean parse_special)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "parse-special", !!parse_special, NULL);
}

/**
 * ggo_generate_options_get_allow_repetition:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:allow-repetition].
 *
 * Returns: whether a reply may repeat itself without end
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_allow_repetition (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->allow_repetition;
}

/**
 * ggo_generate_options_set_allow_repetition:
 * @self: options
 * @allow_repetition: whether a reply may repeat itself without end
 *
 * Sets [property@GGML.GenerateOptions:allow-repetition].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_allow_repetition (GgoGenerateOptions *self, gboolean allow_repetition)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "allow-repetition", !!allow_repetition, NULL);
}

/**
 * ggo_generate_options_get_ignore_model_settings:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:ignore-model-settings].
 *
 * Returns: whether the model's own settings are ignored
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_ignore_model_settings (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->ignore_model_settings;
}

/**
 * ggo_generate_options_set_ignore_model_settings:
 * @self: options
 * @ignore_model_settings: whether the model's own settings are ignored
 *
 * Sets [property@GGML.GenerateOptions:ignore-model-settings].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_ignore_model_settings (GgoGenerateOptions *self,
                                                gboolean ignore_model_settings)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "ignore-model-settings", !!ignore_model_settings, NULL);
}
