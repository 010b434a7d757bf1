#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-audio.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"
#include "ggml-gobject/models/speech/ggo-downmix-private.h"
#include "ggml-gobject/models/speech/ggo-voice-detector-private.h"

#include <math.h>

#define MIN_RATE 1000
#define MAX_RATE 768000
#define MAX_CHANNELS 1024

/* Samples between two looks at the cancellable. */
#define STEP 16384

/* See ggo_tensor_resample_piece(). */
#define RESAMPLING_REACH 32

/* These count the detector's frames. */
#define MIN_GLIDES 4
#define LONG_PAUSE 50
#define QUIET_MOMENT 8

/* Level and offset are estimated from one sample in so many. The level is the power of two that
 * some dozens of those reach, so that a click does not count. */
#define SURVEY_STRIDE 7
#define N_LOUD 48
#define MIN_LEVEL 0x1p-6f
#define MAX_LEVEL 2.0f
#define USUAL_LEVEL 0x1p-3f
#define MAX_SAMPLE 8.0f

/* A voice with less than the first share of the loudest one's energy is raised to the second. */
#define FAINT_VOICE 0.04f
#define RAISED_VOICE 0.25f

/* The samples over which its gain rises and falls. A pause of twice as many parts two voices. */
#define FADE 1600

struct _GgoSpeechBuffer
{
  int sample_rate;
  int n_channels;
  GgoDownmix *downmix;
  GgoVoiceDetector *detector;

  /* Mono at the recording's rate, as far as resampling still needs it. */
  GArray *mixed;
  gint64 mixed_start;

  GArray *samples;
  gint64 start;
};

gboolean
ggo_speech_check_format (gint64 sample_rate, gint64 n_channels, GError **error)
{
  if (sample_rate < MIN_RATE || sample_rate > MAX_RATE)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The sample rate must be from %d to %d Hz, not %lld"), MIN_RATE, MAX_RATE,
                 (long long) sample_rate);
  else if (n_channels < 1 || n_channels > MAX_CHANNELS)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("There must be from 1 to %d channels, not %lld"), MAX_CHANNELS,
                 (long long) n_channels);
  else
    return TRUE;
  return FALSE;
}

gboolean
ggo_speech_check_samples (GgoTensor *samples, gint64 *n_frames, int *n_channels, GError **error)
{
  g_autoptr (GgoTensor) usable = ggo_tensor_contiguous (samples, error);
  const gint64 *shape;
  GgoDataType type;
  gsize rank;

  if (usable == NULL)
    return FALSE;

  shape = ggo_tensor_get_shape (usable, &rank);
  type = ggo_tensor_get_data_type (usable);
  if (type != GGO_DATA_TYPE_F32 && type != GGO_DATA_TYPE_I16 && type != GGO_DATA_TYPE_F16 &&
      type != GGO_DATA_TYPE_BF16)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE,
                   _ ("Samples must be floats or 16-bit integers, not %s"),
                   ggo_data_type_get_name (type));
      return FALSE;
    }
  if (rank < 1 || rank > 2 || (rank == 2 && (shape[1] < 1 || shape[1] > MAX_CHANNELS)))
    {
      g_autofree char *text = ggo_tensor_to_string (samples);

      g_set_error (
          error, GGO_ERROR, GGO_ERROR_SHAPE,
          _ ("Samples must have the shape [n] or [n, channels], with 1 to %d channels, not %s"),
          MAX_CHANNELS, text);
      return FALSE;
    }

  *n_frames = shape[0];
  *n_channels = rank == 2 ? (int) shape[1] : 1;
  return TRUE;
}

GgoSpeechBuffer *
ggo_speech_buffer_new (int sample_rate, int n_channels)
{
  GgoSpeechBuffer *self = g_new0 (GgoSpeechBuffer, 1);

  self->sample_rate = sample_rate;
  self->n_channels = n_channels;
  self->downmix = ggo_downmix_new (sample_rate, n_channels);
  self->detector = ggo_voice_detector_new ();
  self->mixed = g_array_new (FALSE, FALSE, sizeof (float));
  self->samples = g_array_new (FALSE, FALSE, sizeof (float));
  return self;
}

GgoSpeechBuffer *
ggo_speech_buffer_snapshot (GgoSpeechBuffer *self)
{
  GgoSpeechBuffer *copy = g_new0 (GgoSpeechBuffer, 1);

  copy->detector = ggo_voice_detector_copy (self->detector);
  copy->samples = g_array_copy (self->samples);
  copy->start = self->start;
  return copy;
}

void
ggo_speech_buffer_free (GgoSpeechBuffer *self)
{
  g_clear_pointer (&self->downmix, ggo_downmix_free);
  g_clear_pointer (&self->mixed, g_array_unref);
  ggo_voice_detector_free (self->detector);
  g_array_unref (self->samples);
  g_free (self);
}

gint64
ggo_speech_buffer_get_start (GgoSpeechBuffer *self)
{
  return self->start;
}

gint64
ggo_speech_buffer_get_end (GgoSpeechBuffer *self)
{
  return self->start + self->samples->len;
}

static GBytes *
compute (GgoBuilder *b, GgoTensor *tensor, GCancellable *cancellable, GError **error)
{
  tensor = GGO_BUILD (b, evaluate, tensor, cancellable);
  return ggo_builder_check (b, error) ? ggo_tensor_peek_bytes (tensor, NULL, error) : NULL;
}

static gboolean
append (GgoSpeechBuffer *self,
        const float *samples,
        gsize n_samples,
        GCancellable *cancellable,
        GError **error)
{
  for (gsize done = 0; done < n_samples; done += STEP)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      g_array_append_vals (self->samples, samples + done, MIN (STEP, n_samples - done));
      ggo_voice_detector_push (self->detector, samples + done, MIN (STEP, n_samples - done));
    }
  return TRUE;
}

/* Appends all samples that what has been mixed decides. */
static gboolean
resample (GgoSpeechBuffer *self, gboolean is_last, GCancellable *cancellable, GError **error)
{
  gint64 rate = self->sample_rate, length = self->mixed->len;
  gint64 reach = RESAMPLING_REACH * MAX (rate, GGO_SPEECH_RATE) / GGO_SPEECH_RATE + 2;
  gint64 known = self->mixed_start + length - (is_last ? 0 : reach);
  gint64 start = ggo_speech_buffer_get_end (self),
         stop = (known * GGO_SPEECH_RATE + rate - 1) / rate;
  gint64 n_spent = MAX (known - reach - self->mixed_start, 0);
  g_autoptr (GBytes) mixed = NULL, result = NULL;
  g_auto (GgoBuilder) b = { 0 };
  GgoTensor *x;

  if (stop <= start)
    return TRUE;

  mixed = g_bytes_new_static (self->mixed->data, length * sizeof (float));
  x = GGO_BUILD (&b, new_from_bytes, GGO_DATA_TYPE_F32, &length, 1, mixed);
  x = GGO_BUILD (&b, resample_piece, x, self->sample_rate, GGO_SPEECH_RATE, 0, self->mixed_start,
                 start, stop);
  result = compute (&b, x, cancellable, error);
  if (result == NULL)
    return FALSE;

  g_array_remove_range (self->mixed, 0, n_spent);
  self->mixed_start += n_spent;
  return append (self, g_bytes_get_data (result, NULL), stop - start, cancellable, error);
}

/* Takes at most a few seconds, so that no copy is long. */
static gboolean
push_frames (GgoSpeechBuffer *self,
             const float *frames,
             gint64 n_frames,
             GCancellable *cancellable,
             GError **error)
{
  gint64 step = STEP / self->n_channels;
  guint first = self->mixed->len;
  float *mono;

  g_array_set_size (self->mixed, first + n_frames);
  mono = &g_array_index (self->mixed, float, first);
  for (gint64 done = 0; done < n_frames; done += step)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      ggo_downmix_run (self->downmix, frames + done * self->n_channels, MIN (step, n_frames - done),
                       mono + done);
    }

  if (self->sample_rate != GGO_SPEECH_RATE)
    return resample (self, FALSE, cancellable, error);
  if (!append (self, mono, n_frames, cancellable, error))
    return FALSE;
  g_array_set_size (self->mixed, 0);
  return TRUE;
}

gboolean
ggo_speech_buffer_push (GgoSpeechBuffer *self,
                        GgoTensor *samples,
                        GCancellable *cancellable,
                        GError **error)
{
  gint64 step = MIN (8 * self->sample_rate, 16 * STEP), n_frames;
  g_autoptr (GBytes) bytes = NULL;
  g_auto (GgoBuilder) b = { 0 };
  const float *frames;
  gsize size;

  /* With equal rates this only makes F32. The copy is aligned, which borrowed bytes need not be. */
  samples = GGO_BUILD (&b, resample, samples, self->sample_rate, self->sample_rate, 0);
  bytes = compute (&b, GGO_BUILD (&b, contiguous, samples), cancellable, error);
  if (bytes == NULL)
    return FALSE;

  frames = g_bytes_get_data (bytes, &size);
  n_frames = (gint64) (size / sizeof (float)) / self->n_channels;
  for (gint64 done = 0; done < n_frames; done += step)
    if (!push_frames (self, frames + done * self->n_channels, MIN (step, n_frames - done),
                      cancellable, error))
      return FALSE;
  return TRUE;
}

gboolean
ggo_speech_buffer_close (GgoSpeechBuffer *self, GCancellable *cancellable, GError **error)
{
  return self->mixed->len == 0 || resample (self, TRUE, cancellable, error);
}

void
ggo_speech_buffer_drop (GgoSpeechBuffer *self, gint64 position)
{
  position = CLAMP (position, self->start, ggo_speech_buffer_get_end (self));
  g_array_remove_range (self->samples, 0, position - self->start);
  self->start = position;
  ggo_voice_detector_drop (self->detector, position / GGO_VOICE_FRAME);
}

/* Gives 0 for silence. */
static float
find_level (const float *samples, gint64 n, float offset)
{
  const int lowest = -40;
  int counts[80] = { 0 }, n_louder = 0;

  for (gint64 i = 0; i < n; i += SURVEY_STRIDE)
    if (samples[i] != offset)
      counts[MAX (ilogbf (samples[i] - offset) - lowest, 0)]++;
  for (int i = G_N_ELEMENTS (counts) - 1; i > 0; i--)
    if ((n_louder += counts[i]) >= N_LOUD)
      return ldexpf (1, i + lowest);
  return 0;
}

/* The mean, if it is large beside the sound itself, and else 0. */
static float
find_offset (const float *samples, gint64 n)
{
  double limit = 2 * find_level (samples, n, 0), sum = 0, squares = 0, count = 0;

  for (gint64 i = 0; i < n; i += SURVEY_STRIDE)
    {
      double sample = CLAMP (samples[i], -limit, limit);

      sum += sample;
      squares += sample * sample;
      count++;
    }
  return 5 * sum * sum > squares * count ? (float) (sum / count) : 0;
}

/* The whole frames of what is held from @start up to @end. */
static void
find_frames (GgoSpeechBuffer *self, gint64 start, gint64 end, gint64 *first, gint64 *stop)
{
  *first = (MAX (start, self->start) + GGO_VOICE_FRAME - 1) / GGO_VOICE_FRAME;
  *stop = MIN (end / GGO_VOICE_FRAME, ggo_voice_detector_count_frames (self->detector));
}

gboolean
ggo_speech_buffer_find_speech (GgoSpeechBuffer *self,
                               gint64 start,
                               gint64 end,
                               gint64 min_pause,
                               GgoSpeechSpan *span)
{
  gboolean is_found = FALSE;
  gint64 first, stop, n_glides = 0;

  find_frames (self, start, end, &first, &stop);
  for (gint64 i = first; i < stop; i++)
    {
      const GgoVoiceFrame *frame = ggo_voice_detector_get_frame (self->detector, i);
      gint64 position = i * GGO_VOICE_FRAME;

      if (!frame->is_sound)
        continue;
      if (!is_found)
        span->start = position;
      else if (position - span->end >= MAX (min_pause, 1))
        break;

      is_found = TRUE;
      n_glides += frame->glides;
      span->end = position + GGO_VOICE_FRAME;
      span->is_voiced = n_glides >= MIN_GLIDES;
    }
  return is_found;
}

/* Moves @span on to the next one with a voice, and gives its mean energy; or 0 if there is none. */
static float
find_next_voice (GgoSpeechBuffer *self, gint64 end, GgoSpeechSpan *span)
{
  gint64 first, stop;
  float sum = 0;

  do
    if (!ggo_speech_buffer_find_speech (self, span->end, end, 2 * FADE, span))
      return 0;
  while (!span->is_voiced);

  find_frames (self, span->start, span->end, &first, &stop);
  for (gint64 i = first; i < stop; i++)
    sum += ggo_voice_detector_get_frame (self->detector, i)->energy;
  return sum / (float) (stop - first);
}

/* Whisper takes someone who is much further from the microphone for background, and skips them. */
static void
raise_faint_voices (GgoSpeechBuffer *self, gint64 start, gint64 end, float *samples)
{
  float loudest = 0, energy;

  for (GgoSpeechSpan span = { .end = start }; (energy = find_next_voice (self, end, &span)) > 0;)
    loudest = MAX (loudest, energy);

  for (GgoSpeechSpan span = { .end = start }; (energy = find_next_voice (self, end, &span)) > 0;)
    {
      gint64 first = span.start - FADE, stop = span.end + FADE;
      float slope = (sqrtf (RAISED_VOICE * loudest / energy) - 1) / FADE;

      for (gint64 i = MAX (first, start); energy < FAINT_VOICE * loudest && i < MIN (stop, end);
           i++)
        samples[i - start] *= 1 + slope * (float) MIN (MIN (i - first, stop - i), FADE);
    }
}

void
ggo_speech_buffer_read (GgoSpeechBuffer *self, gint64 start, gint64 end, float *samples)
{
  const float *held;
  float offset, level, gain = 1;

  if (end <= start)
    return;

  held = &g_array_index (self->samples, float, start - self->start);
  offset = find_offset (held, end - start);
  level = find_level (held, end - start, offset);
  if (level > 0 && (level < MIN_LEVEL || level > MAX_LEVEL))
    gain = USUAL_LEVEL / level;

  for (gint64 i = 0; i < end - start; i++)
    samples[i] = (held[i] - offset) * gain;
  raise_faint_voices (self, start, end, samples);
  for (gint64 i = 0; i < end - start; i++)
    samples[i] = CLAMP (samples[i], -MAX_SAMPLE, MAX_SAMPLE);
}

static gint64
find_quietest (GgoSpeechBuffer *self, gint64 first, gint64 stop)
{
  float least = INFINITY;
  gint64 found = stop;

  for (gint64 i = first; i + QUIET_MOMENT <= stop; i++)
    {
      float energy = 0;

      for (int j = 0; j < QUIET_MOMENT; j++)
        energy += ggo_voice_detector_get_frame (self->detector, i + j)->energy;
      if (energy <= least)
        {
          least = energy;
          found = i + QUIET_MOMENT / 2;
        }
    }
  return found;
}

gint64
ggo_speech_buffer_find_cut (GgoSpeechBuffer *self, gint64 start, gint64 end)
{
  gint64 first, stop, length = 0, longest = QUIET_MOMENT, cut = -1;

  find_frames (self, start, end, &first, &stop);
  for (gint64 i = first; i < stop; i++)
    {
      length = ggo_voice_detector_get_frame (self->detector, i)->is_sound ? 0 : length + 1;
      if (length >= longest)
        {
          longest = MIN (length, LONG_PAUSE);
          cut = i + 1 - length / 2;
        }
    }

  if (cut < 0)
    cut = find_quietest (self, first, stop);
  return CLAMP (cut * GGO_VOICE_FRAME, start, end);
}
