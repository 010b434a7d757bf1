/* Row kernels for AVX-512. */
#include "kernels/neural.h"
#include "kernels/x86/math-avx512.h"

/* The lanes of up to @n elements. */
GGE_INLINE __mmask16
first_lanes (int64_t n)
{
  return (__mmask16) ((1u << GGE_MIN (n, GGE_LANES)) - 1);
}

static float
max (const float *x, int64_t n, float sign)
{
  __m512 largest = _mm512_set1_ps (-INFINITY);
  __mmask16 ordered = 0xffff;
  int64_t i = 0;

  for (; i + 32 <= n; i += 32)
    {
      __m512 a = _mm512_loadu_ps (x + i) * sign;
      __m512 b = _mm512_loadu_ps (x + i + 16) * sign;

      ordered &= _mm512_cmp_ps_mask (a, b, _CMP_ORD_Q);
      largest = _mm512_max_ps (largest, _mm512_max_ps (a, b));
    }
  for (; i < n; i += 16)
    {
      __mmask16 lanes = first_lanes (n - i);
      __m512 a = _mm512_maskz_loadu_ps (lanes, x + i) * sign;

      ordered &= _mm512_cmp_ps_mask (a, a, _CMP_ORD_Q);
      largest = _mm512_mask_max_ps (largest, lanes, largest, a);
    }
  return ordered == 0xffff ? _mm512_reduce_max_ps (largest) : NAN;
}

static float
exp_sum (float *out, const float *x, int64_t n, float shift)
{
  __m512 sums = _mm512_setzero_ps ();
  int64_t i = 0;

  for (; i + 16 <= n; i += 16)
    {
      __m512 power = gge_exp (_mm512_loadu_ps (x + i) - shift);

      _mm512_storeu_ps (out + i, power);
      sums += power;
    }
  if (i < n)
    {
      __mmask16 lanes = first_lanes (n - i);
      __m512 power = gge_exp (_mm512_mask_loadu_ps (gge_splat (shift), lanes, x + i) - shift);

      _mm512_mask_storeu_ps (out + i, lanes, power);
      sums = _mm512_mask_add_ps (sums, lanes, sums, power);
    }
  return _mm512_reduce_add_ps (sums);
}

void
gge_neural_kernels_init_avx512 (GgeNeuralKernels *kernels)
{
  kernels->max = max;
  kernels->exp_sum = exp_sum;
}
