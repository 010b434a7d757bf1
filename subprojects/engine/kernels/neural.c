#include "kernels/neural.h"

void
gge_neural_kernels_init (GgeNeuralKernels *kernels, GgeCpuLevel level)
{
  gge_neural_kernels_init_portable (kernels);
  gge_attention_kernels_init_portable (kernels);

#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    {
      gge_neural_kernels_init_avx2 (kernels);
      gge_attention_kernels_init_avx2 (kernels);
    }
#if GGE_HAVE_AVX512
  if (level >= GGE_CPU_AVX512BW)
    {
      gge_neural_kernels_init_avx512 (kernels);
      gge_attention_kernels_init_avx512 (kernels);
    }
#endif
#elif defined(__aarch64__)
  if (level >= GGE_CPU_NEON)
    {
      gge_neural_kernels_init_neon (kernels);
      gge_attention_kernels_init_neon (kernels);
    }
#endif
}
