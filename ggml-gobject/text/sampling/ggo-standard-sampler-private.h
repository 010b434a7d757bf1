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
/* As the last stage, with the defaults and bans of @pick. Returns the token, or -1. */
gint32 ggo_standard_sampler_draw (GgoStandardSampler *self,
                                  GgoScores *scores,
                                  const GgoPick *pick,
                                  GError **error);
