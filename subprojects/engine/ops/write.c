/* Writes a value into state, at a position along one axis that is known only in the run. */
#include "ops/registry.h"
#include "ops/transfer.h"

#include <inttypes.h>

enum
{
  STATE,
  VALUE,
  POSITION
};

typedef struct
{
  GgeTransfer store;
  GgeTransfer save; /* only if the operands go through step->shared */
} Write;

/* What step->shared holds then. */
typedef struct
{
  int64_t position;
  _Alignas(GGE_CACHE_LINE) char value[];
} Saved;

static bool
write_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *state = node->inputs[STATE];
  const GgeNode *value = node->inputs[VALUE];
  const GgeNode *position = node->inputs[POSITION];
  GgeShape window = state->shape;
  int *axis = node->params;

  if (state->op != &gge_op_state && state->op != &gge_op_write)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          "only state, or the result of a write, can be written to");
  if (position->type != GGE_TYPE_I32 && position->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, "the position must be I32 or I64");
  if (position->shape.rank != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "the position must have the shape []");
  if (value->type != state->type && gge_type_combine (value->type, state->type) != GGE_TYPE_F32)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, "the value must be cast to %s first",
                          gge_types[state->type].name);
  if (!gge_node_resolve_axis (node, window.rank, axis, error))
    return false;

  if (value->shape.rank == window.rank)
    window.dims[*axis] = GGE_MIN (value->shape.dims[*axis], window.dims[*axis]);
  if (!gge_shape_equal (&value->shape, &window))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          "the value must have the shape of the state, or less of it along axis %d",
                          *axis);
  if (gge_type_is_quantized (state->type) && *axis == state->block_axis)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          "quantized state cannot be written along its last axis");

  node->type = state->type;
  node->shape = state->shape;
  return gge_transfer_check (node, state->type, value, error);
}

/* Every tile checks the position, so a wrong one leaves all of the state as it was. */
static void
store (const GgeStep *step, int64_t tile, void *value, int64_t position, GgeWorker *worker)
{
  const Write *write = step->data;
  int axis = *(const int *) step->params;
  int64_t length = gge_step_input (step, VALUE)->shape.dims[axis];

  if (position < 0 || position > step->out.shape.dims[axis] - length)
    gge_worker_fail (worker, GGE_ERROR_RANGE,
                     "write: position %" PRId64 " with length %" PRId64
                     " is out of range for axis %d of %s",
                     position, length, axis, GGE_SHAPE_TEXT (&step->out.shape));
  else if (length > 0)
    gge_transfer_run (&write->store, tile,
                      gge_view_at (&step->out, position * step->out.strides[axis]), value);
}

static void
run_store (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  store (step, tile, gge_step_input (step, VALUE)->data,
         gge_view_get_index (gge_step_input (step, POSITION)), worker);
}

static void
run_save (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Write *write = step->data;
  Saved *saved = step->shared;

  if (tile == 0)
    saved->position = gge_view_get_index (gge_step_input (step, POSITION));
  gge_transfer_run (&write->save, tile, saved->value, gge_step_input (step, VALUE)->data);
}

static void
run_store_saved (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  Saved *saved = step->shared;

  store (step, tile, saved->value, saved->position, worker);
}

/* Whether @operand could be a view of the memory that is written, as when a cache is shifted. */
static bool
may_alias (const GgeStep *operand, const GgeView *state)
{
  if (operand->out.type != state->type)
    return false;

  while (operand->op->view)
    operand = operand->inputs[0];
  return operand->op == &gge_op_state || operand->op == &gge_op_write ||
         operand->op == &gge_op_select;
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
  const GgeView *value = gge_step_input (step, VALUE);
  int64_t count = gge_shape_count (&value->shape);
  GgeView window = get_window (step);
  Write *write = step->data = gge_step_alloc (step, sizeof *write, error);

  if (!write)
    return false;

  if (count > 0 &&
      (may_alias (step->inputs[VALUE], &window) || may_alias (step->inputs[POSITION], &window)))
    {
      GgeView saved = window;

      gge_view_set_dense (&saved);
      gge_transfer_init (&write->save, &saved, value);
      gge_transfer_init (&write->store, &window, &saved);
      step->shared_size = sizeof (Saved) + (size_t) gge_type_bytes (saved.type, count);
      gge_step_add_stage (step, run_save, write->save.n_tiles);
      gge_step_add_stage (step, run_store_saved, write->store.n_tiles);
      return true;
    }

  gge_transfer_init (&write->store, &window, value);
  gge_step_add_stage (step, run_store, GGE_MAX (write->store.n_tiles, 1));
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
