/* Q8_0. d * level. */
#pragma once

#include "kernels/types/bits.h"

typedef struct GGE_PACKED
{
  uint16_t d;
  int8_t qs[32];
} GgeBlockQ8_0;

GGE_INLINE void
gge_decode_Q8_0 (float *values, const GgeBlockQ8_0 *block)
{
  gge_scale_levels (values, block->qs, 32, gge_f16_to_f32 (block->d));
}

#ifdef READS_PANELS

static const Format format_Q8_0 = { .n_groups = 1, .is_signed = true };

GGE_INLINE Words
read_quants_Q8_0 (Cursor at, int j)
{
  return get_word (at, j);
}

GGE_INLINE Scales
read_scales_Q8_0 (Cursor at)
{
  return (Scales){ .scale = read_f16 (at, 0) };
}

#endif
