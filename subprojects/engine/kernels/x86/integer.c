#define LANES 8
#define STEP_DEPTH 2
#define ROWS 6

#include "kernels/x86/integer-pairs.h"

void
gge_integer_kernels_init_avx2 (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.012f);
  kernels->small = &gge_integer_kernels_avx2_small;
}
