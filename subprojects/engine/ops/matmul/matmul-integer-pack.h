/* The packings of a product of bytes. The parameters of each are a GgeMatmulOperand without
 * broadcast batches. Values move by 128 where the kernels want the other signedness. */
#pragma once

#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/matmul/matmul-shape.h"

/* [matrix][row] and [matrix][panel]. Each starts with a cache line that holds the sums of its
 * lines, and goes on as kernels/integer.h says. */
extern const GgeOp gge_packing_byte_rows;
extern const GgeOp gge_packing_byte_panels;

static inline int64_t
gge_bytes_count_steps (int64_t depth)
{
  return gge_div_ceil (depth, gge_kernels.integer.step_depth);
}

/* An odd number of cache lines, so that rows do not crowd into the same cache sets. */
static inline int64_t
gge_bytes_get_row_size (int64_t depth)
{
  return ((1 + gge_div_ceil (4 * gge_bytes_count_steps (depth), GGE_CACHE_LINE)) | 1) *
         GGE_CACHE_LINE;
}

static inline int64_t
gge_bytes_get_panel_size (int64_t depth)
{
  return GGE_CACHE_LINE + GGE_PANEL * gge_round_up (depth, 4);
}

/* What packing adds to a value of @type. */
static inline int
gge_bytes_get_shift (GgeType type, bool to_signed)
{
  return 128 * ((type == GGE_TYPE_I8) - to_signed);
}

/* The zero point for @column of operand @side of a product, in the terms of its packed values. */
static inline uint32_t
gge_bytes_get_zero (const GgeStep *step, int side, int64_t column)
{
  const GgeView *zeros = gge_step_input (step, side + 2);
  int64_t index = zeros->shape.rank > 0 ? column : 0;
  int zero = zeros->type == GGE_TYPE_I8 ? ((const int8_t *) zeros->data)[index]
                                        : ((const uint8_t *) zeros->data)[index];

  return (uint32_t) (zero + gge_bytes_get_shift (zeros->type,
                                                 side == 1 || gge_kernels.integer.a_is_signed));
}
