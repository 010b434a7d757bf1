#define LANES 4
#define STEP_DEPTH 2
#define ROWS 2
#define PANELS 1

#include "kernels/generic/integer.h"

GGE_INLINE Words
load_weights (const char *weights)
{
  return (Words) __builtin_convertvector(*(const SignedBytes *) weights, Shorts);
}

/* The product of an unsigned and a signed byte fits 16 bits. */
GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  Words pairs = (Words) ((Shorts) a * (Shorts) weights);

  return sums + (Words) ((Ints) pairs >> 16) + (Words) ((Ints) (pairs << 16) >> 16);
}

GGE_INLINE LowBytes
get_low_bytes (Words words)
{
  return __builtin_convertvector(words, LowBytes);
}

GGE_INLINE Ints
widen_bytes (LowBytes bytes)
{
  return __builtin_convertvector(bytes, Ints);
}

void
gge_integer_kernels_init_portable (GgeIntegerKernels *kernels)
{
  *kernels = (GgeIntegerKernels) KERNELS (0.08f);
}
