/* What the files of the matmul kernels share. */
#pragma once

#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/matmul.h"

#include <math.h>

#define GGE_PRAGMA(text) _Pragma (#text)

/* Instrumenting the unrolled kernels takes minutes, and shows no more. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define GGE_UNROLL
#else
#define GGE_UNROLL GGE_PRAGMA (GCC unroll 16)
#endif

void gge_matmul_pack_portable (char *panel, const GgeColumns *columns);

void gge_matmul_init_pack (GgeMatmulKernels *kernels);
void gge_matmul_init_quantized (GgeMatmulKernels *kernels);

void gge_matmul_init_float_avx2 (GgeMatmulKernels *kernels);
void gge_matmul_init_pack_avx2 (GgeMatmulKernels *kernels);
void gge_matmul_init_quantized_avx2 (GgeMatmulKernels *kernels);
void gge_matmul_init_quantized_avxvnni (GgeMatmulKernels *kernels);
void gge_matmul_init_float_avx512 (GgeMatmulKernels *kernels);
void gge_matmul_init_quantized_avx512 (GgeMatmulKernels *kernels);

void gge_matmul_kernels_init_arm (GgeMatmulKernels *kernels, GgeCpuLevel level);

/* Takes a number, since the address may lie past the end of any object. */
GGE_INLINE void
gge_prefetch (uintptr_t address)
{
  __builtin_prefetch ((const void *) address); /* NOLINT(performance-no-int-to-ptr) */
}

GGE_INLINE int64_t
gge_float_size (GgeType type)
{
  return type == GGE_TYPE_F32 ? 4 : 2;
}

/* Element @index of floats at any address. */
GGE_INLINE float
gge_float_at (GgeType type, const char *data, int64_t index)
{
  uint16_t half;
  float value;

  if (type == GGE_TYPE_F32)
    {
      memcpy (&value, data + index * 4, sizeof value);
      return value;
    }

  memcpy (&half, data + index * 2, sizeof half);
  return type == GGE_TYPE_F16 ? gge_f16_to_f32 (half) : gge_bf16_to_f32 (half);
}

/* Whether 127 / @largest is a usable factor. If not, a group's quants are all zero. */
GGE_INLINE bool
gge_can_quantize (float largest)
{
  return largest >= 0x1p-120f && largest < INFINITY;
}
