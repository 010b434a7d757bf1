/* The kernel for FP8, whose values span too many powers of two for integers. It multiplies floats,
 * one depth after the other, so that all ways through it give the same bits.
 *
 * This is a part of matmul-quantized.h. A regrouped block is its scales, then [depth][column]. */
#pragma once

/* What the L1 cache holds of a panel as floats. */
#define FP8_DEPTH 256
/* Each sum waits for its last product, so two multipliers need eight sums to be busy. */
#define FP8_ROWS (VECTORS == 1 ? 2 * ROWS : ROWS)
#define FP8_BLOCK_SIZE get_packed_block_size (GGE_TYPE_FP8)

GGE_INLINE Floats
read_fp8_scale (const char *block, int64_t column)
{
  return 256 * read_scales_FP8 ((Cursor){ GGE_TYPE_FP8, block, column, 0 }).scale;
}

/* See gge_e4m3_to_f32(). Regrouping has moved any NaN into the scale. */
GGE_INLINE Floats
read_fp8 (const char *block, int64_t column, int64_t depth)
{
  return widen_halves (extend_bytes (block + (4 + depth) * GGE_PANEL + column) << 7 & 0xbf80);
}

/* Several panels at once, since each sum waits for the one before it. */
GGE_INLINE void
multiply_fp8_row (const GgeProduct *p, int column, int n_panels)
{
  const char *start = p->b + column / GGE_PANEL * p->b_stride;
  Floats totals[GGE_MAX_STREAMS][TILE_VECTORS], scales[GGE_MAX_STREAMS][VECTORS];
  int64_t first = column % GGE_PANEL;

  GGE_UNROLL
  for (int64_t i = 0; i < n_panels; i++)
    load_totals (p, p->c + column + i * GGE_PANEL, 1, VECTORS, &totals[i]);

  for (int64_t depth = 0; depth < p->depth; depth += GGE_GROUP, start += FP8_BLOCK_SIZE)
    {
      GGE_UNROLL
      for (int64_t i = 0; i < (int64_t) n_panels * VECTORS; i++)
        scales[i / VECTORS][i % VECTORS] =
            read_fp8_scale (start + i / VECTORS * p->b_stride, first + i % VECTORS * LANES);

      for (int64_t k = 0; k < GGE_GROUP; k++)
        {
          Floats a = splat (gge_float_at (GGE_TYPE_F32, p->a, depth + k));

          gge_prefetch ((uintptr_t) start + k % GGE_MAX_STREAMS * p->b_stride + 2 * FP8_BLOCK_SIZE +
                        k / GGE_MAX_STREAMS * FP8_BLOCK_SIZE / (GGE_GROUP / GGE_MAX_STREAMS));
          GGE_UNROLL
          for (int64_t i = 0; i < n_panels; i++)
            {
              GGE_UNROLL
              for (int64_t v = 0; v < VECTORS; v++)
                totals[i][v] = multiply_add (
                    scales[i][v] * read_fp8 (start + i * p->b_stride, first + v * LANES, k), a,
                    totals[i][v]);
            }
        }
    }

  GGE_UNROLL
  for (int64_t i = 0; i < n_panels; i++)
    store_totals (p, p->c + column + i * GGE_PANEL, 1, VECTORS, &totals[i]);
}

GGE_INLINE void
expand_fp8 (Floats weights[][VECTORS], const GgeProduct *p, int column)
{
  const char *block = p->b + column / GGE_PANEL * p->b_stride;

  for (int64_t depth = 0; depth < p->depth; depth += GGE_GROUP, block += FP8_BLOCK_SIZE)
    {
      prefetch_lines (p->upcoming + depth / GGE_GROUP * FP8_BLOCK_SIZE,
                      get_lines_per_group (GGE_TYPE_FP8));
      for (int64_t v = 0; v < VECTORS; v++)
        {
          int64_t own = column % GGE_PANEL + v * LANES;
          Floats scale = read_fp8_scale (block, own);

          for (int k = 0; k < GGE_GROUP; k++)
            weights[depth + k][v] = scale * read_fp8 (block, own, k);
        }
    }
}

GGE_INLINE void
multiply_fp8_rows (const GgeProduct *p, Floats weights[][VECTORS], int column, int row, int n_rows)
{
  float *c = p->c + row * p->c_stride + column;
  Floats totals[FP8_ROWS][TILE_VECTORS];

  load_totals (p, c, n_rows, VECTORS, totals);
  for (int k = 0; k < p->depth; k++)
    {
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          Floats a = splat (gge_float_at (GGE_TYPE_F32, p->a + (row + i) * p->a_stride, k));

          GGE_UNROLL
          for (int v = 0; v < VECTORS; v++)
            totals[i][v] = multiply_add (weights[k][v], a, totals[i][v]);
        }
    }
  store_totals (p, c, n_rows, VECTORS, totals);
}

GGE_INLINE void
multiply_fp8 (const GgeProduct *p)
{
  _Alignas(GGE_CACHE_LINE) Floats weights[FP8_DEPTH][VECTORS];
  int column = 0;

  if (p->n_rows == 1)
    {
      for (; column + GGE_MAX_STREAMS * GGE_PANEL <= p->n_columns;
           column += GGE_MAX_STREAMS * GGE_PANEL)
        for (int part = 0; part < GGE_PANEL; part += WIDTH)
          multiply_fp8_row (p, column + part, GGE_MAX_STREAMS);
      for (; column < p->n_columns; column += WIDTH)
        multiply_fp8_row (p, column, 1);
    }

  for (; column < p->n_columns; column += WIDTH)
    {
      int row = 0;

      expand_fp8 (weights, p, column);
      GGE_UNROLL
      for (int n_rows = FP8_ROWS; n_rows > 0; n_rows /= 2)
        for (; row + n_rows <= p->n_rows; row += n_rows)
          multiply_fp8_rows (p, weights, column, row, n_rows);
    }
}
