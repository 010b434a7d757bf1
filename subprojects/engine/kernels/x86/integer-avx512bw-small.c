#define LANES 16
#define STEP_DEPTH 4
#define ROWS 6

#include "kernels/x86/integer-pairs.h"

const GgeIntegerKernels gge_integer_kernels_avx512bw_small = KERNELS (0.006f);
