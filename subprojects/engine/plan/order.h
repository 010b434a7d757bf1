/* The dependencies between tasks, built up one task at a time. Each call is about the newest
 * task, and edges only lead to it, so there can be no cycle. */
#pragma once

#include "base/memory.h"
#include "runtime/job.h"

/* Whether one task already runs before another is known within this distance. */
#define GGE_ORDER_WINDOW 64

typedef struct
{
  uint32_t from;
  uint32_t to;
} GgeEdge;

/* All zeros but for @error is an order without tasks. */
typedef struct
{
  GgeError *error;
  bool failed; /* an edge could not be stored */
  uint32_t n_tasks;
  uint32_t barrier;                     /* tasks before this one end before any later one starts */
  uint64_t ancestors[GGE_ORDER_WINDOW]; /* a ring; bit i stands for the task i + 1 before */
  GgeEdge *edges;
  size_t n_edges;
  size_t capacity;
} GgeOrder;

void gge_order_clear (GgeOrder *order);
void gge_order_add_task (GgeOrder *order, bool after_all);

/* Whether @task is the newest, or known to end before that starts. */
bool gge_order_follows (const GgeOrder *order, uint32_t task);
void gge_order_wait (GgeOrder *order, uint32_t task);

/* Fills in the successors and predecessors of @tasks. */
bool gge_order_apply (const GgeOrder *order, GgeTask *tasks, GgeRegion *region);
