/* Convolution with few products for each result, where transposing would cost as much as they do.
 * Vectors run along the rows of the input as it is, and the weights need no packing.
 *
 * A tile stages a block of all channels, and mixes it for some filters. A pointwise convolution
 * takes each plane as one row, and stages it panel by panel; others stage phases. */
#include "ops/conv/conv-private.h"
#include "ops/elementwise/elementwise.h"
#include "ops/window/window-phases.h"

#include <math.h>
#include <string.h>

#define MAX_DEPTH 1024
/* Floats in scratch: what a block should take, and what its one row may. */
#define GOOD_STAGED (32 << 10)
#define MAX_STAGED (96 << 10)
#define BLOCK_WIDTH 256
#define MAX_PANELS 64
/* Up to this many are staged one by one, in fewer calls than channel by channel. */
#define FEW_PANELS 4
/* Each tile stages its block anew, which should serve this many filters. */
#define MIN_FILTERS 96
#define STAGE_NS 0.2
#define STAGE_CALL_NS 20
#define STORE_NS 0.1

typedef struct
{
  GgeConv conv;
  bool is_pointwise;
  GgePhases phases; /* unless it is pointwise */
  int64_t n_blocks;
  int64_t panel_stride;
  int64_t staged_length;
  int64_t tile_filters, n_filter_tiles;
  int64_t offsets[]; /* of the taps, in phases */
} Rows;

static void
stage_panels (const Rows *self, float *staged, const float *in, int64_t plane, int64_t n_pixels)
{
  int64_t n_whole = n_pixels / GGE_PANEL, rest = n_pixels % GGE_PANEL;
  int64_t n_channels = self->conv.filters.n_channels;
  float *last = staged + n_whole * self->panel_stride;

  if (n_whole <= FEW_PANELS)
    for (int64_t i = 0; i < n_whole; i++)
      gge_kernels.window.copy (staged + i * self->panel_stride, GGE_PANEL, in + i * GGE_PANEL,
                               plane, n_channels, GGE_PANEL, 1);
  else
    for (int64_t i = 0; i < n_channels; i++)
      gge_kernels.window.copy (staged + i * GGE_PANEL, self->panel_stride, in + i * plane,
                               GGE_PANEL, n_whole, GGE_PANEL, 1);
  if (rest > 0)
    {
      memset (last, 0, (size_t) self->panel_stride * sizeof *last);
      gge_kernels.window.copy (last, GGE_PANEL, in + n_whole * GGE_PANEL, plane, n_channels, rest,
                               1);
    }
}

/* The first pixel of a block. Blocks differ by a panel at most, so that threads end together. */
static int64_t
find_panels (const Rows *self, int64_t plane, int64_t block)
{
  int64_t n_panels = gge_div_ceil (plane, GGE_PANEL);

  return GGE_PANEL *
         (n_panels / self->n_blocks * block + GGE_MIN (block, n_panels % self->n_blocks));
}

static void
stage_block (const GgeStep *step,
             int64_t image,
             int64_t index,
             float *staged,
             GgePhasesBlock *block)
{
  const Rows *self = step->data;
  const GgeWindow *w = step->params;
  int64_t n_channels = self->conv.filters.n_channels;
  int64_t plane = w->y.in * w->x.in;
  const float *in = gge_view_at (gge_step_input (step, 0), image * n_channels * plane);

  if (self->is_pointwise)
    {
      block->top = 0;
      block->height = 1;
      block->left = find_panels (self, plane, index);
      block->width = GGE_MIN (find_panels (self, plane, index + 1), plane) - block->left;
      stage_panels (self, staged, in + block->left, plane, block->width);
      return;
    }

  gge_phases_find_block (&self->phases, index, block);
  memset (staged, 0, (size_t) self->staged_length * sizeof *staged);
  for (int64_t i = 0; i < n_channels; i++)
    gge_phases_stage (&self->phases, block, staged + i * self->phases.length, in + i * plane);
}

static void
run_rows (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Rows *self = step->data;
  const GgeFilters *f = &self->conv.filters;
  const GgeWindow *w = step->params;
  int64_t plane = w->y.out * w->x.out;
  int64_t filter = tile % self->n_filter_tiles * self->tile_filters;
  int64_t end = GGE_MIN (filter + self->tile_filters, f->n_filters);
  int64_t image = tile / self->n_filter_tiles / self->n_blocks;
  float *staged = worker->scratch;
  GgePhasesBlock block;
  GgeMix mix = {
    .panel_stride = self->panel_stride,
    .offsets = self->is_pointwise ? NULL : self->offsets,
    .n_taps = f->n_channels * f->n_taps,
  };
  bool is_finished = gge_epilogue_find_bounds (step, &mix.bounds);

  stage_block (step, image, tile / self->n_filter_tiles % self->n_blocks, staged, &block);
  for (; filter < end; filter += mix.n_filters)
    {
      int64_t position =
          (image * f->n_filters + filter) * plane + block.top * w->x.out + block.left;
      int64_t left = end - filter;

      /* Few filters would wait for their own sums, so the last two calls share evenly. */
      mix.n_filters = (int) (left < 2 * GGE_MIX_FILTERS ? gge_even_length (left, GGE_MIX_FILTERS)
                                                        : GGE_MIX_FILTERS);
      mix.weights = gge_view_at (gge_step_input (step, 1),
                                 (image % f->groups * f->n_filters + filter) * mix.n_taps);
      mix.bias = gge_conv_get_bias (&self->conv, step, image, filter);
      for (int64_t y = 0; y < block.height; y++)
        {
          mix.in = staged + y * self->phases.pitch;
          gge_kernels.window.mix ((float *) step->out.data + position + y * w->x.out, plane, &mix,
                                  block.width);
        }

      if (is_finished)
        continue;
      if (block.height == 1 || block.width == w->x.out)
        gge_epilogue_apply (step, position, mix.n_filters, plane, block.height * block.width);
      else
        for (int i = 0; i < mix.n_filters; i++)
          gge_epilogue_apply (step, position + i * plane, block.height, w->x.out, block.width);
    }
}

double
gge_conv_get_rows_cost (const GgeWindow *w, const GgeFilters *f)
{
  int64_t depth = f->n_channels * f->n_taps;
  int64_t width = w->y.out * w->x.out;
  double products_ns, calls_ns = 0;

  if (f->transposed || depth == 0 || depth > MAX_DEPTH || width == 0 || !gge_phases_support (w))
    return INFINITY;
  if (!gge_window_is_pointwise (w))
    {
      GgePhases phases;

      gge_phases_init (&phases, w, BLOCK_WIDTH, 1);
      if (phases.length * f->n_channels > MAX_STAGED)
        return INFINITY;
      width = phases.width;
      calls_ns = STAGE_CALL_NS * (double) (f->n_channels * phases.length) /
                 (double) phases.phase_length * (double) gge_div_ceil (f->n_filters, MIN_FILTERS) /
                 (double) width;
    }

  products_ns = (double) (depth * GGE_MAX (f->n_filters, 4)) * 1.05 * gge_conv_get_product_ns ();
  return products_ns * (double) gge_round_up (width, GGE_PANEL) / (double) width +
         STORE_NS * (double) f->n_filters + calls_ns +
         STAGE_NS * (double) (f->n_channels * w->y.stride * w->x.stride);
}

/* Cuts filters before pixels, so that tiles write long runs. Returns the pixels for a block. */
static int64_t
choose_tiles (Rows *self, const GgeStep *step, int64_t least_pixels, int64_t most_pixels)
{
  const GgeWindow *w = step->params;
  const GgeFilters *f = &self->conv.filters;
  double result_ns =
      gge_conv_get_rows_cost (w, f) / (double) f->n_filters + gge_epilogue_get_cost (step);
  int64_t n_results = gge_tile_length (gge_shape_count (&step->out.shape), result_ns);
  int64_t n_groups = gge_div_ceil (f->n_filters, GGE_MIX_FILTERS);
  int64_t most_filters;

  most_pixels = GGE_MIN (most_pixels, w->y.out * w->x.out);
  most_filters = GGE_MAX (n_results / most_pixels, MIN_FILTERS);
  /* A block is no less than one row. */
  most_filters =
      GGE_MIN (most_filters, (int64_t) (GGE_TILE_NS / (result_ns * (double) least_pixels)));
  self->tile_filters = GGE_MIX_FILTERS * gge_even_length (n_groups, most_filters / GGE_MIX_FILTERS);
  self->n_filter_tiles = gge_div_ceil (f->n_filters, self->tile_filters);
  return GGE_MIN (most_pixels, n_results / GGE_MIN (self->tile_filters, f->n_filters));
}

static void
prepare_panels (Rows *self, const GgeStep *step)
{
  const GgeWindow *w = step->params;
  int64_t n_channels = self->conv.filters.n_channels;
  int64_t plane = w->y.out * w->x.out;
  int64_t least_pixels = gge_round_up (gge_kernels.window.mix_pixels, GGE_PANEL);
  int64_t n_pixels = choose_tiles (self, step, least_pixels,
                                   GGE_MIN (GOOD_STAGED / n_channels, MAX_PANELS * GGE_PANEL));
  int64_t n_panels =
      gge_even_length (gge_div_ceil (plane, GGE_PANEL),
                       gge_round_up (GGE_MAX (n_pixels, 1), least_pixels) / GGE_PANEL);

  self->n_blocks = gge_div_ceil (plane, n_panels * GGE_PANEL);
  /* An odd number of cache lines keeps the panels out of each other's sets. */
  self->panel_stride = (n_channels | 1) * GGE_PANEL;
  self->staged_length = n_panels * self->panel_stride;
}

static void
prepare_phases (Rows *self, const GgeStep *step)
{
  const GgeWindow *w = step->params;
  const GgeFilters *f = &self->conv.filters;
  int64_t most_pixels = GGE_MAX (GOOD_STAGED / (f->n_channels * w->y.stride * w->x.stride), 1);

  gge_phases_init (&self->phases, w, BLOCK_WIDTH,
                   choose_tiles (self, step, GGE_MIN (w->x.out, BLOCK_WIDTH), most_pixels));
  self->n_blocks = self->phases.n_down * self->phases.n_across;
  self->panel_stride = GGE_PANEL;
  self->staged_length = f->n_channels * self->phases.length + GGE_PANEL;
  for (int64_t i = 0; i < f->n_channels * f->n_taps; i++)
    self->offsets[i] =
        i / f->n_taps * self->phases.length + gge_phases_get_offset (&self->phases, i % f->n_taps);
}

bool
gge_conv_prepare_rows (GgeStep *step, const GgeConv *conv, GgeError *error)
{
  size_t depth = (size_t) (conv->filters.n_channels * conv->filters.n_taps);
  Rows *self = step->data =
      gge_step_alloc (step, sizeof *self + depth * sizeof *self->offsets, error);

  if (!self)
    return false;

  self->conv = *conv;
  self->is_pointwise = gge_window_is_pointwise (step->params);
  (self->is_pointwise ? prepare_panels : prepare_phases) (self, step);
  step->scratch_size = (size_t) self->staged_length * sizeof (float);
  gge_step_add_stage (step, run_rows, conv->n_images * self->n_blocks * self->n_filter_tiles);
  return true;
}
