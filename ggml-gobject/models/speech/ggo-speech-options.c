#include "ggml-gobject/models/speech/ggo-speech-options-private.h"

/**
 * GgoSpeechOptions:
 *
 * How a [class@GGML.SpeechModel] transcribes. A call reads the options when it starts, so they may
 * be changed and used again at once.
 *
 * Since: 0.2
 */

G_DEFINE_FINAL_TYPE (GgoSpeechOptions, ggo_speech_options, G_TYPE_OBJECT)

enum
{
  PROP_LANGUAGE = 1,
  PROP_TRANSLATE,
  PROP_PROMPT,
  PROP_WORD_TIMES,
  PROP_PRIORITY,
  N_PROPS
};

static void
ggo_speech_options_finalize (GObject *object)
{
  GgoSpeechOptions *self = GGO_SPEECH_OPTIONS (object);

  g_free (self->language);
  g_free (self->prompt);

  G_OBJECT_CLASS (ggo_speech_options_parent_class)->finalize (object);
}

static void
ggo_speech_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoSpeechOptions *self = GGO_SPEECH_OPTIONS (object);

  switch (id)
    {
    case PROP_LANGUAGE:
      g_value_set_string (value, self->language);
      break;
    case PROP_TRANSLATE:
      g_value_set_boolean (value, self->translate);
      break;
    case PROP_PROMPT:
      g_value_set_string (value, self->prompt);
      break;
    case PROP_WORD_TIMES:
      g_value_set_boolean (value, self->word_times);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_speech_options_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoSpeechOptions *self = GGO_SPEECH_OPTIONS (object);

  switch (id)
    {
    case PROP_LANGUAGE:
      g_free (self->language);
      self->language = g_value_dup_string (value);
      break;
    case PROP_TRANSLATE:
      self->translate = g_value_get_boolean (value);
      self->has_translate = TRUE;
      break;
    case PROP_PROMPT:
      g_free (self->prompt);
      self->prompt = g_value_dup_string (value);
      break;
    case PROP_WORD_TIMES:
      self->word_times = g_value_get_boolean (value);
      break;
    case PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_speech_options_class_init (GgoSpeechOptionsClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_speech_options_finalize;
  object_class->get_property = ggo_speech_options_get_property;
  object_class->set_property = ggo_speech_options_set_property;

  /**
   * GgoSpeechOptions:language:
   *
   * The spoken language: one of [property@GGML.SpeechModel:languages], or a locale such as `pt_BR`.
   * With %NULL it is detected, unless the model's files name one. With `auto` it always is.
   *
   * Since: 0.2
   */
  properties[PROP_LANGUAGE] = g_param_spec_string ("language", NULL, NULL, NULL, flags);

  /**
   * GgoSpeechOptions:translate:
   *
   * Whether the text is to be in English, whatever is spoken. Until this is set, the model's files
   * decide.
   *
   * Since: 0.2
   */
  properties[PROP_TRANSLATE] = g_param_spec_boolean ("translate", NULL, NULL, FALSE, flags);

  /**
   * GgoSpeechOptions:prompt:
   *
   * Text that the model takes to have been said before, from which it learns names, spellings and
   * style. It applies to the whole recording, and is never read for special tokens.
   *
   * Since: 0.2
   */
  properties[PROP_PROMPT] = g_param_spec_string ("prompt", NULL, NULL, NULL, flags);

  /**
   * GgoSpeechOptions:word-times:
   *
   * Whether segments have their words, each with its times.
   *
   * Since: 0.2
   */
  properties[PROP_WORD_TIMES] = g_param_spec_boolean ("word-times", NULL, NULL, FALSE, flags);

  /**
   * GgoSpeechOptions:priority:
   *
   * As [property@GGML.ComputePlan:priority].
   *
   * Since: 0.2
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_speech_options_init (GgoSpeechOptions *self)
{
}

/**
 * ggo_speech_options_new:
 *
 * Makes options that change nothing.
 *
 * Returns: (transfer full): the new options
 *
 * Since: 0.2
 */
GgoSpeechOptions *
ggo_speech_options_new (void)
{
  return g_object_new (GGO_TYPE_SPEECH_OPTIONS, NULL);
}
