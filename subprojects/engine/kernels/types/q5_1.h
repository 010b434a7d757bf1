/* Q5_1. d * level + m, levels 0 to 31. */
#pragma once

#include "kernels/types/q5_0.h"

typedef struct GGE_PACKED
{
  uint16_t d, m;
  uint32_t qh;
  uint8_t qs[16];
} GgeBlockQ5_1;

GGE_INLINE void
gge_decode_Q5_1 (float *values, const GgeBlockQ5_1 *block)
{
  int8_t levels[32];

  gge_bits_unpack (levels, 32, block->qs, 16, 4, 0);
  gge_fifth_bits_add (levels, block->qh);
  gge_scale_and_shift (values, levels, 32, gge_f16_to_f32 (block->d), gge_f16_to_f32 (block->m));
}

#ifdef READS_PANELS

static const Format format_Q5_1 = {
  .n_groups = 1,
  .zero = 16,
  .has_offset = true,
  .regrouping = { 0, 5, five_bit_fields },
};

GGE_INLINE Words
read_quants_Q5_1 (Cursor at, int j)
{
  return read_quants_Q5_0 (at, j);
}

GGE_INLINE Scales
read_scales_Q5_1 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0), .offsets = { read_f16 (at, 1) } };
}

#endif
