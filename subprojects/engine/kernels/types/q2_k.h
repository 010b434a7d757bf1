/* Q2_K. Groups of 16: (d * scale) * level - dmin * min, levels 0 to 3. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t scales[16]; /* the scale in the low nibble, the min in the high */
  uint8_t qs[64];
  uint16_t d, dmin;
} GgeBlockQ2_K;

GGE_INLINE void
gge_decode_Q2_K (float *values, const GgeBlockQ2_K *block)
{
  int8_t levels[256];
  uint8_t scales[32];

  gge_bits_unpack (levels, 256, block->qs, 32, 2, 0);
  gge_bits_unpack ((int8_t *) scales, 32, block->scales, 16, 4, 0);
  gge_scale_and_shift_groups (values, levels, 16, block->d, scales, block->dmin, scales + 16);
}

#ifdef READS_PANELS

static const Format format_Q2_K = {
  .n_groups = 8,
  .is_split = true,
  .has_factor = true,
  .has_offset = true,
};

GGE_INLINE Words
read_quants_Q2_K (Cursor at, int j)
{
  return get_bits (at, 4 + at.group / 4 * 8 + j, at.group % 4 * 2, 2, 0);
}

GGE_INLINE Scales
read_scales_Q2_K (Cursor at)
{
  int word = at.group / 2, byte = at.group % 2 * 2;
  Words factors = get_nibbles (at, word, 0), mins = get_nibbles (at, word, 1);
  Floats min_unit = -read_f16 (at, 1);

  return (Scales){
    .scale = read_f16 (at, 0),
    .offsets = { min_unit * to_floats (pick_byte (mins, byte)),
                 min_unit * to_floats (pick_byte (mins, byte + 1)) },
    .factors = { pick_factor (factors, byte, false), pick_factor (factors, byte + 1, false) },
  };
}

#endif
