/* The AVX2 kernels for float B. Narrow types widen as they are loaded. */
#define LANES 8
#define ROWS 6
#define PANELS 1
#define PANEL_ROWS ROWS
#define MIN_ROWS 4
#define PREFETCH_C true

#include "kernels/x86/matmul-float.h"

#define PANEL_DEPTH 512
#define DOT_DEPTH 4096
#define DOT_ROWS 3
#define DOT_COLUMNS 4

GGE_INLINE Floats
load_floats (GgeType type, const char *data)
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
          __m256 values = load_floats (type, b + j * p->b_stride + k * gge_float_size (type));

          GGE_UNROLL
          for (int i = 0; i < n_rows; i++)
            sums[i * n_columns + j] =
                _mm256_fmadd_ps (load_floats (GGE_TYPE_F32, a + i * p->a_stride + k * 4), values,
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

#include "kernels/generic/matmul-drivers.h"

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
    .n_panels = PANELS,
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
    .n_panels = 1,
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
