/* Arm's dot product takes two bytes of one kind, so here A is signed too. */
#define STEP_DEPTH 4

#include "kernels/arm/integer.h"

GGE_INLINE Words
load_weights (const char *weights)
{
  return *(const Words *) weights;
}

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  return (Words) vdotq_s32 ((int32x4_t) sums, (int8x16_t) a, (int8x16_t) weights);
}

void
gge_integer_kernels_init_dotprod (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.02f);
  kernels->a_is_signed = true;
}
