/* Copy and cast, which differ only in the type of their result. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/transfer.h"

static bool
infer_as (GgeNode *node, GgeType type, GgeError *error)
{
  node->type = type;
  node->shape = node->inputs[0]->shape;
  return gge_transfer_check (node, type, node->inputs[0], error);
}

static bool
copy_infer (GgeNode *node, GgeError *error)
{
  return infer_as (node, node->inputs[0]->type, error);
}

static bool
cast_infer (GgeNode *node, GgeError *error)
{
  GgeType type = *(const GgeType *) node->params;

  if (type <= GGE_TYPE_INVALID || type >= GGE_N_TYPES)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("%d is not a data type"), (int) type);
  return infer_as (node, type, error);
}

static void
run_copy (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  gge_transfer_run (step->data, tile, step->out.data, gge_step_input (step, 0)->data);
}

static double
copy_cost (const GgeStep *step)
{
  return gge_transfer_get_cost (&step->out, gge_step_input (step, 0));
}

static bool
copy_prepare (GgeStep *step, GgeError *error)
{
  const GgeView *in = gge_step_input (step, 0);
  GgeTransfer *transfer;

  /* The plan makes copies of its own, for outputs, which no shape rule has seen. */
  if (in->type == step->out.type && gge_type_is_quantized (in->type) &&
      (!gge_view_has_rows (in) || in->shape.dims[in->shape.rank - 1] == 1))
    return gge_error_set (error, GGE_ERROR_TYPE,
                          _ ("A transposed %s tensor %s cannot be stored; cast it to F32 first"),
                          gge_types[in->type].name, GGE_SHAPE_TEXT (&in->shape));

  transfer = step->data = gge_step_alloc (step, sizeof *transfer, error);
  if (!transfer)
    return false;

  gge_transfer_init (transfer, &step->out, in);
  gge_step_add_stage (step, run_copy, transfer->n_tiles);
  return true;
}

const GgeOp gge_op_copy = {
  .name = "copy",
  .needs = { GGE_ACCEPT_UNALIGNED },
  .infer = copy_infer,
  .cost = copy_cost,
  .prepare = copy_prepare,
};

const GgeOp gge_op_cast = {
  .name = "cast",
  .params_size = sizeof (GgeType),
  .needs = { GGE_ACCEPT_UNALIGNED },
  .infer = cast_infer,
  .cost = copy_cost,
  .prepare = copy_prepare,
};
