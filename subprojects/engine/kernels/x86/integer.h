/* What the two levels with vectors of 8 lanes give to the kernels of linear quantization. */
#pragma once

#define LANES 8
#define ROWS 6
#define PANELS 1

#include "kernels/generic/integer.h"

#include <immintrin.h>

GGE_INLINE LowBytes
get_low_bytes (Words words)
{
  Words halves = (Words) _mm256_shuffle_epi8 ((__m256i) words, _mm256_set1_epi32 (0x0c080400));

  return (LowBytes) (halves[0] | (uint64_t) halves[4] << 32);
}
