/* Attention kernels for AVX2. Each is written once, and specialised by inlining for the type of
 * the cache and the size of its register block. */
#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/neural.h"
#include "kernels/x86/math.h"

#include <immintrin.h>

/* How many rows ahead keys and values are fetched. */
#define PREFETCH_ROWS 24

GGE_INLINE const void *
advance (GgeType type, const void *data, int64_t n)
{
  return (const char *) data + n * (type == GGE_TYPE_F32 ? 4 : 2);
}

GGE_INLINE __m256
load_vector (GgeType type, const void *data, int64_t index)
{
  const void *at = advance (type, data, index);

  if (type == GGE_TYPE_F32)
    return _mm256_loadu_ps (at);
  if (type == GGE_TYPE_F16)
    return _mm256_cvtph_ps (_mm_loadu_si128 (at));
  return _mm256_castsi256_ps (_mm256_slli_epi32 (_mm256_cvtepu16_epi32 (_mm_loadu_si128 (at)), 16));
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
GGE_INLINE __m256
stream_vector (GgeType type, const void *run, int64_t v, int64_t ahead)
{
  if (v % (type == GGE_TYPE_F32 ? 2 : 4) == 0)
    __builtin_prefetch (advance (type, run, 8 * v + ahead));
  return load_vector (type, run, 8 * v);
}

/* The sum of the lanes of each of four vectors. */
GGE_INLINE __m128
add_lanes_of_four (const __m256 *x)
{
  __m256 low = _mm256_unpacklo_ps (x[0], x[1]) + _mm256_unpackhi_ps (x[0], x[1]);
  __m256 high = _mm256_unpacklo_ps (x[2], x[3]) + _mm256_unpackhi_ps (x[2], x[3]);
  __m256 all = _mm256_shuffle_ps (low, high, 0x44) + _mm256_shuffle_ps (low, high, 0xee);

  return _mm256_castps256_ps128 (all) + _mm256_extractf128_ps (all, 1);
}

/* So that the sums, the queries and a key fit the 16 registers. */
GGE_INLINE int
keys_at_once (int n_queries)
{
  return n_queries == 4 ? 2 : 4;
}

/* Adds @n_vectors vectors from @column on to the product of each query with each of @rows. */
GGE_INLINE void
score_columns (GgeType type,
               __m256 *sums,
               const float *queries,
               int n_queries,
               const GgeRows *keys,
               const void *const *rows,
               int64_t column,
               int n_vectors)
{
  const int n_keys = keys_at_once (n_queries);

#pragma GCC unroll 4
  for (int64_t v = 0; v < n_vectors; v++)
    {
      __m256 query[GGE_MAX_ROW_QUERIES];

#pragma GCC unroll 4
      for (int q = 0; q < n_queries; q++)
        query[q] = _mm256_loadu_ps (queries + q * keys->n_columns + column + 8 * v);
#pragma GCC unroll 4
      for (int k = 0; k < n_keys; k++)
        {
          __m256 key = stream_vector (type, advance (type, rows[k], column), v,
                                      PREFETCH_ROWS * keys->stride);

#pragma GCC unroll 4
          for (int q = 0; q < n_queries; q++)
            sums[q * n_keys + k] = _mm256_fmadd_ps (query[q], key, sums[q * n_keys + k]);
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
  __m256 sums[12];
  int64_t column = 0;

  /* The last key stands in for those past the end, which must not be read. */
#pragma GCC unroll 4
  for (int k = 0; k < n_keys; k++)
    rows[k] = advance (type, keys->data, GGE_MIN (first + k, keys->n_rows - 1) * keys->stride);
#pragma GCC unroll 12
  for (int i = 0; i < n_queries * n_keys; i++)
    sums[i] = _mm256_setzero_ps ();

  for (; column + 32 <= keys->n_columns; column += 32)
    score_columns (type, sums, queries, n_queries, keys, rows, column, 4);
  for (; column + 8 <= keys->n_columns; column += 8)
    score_columns (type, sums, queries, n_queries, keys, rows, column, 1);

#pragma GCC unroll 4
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

  for (int64_t column = keys.n_columns & ~7; column < keys.n_columns; column++)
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
  __m256 sums[12];

#pragma GCC unroll 12
  for (int i = 0; i < n_queries * n_vectors; i++)
    sums[i] = _mm256_setzero_ps ();

  for (int64_t key = 0; key < values->n_rows; key++)
    {
      const void *row = advance (type, values->data, key * values->stride + column);
      __m256 weight[GGE_MAX_ROW_QUERIES];

#pragma GCC unroll 4
      for (int64_t q = 0; q < n_queries; q++)
        weight[q] = _mm256_set1_ps (weights[q * GGE_KEY_BLOCK + key]);
#pragma GCC unroll 8
      for (int64_t v = 0; v < n_vectors; v++)
        {
          __m256 value = stream_vector (type, row, v, PREFETCH_ROWS * values->stride);

#pragma GCC unroll 4
          for (int64_t q = 0; q < n_queries; q++)
            sums[q * n_vectors + v] = _mm256_fmadd_ps (weight[q], value, sums[q * n_vectors + v]);
        }
    }

#pragma GCC unroll 12
  for (int64_t i = 0; i < (int64_t) n_queries * n_vectors; i++)
    {
      float *result = results + i / n_vectors * values->n_columns + column + i % n_vectors * 8;

      _mm256_storeu_ps (result, _mm256_loadu_ps (result) + sums[i]);
    }
}

GGE_INLINE void
mix_rows (GgeType type, float *results, const float *weights, int n_queries, GgeRows values)
{
  const int n_vectors = n_queries == 1 ? 8 : n_queries == 4 ? 2 : 4;
  const int span = 8 * n_vectors;
  int64_t column = 0;

  for (; column + span <= values.n_columns; column += span)
    mix_columns (type, results, weights, n_queries, &values, column, n_vectors);
  for (; column + 16 <= values.n_columns; column += 16)
    mix_columns (type, results, weights, n_queries, &values, column, 2);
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

      for (; column + 32 <= rows.n_columns; column += 32)
#pragma GCC unroll 4
        for (int64_t v = 0; v < 4; v++)
          _mm256_storeu_ps (out + column + 8 * v, stream_vector (type, advance (type, data, column),
                                                                 v, PREFETCH_ROWS * rows.stride));
      for (; column + 8 <= rows.n_columns; column += 8)
        _mm256_storeu_ps (out + column, load_vector (type, data, column));
      for (; column < rows.n_columns; column++)
        out[column] = load_scalar (type, data, column);
    }
}

/* Eight rows of four columns. */
GGE_INLINE void
transpose_block (float *out, int64_t out_stride, const float *x, int64_t x_stride)
{
  __m256 rows[4];

#pragma GCC unroll 4
  for (int i = 0; i < 4; i++)
    rows[i] = _mm256_loadu2_m128 (x + (i + 4) * x_stride, x + i * x_stride);

  __m256 low01 = _mm256_unpacklo_ps (rows[0], rows[1]);
  __m256 low23 = _mm256_unpacklo_ps (rows[2], rows[3]);
  __m256 high01 = _mm256_unpackhi_ps (rows[0], rows[1]);
  __m256 high23 = _mm256_unpackhi_ps (rows[2], rows[3]);

  _mm256_storeu_ps (out, _mm256_shuffle_ps (low01, low23, 0x44));
  _mm256_storeu_ps (out + out_stride, _mm256_shuffle_ps (low01, low23, 0xee));
  _mm256_storeu_ps (out + 2 * out_stride, _mm256_shuffle_ps (high01, high23, 0x44));
  _mm256_storeu_ps (out + 3 * out_stride, _mm256_shuffle_ps (high01, high23, 0xee));
}

static void
transpose (float *out,
           int64_t out_stride,
           const float *x,
           int64_t x_stride,
           int64_t n_rows,
           int64_t n_columns)
{
  int64_t whole_rows = n_rows & ~7;
  int64_t whole_columns = n_columns & ~3;

  for (int64_t row = 0; row < whole_rows; row += 8)
    for (int64_t column = 0; column < whole_columns; column += 4)
      transpose_block (out + column * out_stride + row, out_stride, x + row * x_stride + column,
                       x_stride);
  for (int64_t row = whole_columns < n_columns ? 0 : whole_rows; row < n_rows; row++)
    for (int64_t column = row < whole_rows ? whole_columns : 0; column < n_columns; column++)
      out[column * out_stride + row] = x[row * x_stride + column];
}

/* The microkernel: 4 rows by up to 3 vectors of sums stay in registers. */
GGE_INLINE void
multiply_rows (GgePanelProduct product, int n_vectors)
{
  for (int64_t row = 0; row < product.n_rows; row += GGE_PANEL_ROW_STEP)
    {
      float *result = product.result + row * GGE_PANEL_WIDTH;
      const float *left = product.left + row * product.row_stride;
      const float *right = product.right;
      __m256 sums[GGE_PANEL_ROW_STEP * 3];

#pragma GCC unroll 12
      for (int64_t i = 0; i < GGE_PANEL_ROW_STEP * 3L; i++)
        if (product.factors != NULL && i % 3 < n_vectors)
          sums[i] =
              _mm256_loadu_ps (result + 8 * i) * _mm256_loadu_ps (product.factors + 8 * (i % 3));
        else
          sums[i] = _mm256_setzero_ps ();

#pragma GCC unroll 2
      for (int64_t k = 0; k < product.depth; k++)
        {
          __m256 columns[3];

#pragma GCC unroll 3
          for (int64_t v = 0; v < n_vectors; v++)
            columns[v] = _mm256_loadu_ps (right + 8 * v);
#pragma GCC unroll 4
          for (int r = 0; r < GGE_PANEL_ROW_STEP; r++)
            {
              __m256 value = _mm256_set1_ps (left[r * product.row_stride]);

#pragma GCC unroll 3
              for (int v = 0; v < n_vectors; v++)
                sums[3 * r + v] = _mm256_fmadd_ps (value, columns[v], sums[3 * r + v]);
            }
          left += product.depth_stride;
          right += GGE_PANEL_WIDTH;
        }

#pragma GCC unroll 12
      for (int64_t i = 0; i < GGE_PANEL_ROW_STEP * 3L; i++)
        if (i % 3 < n_vectors)
          _mm256_storeu_ps (result + 8 * i, sums[i]);
    }
}

/* Replaces @n vectors of @x <= 0 with their exponentials. Softmax asks less than gge_exp()
 * gives: an error that is small beside the largest weight, 1, and results may flush to 0. The
 * vectors advance in step, as one alone would wait for its own latencies. */
GGE_INLINE void
exp_weights (__m256 *x, int n)
{
  static const float series[] = {
    0.00829022937f, 0.0418983921f, 0.166676402f, 0.499991447f, 0.999999702f, 1,
  };
  /* Leaves the biased exponent in the low bits. That of -88 is 0, which gives a factor of 0. */
  __m256 rounder = _mm256_set1_ps (0x1.8p23f + 127);
  __m256 shifted[3];
  __m256 rest[3];

#pragma GCC unroll 3
  for (int v = 0; v < n; v++)
    {
      rest[v] = _mm256_max_ps (_mm256_set1_ps (-88), x[v]);
      shifted[v] = _mm256_fmadd_ps (rest[v], _mm256_set1_ps ((float) M_LOG2E), rounder);
    }
#pragma GCC unroll 3
  for (int v = 0; v < n; v++)
    {
      rest[v] = _mm256_fnmadd_ps (shifted[v] - rounder, _mm256_set1_ps ((float) M_LN2), rest[v]);
      x[v] = _mm256_set1_ps (series[0]);
    }
#pragma GCC unroll 5
  for (size_t i = 1; i < GGE_N_ELEMENTS (series); i++)
#pragma GCC unroll 3
    for (int v = 0; v < n; v++)
      {
        x[v] = _mm256_fmadd_ps (x[v], rest[v], _mm256_set1_ps (series[i]));
        /* Keeps the compiler from sorting the steps by vector again. */
        __asm__ volatile("" : "+x"(x[v]));
      }
#pragma GCC unroll 3
  for (int v = 0; v < n; v++)
    x[v] *= _mm256_castsi256_ps (_mm256_slli_epi32 (_mm256_castps_si256 (shifted[v]), 23));
}

/* exp (@row - @max) */
GGE_INLINE void
weigh (__m256 *weights, const float *row, const __m256 *max, int n_vectors)
{
#pragma GCC unroll 3
  for (int64_t v = 0; v < n_vectors; v++)
    weights[v] = _mm256_loadu_ps (row + 8 * v) - max[v];
  exp_weights (weights, n_vectors);
}

GGE_INLINE void
softmax_columns (float *scores, int64_t n_rows, int n_vectors, GgePanelSoftmax *softmax)
{
  const float *end = scores + n_rows * GGE_PANEL_WIDTH;
  __m256 max[3];
  __m256 weights[3];
  __m256 sums[3] = { 0 };

#pragma GCC unroll 3
  for (int64_t v = 0; v < n_vectors; v++)
    max[v] = _mm256_loadu_ps (softmax->max + 8 * v);

  for (const float *row = scores; row < end; row += GGE_PANEL_WIDTH)
#pragma GCC unroll 3
    for (int64_t v = 0; v < n_vectors; v++)
      max[v] = _mm256_max_ps (_mm256_loadu_ps (row + 8 * v), max[v]);

  for (float *row = scores; row < end; row += GGE_PANEL_WIDTH)
    {
      weigh (weights, row, max, n_vectors);
#pragma GCC unroll 3
      for (int64_t v = 0; v < n_vectors; v++)
        {
          _mm256_storeu_ps (row + 8 * v, weights[v]);
          sums[v] += weights[v];
        }
    }

  weigh (weights, softmax->max, max, n_vectors);
#pragma GCC unroll 3
  for (int64_t v = 0; v < n_vectors; v++)
    {
      __m256 sum = _mm256_fmadd_ps (_mm256_loadu_ps (softmax->sum + 8 * v), weights[v], sums[v]);

      _mm256_storeu_ps (softmax->factors + 8 * v, weights[v]);
      _mm256_storeu_ps (softmax->sum + 8 * v, sum);
      _mm256_storeu_ps (softmax->max + 8 * v, max[v]);
    }
}

static void
softmax_panel (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax)
{
  if (width == 24)
    softmax_columns (scores, n_rows, 3, softmax);
  else if (width == 16)
    softmax_columns (scores, n_rows, 2, softmax);
  else if (width == 8)
    softmax_columns (scores, n_rows, 1, softmax);
}

static void
add_bias (float *scores, const float *bias, int64_t n)
{
  int64_t i = 0;

  for (; i + 8 <= n; i += 8)
    {
      __m256 term = _mm256_loadu_ps (bias + i);
      __m256 hidden = _mm256_cmp_ps (term, _mm256_set1_ps (-INFINITY), _CMP_EQ_OQ);

      _mm256_storeu_ps (scores + i, _mm256_andnot_ps (hidden, _mm256_loadu_ps (scores + i)) + term);
    }
  for (; i < n; i++)
    scores[i] = bias[i] == -INFINITY ? -INFINITY : scores[i] + bias[i];
}

#include "kernels/generic/attention-drivers.h"

void
gge_attention_kernels_init_avx2 (GgeNeuralKernels *kernels)
{
  install_drivers (kernels);
  kernels->transpose = transpose;
  kernels->softmax_panel = softmax_panel;
  kernels->add_bias = add_bias;
}
