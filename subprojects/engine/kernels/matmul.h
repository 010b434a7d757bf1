#pragma once

#include "kernels/cpu.h"

typedef struct
{
  int unused;
} GgeMatmulKernels;

void gge_matmul_kernels_init (GgeMatmulKernels *kernels, GgeCpuLevel level);
