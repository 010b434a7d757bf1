#include "ggml-gobject/models/dictation/ggo-listener-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/speech/ggo-transcript-private.h"

#define SECONDS(seconds) ((gint64) ((seconds) *GGO_SPEECH_RATE))

/* What is heard before and after speech. */
#define MARGIN SECONDS (0.2)

/* The silence after which the final hearing starts. A guess gets until the margin to finish. */
#define HUSH SECONDS (0.1)

/* For this long, the detector may yet find that a pause was speech. */
#define DOUBT SECONDS (2.5)

#define MAX_HELD (GGO_SPEECH_MAX_SAMPLES + DOUBT)
#define PROVISIONAL_STEP SECONDS (0.8)

/* One call of the model. The final one starts as soon as the speaker falls silent, so that it is over
 * by the time that the silence has become a pause. If the speaker goes on, it is dropped. */
typedef struct
{
  GgoRecognizer *recognizer;
  GgoUtterance utterance;
  GCancellable *cancellable;
  gboolean is_settled; /* the utterance is known to be complete */

  gboolean is_over;
  gboolean is_shown;
  GPtrArray *segments;
  GError *error;
} Hearing;

struct _GgoListener
{
  GgoRecognizer *recognizer;
  int n_channels;
  GSource *wakeup;

  /* While it is feeding, these two belong to that call. */
  GgoSpeechBuffer *buffer;
  GBytes *samples;
  gboolean is_feeding;
  gboolean has_ended;
  GError *error; /* of feeding, which is for good */

  Hearing *hearing;
  gint64 provisional_end; /* how far the last provisional text went */
  char *provisional;
  GPtrArray *segments;
};

static void
hearing_free (Hearing *hearing)
{
  ggo_speech_buffer_free (hearing->utterance.buffer);
  g_object_unref (hearing->cancellable);
  g_clear_pointer (&hearing->segments, g_ptr_array_unref);
  g_clear_error (&hearing->error);
  g_free (hearing);
}

GgoListener *
ggo_listener_new (GgoRecognizer *recognizer, int sample_rate, int n_channels)
{
  GgoListener *self = g_new0 (GgoListener, 1);

  self->recognizer = recognizer;
  self->n_channels = n_channels;
  self->buffer = ggo_speech_buffer_new (sample_rate, n_channels);
  self->provisional = g_strdup ("");
  self->segments = g_ptr_array_new_with_free_func (g_object_unref);
  return self;
}

void
ggo_listener_free (GgoListener *self)
{
  g_clear_pointer (&self->hearing, hearing_free);
  ggo_recognizer_free (self->recognizer);
  ggo_speech_buffer_free (self->buffer);
  g_clear_error (&self->error);
  g_free (self->provisional);
  g_ptr_array_unref (self->segments);
  g_free (self);
}

void
ggo_listener_attach (GgoListener *self, GSource *wakeup)
{
  self->wakeup = wakeup;
}

static void
start_call (GgoListener *self,
            const GgoCallSpec *spec,
            GCancellable *cancellable,
            GAsyncReadyCallback callback)
{
  GMainContext *context = g_source_get_context (self->wakeup);

  g_main_context_push_thread_default (context);
  ggo_call_start (spec, cancellable, callback, self);
  g_main_context_pop_thread_default (context);
}

static gpointer
feed (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoListener *self = data;
  gint64 shape[] = { 0, self->n_channels };
  g_autoptr (GgoTensor) tensor = NULL;

  if (self->samples == NULL)
    return ggo_speech_buffer_close (self->buffer, NULL, error) ? self : NULL;

  shape[0] = (gint64) (g_bytes_get_size (self->samples) / sizeof (float)) / self->n_channels;
  tensor = ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, shape, 2, self->samples, error);
  return tensor != NULL && ggo_speech_buffer_push (self->buffer, tensor, NULL, error) ? self : NULL;
}

static void
on_fed (GObject *source, GAsyncResult *result, gpointer data)
{
  GgoListener *self = data;

  ggo_call_finish (NULL, feed, result, &self->error);
  g_clear_pointer (&self->samples, g_bytes_unref);
  self->is_feeding = FALSE;
  g_source_set_ready_time (self->wakeup, 0);
}

gboolean
ggo_listener_wants_samples (GgoListener *self)
{
  return !self->is_feeding && !self->has_ended && self->error == NULL &&
         ggo_speech_buffer_get_end (self->buffer) - ggo_speech_buffer_get_start (self->buffer) <
             MAX_HELD;
}

void
ggo_listener_feed (GgoListener *self, GBytes *samples)
{
  const GgoCallSpec spec = { .source_tag = feed, .func = feed, .data = self };

  self->samples = samples;
  self->has_ended = samples == NULL;
  self->is_feeding = TRUE;
  start_call (self, &spec, NULL, on_fed);
}

static gpointer
hear (gpointer data, GCancellable *cancellable, GError **error)
{
  Hearing *hearing = data;

  return ggo_recognizer_hear (hearing->recognizer, &hearing->utterance, cancellable, error);
}

static void
on_heard (GObject *source, GAsyncResult *result, gpointer data)
{
  GgoListener *self = data;

  self->hearing->segments = ggo_call_finish (NULL, hear, result, &self->hearing->error);
  self->hearing->is_over = TRUE;
  g_source_set_ready_time (self->wakeup, 0);
}

static void
start_hearing (GgoListener *self, const GgoUtterance *utterance, gboolean is_settled)
{
  Hearing *hearing = self->hearing = g_new0 (Hearing, 1);
  const GgoCallSpec spec = {
    .source_tag = hear,
    .func = hear,
    .data = hearing,
    .result_free = (GDestroyNotify) g_ptr_array_unref,
  };

  hearing->recognizer = self->recognizer;
  hearing->utterance = *utterance;
  hearing->utterance.buffer = ggo_speech_buffer_snapshot (self->buffer);
  hearing->cancellable = g_cancellable_new ();
  hearing->is_settled = is_settled;
  start_call (self, &spec, hearing->cancellable, on_heard);
}

void
ggo_listener_interrupt (GgoListener *self)
{
  if (self->hearing != NULL && self->hearing->is_over)
    g_clear_pointer (&self->hearing, hearing_free);
  else if (self->hearing != NULL)
    g_cancellable_cancel (self->hearing->cancellable);
}

gboolean
ggo_listener_is_busy (GgoListener *self)
{
  return self->is_feeding || (self->hearing != NULL && !self->hearing->is_over);
}

/* What @segments add to the text so far, with the space before them. */
static char *
continue_text (GgoListener *self, GPtrArray *segments)
{
  g_autoptr (GPtrArray) joined = g_ptr_array_new ();
  g_autofree char *before = NULL, *after = NULL;

  if (self->segments->len > 0)
    g_ptr_array_add (joined, self->segments->pdata[self->segments->len - 1]);
  before = ggo_speech_segments_join (joined);
  g_ptr_array_extend (joined, segments, NULL, NULL);
  after = ggo_speech_segments_join (joined);
  return g_strdup (after + strlen (before));
}

static void
show_provisional (GgoListener *self, const char *text, GgoListenerNews *news)
{
  if (strcmp (text, self->provisional) == 0)
    return;

  g_free (self->provisional);
  g_free (news->provisional);
  self->provisional = g_strdup (text);
  news->provisional = g_strdup (text);
}

static void
accept_hearing (GgoListener *self, GgoListenerNews *news)
{
  Hearing *hearing = g_steal_pointer (&self->hearing);
  g_autofree char *text = continue_text (self, hearing->segments);

  show_provisional (self, "", news);
  if (text[0] != '\0')
    {
      news->final = g_steal_pointer (&text);
      g_clear_pointer (&news->provisional, g_free);
    }

  ggo_recognizer_accept (self->recognizer);
  g_ptr_array_extend_and_steal (self->segments, g_steal_pointer (&hearing->segments));
  ggo_speech_buffer_drop (self->buffer, hearing->utterance.end);
  hearing_free (hearing);

  /* More speech may be waiting. */
  g_source_set_ready_time (self->wakeup, 0);
}

/* Deals with a hearing that is over. */
static gboolean
take_result (GgoListener *self, GgoListenerNews *news, GError **error)
{
  Hearing *hearing = self->hearing;
  gboolean is_dropped = g_cancellable_is_cancelled (hearing->cancellable);

  if (!is_dropped && hearing->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&hearing->error));
      g_clear_pointer (&self->hearing, hearing_free);
      return FALSE;
    }

  if (!is_dropped && !hearing->is_shown && !hearing->is_settled)
    {
      g_autofree char *text = continue_text (self, hearing->segments);

      show_provisional (self, text, news);
      hearing->is_shown = TRUE;
      self->provisional_end = hearing->utterance.end;
    }
  if (is_dropped || hearing->utterance.is_provisional)
    g_clear_pointer (&self->hearing, hearing_free);
  return TRUE;
}

static gboolean
find_speech (GgoListener *self, gint64 start, gint64 pause, GgoSpeechSpan *span)
{
  return ggo_speech_buffer_find_speech (self->buffer, start,
                                        ggo_speech_buffer_get_end (self->buffer), pause, span);
}

static gboolean
is_complete (GgoListener *self, const GgoSpeechSpan *span, gint64 pause)
{
  return self->has_ended || ggo_speech_buffer_get_end (self->buffer) - span->end >= pause;
}

/* Tells what should be heard of @span and what follows it, and whether that is settled. */
static gboolean
plan_utterance (GgoListener *self, GgoSpeechSpan span, gint64 pause, GgoUtterance *utterance)
{
  gint64 end = ggo_speech_buffer_get_end (self->buffer);
  gint64 start = MAX (span.start - MARGIN, ggo_speech_buffer_get_start (self->buffer));
  gint64 limit = start + GGO_SPEECH_MAX_SAMPLES;
  GgoSpeechSpan next;

  *utterance = (GgoUtterance){ .start = start };
  if (MIN (span.end + MARGIN, end) > limit)
    {
      utterance->end = ggo_speech_buffer_find_cut (self->buffer, (start + limit) / 2, limit);
      return TRUE;
    }

  /* A model that has fallen behind catches up, since it takes little longer for more. */
  while (find_speech (self, span.end, pause, &next) && is_complete (self, &next, pause) &&
         next.end + MARGIN <= limit)
    span.end = next.end;

  utterance->end = MIN (span.end + MARGIN, end);
  utterance->is_provisional = !self->has_ended && span.end + HUSH > end;
  return is_complete (self, &span, pause);
}

/* Lets go of silence, but for the margin of any speech that may yet be found. */
static void
drop_silence (GgoListener *self, gint64 speech_start)
{
  gint64 certain = ggo_speech_buffer_get_end (self->buffer) - (self->has_ended ? 0 : DOUBT);

  ggo_speech_buffer_drop (self->buffer, MIN (speech_start - MARGIN, certain));
}

/* Starts, settles or drops the hearing, so that it is the one that the speech calls for. */
static void
steer (GgoListener *self, const GgoSpeechSpan *span, gint64 pause, gboolean wants_provisional)
{
  Hearing *hearing = self->hearing;
  GgoUtterance wanted;
  gboolean is_settled = plan_utterance (self, *span, pause, &wanted);

  if (hearing != NULL && hearing->utterance.is_provisional)
    {
      if (is_settled || wanted.end >= span->end + MARGIN)
        ggo_listener_interrupt (self);
    }
  else if (hearing != NULL)
    {
      if (hearing->utterance.start <= span->start && hearing->utterance.end >= span->end)
        hearing->is_settled = is_complete (self, span, pause);
      else
        ggo_listener_interrupt (self);
    }

  if (self->hearing == NULL &&
      (!wanted.is_provisional ||
       (wants_provisional &&
        wanted.end - MAX (self->provisional_end, wanted.start) >= PROVISIONAL_STEP)))
    start_hearing (self, &wanted, is_settled);
}

static gboolean
is_speaking (GgoListener *self, gint64 pause)
{
  GgoSpeechSpan span;

  return !self->has_ended &&
         find_speech (self, ggo_speech_buffer_get_end (self->buffer) - pause, pause, &span);
}

gboolean
ggo_listener_advance (GgoListener *self,
                      double pause_seconds,
                      gboolean wants_provisional,
                      GgoListenerNews *news,
                      GError **error)
{
  gint64 pause = SECONDS (pause_seconds);
  GgoSpeechSpan span;

  if (self->is_feeding)
    return TRUE;
  if (self->error != NULL)
    {
      g_propagate_error (error, g_error_copy (self->error));
      return FALSE;
    }
  if (self->hearing != NULL && self->hearing->is_over && !take_result (self, news, error))
    return FALSE;

  news->is_speaking = is_speaking (self, pause);
  if (self->hearing == NULL || !self->hearing->is_settled)
    {
      if (find_speech (self, 0, pause, &span))
        {
          drop_silence (self, span.start);
          steer (self, &span, pause, wants_provisional);
        }
      else
        {
          drop_silence (self, G_MAXINT64);
          ggo_listener_interrupt (self);
          show_provisional (self, "", news);
        }
    }

  if (self->hearing != NULL && self->hearing->is_over && self->hearing->is_settled)
    accept_hearing (self, news);
  return TRUE;
}

GgoTranscript *
ggo_listener_conclude (GgoListener *self)
{
  gint64 end;

  if (!self->has_ended || self->is_feeding || self->hearing != NULL)
    return NULL;

  end = ggo_speech_buffer_get_end (self->buffer);
  if (ggo_speech_buffer_get_start (self->buffer) < end)
    return NULL;
  return ggo_transcript_new (self->segments, ggo_recognizer_get_language (self->recognizer),
                             (double) end / GGO_SPEECH_RATE);
}
