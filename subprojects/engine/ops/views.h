/* Parameters of the views. Those of reshape and broadcast are the GgeShape of the result; for
 * reshape, one dimension may be -1. */
#pragma once

#include "graph/shape.h"

/* Axis i of the result is axes[i] of the input. Negative axes count from the end. */
typedef struct
{
  int n_axes;
  int axes[GGE_MAX_RANK];
} GgePermuteParams;

/* Python's x[start:stop:step] along one axis; INT64_MIN and INT64_MAX serve as open ends. */
typedef struct
{
  int64_t axis;
  int64_t start;
  int64_t stop;
  int64_t step;
} GgeSliceParams;
