/* Q5_0. d * level, levels -16 to 15. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint32_t qh; /* bit i is the fifth of element i */
  uint8_t qs[16];
} GgeBlockQ5_0;

GGE_INLINE void
gge_fifth_bits_add (int8_t levels[32], uint32_t bits)
{
  for (int i = 0; i < 32; i++)
    levels[i] = (int8_t) (levels[i] + (bits >> i & 1) * 16);
}

GGE_INLINE void
gge_decode_Q5_0 (float *values, const GgeBlockQ5_0 *block)
{
  int8_t levels[32];

  gge_bits_unpack (levels, 32, block->qs, 16, 4, 16);
  gge_fifth_bits_add (levels, block->qh);
  gge_scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

/* clang-format off */
static const Field five_bit_fields[STEPS][MAX_FIELDS] = {
  { { 0, 0, 5, 0 } }, { { 1, 0, 5, 0 } }, { { 2, 0, 5, 0 } }, { { 3, 0, 5, 0 } },
  { { 4, 0, 5, 0 } },
  { { 0, 5, 3, 0 }, { 1, 5, 2, 3 } },
  { { 2, 5, 3, 0 }, { 4, 5, 2, 3 } },
  { { 3, 5, 3, 0 }, { 1, 7, 1, 3 }, { 4, 7, 1, 4 } },
};
/* clang-format on */

static const Format format_Q5_0 = { .n_groups = 1,
                                    .zero = 16,
                                    .regrouping = { 0, 5, five_bit_fields } };

GGE_INLINE Words
read_quants_Q5_0 (Cursor at, int j)
{
  return get_nibbles (at, 1 + j % 4, j / 4) | spread_nibble (get_word (at, 0) >> 4 * j) << 4;
}

GGE_INLINE Scales
read_scales_Q5_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) };
}

#endif
