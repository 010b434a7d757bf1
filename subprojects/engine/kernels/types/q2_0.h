/* Q2_0. d * level, levels -1 to 2. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockQ2_0;

GGE_INLINE void
gge_decode_Q2_0 (float *values, const GgeBlockQ2_0 *block)
{
  int8_t levels[64];

  gge_bits_unpack (levels, 64, block->qs, 1, 2, 1);
  gge_scale_levels (values, levels, 64, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

static const Field two_bit_fields[STEPS][MAX_FIELDS] = {
  { { 0, 0, 2, 3 } }, { { 0, 2, 2, 3 } }, { { 0, 4, 2, 3 } }, { { 0, 6, 2, 3 } },
  { { 1, 0, 2, 3 } }, { { 1, 2, 2, 3 } }, { { 1, 4, 2, 3 } }, { { 1, 6, 2, 3 } },
};

static const Format format_Q2_0 = {
  .n_groups = 2,
  .zero = 8,
  .regrouping = { 0, 2, two_bit_fields },
};

GGE_INLINE Words
read_quants_Q2_0 (Cursor at, int j)
{
  Words levels = get_field (at, at.group * 2, 8 * j, 8);

  /* One to a byte, and times 8, to share Q4_0's zero point. */
  levels |= levels << 12;
  return move_bits (levels | levels << 6, 0, 2, 3);
}

GGE_INLINE Scales
read_scales_Q2_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) / 8 };
}

#endif
