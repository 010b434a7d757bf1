/* The AVX2 kernels for quantized B. */
#define LANES 8
#define ROWS 4

#include "kernels/x86/matmul-quantized.h"
#include "kernels/generic/matmul-regroup.h"

/* Keeps gcc from regrouping a chain of additions into a tree that needs more registers than
 * there are. */
GGE_INLINE Ints
settle (__m256i sums)
{
  __asm__("" : "+x"(sums));
  return (Ints) sums;
}

GGE_INLINE Ints
start_sums (const int16_t bias[2])
{
  return (Ints) splat_bias (bias);
}

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  __m256i pairs = _mm256_maddubs_epi16 ((__m256i) unsigned_weights, (__m256i) activations);

  return settle (_mm256_add_epi16 ((__m256i) sums, pairs));
}

/* In both 16-bit parts of the lane. A shuffle index with its top bit set gives zero. */
GGE_INLINE Ints
pick_factor (Words bytes, int which, bool may_be_negative)
{
  Words indices = ((Words){ 0, 4, 8, 12, 0, 4, 8, 12 } + which) * 0x00010001 | 0x80008000;

  if (!may_be_negative)
    return (Ints) _mm256_shuffle_epi8 ((__m256i) bytes, (__m256i) indices);

  return (Ints) _mm256_srai_epi16 (_mm256_shuffle_epi8 ((__m256i) bytes, (__m256i) (indices << 8)),
                                   8);
}

GGE_INLINE Ints
finish_sums (Ints sums, Ints factors)
{
  return (Ints) _mm256_madd_epi16 ((__m256i) sums, (__m256i) factors);
}

/* The sign moves to the activation, which is never -128. A pair is at most 2 * 128 * 127. */
GGE_INLINE Ints
add_signed_products (Ints sums, Words weights, Words activations)
{
  __m256i pairs =
      _mm256_maddubs_epi16 (_mm256_abs_epi8 ((__m256i) weights),
                            _mm256_sign_epi8 ((__m256i) activations, (__m256i) weights));

  return settle (
      _mm256_add_epi32 ((__m256i) sums, _mm256_madd_epi16 (pairs, _mm256_set1_epi16 (1))));
}

GGE_INLINE Ints
start_signed_sums (const int16_t bias[2], int zero)
{
  return (Ints){ 0 };
}

void
GGE_THIS_PART (gge_matmul_init_quantized_avx2) (GgeMatmulKernels *kernels)
{
  set_regroup_kernels (kernels);
  set_quantized_kernels (kernels, 0.009f, 0.016f, 0.012f);
}
