#include "kernels/scan.h"

void
gge_scan_kernels_init (GgeScanKernels *kernels, GgeCpuLevel level)
{
  gge_scan_kernels_init_portable (kernels);
#if defined(__x86_64__)
  if (level >= GGE_CPU_AVX2)
    gge_scan_kernels_init_avx2 (kernels);
#elif defined(__aarch64__)
  if (level >= GGE_CPU_NEON)
    gge_scan_kernels_init_neon (kernels);
#endif
}
