/* Writes a value into state, at a position along one axis that is known only in the run. The plan
 * sees to it that no operand is a view of the memory being written. */
#include "base/i18n.h"
#include "base/macros.h"
#include "ops/registry.h"
#include "ops/support/transfer.h"

#include <inttypes.h>

enum
{
  STATE,
  VALUE,
  POSITION
};

static bool
write_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *state = node->inputs[STATE];
  const GgeNode *value = node->inputs[VALUE];
  const GgeNode *position = node->inputs[POSITION];
  GgeShape window = state->shape;
  int *axis = node->params;

  if (state->op != &gge_op_state && !(state->op->flags & GGE_OP_WRITES_STATE))
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("only state, or the result of a write, can be written to"));
  if (position->type != GGE_TYPE_I32 && position->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the position must be I32 or I64"));
  if (position->shape.rank != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the position must have the shape []"));
  if (value->type != state->type && gge_type_combine (value->type, state->type) != GGE_TYPE_F32)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the value must be cast to %s first"),
                          gge_types[state->type].name);
  if (!gge_node_resolve_axis (node, window.rank, axis, error))
    return false;

  if (value->shape.rank == window.rank)
    window.dims[*axis] = GGE_MIN (value->shape.dims[*axis], window.dims[*axis]);
  if (!gge_shape_equal (&value->shape, &window))
    return gge_node_fail (
        node, error, GGE_ERROR_SHAPE,
        _ ("the value must have the shape of the state, or less of it along axis %d"), *axis);
  if (gge_type_is_quantized (state->type) && *axis == state->block_axis)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("quantized state cannot be written along its last axis"));

  node->type = state->type;
  node->shape = state->shape;
  return gge_transfer_check (node, state->type, value, error);
}

/* Every tile checks the position, so a wrong one leaves all of the state as it was. */
static void
run_write (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeView *value = gge_step_input (step, VALUE);
  int64_t position = gge_view_get_index (gge_step_input (step, POSITION));
  int axis = *(const int *) step->params;
  int64_t length = value->shape.dims[axis];

  if (position < 0 || position > step->out.shape.dims[axis] - length)
    gge_worker_fail (
        worker, GGE_ERROR_RANGE,
        _ ("write: position %" PRId64 " with length %" PRId64 " is out of range for axis %d of %s"),
        position, length, axis, GGE_SHAPE_TEXT (&step->out.shape));
  else if (length > 0)
    gge_transfer_run (step->data, tile,
                      gge_view_at (&step->out, position * step->out.strides[axis]), value->data);
}

static GgeView
get_window (const GgeStep *step)
{
  GgeView window = step->out;

  window.shape = gge_step_input (step, VALUE)->shape;
  return window;
}

static double
write_cost (const GgeStep *step)
{
  GgeView window = get_window (step);

  return gge_transfer_get_cost (&window, gge_step_input (step, VALUE));
}

static bool
write_prepare (GgeStep *step, GgeError *error)
{
  GgeView window = get_window (step);
  GgeTransfer *transfer = step->data = gge_step_alloc (step, sizeof *transfer, error);

  if (!transfer)
    return false;

  gge_transfer_init (transfer, &window, gge_step_input (step, VALUE));
  gge_step_add_stage (step, run_write, GGE_MAX (transfer->n_tiles, 1));
  return true;
}

const GgeOp gge_op_write = {
  .name = "write",
  .params_size = sizeof (int),
  .flags = GGE_OP_WRITES_STATE | GGE_OP_OPAQUE,
  .infer = write_infer,
  .cost = write_cost,
  .prepare = write_prepare,
};

/* A write that may go round the end of the axis moves one position at a time. */
typedef struct
{
  GgeTransfer row;
  int64_t n_items; /* the tiles of @row, for each position */
  int64_t tile_items;
} Ring;

static void
run_write_ring (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Ring *ring = step->data;
  const GgeView *value = gge_step_input (step, VALUE);
  int64_t position = gge_view_get_index (gge_step_input (step, POSITION));
  int axis = *(const int *) step->params;
  int64_t n_rows = step->out.shape.dims[axis];
  int64_t end = GGE_MIN ((tile + 1) * ring->tile_items, ring->n_items);

  if (position < 0)
    {
      gge_worker_fail (worker, GGE_ERROR_RANGE, _ ("write_ring: position %" PRId64 " is negative"),
                       position);
      return;
    }

  for (int64_t i = tile * ring->tile_items; i < end; i++)
    {
      int64_t row = i / ring->row.n_tiles;

      gge_transfer_run (
          &ring->row, i % ring->row.n_tiles,
          gge_view_at (&step->out, (position % n_rows + row) % n_rows * step->out.strides[axis]),
          gge_view_at (value, row * value->strides[axis]));
    }
}

static bool
write_ring_prepare (GgeStep *step, GgeError *error)
{
  GgeView to = step->out, from = *gge_step_input (step, VALUE);
  Ring *ring = step->data = gge_step_alloc (step, sizeof *ring, error);
  int axis = *(const int *) step->params;
  int64_t length = from.shape.dims[axis];

  if (!ring)
    return false;

  to.shape.dims[axis] = from.shape.dims[axis] = 1;
  gge_transfer_init (&ring->row, &to, &from);
  ring->n_items = length * ring->row.n_tiles;
  ring->tile_items = gge_tile_length (ring->n_items, ring->row.cost / (double) ring->row.n_tiles);
  gge_step_add_stage (step, run_write_ring,
                      GGE_MAX (gge_div_ceil (ring->n_items, ring->tile_items), 1));
  return true;
}

static bool
write_ring_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *value = node->inputs[VALUE];

  if (!write_infer (node, error))
    return false;
  return !gge_type_is_quantized (value->type) || value->block_axis != *(int *) node->params ||
         gge_node_fail (node, error, GGE_ERROR_TYPE,
                        _ ("the value's blocks run along the axis; cast it first"));
}

const GgeOp gge_op_write_ring = {
  .name = "write_ring",
  .params_size = sizeof (int),
  .flags = GGE_OP_WRITES_STATE | GGE_OP_OPAQUE,
  .infer = write_ring_infer,
  .cost = write_cost,
  .prepare = write_ring_prepare,
};
