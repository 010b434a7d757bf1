/* NVFP4. Groups of 16: scale / 2 * level, with the levels of MXFP4. A scale is a float of eight
 * bits (E4M3) without a sign, whose NaN counts as 0. */
#pragma once

#include "kernels/types/mxfp4.h"

typedef struct GGE_PACKED
{
  uint8_t scales[4];
  uint8_t qs[32];
} GgeBlockNVFP4;

GGE_INLINE void
gge_decode_NVFP4 (float *values, const GgeBlockNVFP4 *block)
{
  int8_t levels[64];

  gge_nibbles_look_up (levels, 64, block->qs, 8, gge_fp4_levels);
  for (int i = 0; i < 64; i += 16)
    {
      int scale = block->scales[i / 16];

      /* As the top of an F16, whose exponent has a bias of 15 in place of 7. */
      gge_scale_levels (values + i, levels + i, 16,
                        scale == 0x7f ? 0
                                      : gge_f16_to_f32 ((uint16_t) ((scale & 0x7f) << 7)) * 0x1p7f);
    }
}

#ifdef READS_PANELS

/* Half of the block's scale @i. */
GGE_INLINE Floats
read_half_e4m3 (Cursor at, int i)
{
  Words byte = get_field (at, 0, 8 * i, 8);
  Words bits = byte & 0x7f & (Words) (byte != 0x7f);
  Words subnormal = (Words) (to_floats ((Ints) bits) * 0x1p-10f);

  return (Floats) choose_bits ((Ints) bits < 8, subnormal, (bits << 20) + ((127 - 8) << 23));
}

static const Format format_NVFP4 = { .n_groups = 2, .zero = 32, .is_split = true };

GGE_INLINE Words
read_quants_NVFP4 (Cursor at, int j)
{
  static const int8_t quants[16] = GGE_FP4_LEVELS (32);

  return look_up (quants, get_nibbles (at, 1 + at.group * 4 + j / 4 * 2 + j % 2, j / 2 % 2));
}

GGE_INLINE Scales
read_scales_NVFP4 (Cursor at)
{
  return (Scales){
    .scale = read_half_e4m3 (at, 2 * at.group),
    .second_scale = read_half_e4m3 (at, 2 * at.group + 1),
  };
}

#endif
