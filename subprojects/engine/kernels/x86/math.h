/* Transcendental functions of eight floats, for AVX2 with FMA. They are right to a few ULP over
 * the whole range, pass NaN on, and no lane's result depends on another lane.
 *
 * The polynomials are minimax fits of the relative error. Clamps put the constant first, since
 * minps and maxps return their second operand if either is NaN. */
#pragma once

#include "base/macros.h"

#include <immintrin.h>
#include <math.h>

/* ln 2, split so that the high part times an exponent is exact. */
#define GGE_LN2_HIGH 0x1.62e4p-1f
#define GGE_LN2_LOW 0x1.7f7d1cp-20f

/* All ones in the first @n lanes, for 0 <= @n <= 8. */
GGE_INLINE __m256i
gge_first_lanes_avx2 (int64_t n)
{
  return _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) n),
                             _mm256_setr_epi32 (0, 1, 2, 3, 4, 5, 6, 7));
}

GGE_INLINE __m256
gge_abs_avx2 (__m256 x)
{
  return _mm256_andnot_ps (_mm256_set1_ps (-0.0f), x);
}

/* @magnitude, which is not negative, with the sign of @x. */
GGE_INLINE __m256
gge_with_sign_avx2 (__m256 magnitude, __m256 x)
{
  return _mm256_or_ps (magnitude, _mm256_and_ps (_mm256_set1_ps (-0.0f), x));
}

GGE_INLINE __m256
gge_is_below_avx2 (__m256 x, float limit)
{
  return _mm256_cmp_ps (x, _mm256_set1_ps (limit), _CMP_LT_OQ);
}

/* The @n coefficients start at the highest power. */
GGE_INLINE __m256
gge_polynomial_avx2 (__m256 x, const float *coefficients, int n)
{
  __m256 sum = _mm256_set1_ps (coefficients[0]);

#pragma GCC unroll 16
  for (int i = 1; i < n; i++)
    sum = _mm256_fmadd_ps (sum, x, _mm256_set1_ps (coefficients[i]));
  return sum;
}

/* Returns m, and sets the low bits of @exponent to n, such that exp (x) = m 2^n. */
GGE_INLINE __m256
gge_exp_split_avx2 (__m256 x, __m256i *exponent)
{
  static const float series[] = {
    0.00138144311f, 0.00836879667f, 0.0416683964f, 0.166665196f, 0.49999994f, 1, 1,
  };
  __m256 rounder = _mm256_set1_ps (0x1.8p23f);
  __m256 shifted = _mm256_fmadd_ps (x, _mm256_set1_ps ((float) M_LOG2E), rounder);
  __m256 n = shifted - rounder;
  __m256 rest = _mm256_fnmadd_ps (n, _mm256_set1_ps (GGE_LN2_HIGH), x);

  rest = _mm256_fnmadd_ps (n, _mm256_set1_ps (GGE_LN2_LOW), rest);
  *exponent = _mm256_castps_si256 (shifted);
  return gge_polynomial_avx2 (rest, series, GGE_N_ELEMENTS (series));
}

/* @x times 2^@n, where both are normal numbers. Only the low 9 bits of @n count. */
GGE_INLINE __m256
gge_scale_avx2 (__m256 x, __m256i n)
{
  return _mm256_castsi256_ps (
      _mm256_add_epi32 (_mm256_castps_si256 (x), _mm256_slli_epi32 (n, 23)));
}

GGE_INLINE __m256
gge_exp_avx2 (__m256 x)
{
  __m256 one = _mm256_set1_ps (1);
  __m256i n, half;
  __m256 m;

  if (__builtin_expect (_mm256_movemask_ps (gge_is_below_avx2 (gge_abs_avx2 (x), 86)) == 0xff, 1))
    {
      m = gge_exp_split_avx2 (x, &n);
      return gge_scale_avx2 (m, n);
    }

  /* Two factors reach subnormals and infinity. Lanes that end as zero, like the masked scores of
   * a softmax, are cleared first, because an underflow is slow on many CPUs. */
  m = gge_exp_split_avx2 (
      _mm256_min_ps (_mm256_set1_ps (89), _mm256_max_ps (_mm256_set1_ps (-104), x)), &n);
  m = _mm256_andnot_ps (gge_is_below_avx2 (x, -104), m);
  n = _mm256_srai_epi32 (_mm256_slli_epi32 (n, 16), 16);
  half = _mm256_srai_epi32 (n, 1);
  return m * gge_scale_avx2 (one, half) * gge_scale_avx2 (one, _mm256_sub_epi32 (n, half));
}

GGE_INLINE __m256
gge_log_avx2 (__m256 x)
{
  static const float series[] = {
    -0.0762098804f, 0.129048154f,  -0.132434294f, 0.141817614f,  -0.166090235f,
    0.200019777f,   -0.250015855f, 0.333333254f,  -0.499999881f,
  };
  __m256 zero = _mm256_setzero_ps ();
  __m256 subnormal = gge_is_below_avx2 (x, 0x1p-126f);
  __m256 normal = _mm256_blendv_ps (x, x * 0x1p23f, subnormal);

  /* x = (1 + f) 2^e, with 1 + f between the roots of 1/2 and 2. */
  __m256i lowest = _mm256_castps_si256 (_mm256_set1_ps ((float) M_SQRT1_2));
  __m256i n = _mm256_srai_epi32 (_mm256_sub_epi32 (_mm256_castps_si256 (normal), lowest), 23);
  __m256 f = gge_scale_avx2 (normal, _mm256_sub_epi32 (_mm256_setzero_si256 (), n)) - 1;
  __m256 e = _mm256_cvtepi32_ps (n) - _mm256_and_ps (subnormal, _mm256_set1_ps (23));

  __m256 low = _mm256_fmadd_ps (f * f, gge_polynomial_avx2 (f, series, GGE_N_ELEMENTS (series)),
                                e * GGE_LN2_LOW);
  __m256 result = _mm256_fmadd_ps (e, _mm256_set1_ps (GGE_LN2_HIGH), f + low);

  result = _mm256_blendv_ps (x, result, gge_is_below_avx2 (x, INFINITY));
  result = _mm256_blendv_ps (result, _mm256_set1_ps (NAN), gge_is_below_avx2 (x, 0));
  return _mm256_blendv_ps (result, _mm256_set1_ps (-INFINITY), _mm256_cmp_ps (x, zero, _CMP_EQ_OQ));
}

GGE_INLINE __m256
gge_tanh_avx2 (__m256 x)
{
  static const float series[] = {
    -0.00571703678f, 0.0206505787f, -0.0537434965f, 0.133314908f, -0.333332837f,
  };
  __m256 a = _mm256_min_ps (_mm256_set1_ps (10), gge_abs_avx2 (x));
  __m256 square = a * a;
  __m256 near = _mm256_fmadd_ps (
      a, square * gge_polynomial_avx2 (square, series, GGE_N_ELEMENTS (series)), a);
  __m256 far = 1 - 2 / (gge_exp_avx2 (a + a) + 1);

  return gge_with_sign_avx2 (_mm256_blendv_ps (far, near, gge_is_below_avx2 (a, 0.625f)), x);
}

/* The upper tail of the normal distribution at @x, over exp (-x^2 / 2), for 0 <= @x <= 14.5. */
GGE_INLINE __m256
gge_scaled_tail_avx2 (__m256 x)
{
  static const float series[] = {
    0.0168925244f, -0.0645378083f, 0.0558809824f, 0.0226088949f, 0.0177363791f,
    0.0838503391f, 0.0730131119f,  0.0952877924f, 0.0995214656f, 0.0997463316f,
  };
  __m256 t = 4 / (x + 4);

  return t * gge_polynomial_avx2 (t, series, GGE_N_ELEMENTS (series));
}

GGE_INLINE __m256
gge_erf_avx2 (__m256 x)
{
  static const float series[] = {
    7.85385782e-05f, -0.000801019254f, 0.00518832775f, -0.026853811f,
    0.112835854f,    -0.37612626f,     0.128379166f,
  };
  __m256 a = _mm256_min_ps (_mm256_set1_ps (4), gge_abs_avx2 (x));
  __m256 square = a * a;
  __m256 near =
      _mm256_fmadd_ps (a, gge_polynomial_avx2 (square, series, GGE_N_ELEMENTS (series)), a);
  __m256 far = 1 - 2 * gge_scaled_tail_avx2 (a * (float) M_SQRT2) * gge_exp_avx2 (-square);

  return gge_with_sign_avx2 (_mm256_blendv_ps (far, near, gge_is_below_avx2 (a, 1)), x);
}

GGE_INLINE __m256
gge_sigmoid_avx2 (__m256 x)
{
  __m256 small = gge_exp_avx2 (-gge_abs_avx2 (x));

  return _mm256_blendv_ps (_mm256_set1_ps (1), small, x) / (small + 1);
}

GGE_INLINE __m256
gge_softplus_avx2 (__m256 x)
{
  __m256 small = gge_exp_avx2 (-gge_abs_avx2 (x));
  __m256 sum = small + 1;

  /* The last term restores what rounding took from the sum. */
  return _mm256_max_ps (_mm256_setzero_ps (), x) + (gge_log_avx2 (sum) + (small - (sum - 1)) / sum);
}

/* The clamp keeps -inf from meeting a gate of 0. */
GGE_INLINE __m256
gge_silu_avx2 (__m256 x)
{
  return _mm256_max_ps (_mm256_set1_ps (-128), x) * gge_sigmoid_avx2 (x);
}

/* max (x, 0) - |x| tail (|x|), which does not cancel for negative x as 1 + erf does. */
GGE_INLINE __m256
gge_gelu_avx2 (__m256 x)
{
  __m256 a = _mm256_min_ps (_mm256_set1_ps (14.5f), gge_abs_avx2 (x));
  __m256 minus_half = a * -0.5f;
  __m256 power = minus_half * a;
  __m256 rounding = _mm256_fmsub_ps (minus_half, a, power);
  __m256 factor = _mm256_fmadd_ps (a, rounding, a) * gge_scaled_tail_avx2 (a);

  return _mm256_fnmadd_ps (factor, gge_exp_avx2 (power), _mm256_max_ps (_mm256_setzero_ps (), x));
}

/* The cubic is rounded to F32, so the error grows with it where results are close to 0. */
GGE_INLINE __m256
gge_gelu_tanh_avx2 (__m256 x)
{
  __m256 cubic =
      x * _mm256_fmadd_ps (x * x, _mm256_set1_ps (0.0713548163f), _mm256_set1_ps (1.59576912f));

  return _mm256_max_ps (_mm256_set1_ps (-128), x) * gge_sigmoid_avx2 (cubic);
}
