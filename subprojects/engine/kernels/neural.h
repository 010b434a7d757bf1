#pragma once

#include "kernels/cpu.h"

typedef struct
{
  int unused;
} GgeNeuralKernels;

void gge_neural_kernels_init (GgeNeuralKernels *kernels, GgeCpuLevel level);
