/* Random bytes are a valid quantized block, but its scales may be huge or not finite. */
#pragma once

#include "kernels/half.h"
#include "kernels/matmul.h"

/* Gives @block moderate scales, from two numbers between -1 and 1. */
static inline void
tame_scales (GgeType type, char *block, float first, float second)
{
  GgeBlockFields layout = gge_block_fields (type);
  uint16_t halves[2] = { gge_f16_from_f32 (first), gge_f16_from_f32 (second) };

  if (type == GGE_TYPE_MXFP4)
    block[0] = (char) (int) (120 + 4 * first);
  else if (type == GGE_TYPE_FP8)
    {
      first /= 256;
      memcpy (block, &first, sizeof first);
      for (int i = sizeof first; i < layout.size; i++)
        block[i] = (char) (block[i] - ((block[i] & 0x7f) == 0x7f)); /* NaN */
    }
  else if (type == GGE_TYPE_IQ1_M)
    block[layout.size - 1] &= ~0x40; /* the top bit of d's exponent */
  else
    memcpy (block + layout.header_at, halves, (size_t) layout.header_size);
}
