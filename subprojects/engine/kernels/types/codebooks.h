/* What the types IQ1 to IQ3 share. They store a run of eight or four values as an index into a
 * codebook, and mostly a sign for each value.
 *
 * An entry has a code for each value: that of value i in the low nibble of byte i, and that of
 * value 4 + i in its high nibble. Codes are below 8, which leaves the nibble's top bit for the
 * sign. So one look-up in a table of 16 gives the signed level. */
#pragma once

#include "kernels/types/bits.h"

extern const uint32_t gge_iq1_s_codebook[2048];
extern const uint32_t gge_iq2_xxs_codebook[256];
extern const uint32_t gge_iq2_xs_codebook[512];
extern const uint32_t gge_iq2_s_codebook[1024];
extern const uint32_t gge_iq3_xxs_codebook[256];
extern const uint32_t gge_iq3_s_codebook[512];

/* Sets the levels of eight values. Bit i of @signs is the sign of value i. */
GGE_INLINE void
gge_codes_unpack (int8_t levels[8], const int8_t table[16], uint32_t codes, unsigned signs)
{
  for (int i = 0; i < 8; i++)
    levels[i] = table[(codes >> (i % 4 * 8 + i / 4 * 4) & 7) | (signs >> i & 1) << 3];
}

/* The eight signs that the low seven of @bits stand for: an even number are negative. */
GGE_INLINE unsigned
gge_signs_complete (uint32_t bits)
{
  return (bits & 127) | (unsigned) __builtin_parity (bits & 127) << 7;
}

/* The scales of groups are stored as @n, and are the odd number 2 n + 1. */
GGE_INLINE int8_t
gge_odd_scale (unsigned n)
{
  return (int8_t) (2 * n + 1);
}

#ifdef READS_PANELS

/* As gge_signs_complete(). */
GGE_INLINE Words
complete_signs (Words bits)
{
  static const int8_t parities[16] = { 0,    -128, -128, 0,    -128, 0,    0,    -128,
                                       -128, 0,    0,    -128, 0,    -128, -128, 0 };

  bits &= 127;
  return bits | look_up (parities, (bits ^ bits >> 4) & 15);
}

/* Moves eight signs to their places in an entry. */
GGE_INLINE Words
spread_signs (Words signs)
{
  signs |= signs << 14;
  return (signs << 3 | signs << 10) & 0x88888888;
}

/* The quants of step @j, which is one half of an entry of eight values. */
GGE_INLINE Words
look_up_eight (const int8_t table[16], Words entry, Words signs, int j)
{
  return look_up (table, move_bits (entry | spread_signs (signs), j % 2 * 4, 4, 0));
}

/* The same for an entry of four values, which takes half of @signs. */
GGE_INLINE Words
look_up_four (const int8_t table[16], Words entry, Words signs, int j)
{
  return look_up (table, entry | move_bits (spread_signs (signs), j % 2 * 4 + 3, 1, 3));
}

/* @unit times the odd scale that @n stands for. */
GGE_INLINE Floats
scale_by_odd (Floats unit, Words n)
{
  return unit * to_floats ((Ints) (2 * n + 1));
}

#endif
