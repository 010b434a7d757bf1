/* ONNX's operators that work element by element. Composed ones are fused by the plan. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <math.h>

static GgoTensor *
unary (GgoOnnxCall *call)
{
  return ggo_builder_keep (call->builder,
                           call->step->op->unary (INPUT (0), &call->builder->latest));
}

/* Combines any number of inputs from left to right. */
static GgoTensor *
binary (GgoOnnxCall *call)
{
  GgoTensor *result = INPUT (0);

  for (guint i = 1; i < call->step->n_inputs; i++)
    result = ggo_builder_keep (call->builder,
                               call->step->op->binary (result, INPUT (i), &call->builder->latest));
  return result;
}

static GgoTensor *
mean (GgoOnnxCall *call)
{
  return BUILD (divide_scalar, binary (call), call->step->n_inputs);
}

static GgoTensor *
divide (GgoOnnxCall *call)
{
  GgoTensor *a = INPUT (0), *b = INPUT (1);

  if (ggo_onnx_is_real (a))
    return BUILD (divide, a, b);

  /* Integers are rounded towards zero. */
  return BUILD (floor_divide, BUILD (subtract, a, BUILD (fmod, a, b)), b);
}

static GgoTensor *
modulo (GgoOnnxCall *call)
{
  return ggo_onnx_choice (call, "fmod") ? BUILD (fmod, INPUT (0), INPUT (1))
                                        : BUILD (remainder, INPUT (0), INPUT (1));
}

static GgoTensor *
power (GgoOnnxCall *call)
{
  GgoTensor *base = INPUT (0), *exponent = INPUT (1);
  double number = ggo_onnx_number (call, call->step->inputs[1]);

  /* Norms and GELU are spelled with these, and a product is many times faster. */
  if ((number == 2 || number == 3) && ggo_tensor_get_data_type (base) == GGO_DATA_TYPE_F32 &&
      ggo_tensor_get_rank (exponent) <= ggo_tensor_get_rank (base))
    return number == 2 ? BUILD (square, base) : BUILD (multiply, BUILD (square, base), base);

  if (ggo_onnx_is_real (base) || ggo_onnx_is_real (exponent))
    base = ggo_onnx_cast (call, base, GGO_DATA_TYPE_F32);
  return ggo_onnx_cast_like (call, BUILD (power, base, ggo_onnx_cast_like (call, exponent, base)),
                             INPUT (0));
}

static GgoTensor *
bit_shift (GgoOnnxCall *call)
{
  return ggo_onnx_choice (call, "direction") ? BUILD (right_shift, INPUT (0), INPUT (1))
                                             : BUILD (left_shift, INPUT (0), INPUT (1));
}

static GgoTensor *
is_infinite (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0), *result = BUILD (isinf, x);

  if (!ggo_onnx_int (call, "detect_negative", 1))
    result = BUILD (logical_and, result, BUILD (greater, x, SCALAR (x, 0)));
  if (!ggo_onnx_int (call, "detect_positive", 1))
    result = BUILD (logical_and, result, BUILD (less, x, SCALAR (x, 0)));
  return result;
}

static GgoTensor *
where (GgoOnnxCall *call)
{
  return BUILD (where, INPUT (0), INPUT (1), INPUT (2));
}

static GgoTensor *
cast (GgoOnnxCall *call)
{
  return ggo_onnx_cast (call, INPUT (0), ggo_onnx_type (call, "to", GGO_DATA_TYPE_INVALID));
}

static GgoTensor *
cast_like (GgoOnnxCall *call)
{
  return ggo_onnx_cast_like (call, INPUT (0), INPUT (1));
}

static GgoTensor *
clip (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0);

  /* The attributes are F32, and an open end is often spelled as the largest of those. */
  if (call->step->node->attributes->len > 0)
    {
      x = ggo_onnx_is_real (x) ? ggo_onnx_cast (call, x, GGO_DATA_TYPE_F32) : x;
      x = BUILD (clip, x, ggo_onnx_real (call, "min", -INFINITY),
                 ggo_onnx_real (call, "max", INFINITY));
      x = ggo_onnx_cast_like (call, x, INPUT (0));
    }
  if (INPUT (1) != NULL)
    x = BUILD (maximum, x, INPUT (1));
  return INPUT (2) != NULL ? BUILD (minimum, x, INPUT (2)) : x;
}

static GgoTensor *
scale_negatives (GgoOnnxCall *call, GgoTensor *negatives, GgoTensor *factor)
{
  GgoTensor *x = INPUT (0);

  return BUILD (add, BUILD (relu, x), BUILD (multiply, negatives, factor));
}

static GgoTensor *
negative_part (GgoOnnxCall *call)
{
  return BUILD (minimum, INPUT (0), SCALAR (INPUT (0), 0));
}

static GgoTensor *
leaky_relu (GgoOnnxCall *call)
{
  return scale_negatives (call, negative_part (call),
                          SCALAR (INPUT (0), ggo_onnx_real (call, "alpha", 0.01)));
}

static GgoTensor *
parametric_relu (GgoOnnxCall *call)
{
  return scale_negatives (call, negative_part (call), INPUT (1));
}

static GgoTensor *
exponential_unit (GgoOnnxCall *call, GgoTensor *exponent, double alpha)
{
  return scale_negatives (call, BUILD (subtract_scalar, BUILD (exp, exponent), 1),
                          SCALAR (exponent, alpha));
}

static GgoTensor *
elu (GgoOnnxCall *call)
{
  return exponential_unit (call, negative_part (call), ggo_onnx_real (call, "alpha", 1));
}

static GgoTensor *
celu (GgoOnnxCall *call)
{
  double alpha = ggo_onnx_real (call, "alpha", 1);

  return exponential_unit (call, BUILD (divide_scalar, negative_part (call), alpha), alpha);
}

static GgoTensor *
selu (GgoOnnxCall *call)
{
  double alpha = ggo_onnx_real (call, "alpha", 1.6732632423543772);

  return BUILD (multiply_scalar, exponential_unit (call, negative_part (call), alpha),
                ggo_onnx_real (call, "gamma", 1.0507009873554805));
}

static GgoTensor *
ramp (GgoOnnxCall *call, double slope, double offset)
{
  return BUILD (clip, BUILD (add_scalar, BUILD (multiply_scalar, INPUT (0), slope), offset), 0, 1);
}

static GgoTensor *
hard_sigmoid (GgoOnnxCall *call)
{
  return ramp (call, ggo_onnx_real (call, "alpha", 0.2), ggo_onnx_real (call, "beta", 0.5));
}

static GgoTensor *
hard_swish (GgoOnnxCall *call)
{
  return BUILD (multiply, INPUT (0), ramp (call, 1.0 / 6, 0.5));
}

static GgoTensor *
swish (GgoOnnxCall *call)
{
  GgoTensor *scaled = BUILD (multiply_scalar, INPUT (0), ggo_onnx_real (call, "alpha", 1));

  return BUILD (multiply, INPUT (0), BUILD (sigmoid, scaled));
}

static GgoTensor *
mish (GgoOnnxCall *call)
{
  return BUILD (multiply, INPUT (0), BUILD (tanh, BUILD (softplus, INPUT (0))));
}

static GgoTensor *
gelu (GgoOnnxCall *call)
{
  return ggo_onnx_choice (call, "approximate") ? BUILD (gelu_tanh, INPUT (0))
                                               : BUILD (gelu, INPUT (0));
}

static GgoTensor *
softsign (GgoOnnxCall *call)
{
  return BUILD (divide, INPUT (0), BUILD (add_scalar, BUILD (abs, INPUT (0)), 1));
}

static GgoTensor *
thresholded_relu (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0);

  return BUILD (where, BUILD (greater, x, SCALAR (x, ggo_onnx_real (call, "alpha", 1))), x,
                SCALAR (x, 0));
}

static GgoTensor *
shrink (GgoOnnxCall *call)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
  double limit = ggo_onnx_real (call, "lambd", 0.5), bias = ggo_onnx_real (call, "bias", 0);
  GgoTensor *y = BUILD (where, BUILD (greater, x, SCALAR (x, limit)),
                        BUILD (subtract_scalar, x, bias), SCALAR (x, 0));

  y = BUILD (where, BUILD (less, x, SCALAR (x, -limit)), BUILD (add_scalar, x, bias), y);
  return ggo_onnx_cast_like (call, y, INPUT (0));
}

/* Before opset 7, broadcasting had to be asked for. Without an axis it is NumPy's. */
#define BROADCAST "broadcast=0|1"

/* These matter only for the 8-bit floats, which are refused. */
#define CAST_MODES "saturate:i round_mode:s"

#define UNARY(name, function)                                                                      \
  {                                                                                                \
    name, unary, 1, 1, .unary = ggo_tensor_##function                                              \
  }
#define BINARY(name, function)                                                                     \
  {                                                                                                \
    name, binary, 2, 2, BROADCAST, .binary = ggo_tensor_##function                                 \
  }
#define VARIADIC(name, lower, function)                                                            \
  {                                                                                                \
    name, lower, 1, GGO_ONNX_MANY, .binary = ggo_tensor_##function                                 \
  }

const GgoOnnxOperator ggo_onnx_elementwise_operators[] = {
  UNARY ("Abs", abs),
  UNARY ("Acos", arccos),
  UNARY ("Acosh", arccosh),
  UNARY ("Asin", arcsin),
  UNARY ("Asinh", arcsinh),
  UNARY ("Atan", arctan),
  UNARY ("Atanh", arctanh),
  UNARY ("BitwiseNot", bitwise_not),
  UNARY ("Ceil", ceil),
  UNARY ("Cos", cos),
  UNARY ("Cosh", cosh),
  UNARY ("Erf", erf),
  UNARY ("Exp", exp),
  UNARY ("Floor", floor),
  UNARY ("IsNaN", isnan),
  UNARY ("Log", log),
  UNARY ("Neg", negative),
  UNARY ("Not", logical_not),
  UNARY ("Reciprocal", reciprocal),
  UNARY ("Relu", relu),
  UNARY ("Round", round),
  UNARY ("Sigmoid", sigmoid),
  UNARY ("Sign", sign),
  UNARY ("Sin", sin),
  UNARY ("Sinh", sinh),
  UNARY ("Softplus", softplus),
  UNARY ("Sqrt", sqrt),
  UNARY ("Tan", tan),
  UNARY ("Tanh", tanh),
  BINARY ("Add", add),
  BINARY ("And", logical_and),
  BINARY ("BitwiseAnd", bitwise_and),
  BINARY ("BitwiseOr", bitwise_or),
  BINARY ("BitwiseXor", bitwise_xor),
  BINARY ("Equal", equal),
  BINARY ("Greater", greater),
  BINARY ("GreaterOrEqual", greater_equal),
  BINARY ("Less", less),
  BINARY ("LessOrEqual", less_equal),
  BINARY ("Mul", multiply),
  BINARY ("Or", logical_or),
  BINARY ("Sub", subtract),
  BINARY ("Xor", logical_xor),
  VARIADIC ("Max", binary, maximum),
  VARIADIC ("Mean", mean, add),
  VARIADIC ("Min", binary, minimum),
  VARIADIC ("Sum", binary, add),
  { "BitShift", bit_shift, 2, 2, .attributes = "direction=LEFT|RIGHT" },
  { "Cast", cast, 1, 1, "to:T! " CAST_MODES, .since = 6 },
  { "CastLike", cast_like, 2, 2, CAST_MODES, .unread = 1 << 1 },
  { "Celu", celu, 1, 1, .attributes = "alpha:f" },
  { "Clip", clip, 1, 3, .attributes = "min:f max:f" },
  { "Div", divide, 2, 2, .attributes = BROADCAST },
  { "Elu", elu, 1, 1, .attributes = "alpha:f" },
  { "Gelu", gelu, 1, 1, .attributes = "approximate=none|tanh" },
  { "HardSigmoid", hard_sigmoid, 1, 1, .attributes = "alpha:f beta:f" },
  { "HardSwish", hard_swish, 1, .max_inputs = 1 },
  { "IsInf", is_infinite, 1, 1, .attributes = "detect_negative:i detect_positive:i" },
  { "LeakyRelu", leaky_relu, 1, 1, .attributes = "alpha:f" },
  { "Mish", mish, 1, .max_inputs = 1 },
  { "Mod", modulo, 2, 2, .attributes = "fmod=0|1" },
  { "PRelu", parametric_relu, 2, 2, .since = 7 },
  { "Pow", power, 2, 2, .attributes = BROADCAST },
  { "Selu", selu, 1, 1, "alpha:f gamma:f", .since = 6 },
  { "Shrink", shrink, 1, 1, .attributes = "bias:f lambd:f" },
  { "Softsign", softsign, 1, .max_inputs = 1 },
  { "Swish", swish, 1, 1, .attributes = "alpha:f" },
  { "ThresholdedRelu", thresholded_relu, 1, 1, .attributes = "alpha:f" },
  { "Where", where, 3, .max_inputs = 3 },
  { NULL },
};
