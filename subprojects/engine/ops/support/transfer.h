/* A tiled copy from one view to another of the same shape, with any strides and types. It is the
 * kernel of copy, cast, concat and write. */
#pragma once

#include "graph/node.h"
#include "ops/support/cursor.h"

/* The elements are cut into rectangular patches, and a tile is a range of those. */
typedef struct
{
  GgeType type;
  int64_t strides[2]; /* of a patch's columns and rows */
  GgeLayout patches;
} GgeTransferSide;

typedef struct
{
  int64_t n_tiles; /* 0 if the views are empty */
  double cost;     /* nanoseconds for all tiles */

  /*< private >*/
  GgeTransferSide to, from;
  int64_t lengths[2];       /* all columns and rows */
  int64_t patch_lengths[2]; /* those of a whole patch */
  int64_t n_patches;
  int64_t patches_per_tile;
  bool transposes;
} GgeTransfer;

/* Ignores the data pointers. The blocks of a quantized @to run along its last axis, and so do
 * those of @from if it has the same type. */
void gge_transfer_init (GgeTransfer *transfer, const GgeView *to, const GgeView *from);

double gge_transfer_get_cost (const GgeView *to, const GgeView *from);

/* @to and @from are the elements at index 0. They do not overlap, and need no alignment. */
void gge_transfer_run (const GgeTransfer *transfer, int64_t tile, void *to, void *from);

/* For shape rules. Fails unless @from can be transferred to a tensor of @type. */
bool gge_transfer_check (const GgeNode *node, GgeType type, const GgeNode *from, GgeError *error);
