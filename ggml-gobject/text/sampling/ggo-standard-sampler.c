#include "ggml-gobject/text/sampling/ggo-standard-sampler-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/text/sampling/ggo-penalties-private.h"

#include <math.h>

/**
 * GgoStandardSampler:
 *
 * The usual ways to pick a token, in the order and with the meaning that transformers gives them:
 * logit bias, repetition penalty, temperature, top-k, top-p, min-p. The presence and frequency
 * penalties follow the repetition penalty.
 *
 * In a reply, each property that was never set takes the value that the model's files recommend,
 * so setting [property@GGML.StandardSampler:seed] changes nothing else. Used by itself, through
 * [method@GGML.Sampler.sample], such a property has no effect. To have the model's values there
 * too, get the sampler from [method@GGML.LanguageModel.create_sampler].
 *
 * A token whose logit is NaN or minus infinity is never picked. A property that is out of range
 * makes sampling fail with %GGO_ERROR_INVALID_ARGUMENT. Any thread may use the sampler or set its
 * properties at any time.
 */

struct _GgoStandardSampler
{
  GgoSampler parent_instance;

  GgoSampling *defaults; /* or NULL; set at construction */

  GgoMutex mutex; /* guards the rest */
  GgoSampling chosen;
  guint set_properties; /* a bit for each Property; the others are unused in @chosen */
  GgoReplyPenalties penalties;
  GHashTable *biases; /* a double for each token that has one */
  gint64 seed;
  GRand *random; /* made on first use */
};

typedef enum
{
  PROP_GREEDY = 1,
  PROP_TEMPERATURE,
  PROP_TOP_K,
  PROP_TOP_P,
  PROP_MIN_P,
  PROP_REPETITION_PENALTY,
  PROP_PRESENCE_PENALTY,
  PROP_FREQUENCY_PENALTY,
  PROP_SEED,
} Property;

G_DEFINE_FINAL_TYPE (GgoStandardSampler, ggo_standard_sampler, GGO_TYPE_SAMPLER)

static const GgoSampling neutral = {
  .filters = { .temperature = 1, .top_p = 1 },
  .repetition_penalty = 1,
};

static gboolean
is_set (GgoStandardSampler *self, Property property)
{
  return (self->set_properties >> property) & 1;
}

/* @settings, but with @values for each property that was set. Needs the mutex. */
static GgoSampling
overrule (GgoStandardSampler *self, GgoSampling settings, const GgoSampling *values)
{
  GgoSamplingFilters *filters = &settings.filters;

  /* Whoever sets a temperature wants it used, also with a model that is greedy by default. */
  if (is_set (self, PROP_GREEDY) || is_set (self, PROP_TEMPERATURE))
    filters->greedy = values->filters.greedy;
  if (is_set (self, PROP_TEMPERATURE))
    filters->temperature = values->filters.temperature;
  if (is_set (self, PROP_TOP_K))
    filters->top_k = values->filters.top_k;
  if (is_set (self, PROP_TOP_P))
    filters->top_p = values->filters.top_p;
  if (is_set (self, PROP_MIN_P))
    filters->min_p = values->filters.min_p;
  if (is_set (self, PROP_REPETITION_PENALTY))
    settings.repetition_penalty = values->repetition_penalty;
  return settings;
}

static GgoSampling
resolve_settings (GgoStandardSampler *self, const GgoSampling *defaults)
{
  GgoSampling settings = self->defaults ? *self->defaults : defaults ? *defaults : neutral;

  ggo_mutex_lock (&self->mutex);
  settings = overrule (self, settings, &self->chosen);
  ggo_mutex_unlock (&self->mutex);
  return settings;
}

static gboolean
check_settings (const GgoSampling *settings, GgoReplyPenalties penalties, GError **error)
{
  const GgoSamplingFilters *filters = &settings->filters;
  const char *rule = NULL;

  if (!isfinite (filters->temperature) || filters->temperature < 0)
    rule = _ ("temperature must be finite, and at least 0");
  else if (filters->top_k < 0)
    rule = _ ("top-k must be at least 0");
  else if (!(filters->top_p >= 0 && filters->top_p <= 1))
    rule = _ ("top-p must be from 0 to 1");
  else if (!(filters->min_p >= 0 && filters->min_p <= 1))
    rule = _ ("min-p must be from 0 to 1");
  else if (!isfinite (settings->repetition_penalty) || settings->repetition_penalty <= 0)
    rule = _ ("repetition-penalty must be finite, and above 0");
  else if (!isfinite (penalties.presence))
    rule = _ ("presence-penalty must be finite");
  else if (!isfinite (penalties.frequency))
    rule = _ ("frequency-penalty must be finite");

  if (rule)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("sample: %s"), rule);
  return rule == NULL;
}

static gboolean
add_biases (GHashTable *biases, GgoScores *scores, GError **error)
{
  GHashTableIter iter;
  gpointer key, value;

  g_hash_table_iter_init (&iter, biases);
  while (g_hash_table_iter_next (&iter, &key, &value))
    {
      gint32 token = GPOINTER_TO_INT (key);
      double bias = *(double *) value;

      if (isnan (bias))
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("sample: the logit bias of token %d is NaN"), token);
          return FALSE;
        }
      if (!ggo_scores_check_tokens (scores, &token, 1, error) || !ggo_scores_edit (scores, error))
        return FALSE;
      scores->copy[token] = (float) (scores->copy[token] + bias);
    }
  return TRUE;
}

/* All that comes before the filters. */
static gboolean
reweigh (GgoStandardSampler *self,
         const GgoSampling *settings,
         GgoScores *scores,
         const GgoPick *pick,
         GError **error)
{
  const gint32 *tokens = (gconstpointer) pick->tokens->data;
  gsize n_tokens = pick->tokens->len, window = settings->penalty_window;
  GgoReplyPenalties penalties;
  gboolean ok;

  ggo_mutex_lock (&self->mutex);
  penalties = self->penalties;
  ok = check_settings (settings, penalties, error) && add_biases (self->biases, scores, error);
  ggo_mutex_unlock (&self->mutex);

  return ok &&
         ggo_penalise_repetition (scores, settings->repetition_penalty, tokens,
                                  window > 0 && window < n_tokens ? n_tokens - window : 0, n_tokens,
                                  error) &&
         ggo_penalise_reply (scores, penalties, tokens, pick->n_prompt_tokens, n_tokens, error);
}

gboolean
ggo_standard_sampler_adjust (GgoStandardSampler *self,
                             GgoScores *scores,
                             const GgoPick *pick,
                             GError **error)
{
  GgoSampling settings = resolve_settings (self, NULL);
  const GgoSamplingFilters *filters = &settings.filters;
  double temperature = filters->greedy || filters->temperature == 0 ? 1 : filters->temperature;
  GgoCandidates kept;

  if (!reweigh (self, &settings, scores, pick, error) || !ggo_scores_edit (scores, error))
    return FALSE;

  /* Unless a filter cuts them, even tokens too unlikely to be drawn stay for the next sampler. */
  if (filters->greedy || filters->temperature == 0 || filters->top_k > 0 || filters->top_p < 1 ||
      filters->min_p > 0)
    {
      if (!ggo_candidates_find (&kept, scores->values, scores->length, filters, error))
        return FALSE;
      for (gsize i = 0; i < scores->length; i++)
        scores->copy[i] = -INFINITY;
      for (gsize i = 0; i < kept.length; i++)
        scores->copy[kept.items[i].token] = kept.items[i].logit;
      g_free (kept.items);
    }

  for (gsize i = 0; temperature != 1 && i < scores->length; i++)
    scores->copy[i] = (float) (scores->copy[i] / temperature);
  return TRUE;
}

void
ggo_standard_sampler_strike_out (GgoStandardSampler *self, GgoSampling *defaults)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  (void) locker;
  *defaults = self->defaults != NULL ? neutral : overrule (self, *defaults, &neutral);
}

gboolean
ggo_standard_sampler_has_seed (GgoStandardSampler *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  (void) locker;
  return self->seed >= 0;
}

static gboolean
find_candidates (GgoStandardSampler *self,
                 GgoScores *scores,
                 const GgoPick *pick,
                 GgoCandidates *candidates,
                 GError **error)
{
  GgoSampling settings = resolve_settings (self, pick->defaults);

  return reweigh (self, &settings, scores, pick, error) &&
         ggo_ban_tokens (scores, pick->banned, pick->allowed != NULL, error) &&
         ggo_candidates_find (candidates, scores->values, scores->length, &settings.filters, error);
}

static double
draw (GgoStandardSampler *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  const guint32 seed[] = { (guint32) self->seed, (guint32) ((guint64) self->seed >> 32) };

  (void) locker;
  if (!self->random)
    self->random =
        self->seed < 0 ? g_rand_new () : g_rand_new_with_seed_array (seed, G_N_ELEMENTS (seed));
  return g_rand_double (self->random);
}

gint32
ggo_standard_sampler_draw (GgoStandardSampler *self,
                           GgoStandardSampler *seeded,
                           GgoScores *scores,
                           const GgoPick *pick,
                           GError **error)
{
  GgoCandidates candidates;
  gint32 token;
  double rest;
  gsize i = 0;

  if (!find_candidates (self, scores, pick, &candidates, error))
    return -1;

  rest = draw (seeded != NULL ? seeded : self) * candidates.total;
  for (; i + 1 < candidates.length && rest >= candidates.items[i].weight; i++)
    rest -= candidates.items[i].weight;
  token = candidates.items[i].token;
  g_free (candidates.items);
  return token;
}

static gboolean
ggo_standard_sampler_choose (GgoSampler *sampler,
                             GgoTensor *logits,
                             GArray *tokens,
                             GCancellable *cancellable,
                             gint32 *token,
                             GError **error)
{
  *token = ggo_sampler_pick (sampler, &(GgoPick){ .logits = logits, .tokens = tokens }, cancellable,
                             error);
  return *token >= 0;
}

static double *
find_double (GgoStandardSampler *self, GgoSampling *settings, Property property)
{
  switch (property)
    {
    case PROP_TEMPERATURE:
      return &settings->filters.temperature;
    case PROP_TOP_P:
      return &settings->filters.top_p;
    case PROP_MIN_P:
      return &settings->filters.min_p;
    case PROP_PRESENCE_PENALTY:
      return &self->penalties.presence;
    case PROP_FREQUENCY_PENALTY:
      return &self->penalties.frequency;
    default:
      return &settings->repetition_penalty;
    }
}

static void
ggo_standard_sampler_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoStandardSampler *self = GGO_STANDARD_SAMPLER (object);
  GgoSampling settings = resolve_settings (self, NULL);

  ggo_mutex_lock (&self->mutex);
  if (id == PROP_GREEDY)
    g_value_set_boolean (value, settings.filters.greedy);
  else if (id == PROP_TOP_K)
    g_value_set_int (value, settings.filters.top_k);
  else if (id == PROP_SEED)
    g_value_set_int64 (value, self->seed);
  else
    g_value_set_double (value, *find_double (self, &settings, id));
  ggo_mutex_unlock (&self->mutex);
}

static void
ggo_standard_sampler_set_property (GObject *object,
                                   guint id,
                                   const GValue *value,
                                   GParamSpec *pspec)
{
  GgoStandardSampler *self = GGO_STANDARD_SAMPLER (object);

  ggo_mutex_lock (&self->mutex);
  self->set_properties |= 1u << id;
  if (id == PROP_GREEDY)
    self->chosen.filters.greedy = g_value_get_boolean (value);
  else if (id == PROP_TOP_K)
    self->chosen.filters.top_k = g_value_get_int (value);
  else if (id == PROP_SEED)
    {
      self->seed = g_value_get_int64 (value);
      g_clear_pointer (&self->random, g_rand_free);
    }
  else
    *find_double (self, &self->chosen, id) = g_value_get_double (value);
  ggo_mutex_unlock (&self->mutex);
}

static void
ggo_standard_sampler_finalize (GObject *object)
{
  GgoStandardSampler *self = GGO_STANDARD_SAMPLER (object);

  g_clear_pointer (&self->random, g_rand_free);
  g_hash_table_unref (self->biases);
  g_free (self->defaults);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_standard_sampler_parent_class)->finalize (object);
}

/* GObject would log a critical for a value out of range, so sampling checks the ranges. With
 * G_PARAM_CONSTRUCT, every property would count as set. */
#define FLAGS (G_PARAM_READWRITE | G_PARAM_LAX_VALIDATION | G_PARAM_STATIC_STRINGS)

static void
install_double (GObjectClass *klass, Property property, const char *name, double default_value)
{
  g_object_class_install_property (
      klass, property,
      g_param_spec_double (name, NULL, NULL, -INFINITY, INFINITY, default_value, FLAGS));
}

static void
ggo_standard_sampler_class_init (GgoStandardSamplerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_standard_sampler_get_property;
  object_class->set_property = ggo_standard_sampler_set_property;
  object_class->finalize = ggo_standard_sampler_finalize;
  GGO_SAMPLER_CLASS (klass)->choose = ggo_standard_sampler_choose;
  ggo_sampler_class_set_thread_safe (GGO_SAMPLER_CLASS (klass));

  /**
   * GgoStandardSampler:greedy:
   *
   * Whether to pick the first token with the highest logit, after the biases and penalties.
   */
  g_object_class_install_property (object_class, PROP_GREEDY,
                                   g_param_spec_boolean ("greedy", NULL, NULL, FALSE, FLAGS));

  /**
   * GgoStandardSampler:temperature:
   *
   * What the logits are divided by. 0 is the same as [property@GGML.StandardSampler:greedy].
   */
  install_double (object_class, PROP_TEMPERATURE, "temperature", 1);

  /**
   * GgoStandardSampler:top-k:
   *
   * How many of the likeliest tokens to keep, with any that tie with the last; 0 keeps all.
   */
  g_object_class_install_property (
      object_class, PROP_TOP_K,
      g_param_spec_int ("top-k", NULL, NULL, G_MININT, G_MAXINT, 0, FLAGS));

  /**
   * GgoStandardSampler:top-p:
   *
   * Keeps the fewest tokens whose probabilities add up to this, from 0 to 1, and at least one.
   */
  install_double (object_class, PROP_TOP_P, "top-p", 1);

  /**
   * GgoStandardSampler:min-p:
   *
   * Drops tokens whose probability is below this fraction of the highest, from 0 to 1.
   */
  install_double (object_class, PROP_MIN_P, "min-p", 0);

  /**
   * GgoStandardSampler:repetition-penalty:
   *
   * Divides the positive logits of the tokens so far, and multiplies their negative ones.
   */
  install_double (object_class, PROP_REPETITION_PENALTY, "repetition-penalty", 1);

  /**
   * GgoStandardSampler:presence-penalty:
   *
   * What is subtracted from the logit of each token that is in the reply so far.
   *
   * Outside of a reply, all of the tokens so far count.
   *
   * Since: 0.2
   */
  install_double (object_class, PROP_PRESENCE_PENALTY, "presence-penalty", 0);

  /**
   * GgoStandardSampler:frequency-penalty:
   *
   * As [property@GGML.StandardSampler:presence-penalty], but for each time that a token occurs.
   *
   * Since: 0.2
   */
  install_double (object_class, PROP_FREQUENCY_PENALTY, "frequency-penalty", 0);

  /**
   * GgoStandardSampler:seed:
   *
   * Where the random sequence starts; a negative number picks a random start.
   *
   * Setting it, even to the same value, restarts the sequence.
   */
  g_object_class_install_property (
      object_class, PROP_SEED,
      g_param_spec_int64 ("seed", NULL, NULL, G_MININT64, G_MAXINT64, -1, FLAGS));
}

static void
ggo_standard_sampler_init (GgoStandardSampler *self)
{
  ggo_mutex_init (&self->mutex);
  self->biases = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->seed = -1;
}

GgoStandardSampler *
ggo_standard_sampler_new_with_defaults (const GgoSampling *defaults)
{
  GgoStandardSampler *self = ggo_standard_sampler_new ();

  self->defaults = g_memdup2 (defaults, sizeof *defaults);
  return self;
}

/**
 * ggo_standard_sampler_new:
 *
 * Makes a sampler with none of its properties set.
 *
 * Returns: (transfer full): the sampler
 */
GgoStandardSampler *
ggo_standard_sampler_new (void)
{
  return g_object_new (GGO_TYPE_STANDARD_SAMPLER, NULL);
}

/**
 * ggo_standard_sampler_set_logit_bias:
 * @self: a sampler
 * @token: a token's id
 * @bias: what to add to its logit; minus infinity bans the token, and 0 removes its bias
 *
 * Makes a token more or less likely. Sampling fails while a token outside the vocabulary has a bias.
 *
 * Since: 0.2
 */
void
ggo_standard_sampler_set_logit_bias (GgoStandardSampler *self, gint32 token, double bias)
{
  g_return_if_fail (GGO_IS_STANDARD_SAMPLER (self));

  ggo_mutex_lock (&self->mutex);
  if (bias == 0)
    g_hash_table_remove (self->biases, GINT_TO_POINTER (token));
  else
    g_hash_table_insert (self->biases, GINT_TO_POINTER (token), g_memdup2 (&bias, sizeof bias));
  ggo_mutex_unlock (&self->mutex);
}

/**
 * ggo_standard_sampler_get_logit_bias:
 * @self: a sampler
 * @token: a token's id
 *
 * Gets what [method@GGML.StandardSampler.set_logit_bias] set.
 *
 * Returns: the bias, or 0
 *
 * Since: 0.2
 */
double
ggo_standard_sampler_get_logit_bias (GgoStandardSampler *self, gint32 token)
{
  const double *found;
  double bias;

  g_return_val_if_fail (GGO_IS_STANDARD_SAMPLER (self), 0);

  ggo_mutex_lock (&self->mutex);
  found = g_hash_table_lookup (self->biases, GINT_TO_POINTER (token));
  bias = found != NULL ? *found : 0;
  ggo_mutex_unlock (&self->mutex);
  return bias;
}

/**
 * ggo_standard_sampler_compute_probabilities:
 * @self: a sampler
 * @logits: one row of F32, with a score for each token of the vocabulary
 * @tokens: (array length=n_tokens) (nullable): the tokens so far
 * @n_tokens: their number
 * @error: return location for an error
 *
 * Computes the distribution that [method@GGML.Sampler.sample] would draw from.
 *
 * Returns: (transfer full): the probability of each token, as F32
 */
GgoTensor *
ggo_standard_sampler_compute_probabilities (GgoStandardSampler *self,
                                            GgoTensor *logits,
                                            const gint32 *tokens,
                                            gsize n_tokens,
                                            GError **error)
{
  g_autoptr (GArray) history = NULL;
  g_auto (GgoScores) scores = { 0 };
  GgoCandidates candidates;

  g_return_val_if_fail (GGO_IS_STANDARD_SAMPLER (self), NULL);
  g_return_val_if_fail (tokens != NULL || n_tokens == 0, NULL);

  if (!ggo_scores_init (&scores, logits, error) ||
      !ggo_scores_check_tokens (&scores, tokens, n_tokens, error) ||
      !ggo_scores_edit (&scores, error))
    return NULL;
  history = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint32)), tokens, n_tokens);
  if (!find_candidates (self, &scores, &(GgoPick){ .tokens = history }, &candidates, error))
    return NULL;

  for (gsize i = 0; i < scores.length; i++)
    scores.copy[i] = 0;
  for (gsize i = 0; i < candidates.length; i++)
    scores.copy[candidates.items[i].token] =
        (float) (candidates.items[i].weight / candidates.total);
  g_free (candidates.items);
  return ggo_scores_to_tensor (&scores, error);
}
