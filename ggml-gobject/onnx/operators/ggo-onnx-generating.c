/* ONNX's operators that make a tensor from attributes and shapes. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

static GgoTensor *
constant (GgoOnnxCall *call)
{
  GArray *attributes = call->step->node->attributes;
  const GgoOnnxAttribute *value;

  if (attributes->len != 1)
    return ggo_onnx_fail (call, GGO_ERROR_MALFORMED, _ ("There must be exactly one value"));

  value = &g_array_index (attributes, GgoOnnxAttribute, 0);
  switch (value->kind)
    {
    case GGO_ONNX_FLOAT:
      return BUILD (new_scalar, GGO_DATA_TYPE_F32, value->real);
    case GGO_ONNX_INT:
      return BUILD (new_from_ints, GGO_DATA_TYPE_I64, NULL, 0, &value->integer, 1);
    case GGO_ONNX_FLOATS:
      return BUILD (new_from_doubles, GGO_DATA_TYPE_F32, GGO_DIMS (value->reals->len),
                    (const double *) value->reals->data, value->reals->len);
    case GGO_ONNX_INTS:
      return BUILD (new_from_ints, GGO_DATA_TYPE_I64, GGO_DIMS (value->integers->len),
                    (const gint64 *) value->integers->data, value->integers->len);
    default:
      return value->tensor != NULL
                 ? value->tensor
                 : ggo_onnx_fail (call, GGO_ERROR_MALFORMED, _ ("The value is empty"));
    }
}

static GgoTensor *
constant_of_shape (GgoOnnxCall *call)
{
  const GgoOnnxAttribute *value = ggo_onnx_find_attribute (call->step->node, "value");
  GgoOnnxInts shape = ggo_onnx_ints (call, NULL, 0);
  GgoTensor *scalar = value != NULL ? BUILD (reshape, value->tensor, NULL, 0)
                                    : BUILD (new_scalar, GGO_DATA_TYPE_F32, 0);

  return BUILD (broadcast_to, scalar, shape.values, shape.length);
}

static gint64
clamp_axis (gint64 axis, int rank)
{
  return axis < 0 ? MAX (axis + rank, 0) : MIN (axis, rank);
}

static GgoTensor *
shape_of (GgoOnnxCall *call)
{
  GgoOnnxShape shape = ggo_onnx_shape (INPUT (0));
  gint64 start = clamp_axis (ggo_onnx_int (call, "start", 0), shape.rank);
  gint64 end = clamp_axis (ggo_onnx_int (call, "end", shape.rank), shape.rank);
  gint64 length = MAX (end - start, 0);

  return BUILD (new_from_ints, GGO_DATA_TYPE_I64, &length, 1, shape.dims + start, length);
}

static GgoTensor *
size_of (GgoOnnxCall *call)
{
  gint64 size = ggo_tensor_get_n_elements (INPUT (0));

  return BUILD (new_from_ints, GGO_DATA_TYPE_I64, NULL, 0, &size, 1);
}

static double
count_reals (GgoOnnxCall *call)
{
  double bounds[3] = { 0, 0, 1 };

  for (guint i = 0; i < G_N_ELEMENTS (bounds); i++)
    {
      GgoOnnxReals bound = ggo_onnx_reals (call, NULL, i);

      if (bound.length == 1)
        bounds[i] = bound.values[0];
      else
        ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Input %u must be one number"), i);
    }
  return ceil ((bounds[1] - bounds[0]) / bounds[2]);
}

/* Doubles would round the bounds, from 2^53 on. */
static double
count_integers (GgoOnnxCall *call)
{
  gint64 start = ggo_onnx_single_int (call, NULL, 0, 0);
  gint64 end = ggo_onnx_single_int (call, NULL, 1, 0);
  gint64 step = ggo_onnx_single_int (call, NULL, 2, 1);
  guint64 distance = (guint64) MAX (start, end) - (guint64) MIN (start, end);
  guint64 count;

  if (step == 0)
    return INFINITY;
  if (step > 0 ? start >= end : start <= end)
    return 0;

  count = (distance - 1) / (step > 0 ? (guint64) step : -(guint64) step) + 1;
  return (double) count;
}

static GgoTensor *
range (GgoOnnxCall *call)
{
  GgoDataType type = ggo_onnx_is_real (INPUT (0)) ? GGO_DATA_TYPE_F32 : GGO_DATA_TYPE_I64;
  double length = type == GGO_DATA_TYPE_F32 ? count_reals (call) : count_integers (call);
  GgoTensor *steps;

  if (!isfinite (length))
    return ggo_onnx_fail (call, GGO_ERROR_INVALID_ARGUMENT, _ ("The range has no end"));

  steps = ggo_onnx_cast (call, ggo_onnx_count (call, (gint64) CLAMP (length, 0, G_MAXINT)), type);
  steps = BUILD (multiply, steps, ggo_onnx_cast (call, INPUT (2), type));
  return ggo_onnx_cast_like (call, BUILD (add, steps, ggo_onnx_cast (call, INPUT (0), type)),
                             INPUT (0));
}

static GgoTensor *
eye_like (GgoOnnxCall *call)
{
  GgoOnnxShape shape = ggo_onnx_shape (INPUT (0));
  GgoTensor *rows, *ones;

  if (shape.rank != 2)
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The input must be a matrix"));

  rows = BUILD (add_scalar, ggo_onnx_count (call, shape.dims[0]),
                (double) ggo_onnx_int (call, "k", 0));
  ones = BUILD (equal, BUILD (expand_dims, rows, 1), ggo_onnx_count (call, shape.dims[1]));
  return ggo_onnx_cast (call, ones,
                        ggo_onnx_type (call, "dtype", ggo_tensor_get_data_type (INPUT (0))));
}

const GgoOnnxOperator ggo_onnx_generating_operators[] = {
  { "Constant", constant, 0, 0, "value:t value_float:f value_floats:F value_int:i value_ints:I",
    .view = TRUE },
  { "ConstantOfShape", constant_of_shape, 1, 1, "value:t", .shaping = 1 << 0, .view = TRUE,
    .find_unsupported = ggo_onnx_find_long_shape },
  { "EyeLike", eye_like, 1, 1, "dtype:T k:i", .unread = 1 << 0 },
  { "Range", range, 3, 3, "stash_type=1", .shaping = 1 << 0 | 1 << 1 | 1 << 2 },
  { "Shape", shape_of, 1, 1, "start:i end:i", .unread = 1 << 0 },
  { "Size", size_of, 1, 1, .unread = 1 << 0 },
  { NULL },
};
