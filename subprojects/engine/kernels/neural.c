#include "kernels/neural.h"

void
gge_neural_kernels_init (GgeNeuralKernels *kernels, GgeCpuLevel level)
{
}
