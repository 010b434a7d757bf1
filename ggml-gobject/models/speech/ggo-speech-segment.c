#include "ggml-gobject/models/speech/ggo-speech-segment-private.h"

#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"

/**
 * GgoSpeechSegment:
 *
 * A stretch of speech and its text: about a sentence, or one word of that.
 *
 * Since: 0.2
 */

G_DEFINE_FINAL_TYPE (GgoSpeechSegment, ggo_speech_segment, G_TYPE_OBJECT)

enum
{
  PROP_TEXT = 1,
  PROP_START,
  PROP_END,
  PROP_PROBABILITY,
  N_PROPS
};

static void
ggo_speech_segment_finalize (GObject *object)
{
  GgoSpeechSegment *self = GGO_SPEECH_SEGMENT (object);

  g_ptr_array_unref (self->words);
  g_array_unref (self->tokens);
  g_free (self->text);

  G_OBJECT_CLASS (ggo_speech_segment_parent_class)->finalize (object);
}

static void
ggo_speech_segment_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoSpeechSegment *self = GGO_SPEECH_SEGMENT (object);

  switch (id)
    {
    case PROP_TEXT:
      g_value_set_string (value, ggo_speech_segment_get_text (self));
      break;
    case PROP_START:
      g_value_set_double (value, ggo_speech_segment_get_start (self));
      break;
    case PROP_END:
      g_value_set_double (value, ggo_speech_segment_get_end (self));
      break;
    case PROP_PROBABILITY:
      g_value_set_double (value, ggo_speech_segment_get_probability (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_speech_segment_class_init (GgoSpeechSegmentClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_speech_segment_finalize;
  object_class->get_property = ggo_speech_segment_get_property;

  /**
   * GgoSpeechSegment:text:
   *
   * What was said, without white space around it.
   *
   * Since: 0.2
   */
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", flags);

  /**
   * GgoSpeechSegment:start:
   *
   * When it begins, in seconds from the start of the recording.
   *
   * Since: 0.2
   */
  properties[PROP_START] = g_param_spec_double ("start", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * GgoSpeechSegment:end:
   *
   * When it ends, in seconds from the start of the recording.
   *
   * Since: 0.2
   */
  properties[PROP_END] = g_param_spec_double ("end", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * GgoSpeechSegment:probability:
   *
   * How sure the model was of the text, from 0 to 1: the geometric mean over its tokens.
   *
   * Since: 0.2
   */
  properties[PROP_PROBABILITY] =
      g_param_spec_double ("probability", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_speech_segment_init (GgoSpeechSegment *self)
{
  self->tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->words = g_ptr_array_new_with_free_func (g_object_unref);
}

/**
 * ggo_speech_segment_get_text: (get-property text)
 * @self: a segment
 *
 * Gets [property@GGML.SpeechSegment:text].
 *
 * Returns: the text
 *
 * Since: 0.2
 */
const char *
ggo_speech_segment_get_text (GgoSpeechSegment *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self), NULL);

  return self->text != NULL ? self->text : "";
}

/**
 * ggo_speech_segment_get_start: (get-property start)
 * @self: a segment
 *
 * Gets [property@GGML.SpeechSegment:start].
 *
 * Returns: the time in seconds
 *
 * Since: 0.2
 */
double
ggo_speech_segment_get_start (GgoSpeechSegment *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self), 0);

  return (double) self->start / GGO_SPEECH_RATE;
}

/**
 * ggo_speech_segment_get_end: (get-property end)
 * @self: a segment
 *
 * Gets [property@GGML.SpeechSegment:end].
 *
 * Returns: the time in seconds
 *
 * Since: 0.2
 */
double
ggo_speech_segment_get_end (GgoSpeechSegment *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self), 0);

  return (double) self->end / GGO_SPEECH_RATE;
}

/**
 * ggo_speech_segment_get_probability: (get-property probability)
 * @self: a segment
 *
 * Gets [property@GGML.SpeechSegment:probability].
 *
 * Returns: the probability
 *
 * Since: 0.2
 */
double
ggo_speech_segment_get_probability (GgoSpeechSegment *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self), 0);

  return self->probability;
}

/**
 * ggo_speech_segment_get_tokens:
 * @self: a segment
 * @n_tokens: (out): the number of tokens
 *
 * Gets the model's tokens for the text, without timestamps.
 *
 * Returns: (array length=n_tokens) (transfer none): the ids
 *
 * Since: 0.2
 */
const gint32 *
ggo_speech_segment_get_tokens (GgoSpeechSegment *self, gsize *n_tokens)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self) && n_tokens != NULL, NULL);

  *n_tokens = self->tokens->len;
  return (const gint32 *) (gconstpointer) self->tokens->data;
}

/**
 * ggo_speech_segment_get_words:
 * @self: a segment
 *
 * Gets the words, each with its punctuation and its times. There are none without
 * [property@GGML.SpeechOptions:word-times].
 *
 * Returns: (transfer container) (element-type GgoSpeechSegment): the words, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_speech_segment_get_words (GgoSpeechSegment *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_SEGMENT (self), NULL);

  return g_ptr_array_copy (self->words, (GCopyFunc) (void (*) (void)) g_object_ref, NULL);
}
