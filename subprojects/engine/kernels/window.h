/* Kernels for convolution and pooling. All data is F32, and strides count floats. */
#pragma once

#include "kernels/cpu.h"

#include <stdint.h>

/* Weights may lie at any address, as files hold them. */
typedef float GgeWeight __attribute__ ((aligned (1)));

/* The stencil kernels compute whole multiples of this, so they read and write past the end. */
#define GGE_STENCIL_LENGTH 32

/* Winograd's F(m x m, 3 x 3) turns a patch of (m + 2)^2 pixels into as many points. */
#define GGE_MAX_POINTS 36

/* Element i of a stencil's result combines in[offsets[tap] + i] of all taps, in their order. */
typedef struct
{
  const float *in;
  const int64_t *offsets;
  const GgeWeight *weights;
  float bias;
  int n_taps;
} GgeStencil;

typedef void (*GgeStencilFunc) (float *out, const GgeStencil *stencil, int64_t n);

/* What a kernel limits its results to. NaN stays, and a zero of either sign becomes +0. */
typedef struct
{
  float low, high;
} GgeBounds;

/* How far the 3 x 3 kernel may read before and after a row. It ignores what it finds there. */
#define GGE_DEPTHWISE_MARGIN 36

/* Whole rows of one plane's convolution by 3 x 3 weights, without dilation. */
typedef struct
{
  const float *in;
  int64_t in_height, in_width;
  int64_t top, left; /* where the first window starts; @left is from -2 to 0 */
  int64_t height, width;
  int64_t stride; /* 1 or 2, on both axes */
  const GgeWeight *weights;
  float bias;
  GgeBounds bounds;
  /* From this plane to the one that comes next, which is only prefetched. */
  int64_t in_ahead, out_ahead;
} GgeDepthwise;

/* The filters that the mix kernel holds in registers. */
#define GGE_MIX_FILTERS 6

/* Weighted sums for several filters, over pixels that come in panels of GGE_PANEL:
 * out[f][i] = bias[f] + the sum of weights[f][tap] * in[offsets[tap] + i] within a panel. */
typedef struct
{
  const float *in; /* its last panel is read whole */
  int64_t panel_stride;
  const int64_t *offsets; /* or NULL, for tap * GGE_PANEL */
  const GgeWeight *weights;
  const float *bias; /* or NULL */
  GgeBounds bounds;
  int64_t n_taps;
  int n_filters; /* from 1 to GGE_MIX_FILTERS */
} GgeMix;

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

  GgeStencilFunc weighted_sum;
  GgeStencilFunc maximum; /* ignores weights and bias; NaN wins */

  void (*depthwise) (float *out, const GgeDepthwise *depthwise);

  /* An element's bits depend neither on its position nor on the other filters. */
  void (*mix) (float *out, int64_t out_stride, const GgeMix *mix, int64_t n_pixels);
  int mix_pixels; /* how many it takes at once; fewer are slower */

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

void gge_window_kernels_init (GgeWindowKernels *kernels, GgeCpuLevel level);

void gge_window_kernels_init_portable (GgeWindowKernels *kernels);
void gge_window_kernels_init_avx2 (GgeWindowKernels *kernels);
void gge_window_kernels_init_avx512bw (GgeWindowKernels *kernels);
void gge_window_kernels_init_neon (GgeWindowKernels *kernels);
