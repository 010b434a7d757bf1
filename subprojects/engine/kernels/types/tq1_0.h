/* TQ1_0. d * level, levels -1 to 1. A byte is a fraction of 256, whose digits in base 3 are the
 * levels plus 1. As in gge_bits_unpack(), a run of elements takes one digit of each byte. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint8_t wide[32];
  uint8_t narrow[16];
  uint8_t last[4]; /* of four digits each; the others have five */
  uint16_t d;
} GgeBlockTQ1_0;

static const uint8_t gge_powers_of_3[] = { 1, 3, 9, 27, 81 };

GGE_INLINE void
gge_digits_unpack (int8_t *restrict levels, const uint8_t *restrict bytes, int width, int n_digits)
{
  for (int digit = 0; digit < n_digits; digit++, levels += width)
    for (int i = 0; i < width; i++)
      levels[i] = (int8_t) (((uint8_t) (bytes[i] * gge_powers_of_3[digit]) * 3 >> 8) - 1);
}

GGE_INLINE void
gge_decode_TQ1_0 (float *values, const GgeBlockTQ1_0 *block)
{
  int8_t levels[256];

  gge_digits_unpack (levels, block->wide, 32, 5);
  gge_digits_unpack (levels + 160, block->narrow, 16, 5);
  gge_digits_unpack (levels + 240, block->last, 4, 4);
  gge_scale_levels (values, levels, 256, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

/* One digit of each byte of a word, as quants. */
GGE_INLINE Words
read_digits (Cursor at, int index, int digit)
{
  typedef uint16_t Pairs __attribute__ ((vector_size (4 * LANES)));
  Pairs pairs = (Pairs) get_word (at, index);
  uint16_t power = gge_powers_of_3[digit];
  Pairs even = (pairs * power & 0xff) * 3 >> 8;
  Pairs odd = ((pairs >> 8) * power & 0xff) * 3 & 0xff00;

  return (Words) (even | odd) + 0x07070707;
}

static const Format format_TQ1_0 = { .n_groups = 8, .zero = 8 };

GGE_INLINE Words
read_quants_TQ1_0 (Cursor at, int j)
{
  int step = at.group * STEPS + j;

  if (step < 40)
    return read_digits (at, step % 8, step / 8);
  if (step < 60)
    return read_digits (at, 8 + step % 4, (step - 40) / 4);
  return read_digits (at, 12, step - 60);
}

GGE_INLINE Scales
read_scales_TQ1_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) };
}

#endif
