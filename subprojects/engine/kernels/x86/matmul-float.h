/* The loops of the x86 kernels for panels of floats. Both widths give the same bits.
 *
 * The including file defines first
 *
 *   LANES       8 or 16.
 *   ROWS        the most rows of C that a tile holds in registers.
 *   PANELS      the most panels that it holds, if there are many rows.
 *   PANEL_ROWS  the most rows of a tile of one panel.
 *   MIN_ROWS    the fewest that a tile is left with, if there are more: it would wait for its sums.
 *   PREFETCH_C  whether a tile fetches its rows of C as it starts.
 *
 * and the functions declared here afterwards. It gets multiply(). */
#pragma once

#include "kernels/matmul-private.h"

#include <immintrin.h>

#define VECTORS (GGE_PANEL / LANES)
#define MAX_SUMS (ROWS * PANELS * VECTORS)
/* Few rows take several panels at once, to have enough independent sums. */
#define THIN_ROWS 3
#define THIN_PANELS 4
/* How far ahead of a thin product B is fetched, in bytes. */
#define STREAM_DISTANCE 512

#if LANES == 16
typedef __m512 Floats;
#define WIDE(intrinsic) _mm512_##intrinsic
#else
typedef __m256 Floats;
#define WIDE(intrinsic) _mm256_##intrinsic
#endif

/* LANES values of @type, at any address. */
GGE_INLINE Floats load_floats (GgeType type, const char *data);

/* Holds @n_rows by @n_panels of C in registers. Prefetches from @ahead, at @ahead_step bytes for
 * each step of depth, or if @is_thin, ahead of each panel. */
GGE_INLINE void
multiply_tile (const GgeProduct *p,
               GgeType type,
               int row,
               int n_rows,
               int panel,
               int n_panels,
               uintptr_t ahead,
               uintptr_t ahead_step,
               bool is_thin)
{
  const char *a = p->a + row * p->a_stride + p->depth * 4;
  const char *b = p->b + panel * p->b_stride;
  float *c = p->c + row * p->c_stride + (int64_t) panel * GGE_PANEL;
  int n_vectors = VECTORS * n_panels;
  int64_t c_stride = p->c_stride;
  bool accumulate = p->accumulate;
  Floats sums[MAX_SUMS];

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_vectors; i++)
    sums[i] = WIDE (setzero_ps) ();
  GGE_UNROLL
  for (int i = 0; i < (PREFETCH_C ? n_rows : 0); i++)
    gge_prefetch ((uintptr_t) (c + i * p->c_stride));

  /* Counting up to zero saves a register, and eight rows leave none to spare. */
  GGE_PRAGMA (GCC unroll 4)
  for (int64_t k = -p->depth * 4; k != 0; k += 4, b += p->b_step, ahead += ahead_step)
    {
      GGE_UNROLL
      for (int j = 0; j < n_panels; j++)
        {
          const char *values = b + j * p->b_stride;
          Floats weights[VECTORS];

          GGE_UNROLL
          for (int64_t v = 0; v < VECTORS; v++)
            weights[v] = load_floats (type, values + v * LANES * gge_float_size (type));

          if (is_thin || j == 0)
            gge_prefetch (is_thin ? (uintptr_t) values + STREAM_DISTANCE : ahead);
          GGE_UNROLL
          for (int i = 0; i < n_rows; i++)
            {
              Floats factor =
                  WIDE (set1_ps) (gge_float_at (GGE_TYPE_F32, a + i * p->a_stride + k, 0));
              Floats *own = &sums[i * n_vectors + VECTORS * j];

              GGE_UNROLL
              for (int v = 0; v < VECTORS; v++)
                own[v] = WIDE (fmadd_ps) (factor, weights[v], own[v]);
            }
        }
    }

  /* Or else the compiler works out C's addresses early, in registers that the loop needs. */
  __asm__ volatile("" : "+r"(c), "+r"(c_stride));

  GGE_UNROLL
  for (int i = 0; i < n_rows * n_vectors; i++)
    {
      float *to = c + i / n_vectors * c_stride + (int64_t) (i % n_vectors) * LANES;

      if (accumulate)
        sums[i] += WIDE (loadu_ps) (to);
      WIDE (storeu_ps) (to, sums[i]);
    }
}

/* Keeps the compiler from working out the addresses of all sizes of tile ahead of the loop over
 * the tiles, and then holding them in the registers that a tile needs. */
GGE_INLINE const GgeProduct *
forget (const GgeProduct *p)
{
  __asm__ volatile("" : "+r"(p));
  return p;
}

/* Where clang sees that the two are equal, it takes @count for the constant @n. */
GGE_INLINE bool
is_count (int n, int count)
{
#ifdef __clang__
  return (1 << n & 1 << count) != 0;
#else
  return n == count;
#endif
}

/* The tiles share out the fetching of what comes after these panels, of which there are no more
 * than tiles. */
GGE_INLINE void
multiply_panels (const GgeProduct *p, GgeType type, int panel, int n_panels)
{
  int most = n_panels == 1 ? PANEL_ROWS : ROWS;
  int n_rounds = (p->n_rows + most - 1) / most / n_panels;
  uintptr_t step = (uintptr_t) gge_div_ceil (GGE_PANEL * gge_float_size (type), n_rounds);

  for (int row = 0, tile = 0, n_rows; row < p->n_rows; row += n_rows, tile++)
    {
      uintptr_t ahead =
          p->upcoming + (panel + tile % n_panels) * p->b_stride + tile / n_panels * step * p->depth;
      int left = p->n_rows - row;

      n_rows = left > most && left < most + MIN_ROWS ? MIN_ROWS : GGE_MIN (left, most);

      /* Unrolled, this gives each count of rows its own code. */
      GGE_UNROLL
      for (int n = most; n > 0; n--)
        if (is_count (n, n_rows))
          multiply_tile (forget (p), type, row, n, panel, n_panels, ahead, step, false);
    }
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  int n_panels = p->n_columns / GGE_PANEL;
  int panel = 0;

  GGE_UNROLL
  for (int n = 1; n <= THIN_ROWS; n++)
    {
      int width = n * THIN_PANELS * VECTORS <= MAX_SUMS ? THIN_PANELS : THIN_PANELS / 2;

      for (; n == p->n_rows && gge_cpu_streams.count == 1 && panel < n_panels; panel++)
        multiply_tile (p, type, 0, n, panel, 1,
                       (uintptr_t) (p->b + panel * p->b_stride) + gge_cpu_streams.distance,
                       p->b_step, false);
      for (; n == p->n_rows && panel + width <= n_panels; panel += width)
        multiply_tile (p, type, 0, n, panel, width, 0, 0, true);
    }

  if (PANELS > 1 && p->n_rows > (PANELS - 1) * ROWS)
    for (; panel + PANELS <= n_panels; panel += PANELS)
      multiply_panels (p, type, panel, PANELS);
  for (; panel < n_panels; panel++)
    multiply_panels (p, type, panel, 1);
}
