/* 3 x 3 convolution with stride 1 by Winograd's minimal filtering, which needs a half or a quarter
 * of the products. The second stage transforms each patch of the input into points. The third
 * multiplies those by the filters' points, summing over channels, and transforms them back. */
#include "ops/conv/conv-private.h"
#include "ops/elementwise/elementwise.h"

/* With fewer channels, the transforms cost more than they save. */
#define MIN_CHANNELS 16
#define MAX_CHANNELS 2048
/* With fewer patches, reading the larger filters does. */
#define MIN_SMALL_PATCHES 12
#define MIN_LARGE_PATCHES 32

#define BLOCK_PATCHES 32
/* Keeps the points of a patch out of each other's cache sets. */
#define POINT_PADDING 16

typedef struct
{
  GgeConv conv;
  const float *zeros;
  int64_t n_down, n_across; /* the patches of an image */
  int64_t n_patches;        /* of all images */
  int64_t tile_patches;     /* in the second stage */
  int64_t points_at, point_stride;

  /* A tile of the third stage is some filters of a block, which is whole rows of patches or a
   * part of one row. */
  int64_t block_down, block_across;
  int64_t n_blocks_down, n_blocks_across;
  int64_t tile_filters, n_filter_tiles;
} Winograd;

typedef struct
{
  int64_t image;
  int64_t top, left; /* in patches */
  int64_t n_down, n_across;
} Block;

static bool
is_plain (const GgeWindowAxis *axis)
{
  return axis->size == 3 && axis->stride == 1 && axis->dilation == 1 && axis->out >= 4 &&
         axis->before <= 2 && axis->after <= 2;
}

static int64_t
count_patches (const GgeWindow *w, int m)
{
  return gge_div_ceil (w->y.out, m) * gge_div_ceil (w->x.out, m);
}

int
gge_winograd_choose_patch (const GgeWindow *window, const GgeFilters *filters)
{
  if (filters->transposed || !is_plain (&window->y) || !is_plain (&window->x) ||
      filters->n_filters < MIN_CHANNELS || filters->n_channels < MIN_CHANNELS ||
      filters->n_channels > MAX_CHANNELS)
    return 0;
  if (count_patches (window, 4) >= MIN_LARGE_PATCHES)
    return 4;
  return count_patches (window, 2) >= MIN_SMALL_PATCHES ? 2 : 0;
}

static void
transform_input (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Winograd *self = step->data;
  const GgeWindow *w = step->params;
  int64_t n_channels = self->conv.filters.n_channels;
  int64_t end = GGE_MIN ((tile + 1) * self->tile_patches, self->n_patches);
  int m = self->conv.filters.patch;
  float *shared = step->shared;

  for (int64_t patch = tile * self->tile_patches; patch < end; patch++)
    {
      int64_t left = patch % self->n_across * m - w->x.before;
      int64_t top = patch / self->n_across % self->n_down * m - w->y.before;
      int64_t image = patch / self->n_across / self->n_down;
      const float *pixels[GGE_MAX_POINTS];
      int n = 0;

      for (int64_t y = top; y < top + m + 2; y++)
        for (int64_t x = left; x < left + m + 2; x++)
          pixels[n++] = y >= 0 && y < w->y.in && x >= 0 && x < w->x.in
                            ? shared + ((image * w->y.in + y) * w->x.in + x) * n_channels
                            : self->zeros;
      gge_kernels.window.to_points (shared + self->points_at + patch * n_channels,
                                    self->point_stride, pixels, n_channels, m);
    }
}

static int64_t
get_sum_stride (const Winograd *self)
{
  return self->block_down * self->block_across * GGE_PANEL + POINT_PADDING;
}

static void
multiply_points (const GgeStep *step, const Block *block, int64_t filter, float *sums)
{
  const Winograd *self = step->data;
  const GgeConv *conv = &self->conv;
  int64_t n_channels = conv->filters.n_channels;
  int64_t patch = (block->image * self->n_down + block->top) * self->n_across + block->left;
  const float *points = (float *) step->shared + self->points_at + patch * n_channels;
  const float *panel = gge_conv_get_panel (conv, step, block->image, filter);
  GgeProduct product = {
    .a_stride = n_channels * (int64_t) sizeof (float),
    .b_step = GGE_PANEL * sizeof (float),
    .c_stride = GGE_PANEL,
    .n_rows = (int) (block->n_down * block->n_across),
    .n_columns = GGE_PANEL,
  };

  for (int64_t point = 0; point < gge_filters_count_points (&conv->filters); point++)
    for (int64_t depth = 0; depth < n_channels; depth += product.depth)
      {
        product.a = (const char *) (points + point * self->point_stride + depth);
        product.b = (const char *) panel;
        product.c = sums + point * get_sum_stride (self);
        product.depth = (int) GGE_MIN (conv->multiply->depth, n_channels - depth);
        product.accumulate = depth > 0;
        panel += product.depth * GGE_PANEL;
        product.upcoming = (uintptr_t) panel;
        conv->multiply->run (&product);
      }
}

static void
store_block (const GgeStep *step,
             const Block *block,
             int64_t filter,
             const float *sums,
             float *pixels)
{
  const Winograd *self = step->data;
  const GgeConv *conv = &self->conv;
  const GgeWindow *w = step->params;
  int m = conv->filters.patch;
  int64_t plane = w->y.out * w->x.out;
  int64_t row_stride = block->n_across * m * GGE_PANEL;
  int64_t height = GGE_MIN (block->n_down * m, w->y.out - block->top * m);
  int64_t width = GGE_MIN (block->n_across * m, w->x.out - block->left * m);
  int64_t n_filters = GGE_MIN (GGE_PANEL, conv->filters.n_filters - filter);
  int64_t position = (block->image * conv->filters.n_filters + filter) * plane +
                     (block->top * w->x.out + block->left) * m;
  const float *bias = gge_conv_get_bias (conv, step, block->image, filter);

  for (int64_t y = 0; y < block->n_down; y++)
    for (int64_t x = 0; x < block->n_across; x++, sums += GGE_PANEL)
      gge_kernels.window.from_points (pixels + (y * row_stride + x * GGE_PANEL) * m, row_stride,
                                      sums, get_sum_stride (self), m);
  for (int64_t y = 0; y < height; y++)
    gge_kernels.window.transpose (gge_view_at (&step->out, position + y * w->x.out), plane,
                                  pixels + y * row_stride, GGE_PANEL, n_filters, width, bias);
  for (int64_t i = 0; i < n_filters; i++)
    gge_epilogue_apply (step, position + i * plane, height, w->x.out, width);
}

static void
run_block (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Winograd *self = step->data;
  int64_t first = tile % self->n_filter_tiles * self->tile_filters;
  int64_t end = GGE_MIN (first + self->tile_filters, self->conv.filters.n_filters);
  int64_t index = tile / self->n_filter_tiles;
  float *sums = worker->scratch;
  Block block = {
    .image = index / self->n_blocks_across / self->n_blocks_down,
    .top = index / self->n_blocks_across % self->n_blocks_down * self->block_down,
    .left = index % self->n_blocks_across * self->block_across,
  };

  block.n_down = GGE_MIN (self->block_down, self->n_down - block.top);
  block.n_across = GGE_MIN (self->block_across, self->n_across - block.left);
  for (int64_t filter = first; filter < end; filter += GGE_PANEL)
    {
      multiply_points (step, &block, filter, sums);
      store_block (step, &block, filter, sums, sums + GGE_MAX_POINTS * get_sum_stride (self));
    }
}

bool
gge_conv_prepare_winograd (GgeStep *step, const GgeConv *conv, GgeError *error)
{
  const GgeWindow *w = step->params;
  const GgeFilters *f = &conv->filters;
  Winograd *self = step->data =
      gge_step_alloc (step, sizeof *self + (size_t) f->n_channels * sizeof (float), error);
  int64_t n_points = gge_filters_count_points (f);
  double patch_ns = GGE_PANEL * ((double) (n_points * f->n_channels) * conv->multiply->product_ns +
                                 f->patch * f->patch * (1 + gge_epilogue_get_cost (step)));
  int64_t block_patches = GGE_MIN (BLOCK_PATCHES, (int64_t) (GGE_TILE_NS / patch_ns));

  if (!self)
    return false;

  self->conv = *conv;
  self->zeros = (const float *) (self + 1);
  self->n_down = gge_div_ceil (w->y.out, f->patch);
  self->n_across = gge_div_ceil (w->x.out, f->patch);
  self->n_patches = conv->n_images * self->n_down * self->n_across;
  self->tile_patches = gge_tile_length (self->n_patches, 0.4 * (double) (n_points * f->n_channels));
  self->points_at = gge_round_up (conv->staged_length, POINT_PADDING);
  self->point_stride =
      gge_round_up (self->n_patches * f->n_channels, 2 * POINT_PADDING) + POINT_PADDING;

  self->block_across = gge_even_length (self->n_across, block_patches);
  self->block_down = self->block_across < self->n_across
                         ? 1
                         : gge_even_length (self->n_down, block_patches / self->n_across);
  self->n_blocks_across = gge_div_ceil (self->n_across, self->block_across);
  self->n_blocks_down = gge_div_ceil (self->n_down, self->block_down);
  self->tile_filters = GGE_PANEL * gge_even_length (gge_filters_count_panels (f),
                                                    (int64_t) (GGE_CONV_TILE_NS / patch_ns) /
                                                        (self->block_down * self->block_across));
  self->n_filter_tiles = gge_div_ceil (f->n_filters, self->tile_filters);

  step->shared_size = (size_t) (self->points_at + n_points * self->point_stride) * sizeof (float);
  step->scratch_size =
      (size_t) ((GGE_MAX_POINTS + f->patch * f->patch) * get_sum_stride (self)) * sizeof (float);
  gge_step_add_stage (step, transform_input, gge_div_ceil (self->n_patches, self->tile_patches));
  gge_step_add_stage (step, run_block,
                      conv->n_images * self->n_blocks_down * self->n_blocks_across *
                          self->n_filter_tiles);
  return true;
}
