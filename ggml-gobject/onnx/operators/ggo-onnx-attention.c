/* ONNX's Attention and RotaryEmbedding. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

enum
{
  QUERY,
  KEY,
  VALUE,
  MASK,
  PAST_KEY,
  PAST_VALUE,
  KEY_COUNTS,
};

enum
{
  SCORES_OUTPUT = 3
};

static gint64
get_length (GgoTensor *x, int axis)
{
  return ggo_onnx_shape (x).dims[axis];
}

/* As [batch, heads, tokens, size]. An input of rank 3 has its heads side by side. */
static GgoTensor *
split_heads (GgoOnnxCall *call, guint index, const char *attribute)
{
  GgoTensor *x = INPUT (index);
  GgoOnnxShape shape = ggo_onnx_shape (x);
  gint64 n_heads = ggo_onnx_int (call, attribute, 0);

  if (shape.rank == 4 && (n_heads == 0 || n_heads == shape.dims[1]))
    return x;
  if (shape.rank != 3 || n_heads < 1 || shape.dims[2] % n_heads != 0)
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Input %u does not fit “%s”"), index,
                          attribute);

  x = BUILD (reshape, x, GGO_DIMS (shape.dims[0], shape.dims[1], n_heads, shape.dims[2] / n_heads));
  return BUILD (swapaxes, x, 1, 2);
}

/* Gives @y the rank and type of the first input. */
static GgoTensor *
join_heads (GgoOnnxCall *call, GgoTensor *y)
{
  GgoOnnxShape shape = ggo_onnx_shape (y);

  if (ggo_tensor_get_rank (INPUT (0)) == 3)
    y = BUILD (reshape, BUILD (swapaxes, y, 1, 2),
               GGO_DIMS (shape.dims[0], shape.dims[2], shape.dims[1] * shape.dims[3]));
  return ggo_onnx_cast_like (call, y, INPUT (0));
}

static GgoTensor *
append_to_past (GgoOnnxCall *call, guint index, guint past)
{
  GgoTensor *parts[] = { INPUT (past), split_heads (call, index, "kv_num_heads") };
  GgoTensor *all = parts[0] != NULL ? BUILD (concat, parts, 2, 2) : parts[1];

  ggo_onnx_set_output (call, index, all);
  return all;
}

static GgoTensor *
number (GgoOnnxCall *call, double value)
{
  return BUILD (new_scalar, GGO_DATA_TYPE_F32, value);
}

/* A bias is added to the scores. NULL stands for zeros. */
static GgoTensor *
hide_unless (GgoOnnxCall *call, GgoTensor *bias, GgoTensor *seen)
{
  return BUILD (where, seen, bias != NULL ? bias : number (call, 0), number (call, -INFINITY));
}

/* A mask may end early, which hides the later keys. */
static GgoTensor *
read_mask (GgoOnnxCall *call, gint64 n_keys)
{
  GgoTensor *mask = INPUT (MASK);
  GgoOnnxShape shape;

  if (mask == NULL)
    return NULL;

  shape = ggo_onnx_shape (mask);
  mask = ggo_tensor_get_data_type (mask) == GGO_DATA_TYPE_BOOL
             ? hide_unless (call, NULL, mask)
             : ggo_onnx_cast (call, mask, GGO_DATA_TYPE_F32);
  if (shape.rank == 0 || shape.dims[shape.rank - 1] >= n_keys)
    return mask;
  return BUILD (pad, mask, GGO_DIMS (0), GGO_DIMS (n_keys - shape.dims[shape.rank - 1]),
                GGO_PAD_MODE_CONSTANT, number (call, -INFINITY));
}

static GgoTensor *
make_bias (GgoOnnxCall *call, gint64 n_queries, gint64 n_keys, gboolean causal)
{
  gint64 left = ggo_onnx_int (call, "left_window_size", -1);
  gint64 right = causal ? 0 : ggo_onnx_int (call, "right_window_size", -1);
  GgoTensor *bias = read_mask (call, n_keys);
  GgoTensor *keys = ggo_onnx_count (call, n_keys);
  GgoTensor *places = BUILD (expand_dims, ggo_onnx_count (call, n_queries), 1);
  GgoTensor *ahead;

  if (INPUT (KEY_COUNTS) != NULL)
    {
      GgoTensor *counts = ggo_onnx_align (call, INPUT (KEY_COUNTS), 0, 4);

      bias = hide_unless (call, bias, BUILD (less, keys, counts));
      places = BUILD (add, places, BUILD (subtract_scalar, counts, (double) n_queries));
    }
  else if (INPUT (PAST_KEY) != NULL)
    places = BUILD (add_scalar, places, (double) get_length (INPUT (PAST_KEY), 2));

  ahead = BUILD (subtract, keys, places);
  if (left >= 0 && left <= G_MAXINT)
    bias = hide_unless (call, bias, BUILD (greater_equal, ahead, SCALAR (ahead, (double) -left)));
  if (right >= 0 && right <= G_MAXINT)
    bias = hide_unless (call, bias, BUILD (less_equal, ahead, SCALAR (ahead, (double) right)));
  return bias;
}

/* A product in F32, in which each head of @b serves a run of the heads of @a. */
static GgoTensor *
multiply_grouped (GgoOnnxCall *call, GgoTensor *a, GgoTensor *b)
{
  GgoOnnxShape shape = ggo_onnx_shape (a);
  gint64 n_groups = MAX (get_length (b, 1), 1);
  GgoTensor *grouped = BUILD (
      reshape, ggo_onnx_cast (call, a, GGO_DATA_TYPE_F32),
      GGO_DIMS (shape.dims[0], n_groups, shape.dims[1] / n_groups, shape.dims[2], shape.dims[3]));

  return BUILD (reshape, BUILD (matmul, grouped, BUILD (expand_dims, b, 2)),
                GGO_DIMS (shape.dims[0], shape.dims[1], shape.dims[2], get_length (b, 3)));
}

/* For what the fused operation does not do: cap the scores, or show them. */
static GgoTensor *
attend_in_steps (GgoOnnxCall *call, GgoTensor *const *operands, GgoTensor *bias, double scale)
{
  double cap = ggo_onnx_real (call, "softcap", 0);
  GgoTensor *keys = BUILD (swapaxes, operands[KEY], 2, 3);
  GgoTensor *stages[4];

  stages[0] = BUILD (multiply_scalar, multiply_grouped (call, operands[QUERY], keys), scale);
  stages[1] =
      cap > 0 ? BUILD (multiply_scalar, BUILD (tanh, BUILD (divide_scalar, stages[0], cap)), cap)
              : stages[0];
  stages[2] = bias != NULL ? BUILD (add, stages[1], bias) : stages[1];
  stages[3] = BUILD (softmax, stages[2], -1);

  /* A query that sees no key gives zeros. */
  if (bias != NULL)
    stages[3] =
        BUILD (where, BUILD (equal, bias, number (call, -INFINITY)), number (call, 0), stages[3]);

  ggo_onnx_set_output (call, SCORES_OUTPUT,
                       ggo_onnx_cast_like (call,
                                           stages[ggo_onnx_choice (call, "qk_matmul_output_mode")],
                                           INPUT (0)));
  return multiply_grouped (call, stages[3], operands[VALUE]);
}

static GgoTensor *
attention (GgoOnnxCall *call)
{
  GgoTensor *operands[] = {
    split_heads (call, QUERY, "q_num_heads"),
    append_to_past (call, KEY, PAST_KEY),
    append_to_past (call, VALUE, PAST_VALUE),
  };
  gint64 n_queries = get_length (operands[QUERY], 2), n_keys = get_length (operands[KEY], 2);
  gint64 n_past = INPUT (PAST_KEY) != NULL ? get_length (INPUT (PAST_KEY), 2) : 0;
  double scale = ggo_onnx_real (call, "scale", 1 / sqrt ((double) get_length (operands[QUERY], 3)));
  gboolean causal = ggo_onnx_int (call, "is_causal", 0) != 0;
  g_autoptr (GgoAttentionOptions) options = NULL;

  /* The fused operation takes its queries for the last of the keys. */
  gboolean queries_last = INPUT (KEY_COUNTS) == NULL && n_past + n_queries == n_keys;

  if (INPUT (KEY_COUNTS) != NULL && INPUT (PAST_KEY) != NULL)
    return ggo_onnx_fail (call, GGO_ERROR_MALFORMED, _ ("There are both past keys and key counts"));
  if (ggo_onnx_wants_output (call, SCORES_OUTPUT) || ggo_onnx_real (call, "softcap", 0) > 0 ||
      !isnormal (scale))
    return join_heads (
        call, attend_in_steps (call, operands, make_bias (call, n_queries, n_keys, causal), scale));

  options = ggo_attention_options_new ();
  ggo_attention_options_set_scale (options, scale);
  ggo_attention_options_set_causal (options, causal && queries_last);
  ggo_attention_options_set_mask (options,
                                  make_bias (call, n_queries, n_keys, causal && !queries_last));
  return join_heads (call,
                     BUILD (attention, operands[QUERY], operands[KEY], operands[VALUE], options));
}

/* The cosines or sines, as [batch, 1, tokens, pairs]. */
static GgoTensor *
read_table (GgoOnnxCall *call, guint index)
{
  GgoTensor *table = INPUT (3) != NULL ? BUILD (take, INPUT (index), INPUT (3), 0) : INPUT (index);

  if (ggo_tensor_get_rank (table) != 3)
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Input %u must give a row for each token"),
                          index);
  return BUILD (expand_dims, ggo_onnx_cast (call, table, GGO_DATA_TYPE_F32), 1);
}

static GgoTensor *
rotary_embedding (GgoOnnxCall *call)
{
  GgoTensor *x = ggo_onnx_cast (call, split_heads (call, 0, "num_heads"), GGO_DATA_TYPE_F32);
  GgoTensor *cosines = read_table (call, 1), *sines = read_table (call, 2);
  gint64 size = get_length (x, 3), length = ggo_onnx_int (call, "rotary_embedding_dim", 0);
  gboolean adjacent = ggo_onnx_int (call, "interleaved", 0) != 0;
  GgoTensor *first, *second, *parts[2];

  length = length != 0 ? length : size;
  if (length > size || length != 2 * get_length (cosines, 3))
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The tables must have a number for each pair"));

  first = BUILD (slice, x, 3, 0, adjacent ? length : length / 2, 1 + adjacent);
  second = BUILD (slice, x, 3, adjacent ? 1 : length / 2, length, 1 + adjacent);
  parts[0] = BUILD (subtract, BUILD (multiply, first, cosines), BUILD (multiply, second, sines));
  parts[1] = BUILD (add, BUILD (multiply, first, sines), BUILD (multiply, second, cosines));
  for (int i = 0; i < 2 && adjacent; i++)
    parts[i] = BUILD (expand_dims, parts[i], 4);

  parts[0] =
      ggo_onnx_reshape_like (call, BUILD (concat, parts, 2, -1), BUILD (slice, x, 3, 0, length, 1));
  parts[1] = BUILD (slice, x, 3, length, size, 1);
  return join_heads (call, length < size ? BUILD (concat, parts, 2, 3) : parts[0]);
}

const GgoOnnxOperator ggo_onnx_attention_operators[] = {
  /* The softmax is in F32, which is at least as precise as these choices ask. */
  { "Attention", attention, 3, 7,
    "is_causal:i kv_num_heads:i q_num_heads:i left_window_size:i right_window_size:i scale:f "
    "softcap:f qk_matmul_output_mode=0|1|2|3 softmax_precision=1|10|16",
    .extra_outputs = 3, .since = 23 },
  { "RotaryEmbedding", rotary_embedding, 3, 4, "interleaved:i num_heads:i rotary_embedding_dim:i",
    .since = 23 },
  { NULL },
};
