/* The AVX-VNNI kernels for quantized B. They give the same bits as AVX2's. */
#define LANES 8
#define ROWS 4

#include "kernels/x86/matmul-vnni.h"

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return (Ints) _mm256_dpbusd_avx_epi32 ((__m256i) sums, (__m256i) unsigned_weights,
                                         (__m256i) activations);
}

void
GGE_THIS_PART (gge_matmul_init_quantized_avxvnni) (GgeMatmulKernels *kernels)
{
  set_quantized_kernels (kernels, 0.008f, 0.009f, 0.012f);
}
