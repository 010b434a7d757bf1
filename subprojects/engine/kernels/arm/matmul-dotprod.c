/* The kernels for quantized B on Arm's dot product. Only this file is built for Armv8.2. */
#include "kernels/arm/matmul-quantized.h"

GGE_INLINE Ints
add_signed_products (Ints sums, Words weights, Words activations)
{
  return vdotq_s32 (sums, (int8x16_t) weights, (int8x16_t) activations);
}

void
GGE_THIS_PART (gge_matmul_init_quantized_dotprod) (GgeMatmulKernels *kernels)
{
  set_quantized_kernels (kernels, 0.025f, 0.025f, 0.04f);
}
