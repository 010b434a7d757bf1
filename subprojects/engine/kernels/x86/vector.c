/* The elementwise functions for AVX2. The rarer ones stay with the C library. */
#include "kernels/generic/vector-rows.h"
#include "kernels/x86/math.h"

#include <string.h>

#define ZERO _mm256_setzero_ps ()
#define COMPARE(x, predicate, y) _mm256_cmp_ps (x, y, _CMP_##predicate)
#define TRUTH(mask) _mm256_and_ps (mask, _mm256_set1_ps (1))
#define ROUND(x, mode) _mm256_round_ps (x, _MM_FROUND_TO_##mode | _MM_FROUND_NO_EXC)
#define KEEP_NAN(x, value) _mm256_blendv_ps (value, x, COMPARE (x, UNORD_Q, x))

/* Each line is a function, its value, and its cost. */
#define UNARY_FUNCTIONS(F)                                                                         \
  F (NEGATIVE, -x, 0.05f)                                                                          \
  F (ABS, gge_abs (x), 0.05f)                                                                      \
  F (SIGN, KEEP_NAN (x, TRUTH (COMPARE (x, GT_OQ, ZERO)) - TRUTH (COMPARE (x, LT_OQ, ZERO))),      \
     0.1f)                                                                                         \
  F (SQUARE, (x * x), 0.05f)                                                                       \
  F (RELU, _mm256_max_ps (ZERO, x), 0.05f)                                                         \
  F (FLOOR, ROUND (x, NEG_INF), 0.05f)                                                             \
  F (CEIL, ROUND (x, POS_INF), 0.05f)                                                              \
  F (ROUND, ROUND (x, NEAREST_INT), 0.05f)                                                         \
  F (SQRT, _mm256_sqrt_ps (x), 0.25f)                                                              \
  F (RSQRT, 1 / _mm256_sqrt_ps (x), 0.4f)                                                          \
  F (RECIPROCAL, 1 / x, 0.2f)                                                                      \
  F (EXP, gge_exp (x), 0.35f)                                                                      \
  F (LOG, gge_log (x), 0.7f)                                                                       \
  F (TANH, gge_tanh (x), 0.8f)                                                                     \
  F (ERF, gge_erf (x), 1.2f)                                                                       \
  F (SIGMOID, gge_sigmoid (x), 0.5f)                                                               \
  F (SOFTPLUS, gge_softplus (x), 2)                                                                \
  F (SILU, gge_silu (x), 0.6f)                                                                     \
  F (GELU, gge_gelu (x), 1.1f)                                                                     \
  F (GELU_TANH, gge_gelu_tanh (x), 0.8f)

#define BINARY_FUNCTIONS(F)                                                                        \
  F (ADD, x + y, 0.06f)                                                                            \
  F (SUBTRACT, x - y, 0.06f)                                                                       \
  F (MULTIPLY, (x * y), 0.06f)                                                                     \
  F (DIVIDE, x / y, 0.2f)                                                                          \
  F (MAXIMUM, KEEP_NAN (x, _mm256_max_ps (x, y)), 0.08f)                                           \
  F (MINIMUM, KEEP_NAN (x, _mm256_min_ps (x, y)), 0.08f)                                           \
  F (EQUAL, TRUTH (COMPARE (x, EQ_OQ, y)), 0.06f)                                                  \
  F (NOT_EQUAL, TRUTH (COMPARE (x, NEQ_UQ, y)), 0.06f)                                             \
  F (LESS, TRUTH (COMPARE (x, LT_OQ, y)), 0.06f)                                                   \
  F (LESS_EQUAL, TRUTH (COMPARE (x, LE_OQ, y)), 0.06f)                                             \
  F (GREATER, TRUTH (COMPARE (x, GT_OQ, y)), 0.06f)                                                \
  F (GREATER_EQUAL, TRUTH (COMPARE (x, GE_OQ, y)), 0.06f)

GGE_INLINE void
map (__m256 (*function) (__m256, __m256),
     GgeForm form,
     float *out,
     const float *a,
     const float *b,
     int64_t n)
{
  __m256 x = _mm256_broadcast_ss (a);
  __m256 y = _mm256_broadcast_ss (b);
  int64_t i = 0;

#pragma GCC unroll 4
  for (; i < (n & ~7); i += 8)
    {
      if (form != GGE_FORM_SCALAR_A)
        x = _mm256_loadu_ps (a + i);
      if (form != GGE_FORM_SCALAR_B)
        y = _mm256_loadu_ps (b + i);
      _mm256_storeu_ps (out + i, function (x, y));
    }

  if (i < n)
    {
      __m256i lanes = gge_first_lanes_avx2 (n - i);

      if (form != GGE_FORM_SCALAR_A)
        x = _mm256_maskload_ps (a + i, lanes);
      if (form != GGE_FORM_SCALAR_B)
        y = _mm256_maskload_ps (b + i, lanes);
      _mm256_maskstore_ps (out + i, lanes, function (x, y));
    }
}

#define DEFINE_FUNCTION(name, value)                                                               \
  GGE_INLINE __m256 compute_##name (__m256 x, __m256 y) { return (value); }

UNARY_FUNCTIONS (GGE_DEFINE_UNARY_ROW)
BINARY_FUNCTIONS (GGE_DEFINE_BINARY_ROW)

GGE_INLINE __m256
widen_f16 (__m128i halves)
{
  return _mm256_cvtph_ps (halves);
}

GGE_INLINE __m256
widen_bf16 (__m128i halves)
{
  return _mm256_castsi256_ps (_mm256_slli_epi32 (_mm256_cvtepu16_epi32 (halves), 16));
}

GGE_INLINE __m128i
narrow_f16 (__m256 values)
{
  return _mm256_cvtps_ph (values, _MM_FROUND_TO_NEAREST_INT);
}

GGE_INLINE __m128i
narrow_bf16 (__m256 values)
{
  __m256i bits = _mm256_castps_si256 (values);
  __m256i odd = _mm256_and_si256 (_mm256_srli_epi32 (bits, 16), _mm256_set1_epi32 (1));
  __m256i rounded = _mm256_add_epi32 (bits, _mm256_add_epi32 (odd, _mm256_set1_epi32 (0x7fff)));
  __m256i quiet = _mm256_or_si256 (bits, _mm256_set1_epi32 (0x400000));
  __m256i is_nan = _mm256_castps_si256 (COMPARE (values, UNORD_Q, values));
  __m256i halves = _mm256_srli_epi32 (_mm256_blendv_epi8 (rounded, quiet, is_nan), 16);

  return _mm_packus_epi32 (_mm256_castsi256_si128 (halves), _mm256_extracti128_si256 (halves, 1));
}

GGE_INLINE void
widen (__m256 (*convert) (__m128i), float *values, const char *halves, int64_t n)
{
  __m128i rest = _mm_setzero_si128 ();

  for (; n >= 8; n -= 8, values += 8, halves += 16)
    _mm256_storeu_ps (values, convert (_mm_loadu_si128 ((const __m128i_u *) halves)));
  if (n > 0)
    {
      memcpy (&rest, halves, 2 * n);
      _mm256_maskstore_ps (values, gge_first_lanes_avx2 (n), convert (rest));
    }
}

GGE_INLINE void
narrow (__m128i (*convert) (__m256), char *halves, const float *values, int64_t n)
{
  for (; n >= 8; n -= 8, values += 8, halves += 16)
    _mm_storeu_si128 ((__m128i_u *) halves, convert (_mm256_loadu_ps (values)));
  if (n > 0)
    {
      __m128i rest = convert (_mm256_maskload_ps (values, gge_first_lanes_avx2 (n)));

      memcpy (halves, &rest, 2 * n);
    }
}

GGE_DEFINE_HALF (f16, widen, widen_f16)
GGE_DEFINE_HALF (bf16, widen, widen_bf16)

void
gge_vector_kernels_init_avx2 (GgeVectorKernels *kernels)
{
  GGE_INSTALL_HALF (f16)
  GGE_INSTALL_HALF (bf16)
  UNARY_FUNCTIONS (GGE_INSTALL_UNARY_ROW)
  BINARY_FUNCTIONS (GGE_INSTALL_BINARY_ROW)
}
