/* The workloads that read or hear the recordings of models.py. */
#include "soak.h"

#define WAV_HEADER_SIZE 44
#define N_PIECES 6
#define PIECE_INTERVAL_US 2000

#define RATE 8000

static GFile *files[N_VARIANTS];
static GgoTensor *recordings[N_VARIANTS];
static GgoSpeechOptions *options;

/* Without AudioFile, which a build may lack. */
static GgoTensor *
read_samples (GFile *file)
{
  g_autoptr (GBytes) all = MUST (g_file_load_bytes, file, NULL, NULL);
  gsize size = g_bytes_get_size (all) - WAV_HEADER_SIZE;
  g_autoptr (GBytes) data = g_bytes_new_from_bytes (all, WAV_HEADER_SIZE, size);

  return MUST (ggo_tensor_new_from_bytes, GGO_DATA_TYPE_I16, &(gint64){ (gint64) size / 2 }, 1,
               data);
}

void
speech_set_up (void)
{
  options = g_object_new (GGO_TYPE_SPEECH_OPTIONS, "word-times", TRUE, NULL);
  for (int i = 0; i < N_VARIANTS; i++)
    {
      g_autofree char *name = g_strdup_printf ("voice-%d.wav", i);

      files[i] = file_new (name);
      recordings[i] = read_samples (files[i]);
    }
}

void
speech_tear_down (void)
{
  g_object_unref (options);
  for (int i = 0; i < N_VARIANTS; i++)
    {
      g_object_unref (files[i]);
      g_object_unref (recordings[i]);
    }
}

static void
describe_segments (GString *text, GPtrArray *segments)
{
  g_autoptr (GPtrArray) owned = segments;

  g_assert_cmpuint (owned->len, >, 0);
  for (guint i = 0; i < owned->len; i++)
    {
      GgoSpeechSegment *segment = owned->pdata[i];

      g_string_append_printf (text, "%a %a %a %s\n", ggo_speech_segment_get_start (segment),
                              ggo_speech_segment_get_end (segment),
                              ggo_speech_segment_get_probability (segment),
                              ggo_speech_segment_get_text (segment));
    }
}

static GBytes *
transcript_to_bytes (GgoTranscript *transcript)
{
  g_autoptr (GgoTranscript) owned = transcript;
  g_autoptr (GPtrArray) segments = NULL;
  GString *text;

  if (owned == NULL)
    return NULL;

  text = g_string_new (NULL);
  segments = ggo_transcript_get_segments (owned);
  describe_segments (text, g_ptr_array_ref (segments));
  describe_segments (text, ggo_speech_segment_get_words (segments->pdata[0]));
  return g_string_free_to_bytes (text);
}

static GObject *
create_model (const Settings *settings)
{
  g_autoptr (GgoModelLoader) loader = loader_new ("whisper", settings);

  return G_OBJECT (MUST (ggo_model_loader_load_speech_model, loader, NULL));
}

DEFINE_CALLS (samples,
              ggo_speech_model_transcribe,
              transcript_to_bytes,
              recordings[variant],
              RATE,
              options)
DEFINE_CALLS (file, ggo_speech_model_transcribe_file, transcript_to_bytes, files[variant], options)

static GObject *
create_dictation (const Settings *settings)
{
  return G_OBJECT (
      MUST (ggo_dictation_new, get_model ("whisper", settings->backend), RATE, 1, options));
}

static gpointer
speak (gpointer data)
{
  g_autoptr (GgoDictation) dictation = data;
  GgoTensor *samples = g_object_get_data (data, "samples");
  gint64 n = ggo_tensor_get_n_elements (samples);

  for (int i = 0; i < N_PIECES; i++)
    {
      g_autoptr (GgoTensor) piece =
          MUST (ggo_tensor_slice, samples, 0, n * i / N_PIECES, n * (i + 1) / N_PIECES, 1);

      ggo_dictation_push (dictation, piece, &unexpected);
      g_assert_no_error (unexpected);
      g_usleep (PIECE_INTERVAL_US);
    }
  ggo_dictation_close (dictation);
  return NULL;
}

/* Like a microphone's, the thread goes on whether or not anybody listens. */
static GgoDictation *
start_speaking (GObject *dictation, int variant)
{
  g_object_set_data_full (dictation, "samples", g_object_ref (recordings[variant]), g_object_unref);
  g_thread_unref (g_thread_new ("speaker", speak, g_object_ref (dictation)));
  return GGO_DICTATION (dictation);
}

/* A segment's end depends on how much silence had come when it was heard. The model's input does
 * not, since it is padded with the same zeros. */
static GBytes *
dictated_to_bytes (GgoTranscript *transcript)
{
  g_autoptr (GgoTranscript) owned = transcript;
  g_autoptr (GPtrArray) segments = NULL;
  char *text;

  if (owned == NULL)
    return NULL;

  segments = ggo_transcript_get_segments (owned);
  g_assert_cmpuint (segments->len, ==, 1);
  text = g_strdup_printf ("%a %a %s", ggo_transcript_get_duration (owned),
                          ggo_speech_segment_get_probability (segments->pdata[0]),
                          ggo_transcript_get_text (owned));
  return g_bytes_new_take (text, strlen (text));
}

static GBytes *
run_listen (GObject *self, int variant, GCancellable *cancellable, GError **error)
{
  return dictated_to_bytes (
      ggo_dictation_listen (start_speaking (self, variant), cancellable, error));
}

static void
start_listen (GObject *self,
              int variant,
              GCancellable *cancellable,
              GAsyncReadyCallback done,
              gpointer data)
{
  ggo_dictation_listen_async (start_speaking (self, variant), cancellable, done, data);
}

static GBytes *
finish_listen (GObject *self, GAsyncResult *result, GError **error)
{
  return dictated_to_bytes (ggo_dictation_listen_finish (GGO_DICTATION (self), result, error));
}

static GObject *
create_file (const Settings *settings)
{
  return G_OBJECT (g_file_dup (files[0]));
}

static GObject *
create_audio_file (const Settings *settings)
{
  return G_OBJECT (MUST (ggo_audio_file_open, files[0], NULL));
}

static GBytes *
audio_file_to_bytes (GgoAudioFile *audio)
{
  g_autoptr (GgoAudioFile) owned = audio;

  return owned != NULL ? tensor_to_bytes (MUST (ggo_audio_file_read, owned, -1, NULL)) : NULL;
}

#define ggo_audio_file_open_finish(self, ...) ggo_audio_file_open_finish (__VA_ARGS__)
DEFINE_CALLS (open, ggo_audio_file_open, audio_file_to_bytes)
DEFINE_CALLS (read, ggo_audio_file_read, tensor_to_bytes, (gint64) variant *RATE / 2 - 1)

#define HEARS (TRAIT_CPU_ONLY | TRAIT_RARE)
#define READS (TRAIT_CPU_ONLY | TRAIT_READS_SOUND)

const Workload speech_workloads[] = {
  { "transcribing", SCOPE_PROCESS, create_model, CALLS (samples), HEARS },
  { "transcribing a file", SCOPE_PROCESS, create_model, CALLS (file), HEARS | TRAIT_READS_SOUND },
  { "dictation", SCOPE_CALL, create_dictation, CALLS (listen), HEARS },
  { "opening a sound file", SCOPE_CALL, create_file, CALLS (open), READS | TRAIT_ONE_VARIANT },
  { "reading a sound file", SCOPE_CALL, create_audio_file, CALLS (read), READS | TRAIT_LASTING },
  { NULL },
};
