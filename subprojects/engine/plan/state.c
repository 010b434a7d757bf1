/* Checks the writes to state, and gives a reader that comes after a write a copy of the version
 * that it asked for. After this pass, running in order is right, and the schedule keeps it so. */
#include "plan/plan-private.h"

#include "base/i18n.h"

#include <stdlib.h>

/* The pass's table. It lists the writes to each version, the latest first. */
typedef struct
{
  const GgeValue *latest;   /* of a version */
  const GgeValue *previous; /* of a write: the one before it to the same version */
} Writes;

/* Comparing guards can take a while. After an abort the answer is void, and the pass fails. */
static bool
is_overwritten (GgePlanner *planner, const Writes *writes, const GgeValue *version, GgeGuard guard)
{
  for (const GgeValue *write = writes[version->id].latest; write && gge_job_poll (&planner->job);
       write = writes[write->id].previous)
    if (!gge_guards_exclude (&planner->plan->guards, write->guard, guard))
      return true;
  return false;
}

static bool
add_write (GgePlanner *planner, Writes *writes, GgeValue *write)
{
  GgeValue *version = gge_value_input (write, 0);

  if (is_overwritten (planner, writes, version, write->guard))
    {
      char *name = gge_node_dup_name (write->storage->node);

      gge_error_set (
          planner->error, GGE_ERROR_STATE,
          _ ("Two writes to one version of state “%s” %s. Write to the version that the "
             "first write returned, or put the writes in different branches of a select"),
          name ? name : _ ("unnamed"), GGE_SHAPE_TEXT (&write->node->shape));
      free (name);
      return false;
    }

  writes[write->id].previous = writes[version->id].latest;
  writes[version->id].latest = write;
  return true;
}

static bool
protect_read (GgePlanner *planner, const Writes *writes, GgeValue *reader, int index)
{
  GgeValue *input = gge_value_input (reader, index);
  GgeValue *version = input->source;
  GgeValue *copy = version->next;

  if (version->storage->kind != GGE_VALUE_STATE ||
      !is_overwritten (planner, writes, version, reader->guard))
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
  Writes *writes;

  if (planner->plan->graph->n_states == 0)
    return true;

  writes = gge_planner_new_table (planner, sizeof *writes);
  if (!writes)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      bool is_write = value->step.op->flags & GGE_OP_WRITES_STATE;

      /* The write comes first, since it may be copying from the version that it ends. */
      if (is_write && !add_write (planner, writes, value))
        return false;
      for (int i = is_write ? 1 : 0; i < value->n_operands; i++)
        if (!protect_read (planner, writes, value, i))
          return false;
      if (!gge_planner_tick (planner))
        return false;
    }
  return gge_job_poll (&planner->job);
}
