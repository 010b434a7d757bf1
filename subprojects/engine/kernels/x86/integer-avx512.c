#define LANES 16
#define STEP_DEPTH 4
#define ROWS 6
#define PANELS 4

#include "kernels/generic/integer.h"

#include <immintrin.h>

GGE_INLINE Words
load_weights (const char *weights)
{
  return *(const Words *) weights;
}

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) _mm512_dpbusd_epi32 ((__m512i) sums, (__m512i) a, (__m512i) weights);
}

GGE_INLINE LowBytes
get_low_bytes (Words words)
{
  return (LowBytes) _mm512_cvtepi32_epi8 ((__m512i) words);
}

void
gge_integer_kernels_init_avx512 (GgeIntegerKernels *kernels)
{
  set_kernels (kernels, 0.003f);
}
