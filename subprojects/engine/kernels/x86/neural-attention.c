/* Attention kernels for AVX2. */
#include "kernels/x86/math.h"

#include "kernels/x86/neural-attention.h"

GGE_INLINE GgeFloats
load_vector (GgeType type, const void *data, int64_t index)
{
  const void *at = advance (type, data, index);

  if (type == GGE_TYPE_F32)
    return _mm256_loadu_ps (at);
  if (type == GGE_TYPE_F16)
    return _mm256_cvtph_ps (_mm_loadu_si128 (at));
  return _mm256_castsi256_ps (_mm256_slli_epi32 (_mm256_cvtepu16_epi32 (_mm_loadu_si128 (at)), 16));
}

/* The keys that all queries take before the next, so that they stay in the L1 cache. */
#define KEY_RUN 64

/* Many queries are bound by arithmetic, of which adding up lanes is the slow part: its shuffles
 * take the place of multiplications, and each waits for the one before. These two make the same
 * additions as add_lanes_of_four() with fewer shuffles, and only the first has to follow the
 * products. */

GGE_INLINE GgeFloats
fold_pair (GgeFloats x, GgeFloats y)
{
  return _mm256_blend_ps (x, y, 0xcc) + _mm256_shuffle_ps (x, y, 0x4e);
}

/* The eight sums that four such pairs hold. */
GGE_INLINE GgeFloats
finish_pairs (const GgeFloats *x)
{
  GgeFloats low = _mm256_shuffle_ps (x[0], x[1], 0x88) + _mm256_shuffle_ps (x[0], x[1], 0xdd);
  GgeFloats high = _mm256_shuffle_ps (x[2], x[3], 0x88) + _mm256_shuffle_ps (x[2], x[3], 0xdd);

  return _mm256_blend_ps (low, high, 0xf0) + _mm256_permute2f128_ps (low, high, 0x21);
}

/* Three queries by the four keys at @row. */
GGE_INLINE void
multiply_keys (GgeType type,
               GgeFloats pairs[][KEY_RUN / 2],
               int64_t pair,
               const float *queries,
               const void *row,
               const GgeRows *keys)
{
  const float *end = queries + keys->n_columns;
  GgeFloats sums[3][4] = { 0 };

  do
    {
      GgeFloats query[3];

      GGE_UNROLL_ALL (3)
      for (int64_t q = 0; q < 3; q++)
        {
          query[q] = _mm256_loadu_ps (queries + q * keys->n_columns);
          __asm__("" : "+x"(query[q]));
        }
      GGE_UNROLL_ALL (4)
      for (int64_t k = 0; k < 4; k++)
        {
          GgeFloats key = load_vector (type, row, k * keys->stride);

          GGE_UNROLL_ALL (3)
          for (int q = 0; q < 3; q++)
            sums[q][k] = _mm256_fmadd_ps (query[q], key, sums[q][k]);
        }
      queries += GGE_LANES;
      row = advance (type, row, GGE_LANES);
    }
  while (queries < end);

  GGE_UNROLL_ALL (6)
  for (int64_t i = 0; i < 12; i += 2)
    pairs[i / 4][pair + i % 4 / 2] = fold_pair (sums[i / 4][i % 4], sums[i / 4][i % 4 + 1]);
}

GGE_INLINE void
score_threes (GgeType type, float *scores, const float *queries, int n_queries, GgeRows keys)
{
  for (int64_t first = 0; first < keys.n_rows; first += KEY_RUN)
    for (int64_t q = 0; q < n_queries; q += 3)
      {
        int64_t n = GGE_MIN (KEY_RUN, keys.n_rows - first);
        GgeFloats pairs[3][KEY_RUN / 2];

        for (int64_t key = 0; key < n; key += 4)
          multiply_keys (type, pairs, key / 2, queries + q * keys.n_columns,
                         advance (type, keys.data, (first + key) * keys.stride), &keys);
        for (int64_t key = 0; key < n; key += GGE_LANES)
          {
            GGE_UNROLL_ALL (3)
            for (int64_t i = 0; i < 3; i++)
              _mm256_storeu_ps (scores + (q + i) * GGE_KEY_BLOCK + first + key,
                                finish_pairs (&pairs[i][key / 2]));
          }
      }
}

/* The first two to four queries fetch the keys, and leave whole threes. */
static void
score_many (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  int n_first = 2 + (n_queries + 1) % 3;
  GgeRows whole = *keys, rest = *keys;

  score (scores, queries, n_first, keys);
  scores += (int64_t) n_first * GGE_KEY_BLOCK;
  queries += n_first * keys->n_columns;

  whole.n_rows &= -GGE_LANES;
  FOR_TYPE (keys, score_threes, scores, queries, n_queries - n_first, whole);

  rest.data = advance (keys->type, keys->data, whole.n_rows * keys->stride);
  rest.n_rows -= whole.n_rows;
  if (rest.n_rows > 0)
    score (scores + whole.n_rows, queries, n_queries - n_first, &rest);
}

static void
score_any (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  if (n_queries > MAX_TILE_QUERIES && keys->n_columns > 0 && keys->n_columns % GGE_LANES == 0)
    score_many (scores, queries, n_queries, keys);
  else
    score (scores, queries, n_queries, keys);
}

/* Eight rows of four columns. */
GGE_INLINE void
transpose_block (float *out, int64_t out_stride, const float *x, int64_t x_stride)
{
  __m256 rows[4];

  GGE_UNROLL_ALL (4)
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
  install_kernels (kernels);
  kernels->score = score_any;
  kernels->transpose = transpose;
  kernels->add_bias = add_bias;
}
