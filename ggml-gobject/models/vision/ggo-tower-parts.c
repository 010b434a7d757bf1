/* The settings and the pieces of graphs that towers have in common. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

#define MAX_PATCH_SIZE 256
#define MAX_MERGE_SIZE 64

#define HEADS GGO_TOWER_KEY ("num_attention_heads|") GGO_TOWER_KEY ("num_heads")
#define GGUF_HEADS "vision.attention.head_count"
#define GGUF_FILTER "vision.image_resize_algo"

/* With Pillow's numbers, which processors go by. */
static const struct
{
  GgoResizeFilter filter;
  int number;
  const char *gguf;
} filters[] = {
  { GGO_RESIZE_FILTER_NEAREST_UP, 0, "nearest" },
  { GGO_RESIZE_FILTER_LANCZOS, 1, "lanczos" },
  { GGO_RESIZE_FILTER_LINEAR, 2, "bilinear" },
  { GGO_RESIZE_FILTER_CUBIC, 3, "bicubic" },
};

static gint64
read_limited (GgoCheckpoint *checkpoint, const char *key, const char *gguf, gint64 usual, int limit)
{
  gint64 value = ggo_checkpoint_get_int (checkpoint, key, gguf, usual);

  if (value > limit)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, key, gguf, _ ("is past the limit of %d"),
                           limit);
  return MIN (value, limit);
}

void
ggo_tower_read_sizes (GgoTower *self, GgoCheckpoint *checkpoint, const char *activation_key)
{
  self->n_layers =
      (int) read_limited (checkpoint, GGO_TOWER_KEY ("num_hidden_layers|") GGO_TOWER_KEY ("depth"),
                          "vision.block_count", self->n_layers, GGO_MAX_LAYERS);
  self->width = ggo_checkpoint_get_int (checkpoint, GGO_TOWER_KEY ("hidden_size"),
                                        "vision.embedding_length", self->width);
  self->inner_width = ggo_checkpoint_get_int (checkpoint, GGO_TOWER_KEY ("intermediate_size"),
                                              "vision.feed_forward_length", self->inner_width);
  self->n_heads = ggo_checkpoint_get_int (checkpoint, HEADS, GGUF_HEADS, self->n_heads);
  if (self->width % self->n_heads != 0 || self->width / self->n_heads > GGO_MAX_HEAD_SIZE)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, HEADS, GGUF_HEADS,
                           _ ("does not divide the width into heads of up to %d elements"),
                           GGO_MAX_HEAD_SIZE);
  ggo_checkpoint_require (checkpoint, GGO_TOWER_KEY ("num_channels|") GGO_TOWER_KEY ("in_channels"),
                          NULL, 3);

  self->activation = ggo_activation_read (checkpoint, activation_key, "gelu_pytorch_tanh");
  ggo_checkpoint_require (checkpoint, NULL, "use_gelu", TRUE);
  ggo_checkpoint_require (checkpoint, NULL, "use_silu", FALSE);
  ggo_checkpoint_keep_setting (checkpoint, "use_gelu", g_variant_new_boolean (TRUE));
}

void
ggo_tower_read_patches (GgoTower *self,
                        GgoCheckpoint *checkpoint,
                        const char *merge_key,
                        const char *merge_gguf)
{
  self->patch_size = read_limited (checkpoint, GGO_TOWER_KEY ("patch_size"), "vision.patch_size",
                                   self->patch_size, MAX_PATCH_SIZE);
  self->merge_size =
      read_limited (checkpoint, merge_key, merge_gguf, self->merge_size, MAX_MERGE_SIZE);
}

static void
read_filter (GgoTower *self, GgoCheckpoint *checkpoint)
{
  g_autofree char *name = ggo_checkpoint_dup_string (checkpoint, NULL, GGUF_FILTER, NULL);
  const GgoJson *number = ggo_checkpoint_get_json (checkpoint, "resample");

  for (gsize i = 0; i < G_N_ELEMENTS (filters); i++)
    if (name != NULL     ? g_str_equal (name, filters[i].gguf)
        : number != NULL ? ggo_json_to_int (number, -1) == filters[i].number
                         : self->filter == filters[i].filter)
      {
        self->filter = filters[i].filter;
        ggo_checkpoint_keep_setting (checkpoint, GGUF_FILTER,
                                     g_variant_new_string (filters[i].gguf));
        return;
      }

  ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "resample", GGUF_FILTER,
                         _ ("is not the nearest, bilinear, bicubic or Lanczos filter"));
}

/* One number may stand for all three. */
static void
read_channels (double values[3], GgoCheckpoint *checkpoint, const char *key, const char *gguf)
{
  if (!ggo_checkpoint_get_list (checkpoint, key, gguf, values, 3))
    for (int i = 0; i < 3; i++)
      values[i] = ggo_checkpoint_get_double (checkpoint, key, gguf, values[i]);
}

static void
keep_channels (const double values[3], GgoCheckpoint *checkpoint, const char *gguf)
{
  ggo_checkpoint_keep_setting (
      checkpoint, gguf,
      g_variant_new_fixed_array (G_VARIANT_TYPE_DOUBLE, values, 3, sizeof *values));
}

void
ggo_tower_read_colors (GgoTower *self, GgoCheckpoint *checkpoint, gboolean normalizes)
{
  double white = 255;

  ggo_checkpoint_require (checkpoint, "do_resize", NULL, TRUE);
  read_filter (self, checkpoint);
  if (ggo_checkpoint_get_boolean (checkpoint, "do_rescale", GGO_KEPT, TRUE))
    white *= ggo_checkpoint_get_double (checkpoint, "rescale_factor", GGO_KEPT, 1.0 / 255);

  normalizes = ggo_checkpoint_get_boolean (checkpoint, "do_normalize", GGO_KEPT,
                                           normalizes || checkpoint->is_gguf);
  if (normalizes)
    {
      read_channels (self->mean, checkpoint, "image_mean", "vision.image_mean");
      read_channels (self->deviation, checkpoint, "image_std", "vision.image_std");
    }
  if (white == 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "rescale_factor", NULL, _ ("is 0"));

  for (int i = 0; i < 3; i++)
    {
      self->mean[i] = normalizes ? self->mean[i] / white : 0;
      self->deviation[i] = (normalizes ? self->deviation[i] : 1) / white;
      if (self->deviation[i] == 0)
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "image_std", "vision.image_std",
                               _ ("is 0"));
    }
  keep_channels (self->mean, checkpoint, "vision.image_mean");
  keep_channels (self->deviation, checkpoint, "vision.image_std");
}

double
ggo_tower_read_rope_base (GgoCheckpoint *checkpoint, double usual)
{
  const char *type_key = GGO_TOWER_KEY ("rope_parameters.rope_type");
  const char *key = GGO_TOWER_KEY ("rope_parameters.rope_theta|") GGO_TOWER_KEY ("rope_theta");
  g_autofree char *type = ggo_checkpoint_dup_string (checkpoint, type_key, NULL, "axial");
  double base = ggo_checkpoint_get_double (checkpoint, key, NULL, usual);

  if (!g_str_equal (type, "axial") && !g_str_equal (type, "default"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, type_key, NULL,
                           _ ("is “%s”, which is not supported"), type);
  if (base == 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, key, NULL,
                           _ ("is 0, which is no base for RoPE"));
  return base;
}

GgoTensor *
ggo_tower_cut_squares (GgoLayers *layers, GgoTensor *x, gint64 size, gboolean is_planar)
{
  static const int orders[2][5] = { { 0, 2, 1, 3, 4 }, { 0, 2, 4, 1, 3 } };
  gint64 n_rows = ggo_layers_get_length (x, -3) / size;
  gint64 n_columns = ggo_layers_get_length (x, -2) / size;

  x = OP (slice, OP (slice, x, 0, 0, n_rows * size, 1), 1, 0, n_columns * size, 1);
  x = OP (reshape, x, GGO_DIMS (n_rows, size, n_columns, size, -1));
  return OP (reshape, OP (permute, x, orders[is_planar], 5), GGO_DIMS (n_rows * n_columns, -1));
}

GgoTensor *
ggo_tower_merge (const GgoTower *self, GgoLayers *layers, GgoTensor *x, GgoTensor *pixels)
{
  x = OP (reshape, x,
          GGO_DIMS (ggo_layers_get_length (pixels, -3) / self->patch_size, -1, self->width));
  return ggo_tower_cut_squares (layers, x, self->merge_size, FALSE);
}

GgoTensor *
ggo_tower_pool (const GgoTower *self, GgoLayers *layers, GgoTensor *x, GgoTensor *pixels)
{
  x = OP (reshape, ggo_tower_merge (self, layers, x, pixels),
          GGO_DIMS (-1, self->merge_size * self->merge_size, self->width));
  return OP (mean, x, &(int){ 1 }, 1, FALSE);
}

GgoTensor *
ggo_tower_locate_squares (GgoLayers *layers, GgoTensor *pixels, gint64 size, int axis)
{
  gint64 n_columns = ggo_layers_get_length (pixels, -2) / size;
  GgoTensor *places =
      ggo_builder_range (&layers->builder, ggo_layers_get_length (pixels, -3) / size * n_columns);
  GgoTensor *divisor = OP (scalar_like, places, (double) n_columns);

  return axis == 0 ? OP (floor_divide, places, divisor) : OP (remainder, places, divisor);
}

GgoTensor *
ggo_tower_get_frequencies (GgoLayers *layers, double base, gint64 count)
{
  g_autofree float *values = ggo_builder_allocate (&layers->builder, count, sizeof *values);

  for (gint64 i = 0; values != NULL && i < count; i++)
    values[i] = (float) pow (base, (double) -i / (double) count);
  return ggo_builder_constant (&layers->builder, GGO_DATA_TYPE_F32, values, GGO_DIMS (count));
}

GgoTensor *
ggo_tower_multiply (GgoLayers *layers, GgoTensor *x, GgoTensor *weight)
{
  weight = OP (reshape, weight, GGO_DIMS (-1, ggo_layers_get_length (x, -1)));
  return OP (matmul, x, OP (transpose, weight));
}
