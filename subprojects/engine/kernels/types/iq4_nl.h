/* IQ4_NL. d * level, with levels from gge_iq4_levels. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockIQ4_NL;

static const int8_t gge_iq4_levels[16] = { -127, -104, -83, -65, -49, -35, -22, -10,
                                           1,    13,   25,  38,  53,  69,  89,  113 };

GGE_INLINE void
gge_decode_IQ4_NL (float *values, const GgeBlockIQ4_NL *block)
{
  int8_t levels[32];

  gge_nibbles_look_up (levels, 32, block->qs, 16, gge_iq4_levels);
  gge_scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

static const Format format_IQ4_NL = { .n_groups = 1, .is_signed = true };

GGE_INLINE Words
read_quants_IQ4_NL (Cursor at, int j)
{
  return look_up (gge_iq4_levels, get_nibbles (at, j % 4, j / 4));
}

GGE_INLINE Scales
read_scales_IQ4_NL (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) };
}

#endif
