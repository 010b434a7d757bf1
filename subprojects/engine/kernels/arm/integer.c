#define STEP_DEPTH 2

#include "kernels/arm/integer.h"

GGE_INLINE Words
load_weights (const char *weights)
{
  return (Words) vmovl_s8 (vld1_s8 ((const int8_t *) weights));
}

/* The product of an unsigned and a signed byte fits 16 bits. */
GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) vpadalq_s16 ((int32x4_t) sums, vmulq_s16 ((int16x8_t) a, (int16x8_t) weights));
}

void
gge_integer_kernels_init_neon (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.08f);
}
