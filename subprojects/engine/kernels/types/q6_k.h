/* Q6_K. Groups of 16: (d * scale) * level, levels -32 to 31. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t ql[128];
  uint8_t qh[64];
  int8_t scales[16];
  uint16_t d;
} GgeBlockQ6_K;

GGE_INLINE void
gge_decode_Q6_K (float *values, const GgeBlockQ6_K *block)
{
  int8_t levels[256];

  gge_bits_unpack (levels, 256, block->ql, 64, 4, 32);
  gge_bits_add (levels, 256, block->qh, 32, 2, 4);
  gge_scale_groups (values, levels, 16, gge_f16_to_f32 (block->d), block->scales);
}

#ifdef READS_PANELS

/* clang-format off */
static const Field six_bit_fields[STEPS][MAX_FIELDS] = {
  { { 0, 0, 6, 0 } }, { { 1, 0, 6, 0 } }, { { 2, 0, 6, 0 } },
  { { 0, 6, 2, 0 }, { 1, 6, 2, 2 }, { 2, 6, 2, 4 } },
  { { 3, 0, 6, 0 } }, { { 4, 0, 6, 0 } }, { { 5, 0, 6, 0 } },
  { { 3, 6, 2, 0 }, { 4, 6, 2, 2 }, { 5, 6, 2, 4 } },
};
/* clang-format on */

static const Format format_Q6_K = {
  .n_groups = 8,
  .zero = 32,
  .is_split = true,
  .has_factor = true,
  .regrouping = { 0, 6, six_bit_fields },
};

GGE_INLINE Words
read_quants_Q6_K (Cursor at, int j)
{
  int g = at.group;

  return get_nibbles (at, g / 4 * 16 + g % 2 * 8 + j, g / 2 % 2) |
         get_bits (at, 32 + g / 4 * 8 + j, g % 4 * 2, 2, 4);
}

GGE_INLINE Scales
read_scales_Q6_K (Cursor at)
{
  Words bytes = get_word (at, 48 + at.group / 2);
  int first = at.group % 2 * 2;

  return (Scales){
    .scale = read_f16 (at, 0),
    .factors = { pick_factor (bytes, first, true), pick_factor (bytes, first + 1, true) },
  };
}

#endif
