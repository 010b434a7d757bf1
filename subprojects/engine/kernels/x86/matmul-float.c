/* The AVX2 kernels for float B. Narrow types widen as they are loaded. */
#include "kernels/matmul-private.h"

#include <immintrin.h>

#define PANEL_DEPTH 512
#define ROWS 6
/* Few rows take several panels at once, to have enough independent sums. */
#define THIN_ROWS 3
#define THIN_PANELS 4
#define MAX_SUMS 12
/* How far ahead of a thin product B is fetched, in bytes. */
#define STREAM_DISTANCE 512

#define DOT_DEPTH 4096
#define DOT_ROWS 3
#define DOT_COLUMNS 4

GGE_INLINE __m256
load_eight (GgeType type, const char *data)
{
  __m128i halves;

  if (type == GGE_TYPE_F32)
    return _mm256_loadu_ps ((const float *) data);

  halves = _mm_loadu_si128 ((const __m128i *) data);
  if (type == GGE_TYPE_F16)
    return _mm256_cvtph_ps (halves);

  /* One shuffle, where widening and shifting would take two operations. */
  return _mm256_castsi256_ps (_mm256_shuffle_epi8 (
      _mm256_broadcastsi128_si256 (halves),
      _mm256_setr_epi8 (-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7, -1, -1, 8, 9, -1,
                        -1, 10, 11, -1, -1, 12, 13, -1, -1, 14, 15)));
}

/* Holds @n_rows by @n_panels of C in registers. Prefetches from @ahead, at @ahead_step bytes for
 * each step of depth, if there is one panel. */
GGE_INLINE void
multiply_tile (const GgeProduct *p,
               GgeType type,
               int row,
               int n_rows,
               int panel,
               int n_panels,
               uintptr_t ahead,
               uintptr_t ahead_step)
{
  const char *a = p->a + row * p->a_stride;
  const char *b = p->b + panel * p->b_stride;
  float *c = p->c + row * p->c_stride + (int64_t) panel * GGE_PANEL;
  int n_vectors = 2 * n_panels;
  int64_t depth = p->depth;
  int64_t c_stride = p->c_stride;
  bool accumulate = p->accumulate;
  __m256 sums[MAX_SUMS];

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_vectors; i++)
    sums[i] = _mm256_setzero_ps ();
  GGE_UNROLL
  for (int i = 0; i < n_rows; i++)
    gge_prefetch ((uintptr_t) (c + i * p->c_stride));

  GGE_PRAGMA (GCC unroll 4)
  for (int64_t k = 0; k < depth; k++, b += p->b_step, ahead += ahead_step)
    {
      GGE_UNROLL
      for (int j = 0; j < n_panels; j++)
        {
          const char *values = b + j * p->b_stride;
          __m256 left = load_eight (type, values);
          __m256 right = load_eight (type, values + 8 * gge_float_size (type));

          gge_prefetch (n_panels == 1 ? ahead : (uintptr_t) values + STREAM_DISTANCE);
          GGE_UNROLL
          for (int i = 0; i < n_rows; i++)
            {
              __m256 factor = _mm256_set1_ps (gge_float_at (GGE_TYPE_F32, a + i * p->a_stride, k));
              __m256 *pair = &sums[i * n_vectors + 2 * j];

              pair[0] = _mm256_fmadd_ps (factor, left, pair[0]);
              pair[1] = _mm256_fmadd_ps (factor, right, pair[1]);
            }
        }
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_vectors; i++)
    {
      float *to = c + i / n_vectors * c_stride + (int64_t) (i % n_vectors) * 8;

      if (accumulate)
        sums[i] += _mm256_loadu_ps (to);
      _mm256_storeu_ps (to, sums[i]);
    }
}

/* Returns how many panels it did. */
GGE_INLINE int
multiply_thin (const GgeProduct *p, GgeType type, int n_rows, int n_panels)
{
  int panel = 0;

  for (; (panel + n_panels) * GGE_PANEL <= p->n_columns; panel += n_panels)
    multiply_tile (p, type, 0, n_rows, panel, n_panels, 0, 0);
  return panel;
}

GGE_INLINE void
multiply_panel (const GgeProduct *p, GgeType type, int panel)
{
  int n_passes = (p->n_rows + ROWS - 1) / ROWS;
  uintptr_t step =
      (uintptr_t) ((int) (GGE_PANEL * gge_float_size (type)) + n_passes - 1) / n_passes;
  uintptr_t ahead = p->upcoming;

  for (int row = 0, n_rows; row < p->n_rows; row += n_rows, ahead += step * p->depth)
    {
      int left = p->n_rows - row;

      /* Fewer than four rows would wait for their own sums. */
      n_rows = left <= ROWS ? left : left < ROWS + 4 ? 4 : ROWS;
      if (n_rows == 6)
        multiply_tile (p, type, row, 6, panel, 1, ahead, step);
      else if (n_rows == 5)
        multiply_tile (p, type, row, 5, panel, 1, ahead, step);
      else if (n_rows == 4)
        multiply_tile (p, type, row, 4, panel, 1, ahead, step);
      else if (n_rows == 3)
        multiply_tile (p, type, row, 3, panel, 1, ahead, step);
      else if (n_rows == 2)
        multiply_tile (p, type, row, 2, panel, 1, ahead, step);
      else
        multiply_tile (p, type, row, 1, panel, 1, ahead, step);
    }
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  int panel = 0;

  if (p->n_rows == 1)
    panel = multiply_thin (p, type, 1, THIN_PANELS);
  else if (p->n_rows == 2)
    panel = multiply_thin (p, type, 2, THIN_PANELS / 2);
  else if (p->n_rows == 3)
    panel = multiply_thin (p, type, 3, THIN_PANELS / 2);

  for (; panel * GGE_PANEL < p->n_columns; panel++)
    multiply_panel (p, type, panel);
}

GGE_INLINE float
add_lanes (__m256 values)
{
  __m128 four = _mm256_castps256_ps128 (values) + _mm256_extractf128_ps (values, 1);
  __m128 two = four + _mm_movehl_ps (four, four);

  return _mm_cvtss_f32 (two + _mm_movehdup_ps (two));
}

GGE_INLINE void
dot_tile (const GgeProduct *p, GgeType type, int row, int n_rows, int column, int n_columns)
{
  const char *a = p->a + row * p->a_stride;
  const char *b = p->b + column * p->b_stride;
  int64_t whole = p->depth & ~7;
  __m256 sums[MAX_SUMS];
  float totals[MAX_SUMS];

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_columns; i++)
    sums[i] = _mm256_setzero_ps ();

  for (int64_t k = 0; k < whole; k += 8)
    {
      GGE_UNROLL
      for (int j = 0; j < n_columns; j++)
        {
          __m256 values = load_eight (type, b + j * p->b_stride + k * gge_float_size (type));

          GGE_UNROLL
          for (int i = 0; i < n_rows; i++)
            sums[i * n_columns + j] =
                _mm256_fmadd_ps (load_eight (GGE_TYPE_F32, a + i * p->a_stride + k * 4), values,
                                 sums[i * n_columns + j]);
        }
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_columns; i++)
    totals[i] = add_lanes (sums[i]);

  for (int i = 0; i < n_rows; i++)
    for (int j = 0; j < n_columns; j++)
      {
        float *c = p->c + (row + i) * p->c_stride + column + j;
        float total = totals[i * n_columns + j];

        for (int64_t k = whole; k < p->depth; k++)
          total += gge_float_at (GGE_TYPE_F32, a + i * p->a_stride, k) *
                   gge_float_at (type, b + j * p->b_stride, k);
        *c = p->accumulate ? *c + total : total;
      }
}

GGE_INLINE void
dot_columns (const GgeProduct *p, GgeType type, int column, int n_columns)
{
  int row = 0;

  for (; row + DOT_ROWS <= p->n_rows; row += DOT_ROWS)
    dot_tile (p, type, row, DOT_ROWS, column, n_columns);
  if (p->n_rows - row == 2)
    dot_tile (p, type, row, 2, column, n_columns);
  else if (p->n_rows - row == 1)
    dot_tile (p, type, row, 1, column, n_columns);
}

#include "kernels/matmul-drivers.h"

static void
set_kernels (GgeMatmulKernels *kernels,
             GgeType type,
             GgeMultiplyFunc panel_func,
             GgeMultiplyFunc dot_func)
{
  kernels->panel[type] = (GgeMultiplyKernel){
    .run = panel_func,
    .depth = PANEL_DEPTH,
    .n_rows = ROWS,
    .n_thin_rows = THIN_ROWS,
    .n_thin_panels = THIN_PANELS,
    .thin_depth = PANEL_DEPTH,
    .product_ns = 0.022f,
    .weight_ns = 0.02f,
  };
  kernels->dot[type] = (GgeMultiplyKernel){
    .run = dot_func,
    .depth = DOT_DEPTH,
    .n_rows = DOT_ROWS,
    .product_ns = 0.03f,
    .weight_ns = 0.02f,
  };
}

void
gge_matmul_init_float_avx2 (GgeMatmulKernels *kernels)
{
  set_kernels (kernels, GGE_TYPE_F32, multiply_F32, dot_F32);
  set_kernels (kernels, GGE_TYPE_F16, multiply_F16, dot_F16);
  set_kernels (kernels, GGE_TYPE_BF16, multiply_BF16, dot_BF16);
}
