#define LANES 16
#define STEP_DEPTH 4
#define ROWS 6

#include "kernels/x86/integer.h"

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) _mm512_dpbusd_epi32 ((Register) sums, (Register) a, (Register) weights);
}

void
gge_integer_kernels_init_avx512 (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.003f);
}
