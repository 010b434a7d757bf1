/* take_along_axis and scatter: each index stands for a position along one axis, and its own
 * position gives the others. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"
#include "ops/support/lanes.h"
#include "ops/support/transfer.h"

#include <math.h>
#include <string.h>

#define TAKE_NS 8.0
#define UPDATE_NS 30.0

static bool
check_indices (GgeNode *node, int *axis, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  const GgeNode *indices = node->inputs[1];

  if (!gge_type_is_integer (indices->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the indices must be integers"));
  if (gge_type_is_quantized (x->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("cast a quantized tensor first"));
  if (!gge_node_resolve_axis (node, x->shape.rank, axis, error))
    return false;
  if (indices->shape.rank != x->shape.rank)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the indices must have the tensor's rank"));
  for (int i = 0; i < x->shape.rank; i++)
    if (i != *axis && indices->shape.dims[i] > x->shape.dims[i])
      return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                            _ ("the indices are longer than the tensor on axis %d"), i);

  node->type = x->type;
  return true;
}

typedef struct
{
  GgeTiling tiling;
  GgeLayout starts, indices;
} Take;

static bool
take_infer (GgeNode *node, GgeError *error)
{
  node->shape = node->inputs[1]->shape;
  return check_indices (node, node->params, error);
}

static double
take_cost (const GgeStep *step)
{
  const GgeView *table = gge_step_input (step, 0);
  bool is_cached = gge_type_bytes (table->type, gge_shape_count (&table->shape)) < 1 << 20;

  return (is_cached ? TAKE_NS : 4 * TAKE_NS) * (double) gge_shape_count (&step->out.shape);
}

GGE_INLINE void
pick (char *out,
      const char *table,
      GgeCursor *starts,
      const int64_t *offsets,
      int64_t n,
      int64_t size)
{
  for (int64_t i = 0; i < n; i++, gge_cursor_advance (starts, 1))
    memcpy (out + i * size, table + (starts->offset + offsets[i]) * size, size);
}

static void
run_take (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Take *take = step->data;
  const GgeView *table = gge_step_input (step, 0);
  int64_t position = tile * take->tiling.length;
  int64_t end = gge_tiling_get_end (&take->tiling, tile);
  GgeCursor starts, indices;

  gge_cursor_init (&starts, &take->starts, position);
  gge_cursor_init (&indices, &take->indices, position);
  for (; position < end; position += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, end - position);
      int64_t offsets[GGE_BLOCK];

      gge_cursor_gather (&indices, gge_step_input (step, 1), GGE_TYPE_I64, n, offsets);
      if (!gge_resolve_indices (step, table, *(const int *) step->params, offsets, n, worker))
        return;
      GGE_WITH_ELEMENT_SIZE (table->type, pick, gge_view_at (&step->out, position), table->data,
                             &starts, offsets, n);
    }
}

static bool
take_prepare (GgeStep *step, GgeError *error)
{
  Take *take = step->data = gge_step_alloc (step, sizeof *take, error);
  GgeView starts = *gge_step_input (step, 0);

  if (!take)
    return false;

  starts.shape = step->out.shape;
  starts.strides[*(const int *) step->params] = 0;
  gge_layout_init (&take->starts, &starts, 0, starts.shape.rank);
  gge_layout_init (&take->indices, gge_step_input (step, 1), 0, starts.shape.rank);
  gge_tiling_add_stage (&take->tiling, step, run_take);
  return true;
}

const GgeOp gge_op_take_along_axis = {
  .name = "take_along_axis",
  .params_size = sizeof (int),
  .infer = take_infer,
  .cost = take_cost,
  .prepare = take_prepare,
};

/* Updates can only meet within a lane, and one thread takes those in order. */
typedef struct
{
  GgeLanes lanes;
  GgeTransfer copy;
} Scatter;

static bool
scatter_infer (GgeNode *node, GgeError *error)
{
  GgeScatterParams *params = node->params;

  if (params->mode < GGE_SCATTER_REPLACE || params->mode > GGE_SCATTER_MIN)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("%d is not a mode"),
                          (int) params->mode);
  if (!check_indices (node, &params->axis, error))
    return false;
  if (node->inputs[2]->type != node->type)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the updates must have the tensor's type"));
  if (!gge_shape_equal (&node->inputs[1]->shape, &node->inputs[2]->shape))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the updates must have the indices' shape"));

  node->shape = node->inputs[0]->shape;
  return true;
}

static double
scatter_cost (const GgeStep *step)
{
  return gge_transfer_get_cost (&step->out, gge_step_input (step, 0)) +
         UPDATE_NS * (double) gge_shape_count (&gge_step_input (step, 1)->shape);
}

static void
update_real (const GgeView *out,
             int64_t to,
             const GgeView *updates,
             int64_t from,
             GgeScatterMode mode)
{
  float value, update;

  gge_load_f32 (out, to, 1, 1, &value);
  gge_load_f32 (updates, from, 1, 1, &update);
  if (mode == GGE_SCATTER_ADD)
    value += update;
  else if (mode == GGE_SCATTER_MULTIPLY)
    value *= update;
  else if (isnan (update) || (mode == GGE_SCATTER_MAX ? update > value : update < value))
    value = update;
  gge_store_f32 (out, to, 1, 1, &value);
}

static void
update_integer (const GgeView *out,
                int64_t to,
                const GgeView *updates,
                int64_t from,
                GgeScatterMode mode)
{
  int64_t value, update;
  bool is_greater;

  gge_load_i64 (out, to, 1, 1, &value);
  gge_load_i64 (updates, from, 1, 1, &update);
  is_greater = out->type == GGE_TYPE_U64 ? (uint64_t) update > (uint64_t) value : update > value;
  if (mode == GGE_SCATTER_ADD)
    value = (int64_t) ((uint64_t) value + (uint64_t) update);
  else if (mode == GGE_SCATTER_MULTIPLY)
    value = (int64_t) ((uint64_t) value * (uint64_t) update);
  else if (is_greater == (mode == GGE_SCATTER_MAX))
    value = update;
  gge_store_i64 (out, to, 1, 1, &value);
}

static bool
scatter_lane (const GgeStep *step, const GgeLane *lane, GgeWorker *worker)
{
  const GgeScatterParams *params = step->params;
  const GgeView *updates = gge_step_input (step, 2);
  const GgeView *out = &step->out;

  for (int64_t first = 0; first < lane->length; first += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, lane->length - first);
      int64_t offsets[GGE_BLOCK];

      gge_load_i64 (gge_step_input (step, 1), lane->offsets[0] + first * lane->strides[0],
                    lane->strides[0], n, offsets);
      if (gge_lane_should_stop (worker, first) ||
          !gge_resolve_indices (step, out, params->axis, offsets, n, worker))
        return false;

      for (int64_t i = 0; i < n; i++)
        {
          int64_t from = lane->offsets[1] + (first + i) * lane->strides[1];
          int64_t to = lane->offsets[2] + offsets[i];

          if (params->mode == GGE_SCATTER_REPLACE)
            GGE_WITH_ELEMENT_SIZE (out->type, memcpy, gge_view_at (out, to),
                                   gge_view_at (updates, from));
          else if (gge_type_is_real (out->type))
            update_real (out, to, updates, from, params->mode);
          else
            update_integer (out, to, updates, from, params->mode);
        }
    }
  return true;
}

static void
run_copy (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Scatter *scatter = step->data;

  gge_transfer_run (&scatter->copy, tile, step->out.data, gge_step_input (step, 0)->data);
}

static bool
scatter_prepare (GgeStep *step, GgeError *error)
{
  Scatter *scatter = step->data = gge_step_alloc (step, sizeof *scatter, error);
  const GgeView *views[] = { gge_step_input (step, 1), gge_step_input (step, 2), &step->out, NULL };
  const GgeScatterParams *params = step->params;

  if (!scatter)
    return false;

  gge_transfer_init (&scatter->copy, &step->out, gge_step_input (step, 0));
  gge_step_add_stage (step, run_copy, scatter->copy.n_tiles);
  gge_lanes_add_stage (step, views, params->axis, scatter_lane);
  return true;
}

const GgeOp gge_op_scatter = {
  .name = "scatter",
  .params_size = sizeof (GgeScatterParams),
  .infer = scatter_infer,
  .cost = scatter_cost,
  .prepare = scatter_prepare,
};
