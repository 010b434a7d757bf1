/* The AVX-512 VNNI kernels for quantized B. They give the same bits as AVX2's. */
#define LANES 16
#define ROWS 4

#include "kernels/x86/matmul-vnni.h"

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return (Ints) _mm512_dpbusd_epi32 ((__m512i) sums, (__m512i) unsigned_weights,
                                     (__m512i) activations);
}

void
GGE_THIS_PART (gge_matmul_init_quantized_avx512) (GgeMatmulKernels *kernels)
{
  set_quantized_kernels (kernels, 0.006f, 0.006f, 0.01f);
}
