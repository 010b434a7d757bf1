/* The call that listens. It mostly waits for samples, so it is a source on the caller's main context
 * and holds no thread. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/dictation/ggo-dictation-private.h"

/* With this much waiting, the listener takes it in before it decides anything. With less it decides
 * first, or a steady trickle of samples could keep it from ever doing so. */
#define CATCH_UP_SECONDS 0.25

typedef struct
{
  GSource source;
  GgoDictation *dictation;
  GgoListener *listener;
  GTask *task;
  GSource *cancel_source;
  GError *error; /* once it is set, the call only waits for the listener to rest */
} Listening;

static void
feed_listener (Listening *self)
{
  GgoDictation *dictation = self->dictation;
  gboolean is_closed;
  GBytes *samples;

  if (!ggo_listener_wants_samples (self->listener))
    return;

  ggo_mutex_lock (&dictation->lock);
  samples = ggo_sample_queue_pop (&dictation->queue);
  is_closed = dictation->is_closed;
  ggo_mutex_unlock (&dictation->lock);

  if (samples != NULL || is_closed)
    ggo_listener_feed (self->listener, samples);
}

static void
advance (Listening *self)
{
  GgoDictation *dictation = self->dictation;
  GgoListenerNews news = { 0 };
  gboolean has_more;
  double pause;

  ggo_mutex_lock (&dictation->lock);
  has_more = dictation->is_closed ||
             ggo_sample_queue_get_seconds (&dictation->queue, 0) >= CATCH_UP_SECONDS;
  pause = dictation->pause;
  news.is_speaking = dictation->is_speaking;
  ggo_mutex_unlock (&dictation->lock);

  if (has_more)
    feed_listener (self);
  if (ggo_listener_advance (self->listener, pause, ggo_dictation_wants_provisional (dictation),
                            &news, &self->error))
    feed_listener (self);
  ggo_dictation_announce (dictation, &news, g_task_get_cancellable (self->task));
  g_free (news.final);
  g_free (news.provisional);
}

static void
complete (Listening *self, GgoTranscript *transcript)
{
  GgoDictation *dictation = self->dictation;
  g_autoptr (GTask) task = self->task;

  ggo_listener_attach (self->listener, NULL);
  ggo_dictation_announce (dictation, &(GgoListenerNews){ 0 }, g_task_get_cancellable (task));

  ggo_mutex_lock (&dictation->lock);
  dictation->wakeup = NULL;
  if (dictation->error == NULL)
    dictation->listener = g_steal_pointer (&self->listener);
  else
    ggo_sample_queue_clear (&dictation->queue);
  ggo_mutex_unlock (&dictation->lock);
  g_clear_pointer (&self->listener, ggo_listener_free);

  if (transcript != NULL)
    g_task_return_pointer (task, transcript, g_object_unref);
  else
    g_task_return_error (task, self->error);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  Listening *self = (Listening *) source;
  GgoTranscript *transcript = NULL;

  g_source_set_ready_time (source, -1);
  if (g_cancellable_is_cancelled (g_task_get_cancellable (self->task)) &&
      self->cancel_source != NULL)
    {
      g_source_remove_child_source (source, g_steal_pointer (&self->cancel_source));
      g_clear_error (&self->error);
      g_cancellable_set_error_if_cancelled (g_task_get_cancellable (self->task), &self->error);
    }

  if (self->error == NULL)
    advance (self);

  if (self->error == NULL)
    transcript = ggo_listener_conclude (self->listener);
  else
    ggo_listener_interrupt (self->listener);
  if (self->error == NULL ? transcript == NULL : ggo_listener_is_busy (self->listener))
    return G_SOURCE_CONTINUE;

  complete (self, transcript);
  return G_SOURCE_REMOVE;
}

static gboolean
start_listening (GgoDictation *self, Listening *listening, GTask *task, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  if (!ggo_dictation_check_usable (self, error))
    return FALSE;
  if (self->wakeup != NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                           _ ("Another call is listening to this dictation"));
      return FALSE;
    }

  listening->dictation = self;
  listening->task = g_object_ref (task);
  listening->listener = g_steal_pointer (&self->listener);
  self->wakeup = &listening->source;
  ggo_listener_attach (listening->listener, self->wakeup);
  g_source_attach (self->wakeup, g_task_get_context (task));
  return TRUE;
}

/**
 * ggo_dictation_listen_async:
 * @self: a dictation
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Turns the samples into text as they are pushed, until the dictation is closed and all is heard.
 * The signals are emitted on the thread-default main context.
 *
 * If the call is cancelled or the model fails, the samples that have no final text yet are kept, and
 * another call goes on with them. Only one call can listen at a time.
 *
 * Since: 0.2
 */
void
ggo_dictation_listen_async (GgoDictation *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static GSourceFuncs funcs = { .dispatch = dispatch };
  g_autoptr (GSource) source = NULL;
  g_autoptr (GTask) task = NULL;
  Listening *listening;
  GError *error = NULL;

  g_return_if_fail (GGO_IS_DICTATION (self));

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, ggo_dictation_listen_async);
  source = g_source_new (&funcs, sizeof (Listening));
  listening = (Listening *) source;
  if (cancellable != NULL)
    {
      g_autoptr (GSource) child = listening->cancel_source = g_cancellable_source_new (cancellable);

      g_source_set_dummy_callback (child);
      g_source_add_child_source (source, child);
    }

  g_source_set_static_name (source, "[ggml-gobject] dictation");
  g_source_set_ready_time (source, 0);
  if (!start_listening (self, listening, task, &error))
    g_task_return_error (task, error);
}

/**
 * ggo_dictation_listen_finish:
 * @self: a dictation
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Dictation.listen_async].
 *
 * Returns: (transfer full): all that was said, with times from the first sample, or %NULL on error
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_dictation_listen_finish (GgoDictation *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_dictation_listen_async, result, error);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

/**
 * ggo_dictation_listen:
 * @self: a dictation
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Does what [method@GGML.Dictation.listen_async] does, but blocks, and emits the signals on this
 * thread. So the dictation must be closed already, or be fed and closed by another thread.
 *
 * Returns: (transfer full): all that was said, with times from the first sample, or %NULL on error
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_dictation_listen (GgoDictation *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMainContext) context = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  g_return_val_if_fail (GGO_IS_DICTATION (self), NULL);

  context = g_main_context_new ();
  g_main_context_push_thread_default (context);
  ggo_dictation_listen_async (self, cancellable, keep_result, &result);
  g_main_context_pop_thread_default (context);

  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  return ggo_dictation_listen_finish (self, result, error);
}
