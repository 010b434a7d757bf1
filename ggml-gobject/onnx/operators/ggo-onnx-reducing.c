/* ONNX's reductions. Unlike ours, they keep the type of integers, and max and min of nothing are
 * infinite. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <math.h>

typedef GgoTensor *(
    *ReduceFunc) (GgoTensor *x, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);

static GgoTensor *
reduce_keeping (GgoOnnxCall *call, ReduceFunc func, GgoTensor *x, gboolean keep_dims)
{
  GgoOnnxInts list = ggo_onnx_ints (call, "axes", 1);
  GgoOnnxAxes axes = ggo_onnx_axes (call, list, ggo_tensor_get_rank (x));

  if (list.length == 0 && ggo_onnx_int (call, "noop_with_empty_axes", 0))
    return x;
  return ggo_onnx_cast_like (
      call,
      ggo_builder_keep (call->builder,
                        func (x, axes.values, axes.length, keep_dims, &call->builder->latest)),
      x);
}

static GgoTensor *
reduce (GgoOnnxCall *call, ReduceFunc func, GgoTensor *x)
{
  return reduce_keeping (call, func, x, ggo_onnx_int (call, "keepdims", 1) != 0);
}

static GgoTensor *
as_f32 (GgoOnnxCall *call)
{
  return ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
}

static GgoTensor *
sum (GgoOnnxCall *call)
{
  return reduce (call, ggo_tensor_sum, INPUT (0));
}

static GgoTensor *
mean (GgoOnnxCall *call)
{
  return reduce (call, ggo_tensor_mean, INPUT (0));
}

static GgoTensor *
product (GgoOnnxCall *call)
{
  return reduce (call, ggo_tensor_prod, INPUT (0));
}

static GgoTensor *
extreme (GgoOnnxCall *call, ReduceFunc func, double of_nothing)
{
  GgoTensor *x = INPUT (0), *filler;
  GgoOnnxShape shape;

  if (ggo_tensor_get_n_elements (x) > 0)
    return reduce (call, func, x);

  /* The cast saturates. */
  if (ggo_tensor_get_data_type (x) == GGO_DATA_TYPE_BOOL)
    of_nothing = of_nothing > 0;
  filler = ggo_onnx_cast_like (call, BUILD (new_scalar, GGO_DATA_TYPE_F32, of_nothing), x);
  shape = ggo_onnx_shape (sum (call));
  return BUILD (broadcast_to, filler, shape.dims, shape.rank);
}

static GgoTensor *
maximum (GgoOnnxCall *call)
{
  return extreme (call, ggo_tensor_max, -INFINITY);
}

static GgoTensor *
minimum (GgoOnnxCall *call)
{
  return extreme (call, ggo_tensor_min, INFINITY);
}

static GgoTensor *
sum_square (GgoOnnxCall *call)
{
  return reduce (call, ggo_tensor_sum, BUILD (square, INPUT (0)));
}

static GgoTensor *
l1 (GgoOnnxCall *call)
{
  return reduce (call, ggo_tensor_sum, BUILD (abs, INPUT (0)));
}

static GgoTensor *
l2 (GgoOnnxCall *call)
{
  GgoTensor *squares = reduce (call, ggo_tensor_sum, BUILD (square, as_f32 (call)));

  return ggo_onnx_cast_like (call, BUILD (sqrt, squares), INPUT (0));
}

static GgoTensor *
log_sum (GgoOnnxCall *call)
{
  return ggo_onnx_cast_like (call, BUILD (log, reduce (call, ggo_tensor_sum, as_f32 (call))),
                             INPUT (0));
}

static GgoTensor *
log_sum_exp (GgoOnnxCall *call)
{
  GgoTensor *x = as_f32 (call), *peak, *y;

  if (ggo_tensor_get_n_elements (x) == 0)
    return log_sum (call);

  peak = reduce_keeping (call, ggo_tensor_max, x, TRUE);
  peak = BUILD (where, BUILD (isinf, peak), SCALAR (x, 0), peak);
  y = BUILD (log, reduce (call, ggo_tensor_sum, BUILD (exp, BUILD (subtract, x, peak))));
  return ggo_onnx_cast_like (call, BUILD (add, y, ggo_onnx_reshape_like (call, peak, y)),
                             INPUT (0));
}

static GgoTensor *
find_extreme (GgoOnnxCall *call, gboolean largest)
{
  gboolean last = ggo_onnx_int (call, "select_last_index", 0) != 0;
  gboolean keep_dims = ggo_onnx_int (call, "keepdims", 1) != 0;
  int axis = ggo_onnx_main_axis (call, 0);
  GgoTensor *x = last ? BUILD (slice, INPUT (0), axis, G_MAXINT64, G_MININT64, -1) : INPUT (0);
  GgoTensor *index =
      largest ? BUILD (argmax, x, axis, keep_dims) : BUILD (argmin, x, axis, keep_dims);

  return last ? BUILD (subtract, SCALAR (index, (double) ggo_onnx_shape (x).dims[axis] - 1), index)
              : index;
}

static GgoTensor *
arg_max (GgoOnnxCall *call)
{
  return find_extreme (call, TRUE);
}

static GgoTensor *
arg_min (GgoOnnxCall *call)
{
  return find_extreme (call, FALSE);
}

static GgoTensor *
pool_globally (GgoOnnxCall *call, ReduceFunc func)
{
  static const int spatial[] = { 2, 3, 4, 5, 6, 7 };
  int rank = ggo_tensor_get_rank (INPUT (0));

  if (rank <= 2)
    return INPUT (0);
  return ggo_builder_keep (call->builder,
                           func (INPUT (0), spatial, rank - 2, TRUE, &call->builder->latest));
}

static GgoTensor *
global_average_pool (GgoOnnxCall *call)
{
  return pool_globally (call, ggo_tensor_mean);
}

static GgoTensor *
global_max_pool (GgoOnnxCall *call)
{
  return pool_globally (call, ggo_tensor_max);
}

#define REDUCE(name, lower)                                                                        \
  {                                                                                                \
    name, lower, 1, 2, "axes:I keepdims:i noop_with_empty_axes:i", .shaping = 1 << 1               \
  }

const GgoOnnxOperator ggo_onnx_reducing_operators[] = {
  { "ArgMax", arg_max, 1, 1, .attributes = "axis:i keepdims:i select_last_index:i" },
  { "ArgMin", arg_min, 1, 1, .attributes = "axis:i keepdims:i select_last_index:i" },
  { "GlobalAveragePool", global_average_pool, 1, .max_inputs = 1 },
  { "GlobalMaxPool", global_max_pool, 1, .max_inputs = 1 },
  REDUCE ("ReduceL1", l1),
  REDUCE ("ReduceL2", l2),
  REDUCE ("ReduceLogSum", log_sum),
  REDUCE ("ReduceLogSumExp", log_sum_exp),
  REDUCE ("ReduceMax", maximum),
  REDUCE ("ReduceMean", mean),
  REDUCE ("ReduceMin", minimum),
  REDUCE ("ReduceProd", product),
  REDUCE ("ReduceSum", sum),
  REDUCE ("ReduceSumSquare", sum_square),
  { NULL },
};
