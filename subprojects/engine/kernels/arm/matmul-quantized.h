/* What both Arm levels give to the kernels for quantized B. All sums are plain 32-bit ones.
 *
 * The including file defines add_signed_products() afterwards. */
#pragma once

#define LANES 4
#define ROWS 4

#include "kernels/arm/matmul.h"
#include "kernels/generic/matmul-quantized.h"

#include <arm_neon.h>

GGE_INLINE Floats
widen_halves (Halves halves)
{
  return vcvt_f32_f16 (vreinterpret_f16_u16 (halves));
}

GGE_INLINE Words
look_up (const int8_t table[16], Words indices)
{
  return (Words) vqtbl1q_s8 (vld1q_s8 (table), (uint8x16_t) indices);
}

GGE_INLINE Ints
start_sums (const int16_t bias[2])
{
  return vdupq_n_s32 (bias[0] + bias[1]);
}

/* Weights below 64 are the same as signed bytes. */
GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return add_signed_products (sums, unsigned_weights, activations);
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

GGE_INLINE Ints
start_signed_sums (const int16_t bias[2], int zero)
{
  return (Ints){ 0 };
}

GGE_INLINE Floats
multiply_add (Floats a, Floats b, Floats c)
{
  return vfmaq_f32 (c, a, b);
}
