/* Turns blocks of codes, which fill each byte from its low bits up, into weights of one of our types.
 * A weight is scale * (code - zero point), with a scale and a zero point for each block. */
#include "ops/unpack-blocks.h"

#include "base/i18n.h"
#include "kernels/types/fp8.h"
#include "kernels/types/q4_0.h"
#include "kernels/types/q5_0.h"
#include "kernels/types/q8_0.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"

#include <stdlib.h>

#define GROUP 32
#define ELEMENT_NS 1.5

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeUnpackParams *params = node->params;
  const GgeShape *codes = &node->inputs[0]->shape;
  GgeType type = params->type;

  if (params->bits != 2 && params->bits != 4 && params->bits != 8)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("a code must have 2, 4 or 8 bits"));
  if (type != GGE_TYPE_F32 && type != GGE_TYPE_FP8 && type != GGE_TYPE_Q4_0 &&
      type != GGE_TYPE_Q5_0 && type != GGE_TYPE_Q8_0)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the result cannot have this type"));
  if (node->inputs[0]->type != GGE_TYPE_U8 || !gge_type_is_real (node->inputs[1]->type) ||
      node->inputs[2]->type != GGE_TYPE_U8)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the codes and the zero points must be U8, and the scales floats"));

  for (int i = 1; i < 3; i++)
    if (codes->rank != 3 || codes->dims[2] * 8 / params->bits % gge_types[type].block_length != 0 ||
        !gge_shape_equal (&node->inputs[i]->shape,
                          &(GgeShape){ 2, { codes->dims[0], codes->dims[1] } }))
      return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                            _ ("each whole block needs a scale and a zero point"));

  node->type = type;
  node->shape =
      (GgeShape){ 2, { codes->dims[0], codes->dims[1] * codes->dims[2] * 8 / params->bits } };
  return true;
}

static void
join_nibbles (uint8_t *bytes, const int *levels, int zero)
{
  for (int i = 0; i < GROUP / 2; i++)
    bytes[i] = (uint8_t) (((levels[i] + zero) & 15) | ((levels[i + GROUP / 2] + zero) & 15) << 4);
}

static void
write_block (void *to, GgeType type, const int *levels, float scale)
{
  static const uint8_t e4m3[16] = { 0x00, 0x38, 0x40, 0x44, 0x48, 0x4a, 0x4c, 0x4e,
                                    0x50, 0x51, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57 };
  GgeBlockFP8 *fp8 = to;
  GgeBlockQ4_0 *q4 = to;
  GgeBlockQ5_0 *q5 = to;
  GgeBlockQ8_0 *q8 = to;

  switch (type)
    {
    case GGE_TYPE_FP8:
      fp8->scale = scale;
      for (int i = 0; i < GROUP; i++)
        fp8->qs[i] = (uint8_t) (e4m3[abs (levels[i]) & 15] | (levels[i] < 0) << 7);
      break;
    case GGE_TYPE_Q4_0:
      q4->d = gge_f16_from_f32 (scale);
      join_nibbles (q4->qs, levels, 8);
      break;
    case GGE_TYPE_Q5_0:
      *q5 = (GgeBlockQ5_0){ .d = gge_f16_from_f32 (scale) };
      join_nibbles (q5->qs, levels, 16);
      for (int i = 0; i < GROUP; i++)
        q5->qh |= (uint32_t) (levels[i] >= 0) << i;
      break;
    default:
      q8->d = gge_f16_from_f32 (scale);
      for (int i = 0; i < GROUP; i++)
        q8->qs[i] = (int8_t) levels[i];
    }
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeUnpackParams *params = step->params;
  const GgeTiling *tiling = step->data;
  const uint8_t *codes = gge_step_input (step, 0)->data, *zeros = gge_step_input (step, 2)->data;
  const float *scales = gge_step_input (step, 1)->data;
  int64_t block_length = gge_step_input (step, 0)->shape.dims[2] * 8 / params->bits;
  int64_t end = gge_tiling_get_end (tiling, tile);
  int bits = params->bits;

  for (int64_t at = tile * tiling->length, n; at < end; at += n)
    {
      int64_t block = at / block_length;
      void *to = gge_view_at (&step->out, at);
      int levels[GROUP] = { 0 };

      n = GGE_MIN (GROUP, GGE_MIN ((block + 1) * block_length, end) - at);
      for (int64_t i = 0, bit = at * bits; i < n; i++, bit += bits)
        levels[i] = (codes[bit >> 3] >> (bit & 7) & ((1 << bits) - 1)) - zeros[block];

      if (params->type != GGE_TYPE_F32)
        write_block (to, params->type, levels, scales[block]);
      else
        for (int64_t i = 0; i < n; i++)
          ((float *) to)[i] = (float) levels[i] * scales[block];
    }
}

static double
cost (const GgeStep *step)
{
  return ELEMENT_NS * (double) gge_shape_count (&step->out.shape);
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  step->data = gge_step_alloc (step, sizeof (GgeTiling), error);
  if (!step->data)
    return false;

  gge_tiling_add_stage (step->data, step, run_tile);
  return true;
}

const GgeOp gge_op_unpack_blocks = {
  .name = "unpack_blocks",
  .params_size = sizeof (GgeUnpackParams),
  .needs = { GGE_NEED_DENSE, GGE_NEED_F32 | GGE_NEED_DENSE, GGE_NEED_DENSE },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
