#include "kernels/quant.h"

void
gge_quant_kernels_init (GgeQuantKernels *kernels, GgeCpuLevel level)
{
}
