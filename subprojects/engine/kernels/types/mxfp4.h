/* MXFP4. 2^(exponent - 128) * level, where a level is twice a float of four bits (E2M1). */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t exponent;
  uint8_t qs[16];
} GgeBlockMXFP4;

/* Each plus @zero. */
#define GGE_FP4_LEVELS(zero)                                                                       \
  {                                                                                                \
    (zero), (zero) + 1, (zero) + 2, (zero) + 3, (zero) + 4, (zero) + 6, (zero) + 8, (zero) + 12,   \
        (zero), (zero) -1, (zero) -2, (zero) -3, (zero) -4, (zero) -6, (zero) -8, (zero) -12       \
  }

static const int8_t gge_fp4_levels[16] = GGE_FP4_LEVELS (0);

GGE_INLINE void
gge_decode_MXFP4 (float *values, const GgeBlockMXFP4 *block)
{
  uint32_t e = block->exponent;
  int8_t levels[32];

  gge_nibbles_look_up (levels, 32, block->qs, 16, gge_fp4_levels);
  gge_scale_levels (values, levels, 32, gge_f32_from_bits (e < 2 ? (e + 1) << 21 : (e - 1) << 23));
}

#ifdef READS_PANELS

static const Format format_MXFP4 = { .n_groups = 1, .zero = 16 };

GGE_INLINE Words
read_quants_MXFP4 (Cursor at, int j)
{
  static const int8_t quants[16] = GGE_FP4_LEVELS (16);

  return look_up (quants, get_nibbles (at, j % 4, j / 4));
}

GGE_INLINE Scales
read_scales_MXFP4 (Cursor at)
{
  Words e = widen_bytes (at.block + at.column);

  return (Scales){ .scale = (Floats) choose_bits ((Ints) e < 2, (e + 1) << 21, (e - 1) << 23) };
}

#endif
