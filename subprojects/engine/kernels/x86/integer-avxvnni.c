#define STEP_DEPTH 4

#include "kernels/x86/integer.h"

GGE_INLINE Words
load_weights (const char *weights)
{
  return *(const Words *) weights;
}

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) _mm256_dpbusd_avx_epi32 ((__m256i) sums, (__m256i) a, (__m256i) weights);
}

void
gge_integer_kernels_init_avxvnni (GgeIntegerKernels *kernels)
{
  set_kernels (kernels, 0.005f);
}
