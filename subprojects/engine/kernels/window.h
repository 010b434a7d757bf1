/* Kernels for convolution and pooling. All data is F32, and strides count floats. */
#pragma once

#include "kernels/cpu.h"

#include <stdint.h>

/* The fold kernels compute whole multiples of this, so they read and write past the end. */
#define GGE_FOLD_LENGTH 32

/* Winograd's F(m x m, 3 x 3) turns a patch of (m + 2)^2 pixels into as many points. */
#define GGE_MAX_POINTS 36

/* Element i of a fold's result combines in[offsets[tap] + i] of all taps, in their order. */
typedef struct
{
  const float *in;
  const int64_t *offsets;
  const float *weights;
  float bias;
  int n_taps;
} GgeFold;

typedef void (*GgeFoldFunc) (float *out, const GgeFold *fold, int64_t n);

typedef struct
{
  /* to[i][j] = from[j][i] + bias[i], where @bias may be NULL. */
  void (*transpose) (float *to,
                     int64_t to_stride,
                     const float *from,
                     int64_t from_stride,
                     int64_t n_rows,
                     int64_t n_columns,
                     const float *bias);

  /* to[i][j] = from[i][j * step]. */
  void (*copy) (float *to,
                int64_t to_stride,
                const float *from,
                int64_t from_stride,
                int64_t n_rows,
                int64_t n_columns,
                int64_t step);

  GgeFoldFunc weighted_sum;
  GgeFoldFunc maximum; /* ignores weights and bias; NaN wins */

  /* Transforms the @pixels of a patch, of at least GGE_PANEL channels each. @m is 2 or 4. */
  void (*to_points) (float *points,
                     int64_t point_stride,
                     const float *const *pixels,
                     int64_t n_channels,
                     int m);

  /* The way back, to m rows of m pixels. Points and pixels have GGE_PANEL channels. */
  void (*from_points) (float *pixels,
                       int64_t row_stride,
                       const float *points,
                       int64_t point_stride,
                       int m);
} GgeWindowKernels;

extern const GgeWindowKernels gge_window_kernels_portable;
extern const GgeWindowKernels gge_window_kernels_avx2;

static inline const GgeWindowKernels *
gge_window_get_kernels (void)
{
#if defined(__x86_64__)
  if (gge_cpu_get_level () >= GGE_CPU_AVX2)
    return &gge_window_kernels_avx2;
#endif
  return &gge_window_kernels_portable;
}
