#version 450
/* The matrix product of a few rows, as in decoding. A workgroup computes a few columns, and its
 * threads share the depth. The grid's last two axes are the rows and the columns.
 *
 * With INDICES, each row picks its matrix from the outer axis. With SECOND_WEIGHTS, as for the gate
 * of a feed-forward layer, the same rows are multiplied by those too. */
#include "common.glsl"
#include "finish.glsl"
#include "quantized.glsl"

SLOT (X, 0);
SLOT (WEIGHTS, 1);
SLOT (INDICES, 2);
SLOT (SECOND_WEIGHTS, 3);
OPTION (ROWS, 0);
OPTION (COLUMNS, 1);
OPTION (MAX_SUBGROUPS, 2);

#define DEPTH params.args[0].x
#define N_MATRICES params.args[0].y

const int LINES = SECOND_WEIGHTS != 0 ? 2 * COLUMNS : COLUMNS;

float sums[ROWS * LINES];
int rows[ROWS];
int lines[LINES];

shared float partial_sums[ROWS * LINES * MAX_SUBGROUPS];

#define WEIGHTS_OF(line) ((line) < COLUMNS ? WEIGHTS : SECOND_WEIGHTS)

void
multiply_floats ()
{
  [[dont_unroll]] for (int k = 4 * THREAD; k < DEPTH; k += 4 * N_THREADS)
    {
      vec4 x[ROWS];

      [[unroll]] for (int row = 0; row < ROWS; row++)
        x[row] = load_four (X, rows[row], LAYOUT_OF (X).inner_stride, k, DEPTH);
      [[unroll]] for (int line = 0; line < LINES; line++)
        {
          vec4 w = line < COLUMNS ? load_four (WEIGHTS, lines[line], LAYOUT_OF (WEIGHTS).inner_stride, k, DEPTH)
                                  : load_four (SECOND_WEIGHTS, lines[line], LAYOUT_OF (WEIGHTS).inner_stride, k, DEPTH);

          [[unroll]] for (int row = 0; row < ROWS; row++)
            sums[row * LINES + line] = dot_add (x[row], w, sums[row * LINES + line]);
        }
    }
}

/* The scale and the offset of a run are applied once, to its sums. */
void
multiply_quantized ()
{
  [[dont_unroll]] for (int k = 32 * THREAD; k < DEPTH; k += 32 * N_THREADS)
    {
      Run runs[2 * LINES];

      [[unroll]] for (int line = 0; line < COLUMNS; line++)
        {
          decode (WEIGHTS, lines[line] + k, runs[2 * line], runs[2 * line + 1]);
          if (SECOND_WEIGHTS != 0)
            decode (SECOND_WEIGHTS, lines[LINES - COLUMNS + line] + k, runs[2 * (LINES - COLUMNS + line)], runs[2 * (LINES - COLUMNS + line) + 1]);
        }

      [[unroll]] for (int row = 0; row < ROWS; row++)
        [[unroll]] for (int part = 0; part < 2; part++)
          {
            float total = 0;
            vec4 x[4];

            [[unroll]] for (int i = 0; i < 4; i++)
              {
                x[i] = load_four (X, rows[row], LAYOUT_OF (X).inner_stride, k + 16 * part + 4 * i, DEPTH);
                total += x[i].x + x[i].y + x[i].z + x[i].w;
              }
            [[unroll]] for (int line = 0; line < LINES; line++)
              {
                Run run = runs[2 * line + part];
                float product = 0, sum = sums[row * LINES + line];

                [[unroll]] for (int i = 0; i < 4; i++)
                  product = dot_add (x[i], unpack_levels (WEIGHTS, run.levels[i]), product);
                sums[row * LINES + line] = fma (product, run.scale, has_signed_levels (WEIGHTS) ? sum : fma (total, run.offset, sum));
              }
          }
    }
}

float
gather_sum (int index)
{
  float sum = 0;

  for (uint i = 0; i < gl_NumSubgroups; i++)
    sum += partial_sums[i * ROWS * LINES + index];
  return sum;
}

void
main ()
{
  ivec4 at = locate_tile ();
  int matrix = 0;

  load_codebook (WEIGHTS);
  if (INDICES != 0)
    {
      ivec2 index = load_integer (INDICES, index_of (INDICES, at));

      if (pass_on_failure ())
        return;
      if (!is_within (index, 0, N_MATRICES - 1))
        {
          report (params.step, index);
          return;
        }
      matrix = index.x - params.outer_first;
      if (matrix < 0 || matrix >= params.outer_dim)
        return;
    }

  /* Beyond the edges, the last row and column are computed again. */
  [[unroll]] for (int row = 0; row < ROWS; row++)
    rows[row] = index_of (X, min (at + ivec4 (0, 0, row, 0), params.dims - 1));
  [[unroll]] for (int line = 0; line < LINES; line++)
    lines[line] = index_of (WEIGHTS_OF (line), min (at + ivec4 (0, 0, 0, line % COLUMNS), params.dims - 1)) + matrix * LAYOUT_OF (WEIGHTS).outer_stride;
  [[unroll]] for (int i = 0; i < ROWS * LINES; i++)
    sums[i] = 0;

  if (IS_QUANTIZED (WEIGHTS))
    multiply_quantized ();
  else
    multiply_floats ();

  [[unroll]] for (int i = 0; i < ROWS * LINES; i++)
    {
      float sum = subgroupAdd (sums[i]);

      if (subgroupElect ())
        partial_sums[gl_SubgroupID * ROWS * LINES + i] = sum;
    }
  barrier ();

  at.zw += ivec2 (THREAD / COLUMNS, THREAD % COLUMNS);
  if (THREAD < ROWS * COLUMNS && all (lessThan (at, params.dims)))
    {
      int index = THREAD / COLUMNS * LINES + THREAD % COLUMNS;
      float second = 0;

      if (SECOND_WEIGHTS != 0)
        {
          second = gather_sum (index + COLUMNS);
          store (SECOND_OUT, index_of (SECOND_OUT, at), second);
        }
      finish (at, gather_sum (index), second);
    }
}
