/* Gemma 4: a picture is one tile that keeps its shape, and is scaled to a number of rows. The
 * unified model has no tower to speak of, and projects large patches as they are. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/architectures/ggo-gemma4-private.h"
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include <math.h>

#define USUAL_ROWS 280
#define MAX_ROWS 1120
#define START "<|image>"
#define END "<image|>"

/* PyTorch's default. */
#define LAYER_NORM_EPSILON 1e-5

typedef struct
{
  gint64 n_kv_heads;
  gint64 head_size;
  double rope_base;
  gboolean clips;
  gboolean standardizes;
} Gemma4;

/* GGUF has no key for it. The published models that are causal are those with inputs for each
 * layer, and a conversion says so where that does not hold. */
static gboolean
read_bidirectional (GgoCheckpoint *checkpoint, GgoNetwork *network, gboolean is_unified)
{
  const GgoGemma4 *text = network->settings;
  const GgoJson *value = ggo_json_get (network->checkpoint->config, "use_bidirectional_attention");
  gboolean usual =
      value != NULL ? g_str_equal (ggo_json_to_string (value, ""), "vision") : is_unified;

  if (text->layer_input_width > 0 && text->pad_token != 0)
    ggo_checkpoint_lose_setting (checkpoint, "text_config.pad_token_id");
  return ggo_checkpoint_get_boolean (checkpoint, NULL, "vision.is_bidirectional",
                                     checkpoint->is_gguf ? text->layer_input_width == 0 : usual);
}

static void
configure_both (GgoTower *tower,
                GgoCheckpoint *checkpoint,
                GgoNetwork *network,
                gboolean is_unified)
{
  tower->patch_size = 16;
  tower->merge_size = 3;
  ggo_tower_read_patches (tower, checkpoint, GGO_TOWER_KEY ("pooling_kernel_size"),
                          GGO_MERGE_SIZE_KEY);
  tower->epsilon = ggo_checkpoint_get_double (checkpoint, GGO_TOWER_KEY ("rms_norm_eps"),
                                              GGO_TOWER_EPSILON_KEY, 1e-6);
  tower->prompt.is_bidirectional = read_bidirectional (checkpoint, network, is_unified);

  /* llama.cpp wants one, and has no use for it. */
  ggo_checkpoint_keep_setting (checkpoint, "vision.image_size", g_variant_new_uint32 (224));
}

static void
configure (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network)
{
  const char *size_key = GGO_TOWER_KEY ("head_dim"),
             *heads_key = GGO_TOWER_KEY ("num_key_value_heads");
  Gemma4 *self = tower->settings;
  gboolean is_gguf = checkpoint->is_gguf;

  tower->n_layers = 16;
  tower->width = 768;
  tower->inner_width = 3072;
  tower->n_heads = 12;
  ggo_tower_read_sizes (tower, checkpoint, GGO_TOWER_KEY ("hidden_activation"));
  configure_both (tower, checkpoint, network, FALSE);

  self->n_kv_heads = ggo_checkpoint_get_int (
      checkpoint, heads_key, "vision.attention.head_count_kv", is_gguf ? tower->n_heads : 12);
  self->head_size = ggo_checkpoint_get_int (checkpoint, size_key, GGO_KEPT,
                                            is_gguf ? MAX (tower->width / tower->n_heads, 1) : 64);
  if (self->head_size * tower->n_heads != tower->width)
    ggo_checkpoint_lose_setting (checkpoint, size_key);

  self->rope_base = ggo_tower_read_rope_base (checkpoint, 100);
  self->clips = ggo_checkpoint_get_boolean (
      checkpoint, GGO_TOWER_KEY ("use_clipped_linears"), GGO_KEPT,
      is_gguf && ggo_checkpoint_find (checkpoint, "v.*.input_min") != NULL);
  self->standardizes =
      ggo_checkpoint_get_boolean (checkpoint, GGO_TOWER_KEY ("standardize"), GGO_KEPT,
                                  ggo_checkpoint_has (checkpoint, "v.std_bias"));
}

static void
configure_unified (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network)
{
  static const char *const unused[] = { "vision.block_count", "vision.feed_forward_length",
                                        "vision.attention.head_count" };

  tower->width = ggo_checkpoint_get_int (checkpoint, GGO_TOWER_KEY ("mm_embed_dim"),
                                         "vision.embedding_length", 3840);
  configure_both (tower, checkpoint, network, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (unused); i++)
    ggo_checkpoint_keep_setting (checkpoint, unused[i], g_variant_new_uint32 (0));
}

static void
configure_processor (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  const char *key = "max_soft_tokens", *gguf = "vision.max_soft_tokens";
  gint64 n_rows = ggo_checkpoint_get_int (checkpoint, key, gguf, USUAL_ROWS);

  if (n_rows > MAX_ROWS)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, key, gguf, _ ("is past the limit of %d"),
                           MAX_ROWS);
  tower->prompt.max_tile_rows = (int) n_rows;
  ggo_checkpoint_require (checkpoint, "patch_size", NULL, (double) tower->patch_size);
  ggo_checkpoint_require (checkpoint, "pooling_kernel_size", NULL, (double) tower->merge_size);

  tower->filter = GGO_RESIZE_FILTER_CUBIC;
  for (int i = 0; i < 3; i++)
    tower->deviation[i] = 1;
  ggo_tower_read_colors (tower, checkpoint, FALSE);
}

static void
cut (const GgoTower *tower, GgoPictureLayout *layout, gint64 height, gint64 width, gint64 max_rows)
{
  gint64 unit = tower->patch_size * tower->merge_size;
  gint64 limit = MIN (max_rows, tower->prompt.max_tile_rows);
  double factor = sqrt ((double) (limit * unit * unit) / (double) (height * width));
  gint64 n_rows = (gint64) (factor * (double) height / (double) unit);
  gint64 n_columns = (gint64) (factor * (double) width / (double) unit);

  if (n_rows == 0 || n_columns == 0)
    {
      n_rows = CLAMP (height / width, 1, limit);
      n_columns = CLAMP (width / height, 1, limit);
    }

  layout->n_tiles = 1;
  layout->n_tile_rows = (int) (n_rows * n_columns);
  layout->height = n_rows * unit;
  layout->width = n_columns * unit;
}

static char *
spell (const GgoPictureLayout *layout, int tile)
{
  return g_strdup (tile == 0 ? START : END);
}

/* A folder has each patch pixel by pixel, and GGUF colour by colour. They lie along @axis. */
static void
reorder_patches (GgoLayers *layers, const char *gguf, int axis, gint64 size)
{
  ggo_layers_reorder (layers, gguf, (GgoReordering){ axis, 0, 1, size * size, 3 });
}

/* @table is [2, positions, width]: for columns, and for rows. */
static GgoTensor *
add_positions (GgoLayers *layers, GgoTensor *x, GgoTensor *table, GgoTensor *pixels, gint64 size)
{
  for (int i = 0; i < 2; i++)
    x = OP (add, x,
            ggo_layers_look_up (layers, OP (squeeze, OP (slice, table, 0, i, i + 1, 1), 0),
                                ggo_tower_locate_squares (layers, pixels, size, 1 - i)));
  return x;
}

static GgoTensor *
embed (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  const char *name = "patch_embedder.input_proj.weight", *gguf = "v.patch_embd.weight";
  gboolean is_gguf = layers->checkpoint->is_gguf;
  gint64 size = tower->patch_size;
  GgoTensor *x = OP (subtract_scalar, OP (multiply_scalar, pixels, 2), 1);
  GgoTensor *weight =
      is_gguf ? ggo_layers_get (layers, name, gguf, GGO_DIMS (tower->width, 3, size, size))
              : ggo_layers_get (layers, name, gguf, GGO_DIMS (tower->width, size * size * 3));
  GgoTensor *table =
      ggo_layers_get (layers, "patch_embedder.position_embedding_table", "v.position_embd.weight",
                      GGO_DIMS (2, GGO_ANY_LENGTH, tower->width));

  x = ggo_tower_cut_squares (layers, x, size, is_gguf);
  x = ggo_layers_adapt (layers, x, ggo_tower_multiply (layers, x, weight),
                        "patch_embedder.input_proj", "v.patch_embd",
                        (GgoModule){ .n_outputs = tower->width, .n_inputs = size * size * 3 });
  reorder_patches (layers, "v.patch_embd", 1, size);
  weight = ggo_layers_find_exported (layers, gguf);
  if (weight != NULL)
    ggo_layers_export (layers, gguf, OP (reshape, weight, GGO_DIMS (-1, 3, size, size)));
  return add_positions (layers, x, table, pixels, size);
}

/* A scalar in a folder, and a vector in GGUF. */
static GgoTensor *
get_bound (GgoLayers *layers,
           const char *module,
           const char *gguf_module,
           const char *side,
           const char *end)
{
  g_autofree char *name = g_strdup_printf ("%s.%s_%s", module, side, end);
  g_autofree char *gguf = g_strdup_printf ("%s.%s_%s", gguf_module, side, end);
  GgoTensor *bound = ggo_layers_get_full (layers, name, gguf, GGO_LINEAR_EXACT, (gint64[]){ 1 },
                                          layers->checkpoint->is_gguf);

  return ggo_layers_export_as (layers, gguf,
                               OP (reshape, OP (cast, bound, GGO_DATA_TYPE_F32), GGO_DIMS (1)));
}

static GgoTensor *
clip (const GgoTower *tower,
      GgoLayers *layers,
      GgoTensor *x,
      const char *name,
      const char *gguf,
      const char *side)
{
  if (!((const Gemma4 *) tower->settings)->clips)
    return x;

  x = OP (maximum, x, get_bound (layers, name, gguf, side, "min"));
  return OP (minimum, x, get_bound (layers, name, gguf, side, "max"));
}

static GgoTensor *
linear (const GgoTower *tower,
        GgoLayers *layers,
        GgoTensor *x,
        const char *name,
        const char *gguf,
        gint64 n_outputs)
{
  g_autofree char *inner = g_strconcat (name, ".linear", NULL);

  x = clip (tower, layers, x, name, gguf, "input");
  x = ggo_layers_linear_full (layers, x, inner, gguf, n_outputs, GGO_LINEAR_PLAIN);
  return clip (tower, layers, x, name, gguf, "output");
}

static GgoTensor *
norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  return ggo_layers_rms_norm (layers, x, name, gguf, 0);
}

/* The first half of a head turns with a patch's column, and the second with its row. So the halves
 * go through RoPE as two tokens, for which @positions has both in turn. */
static GgoTensor *
rotate (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, GgoTensor *positions)
{
  const Gemma4 *self = tower->settings;
  gint64 n_heads = ggo_layers_get_length (x, -3);

  x = OP (rope, OP (reshape, x, GGO_DIMS (n_heads, -1, self->head_size / 2)), positions,
          ggo_tower_get_frequencies (layers, self->rope_base, self->head_size / 4),
          GGO_ROPE_PAIRING_HALVES);
  return OP (reshape, x, GGO_DIMS (n_heads, -1, self->head_size));
}

static GgoTensor *
attend (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, GgoTensor *positions)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const Gemma4 *self = tower->settings;
  gint64 size = self->head_size;
  GgoTensor *query = linear (tower, layers, x, "self_attn.q_proj", "attn_q", tower->n_heads * size);
  GgoTensor *key = linear (tower, layers, x, "self_attn.k_proj", "attn_k", self->n_kv_heads * size);
  GgoTensor *value =
      linear (tower, layers, x, "self_attn.v_proj", "attn_v", self->n_kv_heads * size);

  query = norm (layers, ggo_layers_split_heads (layers, query, size), "self_attn.q_norm",
                "attn_q_norm");
  key =
      norm (layers, ggo_layers_split_heads (layers, key, size), "self_attn.k_norm", "attn_k_norm");
  value = OP (rms_norm, ggo_layers_split_heads (layers, value, size), NULL, tower->epsilon);

  ggo_attention_options_set_scale (options, 1);
  x = OP (attention, rotate (tower, layers, query, positions),
          rotate (tower, layers, key, positions), value, options);
  return linear (tower, layers, ggo_layers_join_heads (layers, x), "self_attn.o_proj", "attn_out",
                 tower->width);
}

static GgoTensor *
apply_layer (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, GgoTensor *positions)
{
  GgoTensor *y = attend (tower, layers, norm (layers, x, "input_layernorm", "ln1"), positions);
  GgoTensor *gate;

  x = OP (add, x, norm (layers, y, "post_attention_layernorm", "attn_post_norm"));
  y = norm (layers, x, "pre_feedforward_layernorm", "ln2");
  gate = linear (tower, layers, y, "mlp.gate_proj", "ffn_gate", tower->inner_width);
  y = OP (multiply, ggo_layers_activate (layers, gate, tower->activation),
          linear (tower, layers, y, "mlp.up_proj", "ffn_up", tower->inner_width));
  y = linear (tower, layers, y, "mlp.down_proj", "ffn_down", tower->width);
  return OP (add, x, norm (layers, y, "post_feedforward_layernorm", "ffn_post_norm"));
}

static GgoTensor *
project (const GgoTower *tower, GgoLayers *layers, GgoTensor *x)
{
  return ggo_layers_linear_full (layers, OP (rms_norm, x, NULL, tower->epsilon),
                                 "embedding_projection", "mm.input_projection", tower->output_width,
                                 GGO_LINEAR_PLAIN);
}

static GgoTensor *
build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  GgoTensor *x = embed (tower, layers, pixels), *axes[2], *positions;

  for (int i = 0; i < 2; i++)
    axes[i] =
        OP (expand_dims, ggo_tower_locate_squares (layers, pixels, tower->patch_size, 1 - i), -1);
  positions = OP (reshape, OP (concat, axes, 2, -1), GGO_DIMS (-1));
  for (int i = 0; i < tower->n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = apply_layer (tower, layers, x, positions);
    }

  layers->layer = -1;
  x = OP (multiply_scalar, ggo_tower_pool (tower, layers, x, pixels), sqrt ((double) tower->width));
  if (((const Gemma4 *) tower->settings)->standardizes)
    {
      x = OP (subtract, x,
              ggo_layers_get (layers, "std_bias", "v.std_bias", GGO_DIMS (tower->width)));
      x = OP (multiply, x,
              ggo_layers_get (layers, "std_scale", "v.std_scale", GGO_DIMS (tower->width)));
    }
  return project (tower, layers, x);
}

static GgoTensor *
build_unified (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  const char *name = "pos_embedding", *gguf = "v.position_embd.weight";
  gboolean is_gguf = layers->checkpoint->is_gguf;
  gint64 size = tower->patch_size * tower->merge_size;
  GgoTensor *x = ggo_tower_cut_squares (layers, pixels, size, is_gguf);
  GgoTensor *table =
      is_gguf ? ggo_layers_get (layers, name, gguf, GGO_DIMS (2, GGO_ANY_LENGTH, tower->width))
              : OP (swapaxes,
                    ggo_layers_get (layers, name, gguf, GGO_DIMS (GGO_ANY_LENGTH, 2, tower->width)),
                    0, 1);

  layers->epsilon = LAYER_NORM_EPSILON;
  x = ggo_layers_layer_norm (layers, x, "patch_ln1", "v.patch_norm.1");
  x = ggo_layers_linear (layers, x, "patch_dense", "v.patch_embd", tower->width);
  x = ggo_layers_layer_norm (layers, x, "patch_ln2", "v.patch_norm.2");
  x = ggo_layers_layer_norm (layers, add_positions (layers, x, table, pixels, size), "pos_norm",
                             "v.patch_norm.3");

  reorder_patches (layers, "v.patch_norm.1", 0, size);
  reorder_patches (layers, "v.patch_embd", 1, size);
  ggo_layers_export (layers, gguf, table);
  return project (tower, layers, x);
}

#define PARTS                                                                                      \
  .architectures = "gemma4",                                                                       \
  .prefixes = "model.vision_tower. model.vision_embedder. model.embed_vision. "                    \
              "model.embed_vision.multimodal_embedder.",                                           \
  .layer_prefix = "encoder.layers", .harmless = "a.* mm.a.* *audio_tower.* *embed_audio.*",        \
  .prompt = { .placeholder = "<|image|>", .spelling = "<|image|>", .before = "", .after = "" },    \
  .markers = START " " END, .configure_processor = configure_processor, .cut = cut, .spell = spell

const GgoTowerFamily ggo_tower_family_gemma4 = {
  PARTS,
  .model_types = "gemma4",
  .projector_type = "gemma4v",
  .settings_size = sizeof (Gemma4),
  .configure = configure,
  .build = build,
};

const GgoTowerFamily ggo_tower_family_gemma4_unified = {
  PARTS,
  .model_types = "gemma4_unified",
  .projector_type = "gemma4uv",
  .configure = configure_unified,
  .build = build_unified,
};
