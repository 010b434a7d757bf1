/* Finds out where a plan needs each state, and brings it there before each run. */
#include "backends/residence.h"
#include "base/i18n.h"
#include "ops/registry.h"
#include "plan/plan-private.h"

struct GgeStateUse
{
  GgeStateUse *next;
  GgeValue *state; /* which owns the copy on the device, if that is used */
  bool on_host;
  bool on_device;
  bool is_written;
};

/* A write on the device. */
struct GgeStateWrite
{
  GgeStateWrite *next;
  const GgeValue *value;
  const GgeView *position; /* NULL if the host does not know it when a run starts */
};

static GgeBuffer *
get_buffer (const GgeStateUse *use)
{
  return use->state->node->buffer;
}

/* Undoes the transfer pass: an upload may stand between the write and an input. */
static const GgeView *
find_position (GgePlanner *planner, const GgeValue *write, bool *failed)
{
  GgeValue *position, *bytes;

  if (write->step.op != &gge_op_write && write->step.op != &gge_op_write_ring)
    return NULL;

  position = gge_value_input (write, 2);
  if (position->step.constant && position->step.out.data)
    {
      position->source->n_users++;
      return &position->step.out;
    }
  if (position->source->step.op != &gge_op_upload)
    return NULL;

  bytes = gge_value_input (position->source, 0);
  if (bytes->source->kind != GGE_VALUE_INPUT)
    return NULL;

  position =
      gge_value_new_view (planner, position, bytes->source, bytes->offset + position->offset);
  *failed = !position;
  return position ? &position->step.out : NULL;
}

static bool
add_write (GgePlanner *planner, const GgeValue *value)
{
  GgePlan *plan = planner->plan;
  GgeStateWrite *write = gge_region_alloc (&plan->region, 1, sizeof *write, planner->error);
  bool failed = false;

  if (!write)
    return false;

  *write = (GgeStateWrite){ plan->state_writes, value, find_position (planner, value, &failed) };
  plan->state_writes = write;
  return !failed;
}

static GgeStateUse *
add_use (GgePlanner *planner, GgeValue *state)
{
  GgePlan *plan = planner->plan;
  GgeStateUse *use = gge_region_alloc (&plan->region, 1, sizeof *use, planner->error);

  if (!use || !gge_residence_attach (state->node->buffer, planner->error))
    return NULL;

  *use = (GgeStateUse){ .next = plan->state_uses, .state = state };
  plan->state_uses = use;
  return use;
}

static bool
note_step (GgePlanner *planner, GgeStateUse **uses, const GgeValue *value)
{
  for (int i = 0; i < value->n_operands; i++)
    {
      const GgeValue *input = gge_value_input (value, i);
      GgeValue *state = input->source->storage;

      if (state->kind != GGE_VALUE_STATE || gge_value_get_size (input) == 0)
        continue;
      if (!uses[state->id] && !(uses[state->id] = add_use (planner, state)))
        return false;

      uses[state->id]->on_host |= !value->runs_on_device;
      uses[state->id]->on_device |= value->runs_on_device;
      uses[state->id]->is_written |= value->storage == state;
    }

  return !value->runs_on_device || value->storage->kind != GGE_VALUE_STATE ||
         add_write (planner, value);
}

bool
gge_pass_reside (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;
  GgeStateUse **uses;

  if (plan->graph->n_states == 0)
    return true;

  uses = gge_planner_new_table (planner, sizeof (GgeStateUse *));
  if (!uses)
    return false;

  GGE_FOREACH_VALUE (value, plan)
    if ((gge_value_get_size (value) > 0 && !note_step (planner, uses, value)) ||
        !gge_planner_tick (planner))
      return false;

  for (const GgeStateUse *use = plan->state_uses; use; use = use->next)
    {
      if (!use->on_device)
        continue;

      use->state->owned = gge_residence_dup_copy (get_buffer (use), use->state->step.out.type,
                                                  plan->device, planner->error);
      if (!use->state->owned)
        return gge_plan_blame_device (plan, planner->error);
      if (!gge_job_poll (&planner->job))
        return false;
    }
  return true;
}

/* Fills the pages that a write will touch. A wrong position is for the device to report. */
static bool
fill_pages (const GgeStateWrite *write, GgeError *error)
{
  const GgeStep *step = &write->value->step;
  GgeBuffer *copy = write->value->storage->owned;
  int64_t position, length, n_rows;
  size_t row_size, slab_size;
  int axis;

  if (!write->position)
    return gge_device_buffer_fill (copy, 0, copy->size, error);

  axis = *(const int *) step->params;
  position = gge_view_get_index (write->position);
  length = gge_step_input (step, 1)->shape.dims[axis];
  n_rows = step->out.shape.dims[axis];
  slab_size = copy->size / (size_t) gge_shape_product (&step->out.shape, 0, axis);
  row_size = slab_size / (size_t) n_rows;

  if (position < 0 || (step->op == &gge_op_write && position > n_rows - length))
    return true;
  if (slab_size <= GGE_STATE_PAGE_SIZE)
    return gge_device_buffer_fill (copy, 0, copy->size, error);

  position %= n_rows;
  for (size_t slab = 0; slab < copy->size; slab += slab_size)
    {
      size_t n_before_end = (size_t) GGE_MIN (length, n_rows - position);

      if (!gge_device_buffer_fill (copy, slab + (size_t) position * row_size,
                                   n_before_end * row_size, error) ||
          !gge_device_buffer_fill (copy, slab, ((size_t) length - n_before_end) * row_size, error))
        return false;
    }
  return true;
}

static bool
bring (GgePlan *plan, const GgeStateUse *use, GgeJob *job)
{
  GgeBuffer *state = get_buffer (use), *copy = use->state->owned;
  bool must_send = use->on_device && !gge_residence_is_in (state, copy);

  if ((use->on_host || must_send) && !gge_residence_fetch (state, job))
    return false;
  return !must_send || gge_residence_send (state, copy, job) ||
         gge_plan_blame_device (plan, job->error);
}

bool
gge_plan_bring_state (GgePlan *plan, GgeJob *job)
{
  for (const GgeStateUse *use = plan->state_uses; use; use = use->next)
    if (!bring (plan, use, job))
      return false;

  for (const GgeStateWrite *write = plan->state_writes; write; write = write->next)
    if (gge_guard_holds (&plan->guards, write->value->guard) && !fill_pages (write, job->error))
      return gge_plan_blame_device (plan, job->error);

  for (const GgeStateUse *use = plan->state_uses; use; use = use->next)
    if (use->is_written)
      gge_residence_begin_write (get_buffer (use), use->state->owned);
  return true;
}

void
gge_plan_reset_lost_state (GgePlan *plan, GgeError *error)
{
  GgeError cause = *error;
  bool any = false;

  for (const GgeStateUse *use = plan->state_uses; use; use = use->next)
    any |= gge_residence_reset_if_lost (get_buffer (use));
  if (any)
    gge_error_set (error, GGE_ERROR_LOST, _ ("%.600s. The state that it held is zeros now"),
                   cause.message);
}

void
gge_plan_trim_state (GgePlan *plan)
{
  for (const GgeStateUse *use = plan->state_uses; use; use = use->next)
    gge_residence_trim (get_buffer (use));
}
