/* Row kernels for AVX2. */
#include "kernels/neural.h"
#include "base/macros.h"
#include "kernels/x86/math.h"

#include <immintrin.h>

/* Up to 8 of @n elements, and @filler in the other lanes. */
GGE_INLINE __m256
load_tail (const float *x, int64_t n, __m256 filler)
{
  __m256i lanes = gge_first_lanes_avx2 (GGE_MIN (n, 8));

  return _mm256_blendv_ps (filler, _mm256_maskload_ps (x, lanes), _mm256_castsi256_ps (lanes));
}

GGE_INLINE float
add_lanes (__m256 x)
{
  __m128 half = _mm256_castps256_ps128 (x) + _mm256_extractf128_ps (x, 1);

  half += _mm_movehl_ps (half, half);
  return half[0] + half[1];
}

GGE_INLINE __m256
add_power (__m256 sums, __m256 x, __m256 center, bool squared)
{
  if (squared)
    return _mm256_fmadd_ps (x - center, x - center, sums);
  return sums + x;
}

GGE_INLINE float
sum_powers (const float *x, int64_t n, __m256 center, bool squared)
{
  __m256 sums[4] = { 0 };
  int64_t i = 0;

  for (; i + 32 <= n; i += 32)
#pragma GCC unroll 4
    for (int64_t v = 0; v < 4; v++)
      sums[v] = add_power (sums[v], _mm256_loadu_ps (x + i + 8 * v), center, squared);
  for (; i + 8 <= n; i += 8)
    sums[0] = add_power (sums[0], _mm256_loadu_ps (x + i), center, squared);
  if (i < n)
    sums[1] = add_power (sums[1], load_tail (x + i, n - i, center), center, squared);
  return add_lanes ((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static float
sum (const float *x, int64_t n)
{
  return sum_powers (x, n, _mm256_setzero_ps (), false);
}

static float
sum_squares (const float *x, int64_t n, float center)
{
  return sum_powers (x, n, _mm256_set1_ps (center), true);
}

static float
max (const float *x, int64_t n, float sign)
{
  __m256 lowest = _mm256_set1_ps (-INFINITY);
  __m256 largest = lowest;
  __m256 nans = _mm256_setzero_ps ();
  __m128 half;
  int64_t i = 0;

  for (; i + 16 <= n; i += 16)
    {
      __m256 a = _mm256_loadu_ps (x + i) * sign;
      __m256 b = _mm256_loadu_ps (x + i + 8) * sign;

      nans = _mm256_or_ps (nans, _mm256_cmp_ps (a, b, _CMP_UNORD_Q));
      largest = _mm256_max_ps (largest, _mm256_max_ps (a, b));
    }
  for (; i < n; i += 8)
    {
      __m256 a = load_tail (x + i, n - i, lowest * sign) * sign;

      nans = _mm256_or_ps (nans, _mm256_cmp_ps (a, a, _CMP_UNORD_Q));
      largest = _mm256_max_ps (largest, a);
    }
  if (_mm256_movemask_ps (nans) != 0)
    return NAN;

  half = _mm_max_ps (_mm256_castps256_ps128 (largest), _mm256_extractf128_ps (largest, 1));
  half = _mm_max_ps (half, _mm_movehl_ps (half, half));
  return GGE_MAX (half[0], half[1]);
}

static void
accumulate (double *sums, const float *x, int64_t n)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    _mm256_storeu_pd (sums + i,
                      _mm256_loadu_pd (sums + i) + _mm256_cvtps_pd (_mm_loadu_ps (x + i)));
  for (; i < n; i++)
    sums[i] += x[i];
}

static float
exp_sum (float *out, const float *x, int64_t n, float shift)
{
  __m256 sums = _mm256_setzero_ps ();
  int64_t i = 0;

  for (; i + 8 <= n; i += 8)
    {
      __m256 power = gge_exp (_mm256_loadu_ps (x + i) - shift);

      _mm256_storeu_ps (out + i, power);
      sums += power;
    }
  if (i < n)
    {
      __m256 power = gge_exp (load_tail (x + i, n - i, _mm256_set1_ps (-INFINITY)) - shift);

      for (int lane = 0; lane < n - i; lane++)
        out[i + lane] = power[lane];
      sums += power;
    }
  return add_lanes (sums);
}

static void
shift_scale (float *out, const float *x, int64_t n, float shift, float scale)
{
  int64_t i = 0;

  for (; i + 8 <= n; i += 8)
    _mm256_storeu_ps (out + i, (_mm256_loadu_ps (x + i) - shift) * scale);
  for (; i < n; i++)
    out[i] = (x[i] - shift) * scale;
}

/* Takes whole turns off @angle, sums the Taylor series of half the rest, and doubles that.
 * Exact to 1e-10 for angles up to MAX_FAST_ANGLE. */
#define MAX_FAST_ANGLE 0x1p40

GGE_INLINE void
sincos_vector (float *sines, float *cosines, __m256d angle)
{
  __m256d turns = _mm256_round_pd (angle * (0.5 / M_PI), _MM_FROUND_NINT | _MM_FROUND_NO_EXC);
  __m256d half = _mm256_fnmadd_pd (turns, _mm256_set1_pd (M_PI), angle * 0.5);
  __m256d one = _mm256_set1_pd (1);
  __m256d sine = one;
  __m256d cosine = one;

  /* What π has beyond M_PI. */
  half -= turns * 1.2246467991473532e-16;
#pragma GCC unroll 8
  for (int k = 14; k > 0; k -= 2)
    {
      sine = _mm256_fnmadd_pd (half * half * (1.0 / (k * (k + 1))), sine, one);
      cosine = _mm256_fnmadd_pd (half * half * (1.0 / (k * (k - 1))), cosine, one);
    }
  sine *= half;
  _mm_storeu_ps (sines, _mm256_cvtpd_ps (2 * sine * cosine));
  _mm_storeu_ps (cosines, _mm256_cvtpd_ps (1 - 2 * sine * sine));
}

static void
sines_and_cosines (float *sines,
                   float *cosines,
                   const float *frequencies,
                   int64_t n,
                   double position)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    {
      __m256d angle = _mm256_cvtps_pd (_mm_loadu_ps (frequencies + i)) * position;
      __m256d limit = _mm256_set1_pd (MAX_FAST_ANGLE * MAX_FAST_ANGLE);

      if (_mm256_movemask_pd (_mm256_cmp_pd (angle * angle, limit, _CMP_GT_OQ)) != 0)
        break;
      sincos_vector (sines + i, cosines + i, angle);
    }
  for (; i < n; i++)
    {
      double angle = position * frequencies[i];

      sines[i] = (float) sin (angle);
      cosines[i] = (float) cos (angle);
    }
}

GGE_INLINE void
rotate_pair (float *out, const float *x, int64_t distance, float sine, float cosine)
{
  out[0] = x[0] * cosine - x[distance] * sine;
  out[distance] = x[distance] * cosine + x[0] * sine;
}

static void
rotate_halves (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  int64_t i = 0;

  for (; i + 8 <= n; i += 8)
    {
      __m256 a = _mm256_loadu_ps (x + i);
      __m256 b = _mm256_loadu_ps (x + n + i);
      __m256 sine = _mm256_loadu_ps (sines + i);
      __m256 cosine = _mm256_loadu_ps (cosines + i);

      _mm256_storeu_ps (out + i, a * cosine - b * sine);
      _mm256_storeu_ps (out + n + i, b * cosine + a * sine);
    }
  for (; i < n; i++)
    rotate_pair (out + i, x + i, n, sines[i], cosines[i]);
}

/* Four elements, each twice. */
GGE_INLINE __m256
load_doubled (const float *x)
{
  return _mm256_permutevar8x32_ps (_mm256_castps128_ps256 (_mm_loadu_ps (x)),
                                   _mm256_setr_epi32 (0, 0, 1, 1, 2, 2, 3, 3));
}

static void
rotate_adjacent (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    {
      __m256 pairs = _mm256_loadu_ps (x + 2 * i);
      __m256 swapped = _mm256_permute_ps (pairs, _MM_SHUFFLE (2, 3, 0, 1));

      _mm256_storeu_ps (out + 2 * i, _mm256_addsub_ps (pairs * load_doubled (cosines + i),
                                                       swapped * load_doubled (sines + i)));
    }
  for (; i < n; i++)
    rotate_pair (out + 2 * i, x + 2 * i, 1, sines[i], cosines[i]);
}

void
gge_neural_kernels_init_avx2 (GgeNeuralKernels *kernels)
{
  kernels->sum = sum;
  kernels->sum_squares = sum_squares;
  kernels->max = max;
  kernels->accumulate = accumulate;
  kernels->exp_sum = exp_sum;
  kernels->shift_scale = shift_scale;
  kernels->sincos = sines_and_cosines;
  kernels->rotate_halves = rotate_halves;
  kernels->rotate_adjacent = rotate_adjacent;
}
