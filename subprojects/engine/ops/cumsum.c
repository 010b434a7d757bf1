/* The cumulative sum. Reals add up in double precision, and integers in 64 bits. */
#include "ops/registry.h"
#include "ops/support/blocks.h"
#include "ops/support/lanes.h"

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  GgeCumsumParams *params = node->params;

  if (gge_type_is_real (x->type) || x->type == GGE_TYPE_U64)
    node->type = gge_type_combine (x->type, x->type);
  else
    node->type = GGE_TYPE_I64;
  node->shape = x->shape;
  return gge_node_resolve_axis (node, x->shape.rank, &params->axis, error);
}

static double
cost (const GgeStep *step)
{
  const GgeCumsumParams *params = step->params;
  bool is_last = params->axis == step->out.shape.rank - 1;

  return (is_last ? 3 : 12) * (double) gge_shape_count (&step->out.shape);
}

static void
sum_reals (float *values, int64_t n, double *total, bool exclusive)
{
  for (int64_t i = 0; i < n; i++)
    {
      double before = *total;

      *total += values[i];
      values[i] = (float) (exclusive ? before : *total);
    }
}

static void
sum_integers (int64_t *values, int64_t n, uint64_t *total, bool exclusive)
{
  for (int64_t i = 0; i < n; i++)
    {
      uint64_t before = *total;

      *total += (uint64_t) values[i];
      values[i] = (int64_t) (exclusive ? before : *total);
    }
}

static bool
sum_lane (const GgeStep *step, const GgeLane *lane, GgeWorker *worker)
{
  const GgeCumsumParams *params = step->params;
  const GgeView *x = gge_step_input (step, 0);
  int64_t direction = params->reverse ? -1 : 1;
  uint64_t integer_total = 0;
  double real_total = 0;

  for (int64_t done = 0; done < lane->length; done += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, lane->length - done);
      int64_t first = params->reverse ? lane->length - 1 - done : done;
      int64_t from = lane->offsets[0] + first * lane->strides[0];
      int64_t to = lane->offsets[1] + first * lane->strides[1];
      int64_t integers[GGE_BLOCK];
      float reals[GGE_BLOCK];

      if (gge_lane_should_stop (worker, done))
        return false;

      if (gge_type_is_real (x->type))
        {
          gge_load_f32 (x, from, direction * lane->strides[0], n, reals);
          sum_reals (reals, n, &real_total, params->exclusive);
          gge_store_f32 (&step->out, to, direction * lane->strides[1], n, reals);
        }
      else
        {
          gge_load_i64 (x, from, direction * lane->strides[0], n, integers);
          sum_integers (integers, n, &integer_total, params->exclusive);
          gge_store_i64 (&step->out, to, direction * lane->strides[1], n, integers);
        }
    }
  return true;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeView *views[] = { gge_step_input (step, 0), &step->out, NULL };
  const GgeCumsumParams *params = step->params;

  step->data = gge_step_alloc (step, sizeof (GgeLanes), error);
  if (!step->data)
    return false;

  gge_lanes_add_stage (step, views, params->axis, sum_lane);
  return true;
}

const GgeOp gge_op_cumsum = {
  .name = "cumsum",
  .params_size = sizeof (GgeCumsumParams),
  .needs = { GGE_NEED_F32 },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
