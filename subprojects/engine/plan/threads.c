/* Finds how many threads a run is worth.
 *
 * More threads shorten each step, but all of them have to learn that it has ended, and that takes
 * longer the more they are. With n threads, a run takes about
 *
 *   work / n + steps on the longest path * n * HANDOVER_NS
 *
 * which is least where n is the root of work / (steps * HANDOVER_NS). */
#include "plan/plan-private.h"

#include <math.h>

/* Fitted to decoding on a Xeon, where a model of 135M parameters is fastest on 8 threads and one of
 * 1B still gains from 16. */
#define HANDOVER_NS 400.0

/* No plan has been seen to lose by up to this many, and estimates are rough. */
#define MIN_THREADS 8

/* A shorter step is one tile, which follows the one before on the same thread. */
#define MIN_SHARED_NS 2000.0

bool
gge_pass_threads (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;
  uint32_t *depths, longest = 0;
  double work_ns = 0;

  plan->summary.n_useful_threads = GGE_MAX_THREADS;
  if (GGE_MAX (planner->job.n_threads, gge_get_default_n_threads ()) <= MIN_THREADS)
    return true;

  /* The pass's table has the most shared steps on a path to each value. */
  depths = gge_planner_new_table (planner, sizeof *depths);
  if (!depths)
    return false;

  GGE_FOREACH_VALUE (value, plan)
    {
      uint32_t *depth = &depths[value->id];
      double cost_ns = 0;

      if (!gge_value_is_step (value))
        continue;
      /* What an app's own operator costs is anybody's guess. */
      if (value->step.op->get_name)
        return true;

      for (int i = 0; i < value->n_operands; i++)
        *depth = GGE_MAX (*depth, depths[gge_value_input (value, i)->source->id]);
      if (!value->runs_on_device && gge_value_get_size (value) > 0)
        cost_ns = gge_step_get_cost (&value->step);
      if (cost_ns >= MIN_SHARED_NS)
        {
          work_ns += cost_ns;
          (*depth)++;
        }
      longest = GGE_MAX (longest, *depth);
      if (!gge_planner_tick (planner))
        return false;
    }

  /* Tiny steps alone tell nothing: there may be thousands side by side. */
  if (longest > 0)
    plan->summary.n_useful_threads =
        (int) GGE_CLAMP (sqrt (work_ns / (longest * HANDOVER_NS)), MIN_THREADS, GGE_MAX_THREADS);
  return true;
}
