#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/reduce/reduce.h"
#include "ops/registry.h"

static GgoTensor *
reduce (GgoTensor *self,
        const GgeOp *op,
        const int *axes,
        gsize n_axes,
        gboolean keep_dims,
        GError **error)
{
  /* The shape rule refuses a count that is too large. */
  GgeReduceParams params = { .n_axes = MIN (n_axes, GGE_MAX_RANK + 1), .keep_dims = !!keep_dims };

  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  for (gsize i = 0; i < MIN (n_axes, GGE_MAX_RANK); i++)
    params.axes[i] = axes[i];
  return ggo_tensor_apply (op, &self, 1, &params, error);
}

/**
 * ggo_tensor_sum:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Adds the elements along @axes. A sum of no elements is 0.
 *
 * Floats keep their type, and are added so that the error does not grow with their number.
 * Integers and booleans give I64, or U64 for U64, and wrap around on overflow.
 *
 * Returns: (transfer full): the sums, or %NULL on error
 */
GgoTensor *
ggo_tensor_sum (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_sum, axes, n_axes, keep_dims, error);
}

/**
 * ggo_tensor_mean:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Averages the elements along @axes. A mean of no elements is NaN.
 *
 * Floats keep their type. Integers and booleans give F32.
 *
 * Returns: (transfer full): the means, or %NULL on error
 */
GgoTensor *
ggo_tensor_mean (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_mean, axes, n_axes, keep_dims, error);
}

/**
 * ggo_tensor_prod:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Multiplies the elements along @axes. A product of no elements is 1.
 *
 * The result has the type that [method@GGML.Tensor.sum] gives.
 *
 * Returns: (transfer full): the products, or %NULL on error
 */
GgoTensor *
ggo_tensor_prod (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_prod, axes, n_axes, keep_dims, error);
}

/**
 * ggo_tensor_max:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Finds the largest element along @axes, or NaN where there is one.
 *
 * An empty axis among @axes is an error.
 *
 * Returns: (transfer full): the maxima, or %NULL on error
 */
GgoTensor *
ggo_tensor_max (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_max, axes, n_axes, keep_dims, error);
}

/**
 * ggo_tensor_min:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Finds the smallest element along @axes, or NaN where there is one.
 *
 * An empty axis among @axes is an error.
 *
 * Returns: (transfer full): the minima, or %NULL on error
 */
GgoTensor *
ggo_tensor_min (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_min, axes, n_axes, keep_dims, error);
}

/**
 * ggo_tensor_argmax:
 * @self: a tensor
 * @axis: the axis to search, which must not be empty
 * @keep_dims: whether that axis stays, with length 1
 * @error: return location for an error
 *
 * Finds where the largest element along @axis first occurs, or the first NaN if there is one.
 *
 * Returns: (transfer full): the indices, as I64, or %NULL on error
 */
GgoTensor *
ggo_tensor_argmax (GgoTensor *self, int axis, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_argmax, &axis, 1, keep_dims, error);
}

/**
 * ggo_tensor_argmin:
 * @self: a tensor
 * @axis: the axis to search, which must not be empty
 * @keep_dims: whether that axis stays, with length 1
 * @error: return location for an error
 *
 * Finds where the smallest element along @axis first occurs, or the first NaN if there is one.
 *
 * Returns: (transfer full): the indices, as I64, or %NULL on error
 */
GgoTensor *
ggo_tensor_argmin (GgoTensor *self, int axis, gboolean keep_dims, GError **error)
{
  return reduce (self, &gge_op_argmin, &axis, 1, keep_dims, error);
}

/* F32 values with the variance of @x. Large integers would lose their differences in F32. */
static GgoTensor *
widen (GgoBuilder *b, GgoTensor *x, const int *axes, gsize n_axes)
{
  GgoDataType type = ggo_tensor_get_data_type (x);

  if (!ggo_data_type_is_real (type) && ggo_tensor_get_n_elements (x) > 0)
    {
      x = type == GGO_DATA_TYPE_U64 ? x : GGO_BUILD (b, cast, x, GGO_DATA_TYPE_I64);
      x = GGO_BUILD (b, subtract, x, GGO_BUILD (b, min, x, axes, n_axes, TRUE));
      x = GGO_BUILD (b, cast, x, GGO_DATA_TYPE_U64);
    }
  return type == GGO_DATA_TYPE_F32 ? x : GGO_BUILD (b, cast, x, GGO_DATA_TYPE_F32);
}

static GgoTensor *
measure_spread (GgoTensor *self,
                const int *axes,
                gsize n_axes,
                gboolean keep_dims,
                double ddof,
                gboolean take_root,
                GError **error)
{
  g_auto (GgoBuilder) b = { .operation = take_root ? "std" : "var", .report = error };
  GgoTensor *x, *sums;
  GgoDataType type;
  GgoDims shape;
  double count;

  if (!ggo_composite_inspect (&b, self, 0, &shape))
    return NULL;

  x = widen (&b, self, axes, n_axes);
  x = GGO_BUILD (&b, subtract, x, GGO_BUILD (&b, mean, x, axes, n_axes, TRUE));
  sums = GGO_BUILD (&b, sum, GGO_BUILD (&b, square, x), axes, n_axes, keep_dims);

  count = (double) ggo_tensor_get_n_elements (self) /
          (double) MAX (ggo_tensor_get_n_elements (sums), 1);
  x = GGO_BUILD (&b, divide_scalar, sums, MAX (0, count - ddof));
  if (take_root)
    x = GGO_BUILD (&b, sqrt, x);

  type = ggo_tensor_get_data_type (self);
  if (type == GGO_DATA_TYPE_F16 || type == GGO_DATA_TYPE_BF16)
    x = GGO_BUILD (&b, cast, x, type);
  return ggo_composite_finish (&b, x);
}

/**
 * ggo_tensor_var:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @ddof: what to take from the number of elements in the divisor: usually 0, or 1 for a sample
 * @error: return location for an error
 *
 * Computes the variance along @axes: the sum of the squared distances from the mean, divided by the
 * number of elements less @ddof.
 *
 * The result has the type that [method@GGML.Tensor.mean] gives.
 *
 * Returns: (transfer full): the variances, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_var (GgoTensor *self,
                const int *axes,
                gsize n_axes,
                gboolean keep_dims,
                double ddof,
                GError **error)
{
  return measure_spread (self, axes, n_axes, keep_dims, ddof, FALSE, error);
}

/**
 * ggo_tensor_std:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @ddof: what to take from the number of elements in the divisor: usually 0, or 1 for a sample
 * @error: return location for an error
 *
 * Computes the standard deviation along @axes, which is the root of [method@GGML.Tensor.var].
 *
 * Returns: (transfer full): the deviations, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_std (GgoTensor *self,
                const int *axes,
                gsize n_axes,
                gboolean keep_dims,
                double ddof,
                GError **error)
{
  return measure_spread (self, axes, n_axes, keep_dims, ddof, TRUE, error);
}

/**
 * ggo_tensor_any:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Tells whether any element along @axes is not zero. Of no elements, none is.
 *
 * Returns: (transfer full): a BOOL tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_any (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "any", .report = error };
  GgoTensor *marks = GGO_BUILD (&b, not_equal, self, GGO_BUILD (&b, scalar_like, self, 0));
  GgoTensor *n_true = GGO_BUILD (&b, sum, marks, axes, n_axes, keep_dims);

  return ggo_composite_finish (&b,
                               GGO_BUILD (&b, not_equal, n_true, ggo_composite_integer (&b, 0)));
}

/**
 * ggo_tensor_all:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): the axes to reduce; none means all
 * @n_axes: the length of @axes
 * @keep_dims: whether those axes stay, with length 1
 * @error: return location for an error
 *
 * Tells whether all elements along @axes are not zero. Of no elements, all are.
 *
 * Returns: (transfer full): a BOOL tensor, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_all (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "all", .report = error };
  GgoTensor *marks = GGO_BUILD (&b, equal, self, GGO_BUILD (&b, scalar_like, self, 0));
  GgoTensor *n_false = GGO_BUILD (&b, sum, marks, axes, n_axes, keep_dims);

  return ggo_composite_finish (&b, GGO_BUILD (&b, equal, n_false, ggo_composite_integer (&b, 0)));
}
