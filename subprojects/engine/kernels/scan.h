/* The kernel of linear attention, whose state is a matrix that each token updates. */
#pragma once

#include "kernels/cpu.h"

#include <stdint.h>

/* The state's columns do not depend on each other. A strip of this many stays in the L1 cache. */
#define GGE_STRIP_WIDTH 32

/* One token's sweep over a strip. Vectors of the key's size need only their elements' alignment. */
typedef struct
{
  float *state; /* @n_rows dense rows of GGE_STRIP_WIDTH; @n_rows may be 0 */
  int64_t n_rows;
  const float *query;
  const float *key;
  const float *next_key;
  float decay;
  float update[GGE_STRIP_WIDTH];

  /* Results. */
  float output[GGE_STRIP_WIDTH];   /* query @ state */
  float recalled[GGE_STRIP_WIDTH]; /* next_key @ state */
} GgeScanStep;

typedef struct
{
  /* state = decay * state + outer (key, update), and then the results. */
  void (*advance) (GgeScanStep *step);
} GgeScanKernels;

void gge_scan_kernels_init (GgeScanKernels *kernels, GgeCpuLevel level);

void gge_scan_kernels_init_portable (GgeScanKernels *kernels);
void gge_scan_kernels_init_avx2 (GgeScanKernels *kernels);
void gge_scan_kernels_init_neon (GgeScanKernels *kernels);
