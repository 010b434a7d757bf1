/* The loops around the kernels, for floats and quantized types alike. */
#include "ops/elementwise/elementwise.h"
#include "ops/matmul/matmul-private.h"
#include "ops/support/access.h"

#include <string.h>

/* Keeps the rows of a copy of A out of each other's cache sets. */
#define COPY_PADDING 16

/* One band by the columns of one tile. */
typedef struct
{
  const GgeMatmulTiling *tiling;
  const GgeView *a;
  const GgeView *b;
  int64_t batch;
  int64_t first_row;
  int64_t n_rows;
  int64_t b_offset; /* of the batch's matrix, in elements, also where it is packed */

  /* The slab: its depths, and its part of A. */
  int64_t slab_start;
  int64_t slab_end;
  const char *a_data;
  int64_t a_stride;

  /* Scratch. A last panel that is not whole is computed in @edge. */
  float *edge;
  float *staged_b;
  float *copied_a;
} Band;

static int64_t
get_edge_length (const GgeMatmulTiling *t)
{
  return t->band_rows * GGE_PANEL;
}

static int64_t
get_staged_length (const GgeMatmulTiling *t)
{
  return t->call_depth * (t->route == GGE_ROUTE_STAGED     ? t->call_columns
                          : t->route == GGE_ROUTE_IN_PLACE ? GGE_PANEL
                                                           : 0);
}

static int64_t
get_copy_stride (const GgeMatmulTiling *t)
{
  return t->copies_a ? t->slab_depth + COPY_PADDING : 0;
}

static int64_t
get_a_size (const GgeMatmulTiling *t, int64_t depth)
{
  return t->quantizes_a ? depth / GGE_GROUP * (int64_t) sizeof (GgeActivations)
                        : depth * (int64_t) sizeof (float);
}

static void
find_a (Band *band)
{
  const GgeMatmulTiling *t = band->tiling;
  const GgeMatmulOperand *a = &t->shape.a;
  int64_t offset;

  if (t->quantizes_a)
    {
      int64_t row = gge_matmul_operand_get_index (a, band->batch) * a->n_lines + band->first_row;

      band->a_stride = gge_activations_get_row_size (a->depth);
      band->a_data =
          (char *) band->a->data + row * band->a_stride + get_a_size (t, band->slab_start);
      return;
    }

  offset = gge_matmul_operand_get_offset (a, band->batch) + band->first_row * a->line_stride +
           band->slab_start * a->depth_stride;
  if (!t->copies_a)
    {
      band->a_data = gge_view_at (band->a, offset);
      band->a_stride = get_a_size (t, a->line_stride);
      return;
    }

  for (int64_t i = 0; i < band->n_rows; i++)
    gge_load_f32 (band->a, offset + i * a->line_stride, a->depth_stride,
                  band->slab_end - band->slab_start, band->copied_a + i * get_copy_stride (t));
  band->a_data = (const char *) band->copied_a;
  band->a_stride = get_a_size (t, get_copy_stride (t));
}

/* These point @product at B from @column and @depth on. */

static void
find_packed_b (const Band *band, GgeProduct *product, int64_t column, int64_t depth)
{
  int64_t k = band->tiling->shape.k;
  int64_t end = depth + product->depth;
  GgeType type = band->b->type;

  product->b = gge_view_at (band->b, band->b_offset + column * k + depth * GGE_PANEL);
  product->b_stride = gge_type_bytes (type, GGE_PANEL * k);
  product->b_step = (int64_t) GGE_PANEL * gge_types[type].block_size;

  /* After the slab's end comes its start, in the next panels. */
  if (end == band->slab_end)
    end = band->slab_start + k * (product->n_columns / GGE_PANEL);
  product->upcoming = (uintptr_t) product->b + gge_type_bytes (type, (end - depth) * GGE_PANEL);
}

static int64_t
get_b_offset (const Band *band, int64_t column, int64_t depth)
{
  const GgeMatmulOperand *b = &band->tiling->shape.b;

  return band->b_offset + column * b->line_stride + depth * b->depth_stride;
}

static void
find_unpacked_b (const Band *band, GgeProduct *product, int64_t column, int64_t depth)
{
  const GgeMatmulTiling *t = band->tiling;
  int64_t size = gge_types[band->b->type].block_size;

  product->b = gge_view_at (band->b, get_b_offset (band, column, depth));
  product->b_stride = size * (t->route == GGE_ROUTE_DOT ? t->shape.b.line_stride : GGE_PANEL);
  product->b_step = size * t->shape.b.depth_stride;
  product->upcoming = (uintptr_t) product->b;
}

static void
stage_b (const Band *band, GgeProduct *product, int64_t column, int64_t depth, int64_t n_columns)
{
  for (int64_t i = 0; i < product->depth; i++)
    {
      float *row = band->staged_b + i * product->n_columns;

      gge_load_f32 (band->b, get_b_offset (band, column, depth + i),
                    band->tiling->shape.b.line_stride, n_columns, row);
      memset (row + n_columns, 0, (size_t) (product->n_columns - n_columns) * sizeof *row);
    }

  product->b = (const char *) band->staged_b;
  product->b_stride = GGE_PANEL * sizeof (float);
  product->b_step = product->n_columns * (int64_t) sizeof (float);
  product->upcoming = (uintptr_t) product->b;
}

static void
multiply_slab (const Band *band, int64_t column, int64_t n_columns, float *c, int64_t c_stride)
{
  const GgeMatmulTiling *t = band->tiling;
  GgeProduct product = {
    .a_stride = band->a_stride,
    .c = c,
    .c_stride = c_stride,
    .n_rows = (int) band->n_rows,
    .n_columns =
        (int) (t->route == GGE_ROUTE_DOT ? n_columns : gge_round_up (n_columns, GGE_PANEL)),
  };

  for (int64_t depth = band->slab_start; depth < band->slab_end; depth += t->call_depth)
    {
      GgeMultiplyFunc run = t->kernel->run;

      product.a = band->a_data + get_a_size (t, depth - band->slab_start);
      product.depth = (int) GGE_MIN (t->call_depth, band->slab_end - depth);
      product.accumulate = depth > 0;

      if (t->route == GGE_ROUTE_PACKED)
        find_packed_b (band, &product, column, depth);
      else if (t->route != GGE_ROUTE_STAGED && product.n_columns == n_columns)
        find_unpacked_b (band, &product, column, depth);
      else
        {
          stage_b (band, &product, column, depth, n_columns);
          run = gge_kernels.matmul.panel[GGE_TYPE_F32].run;
        }
      run (&product);
    }
}

/* Returns false if the run has been stopped. */
static bool
multiply_band (Band *band, const GgeStep *step, int64_t first, int64_t end, GgeWorker *worker)
{
  const GgeMatmulTiling *t = band->tiling;
  const GgeMatmulShape *shape = &t->shape;
  int64_t start = (band->batch * shape->m + band->first_row) * shape->n;
  int64_t whole = t->route == GGE_ROUTE_DOT ? end : end / GGE_PANEL * GGE_PANEL;
  float *c = (float *) step->out.data + start;

  for (band->slab_start = 0; band->slab_start < shape->k; band->slab_start = band->slab_end)
    {
      if (band->slab_start > 0 && gge_worker_should_stop (worker))
        return false;

      band->slab_end = GGE_MIN (band->slab_start + t->slab_depth, shape->k);
      find_a (band);
      for (int64_t column = first; column < whole; column += t->call_columns)
        multiply_slab (band, column, GGE_MIN (t->call_columns, whole - column), c + column,
                       shape->n);
      if (whole < end)
        multiply_slab (band, whole, end - whole, band->edge, GGE_PANEL);
    }

  if (shape->k == 0)
    for (int64_t i = 0; i < band->n_rows; i++)
      memset (c + i * shape->n + first, 0, (size_t) (end - first) * sizeof *c);
  else if (whole < end)
    for (int64_t i = 0; i < band->n_rows; i++)
      memcpy (c + i * shape->n + whole, band->edge + i * GGE_PANEL,
              (size_t) (end - whole) * sizeof *c);

  if (step->epilogue)
    gge_epilogue_apply (step, start + first, band->n_rows, shape->n, end - first);
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeMatmulTiling *t = step->data;
  const GgeMatmulShape *shape = &t->shape;
  int64_t first_band = tile / t->n_column_tiles * t->tile_bands;
  int64_t end_band = GGE_MIN (first_band + t->tile_bands, shape->n_batches * t->bands_per_batch);
  int64_t first = tile % t->n_column_tiles * t->tile_columns;
  Band band = {
    .tiling = t,
    .a = gge_step_input (step, shape->a_input),
    .b = gge_step_input (step, shape->b_input),
    .edge = worker->scratch,
  };

  band.staged_b = band.edge + get_edge_length (t);
  band.copied_a = band.staged_b + get_staged_length (t);

  for (int64_t i = first_band; i < end_band; i++)
    {
      band.batch = i / t->bands_per_batch;
      band.first_row = i % t->bands_per_batch * t->band_rows;
      band.n_rows = GGE_MIN (t->band_rows, shape->m - band.first_row);
      band.b_offset = t->route == GGE_ROUTE_PACKED
                          ? gge_matmul_operand_get_index (&shape->b, band.batch) *
                                gge_round_up (shape->n, GGE_PANEL) * shape->k
                          : gge_matmul_operand_get_offset (&shape->b, band.batch);

      if (!multiply_band (&band, step, first, GGE_MIN (first + t->tile_columns, shape->n), worker))
        return;
    }
}

static bool
pack (GgeStep *step,
      int input,
      const GgeOp *packing,
      const GgeMatmulOperand *operand,
      GgeError *error)
{
  GgeMatmulOperand distinct = gge_matmul_operand_get_distinct (operand);

  return gge_step_pack_input (step, input, packing, &distinct, error);
}

bool
gge_matmul_prepare_real (GgeStep *step, GgeError *error)
{
  GgeMatmulTiling *t = gge_step_alloc (step, sizeof *t, error);
  const GgeMatmulShape *shape;
  int64_t scratch_length;

  if (!t)
    return false;

  gge_matmul_tiling_init (t, step);
  shape = &t->shape;
  if (t->route == GGE_ROUTE_PACKED &&
      !pack (step, shape->b_input, &gge_packing_panels, &shape->b, error))
    return false;
  if (t->quantizes_a && !pack (step, shape->a_input, &gge_packing_activations, &shape->a, error))
    return false;

  scratch_length = get_edge_length (t) + get_staged_length (t) + t->band_rows * get_copy_stride (t);
  step->data = t;
  step->scratch_size = (size_t) scratch_length * sizeof (float);
  gge_step_add_stage (step, run_tile,
                      gge_div_ceil (shape->n_batches * t->bands_per_batch, t->tile_bands) *
                          t->n_column_tiles);
  return true;
}
