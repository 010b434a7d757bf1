/* Whisper from one of whisper.cpp's files, or from a folder. */
#include "fuzz.h"

#include <math.h>

#define RATE 16000

/* Where whisper.cpp's header has the number of tokens and the width. */
#define N_TOKENS_OFFSET 4
#define WIDTH_OFFSET 12
#define MAX_TABLE_SIZE (1 << 20)

/* A second with a tone in its middle, which glides as a voice does. */
static GgoTensor *
make_samples (void)
{
  g_autofree double *values = g_new0 (double, RATE);

  for (int i = RATE / 4; i < 3 * RATE / 4; i++)
    for (int harmonic = 1; harmonic < 8; harmonic++)
      values[i] += 0.2 / harmonic * sin (2 * G_PI * harmonic * (100 + 80.0 * i / RATE) * i / RATE);
  return ggo_tensor_new_from_doubles (GGO_DATA_TYPE_F32, (gint64[]){ RATE }, 1, values, RATE, NULL);
}

static void
check_times (GPtrArray *segments, double start, double end)
{
  for (guint i = 0; i < segments->len; i++)
    {
      GgoSpeechSegment *segment = segments->pdata[i];
      g_autoptr (GPtrArray) words = ggo_speech_segment_get_words (segment);

      g_assert_cmpfloat (ggo_speech_segment_get_start (segment), >=, start);
      start = ggo_speech_segment_get_end (segment);
      g_assert_cmpfloat (ggo_speech_segment_get_start (segment), <=, start);
      g_assert_cmpfloat (start, <=, end);
      check_times (words, ggo_speech_segment_get_start (segment), start);
    }
}

static gboolean
transcribe (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GgoModelLoader) loader =
      g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", 1, NULL);
  g_autoptr (GgoSpeechOptions) options =
      g_object_new (GGO_TYPE_SPEECH_OPTIONS, "prompt", "ab", "word-times", TRUE, NULL);
  g_autoptr (GgoTensor) samples = make_samples ();
  GError *error = NULL;
  g_autoptr (GgoSpeechModel) model =
      ggo_model_loader_load_speech_model (loader, cancellable, &error);
  g_autoptr (GgoTranscript) transcript = NULL;
  g_autoptr (GPtrArray) segments = NULL;

  if (model != NULL)
    transcript = ggo_speech_model_transcribe (model, samples, RATE, options, cancellable, &error);
  if (!fuzz_check (transcript != NULL, &error))
    return FALSE;

  g_assert_true (g_utf8_validate (ggo_transcript_get_text (transcript), -1, NULL));
  segments = ggo_transcript_get_segments (transcript);
  check_times (segments, 0, 1);
  return TRUE;
}

/* A file ends with the header of its F16 embeddings, which are left out so that it is short. */
gboolean
fuzz_run_whisper (const char *data, gsize size, GCancellable *cancellable)
{
  g_autoptr (GFile) file = NULL;
  g_autofree char *whole = NULL;
  guint32 n_tokens, width;
  gsize n_added;

  if (size < WIDTH_OFFSET + sizeof width || memcmp (data, "lmgg", 4) != 0)
    return transcribe (fuzz_write_folder ("config.json", data, size), cancellable);

  memcpy (&n_tokens, data + N_TOKENS_OFFSET, sizeof n_tokens);
  memcpy (&width, data + WIDTH_OFFSET, sizeof width);
  n_added = 2 * (gsize) MIN ((guint64) n_tokens * width, MAX_TABLE_SIZE / 2);
  whole = memcpy (g_malloc0 (size + n_added), data, size);

  file = g_file_get_child (fuzz_write_folder ("model.data", whole, size + n_added), "model.data");
  return fuzz_use_weights (file, cancellable) && transcribe (file, cancellable);
}
