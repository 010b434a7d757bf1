#include "ggml-gobject/text/template/ggo-template-options.h"

/**
 * GgoTemplateOptions:
 *
 * What a [class@GGML.ChatTemplate] sees besides the messages. A call reads the options when it starts.
 */

struct _GgoTemplateOptions
{
  GObject parent_instance;

  gboolean add_generation_prompt;
  char *variables;
};

typedef enum
{
  PROP_ADD_GENERATION_PROMPT = 1,
  PROP_VARIABLES,
} Property;

G_DEFINE_FINAL_TYPE (GgoTemplateOptions, ggo_template_options, G_TYPE_OBJECT)

static void
ggo_template_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTemplateOptions *self = GGO_TEMPLATE_OPTIONS (object);

  if (id == PROP_VARIABLES)
    g_value_set_string (value, self->variables);
  else
    g_value_set_boolean (value, self->add_generation_prompt);
}

static void
ggo_template_options_set_property (GObject *object,
                                   guint id,
                                   const GValue *value,
                                   GParamSpec *pspec)
{
  GgoTemplateOptions *self = GGO_TEMPLATE_OPTIONS (object);

  if (id == PROP_VARIABLES)
    {
      g_free (self->variables);
      self->variables = g_value_dup_string (value);
    }
  else
    self->add_generation_prompt = g_value_get_boolean (value);
}

static void
ggo_template_options_finalize (GObject *object)
{
  g_free (GGO_TEMPLATE_OPTIONS (object)->variables);

  G_OBJECT_CLASS (ggo_template_options_parent_class)->finalize (object);
}

static void
ggo_template_options_class_init (GgoTemplateOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_template_options_get_property;
  object_class->set_property = ggo_template_options_set_property;
  object_class->finalize = ggo_template_options_finalize;

  /**
   * GgoTemplateOptions:add-generation-prompt:
   *
   * Whether to end with the opening of the assistant's turn.
   */
  g_object_class_install_property (
      object_class, PROP_ADD_GENERATION_PROMPT,
      g_param_spec_boolean ("add-generation-prompt", NULL, NULL, TRUE, flags));

  /**
   * GgoTemplateOptions:variables:
   *
   * A JSON object of further variables, such as `enable_thinking` or `tools`.
   *
   * Its strings are plain text like a message's, except for variables whose names end in `_token`.
   */
  g_object_class_install_property (object_class, PROP_VARIABLES,
                                   g_param_spec_string ("variables", NULL, NULL, NULL, flags));
}

static void
ggo_template_options_init (GgoTemplateOptions *self)
{
}

/**
 * ggo_template_options_new:
 *
 * Makes the default options.
 *
 * Returns: (transfer full): the options
 */
GgoTemplateOptions *
ggo_template_options_new (void)
{
  return g_object_new (GGO_TYPE_TEMPLATE_OPTIONS, NULL);
}

/**
 * ggo_template_options_get_add_generation_prompt:
 * @self: options
 *
 * Gets [property@GGML.TemplateOptions:add-generation-prompt].
 *
 * Returns: whether to end with the opening of the assistant's turn
 */
gboolean
ggo_template_options_get_add_generation_prompt (GgoTemplateOptions *self)
{
  g_return_val_if_fail (GGO_IS_TEMPLATE_OPTIONS (self), FALSE);

  return self->add_generation_prompt;
}

/**
 * ggo_template_options_set_add_generation_prompt:
 * @self: options
 * @add_generation_prompt: whether to end with the opening of the assistant's turn
 *
 * Sets [property@GGML.TemplateOptions:add-generation-prompt].
 */
void
ggo_template_options_set_add_generation_prompt (GgoTemplateOptions *self,
                                                gboolean add_generation_prompt)
{
  g_return_if_fail (GGO_IS_TEMPLATE_OPTIONS (self));

  g_object_set (self, "add-generation-prompt", !!add_generation_prompt, NULL);
}

/**
 * ggo_template_options_get_variables:
 * @self: options
 *
 * Gets [property@GGML.TemplateOptions:variables].
 *
 * Returns: (nullable): a JSON object
 */
const char *
ggo_template_options_get_variables (GgoTemplateOptions *self)
{
  g_return_val_if_fail (GGO_IS_TEMPLATE_OPTIONS (self), NULL);

  return self->variables;
}

/**
 * ggo_template_options_set_variables:
 * @self: options
 * @variables: (nullable): a JSON object
 *
 * Sets [property@GGML.TemplateOptions:variables].
 */
void
ggo_template_options_set_variables (GgoTemplateOptions *self, const char *variables)
{
  g_return_if_fail (GGO_IS_TEMPLATE_OPTIONS (self));

  g_object_set (self, "variables", variables, NULL);
}
