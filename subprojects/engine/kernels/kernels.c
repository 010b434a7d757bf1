#include "kernels/kernels.h"

GgeKernels gge_kernels;

void
gge_kernels_init (GgeKernels *kernels, GgeCpuLevel level)
{
  gge_vector_kernels_init (&kernels->vector, level);
  gge_quant_kernels_init (&kernels->quant, level);
  gge_neural_kernels_init (&kernels->neural, level);
  gge_matmul_kernels_init (&kernels->matmul, level);
  gge_integer_kernels_init (&kernels->integer, level);
  gge_window_kernels_init (&kernels->window, level);
  gge_scan_kernels_init (&kernels->scan, level);
}

__attribute__ ((constructor (102))) static void
fill_table (void)
{
  gge_kernels_init (&gge_kernels, gge_cpu_get_level ());
}
