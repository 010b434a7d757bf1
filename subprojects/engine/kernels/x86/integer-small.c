#define LANES 8
#define STEP_DEPTH 4
#define ROWS 4

#include "kernels/x86/integer-pairs.h"

const GgeIntegerKernels gge_integer_kernels_avx2_small = KERNELS (0.01f);
