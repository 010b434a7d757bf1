/* The products of the levels without VNNI. Their product of bytes adds pairs in 16 bits, and
 * saturates. So it serves only small weights, whose pair is at most 2 * 255 * 64, with a STEP_DEPTH
 * of 4. With one of 2, the bytes are widened first. */
#pragma once

#include "kernels/x86/integer.h"

GGE_INLINE Words
add_products (Words sums, Words a, Words weights)
{
  if (STEP_DEPTH == 2)
    sums += (Words) WIDE (madd_epi16) ((Register) a, (Register) weights);
  else
    sums += (Words) WIDE (madd_epi16) (WIDE (maddubs_epi16) ((Register) a, (Register) weights),
                                       WIDE (set1_epi16) (1));

  /* Or else gcc multiplies ahead, for which there are no registers left. */
  __asm__ volatile("" : "+v"(sums));
  return sums;
}
