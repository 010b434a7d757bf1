/* The elementwise functions for NEON. The rarer ones stay with the C library. */
#include "kernels/arm/math.h"
#include "kernels/generic/vector-rows.h"

#define TRUTH(mask) gge_keep (mask, gge_splat (1))

/* Each line is a function, its value, and its cost, which is an estimate. */
#define UNARY_FUNCTIONS(F)                                                                         \
  F (NEGATIVE, -x, 0.1f)                                                                           \
  F (ABS, vabsq_f32 (x), 0.1f)                                                                     \
  F (SIGN, gge_choose (x == x, TRUTH (x > 0) - TRUTH (x < 0), x), 0.3f)                            \
  F (SQUARE, (x * x), 0.1f)                                                                        \
  F (RELU, gge_keep (~(x < 0), x), 0.1f)                                                           \
  F (FLOOR, vrndmq_f32 (x), 0.1f)                                                                  \
  F (CEIL, vrndpq_f32 (x), 0.1f)                                                                   \
  F (ROUND, vrndnq_f32 (x), 0.1f)                                                                  \
  F (SQRT, vsqrtq_f32 (x), 0.5f)                                                                   \
  F (RSQRT, 1 / vsqrtq_f32 (x), 1)                                                                 \
  F (RECIPROCAL, 1 / x, 0.4f)                                                                      \
  F (EXP, gge_exp (x), 1)                                                                          \
  F (LOG, gge_log (x), 2)                                                                          \
  F (TANH, gge_tanh (x), 2)                                                                        \
  F (ERF, gge_erf (x), 3)                                                                          \
  F (SIGMOID, gge_sigmoid (x), 1.5f)                                                               \
  F (SOFTPLUS, gge_softplus (x), 5)                                                                \
  F (SILU, gge_silu (x), 1.5f)                                                                     \
  F (GELU, gge_gelu (x), 3)                                                                        \
  F (GELU_TANH, gge_gelu_tanh (x), 2)

#define BINARY_FUNCTIONS(F)                                                                        \
  F (ADD, x + y, 0.15f)                                                                            \
  F (SUBTRACT, x - y, 0.15f)                                                                       \
  F (MULTIPLY, (x * y), 0.15f)                                                                     \
  F (DIVIDE, x / y, 0.4f)                                                                          \
  F (MAXIMUM, vmaxq_f32 (x, y), 0.15f)                                                             \
  F (MINIMUM, vminq_f32 (x, y), 0.15f)                                                             \
  F (EQUAL, TRUTH (x == y), 0.15f)                                                                 \
  F (NOT_EQUAL, TRUTH (x != y), 0.15f)                                                             \
  F (LESS, TRUTH (x < y), 0.15f)                                                                   \
  F (LESS_EQUAL, TRUTH (x <= y), 0.15f)                                                            \
  F (GREATER, TRUTH (x > y), 0.15f)                                                                \
  F (GREATER_EQUAL, TRUTH (x >= y), 0.15f)

GGE_INLINE void
map (GgeFloats (*function) (GgeFloats, GgeFloats),
     GgeForm form,
     float *out,
     const float *a,
     const float *b,
     int64_t n)
{
  GgeFloats x = gge_splat (a[0]);
  GgeFloats y = gge_splat (b[0]);
  int64_t i = 0;

#pragma GCC unroll 2
  for (; i < (n & ~3); i += 4)
    {
      if (form != GGE_FORM_SCALAR_A)
        x = vld1q_f32 (a + i);
      if (form != GGE_FORM_SCALAR_B)
        y = vld1q_f32 (b + i);
      vst1q_f32 (out + i, function (x, y));
    }

  if (i < n)
    {
      if (form != GGE_FORM_SCALAR_A)
        x = gge_load_first (GGE_TYPE_F32, a, i, n - i);
      if (form != GGE_FORM_SCALAR_B)
        y = gge_load_first (GGE_TYPE_F32, b, i, n - i);
      gge_store_first (out + i, function (x, y), n - i);
    }
}

#define DEFINE_FUNCTION(name, value)                                                               \
  GGE_INLINE GgeFloats compute_##name (GgeFloats x, GgeFloats y) { return (value); }

UNARY_FUNCTIONS (GGE_DEFINE_UNARY_ROW)
BINARY_FUNCTIONS (GGE_DEFINE_BINARY_ROW)

GGE_INLINE uint16x4_t
narrow_f16 (GgeFloats values)
{
  return vreinterpret_u16_f16 (vcvt_f16_f32 (values));
}

GGE_INLINE uint16x4_t
narrow_bf16 (GgeFloats values)
{
  GgeWords bits = (GgeWords) values;
  GgeWords rounded = bits + 0x7fff + (bits >> 16 & 1);

  return vshrn_n_u32 (vbslq_u32 (vceqq_f32 (values, values), rounded, bits | 0x400000), 16);
}

GGE_INLINE void
narrow (uint16x4_t (*convert) (GgeFloats), uint8_t *halves, const float *values, int64_t n)
{
  for (; n >= 4; n -= 4, values += 4, halves += 8)
    vst1_u8 (halves, vreinterpret_u8_u16 (convert (vld1q_f32 (values))));
  if (n > 0)
    {
      uint16x4_t rest = convert (gge_load_first (GGE_TYPE_F32, values, 0, n));

      memcpy (halves, &rest, 2 * n);
    }
}

GGE_DEFINE_HALF (f16, gge_widen, GGE_TYPE_F16)
GGE_DEFINE_HALF (bf16, gge_widen, GGE_TYPE_BF16)

void
gge_vector_kernels_init_neon (GgeVectorKernels *kernels)
{
  GGE_INSTALL_HALF (f16)
  GGE_INSTALL_HALF (bf16)
  UNARY_FUNCTIONS (GGE_INSTALL_UNARY_ROW)
  BINARY_FUNCTIONS (GGE_INSTALL_BINARY_ROW)
}
