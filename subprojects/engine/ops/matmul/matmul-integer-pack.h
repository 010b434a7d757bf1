/* The packings of a product of bytes. The parameters of each are a GgeMatmulOperand without
 * broadcast batches. Values move by 128 where the kernels want the other signedness. */
#pragma once

#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/matmul/matmul-shape.h"

extern const GgeOp gge_packing_byte_rows;   /* [matrix][row], of GgeByteRow */
extern const GgeOp gge_packing_byte_panels; /* [matrix][panel], of GgeBytePanel */

typedef struct
{
  uint32_t sum;
  /* Those of the kernels for any weights, and then of those for small ones if there are such. */
  _Alignas(GGE_CACHE_LINE) char lanes[];
} GgeByteRow;

typedef struct
{
  uint32_t sums[GGE_PANEL];
  const GgeIntegerKernels *kernels; /* that it is laid out for */
  _Alignas(GGE_CACHE_LINE) int8_t values[];
} GgeBytePanel;

static inline int64_t
gge_bytes_get_lanes_size (const GgeIntegerKernels *kernels, int64_t depth)
{
  return kernels ? gge_round_up (depth * (4 / kernels->step_depth), GGE_CACHE_LINE) : 0;
}

/* Where a row's lanes for @kernels start. */
static inline int64_t
gge_bytes_find_lanes (const GgeIntegerKernels *kernels, int64_t depth)
{
  return kernels == &gge_kernels.integer ? 0
                                         : gge_bytes_get_lanes_size (&gge_kernels.integer, depth);
}

/* An odd number of cache lines, so that rows do not crowd into the same cache sets. */
static inline int64_t
gge_bytes_get_row_size (int64_t depth)
{
  return ((int64_t) sizeof (GgeByteRow) + gge_bytes_get_lanes_size (&gge_kernels.integer, depth) +
          gge_bytes_get_lanes_size (gge_kernels.integer.small, depth)) |
         GGE_CACHE_LINE;
}

static inline int64_t
gge_bytes_get_panel_size (int64_t depth)
{
  return (int64_t) sizeof (GgeBytePanel) + GGE_PANEL * gge_round_up (depth, 4);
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
