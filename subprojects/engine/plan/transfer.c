/* Adds a transfer wherever a step reads what lies on the other side. A transfer moves a range of
 * bytes, and the reader gets the view that it had, of the copy. */
#include "ops/registry.h"
#include "plan/plan-private.h"

/* Below this, a transfer takes no longer for its size. */
#define SMALL_SIZE ((size_t) 64 << 10)

/* The pass's table has the latest transfer of each source. */

static bool
needs_transfer (const GgeValue *user, const GgeValue *input)
{
  const GgeValue *storage = input->source->storage;

  if (user->step.op == &gge_op_select || gge_value_get_size (user) == 0 ||
      gge_value_get_size (input) == 0)
    return false;
  if (!user->runs_on_device)
    return storage->lies_on_device;

  /* Constants, and state that is only read, are on both sides before a run starts. */
  return !storage->lies_on_device && storage->kind != GGE_VALUE_CONSTANT &&
         storage->kind != GGE_VALUE_STATE;
}

static const char *
explain (GgePlanner *planner, const GgeValue *user, const GgeValue *source)
{
  const GgeValue *on_cpu = user->runs_on_device ? source : user;

  if (on_cpu->kind == GGE_VALUE_INPUT)
    return "it is an input";
  if (on_cpu->kind == GGE_VALUE_OUTPUT)
    return "it is an output";
  if (on_cpu->kind == GGE_VALUE_OBSERVATION)
    return "it is observed";
  return gge_region_printf (&planner->plan->region, planner->error, "%.100s runs on the CPU: %s",
                            gge_step_get_op_name (&on_cpu->step), on_cpu->placement);
}

/* Counted from the start of the source. */
static GgeExtent
get_extent (const GgeValue *input)
{
  GgeExtent extent = gge_view_get_extent (&input->step.out);

  extent.start += input->offset;
  return extent;
}

static bool
serves (const GgeValue *transfer, const GgeValue *user, GgeExtent extent)
{
  int64_t start = gge_value_input (transfer, 0)->offset;

  return gge_guard_covers (transfer->guard, user->guard) && start <= extent.start &&
         extent.start + (int64_t) extent.size <= start + (int64_t) gge_value_get_size (transfer);
}

static GgeValue *
add_transfer (GgePlanner *planner, GgeValue *user, GgeValue *input, const char *reason)
{
  GgeExtent extent = get_extent (input);
  size_t whole = gge_value_get_size (input->source);
  GgeValue *bytes, *transfer;

  /* Other readers may want the rest. */
  if (input->source->n_users > 1 && (whole <= SMALL_SIZE || whole <= 2 * extent.size))
    extent = (GgeExtent){ 0, whole };

  bytes = gge_value_new_view (planner, input, input->source, extent.start);
  if (!bytes)
    return NULL;
  bytes->step.out = (GgeView){ NULL, GGE_TYPE_U8, { 1, { (int64_t) extent.size } }, { 1 } };

  transfer = gge_value_derive (
      planner, user, user->runs_on_device ? &gge_op_upload : &gge_op_download, bytes, user->guard);
  if (!transfer)
    return NULL;

  input->source->n_users++;
  transfer->step.out = bytes->step.out;
  transfer->runs_on_device = true;
  transfer->lies_on_device = user->runs_on_device;
  transfer->placement = reason;
  return transfer;
}

/* A view with large gaps is first made dense where it lies, if that can be done there. */
static bool
close_gaps (GgePlanner *planner, GgeValue *user, int index)
{
  GgeDevice *device = planner->plan->device;
  GgeValue *input = gge_value_input (user, index);
  GgeValue *copy;

  if (gge_type_is_quantized (input->step.out.type) ||
      get_extent (input).size <= 2 * gge_value_get_size (input) + SMALL_SIZE)
    return true;

  copy = gge_value_copy (planner, user, input, user->guard);
  if (!copy)
    return false;

  copy->runs_on_device = copy->lies_on_device = !user->runs_on_device;
  if (copy->runs_on_device && device->klass->decline (device, &copy->step))
    {
      gge_value_unlink (copy);
      return true;
    }

  input->source->n_users++;
  gge_value_set_input (user, index, copy);
  return true;
}

static bool
transfer_input (GgePlanner *planner, GgeValue **transfers, GgeValue *user, int index)
{
  GgeValue *input = gge_value_input (user, index);
  GgeValue *source = input->source;
  GgeValue *transfer = transfers[source->id], *view;

  if (!transfer || !serves (transfer, user, get_extent (input)))
    {
      const char *reason = explain (planner, user, source);

      if (!reason || !close_gaps (planner, user, index))
        return false;

      input = gge_value_input (user, index);
      transfer = add_transfer (planner, user, input, reason);
      if (!transfer)
        return false;
      if (input->source == source)
        transfers[source->id] = transfer;
    }

  view = gge_value_new_view (planner, input, transfer,
                             input->offset - gge_value_input (transfer, 0)->offset);
  if (view)
    gge_value_set_input (user, index, view);
  return view != NULL;
}

bool
gge_pass_transfer (GgePlanner *planner)
{
  GgeValue **transfers;

  if (!planner->plan->device)
    return true;

  transfers = gge_planner_new_table (planner, sizeof (GgeValue *));
  if (!transfers)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      for (int i = 0; i < value->n_operands; i++)
        if (needs_transfer (value, gge_value_input (value, i)) &&
            !transfer_input (planner, transfers, value, i))
          return false;
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}
