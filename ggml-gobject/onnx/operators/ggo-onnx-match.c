/* Exporters spell out GELU, layer norm and attention in small steps. When the last of such steps
 * is lowered, one operation on the first one's inputs takes its place. Tensors are lazy, so the
 * steps between cost nothing, unless something else reads them.
 *
 * The helpers pass NULL on, so that a pattern reads as one chain. */
#include "ggml-gobject/core/ops/options/ggo-attention-options-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <math.h>

/* The most steps that may stand between two parts of a pattern. */
#define MAX_DEPTH 4

/* Adding a score to this changes nothing in F32. */
#define ABSORBING_FILL (-1e30)

/* The step that made @value, if it is the operator @name. */
static GgoOnnxStep *
made_by (const GgoOnnxValue *value, const char *name)
{
  return value != NULL && !value->fixed && value->producer != NULL &&
                 g_str_equal (value->producer->op->name, name)
             ? value->producer
             : NULL;
}

/* Looks through the steps that hand on their input, such as a cast to its own type. */
static GgoOnnxValue *
operand (const GgoOnnxStep *step, guint index)
{
  GgoOnnxValue *value = step != NULL && index < step->n_inputs ? step->inputs[index] : NULL;

  for (int i = 0; i < MAX_DEPTH && value != NULL && (step = value->producer) != NULL; i++)
    if (step->n_inputs > 0 && step->inputs[0]->tensor == value->tensor)
      value = step->inputs[0];
  return value;
}

static gboolean
is_number (GgoOnnxCall *call, GgoOnnxValue *value, double expected)
{
  return fabs (ggo_onnx_number (call, value) - expected) <= 1e-6 * expected;
}

/* Of a step whose two operands commute: the one beside @number. */
static GgoOnnxValue *
beside (GgoOnnxCall *call, const GgoOnnxStep *step, double number)
{
  for (guint i = 0; i < 2; i++)
    if (is_number (call, operand (step, i), number))
      return operand (step, 1 - i);
  return NULL;
}

/* What @value is a positive multiple of, by a Mul or Div; the factor then joins @scale. */
static GgoOnnxValue *
unscale (GgoOnnxCall *call, const GgoOnnxValue *value, double *scale)
{
  const GgoOnnxStep *division = made_by (value, "Div");
  const GgoOnnxStep *step = division != NULL ? division : made_by (value, "Mul");

  for (guint side = 0; step != NULL && side < (division != NULL ? 1 : 2); side++)
    {
      double number = ggo_onnx_number (call, operand (step, 1 - side));

      if (number > 0 && ggo_onnx_same_shape (operand (step, side)->tensor, value->tensor))
        {
          *scale *= division != NULL ? 1 / number : number;
          return operand (step, side);
        }
    }
  return NULL;
}

/* What @value is @factor times. */
static GgoOnnxValue *
get_scaled (GgoOnnxCall *call, const GgoOnnxValue *value, double factor)
{
  double scale = 1;
  GgoOnnxValue *x = unscale (call, value, &scale);

  return fabs (scale - factor) <= 1e-6 * factor ? x : NULL;
}

/* The y of 1 + @function (y). */
static GgoOnnxValue *
get_gate_argument (GgoOnnxCall *call, const GgoOnnxValue *value, const char *function)
{
  return operand (made_by (beside (call, made_by (value, "Add"), 1), function), 0);
}

/* Whether @value is 1 + erf (x / √2). */
static gboolean
is_gate (GgoOnnxCall *call, const GgoOnnxValue *value, const GgoOnnxValue *x)
{
  return get_scaled (call, get_gate_argument (call, value, "Erf"), 1 / G_SQRT2) == x;
}

/* Whether @value is 1 + tanh (√(2 / π) (x + 0.044715 x³)). */
static gboolean
is_tanh_gate (GgoOnnxCall *call, const GgoOnnxValue *value, const GgoOnnxValue *x)
{
  const GgoOnnxStep *sum =
      made_by (get_scaled (call, get_gate_argument (call, value, "Tanh"), sqrt (2 / G_PI)), "Add");
  const GgoOnnxStep *cube = made_by (get_scaled (call, operand (sum, 1), 0.044715), "Pow");

  return operand (sum, 0) == x && operand (cube, 0) == x && is_number (call, operand (cube, 1), 3);
}

/* The product of x, its gate and a half, in any order. */
static GgoTensor *
match_gelu (GgoOnnxCall *call)
{
  for (guint side = 0; side < 2; side++)
    {
      const GgoOnnxStep *inner = made_by (operand (call->step, side), "Mul");
      GgoOnnxValue *factors[] = { operand (inner, 0), operand (inner, 1),
                                  operand (call->step, 1 - side) };

      for (guint i = 0; i < 3 && inner != NULL; i++)
        for (guint j = 0; j < 3; j++)
          {
            if (i == j || !is_number (call, factors[3 - i - j], 0.5))
              continue;
            if (is_gate (call, factors[i], factors[j]))
              return BUILD (gelu, factors[j]->tensor);
            if (is_tanh_gate (call, factors[i], factors[j]))
              return BUILD (gelu_tanh, factors[j]->tensor);
          }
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
get_normalized (GgoOnnxCall *call, const GgoOnnxStep *division, double *epsilon)
{
  const GgoOnnxStep *centering = made_by (operand (division, 0), "Sub");
  const GgoOnnxStep *sum = made_by (operand (made_by (operand (division, 1), "Sqrt"), 0), "Add");
  const GgoOnnxStep *square = made_by (get_averaged (operand (sum, 0)), "Pow");
  const GgoOnnxValue *x = operand (centering, 0);

  if (x == NULL || get_averaged (operand (centering, 1)) != x ||
      operand (square, 0) != operand (division, 0) || !is_number (call, operand (square, 1), 2))
    return NULL;

  *epsilon = ggo_onnx_number (call, operand (sum, 1));
  return *epsilon >= 0 && isfinite (*epsilon) ? x->tensor : NULL;
}

static GgoTensor *
match_plain_layer_norm (GgoOnnxCall *call)
{
  double epsilon;
  GgoTensor *x = get_normalized (call, call->step, &epsilon);

  return x != NULL ? BUILD (layer_norm, x, NULL, NULL, epsilon) : NULL;
}

static GgoTensor *
match_layer_norm (GgoOnnxCall *call)
{
  const GgoOnnxStep *product = made_by (operand (call->step, 0), "Mul");
  double epsilon;
  GgoTensor *x = get_normalized (call, made_by (operand (product, 0), "Div"), &epsilon);

  return x != NULL ? BUILD (layer_norm, x, operand (product, 1)->tensor, INPUT (1), epsilon) : NULL;
}

/* Scores that are query @ keys * scale + mask. */
typedef struct
{
  const GgoOnnxValue *product;
  double scale;
  GgoTensor *mask; /* or NULL */
  gboolean filled; /* a Where has put numbers of the mask in place of scores */
} Scores;

static gboolean
trace_scores (GgoOnnxCall *call, const GgoOnnxValue *value, int depth, Scores *scores);

static gboolean
trace_sum (GgoOnnxCall *call, const GgoOnnxStep *sum, int depth, Scores *scores)
{
  for (guint side = 0; side < 2; side++)
    if (trace_scores (call, operand (sum, side), depth, scores))
      {
        GgoTensor *term = operand (sum, 1 - side)->tensor;

        scores->mask = scores->mask != NULL ? BUILD (add, scores->mask, term) : term;
        return TRUE;
      }
  return FALSE;
}

/* A Where that replaces some scores with a hugely negative number. */
static gboolean
trace_filling (GgoOnnxCall *call, const GgoOnnxStep *where, int depth, Scores *scores)
{
  for (guint side = 1; side < 3; side++)
    if (ggo_onnx_number (call, operand (where, 3 - side)) <= ABSORBING_FILL &&
        trace_scores (call, operand (where, side), depth, scores))
      {
        GgoTensor *fill = operand (where, 3 - side)->tensor;
        GgoTensor *kept = scores->mask != NULL ? scores->mask : SCALAR (fill, 0);

        scores->mask = BUILD (where, operand (where, 0)->tensor, side == 1 ? kept : fill,
                              side == 1 ? fill : kept);
        scores->filled = TRUE;
        return TRUE;
      }
  return FALSE;
}

static gboolean
trace_scores (GgoOnnxCall *call, const GgoOnnxValue *value, int depth, Scores *scores)
{
  double scale = 1;

  if (made_by (value, "MatMul") != NULL)
    {
      *scores = (Scores){ .product = value, .scale = 1 };
      return TRUE;
    }

  if (value == NULL || depth == MAX_DEPTH)
    return FALSE;
  if (made_by (value, "Add") != NULL)
    return trace_sum (call, value->producer, depth + 1, scores);
  if (made_by (value, "Where") != NULL)
    return trace_filling (call, value->producer, depth + 1, scores);
  if (!trace_scores (call, unscale (call, value, &scale), depth + 1, scores))
    return FALSE;

  scores->scale *= scale;
  return scores->mask == NULL;
}

/* The Softmax over the last axis that made @value. PyTorch then turns the NaNs of a query that
 * sees no key into zeros, as the fused operation does. */
static const GgoOnnxStep *
get_softmax (GgoOnnxCall *call, const GgoOnnxValue *value)
{
  const GgoOnnxStep *guard = made_by (value, "Where"), *softmax;
  const GgoOnnxAttribute *attribute;
  gint64 axis;

  if (guard != NULL && is_number (call, operand (guard, 1), 0) &&
      operand (made_by (operand (guard, 0), "IsNaN"), 0) == operand (guard, 2))
    value = operand (guard, 2);

  softmax = made_by (value, "Softmax");
  if (softmax == NULL)
    return NULL;

  attribute = ggo_onnx_find_attribute (softmax->node, "axis");
  axis = attribute != NULL ? attribute->integer : call->opset < 13 ? 1 : -1;
  return axis == -1 || axis == ggo_tensor_get_rank (value->tensor) - 1 ? softmax : NULL;
}

/* An operand of the product, without a factor that the scale can take over. */
static GgoTensor *
get_factor (GgoOnnxCall *call, Scores *scores, guint index)
{
  const GgoOnnxValue *value = operand (scores->product->producer, index);
  const GgoOnnxValue *plain = unscale (call, value, &scores->scale);

  return (plain != NULL ? plain : value)->tensor;
}

/* softmax (scores) @ values. If others read the weights too, they are computed anyway. */
static GgoTensor *
match_attention (GgoOnnxCall *call)
{
  const GgoOnnxValue *weights = operand (call->step, 0);
  g_autoptr (GgoAttentionOptions) options = NULL;
  GgoTensor *query, *keys;
  Scores scores;

  if (weights->n_readers > 1 ||
      !trace_scores (call, operand (get_softmax (call, weights), 0), 0, &scores) ||
      !ggo_onnx_same_shape (scores.product->tensor, INPUT (0)))
    return NULL;

  query = get_factor (call, &scores, 0);
  keys = get_factor (call, &scores, 1);
  if (!isnormal ((float) scores.scale))
    return NULL;

  options = ggo_attention_options_new ();
  ggo_attention_options_set_scale (options, scores.scale);
  ggo_attention_options_set_mask (options, scores.mask);
  ggo_attention_options_set_fill_limit (options, scores.filled ? ABSORBING_FILL : 0);
  return BUILD (attention, query, BUILD (swapaxes, keys, -2, -1), INPUT (1), options);
}

/* Sums that are F32 from the start take their scale, bias and activation as an epilogue. */
static GgoTensor *
match_integer_product (GgoOnnxCall *call)
{
  const GgoOnnxValue *sums = call->step->inputs[0];

  if (made_by (sums, "MatMulInteger") == NULL || sums->n_readers > 1 ||
      ggo_onnx_type (call, "to", GGO_DATA_TYPE_INVALID) != GGO_DATA_TYPE_F32)
    return NULL;
  return ggo_onnx_multiply_integers (call, sums->producer, GGO_DATA_TYPE_F32);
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
    { "Cast", match_integer_product },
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
        /* Going on without the match would make the bits depend on free memory. */
        if (g_error_matches (call->builder->error, GGO_ERROR, GGO_ERROR_NO_MEMORY))
          break;
        g_clear_error (&call->builder->error);
      }
  return result;
}
