/* IQ2_S. As IQ2_XS, with a larger codebook and all signs stored. */
#pragma once

#include "kernels/types/iq2_xs.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t indices[32];
  uint8_t signs[32];
  uint8_t high[8]; /* two more bits of each index */
  uint8_t scales[8];
} GgeBlockIQ2_S;

GGE_INLINE void
gge_decode_IQ2_S (float *values, const GgeBlockIQ2_S *block)
{
  int8_t levels[256], scales[16];

  for (int i = 0; i < 32; i++)
    {
      int index = block->indices[i] | (block->high[i / 4] >> i % 4 * 2 & 3) << 8;

      gge_codes_unpack (levels + 8 * i, gge_iq2_levels, gge_iq2_s_codebook[index], block->signs[i]);
    }
  for (int i = 0; i < 16; i++)
    scales[i] = gge_odd_scale (block->scales[i / 2] >> i % 2 * 4 & 15);
  gge_scale_groups (values, levels, 16, gge_f16_to_f32 (block->d) / 8, scales);
}

#ifdef READS_PANELS

static const Format format_IQ2_S = {
  .n_groups = 8,
  .is_rolled = true,
  .is_signed = true,
  .is_split = true,
};

GGE_INLINE Words
read_quants_IQ2_S (Cursor at, int j)
{
  Words low = get_field (at, at.group, j / 2 * 8, 8);
  Words high = get_field (at, 16, at.group * 8, 8) >> j / 2 * 2 & 3;
  Words signs = get_field (at, 8 + at.group, j / 2 * 8, 8);

  return look_up_eight (gge_iq2_levels, gather (gge_iq2_s_codebook, low | high << 8), signs, j);
}

GGE_INLINE Scales
read_scales_IQ2_S (Cursor at)
{
  return read_iq2_scales (at, 18);
}

#endif
