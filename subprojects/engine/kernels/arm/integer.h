/* What both Arm levels give to the kernels of linear quantization. */
#pragma once

#define LANES 4
#define ROWS 4
#define PANELS 1

#include "kernels/generic/integer.h"

#include <arm_neon.h>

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
