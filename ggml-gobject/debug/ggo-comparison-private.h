#pragma once

#include "ggml-gobject/debug/ggo-comparison.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"

typedef struct
{
  double relative;
  double absolute;
} GgoTolerance;

/* @nodes are GgoTracedNodes with values. Fails if @file has none of them. */
GgoComparison *ggo_comparison_new (const GPtrArray *nodes,
                                   GgoWeightFile *file,
                                   GgoTolerance tolerance,
                                   GError **error);
