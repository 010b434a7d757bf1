/* Qwen3-VL and Qwen3.5: a picture is one tile of about its own size. Its rows have positions on a
 * grid, and Qwen3-VL takes further rows from some layers of the tower. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-picture.h"
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include <math.h>

#define DEEP_KEY GGO_TOWER_KEY ("deepstack_visual_indexes")
#define GGUF_DEEP "vision.is_deepstack_layers"

/* GGUF has a matrix for each of exactly so many frames of a video. */
#define GGUF_FRAMES 2

typedef struct
{
  gint64 n_frames;   /* that a patch spans; a picture fills them all */
  gint64 table_side; /* of the learned positions */
  double rope_base;
  int mergers[GGO_MAX_LAYERS]; /* one more than the index of a layer's own merger, or 0 */
  gint64 min_pixels, max_pixels;
} Qwen3;

static void
read_deep_layers (GgoTower *tower, GgoCheckpoint *checkpoint, int n_wanted)
{
  Qwen3 *self = tower->settings;
  double values[GGO_MAX_LAYERS] = { 0 };
  guint8 flags[GGO_MAX_LAYERS];
  int n_found = 0;

  if (checkpoint->is_gguf)
    {
      ggo_checkpoint_get_list (checkpoint, NULL, GGUF_DEEP, values, tower->n_layers);
      for (int i = 0, n = 0; i < tower->n_layers; i++)
        self->mergers[i] = values[i] != 0 ? ++n : 0;
    }
  else if (n_wanted > 0)
    {
      if (!ggo_checkpoint_get_list (checkpoint, DEEP_KEY, NULL, values, n_wanted))
        memcpy (values, (double[]){ 8, 16, 24 }, 3 * sizeof *values);
      for (int i = 0; i < n_wanted; i++)
        if (values[i] < tower->n_layers)
          self->mergers[(int) values[i]] = i + 1;
    }

  for (int i = 0; i < tower->n_layers; i++)
    {
      flags[i] = self->mergers[i] > 0;
      n_found += flags[i];
      if (flags[i] && self->mergers[i] != n_found)
        ggo_checkpoint_lose_setting (checkpoint, DEEP_KEY);
    }
  if (n_found != n_wanted)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, DEEP_KEY, GGUF_DEEP,
                           _ ("names %d layers of the tower, but the language model takes %d"),
                           n_found, n_wanted);
  ggo_checkpoint_keep_setting (
      checkpoint, GGUF_DEEP,
      g_variant_new_fixed_array (G_VARIANT_TYPE_BOOLEAN, flags, tower->n_layers, 1));
}

static void
read_table_side (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  Qwen3 *self = tower->settings;
  gint64 n = ggo_checkpoint_get_int (checkpoint, GGO_TOWER_KEY ("num_position_embeddings"),
                                     GGO_KEPT, 2304);

  self->table_side = ggo_checkpoint_get_int (checkpoint, NULL, "vision.image_size",
                                             (gint64) sqrt ((double) n) * tower->patch_size) /
                     tower->patch_size;
}

static void
configure (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network)
{
  Qwen3 *self = tower->settings;

  tower->n_layers = 27;
  tower->width = 1152;
  tower->inner_width = 4304;
  tower->n_heads = 16;
  tower->patch_size = 16;
  tower->merge_size = 2;
  ggo_tower_read_sizes (tower, checkpoint, GGO_TOWER_KEY ("hidden_act"));
  ggo_tower_read_patches (tower, checkpoint, GGO_TOWER_KEY ("spatial_merge_size"),
                          "vision.spatial_merge_size");
  tower->epsilon = ggo_checkpoint_get_double (checkpoint, NULL, GGO_TOWER_EPSILON_KEY, 1e-6);
  ggo_checkpoint_require (checkpoint, GGO_TOWER_KEY ("out_hidden_size"), NULL,
                          (double) tower->output_width);

  self->n_frames =
      ggo_checkpoint_get_int (checkpoint, GGO_TOWER_KEY ("temporal_patch_size"), NULL, GGUF_FRAMES);
  self->rope_base = ggo_tower_read_rope_base (checkpoint, 10000);
  read_table_side (tower, checkpoint);
  read_deep_layers (tower, checkpoint, network->dimensions.n_deep_layers);
}

/* llama.cpp's converter drops the two bounds, so GGUF has those of the published models. */
static void
configure_processor (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  static const double mean[] = { 0.48145466, 0.4578275, 0.40821073 };
  static const double deviation[] = { 0.26862954, 0.26130258, 0.27577711 };
  Qwen3 *self = tower->settings;

  self->min_pixels =
      ggo_checkpoint_get_int (checkpoint, "min_pixels|size.shortest_edge",
                              "vision.image_min_pixels", checkpoint->is_gguf ? 256 * 256 : 56 * 56);
  self->max_pixels =
      ggo_checkpoint_get_int (checkpoint, "max_pixels|size.longest_edge", "vision.image_max_pixels",
                              checkpoint->is_gguf ? 4096 * 4096 : 28 * 28 * 1280);
  ggo_checkpoint_require (checkpoint, "patch_size", NULL, (double) tower->patch_size);
  ggo_checkpoint_require (checkpoint, "merge_size", NULL, (double) tower->merge_size);
  ggo_checkpoint_require (checkpoint, "temporal_patch_size", NULL, (double) self->n_frames);

  tower->prompt.max_tile_rows = GGO_MAX_PICTURE_ROWS;
  tower->filter = GGO_RESIZE_FILTER_CUBIC;
  memcpy (tower->mean, mean, sizeof mean);
  memcpy (tower->deviation, deviation, sizeof deviation);
  ggo_tower_read_colors (tower, checkpoint, TRUE);
}

/* The sides, in squares of @unit pixels, of a picture that is shrunk to at most @area pixels. */
static void
shrink (double sides[2], gint64 height, gint64 width, double unit, double area)
{
  double divisor = sqrt ((double) (height * width) / area);

  sides[0] = fmax (floor ((double) height / divisor / unit), 1);
  sides[1] = fmax (floor ((double) width / divisor / unit), 1);
}

/* The processor refuses a picture that is 200 times as long as it is wide. This goes on. */
static void
cut (const GgoTower *tower, GgoPictureLayout *layout, gint64 height, gint64 width, gint64 max_rows)
{
  const Qwen3 *self = tower->settings;
  double unit = (double) (tower->patch_size * tower->merge_size), limit = (double) max_rows;
  double sides[] = { nearbyint ((double) height / unit), nearbyint ((double) width / unit) };
  double area = sides[0] * sides[1] * unit * unit;

  if (area > (double) self->max_pixels)
    shrink (sides, height, width, unit, (double) self->max_pixels);
  else if (area < (double) self->min_pixels)
    {
      double factor = sqrt ((double) self->min_pixels / (double) (height * width));

      sides[0] = ceil ((double) height * factor / unit);
      sides[1] = ceil ((double) width * factor / unit);
    }
  if (sides[0] * sides[1] > limit)
    shrink (sides, height, width, unit, limit * unit * unit);

  layout->n_tiles = 1;
  layout->height = (gint64) (fmin (sides[0], limit) * unit);
  layout->width = (gint64) (fmin (sides[1], limit) * unit);
  layout->n_tile_rows = (int) (fmin (sides[0], limit) * fmin (sides[1], limit));
}

/* All frames are the same, so their matrices add up. */
static GgoTensor *
get_patch_weight (const GgoTower *tower, GgoLayers *layers)
{
  static const char *const frames[GGUF_FRAMES] = { "v.patch_embd.weight", "v.patch_embd.weight.1" };
  const Qwen3 *self = tower->settings;
  gint64 size = tower->patch_size;
  GgoTensor *parts[GGUF_FRAMES], *all;

  if (layers->checkpoint->is_gguf)
    {
      for (int i = 0; i < GGUF_FRAMES; i++)
        parts[i] = OP (cast,
                       ggo_layers_get_full (layers, NULL, frames[i], GGO_LINEAR_EXACT,
                                            GGO_DIMS (tower->width, 3, size, size)),
                       GGO_DATA_TYPE_F32);
      return OP (add, parts[0], parts[1]);
    }

  all = ggo_layers_get (layers, "patch_embed.proj.weight", frames[0],
                        GGO_DIMS (tower->width, 3, self->n_frames, size, size));
  all = OP (cast, all, GGO_DATA_TYPE_F32);
  for (int i = 0; i < GGUF_FRAMES && self->n_frames == GGUF_FRAMES; i++)
    ggo_layers_export (layers, frames[i], OP (squeeze, OP (slice, all, 2, i, i + 1, 1), 2));
  return OP (sum, all, &(int){ 2 }, 1, FALSE);
}

/* The learned positions are stretched over the picture. */
static GgoTensor *
embed (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  g_autoptr (GgoResizeOptions) options =
      g_object_new (GGO_TYPE_RESIZE_OPTIONS, "filter", GGO_RESIZE_FILTER_LINEAR, "coordinates",
                    GGO_RESIZE_COORDINATES_ALIGN_CORNERS, NULL);
  gint64 side = ((const Qwen3 *) tower->settings)->table_side, size = tower->patch_size;
  GgoTensor *table =
      ggo_layers_table (layers, "pos_embed", "v.position_embd", side * side, tower->width);
  GgoTensor *x = ggo_tower_cut_squares (layers, pixels, size, TRUE);

  x = ggo_tower_multiply (layers, x, get_patch_weight (tower, layers));
  x = ggo_layers_add_bias (layers, x, "patch_embed.proj", "v.patch_embd");
  table = OP (reshape, OP (cast, table, GGO_DATA_TYPE_F32), GGO_DIMS (side, side, tower->width));
  table = OP (resize, table,
              GGO_DIMS (ggo_layers_get_length (pixels, -3) / size,
                        ggo_layers_get_length (pixels, -2) / size, tower->width),
              options);
  return OP (add, x, OP (reshape, table, GGO_DIMS (-1, tower->width)));
}

/* The first half of the pairs turns with a patch's row, and the second with its column. */
typedef struct
{
  GgoTensor *positions[2];
  GgoTensor *frequencies[2];
} Rotation;

static Rotation
make_rotation (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  GgoTensor *own = ggo_tower_get_frequencies (layers, ((const Qwen3 *) tower->settings)->rope_base,
                                              tower->width / tower->n_heads / 4);
  GgoTensor *none = OP (multiply_scalar, own, 0);
  GgoTensor *halves[] = { own, none, own };
  Rotation rotation;

  for (int axis = 0; axis < 2; axis++)
    {
      rotation.positions[axis] = ggo_tower_locate_squares (layers, pixels, tower->patch_size, axis);
      rotation.frequencies[axis] = OP (concat, halves + axis, 2, 0);
    }
  return rotation;
}

static GgoTensor *
attend (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, const Rotation *rotation)
{
  GgoTensor *heads[3];

  x = ggo_layers_linear (layers, x, "attn.qkv", "attn_qkv", 3 * tower->width);
  x = ggo_layers_split_heads (layers, x, tower->width / tower->n_heads);
  for (int i = 0; i < 3; i++)
    heads[i] = OP (slice, x, 0, i * tower->n_heads, (i + 1) * tower->n_heads, 1);
  for (int i = 0; i < 2; i++)
    for (int axis = 0; axis < 2; axis++)
      heads[i] = OP (rope, heads[i], rotation->positions[axis], rotation->frequencies[axis],
                     GGO_ROPE_PAIRING_HALVES);

  x = ggo_layers_join_heads (layers, OP (attention, heads[0], heads[1], heads[2], NULL));
  return ggo_layers_linear (layers, x, "attn.proj", "attn_out", tower->width);
}

static GgoTensor *
apply_layer (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, const Rotation *rotation)
{
  GgoTensor *y =
      attend (tower, layers, ggo_layers_layer_norm (layers, x, "norm1", "ln1"), rotation);

  x = OP (add, x, y);
  y = ggo_layers_layer_norm (layers, x, "norm2", "ln2");
  y = ggo_layers_linear (layers, y, "mlp.linear_fc1", "ffn_up", tower->inner_width);
  y = ggo_layers_activate (layers, y, tower->activation);
  return OP (add, x, ggo_layers_linear (layers, y, "mlp.linear_fc2", "ffn_down", tower->width));
}

static GgoTensor *
project (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, char **names, char **ggufs)
{
  x = ggo_layers_linear (layers, x, names[0], ggufs[0], ggo_layers_get_length (x, -1));
  return ggo_layers_linear (layers, OP (gelu, x), names[1], ggufs[1], tower->output_width);
}

/* A folder numbers these mergers by themselves, and GGUF by their layers. */
static GgoTensor *
merge_deep (const GgoTower *tower, GgoLayers *layers, GgoTensor *x, int index, int layer)
{
  g_auto (GStrv) names = g_new0 (char *, 4);
  g_auto (GStrv) ggufs = g_new0 (char *, 4);

  for (int i = 0; i < 3; i++)
    {
      static const char *const parts[] = { "norm", "fc1", "fc2" };

      names[i] = g_strdup_printf ("deepstack_merger_list.%d.%s%s", index, i > 0 ? "linear_" : "",
                                  parts[i]);
      ggufs[i] = g_strdup_printf ("v.deepstack.%d.%s", layer, parts[i]);
    }
  return project (tower, layers, ggo_layers_layer_norm (layers, x, names[0], ggufs[0]), names + 1,
                  ggufs + 1);
}

static GgoTensor *
build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  const Qwen3 *self = tower->settings;
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  const Rotation rotation = make_rotation (tower, layers, pixels);
  GgoTensor *x = embed (tower, layers, pixels);

  for (int i = 0; i < tower->n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = apply_layer (tower, layers, x, &rotation);
      layers->layer = -1;
      if (self->mergers[i] > 0)
        g_ptr_array_add (parts,
                         merge_deep (tower, layers, ggo_tower_merge (tower, layers, x, pixels),
                                     self->mergers[i] - 1, i));
    }

  x = ggo_tower_merge (tower, layers, ggo_layers_layer_norm (layers, x, "merger.norm", "v.post_ln"),
                       pixels);
  x = project (tower, layers, x, (char *[]){ "merger.linear_fc1", "merger.linear_fc2" },
               (char *[]){ "mm.0", "mm.2" });
  g_ptr_array_insert (parts, 0, x);
  return OP (concat, (GgoTensor **) parts->pdata, parts->len, -1);
}

const GgoTowerFamily ggo_tower_family_qwen3 = {
  .model_types = "qwen3_vl qwen3_vl_moe qwen3_5 qwen3_5_moe",
  .architectures = "qwen3vl qwen3vlmoe qwen35 qwen35moe",
  .projector_type = "qwen3vl_merger",
  .prefixes = "model.visual. visual.",
  .layer_prefix = "blocks",
  .prompt = { .placeholder = "<|image_pad|>",
              .spelling = "<|vision_start|><|image_pad|><|vision_end|>",
              .before = "",
              .after = "",
              .has_positions = TRUE },
  .markers = "<|vision_start|> <|vision_end|>",
  .settings_size = sizeof (Qwen3),
  .configure = configure,
  .configure_processor = configure_processor,
  .cut = cut,
  .build = build,
};
