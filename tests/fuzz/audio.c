/* An audio file, through the reader and on to the search for speech. */
#include "fuzz.h"

#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"

#include <math.h>

/* A few bytes can decode to hours. */
#define MAX_PIECES 12
#define PIECE_SAMPLES 9001

static void
use_speech (GgoSpeechBuffer *buffer)
{
  gint64 start = ggo_speech_buffer_get_start (buffer), end = ggo_speech_buffer_get_end (buffer);
  g_autofree float *samples = g_new (float, end - start);
  GgoSpeechSpan span;

  ggo_speech_buffer_read (buffer, start, end, samples);
  for (gint64 i = 0; i < end - start; i++)
    g_assert (isfinite (samples[i]));

  if (ggo_speech_buffer_find_speech (buffer, start, end, 0, &span))
    g_assert (start <= span.start && span.start < span.end && span.end <= end);
  ggo_speech_buffer_drop (buffer, ggo_speech_buffer_find_cut (buffer, start, end));
}

/* The library is linked into this program, so it does not find the module beside itself. */
static GgoAudioFile *
open_audio (GFile *path, GCancellable *cancellable, GError **error)
{
  if (!ggo_audio_file_is_supported ())
    {
      g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
      g_autofree char *folder =
          g_canonicalize_filename ("../../../ggml-gobject/formats/audio/module", program);

      g_setenv ("GGML_GOBJECT_BACKEND_DIR", folder, TRUE);
      g_assert_true (ggo_audio_file_is_supported ());
    }
  return ggo_audio_file_open (path, cancellable, error);
}

gboolean
fuzz_run_audio (const char *data, gsize size, GCancellable *cancellable)
{
  g_autoptr (GFile) path =
      g_file_get_child (fuzz_write_folder ("model.data", data, size), "model.data");
  GError *error = NULL;
  g_autoptr (GgoAudioFile) file = open_audio (path, cancellable, &error);
  g_autoptr (GgoSpeechBuffer) buffer = NULL;
  int rate, n_channels;

  if (!fuzz_check (file != NULL, &error))
    return FALSE;
  rate = ggo_audio_file_get_sample_rate (file);
  n_channels = ggo_audio_file_get_n_channels (file);
  if (!fuzz_check (ggo_speech_check_format (rate, n_channels, &error), &error))
    return FALSE;

  buffer = ggo_speech_buffer_new (rate, n_channels);
  for (int i = 0; i < MAX_PIECES; i++)
    {
      g_autoptr (GgoTensor) piece =
          ggo_audio_file_read (file, PIECE_SAMPLES / n_channels, cancellable, &error);

      if (!fuzz_check (piece != NULL && ggo_speech_buffer_push (buffer, piece, cancellable, &error),
                       &error))
        return FALSE;
      if (ggo_tensor_get_n_elements (piece) == 0)
        break;
      use_speech (buffer);
    }
  return fuzz_check (ggo_speech_buffer_close (buffer, cancellable, &error), &error);
}
