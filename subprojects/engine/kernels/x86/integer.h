/* What the x86 levels give to the kernels of linear quantization, for vectors of 8 or 16 lanes.
 *
 * The including file defines LANES, STEP_DEPTH and ROWS first, and add_products() afterwards. */
#pragma once

#define PANELS (LANES == 16 ? 4 : 1)

#include "kernels/generic/integer.h"

#include <immintrin.h>

#if LANES == 16
typedef __m512i Register;
typedef __m256i HalfRegister;
#define WIDE(intrinsic) _mm512_##intrinsic
#else
typedef __m256i Register;
typedef __m128i HalfRegister;
#define WIDE(intrinsic) _mm256_##intrinsic
#endif

GGE_INLINE Words
load_weights (const char *weights)
{
  return STEP_DEPTH == 2 ? (Words) WIDE (cvtepi8_epi16) (*(const HalfRegister *) weights)
                         : *(const Words *) weights;
}

GGE_INLINE LowBytes
get_low_bytes (Words words)
{
#if LANES == 16
  return (LowBytes) _mm512_cvtepi32_epi8 ((Register) words);
#else
  Words halves = (Words) _mm256_shuffle_epi8 ((Register) words, _mm256_set1_epi32 (0x0c080400));

  return (LowBytes) (halves[0] | (uint64_t) halves[4] << 32);
#endif
}

GGE_INLINE Ints
widen_bytes (LowBytes bytes)
{
#if LANES == 16
  return (Ints) _mm512_cvtepu8_epi32 ((__m128i) bytes);
#else
  return (Ints) _mm256_cvtepu8_epi32 (_mm_cvtsi64_si128 ((int64_t) bytes));
#endif
}
