/* The AVX-512 VNNI kernels for quantized B. They give the same bits as AVX2's. */
#define LANES 16
#define ROWS 8

#include "kernels/x86/matmul-vnni.h"

GGE_INLINE Floats
widen_halves (Halves halves)
{
  return _mm512_cvtph_ps ((__m256i) halves);
}

GGE_INLINE Words
look_up_levels (Words indices)
{
  __m512i table = _mm512_broadcast_i32x4 (_mm_loadu_si128 ((const __m128i *) gge_iq4_levels));

  return (Words) _mm512_shuffle_epi8 (table, (__m512i) indices);
}

GGE_INLINE Ints
join_bias (const int16_t bias[2], int16_t factor)
{
  int32_t both;

  memcpy (&both, bias, sizeof both);
  return (Ints) _mm512_madd_epi16 (_mm512_set1_epi32 (both), _mm512_set1_epi16 (factor));
}

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return (Ints) _mm512_dpbusd_epi32 ((__m512i) sums, (__m512i) unsigned_weights,
                                     (__m512i) activations);
}

GGE_INLINE Floats
multiply_add (Floats a, Floats b, Floats c)
{
  return _mm512_fmadd_ps (a, b, c);
}

void
gge_matmul_init_quantized_avx512 (GgeMatmulKernels *kernels)
{
  set_quantized_kernels (kernels, 0.006f, 0.006f, 0.01f);
}
