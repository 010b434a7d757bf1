/* The scan kernel in the compiler's own vectors, built once for each CPU level. The including file
 * defines LANES; MULTIPLY_ADD; and INIT, the name of the function that fills the table. */
#pragma once

#include "base/macros.h"
#include "kernels/scan.h"

#define N_VECTORS 4
#define UNROLL GGE_UNROLL_ALL (4)

typedef float Vector __attribute__ ((vector_size (4 * LANES)));
typedef float Stored __attribute__ ((vector_size (4 * LANES), aligned (4), may_alias));

static void
advance (GgeScanStep *step)
{
  const float *queries = step->query, *keys = step->key, *next_keys = step->next_key;
  const Vector zero = { 0 };
  const Vector decay = step->decay - zero;
  int64_t n_rows = step->n_rows;

  for (int column = 0; column < GGE_STRIP_WIDTH; column += N_VECTORS * LANES)
    {
      const Stored *update = (const Stored *) (step->update + column);
      Stored *row = (Stored *) (step->state + column);
      Vector output[N_VECTORS] = { 0 }, recalled[N_VECTORS] = { 0 };

      for (int64_t i = 0; i < n_rows; i++, row += GGE_STRIP_WIDTH / LANES)
        {
          Vector query = queries[i] - zero, key = keys[i] - zero, next_key = next_keys[i] - zero;

          UNROLL
          for (int j = 0; j < N_VECTORS; j++)
            {
              Vector state = MULTIPLY_ADD (key, update[j], decay * row[j]);

              row[j] = state;
              output[j] = MULTIPLY_ADD (query, state, output[j]);
              recalled[j] = MULTIPLY_ADD (next_key, state, recalled[j]);
            }
        }

      UNROLL
      for (int j = 0; j < N_VECTORS; j++)
        {
          ((Stored *) (step->output + column))[j] = output[j];
          ((Stored *) (step->recalled + column))[j] = recalled[j];
        }
    }
}

void
INIT (GgeScanKernels *kernels)
{
  kernels->advance = advance;
}
