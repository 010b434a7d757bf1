/* Picks a reply's next token with any sampler, within what the reply allows. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-matcher-private.h"
#include "ggml-gobject/text/sampling/ggo-candidates-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler.h"

/* What a model's files can recommend. */
typedef struct
{
  GgoSamplingFilters filters;
  double repetition_penalty;
  gsize penalty_window; /* how many of the latest tokens are penalised; 0 for all */
} GgoSampling;

typedef struct
{
  GgoTensor *logits;
  GArray *tokens; /* of gint32: the prompt, then the reply so far */
  guint n_prompt_tokens;

  /* Each of these may be NULL. */
  const GgoTokenMask *allowed; /* binds every sampler */
  /* The model's settings, for a standard sampler that picks. @banned, of gint32, gives way where it
   * would leave nothing of @allowed. */
  const GgoSampling *defaults;
  const GArray *banned;
} GgoPick;

/* Returns the token, or -1. */
gint32
ggo_sampler_pick (GgoSampler *self, const GgoPick *pick, GCancellable *cancellable, GError **error);

#define GGO_MAX_LIKELIEST 20

/* Natural logarithms, of the model's own distribution: before any sampler or grammar. */
typedef struct
{
  float chosen;
  guint n_likeliest;
  struct
  {
    gint32 token;
    float log_probability;
  } likeliest[GGO_MAX_LIKELIEST]; /* the likeliest first */
} GgoLogProbabilities;

gboolean ggo_log_probabilities_compute (GgoLogProbabilities *result,
                                        GgoTensor *logits,
                                        gint32 chosen,
                                        guint n_likeliest,
                                        GError **error);
