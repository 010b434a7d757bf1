/* ONNX's linear quantization, with one scale for the tensor or for each index of an axis, and
 * the product of quantized operands. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

/* So many products of two bytes add up to less than 2^24, which F32 holds exactly. */
#define EXACT_DEPTH 256
#define MAX_SLABS 256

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

/* The cast saturates. */
static GgoTensor *
quantize_with (GgoOnnxCall *call, GgoTensor *scale, GgoTensor *zero, GgoDataType type)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
  GgoTensor *steps = BUILD (round, BUILD (divide, x, scale));

  return BUILD (cast, zero != NULL ? BUILD (add, steps, zero) : steps, type);
}

static GgoTensor *
quantize (GgoOnnxCall *call)
{
  gboolean has_zero = INPUT (2) != NULL;
  GgoDataType type = has_zero ? ggo_tensor_get_data_type (INPUT (2)) : GGO_DATA_TYPE_U8;

  return quantize_with (call, get_parameter (call, 1), has_zero ? get_parameter (call, 2) : NULL,
                        ggo_onnx_type (call, "output_dtype", type));
}

static GgoTensor *
dequantize (GgoOnnxCall *call)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);

  if (INPUT (2) != NULL)
    x = BUILD (subtract, x, get_parameter (call, 2));
  return ggo_onnx_cast (call, BUILD (multiply, x, get_parameter (call, 1)),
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
  return quantize_with (call, scale, zero, GGO_DATA_TYPE_U8);
}

/* An operand of MatMulInteger less its zero point. A vector of those goes with the rows of the
 * first operand, and with the columns of the second. */
static GgoTensor *
center_operand (GgoOnnxCall *call, guint index)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (index), GGO_DATA_TYPE_F32);
  GgoTensor *zero = INPUT (index + 2);

  if (zero == NULL)
    return x;

  if (ggo_tensor_get_n_elements (zero) == 1)
    zero = BUILD (reshape, zero, NULL, 0);
  else if (index == 0 && ggo_tensor_get_rank (zero) == 1)
    zero = BUILD (expand_dims, zero, 1);
  return BUILD (subtract, x, ggo_onnx_cast (call, zero, GGO_DATA_TYPE_F32));
}

/* F16 holds each difference of two bytes. */
static GgoTensor *
get_centered_weight (GgoOnnxCall *call)
{
  GgoOnnxValue *const *inputs = call->step->inputs;
  GgoTensor *weight = center_operand (call, 1);

  if (!inputs[1]->fixed || (INPUT (3) != NULL && !inputs[3]->fixed))
    return weight;
  return ggo_onnx_keep (call, 0, BUILD (cast, weight, GGO_DATA_TYPE_F16));
}

/* The kernels for floats are far faster than those for integers, and exact slab by slab. */
static GgoTensor *
multiply_integers (GgoOnnxCall *call)
{
  GgoTensor *a = center_operand (call, 0), *b = get_centered_weight (call), *sum = NULL;
  int axis = MAX (ggo_tensor_get_rank (b) - 2, 0);
  gint64 depth = ggo_onnx_shape (b).dims[axis];
  GgoTensor *whole = BUILD (matmul, a, b);

  if (depth <= EXACT_DEPTH || call->builder->error != NULL)
    return BUILD (cast, whole, GGO_DATA_TYPE_I32);
  if (depth > (gint64) MAX_SLABS * EXACT_DEPTH)
    return BUILD (matmul, BUILD (cast, a, GGO_DATA_TYPE_I32), BUILD (cast, b, GGO_DATA_TYPE_I32));

  for (gint64 start = 0; start < depth; start += EXACT_DEPTH)
    {
      GgoTensor *part = BUILD (matmul, BUILD (slice, a, -1, start, start + EXACT_DEPTH, 1),
                               BUILD (slice, b, axis, start, start + EXACT_DEPTH, 1));

      part = BUILD (cast, part, GGO_DATA_TYPE_I32);
      sum = sum != NULL ? BUILD (add, sum, part) : part;
    }
  return sum;
}

const GgoOnnxOperator ggo_onnx_quantizing_operators[] = {
  { "DequantizeLinear", dequantize, 2, 3, .attributes = "axis:i block_size=0 output_dtype:T" },
  { "DynamicQuantizeLinear", quantize_dynamically, 1, 1, .extra_outputs = 2 },
  { "MatMulInteger", multiply_integers, 2, 4, .since = 10 },
  /* Saturation can be turned off only for the 8-bit floats, which are refused. */
  { "QuantizeLinear", quantize, 2, 3,
    .attributes = "axis:i block_size=0 output_dtype:T precision=0|1 saturate:i" },
  { NULL },
};
