#include "ggml-gobject/core/ops/ggo-tensor-layout.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/views.h"

/* Gets the shape of @x, and resolves @axis as one of its rank plus @extra_axes. */
static gboolean
resolve_axis (const char *operation,
              GgoTensor *x,
              int extra_axes,
              int *axis,
              GgeShape *shape,
              GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (x, error);
  int rank;

  if (node == NULL)
    return FALSE;

  *shape = node->shape;
  rank = shape->rank + extra_axes;
  if (*axis < -rank || *axis >= rank)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("%s: axis %d is out of range for the shape %s"), operation, *axis,
                   GGE_SHAPE_TEXT (shape));
      return FALSE;
    }

  if (*axis < 0)
    *axis += rank;
  return TRUE;
}

/**
 * ggo_tensor_cast:
 * @self: a tensor
 * @type: the new data type
 * @error: return location for an error
 *
 * Converts the elements to @type.
 *
 * Narrow floats round to the nearest even. Floats become integers by truncation, saturating at the
 * ends of the range, and NaN becomes 0. Integers wrap around. Anything but zero is true. For a
 * quantized type, the last axis must hold whole blocks.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_cast (GgoTensor *self, GgoDataType type, GError **error)
{
  GgeType params = (GgeType) type;

  return ggo_tensor_apply (&gge_op_cast, &self, 1, &params, error);
}

/**
 * ggo_tensor_contiguous:
 * @self: a tensor
 * @error: return location for an error
 *
 * Copies the elements into row-major order.
 *
 * No operation requires this. It pays where a transposed view is read many times.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_contiguous (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply (&gge_op_copy, &self, 1, NULL, error);
}

/**
 * ggo_tensor_reshape:
 * @self: a tensor
 * @shape: (array length=rank) (nullable): the new dimensions, of which one may be -1 for whatever
 *   is left
 * @rank: the length of @shape
 * @error: return location for an error
 *
 * Gives the same elements, in row-major order, another shape. They are copied only if strides
 * cannot express that.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_reshape (GgoTensor *self, const gint64 *shape, gsize rank, GError **error)
{
  GgeShape params = { 0 };

  if (!ggo_shape_from_array (shape, rank, &params, error))
    return NULL;
  return ggo_tensor_apply (&gge_op_reshape, &self, 1, &params, error);
}

/**
 * ggo_tensor_permute:
 * @self: a tensor
 * @axes: (array length=n_axes) (nullable): for each axis of the result, the axis of @self that it
 *   is
 * @n_axes: the length of @axes, which is the rank
 * @error: return location for an error
 *
 * Reorders the axes.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_permute (GgoTensor *self, const int *axes, gsize n_axes, GError **error)
{
  GgePermuteParams params = { .n_axes = axes != NULL ? (int) MIN (n_axes, G_MAXINT) : 0 };

  for (int i = 0; i < MIN (params.n_axes, GGE_MAX_RANK); i++)
    params.axes[i] = axes[i];
  return ggo_tensor_apply (&gge_op_permute, &self, 1, &params, error);
}

/**
 * ggo_tensor_transpose:
 * @self: a tensor
 * @error: return location for an error
 *
 * Reverses the order of all axes. For a batch of matrices, use [method@GGML.Tensor.swapaxes].
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_transpose (GgoTensor *self, GError **error)
{
  int rank = self != NULL ? ggo_tensor_get_rank (self) : 0;
  int axes[GGE_MAX_RANK];

  for (int i = 0; i < rank; i++)
    axes[i] = rank - 1 - i;
  return ggo_tensor_permute (self, axes, rank, error);
}

/**
 * ggo_tensor_swapaxes:
 * @self: a tensor
 * @axis1: an axis, negative to count from the last
 * @axis2: another axis
 * @error: return location for an error
 *
 * Exchanges two axes.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_swapaxes (GgoTensor *self, int axis1, int axis2, GError **error)
{
  int axes[GGE_MAX_RANK];
  GgeShape shape;

  if (!resolve_axis ("swapaxes", self, 0, &axis1, &shape, error) ||
      !resolve_axis ("swapaxes", self, 0, &axis2, &shape, error))
    return NULL;

  for (int i = 0; i < shape.rank; i++)
    axes[i] = i == axis1 ? axis2 : i == axis2 ? axis1 : i;
  return ggo_tensor_permute (self, axes, shape.rank, error);
}

/**
 * ggo_tensor_slice:
 * @self: a tensor
 * @axis: the axis to cut, negative to count from the last
 * @start: the first index
 * @stop: the index to stop before
 * @step: the distance between indices, negative to go backwards
 * @error: return location for an error
 *
 * Takes `start:stop:step` along one axis, as Python does: negative bounds count from the end, and
 * bounds outside the axis are clamped to it. So any very large or very small number is an open end.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_slice (GgoTensor *self, int axis, gint64 start, gint64 stop, gint64 step, GError **error)
{
  GgeSliceParams params = { axis, start, stop, step };

  return ggo_tensor_apply (&gge_op_slice, &self, 1, &params, error);
}

/**
 * ggo_tensor_broadcast_to:
 * @self: a tensor
 * @shape: (array length=rank) (nullable): the dimensions of the result
 * @rank: the length of @shape
 * @error: return location for an error
 *
 * Repeats @self along its axes of length 1, and along new leading axes.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_broadcast_to (GgoTensor *self, const gint64 *shape, gsize rank, GError **error)
{
  GgeShape params = { 0 };

  if (!ggo_shape_from_array (shape, rank, &params, error))
    return NULL;
  return ggo_tensor_apply (&gge_op_broadcast, &self, 1, &params, error);
}

/**
 * ggo_tensor_squeeze:
 * @self: a tensor
 * @axis: an axis of length 1, negative to count from the last
 * @error: return location for an error
 *
 * Removes an axis of length 1.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_squeeze (GgoTensor *self, int axis, GError **error)
{
  GgeShape shape;

  if (!resolve_axis ("squeeze", self, 0, &axis, &shape, error))
    return NULL;
  if (shape.dims[axis] != 1)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                   _ ("squeeze: axis %d of %s does not have length 1"), axis,
                   GGE_SHAPE_TEXT (&shape));
      return NULL;
    }

  shape.rank--;
  for (int i = axis; i < shape.rank; i++)
    shape.dims[i] = shape.dims[i + 1];
  return ggo_tensor_apply (&gge_op_reshape, &self, 1, &shape, error);
}

/**
 * ggo_tensor_expand_dims:
 * @self: a tensor
 * @axis: the place of the new axis in the result, negative to count from the last
 * @error: return location for an error
 *
 * Inserts an axis of length 1.
 *
 * Returns: (transfer full): a view of @self
 */
GgoTensor *
ggo_tensor_expand_dims (GgoTensor *self, int axis, GError **error)
{
  gint64 dims[GGE_MAX_RANK + 1];
  GgeShape shape;

  if (!resolve_axis ("expand_dims", self, 1, &axis, &shape, error))
    return NULL;

  for (int i = 0; i <= shape.rank; i++)
    dims[i] = i == axis ? 1 : shape.dims[i < axis ? i : i - 1];
  return ggo_tensor_reshape (self, dims, shape.rank + 1, error);
}

/**
 * ggo_tensor_take:
 * @self: a tensor
 * @indices: integers of any shape; negative ones count from the end
 * @axis: the axis to index, negative to count from the last
 * @error: return location for an error
 *
 * Picks entries along @axis, whose place in the shape the axes of @indices take. With token ids and
 * axis 0, this is an embedding look-up.
 *
 * A quantized tensor gives F32, and only the picked entries are decoded. An index outside the axis
 * fails the run with %GGO_ERROR_OUT_OF_RANGE.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_take (GgoTensor *self, GgoTensor *indices, int axis, GError **error)
{
  return ggo_tensor_apply (&gge_op_take, (GgoTensor *[]){ self, indices }, 2, &axis, error);
}

/**
 * ggo_tensor_concat: (constructor)
 * @tensors: (array length=n_tensors): one or more tensors, whose shapes differ only along @axis
 * @n_tensors: the length of @tensors
 * @axis: the axis to join along, negative to count from the last
 * @error: return location for an error
 *
 * Joins tensors end to end. Tensors of one quantized type stay quantized, unless they are
 * transposed.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_concat (GgoTensor **tensors, gsize n_tensors, int axis, GError **error)
{
  return ggo_tensor_apply (&gge_op_concat, tensors, n_tensors, &axis, error);
}

/**
 * ggo_tensor_write:
 * @self: state from [ctor@GGML.Tensor.new_state], or the result of an earlier write
 * @value: the elements, with the shape of @self or less of it along @axis
 * @position: where @value starts along @axis: I32 or I64, of shape `[]`
 * @axis: the axis to write along, negative to count from the last
 * @error: return location for an error
 *
 * Overwrites part of the state in place, and gives its next version.
 *
 * The write happens after all readers of @self, and only if an output depends on its result. An F32
 * @value is converted to narrow or quantized state. If @value does not fit at @position, the run
 * fails with %GGO_ERROR_OUT_OF_RANGE and this write changes nothing.
 *
 * Returns: (transfer full): the state after the write
 */
GgoTensor *
ggo_tensor_write (GgoTensor *self, GgoTensor *value, GgoTensor *position, int axis, GError **error)
{
  return ggo_tensor_apply (&gge_op_write, (GgoTensor *[]){ self, value, position }, 3, &axis,
                           error);
}

/**
 * ggo_tensor_write_ring:
 * @self: state from [ctor@GGML.Tensor.new_state], or the result of an earlier write
 * @value: the elements, with the shape of @self or less of it along @axis
 * @position: where @value starts: I32 or I64, of shape `[]`, and not negative
 * @axis: the axis to write along, negative to count from the last
 * @error: return location for an error
 *
 * Like [method@GGML.Tensor.write], but positions are taken modulo the length of @axis. So the state
 * holds the latest of them, as [property@GGML.AttentionOptions:ring] expects.
 *
 * Returns: (transfer full): the state after the write
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_write_ring (GgoTensor *self,
                       GgoTensor *value,
                       GgoTensor *position,
                       int axis,
                       GError **error)
{
  return ggo_tensor_apply (&gge_op_write_ring, (GgoTensor *[]){ self, value, position }, 3, &axis,
                           error);
}

/**
 * ggo_tensor_select: (constructor)
 * @index: which branch to take: I32 or I64, of shape `[]`
 * @branches: (array length=n_branches): one or more tensors of the same shape and type
 * @n_branches: the length of @branches
 * @error: return location for an error
 *
 * Gives the branch that @index names. A run computes only that branch, and needs none of the inputs
 * that only other branches use.
 *
 * An index that names no branch fails the run with %GGO_ERROR_OUT_OF_RANGE.
 *
 * Returns: (transfer full): the chosen branch
 */
GgoTensor *
ggo_tensor_select (GgoTensor *index, GgoTensor **branches, gsize n_branches, GError **error)
{
  g_autoptr (GPtrArray) operands = g_ptr_array_new ();

  g_ptr_array_add (operands, index);
  for (gsize i = 0; branches != NULL && i < n_branches; i++)
    g_ptr_array_add (operands, branches[i]);
  return ggo_tensor_apply (&gge_op_select, (GgoTensor **) operands->pdata, operands->len, NULL,
                           error);
}

/**
 * ggo_tensor_flatten:
 * @self: a tensor
 * @error: return location for an error
 *
 * Puts all elements on one axis, in row-major order.
 *
 * Returns: (transfer full): a tensor of rank 1
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_flatten (GgoTensor *self, GError **error)
{
  return ggo_tensor_reshape (self, (gint64[]){ -1 }, 1, error);
}
