#version 450
/* Sorts the rows of an indexed product into bands for tile.glsl, with a workgroup for each matrix.
 *
 * A band is the number of its matrix and then those of BAND_ROWS rows, each -1 if there is none.
 * The bands of matrix m start at m + (the rows of lower matrices) / BAND_ROWS, which leaves room for
 * all and needs no word from other workgroups. A row's result does not depend on its place. */
#include "common.glsl"
#include "report.glsl"
#include "workgroup.glsl"

SLOT (INDICES, 0);

#define BAND_ROWS params.args[0].x
#define N_MATRICES params.args[0].y
#define N_BANDS params.args[0].z

shared int n_placed;

void
put (int band, int entry, int value)
{
  store_bits (OUT, LAYOUT_OF (OUT).offset + band * (BAND_ROWS + 1) + entry, uvec2 (value, 0));
}

/* N_MATRICES for a bad index. */
int
get_matrix (int row)
{
  ivec2 index = load_integer (INDICES, index_of (INDICES, ivec4 (row / params.dims.y, row % params.dims.y, 0, 0)));

  if (is_within (index, 0, N_MATRICES - 1))
    return index.x;
  if (!pass_on_failure ())
    report (params.step, index);
  return N_MATRICES;
}

void
main ()
{
  int matrix = params.first.w + locate_tile ().w, n_rows = params.dims.x * params.dims.y;
  int n_lower = 0, n_own = 0, first, end;

  if (THREAD == 0)
    {
      n_placed = 0;
      pass_on_failure ();
    }
  [[dont_unroll]] for (int row = THREAD; row < n_rows; row += N_THREADS)
    {
      int picked = get_matrix (row);

      n_lower += int (picked < matrix);
      n_own += int (picked == matrix);
    }
  n_lower = workgroup_count (n_lower);
  n_own = workgroup_count (n_own);
  first = matrix + n_lower / BAND_ROWS;
  end = matrix + 1 == N_MATRICES ? N_BANDS : matrix + 1 + (n_lower + n_own) / BAND_ROWS;

  [[dont_unroll]] for (int row = THREAD; row < n_rows; row += N_THREADS)
    if (get_matrix (row) == matrix)
      {
        int place = atomicAdd (n_placed, 1);

        put (first + place / BAND_ROWS, 1 + place % BAND_ROWS, row);
      }
  [[dont_unroll]] for (int place = n_own + THREAD; place < (end - first) * BAND_ROWS; place += N_THREADS)
    put (first + place / BAND_ROWS, 1 + place % BAND_ROWS, -1);
  [[dont_unroll]] for (int band = THREAD; band < end - first; band += N_THREADS)
    put (first + band, 0, band * BAND_ROWS < n_own ? matrix : -1);
}
