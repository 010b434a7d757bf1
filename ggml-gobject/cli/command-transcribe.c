#include "ggml-gobject/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORD_JOINER "\u2060"

typedef struct
{
  const char *name;
  void (*print) (GgoSpeechSegment *segment); /* as each is found */
  const char *header;
} Format;

static char *format_name;
static char *language;
static char *prompt;
static gboolean translates;
static gboolean wants_word_times;

static const GOptionEntry options[] = {
  { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "Print text (default), srt, vtt or json",
    "FORMAT" },
  { "language", 'l', 0, G_OPTION_ARG_FILENAME, &language,
    "The spoken language, such as de (default: detect it)", "CODE" },
  { "translate", 0, 0, G_OPTION_ARG_NONE, &translates, "Translate into English", NULL },
  { "prompt", 0, 0, G_OPTION_ARG_FILENAME, &prompt, "Text whose names and style to follow",
    "TEXT" },
  { "word-times", 0, 0, G_OPTION_ARG_NONE, &wants_word_times, "Give the time of each word in JSON",
    NULL },
  G_OPTION_ENTRY_NULL,
};

/* On one line, since an empty one would end a cue. */
static GString *
flatten (GgoSpeechSegment *segment)
{
  g_autofree char *text = g_strdup (ggo_speech_segment_get_text (segment));

  return g_string_new (g_strdelimit (text, "\r\n", ' '));
}

static void
print_line (GgoSpeechSegment *segment)
{
  g_autoptr (GString) text = flatten (segment);

  cli_print ("%s\n", text->str);
}

static void
print_time (long long ms, char decimal_mark)
{
  cli_print ("%02lld:%02lld:%02lld%c%03lld", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
             decimal_mark, ms % 1000);
}

static void
print_cue (GgoSpeechSegment *segment, char decimal_mark, const char *text)
{
  long long start = llround (1000 * ggo_speech_segment_get_start (segment));
  long long end = llround (1000 * ggo_speech_segment_get_end (segment));

  print_time (start, decimal_mark);
  cli_write (" --> ");
  print_time (MAX (end, start + 1), decimal_mark);
  cli_print ("\n%s\n\n", text);
}

/* SRT has no escapes, so an invisible character breaks up what players would take for markup. */
static void
print_srt_cue (GgoSpeechSegment *segment)
{
  static guint n_cues;
  g_autoptr (GString) text = flatten (segment);

  g_string_replace (text, "<", "<" WORD_JOINER, 0);
  g_string_replace (text, "{", "{" WORD_JOINER, 0);
  g_string_replace (text, "-->", "--" WORD_JOINER ">", 0);
  cli_print ("%u\n", ++n_cues);
  print_cue (segment, ',', text->str);
}

static void
print_vtt_cue (GgoSpeechSegment *segment)
{
  g_autoptr (GString) text = flatten (segment);

  g_string_replace (text, "&", "&amp;", 0);
  g_string_replace (text, "<", "&lt;", 0);
  g_string_replace (text, ">", "&gt;", 0);
  print_cue (segment, '.', text->str);
}

static const Format formats[] = {
  { "text", print_line, "" },
  { "srt", print_srt_cue, "" },
  { "vtt", print_vtt_cue, "WEBVTT\n\n" },
  { "json", NULL, "" },
};

/* Leaves the object open. */
static void
open_json_segment (GgoSpeechSegment *segment)
{
  cli_json_open (NULL, '{');
  cli_json_double ("start", round (1000 * ggo_speech_segment_get_start (segment)) / 1000);
  cli_json_double ("end", round (1000 * ggo_speech_segment_get_end (segment)) / 1000);
  cli_json_string ("text", ggo_speech_segment_get_text (segment));
  cli_json_double ("probability", (float) ggo_speech_segment_get_probability (segment));
}

static void
print_json_words (GgoSpeechSegment *segment)
{
  g_autoptr (GPtrArray) words = ggo_speech_segment_get_words (segment);

  cli_json_open ("words", '[');
  for (guint i = 0; i < words->len; i++)
    {
      open_json_segment (words->pdata[i]);
      cli_json_close ('}');
    }
  cli_json_close (']');
}

static void
print_json (GgoTranscript *transcript)
{
  g_autoptr (GPtrArray) segments = ggo_transcript_get_segments (transcript);

  cli_json_open (NULL, '{');
  cli_json_string ("text", ggo_transcript_get_text (transcript));
  cli_json_string ("language", ggo_transcript_get_language (transcript));
  cli_json_double ("duration", ggo_transcript_get_duration (transcript));
  cli_json_open ("segments", '[');
  for (guint i = 0; i < segments->len; i++)
    {
      open_json_segment (segments->pdata[i]);
      if (wants_word_times)
        print_json_words (segments->pdata[i]);
      cli_json_close ('}');
    }
  cli_json_close (']');
  cli_json_close ('}');
}

static const Format *
choose_format (GError **error)
{
  const char *name = format_name != NULL ? format_name : cli_wants_json ? "json" : "text";
  const Format *format = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strcasecmp (name, formats[i].name) == 0)
      format = &formats[i];

  if (format == NULL)
    cli_fail (error, CLI_USAGE, "--format must be text, srt, vtt or json");
  else if (format->print != NULL && cli_wants_json)
    cli_fail (error, CLI_USAGE, "--json does not go with --format %s", format->name);
  else if (format->print != NULL && wants_word_times)
    cli_fail (error, CLI_USAGE, "Only JSON has room for --word-times");
  else
    return format;
  return NULL;
}

/* As late as can be, so that a refused option leaves no output. */
static void
print_header (const Format *format)
{
  static gboolean is_printed;

  if (!is_printed)
    cli_write (format->header);
  is_printed = TRUE;
}

static void
show_segment (GgoSpeechModel *model, GgoSpeechSegment *segment, const Format *format)
{
  print_header (format);
  format->print (segment);
  cli_flush ();
}

static GgoSpeechModel *
load_model (const char *argument, GError **error)
{
  g_autoptr (GFile) file = cli_locate (argument, error);
  g_autoptr (GgoModelLoader) loader = file != NULL ? cli_loader_new (file, error) : NULL;

  return loader != NULL ? ggo_model_loader_load_speech_model (loader, cli_cancellable, error)
                        : NULL;
}

static gboolean
transcribe (const char *model_name, GFile *audio, const Format *format, GError **error)
{
  g_autoptr (GgoSpeechOptions) speech_options =
      g_object_new (GGO_TYPE_SPEECH_OPTIONS, "language", language, "prompt", prompt, "word-times",
                    wants_word_times, NULL);
  /* A wrong file is refused before the model is downloaded. */
  g_autoptr (GgoAudioFile) checked = ggo_audio_file_open (audio, cli_cancellable, error);
  g_autoptr (GgoSpeechModel) model = checked != NULL ? load_model (model_name, error) : NULL;
  g_autoptr (GgoTranscript) transcript = NULL;

  if (model == NULL)
    return FALSE;

  /* Otherwise the model's files decide. */
  if (translates)
    g_object_set (speech_options, "translate", TRUE, NULL);

  cli_progress_follow (model, "Transcribing");
  if (format->print != NULL)
    g_signal_connect (model, "segment", G_CALLBACK (show_segment), (gpointer) format);
  transcript =
      ggo_speech_model_transcribe_file (model, audio, speech_options, cli_cancellable, error);
  if (transcript == NULL)
    return FALSE;

  print_header (format);
  if (format->print == NULL)
    print_json (transcript);
  return TRUE;
}

static void
rename_in_error (GError *error, GFile *file, const char *name)
{
  g_autofree char *old_name = g_file_get_parse_name (file);
  GString *message = g_string_new (error->message);

  g_string_replace (message, old_name, name, 0);
  g_free (error->message);
  error->message = g_string_free (message, FALSE);
}

/* Decoders seek, so what comes through a pipe goes to a temporary file. */
static gboolean
transcribe_pipe (const char *model_name,
                 int fd,
                 const char *name,
                 const Format *format,
                 GError **error)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (fd, fd != STDIN_FILENO);
  g_autoptr (GFileIOStream) stream = NULL;
  g_autoptr (GFile) copy = g_file_new_tmp (CLI_NAME "-audio-XXXXXX", &stream, error);
  gboolean is_done;

  if (copy == NULL)
    return FALSE;

  is_done = g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (stream)), input,
                                    G_OUTPUT_STREAM_SPLICE_NONE, cli_cancellable, error) >= 0 &&
            transcribe (model_name, copy, format, error);
  if (!is_done)
    rename_in_error (*error, copy, name);
  g_file_delete (copy, NULL, NULL);
  return is_done;
}

static gboolean
transcribe_path (const char *model_name, const char *path, const Format *format, GError **error)
{
  g_autoptr (GFile) audio = g_file_new_for_path (path);
  g_autofree char *name = g_filename_display_name (path);
  struct stat status;
  int fd;

  if (stat (path, &status) != 0 || !S_ISFIFO (status.st_mode))
    return transcribe (model_name, audio, format, error);

  /* The wait for a writer is then a poll, which Ctrl-C ends. */
  fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return cli_fail (error, CLI_IO, "%s: %s", name, g_strerror (errno));
  return transcribe_pipe (model_name, fd, name, format, error);
}

static gboolean
run (char **arguments, GError **error)
{
  const Format *format = choose_format (error);

  if (format == NULL || !cli_decode (&language, error) || !cli_decode (&prompt, error))
    return FALSE;
  if (arguments[1] != NULL && !g_str_equal (arguments[1], "-"))
    return transcribe_path (arguments[0], arguments[1], format, error);
  if (isatty (STDIN_FILENO))
    return cli_fail (error, CLI_USAGE, "Name a model and then an audio file, or pipe the audio in");
  return transcribe_pipe (arguments[0], STDIN_FILENO, "standard input", format, error);
}

const CliCommand cli_transcribe = {
  .name = "transcribe",
  .arguments = "MODEL [AUDIO]",
  .summary = "Turn speech into text or subtitles",
  .details = "AUDIO is a WAV, FLAC, Ogg or MP3 file; without it, standard input is. Text and\n"
             "subtitles are printed as they are found.\n\n"
             "  " CLI_NAME " transcribe hf:openai/whisper-base talk.mp3 --format srt > talk.srt",
  .min_arguments = 1,
  .max_arguments = 2,
  .options = { options, cli_model_options },
  .run = run,
};
