/* The matrix product, as NumPy's matmul defines it. */
#include "base/i18n.h"
#include "ops/matmul/matmul-private.h"
#include "ops/registry.h"

#include <inttypes.h>

static GgeShape
get_batch_shape (const GgeShape *shape)
{
  GgeShape batch = *shape;

  batch.rank = GGE_MAX (shape->rank - 2, 0);
  return batch;
}

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeShape *a = &node->inputs[0]->shape;
  const GgeShape *b = &node->inputs[1]->shape;
  GgeShape a_batch = get_batch_shape (a);
  GgeShape b_batch = get_batch_shape (b);
  GgeShape *result = &node->shape;

  node->type = gge_type_combine (node->inputs[0]->type, node->inputs[1]->type);
  if (node->type == GGE_TYPE_INVALID)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the types do not match; cast one operand"));
  if (a->rank == 0 || b->rank == 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("an operand is a scalar"));
  if (a->dims[a->rank - 1] != b->dims[b_batch.rank])
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the inner dimensions, %" PRId64 " and %" PRId64 ", differ"),
                          a->dims[a->rank - 1], b->dims[b_batch.rank]);
  if (!gge_shape_broadcast (&a_batch, &b_batch, result))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the batch dimensions do not broadcast"));

  if (a->rank > 1)
    result->dims[result->rank++] = a->dims[a->rank - 2];
  if (b->rank > 1)
    result->dims[result->rank++] = b->dims[b->rank - 1];
  return true;
}

static double
cost (const GgeStep *step)
{
  GgeMatmulTiling tiling;

  if (gge_shape_count (&step->out.shape) == 0)
    return 0;
  if (!gge_type_is_real (step->out.type))
    return gge_matmul_get_integer_cost (step);

  gge_matmul_tiling_init (&tiling, step);
  return tiling.cost_ns;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  return gge_type_is_real (step->out.type) ? gge_matmul_prepare_real (step, error)
                                           : gge_matmul_prepare_integer (step, error);
}

const GgeOp gge_op_matmul = {
  .name = "matmul",
  .flags = GGE_OP_F32_RESULT | GGE_OP_EPILOGUE,
  .needs = { GGE_ACCEPT_UNALIGNED, GGE_ACCEPT_UNALIGNED },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
