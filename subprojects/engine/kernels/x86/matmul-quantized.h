/* What the x86 kernels for quantized B have in common, for vectors of 8 or 16 lanes.
 *
 * The including file defines LANES and ROWS first, and its integer sums afterwards. */
#pragma once

#include "kernels/generic/matmul-quantized.h"

#include <immintrin.h>

#if LANES == 16
typedef __m512i Register;
typedef __m256i HalfRegister;
#define WIDE(intrinsic) _mm512_##intrinsic
#define REPEAT_16_BYTES _mm512_broadcast_i32x4
#else
typedef __m256i Register;
typedef __m128i HalfRegister;
#define WIDE(intrinsic) _mm256_##intrinsic
#define REPEAT_16_BYTES _mm256_broadcastsi128_si256
#endif

GGE_INLINE Floats
widen_halves (Halves halves)
{
  return WIDE (cvtph_ps) ((HalfRegister) halves);
}

GGE_INLINE Words
widen_bytes (const char *bytes)
{
  const __m128i *from = (const __m128i *) bytes;

  return (Words) WIDE (cvtepu8_epi32) (LANES == 16 ? _mm_loadu_si128 (from)
                                                   : _mm_loadl_epi64 (from));
}

GGE_INLINE Halves
extend_bytes (const char *bytes)
{
#if LANES == 16
  return (Halves) _mm256_cvtepi8_epi16 (_mm_loadu_si128 ((const __m128i *) bytes));
#else
  return (Halves) _mm_cvtepi8_epi16 (_mm_loadl_epi64 ((const __m128i *) bytes));
#endif
}

/* The unmasked forms merge into an undefined vector, which keeps gcc from sharing equal gathers. */
GGE_INLINE Words
gather (const uint32_t *table, Words indices)
{
#if LANES == 16
  return (Words) _mm512_mask_i32gather_epi32 (_mm512_setzero_si512 (), 0xffff, (Register) indices,
                                              table, 4);
#else
  return (Words) _mm256_mask_i32gather_epi32 (_mm256_setzero_si256 (), (const int *) table,
                                              (Register) indices, _mm256_set1_epi32 (-1), 4);
#endif
}

GGE_INLINE Words
look_up (const int8_t table[16], Words indices)
{
  Register entries = REPEAT_16_BYTES (_mm_loadu_si128 ((const __m128i *) table));

  return (Words) WIDE (shuffle_epi8) (entries, (Register) indices);
}

GGE_INLINE Floats
multiply_add (Floats a, Floats b, Floats c)
{
  return WIDE (fmadd_ps) (a, b, c);
}

/* Both parts of @bias, in each lane. */
GGE_INLINE Register
splat_bias (const int16_t bias[2])
{
  int32_t both;

  memcpy (&both, bias, sizeof both);
  return WIDE (set1_epi32) (both);
}
