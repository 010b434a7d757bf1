#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoWeightMix:
 * @GGO_WEIGHT_MIX_NONE: no mix
 * @GGO_WEIGHT_MIX_Q4_K_M: mostly Q4_K, at about 4.9 bits for each weight
 * @GGO_WEIGHT_MIX_Q5_K_M: mostly Q5_K, at about 5.7 bits for each weight
 *
 * Ways to quantize a model that give more bits to the matrices whose errors cost the most. Each
 * matrix gets the type that llama.cpp gives it in the mix of the same name. No mix has the
 * number of a [enum@GGML.DataType], so that it cannot pass for one.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_WEIGHT_MIX_NONE,
  GGO_WEIGHT_MIX_Q4_K_M = 256,
  GGO_WEIGHT_MIX_Q5_K_M,
} GgoWeightMix;

G_END_DECLS
