/* ONNX's linear quantization, with one scale for the tensor or for each index of an axis. */
#include "ggml-gobject/core/ops/ggo-tensor-matmul-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

/* A scale or zero point, as F32 that broadcasts over the first input. */
static GgoTensor *
get_parameter (GgoOnnxCall *call, guint index)
{
  GgoTensor *values = ggo_onnx_cast (call, INPUT (index), GGO_DATA_TYPE_F32);

  if (ggo_tensor_get_n_elements (values) == 1)
    return BUILD (reshape, values, NULL, 0);
  return ggo_onnx_align (call, values, ggo_onnx_main_axis (call, 1),
                         ggo_tensor_get_rank (INPUT (0)));
}

/* Whether one operation takes these parameters, and values of @type. */
static gboolean
are_for_bytes (GgoTensor *scale, GgoTensor *zero, GgoDataType type)
{
  return ggo_onnx_type_is_byte (type) && ggo_tensor_get_rank (scale) == 0 &&
         ggo_tensor_get_rank (zero) == 0;
}

GgoTensor *
ggo_onnx_quantize (GgoOnnxCall *call,
                   GgoTensor *x,
                   GgoTensor *scale,
                   GgoTensor *zero,
                   GgoDataType type)
{
  x = ggo_onnx_cast (call, x, GGO_DATA_TYPE_F32);
  if (are_for_bytes (scale, zero, type))
    return BUILD (quantize_linearly, x, scale, ggo_onnx_cast (call, zero, type));

  /* The cast saturates. */
  return BUILD (cast, BUILD (add, BUILD (round, BUILD (divide, x, scale)), zero), type);
}

static GgoTensor *
quantize (GgoOnnxCall *call)
{
  GgoTensor *scale = get_parameter (call, 1);
  gboolean has_zero = INPUT (2) != NULL;
  GgoDataType type = has_zero ? ggo_tensor_get_data_type (INPUT (2)) : GGO_DATA_TYPE_U8;

  return ggo_onnx_quantize (call, INPUT (0), scale,
                            has_zero ? get_parameter (call, 2) : SCALAR (scale, 0),
                            ggo_onnx_type (call, "output_dtype", type));
}

static GgoTensor *
dequantize (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0), *scale = get_parameter (call, 1);
  GgoTensor *zero = INPUT (2) != NULL ? get_parameter (call, 2) : SCALAR (scale, 0);

  if (are_for_bytes (scale, zero, ggo_tensor_get_data_type (x)))
    x = BUILD (dequantize_linearly, x, scale, ggo_onnx_cast_like (call, zero, x));
  else
    x = BUILD (multiply, BUILD (subtract, ggo_onnx_cast (call, x, GGO_DATA_TYPE_F32), zero), scale);
  return ggo_onnx_cast (call, x,
                        ggo_onnx_type (call, "output_dtype", ggo_tensor_get_data_type (INPUT (1))));
}

static GgoTensor *
quantize_dynamically (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0), *nought = SCALAR (x, 0);
  GgoTensor *low = BUILD (minimum, BUILD (min, x, NULL, 0, FALSE), nought);
  GgoTensor *span = BUILD (subtract, BUILD (relu, BUILD (max, x, NULL, 0, FALSE)), low);
  GgoTensor *scale = BUILD (where, BUILD (equal, span, nought), SCALAR (x, 1),
                            BUILD (divide_scalar, span, G_MAXUINT8));
  GgoTensor *zero = BUILD (round, BUILD (divide, BUILD (negative, low), scale));

  ggo_onnx_set_output (call, 1, scale);
  ggo_onnx_set_output (call, 2, BUILD (cast, zero, GGO_DATA_TYPE_U8));
  return ggo_onnx_quantize (call, x, ggo_onnx_cast (call, scale, GGO_DATA_TYPE_F32), zero,
                            GGO_DATA_TYPE_U8);
}

const GgoOnnxOperator ggo_onnx_quantizing_operators[] = {
  { "DequantizeLinear", dequantize, 2, 3, .attributes = "axis:i block_size=0 output_dtype:T" },
  { "DynamicQuantizeLinear", quantize_dynamically, 1, 1, .extra_outputs = 2 },
  /* Saturation can be turned off only for the 8-bit floats, which are refused. */
  { "QuantizeLinear", quantize, 2, 3,
    .attributes = "axis:i block_size=0 output_dtype:T precision=0|1 saturate:i" },
  { NULL },
};
