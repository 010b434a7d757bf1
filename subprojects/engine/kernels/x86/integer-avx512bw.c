#define LANES 16
#define STEP_DEPTH 2
#define ROWS 6

#include "kernels/x86/integer-pairs.h"

void
gge_integer_kernels_init_avx512bw (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.008f);
  kernels->small = &gge_integer_kernels_avx512bw_small;
}
