/* ONNX's operators that view, cut and join tensors. */
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

static GgoTensor *
fail_rank (GgoOnnxCall *call)
{
  return ggo_onnx_fail (call, GGO_ERROR_LIMIT, _ ("A tensor has at most %d axes"),
                        GGO_ONNX_MAX_RANK);
}

static const char *
find_excess (gint64 rank)
{
  return rank > GGO_ONNX_MAX_RANK ? _ ("to more than 8 axes") : NULL;
}

static gint64
count_numbers (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts)
{
  GgoTensor *list = ggo_onnx_find_constant (node, index, facts);

  return list != NULL ? ggo_tensor_get_n_elements (list) : 0;
}

const char *
ggo_onnx_find_long_shape (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  return find_excess (count_numbers (node, node->inputs->len - 1, facts));
}

static const char *
find_long_order (const GgoOnnxNode *node, const GgoOnnxFacts *facts G_GNUC_UNUSED)
{
  return find_excess (ggo_onnx_count_integers (node, "perm"));
}

static const char *
find_many_new_axes (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  gint64 n_new = MAX (ggo_onnx_count_integers (node, "axes"), count_numbers (node, 1, facts));

  return find_excess (MAX (ggo_onnx_find_port (node, 0, facts).rank, 0) + n_new);
}

static GgoTensor *
identity (GgoOnnxCall *call)
{
  return INPUT (0);
}

static gboolean
is_nonzero (GgoTensor *scalar)
{
  g_autofree double *numbers = NULL;
  gsize count;

  if (scalar != NULL && ggo_tensor_get_n_elements (scalar) == 1)
    numbers = ggo_tensor_to_doubles (scalar, &count, NULL);
  return numbers != NULL && numbers[0] != 0;
}

static const char *
find_training (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  if (!is_nonzero (ggo_onnx_find_constant (node, 2, facts)))
    return NULL;
  return *(const char *) node->inputs->pdata[1] == '\0' ||
                 is_nonzero (ggo_onnx_find_constant (node, 1, facts))
             ? _ ("in training mode")
             : NULL;
}

/* Where inputs decide on training, only the call can tell. */
static GgoTensor *
dropout (GgoOnnxCall *call)
{
  GgoOnnxShape shape = ggo_onnx_shape (INPUT (0));
  GgoOnnxReals ratio = ggo_onnx_reals (call, NULL, 1);
  GgoDataType mask_type =
      call->opset < 10 ? ggo_tensor_get_data_type (INPUT (0)) : GGO_DATA_TYPE_BOOL;

  if (ggo_onnx_single_int (call, NULL, 2, FALSE) && (ratio.length != 1 || ratio.values[0] != 0))
    return ggo_onnx_fail (call, GGO_ERROR_UNSUPPORTED, _ ("Training mode is not supported"));

  ggo_onnx_set_output (
      call, 1, BUILD (broadcast_to, BUILD (new_scalar, mask_type, 1), shape.dims, shape.rank));
  return INPUT (0);
}

static GgoTensor *
reshape (GgoOnnxCall *call)
{
  GgoOnnxShape old = ggo_onnx_shape (INPUT (0));
  GgoOnnxInts wanted = ggo_onnx_ints (call, NULL, 1);
  gboolean zero_copies = !ggo_onnx_int (call, "allowzero", 0);
  gint64 dims[GGO_ONNX_MAX_RANK] = { 0 };

  if (wanted.length > GGO_ONNX_MAX_RANK)
    return fail_rank (call);

  for (gsize i = 0; i < wanted.length; i++)
    dims[i] = wanted.values[i] == 0 && zero_copies
                  ? old.dims[ggo_onnx_axis (call, (gint64) i, old.rank)]
                  : wanted.values[i];
  return BUILD (reshape, INPUT (0), dims, wanted.length);
}

static GgoTensor *
flatten (GgoOnnxCall *call)
{
  int rank = ggo_tensor_get_rank (INPUT (0));

  return ggo_onnx_flatten (call, INPUT (0),
                           ggo_onnx_int (call, "axis", 1) == rank ? rank
                                                                  : ggo_onnx_main_axis (call, 1));
}

static guint
to_bits (GgoOnnxAxes axes)
{
  guint bits = 0;

  for (gsize i = 0; i < axes.length; i++)
    bits |= 1u << axes.values[i];
  return bits;
}

static GgoTensor *
squeeze (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0);
  GgoOnnxShape shape = ggo_onnx_shape (x);
  GgoOnnxInts list = ggo_onnx_ints (call, "axes", 1);
  guint named = to_bits (ggo_onnx_axes (call, list, shape.rank));

  for (int axis = shape.rank - 1; axis >= 0; axis--)
    if (list.length > 0 ? named & 1u << axis : shape.dims[axis] == 1)
      x = BUILD (squeeze, x, axis);
  return x;
}

static GgoTensor *
unsqueeze (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0);
  GgoOnnxInts list = ggo_onnx_ints (call, "axes", 1);
  gsize rank = ggo_tensor_get_rank (x) + list.length;
  guint named;

  if (!list.given)
    return ggo_onnx_fail (call, GGO_ERROR_MALFORMED, _ ("There are no axes"));
  if (rank > GGO_ONNX_MAX_RANK)
    return fail_rank (call);

  named = to_bits (ggo_onnx_axes (call, list, (int) rank));
  for (int axis = 0; axis < (int) rank; axis++)
    if (named & 1u << axis)
      x = BUILD (expand_dims, x, axis);
  return x;
}

static GgoTensor *
transpose (GgoOnnxCall *call)
{
  GgoOnnxInts order = ggo_onnx_ints (call, "perm", GGO_ONNX_MANY);
  GgoOnnxAxes axes = ggo_onnx_axes (call, order, ggo_tensor_get_rank (INPUT (0)));

  return order.given ? BUILD (permute, INPUT (0), axes.values, axes.length)
                     : BUILD (transpose, INPUT (0));
}

/* Unlike broadcast_to(), it lets the wanted shape broadcast too. */
static GgoTensor *
expand (GgoOnnxCall *call)
{
  GgoOnnxShape old = ggo_onnx_shape (INPUT (0));
  GgoOnnxInts wanted = ggo_onnx_ints (call, NULL, 1);
  gsize rank = MAX (wanted.length, (gsize) old.rank);
  gint64 dims[GGO_ONNX_MAX_RANK] = { 0 };

  if (rank > GGO_ONNX_MAX_RANK)
    return fail_rank (call);

  for (gsize back = 1; back <= rank; back++)
    {
      gint64 length = back <= wanted.length ? wanted.values[wanted.length - back] : 1;

      dims[rank - back] =
          length == 1 && back <= (gsize) old.rank ? old.dims[old.rank - back] : length;
    }
  return BUILD (broadcast_to, INPUT (0), dims, rank);
}

static GgoTensor *
slice (GgoOnnxCall *call)
{
  GgoTensor *x = INPUT (0);
  GgoOnnxShape shape = ggo_onnx_shape (x);
  GgoOnnxInts starts = ggo_onnx_ints (call, "starts", 1), ends = ggo_onnx_ints (call, "ends", 2);
  GgoOnnxInts list = ggo_onnx_ints (call, "axes", 3), steps = ggo_onnx_ints (call, NULL, 4);
  GgoOnnxAxes axes = ggo_onnx_axes (call, list, shape.rank);

  if (!starts.given || ends.length != starts.length || axes.length < starts.length ||
      (list.given && list.length != starts.length) ||
      (steps.given && steps.length != starts.length))
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Starts, ends, axes and steps do not match"));

  for (gsize i = 0; i < starts.length; i++)
    {
      /* Going backwards from before the first element, Python takes none and ONNX takes that. */
      gint64 start = MAX (starts.values[i], -shape.dims[axes.values[i]]);

      x = BUILD (slice, x, axes.values[i], start, ends.values[i],
                 steps.given ? steps.values[i] : 1);
    }
  return x;
}

static GgoTensor *
split (GgoOnnxCall *call)
{
  int axis = ggo_onnx_main_axis (call, 0);
  gint64 length = ggo_onnx_shape (INPUT (0)).dims[axis], start = 0;
  gint64 n_parts = call->step->n_outputs;
  GgoOnnxInts sizes = ggo_onnx_ints (call, "split", 1);
  GgoTensor *first = NULL;

  if (n_parts == 0 || ggo_onnx_int (call, "num_outputs", n_parts) != n_parts ||
      (sizes.length > 0 && sizes.length != (gsize) n_parts))
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("There must be one output for each part"));

  for (guint i = 0; i < n_parts; i++)
    {
      gint64 even = length / n_parts + (length % n_parts != 0);
      gint64 size = sizes.length > 0 ? sizes.values[i] : MIN (even, length - start);
      GgoTensor *part;

      if (size < 0 || size > length - start || (i == n_parts - 1 && start + size != length))
        return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The parts do not add up to %" PRId64),
                              length);

      part = BUILD (slice, INPUT (0), axis, start, start + size, 1);
      ggo_onnx_set_output (call, i, part);
      first = i == 0 ? part : first;
      start += size;
    }
  return first;
}

static GgoTensor *
concat (GgoOnnxCall *call)
{
  g_autofree GgoTensor **parts = g_new (GgoTensor *, call->step->n_inputs);

  for (guint i = 0; i < call->step->n_inputs; i++)
    parts[i] = INPUT (i);
  return BUILD (concat, parts, call->step->n_inputs, ggo_onnx_main_axis (call, 1));
}

static GgoTensor *
gather (GgoOnnxCall *call)
{
  return BUILD (take, INPUT (0), INPUT (1), ggo_onnx_main_axis (call, 0));
}

const GgoOnnxOperator ggo_onnx_layout_operators[] = {
  { "Concat", concat, 1, GGO_ONNX_MANY, .attributes = "axis:i" },
  /* The ratio and the seed matter only in training. */
  { "Dropout", dropout, 1, 3, "is_test=1 ratio:f seed:i", .extra_outputs = 1,
    .shaping = 1 << 1 | 1 << 2, .find_unsupported = find_training },
  { "Expand", expand, 2, 2, .shaping = 1 << 1, .view = TRUE,
    .find_unsupported = ggo_onnx_find_long_shape },
  { "Flatten", flatten, 1, 1, "axis:i", .view = TRUE },
  { "Gather", gather, 2, 2, .attributes = "axis:i" },
  { "Identity", identity, 1, 1, .view = TRUE },
  { "Reshape", reshape, 2, 2, "allowzero:i", .shaping = 1 << 1, .since = 5, .view = TRUE,
    .find_unsupported = ggo_onnx_find_long_shape },
  { "Slice", slice, 1, 5, "starts:I ends:I axes:I", .shaping = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4,
    .view = TRUE },
  { "Split", split, 1, 2, "axis:i num_outputs:i split:I", .extra_outputs = GGO_ONNX_MANY,
    .shaping = 1 << 1, .view = TRUE },
  { "Squeeze", squeeze, 1, 2, "axes:I", .shaping = 1 << 1, .view = TRUE },
  { "Transpose", transpose, 1, 1, "perm:I", .view = TRUE, .find_unsupported = find_long_order },
  { "Unsqueeze", unsqueeze, 1, 2, "axes:I", .shaping = 1 << 1, .view = TRUE,
    .find_unsupported = find_many_new_axes },
  { NULL },
};
