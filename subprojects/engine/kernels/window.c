#include "kernels/window.h"

void
gge_window_kernels_init (GgeWindowKernels *kernels, GgeCpuLevel level)
{
  gge_window_kernels_init_portable (kernels);
#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    gge_window_kernels_init_avx2 (kernels);
#if GGE_HAVE_AVX512
  if (level >= GGE_CPU_AVX512BW)
    gge_window_kernels_init_avx512bw (kernels);
#endif
#elif defined(__aarch64__)
  if (level >= GGE_CPU_NEON)
    gge_window_kernels_init_neon (kernels);
#endif
}
