#include "ggml-gobject/core/ops/ggo-tensor-math.h"

#include "ggml-gobject/core/ops/ggo-tensor-elementwise-private.h"

/**
 * ggo_tensor_sqrt:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the square root of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_sqrt (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SQRT, self, error);
}

/**
 * ggo_tensor_rsqrt:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes `1 / sqrt (x)` of each element, at full precision.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_rsqrt (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_RSQRT, self, error);
}

/**
 * ggo_tensor_reciprocal:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes `1 / x` of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_reciprocal (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_RECIPROCAL, self, error);
}

/**
 * ggo_tensor_exp:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Raises e to the power of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_exp (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_EXP, self, error);
}

/**
 * ggo_tensor_log:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the natural logarithm of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_log (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_LOG, self, error);
}

/**
 * ggo_tensor_sin:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the sine of each element, an angle in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_sin (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SIN, self, error);
}

/**
 * ggo_tensor_cos:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the cosine of each element, an angle in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_cos (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_COS, self, error);
}

/**
 * ggo_tensor_tan:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the tangent of each element, an angle in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_tan (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_TAN, self, error);
}

/**
 * ggo_tensor_arcsin:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse sine of each element, in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arcsin (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCSIN, self, error);
}

/**
 * ggo_tensor_arccos:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse cosine of each element, in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arccos (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCCOS, self, error);
}

/**
 * ggo_tensor_arctan:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse tangent of each element, in radians.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arctan (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCTAN, self, error);
}

/**
 * ggo_tensor_sinh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the hyperbolic sine of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_sinh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SINH, self, error);
}

/**
 * ggo_tensor_cosh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the hyperbolic cosine of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_cosh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_COSH, self, error);
}

/**
 * ggo_tensor_tanh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the hyperbolic tangent of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_tanh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_TANH, self, error);
}

/**
 * ggo_tensor_arcsinh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse hyperbolic sine of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arcsinh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCSINH, self, error);
}

/**
 * ggo_tensor_arccosh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse hyperbolic cosine of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arccosh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCCOSH, self, error);
}

/**
 * ggo_tensor_arctanh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the inverse hyperbolic tangent of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_arctanh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ARCTANH, self, error);
}

/**
 * ggo_tensor_erf:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Takes the Gauss error function of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_erf (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_ERF, self, error);
}

/**
 * ggo_tensor_relu:
 * @self: a tensor
 * @error: return location for an error
 *
 * Replaces each negative element with 0.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_relu (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_RELU, self, error);
}

/**
 * ggo_tensor_sigmoid:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes `1 / (1 + exp (-x))` of each element.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_sigmoid (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SIGMOID, self, error);
}

/**
 * ggo_tensor_softplus:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes `log (1 + exp (x))` of each element, without overflow.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_softplus (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SOFTPLUS, self, error);
}

/**
 * ggo_tensor_silu:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes `x * sigmoid (x)` of each element, which is also known as swish.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_silu (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_SILU, self, error);
}

/**
 * ggo_tensor_gelu:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes GELU in its exact form, `x * (1 + erf (x / sqrt (2))) / 2`, as BERT uses it.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_gelu (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_GELU, self, error);
}

/**
 * ggo_tensor_gelu_tanh:
 * @self: a tensor of a floating-point or quantized type
 * @error: return location for an error
 *
 * Computes GELU in the approximation that GPT-2 uses: `x * (1 + tanh (sqrt (2 / π) * (x + 0.044715
 * * x³))) / 2`.
 *
 * Returns: (transfer full): the result
 */
GgoTensor *
ggo_tensor_gelu_tanh (GgoTensor *self, GError **error)
{
  return ggo_tensor_apply_unary (GGE_FN_GELU_TANH, self, error);
}
