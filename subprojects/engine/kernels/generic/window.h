/* The window kernels in the compiler's own vectors, built once for each CPU level. The including
 * file defines LANES; MULTIPLY_ADD; INIT, the name of the function that fills the table; and
 * may define CLAMP, STORE_PART and MIX_VECTORS. */
#pragma once

#include "base/macros.h"
#include "kernels/matmul-private.h"
#include "kernels/window.h"

#include <string.h>

#ifndef MIX_VECTORS
#define MIX_VECTORS 2
#endif

#define UNROLL GGE_UNROLL_ALL (9)
#define STENCIL_VECTORS (GGE_STENCIL_LENGTH / LANES)

typedef float Vector __attribute__ ((vector_size (4 * LANES)));
/* One in memory. Variables of this type would cost gcc registers. */
typedef float Stored __attribute__ ((vector_size (4 * LANES), aligned (4), may_alias));
typedef int32_t Mask __attribute__ ((vector_size (4 * LANES)));
typedef float Eight __attribute__ ((vector_size (32), aligned (4), may_alias));
typedef float Four __attribute__ ((vector_size (16), aligned (4), may_alias));

GGE_INLINE Vector
splat (float value)
{
  return value - (Vector){ 0 };
}

GGE_INLINE Vector
choose (Mask mask, Vector chosen, Vector other)
{
  return (Vector) ((mask & (Mask) chosen) | (~mask & (Mask) other));
}

#ifndef CLAMP
#define CLAMP(x, low, high) choose ((x) < (low), low, choose ((x) > (high), high, x))
#endif

GGE_INLINE Vector
bound (Vector value, Vector low, Vector high)
{
  value += 0.0f;
  return CLAMP (value, low, high);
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

/* Copies @length elements, a power of two up to a vector's, but not 2. Reads none after the last. */
GGE_INLINE void
copy_piece (float *to, const float *from, int64_t step, int length)
{
  if (length == 1 || step == 1)
    memcpy (to, from, (size_t) length * sizeof *to);
#if LANES == 16
  else if (length == 16)
    *(Stored *) to =
        __builtin_shufflevector (*(const Stored *) from, *(const Stored *) (from + 15), 0, 2, 4, 6,
                                 8, 10, 12, 14, 17, 19, 21, 23, 25, 27, 29, 31);
#endif
#if LANES >= 8
  else if (length == 8)
    *(Eight *) to = __builtin_shufflevector (*(const Eight *) from, *(const Eight *) (from + 7), 0,
                                             2, 4, 6, 9, 11, 13, 15);
#endif
  else
    *(Four *) to =
        __builtin_shufflevector (*(const Four *) from, *(const Four *) (from + 3), 0, 2, 5, 7);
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
#define COPY_ROWS(step, length)                                                                    \
  for (int64_t last = n_columns - (length); n_rows > 0;                                            \
       n_rows--, to += to_stride, from += from_stride)                                             \
    {                                                                                              \
      copy_piece (to, from, step, length);                                                         \
      for (int64_t i = (length); i < last; i += (length))                                          \
        copy_piece (to + i, from + i * (step), step, length);                                      \
      if (last > 0)                                                                                \
        copy_piece (to + last, from + last * (step), step, length);                                \
    }

  if (step == 1 && n_columns >= LANES)
    COPY_ROWS (1, LANES)
  else if (step == 2 && n_columns >= LANES)
    COPY_ROWS (2, LANES)
#if LANES > 8
  else if (step == 1 && n_columns >= 8)
    COPY_ROWS (1, 8)
  else if (step == 2 && n_columns >= 8)
    COPY_ROWS (2, 8)
#endif
  else if (step == 1 && n_columns >= 4)
    COPY_ROWS (1, 4)
  else if (step == 2 && n_columns >= 4)
    COPY_ROWS (2, 4)
  else if (n_columns > 0)
    COPY_ROWS (step, 1)
}

/* Writes the first @n lanes, which are fewer than all. */
#ifndef STORE_PART
#define STORE_PART(to, vector, n) copy (to, 0, (const float *) &(Vector[]){ vector }, 0, 1, n, 1)
#endif

GGE_INLINE Vector
greater (Vector best, Vector value)
{
  /* Only NaN is not at least minus infinity. */
  Mask keeps = (best >= value) | ~(best >= splat (-__builtin_inff ()));

  return choose (keeps, best, value);
}

GGE_INLINE void
apply_stencil (float *out, const GgeStencil *stencil, int64_t n, bool sums)
{
  for (int64_t i = 0; i < n; i += GGE_STENCIL_LENGTH)
    {
      Vector results[STENCIL_VECTORS];

      UNROLL
      for (int j = 0; j < STENCIL_VECTORS; j++)
        results[j] = splat (sums ? stencil->bias : -__builtin_inff ());
      for (int tap = 0; tap < stencil->n_taps; tap++)
        {
          const Stored *in = (const Stored *) (stencil->in + stencil->offsets[tap] + i);
          Vector weight = splat (sums ? stencil->weights[tap] : 0);

          UNROLL
          for (int j = 0; j < STENCIL_VECTORS; j++)
            if (sums)
              results[j] = MULTIPLY_ADD (weight, in[j], results[j]);
            else
              results[j] = greater (results[j], in[j]);
        }
      UNROLL
      for (int j = 0; j < STENCIL_VECTORS; j++)
        ((Stored *) (out + i))[j] = results[j];
    }
}

static void
weighted_sum (float *out, const GgeStencil *stencil, int64_t n)
{
  apply_stencil (out, stencil, n, true);
}

static void
maximum (float *out, const GgeStencil *stencil, int64_t n)
{
  apply_stencil (out, stencil, n, false);
}

/* With stride 2, lanes stay in the order that shuffles within halves leave, until they are stored. */
#if LANES == 16
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define ALL_LANES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define SORTED_LANES ALL_LANES
#elif LANES == 8
#define EVEN_LANES 0, 2, 8, 10, 4, 6, 12, 14
#define ODD_LANES 1, 3, 9, 11, 5, 7, 13, 15
#define SORTED_LANES 0, 1, 4, 5, 2, 3, 6, 7
#define ALL_LANES 0, 1, 2, 3, 4, 5, 6, 7
#else
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#define SORTED_LANES 0, 1, 2, 3
#define ALL_LANES 0, 1, 2, 3
#endif

/* A column of results that is one vector wide. */
typedef struct
{
  const float *in;
  int64_t in_height, in_width, in_ahead;
  Mask inside[3];
  Vector weights[9];
} Strip;

/* What the three taps of a row of the window see in row @y. */
GGE_INLINE void
load_taps (Vector *taps, const Strip *strip, int64_t y, int stride)
{
  const float *row;

  if (y < 0 || y >= strip->in_height)
    {
      taps[0] = taps[1] = taps[2] = splat (0);
      return;
    }

  row = strip->in + y * strip->in_width;
  gge_prefetch ((uintptr_t) row + (uintptr_t) strip->in_ahead * sizeof *row);
  UNROLL
  for (int i = 0; i < 3; i++)
    {
      const Stored *from = (const Stored *) (row + (stride == 1 ? i : i & 2));
      Vector values = from[0];

      if (stride == 2 && i == 1)
        values = __builtin_shufflevector (values, from[1], ODD_LANES);
      else if (stride == 2)
        values = __builtin_shufflevector (values, from[1], EVEN_LANES);
      taps[i] = (Vector) ((Mask) values & strip->inside[i]);
    }
}

GGE_INLINE Vector
add_taps (Vector sum, const Vector *weights, const Vector *taps)
{
  UNROLL
  for (int i = 0; i < 3; i++)
    sum = MULTIPLY_ADD (weights[i], taps[i], sum);
  return sum;
}

/* Each row of the input is loaded once, and added to all results that are open. */
GGE_INLINE void
convolve_strip (float *out, const GgeDepthwise *d, const Strip *strip, int stride)
{
  Vector bias = splat (d->bias), low = splat (d->bounds.low), high = splat (d->bounds.high);
  Vector taps[3], older, newer = bias;
  int64_t width = d->width, out_ahead = d->out_ahead, y = d->top;

  load_taps (taps, strip, y++, stride);
  older = add_taps (bias, strip->weights, taps);
  if (stride == 1)
    {
      load_taps (taps, strip, y++, stride);
      older = add_taps (older, strip->weights + 3, taps);
      newer = add_taps (bias, strip->weights, taps);
    }

  for (int64_t left = d->height * width; left > 0; left -= width, out += width)
    {
      Vector result;

      if (stride == 2)
        {
          load_taps (taps, strip, y++, stride);
          older = add_taps (older, strip->weights + 3, taps);
        }
      load_taps (taps, strip, y++, stride);
      result = bound (add_taps (older, strip->weights + 6, taps), low, high);
      older = stride == 1 ? add_taps (newer, strip->weights + 3, taps)
                          : add_taps (bias, strip->weights, taps);
      newer = add_taps (bias, strip->weights, taps);
      if (stride == 2)
        result = __builtin_shufflevector (result, result, SORTED_LANES);

      /* A narrow row spills into the next ones, which are written later. */
      gge_prefetch ((uintptr_t) out + (uintptr_t) out_ahead * sizeof *out);
      if (left >= LANES)
        *(Stored *) out = result;
      else
        STORE_PART (out, result, left);
    }
}

GGE_INLINE void
convolve_plane (float *out, const GgeDepthwise *d, int stride)
{
  Mask lanes = stride == 1 ? (Mask){ ALL_LANES } : (Mask){ EVEN_LANES };
  Strip strip = { .in_height = d->in_height, .in_width = d->in_width, .in_ahead = d->in_ahead };

  UNROLL
  for (int i = 0; i < 9; i++)
    strip.weights[i] = splat (d->weights[i]);

  for (int64_t column = 0; column < d->width; column += LANES)
    {
      int64_t x = GGE_MAX (GGE_MIN (column, d->width - LANES), 0);
      int64_t start = d->left + x * stride;

      UNROLL
      for (int i = 0; i < 3; i++)
        {
          Mask at = lanes + (int32_t) (start + i);

          strip.inside[i] = (at >= 0) & (at < (int32_t) d->in_width);
        }
      strip.in = d->in + start;
      convolve_strip (out + x, d, &strip, stride);
    }
}

static void
depthwise (float *out, const GgeDepthwise *d)
{
  if (d->stride == 1)
    convolve_plane (out, d, 1);
  else
    convolve_plane (out, d, 2);
}

/* Adds to the sums of some vectors of pixels, for each of some filters. */
GGE_INLINE void
mix_tap (Vector sums[][MIX_VECTORS],
         int n_filters,
         int n_vectors,
         const float *in,
         int64_t panel_stride,
         const GgeWeight *weights,
         int64_t n_taps)
{
  Vector pixels[MIX_VECTORS];

  UNROLL
  for (int v = 0; v < n_vectors; v++)
    pixels[v] =
        *(const Stored *) (in + v * LANES / GGE_PANEL * panel_stride + v * LANES % GGE_PANEL);

  UNROLL
  for (int f = 0; f < n_filters; f++)
    {
      Vector weight = splat (weights[f * n_taps]);

      UNROLL
      for (int v = 0; v < n_vectors; v++)
        sums[f][v] = MULTIPLY_ADD (weight, pixels[v], sums[f][v]);
    }
}

/* Computes @n_pixels, which end within the last of @n_vectors. */
GGE_INLINE void
mix_pixels (float *out,
            int64_t out_stride,
            const GgeMix *m,
            const float *in,
            int64_t n_pixels,
            int n_filters,
            int n_vectors)
{
  const GgeWeight *weights = m->weights;
  const int64_t *offsets = m->offsets;
  int64_t n_taps = m->n_taps, panel_stride = m->panel_stride;
  int last = n_vectors - 1;
  Vector low, high;
  Vector sums[GGE_MIX_FILTERS][MIX_VECTORS];

  UNROLL
  for (int f = 0; f < n_filters; f++)
    {
      UNROLL
      for (int v = 0; v < n_vectors; v++)
        sums[f][v] = splat (m->bias ? m->bias[f] : 0);
    }

  if (offsets)
    {
#pragma GCC unroll 2
      for (int64_t tap = 0; tap < n_taps; tap++)
        mix_tap (sums, n_filters, n_vectors, in + offsets[tap], panel_stride, weights + tap,
                 n_taps);
    }
  else
    {
#pragma GCC unroll 4
      for (int64_t tap = 0; tap < n_taps; tap++)
        {
          /* The next filters' weights follow these. */
          gge_prefetch ((uintptr_t) weights +
                        (uintptr_t) (n_taps + tap) * n_filters * sizeof (float));
          mix_tap (sums, n_filters, n_vectors, in + tap * GGE_PANEL, panel_stride, weights + tap,
                   n_taps);
        }
    }

  low = splat (m->bounds.low);
  high = splat (m->bounds.high);
  UNROLL
  for (int f = 0; f < n_filters; f++, out += out_stride)
    {
      /* And so do their results. */
      UNROLL
      for (int i = 0; i < n_vectors * LANES; i += GGE_PANEL)
        gge_prefetch ((uintptr_t) out + (uintptr_t) (n_filters * out_stride + i) * sizeof *out);
      UNROLL
      for (int v = 0; v < n_vectors; v++)
        if (v < last || n_pixels >= n_vectors * LANES)
          ((Stored *) out)[v] = bound (sums[f][v], low, high);
        else
          STORE_PART (out + last * LANES, bound (sums[f][v], low, high), n_pixels - last * LANES);
    }
}

GGE_INLINE void
mix_filters (float *out, int64_t out_stride, const GgeMix *m, int64_t n_pixels, int n_filters)
{
  for (int64_t i = 0, n_vectors; i < n_pixels; i += n_vectors * LANES)
    {
      const float *in = m->in + i / GGE_PANEL * m->panel_stride + i % GGE_PANEL;
      int64_t left = gge_div_ceil (n_pixels - i, LANES);

      /* One vector alone would wait for its sums, so it gets another if that is a whole panel. */
      n_vectors = LANES == GGE_PANEL && left == MIX_VECTORS + 1 ? MIX_VECTORS - 1
                                                                : GGE_MIN (left, MIX_VECTORS);

      /* Unrolled, this gives each count its own code. */
      UNROLL
      for (int n = MIX_VECTORS; n > 0; n--)
        if (n == n_vectors)
          mix_pixels (out + i, out_stride, m, in, n_pixels - i, n_filters, n);
    }
}

static void
mix (float *out, int64_t out_stride, const GgeMix *m, int64_t n_pixels)
{
  if (m->n_filters == 6)
    mix_filters (out, out_stride, m, n_pixels, 6);
  else if (m->n_filters == 5)
    mix_filters (out, out_stride, m, n_pixels, 5);
  else if (m->n_filters == 4)
    mix_filters (out, out_stride, m, n_pixels, 4);
  else if (m->n_filters == 3)
    mix_filters (out, out_stride, m, n_pixels, 3);
  else if (m->n_filters == 2)
    mix_filters (out, out_stride, m, n_pixels, 2);
  else
    mix_filters (out, out_stride, m, n_pixels, 1);
}

#include "kernels/generic/window-winograd.h"

void
INIT (GgeWindowKernels *kernels)
{
  *kernels = (GgeWindowKernels){
    .transpose = transpose,
    .copy = copy,
    .weighted_sum = weighted_sum,
    .maximum = maximum,
    .depthwise = depthwise,
    .mix = mix,
    .mix_pixels = MIX_VECTORS * LANES,
    .to_points = to_points,
    .from_points = from_points,
  };
}
