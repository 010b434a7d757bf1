/* Any convolution, as a matrix product whose left side is never made whole. It has a row for each
 * result pixel, with all channels of each tap, and a tile gathers it slab by slab. */
#include "ops/conv-private.h"
#include "ops/elementwise.h"

#include <string.h>

#define MAX_PIXELS 96
#define MAX_FILTERS 256
#define TILE_NS 300000.0
/* Keeps the rows of a slab out of each other's cache sets. */
#define ROW_PADDING 16

typedef struct
{
  GgeConv conv;
  int64_t depth;
  int64_t slab_depth;
  int64_t tile_pixels, n_pixel_tiles;
  int64_t tile_filters, n_filter_tiles;
  bool is_pointwise; /* the staged input is the left side as it is */
} Direct;

/* A position along the depth. */
typedef struct
{
  int64_t y, x, channel;
} Tap;

/* Where @tap of the result at @index lies in the input, or -1. */
static inline int64_t
find_source (const GgeWindowAxis *axis, bool transposed, int64_t index, int64_t tap)
{
  int64_t source;

  if (transposed)
    {
      source = index + axis->before - tap * axis->dilation;
      source = source % axis->stride == 0 ? source / axis->stride : -1;
    }
  else
    source = index * axis->stride - axis->before + tap * axis->dilation;
  return source >= 0 && source < axis->in ? source : -1;
}

static inline void
gather_row (float *row,
            int64_t length,
            const float *image,
            const GgeFilters *f,
            const GgeWindow *w,
            int64_t y,
            int64_t x,
            Tap tap)
{
  bool may_merge = !f->transposed && w->x.dilation == 1;

  while (length > 0)
    {
      int64_t from_y = find_source (&w->y, f->transposed, y, tap.y);
      int64_t from_x = find_source (&w->x, f->transposed, x, tap.x);
      int64_t n_taps = may_merge && from_x >= 0 ? GGE_MIN (w->x.size - tap.x, w->x.in - from_x) : 1;
      int64_t n = GGE_MIN (length, n_taps * f->n_channels - tap.channel);

      if (from_y < 0 || from_x < 0)
        memset (row, 0, (size_t) n * sizeof *row);
      else
        memcpy (row, image + (from_y * w->x.in + from_x) * f->n_channels + tap.channel,
                (size_t) n * sizeof *row);

      row += n;
      length -= n;
      tap =
          tap.x + n_taps < w->x.size ? (Tap){ tap.y, tap.x + n_taps, 0 } : (Tap){ tap.y + 1, 0, 0 };
    }
}

/* Points @product at its rows, from @pixel and @depth on. */
static void
find_rows (GgeProduct *product,
           const GgeStep *step,
           const float *image,
           int64_t pixel,
           int64_t depth,
           float *slab)
{
  const Direct *direct = step->data;
  const GgeFilters *f = &direct->conv.filters;
  const GgeWindow *w = step->params;
  int64_t stride = direct->is_pointwise ? f->n_channels : direct->slab_depth + ROW_PADDING;
  int64_t y = pixel / w->x.out, x = pixel % w->x.out;
  Tap tap = { depth / f->n_channels / w->x.size, depth / f->n_channels % w->x.size,
              depth % f->n_channels };

  product->a = (const char *) (direct->is_pointwise ? image + pixel * stride + depth : slab);
  product->a_stride = stride * (int64_t) sizeof (float);
  for (int i = 0; i < product->n_rows && !direct->is_pointwise; i++)
    {
      gather_row (slab + i * stride, product->depth, image, f, w, y, x, tap);
      if (++x == w->x.out)
        {
          x = 0;
          y++;
        }
    }
}

static void
run_direct (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Direct *direct = step->data;
  const GgeConv *conv = &direct->conv;
  const GgeWindow *w = step->params;
  int64_t plane = w->y.out * w->x.out;
  int64_t pixel = tile % direct->n_pixel_tiles * direct->tile_pixels;
  int64_t filter = tile / direct->n_pixel_tiles % direct->n_filter_tiles * direct->tile_filters;
  int64_t image = tile / direct->n_pixel_tiles / direct->n_filter_tiles;
  int64_t n_pixels = GGE_MIN (direct->tile_pixels, plane - pixel);
  int64_t n_filters = GGE_MIN (direct->tile_filters, conv->filters.n_filters - filter);
  int64_t position = (image * conv->filters.n_filters + filter) * plane + pixel;
  int64_t panel_length = direct->tile_pixels * GGE_PANEL;
  float *sums = worker->scratch;
  float *slab = sums + direct->tile_pixels * direct->tile_filters;
  GgeProduct product = {
    .b_step = GGE_PANEL * sizeof (float),
    .c_stride = GGE_PANEL,
    .n_rows = (int) n_pixels,
    .n_columns = GGE_PANEL,
  };

  if (direct->depth == 0)
    memset (sums, 0, (size_t) (slab - sums) * sizeof *sums);

  for (int64_t depth = 0; depth < direct->depth; depth += direct->slab_depth)
    {
      const float *pixels = (float *) step->shared + image * (conv->staged_length / conv->n_images);
      const float *panels = gge_conv_get_panel (conv, step, image, filter) + depth * GGE_PANEL;

      if (depth > 0 && gge_worker_should_stop (worker))
        return;

      product.depth = (int) GGE_MIN (direct->slab_depth, direct->depth - depth);
      product.accumulate = depth > 0;
      find_rows (&product, step, pixels, pixel, depth, slab);
      for (int64_t i = 0; i < n_filters; i += GGE_PANEL)
        {
          int64_t next = i + GGE_PANEL < n_filters ? (i + GGE_PANEL) * direct->depth
                                                   : product.depth * GGE_PANEL;

          product.b = (const char *) (panels + i * direct->depth);
          product.upcoming = (uintptr_t) panels + (uintptr_t) next * sizeof (float);
          product.c = sums + i / GGE_PANEL * panel_length;
          conv->multiply->run (&product);
        }
    }

  for (int64_t i = 0; i < n_filters; i += GGE_PANEL)
    {
      int64_t n = GGE_MIN (GGE_PANEL, n_filters - i);

      conv->kernels->transpose (gge_view_at (&step->out, position + i * plane), plane,
                                sums + i / GGE_PANEL * panel_length, GGE_PANEL, n, n_pixels,
                                gge_conv_get_bias (conv, step, image, filter + i));
      gge_epilogue_apply (step, position + i * plane, n, plane, n_pixels);
    }
}

static bool
is_identity (const GgeWindowAxis *axis)
{
  return axis->size == 1 && axis->stride == 1 && axis->before == 0 && axis->in == axis->out;
}

bool
gge_conv_prepare_direct (GgeStep *step, const GgeConv *conv, GgeError *error)
{
  Direct *direct = step->data = gge_step_alloc (step, sizeof *direct, error);
  const GgeWindow *w = step->params;
  int64_t plane = w->y.out * w->x.out;
  int64_t n_panels = gge_filters_count_panels (&conv->filters);
  double panel_ns;

  if (!direct)
    return false;

  direct->conv = *conv;
  direct->is_pointwise = is_identity (&w->y) && is_identity (&w->x);
  direct->depth = conv->filters.n_taps * conv->filters.n_channels;
  direct->slab_depth = gge_even_length (direct->depth, conv->multiply->depth);
  direct->tile_pixels = gge_round_up (gge_even_length (plane, MAX_PIXELS), conv->multiply->n_rows);
  direct->n_pixel_tiles = gge_div_ceil (plane, direct->tile_pixels);

  panel_ns =
      (double) (direct->tile_pixels * GGE_PANEL) *
      ((double) direct->depth * conv->multiply->product_ns + gge_epilogue_get_cost (step) + 0.5);
  direct->tile_filters =
      GGE_PANEL * gge_even_length (n_panels, GGE_MIN ((int64_t) (TILE_NS / panel_ns) + 1,
                                                      MAX_FILTERS / GGE_PANEL));
  direct->n_filter_tiles = gge_div_ceil (conv->filters.n_filters, direct->tile_filters);

  step->scratch_size =
      sizeof (float) *
      (size_t) (direct->tile_pixels * (direct->tile_filters + direct->slab_depth + ROW_PADDING));
  gge_step_add_stage (step, run_direct,
                      conv->n_images * direct->n_filter_tiles * direct->n_pixel_tiles);
  return true;
}
