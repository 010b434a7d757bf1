/* Q3_K. Groups of 16: (d * scale) * level, levels -4 to 3. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t qh[32];
  uint8_t qs[64];
  uint8_t scales[12];
  uint16_t d;
} GgeBlockQ3_K;

/* The scales of the groups, -32 to 31. */
GGE_INLINE void
gge_q3_k_unpack_scales (int8_t scales[16], const GgeBlockQ3_K *block)
{
  gge_bits_unpack (scales, 16, block->scales, 8, 4, 32);
  gge_bits_add (scales, 16, block->scales + 8, 4, 2, 4);
}

GGE_INLINE void
gge_decode_Q3_K (float *values, const GgeBlockQ3_K *block)
{
  int8_t levels[256];
  int8_t scales[16];

  gge_bits_unpack (levels, 256, block->qs, 32, 2, 4);
  gge_bits_add (levels, 256, block->qh, 32, 1, 2);
  gge_q3_k_unpack_scales (scales, block);
  gge_scale_groups (values, levels, 16, gge_f16_to_f32 (block->d), scales);
}

#ifdef READS_PANELS

/* clang-format off */
static const Field three_bit_fields[STEPS][MAX_FIELDS] = {
  { { 0, 3, 3, 3 } }, { { 1, 3, 3, 3 } }, { { 2, 3, 3, 3 } },
  { { 0, 6, 2, 3 }, { 2, 6, 1, 5 } },
  { { 0, 0, 3, 3 } }, { { 1, 0, 3, 3 } }, { { 2, 0, 3, 3 } },
  { { 1, 6, 2, 3 }, { 2, 7, 1, 5 } },
};
/* clang-format on */

static const Format format_Q3_K = {
  .n_groups = 8,
  .zero = 32,
  .is_split = true,
  .has_factor = true,
  .regrouping = { 0, 3, three_bit_fields },
};

GGE_INLINE Words
read_quants_Q3_K (Cursor at, int j)
{
  int g = at.group;

  /* Times 8, to share Q6_K's zero point. */
  return get_bits (at, 8 + g / 4 * 8 + j, g % 4 * 2, 2, 3) | get_bits (at, j, g, 1, 5);
}

GGE_INLINE Scales
read_scales_Q3_K (Cursor at)
{
  int g = at.group;
  Words bytes = get_nibbles (at, 24 + g / 2 % 2, g / 4) | get_bits (at, 26, g / 2 * 2, 2, 4);

  bytes = (bytes + 0x60606060) ^ 0x80808080; /* each less 32 */
  return (Scales){
    .scale = read_f16 (at, 0) * 0.125f,
    .factors = { pick_factor (bytes, g % 2 * 2, true), pick_factor (bytes, g % 2 * 2 + 1, true) },
  };
}

#endif
