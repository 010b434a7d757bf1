/* Checks the writes to state, and gives a reader that comes after a write a copy of the version
 * that it asked for. After this pass, running in order is right, and the schedule keeps it so.
 *
 * Here version->note is its latest write, and write->link the write before to the same version. */
#include "plan/plan-private.h"

#include <stdlib.h>

/* Comparing guards can take a while. After an abort the answer is void, and the pass fails. */
static bool
is_overwritten (GgePlanner *planner, const GgeValue *version, GgeGuard guard)
{
  for (const GgeValue *write = version->note; write && gge_job_poll (&planner->job);
       write = write->link)
    if (!gge_guards_exclude (&planner->plan->guards, write->guard, guard))
      return true;
  return false;
}

static bool
add_write (GgePlanner *planner, GgeValue *write)
{
  GgeValue *version = gge_value_input (write, 0);

  if (is_overwritten (planner, version, write->guard))
    {
      char *name = gge_node_dup_name (write->home->node);

      gge_error_set (planner->error, GGE_ERROR_STATE,
                     "Two writes to one version of state “%s” %s. Write to the version that the "
                     "first write returned, or put the writes in different branches of a select",
                     name ? name : "unnamed", GGE_SHAPE_TEXT (&write->node->shape));
      free (name);
      return false;
    }

  write->link = version->note;
  version->note = write;
  return true;
}

static bool
protect_read (GgePlanner *planner, GgeValue *reader, int index)
{
  GgeValue *input = gge_value_input (reader, index);
  GgeValue *version = input->source;
  GgeValue *copy = version->next;

  if (version->home->kind != GGE_VALUE_STATE || !is_overwritten (planner, version, reader->guard))
    return true;

  /* The copy for the last such reader may serve again. */
  if (!copy->added || copy->kind != GGE_VALUE_COMPUTED || gge_value_input (copy, 0) != input ||
      copy->step.out.type != input->step.out.type || !gge_guard_covers (copy->guard, reader->guard))
    copy = gge_value_copy (planner, version->next, input, reader->guard);
  if (!copy)
    return false;

  reader->step.inputs[index] = &copy->step;
  return true;
}

bool
gge_pass_state (GgePlanner *planner)
{
  if (planner->plan->graph->n_states == 0)
    return true;

  gge_planner_clear_notes (planner);
  GGE_FOREACH_VALUE (value, planner->plan)
    {
      bool writes = value->step.op->flags & GGE_OP_WRITES_STATE;

      /* The write comes first, since it may be copying from the version that it ends. */
      if (writes && !add_write (planner, value))
        return false;
      for (int i = writes ? 1 : 0; i < value->n_operands; i++)
        if (!protect_read (planner, value, i))
          return false;
      if (!gge_planner_tick (planner))
        return false;
    }
  return gge_job_poll (&planner->job);
}
