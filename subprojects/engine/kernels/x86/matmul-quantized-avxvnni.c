/* The AVX-VNNI kernels for quantized B. They give the same bits as AVX2's. */
#define LANES 8
#define ROWS 4

#include "kernels/x86/matmul-vnni.h"

GGE_INLINE Floats
widen_halves (Halves halves)
{
  return _mm256_cvtph_ps ((__m128i) halves);
}

GGE_INLINE Words
look_up_levels (Words indices)
{
  __m256i table = _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) gge_iq4_levels));

  return (Words) _mm256_shuffle_epi8 (table, (__m256i) indices);
}

GGE_INLINE Ints
join_bias (const int16_t bias[2], int16_t factor)
{
  int32_t both;

  memcpy (&both, bias, sizeof both);
  return (Ints) _mm256_madd_epi16 (_mm256_set1_epi32 (both), _mm256_set1_epi16 (factor));
}

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return (Ints) _mm256_dpbusd_avx_epi32 ((__m256i) sums, (__m256i) unsigned_weights,
                                         (__m256i) activations);
}

GGE_INLINE Floats
multiply_add (Floats a, Floats b, Floats c)
{
  return _mm256_fmadd_ps (a, b, c);
}

void
gge_matmul_init_quantized_avxvnni (GgeMatmulKernels *kernels)
{
  set_quantized_kernels (kernels, 0.008f, 0.009f, 0.012f);
}
