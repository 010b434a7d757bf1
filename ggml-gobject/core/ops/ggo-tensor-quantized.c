#include "ggml-gobject/core/ops/ggo-tensor-quantized-private.h"

#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"
#include "ops/unpack-blocks.h"

GgoTensor *
ggo_tensor_quantize_linearly (GgoTensor *self, GgoTensor *scale, GgoTensor *zero, GError **error)
{
  GgoTensor *inputs[] = { self, scale, zero };

  return ggo_tensor_apply (&gge_op_quantize, inputs, G_N_ELEMENTS (inputs), NULL, error);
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
