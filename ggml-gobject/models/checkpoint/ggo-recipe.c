#include "ggml-gobject/models/checkpoint/ggo-recipe-private.h"

/* No output matrix gets fewer bits than this type has. */
#define OUTPUT_TYPE GGO_DATA_TYPE_Q6_K

/* Parts of the names of exact matrices. llama.cpp cannot use these quantized. */
static const char *const exact_parts[] = {
  "norm", "position_embd", "token_types", "ffn_gate_inp", "conv", "time_mix", "attn_rel_b", ".bias",
};

GgoWeightRole
ggo_recipe_get_role (const char *name, gboolean is_tied)
{
  const char *output = is_tied ? "token_embd" : "output";
  const char *rest = g_str_has_prefix (name, output) ? name + strlen (output) : NULL;

  if (rest != NULL && (rest[0] == '\0' || g_str_equal (rest, ".weight")))
    return GGO_WEIGHT_ROLE_OUTPUT;

  /* The projections around a convolution are plain matrices. */
  if (strstr (name, "shortconv.") != NULL && strstr (name, "_proj") != NULL)
    return GGO_WEIGHT_ROLE_ORDINARY;

  for (gsize i = 0; i < G_N_ELEMENTS (exact_parts); i++)
    if (strstr (name, exact_parts[i]) != NULL)
      return GGO_WEIGHT_ROLE_EXACT;
  return GGO_WEIGHT_ROLE_ORDINARY;
}

static double
get_bits (GgoDataType type)
{
  return 8.0 * ggo_data_type_get_block_byte_size (type) / ggo_data_type_get_block_n_elements (type);
}

static gboolean
fills_blocks (GgoTensor *matrix, GgoDataType type)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (matrix, &rank);

  return shape[rank - 1] % ggo_data_type_get_block_n_elements (type) == 0;
}

GgoDataType
ggo_recipe_choose_type (GgoDataType wanted, GgoWeightRole role, GgoTensor *matrix)
{
  GgoDataType stored = ggo_tensor_get_data_type (matrix), type = wanted;

  if (wanted == GGO_DATA_TYPE_INVALID || role == GGO_WEIGHT_ROLE_EXACT)
    return stored;
  if (role == GGO_WEIGHT_ROLE_OUTPUT && get_bits (type) < get_bits (OUTPUT_TYPE))
    type = OUTPUT_TYPE;

  /* Short rows get a type with small blocks that is at least as exact. */
  if (!fills_blocks (matrix, type))
    type =
        get_bits (type) < get_bits (GGO_DATA_TYPE_Q5_0) ? GGO_DATA_TYPE_Q5_0 : GGO_DATA_TYPE_Q8_0;
  return fills_blocks (matrix, type) ? type : stored;
}
