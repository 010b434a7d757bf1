#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoResizeFilter:
 * @GGO_RESIZE_FILTER_INVALID: no filter; using it is an error
 * @GGO_RESIZE_FILTER_NEAREST: the nearest element, and the lower one of two
 * @GGO_RESIZE_FILTER_NEAREST_UP: the nearest element, and the higher one of two
 * @GGO_RESIZE_FILTER_NEAREST_FLOOR: the element at or below the position
 * @GGO_RESIZE_FILTER_NEAREST_CEIL: the element at or above the position
 * @GGO_RESIZE_FILTER_LINEAR: linear interpolation
 * @GGO_RESIZE_FILTER_CUBIC: cubic convolution
 *
 * How [method@GGML.Tensor.resize] finds the value at a position between elements.
 */
/**
 * GGO_RESIZE_FILTER_LANCZOS:
 *
 * The Lanczos filter with three lobes, as in Pillow.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_RESIZE_FILTER_INVALID,
  GGO_RESIZE_FILTER_NEAREST,
  GGO_RESIZE_FILTER_NEAREST_UP,
  GGO_RESIZE_FILTER_NEAREST_FLOOR,
  GGO_RESIZE_FILTER_NEAREST_CEIL,
  GGO_RESIZE_FILTER_LINEAR,
  GGO_RESIZE_FILTER_CUBIC,
  GGO_RESIZE_FILTER_LANCZOS,
} GgoResizeFilter;

/**
 * GgoResizeCoordinates:
 * @GGO_RESIZE_COORDINATES_INVALID: no mapping; using it is an error
 * @GGO_RESIZE_COORDINATES_HALF_PIXEL: `(i + 0.5) / scale - 0.5`, as picture libraries do
 * @GGO_RESIZE_COORDINATES_HALF_PIXEL_SYMMETRIC: the same, centred if the scale leaves a remainder
 * @GGO_RESIZE_COORDINATES_PYTORCH_HALF_PIXEL: the same, but 0 for a result of length 1
 * @GGO_RESIZE_COORDINATES_ALIGN_CORNERS: the first elements coincide, and so do the last
 * @GGO_RESIZE_COORDINATES_ASYMMETRIC: `i / scale`
 * @GGO_RESIZE_COORDINATES_TF_HALF_PIXEL_FOR_NN: `(i + 0.5) / scale`
 * @GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE: the corners align with those of the region
 *
 * Where element `i` of a resized axis lies in the original. These are ONNX's modes.
 */
typedef enum
{
  GGO_RESIZE_COORDINATES_INVALID,
  GGO_RESIZE_COORDINATES_HALF_PIXEL,
  GGO_RESIZE_COORDINATES_HALF_PIXEL_SYMMETRIC,
  GGO_RESIZE_COORDINATES_PYTORCH_HALF_PIXEL,
  GGO_RESIZE_COORDINATES_ALIGN_CORNERS,
  GGO_RESIZE_COORDINATES_ASYMMETRIC,
  GGO_RESIZE_COORDINATES_TF_HALF_PIXEL_FOR_NN,
  GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE,
} GgoResizeCoordinates;

#define GGO_TYPE_RESIZE_OPTIONS (ggo_resize_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoResizeOptions, ggo_resize_options, GGO, RESIZE_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoResizeOptions *ggo_resize_options_new (void);

GGO_AVAILABLE_IN_ALL
void ggo_resize_options_set_scales (GgoResizeOptions *self, const double *values, gsize n_values);
GGO_AVAILABLE_IN_ALL
void ggo_resize_options_set_region (GgoResizeOptions *self, const double *values, gsize n_values);

G_END_DECLS
