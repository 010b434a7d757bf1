/* The x86 attention kernels, for vectors of 8 or 16 lanes. Each is written once, and specialised by
 * inlining for the type of the cache and the size of its register block.
 *
 * The including file includes its level's math header first, and defines load_vector() afterwards.
 * It gets install_kernels(). */
#pragma once

#include "kernels/half.h"
#include "kernels/neural.h"

#if GGE_LANES == 16
#define WIDE(intrinsic) _mm512_##intrinsic
#define MAX_SUMS 24
#else
#define WIDE(intrinsic) _mm256_##intrinsic
#define MAX_SUMS 12
#endif

#define MAX_TILE_QUERIES 4
/* The most that leave room for four keys. */
#define BEST_TILE_QUERIES GGE_MIN (MAX_SUMS / 4, MAX_TILE_QUERIES)

GGE_INLINE GgeFloats load_vector (GgeType type, const void *data, int64_t index);

/* How many rows ahead keys and values are fetched. */
#define PREFETCH_ROWS 24
/* The columns of a key that one turn of a loop takes. */
#define SPAN (4L * GGE_LANES)

GGE_INLINE const void *
advance (GgeType type, const void *data, int64_t n)
{
  return (const char *) data + n * (type == GGE_TYPE_F32 ? 4 : 2);
}

GGE_INLINE float
load_scalar (GgeType type, const void *data, int64_t index)
{
  if (type == GGE_TYPE_F32)
    return ((const float *) data)[index];
  if (type == GGE_TYPE_F16)
    return _cvtsh_ss (((const uint16_t *) data)[index]);
  return gge_bf16_to_f32 (((const uint16_t *) data)[index]);
}

/* Loads vector @v of a run, and where that starts a cache line's worth, fetches the same place
 * @ahead elements on. */
GGE_INLINE GgeFloats
stream_vector (GgeType type, const void *run, int64_t v, int64_t ahead)
{
  if (v * GGE_LANES % (type == GGE_TYPE_F32 ? 16 : 32) == 0)
    __builtin_prefetch (advance (type, run, GGE_LANES * v + ahead));
  return load_vector (type, run, GGE_LANES * v);
}

/* The sum of the lanes of each of four vectors. */
GGE_INLINE __m128
add_lanes_of_four (const GgeFloats *x)
{
  GgeFloats low = WIDE (unpacklo_ps) (x[0], x[1]) + WIDE (unpackhi_ps) (x[0], x[1]);
  GgeFloats high = WIDE (unpacklo_ps) (x[2], x[3]) + WIDE (unpackhi_ps) (x[2], x[3]);
  GgeFloats all = WIDE (shuffle_ps) (low, high, 0x44) + WIDE (shuffle_ps) (low, high, 0xee);
#if GGE_LANES == 16
  __m256 half = _mm512_castps512_ps256 (all) + (__m256) _mm512_extractf64x4_pd ((__m512d) all, 1);
#else
  __m256 half = all;
#endif

  return _mm256_castps256_ps128 (half) + _mm256_extractf128_ps (half, 1);
}

/* So that the sums, the queries and a key fit the registers. */
GGE_INLINE int
keys_at_once (int n_queries)
{
  return n_queries * 4 > MAX_SUMS ? 2 : 4;
}

/* Adds @n_vectors vectors from @column on to the product of each query with each of @rows. */
GGE_INLINE void
score_columns (GgeType type,
               GgeFloats *sums,
               const float *queries,
               int n_queries,
               const GgeRows *keys,
               const void *const *rows,
               int64_t column,
               int n_vectors)
{
  const int n_keys = keys_at_once (n_queries);

  GGE_UNROLL_ALL (4)
  for (int64_t v = 0; v < n_vectors; v++)
    {
      GgeFloats query[MAX_TILE_QUERIES];

      GGE_UNROLL_ALL (4)
      for (int q = 0; q < n_queries; q++)
        {
          query[q] = WIDE (loadu_ps) (queries + q * keys->n_columns + column + GGE_LANES * v);
          /* Or else gcc loads it again for each key, and then the loads set the pace. */
          __asm__("" : "+v"(query[q]));
        }
      GGE_UNROLL_ALL (4)
      for (int k = 0; k < n_keys; k++)
        {
          GgeFloats key = stream_vector (type, advance (type, rows[k], column), v,
                                         PREFETCH_ROWS * keys->stride);

          GGE_UNROLL_ALL (4)
          for (int q = 0; q < n_queries; q++)
            sums[q * n_keys + k] = WIDE (fmadd_ps) (query[q], key, sums[q * n_keys + k]);
        }
    }
}

/* Scores one register block of keys, from @first on, over their whole vectors. */
GGE_INLINE void
score_keys (GgeType type,
            float *scores,
            const float *queries,
            int n_queries,
            const GgeRows *keys,
            int64_t first)
{
  const int n_keys = keys_at_once (n_queries);
  const void *rows[4];
  GgeFloats sums[MAX_SUMS];
  int64_t column = 0;

  /* The last key stands in for those past the end, which must not be read. */
  GGE_UNROLL_ALL (4)
  for (int k = 0; k < n_keys; k++)
    rows[k] = advance (type, keys->data, GGE_MIN (first + k, keys->n_rows - 1) * keys->stride);
  GGE_UNROLL_ALL (24)
  for (int i = 0; i < n_queries * n_keys; i++)
    sums[i] = WIDE (setzero_ps) ();

  for (; column + SPAN <= keys->n_columns; column += SPAN)
    score_columns (type, sums, queries, n_queries, keys, rows, column, 4);
  for (; column + GGE_LANES <= keys->n_columns; column += GGE_LANES)
    score_columns (type, sums, queries, n_queries, keys, rows, column, 1);

  GGE_UNROLL_ALL (4)
  for (int64_t q = 0; q < n_queries; q += 4 / n_keys)
    {
      __m128 four = add_lanes_of_four (sums + q * n_keys);

      if (n_keys == 4)
        _mm_storeu_ps (scores + q * GGE_KEY_BLOCK, four);
      else
        {
          _mm_storeu_si64 (scores + q * GGE_KEY_BLOCK, _mm_castps_si128 (four));
          _mm_storeu_si64 (scores + (q + 1) * GGE_KEY_BLOCK,
                           _mm_castps_si128 (_mm_movehl_ps (four, four)));
        }
    }
}

GGE_INLINE void
score_rows (GgeType type, float *scores, const float *queries, int n_queries, GgeRows keys)
{
  for (int64_t key = 0; key < keys.n_rows; key += keys_at_once (n_queries))
    score_keys (type, scores + key, queries, n_queries, &keys, key);

  for (int64_t column = keys.n_columns & -GGE_LANES; column < keys.n_columns; column++)
    for (int64_t key = 0; key < keys.n_rows; key++)
      for (int64_t q = 0; q < n_queries; q++)
        scores[q * GGE_KEY_BLOCK + key] +=
            queries[q * keys.n_columns + column] *
            load_scalar (type, keys.data, key * keys.stride + column);
}

/* Mixes @n_vectors vectors of each value, from @column on. */
GGE_INLINE void
mix_columns (GgeType type,
             float *results,
             const float *weights,
             int n_queries,
             const GgeRows *values,
             int64_t column,
             int n_vectors)
{
  GgeFloats sums[MAX_SUMS];

  GGE_UNROLL_ALL (24)
  for (int i = 0; i < n_queries * n_vectors; i++)
    sums[i] = WIDE (setzero_ps) ();

  for (int64_t key = 0; key < values->n_rows; key++)
    {
      const void *row = advance (type, values->data, key * values->stride + column);
      GgeFloats weight[MAX_TILE_QUERIES];

      GGE_UNROLL_ALL (4)
      for (int64_t q = 0; q < n_queries; q++)
        weight[q] = WIDE (set1_ps) (weights[q * GGE_KEY_BLOCK + key]);
      GGE_UNROLL_ALL (8)
      for (int64_t v = 0; v < n_vectors; v++)
        {
          GgeFloats value = stream_vector (type, row, v, PREFETCH_ROWS * values->stride);

          GGE_UNROLL_ALL (4)
          for (int64_t q = 0; q < n_queries; q++)
            sums[q * n_vectors + v] = WIDE (fmadd_ps) (weight[q], value, sums[q * n_vectors + v]);
        }
    }

  GGE_UNROLL_ALL (24)
  for (int64_t i = 0; i < (int64_t) n_queries * n_vectors; i++)
    {
      float *result =
          results + i / n_vectors * values->n_columns + column + i % n_vectors * GGE_LANES;

      WIDE (storeu_ps) (result, WIDE (loadu_ps) (result) + sums[i]);
    }
}

GGE_INLINE void
mix_rows (GgeType type, float *results, const float *weights, int n_queries, GgeRows values)
{
  const int n_vectors = n_queries == 1 ? 64 / GGE_LANES : n_queries * 4 > MAX_SUMS ? 2 : 4;
  const int span = GGE_LANES * n_vectors;
  int64_t column = 0;

  for (; column + span <= values.n_columns; column += span)
    mix_columns (type, results, weights, n_queries, &values, column, n_vectors);
  for (; column + 16 <= values.n_columns; column += 16)
    mix_columns (type, results, weights, n_queries, &values, column, 16 / GGE_LANES);
  for (; column < values.n_columns; column++)
    for (int64_t key = 0; key < values.n_rows; key++)
      for (int64_t q = 0; q < n_queries; q++)
        results[q * values.n_columns + column] +=
            weights[q * GGE_KEY_BLOCK + key] *
            load_scalar (type, values.data, key * values.stride + column);
}

GGE_INLINE void
widen_rows (GgeType type, float *out, int64_t stride, GgeRows rows)
{
  for (int64_t row = 0; row < rows.n_rows; row++, out += stride)
    {
      const void *data = advance (type, rows.data, row * rows.stride);
      int64_t column = 0;

      for (; column + SPAN <= rows.n_columns; column += SPAN)
        {
          GGE_UNROLL_ALL (4)
          for (int64_t v = 0; v < 4; v++)
            {
              GgeFloats wide = stream_vector (type, advance (type, data, column), v,
                                              PREFETCH_ROWS * rows.stride);

              WIDE (storeu_ps) (out + column + GGE_LANES * v, wide);
            }
        }
      for (; column + GGE_LANES <= rows.n_columns; column += GGE_LANES)
        WIDE (storeu_ps) (out + column, load_vector (type, data, column));
      for (; column < rows.n_columns; column++)
        out[column] = load_scalar (type, data, column);
    }
}

/* The microkernel: @n_rows by @n_vectors of sums stay in registers. */
GGE_INLINE void
multiply_tile (const GgePanelProduct *product, int64_t row, int n_rows, int n_vectors)
{
  const int width = n_vectors * GGE_LANES;
  float *result = product->result + row * width;
  const float *left = product->left + row * product->row_stride;
  const float *right = product->right;
  GgeFloats sums[MAX_SUMS];

  GGE_UNROLL_ALL (24)
  for (int64_t i = 0; i < (int64_t) n_rows * n_vectors; i++)
    if (product->factors != NULL)
      sums[i] = WIDE (loadu_ps) (result + GGE_LANES * i) *
                WIDE (loadu_ps) (product->factors + GGE_LANES * (i % n_vectors));
    else
      sums[i] = WIDE (setzero_ps) ();

#pragma GCC unroll 2
  for (int64_t k = 0; k < product->depth; k++, left += product->depth_stride, right += width)
    {
      GgeFloats columns[GGE_PANEL_VECTORS];

      GGE_UNROLL_ALL (3)
      for (int64_t v = 0; v < n_vectors; v++)
        columns[v] = WIDE (loadu_ps) (right + GGE_LANES * v);
      GGE_UNROLL_ALL (8)
      for (int r = 0; r < n_rows; r++)
        {
          GgeFloats value = WIDE (set1_ps) (left[r * product->row_stride]);

          GGE_UNROLL_ALL (3)
          for (int v = 0; v < n_vectors; v++)
            sums[r * n_vectors + v] = WIDE (fmadd_ps) (value, columns[v], sums[r * n_vectors + v]);
        }
    }

  GGE_UNROLL_ALL (24)
  for (int64_t i = 0; i < (int64_t) n_rows * n_vectors; i++)
    WIDE (storeu_ps) (result + GGE_LANES * i, sums[i]);
}

GGE_INLINE void
multiply_rows (GgePanelProduct product, int n_vectors)
{
  const int tall = 2 * GGE_PANEL_ROW_STEP;
  int64_t row = 0;

  for (; tall * n_vectors <= MAX_SUMS && row + tall <= product.n_rows; row += tall)
    multiply_tile (&product, row, tall, n_vectors);
  for (; row < product.n_rows; row += GGE_PANEL_ROW_STEP)
    multiply_tile (&product, row, GGE_PANEL_ROW_STEP, n_vectors);
}

/* Replaces @n vectors of @x <= 0 with their exponentials. Softmax asks less than gge_exp()
 * gives: an error that is small beside the largest weight, 1, and results may flush to 0. The
 * vectors advance in step, as one alone would wait for its own latencies. */
GGE_INLINE void
exp_weights (GgeFloats *x, int n)
{
  static const float series[] = {
    0.00829022937f, 0.0418983921f, 0.166676402f, 0.499991447f, 0.999999702f, 1,
  };
  /* Leaves the biased exponent in the low bits. That of -88 is 0, which gives a factor of 0. */
  GgeFloats rounder = WIDE (set1_ps) (0x1.8p23f + 127);
  GgeFloats shifted[3];
  GgeFloats rest[3];

  GGE_UNROLL_ALL (3)
  for (int v = 0; v < n; v++)
    {
      rest[v] = WIDE (max_ps) (WIDE (set1_ps) (-88), x[v]);
      shifted[v] = WIDE (fmadd_ps) (rest[v], WIDE (set1_ps) ((float) M_LOG2E), rounder);
    }
  GGE_UNROLL_ALL (3)
  for (int v = 0; v < n; v++)
    {
      rest[v] = WIDE (fnmadd_ps) (shifted[v] - rounder, WIDE (set1_ps) ((float) M_LN2), rest[v]);
      x[v] = WIDE (set1_ps) (series[0]);
    }
  GGE_UNROLL_ALL (5)
  for (size_t i = 1; i < GGE_N_ELEMENTS (series); i++)
    {
      GGE_UNROLL_ALL (3)
      for (int v = 0; v < n; v++)
        {
          x[v] = WIDE (fmadd_ps) (x[v], rest[v], WIDE (set1_ps) (series[i]));
          /* Keeps the compiler from sorting the steps by vector again. */
          __asm__ volatile("" : "+v"(x[v]));
        }
    }
  GGE_UNROLL_ALL (3)
  for (int v = 0; v < n; v++)
    x[v] *= (GgeFloats) ((GgeWords) shifted[v] << 23);
}

/* exp (@row - @max) */
GGE_INLINE void
weigh (GgeFloats *weights, const float *row, const GgeFloats *max, int n_vectors)
{
  GGE_UNROLL_ALL (3)
  for (int64_t v = 0; v < n_vectors; v++)
    weights[v] = WIDE (loadu_ps) (row + GGE_LANES * v) - max[v];
  exp_weights (weights, n_vectors);
}

GGE_INLINE void
softmax_columns (float *scores, int64_t n_rows, int n_vectors, GgePanelSoftmax *softmax)
{
  const int width = n_vectors * GGE_LANES;
  const float *end = scores + n_rows * width;
  GgeFloats max[3];
  GgeFloats weights[3];
  GgeFloats sums[3] = { 0 };

  GGE_UNROLL_ALL (3)
  for (int64_t v = 0; v < n_vectors; v++)
    max[v] = WIDE (loadu_ps) (softmax->max + GGE_LANES * v);

  for (const float *row = scores; row < end; row += width)
    {
      GGE_UNROLL_ALL (3)
      for (int64_t v = 0; v < n_vectors; v++)
        max[v] = WIDE (max_ps) (WIDE (loadu_ps) (row + GGE_LANES * v), max[v]);
    }

  for (float *row = scores; row < end; row += width)
    {
      weigh (weights, row, max, n_vectors);
      GGE_UNROLL_ALL (3)
      for (int64_t v = 0; v < n_vectors; v++)
        {
          WIDE (storeu_ps) (row + GGE_LANES * v, weights[v]);
          sums[v] += weights[v];
        }
    }

  weigh (weights, softmax->max, max, n_vectors);
  GGE_UNROLL_ALL (3)
  for (int64_t v = 0; v < n_vectors; v++)
    {
      GgeFloats sum =
          WIDE (fmadd_ps) (WIDE (loadu_ps) (softmax->sum + GGE_LANES * v), weights[v], sums[v]);

      WIDE (storeu_ps) (softmax->factors + GGE_LANES * v, weights[v]);
      WIDE (storeu_ps) (softmax->sum + GGE_LANES * v, sum);
      WIDE (storeu_ps) (softmax->max + GGE_LANES * v, max[v]);
    }
}

static void
softmax_panel (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax)
{
  if (width == 3 * GGE_LANES)
    softmax_columns (scores, n_rows, 3, softmax);
  else if (width == 2 * GGE_LANES)
    softmax_columns (scores, n_rows, 2, softmax);
  else
    softmax_columns (scores, n_rows, 1, softmax);
}

#include "kernels/generic/attention-drivers.h"

static void
install_kernels (GgeNeuralKernels *kernels)
{
  install_drivers (kernels);
  kernels->softmax_panel = softmax_panel;
}
