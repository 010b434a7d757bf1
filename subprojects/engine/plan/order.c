#include "plan/order.h"

#include <stdlib.h>

void
gge_order_clear (GgeOrder *order)
{
  free (order->edges);
}

void
gge_order_add_task (GgeOrder *order, bool after_all)
{
  if (after_all)
    order->barrier = order->n_tasks;
  order->ancestors[order->n_tasks++ % GGE_ORDER_WINDOW] = 0;
}

bool
gge_order_follows (const GgeOrder *order, uint32_t task)
{
  uint32_t newest = order->n_tasks - 1;
  uint32_t distance = newest - task;

  return distance == 0 || task < order->barrier ||
         (distance < GGE_ORDER_WINDOW &&
          (order->ancestors[newest % GGE_ORDER_WINDOW] >> (distance - 1) & 1));
}

void
gge_order_wait (GgeOrder *order, uint32_t task)
{
  uint32_t newest = order->n_tasks - 1;
  uint32_t distance = newest - task;

  if (gge_order_follows (order, task))
    return;

  if (!gge_reserve (&order->edges, &order->capacity, order->n_edges + 1, sizeof (GgeEdge),
                    order->error))
    {
      order->failed = true;
      return;
    }

  order->edges[order->n_edges++] = (GgeEdge){ task, newest };
  if (distance < GGE_ORDER_WINDOW)
    order->ancestors[newest % GGE_ORDER_WINDOW] |=
        (order->ancestors[task % GGE_ORDER_WINDOW] << 1 | 1) << (distance - 1);
}

bool
gge_order_apply (const GgeOrder *order, GgeTask *tasks, GgeRegion *region)
{
  uint32_t *successors = gge_region_alloc (region, order->n_edges, sizeof (uint32_t), order->error);

  if (!successors || order->failed)
    return false;

  for (size_t i = 0; i < order->n_edges; i++)
    {
      tasks[order->edges[i].from].n_successors++;
      tasks[order->edges[i].to].n_predecessors++;
    }

  for (uint32_t i = 0; i < order->n_tasks; i++)
    {
      tasks[i].successors = successors;
      successors += tasks[i].n_successors;
      tasks[i].n_successors = 0;
    }

  for (size_t i = 0; i < order->n_edges; i++)
    {
      GgeTask *task = &tasks[order->edges[i].from];

      task->successors[task->n_successors++] = order->edges[i].to;
    }
  return true;
}
