/* Drops the copy into an output or into a select's result, where the value can be computed
 * there in the first place. */
#include "plan/plan-private.h"

static bool
can_elide (const GgeValue *copy)
{
  const GgeValue *input = gge_value_input (copy, 0);
  const GgeValue *source = input->source;

  return source->kind == GGE_VALUE_COMPUTED && source->storage == source &&
         source->lies_on_device == copy->storage->lies_on_device && source->guard == copy->guard &&
         input->offset == 0 && gge_view_is_dense (&input->step.out) &&
         gge_value_get_size (source) == gge_value_get_size (copy);
}

bool
gge_pass_elide (GgePlanner *planner)
{
  /* Backwards, so that a select has found its storage before its branches look for theirs. */
  GGE_FOREACH_VALUE_REVERSED (value, planner->plan)
    {
      GgeValue *source;

      if (value->kind != GGE_VALUE_OUTPUT && value->kind != GGE_VALUE_BRANCH)
        continue;

      value->storage = value->storage->storage;
      if (!can_elide (value))
        continue;

      source = gge_value_input (value, 0)->source;
      source->storage = value->storage;
      if (value->kind == GGE_VALUE_BRANCH)
        {
          value->source = source;
          gge_value_move_to_views (planner->plan, value);
        }
      else
        {
          source->n_users--;
          gge_value_unlink (value);
        }
    }
  return true;
}
