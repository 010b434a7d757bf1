#pragma once

#include "ggml-gobject/text/sampling/ggo-sampler.h"

G_BEGIN_DECLS

#define GGO_TYPE_SAMPLER_CHAIN (ggo_sampler_chain_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoSamplerChain, ggo_sampler_chain, GGO, SAMPLER_CHAIN, GgoSampler)

GGO_AVAILABLE_IN_0_2
GgoSamplerChain *ggo_sampler_chain_new (GgoSampler **samplers, gsize n_samplers, GError **error);

G_END_DECLS
