/* IQ3_XXS. Groups of 32: (d / 4 * odd scale) * level, with levels from gge_iq3_xxs_levels. */
#pragma once

#include "kernels/types/codebooks.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t indices[32][2];
  uint32_t signs[8]; /* seven bits for each two indices, and the scale in the top four */
} GgeBlockIQ3_XXS;

static const int8_t gge_iq3_xxs_levels[16] = { 4,  12,  20,  28,  36,  44,  52,  62,
                                               -4, -12, -20, -28, -36, -44, -52, -62 };

GGE_INLINE void
gge_decode_IQ3_XXS (float *values, const GgeBlockIQ3_XXS *block)
{
  int8_t levels[256], scales[8];

  for (int i = 0; i < 32; i++)
    {
      uint32_t codes = gge_iq3_xxs_codebook[block->indices[i][0]] |
                       gge_iq3_xxs_codebook[block->indices[i][1]] << 4;

      gge_codes_unpack (levels + 8 * i, gge_iq3_xxs_levels, codes,
                        gge_signs_complete (block->signs[i / 4] >> i % 4 * 7));
    }
  for (int i = 0; i < 8; i++)
    scales[i] = gge_odd_scale (block->signs[i] >> 28);
  gge_scale_groups (values, levels, 32, gge_f16_to_f32 (block->d) / 4, scales);
}

#ifdef READS_PANELS

static const Format format_IQ3_XXS = { .n_groups = 8, .is_rolled = true, .is_signed = true };

GGE_INLINE Words
read_quants_IQ3_XXS (Cursor at, int j)
{
  Words index = get_field (at, 2 * at.group, j * 8, 8);
  Words signs = complete_signs (get_word (at, 16 + at.group) >> j / 2 * 7);

  return look_up_four (gge_iq3_xxs_levels, gather (gge_iq3_xxs_codebook, index), signs, j);
}

GGE_INLINE Scales
read_scales_IQ3_XXS (Cursor at)
{
  return (Scales){
    .scale = scale_by_odd (read_f16 (at, 0) / 4, get_word (at, 16 + at.group) >> 28),
  };
}

#endif
