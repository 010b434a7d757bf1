/* Reductions. */
#pragma once

#include "graph/shape.h"

/* Zero what is not used. Argmax and argmin count positions row-major over the axes. */
typedef struct
{
  int n_axes; /* 0 stands for all */
  int axes[GGE_MAX_RANK];
  int keep_dims;
} GgeReduceParams;
