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
  kernels->transpose = transpose;
  kernels->add_bias = add_bias;
}
