/* The product of two matrices of bytes, each less its zero point. The kernels multiply the bytes as
 * they are, and the zero points come out afterwards:
 *
 *   sum ((a - za) (b - zb)) = sum (a b) - za sum (b) - zb sum (a - za)
 *
 * The sums wrap at 32 bits. As F32, they can have an epilogue that scales them. */
#include "base/i18n.h"
#include "ops/matmul/matmul-integer-pack.h"
#include "ops/registry.h"

#define MAX_BAND_ROWS 96
/* A tile's columns are whole pieces, which suit the kernels of every level. */
#define PIECE_COLUMNS 64
#define MAX_COLUMNS 512
/* An epilogue makes its calls for each row of a tile, so rows are cut before columns get fewer. */
#define GOOD_COLUMNS 256
#define GOOD_ROWS 24

#define WEIGHT_NS 0.03
#define RESULT_NS 0.1
#define ROW_NS 10.0

/* A band is up to band_rows rows of one batch. A tile is some bands by some columns. */
typedef struct
{
  GgeMatmulShape shape;
  int64_t band_rows;
  int64_t bands_per_batch;
  int64_t tile_bands;
  int64_t tile_columns;
  int64_t n_column_tiles;
  int64_t slab_depth; /* between two polls */
} Tiling;

static bool
infer (GgeNode *node, GgeError *error)
{
  GgeNode product = *node;
  GgeNode b = { .type = node->inputs[0]->type, .shape = node->inputs[1]->shape };
  const GgeShape *zeros = &node->inputs[3]->shape;

  for (int i = 0; i < 2; i++)
    if (node->inputs[i]->type != GGE_TYPE_U8 && node->inputs[i]->type != GGE_TYPE_I8)
      return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the operands must be U8 or I8"));
    else if (node->inputs[i + 2]->type != node->inputs[i]->type)
      return gge_node_fail (node, error, GGE_ERROR_TYPE,
                            _ ("a zero point must have the type of its operand"));

  /* The shape rule is matmul's, which wants one type. */
  product.inputs = (GgeNode *[]){ node->inputs[0], &b };
  product.n_inputs = 2;
  if (!gge_op_matmul.infer (&product, error))
    return false;

  if (node->inputs[2]->shape.rank > 0 || zeros->rank > 1 ||
      (zeros->rank == 1 && (b.shape.rank < 2 || zeros->dims[0] != b.shape.dims[b.shape.rank - 1])))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the zero points do not fit the operands"));

  node->shape = product.shape;
  node->type = *(const GgeType *) node->params;
  return node->type == GGE_TYPE_I32 || node->type == GGE_TYPE_F32 ||
         gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the result must be I32 or F32"));
}

static double
estimate (const GgeStep *step, int64_t n_rows, int64_t n_columns, int64_t depth)
{
  double rows = (double) n_rows;
  double column_ns = (double) depth * (rows * gge_kernels.integer.product_ns + WEIGHT_NS) +
                     rows * (RESULT_NS + (step->epilogue ? RESULT_NS : 0));

  return column_ns * (double) gge_round_up (n_columns, GGE_PANEL) + rows * ROW_NS;
}

static double
cost (const GgeStep *step)
{
  GgeMatmulShape shape;

  if (gge_shape_count (&step->out.shape) == 0)
    return 0;

  gge_matmul_shape_init (&shape, step);
  return (double) shape.n_batches * estimate (step, shape.m, shape.n, shape.k);
}

/* The size of the parts if @total is cut into equal ones of about @most at most. */
static int64_t
share_out (int64_t total, int64_t most, int64_t multiple)
{
  return gge_round_up (gge_div_ceil (total, gge_div_ceil (total, most)), multiple);
}

static void
choose_tiles (Tiling *t, const GgeStep *step)
{
  const GgeMatmulShape *shape = &t->shape;
  int64_t piece = GGE_MIN (shape->n, PIECE_COLUMNS), n_pieces = gge_div_ceil (shape->n, piece);
  int64_t length;
  double band_ns;

  for (int64_t most = MAX_BAND_ROWS;; most /= 2)
    {
      t->band_rows = GGE_MIN (share_out (shape->m, most, gge_kernels.integer.n_rows), shape->m);
      t->bands_per_batch = gge_div_ceil (shape->m, t->band_rows);
      length = gge_tile_length (shape->n_batches * t->bands_per_batch * n_pieces,
                                estimate (step, t->band_rows, piece, shape->k));
      if (most <= GOOD_ROWS || length * piece >= GGE_MIN (shape->n, GOOD_COLUMNS))
        break;
    }

  t->tile_columns =
      share_out (shape->n, GGE_MIN (length * PIECE_COLUMNS, MAX_COLUMNS), PIECE_COLUMNS);
  t->tile_bands = GGE_MAX (length / gge_div_ceil (t->tile_columns, PIECE_COLUMNS), 1);
  t->n_column_tiles = gge_div_ceil (shape->n, t->tile_columns);

  band_ns = estimate (step, t->band_rows, GGE_MIN (t->tile_columns, shape->n), shape->k);
  t->slab_depth = gge_round_up (gge_div_ceil (shape->k, 1 + (int64_t) (band_ns / GGE_TILE_NS)), 4);
}

/* These take a product that points at whole packed rows and panels. */

static const GgeByteRow *
get_row (const GgeByteProduct *whole, int64_t index)
{
  return (const GgeByteRow *) (whole->a + index * whole->a_stride);
}

static const GgeBytePanel *
get_panel (const GgeByteProduct *whole, int64_t index)
{
  return (const GgeBytePanel *) (whole->b + index * whole->b_stride);
}

/* Neighbouring panels for the same kernels make one call. */
static void
multiply_slab (const Tiling *t, const GgeByteProduct *whole, int64_t depth)
{
  GgeByteProduct part = *whole;

  part.accumulate = depth > 0;
  for (int64_t first = 0; first < whole->n_panels; first += part.n_panels)
    {
      const GgeIntegerKernels *kernels = get_panel (whole, first)->kernels;

      part.n_panels = 1;
      while (first + part.n_panels < whole->n_panels &&
             get_panel (whole, first + part.n_panels)->kernels == kernels)
        part.n_panels++;

      part.a = get_row (whole, 0)->lanes + gge_bytes_find_lanes (kernels, t->shape.k) +
               depth * 4 / kernels->step_depth;
      part.b = (const char *) get_panel (whole, first)->values + depth * GGE_PANEL;
      part.sums = whole->sums + first * GGE_PANEL;
      part.result = whole->result + first * GGE_PANEL * sizeof (uint32_t);
      part.n_steps =
          (int) gge_div_ceil (GGE_MIN (t->slab_depth, t->shape.k - depth), kernels->step_depth);
      kernels->multiply (&part);
    }
}

/* Returns false if the run has been stopped. */
static bool
multiply_band (const GgeStep *step, int64_t band, int64_t column, GgeWorker *worker)
{
  const Tiling *t = step->data;
  const GgeMatmulShape *shape = &t->shape;
  int64_t batch = band / t->bands_per_batch, row = band % t->bands_per_batch * t->band_rows;
  int64_t n_columns = GGE_MIN (t->tile_columns, shape->n - column);
  int64_t position = (batch * shape->m + row) * shape->n + column;
  int64_t packed_row = gge_matmul_operand_get_index (&shape->a, batch) * shape->m + row;
  int64_t packed_panel =
      gge_matmul_operand_get_index (&shape->b, batch) * gge_div_ceil (shape->n, GGE_PANEL) +
      column / GGE_PANEL;
  uint32_t *offsets = worker->scratch, *zeros = offsets + t->tile_columns;
  uint32_t a_zero = gge_bytes_get_zero (step, 0, 0);
  GgeByteProduct product = {
    .a_stride = gge_bytes_get_row_size (shape->k),
    .b_stride = gge_bytes_get_panel_size (shape->k),
    .sums = zeros + t->tile_columns,
    .sums_stride = t->tile_columns + GGE_PANEL,
    .n_rows = (int) GGE_MIN (t->band_rows, shape->m - row),
    .n_panels = (int) gge_div_ceil (n_columns, GGE_PANEL),
    .result = (uintptr_t) gge_view_at (&step->out, position),
    .result_stride = gge_type_bytes (step->out.type, shape->n),
  };

  product.a = (const char *) gge_step_input (step, 0)->data + packed_row * product.a_stride;
  product.b = (const char *) gge_step_input (step, 1)->data + packed_panel * product.b_stride;
  multiply_slab (t, &product, 0);
  for (int64_t depth = t->slab_depth; depth < shape->k; depth += t->slab_depth)
    {
      if (gge_worker_should_stop (worker))
        return false;
      multiply_slab (t, &product, depth);
    }

  for (int64_t i = 0; i < n_columns; i++)
    {
      offsets[i] = a_zero * get_panel (&product, i / GGE_PANEL)->sums[i % GGE_PANEL];
      zeros[i] = gge_bytes_get_zero (step, 1, column + i);
    }

  for (int64_t i = 0; i < product.n_rows; i++)
    {
      GgeByteSums sums = { product.sums + i * product.sums_stride, offsets, zeros,
                           get_row (&product, i)->sum - (uint32_t) shape->k * a_zero };

      gge_kernels.integer.finish (gge_view_at (&step->out, position + i * shape->n), step->out.type,
                                  &sums, n_columns);
    }
  gge_epilogue_apply (step, position, product.n_rows, shape->n, n_columns);
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  int64_t first = tile / t->n_column_tiles * t->tile_bands;
  int64_t end = GGE_MIN (first + t->tile_bands, t->shape.n_batches * t->bands_per_batch);

  for (int64_t band = first; band < end; band++)
    if (!multiply_band (step, band, tile % t->n_column_tiles * t->tile_columns, worker))
      return;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  Tiling *t = step->data = gge_step_alloc (step, sizeof *t, error);
  GgeMatmulOperand a, b;

  if (!t)
    return false;

  gge_matmul_shape_init (&t->shape, step);
  choose_tiles (t, step);
  step->scratch_size =
      (size_t) ((t->band_rows + 2) * (t->tile_columns + GGE_PANEL)) * sizeof (uint32_t);
  gge_step_add_stage (step, run_tile,
                      gge_div_ceil (t->shape.n_batches * t->bands_per_batch, t->tile_bands) *
                          t->n_column_tiles);

  a = gge_matmul_operand_get_distinct (&t->shape.a);
  b = gge_matmul_operand_get_distinct (&t->shape.b);
  return gge_step_pack_input (step, 0, &gge_packing_byte_rows, &a, error) &&
         gge_step_pack_input (step, 1, &gge_packing_byte_panels, &b, error);
}

const GgeOp gge_op_integer_matmul = {
  .name = "integer_matmul",
  .params_size = sizeof (GgeType),
  .flags = GGE_OP_EPILOGUE,
  .needs = { GGE_NEED_ROWS, 0, 0, GGE_NEED_DENSE },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
