/* Q4_1. d * level + m, levels 0 to 15. */
#pragma once

#include "kernels/types/q4_0.h"

typedef struct GGE_PACKED
{
  uint16_t d, m;
  uint8_t qs[16];
} GgeBlockQ4_1;

GGE_INLINE void
gge_decode_Q4_1 (float *values, const GgeBlockQ4_1 *block)
{
  int8_t levels[32];

  gge_bits_unpack (levels, 32, block->qs, 16, 4, 0);
  gge_scale_and_shift (values, levels, 32, gge_f16_to_f32 (block->d), gge_f16_to_f32 (block->m));
}

#ifdef READS_PANELS

static const Format format_Q4_1 = { .n_groups = 1, .has_offset = true };

GGE_INLINE Words
read_quants_Q4_1 (Cursor at, int j)
{
  return read_quants_Q4_0 (at, j);
}

GGE_INLINE Scales
read_scales_Q4_1 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0), .offsets = { read_f16 (at, 1) } };
}

#endif
