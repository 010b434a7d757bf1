/* The kernels for quantized B on Arm CPUs that have no dot product. */
#define UNROLL_GROUPS

#include "kernels/arm/matmul-quantized.h"
#include "kernels/generic/matmul-regroup.h"

/* Activations are never -128, so a pair of products is at most 2 * 128 * 127. */
GGE_INLINE Ints
add_signed_products (Ints sums, Words weights, Words activations)
{
  int8x16_t w = (int8x16_t) weights;
  int8x16_t a = (int8x16_t) activations;

  return vpadalq_s16 (
      sums, vpaddq_s16 (vmull_s8 (vget_low_s8 (w), vget_low_s8 (a)), vmull_high_s8 (w, a)));
}

void
GGE_THIS_PART (gge_matmul_init_quantized_neon) (GgeMatmulKernels *kernels)
{
  set_regroup_kernels (kernels);
  set_quantized_kernels (kernels, 0.08f, 0.08f, 0.06f);
}
