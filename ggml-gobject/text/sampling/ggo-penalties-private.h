/* Changes to the logits of single tokens. The penalties count the @tokens from @start up to @end,
 * which must all have scores. Each function fails only for lack of memory. */
#pragma once

#include "ggml-gobject/text/sampling/ggo-scores-private.h"

typedef struct
{
  double presence;
  double frequency;
} GgoReplyPenalties;

gboolean ggo_penalise_repetition (GgoScores *scores,
                                  double penalty,
                                  const gint32 *tokens,
                                  gsize start,
                                  gsize end,
                                  GError **error);
gboolean ggo_penalise_reply (GgoScores *scores,
                             GgoReplyPenalties penalties,
                             const gint32 *tokens,
                             gsize start,
                             gsize end,
                             GError **error);

/* Rules out @banned, which is NULL or has any gint32. If @gives_way, it does nothing where no token
 * would be left. */
gboolean
ggo_ban_tokens (GgoScores *scores, const GArray *banned, gboolean gives_way, GError **error);
