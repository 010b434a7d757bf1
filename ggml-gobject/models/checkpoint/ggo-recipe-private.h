/* Which type each weight gets when a model is quantized, while loading or converting alike. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/models/checkpoint/ggo-weight-mix.h"

typedef enum
{
  GGO_WEIGHT_ROLE_ORDINARY,
  GGO_WEIGHT_ROLE_OUTPUT, /* gives the logits, so its errors cost the most */
  GGO_WEIGHT_ROLE_EXACT,  /* is small, or is added rather than multiplied, and stays as it is */

  /* Only a mix tells these from ordinary ones. */
  GGO_WEIGHT_ROLE_KEYS,
  GGO_WEIGHT_ROLE_VALUES, /* alone, or fused with others */
  GGO_WEIGHT_ROLE_ATTENTION_OUTPUT,
  GGO_WEIGHT_ROLE_DOWN,
  GGO_WEIGHT_ROLE_LAYER_EMBEDDINGS, /* of a tied model */
  GGO_WEIGHT_ROLE_MINOR,
} GgoWeightRole;

/* All zeros leaves a model as it is. */
typedef struct
{
  GgoDataType type; /* of most matrices */
  GgoWeightMix mix;

  /*< private >*/
  gint64 n_layers;
  gint64 n_experts;
  gint64 n_values;
  gint64 n_values_done;
  gint64 n_downs_done;
} GgoRecipe;

/* Fails if both a type and a mix are given. */
gboolean ggo_recipe_init (GgoRecipe *self, GgoDataType type, GgoWeightMix mix, GError **error);

/* By the name in GGUF, with or without its layer and its “.weight”. With @is_tied, the embeddings
 * are also the output matrix. */
GgoWeightRole ggo_recipe_get_role (const char *name, gboolean is_tied);

/* The layer that a tensor's whole name gives, in GGUF or a folder, or -1. */
gint64 ggo_recipe_get_layer (const char *name);

/* A mix goes by the place of a matrix in the model. So it must first be shown all matrices, and
 * then be asked about each once, layer by layer. */
void ggo_recipe_survey (GgoRecipe *self, GgoWeightRole role, const char *name, GgoTensor *matrix);
GgoDataType
ggo_recipe_choose_type (GgoRecipe *self, GgoWeightRole role, const char *name, GgoTensor *matrix);
