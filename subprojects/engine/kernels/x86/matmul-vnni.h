/* What both widths of VNNI give to the kernels for quantized B. All sums are plain 32-bit ones.
 *
 * The including file defines LANES and ROWS first, and add_products() afterwards. */
#pragma once

/* Signed weights become unsigned ones with a zero point of 128. */
#define SIGNED_FLIP 0x80808080

#include "kernels/x86/matmul-quantized.h"

/* In each lane, the sum of the two parts of @bias, times @factor. */
GGE_INLINE Ints
join_bias (const int16_t bias[2], int16_t factor)
{
  return (Ints) WIDE (madd_epi16) (splat_bias (bias), WIDE (set1_epi16) (factor));
}

GGE_INLINE Ints
start_sums (const int16_t bias[2])
{
  return join_bias (bias, 1);
}

GGE_INLINE Ints
start_signed_sums (const int16_t bias[2], int zero)
{
  return join_bias (bias, (int16_t) (128 / zero));
}

GGE_INLINE Ints
add_signed_products (Ints sums, Words weights, Words activations)
{
  return add_products (sums, weights, activations);
}

GGE_INLINE Ints
pick_factor (Words bytes, int which, bool may_be_negative)
{
  return (Ints) (bytes << (24 - 8 * which)) >> 24;
}

GGE_INLINE Ints
finish_sums (Ints sums, Ints factors)
{
  return sums * factors;
}
