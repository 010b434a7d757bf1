/* Max and average pooling. Small windows take window-planes.c; this file does all others. */
#include "base/i18n.h"
#include "ops/elementwise/elementwise.h"
#include "ops/registry.h"
#include "ops/window/window.h"

#include <math.h>

#define TAPS_BETWEEN_POLLS 100000

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeWindow *window = node->params;

  if (window->groups != 1)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("it takes no groups"));
  return gge_window_check_inputs (node, GGE_WINDOW_AXES, error) &&
         gge_window_infer_shape (node, false, error);
}

static double
get_window_cost (const GgeWindow *window)
{
  double n_taps = 1;

  for (int i = 0; i < GGE_WINDOW_AXES; i++)
    n_taps *= (double) GGE_MIN (window->axes[i].size, window->axes[i].in);
  return 40 + 1.5 * n_taps;
}

static double
cost (const GgeStep *step)
{
  if (gge_planes_support (step->params))
    return gge_planes_get_cost (step);
  return (double) gge_shape_count (&step->out.shape) * get_window_cost (step->params);
}

/* Returns false if the run has been stopped. */
static bool
pool_window (const GgeStep *step, int64_t position, GgeWorker *worker)
{
  const GgeWindow *w = step->params;
  const float *in = gge_step_input (step, 0)->data;
  bool averages = step->op->variant == GGE_PLANE_AVERAGE;
  double result = averages ? 0 : -INFINITY;
  double count = 1;
  int64_t index = position, offset = 0, stride = 1, n_taps = 0;
  int64_t lengths[GGE_WINDOW_AXES], steps[GGE_WINDOW_AXES];

  for (int i = GGE_WINDOW_AXES - 1; i >= 0; i--)
    {
      const GgeWindowAxis *axis = &w->axes[i];
      int64_t start = index % axis->out * axis->stride - axis->before;
      GgeRange taps = gge_range_inside (start, axis->dilation, axis->size, axis->in);

      lengths[i] = taps.end - taps.first;
      steps[i] = lengths[i] > 1 ? axis->dilation * stride : 0;
      offset += lengths[i] > 0 ? (start + taps.first * axis->dilation) * stride : 0;
      count *= (double) gge_window_count_taps (w, axis, index % axis->out);
      stride *= axis->in;
      index /= axis->out;
    }

  offset += index * stride;
  for (int64_t z = 0; z < lengths[0] && lengths[1] * lengths[2] > 0; z++)
    for (int64_t y = 0; y < lengths[1]; y++)
      for (int64_t x = 0; x < lengths[2]; x++)
        {
          float value = in[offset + z * steps[0] + y * steps[1] + x * steps[2]];

          if (averages)
            result += value;
          else if (value > result || isnan (value))
            result = value;
          if (++n_taps % TAPS_BETWEEN_POLLS == 0 && gge_worker_should_stop (worker))
            return false;
        }

  ((float *) step->out.data)[position] = (float) (averages ? result / count : result);
  return true;
}

static int64_t
get_tile_length (const GgeStep *step)
{
  return gge_tile_length (gge_shape_count (&step->out.shape), get_window_cost (step->params));
}

static void
run_pool (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  int64_t length = get_tile_length (step);
  int64_t first = tile * length;

  length = GGE_MIN (length, gge_shape_count (&step->out.shape) - first);
  for (int64_t i = 0; i < length; i++)
    if (!pool_window (step, first + i, worker))
      return;
  gge_epilogue_apply (step, first, 1, length, length);
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  if (gge_planes_support (step->params))
    return gge_planes_prepare (step, step->op->variant, error);

  gge_step_add_stage (step, run_pool,
                      gge_div_ceil (gge_shape_count (&step->out.shape), get_tile_length (step)));
  return true;
}

#define POOL(op_name, kind)                                                                        \
  {                                                                                                \
    .name = (op_name), .params_size = sizeof (GgeWindow),                                          \
    .flags = GGE_OP_F32_RESULT | GGE_OP_EPILOGUE, .variant = (kind),                               \
    .needs = { GGE_NEED_F32 | GGE_NEED_DENSE }, .infer = infer, .cost = cost, .prepare = prepare,  \
  }

const GgeOp gge_op_max_pool = POOL ("max_pool", GGE_PLANE_MAX);
const GgeOp gge_op_average_pool = POOL ("average_pool", GGE_PLANE_AVERAGE);
