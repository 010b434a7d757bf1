/* Vectors of four floats for NEON: what vector-math.h builds on, and loads of each float type. */
#pragma once

#define GGE_LANES 4

#include "graph/type.h"
#include "kernels/generic/vector-math.h"

#include <arm_neon.h>
#include <string.h>

GGE_INLINE GgeFloats
gge_multiply_add (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return vfmaq_f32 (c, a, b);
}

GGE_INLINE GgeFloats
gge_multiply_subtract (GgeFloats a, GgeFloats b, GgeFloats c)
{
  return vfmsq_f32 (c, a, b);
}

GGE_INLINE GgeFloats
gge_at_least (GgeFloats x, float limit)
{
  return vmaxq_f32 (x, gge_splat (limit));
}

GGE_INLINE GgeFloats
gge_at_most (GgeFloats x, float limit)
{
  return vminq_f32 (x, gge_splat (limit));
}

GGE_INLINE GgeFloats
gge_choose (GgeInts mask, GgeFloats yes, GgeFloats no)
{
  return vbslq_f32 ((uint32x4_t) mask, yes, no);
}

GGE_INLINE bool
gge_all (GgeInts mask)
{
  return vminvq_u32 ((uint32x4_t) mask) != 0;
}

/* The address of element @index of F32, F16 or BF16 @data. */
GGE_INLINE const void *
gge_advance (GgeType type, const void *data, int64_t index)
{
  return (const char *) data + index * (type == GGE_TYPE_F32 ? 4 : 2);
}

/* Four elements from @index on, at any address. */
GGE_INLINE GgeFloats
gge_load (GgeType type, const void *data, int64_t index)
{
  const uint8_t *at = gge_advance (type, data, index);

  if (type == GGE_TYPE_F32)
    return vreinterpretq_f32_u8 (vld1q_u8 (at));
  if (type == GGE_TYPE_F16)
    return vcvt_f32_f16 (vreinterpret_f16_u8 (vld1_u8 (at)));
  return vreinterpretq_f32_u32 (vshll_n_u16 (vreinterpret_u16_u8 (vld1_u8 (at)), 16));
}

/* NEON has no masked access. These two take the first @n < 4 lanes; the others load as 0. */
GGE_INLINE GgeFloats
gge_load_first (GgeType type, const void *data, int64_t index, int64_t n)
{
  const char *at = gge_advance (type, data, index);
  size_t size = type == GGE_TYPE_F32 ? 4 : 2;
  char copy[sizeof (GgeFloats)] = { 0 };

#pragma GCC unroll 3
  for (int i = 0; i < GGE_LANES - 1; i++)
    if (i < n)
      memcpy (copy + i * size, at + i * size, size);
  return gge_load (type, copy, 0);
}

GGE_INLINE void
gge_store_first (float *out, GgeFloats values, int64_t n)
{
#pragma GCC unroll 3
  for (int i = 0; i < GGE_LANES - 1; i++)
    if (i < n)
      out[i] = values[i];
}

/* Converts @n elements to F32. */
GGE_INLINE void
gge_widen (GgeType type, float *out, const void *data, int64_t n)
{
  int64_t i = 0;

#pragma GCC unroll 4
  for (; i < (n & ~3); i += 4)
    vst1q_f32 (out + i, gge_load (type, data, i));
  if (i < n)
    gge_store_first (out + i, gge_load_first (type, data, i, n - i), n - i);
}
