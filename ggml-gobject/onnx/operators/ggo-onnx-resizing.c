/* ONNX's Resize, and Upsample, which it replaced. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-picture.h"
#include "ggml-gobject/core/ops/options/ggo-resize-onnx-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <math.h>
#include <string.h>

typedef enum
{
  ASPECT_STRETCH,
  ASPECT_NOT_LARGER,
  ASPECT_NOT_SMALLER,
} Aspect;

typedef struct
{
  GgoOnnxAxes axes;
  GgoOnnxShape shape;
  double scales[GGO_ONNX_MAX_RANK];
} Target;

static gint64
to_length (GgoOnnxCall *call, double length)
{
  if (length >= 0 && length <= G_MAXINT)
    return (gint64) length;
  ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("A scale or size is out of range"));
  return 1;
}

static void
apply_scales (GgoOnnxCall *call, Target *target, const double *scales)
{
  for (gsize i = 0; i < target->axes.length; i++)
    {
      int axis = target->axes.values[i];

      /* In F32, as onnxruntime does: 10 times a stored 0.7 is a little less than 7. */
      target->shape.dims[axis] =
          to_length (call, (float) target->shape.dims[axis] * (float) scales[i]);
      target->scales[axis] = scales[i];
    }
}

static void
apply_sizes (GgoOnnxCall *call, Target *target, const gint64 *sizes)
{
  Aspect aspect = ggo_onnx_choice (call, "keep_aspect_ratio_policy");
  double common = NAN;

  for (gsize i = 0; i < target->axes.length; i++)
    {
      int axis = target->axes.values[i];
      double scale = sizes[i] == target->shape.dims[axis]
                         ? 1
                         : (double) sizes[i] / (double) target->shape.dims[axis];

      common = aspect == ASPECT_NOT_LARGER ? fmin (common, scale) : fmax (common, scale);
      target->scales[axis] = scale;
    }

  for (gsize i = 0; i < target->axes.length; i++)
    {
      int axis = target->axes.values[i];

      if (aspect == ASPECT_STRETCH)
        target->shape.dims[axis] = sizes[i];
      else
        {
          target->shape.dims[axis] =
              to_length (call, roundf ((float) common * (float) target->shape.dims[axis]));
          target->scales[axis] = common;
        }
    }
}

static void
set_region (GgoOnnxCall *call, const Target *target, GgoResizeOptions *options)
{
  GgoOnnxReals given = ggo_onnx_reals (call, NULL, 1);
  double region[2 * GGO_ONNX_MAX_RANK] = { 0 };
  int rank = target->shape.rank;

  if (given.length != 2 * target->axes.length)
    {
      ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The region must have two numbers for each axis"));
      return;
    }

  for (int axis = 0; axis < rank; axis++)
    region[rank + axis] = 1;
  for (gsize i = 0; i < target->axes.length; i++)
    {
      region[target->axes.values[i]] = given.values[i];
      region[rank + target->axes.values[i]] = given.values[target->axes.length + i];
    }
  ggo_resize_options_set_region (options, region, 2 * rank);
}

static GgoResizeOptions *
make_options (GgoOnnxCall *call, const Target *target, gboolean old)
{
  /* The choices of the table below are in the order of the two enumerations. */
  GgoResizeFilter nearest =
      old ? GGO_RESIZE_FILTER_NEAREST_FLOOR
          : GGO_RESIZE_FILTER_NEAREST + ggo_onnx_choice (call, "nearest_mode");
  const GgoResizeFilter filters[] = { nearest, GGO_RESIZE_FILTER_LINEAR, GGO_RESIZE_FILTER_CUBIC };
  GgoResizeCoordinates coordinates =
      old ? GGO_RESIZE_COORDINATES_ASYMMETRIC
          : GGO_RESIZE_COORDINATES_HALF_PIXEL +
                ggo_onnx_choice (call, "coordinate_transformation_mode");
  GgoResizeOptions *options = ggo_resize_options_new_for_onnx ();

  g_object_set (options, "cubic-coefficient", ggo_onnx_real (call, "cubic_coeff_a", -0.75),
                "extrapolation", ggo_onnx_real (call, "extrapolation_value", 0), NULL);
  g_object_set (options, "filter", filters[ggo_onnx_choice (call, "mode")], "coordinates",
                coordinates, "antialias", ggo_onnx_int (call, "antialias", 0) != 0,
                "exclude-outside", ggo_onnx_int (call, "exclude_outside", 0) != 0, NULL);
  /* To onnxruntime, scales too close to 1 to change any length mean a copy. */
  if (memcmp (ggo_onnx_shape (INPUT (0)).dims, target->shape.dims, sizeof target->shape.dims) != 0)
    ggo_resize_options_set_scales (options, target->scales, target->shape.rank);
  if (coordinates == GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE)
    set_region (call, target, options);
  return options;
}

static GgoTensor *
resize (GgoOnnxCall *call)
{
  gboolean old = call->opset < 11;
  GgoOnnxReals scales = ggo_onnx_reals (call, "scales", old ? 1 : 2);
  GgoOnnxInts sizes = ggo_onnx_ints (call, NULL, 3);
  Target target = { .shape = ggo_onnx_shape (INPUT (0)), .scales = { 1, 1, 1, 1, 1, 1, 1, 1 } };
  g_autoptr (GgoResizeOptions) options = NULL;

  /* Interpolated integers are cut off, not rounded. The nearest one stays as it is. */
  gboolean interpolates = ggo_onnx_choice (call, "mode") != 0;
  GgoTensor *x = interpolates ? ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_F32) : INPUT (0);

  target.axes =
      ggo_onnx_axes (call, ggo_onnx_ints (call, "axes", GGO_ONNX_MANY), target.shape.rank);
  if (scales.length == target.axes.length && sizes.length == 0)
    apply_scales (call, &target, scales.values);
  else if (sizes.length == target.axes.length && scales.length == 0)
    apply_sizes (call, &target, sizes.values);
  else
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE,
                          _ ("There must be either a scale or a size for each axis"));

  options = make_options (call, &target, old);
  return ggo_onnx_cast_like (call, BUILD (resize, x, target.shape.dims, target.shape.rank, options),
                             INPUT (0));
}

static const char *
find_infinity (const GgoOnnxNode *node, const GgoOnnxFacts *facts G_GNUC_UNUSED)
{
  for (guint i = 0; i < node->attributes->len; i++)
    if (!isfinite (g_array_index (node->attributes, GgoOnnxAttribute, i).real))
      return _ ("with a number that is not finite");
  return NULL;
}

const GgoOnnxOperator ggo_onnx_resizing_operators[] = {
  { "Resize", resize, 1, 4,
    "antialias:i axes:I cubic_coeff_a:f exclude_outside:i extrapolation_value:f "
    "coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|"
    "align_corners|asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize "
    "keep_aspect_ratio_policy=stretch|not_larger|not_smaller mode=nearest|linear|cubic "
    "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil",
    .shaping = 1 << 1 | 1 << 2 | 1 << 3, .since = 11, .find_unsupported = find_infinity },
  { "Upsample", resize, 1, 2, "mode=nearest|linear scales:F", .shaping = 1 << 1, .since = 7 },
  { NULL },
};
