/* The dispatch table. Each family fills its part with portable C, then overwrites what it has
 * better for each level up to the one asked for. */
#pragma once

#include "kernels/cpu.h"
#include "kernels/integer.h"
#include "kernels/matmul.h"
#include "kernels/neural.h"
#include "kernels/quant.h"
#include "kernels/scan.h"
#include "kernels/vector.h"
#include "kernels/window.h"

typedef struct
{
  GgeVectorKernels vector;
  GgeQuantKernels quant;
  GgeNeuralKernels neural;
  GgeMatmulKernels matmul;
  GgeIntegerKernels integer;
  GgeWindowKernels window;
  GgeScanKernels scan;
} GgeKernels;

/* The table for gge_cpu_get_level(), filled when the engine is loaded and constant since. */
extern GgeKernels gge_kernels;

void gge_kernels_init (GgeKernels *kernels, GgeCpuLevel level);
