#pragma once

#include "ggml-gobject/text/sampling/ggo-candidates-private.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler.h"

typedef struct
{
  GgoSamplingFilters filters;
  double repetition_penalty;
  gsize penalty_window; /* how many of the latest tokens are penalised; 0 for all */
} GgoSampling;

/* A sampler whose properties have the values of @defaults until they are set. */
GgoStandardSampler *ggo_standard_sampler_new_with_defaults (const GgoSampling *defaults);

/* As ggo_sampler_sample(), with @defaults for the properties that were never set, unless the
 * sampler was made with its own. It never picks one of @banned, an array of gint32. Both may be
 * NULL. */
gint32 ggo_standard_sampler_pick (GgoStandardSampler *self,
                                  const GgoSampling *defaults,
                                  const GArray *banned,
                                  GgoTensor *logits,
                                  const GArray *tokens,
                                  GError **error);
