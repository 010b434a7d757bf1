/* The parts of gge_matmul_kernels_init_arm(). The costs that they state are estimates. */
#pragma once

#include "kernels/matmul-private.h"

void gge_matmul_init_float_neon (GgeMatmulKernels *kernels);
GGE_JOIN_PARTS (gge_matmul_init_quantized_neon)
GGE_JOIN_PARTS (gge_matmul_init_quantized_dotprod)
