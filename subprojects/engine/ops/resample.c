/* A result lies some fraction of the way between two inputs: its phase. The filter is a table with a
 * row of taps for each phase, and an operator of its own, so that a plan folds it. */
#include "ops/resample.h"

#include "base/macros.h"
#include "ops/registry.h"

#include <math.h>
#include <string.h>

#define PI 3.14159265358979323846
#define KAISER_BETA 8.0
#define CUTOFF 0.95 /* of half the lower rate */

/* For one sample of the lower rate. Rates that have more phases interpolate between rows. */
#define MAX_PHASES 1024

#define N_SUMS 16
#define WEIGHT_NS 40.0
#define TAP_NS 0.15

static int64_t
get_reach (const GgeRates *rates)
{
  return gge_div_ceil (GGE_RESAMPLE_REACH * GGE_MAX (rates->from, rates->to), rates->to);
}

static int64_t
count_taps (const GgeRates *rates)
{
  return gge_div_ceil (2 * get_reach (rates), N_SUMS) * N_SUMS;
}

static int64_t
count_phases (const GgeRates *rates)
{
  return GGE_MIN (rates->to,
                  gge_div_ceil (MAX_PHASES * rates->to, GGE_MAX (rates->from, rates->to)));
}

/* I0 (x), by its series in (x / 2)². */
static double
bessel (double quarter_square)
{
  double sum = 1;

  for (int k = 20; k > 0; k--)
    sum = 1 + sum * (quarter_square / (k * k));
  return sum;
}

/* Of an input that lies @distance inputs from the result. */
static double
weigh (const GgeRates *rates, double distance)
{
  const double peak = KAISER_BETA * KAISER_BETA / 4;
  double scale = fmin (1, (double) rates->to / (double) rates->from);
  double edge = distance * scale / GGE_RESAMPLE_REACH;
  double angle = PI * CUTOFF * scale * distance;

  if (rates->from == rates->to)
    return distance == 0;
  if (fabs (edge) >= 1)
    return 0;
  return CUTOFF * scale * (angle == 0 ? 1 : sin (angle) / angle) *
         bessel (peak * (1 - edge * edge)) / bessel (peak);
}

static bool
infer_filter (GgeNode *node, GgeError *error)
{
  node->type = GGE_TYPE_F32;
  node->shape = (GgeShape){ 2, { count_phases (node->params) + 1, count_taps (node->params) } };
  return true;
}

static double
cost_filter (const GgeStep *step)
{
  return WEIGHT_NS * (double) gge_shape_count (&step->out.shape);
}

static void
fill_filter (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeRates *rates = step->params;
  int64_t count = gge_shape_count (&step->out.shape), n_taps = step->out.shape.dims[1];
  int64_t length = gge_tile_length (count, WEIGHT_NS);
  int64_t reach = get_reach (rates), n_phases = count_phases (rates);
  float *weights = step->out.data;

  for (int64_t i = tile * length; i < GGE_MIN ((tile + 1) * length, count); i++)
    {
      int64_t phase = i / n_taps, offset = i % n_taps + 1 - reach;

      weights[i] = (float) weigh (rates, (double) offset - (double) phase / (double) n_phases);
    }
}

static bool
prepare_filter (GgeStep *step, GgeError *error)
{
  int64_t count = gge_shape_count (&step->out.shape);

  gge_step_add_stage (step, fill_filter, gge_div_ceil (count, gge_tile_length (count, WEIGHT_NS)));
  return true;
}

const GgeOp gge_op_resample_filter = {
  .name = "resample_filter",
  .params_size = sizeof (GgeRates),
  .infer = infer_filter,
  .cost = cost_filter,
  .prepare = prepare_filter,
};

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeResampleParams *params = node->params;

  node->type = GGE_TYPE_F32;
  node->shape = node->inputs[0]->shape;
  node->shape.dims[node->shape.rank - 1] = params->stop - params->start;
  return true;
}

static double
get_result_ns (const GgeStep *step)
{
  return 20 + TAP_NS * (double) gge_step_input (step, 1)->shape.dims[1];
}

static double
cost (const GgeStep *step)
{
  return get_result_ns (step) * (double) gge_shape_count (&step->out.shape);
}

/* Separate sums let the compiler use vectors. */
static float
dot (const float *a, const float *b, int64_t n)
{
  float sums[N_SUMS] = { 0 }, total = 0;

  for (int64_t i = 0; i < n; i += N_SUMS)
    for (int j = 0; j < N_SUMS; j++)
      sums[j] += a[i + j] * b[i + j];
  for (int j = 0; j < N_SUMS / 4; j++)
    total += (sums[j] + sums[j + 4]) + (sums[j + 8] + sums[j + 12]);
  return total;
}

/* @n inputs of a row from @first on, with zeros for those that lie outside it. */
static const float *
get_window (const GgeView *x, int64_t row, int64_t first, int64_t n, float *scratch)
{
  int last = x->shape.rank - 1;
  int64_t start = GGE_MAX (first, 0), end = GGE_MIN (first + n, x->shape.dims[last]);
  const float *inputs =
      start < end ? gge_view_at (x, gge_view_offset (x, last, row) + start) : NULL;

  if (end - start == n)
    return inputs;

  memset (scratch, 0, (size_t) n * sizeof *scratch);
  if (inputs != NULL)
    memcpy (scratch + (start - first), inputs, (size_t) (end - start) * sizeof *scratch);
  return scratch;
}

static void
run (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeResampleParams *params = step->params;
  const GgeRates *rates = &params->rates;
  const float *filter = gge_step_input (step, 1)->data;
  int64_t count = gge_shape_count (&step->out.shape), width = params->stop - params->start;
  int64_t length = gge_tile_length (count, get_result_ns (step));
  int64_t reach = get_reach (rates), n_taps = count_taps (rates), n_phases = count_phases (rates);
  float *results = step->out.data;

  for (int64_t i = tile * length; i < GGE_MIN ((tile + 1) * length, count); i++)
    {
      int64_t time = (params->start + i % width) * rates->from;
      int64_t first = time / rates->to + 1 - reach - params->position;
      int64_t phase = time % rates->to * n_phases, rest = phase % rates->to;
      const float *taps = filter + phase / rates->to * n_taps;
      const float *window =
          get_window (gge_step_input (step, 0), i / width, first, n_taps, worker->scratch);
      float result = dot (window, taps, n_taps);

      if (rest != 0)
        result += (dot (window, taps + n_taps, n_taps) - result) * (float) rest / (float) rates->to;
      results[i] = result;
    }
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeResampleParams *params = step->params;
  int64_t count = gge_shape_count (&step->out.shape);

  step->scratch_size = (size_t) count_taps (&params->rates) * sizeof (float);
  gge_step_add_stage (step, run,
                      gge_div_ceil (count, gge_tile_length (count, get_result_ns (step))));
  return true;
}

const GgeOp gge_op_resample = {
  .name = "resample",
  .params_size = sizeof (GgeResampleParams),
  .needs = { GGE_NEED_F32 | GGE_NEED_ROWS, GGE_NEED_DENSE },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
