#include "ggml-gobject/text/sampling/ggo-standard-sampler-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"

#include <math.h>
#include <string.h>

/**
 * GgoStandardSampler:
 *
 * The usual ways to pick a token, in the order and with the meaning that transformers gives them:
 * repetition penalty, temperature, top-k, top-p, min-p.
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

static GgoSampling
resolve_settings (GgoStandardSampler *self, const GgoSampling *defaults)
{
  GgoSampling settings = self->defaults ? *self->defaults : defaults ? *defaults : neutral;
  GgoSamplingFilters *filters = &settings.filters;

  ggo_mutex_lock (&self->mutex);
  /* Whoever sets a temperature wants it used, also with a model that is greedy by default. */
  if (is_set (self, PROP_GREEDY) || is_set (self, PROP_TEMPERATURE))
    filters->greedy = self->chosen.filters.greedy;
  if (is_set (self, PROP_TEMPERATURE))
    filters->temperature = self->chosen.filters.temperature;
  if (is_set (self, PROP_TOP_K))
    filters->top_k = self->chosen.filters.top_k;
  if (is_set (self, PROP_TOP_P))
    filters->top_p = self->chosen.filters.top_p;
  if (is_set (self, PROP_MIN_P))
    filters->min_p = self->chosen.filters.min_p;
  if (is_set (self, PROP_REPETITION_PENALTY))
    settings.repetition_penalty = self->chosen.repetition_penalty;
  ggo_mutex_unlock (&self->mutex);
  return settings;
}

static gboolean
check_settings (const GgoSampling *settings, GError **error)
{
  const GgoSamplingFilters *filters = &settings->filters;
  const char *rule = NULL;

  if (!isfinite (filters->temperature) || filters->temperature < 0)
    rule = "temperature must be finite, and at least 0";
  else if (filters->top_k < 0)
    rule = "top-k must be at least 0";
  else if (!(filters->top_p >= 0 && filters->top_p <= 1))
    rule = "top-p must be from 0 to 1";
  else if (!(filters->min_p >= 0 && filters->min_p <= 1))
    rule = "min-p must be from 0 to 1";
  else if (!isfinite (settings->repetition_penalty) || settings->repetition_penalty <= 0)
    rule = "repetition-penalty must be finite, and above 0";

  if (rule)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "sample: %s", rule);
  return rule == NULL;
}

static void
penalise (float *copy,
          const char *original,
          const GgoSampling *settings,
          const gint32 *tokens,
          gsize n_tokens)
{
  float penalty = (float) settings->repetition_penalty;
  gsize window = settings->penalty_window;

  /* Reading from the original penalises a token once, however often it occurs. */
  for (gsize i = window > 0 && window < n_tokens ? n_tokens - window : 0; i < n_tokens; i++)
    {
      float logit;

      memcpy (&logit, original + tokens[i] * sizeof logit, sizeof logit);
      copy[tokens[i]] = logit < 0 ? logit * penalty : logit / penalty;
    }
}

static gboolean
find_candidates (const GgoSampling *settings,
                 const GArray *banned,
                 GgoTensor *logits,
                 const gint32 *tokens,
                 gsize n_tokens,
                 GgoCandidates *candidates,
                 GError **error)
{
  guint n_banned = banned ? banned->len : 0;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree float *copy = NULL;
  const char *data;
  gsize size;

  if (!check_settings (settings, error) || !ggo_sampler_check (logits, tokens, n_tokens, error) ||
      !(bytes = ggo_tensor_peek_bytes (logits, NULL, error)))
    return FALSE;
  data = g_bytes_get_data (bytes, &size);

  if (settings->repetition_penalty != 1 || n_banned > 0 ||
      GPOINTER_TO_SIZE (data) % G_ALIGNOF (float) != 0)
    {
      copy = g_try_malloc (size);
      if (!copy)
        {
          g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "sample: out of memory");
          return FALSE;
        }
      memcpy (copy, data, size);
      penalise (copy, data, settings, tokens, n_tokens);
      for (guint i = 0; i < n_banned; i++)
        if (g_array_index (banned, guint32, i) < size / sizeof (float))
          copy[g_array_index (banned, guint32, i)] = -INFINITY;
    }
  return ggo_candidates_find (candidates, copy ? copy : (gconstpointer) data, size / sizeof (float),
                              &settings->filters, error);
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
ggo_standard_sampler_pick (GgoStandardSampler *self,
                           const GgoSampling *defaults,
                           const GArray *banned,
                           GgoTensor *logits,
                           const GArray *tokens,
                           GError **error)
{
  GgoSampling settings = resolve_settings (self, defaults);
  GgoCandidates candidates;
  gint32 token;
  double rest;
  gsize i = 0;

  if (!find_candidates (&settings, banned, logits, (gconstpointer) tokens->data, tokens->len,
                        &candidates, error))
    return -1;

  rest = draw (self) * candidates.total;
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
  *token =
      ggo_standard_sampler_pick (GGO_STANDARD_SAMPLER (sampler), NULL, NULL, logits, tokens, error);
  return *token >= 0;
}

static double *
find_double (GgoSampling *settings, Property property)
{
  switch (property)
    {
    case PROP_TEMPERATURE:
      return &settings->filters.temperature;
    case PROP_TOP_P:
      return &settings->filters.top_p;
    case PROP_MIN_P:
      return &settings->filters.min_p;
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
    g_value_set_double (value, *find_double (&settings, id));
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
    *find_double (&self->chosen, id) = g_value_get_double (value);
  ggo_mutex_unlock (&self->mutex);
}

static void
ggo_standard_sampler_finalize (GObject *object)
{
  GgoStandardSampler *self = GGO_STANDARD_SAMPLER (object);

  g_clear_pointer (&self->random, g_rand_free);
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

  /**
   * GgoStandardSampler:greedy:
   *
   * Whether to pick the first token with the highest logit, after the repetition penalty.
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
  g_autoptr (GBytes) bytes = NULL;
  GgoCandidates candidates;
  GgoSampling settings;
  float *probabilities;
  gint64 size;

  g_return_val_if_fail (GGO_IS_STANDARD_SAMPLER (self), NULL);
  g_return_val_if_fail (tokens != NULL || n_tokens == 0, NULL);

  settings = resolve_settings (self, NULL);
  size = ggo_sampler_check (logits, NULL, 0, error);
  if (size == 0 || !find_candidates (&settings, NULL, logits, tokens, n_tokens, &candidates, error))
    return NULL;

  probabilities = g_try_new0 (float, size);
  for (gsize i = 0; probabilities && i < candidates.length; i++)
    probabilities[candidates.items[i].token] =
        (float) (candidates.items[i].weight / candidates.total);
  g_free (candidates.items);
  if (!probabilities)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "sample: out of memory");
      return NULL;
    }

  bytes = g_bytes_new_take (probabilities, size * sizeof (float));
  return ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, &size, 1, bytes, error);
}

gboolean
ggo_sampler_invokes (GgoSampler *self)
{
  return !GGO_IS_STANDARD_SAMPLER (self);
}
