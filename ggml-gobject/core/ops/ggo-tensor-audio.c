#include "ggml-gobject/core/ops/ggo-tensor-audio.h"

#include "base/macros.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"
#include "ggml-gobject/core/ops/ggo-tensor-vision.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/resample.h"

#include <math.h>

#define MAX_WINDOW 4096
#define MAX_MELS 1024
#define MIN_POWER 1e-10

/* Slaney's mel scale is linear up to its knee, and logarithmic above. */
#define KNEE_HERTZ 1000.0
#define KNEE_MELS 15.0
#define LOG_STEP (log (6.4) / 27)

static GgoTensor *
to_floats (GgoBuilder *b, GgoTensor *samples)
{
  GgoDataType type = ggo_tensor_get_data_type (samples);

  if (type == GGO_DATA_TYPE_F32)
    return samples;
  if (type == GGO_DATA_TYPE_F16 || type == GGO_DATA_TYPE_BF16)
    return GGO_BUILD (b, cast, samples, GGO_DATA_TYPE_F32);
  if (type == GGO_DATA_TYPE_I16)
    return GGO_BUILD (b, multiply_scalar, GGO_BUILD (b, cast, samples, GGO_DATA_TYPE_F32),
                      1.0 / 32768);
  return ggo_composite_fail (b, samples, GGO_ERROR_TYPE, _ ("samples must be floats or I16"));
}

static gboolean
reduce_rates (GgoBuilder *b, int from, int to, GgeRates *rates)
{
  int divisor = from, rest = to;

  if (from < 1 || to < 1)
    ggo_composite_fail (b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                        _ ("the rates must be positive, not %d and %d"), from, to);
  else if (MAX (from, to) > GGE_RESAMPLE_MAX_RATE ||
           MAX (from, to) > (gint64) MIN (from, to) * GGE_RESAMPLE_MAX_RATIO)
    ggo_composite_fail (b, NULL, GGO_ERROR_LIMIT,
                        _ ("a rate can be at most %d, and %d times the other"),
                        GGE_RESAMPLE_MAX_RATE, GGE_RESAMPLE_MAX_RATIO);
  if (b->error != NULL)
    return FALSE;

  while (rest != 0)
    {
      int next = divisor % rest;

      divisor = rest;
      rest = next;
    }
  *rates = (GgeRates){ from / divisor, to / divisor };
  return TRUE;
}

static GgoTensor *
resample (GgoBuilder *b, GgoTensor *samples, int axis, const GgeResampleParams *params)
{
  GgoTensor *inputs[2], *result;

  if (MAX (params->position, params->stop) > GGE_RESAMPLE_MAX_POSITION)
    return ggo_composite_fail (b, samples, GGO_ERROR_LIMIT, _ ("the signal is too long"));

  inputs[0] = GGO_BUILD (b, swapaxes, to_floats (b, samples), axis, -1);
  inputs[1] = ggo_builder_keep (
      b, ggo_tensor_apply (&gge_op_resample_filter, NULL, 0, &params->rates, &b->latest));
  result = ggo_builder_keep (b, ggo_tensor_apply (&gge_op_resample, inputs, 2, params, &b->latest));
  return ggo_composite_finish (b, GGO_BUILD (b, swapaxes, result, axis, -1));
}

/**
 * ggo_tensor_resample:
 * @self: samples: floats, or I16 of which 32768 counts as 1
 * @from_rate: their rate
 * @to_rate: the rate of the result
 * @axis: the axis of time
 * @error: return location for an error
 *
 * Changes the sample rate of a signal, which is taken to be zero before and after its samples.
 *
 * Frequencies up to 0.43 times the lower rate are kept, and those above 0.52 times it are weakened
 * by 80 dB. There is no delay. If the rates are equal, the values stay as they are.
 *
 * Returns: (transfer full): F32, with `ceil (n * to_rate / from_rate)` samples in place of `n`, or
 *   %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_resample (GgoTensor *self, int from_rate, int to_rate, int axis, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "resample", .report = error };
  GgeResampleParams params = { 0 };
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 1, &shape) ||
      !ggo_composite_resolve_axis (&b, self, shape.rank, &axis) ||
      !reduce_rates (&b, from_rate, to_rate, &params.rates))
    return NULL;
  if (from_rate == to_rate)
    return ggo_composite_finish (&b, to_floats (&b, self));
  if (shape.dims[axis] > GGE_RESAMPLE_MAX_POSITION)
    return ggo_composite_fail (&b, self, GGO_ERROR_LIMIT, _ ("the signal is too long"));

  params.stop = gge_div_ceil (shape.dims[axis] * params.rates.to, params.rates.from);
  return resample (&b, self, axis, &params);
}

/**
 * ggo_tensor_resample_piece:
 * @self: a piece of a signal, as for [method@GGML.Tensor.resample]
 * @from_rate: its rate
 * @to_rate: the rate of the result
 * @axis: the axis of time
 * @position: how many samples of the signal come before the piece
 * @start: the first result, counted from the start of the signal
 * @stop: the result after the last
 * @error: return location for an error
 *
 * Resamples a signal that comes piece by piece.
 *
 * Result `i` lies at the sample `i * from_rate / to_rate`, and depends on 32 samples of the lower
 * rate to each side of that. Where the piece covers those, the result is exactly the one that
 * [method@GGML.Tensor.resample] gives for the whole signal. What the piece lacks counts as zero.
 *
 * Returns: (transfer full): F32, with `stop - start` samples, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_resample_piece (GgoTensor *self,
                           int from_rate,
                           int to_rate,
                           int axis,
                           gint64 position,
                           gint64 start,
                           gint64 stop,
                           GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "resample_piece", .report = error };
  GgeResampleParams params = { .position = position, .start = start, .stop = stop };
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 1, &shape) ||
      !ggo_composite_resolve_axis (&b, self, shape.rank, &axis) ||
      !reduce_rates (&b, from_rate, to_rate, &params.rates))
    return NULL;
  if (position < 0 || start < 0 || stop < start)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("no position can be negative, nor the stop before the start"));
  return resample (&b, self, axis, &params);
}

static GgoTensor *
new_vector (GgoBuilder *b, const double *values, int n)
{
  return GGO_BUILD (b, new_from_doubles, GGO_DATA_TYPE_F32, GGO_DIMS (n), values, n);
}

/* The Fourier transform of a frame under a Hann window, as [2 * bins, 1, window]: the cosines, then
 * the sines. Looking angles up, where cos() would take them as F32, keeps them exact. */
static GgoTensor *
build_fourier_filters (GgoBuilder *b, int window)
{
  g_autofree double *values = g_new (double, (gsize) 3 * window);
  GgoTensor *bins = ggo_composite_lift (b, ggo_composite_range (b, window / 2 + 1, 1), 1);
  GgoTensor *turns = GGO_BUILD (b, multiply, bins, ggo_composite_range (b, window, 1));
  GgoTensor *waves;

  for (int i = 0; i < window; i++)
    {
      values[i] = cos (2 * G_PI * i / window);
      values[window + i] = sin (2 * G_PI * i / window);
      values[2 * window + i] = (1 - values[i]) / 2;
    }

  turns = GGO_BUILD (b, remainder, turns, ggo_composite_integer (b, window));
  waves =
      GGO_BUILD (b, take, GGO_RESHAPE (b, new_vector (b, values, 2 * window), 2, window), turns, 1);
  waves = GGO_BUILD (b, multiply, waves, new_vector (b, values + (gsize) 2 * window, window));
  return GGO_RESHAPE (b, waves, -1, 1, window);
}

static double
to_mels (double hertz)
{
  return hertz < KNEE_HERTZ ? hertz * KNEE_MELS / KNEE_HERTZ
                            : KNEE_MELS + log (hertz / KNEE_HERTZ) / LOG_STEP;
}

static double
to_hertz (double mels)
{
  return mels < KNEE_MELS ? mels * KNEE_HERTZ / KNEE_MELS
                          : KNEE_HERTZ * exp ((mels - KNEE_MELS) * LOG_STEP);
}

/* Triangles of equal area, as [n_mels, bins]. */
static GgoTensor *
build_mel_filters (GgoBuilder *b, int sample_rate, int window, int n_mels)
{
  g_autofree double *values = g_new (double, n_mels + 2);
  GgoTensor *hertz, *edges, *low, *peak, *high, *rise, *fall;

  for (int i = 0; i < n_mels + 2; i++)
    values[i] = to_hertz (to_mels (sample_rate / 2.0) * i / (n_mels + 1));

  edges = ggo_composite_lift (b, new_vector (b, values, n_mels + 2), 1);
  low = GGO_BUILD (b, slice, edges, 0, 0, n_mels, 1);
  peak = GGO_BUILD (b, slice, edges, 0, 1, n_mels + 1, 1);
  high = GGO_BUILD (b, slice, edges, 0, 2, n_mels + 2, 1);
  hertz = GGO_BUILD (b, cast, ggo_composite_range (b, window / 2 + 1, 1), GGO_DATA_TYPE_F32);
  hertz = GGO_BUILD (b, multiply_scalar, hertz, (double) sample_rate / window);

  rise = GGO_BUILD (b, divide, GGO_BUILD (b, subtract, hertz, low),
                    GGO_BUILD (b, subtract, peak, low));
  fall = GGO_BUILD (b, divide, GGO_BUILD (b, subtract, high, hertz),
                    GGO_BUILD (b, subtract, high, peak));
  return GGO_BUILD (b, divide, GGO_BUILD (b, relu, GGO_BUILD (b, minimum, rise, fall)),
                    GGO_BUILD (b, divide_scalar, GGO_BUILD (b, subtract, high, low), 2));
}

/* Mirrors only the two ends, since padding takes an index for each sample that it is given. */
static GgoTensor *
centre_frames (GgoBuilder *b, GgoTensor *x, gint64 length, int window)
{
  GgoPadMode mode = length > 0 ? GGO_PAD_MODE_REFLECT : GGO_PAD_MODE_CONSTANT;
  gint64 before = window / 2, after = window - before;
  GgoTensor *head = GGO_BUILD (b, slice, x, -1, 0, window, 1);
  GgoTensor *tail = GGO_BUILD (b, slice, x, -1, MAX (length - window, 0), length, 1);
  GgoTensor *parts[3] = { NULL, x, NULL };

  head = GGO_BUILD (b, pad, head, GGO_DIMS (before), GGO_DIMS (0), mode, NULL);
  tail = GGO_BUILD (b, pad, tail, GGO_DIMS (0), GGO_DIMS (after), mode, NULL);
  parts[0] = GGO_BUILD (b, slice, head, -1, 0, before, 1);
  parts[2] = GGO_BUILD (b, slice, tail, -1, -after, G_MAXINT64, 1);
  return GGO_BUILD (b, concat, parts, G_N_ELEMENTS (parts), -1);
}

/**
 * ggo_tensor_log_mel_spectrogram:
 * @self: samples of shape `[..., n]`: floats, or I16 of which 32768 counts as 1
 * @sample_rate: their rate
 * @window: the samples in a frame, from 2 to 4096
 * @hop: the samples from one frame to the next
 * @n_mels: the number of bands, up to 1024
 * @error: return location for an error
 *
 * Computes `log10 (max (power, 1e-10))` for each band and frame.
 *
 * Frame `i` is centred on the sample `i * hop` and has a periodic Hann window. The signal is mirrored
 * at its ends. The bands are triangles of equal area on Slaney's mel scale, from 0 to half the rate.
 * These are Whisper's choices, with a rate of 16000, a window of 400 and a hop of 160.
 *
 * Returns: (transfer full): F32 of shape `[..., n_mels, 1 + n / hop]`, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_log_mel_spectrogram (GgoTensor *self,
                                int sample_rate,
                                int window,
                                int hop,
                                int n_mels,
                                GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "log_mel_spectrogram", .report = error };
  g_autoptr (GgoWindowOptions) options = ggo_window_options_new ();
  gint64 n_bins = window / 2 + 1, length;
  GgoTensor *x, *power;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 1, &shape))
    return NULL;
  if (sample_rate < 1 || window < 2 || hop < 1 || n_mels < 1)
    return ggo_composite_fail (
        &b, NULL, GGO_ERROR_INVALID_ARGUMENT,
        _ ("the rate, hop and number of bands must be positive, and the window at least 2"));
  if (window > MAX_WINDOW || n_mels > MAX_MELS)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_LIMIT,
                               _ ("the window can be at most %d, and the number of bands %d"),
                               MAX_WINDOW, MAX_MELS);

  length = shape.dims[shape.rank - 1];
  x = GGO_RESHAPE (&b, to_floats (&b, self), ggo_dims_product (&shape, 0, shape.rank - 1), 1,
                   length);
  ggo_window_options_set_strides (options, GGO_DIMS (hop));
  x = GGO_BUILD (&b, conv, centre_frames (&b, x, length, window),
                 build_fourier_filters (&b, window), NULL, options);
  power = GGO_BUILD (&b, add, GGO_BUILD (&b, square, GGO_BUILD (&b, slice, x, 1, 0, n_bins, 1)),
                     GGO_BUILD (&b, square, GGO_BUILD (&b, slice, x, 1, n_bins, 2 * n_bins, 1)));

  x = GGO_BUILD (&b, matmul, build_mel_filters (&b, sample_rate, window, n_mels), power);
  x = GGO_BUILD (&b, log, GGO_BUILD (&b, clip, x, MIN_POWER, INFINITY));
  x = GGO_BUILD (&b, multiply_scalar, x, 1 / G_LN10);

  shape.dims[shape.rank - 1] = n_mels;
  shape.dims[shape.rank++] = 1 + length / hop;
  return ggo_composite_finish (&b, GGO_BUILD (&b, reshape, x, shape.dims, shape.rank));
}
