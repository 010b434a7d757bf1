/* SigLIP's vision transformer, without its head. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define MAX_TILE_SIZE 8192

/* Early “mmproj” files, which are still the published ones of some models, have the names of the
 * two matrices of the feed-forward block the wrong way round. */
static gboolean
is_swapped (const GgoTower *tower)
{
  g_autoptr (GgoTensor) matrix =
      ggo_weight_file_get_tensor (tower->file, "v.blk.0.ffn_up.weight", NULL);

  return matrix != NULL && ggo_layers_get_length (matrix, -1) != tower->width;
}

void
ggo_siglip_configure (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  const char *key = GGO_TOWER_KEY ("image_size"), *gguf = "vision.image_size";

  tower->n_layers = 12;
  tower->inner_width = 3072;
  ggo_tower_read_sizes (tower, checkpoint, GGO_TOWER_KEY ("hidden_act"));
  tower->epsilon = ggo_checkpoint_get_double (checkpoint, GGO_TOWER_KEY ("layer_norm_eps"),
                                              GGO_TOWER_EPSILON_KEY, 1e-6);
  tower->tile_size = ggo_checkpoint_get_int (checkpoint, key, gguf, 224);
  if (tower->tile_size > MAX_TILE_SIZE)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, key, gguf, _ ("is past the limit of %d"),
                           MAX_TILE_SIZE);

  for (int i = 0; i < 3; i++)
    tower->mean[i] = tower->deviation[i] = 0.5;
}

void
ggo_siglip_count_rows (GgoTower *tower, GgoCheckpoint *checkpoint, const char *merge_key)
{
  gint64 n_patches = tower->tile_size / tower->patch_size;
  gint64 side = n_patches / tower->merge_size;

  if (side == 0 || side * side > GGO_MAX_PICTURE_ROWS || n_patches % tower->merge_size != 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, merge_key, GGO_MERGE_SIZE_KEY,
                           _ ("does not fit the %d patches on each side of a tile"),
                           (int) n_patches);
  else
    tower->prompt.max_tile_rows = (int) (side * side);
}

static GgoTensor *
embed (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  GgoTensor *x = ggo_tower_cut_squares (layers, pixels, tower->patch_size, TRUE);
  GgoTensor *weight =
      ggo_layers_get (layers, "embeddings.patch_embedding.weight", "v.patch_embd.weight",
                      GGO_DIMS (tower->width, 3, tower->patch_size, tower->patch_size));
  GgoTensor *positions =
      ggo_layers_table (layers, "embeddings.position_embedding", "v.position_embd",
                        ggo_layers_get_length (x, -2), tower->width);

  x = ggo_layers_add_bias (layers, ggo_tower_multiply (layers, x, weight),
                           "embeddings.patch_embedding", "v.patch_embd");
  return OP (add, x, OP (cast, positions, GGO_DATA_TYPE_F32));
}

static GgoTensor *
attend (const GgoTower *tower, GgoLayers *layers, GgoTensor *x)
{
  GgoProjection parts[] = {
    { "self_attn.q_proj", "attn_q", .width = tower->width },
    { "self_attn.k_proj", "attn_k", .width = tower->width },
    { "self_attn.v_proj", "attn_v", .width = tower->width },
  };
  GgoTensor *heads[3];

  ggo_layers_project (layers, x, NULL, "attn_qkv", parts, 3, GGO_LINEAR_BIAS);
  for (int i = 0; i < 3; i++)
    heads[i] = ggo_layers_split_heads (layers, parts[i].result, tower->width / tower->n_heads);
  x = ggo_layers_join_heads (layers, OP (attention, heads[0], heads[1], heads[2], NULL));
  return ggo_layers_linear (layers, x, "self_attn.out_proj", "attn_out", tower->width);
}

GgoTensor *
ggo_siglip_build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  static const char *const matrices[] = { "ffn_up", "ffn_down" };
  gboolean swaps = is_swapped (tower);
  GgoTensor *x = embed (tower, layers, pixels), *y;

  for (int i = 0; i < tower->n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = OP (add, x,
              attend (tower, layers, ggo_layers_layer_norm (layers, x, "layer_norm1", "ln1")));
      y = ggo_layers_layer_norm (layers, x, "layer_norm2", "ln2");
      y = ggo_layers_linear (layers, y, "mlp.fc1", matrices[swaps], tower->inner_width);
      y = ggo_layers_activate (layers, y, tower->activation);
      x = OP (add, x, ggo_layers_linear (layers, y, "mlp.fc2", matrices[!swaps], tower->width));
    }

  layers->layer = -1;
  return ggo_layers_layer_norm (layers, x, "post_layernorm", "v.post_ln");
}
