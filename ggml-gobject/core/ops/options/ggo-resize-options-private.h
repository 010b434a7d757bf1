#pragma once

#include "ggml-gobject/core/ops/options/ggo-resize-options.h"
#include "graph/shape.h"

/* A list that is too long keeps its length, for the error. */
typedef struct
{
  double values[2 * GGE_MAX_RANK];
  gsize length;
} GgoResizeList;

struct _GgoResizeOptions
{
  GObject parent_instance;

  GgoResizeFilter filter;
  GgoResizeCoordinates coordinates;
  gboolean antialias;
  gboolean exclude_outside;
  double cubic_coefficient;
  double extrapolation;
  GgoResizeList scales;
  GgoResizeList region;
  gboolean for_onnx;
};
