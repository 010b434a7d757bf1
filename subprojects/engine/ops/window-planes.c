/* Depthwise convolution and pooling with small windows.
 *
 * A block of a plane is copied to scratch with its padding, and split into one phase for each
 * position within the strides. There, a tap is the same offset for all results, across rows too,
 * so the kernel runs through a block as through one long row, however narrow the plane is. */
#include "kernels/window.h"
#include "ops/elementwise.h"
#include "ops/window.h"

#include <math.h>

#define MAX_TAPS 256
#define MAX_STRIDE 4
#define MAX_REACH 64
#define BLOCK_WIDTH 512
#define BLOCK_AREA 2048

typedef struct
{
  const GgeWindowKernels *kernels;
  GgePlaneKind kind;
  int64_t height, width;    /* of a block of results */
  int64_t n_down, n_across; /* blocks */
  int64_t pitch;            /* from row to row, in scratch */
  int64_t phase_length;
  int64_t staged_length;
  int64_t n_planes;
  int64_t tile_planes;
  int64_t offsets[MAX_TAPS];
  float ones[MAX_TAPS];
} Planes;

/* The part of a phase that is not padding. */
typedef struct
{
  int64_t to, from;
  int64_t height, width;
} Patch;

bool
gge_planes_support (const GgeWindow *window)
{
  return window->z.in == 1 && window->z.out == 1 && window->z.size == 1 && window->z.before == 0 &&
         window->y.size * window->x.size <= MAX_TAPS && window->y.stride <= MAX_STRIDE &&
         window->x.stride <= MAX_STRIDE && gge_window_get_reach (&window->y) <= MAX_REACH &&
         gge_window_get_reach (&window->x) <= MAX_REACH;
}

double
gge_planes_get_cost (const GgeStep *step)
{
  const GgeWindow *w = step->params;

  return (double) gge_shape_count (&step->out.shape) *
         (0.3 + 0.2 * (double) (w->y.stride * w->x.stride) +
          0.05 * (double) (w->y.size * w->x.size));
}

static Patch
find_patch (const Planes *planes, const GgeWindow *w, int64_t top, int64_t left, int64_t phase)
{
  int64_t y = top * w->y.stride + phase / w->x.stride - w->y.before;
  int64_t x = left * w->x.stride + phase % w->x.stride - w->x.before;
  GgeRange rows = gge_range_inside (y, w->y.stride, planes->phase_length / planes->pitch, w->y.in);
  GgeRange columns = gge_range_inside (x, w->x.stride, planes->pitch, w->x.in);

  if (rows.first == rows.end || columns.first == columns.end)
    return (Patch){ 0 };
  return (Patch){
    .to = phase * planes->phase_length + rows.first * planes->pitch + columns.first,
    .from = (y + rows.first * w->y.stride) * w->x.in + x + columns.first * w->x.stride,
    .height = rows.end - rows.first,
    .width = columns.end - columns.first,
  };
}

static void
run_planes (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Planes *planes = step->data;
  const GgeWindowKernels *kernels = planes->kernels;
  const GgeWindow *w = step->params;
  const GgeView *x = gge_step_input (step, 0);
  int64_t left = tile % planes->n_across * planes->width;
  int64_t top = tile / planes->n_across % planes->n_down * planes->height;
  int64_t first = tile / planes->n_across / planes->n_down * planes->tile_planes;
  int64_t height = GGE_MIN (planes->height, w->y.out - top);
  int64_t width = GGE_MIN (planes->width, w->x.out - left);
  int64_t n_phases = w->y.stride * w->x.stride;
  int64_t n_channels = step->out.shape.dims[1];
  float *staged = worker->scratch;
  float *results = staged + planes->staged_length;
  GgeFold fold = { staged, planes->offsets, planes->ones, 0, (int) (w->y.size * w->x.size) };
  Patch patches[MAX_STRIDE * MAX_STRIDE];
  float counts[BLOCK_WIDTH];

  for (int64_t i = 0; i < planes->staged_length; i++)
    staged[i] = planes->kind == GGE_PLANE_MAX ? -INFINITY : 0;
  for (int64_t i = 0; i < n_phases; i++)
    patches[i] = find_patch (planes, w, top, left, i);
  for (int64_t i = 0; i < width && planes->kind == GGE_PLANE_AVERAGE; i++)
    counts[i] = (float) gge_window_count_taps (w, &w->x, left + i);

  for (int64_t plane = first; plane < GGE_MIN (first + planes->tile_planes, planes->n_planes);
       plane++)
    {
      const float *in =
          gge_view_at (x, plane / (n_channels / x->shape.dims[1]) * w->y.in * w->x.in);
      int64_t position = (plane * w->y.out + top) * w->x.out + left;

      for (const Patch *p = patches; p < patches + n_phases; p++)
        kernels->copy (staged + p->to, planes->pitch, in + p->from, w->y.stride * w->x.in,
                       p->height, p->width, w->x.stride);

      if (planes->kind == GGE_PLANE_CONVOLVE)
        fold.weights = gge_view_at (gge_step_input (step, 1), plane % n_channels * fold.n_taps);
      if (step->n_inputs > 2)
        fold.bias = ((const float *) gge_step_input (step, 2)->data)[plane % n_channels];
      (planes->kind == GGE_PLANE_MAX ? kernels->maximum : kernels->weighted_sum) (
          results, &fold, height * planes->pitch);

      for (int64_t i = 0; i < height && planes->kind == GGE_PLANE_AVERAGE; i++)
        {
          float n_rows = (float) gge_window_count_taps (w, &w->y, top + i);

          for (int64_t j = 0; j < width; j++)
            results[i * planes->pitch + j] /= n_rows * counts[j];
        }

      kernels->copy (gge_view_at (&step->out, position), w->x.out, results, planes->pitch, height,
                     width, 1);
      gge_epilogue_apply (step, position, height, w->x.out, width);
    }
}

bool
gge_planes_prepare (GgeStep *step, GgePlaneKind kind, GgeError *error)
{
  Planes *planes = step->data = gge_step_alloc (step, sizeof *planes, error);
  const GgeWindow *w = step->params;
  double cost = gge_planes_get_cost (step) +
                gge_epilogue_get_cost (step) * (double) gge_shape_count (&step->out.shape);
  int64_t n_blocks;

  if (!planes)
    return false;

  planes->kernels = gge_window_get_kernels ();
  planes->kind = kind;
  planes->width = gge_even_length (w->x.out, BLOCK_WIDTH);
  planes->pitch = planes->width + gge_window_get_reach (&w->x) / w->x.stride;
  planes->height = gge_even_length (w->y.out, BLOCK_AREA / planes->pitch);
  planes->n_across = gge_div_ceil (w->x.out, planes->width);
  planes->n_down = gge_div_ceil (w->y.out, planes->height);
  planes->phase_length =
      (planes->height + gge_window_get_reach (&w->y) / w->y.stride) * planes->pitch;
  planes->staged_length =
      planes->phase_length * w->y.stride * w->x.stride + MAX_REACH + GGE_FOLD_LENGTH;

  for (int64_t tap = 0; tap < w->y.size * w->x.size; tap++)
    {
      int64_t y = tap / w->x.size * w->y.dilation;
      int64_t x = tap % w->x.size * w->x.dilation;
      int64_t phase = y % w->y.stride * w->x.stride + x % w->x.stride;

      planes->offsets[tap] =
          phase * planes->phase_length + y / w->y.stride * planes->pitch + x / w->x.stride;
      planes->ones[tap] = 1;
    }

  /* A narrow block also computes what lies between its rows. */
  cost *= (double) planes->pitch / (double) planes->width;
  planes->n_planes = gge_shape_product (&step->out.shape, 0, 2);
  n_blocks = planes->n_down * planes->n_across;
  planes->tile_planes =
      gge_tile_length (planes->n_planes, cost / (double) (planes->n_planes * n_blocks) + 50);
  step->scratch_size = sizeof (float) * (size_t) (planes->staged_length +
                                                  planes->height * planes->pitch + GGE_FOLD_LENGTH);
  gge_step_add_stage (step, run_planes,
                      gge_div_ceil (planes->n_planes, planes->tile_planes) * n_blocks);
  return true;
}
