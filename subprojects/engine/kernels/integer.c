#include "kernels/integer.h"

void
gge_integer_kernels_init (GgeIntegerKernels *kernels, GgeCpuLevel level)
{
  gge_integer_kernels_init_portable (kernels);
#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    gge_integer_kernels_init_avx2 (kernels);
#if GGE_HAVE_AVXVNNI
  if (level == GGE_CPU_AVXVNNI)
    gge_integer_kernels_init_avxvnni (kernels);
#endif
#if GGE_HAVE_AVX512
  if (level == GGE_CPU_AVX512BW)
    gge_integer_kernels_init_avx512bw (kernels);
  if (level >= GGE_CPU_AVX512)
    gge_integer_kernels_init_avx512 (kernels);
#endif
#elif defined(__aarch64__)
  if (level >= GGE_CPU_NEON)
    gge_integer_kernels_init_neon (kernels);
  if (level >= GGE_CPU_DOTPROD)
    gge_integer_kernels_init_dotprod (kernels);
#endif
}
