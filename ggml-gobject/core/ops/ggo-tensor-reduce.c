#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"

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
