#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-elementwise-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"

#include <math.h>

static GgoTensor *
apply_rounded (GgeFn fn, GgoTensor *x, double value, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GgoTensor) scalar = ggo_tensor_scalar_like (x, value, &failure);
  g_autoptr (GgoTensor) reals = NULL;
  const char *name = gge_ops_elementwise[fn].name;

  if (scalar != NULL)
    return ggo_tensor_apply_binary (fn, x, scalar, error);

  if (!g_error_matches (failure, GGO_ERROR, GGO_ERROR_TYPE) ||
      ggo_data_type_is_real (ggo_tensor_get_data_type (x)))
    g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", name);
  else if (fn == GGE_FN_DIVIDE) /* which is done in F32 anyway */
    reals = ggo_tensor_cast (x, GGO_DATA_TYPE_F32, error);
  else
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_TYPE,
        _ ("%s: %s. A number takes the type of the tensor that it meets, so cast the tensor first"),
        name, failure->message);
  return reals != NULL ? apply_rounded (fn, reals, value, error) : NULL;
}

/* PyTorch scales a narrow float by an F32 number, and rounds any other number to the narrow type
 * first. So do we, unless the number would become zero or infinite. */
static gboolean
needs_f32 (GgeFn fn, GgoTensor *x, double value)
{
  GgoDataType type = GGO_IS_TENSOR (x) ? ggo_tensor_get_data_type (x) : GGO_DATA_TYPE_INVALID;
  g_autoptr (GgoTensor) rounded = NULL;

  if (type != GGO_DATA_TYPE_F16 && type != GGO_DATA_TYPE_BF16)
    return FALSE;
  if (fn == GGE_FN_MULTIPLY || fn == GGE_FN_DIVIDE)
    return TRUE;

  rounded = ggo_tensor_new_scalar (type, value, NULL);
  return rounded == NULL;
}

static GgoTensor *
apply_with_scalar (GgeFn fn, GgoTensor *x, double value, GError **error)
{
  g_autoptr (GgoTensor) scalar = NULL;

  if (!needs_f32 (fn, x, value))
    return apply_rounded (fn, x, value, error);

  scalar = ggo_tensor_new_scalar (GGO_DATA_TYPE_F32, value, error);
  if (scalar == NULL)
    {
      g_prefix_error (error, "%s: ", gge_ops_elementwise[fn].name);
      return NULL;
    }
  return ggo_tensor_apply (&gge_ops_narrowing[fn], (GgoTensor *[]){ x, scalar }, 2, NULL, error);
}

/**
 * ggo_tensor_negative:
 * @self: a tensor
 * @error: return location for an error
 *
 * Negates each element. Integers wrap around.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_negative (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_NEGATIVE, self, error);
}

/**
 * ggo_tensor_abs:
 * @self: a tensor
 * @error: return location for an error
 *
 * Takes the absolute value of each element. The lowest value of a signed integer type stays as it
 * is.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_abs (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ABS, self, error);
}

/**
 * ggo_tensor_sign:
 * @self: a tensor
 * @error: return location for an error
 *
 * Gives -1, 0 or 1 by the sign of each element, and NaN for NaN.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_sign (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SIGN, self, error);
}

/**
 * ggo_tensor_square:
 * @self: a tensor
 * @error: return location for an error
 *
 * Multiplies each element by itself.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_square (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SQUARE, self, error);
}

/**
 * ggo_tensor_floor:
 * @self: a tensor
 * @error: return location for an error
 *
 * Rounds each element down to a whole number, keeping the type.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_floor (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_FLOOR, self, error);
}

/**
 * ggo_tensor_ceil:
 * @self: a tensor
 * @error: return location for an error
 *
 * Rounds each element up to a whole number, keeping the type.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_ceil (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_CEIL, self, error);
}

/**
 * ggo_tensor_round:
 * @self: a tensor
 * @error: return location for an error
 *
 * Rounds each element to the nearest whole number, and halves to the even one, keeping the type.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_round (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ROUND, self, error);
}

/**
 * ggo_tensor_add:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Adds @other to @self. Integers wrap around, and booleans combine with “or”.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_add (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_ADD, self, other, error);
}

/**
 * ggo_tensor_subtract:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Subtracts @other from @self. Integers wrap around.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_subtract (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_SUBTRACT, self, other, error);
}

/**
 * ggo_tensor_multiply:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Multiplies element by element. Integers wrap around, and booleans combine with “and”.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_multiply (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_MULTIPLY, self, other, error);
}

/**
 * ggo_tensor_divide:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Divides @self by @other. Integers and booleans give F32; [method@GGML.Tensor.floor_divide] keeps
 * the type.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_divide (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_DIVIDE, self, other, error);
}

/**
 * ggo_tensor_floor_divide:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Divides and rounds down, as Python's `//` does. An integer divided by zero gives 0.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_floor_divide (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_FLOOR_DIVIDE, self, other, error);
}

/**
 * ggo_tensor_remainder:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Gives what [method@GGML.Tensor.floor_divide] leaves over, which has the sign of @other. For
 * integers, a divisor of zero gives 0.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_remainder (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_REMAINDER, self, other, error);
}

/**
 * ggo_tensor_fmod:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Gives the remainder that has the sign of @self, as C does. For integers, a divisor of zero gives
 * 0.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_fmod (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_FMOD, self, other, error);
}

/**
 * ggo_tensor_power:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Raises @self to the power of @other. Integers wrap around, and the fraction that a negative
 * exponent gives is truncated.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_power (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_POWER, self, other, error);
}

/**
 * ggo_tensor_maximum:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Picks the larger of each pair of elements, or NaN if either is.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_maximum (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_MAXIMUM, self, other, error);
}

/**
 * ggo_tensor_minimum:
 * @self: a tensor
 * @other: a tensor that broadcasts with @self
 * @error: return location for an error
 *
 * Picks the smaller of each pair of elements, or NaN if either is.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_minimum (GgoTensor *self, GgoTensor *other, GError **error)
{
  return ggo_tensor_apply_binary (GGE_FN_MINIMUM, self, other, error);
}

/**
 * ggo_tensor_add_scalar:
 * @self: a tensor
 * @value: a number that F32 can hold if @self has a float type, and else the type of @self
 * @error: return location for an error
 *
 * Adds @value to each element. See [method@GGML.Tensor.add].
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_add_scalar (GgoTensor *self, double value, GError **error)
{
  return apply_with_scalar (GGE_FN_ADD, self, value, error);
}

/**
 * ggo_tensor_subtract_scalar:
 * @self: a tensor
 * @value: a number that F32 can hold if @self has a float type, and else the type of @self
 * @error: return location for an error
 *
 * Subtracts @value from each element. See [method@GGML.Tensor.subtract].
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_subtract_scalar (GgoTensor *self, double value, GError **error)
{
  return apply_with_scalar (GGE_FN_SUBTRACT, self, value, error);
}

/**
 * ggo_tensor_multiply_scalar:
 * @self: a tensor
 * @value: a number that F32 can hold if @self has a float type, and else the type of @self
 * @error: return location for an error
 *
 * Multiplies each element by @value. See [method@GGML.Tensor.multiply].
 *
 * For F16 and BF16, only the product is rounded to that type, and not @value.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_multiply_scalar (GgoTensor *self, double value, GError **error)
{
  return apply_with_scalar (GGE_FN_MULTIPLY, self, value, error);
}

/**
 * ggo_tensor_divide_scalar:
 * @self: a tensor
 * @value: a number that F32 can hold
 * @error: return location for an error
 *
 * Divides each element by @value. See [method@GGML.Tensor.divide].
 *
 * For F16 and BF16, only the quotient is rounded to that type, and not @value.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_divide_scalar (GgoTensor *self, double value, GError **error)
{
  return apply_with_scalar (GGE_FN_DIVIDE, self, value, error);
}

/**
 * ggo_tensor_power_scalar:
 * @self: a tensor
 * @value: a number that F32 can hold if @self has a float type, and else the type of @self
 * @error: return location for an error
 *
 * Raises each element to the power of @value. See [method@GGML.Tensor.power].
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_power_scalar (GgoTensor *self, double value, GError **error)
{
  return apply_with_scalar (GGE_FN_POWER, self, value, error);
}

/**
 * ggo_tensor_clip:
 * @self: a tensor
 * @min: the lowest value to keep, or minus infinity
 * @max: the highest value to keep, or infinity
 * @error: return location for an error
 *
 * Limits each element to a range. NaN stays NaN, and @max wins if it is below @min.
 *
 * The type of @self must be able to hold each finite bound.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_clip (GgoTensor *self, double min, double max, GError **error)
{
  g_autoptr (GgoTensor) raised = NULL;

  /* An integer type cannot hold an open end, so that side is left out. */
  if (min == -INFINITY && max == INFINITY)
    return ggo_tensor_maximum (self, self, error);
  if (min == -INFINITY)
    return apply_rounded (GGE_FN_MINIMUM, self, max, error);

  raised = apply_rounded (GGE_FN_MAXIMUM, self, min, error);
  if (raised == NULL || max == INFINITY)
    return g_steal_pointer (&raised);
  return apply_rounded (GGE_FN_MINIMUM, raised, max, error);
}
