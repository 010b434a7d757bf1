/* TQ2_0. d * level, levels -1 to 2, of which files use the first three. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t qs[64];
  uint16_t d;
} GgeBlockTQ2_0;

GGE_INLINE void
gge_decode_TQ2_0 (float *values, const GgeBlockTQ2_0 *block)
{
  int8_t levels[256];

  gge_bits_unpack (levels, 256, block->qs, 32, 2, 1);
  gge_scale_levels (values, levels, 256, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

static const Format format_TQ2_0 = { .n_groups = 8, .zero = 8 };

GGE_INLINE Words
read_quants_TQ2_0 (Cursor at, int j)
{
  /* Times 8, to share Q4_0's zero point. */
  return get_bits (at, at.group / 4 * 8 + j, at.group % 4 * 2, 2, 3);
}

GGE_INLINE Scales
read_scales_TQ2_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) / 8 };
}

#endif
