/* Reorders the steps so that host and device take as few turns as they can. Even turns are the
 * host's, and each step gets the first one in which it can run. */
#include "plan/plan-private.h"

/* The pass's table has each value's turn; for state, that of the last step which used it. */

static uint32_t
find_turn (const uint32_t *turns, const GgeValue *value, uint32_t earliest)
{
  uint32_t turn = earliest;

  for (int i = 0; i < value->n_operands; i++)
    {
      const GgeValue *source = gge_value_input (value, i)->source;

      turn = GGE_MAX (turn, turns[source->id]);
      if (source->storage->kind == GGE_VALUE_STATE)
        turn = GGE_MAX (turn, turns[source->storage->id]);
    }
  return turn + (turn % 2 != value->runs_on_device);
}

static void
note_turn (uint32_t *turns, const GgeValue *value, uint32_t turn)
{
  turns[value->id] = turn;
  for (int i = 0; i < value->n_operands; i++)
    {
      const GgeValue *storage = gge_value_input (value, i)->source->storage;

      if (storage->kind == GGE_VALUE_STATE)
        turns[storage->id] = turn;
    }
}

/* Keeps the order within each turn. */
static bool
sort (GgePlanner *planner, const uint32_t *turns, uint32_t n_turns)
{
  GgeValue *ring = &planner->plan->order;
  GgeValue **lists =
      gge_region_alloc (&planner->region, n_turns, sizeof (GgeValue *), planner->error);

  if (!lists)
    return false;

  GGE_FOREACH_VALUE_REVERSED (value, planner->plan)
    {
      GgeValue **list = &lists[gge_value_is_step (value) ? turns[value->id] : 0];

      value->next = *list;
      *list = value;
    }

  ring->next = ring->previous = ring;
  for (uint32_t turn = 0; turn < n_turns; turn++)
    for (GgeValue *value = lists[turn], *next; value; value = next)
      {
        next = value->next;
        gge_value_link (value, ring);
      }
  return true;
}

bool
gge_pass_group (GgePlanner *planner)
{
  uint32_t earliest = 0, latest = 0;
  uint32_t *turns;

  if (!planner->plan->device)
    return true;

  turns = gge_planner_new_table (planner, sizeof *turns);
  if (!turns)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      /* An observer sees the nodes in order, and may stop the run before those that follow. */
      bool observes = value->kind == GGE_VALUE_OBSERVATION;
      uint32_t turn;

      if (!gge_value_is_step (value))
        continue;

      turn = find_turn (turns, value, observes ? latest : earliest);
      note_turn (turns, value, turn);
      latest = GGE_MAX (latest, turn);
      if (observes)
        earliest = turn;
      if (!gge_planner_tick (planner))
        return false;
    }
  return sort (planner, turns, latest + 1);
}
