/* The AVX-512 kernels for float B, where a vector spans a panel. They give the same bits as
 * AVX2's. */
#include "kernels/matmul-private.h"

#include <immintrin.h>

/* Enough sums to hide the latency, and no more rows of A than a set of the L1 cache holds. */
#define ROWS 8
#define THIN_PANELS 4
#define STREAM_DISTANCE 512

GGE_INLINE __m512
load_panel_row (GgeType type, const char *data)
{
  __m256i halves;

  if (type == GGE_TYPE_F32)
    return _mm512_loadu_ps (data);

  halves = _mm256_loadu_si256 ((const __m256i *) data);
  if (type == GGE_TYPE_F16)
    return _mm512_cvtph_ps (halves);
  return _mm512_castsi512_ps (_mm512_slli_epi32 (_mm512_cvtepu16_epi32 (halves), 16));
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
  __m512 sums[3 * THIN_PANELS];

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_panels; i++)
    sums[i] = _mm512_setzero_ps ();

  GGE_PRAGMA (GCC unroll 4)
  for (int64_t k = 0; k < p->depth; k++, b += p->b_step, ahead += ahead_step)
    {
      GGE_UNROLL
      for (int j = 0; j < n_panels; j++)
        {
          const char *values = b + j * p->b_stride;
          __m512 weights = load_panel_row (type, values);

          gge_prefetch (n_panels == 1 ? ahead : (uintptr_t) values + STREAM_DISTANCE);
          GGE_UNROLL
          for (int i = 0; i < n_rows; i++)
            sums[i * n_panels + j] = _mm512_fmadd_ps (
                _mm512_set1_ps (gge_float_at (GGE_TYPE_F32, a + i * p->a_stride, k)), weights,
                sums[i * n_panels + j]);
        }
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_panels; i++)
    {
      float *to = c + i / n_panels * p->c_stride + (int64_t) (i % n_panels) * GGE_PANEL;

      if (p->accumulate)
        sums[i] += _mm512_loadu_ps (to);
      _mm512_storeu_ps (to, sums[i]);
    }
}

GGE_INLINE void
multiply_panel (const GgeProduct *p, GgeType type, int panel)
{
  int n_passes = (p->n_rows + ROWS - 1) / ROWS;
  uintptr_t step = (uintptr_t) gge_div_ceil (GGE_PANEL * gge_float_size (type), n_passes);
  uintptr_t ahead = p->upcoming;

  for (int row = 0; row < p->n_rows; row += ROWS, ahead += step * p->depth)
    {
      int n_rows = GGE_MIN (p->n_rows - row, ROWS);

      /* Unrolled, this gives each count of rows its own code. */
      GGE_UNROLL
      for (int n = 1; n <= ROWS; n++)
        if (n == n_rows)
          multiply_tile (p, type, row, n, panel, 1, ahead, step);
    }
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  int n_panels = p->n_columns / GGE_PANEL;
  int panel = 0;

  GGE_UNROLL
  for (int n = 1; n <= 3; n++)
    for (; n == p->n_rows && panel + THIN_PANELS <= n_panels; panel += THIN_PANELS)
      multiply_tile (p, type, 0, n, panel, THIN_PANELS, 0, 0);

  for (; panel < n_panels; panel++)
    multiply_panel (p, type, panel);
}

#define DEFINE_KERNEL(TYPE)                                                                        \
  static void multiply_##TYPE (const GgeProduct *p) { multiply (p, GGE_TYPE_##TYPE); }

DEFINE_KERNEL (F32)
DEFINE_KERNEL (F16)
DEFINE_KERNEL (BF16)

static void
widen_kernel (GgeMultiplyKernel *kernel, GgeMultiplyFunc run)
{
  kernel->run = run;
  kernel->n_rows = ROWS;
  kernel->product_ns = 0.016f;
}

void
gge_matmul_init_float_avx512 (GgeMatmulKernels *kernels)
{
  widen_kernel (&kernels->panel[GGE_TYPE_F32], multiply_F32);
  widen_kernel (&kernels->panel[GGE_TYPE_F16], multiply_F16);
  widen_kernel (&kernels->panel[GGE_TYPE_BF16], multiply_BF16);
}
