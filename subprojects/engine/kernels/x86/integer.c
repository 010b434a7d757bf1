/* AVX2's product of bytes saturates when both are large, so these kernels widen them to 16 bits. */
#define STEP_DEPTH 2

#include "kernels/x86/integer.h"

GGE_INLINE Words
load_weights (const char *weights)
{
  return (Words) _mm256_cvtepi8_epi16 (_mm_load_si128 ((const __m128i *) weights));
}

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  sums += (Words) _mm256_madd_epi16 ((__m256i) a, (__m256i) weights);

  /* Or else gcc multiplies ahead, for which there are no registers left. */
  __asm__ volatile("" : "+x"(sums));
  return sums;
}

void
gge_integer_kernels_init_avx2 (GgeIntegerKernels *kernels)
{
  set_kernels (kernels, 0.012f);
}
