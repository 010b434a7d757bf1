/* Transcendental functions of a vector of floats, for any instruction set that fuses a multiply
 * and an add. They are right to a few ULP over the whole range, pass NaN on, and no lane's result
 * depends on another lane. The polynomials are minimax fits of the relative error.
 *
 * The including file defines GGE_LANES first, and the functions declared here afterwards. */
#pragma once

#include "base/macros.h"

#include <math.h>
#include <stdbool.h>

typedef float GgeFloats __attribute__ ((vector_size (4 * GGE_LANES)));
typedef int32_t GgeInts __attribute__ ((vector_size (4 * GGE_LANES)));
typedef uint32_t GgeWords __attribute__ ((vector_size (4 * GGE_LANES)));

/* a * b + c and c - a * b, each rounded once. */
GGE_INLINE GgeFloats gge_multiply_add (GgeFloats a, GgeFloats b, GgeFloats c);
GGE_INLINE GgeFloats gge_multiply_subtract (GgeFloats a, GgeFloats b, GgeFloats c);

/* Clamps that pass NaN on. */
GGE_INLINE GgeFloats gge_at_least (GgeFloats x, float limit);
GGE_INLINE GgeFloats gge_at_most (GgeFloats x, float limit);

/* Each lane of a mask is all ones or all zeros, as comparisons give them. */
GGE_INLINE GgeFloats gge_choose (GgeInts mask, GgeFloats yes, GgeFloats no);
GGE_INLINE bool gge_all (GgeInts mask);

/* ln 2, split so that the high part times an exponent is exact. */
#define GGE_LN2_HIGH 0x1.62e4p-1f
#define GGE_LN2_LOW 0x1.7f7d1cp-20f

GGE_INLINE GgeFloats
gge_splat (float value)
{
  return value - (GgeFloats){ 0 };
}

/* @x where @mask is set, and 0 elsewhere. */
GGE_INLINE GgeFloats
gge_keep (GgeInts mask, GgeFloats x)
{
  return (GgeFloats) (mask & (GgeInts) x);
}

GGE_INLINE GgeFloats
gge_abs (GgeFloats x)
{
  return (GgeFloats) ((GgeWords) x & 0x7fffffff);
}

/* @magnitude, which is not negative, with the sign of @x. */
GGE_INLINE GgeFloats
gge_with_sign (GgeFloats magnitude, GgeFloats x)
{
  return (GgeFloats) ((GgeWords) magnitude | ((GgeWords) x & 0x80000000));
}

/* The @n coefficients start at the highest power. */
GGE_INLINE GgeFloats
gge_polynomial (GgeFloats x, const float *coefficients, int n)
{
  GgeFloats sum = gge_splat (coefficients[0]);

  GGE_UNROLL_ALL (16)
  for (int i = 1; i < n; i++)
    sum = gge_multiply_add (sum, x, gge_splat (coefficients[i]));
  return sum;
}

/* Returns m, and sets the low bits of @exponent to n, such that exp (x) = m 2^n. */
GGE_INLINE GgeFloats
gge_exp_split (GgeFloats x, GgeInts *exponent)
{
  static const float series[] = {
    0.00138144311f, 0.00836879667f, 0.0416683964f, 0.166665196f, 0.49999994f, 1, 1,
  };
  GgeFloats rounder = gge_splat (0x1.8p23f);
  GgeFloats shifted = gge_multiply_add (x, gge_splat ((float) M_LOG2E), rounder);
  GgeFloats n = shifted - rounder;
  GgeFloats rest = gge_multiply_subtract (n, gge_splat (GGE_LN2_HIGH), x);

  rest = gge_multiply_subtract (n, gge_splat (GGE_LN2_LOW), rest);
  *exponent = (GgeInts) shifted;
  return gge_polynomial (rest, series, GGE_N_ELEMENTS (series));
}

/* @x times 2^@n, where both are normal numbers. Only the low 9 bits of @n count. */
GGE_INLINE GgeFloats
gge_scale (GgeFloats x, GgeInts n)
{
  return (GgeFloats) ((GgeWords) x + ((GgeWords) n << 23));
}

GGE_INLINE GgeFloats
gge_exp (GgeFloats x)
{
  GgeFloats one = gge_splat (1);
  GgeInts n, half;
  GgeFloats m;

  if (__builtin_expect (gge_all (gge_abs (x) < 86), 1))
    {
      m = gge_exp_split (x, &n);
      return gge_scale (m, n);
    }

  /* Two factors reach subnormals and infinity. Lanes that end as zero, like the masked scores of
   * a softmax, are cleared first, because an underflow is slow on many CPUs. */
  m = gge_keep (~(x < -104), gge_exp_split (gge_at_most (gge_at_least (x, -104), 89), &n));
  n = (GgeInts) ((GgeWords) n << 16) >> 16;
  half = n >> 1;
  return m * gge_scale (one, half) * gge_scale (one, n - half);
}

GGE_INLINE GgeFloats
gge_log (GgeFloats x)
{
  static const float series[] = {
    -0.0762098804f, 0.129048154f,  -0.132434294f, 0.141817614f,  -0.166090235f,
    0.200019777f,   -0.250015855f, 0.333333254f,  -0.499999881f,
  };
  GgeInts subnormal = x < 0x1p-126f;
  GgeFloats normal = gge_choose (subnormal, x * 0x1p23f, x);

  /* x = (1 + f) 2^e, with 1 + f between the roots of 1/2 and 2. */
  GgeInts n = (GgeInts) ((GgeWords) normal - (GgeWords) gge_splat ((float) M_SQRT1_2)) >> 23;
  GgeFloats f = gge_scale (normal, -n) - 1;
  GgeFloats e = __builtin_convertvector(n, GgeFloats) - gge_keep (subnormal, gge_splat (23));

  GgeFloats low = gge_multiply_add (f * f, gge_polynomial (f, series, GGE_N_ELEMENTS (series)),
                                    e * GGE_LN2_LOW);
  GgeFloats result = gge_multiply_add (e, gge_splat (GGE_LN2_HIGH), f + low);

  result = gge_choose (x < INFINITY, result, x);
  result = gge_choose (x < 0, gge_splat (NAN), result);
  return gge_choose (x == 0, gge_splat (-INFINITY), result);
}

GGE_INLINE GgeFloats
gge_tanh (GgeFloats x)
{
  static const float series[] = {
    -0.00571703678f, 0.0206505787f, -0.0537434965f, 0.133314908f, -0.333332837f,
  };
  GgeFloats a = gge_at_most (gge_abs (x), 10);
  GgeFloats square = a * a;
  GgeFloats near =
      gge_multiply_add (a, square * gge_polynomial (square, series, GGE_N_ELEMENTS (series)), a);
  GgeFloats far = 1 - 2 / (gge_exp (a + a) + 1);

  return gge_with_sign (gge_choose (a < 0.625f, near, far), x);
}

/* The upper tail of the normal distribution at @x, over exp (-x^2 / 2), for 0 <= @x <= 14.5. */
GGE_INLINE GgeFloats
gge_scaled_tail (GgeFloats x)
{
  static const float series[] = {
    0.0168925244f, -0.0645378083f, 0.0558809824f, 0.0226088949f, 0.0177363791f,
    0.0838503391f, 0.0730131119f,  0.0952877924f, 0.0995214656f, 0.0997463316f,
  };
  GgeFloats t = 4 / (x + 4);

  return t * gge_polynomial (t, series, GGE_N_ELEMENTS (series));
}

GGE_INLINE GgeFloats
gge_erf (GgeFloats x)
{
  static const float series[] = {
    7.85385782e-05f, -0.000801019254f, 0.00518832775f, -0.026853811f,
    0.112835854f,    -0.37612626f,     0.128379166f,
  };
  GgeFloats a = gge_at_most (gge_abs (x), 4);
  GgeFloats square = a * a;
  GgeFloats near =
      gge_multiply_add (a, gge_polynomial (square, series, GGE_N_ELEMENTS (series)), a);
  GgeFloats far = 1 - 2 * gge_scaled_tail (a * (float) M_SQRT2) * gge_exp (-square);

  return gge_with_sign (gge_choose (a < 1, near, far), x);
}

GGE_INLINE GgeFloats
gge_sigmoid (GgeFloats x)
{
  GgeFloats small = gge_exp (-gge_abs (x));

  return gge_choose ((GgeInts) x < 0, small, gge_splat (1)) / (small + 1);
}

GGE_INLINE GgeFloats
gge_softplus (GgeFloats x)
{
  GgeFloats small = gge_exp (-gge_abs (x));
  GgeFloats sum = small + 1;

  /* The last term restores what rounding took from the sum. */
  return gge_at_least (x, 0) + (gge_log (sum) + (small - (sum - 1)) / sum);
}

/* The clamp keeps -inf from meeting a gate of 0. */
GGE_INLINE GgeFloats
gge_silu (GgeFloats x)
{
  return gge_at_least (x, -128) * gge_sigmoid (x);
}

/* max (x, 0) - |x| tail (|x|), which does not cancel for negative x as 1 + erf does. */
GGE_INLINE GgeFloats
gge_gelu (GgeFloats x)
{
  GgeFloats a = gge_at_most (gge_abs (x), 14.5f);
  GgeFloats minus_half = a * -0.5f;
  GgeFloats power = minus_half * a;
  GgeFloats excess = gge_multiply_subtract (minus_half, a, power);
  GgeFloats factor = gge_multiply_subtract (a, excess, a) * gge_scaled_tail (a);

  return gge_multiply_subtract (factor, gge_exp (power), gge_at_least (x, 0));
}

/* The cubic is rounded to F32, so the error grows with it where results are close to 0. */
GGE_INLINE GgeFloats
gge_gelu_tanh (GgeFloats x)
{
  GgeFloats cubic =
      x * gge_multiply_add (x * x, gge_splat (0.0713548163f), gge_splat (1.59576912f));

  return gge_at_least (x, -128) * gge_sigmoid (cubic);
}
