#pragma once

#include "ggml-gobject/text/sampling/ggo-sampler.h"

/* Whether ggo_sampler_sample() goes through ggo_call_invoke(): GgoCallSpec.invokes. */
gboolean ggo_sampler_invokes (GgoSampler *self);

/* Returns the size of the vocabulary, or 0 if the arguments cannot be sampled from. */
gint32 ggo_sampler_check (GgoTensor *logits, const gint32 *tokens, gsize n_tokens, GError **error);
