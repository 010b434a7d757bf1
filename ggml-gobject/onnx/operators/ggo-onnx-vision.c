/* ONNX's convolutions, pools, and norms over channels. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-channels.h"
#include "ggml-gobject/core/ops/ggo-tensor-vision.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <string.h>

#define MAX_SPATIAL_AXES 3

/* Sums of products of two such numbers cannot overflow. */
#define MAX_EXTENT (1 << 30)

typedef enum
{
  PAD_EXPLICIT,
  PAD_SAME_UPPER,
  PAD_SAME_LOWER,
  PAD_VALID,
} AutoPad;

typedef struct
{
  int n_axes;
  gint64 lengths[MAX_SPATIAL_AXES];
  gint64 kernel[MAX_SPATIAL_AXES];
  gint64 strides[MAX_SPATIAL_AXES];
  gint64 dilations[MAX_SPATIAL_AXES];
  gint64 padding[2 * MAX_SPATIAL_AXES];
} Window;

static void
copy_extents (GgoOnnxCall *call,
              const char *what,
              GgoOnnxInts list,
              int length,
              gint64 lowest,
              gint64 *values)
{
  if (list.given && list.length != (gsize) length)
    ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("“%s” must have %d numbers"), what, length);

  for (int i = 0; i < length; i++)
    {
      values[i] = list.length == (gsize) length ? list.values[i] : lowest;
      if (values[i] < lowest || values[i] > MAX_EXTENT)
        {
          ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("“%s” cannot hold %" PRId64), what, values[i]);
          values[i] = lowest;
        }
    }
}

/* Without the attribute, all values are @lowest. */
static void
read_extents (GgoOnnxCall *call, const char *name, int length, gint64 lowest, gint64 *values)
{
  copy_extents (call, name, ggo_onnx_ints (call, name, GGO_ONNX_MANY), length, lowest, values);
}

/* @weight is NULL for a pool. */
static Window
read_window (GgoOnnxCall *call, GgoTensor *weight)
{
  GgoOnnxShape shape = ggo_onnx_shape (INPUT (0));
  Window window = { 0 };
  int n = shape.rank - 2;

  if (n < 1 || n > MAX_SPATIAL_AXES - (weight != NULL))
    {
      ggo_onnx_fail (call, n > 0 && weight != NULL ? GGO_ERROR_UNSUPPORTED : GGO_ERROR_SHAPE,
                     _ ("An input of rank %d is not supported"), shape.rank);
      return window;
    }

  window.n_axes = n;
  copy_extents (call, "shape", (GgoOnnxInts){ shape.dims + 2, n, TRUE }, n, 0, window.lengths);
  read_extents (call, "kernel_shape", n, 1, window.kernel);
  read_extents (call, "strides", n, 1, window.strides);
  read_extents (call, "dilations", n, 1, window.dilations);
  read_extents (call, "pads", 2 * n, 0, window.padding);

  if (weight != NULL)
    {
      GgoOnnxShape filters = ggo_onnx_shape (weight);

      if (ggo_onnx_find_attribute (call->step->node, "kernel_shape") != NULL &&
          memcmp (window.kernel, filters.dims + 2, n * sizeof (gint64)) != 0)
        ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("“kernel_shape” is not that of the weight"));
      copy_extents (call, "kernel_shape", (GgoOnnxInts){ filters.dims + 2, n, TRUE }, n, 1,
                    window.kernel);
    }
  return window;
}

static gint64
get_reach (const Window *window, int axis)
{
  return (window->kernel[axis] - 1) * window->dilations[axis] + 1;
}

static void
share_padding (Window *window, int axis, gint64 total, AutoPad mode)
{
  /* A negative total lengthens the output, at its end. */
  gint64 before = total < 0 ? 0 : mode == PAD_SAME_UPPER ? total / 2 : total - total / 2;

  window->padding[axis] = before;
  window->padding[window->n_axes + axis] = total - before;
}

static void
pad_automatically (GgoOnnxCall *call, Window *window)
{
  AutoPad mode = ggo_onnx_choice (call, "auto_pad");

  for (int i = 0; i < window->n_axes && mode != PAD_EXPLICIT; i++)
    {
      gint64 after_last_start = (window->lengths[i] - 1) % window->strides[i] + 1;

      share_padding (window, i,
                     mode == PAD_VALID ? 0 : MAX (get_reach (window, i) - after_last_start, 0),
                     mode);
    }
}

static GgoWindowOptions *
make_options (GgoOnnxCall *call, const Window *window)
{
  gboolean rounds_up =
      ggo_onnx_int (call, "ceil_mode", 0) && ggo_onnx_choice (call, "auto_pad") == PAD_EXPLICIT;
  gint64 groups = ggo_onnx_int (call, "group", 1);
  GgoWindowOptions *options = ggo_window_options_new ();

  g_object_set (options, "groups", groups, "ceil-mode", rounds_up, "count-padding",
                ggo_onnx_int (call, "count_include_pad", 0) != 0, NULL);
  ggo_window_options_set_strides (options, window->strides, window->n_axes);
  ggo_window_options_set_dilations (options, window->dilations, window->n_axes);
  ggo_window_options_set_padding (options, window->padding, 2 * window->n_axes);
  return options;
}

/* Exports from TensorFlow pad in a step of its own, whose copy the window's padding saves. Gives
 * the tensor to convolve. */
static GgoTensor *
absorb_padding (GgoOnnxCall *call, Window *window)
{
  GgoOnnxStep *producer = call->step->inputs[0]->producer;
  gint64 starts[2 * GGO_ONNX_MAX_RANK];
  const gint64 *ends = starts + window->n_axes + 2;

  if (call->builder->error != NULL || !ggo_onnx_get_zero_padding (call, producer, starts) ||
      starts[0] + starts[1] + ends[0] + ends[1] > 0)
    return INPUT (0);

  for (int i = 0; i < window->n_axes; i++)
    {
      window->padding[i] += starts[2 + i];
      window->padding[window->n_axes + i] += ends[2 + i];
    }
  return producer->inputs[0]->tensor;
}

static GgoTensor *
convolve (GgoOnnxCall *call, GgoTensor *weight, GgoTensor *bias)
{
  Window window = read_window (call, weight);
  g_autoptr (GgoWindowOptions) options = NULL;
  GgoTensor *x;

  pad_automatically (call, &window);
  x = absorb_padding (call, &window);
  options = make_options (call, &window);
  return BUILD (conv, x, weight, bias, options);
}

/* The kernels take F32. A plan would widen a weight too, but then could not share its packing. */
static GgoTensor *
get_wide_weight (GgoOnnxCall *call)
{
  GgoTensor *weight = INPUT (1);

  if (!call->step->inputs[1]->fixed || !ggo_onnx_is_real (weight) ||
      ggo_tensor_get_data_type (weight) == GGO_DATA_TYPE_F32)
    return weight;
  return ggo_onnx_keep (call, 0, BUILD (cast, weight, GGO_DATA_TYPE_F32));
}

static GgoTensor *
conv (GgoOnnxCall *call)
{
  return ggo_onnx_cast_like (call, convolve (call, get_wide_weight (call), INPUT (2)), INPUT (0));
}

static GgoTensor *
conv_transpose (GgoOnnxCall *call)
{
  gboolean sized = ggo_onnx_find_attribute (call->step->node, "output_shape") != NULL;
  AutoPad mode = ggo_onnx_choice (call, "auto_pad");
  Window window = read_window (call, INPUT (1));
  gint64 extra[MAX_SPATIAL_AXES], wanted[MAX_SPATIAL_AXES];
  g_autoptr (GgoWindowOptions) options = NULL;

  read_extents (call, "output_padding", window.n_axes, 0, extra);
  read_extents (call, "output_shape", window.n_axes, 0, wanted);
  for (int i = 0; i < window.n_axes; i++)
    {
      gint64 full = (window.lengths[i] - 1) * window.strides[i] + get_reach (&window, i) + extra[i];

      if (sized)
        share_padding (&window, i, full - wanted[i], mode);
      else if (mode != PAD_EXPLICIT)
        share_padding (&window, i,
                       mode == PAD_VALID ? 0 : full - window.lengths[i] * window.strides[i], mode);
    }

  options = make_options (call, &window);
  ggo_window_options_set_output_padding (options, extra, window.n_axes);
  return ggo_onnx_cast_like (
      call, BUILD (conv_transpose, INPUT (0), get_wide_weight (call), INPUT (2), options),
      INPUT (0));
}

/* Where the taps of each window lie along @axis, as [windows, taps]. One in the padding gives way
 * to the nearest of its window that is not, which changes no maximum. */
static GgoTensor *
locate_taps (GgoOnnxCall *call, const Window *window, int axis, gint64 n_windows)
{
  GgoTensor *windows = BUILD (expand_dims, ggo_onnx_count (call, n_windows), 1);
  GgoTensor *gap = SCALAR (windows, (double) window->dilations[axis]);
  GgoTensor *end = SCALAR (windows, (double) window->lengths[axis] - 1);
  GgoTensor *starts =
      BUILD (subtract_scalar, BUILD (multiply_scalar, windows, (double) window->strides[axis]),
             (double) window->padding[axis]);
  GgoTensor *taps =
      BUILD (add, starts, BUILD (multiply, ggo_onnx_count (call, window->kernel[axis]), gap));
  GgoTensor *last = BUILD (subtract, end, BUILD (remainder, BUILD (subtract, end, starts), gap));

  taps = BUILD (minimum, BUILD (maximum, taps, BUILD (remainder, starts, gap)), last);
  return BUILD (maximum, taps, SCALAR (taps, 0));
}

/* The offset in its plane of each tap, as [windows, taps]. */
static GgoTensor *
list_taps (GgoOnnxCall *call, const Window *window, GgoTensor *pooled, gboolean column_major)
{
  GgoOnnxShape shape = ggo_onnx_shape (pooled);
  GgoTensor *offsets = BUILD (new_scalar, GGO_DATA_TYPE_I64, 0);
  int n = window->n_axes;

  for (int i = 0; i < n; i++)
    {
      int axis = column_major ? n - 1 - i : i;
      gint64 dims[2 * MAX_SPATIAL_AXES] = { 1, 1, 1, 1, 1, 1 };

      dims[axis] = shape.dims[2 + axis];
      dims[n + axis] = window->kernel[axis];
      offsets = BUILD (
          add, BUILD (multiply_scalar, offsets, (double) window->lengths[axis]),
          BUILD (reshape, locate_taps (call, window, axis, dims[axis]), dims, 2 * (gsize) n));
    }
  return ggo_onnx_flatten (call, offsets, n);
}

/* The index of each window's first maximum, among all elements of @x. */
static GgoTensor *
find_maxima (GgoOnnxCall *call, GgoTensor *x, const Window *window, GgoTensor *pooled)
{
  GgoTensor *planes = ggo_onnx_flatten (call, x, 2);
  GgoTensor *taps = list_taps (call, window, pooled, FALSE);
  GgoTensor *best = BUILD (argmax, BUILD (take, planes, taps, 1), 2, FALSE);
  GgoOnnxShape table = ggo_onnx_shape (taps), sides = ggo_onnx_shape (planes);
  GgoTensor *starts =
      BUILD (multiply_scalar, ggo_onnx_count (call, sides.dims[0]), (double) sides.dims[1]);

  if (ggo_onnx_choice (call, "storage_order"))
    taps = list_taps (call, window, pooled, TRUE);
  best =
      BUILD (add, best,
             BUILD (multiply_scalar, ggo_onnx_count (call, table.dims[0]), (double) table.dims[1]));
  best = BUILD (take, BUILD (reshape, taps, GGO_DIMS (-1)), best, 0);
  return ggo_onnx_reshape_like (call, BUILD (add, best, BUILD (expand_dims, starts, 1)), pooled);
}

static GgoTensor *
pool (GgoOnnxCall *call, gboolean average)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
  Window window = read_window (call, NULL);
  g_autoptr (GgoWindowOptions) options = NULL;
  GgoTensor *y;

  pad_automatically (call, &window);
  options = make_options (call, &window);
  y = average ? BUILD (average_pool, x, window.kernel, window.n_axes, options)
              : BUILD (max_pool, x, window.kernel, window.n_axes, options);
  if (ggo_onnx_wants_output (call, 1))
    ggo_onnx_set_output (call, 1, find_maxima (call, x, &window, y));
  return ggo_onnx_cast_like (call, y, INPUT (0));
}

static GgoTensor *
max_pool (GgoOnnxCall *call)
{
  return pool (call, FALSE);
}

static GgoTensor *
average_pool (GgoOnnxCall *call)
{
  return pool (call, TRUE);
}

static gboolean
has_fixed_parameters (const GgoOnnxStep *step)
{
  for (guint i = 1; i < step->n_inputs; i++)
    if (step->inputs[i] != NULL && !step->inputs[i]->fixed)
      return FALSE;
  return TRUE;
}

/* The convolution of @before, with the weight and bias that give the norm's result. */
static GgoTensor *
fold_batch_norm (GgoOnnxCall *call, GgoOnnxCall *before, double epsilon)
{
  GgoTensor *weight = ggo_onnx_input (before, 1), *bias = ggo_onnx_input (before, 2);
  GgoTensor *variance = ggo_onnx_cast (call, INPUT (4), GGO_DATA_TYPE_F32);
  GgoTensor *factor =
      BUILD (divide, INPUT (1), BUILD (sqrt, BUILD (add_scalar, variance, epsilon)));
  GgoTensor *offset =
      bias != NULL ? BUILD (subtract, bias, INPUT (3)) : BUILD (negative, INPUT (3));

  weight = BUILD (multiply, weight, ggo_onnx_align (call, factor, 0, ggo_tensor_get_rank (weight)));
  bias = BUILD (add, BUILD (multiply, offset, factor), INPUT (2));
  return convolve (before, ggo_onnx_keep (call, 0, weight), ggo_onnx_keep (call, 1, bias));
}

static GgoTensor *
batch_norm (GgoOnnxCall *call)
{
  const GgoOnnxValue *x = call->step->inputs[0];
  double epsilon = ggo_onnx_real (call, "epsilon", 1e-5);
  GgoTensor *plain =
      ggo_onnx_cast_like (call,
                          BUILD (batch_norm, ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32),
                                 INPUT (3), INPUT (4), INPUT (1), INPUT (2), epsilon),
                          INPUT (0));
  GgoOnnxCall before = *call;

  before.step = x->producer;
  if (before.step == NULL || before.step->op->lower != conv || x->n_readers > 1 || x->fixed ||
      ggo_tensor_get_data_type (plain) != GGO_DATA_TYPE_F32 ||
      !has_fixed_parameters (before.step) || !has_fixed_parameters (call->step))
    return plain;
  return fold_batch_norm (call, &before, epsilon);
}

static GgoTensor *
instance_norm (GgoOnnxCall *call)
{
  return BUILD (instance_norm, INPUT (0), INPUT (1), INPUT (2),
                ggo_onnx_real (call, "epsilon", 1e-5));
}

/* Before opset 21, a weight or bias has one number for each group. */
static GgoTensor *
get_channel_factors (GgoOnnxCall *call, guint index, gint64 n_groups)
{
  gint64 n_channels = ggo_onnx_shape (INPUT (0)).dims[1];
  GgoTensor *column;

  if (call->opset >= 21 || n_groups < 1)
    return INPUT (index);

  column = BUILD (reshape, INPUT (index), GGO_DIMS (n_groups, 1));
  column = BUILD (broadcast_to, column, GGO_DIMS (n_groups, n_channels / n_groups));
  return BUILD (reshape, column, GGO_DIMS (-1));
}

static GgoTensor *
group_norm (GgoOnnxCall *call)
{
  gint64 n_groups = ggo_onnx_int (call, "num_groups", 1);

  return BUILD (group_norm, INPUT (0), n_groups, get_channel_factors (call, 1, n_groups),
                get_channel_factors (call, 2, n_groups), ggo_onnx_real (call, "epsilon", 1e-5));
}

static GgoTensor *
local_response_norm (GgoOnnxCall *call)
{
  return BUILD (local_response_norm, INPUT (0), ggo_onnx_int (call, "size", 1),
                ggo_onnx_real (call, "alpha", 1e-4), ggo_onnx_real (call, "beta", 0.75),
                ggo_onnx_real (call, "bias", 1));
}

static GgoTensor *
depth_to_space (GgoOnnxCall *call)
{
  return BUILD (depth_to_space, INPUT (0), ggo_onnx_int (call, "blocksize", 1),
                ggo_onnx_choice (call, "mode"));
}

static GgoTensor *
space_to_depth (GgoOnnxCall *call)
{
  return BUILD (space_to_depth, INPUT (0), ggo_onnx_int (call, "blocksize", 1),
                ggo_onnx_choice (call, "mode"));
}

static const char *
find_unsupported_pool (const GgoOnnxNode *node, const GgoOnnxFacts *facts G_GNUC_UNUSED)
{
  const GgoOnnxAttribute *mode = ggo_onnx_find_attribute (node, "auto_pad");
  const GgoOnnxAttribute *pads = ggo_onnx_find_attribute (node, "pads");

  for (guint i = 0; mode != NULL && i < ggo_onnx_count_integers (node, "pads"); i++)
    if (g_array_index (pads->integers, gint64, i) != 0 && !g_str_equal (mode->text, "NOTSET"))
      return _ ("with both auto_pad and pads");
  return ggo_onnx_count_integers (node, "kernel_shape") > MAX_SPATIAL_AXES
             ? _ ("over more than 3 axes")
             : NULL;
}

static const char *
find_unsupported_conv (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  static const char *const lists[] = { "kernel_shape", "strides", "dilations", "output_padding",
                                       "output_shape" };
  int n_axes =
      MAX (ggo_onnx_find_port (node, 0, facts).rank, ggo_onnx_find_port (node, 1, facts).rank) - 2;
  gboolean too_many = n_axes > 2 || ggo_onnx_count_integers (node, "pads") > 4;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    too_many = too_many || ggo_onnx_count_integers (node, lists[i]) > 2;
  if (too_many)
    return _ ("over more than 2 axes");
  return find_unsupported_pool (node, facts);
}

/* The choices of auto_pad are in the order of AutoPad. */
#define WINDOW "auto_pad=NOTSET|SAME_UPPER|SAME_LOWER|VALID dilations:I pads:I strides:I"

const GgoOnnxOperator ggo_onnx_vision_operators[] = {
  { "AveragePool", average_pool, 1, 1, WINDOW " kernel_shape:I! ceil_mode:i count_include_pad:i",
    .find_unsupported = find_unsupported_pool },
  /* The momentum matters only in training. */
  { "BatchNormalization", batch_norm, 5, 5,
    .attributes = "epsilon:f momentum:f is_test=1 spatial=1 training_mode=0" },
  { "Conv", conv, 2, 3, WINDOW " kernel_shape:I group:i",
    .find_unsupported = find_unsupported_conv },
  { "ConvTranspose", conv_transpose, 2, 3,
    WINDOW " kernel_shape:I group:i output_padding:I output_shape:I",
    .find_unsupported = find_unsupported_conv },
  { "DepthToSpace", depth_to_space, 1, 1, .attributes = "blocksize:i! mode=DCR|CRD" },
  { "GroupNormalization", group_norm, 3, 3, "epsilon:f num_groups:i! stash_type=1", .since = 18 },
  { "InstanceNormalization", instance_norm, 3, 3, .attributes = "epsilon:f" },
  { "LRN", local_response_norm, 1, 1, .attributes = "alpha:f beta:f bias:f size:i!" },
  { "MaxPool", max_pool, 1, 1, WINDOW " kernel_shape:I! ceil_mode:i storage_order=0|1",
    .extra_outputs = 1, .find_unsupported = find_unsupported_pool },
  { "SpaceToDepth", space_to_depth, 1, 1, .attributes = "blocksize:i! mode=DCR|CRD" },
  { NULL },
};
