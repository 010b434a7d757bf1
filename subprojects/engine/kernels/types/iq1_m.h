/* IQ1_M. As IQ1_S, with a scale for each 16 values and a delta for each 8. */
#pragma once

#include "kernels/types/iq1_s.h"

typedef struct GGE_PACKED
{
  uint8_t indices[32];
  uint8_t high[16];   /* for each index, three more bits and the sign of the delta */
  uint16_t scales[4]; /* four of three bits each, and a nibble of d on top */
} GgeBlockIQ1_M;

GGE_INLINE void
gge_decode_IQ1_M (float *values, const GgeBlockIQ1_M *block)
{
  int8_t levels[256], scales[16];
  uint16_t d = 0;

  for (int i = 0; i < 4; i++)
    d |= block->scales[i] >> 12 << 4 * i;
  for (int i = 0; i < 32; i++)
    {
      int high = block->high[i / 2] >> i % 2 * 4;

      gge_iq1_unpack (levels + 8 * i, block->indices[i] | (high & 7) << 8, high & 8);
    }
  for (int i = 0; i < 16; i++)
    scales[i] = gge_odd_scale (block->scales[i / 4] >> i % 4 * 3 & 7);
  gge_scale_groups (values, levels, 16, gge_f16_to_f32 (d) / 8, scales);
}

#ifdef READS_PANELS

static const Format format_IQ1_M = {
  .n_groups = 8,
  .is_rolled = true,
  .zero = 32,
  .is_split = true,
  .has_factor = true,
};

GGE_INLINE Words
read_quants_IQ1_M (Cursor at, int j)
{
  Words high = get_field (at, 8, at.group * 16, 16) >> j / 2 * 4;

  return read_iq1_quants (at, j, high & 7, high >> 3 & 1, 32);
}

GGE_INLINE Scales
read_scales_IQ1_M (Cursor at)
{
  Words first = get_word (at, 12), second = get_word (at, 13);
  Words d =
      (first >> 12 & 0xf) | (first >> 24 & 0xf0) | (second >> 4 & 0xf00) | (second >> 16 & 0xf000);
  Words both = get_field (at, 12, at.group / 2 * 16 + at.group % 2 * 6, 6);

  return (Scales){
    .scale = widen_halves (__builtin_convertvector(d, Halves)) / 8,
    .factors = { pick_factor (2 * (both & 7) + 1, 0, false),
                 pick_factor (2 * (both >> 3) + 1, 0, false) },
  };
}

#endif
