#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#include <math.h>

static GgoTensor *
pad_with_value (GgoBuilder *b,
                GgoTensor *x,
                int axis,
                gint64 before,
                gint64 after,
                GgoTensor *value)
{
  GgoTensor *parts[3] = { NULL, x, NULL };
  GgoDims shape;

  if (!ggo_composite_inspect (b, x, 0, &shape))
    return x;

  shape.dims[axis] = before;
  parts[0] = GGO_BUILD (b, broadcast_to, value, shape.dims, shape.rank);
  shape.dims[axis] = after;
  parts[2] = GGO_BUILD (b, broadcast_to, value, shape.dims, shape.rank);
  return GGO_BUILD (b, concat, parts, G_N_ELEMENTS (parts), axis);
}

static GgoTensor *
pad_with_elements (GgoBuilder *b,
                   GgoTensor *x,
                   int axis,
                   gint64 before,
                   gint64 after,
                   GgoPadMode mode)
{
  GgoTensor *at, *last;
  GgoDims shape;
  gint64 length;

  if (!ggo_composite_inspect (b, x, 0, &shape))
    return x;

  length = shape.dims[axis];
  if (length == 0)
    return ggo_composite_fail (b, x, GGO_ERROR_SHAPE, _ ("axis %d has no elements to repeat"),
                               axis);

  last = ggo_composite_integer (b, length - 1);
  at = GGO_BUILD (b, subtract, ggo_composite_range (b, before + length + after, 1),
                  ggo_composite_integer (b, before));
  if (mode == GGO_PAD_MODE_WRAP || length == 1)
    at = GGO_BUILD (b, remainder, at, ggo_composite_integer (b, length));
  else if (mode == GGO_PAD_MODE_EDGE)
    at = GGO_BUILD (b, minimum, GGO_BUILD (b, maximum, at, ggo_composite_integer (b, 0)), last);
  else
    {
      at = GGO_BUILD (b, remainder, at, ggo_composite_integer (b, 2 * (length - 1)));
      at = GGO_BUILD (b, subtract, last, GGO_BUILD (b, abs, GGO_BUILD (b, subtract, at, last)));
    }
  return GGO_BUILD (b, take, x, at, axis);
}

/**
 * ggo_tensor_pad:
 * @self: a tensor
 * @starts: (array length=n_starts): how much to add at the start of each of the last axes
 * @n_starts: the length of @starts
 * @ends: (array length=n_ends): how much to add at their ends
 * @n_ends: the length of @ends, which equals @n_starts
 * @mode: what to add
 * @value: (nullable): for %GGO_PAD_MODE_CONSTANT, one element of the type of @self; %NULL is zero
 * @error: return location for an error
 *
 * Extends axes at both ends. A negative amount cuts elements off, before any are added.
 *
 * Returns: (transfer full): the padded tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_pad (GgoTensor *self,
                const gint64 *starts,
                gsize n_starts,
                const gint64 *ends,
                gsize n_ends,
                GgoPadMode mode,
                GgoTensor *value,
                GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "pad", .report = error };
  GgoTensor *x = self;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 0, &shape))
    return NULL;
  if (mode < GGO_PAD_MODE_CONSTANT || mode > GGO_PAD_MODE_WRAP)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT, _ ("%d is not a mode"),
                               (int) mode);
  if (n_starts != n_ends || n_starts > (gsize) shape.rank)
    return ggo_composite_fail (&b, self, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("%zu starts and %zu ends are not one of each for an axis"),
                               n_starts, n_ends);

  value = value != NULL ? GGO_BUILD (&b, reshape, value, NULL, 0)
                        : GGO_BUILD (&b, scalar_like, self, 0);
  for (gsize i = 0; i < n_starts && b.error == NULL; i++)
    {
      int axis = shape.rank - (int) (n_starts - i);
      gint64 before = starts[i], after = ends[i], length = shape.dims[axis];

      if (MAX (before, after) > GGE_MAX_ELEMENTS)
        return ggo_composite_fail (&b, self, GGO_ERROR_LIMIT, _ ("the result would be too large"));
      if (MIN (before, after) < -length || MIN (before, 0) + MIN (after, 0) < -length)
        return ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                                   _ ("axis %d is shorter than what is cut off"), axis);

      x = GGO_BUILD (&b, slice, x, axis, -MIN (before, 0), length + MIN (after, 0), 1);
      before = MAX (before, 0);
      after = MAX (after, 0);
      if (before + after > 0)
        x = mode == GGO_PAD_MODE_CONSTANT ? pad_with_value (&b, x, axis, before, after, value)
                                          : pad_with_elements (&b, x, axis, before, after, mode);
    }
  return ggo_composite_finish (&b, x);
}

/**
 * ggo_tensor_split_sizes:
 * @self: a tensor
 * @sizes: (array length=n_sizes): the lengths of the parts, which add up to that of @axis
 * @n_sizes: the length of @sizes
 * @axis: the axis to cut
 * @error: return location for an error
 *
 * Cuts a tensor into views, which undoes [ctor@GGML.Tensor.concat].
 *
 * Returns: (transfer container) (element-type GgoTensor): the parts, or %NULL on error
 */
GPtrArray *
ggo_tensor_split_sizes (GgoTensor *self,
                        const gint64 *sizes,
                        gsize n_sizes,
                        int axis,
                        GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "split_sizes", .report = error };
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_object_unref);
  gint64 start = 0;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 1, &shape) ||
      !ggo_composite_resolve_axis (&b, self, shape.rank, &axis))
    return NULL;

  for (gsize i = 0; i < n_sizes && sizes[i] >= 0 && sizes[i] <= shape.dims[axis] - start; i++)
    {
      g_ptr_array_add (
          parts, g_object_ref (GGO_BUILD (&b, slice, self, axis, start, start + sizes[i], 1)));
      start += sizes[i];
    }
  if (parts->len < n_sizes || start < shape.dims[axis])
    ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                        _ ("the sizes do not add up to the length of axis %d"), axis);
  return b.error != NULL ? NULL : g_steal_pointer (&parts);
}

/**
 * ggo_tensor_tile:
 * @self: a tensor
 * @repeats: (array length=n_repeats): a count for each of the last axes
 * @n_repeats: the length of @repeats; axes are added in front if @self has fewer
 * @error: return location for an error
 *
 * Repeats the whole tensor along its axes.
 *
 * Returns: (transfer full): the tiled tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_tile (GgoTensor *self, const gint64 *repeats, gsize n_repeats, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "tile", .report = error };
  GgoTensor *x = self;
  GgoDims shape;

  while (ggo_composite_inspect (&b, x, 0, &shape) && (gsize) shape.rank < n_repeats)
    x = GGO_BUILD (&b, expand_dims, x, 0);

  for (int axis = shape.rank - 1; n_repeats > 0 && b.error == NULL; axis--)
    {
      gint64 count = repeats[--n_repeats];
      gint64 outer = ggo_dims_product (&shape, 0, axis);
      gint64 inner = ggo_dims_product (&shape, axis, shape.rank);

      if (count < 0 || count > GGE_MAX_ELEMENTS / MAX (shape.dims[axis], 1))
        return ggo_composite_fail (&b, self,
                                   count < 0 ? GGO_ERROR_INVALID_ARGUMENT : GGO_ERROR_LIMIT,
                                   _ ("it cannot be repeated %" PRId64 " times"), count);

      shape.dims[axis] *= count;
      x = GGO_BUILD (&b, broadcast_to, GGO_RESHAPE (&b, x, outer, 1, inner),
                     (gint64[]){ outer, count, inner }, 3);
      x = GGO_BUILD (&b, reshape, x, shape.dims, shape.rank);
    }
  return ggo_composite_finish (&b, x);
}

static GgoTensor *
keep_triangle (GgoTensor *self, gint64 diagonal, gboolean upper, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = upper ? "triu" : "tril", .report = error };
  GgoTensor *edge, *columns, *kept;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 2, &shape))
    return NULL;

  diagonal = CLAMP (diagonal, -GGE_MAX_ELEMENTS, GGE_MAX_ELEMENTS);
  edge = ggo_composite_lift (&b, ggo_composite_range (&b, shape.dims[shape.rank - 2], 1), 1);
  edge = GGO_BUILD (&b, add, edge, ggo_composite_integer (&b, diagonal));
  columns = ggo_composite_range (&b, shape.dims[shape.rank - 1], 1);
  kept = upper ? GGO_BUILD (&b, greater_equal, columns, edge)
               : GGO_BUILD (&b, less_equal, columns, edge);
  return ggo_composite_finish (
      &b, GGO_BUILD (&b, where, kept, self, GGO_BUILD (&b, scalar_like, self, 0)));
}

/**
 * ggo_tensor_tril:
 * @self: a tensor with at least two axes
 * @k: the last diagonal to keep: 0 is the main one, and positive ones lie above it
 * @error: return location for an error
 *
 * Keeps the lower triangle of the last two axes, and makes the rest zero.
 *
 * Returns: (transfer full): the triangles, or %NULL on error
 */
GgoTensor *
ggo_tensor_tril (GgoTensor *self, gint64 k, GError **error)
{
  return keep_triangle (self, k, FALSE, error);
}

/**
 * ggo_tensor_triu:
 * @self: a tensor with at least two axes
 * @k: the first diagonal to keep: 0 is the main one, and positive ones lie above it
 * @error: return location for an error
 *
 * Keeps the upper triangle of the last two axes, and makes the rest zero.
 *
 * Returns: (transfer full): the triangles, or %NULL on error
 */
GgoTensor *
ggo_tensor_triu (GgoTensor *self, gint64 k, GError **error)
{
  return keep_triangle (self, k, TRUE, error);
}

/**
 * ggo_tensor_one_hot:
 * @self: integer classes; negative ones count from the end
 * @depth: how many classes there are
 * @axis: where the result has its new axis
 * @error: return location for an error
 *
 * Adds an axis of length @depth that is true at each element's class.
 *
 * As in ONNX, a number that is no class gives all false.
 *
 * Returns: (transfer full): a boolean tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_one_hot (GgoTensor *self, gint64 depth, int axis, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "one_hot", .report = error };
  GgoTensor *classes, *wrapped;
  GgoDims shape;
  GgeType type;

  if (!ggo_composite_inspect (&b, self, 0, &shape) ||
      !ggo_composite_resolve_axis (&b, self, shape.rank + 1, &axis))
    return NULL;

  type = (GgeType) ggo_tensor_get_data_type (self);
  if (!gge_type_is_integer (type))
    return ggo_composite_fail (&b, self, GGO_ERROR_TYPE, _ ("it takes integers"));
  if (depth < 0)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT, _ ("the depth is negative"));

  wrapped = GGO_BUILD (&b, expand_dims, GGO_BUILD (&b, cast, self, GGO_DATA_TYPE_I64), axis);
  if (gge_types[type].kind == GGE_KIND_SIGNED)
    wrapped = GGO_BUILD (&b, where, GGO_BUILD (&b, less, wrapped, ggo_composite_integer (&b, 0)),
                         GGO_BUILD (&b, add, wrapped, ggo_composite_integer (&b, depth)), wrapped);
  classes = ggo_composite_lift (&b, ggo_composite_range (&b, depth, 1), shape.rank - axis);
  return ggo_composite_finish (&b, GGO_BUILD (&b, equal, wrapped, classes));
}

/**
 * ggo_tensor_full:
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @value: the value of each element
 * @type: the type of the elements, which is not quantized
 * @error: return location for an error
 *
 * Repeats one value. This is a view, which takes no memory for its elements. See
 * [ctor@GGML.Tensor.new_scalar] for the values that are refused.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_full (const gint64 *shape, gsize rank, double value, GgoDataType type, GError **error)
{
  g_autoptr (GgoTensor) scalar = NULL;

  if (ggo_data_type_is_quantized (type))
    g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE,
                 _ ("%s is quantized; make an F32 tensor and cast it"),
                 ggo_data_type_get_name (type));
  else
    scalar = ggo_tensor_new_scalar (type, value, error);
  return scalar != NULL ? ggo_tensor_broadcast_to (scalar, shape, rank, error) : NULL;
}

/**
 * ggo_tensor_zeros:
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @type: the type of the elements, which is not quantized
 * @error: return location for an error
 *
 * Does what [func@GGML.Tensor.full] does, with the value 0.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_zeros (const gint64 *shape, gsize rank, GgoDataType type, GError **error)
{
  return ggo_tensor_full (shape, rank, 0, type, error);
}

/**
 * ggo_tensor_ones:
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @type: the type of the elements, which is not quantized
 * @error: return location for an error
 *
 * Does what [func@GGML.Tensor.full] does, with the value 1.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_ones (const gint64 *shape, gsize rank, GgoDataType type, GError **error)
{
  return ggo_tensor_full (shape, rank, 1, type, error);
}

static GgoTensor *
count_from (GgoBuilder *b, double start, double step, gint64 length)
{
  return GGO_BUILD (b, add, ggo_composite_range (b, length, llrint (step)),
                    ggo_composite_integer (b, llrint (start)));
}

/* In F32, start + i * step would lose the small values to cancellation. So the count is kept in
 * 64-bit fixed point, and each value is rounded once. */
static GgoTensor *
count_reals (GgoBuilder *b, double start, double step, gint64 length, double largest)
{
  int shift = largest > 0 ? 60 - ilogb (largest) : 0;
  GgoTensor *x = count_from (b, ldexp (start, shift), ldexp (step, shift), length);

  /* F32 may not hold the whole factor. */
  x = GGO_BUILD (b, cast, x, GGO_DATA_TYPE_F32);
  x = GGO_BUILD (b, multiply_scalar, x, ldexp (1, -(shift / 2)));
  return GGO_BUILD (b, multiply_scalar, x, ldexp (1, shift / 2 - shift));
}

/**
 * ggo_tensor_arange:
 * @start: the first value
 * @stop: the end, which is left out
 * @step: from one value to the next; not 0
 * @type: the type of the elements, which is not quantized
 * @error: return location for an error
 *
 * Counts from @start up or down to @stop, once a run needs the values.
 *
 * It is an error if @type cannot hold them. An integer type takes values of up to 2⁵³.
 *
 * Returns: (transfer full): a tensor of rank 1, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_arange (double start, double stop, double step, GgoDataType type, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "arange", .report = error };
  double length = MAX (0, ceil ((stop - start) / step)), last, largest;
  gboolean is_real = ggo_data_type_is_real (type);
  GgoTensor *x;

  if (!isfinite (start) || !isfinite (stop) || !isfinite (step) || step == 0)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("the numbers must be finite, and the step must not be 0"));
  if (length > (double) GGE_MAX_ELEMENTS)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_LIMIT, _ ("the result would be too large"));
  if (length == 0)
    return ggo_composite_finish (&b, GGO_BUILD (&b, zeros, GGO_DIMS (0), type));

  step = length > 1 ? step : 0;
  last = start + (length - 1) * step;
  largest = MAX (fabs (start), fabs (last));
  if (!is_real && largest > 0x1p53)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_LIMIT, _ ("the values would be too large"));

  /* If the type holds these, it holds all values. */
  GGO_BUILD (&b, new_from_doubles, type, GGO_DIMS (3), (double[]){ start, start + step, last }, 3);

  x = is_real ? count_reals (&b, start, step, (gint64) length, largest)
              : count_from (&b, start, step, (gint64) length);
  return ggo_composite_finish (&b, GGO_BUILD (&b, cast, x, type));
}
