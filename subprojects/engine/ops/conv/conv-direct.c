#include "ops/conv/conv-direct.h"

#include "ops/elementwise/elementwise.h"

#include <string.h>

#define MAX_PIXELS 96
/* Fewer tiles than this are cut further, down to about so many pixels. */
#define FEW_TILES 8
#define MIN_PIXELS 24
#define MAX_FILTERS 256
#define MIN_TILE_NS 25000.0
/* Each tile gathers its rows anew, which should serve this many filters. */
#define GATHER_FILTERS 128
/* Keeps the rows of a slab out of each other's cache sets. */
#define ROW_PADDING 16

/* A position along the depth. */
typedef struct
{
  int64_t y, x, channel;
} Tap;

/* Where @tap of the result at @index lies in the input, or -1. */
static inline int64_t
find_source (const GgeWindowAxis *axis, int64_t index, int64_t tap)
{
  int64_t source = index * axis->stride - axis->before + tap * axis->dilation;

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
  bool may_merge = w->x.dilation == 1;

  while (length > 0)
    {
      int64_t from_y = find_source (&w->y, y, tap.y);
      int64_t from_x = find_source (&w->x, x, tap.x);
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

/* Points @product at its rows, from @depth on. */
static void
find_rows (GgeProduct *product,
           const GgeStep *step,
           const GgeDirectPart *part,
           int64_t depth,
           float *slab)
{
  const GgeDirect *direct = step->data;
  const GgeFilters *f = &direct->conv.filters;
  const GgeWindow *w = part->window;
  const float *image = (float *) step->shared + part->image * w->y.in * w->x.in * f->n_channels;
  bool in_place = gge_window_is_pointwise (w);
  int64_t stride = in_place ? f->n_channels : direct->slab_depth + ROW_PADDING;
  int64_t y = part->pixel / w->x.out, x = part->pixel % w->x.out;
  Tap tap = { depth / f->n_channels / w->x.size, depth / f->n_channels % w->x.size,
              depth % f->n_channels };

  product->a = (const char *) (in_place ? image + part->pixel * stride + depth : slab);
  product->a_stride = stride * (int64_t) sizeof (float);
  for (int i = 0; i < product->n_rows && !in_place; i++)
    {
      gather_row (slab + i * stride, product->depth, image, f, w, y, x, tap);
      if (++x == w->x.out)
        {
          x = 0;
          y++;
        }
    }
}

/* Scratch holds [call][pixel][turn][call_filters] sums, and then the slab. */
static float *
get_sums (const GgeDirect *direct, const GgeWorker *worker, int64_t filter)
{
  int64_t within = filter % direct->call_filters;

  return (float *) worker->scratch + within +
         (filter - within) * direct->tile_pixels * direct->n_interleaved;
}

bool
gge_direct_multiply (const GgeStep *step,
                     const GgeDirectPart *part,
                     int64_t turn,
                     GgeWorker *worker)
{
  const GgeDirect *direct = step->data;
  const GgeConv *conv = &direct->conv;
  int64_t packed_depth = conv->filters.n_taps * conv->filters.n_channels;
  int64_t whole_depth = part->window->y.size * part->window->x.size * conv->filters.n_channels;
  int64_t width = direct->call_filters;
  GgeProduct product = {
    .b_stride = GGE_PANEL * packed_depth * (int64_t) sizeof (float),
    .b_step = GGE_PANEL * sizeof (float),
    .c_stride = direct->n_interleaved * width,
    .n_rows = (int) part->n_pixels,
  };

  for (int64_t i = 0; i < part->n_filters && whole_depth == 0; i += width)
    for (int64_t j = 0; j < part->n_pixels; j++)
      memset (get_sums (direct, worker, i) + j * product.c_stride + turn * width, 0,
              (size_t) width * sizeof (float));

  for (int64_t depth = 0; depth < whole_depth; depth += direct->slab_depth)
    {
      const float *panels = gge_conv_get_panel (conv, step, part->image, part->filter) +
                            (part->first_tap * conv->filters.n_channels + depth) * GGE_PANEL;

      if ((depth > 0 || turn > 0) && gge_worker_should_stop (worker))
        return false;

      product.depth = (int) GGE_MIN (direct->slab_depth, whole_depth - depth);
      product.accumulate = depth > 0;
      find_rows (&product, step, part, depth, get_sums (direct, worker, direct->tile_filters));
      for (int64_t i = 0; i < part->n_filters; i += width)
        {
          int64_t next =
              i + width < part->n_filters ? (i + width) * packed_depth : product.depth * GGE_PANEL;

          product.n_columns = (int) GGE_MIN (width, gge_round_up (part->n_filters - i, GGE_PANEL));
          product.b = (const char *) (panels + i * packed_depth);
          product.upcoming = (uintptr_t) panels + (uintptr_t) next * sizeof (float);
          product.c = get_sums (direct, worker, i) + turn * width;
          conv->multiply->run (&product);
        }
    }
  return true;
}

void
gge_direct_store (const GgeStep *step,
                  const GgeDirectPart *part,
                  int64_t first,
                  int64_t n_pixels,
                  int64_t offset,
                  const GgeWorker *worker)
{
  const GgeDirect *direct = step->data;
  const GgeConv *conv = &direct->conv;
  const GgeWindow *w = step->params;
  int64_t plane = w->y.out * w->x.out;

  for (int64_t i = 0; i < part->n_filters; i += GGE_PANEL)
    {
      int64_t position =
          (part->image * conv->filters.n_filters + part->filter + i) * plane + offset;
      int64_t n = GGE_MIN (GGE_PANEL, part->n_filters - i);

      gge_kernels.window.transpose (gge_view_at (&step->out, position), plane,
                                    get_sums (direct, worker, i) + first * direct->call_filters,
                                    direct->call_filters, n, n_pixels,
                                    gge_conv_get_bias (conv, step, part->image, part->filter + i));
      gge_epilogue_apply (step, position, n, plane, n_pixels);
    }
}

int64_t
gge_direct_find_part (const GgeDirect *direct, int64_t tile, int64_t n_pixels, GgeDirectPart *part)
{
  part->pixel = tile % direct->n_pixel_tiles * direct->tile_pixels;
  part->filter = tile / direct->n_pixel_tiles % direct->n_filter_tiles * direct->tile_filters;
  part->n_pixels = GGE_MIN (direct->tile_pixels, n_pixels - part->pixel);
  part->n_filters = GGE_MIN (direct->tile_filters, direct->conv.filters.n_filters - part->filter);
  return tile / direct->n_pixel_tiles / direct->n_filter_tiles;
}

void
gge_direct_init (GgeDirect *direct,
                 GgeStep *step,
                 const GgeConv *conv,
                 int64_t n_pixels,
                 int64_t depth,
                 int64_t n_interleaved)
{
  int64_t n_panels = gge_filters_count_panels (&conv->filters);
  int64_t call_panels = conv->multiply->n_panels;
  int64_t most_panels;
  double panel_ns;

  direct->conv = *conv;
  direct->n_interleaved = n_interleaved;
  direct->slab_depth = gge_even_length (depth, conv->multiply->depth);
  direct->tile_pixels =
      gge_round_up (gge_even_length (n_pixels, MAX_PIXELS), conv->multiply->n_rows);
  while (direct->tile_pixels >= 2 * MIN_PIXELS && call_panels > 1 &&
         conv->n_images * gge_div_ceil (n_pixels, direct->tile_pixels) *
                 gge_div_ceil (n_panels, call_panels) <
             FEW_TILES)
    direct->tile_pixels = gge_round_up (direct->tile_pixels / 2, conv->multiply->n_rows);
  direct->n_pixel_tiles = gge_div_ceil (n_pixels, direct->tile_pixels);

  panel_ns = (double) (direct->tile_pixels * n_interleaved * GGE_PANEL) *
             ((double) depth * conv->multiply->product_ns + gge_epilogue_get_cost (step) + 0.5);
  most_panels = gge_tile_length (conv->n_images * direct->n_pixel_tiles * n_panels, panel_ns);
  most_panels = GGE_MAX (most_panels, (int64_t) (MIN_TILE_NS / panel_ns));
  if (!gge_window_is_pointwise (step->params))
    most_panels = GGE_MAX (most_panels, GATHER_FILTERS / GGE_PANEL);
  most_panels = GGE_MIN (most_panels, (int64_t) (GGE_CONV_TILE_NS / panel_ns) + 1);
  most_panels = GGE_MIN (most_panels, MAX_FILTERS / GGE_PANEL / n_interleaved);

  /* Whole calls run faster, but may make a tile only so much longer and larger. */
  if (n_panels < call_panels || (double) call_panels * panel_ns > GGE_TILE_NS / 2.0 ||
      call_panels * GGE_PANEL * n_interleaved > MAX_FILTERS)
    call_panels = 1;
  direct->call_filters = call_panels * GGE_PANEL;
  direct->tile_filters =
      direct->call_filters *
      gge_even_length (gge_div_ceil (n_panels, call_panels), most_panels / call_panels);
  direct->n_filter_tiles = gge_div_ceil (conv->filters.n_filters, direct->tile_filters);

  step->scratch_size =
      sizeof (float) * (size_t) direct->tile_pixels *
      (size_t) (direct->tile_filters * n_interleaved + direct->slab_depth + ROW_PADDING);
}

static void
run_direct (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeWindow *w = step->params;
  GgeDirectPart part = { .window = w };

  part.image = gge_direct_find_part (step->data, tile, w->y.out * w->x.out, &part);
  if (gge_direct_multiply (step, &part, 0, worker))
    gge_direct_store (step, &part, 0, part.n_pixels, part.pixel, worker);
}

bool
gge_conv_prepare_direct (GgeStep *step, const GgeConv *conv, GgeError *error)
{
  GgeDirect *direct = step->data = gge_step_alloc (step, sizeof *direct, error);
  const GgeWindow *w = step->params;

  if (!direct)
    return false;

  gge_direct_init (direct, step, conv, w->y.out * w->x.out,
                   conv->filters.n_taps * conv->filters.n_channels, 1);
  gge_step_add_stage (step, run_direct,
                      conv->n_images * direct->n_filter_tiles * direct->n_pixel_tiles);
  return true;
}
