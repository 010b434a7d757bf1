#include "kernels/quant.h"

void
gge_quant_kernels_init (GgeQuantKernels *kernels, GgeCpuLevel level)
{
  *kernels = (GgeQuantKernels){ 0 };
  gge_quant_decoders_init_portable (kernels);
  gge_quant_encoders_init_portable (kernels);
#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    {
      gge_quant_decoders_init_avx2 (kernels);
      gge_quant_encoders_init_avx2 (kernels);
    }
#endif
}
