#include "ggml-gobject/models/speech/ggo-whisper-search-private.h"

#include <math.h>

/* What is this far below the greatest logit adds nothing to a sum. */
#define NEGLIGIBLE 22

/* A loop is a passage said three times, and often enough to repeat this many tokens. */
#define MIN_REPEATED 24

typedef struct
{
  gint32 token;
  guint index; /* among all tokens */
} Text;

static gint32
find_greatest (const float *logits, gint64 first, gint64 end)
{
  float greatest = logits[first];
  gint64 best = first;

  for (gint64 i = first + 1; i < end; i++)
    if (G_UNLIKELY (logits[i] > greatest))
      {
        greatest = logits[i];
        best = i;
      }
  return (gint32) best;
}

static double
sum_below (const float *logits, gint64 length, float greatest)
{
  double sum = 0;

  for (gint64 i = 0; i < length; i++)
    if (logits[i] > greatest - NEGLIGIBLE)
      sum += expf (logits[i] - greatest);
  return sum > 0 ? greatest + log (sum) : -INFINITY;
}

double
ggo_logits_sum (const float *logits, gint64 length)
{
  return sum_below (logits, length, logits[find_greatest (logits, 0, length)]);
}

static void
ban (float *logits, gint64 first, gint64 end)
{
  for (gint64 i = first; i < end; i++)
    logits[i] = -INFINITY;
}

static void
ban_listed (float *logits, gint64 length, const GArray *ids)
{
  for (guint i = 0; ids != NULL && i < ids->len; i++)
    if (g_array_index (ids, gint32, i) >= 0 && g_array_index (ids, gint32, i) < length)
      logits[g_array_index (ids, gint32, i)] = -INFINITY;
}

/* Whether the token that is @distance from the end is a timestamp, or comes before the first. */
static gboolean
is_time (const GgoSearch *self, guint distance)
{
  return self->tokens->len < distance ||
         g_array_index (self->tokens, gint32, self->tokens->len - distance) >=
             self->model->config.tokens.first_time;
}

/* A segment is a timestamp, text, and a later timestamp. @latest is the last timestamp so far. */
static void
apply_rules (const GgoSearch *self, float *logits, gint64 length, gint32 latest)
{
  const GgoWhisperConfig *config = &self->model->config;
  const GgoWhisperTokens *ids = &config->tokens;

  ban_listed (logits, length, config->generation->suppress_tokens);
  ban (logits, ids->end + 1, ids->first_time);
  if (self->tokens->len == (self->has_times ? 0 : 1))
    ban_listed (logits, length, config->generation->begin_suppress_tokens);

  if (!self->has_times)
    ban (logits, ids->first_time, length);
  else if (self->tokens->len == 0)
    {
      ban (logits, 0, ids->first_time);
      ban (logits, ids->first_time + config->latest_start + 1, length);
    }
  else if (!is_time (self, 1))
    ban (logits, ids->first_time, latest + 1);
  else if (is_time (self, 2))
    ban (logits, ids->first_time, length);
  else
    {
      ban (logits, 0, ids->end);
      ban (logits, ids->first_time, latest);
    }
}

/* Timestamps share their probability among many, so they count together against the best text. */
static gint32
pick (const GgoSearch *self, float *logits, gint32 latest, float *log_probability)
{
  const GgoWhisperTokens *ids = &self->model->config.tokens;
  gint64 length = ids->first_time + GGO_WHISPER_N_POSITIONS + 1;
  gint32 text, time;
  double times;

  apply_rules (self, logits, length, latest);
  text = find_greatest (logits, 0, ids->end + 1);
  time = find_greatest (logits, ids->first_time, length);
  times = ggo_logits_sum (logits + ids->first_time, length - ids->first_time);
  if (times > logits[text])
    {
      *log_probability = (float) (logits[time] - times);
      return time;
    }

  /* A model's settings may suppress everything. */
  if (isinf (logits[text]))
    {
      *log_probability = 0;
      return ids->end;
    }
  *log_probability = (float) (logits[text] - sum_below (logits, length, logits[text]));
  return text;
}

/* How many of the last of @texts are repetitions in a loop, or 0. */
static guint
find_loop (const GArray *texts)
{
  const Text *all = (const Text *) (gconstpointer) texts->data;
  guint last = texts->len - 1;

  for (guint period = 1; 3 * period <= texts->len; period++)
    {
      guint n_repeated = 0;

      while (n_repeated + period <= last &&
             all[last - n_repeated].token == all[last - n_repeated - period].token)
        n_repeated++;
      if (n_repeated >= MAX (2 * period, MIN_REPEATED))
        return n_repeated;
    }
  return 0;
}

static guint
count_room (const GgoWhisper *model, guint n_prefix)
{
  const GgoGenerationConfig *generation = model->config.generation;
  int room = model->context_length - (int) n_prefix;

  /* For Whisper, transformers does not count the prefix in either. */
  if (generation->max_new_tokens > 0)
    room = MIN (room, generation->max_new_tokens);
  if (generation->max_length > 0)
    room = MIN (room, generation->max_length);
  return (guint) room;
}

static void
truncate_to (GgoSearch *self, guint length)
{
  g_array_set_size (self->tokens, length);
  g_array_set_size (self->log_probabilities, length);
}

/* Gives the logits after @tokens, the last of which stands for the latest token of the search. */
static float *
step (GgoSearch *self,
      guint position,
      const gint32 *tokens,
      guint n_tokens,
      GCancellable *cancellable,
      GError **error)
{
  guint n_queries = (guint) (self->model->decoder.n_layers * self->model->width);
  float *queries = NULL;

  if (self->keeps_queries && self->tokens->len > 0)
    {
      g_array_set_size (self->queries, self->tokens->len * n_queries);
      queries = &g_array_index (self->queries, float, self->queries->len - n_queries);
    }
  return ggo_whisper_cache_step (self->cache, (int) position, tokens, (int) n_tokens, queries,
                                 cancellable, error);
}

static void
append (GgoSearch *self, gint32 token, float log_probability)
{
  g_array_append_val (self->tokens, token);
  g_array_append_val (self->log_probabilities, log_probability);
}

gboolean
ggo_search_run (GgoSearch *self,
                const GArray *prefix,
                guint n_cached,
                GCancellable *cancellable,
                GError **error)
{
  const GgoWhisperTokens *ids = &self->model->config.tokens;
  g_autoptr (GArray) texts = g_array_new (FALSE, FALSE, sizeof (Text));
  gint32 latest = ids->first_time;
  float *logits;
  double sum = 0;

  self->tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->log_probabilities = g_array_new (FALSE, FALSE, sizeof (float));
  self->queries = g_array_new (FALSE, FALSE, sizeof (float));
  if (!self->has_times)
    append (self, ids->first_time, 0);
  logits = step (self, n_cached, &g_array_index (prefix, gint32, n_cached), prefix->len - n_cached,
                 cancellable, error);

  for (guint n_picked = 0; logits != NULL; n_picked++)
    {
      float log_probability;
      gint32 token = pick (self, logits, latest, &log_probability);
      guint n_repeated = 0;

      sum += log_probability;
      self->mean_log_probability = sum / (n_picked + 1);
      if (token == ids->end ||
          (n_picked > 0 && is_time (self, 1) && token - ids->first_time >= self->speech_end))
        return TRUE;
      if (n_picked == count_room (self->model, prefix->len))
        {
          self->end = GGO_SEARCH_FULL;
          return TRUE;
        }

      if (token >= ids->first_time)
        latest = token;
      else
        n_repeated =
            find_loop (g_array_append_vals (texts, &(Text){ token, self->tokens->len }, 1));
      append (self, token, log_probability);
      if (n_repeated > 0)
        {
          truncate_to (self, g_array_index (texts, Text, texts->len - n_repeated).index);
          self->end = GGO_SEARCH_LOOPED;
          return TRUE;
        }

      logits = step (self, prefix->len + n_picked, &token, 1, cancellable, error);
    }
  return FALSE;
}

void
ggo_search_clear (GgoSearch *self)
{
  g_clear_pointer (&self->tokens, g_array_unref);
  g_clear_pointer (&self->log_probabilities, g_array_unref);
  g_clear_pointer (&self->queries, g_array_unref);
}
