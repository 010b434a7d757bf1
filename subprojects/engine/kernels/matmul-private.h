/* What the files of the matmul kernels share. */
#pragma once

#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/matmul.h"

#include <math.h>

/* Instrumenting the unrolled kernels takes minutes, and shows no more. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define GGE_UNROLL
#else
#define GGE_UNROLL GGE_UNROLL_ALL (32)
#endif

/* Each level's kernels for quantized B take long to compile, so their file is built once for each
 * GGE_PART, with a share of the types. */
#define GGE_N_PARTS 3
#define GGE_FOREACH_PART(X, init) X (init##_0) X (init##_1) X (init##_2)
#define GGE_PASTE(init, part) init##_##part
#define GGE_NAME_PART(init, part) GGE_PASTE (init, part)

#define GGE_DECLARE_PART(init) void init (GgeMatmulKernels *kernels);
#define GGE_CALL_PART(init) init (kernels);
#define GGE_THIS_PART(init) GGE_NAME_PART (init, GGE_PART)

/* Declares the parts of the function @init, and defines it as all of them. */
#define GGE_JOIN_PARTS(init)                                                                       \
  GGE_FOREACH_PART (GGE_DECLARE_PART, init)                                                        \
  static inline void init (GgeMatmulKernels *kernels) { GGE_FOREACH_PART (GGE_CALL_PART, init) }

void gge_matmul_pack_portable (char *panel, const GgeColumns *columns);

void gge_matmul_init_float (GgeMatmulKernels *kernels);
void gge_matmul_init_pack (GgeMatmulKernels *kernels);
GGE_JOIN_PARTS (gge_matmul_init_quantized)

void gge_matmul_init_float_avx2 (GgeMatmulKernels *kernels);
void gge_matmul_init_pack_avx2 (GgeMatmulKernels *kernels);
GGE_JOIN_PARTS (gge_matmul_init_quantized_avx2)
GGE_JOIN_PARTS (gge_matmul_init_quantized_avxvnni)
void gge_matmul_init_float_avx512 (GgeMatmulKernels *kernels);
GGE_JOIN_PARTS (gge_matmul_init_quantized_avx512)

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
