/* What the variants of the tiled matrix product share. A workgroup computes ROWS rows by
 * GGE_VK_TILE_COLUMNS columns, and goes through the depth 32 elements at a time.
 *
 * The grid's last two axes are the rows and the columns. With ROUTES, which route.comp writes, the
 * third axis counts bands of rows that picked the same matrix, and the rows lie on the first two. */
#include "finish.glsl"
#include "quantized.glsl"

SLOT (X, 0);
SLOT (WEIGHTS, 1);
SLOT (ROUTES, 2);
OPTION (ROWS, 0);

#define COLUMNS GGE_VK_TILE_COLUMNS
#define DEPTH params.args[0].x

ivec4 corner;
int matrix;

shared int row_numbers[ROWS]; /* -1 where the tile has no row */
shared int row_starts[ROWS];  /* in X */

ivec4
locate_result (int row, int column)
{
  int number = max (row_numbers[row], 0);

  return ROUTES != 0 ? ivec4 (number / params.dims.y, number % params.dims.y, 0, corner.w + column)
                     : ivec4 (corner.xy, number, corner.w + column);
}

/* False, for all threads, if there is nothing to do. */
bool
open_tile ()
{
  int band = 0;

  corner = locate_tile ();
  matrix = 0;
  if (ROUTES != 0)
    {
      band = index_of (ROUTES, corner);
      matrix = load_integer (ROUTES, band).x - params.outer_first;
      if (matrix < 0 || matrix >= params.outer_dim)
        return false;
    }

  load_codebook (WEIGHTS);
  [[dont_unroll]] for (int row = THREAD; row < ROWS; row += N_THREADS)
    {
      if (ROUTES != 0)
        row_numbers[row] = load_integer (ROUTES, band + 1 + row).x;
      else
        row_numbers[row] = corner.z + row < params.dims.z ? corner.z + row : -1;
      row_starts[row] = index_of (X, locate_result (row, 0));
    }
  barrier ();
  return true;
}

/* Beyond the edge, the last column is computed again. */
int
find_column (int column)
{
  return index_of (WEIGHTS, ivec4 (corner.xyz, min (corner.w + column, params.dims.w - 1))) + matrix * LAYOUT_OF (WEIGHTS).outer_stride;
}

vec4
load_x (int row, int k)
{
  return k < DEPTH ? load_four (X, row_starts[row], LAYOUT_OF (X).inner_stride, k, DEPTH) : vec4 (0);
}

/* Runs STATEMENT with each fourth i of 32 weights from @k on, and those four as w. */
#define FOR_EACH_WEIGHTS(column_start, k, STATEMENT) \
  if (IS_QUANTIZED (WEIGHTS)) \
    { \
      Run a, b; \
      decode (WEIGHTS, column_start + k, a, b); \
      [[unroll]] for (int i = 0; i < 8; i++) \
        { \
          vec4 w = i < 4 ? expand (WEIGHTS, a, i & 3) : expand (WEIGHTS, b, i & 3); \
          STATEMENT; \
        } \
    } \
  else \
    for (int i = 0; i < 8; i++) \
      { \
        vec4 w = k + 4 * i < DEPTH ? load_four (WEIGHTS, column_start, LAYOUT_OF (WEIGHTS).inner_stride, k + 4 * i, DEPTH) : vec4 (0); \
        STATEMENT; \
      }

void
finish_result (int row, int column, float value)
{
  if (row_numbers[row] >= 0 && corner.w + column < params.dims.w)
    finish (locate_result (row, column), value, 0);
}
