/* IQ3_S. Groups of 32: (d * odd scale) * level, with odd levels from -15 to 15. */
#pragma once

#include "kernels/types/codebooks.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t indices[32][2];
  uint8_t high[8]; /* the ninth bit of each index */
  uint8_t signs[32];
  uint8_t scales[4];
} GgeBlockIQ3_S;

GGE_INLINE void
gge_decode_IQ3_S (float *values, const GgeBlockIQ3_S *block)
{
  static const int8_t table[16] = { 1, 3, 5, 7, 9, 11, 13, 15, -1, -3, -5, -7, -9, -11, -13, -15 };
  int8_t levels[256], scales[8];

  for (int i = 0; i < 32; i++)
    {
      int high = block->high[i / 4] >> i % 4 * 2;
      uint32_t codes = gge_iq3_s_codebook[block->indices[i][0] | (high & 1) << 8] |
                       gge_iq3_s_codebook[block->indices[i][1] | (high & 2) << 7] << 4;

      gge_codes_unpack (levels + 8 * i, table, codes, block->signs[i]);
    }
  for (int i = 0; i < 8; i++)
    scales[i] = gge_odd_scale (block->scales[i / 2] >> i % 2 * 4 & 15);
  gge_scale_groups (values, levels, 32, gge_f16_to_f32 (block->d), scales);
}

#ifdef READS_PANELS

static const Format format_IQ3_S = { .n_groups = 8, .is_rolled = true, .zero = 16 };

GGE_INLINE Words
read_quants_IQ3_S (Cursor at, int j)
{
  static const int8_t quants[16] = { 17, 19, 21, 23, 25, 27, 29, 31, 15, 13, 11, 9, 7, 5, 3, 1 };
  Words low = get_field (at, 2 * at.group, j * 8, 8);
  Words high = get_field (at, 16, at.group * 8, 8) << (8 - j) & 256;
  Words signs = get_field (at, 18 + at.group, j / 2 * 8, 8);

  return look_up_four (quants, gather (gge_iq3_s_codebook, low | high), signs, j);
}

GGE_INLINE Scales
read_scales_IQ3_S (Cursor at)
{
  return (Scales){ .scale = scale_by_odd (read_f16 (at, 0), get_field (at, 26, at.group * 4, 4)) };
}

#endif
