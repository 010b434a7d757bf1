/* Linear quantization to bytes and back, with one scale and one zero point. Each gives what the
 * elementwise operators and a cast would, in one pass. */
#include "base/i18n.h"
#include "kernels/kernels.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"

#define STEP_NS 15.0
#define ELEMENT_NS 0.15

/* What the epilogue takes at a time, while it is in the cache. */
#define PIECE_LENGTH 4096

static bool
infer (GgeNode *node, GgeError *error)
{
  GgeType type = node->inputs[0]->type, byte_type = node->inputs[2]->type;
  bool quantizes = node->op == &gge_op_quantize;

  node->type = quantizes ? byte_type : GGE_TYPE_F32;
  node->shape = node->inputs[0]->shape;
  if (!gge_type_is_real (node->inputs[1]->type) ||
      (byte_type != GGE_TYPE_U8 && byte_type != GGE_TYPE_I8))
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the scale must be a float, and the zero point U8 or I8"));
  if (quantizes ? !gge_type_is_real (type) : type != byte_type)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the values have the wrong type"));
  if (node->inputs[1]->shape.rank > 0 || node->inputs[2]->shape.rank > 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the scale and the zero point must be scalars"));
  return true;
}

static GgeByteScale
get_scale (const GgeStep *step)
{
  const GgeView *zero = gge_step_input (step, 2);
  bool is_signed = zero->type == GGE_TYPE_I8;

  return (GgeByteScale){ *(const float *) gge_step_input (step, 1)->data,
                         is_signed ? *(const int8_t *) zero->data : *(const uint8_t *) zero->data,
                         is_signed };
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeTiling *tiling = step->data;
  int64_t end = gge_tiling_get_end (tiling, tile);
  GgeByteScale scale = get_scale (step);

  for (int64_t first = tile * tiling->length; first < end; first += PIECE_LENGTH)
    {
      const void *in = gge_view_at (gge_step_input (step, 0), first);
      void *out = gge_view_at (&step->out, first);
      int64_t n = GGE_MIN (PIECE_LENGTH, end - first);

      if (step->op == &gge_op_quantize)
        gge_kernels.integer.quantize (out, in, n, &scale);
      else
        gge_kernels.integer.dequantize (out, in, n, &scale);
      gge_epilogue_apply (step, first, 1, n, n);
    }
}

static double
cost (const GgeStep *step)
{
  return STEP_NS +
         (ELEMENT_NS + gge_epilogue_get_cost (step)) * (double) gge_shape_count (&step->out.shape);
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

const GgeOp gge_op_dequantize = {
  .name = "dequantize",
  .flags = GGE_OP_EPILOGUE,
  .needs = { GGE_NEED_DENSE, GGE_NEED_F32 },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
