/* NumPy's take. An item is what one index selects: everything inside the axis. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"
#include "ops/support/lanes.h"

#include <string.h>

/* Dropping a row's pages, and faulting them in again for the next. */
#define EVICT_NS 10000.0

/* A large lazy table stays in its file if a run takes only a small share of it. A smaller one is
 * loaded, which makes runs independent of the file. */
#define MAX_LOADED_SIZE ((size_t) 64 << 20)
#define MAX_READ_SHARE 8
#define READ_NS 2000.0

typedef struct
{
  GgeTiling tiling;
  GgeLayout outer, indices, item;
  int64_t n_indices;
  int64_t item_size;
  bool may_evict;
  bool reads_file;
} Take;

static bool
take_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  const GgeNode *indices = node->inputs[1];
  GgeShape *shape = &node->shape;
  int *axis = node->params;

  if (!gge_type_is_integer (indices->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the indices must be integers"));
  if (!gge_node_resolve_axis (node, x->shape.rank, axis, error))
    return false;
  if (x->shape.rank - 1 + indices->shape.rank > GGE_MAX_RANK)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the result would have more than %d axes"), GGE_MAX_RANK);

  node->type = gge_type_is_quantized (x->type) ? GGE_TYPE_F32 : x->type;
  shape->rank = 0;
  for (int i = 0; i < x->shape.rank; i++)
    if (i != *axis)
      shape->dims[shape->rank++] = x->shape.dims[i];
    else
      for (int j = 0; j < indices->shape.rank; j++)
        shape->dims[shape->rank++] = indices->shape.dims[j];
  return true;
}

/* Copies @n elements of the item at @offset, from its element @first on, to @position. */
static inline void
copy_item (const GgeStep *step, int64_t offset, int64_t first, int64_t n, int64_t position)
{
  const Take *take = step->data;
  const GgeView *table = gge_step_input (step, 0);
  GgeCursor cursor;

  gge_cursor_init (&cursor, &take->item, first);
  cursor.offset += offset;
  gge_cursor_gather (&cursor, table, step->out.type, n, gge_view_at (&step->out, position));

  /* An embedding that is also packed as the output layer should not be resident twice. */
  if (take->may_evict &&
      atomic_load_explicit (&step->inputs[0]->constant->packed, memory_order_relaxed))
    gge_buffer_evict (step->inputs[0]->constant, gge_view_at (table, offset + first),
                      (size_t) gge_type_bytes (table->type, n));
}

/* The same from the file of a lazy table. */
static bool
read_item (const GgeStep *step, int64_t first, int64_t n, int64_t position, GgeWorker *worker)
{
  GgeType type = gge_step_input (step, 0)->type;
  GgeExtent extent = gge_type_get_extent (type, first, first + n);
  int64_t n_before = extent.start / gge_types[type].block_size * gge_types[type].block_length;

  if (gge_worker_should_stop (worker) ||
      !gge_step_read_input (step, extent.start, extent.size, worker->scratch, worker))
    return false;
  gge_convert (&(GgeRun){ step->out.data, step->out.type, position, 1 },
               &(GgeRun){ worker->scratch, type, first - n_before, 1 }, n);
  return true;
}

GGE_INLINE void
pick (char *out, const char *table, const int64_t *offsets, int64_t n, int64_t size)
{
  for (int64_t i = 0; i < n; i++)
    memcpy (out + i * size, table + offsets[i] * size, size);
}

/* Items of one element get a loop so short that their cache misses overlap. */
static void
copy_elements (const GgeStep *step,
               int64_t base,
               const int64_t *offsets,
               int64_t n,
               int64_t position)
{
  const char *table = gge_view_at (gge_step_input (step, 0), base);
  char *out = gge_view_at (&step->out, position);

  GGE_WITH_ELEMENT_SIZE (step->out.type, pick, out, table, offsets, n);
}

static void
run_take (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Take *take = step->data;
  int64_t position = tile * take->tiling.length;
  int64_t end = gge_tiling_get_end (&take->tiling, tile);
  int64_t item = position / take->item_size;
  int64_t end_item = gge_div_ceil (end, take->item_size);
  int64_t first = position % take->item_size;
  int64_t index = item % take->n_indices;
  GgeCursor outer, indices;

  gge_cursor_init (&outer, &take->outer, item / take->n_indices);
  gge_cursor_init (&indices, &take->indices, index);
  while (item < end_item)
    {
      int64_t n_items = GGE_MIN (GGE_BLOCK, GGE_MIN (end_item - item, take->n_indices - index));
      int64_t offsets[GGE_BLOCK];

      gge_cursor_gather (&indices, gge_step_input (step, 1), GGE_TYPE_I64, n_items, offsets);
      if (!gge_resolve_indices (step, gge_step_input (step, 0), *(const int *) step->params,
                                offsets, n_items, worker))
        return;

      if (take->item_size == 1 && gge_step_input (step, 0)->type == step->out.type)
        {
          copy_elements (step, outer.offset, offsets, n_items, position);
          position += n_items;
        }
      else
        for (int64_t i = 0; i < n_items; i++, first = 0)
          {
            int64_t n = GGE_MIN (take->item_size - first, end - position);

            if (!take->reads_file)
              copy_item (step, outer.offset + offsets[i], first, n, position);
            else if (!read_item (step, outer.offset + offsets[i] + first, n, position, worker))
              return;
            position += n;
          }

      item += n_items;
      index += n_items;
      if (index == take->n_indices)
        {
          index = 0;
          gge_cursor_advance (&outer, 1);
        }
    }
}

static void
take_init (Take *take, const GgeStep *step)
{
  const GgeView *table = gge_step_input (step, 0);
  const GgeView *indices = gge_step_input (step, 1);
  const GgeBuffer *constant = step->inputs[0]->constant;
  int axis = *(const int *) step->params;
  bool takes_rows;

  gge_layout_init (&take->outer, table, 0, axis);
  gge_layout_init (&take->item, table, axis + 1, table->shape.rank);
  gge_layout_init (&take->indices, indices, 0, indices->shape.rank);
  take->n_indices = gge_shape_count (&indices->shape);
  take->item_size = gge_shape_product (&table->shape, axis + 1, table->shape.rank);
  takes_rows =
      take->item.rank == 1 && take->item.axes[0].stride == 1 && take->item_size >= GGE_LONG_RUN;
  take->may_evict = takes_rows && constant && constant->flags & GGE_BUFFER_MAPPED;
  take->reads_file = takes_rows && gge_buffer_is_lazy (constant) &&
                     constant->size > MAX_LOADED_SIZE &&
                     take->n_indices <= table->shape.dims[axis] / MAX_READ_SHARE;
}

static double
take_cost (const GgeStep *step)
{
  const GgeView *table = gge_step_input (step, 0);
  double count = (double) gge_shape_count (&step->out.shape);
  bool is_cached = gge_type_bytes (table->type, gge_shape_count (&table->shape)) < 1 << 20;
  double item_ns = is_cached ? 2 : 40;
  Take take;

  if (count == 0)
    return 0;

  take_init (&take, step);
  if (take.may_evict)
    item_ns += EVICT_NS;
  if (take.reads_file)
    item_ns += READ_NS;
  if (gge_type_is_quantized (table->type))
    item_ns += gge_convert_get_cost (step->out.type, table->type, 2);
  return count * (item_ns / (double) take.item_size +
                  GGE_CONVERT_CALL_NS / (double) take.item.axes[0].length +
                  gge_convert_get_cost (step->out.type, table->type, take.item.axes[0].stride));
}

static bool
take_prepare (GgeStep *step, GgeError *error)
{
  Take *take = step->data = gge_step_alloc (step, sizeof *take, error);

  if (!take)
    return false;

  take_init (take, step);
  gge_tiling_add_stage (&take->tiling, step, run_take);
  if (take->reads_file)
    {
      int64_t length = GGE_MIN (take->item_size, take->tiling.length);

      /* A part of an item may begin inside a block. */
      step->scratch_size =
          gge_type_get_extent (gge_step_input (step, 0)->type, 0, length + GGE_MAX_BLOCK_LENGTH)
              .size;
      step->reads_lazy_input = true;
    }
  return true;
}

const GgeOp gge_op_take = {
  .name = "take",
  .params_size = sizeof (int),
  .needs = { GGE_ACCEPT_UNALIGNED },
  .infer = take_infer,
  .cost = take_cost,
  .prepare = take_prepare,
};
