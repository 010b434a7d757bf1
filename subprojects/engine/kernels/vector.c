#include "kernels/vector.h"

void
gge_vector_kernels_init (GgeVectorKernels *kernels, GgeCpuLevel level)
{
}
