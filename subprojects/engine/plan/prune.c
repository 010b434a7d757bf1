/* Dead values: counts the users of each value, and drops those that have none. */
#include "plan/plan-private.h"

bool
gge_pass_prune (GgePlanner *planner)
{
  GGE_FOREACH_VALUE (value, planner->plan)
    value->n_users = 0;

  GGE_FOREACH_VALUE_REVERSED (value, planner->plan)
    {
      if (value->n_users == 0 && value->kind != GGE_VALUE_OUTPUT &&
          value->kind != GGE_VALUE_OBSERVATION)
        {
          gge_value_clear (value);
          gge_value_unlink (value);
          continue;
        }

      for (int i = 0; i < value->n_operands; i++)
        gge_value_input (value, i)->source->n_users++;
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}
