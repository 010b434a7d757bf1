#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"

#include "ggml-gobject/core/ops/ggo-recipe-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

static GgoTensor *
pad_with_value (GgoRecipe *r, GgoTensor *x, int axis, gint64 before, gint64 after, GgoTensor *value)
{
  GgoTensor *parts[3] = { NULL, x, NULL };
  GgoDims shape;

  if (!ggo_recipe_inspect (r, x, 0, &shape))
    return x;

  shape.dims[axis] = before;
  parts[0] = GGO_STEP (r, broadcast_to, value, shape.dims, shape.rank);
  shape.dims[axis] = after;
  parts[2] = GGO_STEP (r, broadcast_to, value, shape.dims, shape.rank);
  return GGO_STEP (r, concat, parts, G_N_ELEMENTS (parts), axis);
}

static GgoTensor *
pad_with_elements (GgoRecipe *r,
                   GgoTensor *x,
                   int axis,
                   gint64 before,
                   gint64 after,
                   GgoPadMode mode)
{
  GgoTensor *at, *last;
  GgoDims shape;
  gint64 length;

  if (!ggo_recipe_inspect (r, x, 0, &shape))
    return x;

  length = shape.dims[axis];
  if (length == 0)
    return ggo_recipe_fail (r, x, GGO_ERROR_SHAPE, "axis %d has no elements to repeat", axis);

  last = ggo_recipe_integer (r, length - 1);
  at = GGO_STEP (r, subtract, ggo_recipe_range (r, before + length + after, 1),
                 ggo_recipe_integer (r, before));
  if (mode == GGO_PAD_MODE_WRAP || length == 1)
    at = GGO_STEP (r, remainder, at, ggo_recipe_integer (r, length));
  else if (mode == GGO_PAD_MODE_EDGE)
    at = GGO_STEP (r, minimum, GGO_STEP (r, maximum, at, ggo_recipe_integer (r, 0)), last);
  else
    {
      at = GGO_STEP (r, remainder, at, ggo_recipe_integer (r, 2 * (length - 1)));
      at = GGO_STEP (r, subtract, last, GGO_STEP (r, abs, GGO_STEP (r, subtract, at, last)));
    }
  return GGO_STEP (r, take, x, at, axis);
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
  g_auto (GgoRecipe) r = { .name = "pad", .error = error };
  GgoTensor *x = self;
  GgoDims shape;

  if (!ggo_recipe_inspect (&r, self, 0, &shape))
    return NULL;
  if (mode < GGO_PAD_MODE_CONSTANT || mode > GGO_PAD_MODE_WRAP)
    return ggo_recipe_fail (&r, NULL, GGO_ERROR_INVALID_ARGUMENT, "%d is not a mode", (int) mode);
  if (n_starts != n_ends || n_starts > (gsize) shape.rank)
    return ggo_recipe_fail (&r, self, GGO_ERROR_INVALID_ARGUMENT,
                            "%zu starts and %zu ends are not one of each for an axis", n_starts,
                            n_ends);

  value =
      value != NULL ? GGO_STEP (&r, reshape, value, NULL, 0) : GGO_STEP (&r, scalar_like, self, 0);
  for (gsize i = 0; i < n_starts && !r.failed; i++)
    {
      int axis = shape.rank - (int) (n_starts - i);
      gint64 before = starts[i], after = ends[i], length = shape.dims[axis];

      if (MAX (before, after) > GGE_MAX_ELEMENTS)
        return ggo_recipe_fail (&r, self, GGO_ERROR_LIMIT, "the result would be too large");
      if (MIN (before, after) < -length || MIN (before, 0) + MIN (after, 0) < -length)
        return ggo_recipe_fail (&r, self, GGO_ERROR_SHAPE,
                                "axis %d is shorter than what is cut off", axis);

      x = GGO_STEP (&r, slice, x, axis, -MIN (before, 0), length + MIN (after, 0), 1);
      before = MAX (before, 0);
      after = MAX (after, 0);
      if (before + after > 0)
        x = mode == GGO_PAD_MODE_CONSTANT ? pad_with_value (&r, x, axis, before, after, value)
                                          : pad_with_elements (&r, x, axis, before, after, mode);
    }
  return ggo_recipe_finish (&r, x);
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
  g_auto (GgoRecipe) r = { .name = "split_sizes", .error = error };
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_object_unref);
  gint64 start = 0;
  GgoDims shape;

  if (!ggo_recipe_inspect (&r, self, 1, &shape) ||
      !ggo_recipe_resolve_axis (&r, self, shape.rank, &axis))
    return NULL;

  for (gsize i = 0; i < n_sizes && sizes[i] >= 0 && sizes[i] <= shape.dims[axis] - start; i++)
    {
      g_ptr_array_add (parts,
                       g_object_ref (GGO_STEP (&r, slice, self, axis, start, start + sizes[i], 1)));
      start += sizes[i];
    }
  if (parts->len < n_sizes || start < shape.dims[axis])
    ggo_recipe_fail (&r, self, GGO_ERROR_SHAPE, "the sizes do not add up to the length of axis %d",
                     axis);
  return r.failed ? NULL : g_steal_pointer (&parts);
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
  g_auto (GgoRecipe) r = { .name = "tile", .error = error };
  GgoTensor *x = self;
  GgoDims shape;

  while (ggo_recipe_inspect (&r, x, 0, &shape) && (gsize) shape.rank < n_repeats)
    x = GGO_STEP (&r, expand_dims, x, 0);

  for (int axis = shape.rank - 1; n_repeats > 0 && !r.failed; axis--)
    {
      gint64 count = repeats[--n_repeats];
      gint64 outer = ggo_dims_product (&shape, 0, axis);
      gint64 inner = ggo_dims_product (&shape, axis, shape.rank);

      if (count < 0 || count > GGE_MAX_ELEMENTS / MAX (shape.dims[axis], 1))
        return ggo_recipe_fail (&r, self, count < 0 ? GGO_ERROR_INVALID_ARGUMENT : GGO_ERROR_LIMIT,
                                "it cannot be repeated %" G_GINT64_FORMAT " times", count);

      shape.dims[axis] *= count;
      x = GGO_STEP (&r, broadcast_to, GGO_RESHAPE (&r, x, outer, 1, inner),
                    (gint64[]){ outer, count, inner }, 3);
      x = GGO_STEP (&r, reshape, x, shape.dims, shape.rank);
    }
  return ggo_recipe_finish (&r, x);
}

static GgoTensor *
keep_triangle (GgoTensor *self, gint64 diagonal, gboolean upper, GError **error)
{
  g_auto (GgoRecipe) r = { .name = upper ? "triu" : "tril", .error = error };
  GgoTensor *edge, *columns, *kept;
  GgoDims shape;

  if (!ggo_recipe_inspect (&r, self, 2, &shape))
    return NULL;

  diagonal = CLAMP (diagonal, -GGE_MAX_ELEMENTS, GGE_MAX_ELEMENTS);
  edge = ggo_recipe_lift (&r, ggo_recipe_range (&r, shape.dims[shape.rank - 2], 1), 1);
  edge = GGO_STEP (&r, add, edge, ggo_recipe_integer (&r, diagonal));
  columns = ggo_recipe_range (&r, shape.dims[shape.rank - 1], 1);
  kept = upper ? GGO_STEP (&r, greater_equal, columns, edge)
               : GGO_STEP (&r, less_equal, columns, edge);
  return ggo_recipe_finish (&r,
                            GGO_STEP (&r, where, kept, self, GGO_STEP (&r, scalar_like, self, 0)));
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
  g_auto (GgoRecipe) r = { .name = "one_hot", .error = error };
  GgoTensor *classes, *wrapped;
  GgoDims shape;
  GgeType type;

  if (!ggo_recipe_inspect (&r, self, 0, &shape) ||
      !ggo_recipe_resolve_axis (&r, self, shape.rank + 1, &axis))
    return NULL;

  type = (GgeType) ggo_tensor_get_data_type (self);
  if (!gge_type_is_integer (type))
    return ggo_recipe_fail (&r, self, GGO_ERROR_TYPE, "it takes integers");
  if (depth < 0)
    return ggo_recipe_fail (&r, NULL, GGO_ERROR_INVALID_ARGUMENT, "the depth is negative");

  wrapped = GGO_STEP (&r, expand_dims, GGO_STEP (&r, cast, self, GGO_DATA_TYPE_I64), axis);
  if (gge_types[type].kind == GGE_KIND_SIGNED)
    wrapped = GGO_STEP (&r, where, GGO_STEP (&r, less, wrapped, ggo_recipe_integer (&r, 0)),
                        GGO_STEP (&r, add, wrapped, ggo_recipe_integer (&r, depth)), wrapped);
  classes = ggo_recipe_lift (&r, ggo_recipe_range (&r, depth, 1), shape.rank - axis);
  return ggo_recipe_finish (&r, GGO_STEP (&r, equal, wrapped, classes));
}
