/* Products of bytes. oneDNN multiplies them as they are, and the zero points come out as they do on
 * the CPU. A row of ones after those of A gives the sums of B's columns. */
#include "backends/onednn/onednn-private.h"
#include "ops/matmul/matmul-integer-pack.h"

#include <string.h>

static const GgeBlockSpeed speed = {
  .call = 2500,
  .product = 0.0035,
  .a = 0.05,
  .b = 0.03,
  .streamed = 0.1,
};

typedef struct
{
  GgeBlocking blocking;
  int64_t panel_size;
  int64_t row_size;                /* of A */
  int64_t sums_stride;             /* in elements */
  GgeDnnlPrimitive *primitives[8]; /* by the edges of the rows, the columns and the slab */
} Product;

/* What a block has in scratch. */
typedef struct
{
  uint32_t *sums;
  uint32_t *slab_sums;
  uint32_t *row_sums;
  char *rows;
  void *rest;
} Scratch;

/* Returns its size, and sets @scratch unless that is NULL. */
static size_t
lay_out (const Product *self, void *start, Scratch *scratch)
{
  int64_t n_rows = self->blocking.rows.length + 1;
  int64_t n_sums = n_rows * self->sums_stride,
          n_words = 2 * n_sums + gge_round_up (n_rows, GGE_PANEL);
  int64_t size = n_words * (int64_t) sizeof (uint32_t) + n_rows * self->row_size;
  uint32_t *words = start;

  if (scratch)
    *scratch = (Scratch){ words, words + n_sums, words + 2 * n_sums, (char *) (words + n_words),
                          (char *) start + size };
  return (size_t) size;
}

const char *
gge_dnnl_integer_decline (const GgeStep *step)
{
  GgeBlocking blocking;

  if (gge_kernels.integer.step_depth != 4 || gge_kernels.integer.a_is_signed)
    return "its sums of bytes are exact only with VNNI";
  if (gge_shape_count (&gge_step_input (step, 0)->shape) == 0)
    return "the inner dimension is 0";

  gge_blocking_init (&blocking, step, GGE_BLOCKING_PACKS, GGE_TYPE_I8);
  return blocking.b_is_packed ? NULL : "it takes only constant weights of bytes";
}

double
gge_dnnl_integer_cost (const GgeStep *step)
{
  GgeBlocking blocking;

  gge_blocking_init (&blocking, step, GGE_BLOCKING_PACKS, GGE_TYPE_I8);
  return gge_blocking_get_cost (&blocking, step, &speed);
}

static void
copy_rows (const GgeStep *step, const GgeBlockCall *call, const Scratch *scratch)
{
  const Product *self = step->data;
  const GgeMatmulOperand *a = &self->blocking.shape.a;
  const GgeView *view = gge_step_input (step, 0);
  int64_t offset = gge_matmul_operand_get_offset (a, call->batch) +
                   call->first_row * a->line_stride + call->first_depth;

  if (call->first_depth == 0)
    memset (scratch->row_sums, 0, (size_t) call->n_rows * sizeof (uint32_t));
  for (int64_t i = 0; i < call->n_rows; i++)
    scratch->row_sums[i] += gge_kernels.integer.pack_row (
        scratch->rows + i * self->row_size, gge_view_at (view, offset + i * a->line_stride),
        call->depth, (uint8_t) gge_bytes_get_shift (view->type, false));
  memset (scratch->rows + call->n_rows * self->row_size, 1, (size_t) call->depth);
}

static void
finish (const GgeStep *step, const GgeBlockCall *call, const Scratch *scratch)
{
  const Product *self = step->data;
  const GgeMatmulShape *shape = &self->blocking.shape;
  uint32_t *offsets = scratch->sums + call->n_rows * self->sums_stride, *zeros = scratch->slab_sums;
  uint32_t a_zero = gge_bytes_get_zero (step, 0, 0);

  for (int64_t i = 0; i < call->n_columns; i++)
    {
      offsets[i] *= a_zero;
      zeros[i] = gge_bytes_get_zero (step, 1, call->first_column + i);
    }
  for (int64_t i = 0; i < call->n_rows; i++)
    {
      GgeByteSums row = { scratch->sums + i * self->sums_stride, offsets, zeros,
                          scratch->row_sums[i] - (uint32_t) shape->k * a_zero };

      gge_kernels.integer.finish (call->c + i * shape->n, step->out.type, &row, call->n_columns);
    }
}

static const char *
multiply (const GgeStep *step, const GgeBlockCall *call)
{
  const Product *self = step->data;
  const GgeBlocking *blocking = &self->blocking;
  int edges = (call->n_rows < blocking->rows.length) * 4 +
              (call->n_columns < blocking->columns.length) * 2 +
              (call->depth < blocking->slabs.length);
  const char *weights = (const char *) gge_step_input (step, 1)->data +
                        gge_dnnl_get_panel_index (blocking, call) * self->panel_size;
  const char *problem;
  Scratch s;

  lay_out (self, call->scratch, &s);
  copy_rows (step, call, &s);
  problem = gge_dnnl_get_module ()->run (
      self->primitives[edges],
      &(GgeDnnlArguments){ s.rows, weights, NULL, call->first_depth > 0 ? s.slab_sums : s.sums,
                           s.rest });

  if (call->first_depth > 0)
    for (int64_t i = 0, n = (call->n_rows + 1) * self->sums_stride; i < n; i++)
      s.sums[i] += s.slab_sums[i];
  if (call->first_depth + call->depth == blocking->shape.k)
    finish (step, call, &s);
  return problem;
}

static void
destroy (GgeStep *step)
{
  Product *self = step->data;

  gge_dnnl_destroy (self->primitives, GGE_N_ELEMENTS (self->primitives));
}

bool
gge_dnnl_integer_prepare (GgeStep *step, GgeError *error)
{
  Product *self = gge_step_alloc (step, sizeof *self, error);
  size_t scratch_size = 0;
  GgeBlocking *blocking;

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  blocking = &self->blocking;
  gge_blocking_init (blocking, step, GGE_BLOCKING_PACKS, GGE_TYPE_I8);
  self->row_size = gge_bytes_get_row_size (blocking->slabs.length);
  self->sums_stride = gge_round_up (blocking->columns.length + 1, GGE_PANEL);

  for (int row = 0; row < gge_cut_count_edges (&blocking->rows); row++)
    for (int column = 0; column < gge_cut_count_edges (&blocking->columns); column++)
      for (int slab = 0; slab < gge_cut_count_edges (&blocking->slabs); slab++)
        {
          GgeDnnlSpec spec = {
            .kind = GGE_DNNL_MATMUL,
            .operands = GGE_DNNL_BYTES,
            .m = gge_cut_get_edge_length (&blocking->rows, row) + 1,
            .n = gge_cut_get_edge_length (&blocking->columns, column),
            .k = gge_cut_get_edge_length (&blocking->slabs, slab),
            .source_strides = { self->row_size, 1 },
            .result_stride = self->sums_stride,
            .packed = true,
          };

          if (!gge_dnnl_create (&spec, &self->primitives[row * 4 + column * 2 + slab],
                                &scratch_size, error))
            return false;
        }
  if (!gge_dnnl_pack_weights (step, blocking, &self->panel_size, error))
    return false;

  gge_blocking_add_stage (blocking, step, &gge_dnnl_loader, multiply,
                          lay_out (self, NULL, NULL) + scratch_size);
  return true;
}
