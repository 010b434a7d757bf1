/* The kernels of linear quantization in the compiler's own vectors, built once for each CPU level.
 *
 * The including file defines first
 *
 *   LANES         4, 8 or 16.
 *   STEP_DEPTH    2 or 4.
 *   ROWS, PANELS  the sums that a tile holds in registers.
 *
 * and the functions declared here afterwards. It gets KERNELS(), which initializes a table. */
#pragma once

#include "kernels/integer.h"
#include "kernels/matmul-private.h"

#include <string.h>

#define PANEL_VECTORS (GGE_PANEL / LANES)

/* Adding this rounds a small float to a whole number, which then lies in its low bits. */
#define ROUNDER 0x1.8p23f

typedef uint32_t Words __attribute__ ((vector_size (4 * LANES), may_alias));
typedef int32_t Ints __attribute__ ((vector_size (4 * LANES)));
typedef int16_t Shorts __attribute__ ((vector_size (4 * LANES)));
typedef float Floats __attribute__ ((vector_size (4 * LANES)));
/* What a vector of lanes is made of. */
typedef uint8_t Bytes __attribute__ ((vector_size (STEP_DEPTH * LANES), may_alias));
typedef int8_t SignedBytes __attribute__ ((vector_size (STEP_DEPTH * LANES), may_alias));
typedef uint8_t LowBytes __attribute__ ((vector_size (LANES)));

/* One step of LANES columns. */
GGE_INLINE Words load_weights (const char *weights);
GGE_INLINE Words add_products (Words sums, Words a, Words weights);
GGE_INLINE LowBytes get_low_bytes (Words words);
GGE_INLINE Ints widen_bytes (LowBytes bytes);

GGE_INLINE Words
to_lanes (Bytes bytes)
{
#if STEP_DEPTH == 2
  return (Words) __builtin_convertvector(bytes, Shorts);
#else
  return (Words) bytes;
#endif
}

static uint32_t
pack_row (char *lanes, const uint8_t *bytes, int64_t n, uint8_t flip)
{
  int64_t n_vectors =
      gge_round_up (n * (4 / STEP_DEPTH), GGE_CACHE_LINE) / (int64_t) sizeof (Words);
  Words ones = to_lanes (1 + (Bytes){ 0 }), sums = { 0 };
  uint32_t sum = 0;

  for (int64_t i = 0; i < n_vectors; i++)
    {
      int64_t start = i * (int64_t) sizeof (Bytes);
      Bytes values = flip + (Bytes){ 0 };
      Words vector;

      if (n - start >= (int64_t) sizeof values)
        memcpy (&values, bytes + start, sizeof values);
      else if (n > start)
        memcpy (&values, bytes + start, (size_t) (n - start));
      vector = to_lanes (values ^ flip);
      ((Words *) lanes)[i] = vector;
      sums = add_products (sums, vector, ones);
    }

  for (int i = 0; i < LANES; i++)
    sum += sums[i];
  return sum;
}

GGE_INLINE void
multiply_tile (const GgeByteProduct *p, int row, int n_rows, int panel, int n_panels)
{
  const char *a = p->a + row * p->a_stride, *end = a + (int64_t) p->n_steps * 4;
  const char *b = p->b + panel * p->b_stride;
  uint32_t *c = p->sums + row * p->sums_stride + (int64_t) panel * GGE_PANEL;
  int64_t a_stride = p->a_stride, b_stride = p->b_stride, c_stride = p->sums_stride;
  int n_vectors = n_panels * PANEL_VECTORS;
  Words sums[ROWS][PANELS * PANEL_VECTORS];

  GGE_UNROLL
  for (int i = 0; i < n_rows; i++)
    {
      GGE_UNROLL
      for (int v = 0; v < n_vectors; v++)
        sums[i][v] = p->accumulate ? ((const Words *) (c + i * c_stride))[v] : (Words){ 0 };
      GGE_UNROLL
      for (int j = 0; j < n_panels; j++)
        gge_prefetch (p->result + (row + i) * p->result_stride +
                      (panel + j) * sizeof (uint32_t) * GGE_PANEL);
    }

  for (; a < end; a += 4, b += (int64_t) GGE_PANEL * STEP_DEPTH)
    {
      Words weights[PANELS * PANEL_VECTORS];

      GGE_UNROLL
      for (int v = 0; v < n_vectors; v++)
        weights[v] =
            load_weights (b + v / PANEL_VECTORS * b_stride + v % PANEL_VECTORS * sizeof (Bytes));

      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          uint32_t lane;

          memcpy (&lane, a + i * a_stride, sizeof lane);
          GGE_UNROLL
          for (int v = 0; v < n_vectors; v++)
            sums[i][v] = add_products (sums[i][v], lane + (Words){ 0 }, weights[v]);
        }
    }

  GGE_UNROLL
  for (int i = 0; i < n_rows; i++)
    {
      GGE_UNROLL
      for (int v = 0; v < n_vectors; v++)
        ((Words *) (c + i * c_stride))[v] = sums[i][v];
    }
}

GGE_INLINE void
multiply_panels (const GgeByteProduct *p, int panel, int n_panels)
{
  int row = 0;

  for (; row + ROWS <= p->n_rows; row += ROWS)
    multiply_tile (p, row, ROWS, panel, n_panels);

  /* Unrolled, this gives each count of rows its own code. */
  GGE_UNROLL
  for (int n = 1; n < ROWS; n++)
    if (n == p->n_rows - row)
      multiply_tile (p, row, n, panel, n_panels);
}

static void
multiply (const GgeByteProduct *p)
{
  int panel = 0;

  for (; PANELS > 1 && panel + PANELS <= p->n_panels; panel += PANELS)
    multiply_panels (p, panel, PANELS);
  for (; panel < p->n_panels; panel++)
    multiply_panels (p, panel, 1);
}

GGE_INLINE Words
finish_vector (GgeType type, GgeByteSums row, int64_t i)
{
  Words sums = *(const Words *) (row.sums + i) - *(const Words *) (row.offsets + i) -
               *(const Words *) (row.zeros + i) * row.row_sum;

  return type == GGE_TYPE_F32 ? (Words) __builtin_convertvector((Ints) sums, Floats) : sums;
}

static void
finish (void *out, GgeType type, const GgeByteSums *sums, int64_t n)
{
  GgeByteSums row = *sums;
  int64_t i = 0;

  for (; i + LANES <= n; i += LANES)
    memcpy ((uint32_t *) out + i, (Words[]){ finish_vector (type, row, i) }, sizeof (Words));
  if (i < n)
    memcpy ((uint32_t *) out + i, (Words[]){ finish_vector (type, row, i) },
            (size_t) (n - i) * sizeof (uint32_t));
}

GGE_INLINE Floats
choose (Ints mask, Floats chosen, Floats other)
{
  return (Floats) ((mask & (Ints) chosen) | (~mask & (Ints) other));
}

GGE_INLINE LowBytes
quantize_vector (Floats x, GgeByteScale s)
{
  Floats low = (float) ((s.is_signed ? INT8_MIN : 0) - s.zero) - (Floats){ 0 };
  Floats high = low + UINT8_MAX;
  Floats steps = x / s.scale;
  /* Only NaN is not at least minus infinity. */
  Words is_number = (Words) (steps >= -INFINITY);

  steps = choose (steps < low, low, choose (steps > high, high, steps));
  return get_low_bytes (((Words) (steps + ROUNDER) + (uint32_t) s.zero) & is_number);
}

static void
quantize (uint8_t *out, const float *x, int64_t n, const GgeByteScale *scale)
{
  GgeByteScale s = *scale;
  int64_t i = 0;

  for (; i + LANES <= n; i += LANES)
    {
      Floats values;

      memcpy (&values, x + i, sizeof values);
      memcpy (out + i, (LowBytes[]){ quantize_vector (values, s) }, LANES);
    }
  if (i < n)
    {
      Floats values = { 0 };

      memcpy (&values, x + i, (size_t) (n - i) * sizeof *x);
      memcpy (out + i, (LowBytes[]){ quantize_vector (values, s) }, (size_t) (n - i));
    }
}

/* A signed byte is 128 less than the unsigned one that has its top bit flipped. */
GGE_INLINE Floats
dequantize_vector (LowBytes bytes, GgeByteScale s)
{
  int flip = s.is_signed ? 128 : 0;

  return __builtin_convertvector((widen_bytes (bytes) ^ flip) - (s.zero + flip), Floats) * s.scale;
}

static void
dequantize (float *out, const uint8_t *bytes, int64_t n, const GgeByteScale *scale)
{
  GgeByteScale s = *scale;
  int64_t i = 0;

  for (; i + LANES <= n; i += LANES)
    {
      LowBytes values;

      memcpy (&values, bytes + i, sizeof values);
      memcpy (out + i, (Floats[]){ dequantize_vector (values, s) }, sizeof (Floats));
    }
  if (i < n)
    {
      LowBytes values = { 0 };

      memcpy (&values, bytes + i, (size_t) (n - i));
      memcpy (out + i, (Floats[]){ dequantize_vector (values, s) }, (size_t) (n - i) * sizeof *out);
    }
}

#define KERNELS(ns)                                                                                \
  {                                                                                                \
    .step_depth = STEP_DEPTH, .n_rows = ROWS, .product_ns = (ns), .pack_row = pack_row,            \
    .multiply = multiply, .finish = finish, .quantize = quantize, .dequantize = dequantize         \
  }
