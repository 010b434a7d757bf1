/* Resizing, one axis at a time: each result is a weighted sum of a few elements, its taps. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"
#include "ggml-gobject/core/ops/ggo-tensor-picture.h"
#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"
#include "ggml-gobject/core/ops/options/ggo-resize-options-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/window/resize.h"

#include <math.h>

#define BAND_LENGTH 8
#define MAX_BANDED_LENGTH 32768

/* Each band is a few nodes, and making nodes cannot be cancelled. */
#define MAX_BANDS 256

G_STATIC_ASSERT ((int) GGO_RESIZE_FILTER_LANCZOS == (int) GGE_RESIZE_LANCZOS);
G_STATIC_ASSERT ((int) GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE ==
                 (int) GGE_RESIZE_TF_CROP_AND_RESIZE);

typedef struct
{
  GgeResizeAxis params;
  int index;
  int n_inner_axes;
} Axis;

static GgoTensor *
make_table (GgoBuilder *b, const GgeOp *op, const GgeResizeAxis *params)
{
  return GGO_BUILD (b, apply, op, NULL, 0, params);
}

/* Some results, as the product of a small matrix and the part of @x that their taps cover. The
 * axis is one of the last two. */
static GgoTensor *
multiply_band (GgoBuilder *b, GgoTensor *x, const Axis *axis)
{
  GgeRange sources = gge_resize_find_sources (&axis->params);
  GgoTensor *matrix = make_table (b, &gge_op_resize_band, &axis->params);

  x = GGO_BUILD (b, slice, x, axis->index, sources.first, sources.end, 1);
  return axis->n_inner_axes == 1 ? GGO_BUILD (b, matmul, matrix, x)
                                 : GGO_BUILD (b, matmul, x, GGO_BUILD (b, transpose, matrix));
}

/* Gathering the many taps that shrink a photo would take several times its memory. */
static GgoTensor *
multiply_bands (GgoBuilder *b, GgoTensor *x, const Axis *axis)
{
  g_autoptr (GPtrArray) bands = g_ptr_array_new ();
  gint64 to = axis->params.to;
  gint64 length = BAND_LENGTH * gge_div_ceil (to, BAND_LENGTH * MAX_BANDS);
  Axis band = *axis;

  if (ggo_tensor_get_data_type (x) != GGO_DATA_TYPE_F32)
    x = GGO_BUILD (b, cast, x, GGO_DATA_TYPE_F32);
  for (gint64 first = 0; first < to && b->error == NULL; first += length)
    {
      band.params.results = (GgeRange){ first, MIN (first + length, to) };
      g_ptr_array_add (bands, multiply_band (b, x, &band));
    }
  return GGO_BUILD (b, concat, (GgoTensor **) bands->pdata, bands->len, axis->index);
}

static GgoTensor *
resize_axis (GgoBuilder *b, GgoTensor *x, const Axis *axis)
{
  const GgeResizeAxis *params = &axis->params;
  GgoTensor *weights;

  if (params->to > GGE_RESIZE_MAX_TAPS / gge_resize_count_taps (params))
    return ggo_composite_fail (b, x, GGO_ERROR_LIMIT, _ ("axis %d would take more than %d taps"),
                               axis->index, GGE_RESIZE_MAX_TAPS);

  if (gge_resize_interpolates (params) && gge_resize_get_stretch (params) >= 2 &&
      axis->n_inner_axes < 2 && MAX (params->from, params->to) <= MAX_BANDED_LENGTH)
    return multiply_bands (b, x, axis);

  x = GGO_BUILD (b, take, x, make_table (b, &gge_op_resize_sources, params), axis->index);
  if (!gge_resize_interpolates (params))
    return x;

  weights = make_table (b, &gge_op_resize_weights, params);
  x = GGO_BUILD (b, multiply, GGO_BUILD (b, cast, x, GGO_DATA_TYPE_F32),
                 ggo_composite_lift (b, weights, axis->n_inner_axes));
  return GGO_BUILD (b, sum, x, &axis->index, 1, FALSE);
}

static GgoTensor *
extrapolate (GgoBuilder *b, GgoTensor *x, const Axis *axis, GgoTensor *value)
{
  GgoTensor *inside = make_table (b, &gge_op_resize_inside, &axis->params);

  return GGO_BUILD (b, where, ggo_composite_lift (b, inside, axis->n_inner_axes), x, value);
}

static gboolean
crops (const GgoResizeOptions *options)
{
  return options->coordinates == GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE &&
         options->region.length > 0;
}

/* PyTorch calls these “nearest” and “nearest-exact”. */
static gboolean
is_pytorch_mode (const GgoResizeOptions *options)
{
  if (options->coordinates == GGO_RESIZE_COORDINATES_ASYMMETRIC)
    return options->filter == GGO_RESIZE_FILTER_NEAREST_FLOOR;
  return options->coordinates == GGO_RESIZE_COORDINATES_HALF_PIXEL &&
         options->filter == GGO_RESIZE_FILTER_NEAREST_UP;
}

/* For size @i of @n_sizes. */
static GgeResizeAxis
describe_axis (const GgoResizeOptions *options, gsize i, gsize n_sizes, gint64 from, gint64 to)
{
  return (GgeResizeAxis){
    .from = from,
    .to = to,
    .exact_to =
        options->scales.length > 0 ? options->scales.values[i] * (double) from : (double) to,
    .start = crops (options) ? options->region.values[i] : 0,
    .end = crops (options) ? options->region.values[n_sizes + i] : 1,
    .cubic_coefficient = options->cubic_coefficient,
    .filter = (gint16) options->filter,
    .coordinates = (gint16) options->coordinates,
    .antialias = options->antialias != 0,
    .exclude_outside = options->exclude_outside != 0,
    .as_pytorch = !options->for_onnx && is_pytorch_mode (options),
    .results = { 0, to },
  };
}

static gboolean
check_options (GgoBuilder *b, const GgoResizeOptions *options, gsize n_sizes)
{
  const char *fault = NULL;

  if (options->filter == GGO_RESIZE_FILTER_INVALID ||
      options->coordinates == GGO_RESIZE_COORDINATES_INVALID)
    fault = _ ("the filter or the coordinates are invalid");
  else if (options->scales.length > 0 && options->scales.length != n_sizes)
    fault = _ ("there must be a scale for each size");
  else if (options->region.length > 0 && options->region.length != 2 * n_sizes)
    fault = _ ("the region must have a start and an end for each size");

  for (gsize i = 0; fault == NULL && i < options->scales.length; i++)
    if (!isfinite (options->scales.values[i]) || options->scales.values[i] <= 0)
      fault = _ ("a scale is not a positive number");
  for (gsize i = 0; fault == NULL && i < options->region.length; i++)
    if (!isfinite (options->region.values[i]))
      fault = _ ("the region is not finite");

  if (fault != NULL)
    ggo_composite_fail (b, NULL, GGO_ERROR_INVALID_ARGUMENT, "%s", fault);
  return fault == NULL;
}

/* Axes that shrink go first, which keeps intermediates small. Otherwise the outer ones do, since
 * they are copied in long runs. */
static int
compare_axes (const void *first, const void *second)
{
  const Axis *a = first, *b = second;
  int order = (a->params.to > a->params.from) - (b->params.to > b->params.from);

  return order != 0 ? order : a->index - b->index;
}

/**
 * ggo_tensor_resize:
 * @self: a tensor
 * @sizes: (array length=n_sizes): the new lengths of the last axes, such as height and width
 * @n_sizes: the length of @sizes
 * @options: (nullable): the filter and the mapping
 * @error: return location for an error
 *
 * Resamples the last axes. Interpolation is done in F32, and integers are rounded afterwards.
 *
 * Without @options it is linear and antialiased, which suits photos.
 * When antialiasing at least halves an axis, a NaN or infinity may spread to 8 neighbours, or
 * to 8 for every 2048 results.
 * The filters of one axis may have about four million taps in all.
 *
 * %GGO_RESIZE_FILTER_NEAREST_FLOOR with asymmetric coordinates picks the elements of PyTorch's
 * “nearest”, and %GGO_RESIZE_FILTER_NEAREST_UP with half-pixel ones those of its “nearest-exact”.
 * The other nearest modes pick those of onnxruntime.
 *
 * Returns: (transfer full): the resized tensor, with the type of @self, or %NULL on error
 */
GgoTensor *
ggo_tensor_resize (GgoTensor *self,
                   const gint64 *sizes,
                   gsize n_sizes,
                   GgoResizeOptions *options,
                   GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "resize", .report = error };
  g_autoptr (GgoResizeOptions) defaults = NULL;
  Axis axes[GGE_MAX_RANK];
  GgoTensor *x = self;
  gsize n_axes = 0;
  GgoDims shape;
  GgeType type;

  g_return_val_if_fail (options == NULL || GGO_IS_RESIZE_OPTIONS (options), NULL);

  if (options == NULL)
    options = defaults =
        g_object_new (GGO_TYPE_RESIZE_OPTIONS, "antialias", TRUE, "exclude-outside", TRUE, NULL);
  if (!ggo_composite_inspect (&b, self, (int) MIN (n_sizes, G_MAXINT), &shape) ||
      !check_options (&b, options, n_sizes))
    return NULL;

  for (gsize i = 0; i < n_sizes; i++)
    {
      int index = shape.rank - (int) (n_sizes - i);
      GgeResizeAxis axis = describe_axis (options, i, n_sizes, shape.dims[index], sizes[i]);

      if (axis.to < 0 || (axis.from == 0 && axis.to > 0))
        return ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                                   _ ("axis %d cannot become %" PRId64 " long"), index, axis.to);

      if (axis.to == 0)
        x = GGO_BUILD (&b, slice, x, index, 0, 0, 1);
      else if (axis.to != axis.from || axis.exact_to != (double) axis.from || axis.start != 0 ||
               axis.end != 1)
        axes[n_axes++] = (Axis){ axis, index, shape.rank - 1 - index };
    }

  qsort (axes, n_axes, sizeof *axes, compare_axes);
  for (gsize i = 0; i < n_axes && b.error == NULL; i++)
    x = resize_axis (&b, x, &axes[i]);
  if (b.error != NULL)
    return NULL;

  type = (GgeType) ggo_tensor_get_data_type (self);
  if (n_axes > 0 && gge_resize_interpolates (&axes[0].params) && !gge_type_is_real (type))
    x = GGO_BUILD (&b, round, x);
  x = GGO_BUILD (&b, cast, x, (GgoDataType) gge_type_combine (type, type));
  for (gsize i = 0; i < n_axes && crops (options); i++)
    x = extrapolate (&b, x, &axes[i], GGO_BUILD (&b, scalar_like, x, options->extrapolation));
  return ggo_composite_finish (&b, x);
}
