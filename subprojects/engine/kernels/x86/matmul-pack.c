/* AVX2 packing of B into panels, and of A into activations. */
#include "kernels/matmul-private.h"

#include <immintrin.h>

/* Transposes four words of eight columns: the four at @data, and the four at @data + @gap. */
GGE_INLINE void
transpose_words (__m256i words[4], const char *data, int64_t stride, int64_t gap)
{
  __m256i columns[4];
  __m256i pairs[4];

  GGE_UNROLL
  for (int i = 0; i < 4; i++)
    columns[i] = _mm256_loadu2_m128i ((const __m128i *) (data + i * stride + gap),
                                      (const __m128i *) (data + i * stride));

  pairs[0] = _mm256_unpacklo_epi32 (columns[0], columns[1]);
  pairs[1] = _mm256_unpacklo_epi32 (columns[2], columns[3]);
  pairs[2] = _mm256_unpackhi_epi32 (columns[0], columns[1]);
  pairs[3] = _mm256_unpackhi_epi32 (columns[2], columns[3]);
  words[0] = _mm256_unpacklo_epi64 (pairs[0], pairs[1]);
  words[1] = _mm256_unpackhi_epi64 (pairs[0], pairs[1]);
  words[2] = _mm256_unpacklo_epi64 (pairs[2], pairs[3]);
  words[3] = _mm256_unpackhi_epi64 (pairs[2], pairs[3]);
}

/* There are at least four words. The last four may overlap those before. */
GGE_INLINE void
pack_words (char *panel, const char *data, int64_t stride, int64_t n_words)
{
  for (int64_t next = 0; next < n_words; next += 4)
    {
      int64_t first = GGE_MIN (next, n_words - 4);

      GGE_UNROLL
      for (int64_t side = 0; side < 2; side++)
        {
          __m256i words[4];

          transpose_words (words, data + side * 8 * stride + first * 4, stride, 4 * stride);
          GGE_UNROLL
          for (int i = 0; i < 4; i++)
            _mm256_storeu_si256 ((__m256i *) panel + (first + i) * 2 + side, words[i]);
        }
    }
}

/* The same for at least eight 16-bit values. */
static void
pack_halves (char *panel, const char *data, int64_t stride, int64_t depth)
{
  const __m256i low = _mm256_set1_epi32 (0xffff);

  for (int64_t next = 0; next < depth; next += 8)
    {
      int64_t first = GGE_MIN (next, depth - 8);
      __m256i *to = (__m256i *) panel + first;
      __m256i a[4];
      __m256i b[4];

      transpose_words (a, data + first * 2, stride, 8 * stride);
      transpose_words (b, data + first * 2 + 4 * stride, stride, 8 * stride);
      GGE_UNROLL
      for (int i = 0; i < 4; i++, to += 2)
        {
          _mm256_storeu_si256 (to, _mm256_packus_epi32 (a[i] & low, b[i] & low));
          _mm256_storeu_si256 (to + 1, _mm256_packus_epi32 (_mm256_srli_epi32 (a[i], 16),
                                                            _mm256_srli_epi32 (b[i], 16)));
        }
    }
}

static void
pack_blocks (char *panel, const GgeColumns *columns)
{
  const GgeTypeInfo *info = &gge_types[columns->type];
  GgeBlockFields layout = gge_block_fields (columns->type);
  int64_t n_blocks = columns->depth / info->block_length;
  int64_t stride = columns->column_stride;
  const char *block = columns->data;

  for (int64_t n = 0; n < n_blocks; n++, block += info->block_size)
    {
      if (layout.header_size == 1)
        for (int j = 0; j < GGE_PANEL; j++)
          *panel++ = block[j * stride + layout.header_at];

      for (int64_t i = 0; i < layout.header_size / 2; i++)
        {
          GGE_UNROLL
          for (int j = 0; j < GGE_PANEL; j++, panel += 2)
            memcpy (panel, block + j * stride + layout.header_at + i * 2, 2);
        }

      pack_words (panel, block + layout.words_at, stride, layout.n_words);
      panel += (int64_t) layout.n_words * GGE_PANEL * 4;
    }
}

static void
pack (char *panel, const GgeColumns *columns)
{
  if (columns->n_columns < GGE_PANEL || columns->depth < 8 ||
      columns->depth_stride != gge_types[columns->type].block_size)
    gge_matmul_pack_portable (panel, columns);
  else if (columns->type == GGE_TYPE_F32)
    pack_words (panel, columns->data, columns->column_stride, columns->depth);
  else if (gge_type_is_quantized (columns->type))
    pack_blocks (panel, columns);
  else
    pack_halves (panel, columns->data, columns->column_stride, columns->depth);
}

/* As integers, NaNs are the largest of all. */
GGE_INLINE float
find_largest (const float *values)
{
  __m256i largest = _mm256_setzero_si256 ();
  __m128i four;

  GGE_UNROLL
  for (int i = 0; i < 4; i++)
    largest = _mm256_max_epi32 (largest, _mm256_loadu_si256 ((const __m256i *) values + i) &
                                             _mm256_set1_epi32 (0x7fffffff));

  four = _mm_max_epi32 (_mm256_castsi256_si128 (largest), _mm256_extracti128_si256 (largest, 1));
  four = _mm_max_epi32 (four, _mm_shuffle_epi32 (four, _MM_SHUFFLE (1, 0, 3, 2)));
  four = _mm_max_epi32 (four, _mm_shuffle_epi32 (four, _MM_SHUFFLE (2, 3, 0, 1)));
  return _mm_cvtss_f32 (_mm_castsi128_ps (four));
}

GGE_INLINE __m256i
round_to_bytes (const float *values, float factor)
{
  __m256i ints[4];
  __m256i bytes;

  GGE_UNROLL
  for (int64_t i = 0; i < 4; i++)
    ints[i] = _mm256_cvtps_epi32 (_mm256_loadu_ps (values + i * 8) * factor);

  bytes = _mm256_packs_epi16 (_mm256_packs_epi32 (ints[0], ints[1]),
                              _mm256_packs_epi32 (ints[2], ints[3]));
  return _mm256_permutevar8x32_epi32 (bytes, _mm256_setr_epi32 (0, 4, 1, 5, 2, 6, 3, 7));
}

/* Fills in all that follows the quants. */
GGE_INLINE void
summarize (GgeActivations *group, __m256i quants, float scale)
{
  __m256i pairs = _mm256_maddubs_epi16 (_mm256_set1_epi8 (1), quants);
  __m128i first, second, parts;
  __m128 floats;

  pairs = _mm256_add_epi16 (pairs, _mm256_shuffle_epi32 (pairs, _MM_SHUFFLE (1, 0, 3, 2)));
  pairs = _mm256_add_epi16 (pairs, _mm256_shuffle_epi32 (pairs, _MM_SHUFFLE (2, 3, 0, 1)));
  first = _mm256_castsi256_si128 (pairs);
  second = _mm256_extracti128_si256 (pairs, 1);

  /* The two-part sums of the whole group, twice, and of each half. */
  parts = _mm_unpacklo_epi64 (_mm_add_epi16 (first, second), _mm_unpacklo_epi32 (first, second));
  floats = _mm_cvtepi32_ps (_mm_madd_epi16 (parts, _mm_set1_epi16 (1))) * scale;
  floats = _mm_move_ss (floats, _mm_set_ss (scale));
  parts = _mm_mullo_epi16 (parts, _mm_setr_epi16 (-8, -8, -16, -16, -32, -32, -32, -32));
  _mm256_storeu_si256 ((__m256i *) group + 1, _mm256_set_m128i (parts, _mm_castps_si128 (floats)));
}

static void
quantize (GgeActivations *groups, const float *values, int64_t n_groups)
{
  for (int64_t i = 0; i < n_groups; i++, values += GGE_GROUP)
    {
      float largest = find_largest (values);
      __m256i quants = gge_can_quantize (largest) ? round_to_bytes (values, 127 / largest)
                                                  : _mm256_setzero_si256 ();

      _mm256_storeu_si256 ((__m256i *) &groups[i], quants);
      summarize (&groups[i], quants, largest / 127);
    }
}

void
gge_matmul_init_pack_avx2 (GgeMatmulKernels *kernels)
{
  kernels->pack = pack;
  kernels->quantize = quantize;
}
