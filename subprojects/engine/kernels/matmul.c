#include "kernels/matmul.h"

void
gge_matmul_kernels_init (GgeMatmulKernels *kernels, GgeCpuLevel level)
{
}
