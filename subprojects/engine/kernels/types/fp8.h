/* FP8. scale * value, where a value is a float of eight bits (E4M3). Files keep the scales apart,
 * for whole tensors, rows or tiles, so this block is our own. */
#pragma once

#include "kernels/types/bits.h"

#include <math.h>

typedef struct GGE_PACKED
{
  float scale;
  uint8_t qs[32];
} GgeBlockFP8;

GGE_INLINE float
gge_e4m3_to_f32 (uint8_t bits)
{
  /* As an F16, the same fields give a number that is 256 times smaller. */
  uint16_t half = (uint16_t) ((bits & 0x80) << 8 | (bits & 0x7f) << 7);

  return (bits & 0x7f) == 0x7f ? NAN : 256 * gge_f16_to_f32 (half);
}

GGE_INLINE void
gge_decode_FP8 (float *values, const GgeBlockFP8 *block)
{
  for (int i = 0; i < 32; i++)
    values[i] = block->scale * gge_e4m3_to_f32 (block->qs[i]);
}

#ifdef READS_PANELS

static const Format format_FP8 = { .n_groups = 1, .is_float = true };

GGE_INLINE Words
read_quants_FP8 (Cursor at, int j)
{
  return get_word (at, 1 + j);
}

GGE_INLINE Scales
read_scales_FP8 (Cursor at)
{
  return (Scales){ .scale = (Floats) get_word (at, 0) };
}

#endif
