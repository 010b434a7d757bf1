/* ONNX's convolutions, pools, and norms over channels. */
#include "ggo-onnx-operator-private.h"

#include <ggml-gobject/core/ggo-tensor-channels.h>
#include <ggml-gobject/core/ggo-tensor-file-private.h>
#include <ggml-gobject/core/ggo-tensor-vision.h>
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
    ggo_onnx_fail (call, GGO_ERROR_SHAPE, "“%s” must have %d numbers", what, length);

  for (int i = 0; i < length; i++)
    {
      values[i] = list.length == (gsize) length ? list.values[i] : lowest;
      if (values[i] < lowest || values[i] > MAX_EXTENT)
        {
          ggo_onnx_fail (call, GGO_ERROR_SHAPE, "“%s” cannot hold %" G_GINT64_FORMAT, what,
                         values[i]);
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
      ggo_onnx_fail (call, n < 1 ? GGO_ERROR_SHAPE : GGO_ERROR_UNSUPPORTED,
                     "An input of rank %d is not supported", shape.rank);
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
        ggo_onnx_fail (call, GGO_ERROR_SHAPE, "“kernel_shape” is not that of the weight");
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

static GgoTensor *
convolve (GgoOnnxCall *call, GgoTensor *weight, GgoTensor *bias)
{
  Window window = read_window (call, weight);
  g_autoptr (GgoWindowOptions) options = NULL;

  pad_automatically (call, &window);
  options = make_options (call, &window);
  return BUILD (conv, INPUT (0), weight, bias, options);
}

static GgoTensor *
conv (GgoOnnxCall *call)
{
  return convolve (call, INPUT (1), INPUT (2));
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
  return BUILD (conv_transpose, INPUT (0), INPUT (1), INPUT (2), options);
}

static GgoTensor *
pool (GgoOnnxCall *call, gboolean average)
{
  GgoTensor *x = ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32);
  Window window = read_window (call, NULL);
  g_autoptr (GgoWindowOptions) options = NULL;

  pad_automatically (call, &window);
  options = make_options (call, &window);
  x = average ? BUILD (average_pool, x, window.kernel, window.n_axes, options)
              : BUILD (max_pool, x, window.kernel, window.n_axes, options);
  return ggo_onnx_cast_like (call, x, INPUT (0));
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

/* Keeps the weight and bias with which the convolution of @before gives the norm's result. */
static void
fold_batch_norm (GgoOnnxCall *call, GgoOnnxCall *before, double epsilon)
{
  GgoTensor *weight = ggo_onnx_input (before, 1), *bias = ggo_onnx_input (before, 2);
  GgoTensor *variance = ggo_onnx_cast (call, INPUT (4), GGO_DATA_TYPE_F32);
  GgoTensor *factor =
      BUILD (divide, INPUT (1), BUILD (sqrt, BUILD (add_scalar, variance, epsilon)));
  GgoTensor *offset =
      bias != NULL ? BUILD (subtract, bias, INPUT (3)) : BUILD (negative, INPUT (3));
  GgoTensor *folded[] = {
    BUILD (multiply, weight, ggo_onnx_align (call, factor, 0, ggo_tensor_get_rank (weight))),
    BUILD (add, BUILD (multiply, offset, factor), INPUT (2)),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (folded); i++)
    folded[i] = BUILD (share, BUILD (evaluate, folded[i], call->cancellable));
  for (gsize i = 0; i < G_N_ELEMENTS (folded) && call->builder->error == NULL; i++)
    call->step->kept[i] = g_object_ref (folded[i]);
}

static GgoTensor *
batch_norm (GgoOnnxCall *call)
{
  const GgoOnnxValue *x = call->step->inputs[0];
  double epsilon = ggo_onnx_real (call, "epsilon", 1e-5);
  GgoTensor *plain =
      BUILD (batch_norm, INPUT (0), INPUT (3), INPUT (4), INPUT (1), INPUT (2), epsilon);
  GgoOnnxCall before = *call;

  before.step = x->producer;
  if (before.step == NULL || before.step->op->lower != conv || x->n_readers > 1 || x->fixed ||
      ggo_tensor_get_data_type (plain) != GGO_DATA_TYPE_F32 ||
      !has_fixed_parameters (before.step) || !has_fixed_parameters (call->step))
    return plain;

  if (call->step->kept[0] == NULL)
    fold_batch_norm (call, &before, epsilon);
  return call->step->kept[0] != NULL ? convolve (&before, call->step->kept[0], call->step->kept[1])
                                     : plain;
}

static GgoTensor *
instance_norm (GgoOnnxCall *call)
{
  return BUILD (instance_norm, INPUT (0), INPUT (1), INPUT (2),
                ggo_onnx_real (call, "epsilon", 1e-5));
}

static GgoTensor *
group_norm (GgoOnnxCall *call)
{
  return BUILD (group_norm, INPUT (0), ggo_onnx_int (call, "num_groups", 1), INPUT (1), INPUT (2),
                ggo_onnx_real (call, "epsilon", 1e-5));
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

/* The choices of auto_pad are in the order of AutoPad. */
#define WINDOW "auto_pad=NOTSET|SAME_UPPER|SAME_LOWER|VALID dilations:I pads:I strides:I"

const GgoOnnxOperator ggo_onnx_vision_operators[] = {
  { "AveragePool", average_pool, 1, 1,
    .attributes = WINDOW " kernel_shape:I! ceil_mode:i count_include_pad:i" },
  /* The momentum matters only in training. */
  { "BatchNormalization", batch_norm, 5, 5,
    .attributes = "epsilon:f momentum:f is_test=1 spatial=1 training_mode=0" },
  { "Conv", conv, 2, 3, .attributes = WINDOW " kernel_shape:I group:i" },
  { "ConvTranspose", conv_transpose, 2, 3,
    .attributes = WINDOW " kernel_shape:I group:i output_padding:I output_shape:I" },
  { "DepthToSpace", depth_to_space, 1, 1, .attributes = "blocksize:i! mode=DCR|CRD" },
  { "GroupNormalization", group_norm, 3, 3, "epsilon:f num_groups:i! stash_type=1", .since = 21 },
  { "InstanceNormalization", instance_norm, 3, 3, .attributes = "epsilon:f" },
  { "LRN", local_response_norm, 1, 1, .attributes = "alpha:f beta:f bias:f size:i!" },
  /* The storage order matters only for the output of indices, which is refused. */
  { "MaxPool", max_pool, 1, 1,
    .attributes = WINDOW " kernel_shape:I! ceil_mode:i storage_order:i" },
  { "SpaceToDepth", space_to_depth, 1, 1, .attributes = "blocksize:i! mode=DCR|CRD" },
  { NULL },
};
