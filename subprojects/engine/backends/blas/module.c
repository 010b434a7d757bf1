/* A private copy of OpenBLAS, with its symbols hidden. The host's copy never hears of it. */
#include "backends/blas/module.h"

#include <cblas.h>
#include <stddef.h>

/* Each call takes a buffer from a table, and every build has at least this many. */
#define N_BUFFERS 50

/* The linker has OpenBLAS ask here for OPENBLAS_NUM_THREADS, which outranks its other settings.
 * So it starts no thread when it is loaded, and the environment stays as it is. */
int get_n_threads (void) __asm__("__wrap_openblas_num_threads_env");

int
get_n_threads (void)
{
  return 1;
}

static enum CBLAS_TRANSPOSE
get_transpose (bool transposed)
{
  return transposed ? CblasTrans : CblasNoTrans;
}

/* y [m] (+)= M [m, k] x [k]. Unlike sgemm, sgemv does not copy the matrix first. */
static void
multiply_vector (int m,
                 int k,
                 GgeBlasMatrix matrix,
                 const float *x,
                 int x_stride,
                 bool accumulate,
                 float *y,
                 int y_stride)
{
  /* With a beta of 0, some versions would keep a NaN that happens to be in y. */
  for (int i = 0; !accumulate && i < m; i++)
    y[(ptrdiff_t) i * y_stride] = 0;

  cblas_sgemv (CblasRowMajor, get_transpose (matrix.transposed), matrix.transposed ? k : m,
               matrix.transposed ? m : k, 1, matrix.data, matrix.stride, x, x_stride, 1, y,
               y_stride);
}

static void
multiply (int m,
          int n,
          int k,
          GgeBlasMatrix a,
          GgeBlasMatrix b,
          bool accumulate,
          float *c,
          int c_stride)
{
  if (m == 1)
    multiply_vector (n, k, (GgeBlasMatrix){ b.data, b.stride, !b.transposed }, a.data,
                     a.transposed ? a.stride : 1, accumulate, c, 1);
  else if (n == 1)
    multiply_vector (m, k, a, b.data, b.transposed ? 1 : b.stride, accumulate, c, c_stride);
  else
    cblas_sgemm (CblasRowMajor, get_transpose (a.transposed), get_transpose (b.transposed), m, n, k,
                 1, a.data, a.stride, b.data, b.stride, accumulate ? 1 : 0, c, c_stride);
}

static const char *
get_version (void)
{
  return GGE_OPENBLAS_VERSION;
}

static const char *
get_features (void)
{
  return openblas_get_corename ();
}

const GgeModule *
gge_module_open (const char **problem)
{
  static const GgeBlasModule table = {
    { GGE_VERSION, get_version, get_features, N_BUFFERS },
    multiply,
  };

  /* The serial build has no locks, and the OpenMP build follows the host's settings. */
  if (openblas_get_parallel () == OPENBLAS_THREAD && openblas_get_num_threads () == 1)
    return &table.module;

  *problem = "it needs the pthreads build of OpenBLAS";
  return NULL;
}
