#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#include "ggml-gobject/core/ops/ggo-tensor-elementwise-private.h"

/**
 * ggo_tensor_equal:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self equals @other. NaN equals nothing.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_equal (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_EQUAL, self, other, error);
}

/**
 * ggo_tensor_not_equal:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self differs from @other. NaN differs from everything.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_not_equal (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_NOT_EQUAL, self, other, error);
}

/**
 * ggo_tensor_less:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self is below @other.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_less (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LESS, self, other, error);
}

/**
 * ggo_tensor_less_equal:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self is at most @other.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_less_equal (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LESS_EQUAL, self, other, error);
}

/**
 * ggo_tensor_greater:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self is above @other.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_greater (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_GREATER, self, other, error);
}

/**
 * ggo_tensor_greater_equal:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where @self is at least @other.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_greater_equal (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_GREATER_EQUAL, self, other, error);
}

/**
 * ggo_tensor_isnan:
 * @self: a tensor
 * @error: return location for an error
 *
 * Tells which elements are NaN.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_isnan (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ISNAN, self, error);
}

/**
 * ggo_tensor_isinf:
 * @self: a tensor
 * @error: return location for an error
 *
 * Tells which elements are infinite, of either sign.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_isinf (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ISINF, self, error);
}

/**
 * ggo_tensor_logical_not:
 * @self: a tensor
 * @error: return location for an error
 *
 * Tells which elements are zero or false.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_logical_not (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_LOGICAL_NOT, self, error);
}

/**
 * ggo_tensor_logical_and:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where both elements are true, as anything but zero is.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_logical_and (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LOGICAL_AND, self, other, error);
}

/**
 * ggo_tensor_logical_or:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where at least one element is true, as anything but zero is.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_logical_or (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LOGICAL_OR, self, other, error);
}

/**
 * ggo_tensor_logical_xor:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Tells where exactly one element is true, as anything but zero is.
 *
 * Returns: (transfer full): a boolean tensor
 */
GgoTensor *
ggo_tensor_logical_xor (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LOGICAL_XOR, self, other, error);
}

/**
 * ggo_tensor_bitwise_not:
 * @self: a tensor
 * @error: return location for an error
 *
 * Inverts the bits of integers, or negates booleans.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_bitwise_not (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_BITWISE_NOT, self, error);
}

/**
 * ggo_tensor_bitwise_and:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Keeps the bits that both integers or booleans have.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_bitwise_and (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_BITWISE_AND, self, other, error);
}

/**
 * ggo_tensor_bitwise_or:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Keeps the bits that either integer or boolean has.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_bitwise_or (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_BITWISE_OR, self, other, error);
}

/**
 * ggo_tensor_bitwise_xor:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Keeps the bits in which two integers or booleans differ.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_bitwise_xor (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_BITWISE_XOR, self, other, error);
}

/**
 * ggo_tensor_left_shift:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Shifts integers left by @other bits. A count that is negative, or not below the width of the
 * type, gives 0.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_left_shift (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_LEFT_SHIFT, self, other, error);
}

/**
 * ggo_tensor_right_shift:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Shifts integers right by @other bits, keeping the sign. A count that is negative, or not below
 * the width of the type, shifts all bits out.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_right_shift (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_RIGHT_SHIFT, self, other, error);
}

/**
 * ggo_tensor_where:
 * @self: the boolean condition
 * @if_true: the elements for where @self is true
 * @if_false: the elements for where it is false
 * @error: return location for an error
 *
 * Chooses element by element. The three tensors broadcast together.
 *
 * Both sides are computed; [ctor@GGML.Tensor.select] computes only one.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_where (GgoTensor *self, GgoTensor *if_true, GgoTensor *if_false, GError **error)
{
  return ggo_tensor_apply (&gge_op_where, (GgoTensor *[]){ self, if_true, if_false }, 3, NULL,
                           error);
}
