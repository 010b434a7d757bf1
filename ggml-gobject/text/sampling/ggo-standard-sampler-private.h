#pragma once

#include "ggml-gobject/text/sampling/ggo-pick-private.h"
#include "ggml-gobject/text/sampling/ggo-scores-private.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler.h"

/* A sampler whose properties have the values of @defaults until they are set. */
GgoStandardSampler *ggo_standard_sampler_new_with_defaults (const GgoSampling *defaults);

/* As a stage before the last: applies to @scores what was set. */
gboolean ggo_standard_sampler_adjust (GgoStandardSampler *self,
                                      GgoScores *scores,
                                      const GgoPick *pick,
                                      GError **error);
/* Takes what such a stage applies out of @defaults, so that the last does not apply it again. */
void ggo_standard_sampler_strike_out (GgoStandardSampler *self, GgoSampling *defaults);
gboolean ggo_standard_sampler_has_seed (GgoStandardSampler *self);

/* As the last stage, with the defaults and bans of @pick. The random number comes from @seeded, or
 * if that is NULL from @self. Returns the token, or -1. */
gint32 ggo_standard_sampler_draw (GgoStandardSampler *self,
                                  GgoStandardSampler *seeded,
                                  GgoScores *scores,
                                  const GgoPick *pick,
                                  GError **error);
