/* Which type each weight gets when a model is quantized, while loading or converting alike. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

typedef enum
{
  GGO_WEIGHT_ROLE_ORDINARY,
  GGO_WEIGHT_ROLE_OUTPUT, /* gives the logits, so its errors cost the most */
  GGO_WEIGHT_ROLE_EXACT,  /* is small, or is added rather than multiplied, and stays as it is */
} GgoWeightRole;

/* By the name in GGUF, with or without its layer and its “.weight”. With @is_tied, the embeddings
 * are also the output matrix. */
GgoWeightRole ggo_recipe_get_role (const char *name, gboolean is_tied);

/* The type for @matrix in a model of the type @wanted, which is invalid to leave all as it is. */
GgoDataType ggo_recipe_choose_type (GgoDataType wanted, GgoWeightRole role, GgoTensor *matrix);
