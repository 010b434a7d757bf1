/* The window kernels in the compiler's own vectors, built once for each CPU level. The including
 * file defines LANES, MULTIPLY_ADD, and KERNELS, the name of the table. */
#pragma once

#include "base/macros.h"
#include "kernels/matmul.h"
#include "kernels/window.h"

#include <string.h>

#define UNROLL _Pragma ("GCC unroll 8")
#define FOLD_VECTORS (GGE_FOLD_LENGTH / LANES)

typedef float Vector __attribute__ ((vector_size (4 * LANES), aligned (4), may_alias));
typedef int32_t Mask __attribute__ ((vector_size (4 * LANES)));
typedef float Four __attribute__ ((vector_size (16), aligned (4), may_alias));

GGE_INLINE Vector
splat (float value)
{
  return value - (Vector){ 0 };
}

GGE_INLINE void
transpose_block (float *to,
                 int64_t to_stride,
                 const float *from,
                 int64_t from_stride,
                 const Four *bias)
{
  Four a = *(const Four *) from;
  Four b = *(const Four *) (from + from_stride);
  Four c = *(const Four *) (from + 2 * from_stride);
  Four d = *(const Four *) (from + 3 * from_stride);
  Four ab_low, ab_high, cd_low, cd_high;

  if (bias)
    {
      a += *bias;
      b += *bias;
      c += *bias;
      d += *bias;
    }
  ab_low = __builtin_shufflevector (a, b, 0, 4, 1, 5);
  ab_high = __builtin_shufflevector (a, b, 2, 6, 3, 7);
  cd_low = __builtin_shufflevector (c, d, 0, 4, 1, 5);
  cd_high = __builtin_shufflevector (c, d, 2, 6, 3, 7);
  *(Four *) to = __builtin_shufflevector (ab_low, cd_low, 0, 1, 4, 5);
  *(Four *) (to + to_stride) = __builtin_shufflevector (ab_low, cd_low, 2, 3, 6, 7);
  *(Four *) (to + 2 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 0, 1, 4, 5);
  *(Four *) (to + 3 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 2, 3, 6, 7);
}

/* Here and below, a last vector that would not be whole overlaps the one before it. */
static void
transpose (float *to,
           int64_t to_stride,
           const float *from,
           int64_t from_stride,
           int64_t n_rows,
           int64_t n_columns,
           const float *bias)
{
  if (n_rows < 4 || n_columns < 4)
    {
      for (int64_t j = 0; j < n_columns; j++)
        for (int64_t i = 0; i < n_rows; i++)
          to[i * to_stride + j] = from[j * from_stride + i] + (bias ? bias[i] : -0.0f);
      return;
    }

  for (int64_t row = 0; row < n_rows; row += 4)
    for (int64_t column = 0; column < n_columns; column += 4)
      {
        int64_t i = GGE_MIN (row, n_rows - 4);
        int64_t j = GGE_MIN (column, n_columns - 4);

        transpose_block (to + i * to_stride + j, to_stride, from + j * from_stride + i, from_stride,
                         bias ? (const Four *) (bias + i) : NULL);
      }
}

GGE_INLINE void
copy_row (float *to, const float *from, int64_t n, int64_t step)
{
  if (step == 1 && n >= LANES)
    for (int64_t i = 0; i < n; i += LANES)
      {
        int64_t j = GGE_MIN (i, n - LANES);

        *(Vector *) (to + j) = *(const Vector *) (from + j);
      }
  else if (step <= 2 && n >= 4)
    for (int64_t i = 0; i < n; i += 4)
      {
        int64_t j = GGE_MIN (i, n - 4);
        Four low = *(const Four *) (from + step * j);

        if (step == 2)
          low = __builtin_shufflevector (low, *(const Four *) (from + 2 * j + 3), 0, 2, 5, 7);
        *(Four *) (to + j) = low;
      }
  else
    for (int64_t i = 0; i < n; i++)
      to[i] = from[i * step];
}

static void
copy (float *to,
      int64_t to_stride,
      const float *from,
      int64_t from_stride,
      int64_t n_rows,
      int64_t n_columns,
      int64_t step)
{
  for (int64_t i = 0; i < n_rows; i++)
    copy_row (to + i * to_stride, from + i * from_stride, n_columns, step);
}

GGE_INLINE Vector
greater (Vector best, Vector value)
{
  /* Only NaN is not at least minus infinity. */
  Mask keeps = (best >= value) | ~(best >= splat (-__builtin_inff ()));

  return (Vector) ((keeps & (Mask) best) | (~keeps & (Mask) value));
}

GGE_INLINE void
fold_taps (float *out, const GgeFold *fold, int64_t n, bool sums)
{
  for (int64_t i = 0; i < n; i += GGE_FOLD_LENGTH)
    {
      Vector results[FOLD_VECTORS];

      UNROLL
      for (int j = 0; j < FOLD_VECTORS; j++)
        results[j] = splat (sums ? fold->bias : -__builtin_inff ());
      for (int tap = 0; tap < fold->n_taps; tap++)
        {
          const Vector *in = (const Vector *) (fold->in + fold->offsets[tap] + i);
          Vector weight = splat (sums ? fold->weights[tap] : 0);

          UNROLL
          for (int j = 0; j < FOLD_VECTORS; j++)
            if (sums)
              results[j] = MULTIPLY_ADD (weight, in[j], results[j]);
            else
              results[j] = greater (results[j], in[j]);
        }
      UNROLL
      for (int j = 0; j < FOLD_VECTORS; j++)
        ((Vector *) (out + i))[j] = results[j];
    }
}

static void
weighted_sum (float *out, const GgeFold *fold, int64_t n)
{
  fold_taps (out, fold, n, true);
}

static void
maximum (float *out, const GgeFold *fold, int64_t n)
{
  fold_taps (out, fold, n, false);
}

/* The matrices are those of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks". */
GGE_INLINE void
line_to_points (Vector *t, int64_t stride, const Vector *d, int m)
{
  if (m == 2)
    {
      t[0] = d[0] - d[2];
      t[stride] = d[1] + d[2];
      t[2 * stride] = d[2] - d[1];
      t[3 * stride] = d[1] - d[3];
    }
  else
    {
      Vector even = MULTIPLY_ADD (splat (-4), d[2], d[4]);
      Vector odd = MULTIPLY_ADD (splat (-4), d[1], d[3]);
      Vector even_step = d[4] - d[2];
      Vector odd_step = d[3] - d[1];

      t[0] = MULTIPLY_ADD (splat (4), d[0] - d[2], even_step);
      t[stride] = even + odd;
      t[2 * stride] = even - odd;
      t[3 * stride] = MULTIPLY_ADD (splat (2), odd_step, even_step);
      t[4 * stride] = MULTIPLY_ADD (splat (-2), odd_step, even_step);
      t[5 * stride] = MULTIPLY_ADD (splat (-4), odd_step, d[5] - d[3]);
    }
}

GGE_INLINE void
line_from_points (Vector *out, int64_t stride, const Vector *t, int m)
{
  Vector sum = t[1] + t[2];
  Vector difference = t[1] - t[2];

  if (m == 2)
    {
      out[0] = t[0] + sum;
      out[stride] = difference - t[3];
    }
  else
    {
      Vector far_sum = t[3] + t[4];
      Vector far_difference = t[3] - t[4];

      out[0] = t[0] + sum + far_sum;
      out[stride] = MULTIPLY_ADD (splat (2), far_difference, difference);
      out[2 * stride] = MULTIPLY_ADD (splat (4), far_sum, sum);
      out[3 * stride] = MULTIPLY_ADD (splat (8), far_difference, difference) + t[5];
    }
}

GGE_INLINE void
vector_to_points (float *points,
                  int64_t point_stride,
                  const float *const *pixels,
                  int64_t channel,
                  int m)
{
  Vector half[GGE_MAX_POINTS], line[6], result[6];
  int n = m + 2;

  for (int x = 0; x < n; x++)
    {
      UNROLL
      for (int y = 0; y < n; y++)
        line[y] = *(const Vector *) (pixels[y * n + x] + channel);
      line_to_points (half + x, n, line, m);
    }
  for (int y = 0; y < n; y++)
    {
      line_to_points (result, 1, half + y * n, m);
      UNROLL
      for (int x = 0; x < n; x++)
        *(Vector *) (points + (y * n + x) * point_stride + channel) = result[x];
    }
}

static void
to_points (float *points,
           int64_t point_stride,
           const float *const *pixels,
           int64_t n_channels,
           int m)
{
  for (int64_t i = 0; i < n_channels; i += LANES)
    if (m == 2)
      vector_to_points (points, point_stride, pixels, GGE_MIN (i, n_channels - LANES), 2);
    else
      vector_to_points (points, point_stride, pixels, GGE_MIN (i, n_channels - LANES), 4);
}

GGE_INLINE void
vector_from_points (float *pixels,
                    int64_t row_stride,
                    const float *points,
                    int64_t point_stride,
                    int m)
{
  Vector half[GGE_MAX_POINTS], line[6];
  int n = m + 2;

  for (int x = 0; x < n; x++)
    {
      UNROLL
      for (int y = 0; y < n; y++)
        line[y] = *(const Vector *) (points + (y * n + x) * point_stride);
      line_from_points (half + x, n, line, m);
    }
  for (int y = 0; y < m; y++)
    line_from_points ((Vector *) (pixels + y * row_stride), GGE_PANEL / LANES, half + y * n, m);
}

static void
from_points (float *pixels, int64_t row_stride, const float *points, int64_t point_stride, int m)
{
  for (int i = 0; i < GGE_PANEL; i += LANES)
    if (m == 2)
      vector_from_points (pixels + i, row_stride, points + i, point_stride, 2);
    else
      vector_from_points (pixels + i, row_stride, points + i, point_stride, 4);
}

const GgeWindowKernels KERNELS = {
  .transpose = transpose,
  .copy = copy,
  .weighted_sum = weighted_sum,
  .maximum = maximum,
  .to_points = to_points,
  .from_points = from_points,
};
