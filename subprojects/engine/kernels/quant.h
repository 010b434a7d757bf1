/* Kernels that decode and encode the block-quantized types. */
#pragma once

#include "graph/type.h"
#include "kernels/cpu.h"

/* Both convert @n_blocks whole blocks, which may lie at any address. Encoding takes NaN for 0,
 * and saturates what the type cannot hold. */
typedef void (*GgeDecodeFunc) (float *values, const void *blocks, int64_t n_blocks);
typedef void (*GgeEncodeFunc) (void *blocks, const float *values, int64_t n_blocks);

typedef struct
{
  GgeDecodeFunc decode[GGE_N_TYPES];
  GgeEncodeFunc encode[GGE_N_TYPES]; /* NULL for a type that we only read */
} GgeQuantKernels;

void gge_quant_kernels_init (GgeQuantKernels *kernels, GgeCpuLevel level);

void gge_quant_decoders_init_portable (GgeQuantKernels *kernels);
void gge_quant_encoders_init_portable (GgeQuantKernels *kernels);
void gge_quant_decoders_init_avx2 (GgeQuantKernels *kernels);
void gge_quant_encoders_init_avx2 (GgeQuantKernels *kernels);
