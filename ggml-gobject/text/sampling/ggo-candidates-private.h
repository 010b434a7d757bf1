/* Narrows logits down to the tokens that may be drawn. NaN counts as minus infinity. */
#pragma once

#include <glib.h>

typedef struct
{
  gboolean greedy;
  double temperature; /* 0 is greedy too */
  int top_k;
  double top_p;
  double min_p;
} GgoSamplingFilters;

typedef struct
{
  gint32 token;
  float logit;
  float weight; /* its probability, relative to the likeliest token's */
} GgoCandidate;

typedef struct
{
  GgoCandidate *items; /* in the order of their tokens; free with g_free() */
  gsize length;
  double total; /* of the weights */
} GgoCandidates;

/* Fails if no logit is above minus infinity, or for lack of memory. */
gboolean ggo_candidates_find (GgoCandidates *candidates,
                              const float *logits,
                              gsize n_logits,
                              const GgoSamplingFilters *filters,
                              GError **error);
