/* Lets the calls on one encoder overtake each other. Calls of one priority share a lane, and short
 * ones have another beside it. A lane serves its calls in order, with plans of its own. */
#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"

#define GGO_PLANS_PER_LANE 4

typedef enum
{
  GGO_LANE_LONG,
  GGO_LANE_SHORT,
  GGO_LANE_EXPOSED, /* the one for all priorities whose plans the user may have */
} GgoLaneKind;

typedef struct
{
  GgoPlanCache *plans;

  /*< private >*/
  GgoLaneKind kind;
  int priority;
  int n_calls;
} GgoLane;

typedef struct
{
  GgoMutex mutex;
  GQueue lanes; /* the last entered first */
} GgoLanes;

void ggo_lanes_init (GgoLanes *self);
void ggo_lanes_clear (GgoLanes *self);

/* Makes *@priority more urgent if the call would otherwise share the cores with a long one. */
GgoLane *ggo_lanes_enter (GgoLanes *self, GgoLaneKind kind, int *priority);
void ggo_lanes_leave (GgoLanes *self, GgoLane *lane);
