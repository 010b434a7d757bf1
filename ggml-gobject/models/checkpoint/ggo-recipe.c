#include "ggml-gobject/models/checkpoint/ggo-recipe-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* No output matrix gets fewer bits than this type has. */
#define OUTPUT_TYPE GGO_DATA_TYPE_Q6_K

/* llama.cpp tunes its mixes for two kinds of model, which it knows by these numbers. */
#define EXPERTS_OF_MIXTRAL 8
#define LAYERS_OF_70B 80

/* Parts of names, which end in “.weight”. The first row that matches counts. llama.cpp cannot use
 * the exact ones quantized. */
static const struct
{
  GgoWeightRole role;
  const char *parts[16];
} roles[] = {
  { GGO_WEIGHT_ROLE_ORDINARY, { "shortconv.in_proj.weight", "shortconv.out_proj.weight" } },
  { GGO_WEIGHT_ROLE_EXACT,
    { ".bias", "norm", "position_embd", "token_types", "ffn_gate_inp", "conv", "time_mix",
      "attn_rel_b", "ssm_a.", "ssm_d.", "cls", "module_", "patch_embd", "mm.input_projection" } },
  { GGO_WEIGHT_ROLE_KEYS, { "attn_k." } },
  { GGO_WEIGHT_ROLE_VALUES, { "attn_v.", "attn_qkv.", "attn_qkv_gate.", "attn_kv_b." } },
  { GGO_WEIGHT_ROLE_ATTENTION_OUTPUT, { "attn_output." } },
  { GGO_WEIGHT_ROLE_DOWN, { "ffn_down" } },
  { GGO_WEIGHT_ROLE_MINOR, { "per_layer_model_proj.", "altup", "laurel" } },
};

gboolean
ggo_recipe_init (GgoRecipe *self, GgoDataType type, GgoWeightMix mix, GError **error)
{
  *self = (GgoRecipe){ .type = type, .mix = mix };
  if (mix == GGO_WEIGHT_MIX_NONE)
    return TRUE;

  self->type = mix == GGO_WEIGHT_MIX_Q4_K_M ? GGO_DATA_TYPE_Q4_K : GGO_DATA_TYPE_Q5_K;
  if (type != GGO_DATA_TYPE_INVALID)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("Choose either a weight type or a weight mix"));
  return type == GGO_DATA_TYPE_INVALID;
}

GgoWeightRole
ggo_recipe_get_role (const char *name, gboolean is_tied)
{
  g_autofree char *whole =
      g_strconcat (name, g_str_has_suffix (name, ".weight") ? "" : ".weight", NULL);

  if (g_str_equal (whole, is_tied ? "token_embd.weight" : "output.weight"))
    return GGO_WEIGHT_ROLE_OUTPUT;
  if (is_tied && g_str_equal (whole, "per_layer_token_embd.weight"))
    return GGO_WEIGHT_ROLE_LAYER_EMBEDDINGS;

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (roles[i].parts) && roles[i].parts[j] != NULL; j++)
      if (strstr (whole, roles[i].parts[j]) != NULL)
        return roles[i].role;
  return GGO_WEIGHT_ROLE_ORDINARY;
}

gint64
ggo_recipe_get_layer (const char *name)
{
  for (const char *dot = strchr (name, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    if (g_ascii_isdigit (dot[1]))
      return (gint64) MIN (g_ascii_strtoull (dot + 1, NULL, 10), G_MAXINT);
  return -1;
}

static gint64
get_length (GgoTensor *matrix, int axis)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (matrix, &rank);

  return (int) rank + axis >= 0 ? shape[(int) rank + axis] : 1;
}

void
ggo_recipe_survey (GgoRecipe *self, GgoWeightRole role, const char *name, GgoTensor *matrix)
{
  self->n_layers = MAX (self->n_layers, ggo_recipe_get_layer (name) + 1);
  self->n_values += role == GGO_WEIGHT_ROLE_VALUES;
  if (role == GGO_WEIGHT_ROLE_DOWN)
    self->n_experts = MAX (self->n_experts, get_length (matrix, -3));
}

/* The first and the last eighth, and every third between. */
static gboolean
is_favoured (gint64 index, gint64 count)
{
  return index < count / 8 || index >= 7 * count / 8 || (index - count / 8) % 3 == 2;
}

static GgoDataType
choose_in_mix (GgoRecipe *self, GgoWeightRole role, const char *name, GgoTensor *matrix)
{
  gboolean is_mixtral = self->n_experts == EXPERTS_OF_MIXTRAL;
  gint64 index;

  switch (role)
    {
    case GGO_WEIGHT_ROLE_OUTPUT:
    case GGO_WEIGHT_ROLE_LAYER_EMBEDDINGS:
      return OUTPUT_TYPE;
    case GGO_WEIGHT_ROLE_KEYS:
      return is_mixtral ? GGO_DATA_TYPE_Q8_0 : self->type;
    case GGO_WEIGHT_ROLE_VALUES:
      if (is_mixtral)
        return GGO_DATA_TYPE_Q8_0;
      if (is_favoured (self->n_values_done++, self->n_values))
        return GGO_DATA_TYPE_Q6_K;
      return self->n_layers == LAYERS_OF_70B && get_length (matrix, -2) < get_length (matrix, -1)
                 ? GGO_DATA_TYPE_Q5_K
                 : self->type;
    case GGO_WEIGHT_ROLE_ATTENTION_OUTPUT:
      return is_mixtral ? GGO_DATA_TYPE_Q5_K : self->type;
    case GGO_WEIGHT_ROLE_DOWN:
      index = self->n_experts > 1 ? ggo_recipe_get_layer (name) : self->n_downs_done++;
      return is_favoured (index, self->n_layers) ? GGO_DATA_TYPE_Q6_K : self->type;
    case GGO_WEIGHT_ROLE_MINOR:
    case GGO_WEIGHT_ROLE_EXACT:
      return ggo_tensor_get_data_type (matrix);
    case GGO_WEIGHT_ROLE_ORDINARY:
    default:
      return self->type;
    }
}

static double
get_bits (GgoDataType type)
{
  return 8.0 * ggo_data_type_get_block_byte_size (type) / ggo_data_type_get_block_n_elements (type);
}

static gboolean
fills_blocks (GgoTensor *matrix, GgoDataType type)
{
  return get_length (matrix, -1) % ggo_data_type_get_block_n_elements (type) == 0;
}

GgoDataType
ggo_recipe_choose_type (GgoRecipe *self, GgoWeightRole role, const char *name, GgoTensor *matrix)
{
  GgoDataType stored = ggo_tensor_get_data_type (matrix), type = self->type;

  if (type == GGO_DATA_TYPE_INVALID || role == GGO_WEIGHT_ROLE_EXACT)
    return stored;

  if (self->mix != GGO_WEIGHT_MIX_NONE)
    type = choose_in_mix (self, role, name, matrix);
  else if (role == GGO_WEIGHT_ROLE_OUTPUT && get_bits (type) < get_bits (OUTPUT_TYPE))
    type = OUTPUT_TYPE;

  /* Such a model was trained for these types, and any other would be larger and less exact. */
  if ((stored == GGO_DATA_TYPE_MXFP4 || stored == GGO_DATA_TYPE_NVFP4) &&
      ggo_data_type_is_quantized (type))
    return stored;

  /* Short rows get a type with small blocks that is at least as exact. */
  if (!fills_blocks (matrix, type))
    type = get_bits (type) < get_bits (GGO_DATA_TYPE_Q5_0)   ? GGO_DATA_TYPE_Q5_0
           : get_bits (type) < get_bits (GGO_DATA_TYPE_Q5_1) ? GGO_DATA_TYPE_Q5_1
                                                             : GGO_DATA_TYPE_Q8_0;
  if (fills_blocks (matrix, type))
    return type;
  return self->mix != GGO_WEIGHT_MIX_NONE ? GGO_DATA_TYPE_F16 : stored;
}
