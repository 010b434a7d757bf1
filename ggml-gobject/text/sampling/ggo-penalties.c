#include "ggml-gobject/text/sampling/ggo-penalties-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

/* Makes @scores writable, and returns a cleared bit for each of them. */
static guint8 *
prepare (GgoScores *scores, GError **error)
{
  guint8 *seen;

  if (!ggo_scores_edit (scores, error))
    return NULL;
  seen = g_try_malloc0 (scores->length / 8 + 1);
  if (seen == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, _ ("sample: out of memory"));
  return seen;
}

static gboolean
is_first_sight (guint8 *seen, gsize token)
{
  gboolean first = !(seen[token / 8] >> token % 8 & 1);

  seen[token / 8] |= 1 << token % 8;
  return first;
}

gboolean
ggo_penalise_repetition (GgoScores *scores,
                         double penalty,
                         const gint32 *tokens,
                         gsize start,
                         gsize end,
                         GError **error)
{
  g_autofree guint8 *seen = NULL;

  if (penalty == 1)
    return TRUE;
  if (!(seen = prepare (scores, error)))
    return FALSE;

  for (gsize i = start; i < end; i++)
    if (is_first_sight (seen, tokens[i]))
      {
        float *logit = &scores->copy[tokens[i]];

        *logit = *logit < 0 ? *logit * (float) penalty : *logit / (float) penalty;
      }
  return TRUE;
}

gboolean
ggo_penalise_reply (GgoScores *scores,
                    GgoReplyPenalties penalties,
                    const gint32 *tokens,
                    gsize start,
                    gsize end,
                    GError **error)
{
  g_autofree guint8 *seen = NULL;

  if (penalties.presence == 0 && penalties.frequency == 0)
    return TRUE;
  if (!(seen = prepare (scores, error)))
    return FALSE;

  for (gsize i = start; i < end; i++)
    scores->copy[tokens[i]] -=
        (float) (penalties.frequency + (is_first_sight (seen, tokens[i]) ? penalties.presence : 0));
  return TRUE;
}

gboolean
ggo_ban_tokens (GgoScores *scores, const GArray *banned, gboolean gives_way, GError **error)
{
  g_autofree guint8 *seen = NULL;
  gboolean applies = !gives_way;

  if (banned == NULL || banned->len == 0)
    return TRUE;
  if (!(seen = prepare (scores, error)))
    return FALSE;

  for (guint i = 0; i < banned->len; i++)
    if (g_array_index (banned, guint32, i) < scores->length)
      is_first_sight (seen, g_array_index (banned, guint32, i));
  for (gsize i = 0; i < scores->length && !applies; i++)
    applies = scores->values[i] > -INFINITY && is_first_sight (seen, i);

  for (guint i = 0; i < banned->len && applies; i++)
    if (g_array_index (banned, guint32, i) < scores->length)
      scores->copy[g_array_index (banned, guint32, i)] = -INFINITY;
  return TRUE;
}
