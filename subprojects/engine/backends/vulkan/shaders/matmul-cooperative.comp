#version 450
/* The tiled matrix product on cooperative matrices, which multiply in F16 and add in F32. There are
 * four subgroups, of a size that the pipeline fixes, and each takes 32 columns.
 *
 * Activations may be far beyond F16's range, so each row is scaled by a power of two that brings
 * its peak near the top of it. Hardly any quantized weight is beyond it, so a column that has one is
 * computed again in F32. */
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#include "common.glsl"
#include "tile.glsl"

SLOT (PEAKS, 3);
OPTION (M, 1);
OPTION (N, 2);
OPTION (K, 3);

#define STRIDE 40 /* of a line of 32: a multiple of 16 bytes that spreads the lines over the banks */
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

const int DOWN = ROWS / M;
const int ACROSS = 32 / N;

shared float16_t rows[ROWS * STRIDE];
shared float16_t columns[COLUMNS * STRIDE];
shared float results[M * COLUMNS];
shared int row_exponents[ROWS];
shared bool overflows[COLUMNS]; /* a device may round towards zero, so the sums need not show it */

#define PUT(array, start, values) \
  [[unroll]] for (int e = 0; e < 4; e++) \
    array[start + e] = float16_t (values[e])

void
load_panels (int k)
{
  [[dont_unroll]] for (int column = THREAD; column < COLUMNS; column += N_THREADS)
    {
      int start = find_column (column);
      vec4 peaks = vec4 (0);

      FOR_EACH_WEIGHTS (start, k, peaks = max (peaks, abs (w)); PUT (columns, column * STRIDE + 4 * i, w))
      if (IS_QUANTIZED (WEIGHTS) && any (greaterThan (peaks, vec4 (F16_MAX))))
        overflows[column] = true;
    }
  for (int item = THREAD; item < 8 * ROWS; item += N_THREADS)
    {
      int row = item / 8, i = item % 8;
      vec4 x = load_x (row, k + 4 * i) * intBitsToFloat (127 - row_exponents[row] << 23);

      PUT (rows, row * STRIDE + 4 * i, x);
    }
}

float
multiply_in_f32 (int row, int column)
{
  int start = find_column (column);
  float sum = 0;

  [[dont_unroll]] for (int k = 0; k < DEPTH; k += 32)
    {
      Run a, b;

      decode (WEIGHTS, start + k, a, b);
      [[dont_unroll]] for (int i = 0; i < 8; i++)
        sum = dot_add (load_x (row, k + 4 * i), expand (WEIGHTS, i < 4 ? a : b, i & 3), sum);
    }
  return sum;
}

void
main ()
{
  uint first_column = 32 * gl_SubgroupID;
  Sums sums[DOWN * ACROSS];

  if (!open_tile ())
    return;

  [[dont_unroll]] for (int row = THREAD; row < ROWS; row += N_THREADS)
    row_exponents[row] = max (int (magnitude_bits (load (PEAKS, index_of (PEAKS, locate_result (row, 0)))) >> 23) - 127 - 14, -126);
  [[dont_unroll]] for (int column = THREAD; column < COLUMNS; column += N_THREADS)
    overflows[column] = false;
  [[unroll]] for (int i = 0; i < DOWN * ACROSS; i++)
    sums[i] = Sums (0);
  barrier ();

  [[dont_unroll]] for (int k = 0; k < DEPTH; k += 32)
    {
      load_panels (k);
      barrier ();
      [[unroll]] for (int depth = 0; depth < 32; depth += K)
        {
          coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b[ACROSS];

          [[unroll]] for (int j = 0; j < ACROSS; j++)
            coopMatLoad (b[j], columns, (first_column + j * N) * STRIDE + depth, STRIDE, gl_CooperativeMatrixLayoutColumnMajor);
          [[unroll]] for (int i = 0; i < DOWN; i++)
            {
              coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a;

              coopMatLoad (a, rows, i * M * STRIDE + depth, STRIDE, gl_CooperativeMatrixLayoutRowMajor);
              [[unroll]] for (int j = 0; j < ACROSS; j++)
                sums[i * ACROSS + j] = coopMatMulAdd (a, b[j], sums[i * ACROSS + j]);
            }
        }
      barrier ();
    }

  /* As in matmul.comp, each round moves the next rows down. */
  [[dont_unroll]] for (int round = 0; round < DOWN; round++)
    {
      [[unroll]] for (int j = 0; j < ACROSS; j++)
        coopMatStore (sums[j], results, first_column + j * N, COLUMNS, gl_CooperativeMatrixLayoutRowMajor);
      [[unroll]] for (int i = ACROSS; i < DOWN * ACROSS; i++)
        sums[i - ACROSS] = sums[i];
      barrier ();
      [[dont_unroll]] for (int item = THREAD; item < M * COLUMNS; item += N_THREADS)
        {
          int row = round * M + item / COLUMNS, column = item % COLUMNS;
          float result = results[item] * intBitsToFloat (127 + row_exponents[row] << 23);

          if (IS_QUANTIZED (WEIGHTS) && overflows[column])
            result = multiply_in_f32 (row, column);
          finish_result (row, column, result);
        }
      barrier ();
    }
}
