#include "ggml-gobject/text/sampling/ggo-pick-private.h"

#include "ggml-gobject/text/sampling/ggo-scores-private.h"

#include <math.h>

/* Keeps the list in order, and of equal logits the lower token first. */
static void
rank (GgoLogProbabilities *result, guint limit, gint32 token, float log_probability)
{
  guint i = result->n_likeliest;

  if (i < limit)
    result->n_likeliest++;
  else if (i == 0 || log_probability <= result->likeliest[--i].log_probability)
    return;

  for (; i > 0 && result->likeliest[i - 1].log_probability < log_probability; i--)
    result->likeliest[i] = result->likeliest[i - 1];
  result->likeliest[i].token = token;
  result->likeliest[i].log_probability = log_probability;
}

gboolean
ggo_log_probabilities_compute (GgoLogProbabilities *result,
                               GgoTensor *logits,
                               gint32 chosen,
                               guint n_likeliest,
                               GError **error)
{
  static const GgoSamplingFilters everything = { .temperature = 1, .top_p = 1 };
  g_auto (GgoScores) scores = { 0 };
  GgoCandidates candidates;
  float maximum = -INFINITY;
  double offset;

  if (!ggo_scores_init (&scores, logits, error) ||
      !ggo_scores_check_tokens (&scores, &chosen, 1, error) ||
      !ggo_candidates_find (&candidates, scores.values, scores.length, &everything, error))
    return FALSE;

  for (gsize i = 0; i < candidates.length; i++)
    maximum = MAX (maximum, candidates.items[i].logit);
  offset = log (candidates.total);
  g_free (candidates.items);

  *result = (GgoLogProbabilities){ .chosen = -INFINITY };
  for (gsize i = 0; i < scores.length; i++)
    {
      float logit = scores.values[i];
      /* Infinite logits share all of the probability. */
      float value = (float) ((logit == maximum ? 0 : (double) logit - maximum) - offset);

      if (!(value > -INFINITY))
        continue;
      if ((gint32) i == chosen)
        result->chosen = value;
      rank (result, MIN (n_likeliest, GGO_MAX_LIKELIEST), (gint32) i, value);
    }
  return TRUE;
}
