/* The tiling of operators whose every result comes from the same position in their operands. */
#pragma once

#include "graph/op.h"
#include "ops/support/cursor.h"

/* Elements that are computed at a time: few enough for all temporaries to stay in L1. */
#define GGE_BLOCK 256

/* The elements of a dense result, cut into tiles. */
typedef struct
{
  int64_t count;
  int64_t length;
} GgeTiling;

/* Fills @tiling by the step's cost, and adds the stage. */
void gge_tiling_add_stage (GgeTiling *tiling, GgeStep *step, GgeTileFunc run);

static inline int64_t
gge_tiling_get_end (const GgeTiling *tiling, int64_t tile)
{
  return GGE_MIN ((tile + 1) * tiling->length, tiling->count);
}

/* The cost of a step that reads all its inputs as @type, spends @compute_ns on each element, and
 * stores the results. */
double gge_blocks_get_cost (const GgeStep *step, GgeType type, double compute_ns);

/* For shape rules. Sets node->shape to what all inputs broadcast to. */
bool gge_node_infer_broadcast (GgeNode *node, GgeError *error);

/* For shape rules. Sets node->type to what the inputs from @first on combine to. */
bool gge_node_infer_common_type (GgeNode *node, int first, GgeError *error);
