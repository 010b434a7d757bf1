/* Depthwise transposed convolution. A panel of filters would be empty but for one, so this route
 * packs nothing: each tap spreads a row of the input over a row of the result. */
#include "ops/conv/conv-private.h"
#include "ops/elementwise/elementwise.h"

#define MAX_TAPS 256
#define RUN_LENGTH 512
#define PRODUCT_NS 0.7
#define TAP_NS 10

/* A run is a part of one row of the result. */
typedef struct
{
  int64_t run_length;
  int64_t row_runs;
  int64_t n_runs;
  int64_t tile_runs;
} Spread;

bool
gge_conv_can_spread (const GgeFilters *f)
{
  return f->transposed && f->n_channels == 1 && f->n_filters == 1 && f->n_taps <= MAX_TAPS;
}

double
gge_conv_get_spread_cost (const GgeStep *step)
{
  const GgeWindow *w = step->params;
  double row_taps = (double) (w->y.size * w->x.size) / (double) w->y.stride;
  double width = (double) GGE_MAX (w->x.out, 1);

  return (double) gge_shape_count (&step->out.shape) *
         (PRODUCT_NS * (1 + row_taps / (double) w->x.stride) +
          TAP_NS * (row_taps + (double) w->y.size) / GGE_MIN (width, RUN_LENGTH));
}

/* Adds what a row of taps makes of a row of the input to the @length results from @left on. */
static void
spread_row (float *restrict out,
            int64_t left,
            int64_t length,
            const float *restrict in,
            const GgeWeight *weights,
            const GgeWindowAxis *axis)
{
  for (int64_t tap = 0; tap < axis->size; tap++)
    {
      int64_t start = tap * axis->dilation - axis->before - left;
      GgeRange range = gge_range_inside (start, axis->stride, axis->in, length);
      float weight = weights[tap];

      for (int64_t i = range.first; i < range.end; i++)
        out[start + i * axis->stride] += weight * in[i];
    }
}

static void
compute_run (const GgeStep *step, int64_t row, int64_t left, int64_t length)
{
  const GgeWindow *w = step->params;
  int64_t plane = row / w->y.out, channel = plane % w->groups;
  const float *in = (const float *) gge_step_input (step, 0)->data + plane * w->y.in * w->x.in;
  const GgeWeight *weights =
      (const GgeWeight *) gge_step_input (step, 1)->data + channel * w->y.size * w->x.size;
  float bias = step->n_inputs > 2 ? ((const float *) gge_step_input (step, 2)->data)[channel] : 0;
  float *out = (float *) step->out.data + row * w->x.out + left;

  for (int64_t i = 0; i < length; i++)
    out[i] = bias;

  for (int64_t tap = 0; tap < w->y.size; tap++)
    {
      int64_t y = row % w->y.out + w->y.before - tap * w->y.dilation;

      if (y >= 0 && y % w->y.stride == 0 && y / w->y.stride < w->y.in)
        spread_row (out, left, length, in + y / w->y.stride * w->x.in, weights + tap * w->x.size,
                    &w->x);
    }
}

static int64_t
get_position (const Spread *self, const GgeWindow *w, int64_t run)
{
  return run / self->row_runs * w->x.out + run % self->row_runs * self->run_length;
}

static void
run_spread (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Spread *self = step->data;
  const GgeWindow *w = step->params;
  int64_t first = tile * self->tile_runs, end = GGE_MIN (first + self->tile_runs, self->n_runs);
  int64_t start = get_position (self, w, first);

  for (int64_t run = first; run < end; run++)
    {
      int64_t left = run % self->row_runs * self->run_length;

      compute_run (step, run / self->row_runs, left, GGE_MIN (self->run_length, w->x.out - left));
    }
  gge_epilogue_apply (step, start, 1, 0, get_position (self, w, end) - start);
}

bool
gge_conv_prepare_spread (GgeStep *step, GgeError *error)
{
  Spread *self = step->data = gge_step_alloc (step, sizeof *self, error);
  const GgeWindow *w = step->params;
  int64_t count = gge_shape_count (&step->out.shape);
  double cost = gge_conv_get_spread_cost (step) + gge_epilogue_get_cost (step) * (double) count;

  if (!self)
    return false;

  self->run_length = gge_even_length (w->x.out, RUN_LENGTH);
  self->row_runs = gge_div_ceil (w->x.out, self->run_length);
  self->n_runs = count / w->x.out * self->row_runs;
  self->tile_runs = gge_tile_length (self->n_runs, cost / (double) self->n_runs);
  gge_step_add_stage (step, run_spread, gge_div_ceil (self->n_runs, self->tile_runs));
  return true;
}
