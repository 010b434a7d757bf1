#include "ggml-gobject/models/dictation/ggo-dictation-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define DEFAULT_PAUSE 0.6
#define DEFAULT_MAX_BACKLOG 120

/**
 * GgoDictation:
 *
 * Turns speech into text while it is spoken.
 *
 * Push samples as they come, from any thread, while [method@GGML.Dictation.listen_async] runs. Text
 * is provisional until the speaker pauses, and then final. Close the dictation to end the call.
 *
 * Since: 0.2
 */

enum
{
  PROP_MODEL = 1,
  PROP_SAMPLE_RATE,
  PROP_N_CHANNELS,
  PROP_OPTIONS,
  PROP_PAUSE,
  PROP_MAX_BACKLOG,
  PROP_BACKLOG,
  PROP_SPEAKING,
  PROP_TEXT,
  N_PROPS
};

static GParamSpec *props[N_PROPS];
static guint provisional_text_signal, final_text_signal;

G_DEFINE_FINAL_TYPE (GgoDictation, ggo_dictation, G_TYPE_OBJECT)

static void
ggo_dictation_constructed (GObject *object)
{
  GgoDictation *self = GGO_DICTATION (object);
  const GgoSampleQueue *queue = &self->queue;
  GgoRecognizer *recognizer = NULL;

  G_OBJECT_CLASS (ggo_dictation_parent_class)->constructed (object);
  if (self->model == NULL)
    g_set_error_literal (&self->error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The dictation was made without a model"));
  else if (ggo_speech_check_format (queue->sample_rate, queue->n_channels, &self->error))
    recognizer = ggo_recognizer_new (self->model, self->options, &self->error);

  if (recognizer != NULL)
    self->listener = ggo_listener_new (recognizer, queue->sample_rate, queue->n_channels);
}

static void
ggo_dictation_finalize (GObject *object)
{
  GgoDictation *self = GGO_DICTATION (object);

  g_clear_pointer (&self->listener, ggo_listener_free);
  ggo_sample_queue_clear (&self->queue);
  g_clear_object (&self->model);
  g_clear_object (&self->options);
  g_clear_error (&self->error);
  g_string_free (self->text, TRUE);
  ggo_mutex_clear (&self->lock);
  G_OBJECT_CLASS (ggo_dictation_parent_class)->finalize (object);
}

void
ggo_dictation_wake (GgoDictation *self)
{
  if (self->wakeup != NULL)
    g_source_set_ready_time (self->wakeup, 0);
}

static void
ggo_dictation_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoDictation *self = GGO_DICTATION (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  switch (id)
    {
    case PROP_MODEL:
      g_value_set_object (value, self->model);
      break;
    case PROP_SAMPLE_RATE:
      g_value_set_int (value, self->queue.sample_rate);
      break;
    case PROP_N_CHANNELS:
      g_value_set_int (value, self->queue.n_channels);
      break;
    case PROP_OPTIONS:
      g_value_set_object (value, self->options);
      break;
    case PROP_PAUSE:
      g_value_set_double (value, self->pause);
      break;
    case PROP_MAX_BACKLOG:
      g_value_set_double (value, self->max_backlog);
      break;
    case PROP_BACKLOG:
      g_value_set_double (value, ggo_sample_queue_get_seconds (&self->queue, 0));
      break;
    case PROP_SPEAKING:
      g_value_set_boolean (value, self->is_speaking);
      break;
    case PROP_TEXT:
      g_value_set_string (value, self->text->str);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_dictation_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoDictation *self = GGO_DICTATION (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  switch (id)
    {
    case PROP_MODEL:
      self->model = g_value_dup_object (value);
      break;
    case PROP_SAMPLE_RATE:
      self->queue.sample_rate = g_value_get_int (value);
      break;
    case PROP_N_CHANNELS:
      self->queue.n_channels = g_value_get_int (value);
      break;
    case PROP_OPTIONS:
      self->options = g_value_dup_object (value);
      break;
    case PROP_PAUSE:
      self->pause = g_value_get_double (value);
      ggo_dictation_wake (self);
      break;
    case PROP_MAX_BACKLOG:
      self->max_backlog = g_value_get_double (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_dictation_class_init (GgoDictationClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags fixed = readable | G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->constructed = ggo_dictation_constructed;
  object_class->finalize = ggo_dictation_finalize;
  object_class->get_property = ggo_dictation_get_property;
  object_class->set_property = ggo_dictation_set_property;

  /**
   * GgoDictation:model:
   *
   * The model, whose weights the dictation keeps until it is released.
   *
   * Since: 0.2
   */
  props[PROP_MODEL] = g_param_spec_object ("model", NULL, NULL, GGO_TYPE_SPEECH_MODEL, fixed);

  /**
   * GgoDictation:sample-rate:
   *
   * The frames in a second, which must be given.
   *
   * Since: 0.2
   */
  props[PROP_SAMPLE_RATE] =
      g_param_spec_int ("sample-rate", NULL, NULL, G_MININT, G_MAXINT, 0, fixed);

  /**
   * GgoDictation:n-channels:
   *
   * The samples in a frame.
   *
   * Since: 0.2
   */
  props[PROP_N_CHANNELS] =
      g_param_spec_int ("n-channels", NULL, NULL, G_MININT, G_MAXINT, 1, fixed);

  /**
   * GgoDictation:options:
   *
   * The language and so on. Later changes to them have no effect.
   *
   * Since: 0.2
   */
  props[PROP_OPTIONS] = g_param_spec_object ("options", NULL, NULL, GGO_TYPE_SPEECH_OPTIONS, fixed);

  /**
   * GgoDictation:pause:
   *
   * The seconds of silence that end an utterance and make its text final.
   *
   * Since: 0.2
   */
  props[PROP_PAUSE] =
      g_param_spec_double ("pause", NULL, NULL, 0.2, 2, DEFAULT_PAUSE, readable | G_PARAM_WRITABLE);

  /**
   * GgoDictation:max-backlog:
   *
   * The most that [property@GGML.Dictation:backlog] can be. A push beyond it is refused.
   *
   * Since: 0.2
   */
  props[PROP_MAX_BACKLOG] = g_param_spec_double ("max-backlog", NULL, NULL, 1, 3600,
                                                 DEFAULT_MAX_BACKLOG, readable | G_PARAM_WRITABLE);

  /**
   * GgoDictation:backlog:
   *
   * The seconds of sound that wait, since nobody listens or the model is over half a minute behind.
   * It does not notify.
   *
   * Since: 0.2
   */
  props[PROP_BACKLOG] = g_param_spec_double ("backlog", NULL, NULL, 0, G_MAXDOUBLE, 0, readable);

  /**
   * GgoDictation:speaking:
   *
   * Whether there is sound that may be speech, and has been no pause since.
   *
   * Since: 0.2
   */
  props[PROP_SPEAKING] = g_param_spec_boolean ("speaking", NULL, NULL, FALSE, readable);

  /**
   * GgoDictation:text:
   *
   * All final text so far.
   *
   * Since: 0.2
   */
  props[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", readable);

  g_object_class_install_properties (object_class, N_PROPS, props);

  /**
   * GgoDictation::provisional-text:
   * @self: the dictation
   * @text: what seems to follow the final text so far, with any space before it; may be empty
   *
   * Gives a guess at the present utterance, in place of the last one. The model spends no time on
   * guesses while this signal has no handler.
   *
   * Since: 0.2
   */
  provisional_text_signal = g_signal_new ("provisional-text", GGO_TYPE_DICTATION, G_SIGNAL_RUN_LAST,
                                          0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * GgoDictation::final-text:
   * @self: the dictation
   * @text: what to append to the final text so far, with any space before it; never empty
   *
   * Gives the text of an utterance that is over, in place of any provisional text.
   *
   * Since: 0.2
   */
  final_text_signal = g_signal_new ("final-text", GGO_TYPE_DICTATION, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ggo_dictation_init (GgoDictation *self)
{
  ggo_mutex_init (&self->lock);
  self->pause = DEFAULT_PAUSE;
  self->max_backlog = DEFAULT_MAX_BACKLOG;
  self->text = g_string_new (NULL);
}

/**
 * ggo_dictation_new:
 * @model: a speech model
 * @sample_rate: the frames in a second
 * @n_channels: the samples in a frame
 * @options: (nullable): the language and so on
 * @error: return location for an error
 *
 * Makes a dictation for one recording. If one is made from its properties instead, a mistake in
 * them is reported when it is first used.
 *
 * Returns: (transfer full): the dictation, or %NULL on error
 *
 * Since: 0.2
 */
GgoDictation *
ggo_dictation_new (GgoSpeechModel *model,
                   int sample_rate,
                   int n_channels,
                   GgoSpeechOptions *options,
                   GError **error)
{
  g_autoptr (GgoDictation) self = NULL;

  g_return_val_if_fail (GGO_IS_SPEECH_MODEL (model), NULL);
  g_return_val_if_fail (options == NULL || GGO_IS_SPEECH_OPTIONS (options), NULL);

  self = g_object_new (GGO_TYPE_DICTATION, "model", model, "sample-rate", sample_rate, "n-channels",
                       n_channels, "options", options, NULL);
  return ggo_dictation_check_usable (self, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
ggo_dictation_check_usable (GgoDictation *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

gboolean
ggo_dictation_wants_provisional (GgoDictation *self)
{
  return g_signal_has_handler_pending (self, provisional_text_signal, 0, FALSE);
}

void
ggo_dictation_announce (GgoDictation *self, const GgoListenerNews *news, GCancellable *cancellable)
{
  gboolean was_speaking;

  ggo_mutex_lock (&self->lock);
  was_speaking = self->is_speaking;
  self->is_speaking = news->is_speaking;
  if (news->final != NULL)
    g_string_append (self->text, news->final);
  ggo_mutex_unlock (&self->lock);

  /* These are due even after a cancel, or what the app shows would stay wrong. */
  if (news->final != NULL)
    {
      g_signal_emit (self, final_text_signal, 0, news->final);
      g_object_notify_by_pspec (G_OBJECT (self), props[PROP_TEXT]);
    }
  if (was_speaking != news->is_speaking)
    g_object_notify_by_pspec (G_OBJECT (self), props[PROP_SPEAKING]);

  if (news->provisional != NULL && !g_cancellable_is_cancelled (cancellable))
    g_signal_emit (self, provisional_text_signal, 0, news->provisional);
}

/**
 * ggo_dictation_release:
 * @self: a dictation
 *
 * Closes the dictation, and frees its samples and its share of the model. A call that is listening
 * goes on to its end first. Later calls fail.
 *
 * Since: 0.2
 */
void
ggo_dictation_release (GgoDictation *self)
{
  GgoListener *listener;

  g_return_if_fail (GGO_IS_DICTATION (self));

  ggo_mutex_lock (&self->lock);
  if (self->error == NULL)
    g_set_error_literal (&self->error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The dictation was released"));
  self->is_closed = TRUE;
  listener = g_steal_pointer (&self->listener);
  if (self->wakeup == NULL)
    ggo_sample_queue_clear (&self->queue);
  ggo_dictation_wake (self);
  ggo_mutex_unlock (&self->lock);
  g_clear_pointer (&listener, ggo_listener_free);
}
