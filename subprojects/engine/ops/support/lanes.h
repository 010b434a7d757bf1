/* Operators that walk along one axis. A lane is the elements that differ only on that axis. Lanes
 * are independent, and a tile is a range of them. */
#pragma once

#include "graph/op.h"
#include "ops/support/cursor.h"

typedef enum
{
  GGE_SCATTER_REPLACE = 1,
  GGE_SCATTER_ADD,
  GGE_SCATTER_MULTIPLY,
  GGE_SCATTER_MAX,
  GGE_SCATTER_MIN,
} GgeScatterMode;

typedef struct
{
  int axis;
  GgeScatterMode mode;
} GgeScatterParams;

typedef struct
{
  int axis;
  int exclusive;
  int reverse;
} GgeCumsumParams;

typedef struct
{
  int axis;
  int largest;
  int64_t k;
} GgeTopKParams;

#define GGE_LANE_VIEWS 3

/* One lane in each view, as the offset of its first element and the stride of the others. */
typedef struct
{
  int64_t length;
  int64_t offsets[GGE_LANE_VIEWS];
  int64_t strides[GGE_LANE_VIEWS];
} GgeLane;

/* Returns false if the run has failed or been stopped. */
typedef bool (*GgeLaneFunc) (const GgeStep *step, const GgeLane *lane, GgeWorker *worker);

typedef struct
{
  GgeLaneFunc run;
  GgeLane first;
  GgeLayout layouts[GGE_LANE_VIEWS];
  int n_views;
  int64_t n_lanes;
  int64_t tile_lanes;
} GgeLanes;

/* Adds a stage that calls @run for each lane of the first of @views, which end with NULL and may
 * be larger than the first. step->data must start with a GgeLanes. */
void gge_lanes_add_stage (GgeStep *step, const GgeView *const *views, int axis, GgeLaneFunc run);

/* A lane can be of any length, so a loop over it asks this at each of its positions. */
static inline bool
gge_lane_should_stop (GgeWorker *worker, int64_t position)
{
  return position > 0 && position % 1024 == 0 && gge_worker_should_stop (worker);
}

/* Turns @n values of input 1 into offsets along @axis of @table, or fails the run. */
bool gge_resolve_indices (const GgeStep *step,
                          const GgeView *table,
                          int axis,
                          int64_t *indices,
                          int64_t n,
                          GgeWorker *worker);
