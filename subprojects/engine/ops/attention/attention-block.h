/* The unit of work of attention: some queries that share their keys and values, against a range
 * of those. attention.c cuts the operator into blocks and attention-block.c computes one. */
#pragma once

#include "graph/op.h"
#include "kernels/neural.h"

#define GGE_MAX_BLOCK_QUERIES (2 * GGE_MAX_PANEL_WIDTH)

/* From this many queries on, a block is faster in panels. */
#define GGE_MIN_PANEL_QUERIES 9

typedef struct
{
  int64_t first;
  int64_t end;
} GgeKeyRange;

typedef struct
{
  const float *data;
  int64_t mask_offset; /* of its row of the mask */
  GgeKeyRange keys;    /* that its position lets it see; neither end falls from query to query */

  /* Results. */
  float max; /* its largest score, at least -FLT_MAX */
  float sum; /* of its weights exp (score - max) */
} GgeQuery;

typedef struct
{
  GgeRows keys; /* key i is in row i % n_rows */
  GgeRows values;
  GgeKeyRange range;
  float scale;

  const GgeView *mask; /* boolean or additive, or NULL */
  int64_t mask_stride; /* from one key to the next */
  float fill_limit;    /* as in GgeAttentionParams */

  bool in_panels;
  int n_queries;
  GgeQuery queries[GGE_MAX_BLOCK_QUERIES];
} GgeAttentionBlock;

size_t gge_attention_block_get_scratch_size (int n_queries,
                                             bool in_panels,
                                             int64_t key_size,
                                             int64_t value_size);

/* Sets the max and sum of each query, and returns a dense row for each, in the worker's scratch:
 * the sum of the values times their weights, unspecified if those are all 0. Returns NULL if the
 * run is to stop.
 *
 * Without a mask, a query's bits depend on @in_panels and on the part of the range that it sees,
 * but not on the other queries, as long as the values that those see are finite. */
const float *gge_attention_block_compute (GgeAttentionBlock *block, GgeWorker *worker);
