#define LANES 8
#define STEP_DEPTH 4
#define ROWS 6

#include "kernels/x86/integer.h"

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) _mm256_dpbusd_avx_epi32 ((Register) sums, (Register) a, (Register) weights);
}

void
gge_integer_kernels_init_avxvnni (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.005f);
}
