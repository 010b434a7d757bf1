/* The table of the OpenBLAS module. Matrices are row-major, and calls use no other thread. */
#pragma once

#include "backends/module.h"

#include <stdbool.h>

typedef struct
{
  const float *data;
  int stride;
  bool transposed;
} GgeBlasMatrix;

typedef struct
{
  GgeModule module;

  /* C [m, n] = A [m, k] B [k, n], plus C itself if @accumulate. */
  void (*multiply) (int m,
                    int n,
                    int k,
                    GgeBlasMatrix a,
                    GgeBlasMatrix b,
                    bool accumulate,
                    float *c,
                    int c_stride);
} GgeBlasModule;
