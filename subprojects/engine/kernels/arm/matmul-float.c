/* The NEON kernels for float B. Narrow types widen as they are loaded. */
#include "kernels/arm/math.h"
#include "kernels/arm/matmul.h"

#define PANEL_DEPTH 256
#define PANEL_VECTORS (GGE_PANEL / GGE_LANES)
#define ROWS 4
/* A single row takes several panels at once, to have enough independent sums. */
#define THIN_PANELS 2

#define DOT_DEPTH 4096
#define DOT_ROWS 4
#define DOT_COLUMNS 4

/* One step of depth, for which each row's value is lane @lane of @a. */
GGE_INLINE void
multiply_step (const GgeProduct *p,
               GgeType type,
               const GgeFloats *a,
               int lane,
               int n_rows,
               const char *b,
               int n_vectors,
               GgeFloats *sums)
{
  GGE_UNROLL
  for (int64_t v = 0; v < n_vectors; v++)
    {
      GgeFloats values =
          gge_load (type, b + v / PANEL_VECTORS * p->b_stride, v % PANEL_VECTORS * 4);

      GGE_UNROLL
      for (int64_t i = 0; i < n_rows; i++)
        sums[i * n_vectors + v] = vfmaq_n_f32 (sums[i * n_vectors + v], values, a[i][lane]);
    }
}

/* Holds @n_rows by @n_panels of C in registers. */
GGE_INLINE void
multiply_tile (const GgeProduct *p, GgeType type, int row, int n_rows, int panel, int n_panels)
{
  const char *a = p->a + row * p->a_stride;
  const char *b = p->b + panel * p->b_stride;
  float *c = p->c + row * p->c_stride + (int64_t) panel * GGE_PANEL;
  int n_vectors = n_panels * PANEL_VECTORS;
  GgeFloats sums[ROWS * PANEL_VECTORS] = { 0 };
  GgeFloats factors[ROWS];
  int64_t k = 0;

  /* A multiply takes its factor from any lane, so one load of A serves four steps. */
  for (; k + 4 <= p->depth; k += 4)
    {
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        factors[i] = gge_load (GGE_TYPE_F32, a + i * p->a_stride, k);
      GGE_UNROLL
      for (int lane = 0; lane < 4; lane++, b += p->b_step)
        multiply_step (p, type, factors, lane, n_rows, b, n_vectors, sums);
    }

  for (; k < p->depth; k++, b += p->b_step)
    {
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        factors[i] = gge_splat (gge_float_at (GGE_TYPE_F32, a + i * p->a_stride, k));
      multiply_step (p, type, factors, 0, n_rows, b, n_vectors, sums);
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_vectors; i++)
    {
      float *to = c + i / n_vectors * p->c_stride + (int64_t) (i % n_vectors) * 4;

      vst1q_f32 (to, p->accumulate ? sums[i] + vld1q_f32 (to) : sums[i]);
    }
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  int panel = 0;

  if (p->n_rows == 1)
    for (; (panel + THIN_PANELS) * GGE_PANEL <= p->n_columns; panel += THIN_PANELS)
      multiply_tile (p, type, 0, 1, panel, THIN_PANELS);

  for (; panel * GGE_PANEL < p->n_columns; panel++)
    {
      int row = 0;

      for (; row + ROWS <= p->n_rows; row += ROWS)
        multiply_tile (p, type, row, ROWS, panel, 1);
      if (p->n_rows - row == 3)
        multiply_tile (p, type, row, 3, panel, 1);
      else if (p->n_rows - row == 2)
        multiply_tile (p, type, row, 2, panel, 1);
      else if (p->n_rows - row == 1)
        multiply_tile (p, type, row, 1, panel, 1);
    }
}

GGE_INLINE void
dot_tile (const GgeProduct *p, GgeType type, int row, int n_rows, int column, int n_columns)
{
  const char *a = p->a + row * p->a_stride;
  const char *b = p->b + column * p->b_stride;
  int64_t whole = p->depth & ~3;
  GgeFloats sums[DOT_ROWS * DOT_COLUMNS] = { 0 };
  float totals[DOT_ROWS * DOT_COLUMNS];

  for (int64_t k = 0; k < whole; k += 4)
    {
      GGE_UNROLL
      for (int i = 0; i < n_rows * n_columns; i++)
        sums[i] = gge_multiply_add (gge_load (GGE_TYPE_F32, a + i / n_columns * p->a_stride, k),
                                    gge_load (type, b + i % n_columns * p->b_stride, k), sums[i]);
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_columns; i++)
    totals[i] = vaddvq_f32 (sums[i]);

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
  for (; row < p->n_rows; row++)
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
    .n_panels = 1,
    .n_thin_rows = 1,
    .n_thin_panels = THIN_PANELS,
    .thin_depth = PANEL_DEPTH,
    .product_ns = 0.06f,
    .weight_ns = 0.05f,
  };
  kernels->dot[type] = (GgeMultiplyKernel){
    .run = dot_func,
    .depth = DOT_DEPTH,
    .n_rows = DOT_ROWS,
    .n_panels = 1,
    .product_ns = 0.08f,
    .weight_ns = 0.05f,
  };
}

void
gge_matmul_init_float_neon (GgeMatmulKernels *kernels)
{
  set_kernels (kernels, GGE_TYPE_F32, multiply_F32, dot_F32);
  set_kernels (kernels, GGE_TYPE_F16, multiply_F16, dot_F16);
  set_kernels (kernels, GGE_TYPE_BF16, multiply_BF16, dot_BF16);
}
