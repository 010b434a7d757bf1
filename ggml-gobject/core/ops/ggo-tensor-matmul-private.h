/* Products of linearly quantized tensors, as ONNX has them, and what makes their operands. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* round (@self / @scale) + @zero, saturated to the type of @zero, which is U8 or I8. Both are
 * scalars. */
GgoTensor *
ggo_tensor_quantize_linearly (GgoTensor *self, GgoTensor *scale, GgoTensor *zero, GError **error);

/* The way back, to F32. */
GgoTensor *
ggo_tensor_dequantize_linearly (GgoTensor *self, GgoTensor *scale, GgoTensor *zero, GError **error);

/* (@self - @zero) @ (@other - @other_zero) for U8 or I8 operands, with exact sums that wrap at 32
 * bits, as I32 or F32. A zero point has the type of its operand, and is a scalar; @other may have a
 * vector with one for each column. */
GgoTensor *ggo_tensor_integer_matmul (GgoTensor *self,
                                      GgoTensor *other,
                                      GgoTensor *zero,
                                      GgoTensor *other_zero,
                                      GgoDataType type,
                                      GError **error);

/* Rows of @scales * (codes - @zeros), from U8 [rows, blocks, bytes] with codes of @bits. The other
 * two are [rows, blocks]. The engine's GgeUnpackParams says what @type may be. */
GgoTensor *ggo_tensor_unpack_blocks (GgoTensor *self,
                                     GgoTensor *scales,
                                     GgoTensor *zeros,
                                     int bits,
                                     GgoDataType type,
                                     GError **error);
