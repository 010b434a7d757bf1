/* Depthwise convolution and pooling with small windows. The kernel runs through a staged block as
 * through one long row, however narrow the plane is. */
#include "kernels/kernels.h"
#include "ops/elementwise/elementwise.h"
#include "ops/window/window-phases.h"

#include <math.h>
#include <string.h>

#define MAX_TAPS 256
#define BLOCK_WIDTH 512
#define BLOCK_AREA 2048

typedef struct
{
  GgePlaneKind kind;
  GgePhases phases;
  int64_t staged_length;
  int64_t n_planes;
  int64_t tile_planes, n_plane_tiles;
  GgeRange unstaged; /* planes */
  int64_t offsets[MAX_TAPS];
  float ones[MAX_TAPS];
} Planes;

bool
gge_planes_support (const GgeWindow *window)
{
  return gge_phases_support (window) && window->y.size * window->x.size <= MAX_TAPS;
}

double
gge_planes_get_cost (const GgeStep *step)
{
  const GgeWindow *w = step->params;

  return (double) gge_shape_count (&step->out.shape) *
         (0.2 + 0.15 * (double) (w->y.stride * w->x.stride) +
          0.04 * (double) (w->y.size * w->x.size));
}

static void
divide_sums (const GgePhases *phases, const GgePhasesBlock *block, float *sums, const float *counts)
{
  const GgeWindow *w = phases->window;
  const GgeRowKernel *rows = gge_kernels.vector.rows;
  float divisors[BLOCK_WIDTH];

  for (int64_t i = 0; i < block->height; i++, sums += phases->pitch)
    {
      float n_rows = (float) gge_window_count_taps (w, &w->y, block->top + i);

      rows[GGE_FN_MULTIPLY].forms[GGE_FORM_SCALAR_B](divisors, counts, &n_rows, block->width);
      rows[GGE_FN_DIVIDE].forms[GGE_FORM_VECTORS](sums, sums, divisors, block->width);
    }
}

static void
get_filter (const GgeStep *step, int64_t channel, const GgeWeight **weights, float *bias)
{
  const GgeWindow *w = step->params;

  *weights = (const GgeWeight *) gge_step_input (step, 1)->data + channel * w->y.size * w->x.size;
  *bias = step->n_inputs > 2 ? ((const float *) gge_step_input (step, 2)->data)[channel] : 0;
}

static const float *
get_input (const GgeStep *step, int64_t plane)
{
  const GgeWindow *w = step->params;
  const GgeView *x = gge_step_input (step, 0);

  return (const float *) x->data +
         plane / (step->out.shape.dims[1] / x->shape.dims[1]) * w->y.in * w->x.in;
}

static int64_t
get_position (const GgeWindow *w, const GgePhasesBlock *block, int64_t plane)
{
  return (plane * w->y.out + block->top) * w->x.out + block->left;
}

static void
apply_epilogue (const GgeStep *step, const GgePhasesBlock *block, GgeRange range)
{
  const GgeWindow *w = step->params;

  if (block->width == w->x.out)
    gge_epilogue_apply (step, get_position (w, block, range.first), range.end - range.first,
                        w->y.out * w->x.out, block->height * block->width);
  else
    for (int64_t plane = range.first; plane < range.end; plane++)
      gge_epilogue_apply (step, get_position (w, block, plane), block->height, w->x.out,
                          block->width);
}

static void
run_staged (const GgeStep *step, const GgePhasesBlock *block, GgeRange range, float *staged)
{
  const Planes *planes = step->data;
  const GgePhases *phases = &planes->phases;
  const GgeWindowKernels *kernels = &gge_kernels.window;
  const GgeWindow *w = step->params;
  float *results = staged + planes->staged_length;
  GgeStencil stencil = { staged, planes->offsets, planes->ones, 0, (int) (w->y.size * w->x.size) };
  float counts[BLOCK_WIDTH];

  if (range.first >= range.end)
    return;

  if (planes->kind == GGE_PLANE_MAX)
    for (int64_t i = 0; i < planes->staged_length; i++)
      staged[i] = -INFINITY;
  else
    memset (staged, 0, (size_t) planes->staged_length * sizeof *staged);
  for (int64_t i = 0; i < block->width && planes->kind == GGE_PLANE_AVERAGE; i++)
    counts[i] = (float) gge_window_count_taps (w, &w->x, block->left + i);

  for (int64_t plane = range.first; plane < range.end; plane++)
    {
      gge_phases_stage (phases, block, staged, get_input (step, plane));
      if (planes->kind == GGE_PLANE_CONVOLVE)
        get_filter (step, plane % step->out.shape.dims[1], &stencil.weights, &stencil.bias);
      (planes->kind == GGE_PLANE_MAX ? kernels->maximum : kernels->weighted_sum) (
          results, &stencil, (block->height - 1) * phases->pitch + block->width);
      if (planes->kind == GGE_PLANE_AVERAGE)
        divide_sums (phases, block, results, counts);
      kernels->copy ((float *) step->out.data + get_position (w, block, plane), w->x.out, results,
                     phases->pitch, block->height, block->width, 1);
    }
  apply_epilogue (step, block, range);
}

static void
run_unstaged (const GgeStep *step, const GgePhasesBlock *block, GgeRange range)
{
  const GgeWindow *w = step->params;
  GgeDepthwise depthwise = {
    .in_height = w->y.in,
    .in_width = w->x.in,
    .top = block->top * w->y.stride - w->y.before,
    .left = -w->x.before,
    .height = block->height,
    .width = block->width,
    .stride = w->x.stride,
    .in_ahead = w->y.in * w->x.in,
    .out_ahead = w->y.out * w->x.out,
  };
  bool is_finished = gge_epilogue_find_bounds (step, &depthwise.bounds);

  for (int64_t plane = range.first; plane < range.end; plane++)
    {
      depthwise.in = get_input (step, plane);
      get_filter (step, plane % step->out.shape.dims[1], &depthwise.weights, &depthwise.bias);
      gge_kernels.window.depthwise ((float *) step->out.data + get_position (w, block, plane),
                                    &depthwise);
    }
  if (!is_finished && range.first < range.end)
    apply_epilogue (step, block, range);
}

static void
run_planes (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Planes *planes = step->data;
  int64_t first = tile % planes->n_plane_tiles * planes->tile_planes;
  int64_t end = GGE_MIN (first + planes->tile_planes, planes->n_planes);
  GgeRange unstaged = { GGE_CLAMP (planes->unstaged.first, first, end),
                        GGE_CLAMP (planes->unstaged.end, first, end) };
  GgePhasesBlock block;

  gge_phases_find_block (&planes->phases, tile / planes->n_plane_tiles, &block);
  run_staged (step, &block, (GgeRange){ first, unstaged.first }, worker->scratch);
  run_unstaged (step, &block, unstaged);
  run_staged (step, &block, (GgeRange){ unstaged.end, end }, worker->scratch);
}

static bool
is_three_wide (const GgeWindowAxis *axis)
{
  return axis->size == 3 && axis->dilation == 1 && axis->stride <= 2 && axis->before <= 2 &&
         axis->after <= 2 && axis->in > 0;
}

/* The 3 x 3 kernel reads the input where it is, and a little around it. So it takes all planes but
 * those at the input's ends. */
static GgeRange
find_unstaged (const Planes *planes, const GgeStep *step)
{
  const GgeWindow *w = step->params;
  int64_t n_left_out;

  if (planes->kind != GGE_PLANE_CONVOLVE || !is_three_wide (&w->y) || !is_three_wide (&w->x) ||
      w->y.stride != w->x.stride || planes->phases.n_across > 1)
    return (GgeRange){ 0 };

  n_left_out = gge_div_ceil (GGE_DEPTHWISE_MARGIN, w->y.in * w->x.in) *
               (step->out.shape.dims[1] / gge_step_input (step, 0)->shape.dims[1]);
  return (GgeRange){ n_left_out, GGE_MAX (planes->n_planes - n_left_out, n_left_out) };
}

bool
gge_planes_prepare (GgeStep *step, GgePlaneKind kind, GgeError *error)
{
  Planes *planes = step->data = gge_step_alloc (step, sizeof *planes, error);
  const GgeWindow *w = step->params;
  double cost = gge_planes_get_cost (step) +
                gge_epilogue_get_cost (step) * (double) gge_shape_count (&step->out.shape);
  GgePhases *phases;
  int64_t n_blocks;

  if (!planes)
    return false;

  phases = &planes->phases;
  gge_phases_init (phases, w, BLOCK_WIDTH, BLOCK_AREA);
  planes->kind = kind;
  planes->staged_length = gge_round_up (phases->length + GGE_STENCIL_LENGTH, GGE_STENCIL_LENGTH);
  for (int64_t tap = 0; tap < w->y.size * w->x.size; tap++)
    {
      planes->offsets[tap] = gge_phases_get_offset (phases, tap);
      planes->ones[tap] = 1;
    }

  /* A narrow block also computes what lies between its rows. */
  cost *= (double) phases->pitch / (double) phases->width;
  planes->n_planes = gge_shape_product (&step->out.shape, 0, 2);
  n_blocks = phases->n_down * phases->n_across;
  planes->tile_planes =
      gge_tile_length (planes->n_planes, cost / (double) (planes->n_planes * n_blocks) + 50);
  step->scratch_size =
      sizeof (float) *
      (size_t) (planes->staged_length + phases->height * phases->pitch + GGE_STENCIL_LENGTH);
  planes->n_plane_tiles = gge_div_ceil (planes->n_planes, planes->tile_planes);
  planes->unstaged = find_unstaged (planes, step);
  gge_step_add_stage (step, run_planes, planes->n_plane_tiles * n_blocks);
  return true;
}
