/* Whisper makes up text where nobody speaks, skips sentences, and gets caught in loops. So what it
 * writes is checked against where the buffer finds speech, and what fails is heard again in parts. */
#include "ggml-gobject/models/speech/ggo-recognizer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/speech/ggo-segmenter-private.h"
#include "ggml-gobject/models/speech/ggo-speech-options-private.h"
#include "ggml-gobject/models/speech/ggo-speech-segment-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <math.h>

#define SECONDS(n) ((gint64) ((n) *GGO_SPEECH_RATE))

/* No more of a prompt than this can fit the context. */
#define MAX_PROMPT_BYTES 16384

/* An utterance overrules those before it if it is this sure of another language. */
#define SURE_LANGUAGE 0.9

/* Sound that may well be no speech is none if the model gives that this probability. */
#define PROBABLY_NO_SPEECH 0.5

/* The surer the model is that nobody speaks, the surer it must be of its text, by this factor. */
#define DOUBT_WEIGHT 3

/* A window no longer than this is one segment, unless it has a pause as long as the second. */
#define MAX_SEGMENT SECONDS (10)
#define SEGMENT_PAUSE SECONDS (2)

struct _GgoRecognizer
{
  GgoWhisper *model;
  GgoWhisperCache *cache; /* from the first speech on */
  int priority;
  gboolean translates;
  gboolean has_words;
  int language; /* or -1 to detect it */
  char *prompt;
  GArray *context; /* the prompt's tokens, and then any previous text */
  guint n_prompt;

  /* For each language, its probability times the length of what was heard. */
  double *evidence;
  gboolean has_evidence;

  /* Of what was heard last. */
  GPtrArray *latest;
  double *latest_evidence;
};

typedef struct
{
  GgoRecognizer *recognizer;
  const GgoUtterance *utterance;
  GPtrArray *segments;
  GCancellable *cancellable;
  GError **error;
} Hearing;

/* A part of an utterance that the model hears at once. */
typedef struct
{
  gint64 start;
  gint64 end;
  gboolean is_doubtful; /* it has no voice, or the model has passed it over before */
} Window;

static gboolean
apply_options (GgoRecognizer *self, const GgoSpeechOptions *options, GError **error)
{
  const GgoWhisperConfig *config = &self->model->config;
  const char *prompt = options->prompt != NULL ? options->prompt : "";
  gsize length = strlen (prompt);

  self->priority = options->priority;
  self->has_words = options->word_times;
  self->translates = options->has_translate ? options->translate : config->translates;
  self->language = options->language != NULL
                       ? ggo_whisper_config_find_language (config, options->language)
                       : config->language;

  if (options->language != NULL && self->language < 0 && !g_str_equal (options->language, "auto"))
    {
      g_autofree char *name =
          g_utf8_make_valid (options->language, (gssize) strnlen (options->language, 100));
      g_autofree char *known = g_strjoinv (" ", (char **) config->languages);

      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The model does not know the language “%s”. It knows: %s"), name, known);
      return FALSE;
    }
  if (self->translates && !config->is_multilingual)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                           _ ("The model knows only English, so it cannot translate"));
      return FALSE;
    }
  if (length > MAX_PROMPT_BYTES)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("The prompt has more than %d bytes"),
                   MAX_PROMPT_BYTES);
      return FALSE;
    }
  if (!g_utf8_validate_len (prompt, length, NULL))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("The prompt is not valid UTF-8"));
      return FALSE;
    }

  if (!config->is_multilingual)
    self->language = 0;
  self->prompt = g_strstrip (g_strdup (prompt));
  return TRUE;
}

GgoRecognizer *
ggo_recognizer_new (GgoSpeechModel *model, GgoSpeechOptions *options, GError **error)
{
  static const GgoSpeechOptions defaults;
  GgoWhisper *whisper = ggo_speech_model_acquire (model, error);
  g_autoptr (GgoRecognizer) self = NULL;

  if (whisper == NULL)
    return NULL;

  self = g_new0 (GgoRecognizer, 1);
  self->model = whisper;
  self->evidence = g_new0 (double, (gsize) whisper->config.n_languages);
  self->latest_evidence = g_new0 (double, (gsize) whisper->config.n_languages);
  return apply_options (self, options != NULL ? options : &defaults, error)
             ? g_steal_pointer (&self)
             : NULL;
}

void
ggo_recognizer_free (GgoRecognizer *self)
{
  g_clear_pointer (&self->cache, ggo_whisper_cache_give_back);
  g_clear_pointer (&self->context, g_array_unref);
  g_clear_pointer (&self->latest, g_ptr_array_unref);
  g_free (self->latest_evidence);
  g_free (self->evidence);
  g_free (self->prompt);
  ggo_whisper_unref (self->model);
  g_free (self);
}

/* What comes before the audio may take half of the context. */
static guint
count_context_room (const GgoRecognizer *self)
{
  return (guint) self->model->context_length / 2 - 1;
}

static gboolean
read_prompt (GgoRecognizer *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = g_strconcat (self->prompt[0] != '\0' ? " " : "", self->prompt, NULL);
  const GgoTextRange all = { .end = strlen (text) };
  g_autoptr (GArray) tokens = ggo_tokenizer_encode_guarded (
      self->model->tokenizer, text, all.end, &all, 1, GGO_ENCODE_NONE, cancellable, error);

  if (tokens == NULL)
    return FALSE;
  if (tokens->len > count_context_room (self))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("The prompt has %u tokens, and the model takes at most %u"), tokens->len,
                   count_context_room (self));
      return FALSE;
    }

  self->n_prompt = tokens->len;
  self->context = g_steal_pointer (&tokens);
  return TRUE;
}

/* The model was trained on whole windows, and does less well on a shorter one. That is much quicker,
 * though, and will do for text that is soon replaced. */
static gint64
choose_length (const Hearing *hearing, gint64 n_samples)
{
  gint64 step = GGO_SPEECH_MAX_SAMPLES / 3;

  if (!hearing->utterance->is_provisional)
    return GGO_SPEECH_MAX_SAMPLES;
  return MIN ((n_samples + SECONDS (2) + step - 1) / step * step, GGO_SPEECH_MAX_SAMPLES);
}

static gboolean
encode (const Hearing *hearing, const Window *window)
{
  GgoRecognizer *self = hearing->recognizer;
  gint64 length = choose_length (hearing, window->end - window->start);
  g_auto (GgoBuilder) builder = { 0 };
  g_autofree float *values = ggo_builder_allocate (&builder, length, sizeof *values);
  GgoTensor *samples;

  if (values != NULL)
    ggo_speech_buffer_read (hearing->utterance->buffer, window->start, window->end, values);
  samples = ggo_builder_constant (&builder, GGO_DATA_TYPE_F32, values, GGO_DIMS (length));
  if (!ggo_builder_check (&builder, hearing->error))
    return FALSE;

  if (self->cache == NULL)
    self->cache = ggo_whisper_cache_acquire (self->model, self->priority, hearing->error);
  return self->cache != NULL &&
         ggo_whisper_cache_listen (self->cache, samples, hearing->cancellable, hearing->error);
}

static int
find_greatest (const double *values, int count)
{
  int best = 0;

  for (int i = 1; i < count; i++)
    if (values[i] > values[best])
      best = i;
  return best;
}

/* A few words tell little, so what was heard before counts too. Sets @evidence to the window's. */
static int
detect_language (const GgoRecognizer *self, const float *logits, gint64 n_samples, double *evidence)
{
  int count = self->model->config.n_languages, best;
  g_autofree double *total = g_new (double, (gsize) count);
  double sum;

  logits += self->model->config.tokens.first_language;
  sum = ggo_logits_sum (logits, count);
  for (int i = 0; i < count; i++)
    {
      evidence[i] = exp (logits[i] - sum) * (double) n_samples;
      total[i] = self->evidence[i] + self->latest_evidence[i] + evidence[i];
    }

  best = find_greatest (evidence, count);
  if (self->language >= 0)
    return self->language;
  return evidence[best] > SURE_LANGUAGE * (double) n_samples ? best : find_greatest (total, count);
}

static gboolean
search_text (const Hearing *hearing, int language, GgoSearch *search)
{
  const GgoRecognizer *self = hearing->recognizer;
  const GgoWhisperTokens *ids = &self->model->config.tokens;
  const gint32 task[] = { ids->start, ids->first_language + language,
                          self->translates ? ids->translate : ids->transcribe };
  g_autoptr (GArray) prefix = g_array_new (FALSE, FALSE, sizeof (gint32));

  if (self->context->len > 0)
    g_array_append_vals (g_array_append_vals (prefix, &ids->previous, 1), self->context->data,
                         self->context->len);
  g_array_append_vals (prefix, task, self->model->config.is_multilingual ? 3 : 1);
  if (!search->has_times)
    g_array_append_vals (prefix, &(gint32){ ids->first_time - 1 }, 1);

  /* The cache begins with the start token. */
  return ggo_search_run (search, prefix, self->context->len == 0 && prefix->len > 1,
                         hearing->cancellable, hearing->error);
}

static gboolean
is_made_up (const GgoWhisperConfig *config,
            const Window *window,
            const GgoSearch *search,
            double no_speech)
{
  double doubt = no_speech - config->no_speech_threshold;

  if (window->is_doubtful)
    doubt = MAX (doubt, 0);
  if (doubt >= 0 && search->end == GGO_SEARCH_LOOPED)
    return TRUE;
  return (doubt >= 0 || no_speech > PROBABLY_NO_SPEECH) &&
         search->mean_log_probability < config->log_probability_threshold + DOUBT_WEIGHT * doubt;
}

/* Leaves @search without tokens if the model hears no speech. Gives the language, or -1 on error. */
static int
search_window (const Hearing *hearing, const Window *window, GgoSearch *search)
{
  GgoRecognizer *self = hearing->recognizer;
  const GgoWhisperConfig *config = &self->model->config;
  g_autofree double *evidence = g_new (double, (gsize) config->n_languages);
  const float *logits = NULL;
  double no_speech;
  int language;

  if (encode (hearing, window))
    logits = ggo_whisper_cache_step (self->cache, 0, &config->tokens.start, 1, NULL,
                                     hearing->cancellable, hearing->error);
  if (logits == NULL)
    return -1;

  language = detect_language (self, logits, window->end - window->start, evidence);
  no_speech = exp (logits[config->tokens.no_speech] -
                   ggo_logits_sum (logits, self->model->vocabulary_size));
  if (window->is_doubtful && no_speech > PROBABLY_NO_SPEECH)
    return language;

  search->cache = self->cache;
  if (!search_text (hearing, language, search))
    return -1;

  if (is_made_up (config, window, search, no_speech))
    ggo_search_clear (search);
  for (int i = 0; search->tokens != NULL && i < config->n_languages; i++)
    self->latest_evidence[i] += evidence[i];
  return language;
}

static gboolean hear (const Hearing *hearing, Window window);

static gboolean
hear_halves (const Hearing *hearing, const Window *window)
{
  gint64 quarter = (window->end - window->start) / 4;
  gint64 cut = ggo_speech_buffer_find_cut (hearing->utterance->buffer, window->start + quarter,
                                           window->end - quarter);

  return hear (hearing, (Window){ window->start, cut, window->is_doubtful }) &&
         hear (hearing, (Window){ cut, window->end, window->is_doubtful });
}

/* Hears the speech that the model has skipped from @start up to @end of @window. Timestamps are not
 * exact, so a short stretch that goes on into a segment is part of that. */
static gboolean
fill_gap (const Hearing *hearing, const Window *window, gint64 start, gint64 end)
{
  Window missed = { .start = -1, .is_doubtful = TRUE };
  GgoSpeechSpan span = { .end = start };

  if (hearing->utterance->is_provisional || end - start == window->end - window->start)
    return TRUE;

  while (span.end < end && ggo_speech_buffer_find_speech (hearing->utterance->buffer, span.end, end,
                                                          SECONDS (0.3), &span))
    {
      gboolean is_apart = (start == window->start || span.start > start + SECONDS (0.1)) &&
                          (end == window->end || span.end < end - SECONDS (0.1));

      if (!span.is_voiced || span.end - span.start < (is_apart ? SECONDS (0.3) : SECONDS (1.5)))
        continue;
      if (missed.start < 0)
        missed.start = MAX (span.start - SECONDS (0.2), start);
      missed.end = MIN (span.end + SECONDS (0.2), end);
    }
  return missed.start < 0 || hear (hearing, missed);
}

/* @segments are what the model has heard of @window, up to @rest. */
static gboolean
add_segments (const Hearing *hearing, const Window *window, GPtrArray *segments, gint64 rest)
{
  const GgoUtterance *utterance = hearing->utterance;
  gint64 position = window->start;

  for (guint i = 0; i < segments->len; i++)
    {
      GgoSpeechSegment *segment = segments->pdata[i];

      if (!fill_gap (hearing, window, position, segment->start))
        return FALSE;
      if (!segment->is_made_up)
        g_ptr_array_add (hearing->segments, g_object_ref (segment));
      position = segment->end;
    }

  if (rest == window->end)
    return segments->len == 0 || fill_gap (hearing, window, position, window->end);
  if (utterance->rest == NULL || window->end != utterance->end)
    return hear (hearing, (Window){ MAX (rest, position), window->end, window->is_doubtful });

  *utterance->rest = MAX (rest, position);
  return TRUE;
}

/* A short pause at either end stays, so that an ordinary clip is heard as it is. */
static gboolean
trim (const Hearing *hearing, Window *window, gint64 *speech_end)
{
  GgoSpeechSpan span;

  if (window->start >= window->end ||
      !ggo_speech_buffer_find_speech (hearing->utterance->buffer, window->start, window->end,
                                      window->end - window->start, &span))
    return FALSE;

  if (span.start - window->start > SECONDS (1))
    window->start = span.start - SECONDS (0.3);
  if (window->end - span.end > SECONDS (2))
    window->end = span.end + SECONDS (0.5);
  window->is_doubtful |= !span.is_voiced;
  *speech_end = (span.end - window->start) / GGO_WHISPER_POSITION_SAMPLES;
  return TRUE;
}

/* The model makes fewer mistakes when it need not write timestamps. */
static gboolean
needs_times (const Hearing *hearing, const Window *window, gint64 speech_end)
{
  GgoSpeechSpan first;

  return window->end - window->start > MAX_SEGMENT ||
         (ggo_speech_buffer_find_speech (hearing->utterance->buffer, window->start, window->end,
                                         SEGMENT_PAUSE, &first) &&
          (first.end - window->start) / GGO_WHISPER_POSITION_SAMPLES < speech_end);
}

static gboolean
hear (const Hearing *hearing, Window window)
{
  const GgoRecognizer *self = hearing->recognizer;
  gboolean is_final = !hearing->utterance->is_provisional;
  g_auto (GgoSearch) search = { .model = self->model,
                                .keeps_queries = self->has_words && is_final };
  g_autoptr (GPtrArray) segments = NULL;
  GgoSegmenter segmenter;
  gboolean goes_on;
  gint64 rest;
  guint n_tokens;
  int language;

  if (!trim (hearing, &window, &search.speech_end))
    return TRUE;
  search.has_times = needs_times (hearing, &window, search.speech_end);
  language = search_window (hearing, &window, &search);
  if (language < 0 || search.tokens == NULL)
    return language >= 0;

  segmenter = (GgoSegmenter){
    .search = &search,
    .language = self->translates ? "en" : self->model->config.languages[language],
    .buffer = hearing->utterance->buffer,
    .start = window.start,
    .end = window.end,
  };
  n_tokens = ggo_segmenter_find_rest (&segmenter, &rest);
  goes_on = is_final && search.end != GGO_SEARCH_LOOPED && rest < window.end &&
            rest >= window.start + SECONDS (1);
  if (!goes_on && search.end != GGO_SEARCH_ENDED && is_final &&
      window.end - window.start > SECONDS (2))
    return hear_halves (hearing, &window);

  segments = ggo_segmenter_run (&segmenter, goes_on ? n_tokens : search.tokens->len,
                                hearing->cancellable, hearing->error);
  ggo_search_clear (&search);
  return segments != NULL && add_segments (hearing, &window, segments, goes_on ? rest : window.end);
}

GPtrArray *
ggo_recognizer_hear (GgoRecognizer *self,
                     const GgoUtterance *utterance,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GPtrArray) segments = g_ptr_array_new_with_free_func (g_object_unref);
  const Hearing hearing = { self, utterance, segments, cancellable, error };

  g_assert (utterance->end - utterance->start <= GGO_SPEECH_MAX_SAMPLES);

  g_clear_pointer (&self->latest, g_ptr_array_unref);
  memset (self->latest_evidence, 0, (gsize) self->model->config.n_languages * sizeof (double));
  if (utterance->rest != NULL)
    *utterance->rest = utterance->end;

  if ((self->context == NULL && !read_prompt (self, cancellable, error)) ||
      !hear (&hearing, (Window){ .start = utterance->start, .end = utterance->end }))
    return NULL;

  /* Only the tokens are kept, since a binding may come to wrap the segments. */
  self->latest = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < segments->len; i++)
    g_ptr_array_add (self->latest, g_array_ref (GGO_SPEECH_SEGMENT (segments->pdata[i])->tokens));
  return g_steal_pointer (&segments);
}

void
ggo_recognizer_accept (GgoRecognizer *self)
{
  const GgoWhisperConfig *config = &self->model->config;
  g_autoptr (GPtrArray) latest = g_steal_pointer (&self->latest);

  if (latest == NULL || latest->len == 0)
    return;

  for (int i = 0; i < config->n_languages; i++)
    self->evidence[i] += self->latest_evidence[i];
  self->has_evidence = TRUE;

  for (guint i = 0; config->reads_previous_text && i < latest->len; i++)
    {
      const GArray *tokens = latest->pdata[i];

      g_array_append_vals (self->context, tokens->data, tokens->len);
    }
  if (self->context->len > count_context_room (self))
    g_array_remove_range (self->context, self->n_prompt,
                          self->context->len - count_context_room (self));
}

const char *
ggo_recognizer_get_language (GgoRecognizer *self)
{
  const GgoWhisperConfig *config = &self->model->config;

  if (self->language >= 0)
    return config->languages[self->language];
  return self->has_evidence ? config->languages[find_greatest (self->evidence, config->n_languages)]
                            : NULL;
}
