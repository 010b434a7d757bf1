/* Adds the packings that back ends asked for, and runs those of constants. */
#include "base/available.h"
#include "base/i18n.h"
#include "plan/plan-private.h"

#include <string.h>

/* The pass's table has, for each value, a list of its packings. */
typedef struct Packing
{
  struct Packing *next;
  GgeValue *value;
} Packing;

GgeValue *
gge_value_add_packing (GgePlanner *planner, GgeValue *user, const GgePackRequest *request)
{
  GgeValue *input = gge_value_input (user, request->input);
  GgeValue *pack = gge_value_derive (planner, user, request->packing, input, user->guard);

  if (!pack)
    return NULL;

  input->source->n_users++;
  gge_value_set_input (user, request->input, pack);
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
      if (!gge_value_load_inputs (planner, pack))
        return false;
      pack->owned = gge_value_run_eagerly (pack, &planner->job, &planner->scratch);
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
find_packing (const Packing *list, const GgeValue *user, const GgePackRequest *request)
{
  const GgeValue *input = gge_value_input (user, request->input);

  for (; list; list = list->next)
    {
      GgeValue *pack = list->value;

      if (pack->step.op == request->packing &&
          memcmp (pack->step.params, request->params, request->packing->params_size) == 0 &&
          (input->step.constant || gge_guard_covers (pack->guard, user->guard)))
        return pack;
    }
  return NULL;
}

static bool
grant_request (GgePlanner *planner,
               Packing **packings,
               GgeValue *user,
               const GgePackRequest *request)
{
  GgeValue *input = gge_value_input (user, request->input);
  GgeValue *pack = find_packing (packings[input->id], user, request);
  Packing *entry;

  if (pack)
    {
      gge_value_set_input (user, request->input, pack);
      return true;
    }

  entry = gge_region_alloc (&planner->region, 1, sizeof *entry, planner->error);
  pack = entry ? gge_value_add_packing (planner, user, request) : NULL;
  if (!pack)
    return false;

  pack->backend = user->backend;
  *entry = (Packing){ packings[input->id], pack };
  packings[input->id] = entry;
  if (input->step.constant)
    planner->job.total_weight += pack->step.packed_size;
  return true;
}

static bool
packs_constant (const GgeValue *value)
{
  return value->is_packing && value->kind == GGE_VALUE_COMPUTED && value->step.inputs[0]->constant;
}

/* Weights that cannot fit are refused before the first is read. */
static bool
check_memory (GgePlanner *planner)
{
  size_t size = 0;

  GGE_FOREACH_VALUE (value, planner->plan)
    if (packs_constant (value) && !gge_value_input (value, 0)->source->owned)
      {
        GgePacked *shared = gge_packed_find (&value->step);

        size += shared ? 0 : value->step.packed_size;
        gge_packed_unref (shared);
      }
  return gge_memory_check (size, N_ ("the weights"), planner->error);
}

bool
gge_pass_pack (GgePlanner *planner)
{
  Packing **packings = gge_planner_new_table (planner, sizeof (Packing *));

  if (!packings)
    return false;

  planner->job.weight_done = 0;
  if (planner->plan->device && !gge_plan_weigh_uploads (planner))
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    for (const GgePackRequest *request = value->step.pack_requests; request;
         request = request->next)
      if (!grant_request (planner, packings, value, request) || !gge_planner_tick (planner))
        return false;

  if (planner->job.total_weight == 0)
    return true;
  if (!check_memory (planner))
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    if (packs_constant (value) && !gge_value_pack_now (planner, value))
      return false;
  return true;
}
