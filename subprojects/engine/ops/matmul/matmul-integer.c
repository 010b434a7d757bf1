/* Products of integers, which wrap, and of booleans. Plain loops, in 64 bits. */
#include "ops/matmul/matmul-private.h"
#include "ops/support/access.h"

/* A piece is up to this many elements of one row of the result. */
#define PIECE_LENGTH 128
#define PRODUCT_NS 1.5
#define LOAD_NS 10.0

typedef struct
{
  GgeMatmulShape shape;
  int64_t pieces_per_row;
  int64_t n_pieces;
  int64_t tile_pieces;
} Tiling;

static double
estimate_piece (const GgeMatmulShape *shape)
{
  return (double) (shape->k + 1) *
         (LOAD_NS + (double) GGE_MIN (shape->n, PIECE_LENGTH) * PRODUCT_NS);
}

static void
init_tiling (Tiling *t, const GgeStep *step)
{
  gge_matmul_shape_init (&t->shape, step);
  t->pieces_per_row = gge_div_ceil (t->shape.n, PIECE_LENGTH);
  t->n_pieces = t->shape.n_batches * t->shape.m * t->pieces_per_row;
  t->tile_pieces = gge_tile_length (t->n_pieces, estimate_piece (&t->shape));
}

/* Returns false if the run has been stopped. */
static bool
multiply_piece (const GgeStep *step, int64_t row, int64_t column, GgeWorker *worker)
{
  const GgeMatmulShape *shape = &((const Tiling *) step->data)->shape;
  int64_t length = GGE_MIN (PIECE_LENGTH, shape->n - column);
  int64_t a_offset = gge_matmul_operand_get_offset (&shape->a, row / shape->m) +
                     row % shape->m * shape->a.line_stride;
  int64_t b_offset =
      gge_matmul_operand_get_offset (&shape->b, row / shape->m) + column * shape->b.line_stride;
  uint64_t sums[PIECE_LENGTH] = { 0 };
  int64_t a[PIECE_LENGTH];
  int64_t b[PIECE_LENGTH];

  for (int64_t start = 0; start < shape->k; start += PIECE_LENGTH)
    {
      int64_t depth = GGE_MIN (PIECE_LENGTH, shape->k - start);

      if (start > 0 && gge_worker_should_stop (worker))
        return false;

      gge_load_i64 (gge_step_input (step, 0), a_offset + start * shape->a.depth_stride,
                    shape->a.depth_stride, depth, a);
      for (int64_t i = 0; i < depth; i++)
        {
          gge_load_i64 (gge_step_input (step, 1), b_offset + (start + i) * shape->b.depth_stride,
                        shape->b.line_stride, length, b);
          for (int64_t j = 0; j < length; j++)
            sums[j] += (uint64_t) a[i] * (uint64_t) b[j];
        }
    }

  gge_store_i64 (&step->out, row * shape->n + column, 1, length, (const int64_t *) sums);
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  int64_t end = GGE_MIN ((tile + 1) * t->tile_pieces, t->n_pieces);

  for (int64_t i = tile * t->tile_pieces; i < end; i++)
    if (!multiply_piece (step, i / t->pieces_per_row, i % t->pieces_per_row * PIECE_LENGTH, worker))
      return;
}

double
gge_matmul_get_integer_cost (const GgeStep *step)
{
  Tiling t;

  init_tiling (&t, step);
  return (double) t.n_pieces * estimate_piece (&t.shape);
}

bool
gge_matmul_prepare_integer (GgeStep *step, GgeError *error)
{
  Tiling *t = gge_step_alloc (step, sizeof *t, error);

  if (!t)
    return false;

  init_tiling (t, step);
  step->data = t;
  gge_step_add_stage (step, run_tile, gge_div_ceil (t->n_pieces, t->tile_pieces));
  return true;
}
