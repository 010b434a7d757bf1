#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"

#include "ggml-gobject/core/ops/ggo-tensor-matmul-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/unpack-blocks.h"

/**
 * ggo_tensor_matmul:
 * @self: matrices of shape `[..., m, k]`, or a vector of `[k]`
 * @other: matrices of shape `[..., k, n]`, or a vector of `[k]`
 * @error: return location for an error
 *
 * Multiplies matrices, as NumPy's `matmul` does. The leading axes broadcast, and a vector's
 * missing axis is missing from the result too.
 *
 * Floats are summed in 32 bits, and integers wrap. Constant weights on the right are rearranged
 * once, in their own type, and all plans share that copy.
 *
 * For quantized weights `w` of shape `[n, k]`, multiply by the transpose of `w`. That takes the
 * 8-bit kernels, which round each run of 32 values of @self to 8 bits first; so does `w` times a
 * vector. Any other product with a quantized tensor decodes it piece by piece, and is slower.
 *
 * Returns: (transfer full): the products, of shape `[..., m, n]`
 */
GgoTensor *
ggo_tensor_matmul (GgoTensor *self, GgoTensor *other, GError **error)
{
  GgoTensor *inputs[] = { self, other };

  return ggo_tensor_apply (&gge_op_matmul, inputs, G_N_ELEMENTS (inputs), NULL, error);
}

/**
 * ggo_tensor_indexed_matmul:
 * @self: rows of floats, of shape `[..., k]`
 * @weights: matrices of shape `[count, n, k]`, of a float or quantized type
 * @indices: I32 or I64 numbers from 0 to `count - 1`, which broadcast with the leading axes of @self
 * @error: return location for an error
 *
 * Computes `row @ weights[index].T` for each row and its index, as a mixture of experts does. With
 * @self of `[tokens, 1, k]` and @indices of `[tokens, experts]`, each token goes through several.
 *
 * Constant weights are rearranged once, in their own type, and a run reads only the matrices that
 * it picks. Rows are rounded as by [method@GGML.Tensor.matmul]. An index out of range fails the run.
 *
 * Returns: (transfer full): the products, of shape `[..., n]`, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_tensor_indexed_matmul (GgoTensor *self, GgoTensor *weights, GgoTensor *indices, GError **error)
{
  GgoTensor *inputs[] = { self, weights, indices };

  return ggo_tensor_apply (&gge_op_indexed_matmul, inputs, G_N_ELEMENTS (inputs), NULL, error);
}

GgoTensor *
ggo_tensor_quantize_linearly (GgoTensor *self, GgoTensor *scale, GgoTensor *zero, GError **error)
{
  GgoTensor *inputs[] = { self, scale, zero };

  return ggo_tensor_apply (&gge_op_quantize, inputs, G_N_ELEMENTS (inputs), NULL, error);
}

GgoTensor *
ggo_tensor_dequantize_linearly (GgoTensor *self, GgoTensor *scale, GgoTensor *zero, GError **error)
{
  GgoTensor *inputs[] = { self, scale, zero };

  return ggo_tensor_apply (&gge_op_dequantize, inputs, G_N_ELEMENTS (inputs), NULL, error);
}

GgoTensor *
ggo_tensor_integer_matmul (GgoTensor *self,
                           GgoTensor *other,
                           GgoTensor *zero,
                           GgoTensor *other_zero,
                           GgoDataType type,
                           GError **error)
{
  GgoTensor *inputs[] = { self, other, zero, other_zero };
  GgeType params = (GgeType) type;

  return ggo_tensor_apply (&gge_op_integer_matmul, inputs, G_N_ELEMENTS (inputs), &params, error);
}

GgoTensor *
ggo_tensor_unpack_blocks (GgoTensor *self,
                          GgoTensor *scales,
                          GgoTensor *zeros,
                          int bits,
                          GgoDataType type,
                          GError **error)
{
  GgoTensor *inputs[] = { self, scales, zeros };
  GgeUnpackParams params = { bits, (GgeType) type };

  return ggo_tensor_apply (&gge_op_unpack_blocks, inputs, G_N_ELEMENTS (inputs), &params, error);
}
