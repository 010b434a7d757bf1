#include "ggml-gobject/models/speech/ggo-whisper-config-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"
#include "ggml-gobject/models/speech/ggo-recognizer-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-private.h"

#include <math.h>

#define GENERATION_FILE "generation_config.json"
#define PREPROCESSOR_FILE "preprocessor_config.json"

/* GGUF has no keys for these settings, so they are kept as the text of that file. */
#define GENERATION_KEY "generation_config"
#define MAX_FILE_SIZE (1 << 20)

#define MAX_LANGUAGES 1024

typedef struct
{
  GgoWhisperConfig *config;
  GgoCheckpoint *checkpoint;
  GgoTokenizer *tokenizer;
  const GgoWhisperSizes *sizes;
  const GgoJson *root;
} Reader;

/* NULL if it is missing or null. */
static const GgoJson *
get (const Reader *reader, const char *key)
{
  const GgoJson *value = ggo_json_get (reader->root, key);

  return ggo_json_type (value) != GGO_JSON_NULL ? value : NULL;
}

static void
refuse (const Reader *reader, const char *key)
{
  ggo_checkpoint_fail (
      reader->checkpoint, GGO_ERROR_UNSUPPORTED,
      _ ("The generation setting “%s” has a value that is not supported for Whisper"), key);
}

static gint32
find_token (const Reader *reader, const char *spelling)
{
  gint32 id = ggo_tokenizer_token_to_id (reader->tokenizer, spelling);

  if (id < 0)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_MALFORMED,
                         _ ("The tokenizer lacks “%s”, which Whisper needs"), spelling);
  return id;
}

static void
read_tokens (const Reader *reader)
{
  GgoWhisperTokens *tokens = &reader->config->tokens;

  tokens->end = find_token (reader, "<|endoftext|>");
  tokens->start = find_token (reader, "<|startoftranscript|>");
  tokens->first_language = tokens->start + 1;
  tokens->translate = find_token (reader, "<|translate|>");
  tokens->transcribe = find_token (reader, "<|transcribe|>");
  tokens->previous = find_token (reader, "<|startofprev|>");
  tokens->first_time = find_token (reader, "<|notimestamps|>") + 1;
  tokens->no_speech = tokens->first_time - 2; /* which has two spellings */

  if (tokens->end <= 0 || tokens->start <= tokens->end ||
      tokens->translate <= tokens->first_language ||
      tokens->translate - tokens->first_language > MAX_LANGUAGES ||
      MAX (tokens->translate, MAX (tokens->transcribe, tokens->previous)) >= tokens->first_time ||
      tokens->first_time + GGO_WHISPER_N_POSITIONS >= reader->sizes->n_tokens)
    ggo_checkpoint_fail (
        reader->checkpoint, GGO_ERROR_MALFORMED,
        _ ("The tokenizer's special tokens do not fit a Whisper of %" PRId64 " tokens"),
        reader->sizes->n_tokens);
}

/* Fine-tuning sometimes pairs a model with the files of another, whose ids are shifted by one. */
static void
check_id (const Reader *reader, const char *key, const GgoJson *value, gint32 id)
{
  if (ggo_json_type (value) == GGO_JSON_ARRAY && ggo_json_length (value) == 1)
    value = ggo_json_at (value, 0);
  if (value != NULL && ggo_json_to_int (value, -1) != id)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_MALFORMED,
                         _ ("The generation setting “%s” does not agree with the tokenizer"), key);
}

static void
check_ids (const Reader *reader)
{
  const GgoWhisperTokens *tokens = &reader->config->tokens;
  const GgoJson *languages = get (reader, "lang_to_id"), *tasks = get (reader, "task_to_id");
  const struct
  {
    const char *key;
    gint32 id;
  } ids[] = {
    { "eos_token_id", tokens->end },
    { "decoder_start_token_id", tokens->start },
    { "prev_sot_token_id", tokens->previous },
    { "no_timestamps_token_id", tokens->first_time - 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    check_id (reader, ids[i].key, get (reader, ids[i].key), ids[i].id);
  check_id (reader, "task_to_id", ggo_json_get (tasks, "translate"), tokens->translate);
  check_id (reader, "task_to_id", ggo_json_get (tasks, "transcribe"), tokens->transcribe);
  for (gsize i = 0; i < ggo_json_length (languages) && reader->checkpoint->error == NULL; i++)
    check_id (reader, "lang_to_id", ggo_json_at (languages, i),
              ggo_tokenizer_token_to_id (reader->tokenizer,
                                         ggo_json_to_string (ggo_json_key_at (languages, i), "")));
}

static gboolean
read_flag (const Reader *reader, const char *key, gboolean fallback)
{
  if (get (reader, key) != NULL && ggo_json_type (get (reader, key)) != GGO_JSON_BOOLEAN)
    refuse (reader, key);
  return ggo_json_to_boolean (get (reader, key), fallback);
}

static double
read_number (const Reader *reader, const char *key, double minimum, double fallback)
{
  double number =
      get (reader, key) != NULL ? ggo_json_to_double (get (reader, key), NAN) : fallback;

  if (number >= minimum)
    return number;
  refuse (reader, key);
  return fallback;
}

static void
list_languages (const Reader *reader)
{
  GgoWhisperConfig *config = reader->config;

  config->is_multilingual =
      read_flag (reader, "is_multilingual", reader->sizes->n_tokens != GGO_WHISPER_ENGLISH_TOKENS);
  config->n_languages =
      config->is_multilingual ? config->tokens.translate - config->tokens.first_language : 1;
  config->languages = g_new0 (const char *, (gsize) config->n_languages + 1);

  for (int i = 0; i < config->n_languages; i++)
    {
      g_autofree char *token =
          ggo_tokenizer_id_to_token (reader->tokenizer, config->tokens.first_language + i, NULL);
      g_autofree char *code = token != NULL && g_pattern_match_simple ("<|?*|>", token)
                                  ? g_strndup (token + 2, strlen (token) - 4)
                                  : g_strdup ("");

      config->languages[i] = g_intern_string (config->is_multilingual ? code : "en");
    }
}

/* The old way to name a language and a task: [[1, id], [2, id]], where an id may be null. */
static void
read_forced_ids (const Reader *reader)
{
  const GgoJson *forced = get (reader, "forced_decoder_ids");
  GgoWhisperConfig *config = reader->config;

  if (forced == NULL)
    forced = ggo_checkpoint_get_json (reader->checkpoint, "forced_decoder_ids");

  for (gsize i = 0; i < ggo_json_length (forced); i++)
    {
      const GgoJson *value = ggo_json_at (ggo_json_at (forced, i), 1);
      gint64 id = ggo_json_to_int (value, -1);

      if (id >= config->tokens.first_language && id < config->tokens.translate)
        config->language = config->is_multilingual ? (int) id - config->tokens.first_language : 0;
      else if (id == config->tokens.translate)
        config->translates = TRUE;
      else if (ggo_json_type (value) != GGO_JSON_NULL && id != config->tokens.transcribe &&
               id != config->tokens.first_time - 1)
        refuse (reader, "forced_decoder_ids");
    }
}

/* They may have come from config.json, whose text GGUF does not have. */
static void
keep_forced_ids (const Reader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  GgoWhisperConfig *config = reader->config;
  gint64 number = ggo_checkpoint_get_count (checkpoint, NULL, "language", config->language + 1);

  if (number > config->n_languages || (number == 0 && !config->is_multilingual))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, NULL, "language",
                           _ ("is out of range"));
  config->language = (int) number - 1;
  config->translates =
      ggo_checkpoint_get_boolean (checkpoint, NULL, "translate", config->translates);
}

static void
read_task (const Reader *reader)
{
  const GgoJson *language = get (reader, "language"), *task = get (reader, "task");
  GgoWhisperConfig *config = reader->config;

  config->language = config->is_multilingual ? -1 : 0;
  if (language == NULL && task == NULL)
    {
      read_forced_ids (reader);
      keep_forced_ids (reader);
    }

  if (language != NULL)
    {
      config->language =
          ggo_whisper_config_find_language (config, ggo_json_to_string (language, ""));
      if (config->language < 0)
        refuse (reader, "language");
    }
  if (task != NULL)
    {
      config->translates = g_str_equal (ggo_json_to_string (task, ""), "translate");
      if (!config->translates && !g_str_equal (ggo_json_to_string (task, ""), "transcribe"))
        refuse (reader, "task");
    }
}

static void
read_alignment (const Reader *reader)
{
  const GgoJson *heads = get (reader, "alignment_heads");
  const GgoWhisperSizes *sizes = reader->sizes;
  GgoWhisperConfig *config = reader->config;
  gint64 width =
      ggo_checkpoint_get_int (reader->checkpoint, "median_filter_width", "median_filter_width", 7);

  if (width % 2 == 0 || width > GGO_WHISPER_MAX_FILTER_WIDTH)
    ggo_checkpoint_reject (reader->checkpoint, GGO_ERROR_UNSUPPORTED, "median_filter_width",
                           "median_filter_width", _ ("is no odd number up to %d"),
                           GGO_WHISPER_MAX_FILTER_WIDTH);
  config->filter_width = (int) width;
  config->alignment_heads = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (gsize i = 0; i < ggo_json_length (heads); i++)
    {
      gint64 layer = ggo_json_to_int (ggo_json_at (ggo_json_at (heads, i), 0), -1);
      gint64 head = ggo_json_to_int (ggo_json_at (ggo_json_at (heads, i), 1), -1);

      if (layer < 0 || head < 0)
        refuse (reader, "alignment_heads");
      /* Distilled models often still list their teacher's, in layers that they lack. */
      else if (layer >= sizes->n_layers || head >= sizes->n_heads)
        {
          g_array_set_size (config->alignment_heads, 0);
          break;
        }
      else
        g_array_append_vals (config->alignment_heads,
                             &(gint32){ (gint32) (layer * sizes->n_heads + head) }, 1);
    }
  if (config->alignment_heads->len == 0)
    ggo_whisper_guess_alignment_heads (sizes, config->alignment_heads);
}

/* What language models obey and the search for a transcript does not. */
static void
check_generation (const Reader *reader)
{
  const GgoGenerationConfig *generation = reader->config->generation;
  const struct
  {
    const char *key;
    gboolean is_set;
  } settings[] = {
    { "do_sample", read_flag (reader, "do_sample", FALSE) },
    { "repetition_penalty", generation->sampling.repetition_penalty != 1 },
    { "no_repeat_ngram_size", generation->no_repeat_ngram_size > 0 },
    { "min_length", generation->min_length > 0 },
    { "min_new_tokens", generation->min_new_tokens > 0 },
    { "stop_strings", generation->stop_strings != NULL },
  };

  if (reader->checkpoint->error == NULL && generation->refusal != NULL)
    reader->checkpoint->error = g_error_copy (generation->refusal);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (settings[i].is_set)
      refuse (reader, settings[i].key);
}

static void
read_generation (const Reader *reader)
{
  GgoWhisperConfig *config = reader->config;

  check_generation (reader);
  check_ids (reader);
  list_languages (reader);
  read_task (reader);
  read_alignment (reader);

  config->reads_previous_text = read_flag (reader, "condition_on_prev_tokens", FALSE);
  config->latest_start = (gint64) MIN (read_number (reader, "max_initial_timestamp_index", 0, 50),
                                       GGO_WHISPER_N_POSITIONS);
  config->no_speech_threshold = read_number (reader, "no_speech_threshold", 0, 0.6);
  config->log_probability_threshold = read_number (reader, "logprob_threshold", -INFINITY, -1);
}

/* Older models keep the settings with all their others. */
static char *
read_generation_text (GgoCheckpoint *checkpoint, GError **error)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GBytes) bytes = NULL;
  char *text;

  if (checkpoint->is_gguf)
    return ggo_checkpoint_dup_string (checkpoint, NULL, GENERATION_KEY, "{}");

  file = ggo_model_file_find (checkpoint->settings->file, GENERATION_FILE, checkpoint->cancellable);
  if (file == NULL)
    file = ggo_model_file_find (checkpoint->settings->file, "config.json", checkpoint->cancellable);
  if (g_cancellable_set_error_if_cancelled (checkpoint->cancellable, error))
    return NULL;
  if (file == NULL)
    return g_strdup ("{}");

  bytes = ggo_model_file_read (file, MAX_FILE_SIZE, checkpoint->cancellable, error);
  if (bytes == NULL)
    return NULL;
  text = g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  ggo_checkpoint_keep_setting (checkpoint, GENERATION_KEY, g_variant_new_string (text));
  return text;
}

static gboolean
check_preprocessor (GgoCheckpoint *checkpoint, gint64 n_mels, GError **error)
{
  const struct
  {
    const char *key;
    double value;
  } settings[] = {
    { "feature_size", (double) n_mels },
    { "sampling_rate", GGO_SPEECH_RATE },
    { "n_fft", GGO_WHISPER_FFT_SIZE },
    { "hop_length", GGO_WHISPER_HOP },
    { "chunk_length", (double) GGO_SPEECH_MAX_SAMPLES / GGO_SPEECH_RATE },
    { "padding_value", 0 },
    { "dither", 0 },
  };
  g_autoptr (GFile) file =
      ggo_model_file_find (checkpoint->settings->file, PREPROCESSOR_FILE, checkpoint->cancellable);
  g_autoptr (GgoJsonDocument) document = NULL;

  if (file != NULL && (document = ggo_json_load (file, checkpoint->cancellable, error)) == NULL)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      const GgoJson *value = ggo_json_get (ggo_json_document_get_root (document), settings[i].key);

      if (value != NULL && ggo_json_to_double (value, NAN) != settings[i].value)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                       _ ("“%s” in preprocessor_config.json is not %g, which this model needs"),
                       settings[i].key, settings[i].value);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
ggo_whisper_config_read (GgoWhisperConfig *self,
                         GgoCheckpoint *checkpoint,
                         GgoTokenizer *tokenizer,
                         const GgoWhisperSizes *sizes,
                         GError **error)
{
  Reader reader = { self, checkpoint, tokenizer, sizes, NULL };
  g_autoptr (GgoJsonDocument) document = NULL;
  g_autofree char *text = NULL;

  self->generation = ggo_generation_config_load (checkpoint->settings->file, checkpoint->file,
                                                 checkpoint->cancellable, error);
  if (self->generation == NULL ||
      (!checkpoint->is_gguf && !check_preprocessor (checkpoint, sizes->n_mels, error)) ||
      (text = read_generation_text (checkpoint, error)) == NULL ||
      (document = ggo_json_parse (text, strlen (text), checkpoint->cancellable, error)) == NULL)
    return FALSE;

  reader.root = ggo_json_document_get_root (document);
  read_tokens (&reader);
  if (checkpoint->error == NULL)
    read_generation (&reader);
  return ggo_checkpoint_check (checkpoint, error);
}

void
ggo_whisper_config_clear (GgoWhisperConfig *self)
{
  g_clear_pointer (&self->generation, ggo_generation_config_free);
  g_clear_pointer (&self->alignment_heads, g_array_unref);
  g_clear_pointer (&self->languages, g_free);
}

int
ggo_whisper_config_find_language (const GgoWhisperConfig *self, const char *name)
{
  const char *start = g_str_has_prefix (name, "<|") ? name + 2 : name;
  g_autofree char *given = g_ascii_strdown (start, (gssize) strcspn (start, "|_.@-"));
  const char *code = ggo_whisper_find_language_code (given);

  for (int i = 0; given[0] != '\0' && i < self->n_languages; i++)
    if (g_str_equal (self->languages[i], code != NULL ? code : given))
      return i;
  return -1;
}
