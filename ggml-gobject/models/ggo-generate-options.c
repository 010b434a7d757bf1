#include "ggo-generate-options-private.h"

/**
 * GgoGenerateOptions:
 *
 * How one reply is generated. All properties are set at construction.
 */

G_DEFINE_FINAL_TYPE (GgoGenerateOptions, ggo_generate_options, G_TYPE_OBJECT)

enum
{
  PROP_MAX_TOKENS = 1,
  PROP_STOP,
  PROP_SAMPLER,
  PROP_TEMPLATE_VARIABLES,
  PROP_PARSE_SPECIAL,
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
      self->stop = g_value_dup_boxed (value);
      break;
    case PROP_SAMPLER:
      self->sampler = g_value_dup_object (value);
      break;
    case PROP_TEMPLATE_VARIABLES:
      self->template_variables = g_value_dup_string (value);
      break;
    case PROP_PARSE_SPECIAL:
      self->parse_special = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_generate_options_class_init (GgoGenerateOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_generate_options_finalize;
  object_class->get_property = ggo_generate_options_get_property;
  object_class->set_property = ggo_generate_options_set_property;

  /**
   * GgoGenerateOptions:max-tokens:
   *
   * The most tokens to generate. If negative, only the context sets a limit.
   */
  properties[PROP_MAX_TOKENS] =
      g_param_spec_int ("max-tokens", NULL, NULL, G_MININT, G_MAXINT, -1, flags);

  /**
   * GgoGenerateOptions:stop:
   *
   * Strings that end the reply, and are left out of it.
   */
  properties[PROP_STOP] = g_param_spec_boxed ("stop", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoGenerateOptions:sampler:
   *
   * What picks each token. Without one, a new [class@GGML.StandardSampler] does.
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

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_generate_options_init (GgoGenerateOptions *self)
{
}

/**
 * ggo_generate_options_new:
 * @max_tokens: the most tokens to generate, or -1
 * @sampler: (nullable): what picks each token
 *
 * Makes options with the two most common properties.
 *
 * Returns: (transfer full): the options
 */
GgoGenerateOptions *
ggo_generate_options_new (int max_tokens, GgoSampler *sampler)
{
  return g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", max_tokens, "sampler", sampler,
                       NULL);
}
