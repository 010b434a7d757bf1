/* Resizing, one axis at a time: each result is a weighted sum of a few elements, its taps. */
#include "ggo-recipe-private.h"
#include "ggo-resize-options-private.h"
#include "ggo-tensor-logic.h"
#include "ggo-tensor-matmul.h"
#include "ggo-tensor-picture.h"
#include "ggo-tensor-reduce.h"

#include <math.h>

/* Of all results along one axis. The table of them is made on the calling thread. */
#define MAX_TAPS (1 << 22)
#define BAND_LENGTH 8
#define MAX_BANDED_LENGTH 32768

/* Tables of [count][length]: what each element of the result is a weighted sum of. */
typedef struct
{
  gint64 count;
  gint64 length;
  const gint64 *sources;
  const double *weights;
} Taps;

typedef struct
{
  const GgoResizeOptions *options;
  int index;
  gint64 from, to;
  double exact_to; /* @from times the scale, which need not be whole */
  double start, end;
} Axis;

static gboolean
interpolates (const GgoResizeOptions *options)
{
  return options->filter == GGO_RESIZE_FILTER_LINEAR || options->filter == GGO_RESIZE_FILTER_CUBIC;
}

static double
get_position (const Axis *axis, double i)
{
  double from = (double) axis->from, to = (double) axis->to;
  double centre = (i + 0.5) * from / axis->exact_to;

  switch (axis->options->coordinates)
    {
    case GGO_RESIZE_COORDINATES_HALF_PIXEL_SYMMETRIC:
      return from / 2 * (1 - to / axis->exact_to) + centre - 0.5;
    case GGO_RESIZE_COORDINATES_PYTORCH_HALF_PIXEL:
      return to > 1 ? centre - 0.5 : 0;
    case GGO_RESIZE_COORDINATES_ALIGN_CORNERS:
      return to > 1 ? i * (from - 1) / (to - 1) : 0;
    case GGO_RESIZE_COORDINATES_ASYMMETRIC:
      return i * from / axis->exact_to;
    case GGO_RESIZE_COORDINATES_TF_HALF_PIXEL_FOR_NN:
      return centre;
    case GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE:
      if (to <= 1)
        return (axis->start + axis->end) * (from - 1) / 2;
      return axis->start * (from - 1) + i * (axis->end - axis->start) * (from - 1) / (to - 1);
    default:
      return centre - 0.5;
    }
}

static double
round_position (GgoResizeFilter filter, double position)
{
  switch (filter)
    {
    case GGO_RESIZE_FILTER_NEAREST:
      return ceil (position - 0.5);
    case GGO_RESIZE_FILTER_NEAREST_UP:
      return floor (position + 0.5);
    case GGO_RESIZE_FILTER_NEAREST_FLOOR:
      return floor (position);
    default:
      return ceil (position);
    }
}

static double
get_weight (const GgoResizeOptions *options, double distance)
{
  double a = options->cubic_coefficient;
  double x = fabs (distance);

  if (options->filter == GGO_RESIZE_FILTER_LINEAR)
    return MAX (1 - x, 0);
  if (x <= 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

/* Tables are [tap][result]; these point at one result's column. @stretch widens the filter. */
static void
fill_taps (const Axis *axis,
           double position,
           double stretch,
           gint64 n_taps,
           gint64 *sources,
           double *weights)
{
  gint64 first = (gint64) floor (position) - n_taps / 2 + 1;
  double total = 0;

  for (gint64 i = 0; i < n_taps; i++)
    {
      gint64 source = CLAMP (first + i, 0, axis->from - 1);
      gboolean is_excluded = axis->options->exclude_outside && source != first + i;

      sources[i * axis->to] = source;
      weights[i * axis->to] =
          is_excluded ? 0 : get_weight (axis->options, ((double) (first + i) - position) / stretch);
      total += weights[i * axis->to];
    }
  for (gint64 i = 0; i < n_taps; i++)
    weights[i * axis->to] /= total;
}

static GgoTensor *
fail_memory (GgoRecipe *r, GgoTensor *x)
{
  return ggo_recipe_fail (r, x, GGO_ERROR_NO_MEMORY, "there is no memory for the filters");
}

/* One band of the result, from @first on, as the product of a small matrix and the part of @x
 * that its taps cover. The axis is one of the last two. */
static GgoTensor *
multiply_band (GgoRecipe *r, GgoTensor *x, const Taps *taps, gint64 first, int axis)
{
  gint64 n_rows = MIN (BAND_LENGTH, taps->length - first), start = G_MAXINT64, end = 0;
  g_autofree double *weights = NULL;
  GgoTensor *matrix;
  gint64 n_weights;

  for (gint64 i = 0; i < taps->count * n_rows; i++)
    {
      start = MIN (start, taps->sources[i / n_rows * taps->length + first + i % n_rows]);
      end = MAX (end, taps->sources[i / n_rows * taps->length + first + i % n_rows] + 1);
    }

  n_weights = n_rows * (end - start);
  weights = g_try_new0 (double, n_weights);
  if (weights == NULL)
    return fail_memory (r, x);
  for (gint64 row = 0; row < n_rows; row++)
    for (gint64 i = first + row; i < taps->count * taps->length; i += taps->length)
      weights[row * (end - start) + taps->sources[i] - start] += taps->weights[i];

  matrix = GGO_STEP (r, new_from_doubles, GGO_DATA_TYPE_F32, (gint64[]){ n_rows, end - start }, 2,
                     weights, n_weights);
  x = GGO_STEP (r, slice, x, axis, start, end, 1);
  return axis == -2 ? GGO_STEP (r, matmul, matrix, x)
                    : GGO_STEP (r, matmul, x, GGO_STEP (r, transpose, matrix));
}

/* Gathering the many taps that shrink a photo would take several times its memory. */
static GgoTensor *
multiply_bands (GgoRecipe *r, GgoTensor *x, const Taps *taps, int axis)
{
  g_autoptr (GPtrArray) bands = g_ptr_array_new ();

  if (ggo_tensor_get_data_type (x) != GGO_DATA_TYPE_F32)
    x = GGO_STEP (r, cast, x, GGO_DATA_TYPE_F32);
  for (gint64 first = 0; first < taps->length && !r->failed; first += BAND_LENGTH)
    g_ptr_array_add (bands, multiply_band (r, x, taps, first, axis));
  return GGO_STEP (r, concat, (GgoTensor **) bands->pdata, bands->len, axis);
}

static GgoTensor *
resize_axis (GgoRecipe *r, GgoTensor *x, const Axis *axis, int n_inner_axes)
{
  const GgoResizeOptions *options = axis->options;
  double stretch = options->antialias ? MAX ((double) axis->from / axis->exact_to, 1) : 1;
  double radius = ceil (stretch * (options->filter == GGO_RESIZE_FILTER_CUBIC ? 2 : 1));
  gint64 dims[] = { interpolates (options) ? 2 * (gint64) MIN (radius, MAX_TAPS) : 1, axis->to };
  g_autofree double *weights = NULL;
  g_autofree gint64 *sources = NULL;
  GgoTensor *table;

  if (axis->to > MAX_TAPS / dims[0])
    return ggo_recipe_fail (r, x, GGO_ERROR_LIMIT, "axis %d would take more than %d taps",
                            axis->index, MAX_TAPS);

  sources = g_try_new (gint64, dims[0] * dims[1]);
  weights = g_try_new (double, dims[0] * dims[1]);
  if (sources == NULL || weights == NULL)
    return fail_memory (r, x);

  for (gint64 i = 0; i < axis->to; i++)
    {
      /* Far outside, only the edge counts anyway. This keeps it within the filter's reach. */
      double position =
          fmin (fmax (get_position (axis, (double) i), -0.999), (double) axis->from - 0.001);

      if (interpolates (options))
        fill_taps (axis, position, stretch, dims[0], sources + i, weights + i);
      else
        sources[i] = CLAMP ((gint64) round_position (options->filter, position), 0, axis->from - 1);
    }

  if (!interpolates (options))
    return GGO_STEP (r, take, x,
                     GGO_STEP (r, new_from_ints, GGO_DATA_TYPE_I64, &dims[1], 1, sources, dims[1]),
                     axis->index);

  if (stretch >= 2 && n_inner_axes < 2 && MAX (axis->from, axis->to) <= MAX_BANDED_LENGTH)
    return multiply_bands (r, x, &(Taps){ dims[0], dims[1], sources, weights }, -1 - n_inner_axes);

  table = GGO_STEP (r, new_from_ints, GGO_DATA_TYPE_I64, dims, 2, sources, dims[0] * dims[1]);
  x = GGO_STEP (r, take, x, table, axis->index);
  table = GGO_STEP (r, new_from_doubles, GGO_DATA_TYPE_F32, dims, 2, weights, dims[0] * dims[1]);
  x = GGO_STEP (r, multiply, GGO_STEP (r, cast, x, GGO_DATA_TYPE_F32),
                ggo_recipe_lift (r, table, n_inner_axes));
  return GGO_STEP (r, sum, x, &axis->index, 1, FALSE);
}

static GgoTensor *
extrapolate (GgoRecipe *r, GgoTensor *x, const Axis *axis, int n_inner_axes)
{
  g_autofree gint64 *inside = g_try_new (gint64, axis->to);
  GgoTensor *mask;

  if (inside == NULL)
    return fail_memory (r, x);

  for (gint64 i = 0; i < axis->to; i++)
    {
      double position = get_position (axis, (double) i);

      inside[i] = position >= 0 && position <= (double) (axis->from - 1);
    }
  mask = GGO_STEP (r, new_from_ints, GGO_DATA_TYPE_BOOL, &axis->to, 1, inside, axis->to);
  return GGO_STEP (r, where, ggo_recipe_lift (r, mask, n_inner_axes), x,
                   GGO_STEP (r, scalar_like, x, axis->options->extrapolation));
}

static gboolean
check_options (GgoRecipe *r, const GgoResizeOptions *options, gsize n_sizes)
{
  const char *fault = NULL;

  if (options->filter == GGO_RESIZE_FILTER_INVALID ||
      options->coordinates == GGO_RESIZE_COORDINATES_INVALID)
    fault = "the filter or the coordinates are invalid";
  else if (options->scales.length > 0 && options->scales.length != n_sizes)
    fault = "there must be a scale for each size";
  else if (options->region.length > 0 && options->region.length != 2 * n_sizes)
    fault = "the region must have a start and an end for each size";

  for (gsize i = 0; fault == NULL && i < options->scales.length; i++)
    if (!isfinite (options->scales.values[i]) || options->scales.values[i] <= 0)
      fault = "a scale is not a positive number";
  for (gsize i = 0; fault == NULL && i < options->region.length; i++)
    if (!isfinite (options->region.values[i]))
      fault = "the region is not finite";

  if (fault != NULL)
    ggo_recipe_fail (r, NULL, GGO_ERROR_INVALID_ARGUMENT, "%s", fault);
  return fault == NULL;
}

/* Axes that shrink go first, which keeps intermediates small. Otherwise the outer ones do, since
 * they are copied in long runs. */
static int
compare_axes (const void *first, const void *second)
{
  const Axis *a = first, *b = second;
  int order = (a->to > a->from) - (b->to > b->from);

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
 * When antialiasing at least halves an axis, a NaN or infinity may spread to 8 neighbours.
 * The filters of one axis may have about four million taps in all.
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
  g_auto (GgoRecipe) r = { .name = "resize", .error = error };
  g_autoptr (GgoResizeOptions) defaults = NULL;
  Axis axes[GGE_MAX_RANK];
  GgoTensor *x = self;
  gsize n_axes = 0;
  gboolean crops;
  GgoDims shape;
  GgeType type;

  g_return_val_if_fail (options == NULL || GGO_IS_RESIZE_OPTIONS (options), NULL);

  if (options == NULL)
    options = defaults =
        g_object_new (GGO_TYPE_RESIZE_OPTIONS, "antialias", TRUE, "exclude-outside", TRUE, NULL);
  if (!ggo_recipe_inspect (&r, self, (int) MIN (n_sizes, G_MAXINT), &shape) ||
      !check_options (&r, options, n_sizes))
    return NULL;

  crops = options->coordinates == GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE &&
          options->region.length > 0;
  for (gsize i = 0; i < n_sizes; i++)
    {
      int index = shape.rank - (int) (n_sizes - i);
      Axis axis = { options, index, shape.dims[index], sizes[i], (double) sizes[i], 0, 1 };

      if (options->scales.length > 0)
        axis.exact_to = options->scales.values[i] * (double) axis.from;
      if (crops)
        {
          axis.start = options->region.values[i];
          axis.end = options->region.values[n_sizes + i];
        }
      if (axis.to < 0 || (axis.from == 0 && axis.to > 0))
        return ggo_recipe_fail (&r, self, GGO_ERROR_SHAPE,
                                "axis %d cannot become %" G_GINT64_FORMAT " long", index, axis.to);

      if (axis.to == 0)
        x = GGO_STEP (&r, slice, x, index, 0, 0, 1);
      else if (axis.to != axis.from || axis.exact_to != (double) axis.from || axis.start != 0 ||
               axis.end != 1)
        axes[n_axes++] = axis;
    }

  qsort (axes, n_axes, sizeof *axes, compare_axes);
  for (gsize i = 0; i < n_axes && !r.failed; i++)
    x = resize_axis (&r, x, &axes[i], shape.rank - 1 - axes[i].index);
  for (gsize i = 0; i < n_axes && crops && !r.failed; i++)
    x = extrapolate (&r, x, &axes[i], shape.rank - 1 - axes[i].index);
  if (r.failed)
    return NULL;

  type = (GgeType) ggo_tensor_get_data_type (self);
  if (interpolates (options) && n_axes > 0 && !gge_type_is_real (type))
    x = GGO_STEP (&r, round, x);
  return ggo_recipe_finish (&r,
                            GGO_STEP (&r, cast, x, (GgoDataType) gge_type_combine (type, type)));
}
