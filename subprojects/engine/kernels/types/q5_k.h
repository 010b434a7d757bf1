/* Q5_K. As Q4_K, with levels 0 to 31. */
#pragma once

#include "kernels/types/q4_k.h"
#include "kernels/types/q5_0.h"

typedef struct GGE_PACKED
{
  uint16_t d, dmin;
  uint8_t scales[12];
  uint8_t qh[32];
  uint8_t qs[128];
} GgeBlockQ5_K;

GGE_INLINE void
gge_decode_Q5_K (float *values, const GgeBlockQ5_K *block)
{
  int8_t levels[256];
  uint8_t scales[8], mins[8];

  gge_bits_unpack (levels, 256, block->qs, 32, 4, 0);
  gge_bits_add (levels, 256, block->qh, 32, 1, 4);
  gge_k_unpack_scales (scales, mins, block->scales);
  gge_scale_and_shift_groups (values, levels, 32, block->d, scales, block->dmin, mins);
}

#ifdef READS_PANELS

static const Format format_Q5_K = {
  .n_groups = 8,
  .zero = 16,
  .has_offset = true,
  .regrouping = { 3, 5, five_bit_fields },
};

GGE_INLINE Words
read_quants_Q5_K (Cursor at, int j)
{
  int g = at.group;

  return get_nibbles (at, 11 + g / 2 * 8 + j, g % 2) | get_bits (at, 3 + j, g, 1, 4);
}

GGE_INLINE Scales
read_scales_Q5_K (Cursor at)
{
  return read_scales_Q4_K (at);
}

#endif
