/* IQ4_XS. Groups of 32: (d * scale) * level, with levels from gge_iq4_levels. */
#pragma once

#include "kernels/types/iq4_nl.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint16_t scales_h;
  uint8_t scales_l[4];
  uint8_t qs[128];
} GgeBlockIQ4_XS;

/* The scales of the groups, -32 to 31. */
GGE_INLINE void
gge_iq4_xs_unpack_scales (int8_t scales[8], const GgeBlockIQ4_XS *block)
{
  gge_bits_unpack (scales, 8, block->scales_l, 1, 4, 32);
  for (int i = 0; i < 8; i++)
    scales[i] = (int8_t) (scales[i] + (block->scales_h >> 2 * i & 3) * 16);
}

GGE_INLINE void
gge_decode_IQ4_XS (float *values, const GgeBlockIQ4_XS *block)
{
  int8_t levels[256];
  int8_t scales[8];

  gge_nibbles_look_up (levels, 256, block->qs, 16, gge_iq4_levels);
  gge_iq4_xs_unpack_scales (scales, block);
  gge_scale_groups (values, levels, 32, gge_f16_to_f32 (block->d), scales);
}

#ifdef READS_PANELS

static const Format format_IQ4_XS = { .n_groups = 8, .is_signed = true };

GGE_INLINE Words
read_quants_IQ4_XS (Cursor at, int j)
{
  return look_up (gge_iq4_levels, get_nibbles (at, 1 + at.group * 4 + j % 4, j / 4));
}

GGE_INLINE Scales
read_scales_IQ4_XS (Cursor at)
{
  Words low = get_word (at, 0) >> 4 * at.group & 15;
  Words high = __builtin_convertvector(get_half (at, 1), Words) >> 2 * at.group & 3;

  return (Scales){ .scale = read_f16 (at, 0) * to_floats ((Ints) (low | high << 4) - 32) };
}

#endif
