/* Each kernel is compared with plain loops, as all levels are built from one source. */
#include "harness.h"

#include "base/macros.h"

#include <math.h>

#define N_TRIALS 150
#define SIDE 56
#define AREA ((int64_t) SIDE * SIDE)

static const GgeBounds some_bounds[] = { { -INFINITY, INFINITY },
                                         { 0, INFINITY },
                                         { -0.5f, 0.25f } };

/* All NaN, so that a comparison also finds what was written between the rows. */
static float *
blank (int64_t n)
{
  return check_alloc ((size_t) n * sizeof (float));
}

/* Random values, and one NaN. */
static float *
spoilt (int64_t n)
{
  float *values = check_floats (n, -1, 1);

  values[check_random_range (0, n - 1)] = NAN;
  return values;
}

static float
limit (double value, GgeBounds bounds)
{
  return value < bounds.low ? bounds.low : value > bounds.high ? bounds.high : (float) value;
}

static void
check_transpose (const GgeWindowKernels *kernels, int64_t n_rows, int64_t n_columns)
{
  int64_t to_stride = n_columns + check_random_range (0, 3), from_stride = n_rows + 1;
  const float *from = spoilt ((n_columns - 1) * from_stride + n_rows);
  const float *bias = check_random () & 256 ? check_floats (n_rows, -1, 1) : NULL;
  float *expected = blank (n_rows * to_stride), *actual = blank (n_rows * to_stride);

  for (int64_t i = 0; i < n_rows; i++)
    for (int64_t j = 0; j < n_columns; j++)
      expected[i * to_stride + j] = from[j * from_stride + i] + (bias ? bias[i] : 0);
  kernels->transpose (actual, to_stride, from, from_stride, n_rows, n_columns, bias);
  check_close (actual, expected, n_rows * to_stride, 0, 0);
}

static void
check_copy (const GgeWindowKernels *kernels, int64_t n_rows, int64_t n_columns)
{
  int64_t step = check_random_range (1, 3);
  int64_t to_stride = n_columns + 2, from_stride = (n_columns - 1) * step + 1;
  const float *from = spoilt (n_rows * from_stride);
  float *expected = blank (n_rows * to_stride), *actual = blank (n_rows * to_stride);

  for (int64_t i = 0; i < n_rows; i++)
    for (int64_t j = 0; j < n_columns; j++)
      expected[i * to_stride + j] = from[i * from_stride + j * step];
  kernels->copy (actual, to_stride, from, from_stride, n_rows, n_columns, step);
  check_close (actual, expected, n_rows * to_stride, 0, 0);
}

static int64_t *
random_offsets (int64_t n_taps, int64_t most)
{
  int64_t *offsets = check_alloc ((size_t) n_taps * sizeof *offsets);

  for (int64_t i = 0; i < n_taps; i++)
    offsets[i] = check_random_range (0, most);
  return offsets;
}

static void
check_stencils (const GgeWindowKernels *kernels, int64_t n_taps, int64_t length)
{
  int64_t n = 3 * length, whole = gge_round_up (n, GGE_STENCIL_LENGTH);
  GgeStencil s = { spoilt (whole + 50), random_offsets (n_taps, 50), check_floats (n_taps, -1, 1),
                   0.5f, (int) n_taps };
  float *sums = blank (n), *maxima = blank (n), *actual = blank (whole);

  for (int64_t i = 0; i < n; i++)
    {
      double sum = s.bias;

      maxima[i] = -INFINITY;
      for (int64_t tap = 0; tap < n_taps; tap++)
        {
          float value = s.in[s.offsets[tap] + i];

          sum += (double) s.weights[tap] * value;
          if (value > maxima[i] || isnan (value))
            maxima[i] = value;
        }
      sums[i] = (float) sum;
    }
  kernels->weighted_sum (actual, &s, n);
  check_close (actual, sums, n, 0, 1e-5);
  kernels->maximum (actual, &s, n);
  check_close (actual, maxima, n, 0, 0);
}

static float
convolve_pixel (const GgeDepthwise *d, int64_t top, int64_t left)
{
  double sum = d->bias;

  for (int64_t y = GGE_MAX (top, 0); y < GGE_MIN (top + 3, d->in_height); y++)
    for (int64_t x = GGE_MAX (left, 0); x < GGE_MIN (left + 3, d->in_width); x++)
      sum += (double) d->weights[(y - top) * 3 + x - left] * d->in[y * d->in_width + x];
  return limit (sum, d->bounds);
}

static void
check_depthwise (const GgeWindowKernels *kernels, int64_t height, int64_t width)
{
  float *in = blank (height * width + 2 * (int64_t) GGE_DEPTHWISE_MARGIN) + GGE_DEPTHWISE_MARGIN;
  const float *values = spoilt (height * width);
  GgeDepthwise d = { .in = in,
                     .in_height = height,
                     .in_width = width,
                     .weights = check_floats (9, -1, 1),
                     .bias = 0.1f };
  float *expected, *actual;

  for (int64_t i = 0; i < height * width; i++)
    in[i] = values[i];
  d.bounds = some_bounds[check_random_range (0, 2)];
  d.stride = check_random_range (1, 2);
  d.top = check_random_range (-2, height - 1);
  d.left = check_random_range (-2, 0);
  d.height = (height - 1 - d.top) / d.stride + 1;
  d.width = GGE_MAX (width - d.left - check_random_range (1, 3), 0) / d.stride + 1;

  expected = blank (d.height * d.width);
  actual = blank (d.height * d.width);
  for (int64_t i = 0; i < d.height * d.width; i++)
    expected[i] =
        convolve_pixel (&d, d.top + i / d.width * d.stride, d.left + i % d.width * d.stride);
  kernels->depthwise (actual, &d);
  check_close (actual, expected, d.height * d.width, 0, 1e-5);
}

static void
check_mix (const GgeWindowKernels *kernels, int64_t n_taps, int64_t n_pixels)
{
  int64_t stride = n_pixels + 1;
  GgeMix m = { .panel_stride = (n_taps + 1) * GGE_PANEL, .n_taps = n_taps };
  float *expected, *actual;

  m.n_filters = (int) check_random_range (1, GGE_MIX_FILTERS);
  m.in = spoilt (gge_div_ceil (n_pixels, GGE_PANEL) * m.panel_stride);
  m.offsets = check_random () & 256 ? random_offsets (n_taps, n_taps * GGE_PANEL) : NULL;
  m.weights = check_floats (m.n_filters * n_taps, -1, 1);
  m.bias = check_random () & 256 ? check_floats (m.n_filters, -1, 1) : NULL;
  m.bounds = some_bounds[check_random_range (0, 2)];

  expected = blank (m.n_filters * stride);
  actual = blank (m.n_filters * stride);
  for (int f = 0; f < m.n_filters; f++)
    for (int64_t i = 0; i < n_pixels; i++)
      {
        const float *in = m.in + i / GGE_PANEL * m.panel_stride + i % GGE_PANEL;
        double sum = m.bias ? m.bias[f] : 0;

        for (int64_t tap = 0; tap < n_taps; tap++)
          sum += (double) m.weights[f * n_taps + tap] *
                 in[m.offsets ? m.offsets[tap] : tap * GGE_PANEL];
        expected[f * stride + i] = limit (sum, m.bounds);
      }
  kernels->mix (actual, stride, &m, n_pixels);
  check_close (actual, expected, m.n_filters * stride, 0, 1e-5);
}

/* What one tap is among the m + 2 points: its power of each abscissa, over that one's divisor. */
static double
get_filter_point (int m, int64_t point, int tap)
{
  static const double abscissas[] = { 0, 1, -1, 2, -2 };
  static const double divisors[][5] = { { 1, 2, 2 }, { 4, -6, -6, 24, 24 } };

  return point == m + 1 ? tap == 2 : pow (abscissas[point], tap) / divisors[m == 4][point];
}

/* Both transforms, around a filter with one tap, must shift the patch by that tap. */
static void
check_points (const GgeWindowKernels *kernels, int64_t choice, int64_t extra)
{
  int m = choice % 2 ? 2 : 4, n = m + 2;
  int top = (int) check_random_range (0, 2), left = (int) check_random_range (0, 2);
  int64_t n_channels = GGE_PANEL - 1 + extra, first = check_random_range (0, extra - 1);
  int64_t row_length = (int64_t) m * GGE_PANEL;
  float *points = blank (n_channels * n * n), *actual = blank (m * row_length);
  const float *pixels[GGE_MAX_POINTS];

  for (int i = 0; i < n * n; i++)
    pixels[i] = check_floats (n_channels, -1, 1);
  kernels->to_points (points, n_channels, pixels, n_channels, m);
  for (int64_t i = 0; i < n_channels * n * n; i++)
    points[i] *= (float) (get_filter_point (m, i / n_channels / n, top) *
                          get_filter_point (m, i / n_channels % n, left));
  kernels->from_points (actual, row_length, points + first, n_channels, m);
  for (int i = 0; i < m * m; i++)
    check_close (actual + (int64_t) i * GGE_PANEL, pixels[(i / m + top) * n + i % m + left] + first,
                 GGE_PANEL, 0, 2e-5);
}

static bool
try_sizes (const GgeWindowKernels *kernels,
           bool is_new,
           const char *name,
           void (*check) (const GgeWindowKernels *, int64_t, int64_t))
{
  if (!check_kernel (is_new, "%s", name))
    return false;

  for (int i = 0; i < N_TRIALS; i++)
    check (kernels, check_random_range (1, 19), 1 + i % 41);
  return true;
}

CHECK_FAMILY (window)
{
  static _Alignas(GGE_CACHE_LINE) float in[2 * AREA], out[2 * AREA];
  static const int64_t offsets[9] = { 0, 1, 2, 58, 59, 60, 116, 117, 118 };
  const GgeWindowKernels *k = &tested->window, *old = &previous->window;
  GgeStencil stencil = { in, offsets, in, 0, 9 };
  GgeDepthwise depthwise = { in + SIDE, SIDE, SIDE, -1, -1, SIDE, SIDE, 1, in, 0, { 0, 6 }, 0, 0 };
  GgeMix mix = { in, 1024, NULL, in, NULL, { 0, 6 }, 64, GGE_MIX_FILTERS };

  if (try_sizes (k, k->transpose != old->transpose, "transpose", check_transpose))
    CHECK_BENCH (AREA, "element", k->transpose (out, SIDE, in, SIDE, SIDE, SIDE, NULL));
  if (try_sizes (k, k->copy != old->copy, "copy", check_copy))
    CHECK_BENCH (AREA, "element", k->copy (out, SIDE + 2, in, SIDE, SIDE, SIDE, 1));
  if (try_sizes (k, k->weighted_sum != old->weighted_sum || k->maximum != old->maximum, "stencils",
                 check_stencils))
    CHECK_BENCH (AREA, "element", k->weighted_sum (out, &stencil, AREA));
  if (try_sizes (k, k->depthwise != old->depthwise, "depthwise", check_depthwise))
    CHECK_BENCH (AREA, "element", k->depthwise (out, &depthwise));
  if (try_sizes (k, k->mix != old->mix, "mix", check_mix))
    CHECK_BENCH (64 * 64 * GGE_MIX_FILTERS, "product", k->mix (out, 64, &mix, 64));
  if (try_sizes (k, k->to_points != old->to_points || k->from_points != old->from_points, "points",
                 check_points))
    CHECK_BENCH (16 * GGE_PANEL, "element", k->from_points (out, 64, in, GGE_PANEL, 4));
}
