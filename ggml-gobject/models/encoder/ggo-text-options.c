#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"

/**
 * GgoTextOptions:
 *
 * How one call of a [class@GGML.EmbeddingModel] or a [class@GGML.TextClassifier] treats its texts.
 * A call reads the options when it starts, so they may be changed and used again at once.
 *
 * Since: 0.2
 */

G_DEFINE_FINAL_TYPE (GgoTextOptions, ggo_text_options, G_TYPE_OBJECT)

enum
{
  PROP_PROMPT_NAME = 1,
  PROP_PROMPT,
  PROP_EMBEDDING_LENGTH,
  PROP_TRUNCATE,
  PROP_PARSE_SPECIAL,
  PROP_PRIORITY,
  N_PROPS
};

static void
ggo_text_options_finalize (GObject *object)
{
  GgoTextOptions *self = GGO_TEXT_OPTIONS (object);

  g_free (self->prompt_name);
  g_free (self->prompt);

  G_OBJECT_CLASS (ggo_text_options_parent_class)->finalize (object);
}

static void
ggo_text_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTextOptions *self = GGO_TEXT_OPTIONS (object);

  switch (id)
    {
    case PROP_PROMPT_NAME:
      g_value_set_string (value, self->prompt_name);
      break;
    case PROP_PROMPT:
      g_value_set_string (value, self->prompt);
      break;
    case PROP_EMBEDDING_LENGTH:
      g_value_set_int (value, self->embedding_length);
      break;
    case PROP_TRUNCATE:
      g_value_set_boolean (value, self->truncate);
      break;
    case PROP_PARSE_SPECIAL:
      g_value_set_boolean (value, self->parse_special);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_text_options_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoTextOptions *self = GGO_TEXT_OPTIONS (object);

  switch (id)
    {
    case PROP_PROMPT_NAME:
      g_free (self->prompt_name);
      self->prompt_name = g_value_dup_string (value);
      break;
    case PROP_PROMPT:
      g_free (self->prompt);
      self->prompt = g_value_dup_string (value);
      break;
    case PROP_EMBEDDING_LENGTH:
      self->embedding_length = g_value_get_int (value);
      break;
    case PROP_TRUNCATE:
      self->truncate = g_value_get_boolean (value);
      self->has_truncate = TRUE;
      break;
    case PROP_PARSE_SPECIAL:
      self->parse_special = g_value_get_boolean (value);
      self->has_parse_special = TRUE;
      break;
    case PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      self->has_priority = TRUE;
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_text_options_class_init (GgoTextOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_text_options_finalize;
  object_class->get_property = ggo_text_options_get_property;
  object_class->set_property = ggo_text_options_set_property;

  /**
   * GgoTextOptions:prompt-name:
   *
   * The name of the model's prompt to put before each text, such as `query` or `document`. Those
   * two are empty for a model that does not define them. %NULL is for the model's default.
   *
   * Since: 0.2
   */
  properties[PROP_PROMPT_NAME] = g_param_spec_string ("prompt-name", NULL, NULL, NULL, flags);

  /**
   * GgoTextOptions:prompt:
   *
   * A prompt of your own, in place of one of the model's. Special tokens in it are parsed. For a
   * reranker that follows instructions, it is the instruction.
   *
   * Since: 0.2
   */
  properties[PROP_PROMPT] = g_param_spec_string ("prompt", NULL, NULL, NULL, flags);

  /**
   * GgoTextOptions:embedding-length:
   *
   * How many of the first numbers of each vector to keep, or 0 for all. If the model normalises its
   * vectors, the shorter ones are normalised again. They only serve well if the model was trained
   * for that.
   *
   * Since: 0.2
   */
  properties[PROP_EMBEDDING_LENGTH] =
      g_param_spec_int ("embedding-length", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  /**
   * GgoTextOptions:truncate:
   *
   * Whether a text that is too long is cut. Until this is set, the model's property applies.
   *
   * Since: 0.2
   */
  properties[PROP_TRUNCATE] = g_param_spec_boolean ("truncate", NULL, NULL, FALSE, flags);

  /**
   * GgoTextOptions:parse-special:
   *
   * Whether the spellings of special tokens in a text are those tokens. Until this is set, the
   * model's property applies.
   *
   * Since: 0.2
   */
  properties[PROP_PARSE_SPECIAL] = g_param_spec_boolean ("parse-special", NULL, NULL, FALSE, flags);

  /**
   * GgoTextOptions:priority:
   *
   * As [property@GGML.ComputePlan:priority]. Until this is set, the model's property applies.
   *
   * Since: 0.2
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_text_options_init (GgoTextOptions *self)
{
}

/**
 * ggo_text_options_new:
 *
 * Makes options that change nothing.
 *
 * Returns: (transfer full): the new options
 *
 * Since: 0.2
 */
GgoTextOptions *
ggo_text_options_new (void)
{
  return g_object_new (GGO_TYPE_TEXT_OPTIONS, NULL);
}
