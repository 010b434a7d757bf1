/* Q4_0. d * level, levels -8 to 7. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockQ4_0;

GGE_INLINE void
gge_decode_Q4_0 (float *values, const GgeBlockQ4_0 *block)
{
  int8_t levels[32];

  gge_bits_unpack (levels, 32, block->qs, 16, 4, 8);
  gge_scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

static const Format format_Q4_0 = { .n_groups = 1, .zero = 8 };

GGE_INLINE Words
read_quants_Q4_0 (Cursor at, int j)
{
  return get_nibbles (at, j % 4, j / 4);
}

GGE_INLINE Scales
read_scales_Q4_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) };
}

#endif
