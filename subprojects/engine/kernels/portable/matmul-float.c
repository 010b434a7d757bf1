/* The portable kernels for float B. Their loops have fixed lengths,
 * which compilers turn into whatever vectors the baseline has. */
#include "kernels/matmul-private.h"

#define PANEL_DEPTH 256
#define DOT_DEPTH 4096
#define DOT_LANES 8

GGE_INLINE void
multiply_rows (const GgeProduct *p, int n_rows, int row, int column, const char *b, int64_t b_step)
{
  float sums[2][GGE_PANEL] = { 0 };

  for (int k = 0; k < p->depth; k++, b += b_step)
    {
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          float a = gge_float_at (GGE_TYPE_F32, p->a + (row + i) * p->a_stride, k);

          GGE_UNROLL
          for (int j = 0; j < GGE_PANEL; j++)
            sums[i][j] += a * gge_float_at (GGE_TYPE_F32, b, j);
        }
    }

  for (int i = 0; i < n_rows; i++)
    {
      float *c = p->c + (row + i) * p->c_stride + column;

      for (int j = 0; j < GGE_PANEL; j++)
        c[j] = p->accumulate ? c[j] + sums[i][j] : sums[i][j];
    }
}

static void
multiply_panel (const GgeProduct *p, int column, const char *b, int64_t b_step)
{
  int row = 0;

  for (; row + 2 <= p->n_rows; row += 2)
    multiply_rows (p, 2, row, column, b, b_step);
  if (row < p->n_rows)
    multiply_rows (p, 1, row, column, b, b_step);
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  for (int column = 0; column < p->n_columns; column += GGE_PANEL)
    {
      const char *b = p->b + column / GGE_PANEL * p->b_stride;
      float wide[PANEL_DEPTH][GGE_PANEL];

      if (type == GGE_TYPE_F32)
        {
          multiply_panel (p, column, b, p->b_step);
          continue;
        }

      for (int k = 0; k < p->depth; k++)
        for (int j = 0; j < GGE_PANEL; j++)
          wide[k][j] = gge_float_at (type, b + k * p->b_step, j);
      multiply_panel (p, column, (const char *) wide, sizeof wide[0]);
    }
}

GGE_INLINE void
dot (const GgeProduct *p, GgeType type)
{
  for (int column = 0; column < p->n_columns; column++)
    for (int row = 0; row < p->n_rows; row++)
      {
        const char *a = p->a + row * p->a_stride;
        const char *b = p->b + column * p->b_stride;
        float *c = p->c + row * p->c_stride + column;
        float sums[DOT_LANES] = { 0 };
        float sum = 0;
        int64_t k = 0;

        for (; k + DOT_LANES <= p->depth; k += DOT_LANES)
          for (int j = 0; j < DOT_LANES; j++)
            sums[j] += gge_float_at (GGE_TYPE_F32, a, k + j) * gge_float_at (type, b, k + j);
        for (int j = 0; j < DOT_LANES; j++)
          sum += sums[j];
        for (; k < p->depth; k++)
          sum += gge_float_at (GGE_TYPE_F32, a, k) * gge_float_at (type, b, k);
        *c = p->accumulate ? *c + sum : sum;
      }
}

#include "kernels/generic/matmul-drivers.h"

static void
set_kernels (GgeMatmulKernels *kernels,
             GgeType type,
             GgeMultiplyFunc panel_func,
             GgeMultiplyFunc dot_func,
             float widen_ns)
{
  kernels->panel[type] = (GgeMultiplyKernel){
    panel_func, PANEL_DEPTH, 2, 1, .product_ns = 0.08f, .weight_ns = widen_ns
  };
  kernels->dot[type] =
      (GgeMultiplyKernel){ dot_func, DOT_DEPTH, 1, 1, .product_ns = 0.15f + widen_ns };
}

void
gge_matmul_init_float (GgeMatmulKernels *kernels)
{
  set_kernels (kernels, GGE_TYPE_F32, multiply_F32, dot_F32, 0);
  set_kernels (kernels, GGE_TYPE_F16, multiply_F16, dot_F16, 1);
  set_kernels (kernels, GGE_TYPE_BF16, multiply_BF16, dot_BF16, 0.1f);
}
