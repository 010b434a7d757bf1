#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"

#include <string.h>

typedef struct
{
  GgeTiling tiling;
  GgeLayout layouts[3];
} Where;

static bool
where_infer (GgeNode *node, GgeError *error)
{
  if (node->inputs[0]->type != GGE_TYPE_BOOL)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the condition must be BOOL; compare or cast it first"));
  return gge_node_infer_common_type (node, 1, error) && gge_node_infer_broadcast (node, error);
}

/* With a mask, since conditions are often too random for a branch. */
GGE_INLINE void
choose (char *out, const uint8_t *condition, const char *a, const char *b, int64_t n, int64_t size)
{
  for (int64_t i = 0; i < n; i++)
    {
      uint64_t x = 0, y = 0;

      memcpy (&x, a + i * size, size);
      memcpy (&y, b + i * size, size);
      y ^= (x ^ y) & -(uint64_t) (condition[i] != 0);
      memcpy (out + i * size, &y, size);
    }
}

static void
run_where (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Where *where = step->data;
  int64_t position = tile * where->tiling.length;
  int64_t end = gge_tiling_get_end (&where->tiling, tile);
  uint64_t buffers[3][GGE_BLOCK];
  GgeCursor cursors[3];

  for (int i = 0; i < 3; i++)
    gge_cursor_init (&cursors[i], &where->layouts[i], position);

  for (int64_t n; position < end; position += n)
    {
      char *out = gge_view_at (&step->out, position);
      const void *in[3];

      n = GGE_MIN (GGE_BLOCK, end - position);
      for (int i = 0; i < 3; i++)
        n = gge_cursor_limit (&cursors[i], n);
      for (int i = 0; i < 3; i++)
        in[i] = gge_cursor_read (&cursors[i], gge_step_input (step, i),
                                 i == 0 ? GGE_TYPE_BOOL : step->out.type, n, buffers[i]);

      GGE_WITH_ELEMENT_SIZE (step->out.type, choose, out, in[0], in[1], in[2], n);
    }
}

static double
where_cost (const GgeStep *step)
{
  return gge_blocks_get_cost (step, step->out.type, 0.6);
}

static bool
where_prepare (GgeStep *step, GgeError *error)
{
  Where *where = step->data = gge_step_alloc (step, sizeof *where, error);

  if (!where)
    return false;

  for (int i = 0; i < 3; i++)
    gge_layout_init_broadcast (&where->layouts[i], gge_step_input (step, i), &step->out.shape);
  gge_tiling_add_stage (&where->tiling, step, run_where);
  return true;
}

const GgeOp gge_op_where = {
  .name = "where",
  .flags = GGE_OP_IN_PLACE,
  .infer = where_infer,
  .cost = where_cost,
  .prepare = where_prepare,
};
