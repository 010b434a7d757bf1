/* Select has a shape rule and no kernel: the plan guards each branch, and has the chosen one
 * write straight into the result. */
#include "ops/registry.h"

#include "base/i18n.h"

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeNode *index = node->inputs[0];
  const GgeNode *first;

  if (node->n_inputs < 2)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("there must be at least one branch"));
  if (index->type != GGE_TYPE_I32 && index->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the index must be I32 or I64"));
  if (index->shape.rank != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the index must have shape []"));
  if (index->op != &gge_op_input && index->op != &gge_op_constant)
    return gge_node_fail (
        node, error, GGE_ERROR_ARGUMENT,
        _ ("the index must be an input or a constant, as it is read before the run"));

  first = node->inputs[1];
  for (int i = 1; i < node->n_inputs; i++)
    {
      const GgeNode *branch = node->inputs[i];

      if (branch->type != first->type)
        return gge_node_fail (node, error, GGE_ERROR_TYPE,
                              _ ("branch %d is %s, but branch 0 is %s"), i - 1,
                              gge_types[branch->type].name, gge_types[first->type].name);
      if (!gge_shape_equal (&branch->shape, &first->shape))
        return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                              _ ("branch %d has shape %s, but branch 0 has %s"), i - 1,
                              GGE_SHAPE_TEXT (&branch->shape), GGE_SHAPE_TEXT (&first->shape));
    }

  node->type = first->type;
  node->shape = first->shape;
  return true;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  return true;
}

static double
cost (const GgeStep *step)
{
  return 0;
}

const GgeOp gge_op_select = {
  .name = "select",
  .flags = GGE_OP_OPAQUE,
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
