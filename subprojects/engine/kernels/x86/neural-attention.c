/* Attention kernels for AVX2. Each is written once, and specialised by inlining for the type of
 * the cache and the size of its register block. */
#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/neural.h"
#include "kernels/x86/math.h"

#include <immintrin.h>
#include <math.h>

/* How many rows ahead keys and values are fetched. */
#define PREFETCH_ROWS 16

/* Calls @function with the type of @rows as a constant first argument. */
#define FOR_TYPE(rows, function, ...)                                                              \
  ((rows)->type == GGE_TYPE_F32   ? function (GGE_TYPE_F32, __VA_ARGS__)                           \
   : (rows)->type == GGE_TYPE_F16 ? function (GGE_TYPE_F16, __VA_ARGS__)                           \
                                  : function (GGE_TYPE_BF16, __VA_ARGS__))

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

GGE_INLINE void
prefetch_row (GgeType type, const GgeRows *rows, int64_t row)
{
  const char *start = advance (type, rows->data, row * rows->stride);
  const char *end = advance (type, start, rows->n_columns);

  for (const char *line = start; line < end; line += GGE_CACHE_LINE)
    __builtin_prefetch (line);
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

/* Scores @n_keys keys, 2 or 4, over their whole vectors. */
GGE_INLINE void
score_keys (GgeType type,
            float *scores,
            const float *queries,
            int n_queries,
            const void *const *keys,
            int n_keys,
            int64_t n_columns)
{
  __m256 sums[12];

#pragma GCC unroll 12
  for (int i = 0; i < n_queries * n_keys; i++)
    sums[i] = _mm256_setzero_ps ();

  for (int64_t column = 0; column + 8 <= n_columns; column += 8)
    {
      __m256 query[GGE_MAX_ROW_QUERIES];

#pragma GCC unroll 4
      for (int q = 0; q < n_queries; q++)
        query[q] = _mm256_loadu_ps (queries + q * n_columns + column);
#pragma GCC unroll 4
      for (int k = 0; k < n_keys; k++)
        {
          __m256 key = load_vector (type, keys[k], column);

#pragma GCC unroll 4
          for (int q = 0; q < n_queries; q++)
            sums[q * n_keys + k] = _mm256_fmadd_ps (query[q], key, sums[q * n_keys + k]);
        }
    }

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
  const int step = n_queries == 4 ? 2 : 4;

  for (int64_t key = 0; key < keys.n_rows; key += step)
    {
      const void *rows[4];

      /* The last key stands in for those past the end, which must not be read. */
#pragma GCC unroll 4
      for (int k = 0; k < step; k++)
        {
          rows[k] = advance (type, keys.data, GGE_MIN (key + k, keys.n_rows - 1) * keys.stride);
          prefetch_row (type, &keys, key + k + PREFETCH_ROWS);
        }
      score_keys (type, scores + key, queries, n_queries, rows, step, keys.n_columns);
    }

  for (int64_t column = keys.n_columns & ~7; column < keys.n_columns; column++)
    for (int64_t key = 0; key < keys.n_rows; key++)
      for (int64_t q = 0; q < n_queries; q++)
        scores[q * GGE_KEY_BLOCK + key] +=
            queries[q * keys.n_columns + column] *
            load_scalar (type, keys.data, key * keys.stride + column);
}

static void
score (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  if (n_queries == 1)
    FOR_TYPE (keys, score_rows, scores, queries, 1, *keys);
  else if (n_queries == 2)
    FOR_TYPE (keys, score_rows, scores, queries, 2, *keys);
  else if (n_queries == 3)
    FOR_TYPE (keys, score_rows, scores, queries, 3, *keys);
  else if (n_queries == 4)
    FOR_TYPE (keys, score_rows, scores, queries, 4, *keys);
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

      if (column == 0)
        prefetch_row (type, values, key + PREFETCH_ROWS);
#pragma GCC unroll 4
      for (int64_t q = 0; q < n_queries; q++)
        weight[q] = _mm256_set1_ps (weights[q * GGE_KEY_BLOCK + key]);
#pragma GCC unroll 8
      for (int64_t v = 0; v < n_vectors; v++)
        {
          __m256 value = load_vector (type, row, 8 * v);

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

static void
mix (float *results, const float *weights, int n_queries, const GgeRows *values)
{
  if (n_queries == 1)
    FOR_TYPE (values, mix_rows, results, weights, 1, *values);
  else if (n_queries == 2)
    FOR_TYPE (values, mix_rows, results, weights, 2, *values);
  else if (n_queries == 3)
    FOR_TYPE (values, mix_rows, results, weights, 3, *values);
  else if (n_queries == 4)
    FOR_TYPE (values, mix_rows, results, weights, 4, *values);
}

GGE_INLINE void
widen_rows (GgeType type, float *out, int64_t stride, GgeRows rows)
{
  for (int64_t row = 0; row < rows.n_rows; row++, out += stride)
    {
      const void *data = advance (type, rows.data, row * rows.stride);
      int64_t column = 0;

      prefetch_row (type, &rows, row + PREFETCH_ROWS);
      for (; column + 8 <= rows.n_columns; column += 8)
        _mm256_storeu_ps (out + column, load_vector (type, data, column));
      for (; column < rows.n_columns; column++)
        out[column] = load_scalar (type, data, column);
    }
}

static void
widen (float *out, int64_t stride, const GgeRows *rows)
{
  FOR_TYPE (rows, widen_rows, out, stride, *rows);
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

static void
multiply_panel (const GgePanelProduct *product)
{
  if (product->width == 24)
    multiply_rows (*product, 3);
  else if (product->width == 16)
    multiply_rows (*product, 2);
  else if (product->width == 8)
    multiply_rows (*product, 1);
}

static void
softmax_panel (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax)
{
  const float *end = scores + n_rows * GGE_PANEL_WIDTH;

  for (int column = 0; column < width; column += 8)
    {
      __m256 old_max = _mm256_loadu_ps (softmax->max + column);
      __m256 max = old_max;
      __m256 sum = _mm256_setzero_ps ();
      __m256 factor;

#pragma GCC unroll 4
      for (const float *row = scores; row < end; row += GGE_PANEL_WIDTH)
        max = _mm256_max_ps (max, _mm256_loadu_ps (row + column));
#pragma GCC unroll 2
      for (float *row = scores; row < end; row += GGE_PANEL_WIDTH)
        {
          __m256 weight = gge_exp_avx2 (_mm256_loadu_ps (row + column) - max);

          _mm256_storeu_ps (row + column, weight);
          sum += weight;
        }

      factor = gge_exp_avx2 (old_max - max);
      _mm256_storeu_ps (softmax->factors + column, factor);
      _mm256_storeu_ps (softmax->sum + column,
                        _mm256_fmadd_ps (_mm256_loadu_ps (softmax->sum + column), factor, sum));
      _mm256_storeu_ps (softmax->max + column, max);
    }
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

void
gge_attention_kernels_init_avx2 (GgeNeuralKernels *kernels)
{
  kernels->score = score;
  kernels->mix = mix;
  kernels->widen = widen;
  kernels->transpose = transpose;
  kernels->multiply_panel = multiply_panel;
  kernels->softmax_panel = softmax_panel;
  kernels->add_bias = add_bias;
}
