#pragma once

#include "kernels/cpu.h"

typedef struct
{
  int unused;
} GgeVectorKernels;

void gge_vector_kernels_init (GgeVectorKernels *kernels, GgeCpuLevel level);
