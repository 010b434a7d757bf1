/* Linear quantization to bytes, with one scale and one zero point. It gives what dividing, rounding,
 * adding and casting would, in one pass. */
#include "kernels/kernels.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"

#define STEP_NS 15.0
#define ELEMENT_NS 0.15

static bool
infer (GgeNode *node, GgeError *error)
{
  node->type = node->inputs[2]->type;
  node->shape = node->inputs[0]->shape;
  if (!gge_type_is_real (node->inputs[0]->type) || !gge_type_is_real (node->inputs[1]->type) ||
      (node->type != GGE_TYPE_U8 && node->type != GGE_TYPE_I8))
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          "the values and the scale must be floats, and the zero point U8 or I8");
  if (node->inputs[1]->shape.rank > 0 || node->inputs[2]->shape.rank > 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          "the scale and the zero point must be scalars");
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeTiling *tiling = step->data;
  const void *zero = gge_step_input (step, 2)->data;
  int64_t first = tile * tiling->length;
  GgeByteScale scale = { .scale = *(const float *) gge_step_input (step, 1)->data,
                         .is_signed = step->out.type == GGE_TYPE_I8 };

  scale.zero = scale.is_signed ? *(const int8_t *) zero : *(const uint8_t *) zero;
  gge_kernels.integer.quantize (gge_view_at (&step->out, first),
                                gge_view_at (gge_step_input (step, 0), first),
                                gge_tiling_get_end (tiling, tile) - first, &scale);
}

static double
cost (const GgeStep *step)
{
  return STEP_NS + ELEMENT_NS * (double) gge_shape_count (&step->out.shape);
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  step->data = gge_step_alloc (step, sizeof (GgeTiling), error);
  if (!step->data)
    return false;

  gge_tiling_add_stage (step->data, step, run_tile);
  return true;
}

const GgeOp gge_op_quantize = {
  .name = "quantize",
  .needs = { GGE_NEED_F32 | GGE_NEED_DENSE, GGE_NEED_F32 },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
