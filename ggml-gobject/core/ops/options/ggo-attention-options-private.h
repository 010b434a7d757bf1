#pragma once

#include "ggml-gobject/core/ops/options/ggo-attention-options.h"

/* Unless @limit is 0, a term of the mask at or below it takes the place of the score, even of a
 * NaN, as if by ggo_tensor_where(). */
void ggo_attention_options_set_fill_limit (GgoAttentionOptions *self, double limit);
double ggo_attention_options_get_fill_limit (GgoAttentionOptions *self);
