#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/support/lanes.h"

G_STATIC_ASSERT ((int) GGO_SCATTER_MODE_REPLACE == (int) GGE_SCATTER_REPLACE);
G_STATIC_ASSERT ((int) GGO_SCATTER_MODE_MIN == (int) GGE_SCATTER_MIN);

/**
 * ggo_tensor_take_along_axis:
 * @self: a tensor
 * @indices: integers with the rank of @self, and no longer than it on the other axes
 * @axis: the axis that @indices counts along
 * @error: return location for an error
 *
 * Picks an element for each index. For @axis 1, `result[i, j]` is `self[i, indices[i, j]]`.
 *
 * Negative indices count from the end, and one out of range fails the run.
 *
 * Returns: (transfer full): a tensor with the shape of @indices, or %NULL on error
 */
GgoTensor *
ggo_tensor_take_along_axis (GgoTensor *self, GgoTensor *indices, int axis, GError **error)
{
  return ggo_tensor_apply (&gge_op_take_along_axis, (GgoTensor *[]){ self, indices }, 2, &axis,
                           error);
}

/**
 * ggo_tensor_scatter:
 * @self: a tensor
 * @indices: as for [method@GGML.Tensor.take_along_axis]
 * @updates: a tensor with the type of @self and the shape of @indices
 * @axis: the axis that @indices counts along
 * @mode: how updates combine with what is there
 * @error: return location for an error
 *
 * Makes a copy of @self in which the elements that @indices picks are updated.
 *
 * Returns: (transfer full): the updated tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_scatter (GgoTensor *self,
                    GgoTensor *indices,
                    GgoTensor *updates,
                    int axis,
                    GgoScatterMode mode,
                    GError **error)
{
  GgeScatterParams params = { axis, (GgeScatterMode) mode };

  return ggo_tensor_apply (&gge_op_scatter, (GgoTensor *[]){ self, indices, updates }, 3, &params,
                           error);
}

/* @self as a table of the items that index tuples can pick, and the row that each does pick. */
typedef struct
{
  GgoTensor *table;
  GgoTensor *rows;
  GgoDims picked; /* the shape of the tuples, followed by that of an item */
  gint64 n_tuples;
  gint64 item_size;
} Lookup;

static gboolean
lookup_init (Lookup *lookup, GgoBuilder *b, GgoTensor *self, GgoTensor *indices, int n_batch_axes)
{
  GgoDims shape, tuples;
  GgoTensor *rows;
  int end;

  if (!ggo_composite_inspect (b, self, 1, &shape) ||
      !ggo_composite_inspect (b, indices, 1, &tuples))
    return FALSE;

  tuples.rank--;
  if (n_batch_axes < 0 || n_batch_axes > MIN (tuples.rank, shape.rank))
    ggo_composite_fail (b, indices, GGO_ERROR_INVALID_ARGUMENT, _ ("there are no %d batch axes"),
                        n_batch_axes);
  else if (memcmp (shape.dims, tuples.dims, n_batch_axes * sizeof (gint64)) != 0)
    ggo_composite_fail (b, indices, GGO_ERROR_SHAPE,
                        _ ("the batch axes are not those of the tensor"));
  else if (tuples.dims[tuples.rank] > shape.rank - n_batch_axes)
    ggo_composite_fail (b, indices, GGO_ERROR_SHAPE,
                        _ ("the tuples are longer than the %d axes that they index"),
                        shape.rank - n_batch_axes);
  if (b->error != NULL)
    return FALSE;

  end = n_batch_axes + (int) tuples.dims[tuples.rank];
  rows = ggo_composite_range (b, ggo_dims_product (&shape, 0, n_batch_axes),
                              ggo_dims_product (&shape, n_batch_axes, end));
  rows = ggo_composite_lift (b, GGO_BUILD (b, reshape, rows, shape.dims, n_batch_axes),
                             tuples.rank - n_batch_axes);
  rows = GGO_BUILD (b, broadcast_to, rows, tuples.dims, tuples.rank);

  /* Looking an offset up, rather than multiplying, checks each index against its own axis. */
  for (int i = n_batch_axes; i < end; i++)
    {
      GgoTensor *offsets =
          ggo_composite_range (b, shape.dims[i], ggo_dims_product (&shape, i + 1, end));
      GgoTensor *column =
          GGO_BUILD (b, slice, indices, -1, i - n_batch_axes, i - n_batch_axes + 1, 1);

      rows = GGO_BUILD (b, add, rows,
                        GGO_BUILD (b, take, offsets, GGO_BUILD (b, squeeze, column, -1), 0));
    }

  lookup->n_tuples = ggo_dims_product (&tuples, 0, tuples.rank);
  lookup->item_size = ggo_dims_product (&shape, end, shape.rank);
  lookup->table = GGO_RESHAPE (b, self, ggo_dims_product (&shape, 0, end), lookup->item_size);
  lookup->rows = rows;
  lookup->picked = tuples;
  for (int i = end; i < shape.rank; i++)
    lookup->picked.dims[lookup->picked.rank++] = shape.dims[i];
  return b->error == NULL;
}

/**
 * ggo_tensor_gather_nd:
 * @self: a tensor
 * @indices: integers whose last axis holds tuples, each a position on the leading axes of @self
 * @n_batch_axes: how many axes @self and @indices share, before those
 * @error: return location for an error
 *
 * Picks the element or slice at each tuple, as ONNX's GatherND does.
 *
 * Negative indices count from the end, and one out of range fails the run.
 *
 * Returns: (transfer full): a tensor with a slice in place of each tuple, or %NULL on error
 */
GgoTensor *
ggo_tensor_gather_nd (GgoTensor *self, GgoTensor *indices, int n_batch_axes, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "gather_nd", .report = error };
  GgoTensor *items;
  Lookup lookup;

  if (!lookup_init (&lookup, &b, self, indices, n_batch_axes))
    return NULL;

  items = GGO_BUILD (&b, take, lookup.table, lookup.rows, 0);
  return ggo_composite_finish (
      &b, GGO_BUILD (&b, reshape, items, lookup.picked.dims, lookup.picked.rank));
}

/**
 * ggo_tensor_scatter_nd:
 * @self: a tensor
 * @indices: as for [method@GGML.Tensor.gather_nd], without batch axes
 * @updates: a tensor that broadcasts to what @indices would gather
 * @mode: how updates combine with what is there
 * @error: return location for an error
 *
 * Makes a copy of @self in which the slices that @indices picks are updated.
 *
 * Returns: (transfer full): the updated tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_scatter_nd (GgoTensor *self,
                       GgoTensor *indices,
                       GgoTensor *updates,
                       GgoScatterMode mode,
                       GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "scatter_nd", .report = error };
  GgoTensor *rows, *table;
  Lookup lookup;
  GgoDims shape;

  if (!lookup_init (&lookup, &b, self, indices, 0) ||
      !ggo_composite_inspect (&b, updates, 0, &shape) ||
      !ggo_composite_inspect (&b, self, 0, &shape))
    return NULL;

  updates = GGO_BUILD (&b, broadcast_to, updates, lookup.picked.dims, lookup.picked.rank);
  updates = GGO_RESHAPE (&b, updates, lookup.n_tuples, lookup.item_size);
  rows = GGO_RESHAPE (&b, lookup.rows, lookup.n_tuples, 1);
  rows = GGO_BUILD (&b, broadcast_to, rows, (gint64[]){ lookup.n_tuples, lookup.item_size }, 2);
  table = GGO_BUILD (&b, scatter, lookup.table, rows, updates, 0, mode);
  return ggo_composite_finish (&b, GGO_BUILD (&b, reshape, table, shape.dims, shape.rank));
}

/**
 * ggo_tensor_top_k_indices:
 * @self: a tensor
 * @k: how many elements to find, at most the length of @axis
 * @axis: the axis to search
 * @largest: %TRUE for the greatest elements, %FALSE for the least
 * @error: return location for an error
 *
 * Finds where the @k greatest or least elements are, the most extreme first.
 *
 * Equal elements keep their order, and NaN is greater than any number.
 *
 * Returns: (transfer full): I64 indices, @k along @axis, or %NULL on error
 */
GgoTensor *
ggo_tensor_top_k_indices (GgoTensor *self, gint64 k, int axis, gboolean largest, GError **error)
{
  return ggo_tensor_apply (&gge_op_top_k, &self, 1, &(GgeTopKParams){ axis, !!largest, k }, error);
}

/**
 * ggo_tensor_top_k:
 * @self: a tensor
 * @k: how many elements to find, at most the length of @axis
 * @axis: the axis to search
 * @largest: %TRUE for the greatest elements, %FALSE for the least
 * @error: return location for an error
 *
 * Like [method@GGML.Tensor.top_k_indices], but gives the elements too.
 *
 * Returns: (transfer container) (element-type GgoTensor): the elements and their indices, or
 *   %NULL on error
 */
GPtrArray *
ggo_tensor_top_k (GgoTensor *self, gint64 k, int axis, gboolean largest, GError **error)
{
  g_autoptr (GgoTensor) indices = ggo_tensor_top_k_indices (self, k, axis, largest, error);
  GgoTensor *values =
      indices != NULL ? ggo_tensor_take_along_axis (self, indices, axis, error) : NULL;
  GPtrArray *results;

  if (values == NULL)
    return NULL;

  results = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (results, values);
  g_ptr_array_add (results, g_steal_pointer (&indices));
  return results;
}

/**
 * ggo_tensor_cumsum:
 * @self: a tensor
 * @axis: the axis to add along
 * @flags: which elements each sum takes in
 * @error: return location for an error
 *
 * Computes running sums. Floats add up in double precision. Booleans and integers give I64, except
 * for U64, as in [method@GGML.Tensor.sum].
 *
 * Returns: (transfer full): the sums, with the shape of @self, or %NULL on error
 */
GgoTensor *
ggo_tensor_cumsum (GgoTensor *self, int axis, GgoCumsumFlags flags, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "cumsum", .report = error };
  GgeCumsumParams params = { axis, flags & GGO_CUMSUM_EXCLUSIVE, flags & GGO_CUMSUM_REVERSE };

  if (flags & ~(GGO_CUMSUM_EXCLUSIVE | GGO_CUMSUM_REVERSE))
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT, _ ("unknown flags %#x"),
                               flags);
  return ggo_tensor_apply (&gge_op_cumsum, &self, 1, &params, error);
}

static GgoTensor *
find_order (GgoBuilder *b, GgoTensor *x, int axis, gboolean descending)
{
  GgoDims shape;

  if (!ggo_composite_inspect (b, x, 1, &shape) ||
      !ggo_composite_resolve_axis (b, x, shape.rank, &axis))
    return NULL;
  return GGO_BUILD (b, top_k_indices, x, shape.dims[axis], axis, descending);
}

/**
 * ggo_tensor_argsort:
 * @self: a tensor
 * @axis: the axis to sort along
 * @descending: whether the greatest element comes first
 * @error: return location for an error
 *
 * Finds the indices that sort the elements along @axis.
 *
 * Equal elements keep their order, and NaN is greater than any number.
 *
 * Returns: (transfer full): I64 indices with the shape of @self, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_argsort (GgoTensor *self, int axis, gboolean descending, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "argsort", .report = error };

  return ggo_composite_finish (&b, find_order (&b, self, axis, descending));
}

/**
 * ggo_tensor_sort:
 * @self: a tensor
 * @axis: the axis to sort along
 * @descending: whether the greatest element comes first
 * @error: return location for an error
 *
 * Makes a copy of @self in the order of [method@GGML.Tensor.argsort].
 *
 * Returns: (transfer full): the sorted tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_sort (GgoTensor *self, int axis, gboolean descending, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "sort", .report = error };
  GgoTensor *order = find_order (&b, self, axis, descending);

  return ggo_composite_finish (&b, GGO_BUILD (&b, take_along_axis, self, order, axis));
}
