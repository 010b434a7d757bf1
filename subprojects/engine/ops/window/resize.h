/* The tables that resize one axis: each result is a weighted sum of a few elements, its taps.
 * They are operators without inputs, so a plan folds them, in tiles, when it is prepared. */
#pragma once

#include "ops/window/window.h"

/* Of all results along one axis. */
#define GGE_RESIZE_MAX_TAPS (1 << 22)

typedef enum
{
  GGE_RESIZE_NEAREST = 1,
  GGE_RESIZE_NEAREST_UP,
  GGE_RESIZE_NEAREST_FLOOR,
  GGE_RESIZE_NEAREST_CEIL,
  GGE_RESIZE_LINEAR,
  GGE_RESIZE_CUBIC,
  GGE_RESIZE_LANCZOS,
} GgeResizeFilter;

typedef enum
{
  GGE_RESIZE_HALF_PIXEL = 1,
  GGE_RESIZE_HALF_PIXEL_SYMMETRIC,
  GGE_RESIZE_PYTORCH_HALF_PIXEL,
  GGE_RESIZE_ALIGN_CORNERS,
  GGE_RESIZE_ASYMMETRIC,
  GGE_RESIZE_TF_HALF_PIXEL_FOR_NN,
  GGE_RESIZE_TF_CROP_AND_RESIZE,
} GgeResizeCoordinates;

typedef struct
{
  int64_t from, to; /* lengths, at least 1 */
  double exact_to;  /* @from times the scale, which need not be whole */
  double start, end;
  double cubic_coefficient;
  int16_t filter;      /* GgeResizeFilter */
  int16_t coordinates; /* GgeResizeCoordinates */
  int8_t antialias;
  int8_t exclude_outside;
  int16_t as_pytorch; /* nearest elements are PyTorch's, and not onnxruntime's */
  GgeRange results;   /* that the table is for; not empty */
} GgeResizeAxis;

static inline bool
gge_resize_interpolates (const GgeResizeAxis *axis)
{
  return axis->filter >= GGE_RESIZE_LINEAR;
}

/* How much antialiasing widens the filter. */
double gge_resize_get_stretch (const GgeResizeAxis *axis);

/* Of one result. Exact up to GGE_RESIZE_MAX_TAPS, which the caller sees to. */
int64_t gge_resize_count_taps (const GgeResizeAxis *axis);

/* The elements that the taps of the results cover. */
GgeRange gge_resize_find_sources (const GgeResizeAxis *axis);
