/* ONNX's matrix products, softmaxes, and norms over the last axes. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

static GgoTensor *
orient (GgoOnnxCall *call, GgoTensor *x, gboolean transpose)
{
  return transpose && ggo_tensor_get_rank (x) > 1 ? BUILD (swapaxes, x, -2, -1) : x;
}

/* Only Gemm has the attributes. */
static GgoTensor *
matmul (GgoOnnxCall *call)
{
  gboolean transpose_a = ggo_onnx_int (call, "transA", 0) != 0;
  gboolean transpose_b = ggo_onnx_int (call, "transB", 0) != 0;
  GgoTensor *product = ggo_onnx_multiply_dequantized (call, transpose_a, transpose_b);

  if (product != NULL)
    return product;

  ggo_onnx_store_weights (call, call->step, 0);
  return BUILD (matmul, orient (call, INPUT (0), transpose_a),
                orient (call, INPUT (1), transpose_b));
}

static GgoTensor *
scale (GgoOnnxCall *call, GgoTensor *x, const char *attribute)
{
  double factor = ggo_onnx_real (call, attribute, 1);

  return factor != 1 ? BUILD (multiply_scalar, x, factor) : x;
}

static GgoTensor *
gemm (GgoOnnxCall *call)
{
  GgoTensor *y = scale (call, matmul (call), "alpha");

  if (INPUT (2) == NULL || ggo_onnx_real (call, "beta", 1) == 0)
    return y;
  return BUILD (add, y, scale (call, INPUT (2), "beta"));
}

static gboolean
is_fraction (const GgoOnnxNode *node, const char *name)
{
  const GgoOnnxAttribute *factor = ggo_onnx_find_attribute (node, name);

  return factor != NULL && factor->real != floor (factor->real);
}

static const char *
find_unsupported_gemm (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  gboolean adds = node->inputs->len > 2 && *(const char *) node->inputs->pdata[2] != '\0';

  if (!is_fraction (node, "alpha") && !(adds && is_fraction (node, "beta")))
    return NULL;

  for (guint i = 0; i < 3; i++)
    {
      GgoDataType type = ggo_onnx_find_port (node, i, facts).type;

      if (type != GGO_DATA_TYPE_INVALID && !ggo_onnx_type_is_real (type))
        return _ ("of integers with a fractional factor");
    }
  return NULL;
}

/* Before opset 13, the softmaxes take all axes from theirs on as one. */
static GgoTensor *
get_rows (GgoOnnxCall *call, int *axis)
{
  int first = ggo_onnx_main_axis (call, call->opset < 13 ? 1 : -1);
  gboolean flat = call->opset < 13 && first != ggo_tensor_get_rank (INPUT (0)) - 1;

  *axis = flat ? 1 : first;
  return flat ? ggo_onnx_flatten (call, INPUT (0), first) : INPUT (0);
}

static GgoTensor *
softmax (GgoOnnxCall *call)
{
  int axis;
  GgoTensor *rows = get_rows (call, &axis);

  return ggo_onnx_reshape_like (call, BUILD (softmax, rows, axis), INPUT (0));
}

static GgoTensor *
log_softmax (GgoOnnxCall *call)
{
  int axis;
  GgoTensor *rows = get_rows (call, &axis);

  return ggo_onnx_reshape_like (call, BUILD (log_softmax, rows, axis), INPUT (0));
}

static GgoTensor *
hardmax (GgoOnnxCall *call)
{
  int axis;
  GgoTensor *rows = get_rows (call, &axis);
  GgoOnnxShape shape = ggo_onnx_shape (rows);
  GgoTensor *places =
      ggo_onnx_align (call, ggo_onnx_count (call, shape.dims[axis]), axis, shape.rank);
  GgoTensor *hits = BUILD (equal, places, BUILD (argmax, rows, axis, TRUE));

  return ggo_onnx_reshape_like (call, ggo_onnx_cast_like (call, hits, rows), INPUT (0));
}

static GgoTensor *
center (GgoOnnxCall *call, GgoTensor *x, GgoOnnxAxes axes)
{
  return BUILD (subtract, x, BUILD (mean, x, axes.values, axes.length, TRUE));
}

static GgoTensor *
variance (GgoOnnxCall *call, GgoTensor *x, GgoOnnxAxes axes)
{
  return BUILD (mean, BUILD (square, center (call, x, axes)), axes.values, axes.length, TRUE);
}

static gboolean
is_row (GgoTensor *factor, GgoTensor *x)
{
  GgoOnnxShape shape = ggo_onnx_shape (x);

  return factor == NULL || (shape.rank > 0 && ggo_tensor_get_rank (factor) == 1 &&
                            ggo_tensor_get_n_elements (factor) == shape.dims[shape.rank - 1]);
}

static GgoTensor *
normalize (GgoOnnxCall *call, gboolean centered)
{
  GgoTensor *x = INPUT (0), *weight = INPUT (1), *bias = INPUT (2), *y;
  double epsilon = ggo_onnx_real (call, "epsilon", 1e-5);
  int axis = ggo_onnx_main_axis (call, -1);

  if (axis == ggo_tensor_get_rank (x) - 1 && is_row (weight, x) && is_row (bias, x))
    return centered ? BUILD (layer_norm, x, weight, bias, epsilon)
                    : BUILD (rms_norm, x, weight, epsilon);

  y = ggo_onnx_flatten (call, x, axis);
  y = centered ? BUILD (layer_norm, y, NULL, NULL, epsilon) : BUILD (rms_norm, y, NULL, epsilon);
  y = BUILD (multiply, ggo_onnx_reshape_like (call, y, x), weight);
  return bias != NULL ? BUILD (add, y, bias) : y;
}

static GgoTensor *
layer_norm (GgoOnnxCall *call)
{
  if (call->step->n_outputs > 1)
    {
      GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
      double epsilon = ggo_onnx_real (call, "epsilon", 1e-5);
      GgoOnnxAxes axes = { 0 };

      for (int axis = ggo_onnx_main_axis (call, -1); axis < ggo_tensor_get_rank (x); axis++)
        axes.values[axes.length++] = axis;
      ggo_onnx_set_output (call, 1, BUILD (mean, x, axes.values, axes.length, TRUE));
      ggo_onnx_set_output (call, 2,
                           BUILD (rsqrt, BUILD (add_scalar, variance (call, x, axes), epsilon)));
    }
  return normalize (call, TRUE);
}

static GgoTensor *
rms_norm (GgoOnnxCall *call)
{
  return normalize (call, FALSE);
}

static GgoTensor *
mean_variance_norm (GgoOnnxCall *call)
{
  static const gint64 all_but_channels[] = { 0, 2, 3 };
  GgoOnnxInts list = ggo_onnx_ints (call, "axes", GGO_ONNX_MANY);
  GgoTensor *x = INPUT (0);
  GgoOnnxAxes axes =
      ggo_onnx_axes (call, list.given ? list : (GgoOnnxInts){ all_but_channels, 3, TRUE },
                     ggo_tensor_get_rank (x));
  GgoTensor *deviation = BUILD (sqrt, variance (call, x, axes));

  return BUILD (divide, center (call, x, axes),
                BUILD (add_scalar, deviation, ggo_onnx_real (call, "epsilon", 1e-9)));
}

static GgoTensor *
lp_norm (GgoOnnxCall *call)
{
  int axis = ggo_onnx_main_axis (call, -1);
  GgoTensor *x = INPUT (0), *norm;

  if (ggo_onnx_int (call, "p", 2) == 1)
    norm = BUILD (sum, BUILD (abs, x), &axis, 1, TRUE);
  else
    norm = BUILD (sqrt, BUILD (sum, BUILD (square, x), &axis, 1, TRUE));
  return BUILD (where, BUILD (equal, norm, SCALAR (x, 0)), norm, BUILD (divide, x, norm));
}

const GgoOnnxOperator ggo_onnx_neural_operators[] = {
  { "Gemm", gemm, 2, 3, "alpha:f beta:f transA:i transB:i broadcast=0|1", .unstored = 3,
    .find_unsupported = find_unsupported_gemm },
  { "Hardmax", hardmax, 1, 1, .attributes = "axis:i" },
  { "LayerNormalization", layer_norm, 2, 3, "axis:i epsilon:f stash_type=1", .extra_outputs = 2 },
  { "LogSoftmax", log_softmax, 1, 1, .attributes = "axis:i" },
  { "LpNormalization", lp_norm, 1, 1, .attributes = "axis:i p=2|1" },
  { "MatMul", matmul, 2, 2, .unstored = 3 },
  { "MeanVarianceNormalization", mean_variance_norm, 1, 1, .attributes = "axes:I epsilon:f" },
  { "RMSNormalization", rms_norm, 2, 2, .attributes = "axis:i epsilon:f stash_type=1" },
  { "Softmax", softmax, 1, 1, .attributes = "axis:i" },
  { NULL },
};
