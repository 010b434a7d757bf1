#include "ggml-gobject/models/speech/ggo-transcription-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/audio/ggo-audio-file.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/speech/ggo-recognizer-private.h"
#include "ggml-gobject/models/speech/ggo-speech-options-private.h"
#include "ggml-gobject/models/speech/ggo-transcript-private.h"

#define SECONDS(n) ((gint64) ((n) *GGO_SPEECH_RATE))

/* The buffer knows where speech is only this far before its end. */
#define LOOKAHEAD SECONDS (2)

/* The model tends to stop at a pause as long as this, so it ends the window. */
#define LONG_PAUSE SECONDS (5)

/* The most samples, of all channels, to read at once. */
#define PIECE_SIZE (1 << 16)

typedef struct
{
  GgoSpeechModel *model; /* the call holds it */
  GgoRecognizer *recognizer;
  GError *error; /* of the arguments */

  GgoTensor *samples;
  GFile *file;
  GgoAudioFile *audio;
  int sample_rate;
  int n_channels;
  gint64 n_frames; /* or -1 if that is unknown */
  gint64 n_frames_read;

  GgoSpeechBuffer *buffer;
  gboolean is_read;
  gint64 position; /* up to which it is transcribed */
  GPtrArray *segments;
} Transcription;

static void
transcription_free (gpointer data)
{
  g_autofree Transcription *self = data;

  g_clear_pointer (&self->recognizer, ggo_recognizer_free);
  g_clear_pointer (&self->buffer, ggo_speech_buffer_free);
  g_clear_object (&self->samples);
  g_clear_object (&self->audio);
  g_clear_object (&self->file);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->segments);
}

static gboolean
is_constant (GgoTensor *tensor)
{
  return g_strcmp0 (ggo_tensor_get_operation (tensor), "constant") == 0;
}

static gboolean
open_recording (Transcription *self, GCancellable *cancellable, GError **error)
{
  if (self->file != NULL)
    {
      self->audio = ggo_audio_file_open (self->file, cancellable, error);
      if (self->audio == NULL)
        return FALSE;
      self->sample_rate = ggo_audio_file_get_sample_rate (self->audio);
      self->n_channels = ggo_audio_file_get_n_channels (self->audio);
      self->n_frames = ggo_audio_file_get_n_frames (self->audio);
    }
  else if (!ggo_speech_check_samples (self->samples, &self->n_frames, &self->n_channels, error))
    return FALSE;
  if (!ggo_speech_check_format (self->sample_rate, self->n_channels, error))
    return FALSE;

  /* Each piece of a graph would compute all of it again. */
  if (self->samples != NULL && !is_constant (self->samples))
    {
      g_autoptr (GgoTensor) graph = g_steal_pointer (&self->samples);

      if ((self->samples = ggo_tensor_evaluate (graph, cancellable, error)) == NULL)
        return FALSE;
    }

  self->buffer = ggo_speech_buffer_new (self->sample_rate, self->n_channels);
  return TRUE;
}

static gboolean
read_piece (Transcription *self, GCancellable *cancellable, GError **error)
{
  gint64 n_frames = CLAMP (PIECE_SIZE / self->n_channels, 1, 2 * (gint64) self->sample_rate);
  g_autoptr (GgoTensor) piece =
      self->audio != NULL ? ggo_audio_file_read (self->audio, n_frames, cancellable, error)
                          : ggo_tensor_slice (self->samples, 0, self->n_frames_read,
                                              self->n_frames_read + n_frames, 1, error);

  if (piece == NULL)
    return FALSE;

  n_frames = ggo_tensor_get_n_elements (piece) / self->n_channels;
  self->n_frames_read += n_frames;
  self->is_read = n_frames == 0;
  return self->is_read ? ggo_speech_buffer_close (self->buffer, cancellable, error)
                       : ggo_speech_buffer_push (self->buffer, piece, cancellable, error);
}

static void
emit_segment (gpointer data)
{
  gpointer *arguments = data;

  g_signal_emit_by_name (arguments[0], "segment", arguments[1]);
}

/* Where the window that starts at the position ends. Speech is @known up to there. */
static gint64
choose_end (Transcription *self, const GgoSpeechSpan *speech, gint64 known)
{
  gint64 limit = self->position + GGO_SPEECH_MAX_SAMPLES;

  if (speech->end + LONG_PAUSE <= known && speech->end + SECONDS (0.5) <= limit)
    return speech->end + SECONDS (0.5);
  if (self->is_read && known <= limit)
    return known;
  return ggo_speech_buffer_find_cut (self->buffer, limit - GGO_SPEECH_MAX_SAMPLES / 3, limit);
}

/* Passes over a pause, or else hears a window. */
static gboolean
advance (Transcription *self, GCancellable *cancellable, GError **error)
{
  gint64 known = ggo_speech_buffer_get_end (self->buffer) - (self->is_read ? 0 : LOOKAHEAD);
  GgoUtterance utterance = { .buffer = self->buffer, .start = self->position };
  g_autoptr (GPtrArray) segments = NULL;
  GgoSpeechSpan speech;

  if (!ggo_speech_buffer_find_speech (self->buffer, self->position, known, LONG_PAUSE, &speech))
    speech.start = speech.end = known;
  if (speech.start - self->position > SECONDS (1))
    {
      self->position = speech.start - SECONDS (0.3);
      return TRUE;
    }

  /* With no speech, this only checks the prompt. */
  self->position = utterance.end = choose_end (self, &speech, known);
  if (utterance.end < known || !self->is_read)
    utterance.rest = &self->position;
  segments = ggo_recognizer_hear (self->recognizer, &utterance, cancellable, error);
  if (segments == NULL)
    return FALSE;

  ggo_recognizer_accept (self->recognizer);
  for (guint i = 0; i < segments->len; i++)
    {
      gpointer arguments[] = { self->model, segments->pdata[i] };

      ggo_call_post (emit_segment, g_memdup2 (arguments, sizeof arguments), g_free);
    }

  /* This holds them for those signals, and lets go of them where the call was made. */
  g_ptr_array_extend_and_steal (self->segments, g_steal_pointer (&segments));
  return TRUE;
}

static gpointer
step (gpointer data, GCancellable *cancellable, GError **error)
{
  Transcription *self = data;
  double duration;

  if (self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return NULL;
    }
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      (self->buffer == NULL && !open_recording (self, cancellable, error)))
    return NULL;

  while (!self->is_read && ggo_speech_buffer_get_end (self->buffer) <
                               self->position + GGO_SPEECH_MAX_SAMPLES + LOOKAHEAD)
    if (!read_piece (self, cancellable, error))
      return NULL;

  /* A handler of the segments may have cancelled. */
  if (!advance (self, cancellable, error) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (!self->is_read || self->position < ggo_speech_buffer_get_end (self->buffer))
    {
      ggo_speech_buffer_drop (self->buffer, self->position);
      if (self->n_frames > 0)
        ggo_model_post_progress (G_OBJECT (self->model),
                                 MIN ((double) self->position / GGO_SPEECH_RATE *
                                          self->sample_rate / (double) self->n_frames,
                                      1));
      return ggo_call_yield (1);
    }

  ggo_model_post_progress (G_OBJECT (self->model), 1);
  duration = (double) self->n_frames_read / self->sample_rate;
  return ggo_transcript_new (self->segments, ggo_recognizer_get_language (self->recognizer),
                             duration);
}

GgoCallSpec
ggo_transcription_spec (GgoSpeechModel *model,
                        const GgoRecording *recording,
                        GgoSpeechOptions *options,
                        gpointer source_tag)
{
  Transcription *self = g_new0 (Transcription, 1);

  self->model = model;
  self->segments = g_ptr_array_new_with_free_func (g_object_unref);
  self->sample_rate = recording->sample_rate;
  self->recognizer = ggo_recognizer_new (model, options, &self->error);
  if (recording->file != NULL)
    self->file = g_object_ref (recording->file);
  else if (self->error == NULL)
    self->samples = ggo_tensor_share (recording->samples, &self->error);

  return (GgoCallSpec){
    .source = model,
    .source_tag = source_tag,
    .func = step,
    .data = self,
    .data_free = transcription_free,
    .result_free = g_object_unref,
    .priority = options != NULL ? options->priority : 0,
    .resources = (gconstpointer const *) &self->model,
    .n_resources = 1,
  };
}
