#include "ops/matmul/matmul-integer-pack.h"

#include <stdlib.h>
#include <string.h>

/* The depth that is packed between two polls. */
#define ROW_STRETCH (1 << 20)
#define PANEL_STRETCH 4096

#define ITEM_NS 10.0
#define ROW_BYTE_NS 0.05
#define PANEL_BYTE_NS 0.8

/* An item is a row or a panel. */
typedef struct
{
  void (*pack) (const GgeStep *step, char *to, const uint8_t *from, int n_lines, GgeWorker *worker);
  int lines_per_item;
  int64_t item_size;
  int64_t n_items;
  int64_t tile_items;
} Tiling;

static uint8_t
get_flip (const GgeStep *step, bool to_signed)
{
  return (uint8_t) gge_bytes_get_shift (gge_step_input (step, 0)->type, to_signed);
}

static void
pack_row (const GgeStep *step, char *to, const uint8_t *from, int n_lines, GgeWorker *worker)
{
  const GgeMatmulOperand *a = step->params;
  GgeByteRow *row = (GgeByteRow *) to;

  for (const GgeIntegerKernels *kernels = &gge_kernels.integer; kernels; kernels = kernels->small)
    {
      char *lanes = row->lanes + gge_bytes_find_lanes (kernels, a->depth);

      row->sum = 0;
      for (int64_t i = 0; i < a->depth && !(i > 0 && gge_worker_should_stop (worker));
           i += ROW_STRETCH)
        row->sum += kernels->pack_row (lanes + gge_bytes_get_lanes_size (kernels, i), from + i,
                                       GGE_MIN (ROW_STRETCH, a->depth - i),
                                       get_flip (step, kernels->a_is_signed));
    }
}

/* Returns false if a weight is too large for the panel's kernels. */
static bool
fill_panel (const GgeStep *step,
            GgeBytePanel *panel,
            const uint8_t *from,
            int n_lines,
            GgeWorker *worker)
{
  const GgeMatmulOperand *b = step->params;
  int64_t step_depth = panel->kernels->step_depth, line_stride = b->line_stride;
  int limit = panel->kernels == &gge_kernels.integer ? -INT8_MIN : GGE_SMALL_WEIGHT;
  uint8_t flip = get_flip (step, true);
  uint32_t sums[GGE_PANEL] = { 0 };

  for (int64_t k = 0; k < b->depth; k++)
    {
      int64_t within = k & (step_depth - 1);
      int8_t *lanes = panel->values + (k - within) * GGE_PANEL + within;
      const uint8_t *row = from + k * b->depth_stride;

      if (k % PANEL_STRETCH == 0)
        {
          if (k > 0 && gge_worker_should_stop (worker))
            break;
          memset (lanes, 0,
                  (size_t) (GGE_PANEL * gge_round_up (GGE_MIN (PANEL_STRETCH, b->depth - k), 4)));
        }

      for (int i = 0; i < n_lines; i++)
        {
          int8_t value = (int8_t) (row[i * line_stride] ^ flip);

          if (abs (value) > limit)
            return false;
          lanes[i * step_depth] = value;
          sums[i] += (uint32_t) value;
        }
    }
  memcpy (panel->sums, sums, sizeof sums);
  return true;
}

static void
pack_panel (const GgeStep *step, char *to, const uint8_t *from, int n_lines, GgeWorker *worker)
{
  GgeBytePanel *panel = (GgeBytePanel *) to;

  panel->kernels = gge_kernels.integer.small;
  if (panel->kernels && fill_panel (step, panel, from, n_lines, worker))
    return;

  panel->kernels = &gge_kernels.integer;
  fill_panel (step, panel, from, n_lines, worker);
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeMatmulOperand *operand = step->params;
  const Tiling *t = step->data;
  int64_t items_per_matrix = gge_div_ceil (operand->n_lines, t->lines_per_item);
  int64_t end = GGE_MIN ((tile + 1) * t->tile_items, t->n_items);

  for (int64_t i = tile * t->tile_items; i < end; i++)
    {
      int64_t line = i % items_per_matrix * t->lines_per_item;
      int64_t offset = gge_matmul_operand_get_offset (operand, i / items_per_matrix) +
                       line * operand->line_stride;

      t->pack (step, (char *) step->out.data + i * t->item_size,
               gge_view_at (gge_step_input (step, 0), offset),
               (int) GGE_MIN (t->lines_per_item, operand->n_lines - line), worker);
    }
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeMatmulOperand *operand = step->params;
  Tiling *t = step->data = gge_step_alloc (step, sizeof *t, error);
  bool makes_rows = step->op == &gge_packing_byte_rows;
  double depth_ns = makes_rows ? ROW_BYTE_NS : GGE_PANEL * PANEL_BYTE_NS;

  if (!t)
    return false;

  *t = makes_rows ? (Tiling){ pack_row, 1, .item_size = gge_bytes_get_row_size (operand->depth) }
                  : (Tiling){ pack_panel, GGE_PANEL,
                              .item_size = gge_bytes_get_panel_size (operand->depth) };
  t->n_items = gge_matmul_operand_count_batches (operand) *
               gge_div_ceil (operand->n_lines, t->lines_per_item);
  t->tile_items = gge_tile_length (t->n_items, ITEM_NS + depth_ns * (double) operand->depth);
  step->packed_size = (size_t) (t->n_items * t->item_size);
  gge_step_add_stage (step, run_tile, gge_div_ceil (t->n_items, t->tile_items));
  return true;
}

const GgeOp gge_packing_byte_rows = {
  .name = "byte rows",
  .params_size = sizeof (GgeMatmulOperand),
  .prepare = prepare,
};

const GgeOp gge_packing_byte_panels = {
  .name = "byte panels",
  .params_size = sizeof (GgeMatmulOperand),
  .prepare = prepare,
};
