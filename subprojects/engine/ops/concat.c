#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"
#include "ops/support/transfer.h"

typedef struct
{
  int64_t end_tile; /* of this part and all before it */
  int64_t offset;   /* in the result */
  GgeTransfer transfer;
} Part;

/* Quantized parts of one type are joined as they are, which keeps merged weights small. */
static bool
keeps_blocks (const GgeNode *node)
{
  for (int i = 0; i < node->n_inputs; i++)
    {
      const GgeNode *part = node->inputs[i];

      if (part->type != node->inputs[0]->type || part->block_axis != part->shape.rank - 1)
        return false;
    }
  return gge_type_is_quantized (node->inputs[0]->type);
}

static bool
concat_infer (GgeNode *node, GgeError *error)
{
  int *axis = node->params;
  int64_t total = 0;

  if (node->n_inputs == 0)
    return gge_error_set (error, GGE_ERROR_ARGUMENT,
                          _ ("concat: there must be at least one tensor"));

  node->shape = node->inputs[0]->shape;
  if (!gge_node_resolve_axis (node, node->shape.rank, axis, error))
    return false;

  for (int i = 0; i < node->n_inputs; i++)
    {
      const GgeShape *shape = &node->inputs[i]->shape;

      if (shape->rank == node->shape.rank)
        node->shape.dims[*axis] = shape->dims[*axis];
      if (!gge_shape_equal (shape, &node->shape))
        return gge_node_fail (
            node, error, GGE_ERROR_SHAPE,
            _ ("tensor %d, of shape %s, differs from the first in more than axis %d"), i,
            GGE_SHAPE_TEXT (shape), *axis);
      if (__builtin_add_overflow (total, shape->dims[*axis], &total))
        return gge_node_fail (node, error, GGE_ERROR_LIMIT, _ ("the result has too many elements"));
    }
  node->shape.dims[*axis] = total;

  node->type = node->inputs[0]->type;
  return keeps_blocks (node) || gge_node_infer_common_type (node, 0, error);
}

static void
run_concat (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Part *parts = step->data;
  const Part *part;
  int low = 0;

  for (int high = step->n_inputs - 1; low < high;)
    {
      int middle = low + (high - low) / 2;

      if (tile < parts[middle].end_tile)
        high = middle;
      else
        low = middle + 1;
    }

  part = &parts[low];
  gge_transfer_run (&part->transfer, tile - (part->end_tile - part->transfer.n_tiles),
                    gge_view_at (&step->out, part->offset), gge_step_input (step, low)->data);
}

static void
init_transfer (GgeTransfer *transfer, const GgeStep *step, int index)
{
  const GgeView *part = gge_step_input (step, index);
  GgeView window = step->out;

  window.shape = part->shape;
  gge_transfer_init (transfer, &window, part);
}

static double
concat_cost (const GgeStep *step)
{
  double cost = 0;

  for (int i = 0; i < step->n_inputs; i++)
    {
      GgeTransfer transfer;

      init_transfer (&transfer, step, i);
      cost += transfer.cost;
    }
  return cost;
}

static bool
concat_prepare (GgeStep *step, GgeError *error)
{
  int axis = *(const int *) step->params;
  Part *parts = step->data = gge_step_alloc (step, step->n_inputs * sizeof *parts, error);
  int64_t n_tiles = 0;
  int64_t offset = 0;

  if (!parts)
    return false;

  for (int i = 0; i < step->n_inputs; i++)
    {
      init_transfer (&parts[i].transfer, step, i);
      n_tiles += parts[i].transfer.n_tiles;
      parts[i].end_tile = n_tiles;
      parts[i].offset = offset;
      offset += gge_step_input (step, i)->shape.dims[axis] * step->out.strides[axis];
    }
  gge_step_add_stage (step, run_concat, n_tiles);
  return true;
}

const GgeOp gge_op_concat = {
  .name = "concat",
  .params_size = sizeof (int),
  .infer = concat_infer,
  .cost = concat_cost,
  .prepare = concat_prepare,
};
