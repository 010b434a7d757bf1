#pragma once

#include "ggml-gobject/text/sampling/ggo-sampler.h"

G_BEGIN_DECLS

#define GGO_TYPE_STANDARD_SAMPLER (ggo_standard_sampler_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoStandardSampler, ggo_standard_sampler, GGO, STANDARD_SAMPLER, GgoSampler)

GGO_AVAILABLE_IN_ALL
GgoStandardSampler *ggo_standard_sampler_new (void);

GGO_AVAILABLE_IN_0_2
void ggo_standard_sampler_set_logit_bias (GgoStandardSampler *self, gint32 token, double bias);
GGO_AVAILABLE_IN_0_2
double ggo_standard_sampler_get_logit_bias (GgoStandardSampler *self, gint32 token);

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_standard_sampler_compute_probabilities (GgoStandardSampler *self,
                                                       GgoTensor *logits,
                                                       const gint32 *tokens,
                                                       gsize n_tokens,
                                                       GError **error);

G_END_DECLS
