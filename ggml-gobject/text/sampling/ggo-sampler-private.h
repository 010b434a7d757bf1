#pragma once

#include "ggml-gobject/text/sampling/ggo-sampler.h"

/* Whether sampling goes through ggo_call_invoke(): GgoCallSpec.invokes. */
gboolean ggo_sampler_invokes (GgoSampler *self);

/* Whether the app's own choose() picks the token in the end. */
gboolean ggo_sampler_chooses_itself (GgoSampler *self);

/* The samplers that run in turn for *@self: those of a chain, or else itself. */
GgoSampler *const *ggo_sampler_list_stages (GgoSampler *const *self, guint *n_stages);

/* For one stage: whether any thread may call it. */
gboolean ggo_sampler_is_thread_safe (GgoSampler *self);
