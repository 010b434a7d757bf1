/* Row kernels in plain C. */
#include "kernels/neural.h"
#include "base/macros.h"

#include <math.h>

/* Independent sums, which are more accurate than one and which compilers vectorise. */
#define LANES 32

GGE_INLINE float
sum_powers (const float *x, int64_t n, float center, bool squared)
{
  float lanes[LANES] = { 0 };
  int64_t i = 0;

  for (; i + LANES <= n; i += LANES)
    for (int lane = 0; lane < LANES; lane++)
      {
        float value = x[i + lane] - center;

        lanes[lane] += squared ? value * value : value;
      }
  for (; i < n; i++)
    lanes[i % LANES] += squared ? (x[i] - center) * (x[i] - center) : x[i] - center;
  for (int half = LANES / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; lane++)
      lanes[lane] += lanes[half + lane];
  return lanes[0];
}

static float
sum (const float *x, int64_t n)
{
  return sum_powers (x, n, 0, false);
}

static float
sum_squares (const float *x, int64_t n, float center)
{
  return sum_powers (x, n, center, true);
}

static float
max (const float *x, int64_t n, float sign)
{
  float largest = -INFINITY;

  for (int64_t i = 0; i < n; i++)
    {
      if (isnan (x[i]))
        return NAN;
      largest = GGE_MAX (largest, x[i] * sign);
    }
  return largest;
}

static void
accumulate (double *sums, const float *x, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    sums[i] += x[i];
}

static float
exp_sum (float *out, const float *x, int64_t n, float shift)
{
  for (int64_t i = 0; i < n; i++)
    out[i] = expf (x[i] - shift);
  return sum (out, n);
}

static void
shift_scale (float *out, const float *x, int64_t n, float shift, float scale)
{
  for (int64_t i = 0; i < n; i++)
    out[i] = (x[i] - shift) * scale;
}

static void
sines_and_cosines (float *sines,
                   float *cosines,
                   const float *frequencies,
                   int64_t n,
                   double position)
{
  for (int64_t i = 0; i < n; i++)
    {
      double angle = position * frequencies[i];

      sines[i] = (float) sin (angle);
      cosines[i] = (float) cos (angle);
    }
}

static void
rotate_halves (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    {
      out[i] = x[i] * cosines[i] - x[n + i] * sines[i];
      out[n + i] = x[n + i] * cosines[i] + x[i] * sines[i];
    }
}

static void
rotate_adjacent (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    rotate_halves (out + 2 * i, x + 2 * i, sines + i, cosines + i, 1);
}

void
gge_neural_kernels_init_portable (GgeNeuralKernels *kernels)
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
