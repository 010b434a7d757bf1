/* Vectors of sixteen floats for AVX-512: what vector-math.h builds on. */
#pragma once

#define GGE_LANES 16

#include "kernels/generic/vector-math.h"

#include <immintrin.h>

GGE_INLINE GgeFloats
gge_multiply_add (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return _mm512_fmadd_ps (a, b, c);
}

GGE_INLINE GgeFloats
gge_multiply_subtract (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return _mm512_fnmadd_ps (a, b, c);
}

/* The limit comes first, since minps and maxps return their second operand if either is NaN. */
GGE_INLINE GgeFloats
gge_at_least (GgeFloats x, float limit)
{
  return _mm512_max_ps (_mm512_set1_ps (limit), x);
}

GGE_INLINE GgeFloats
gge_at_most (GgeFloats x, float limit)
{
  return _mm512_min_ps (_mm512_set1_ps (limit), x);
}

GGE_INLINE GgeFloats
gge_choose (GgeInts mask, GgeFloats yes, GgeFloats no)
{
  return (GgeFloats) ((mask & (GgeInts) yes) | (~mask & (GgeInts) no));
}

GGE_INLINE bool
gge_all (GgeInts mask)
{
  return _mm512_test_epi32_mask ((__m512i) mask, (__m512i) mask) == 0xffff;
}
