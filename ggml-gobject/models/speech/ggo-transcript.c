#include "ggml-gobject/models/speech/ggo-transcript-private.h"

#include "ggml-gobject/models/speech/ggo-speech-segment-private.h"

/**
 * GgoTranscript:
 *
 * What a [class@GGML.SpeechModel] has heard in a recording.
 *
 * Since: 0.2
 */

struct _GgoTranscript
{
  GObject parent_instance;

  GPtrArray *segments;
  char *text;
  const char *language;
  double duration;
};

G_DEFINE_FINAL_TYPE (GgoTranscript, ggo_transcript, G_TYPE_OBJECT)

enum
{
  PROP_TEXT = 1,
  PROP_LANGUAGE,
  PROP_DURATION,
  N_PROPS
};

static void
ggo_transcript_finalize (GObject *object)
{
  GgoTranscript *self = GGO_TRANSCRIPT (object);

  g_ptr_array_unref (self->segments);
  g_free (self->text);

  G_OBJECT_CLASS (ggo_transcript_parent_class)->finalize (object);
}

static void
ggo_transcript_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTranscript *self = GGO_TRANSCRIPT (object);

  switch (id)
    {
    case PROP_TEXT:
      g_value_set_string (value, ggo_transcript_get_text (self));
      break;
    case PROP_LANGUAGE:
      g_value_set_string (value, self->language);
      break;
    case PROP_DURATION:
      g_value_set_double (value, self->duration);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_transcript_class_init (GgoTranscriptClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_transcript_finalize;
  object_class->get_property = ggo_transcript_get_property;

  /**
   * GgoTranscript:text:
   *
   * The text of all segments. It is empty if nobody spoke.
   *
   * Since: 0.2
   */
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", flags);

  /**
   * GgoTranscript:language:
   *
   * The code of the spoken language, such as `en`: the one that was given, or else the one that
   * was heard most. It is %NULL if there was no speech to tell it by.
   *
   * Since: 0.2
   */
  properties[PROP_LANGUAGE] = g_param_spec_string ("language", NULL, NULL, NULL, flags);

  /**
   * GgoTranscript:duration:
   *
   * The length of the recording, in seconds.
   *
   * Since: 0.2
   */
  properties[PROP_DURATION] =
      g_param_spec_double ("duration", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_transcript_init (GgoTranscript *self)
{
  self->segments = g_ptr_array_new_with_free_func (g_object_unref);
}

char *
ggo_speech_segments_join (GPtrArray *segments)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < segments->len; i++)
    {
      GgoSpeechSegment *segment = segments->pdata[i];

      if (i > 0 && segment->follows_space)
        g_string_append_c (text, ' ');
      g_string_append (text, segment->text);
    }
  return g_string_free (text, FALSE);
}

GgoTranscript *
ggo_transcript_new (GPtrArray *segments, const char *language, double duration)
{
  GgoTranscript *self = g_object_new (GGO_TYPE_TRANSCRIPT, NULL);

  for (guint i = 0; i < segments->len; i++)
    g_ptr_array_add (self->segments, g_object_ref (segments->pdata[i]));
  self->text = ggo_speech_segments_join (segments);
  self->language = language;
  self->duration = duration;
  return self;
}

/**
 * ggo_transcript_get_text: (get-property text)
 * @self: a transcript
 *
 * Gets [property@GGML.Transcript:text].
 *
 * Returns: the text
 *
 * Since: 0.2
 */
const char *
ggo_transcript_get_text (GgoTranscript *self)
{
  g_return_val_if_fail (GGO_IS_TRANSCRIPT (self), NULL);

  return self->text != NULL ? self->text : "";
}

/**
 * ggo_transcript_get_language: (get-property language)
 * @self: a transcript
 *
 * Gets [property@GGML.Transcript:language].
 *
 * Returns: (nullable): the code
 *
 * Since: 0.2
 */
const char *
ggo_transcript_get_language (GgoTranscript *self)
{
  g_return_val_if_fail (GGO_IS_TRANSCRIPT (self), NULL);

  return self->language;
}

/**
 * ggo_transcript_get_duration: (get-property duration)
 * @self: a transcript
 *
 * Gets [property@GGML.Transcript:duration].
 *
 * Returns: the length in seconds
 *
 * Since: 0.2
 */
double
ggo_transcript_get_duration (GgoTranscript *self)
{
  g_return_val_if_fail (GGO_IS_TRANSCRIPT (self), 0);

  return self->duration;
}

/**
 * ggo_transcript_get_segments:
 * @self: a transcript
 *
 * Gets the segments, which do not overlap.
 *
 * Returns: (transfer container) (element-type GgoSpeechSegment): the segments, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_transcript_get_segments (GgoTranscript *self)
{
  g_return_val_if_fail (GGO_IS_TRANSCRIPT (self), NULL);

  return g_ptr_array_copy (self->segments, (GCopyFunc) (void (*) (void)) g_object_ref, NULL);
}
