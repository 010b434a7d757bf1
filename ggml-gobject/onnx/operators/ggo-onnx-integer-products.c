/* Products of bytes: MatMulInteger, QLinearMatMul, and MatMul or Gemm of operands that have just been
 * dequantized. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

/* So many products of two differences of bytes cannot overflow 32 bits. */
#define SAFE_DEPTH (G_MAXINT32 / (G_MAXUINT8 * G_MAXUINT8))

typedef struct
{
  GgoTensor *bytes;
  GgoTensor *scale; /* NULL for MatMulInteger */
  GgoTensor *zero;  /* or NULL */
} Operand;

/* A vector becomes one row of the first operand, or one column of the second. */
static GgoTensor *
as_matrix (GgoOnnxCall *call, GgoTensor *bytes, int side)
{
  return ggo_tensor_get_rank (bytes) == 1 ? BUILD (expand_dims, bytes, side) : bytes;
}

/* Takes from @product the axes that as_matrix() gave to @a and @b. */
static GgoTensor *
drop_vector_axes (GgoOnnxCall *call, GgoTensor *product, GgoTensor *a, GgoTensor *b)
{
  if (ggo_tensor_get_rank (a) == 1)
    product = BUILD (squeeze, product, -2);
  return ggo_tensor_get_rank (b) == 1 ? BUILD (squeeze, product, -1) : product;
}

/* Shapes a scale or zero point of operand @side to broadcast over it. A vector goes with the rows
 * of the first operand, and with the columns of the second. */
static GgoTensor *
align_parameter (GgoOnnxCall *call, const Operand *operands, guint side, GgoTensor *values)
{
  GgoOnnxShape lines = ggo_onnx_shape (operands[side].bytes);

  if (ggo_tensor_get_n_elements (values) == 1)
    return BUILD (reshape, values, NULL, 0);
  if (lines.rank == 0)
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The operands of a product cannot be scalars"));

  if (side == 0 && ggo_tensor_get_rank (values) == 1)
    values = BUILD (expand_dims, values, 1);
  lines.dims[lines.rank - 1 - (int) side] = 1;
  BUILD (broadcast_to, values, lines.dims, lines.rank); /* fails unless they fit */
  return values;
}

static GgoTensor *
widen (GgoOnnxCall *call, GgoTensor *bytes)
{
  return BUILD (cast, bytes, GGO_DATA_TYPE_I64);
}

/* The sums along @axis of an operand less @zero. */
static GgoTensor *
sum_lines (GgoOnnxCall *call, GgoTensor *bytes, GgoTensor *zero, int axis)
{
  return BUILD (sum, BUILD (subtract, widen (call, bytes), widen (call, zero)), &axis, 1, TRUE);
}

/* The product without its scales, as I32 or F32. */
static GgoTensor *
multiply (GgoOnnxCall *call, const Operand *operands, GgoDataType type)
{
  GgoTensor *a = operands[0].bytes, *b = operands[1].bytes;
  GgoTensor *noughts[2], *zeros[2], *sums;

  for (guint side = 0; side < 2; side++)
    {
      GgoTensor *zero = operands[side].zero;

      noughts[side] = SCALAR (operands[side].bytes, 0);
      zeros[side] = zero != NULL ? align_parameter (call, operands, side, zero) : noughts[side];
    }
  if (ggo_tensor_get_rank (zeros[0]) == 0 && ggo_tensor_get_rank (zeros[1]) <= 1)
    return BUILD (integer_matmul, a, b, zeros[0], zeros[1], type);

  /* Zero points that differ by row or by batch are taken out afterwards. */
  sums = widen (call, BUILD (integer_matmul, a, b, noughts[0], noughts[1], GGO_DATA_TYPE_I32));
  sums = BUILD (subtract, sums,
                BUILD (multiply, widen (call, zeros[0]), sum_lines (call, b, noughts[1], -2)));
  sums = BUILD (subtract, sums,
                BUILD (multiply, widen (call, zeros[1]), sum_lines (call, a, zeros[0], -1)));
  return ggo_onnx_cast (call, BUILD (cast, sums, GGO_DATA_TYPE_I32), type);
}

static GgoTensor *
multiply_scales (GgoOnnxCall *call, const Operand *operands)
{
  GgoTensor *scales[2];

  for (guint side = 0; side < 2; side++)
    scales[side] = align_parameter (call, operands, side,
                                    ggo_onnx_cast (call, operands[side].scale, GGO_DATA_TYPE_F32));
  return BUILD (multiply, scales[0], scales[1]);
}

GgoTensor *
ggo_onnx_multiply_integers (GgoOnnxCall *call, const GgoOnnxStep *step, GgoDataType type)
{
  GgoTensor *a = ggo_onnx_step_get_input (step, 0), *b = ggo_onnx_step_get_input (step, 1);
  const Operand operands[] = {
    { as_matrix (call, a, 0), .zero = ggo_onnx_step_get_input (step, 2) },
    { as_matrix (call, b, 1), .zero = ggo_onnx_step_get_input (step, 3) },
  };

  return drop_vector_axes (call, multiply (call, operands, type), a, b);
}

static GgoTensor *
multiply_integers (GgoOnnxCall *call)
{
  return ggo_onnx_multiply_integers (call, call->step, GGO_DATA_TYPE_I32);
}

static GgoTensor *
multiply_and_quantize (GgoOnnxCall *call)
{
  const Operand operands[] = { { as_matrix (call, INPUT (0), 0), INPUT (1), INPUT (2) },
                               { as_matrix (call, INPUT (3), 1), INPUT (4), INPUT (5) } };
  GgoTensor *scale = ggo_onnx_cast (call, BUILD (reshape, INPUT (6), NULL, 0), GGO_DATA_TYPE_F32);
  GgoTensor *zero = ggo_onnx_cast (call, BUILD (reshape, INPUT (7), NULL, 0), GGO_DATA_TYPE_F32);
  GgoTensor *factor = BUILD (divide, multiply_scales (call, operands), scale);
  GgoTensor *steps = BUILD (multiply, multiply (call, operands, GGO_DATA_TYPE_F32), factor);

  return ggo_onnx_quantize (call, drop_vector_axes (call, steps, INPUT (0), INPUT (3)),
                            SCALAR (scale, 1), zero, ggo_tensor_get_data_type (INPUT (7)));
}

static gboolean
is_made_by (const GgoOnnxValue *value, const char *name)
{
  return value->producer != NULL && g_str_equal (value->producer->op->name, name);
}

/* Whether the parameters of a DequantizeLinear are single, or go with the indices of @axis. */
static gboolean
has_parameters_along (const GgoOnnxStep *step, int axis)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (step->node, "axis");
  GgoOnnxShape shape = ggo_onnx_shape (step->inputs[0]->tensor);
  gint64 given = attribute != NULL ? attribute->integer : 1;

  for (guint i = 1; i < 3; i++)
    {
      GgoTensor *values = ggo_onnx_step_get_input (step, i);

      if (values != NULL && ggo_tensor_get_n_elements (values) != 1 &&
          (axis < 0 || (given != axis && given != axis - shape.rank) ||
           ggo_tensor_get_rank (values) != 1 ||
           ggo_tensor_get_n_elements (values) != shape.dims[axis]))
        return FALSE;
    }
  return TRUE;
}

/* The DequantizeLinear of bytes behind input @side, if its parameters can come out of the sums.
 * Toggles @transposed for a Transpose between. */
static GgoOnnxStep *
find_dequantizing (GgoOnnxCall *call, guint side, gboolean *transposed)
{
  const GgoOnnxValue *value = call->step->inputs[side];
  int rank = ggo_tensor_get_rank (value->tensor);
  GgoOnnxStep *step;
  GgoTensor *zero;
  GgoDataType type;

  if (rank == 2 && is_made_by (value, "Transpose"))
    {
      const GgoOnnxAttribute *order = ggo_onnx_find_attribute (value->producer->node, "perm");

      if (order != NULL &&
          (order->integers->len != 2 || g_array_index (order->integers, gint64, 0) != 1))
        return NULL;
      *transposed = !*transposed;
      value = value->producer->inputs[0];
    }
  if (rank < 2 || !is_made_by (value, "DequantizeLinear") ||
      ggo_tensor_get_data_type (value->tensor) != GGO_DATA_TYPE_F32)
    return NULL;

  step = value->producer;
  type = ggo_tensor_get_data_type (step->inputs[0]->tensor);
  zero = ggo_onnx_step_get_input (step, 2);
  return ggo_onnx_type_is_byte (type) &&
                 (zero == NULL || ggo_tensor_get_data_type (zero) == type) &&
                 has_parameters_along (step, side == 0 ? -1 : rank - 1 - *transposed)
             ? step
             : NULL;
}

GgoTensor *
ggo_onnx_multiply_dequantized (GgoOnnxCall *call, gboolean transpose_a, gboolean transpose_b)
{
  gboolean transposed[] = { transpose_a, transpose_b };
  GgoOnnxStep *steps[] = { find_dequantizing (call, 0, &transposed[0]),
                           find_dequantizing (call, 1, &transposed[1]) };
  GgoOnnxShape a = ggo_onnx_shape (INPUT (0));
  Operand operands[2];

  if (call->step->fixed || steps[0] == NULL || steps[1] == NULL ||
      a.dims[a.rank - 1 - transpose_a] > SAFE_DEPTH)
    return NULL;

  for (guint side = 0; side < 2; side++)
    {
      GgoTensor *bytes;

      ggo_onnx_store_weights (call, steps[side], 0);
      bytes = ggo_onnx_step_get_input (steps[side], 0);
      operands[side] = (Operand){ transposed[side] ? BUILD (swapaxes, bytes, -2, -1) : bytes,
                                  ggo_onnx_step_get_input (steps[side], 1),
                                  ggo_onnx_step_get_input (steps[side], 2) };
    }
  return BUILD (multiply, multiply (call, operands, GGO_DATA_TYPE_F32),
                multiply_scales (call, operands));
}

const GgoOnnxOperator ggo_onnx_integer_product_operators[] = {
  { "MatMulInteger", multiply_integers, 2, 4, .since = 10 },
  { "QLinearMatMul", multiply_and_quantize, 8, 8, .since = 10 },
  { NULL },
};
