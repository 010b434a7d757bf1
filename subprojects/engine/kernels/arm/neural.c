/* Row kernels for NEON. Sines and cosines stay with the C library. */
#include "kernels/neural.h"
#include "kernels/arm/math.h"

/* Vectors of independent sums. Fewer would be slower, and less accurate too. */
#define N_SUMS 8

/* The last @n < 4 elements, and @filler in the other lanes. */
GGE_INLINE GgeFloats
load_tail (const float *x, int64_t n, float filler)
{
  return gge_choose ((GgeInts){ 0, 1, 2, 3 } < (int32_t) n, gge_load_first (GGE_TYPE_F32, x, 0, n),
                     gge_splat (filler));
}

GGE_INLINE GgeFloats
add_power (GgeFloats sums, GgeFloats x, float center, bool squared)
{
  return squared ? gge_multiply_add (x - center, x - center, sums) : sums + x;
}

GGE_INLINE float
sum_powers (const float *x, int64_t n, float center, bool squared)
{
  GgeFloats sums[N_SUMS] = { 0 };
  int64_t i = 0;

  for (; i + 4 * N_SUMS <= n; i += 4 * N_SUMS)
#pragma GCC unroll 8
    for (int64_t v = 0; v < N_SUMS; v++)
      sums[v] = add_power (sums[v], vld1q_f32 (x + i + 4 * v), center, squared);
  for (; i + 4 <= n; i += 4)
    sums[0] = add_power (sums[0], vld1q_f32 (x + i), center, squared);
  if (i < n)
    sums[1] = add_power (sums[1], load_tail (x + i, n - i, center), center, squared);

  return vaddvq_f32 (((sums[0] + sums[1]) + (sums[2] + sums[3])) +
                     ((sums[4] + sums[5]) + (sums[6] + sums[7])));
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

/* Arm's maximum passes NaN on by itself. */
static float
max (const float *x, int64_t n, float sign)
{
  GgeFloats largest = gge_splat (-INFINITY);
  int64_t i = 0;

  for (; i + 8 <= n; i += 8)
    largest =
        vmaxq_f32 (largest, vmaxq_f32 (vld1q_f32 (x + i) * sign, vld1q_f32 (x + i + 4) * sign));
  for (; i < n; i++)
    largest = vmaxq_f32 (largest, gge_splat (x[i] * sign));
  return vmaxvq_f32 (largest);
}

static void
accumulate (double *sums, const float *x, int64_t n)
{
  int64_t i = 0;

  for (; i + 2 <= n; i += 2)
    vst1q_f64 (sums + i, vld1q_f64 (sums + i) + vcvt_f64_f32 (vld1_f32 (x + i)));
  if (i < n)
    sums[i] += x[i];
}

static float
exp_sum (float *out, const float *x, int64_t n, float shift)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    vst1q_f32 (out + i, gge_exp (vld1q_f32 (x + i) - shift));
  if (i < n)
    gge_store_first (out + i, gge_exp (load_tail (x + i, n - i, shift) - shift), n - i);
  return sum (out, n);
}

static void
shift_scale (float *out, const float *x, int64_t n, float shift, float scale)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    vst1q_f32 (out + i, (vld1q_f32 (x + i) - shift) * scale);
  for (; i < n; i++)
    out[i] = (x[i] - shift) * scale;
}

GGE_INLINE void
rotate (float *out,
        const float *x,
        const float *sines,
        const float *cosines,
        int64_t n,
        bool adjacent)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    {
      float32x4x2_t pairs = adjacent
                                ? vld2q_f32 (x + 2 * i)
                                : (float32x4x2_t){ { vld1q_f32 (x + i), vld1q_f32 (x + n + i) } };
      GgeFloats sine = vld1q_f32 (sines + i);
      GgeFloats cosine = vld1q_f32 (cosines + i);
      float32x4x2_t turned;

      turned.val[0] = pairs.val[0] * cosine - pairs.val[1] * sine;
      turned.val[1] = pairs.val[1] * cosine + pairs.val[0] * sine;
      if (adjacent)
        vst2q_f32 (out + 2 * i, turned);
      else
        {
          vst1q_f32 (out + i, turned.val[0]);
          vst1q_f32 (out + n + i, turned.val[1]);
        }
    }

  for (; i < n; i++)
    {
      int64_t first = adjacent ? 2 * i : i;
      int64_t second = adjacent ? 2 * i + 1 : n + i;

      out[first] = x[first] * cosines[i] - x[second] * sines[i];
      out[second] = x[second] * cosines[i] + x[first] * sines[i];
    }
}

static void
rotate_halves (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  rotate (out, x, sines, cosines, n, false);
}

static void
rotate_adjacent (float *out, const float *x, const float *sines, const float *cosines, int64_t n)
{
  rotate (out, x, sines, cosines, n, true);
}

void
gge_neural_kernels_init_neon (GgeNeuralKernels *kernels)
{
  kernels->sum = sum;
  kernels->sum_squares = sum_squares;
  kernels->max = max;
  kernels->accumulate = accumulate;
  kernels->exp_sum = exp_sum;
  kernels->shift_scale = shift_scale;
  kernels->rotate_halves = rotate_halves;
  kernels->rotate_adjacent = rotate_adjacent;
}
