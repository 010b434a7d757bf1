/* Vectors of eight floats for AVX2 with FMA: what vector-math.h builds on, and masks for tails. */
#pragma once

#define GGE_LANES 8

#include "kernels/generic/vector-math.h"

#include <immintrin.h>

GGE_INLINE GgeFloats
gge_multiply_add (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return _mm256_fmadd_ps (a, b, c);
}

GGE_INLINE GgeFloats
gge_multiply_subtract (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return _mm256_fnmadd_ps (a, b, c);
}

/* The limit comes first, since minps and maxps return their second operand if either is NaN. */
GGE_INLINE GgeFloats
gge_at_least (GgeFloats x, float limit)
{
  return _mm256_max_ps (_mm256_set1_ps (limit), x);
}

GGE_INLINE GgeFloats
gge_at_most (GgeFloats x, float limit)
{
  return _mm256_min_ps (_mm256_set1_ps (limit), x);
}

GGE_INLINE GgeFloats
gge_choose (GgeInts mask, GgeFloats yes, GgeFloats no)
{
  return _mm256_blendv_ps (no, yes, (__m256) mask);
}

GGE_INLINE bool
gge_all (GgeInts mask)
{
  return _mm256_movemask_ps ((__m256) mask) == 0xff;
}

/* All ones in the first @n lanes, for 0 <= @n <= 8. */
GGE_INLINE __m256i
gge_first_lanes_avx2 (int64_t n)
{
  return _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) n),
                             _mm256_setr_epi32 (0, 1, 2, 3, 4, 5, 6, 7));
}
