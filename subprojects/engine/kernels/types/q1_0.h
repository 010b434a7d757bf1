/* Q1_0. d for a bit that is set, and -d for one that is not. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockQ1_0;

GGE_INLINE void
gge_decode_Q1_0 (float *values, const GgeBlockQ1_0 *block)
{
  float d = gge_f16_to_f32 (block->d);

  for (int i = 0; i < 128; i++)
    values[i] = block->qs[i / 8] >> i % 8 & 1 ? d : -d;
}

#ifdef READS_PANELS

static const Field one_bit_fields[STEPS][MAX_FIELDS] = {
  { { 0, 0, 1, 4 } }, { { 0, 1, 1, 4 } }, { { 0, 2, 1, 4 } }, { { 0, 3, 1, 4 } },
  { { 0, 4, 1, 4 } }, { { 0, 5, 1, 4 } }, { { 0, 6, 1, 4 } }, { { 0, 7, 1, 4 } },
};

static const Format format_Q1_0 = {
  .n_groups = 4,
  .zero = 8,
  .regrouping = { 0, 1, one_bit_fields },
};

GGE_INLINE Words
read_quants_Q1_0 (Cursor at, int j)
{
  /* 0 or 16, to lie on both sides of Q4_0's zero point. */
  return spread_nibble (get_word (at, at.group) >> 4 * j) << 4;
}

GGE_INLINE Scales
read_scales_Q1_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) / 8 };
}

#endif
