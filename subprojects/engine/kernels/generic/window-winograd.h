/* Winograd's transforms, in the vectors of window.h, which includes this file. */
#pragma once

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
line_from_points (Stored *out, int64_t stride, const Vector *t, int m)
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
        line[y] = *(const Stored *) (pixels[y * n + x] + channel);
      line_to_points (half + x, n, line, m);
    }
  for (int y = 0; y < n; y++)
    {
      line_to_points (result, 1, half + y * n, m);
      UNROLL
      for (int x = 0; x < n; x++)
        *(Stored *) (points + (y * n + x) * point_stride + channel) = result[x];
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
        line[y] = *(const Stored *) (points + (y * n + x) * point_stride);
      line_from_points ((Stored *) half + x, n, line, m);
    }
  for (int y = 0; y < m; y++)
    line_from_points ((Stored *) (pixels + y * row_stride), GGE_PANEL / LANES, half + y * n, m);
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
