/* Multiplies each row by the matrix that its index picks, as a mixture of experts does.
 *
 * A first stage sorts the rows by matrix and cuts them into bands, so that a matrix is read once
 * for a whole band, and not at all if no row picks it. A tile is one band by some columns. */
#include "base/i18n.h"
#include "ops/elementwise/elementwise.h"
#include "ops/matmul/matmul-private.h"
#include "ops/registry.h"

#include <inttypes.h>
#include <string.h>

enum
{
  X,
  WEIGHTS,
  INDICES
};

#define MAX_BAND_ROWS 48
/* Bytes of a band's rows that are gathered at a time: half of a small L2 cache. */
#define SLAB_SIZE (256 << 10)
/* The sort polls the abort callback after this many items. */
#define POLL_ITEMS 16384

typedef struct
{
  int64_t matrix;
  int64_t first; /* in the sorted rows */
  int64_t n_rows;
} Band;

/* The first stage's results, in step->shared. */
typedef struct
{
  Band *bands; /* those that are not needed have no rows */
  int64_t *rows;
  int64_t *ends; /* in @rows, for each matrix */
} Routes;

typedef struct
{
  const GgeMultiplyKernel *kernel;
  bool quantizes_a;
  GgeView x_rows; /* for each row of the result, its row of x */

  int64_t n_matrices;
  int64_t n_rows;
  int64_t n;
  int64_t k;

  int64_t band_rows;
  int64_t max_bands;
  int64_t tile_columns;
  int64_t n_column_tiles;
  int64_t slab_depth;
} Tiling;

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[X];
  const GgeNode *weights = node->inputs[WEIGHTS];
  const GgeNode *indices = node->inputs[INDICES];
  GgeShape batch = x->shape;

  node->type = gge_type_combine (x->type, weights->type);
  if (gge_types[x->type].kind != GGE_KIND_FLOAT || !gge_type_is_real (weights->type) ||
      node->type == GGE_TYPE_INVALID)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the rows must be floats that combine with the weights' type"));
  if (indices->type != GGE_TYPE_I32 && indices->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the indices must be I32 or I64"));
  if (weights->shape.rank != 3 || batch.rank == 0 ||
      batch.dims[--batch.rank] != weights->shape.dims[2])
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("rows of [..., k] need weights of [matrices, n, k]"));
  if (gge_type_is_quantized (weights->type) &&
      (weights->block_axis != 2 || weights->shape.dims[2] % gge_types[weights->type].block_length))
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the weights' blocks do not run along the last axis"));
  if (!gge_shape_broadcast (&batch, &indices->shape, &node->shape) ||
      node->shape.rank == GGE_MAX_RANK)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the indices do not broadcast with the rows"));

  node->shape.dims[node->shape.rank++] = weights->shape.dims[1];
  return true;
}

static Routes
get_routes (const GgeStep *step)
{
  const Tiling *t = step->data;
  Routes routes = { .bands = step->shared };

  routes.rows = (int64_t *) (routes.bands + t->max_bands);
  routes.ends = routes.rows + t->n_rows;
  return routes;
}

static int64_t
get_index (const GgeView *indices, int64_t row)
{
  GgeView one = { .data =
                      gge_view_at (indices, gge_view_offset (indices, indices->shape.rank, row)),
                  .type = indices->type };

  return gge_view_get_index (&one);
}

static bool
should_stop (GgeWorker *worker, int64_t item)
{
  return item % POLL_ITEMS == POLL_ITEMS - 1 && gge_worker_should_stop (worker);
}

/* A counting sort. */
static void
route (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  GgeView indices = gge_view_broadcast (gge_step_input (step, INDICES), &t->x_rows.shape);
  Routes routes = get_routes (step);
  Band *band = routes.bands;
  int64_t first = 0;

  for (int64_t matrix = 0; matrix < t->n_matrices; matrix++)
    {
      if (should_stop (worker, matrix))
        return;
      routes.ends[matrix] = 0;
    }
  for (int64_t row = 0; row < t->n_rows; row++)
    {
      int64_t matrix = get_index (&indices, row);

      if (should_stop (worker, row))
        return;
      if (matrix < 0 || matrix >= t->n_matrices)
        {
          gge_worker_fail (
              worker, GGE_ERROR_RANGE,
              _ ("indexed_matmul: index %" PRId64 " is out of range for %" PRId64 " matrices"),
              matrix, t->n_matrices);
          return;
        }
      routes.ends[matrix]++;
    }

  for (int64_t matrix = 0; matrix < t->n_matrices; matrix++)
    {
      int64_t end = first + routes.ends[matrix];

      if (should_stop (worker, matrix))
        return;
      routes.ends[matrix] = first;
      for (; first < end; first += band++->n_rows)
        *band = (Band){ matrix, first, GGE_MIN (t->band_rows, end - first) };
    }
  for (; band < routes.bands + t->max_bands; band++)
    band->n_rows = 0;

  for (int64_t row = 0; row < t->n_rows && !should_stop (worker, row); row++)
    routes.rows[routes.ends[get_index (&indices, row)]++] = row;
}

static int64_t
get_a_size (const Tiling *t, int64_t depth)
{
  return t->quantizes_a ? depth / GGE_GROUP * (int64_t) sizeof (GgeActivations)
                        : depth * (int64_t) sizeof (float);
}

/* Keeps the gathered rows out of each other's cache sets. */
static int64_t
get_slab_stride (const Tiling *t)
{
  return (gge_div_ceil (get_a_size (t, t->slab_depth), 64) | 1) * 64;
}

static const char *
find_a (const GgeStep *step, int64_t row, int64_t depth)
{
  const Tiling *t = step->data;
  int64_t row_size = t->quantizes_a ? gge_activations_get_row_size (t->k) : get_a_size (t, t->k);

  return (char *) gge_step_input (step, X)->data +
         gge_view_offset (&t->x_rows, t->x_rows.shape.rank, row) * row_size + get_a_size (t, depth);
}

/* Adds the depths from @start to @end to the whole panels of @product, which begin at @column. */
static void
multiply_slab (const GgeStep *step,
               GgeProduct whole,
               int64_t matrix,
               int64_t column,
               int64_t start,
               int64_t end)
{
  const Tiling *t = step->data;
  const GgeView *weights = gge_step_input (step, WEIGHTS);
  bool is_thin = whole.n_rows <= t->kernel->n_thin_rows;
  int64_t call_depth = is_thin ? t->kernel->thin_depth
                               : gge_matmul_get_call_depth (t->kernel, weights->type, end - start);
  int64_t call_columns = !is_thin
                             ? gge_matmul_get_call_columns (t->kernel, weights->type, whole.n_rows)
                         : t->quantizes_a ? whole.n_columns
                                          : (int64_t) GGE_PANEL * t->kernel->n_thin_panels;
  GgeProduct product = whole;

  column += matrix * gge_round_up (t->n, GGE_PANEL);
  product.b_stride = gge_type_bytes (weights->type, GGE_PANEL * t->k);
  product.b_step = (int64_t) GGE_PANEL * gge_types[weights->type].block_size;
  for (int64_t i = 0; i < whole.n_columns; i += call_columns)
    for (int64_t depth = start; depth < end; depth += call_depth)
      {
        int64_t next = depth + call_depth < end ? call_depth
                                                : start + t->k * (call_columns / GGE_PANEL) - depth;

        product.a = whole.a + get_a_size (t, depth - start);
        product.b = gge_view_at (weights, (column + i) * t->k + depth * GGE_PANEL);
        product.c = whole.c + i;
        product.n_columns = (int) GGE_MIN (call_columns, whole.n_columns - i);
        product.depth = (int) GGE_MIN (call_depth, end - depth);
        product.accumulate = depth > 0;
        product.upcoming = (uintptr_t) product.b + gge_type_bytes (weights->type, next * GGE_PANEL);
        t->kernel->run (&product);
      }
}

static void
multiply (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  Routes routes = get_routes (step);
  const Band *band = &routes.bands[tile / t->n_column_tiles];
  int64_t column = tile % t->n_column_tiles * t->tile_columns;
  int64_t n_columns = GGE_MIN (t->tile_columns, t->n - column);
  char *slab = worker->scratch;
  GgeProduct product = {
    .a = slab,
    .a_stride = get_slab_stride (t),
    .c = (float *) (slab + t->band_rows * get_slab_stride (t)),
    .c_stride = t->tile_columns + GGE_PANEL,
    .n_rows = (int) band->n_rows,
    .n_columns = (int) gge_round_up (n_columns, GGE_PANEL),
  };

  if (band->n_rows == 0)
    return;
  if (t->k == 0)
    memset (product.c, 0, (size_t) (band->n_rows * product.c_stride) * sizeof (float));

  for (int64_t start = 0; start < t->k; start += t->slab_depth)
    {
      int64_t end = GGE_MIN (start + t->slab_depth, t->k);

      if (start > 0 && gge_worker_should_stop (worker))
        return;
      for (int64_t i = 0; i < band->n_rows; i++)
        memcpy (slab + i * product.a_stride, find_a (step, routes.rows[band->first + i], start),
                (size_t) get_a_size (t, end - start));
      multiply_slab (step, product, band->matrix, column, start, end);
    }

  for (int64_t i = 0; i < band->n_rows; i++)
    {
      int64_t offset = routes.rows[band->first + i] * t->n + column;

      memcpy ((float *) step->out.data + offset, product.c + i * product.c_stride,
              (size_t) n_columns * sizeof (float));
      gge_epilogue_apply (step, offset, 1, t->n, n_columns);
    }
}

/* For a column of a band of @n_rows. */
static double
estimate (const GgeView *weights, int64_t n_rows)
{
  const GgeMultiplyKernel *kernel = &gge_kernels.matmul.panel[weights->type];
  int64_t k = weights->shape.dims[2];

  return GGE_MAX (((double) n_rows * kernel->product_ns + kernel->weight_ns) * (double) k,
                  (double) gge_type_bytes (weights->type, k) / GGE_STREAM_BYTES_PER_NS) +
         0.1 * (double) n_rows;
}

static double
cost (const GgeStep *step)
{
  return estimate (gge_step_input (step, WEIGHTS), 1) * (double) gge_shape_count (&step->out.shape);
}

static void
choose_tiles (Tiling *t, const GgeView *weights)
{
  int64_t n_panels = gge_div_ceil (t->n, GGE_PANEL);
  int64_t unit = GGE_MAX (t->kernel->depth, t->kernel->thin_depth);
  int64_t tile_panels;
  double panel_ns;

  /* Rows seldom pick evenly, so a band has room for twice a matrix's share. */
  t->band_rows = GGE_MIN (2 * t->n_rows / GGE_MAX (t->n_matrices, 1), MAX_BAND_ROWS);
  t->band_rows = gge_round_up (GGE_MAX (t->band_rows, 1), t->kernel->n_rows);
  t->max_bands = GGE_MIN (t->n_rows, t->n_matrices + t->n_rows / t->band_rows);

  panel_ns = GGE_PANEL * estimate (weights, t->band_rows);
  tile_panels = GGE_MIN (gge_tile_length (t->max_bands * n_panels, panel_ns), n_panels);
  t->tile_columns =
      gge_round_up (GGE_PANEL * gge_div_ceil (n_panels, gge_div_ceil (n_panels, tile_panels)),
                    gge_matmul_get_call_columns (t->kernel, weights->type, t->band_rows));
  t->n_column_tiles = gge_div_ceil (t->n, t->tile_columns);

  t->slab_depth = GGE_MAX (SLAB_SIZE / (t->band_rows * get_a_size (t, unit)), 1) * unit;
  t->slab_depth = GGE_MIN (t->slab_depth, t->k);
}

static bool
pack (GgeStep *step, const Tiling *t, GgeError *error)
{
  const GgeView *weights = gge_step_input (step, WEIGHTS);
  const GgeMatmulOperand a = {
    .n_lines = gge_shape_count (&gge_step_input (step, X)->shape) / t->k,
    .line_stride = t->k,
    .depth = t->k,
    .depth_stride = 1,
  };
  const GgeMatmulOperand b = {
    .n_lines = t->n,
    .line_stride = t->n > 1 ? weights->strides[1] : 0,
    .depth = t->k,
    .depth_stride = t->k > 1 ? weights->strides[2] : 1,
    .batch_rank = 1,
    .batch_dims = { t->n_matrices },
    .batch_strides = { t->n_matrices > 1 ? weights->strides[0] : 0 },
  };

  return gge_step_pack_input (step, WEIGHTS, &gge_packing_panels, &b, error) &&
         (!t->quantizes_a || gge_step_pack_input (step, X, &gge_packing_activations, &a, error));
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeView *weights = gge_step_input (step, WEIGHTS);
  Tiling *t = step->data = gge_step_alloc (step, sizeof *t, error);
  GgeView x_rows = { .shape = gge_step_input (step, X)->shape };
  GgeShape batch = step->out.shape;

  if (!t)
    return false;

  x_rows.shape.rank--;
  batch.rank--;
  gge_view_set_dense (&x_rows);
  *t = (Tiling){
    .kernel = &gge_kernels.matmul.panel[weights->type],
    .quantizes_a = gge_matmul_quantizes_a (weights->type),
    .x_rows = gge_view_broadcast (&x_rows, &batch),
    .n_matrices = weights->shape.dims[0],
    .n_rows = gge_shape_count (&batch),
    .n = weights->shape.dims[1],
    .k = weights->shape.dims[2],
  };
  choose_tiles (t, weights);

  step->shared_size = (size_t) t->max_bands * sizeof (Band) +
                      (size_t) (t->n_rows + t->n_matrices) * sizeof (int64_t);
  step->scratch_size = (size_t) t->band_rows * ((size_t) get_slab_stride (t) +
                                                (t->tile_columns + GGE_PANEL) * sizeof (float));
  gge_step_add_stage (step, route, 1);
  gge_step_add_stage (step, multiply, t->max_bands * t->n_column_tiles);
  return t->k == 0 || t->n_matrices == 0 || pack (step, t, error);
}

const GgeOp gge_op_indexed_matmul = {
  .name = "indexed_matmul",
  .flags = GGE_OP_F32_RESULT | GGE_OP_EPILOGUE,
  .needs = { GGE_NEED_F32 | GGE_NEED_DENSE, GGE_ACCEPT_UNALIGNED },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
