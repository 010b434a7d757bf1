/* Exporters spell out GELU, layer norm and attention in small steps. When the last of such steps
 * is lowered, one operation on the first one's inputs takes its place. Tensors are lazy, so the
 * steps between cost nothing, unless something else reads them.
 *
 * The helpers pass NULL on, so that a pattern reads as one chain. */
#include "ggo-onnx-operator-private.h"

#include <math.h>

/* The step that made @value, if it is the operator @name. */
static GgoOnnxStep *
made_by (const GgoOnnxValue *value, const char *name)
{
  return value != NULL && !value->fixed && value->producer != NULL &&
                 g_str_equal (value->producer->op->name, name)
             ? value->producer
             : NULL;
}

static GgoOnnxValue *
operand (const GgoOnnxStep *step, guint index)
{
  return step != NULL && index < step->n_inputs ? step->inputs[index] : NULL;
}

/* The one number in a fixed value, or else NaN. */
static double
get_number (const GgoOnnxValue *value)
{
  g_autofree double *numbers = NULL;
  gsize count;

  if (value != NULL && value->fixed && ggo_tensor_get_n_elements (value->tensor) == 1)
    numbers = ggo_tensor_to_doubles (value->tensor, &count, NULL);
  return numbers != NULL ? numbers[0] : NAN;
}

static gboolean
is_number (const GgoOnnxValue *value, double expected)
{
  return fabs (get_number (value) - expected) <= 1e-6 * expected;
}

/* Of a step whose two operands commute: the one beside @number. */
static GgoOnnxValue *
beside (const GgoOnnxStep *step, double number)
{
  for (guint i = 0; i < 2; i++)
    if (is_number (operand (step, i), number))
      return operand (step, 1 - i);
  return NULL;
}

/* Whether @value is 1 + erf (x / √2). */
static gboolean
is_gate (const GgoOnnxValue *value, const GgoOnnxValue *x)
{
  const GgoOnnxValue *scaled = operand (made_by (beside (made_by (value, "Add"), 1), "Erf"), 0);
  const GgoOnnxStep *division = made_by (scaled, "Div");

  return (operand (division, 0) == x && is_number (operand (division, 1), G_SQRT2)) ||
         beside (made_by (scaled, "Mul"), 1 / G_SQRT2) == x;
}

/* The product of x, its gate and a half, in any order. */
static GgoTensor *
match_gelu (GgoOnnxCall *call)
{
  for (guint side = 0; side < 2; side++)
    {
      const GgoOnnxStep *inner = made_by (operand (call->step, side), "Mul");
      const GgoOnnxValue *factors[] = { operand (inner, 0), operand (inner, 1),
                                        operand (call->step, 1 - side) };

      for (guint i = 0; i < 3 && inner != NULL; i++)
        for (guint j = 0; j < 3; j++)
          if (i != j && is_gate (factors[i], factors[j]) && is_number (factors[3 - i - j], 0.5))
            return BUILD (gelu, factors[j]->tensor);
    }
  return NULL;
}

/* What @value is the mean of, over the last axis. */
static GgoOnnxValue *
get_averaged (const GgoOnnxValue *value)
{
  const GgoOnnxStep *step = made_by (value, "ReduceMean");
  GgoOnnxShape shape, reduced;

  if (step == NULL)
    return NULL;

  shape = ggo_onnx_shape (operand (step, 0)->tensor);
  reduced = ggo_onnx_shape (value->tensor);
  if (shape.rank == 0 || reduced.rank != shape.rank)
    return NULL;
  for (int i = 0; i < shape.rank; i++)
    if (reduced.dims[i] != (i == shape.rank - 1 ? 1 : shape.dims[i]))
      return NULL;
  return operand (step, 0);
}

/* The x of a @division that is (x - mean) / sqrt (variance + epsilon). */
static GgoTensor *
get_normalized (const GgoOnnxStep *division, double *epsilon)
{
  const GgoOnnxStep *centering = made_by (operand (division, 0), "Sub");
  const GgoOnnxStep *sum = made_by (operand (made_by (operand (division, 1), "Sqrt"), 0), "Add");
  const GgoOnnxStep *square = made_by (get_averaged (operand (sum, 0)), "Pow");
  const GgoOnnxValue *x = operand (centering, 0);

  if (x == NULL || get_averaged (operand (centering, 1)) != x ||
      operand (square, 0) != operand (division, 0) || !is_number (operand (square, 1), 2))
    return NULL;

  *epsilon = get_number (operand (sum, 1));
  return *epsilon >= 0 && isfinite (*epsilon) ? x->tensor : NULL;
}

static GgoTensor *
match_plain_layer_norm (GgoOnnxCall *call)
{
  double epsilon;
  GgoTensor *x = get_normalized (call->step, &epsilon);

  return x != NULL ? BUILD (layer_norm, x, NULL, NULL, epsilon) : NULL;
}

static GgoTensor *
match_layer_norm (GgoOnnxCall *call)
{
  const GgoOnnxStep *product = made_by (operand (call->step, 0), "Mul");
  double epsilon;
  GgoTensor *x = get_normalized (made_by (operand (product, 0), "Div"), &epsilon);

  return x != NULL ? BUILD (layer_norm, x, operand (product, 1)->tensor, INPUT (1), epsilon) : NULL;
}

static gboolean
is_over_last_of_four (GgoOnnxCall *call, const GgoOnnxStep *softmax)
{
  const GgoOnnxAttribute *axis = ggo_onnx_find_attribute (softmax->node, "axis");

  return axis != NULL ? axis->integer == -1 || axis->integer == 3 : call->opset >= 13;
}

/* softmax (query @ keys * scale + mask) @ values, where scale and mask are optional. */
static GgoTensor *
match_attention (GgoOnnxCall *call)
{
  const GgoOnnxStep *softmax = made_by (operand (call->step, 0), "Softmax");
  const GgoOnnxValue *scores = operand (softmax, 0);
  const GgoOnnxStep *masking = made_by (scores, "Add"), *product;
  g_autoptr (GgoAttentionOptions) options = NULL;
  GgoTensor *query, *keys;
  double scale = 1;

  if (softmax == NULL || operand (call->step, 0)->n_readers > 1 ||
      !is_over_last_of_four (call, softmax))
    return NULL;

  if (masking != NULL)
    scores = operand (masking, 0);
  if (made_by (scores, "Div") != NULL || made_by (scores, "Mul") != NULL)
    {
      scale = get_number (operand (scores->producer, 1));
      scale = made_by (scores, "Div") != NULL ? 1 / scale : scale;
      scores = operand (scores->producer, 0);
    }

  product = made_by (scores, "MatMul");
  if (product == NULL || !isfinite (scale) || scale <= 0 ||
      !ggo_onnx_same_shape (scores->tensor, INPUT (0)))
    return NULL;

  query = operand (product, 0)->tensor;
  keys = operand (product, 1)->tensor;
  if (ggo_tensor_get_rank (query) != 4 || ggo_tensor_get_rank (keys) != 4 ||
      ggo_tensor_get_rank (INPUT (1)) != 4)
    return NULL;

  options = ggo_attention_options_new ();
  ggo_attention_options_set_scale (options, scale);
  ggo_attention_options_set_mask (options, masking != NULL ? operand (masking, 1)->tensor : NULL);
  return BUILD (attention, query, BUILD (swapaxes, keys, 2, 3), INPUT (1), options);
}

GgoTensor *
ggo_onnx_match (GgoOnnxCall *call, GgoTensor *result)
{
  static const struct
  {
    const char *last;
    GgoOnnxLowerFunc match;
  } patterns[] = {
    { "Add", match_layer_norm },
    { "Div", match_plain_layer_norm },
    { "MatMul", match_attention },
    { "Mul", match_gelu },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (g_str_equal (call->step->op->name, patterns[i].last) && ggo_onnx_is_real (result))
      {
        GgoTensor *matched = patterns[i].match (call);

        /* Operands may broadcast in ways that the one operation does not take. */
        if (matched != NULL && call->builder->error == NULL &&
            ggo_onnx_same_shape (matched, result))
          return matched;
        g_clear_error (&call->builder->error);
      }
  return result;
}
