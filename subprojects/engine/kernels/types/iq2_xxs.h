/* IQ2_XXS. Groups of 32: (d / 8 * odd scale) * level, with levels from gge_iq2_levels. */
#pragma once

#include "kernels/types/codebooks.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  struct GGE_PACKED
  {
    uint8_t indices[4];
    uint32_t signs; /* seven bits for each index, and the scale in the top four */
  } groups[8];
} GgeBlockIQ2_XXS;

static const int8_t gge_iq2_levels[16] = { 8, 25, 43, [8] = -8, -25, -43 };

GGE_INLINE void
gge_decode_IQ2_XXS (float *values, const GgeBlockIQ2_XXS *block)
{
  int8_t levels[256], scales[8];

  for (int i = 0; i < 32; i++)
    gge_codes_unpack (levels + 8 * i, gge_iq2_levels,
                      gge_iq2_xxs_codebook[block->groups[i / 4].indices[i % 4]],
                      gge_signs_complete (block->groups[i / 4].signs >> i % 4 * 7));
  for (int i = 0; i < 8; i++)
    scales[i] = gge_odd_scale (block->groups[i].signs >> 28);
  gge_scale_groups (values, levels, 32, gge_f16_to_f32 (block->d) / 8, scales);
}

#ifdef READS_PANELS

static const Format format_IQ2_XXS = { .n_groups = 8, .is_rolled = true, .is_signed = true };

GGE_INLINE Words
read_quants_IQ2_XXS (Cursor at, int j)
{
  Words index = get_field (at, 2 * at.group, j / 2 * 8, 8);
  Words signs = complete_signs (get_word (at, 2 * at.group + 1) >> j / 2 * 7);

  return look_up_eight (gge_iq2_levels, gather (gge_iq2_xxs_codebook, index), signs, j);
}

GGE_INLINE Scales
read_scales_IQ2_XXS (Cursor at)
{
  return (Scales){
    .scale = scale_by_odd (read_f16 (at, 0) / 8, get_word (at, 2 * at.group + 1) >> 28),
  };
}

#endif
