/* What the files of the oneDNN back end share. */
#pragma once

#include "backends/blocking.h"
#include "backends/onednn/module.h"
#include "base/macros.h"

extern GgeLoader gge_dnnl_loader;

/* Makes a primitive, and raises @scratch_size to what it needs. */
bool gge_dnnl_create (const GgeDnnlSpec *spec,
                      GgeDnnlPrimitive **primitive,
                      size_t *scratch_size,
                      GgeError *error);

/* Skips those that are NULL. */
void gge_dnnl_destroy (GgeDnnlPrimitive **primitives, size_t n_primitives);

/* Returns false if it has failed the run. */
bool gge_dnnl_run (const GgeDnnlPrimitive *primitive,
                   const GgeDnnlArguments *arguments,
                   GgeWorker *worker);

static inline const GgeDnnlModule *
gge_dnnl_get_module (void)
{
  return (const GgeDnnlModule *) gge_dnnl_loader.module;
}

/* The parts of a cut have two lengths at most, and each needs its own primitive. The edge of a
 * part is 1 if it is a shorter last one, and 0 otherwise. */
static inline int
gge_cut_count_edges (const GgeCut *cut)
{
  return cut->total % cut->length == 0 ? 1 : 2;
}

static inline int64_t
gge_cut_get_edge_length (const GgeCut *cut, int edge)
{
  return edge ? cut->total % cut->length : cut->length;
}

/* The strides of a panel of B as [depth, lines], or if @is_a, of A as [lines, depth]. */
static inline void
gge_dnnl_set_strides (int64_t strides[2], const GgePanelLayout *layout, bool is_a)
{
  strides[0] = layout->along_depth == is_a ? layout->stride : 1;
  strides[1] = layout->along_depth == is_a ? 1 : layout->stride;
}

/* For a product whose B has @type. */
static inline GgeDnnlOperands
gge_dnnl_get_operands (GgeType type)
{
  return type == GGE_TYPE_I8     ? GGE_DNNL_BYTES
         : type == GGE_TYPE_BF16 ? GGE_DNNL_BF16
                                 : GGE_DNNL_F32;
}

/* Room for @n_floats that keeps what follows aligned. */
static inline size_t
gge_dnnl_get_scratch_size (int64_t n_floats)
{
  return (size_t) gge_round_up (n_floats * (int64_t) sizeof (float), GGE_CACHE_LINE);
}

const char *gge_dnnl_conv_decline (const GgeStep *step);
double gge_dnnl_conv_cost (const GgeStep *step);
bool gge_dnnl_conv_prepare (GgeStep *step, GgeError *error);

const char *gge_dnnl_integer_decline (const GgeStep *step);
double gge_dnnl_integer_cost (const GgeStep *step);
bool gge_dnnl_integer_prepare (GgeStep *step, GgeError *error);

const char *gge_dnnl_matmul_decline (const GgeStep *step);
double gge_dnnl_matmul_cost (const GgeStep *step);
bool gge_dnnl_matmul_prepare (GgeStep *step, GgeError *error);

const char *gge_dnnl_normalize_decline (const GgeStep *step);
double gge_dnnl_normalize_cost (const GgeStep *step);
bool gge_dnnl_normalize_prepare (GgeStep *step, GgeError *error);

typedef struct
{
  int bias_input; /* of the step, or 0 for none */
  GgeDnnlActivation activation;
} GgeDnnlPostOps;

/* Takes a leading bias and activation out of the epilogue of a product with @n_columns. */
bool gge_dnnl_take_post_ops (GgeStep *step,
                             int64_t n_columns,
                             GgeDnnlPostOps *post_ops,
                             GgeError *error);

/* Has B packed, as panels that lie @panel_size bytes apart. */
bool gge_dnnl_pack_weights (GgeStep *step,
                            const GgeBlocking *blocking,
                            int64_t *panel_size,
                            GgeError *error);

/* Which of those panels @call needs. */
int64_t gge_dnnl_get_panel_index (const GgeBlocking *blocking, const GgeBlockCall *call);

/* The filters of a convolution, each group cut into blocks of those that one call takes. Depthwise
 * ones count as one group, as a call takes several. */
typedef struct
{
  GgeDnnlConv call;
  int64_t n_groups;
  int64_t group_length;
} GgeDnnlFilters;

typedef struct
{
  int64_t group;
  int64_t first; /* among all filters */
  int64_t length;
} GgeDnnlBlock;

int64_t gge_dnnl_filters_count_blocks (const GgeDnnlFilters *filters);
GgeDnnlBlock gge_dnnl_filters_get_block (const GgeDnnlFilters *filters, int64_t index);

/* Has the weights packed for the patch of @filters, as blocks that lie @block_size bytes apart. */
bool gge_dnnl_pack_filters (GgeStep *step,
                            const GgeDnnlFilters *filters,
                            int64_t *block_size,
                            GgeError *error);
