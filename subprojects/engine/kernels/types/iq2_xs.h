/* IQ2_XS. As IQ2_XXS, with a larger codebook and groups of 16. */
#pragma once

#include "kernels/types/iq2_xxs.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint16_t qs[32]; /* an index of nine bits, and seven signs */
  uint8_t scales[8];
} GgeBlockIQ2_XS;

GGE_INLINE void
gge_decode_IQ2_XS (float *values, const GgeBlockIQ2_XS *block)
{
  int8_t levels[256], scales[16];

  for (int i = 0; i < 32; i++)
    gge_codes_unpack (levels + 8 * i, gge_iq2_levels, gge_iq2_xs_codebook[block->qs[i] & 511],
                      gge_signs_complete (block->qs[i] >> 9));
  for (int i = 0; i < 16; i++)
    scales[i] = gge_odd_scale (block->scales[i / 2] >> i % 2 * 4 & 15);
  gge_scale_groups (values, levels, 16, gge_f16_to_f32 (block->d) / 8, scales);
}

#ifdef READS_PANELS

/* From a byte for each group, starting at word @first. */
GGE_INLINE Scales
read_iq2_scales (Cursor at, int first)
{
  Floats unit = read_f16 (at, 0) / 8;
  Words both = get_field (at, first, at.group * 8, 8);

  return (Scales){
    .scale = scale_by_odd (unit, both & 15),
    .second_scale = scale_by_odd (unit, both >> 4),
  };
}

static const Format format_IQ2_XS = {
  .n_groups = 8,
  .is_rolled = true,
  .is_signed = true,
  .is_split = true,
};

GGE_INLINE Words
read_quants_IQ2_XS (Cursor at, int j)
{
  Words bits = get_word (at, 2 * at.group + j / 4) >> j / 2 % 2 * 16;

  return look_up_eight (gge_iq2_levels, gather (gge_iq2_xs_codebook, bits & 511),
                        complete_signs (bits >> 9), j);
}

GGE_INLINE Scales
read_scales_IQ2_XS (Cursor at)
{
  return read_iq2_scales (at, 16);
}

#endif
