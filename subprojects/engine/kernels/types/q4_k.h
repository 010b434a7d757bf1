/* Q4_K. Groups of 32: (d * scale) * level - dmin * min, levels 0 to 15. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d, dmin;
  uint8_t scales[12];
  uint8_t qs[128];
} GgeBlockQ4_K;

/* The scales and mins of the groups of Q4_K and Q5_K, 0 to 63. Those of the first four groups
 * lie in the low bits of a byte each; the others have a nibble, and the two bits above those. */
GGE_INLINE void
gge_k_unpack_scales (uint8_t scales[8], uint8_t mins[8], const uint8_t packed[12])
{
  uint32_t words[3];

  memcpy (words, packed, sizeof words);

  const uint32_t scale_words[] = {
    words[0] & 0x3f3f3f3f,
    (words[2] & 0x0f0f0f0f) | (words[0] >> 2 & 0x30303030),
  };
  const uint32_t min_words[] = {
    words[1] & 0x3f3f3f3f,
    (words[2] >> 4 & 0x0f0f0f0f) | (words[1] >> 2 & 0x30303030),
  };

  memcpy (scales, scale_words, 8);
  memcpy (mins, min_words, 8);
}

GGE_INLINE void
gge_decode_Q4_K (float *values, const GgeBlockQ4_K *block)
{
  int8_t levels[256];
  uint8_t scales[8], mins[8];

  gge_bits_unpack (levels, 256, block->qs, 32, 4, 0);
  gge_k_unpack_scales (scales, mins, block->scales);
  gge_scale_and_shift_groups (values, levels, 32, block->d, scales, block->dmin, mins);
}

#ifdef READS_PANELS

/* The 6-bit scales of four groups if @which is 0, and their minimums if 1. */
GGE_INLINE Words
read_six_bits (Cursor at, int which)
{
  return at.group < 4 ? get_bits (at, which, 0, 6, 0)
                      : get_nibbles (at, 2, which) | get_bits (at, which, 6, 2, 4);
}

static const Format format_Q4_K = { .n_groups = 8, .has_offset = true };

GGE_INLINE Words
read_quants_Q4_K (Cursor at, int j)
{
  return get_nibbles (at, 3 + at.group / 2 * 8 + j, at.group % 2);
}

GGE_INLINE Scales
read_scales_Q4_K (Cursor at)
{
  return (Scales){
    .scale = read_f16 (at, 0) * to_floats (pick_byte (read_six_bits (at, 0), at.group % 4)),
    .offsets = { -read_f16 (at, 1) * to_floats (pick_byte (read_six_bits (at, 1), at.group % 4)) },
  };
}

#endif
