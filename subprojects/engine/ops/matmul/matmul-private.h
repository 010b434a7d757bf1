/* What the files of the matmul operator share. */
#pragma once

#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/matmul/matmul-shape.h"

/* What one core reads from memory. */
#define GGE_STREAM_BYTES_PER_NS 18.0

/* About what gge_load_f32() takes for an element. Across its blocks, a quantized type decodes a
 * whole one each time. */
static inline double
gge_matmul_get_load_ns (GgeType type, int64_t stride)
{
  return stride == 1 ? 0.15 : 2 + 0.15 * gge_types[type].block_length;
}

/* Packings. The parameters of each are a GgeMatmulOperand without broadcast batches. */
extern const GgeOp gge_packing_panels;      /* [matrix][panel], see kernels/matmul.h */
extern const GgeOp gge_packing_activations; /* [matrix][row], of GgeActivations */

/* An odd number of cache lines, so that rows do not crowd into the same cache sets. */
static inline int64_t
gge_activations_get_row_size (int64_t depth)
{
  return (depth / GGE_GROUP | 1) * (int64_t) sizeof (GgeActivations);
}

/* The depth of @kernel's calls for more than its thin rows. Equal calls suit it best, but with
 * floats their depth decides the rounding. */
static inline int64_t
gge_matmul_get_call_depth (const GgeMultiplyKernel *kernel, GgeType b_type, int64_t depth)
{
  if (!gge_matmul_quantizes_a (b_type) || depth == 0)
    return kernel->depth;
  return gge_round_up (gge_div_ceil (depth, gge_div_ceil (depth, kernel->depth)),
                       GGE_MAX (gge_types[b_type].block_length, GGE_GROUP));
}

/* Their columns. Fewer rows of floats wait for memory, which delivers one panel at a time best. */
static inline int64_t
gge_matmul_get_call_columns (const GgeMultiplyKernel *kernel, GgeType b_type, int64_t n_rows)
{
  bool is_wide =
      gge_type_is_quantized (b_type) || n_rows >= (int64_t) kernel->n_rows * kernel->n_panels;

  return (int64_t) GGE_PANEL * (is_wide ? kernel->n_panels : 1);
}

/* How B reaches the kernel. */
typedef enum
{
  GGE_ROUTE_PACKED,   /* as panels, packed before the step */
  GGE_ROUTE_IN_PLACE, /* its contiguous rows serve as panels */
  GGE_ROUTE_DOT,      /* its contiguous columns go to a dot kernel */
  GGE_ROUTE_STAGED,   /* piece by piece, as F32 in scratch */
} GgeMatmulRoute;

/* How a product of real types is computed. A band is up to band_rows rows of one batch. A tile
 * is some bands by some columns, and goes through the depth in slabs, so that its part of A stays
 * in the L2 cache. Each call of the kernel covers a band by call_columns by call_depth. */
typedef struct
{
  GgeMatmulShape shape;
  const GgeMultiplyKernel *kernel;
  GgeMatmulRoute route;
  bool quantizes_a; /* A is packed as activations */
  bool copies_a;    /* A goes through scratch, as F32 */

  int64_t band_rows;
  int64_t bands_per_batch;
  int64_t tile_bands;
  int64_t tile_columns;
  int64_t n_column_tiles;
  int64_t slab_depth;
  int64_t call_columns;
  int64_t call_depth;
  double cost_ns;
} GgeMatmulTiling;

void gge_matmul_tiling_init (GgeMatmulTiling *tiling, const GgeStep *step);

bool gge_matmul_prepare_real (GgeStep *step, GgeError *error);

double gge_matmul_get_integer_cost (const GgeStep *step);
bool gge_matmul_prepare_integer (GgeStep *step, GgeError *error);
