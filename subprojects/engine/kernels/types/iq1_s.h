/* IQ1_S. Groups of 32: (d / 8 * odd scale) * level. A level is -8, 0 or 8 from the codebook,
 * plus a delta of 1 or -1 for the whole group. */
#pragma once

#include "kernels/types/codebooks.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  uint8_t indices[32];
  uint16_t high[8]; /* three more bits of each index, three of scale, and the sign of the delta */
} GgeBlockIQ1_S;

GGE_INLINE void
gge_iq1_unpack (int8_t levels[8], int index, int delta_sign)
{
  static const int8_t table[16] = { -7, 1, 9, [8] = -9, -1, 7 };

  gge_codes_unpack (levels, table, gge_iq1_s_codebook[index], delta_sign ? 255 : 0);
}

GGE_INLINE void
gge_decode_IQ1_S (float *values, const GgeBlockIQ1_S *block)
{
  int8_t levels[256], scales[8];

  for (int i = 0; i < 32; i++)
    {
      int high = block->high[i / 4];

      gge_iq1_unpack (levels + 8 * i, block->indices[i] | (high >> i % 4 * 3 & 7) << 8, high >> 15);
    }
  for (int i = 0; i < 8; i++)
    scales[i] = gge_odd_scale (block->high[i] >> 12 & 7);
  gge_scale_groups (values, levels, 32, gge_f16_to_f32 (block->d) / 8, scales);
}

#ifdef READS_PANELS

/* @high is the top of the index, and @delta_sign 0 or 1. */
GGE_INLINE Words
read_iq1_quants (Cursor at, int j, Words high, Words delta_sign, uint32_t zero)
{
  Words entry = gather (gge_iq1_s_codebook, get_field (at, at.group, j / 2 * 8, 8) | high << 8);
  Words lowest = (zero - 7) * 0x01010101 - (-delta_sign & 0x02020202);

  return move_bits (entry, j % 2 * 4, 2, 3) + lowest;
}

static const Format format_IQ1_S = { .n_groups = 8, .is_rolled = true, .zero = 16 };

GGE_INLINE Words
read_quants_IQ1_S (Cursor at, int j)
{
  Words high = get_field (at, 8, at.group * 16, 16);

  return read_iq1_quants (at, j, high >> j / 2 * 3 & 7, high >> 15, 16);
}

GGE_INLINE Scales
read_scales_IQ1_S (Cursor at)
{
  Words high = get_field (at, 8, at.group * 16, 16);

  return (Scales){ .scale = scale_by_odd (read_f16 (at, 0) / 8, high >> 12 & 7) };
}

#endif
