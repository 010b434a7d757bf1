#include "kernels/matmul-private.h"

void
gge_matmul_kernels_init (GgeMatmulKernels *kernels, GgeCpuLevel level)
{
  gge_matmul_init_float (kernels);
  gge_matmul_init_quantized (kernels);
  gge_matmul_init_pack (kernels);

#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    {
      gge_matmul_init_float_avx2 (kernels);
      gge_matmul_init_quantized_avx2 (kernels);
      gge_matmul_init_pack_avx2 (kernels);
    }
#if GGE_HAVE_AVXVNNI
  if (level == GGE_CPU_AVXVNNI)
    gge_matmul_init_quantized_avxvnni (kernels);
#endif
#if GGE_HAVE_AVX512
  if (level >= GGE_CPU_AVX512BW)
    gge_matmul_init_float_avx512 (kernels);
  if (level >= GGE_CPU_AVX512)
    gge_matmul_init_quantized_avx512 (kernels);
#endif
#elif defined(__aarch64__)
  if (level >= GGE_CPU_NEON)
    gge_matmul_kernels_init_arm (kernels, level);
#endif
}
