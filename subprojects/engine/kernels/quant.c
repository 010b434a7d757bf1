#include "kernels/quant.h"

void
gge_quant_kernels_init (GgeQuantKernels *kernels, GgeCpuLevel level)
{
  *kernels = (GgeQuantKernels){ 0 };
  gge_quant_decoders_init_portable (kernels);
}
