/* Each decoder unpacks 16 levels at a time into a register, and scales them from there. */
#include "base/macros.h"
#include "kernels/quant.h"
#include "kernels/types/all.h"

#include <immintrin.h>

#define UNROLLED GGE_UNROLL_ALL (16)

GGE_INLINE __m128i
load (const void *bytes)
{
  return _mm_loadu_si128 (bytes);
}

/* The field of @bits bits at bit @from of each of 16 bytes, moved to bit @to. */
GGE_INLINE __m128i
field (const uint8_t *bytes, int from, int bits, int to)
{
  __m128i moved = from >= to ? _mm_srli_epi16 (load (bytes), from - to)
                             : _mm_slli_epi16 (load (bytes), to - from);

  return _mm_and_si128 (moved, _mm_set1_epi8 ((char) (((1 << bits) - 1) << to)));
}

/* Such a field of elements 16 * @run and up, in the layout of gge_bits_unpack(). */
GGE_INLINE __m128i
unpack (const uint8_t *bytes, int run, int width, int bits, int to)
{
  int row = run * 16 / width;

  return field (bytes + row * bits / 8 * width + run * 16 % width, row * bits % 8, bits, to);
}

GGE_INLINE __m128i
less (__m128i levels, int zero)
{
  return _mm_sub_epi8 (levels, _mm_set1_epi8 ((char) zero));
}

/* 16 in each byte whose bit of @bits is set. */
GGE_INLINE __m128i
fifths (uint32_t bits)
{
  __m128i masks = _mm_set1_epi64x ((long long) 0x8040201008040201);
  __m128i spread =
      _mm_shuffle_epi8 (_mm_cvtsi32_si128 ((int) bits), _mm_set_epi64x (0x0101010101010101, 0));

  return _mm_and_si128 (_mm_cmpeq_epi8 (_mm_and_si128 (spread, masks), masks), _mm_set1_epi8 (16));
}

GGE_INLINE __m128i
look_up_iq4 (__m128i indices)
{
  return _mm_shuffle_epi8 (load (gge_iq4_levels), indices);
}

GGE_INLINE __m256
splat_half (uint16_t half)
{
  return _mm256_cvtph_ps (_mm_set1_epi16 ((short) half));
}

/* The first eight bytes. */
GGE_INLINE __m256
widen (__m128i bytes)
{
  return _mm256_cvtepi32_ps (_mm256_cvtepi8_epi32 (bytes));
}

GGE_INLINE void
store_scaled (float *values, __m128i levels, __m256 step)
{
  _mm256_storeu_ps (values, step * widen (levels));
  _mm256_storeu_ps (values + 8, step * widen (_mm_unpackhi_epi64 (levels, levels)));
}

GGE_INLINE void
store_shifted (float *values, __m128i levels, __m256 step, __m256 offset)
{
  _mm256_storeu_ps (values, step * widen (levels) + offset);
  _mm256_storeu_ps (values + 8, step * widen (_mm_unpackhi_epi64 (levels, levels)) + offset);
}

/* Sets 16 steps or offsets from their multiples of @unit. */
GGE_INLINE void
scale_units (float steps[16], __m128i multiples, __m256 unit)
{
  store_scaled (steps, multiples, unit);
  /* Broadcasting from memory is cheaper than the shuffles that the compiler would prefer. */
  __asm__("" : "+m"(*(float (*)[16]) steps));
}

GGE_INLINE void
scale_k_units (float steps[16], float offsets[16], const uint8_t *packed, uint16_t d, uint16_t dmin)
{
  uint8_t scales[8], mins[8];

  gge_k_unpack_scales (scales, mins, packed);
  scale_units (steps, _mm_loadl_epi64 ((const void *) scales), splat_half (d));
  scale_units (offsets, _mm_loadl_epi64 ((const void *) mins), -splat_half (dmin));
}

static void
decode_q4_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_scaled (values + 16 * run, less (unpack (block->qs, run, 16, 4, 0), 8),
                      splat_half (block->d));
    }
}

static void
decode_q4_1 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_1 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_shifted (values + 16 * run, unpack (block->qs, run, 16, 4, 0), splat_half (block->d),
                       splat_half (block->m));
    }
}

static void
decode_q5_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_scaled (
            values + 16 * run,
            less (_mm_or_si128 (unpack (block->qs, run, 16, 4, 0), fifths (block->qh >> 16 * run)),
                  16),
            splat_half (block->d));
    }
}

static void
decode_q5_1 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_1 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_shifted (
            values + 16 * run,
            _mm_or_si128 (unpack (block->qs, run, 16, 4, 0), fifths (block->qh >> 16 * run)),
            splat_half (block->d), splat_half (block->m));
    }
}

static void
decode_q8_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ8_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_scaled (values + 16 * run, load (block->qs + 16 * run), splat_half (block->d));
    }
}

static void
decode_q2_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ2_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      float steps[16], offsets[16];

      scale_units (steps, field (block->scales, 0, 4, 0), splat_half (block->d));
      scale_units (offsets, field (block->scales, 4, 4, 0), -splat_half (block->dmin));
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_shifted (values + 16 * run, unpack (block->qs, run, 32, 2, 0),
                       _mm256_set1_ps (steps[run]), _mm256_set1_ps (offsets[run]));
    }
}

static void
decode_q3_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ3_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t scales[16];
      float steps[16];

      gge_q3_k_unpack_scales (scales, block);
      scale_units (steps, load (scales), splat_half (block->d));
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_scaled (values + 16 * run,
                      less (_mm_or_si128 (unpack (block->qs, run, 32, 2, 0),
                                          unpack (block->qh, run, 32, 1, 2)),
                            4),
                      _mm256_set1_ps (steps[run]));
    }
}

static void
decode_q4_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      float steps[16], offsets[16];

      scale_k_units (steps, offsets, block->scales, block->d, block->dmin);
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_shifted (values + 16 * run, unpack (block->qs, run, 32, 4, 0),
                       _mm256_set1_ps (steps[run / 2]), _mm256_set1_ps (offsets[run / 2]));
    }
}

static void
decode_q5_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      float steps[16], offsets[16];

      scale_k_units (steps, offsets, block->scales, block->d, block->dmin);
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_shifted (
            values + 16 * run,
            _mm_or_si128 (unpack (block->qs, run, 32, 4, 0), unpack (block->qh, run, 32, 1, 4)),
            _mm256_set1_ps (steps[run / 2]), _mm256_set1_ps (offsets[run / 2]));
    }
}

static void
decode_q6_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ6_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      float steps[16];

      scale_units (steps, load (block->scales), splat_half (block->d));
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_scaled (values + 16 * run,
                      less (_mm_or_si128 (unpack (block->ql, run, 64, 4, 0),
                                          unpack (block->qh, run, 32, 2, 4)),
                            32),
                      _mm256_set1_ps (steps[run]));
    }
}

static void
decode_iq4_nl (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockIQ4_NL *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      UNROLLED
      for (int run = 0; run < 2; run++)
        store_scaled (values + 16 * run, look_up_iq4 (unpack (block->qs, run, 16, 4, 0)),
                      splat_half (block->d));
    }
}

static void
decode_iq4_xs (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockIQ4_XS *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t scales[8];
      float steps[16];

      gge_iq4_xs_unpack_scales (scales, block);
      scale_units (steps, _mm_loadl_epi64 ((const void *) scales), splat_half (block->d));
      UNROLLED
      for (int run = 0; run < 16; run++)
        store_scaled (values + 16 * run, look_up_iq4 (unpack (block->qs, run, 16, 4, 0)),
                      _mm256_set1_ps (steps[run / 2]));
    }
}

void
gge_quant_decoders_init_avx2 (GgeQuantKernels *kernels)
{
  kernels->decode[GGE_TYPE_Q4_0] = decode_q4_0;
  kernels->decode[GGE_TYPE_Q4_1] = decode_q4_1;
  kernels->decode[GGE_TYPE_Q5_0] = decode_q5_0;
  kernels->decode[GGE_TYPE_Q5_1] = decode_q5_1;
  kernels->decode[GGE_TYPE_Q8_0] = decode_q8_0;
  kernels->decode[GGE_TYPE_Q2_K] = decode_q2_k;
  kernels->decode[GGE_TYPE_Q3_K] = decode_q3_k;
  kernels->decode[GGE_TYPE_Q4_K] = decode_q4_k;
  kernels->decode[GGE_TYPE_Q5_K] = decode_q5_k;
  kernels->decode[GGE_TYPE_Q6_K] = decode_q6_k;
  kernels->decode[GGE_TYPE_IQ4_NL] = decode_iq4_nl;
  kernels->decode[GGE_TYPE_IQ4_XS] = decode_iq4_xs;
}
