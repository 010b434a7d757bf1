/* What happens to a recording before a model hears it: mixing, resampling, and finding speech. The
 * speech is from pocketsphinx-testdata. */
#include "ggml-gobject/core/ops/ggo-tensor-audio.h"
#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"

#include <math.h>
#include <string.h>

#define RATE GGO_SPEECH_RATE
#define SECONDS(seconds) ((gint64) ((seconds) *RATE))
#define LENGTH SECONDS (20)

#define DATA "/usr/share/pocketsphinx/test/data/"
#define BOOK DATA "librivox/sense_and_sensibility_01_austen_64kb-"
#define WAV_HEADER 44

/* Where each clip is put, and when its words begin and end by the loudness of the clean file. */
static const struct
{
  const char *path;
  double position, first, last;
} clips[] = {
  { BOOK "0880.wav", 0, 0.3, 2.7 },
  { DATA "cards/001.wav", 6, 0.2, 0.8 },
  { BOOK "0890.wav", 10, 0.3, 5.0 },
};

typedef enum
{
  WHITE,
  BROWN,
  HUM,
  CLICKS,
  N_NOISES
} Noise;

static float *
new_speech (void)
{
  g_autofree float *samples = g_new0 (float, LENGTH);

  for (gsize c = 0; c < G_N_ELEMENTS (clips); c++)
    {
      g_autofree gint16 *data = NULL;
      gsize size;

      if (!g_file_get_contents (clips[c].path, (char **) &data, &size, NULL))
        {
          g_test_skip ("needs pocketsphinx-testdata");
          return NULL;
        }
      /* The book has an offset, which would click at each end. */
      for (gsize i = WAV_HEADER / 2; i < size / 2; i++)
        samples[SECONDS (clips[c].position) + i] =
            (float) (GINT16_FROM_LE (data[i]) - GINT16_FROM_LE (data[WAV_HEADER / 2])) / 32768;
    }
  return g_steal_pointer (&samples);
}

/* @level is the root mean square, or the height of a click. */
static void
add_noise (float *samples, gint64 start, gint64 end, Noise noise, double level)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  double brown = 0;

  for (gint64 i = start; i < end; i++)
    {
      double white = g_rand_double_range (random, -sqrt (3), sqrt (3));
      double angle = 2 * G_PI * 60 * (double) i / RATE;
      double values[] = {
        [WHITE] = white,
        [BROWN] = brown = 0.98 * brown + 0.2 * white,
        [HUM] = sin (angle) + sin (3 * angle) * 0.8 + sin (7 * angle) * 0.6,
        [CLICKS] = white * exp ((double) -(i % 5003) / 20) + white / 1000,
      };

      samples[i] += (float) (level * values[noise]);
    }
}

static GgoTensor *
new_tensor (const float *frames, gint64 n_frames, int n_channels)
{
  g_autoptr (GBytes) bytes = g_bytes_new (frames, n_frames * n_channels * sizeof (float));

  return ggo_tensor_new_from_bytes (GGO_DATA_TYPE_F32, (gint64[]){ n_frames, n_channels }, 2, bytes,
                                    NULL);
}

static void
push (GgoSpeechBuffer *buffer, const float *frames, gint64 n_frames, int n_channels)
{
  g_autoptr (GgoTensor) tensor = new_tensor (frames, n_frames, n_channels);

  g_assert_true (ggo_speech_buffer_push (buffer, tensor, NULL, NULL));
}

static GgoSpeechBuffer *
new_buffer (const float *frames, gint64 n_frames, int n_channels)
{
  GgoSpeechBuffer *buffer = ggo_speech_buffer_new (RATE, n_channels);

  push (buffer, frames, n_frames, n_channels);
  g_assert_true (ggo_speech_buffer_close (buffer, NULL, NULL));
  return buffer;
}

static float *
read_all (GgoSpeechBuffer *buffer)
{
  float *samples = g_new (float, ggo_speech_buffer_get_end (buffer));

  ggo_speech_buffer_read (buffer, 0, ggo_speech_buffer_get_end (buffer), samples);
  return samples;
}

/* Each clip is one span, which with its margins holds all words, and not much else. */
static void
assert_finds_clips (GgoSpeechBuffer *buffer)
{
  GgoSpeechSpan span = { 0 };

  for (gsize c = 0; c < G_N_ELEMENTS (clips); c++)
    {
      g_assert_true (
          ggo_speech_buffer_find_speech (buffer, span.end, LENGTH, SECONDS (0.6), &span));
      g_test_message ("%.2f to %.2f s", (double) span.start / RATE, (double) span.end / RATE);
      g_assert_cmpfloat_with_epsilon ((double) span.start / RATE,
                                      clips[c].position + clips[c].first - 0.05, 0.3);
      g_assert_cmpfloat_with_epsilon ((double) span.end / RATE,
                                      clips[c].position + clips[c].last + 0.05, 0.3);
      g_assert_true (span.is_voiced);
    }
  g_assert_false (ggo_speech_buffer_find_speech (buffer, span.end, LENGTH, SECONDS (0.6), &span));
}

static void
test_speech_in_noise (void)
{
  for (int i = 0; i < 3 * N_NOISES; i++)
    {
      const double levels[] = { 0, 0.003, 0.02 };
      g_autofree float *samples = new_speech ();
      g_autoptr (GgoSpeechBuffer) buffer = NULL;

      if (samples == NULL)
        return;
      g_test_message ("noise %d at %g", i / 3, levels[i % 3]);
      add_noise (samples, 0, LENGTH, i / 3, levels[i % 3]);
      buffer = new_buffer (samples, LENGTH, 1);
      assert_finds_clips (buffer);
    }
}

static void
test_noise_is_no_speech (void)
{
  for (Noise noise = 0; noise < N_NOISES; noise++)
    {
      g_autofree float *samples = g_new0 (float, LENGTH);
      g_autoptr (GgoSpeechBuffer) buffer = NULL;
      GgoSpeechSpan span;

      add_noise (samples, SECONDS (3.33), SECONDS (17.05), noise, 0.3);
      buffer = new_buffer (samples, LENGTH, 1);
      g_test_message ("noise %d", noise);
      g_assert_false (ggo_speech_buffer_find_speech (buffer, 0, LENGTH, 0, &span));
    }
}

static void
test_bursts_have_no_voice (void)
{
  for (Noise noise = WHITE; noise <= HUM; noise++)
    {
      g_autofree float *samples = g_new0 (float, LENGTH);
      g_autoptr (GgoSpeechBuffer) buffer = NULL;
      GgoSpeechSpan span;

      add_noise (samples, SECONDS (3), SECONDS (4), noise, 0.3);
      buffer = new_buffer (samples, SECONDS (8), 1);
      g_test_message ("noise %d", noise);
      g_assert_true (ggo_speech_buffer_find_speech (buffer, 0, LENGTH, RATE, &span));
      g_assert_false (span.is_voiced);
    }
}

static double
measure_gain (const float *samples, const float *original)
{
  double product = 0, squares = 0, original_squares = 0;

  for (gint64 i = 0; i < LENGTH; i++)
    {
      product += samples[i] * original[i];
      squares += samples[i] * samples[i];
      original_squares += original[i] * original[i];
    }
  g_assert_cmpfloat (product / sqrt (squares * original_squares), >, 0.98);
  return product / original_squares;
}

static void
test_faulty_recordings (void)
{
  const struct
  {
    float left, right, offset;
  } faults[] = {
    { 1, -1, 0 },        { 1, -0.8f, 0.3f },  { 0, 2, 0 },
    { 1e-4f, 1e-4f, 0 }, { 32768, 32768, 0 }, { 0.01f, 0.01f, -0.5f },
  };
  g_autofree float *speech = new_speech (), *frames = g_new (float, 2 * LENGTH);

  for (gsize f = 0; speech != NULL && f < G_N_ELEMENTS (faults); f++)
    {
      g_autoptr (GgoSpeechBuffer) buffer = NULL;
      g_autofree float *samples = NULL;

      for (gint64 i = 0; i < LENGTH; i++)
        {
          frames[2 * i] = faults[f].left * speech[i] + faults[f].offset;
          frames[2 * i + 1] = faults[f].right * speech[i] + faults[f].offset;
        }
      frames[2 * SECONDS (1)] = NAN;
      frames[2 * SECONDS (11) + 1] = -INFINITY;

      g_test_message ("fault %zu", f);
      buffer = new_buffer (frames, LENGTH, 2);
      assert_finds_clips (buffer);
      samples = read_all (buffer);
      g_assert_cmpfloat_with_epsilon (log2 (measure_gain (samples, speech)), 0, 2.1);
    }
}

static void
test_ordinary_recording_stays (void)
{
  g_autofree float *speech = new_speech (), *samples = NULL;
  g_autoptr (GgoSpeechBuffer) buffer = NULL;

  if (speech == NULL)
    return;
  buffer = new_buffer (speech, LENGTH, 1);
  samples = read_all (buffer);
  g_assert_cmpmem (samples, LENGTH * sizeof (float), speech, LENGTH * sizeof (float));
  g_assert_cmpfloat_with_epsilon (
      (double) ggo_speech_buffer_find_cut (buffer, 0, SECONDS (13)) / RATE, 8.6, 0.4);
}

static GBytes *
resample (const float *samples, gint64 n, int from, int to)
{
  g_autoptr (GgoTensor) x = new_tensor (samples, n, 1);
  g_autoptr (GgoTensor) y = ggo_tensor_resample (x, from, to, 0, NULL);

  return ggo_tensor_get_bytes (y, NULL);
}

static void
test_pieces_change_nothing (gconstpointer data)
{
  int rate = GPOINTER_TO_INT (data);
  g_autofree float *speech = new_speech (), *samples = NULL;
  g_autoptr (GgoSpeechBuffer) buffer = ggo_speech_buffer_new (rate, 1);
  g_autoptr (GBytes) recording = NULL, expected = NULL;
  gint64 n_frames = LENGTH * rate / RATE;
  const float *frames;

  if (speech == NULL)
    return;
  add_noise (speech, 0, LENGTH, WHITE, 0.003);
  recording = resample (speech, LENGTH, RATE, rate);
  frames = g_bytes_get_data (recording, NULL);
  expected = resample (frames, n_frames, rate, RATE);

  for (gint64 done = 0, n = 0; done < n_frames; done += n, n = MIN (n * 9 / 8 + 1, n_frames - done))
    push (buffer, frames + done, n, 1);
  g_assert_true (ggo_speech_buffer_close (buffer, NULL, NULL));

  g_assert_cmpint (ggo_speech_buffer_get_end (buffer), ==, LENGTH);
  samples = read_all (buffer);
  g_assert_cmpmem (samples, LENGTH * sizeof (float), g_bytes_get_data (expected, NULL),
                   g_bytes_get_size (expected));
  assert_finds_clips (buffer);
}

static void
test_dropping_changes_nothing (void)
{
  g_autofree float *speech = new_speech ();
  g_autoptr (GgoSpeechBuffer) whole = NULL, live = ggo_speech_buffer_new (RATE, 1);
  const gint64 step = SECONDS (0.25), delay = SECONDS (2.5);

  if (speech == NULL)
    return;
  add_noise (speech, 0, LENGTH, BROWN, 0.02);
  whole = new_buffer (speech, LENGTH, 1);

  for (gint64 end = step; end <= LENGTH; end += step)
    {
      GgoSpeechSpan expected = { 0 }, found = { 0 };

      push (live, speech + end - step, step, 1);
      ggo_speech_buffer_find_speech (whole, end - delay - step, end - delay, 0, &expected);
      ggo_speech_buffer_find_speech (live, end - delay - step, end - delay, 0, &found);
      g_assert_cmpint (found.start, ==, expected.start);
      g_assert_cmpint (found.end, ==, expected.end);
      ggo_speech_buffer_drop (live, end - delay);
    }
  g_assert_cmpint (ggo_speech_buffer_get_start (live), ==, LENGTH - delay);
}

static void
test_empty (void)
{
  g_autoptr (GgoSpeechBuffer) buffer = ggo_speech_buffer_new (44100, 2);
  GgoSpeechSpan span;

  push (buffer, NULL, 0, 2);
  g_assert_true (ggo_speech_buffer_close (buffer, NULL, NULL));
  ggo_speech_buffer_drop (buffer, RATE);
  g_assert_cmpint (ggo_speech_buffer_get_end (buffer), ==, 0);
  g_assert_false (ggo_speech_buffer_find_speech (buffer, 0, RATE, 0, &span));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/speech-buffer/speech-in-noise", test_speech_in_noise);
  g_test_add_func ("/speech-buffer/noise-is-no-speech", test_noise_is_no_speech);
  g_test_add_func ("/speech-buffer/bursts-have-no-voice", test_bursts_have_no_voice);
  g_test_add_func ("/speech-buffer/faulty-recordings", test_faulty_recordings);
  g_test_add_func ("/speech-buffer/ordinary-recording-stays", test_ordinary_recording_stays);
  g_test_add_data_func ("/speech-buffer/pieces/44100", GINT_TO_POINTER (44100),
                        test_pieces_change_nothing);
  g_test_add_data_func ("/speech-buffer/pieces/8000", GINT_TO_POINTER (8000),
                        test_pieces_change_nothing);
  g_test_add_func ("/speech-buffer/dropping-changes-nothing", test_dropping_changes_nothing);
  g_test_add_func ("/speech-buffer/empty", test_empty);
  return g_test_run ();
}
