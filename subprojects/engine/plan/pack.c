/* Adds the packings that back ends asked for, and runs those of constants.
 * Here value->link starts the list of a value's packings, which goes on through their notes. */
#include "plan/plan-private.h"

#include <string.h>

static void
use_packing (GgeValue *user, int index, GgeValue *pack)
{
  gge_value_input (user, index)->source->n_users--;
  user->step.inputs[index] = &pack->step;
  pack->n_users++;
}

GgeValue *
gge_value_add_packing (GgePlanner *planner, GgeValue *user, const GgePackRequest *request)
{
  GgeValue *input = gge_value_input (user, request->input);
  GgeValue *pack = gge_value_derive (planner, user, request->packing, input, user->guard);

  if (!pack)
    return NULL;

  input->source->n_users++;
  use_packing (user, request->input, pack);
  pack->step.out = input->step.out;
  pack->step.params = request->params;
  if (!request->packing->prepare (&pack->step, planner->error))
    return NULL;

  pack->is_packing = true;
  pack->cost_ns = (float) gge_step_get_cost (&pack->step);
  return pack;
}

bool
gge_value_pack_now (GgePlanner *planner, GgeValue *pack)
{
  /* No other plan has our folded constants, and the cache would keep them alive. */
  bool shareable = !gge_value_input (pack, 0)->source->owned;

  pack->packed = shareable ? gge_packed_find (&pack->step) : NULL;
  if (pack->packed)
    planner->job.weight_done += pack->step.packed_size;
  else
    {
      pack->owned = gge_value_run_alone (pack, &planner->job, &planner->scratch, true);
      if (!pack->owned)
        return false;

      if (shareable)
        {
          pack->packed = gge_packed_publish (&pack->step, pack->owned, planner->error);
          gge_buffer_unref (pack->owned);
          pack->owned = NULL;
          if (!pack->packed)
            return false;
        }
    }

  gge_value_become_constant (pack, shareable ? gge_packed_get_data (pack->packed) : pack->owned);
  return true;
}

static GgeValue *
find_packing (const GgeValue *user, const GgePackRequest *request)
{
  const GgeValue *input = gge_value_input (user, request->input);

  for (GgeValue *pack = input->link; pack; pack = pack->note)
    if (pack->step.op == request->packing &&
        memcmp (pack->step.params, request->params, request->packing->params_size) == 0 &&
        (input->step.constant || gge_guard_covers (pack->guard, user->guard)))
      return pack;
  return NULL;
}

static bool
grant_request (GgePlanner *planner, GgeValue *user, const GgePackRequest *request)
{
  GgeValue *input = gge_value_input (user, request->input);
  GgeValue *pack = find_packing (user, request);

  if (pack)
    {
      use_packing (user, request->input, pack);
      return true;
    }

  pack = gge_value_add_packing (planner, user, request);
  if (!pack)
    return false;

  pack->backend = user->backend;
  pack->note = input->link;
  input->link = pack;
  if (input->step.constant)
    planner->job.total_weight += pack->step.packed_size;
  return true;
}

bool
gge_pass_pack (GgePlanner *planner)
{
  gge_planner_clear_notes (planner);
  planner->job.weight_done = 0;

  GGE_FOREACH_VALUE (value, planner->plan)
    for (const GgePackRequest *request = value->step.pack_requests; request;
         request = request->next)
      if (!grant_request (planner, value, request) || !gge_planner_tick (planner))
        return false;

  if (planner->job.total_weight == 0)
    return true;

  GGE_FOREACH_VALUE (value, planner->plan)
    if (value->is_packing && value->kind == GGE_VALUE_COMPUTED && value->step.inputs[0]->constant &&
        !gge_value_pack_now (planner, value))
      return false;
  return true;
}
