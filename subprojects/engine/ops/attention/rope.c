/* RoPE. Rows are taken token by token, so that all heads of a token share its sines and cosines. */
#include "ops/attention/rope.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/attention/attention.h"
#include "ops/registry.h"

#include <string.h>

enum
{
  X,
  POSITIONS,
  FREQUENCIES
};

typedef struct
{
  int64_t n_heads; /* with all batch axes */
  int64_t n_tokens;
  int64_t head_size;
  int64_t n_pairs;
  int64_t tile_rows;
} Rope;

static bool
rope_infer (GgeNode *node, GgeError *error)
{
  GgeRopePairing pairing = *(const GgeRopePairing *) node->params;
  const GgeNode *x = node->inputs[X];
  const GgeNode *positions = node->inputs[POSITIONS];
  const GgeNode *frequencies = node->inputs[FREQUENCIES];
  int rank = x->shape.rank;

  if (pairing != GGE_ROPE_HALVES && pairing != GGE_ROPE_ADJACENT)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("%d is no pairing"), (int) pairing);
  if (!gge_type_is_real (x->type) || !gge_type_is_real (frequencies->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the operand and the frequencies must have float types"));
  if (positions->type != GGE_TYPE_I32 && positions->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the positions must be I32 or I64"));
  if (rank < 2)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the operand needs the axes [..., tokens, size]"));
  if (positions->shape.rank != 1 || positions->shape.dims[0] != x->shape.dims[rank - 2])
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the positions must be a vector with an element for each token"));
  if (frequencies->shape.rank != 1 || frequencies->shape.dims[0] > x->shape.dims[rank - 1] / 2)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the frequencies must be a vector of at most half the head size"));
  if (x->shape.dims[rank - 1] > GGE_MAX_HEAD_SIZE)
    return gge_node_fail (node, error, GGE_ERROR_LIMIT, _ ("a head has more than %d elements"),
                          GGE_MAX_HEAD_SIZE);

  node->type = gge_type_combine (x->type, x->type);
  node->shape = x->shape;
  return true;
}

static double
get_position (const GgeView *positions, int64_t token)
{
  const void *position = gge_view_at (positions, token * positions->strides[0]);

  return positions->type == GGE_TYPE_I32 ? *(const int32_t *) position
                                         : (double) *(const int64_t *) position;
}

static void
rope_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeNeuralKernels *kernels = &gge_kernels.neural;
  const Rope *self = step->data;
  const GgeView *x = gge_step_input (step, X);
  GgeRotateFunc rotate = *(const GgeRopePairing *) step->params == GGE_ROPE_HALVES
                             ? kernels->rotate_halves
                             : kernels->rotate_adjacent;
  int token_axis = x->shape.rank - 2;
  int64_t n_rotated = 2 * self->n_pairs;
  int64_t row = tile * self->tile_rows;
  int64_t end = GGE_MIN (row + self->tile_rows, self->n_tokens * self->n_heads);
  float *sines = worker->scratch;
  float *cosines = sines + self->n_pairs;

  while (row < end)
    {
      int64_t token = row / self->n_heads, first_head = row % self->n_heads, first_row = row;

      kernels->sincos (sines, cosines, gge_step_input (step, FREQUENCIES)->data, self->n_pairs,
                       get_position (gge_step_input (step, POSITIONS), token));
      for (int64_t head = first_head; head < self->n_heads && row < end; head++, row++)
        {
          const float *in = (const float *) x->data + gge_view_offset (x, token_axis, head) +
                            token * x->strides[token_axis];
          float *out = (float *) step->out.data + (head * self->n_tokens + token) * self->head_size;

          rotate (out, in, sines, cosines, self->n_pairs);
          if (n_rotated < self->head_size)
            memcpy (out + n_rotated, in + n_rotated,
                    (size_t) (self->head_size - n_rotated) * sizeof (float));
        }
      gge_epilogue_apply (step, (first_head * self->n_tokens + token) * self->head_size,
                          row - first_row, self->n_tokens * self->head_size, self->head_size);
    }
}

static bool
rope_prepare (GgeStep *step, GgeError *error)
{
  const GgeShape *shape = &step->out.shape;
  Rope *self = gge_step_alloc (step, sizeof (Rope), error);
  int64_t n_rows = gge_shape_product (shape, 0, shape->rank - 1);
  double row_ns;

  if (self == NULL)
    return false;

  self->n_tokens = shape->dims[shape->rank - 2];
  self->head_size = shape->dims[shape->rank - 1];
  self->n_heads = n_rows / self->n_tokens;
  self->n_pairs = gge_step_input (step, FREQUENCIES)->shape.dims[0];

  row_ns =
      10 + 0.3 * (double) self->head_size + 3 * (double) self->n_pairs / (double) self->n_heads;
  row_ns += gge_epilogue_get_cost (step) * (double) self->head_size;
  self->tile_rows = gge_tile_length (n_rows, row_ns);
  if (self->tile_rows > self->n_heads)
    self->tile_rows = gge_round_up (self->tile_rows, self->n_heads);

  step->data = self;
  step->scratch_size = (size_t) self->head_size * sizeof (float);
  gge_step_add_stage (step, rope_tile, gge_div_ceil (n_rows, self->tile_rows));
  return true;
}

const GgeOp gge_op_rope = {
  .name = "rope",
  .params_size = sizeof (GgeRopePairing),
  .flags = GGE_OP_F32_RESULT | GGE_OP_EPILOGUE,
  .needs = { GGE_NEED_F32 | GGE_NEED_ROWS, 0, GGE_NEED_F32 | GGE_NEED_DENSE },
  .infer = rope_infer,
  .prepare = rope_prepare,
};
