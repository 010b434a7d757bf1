/* Allocates a plan's memory on the device, and has each of its tasks there recorded. */
#include "ops/registry.h"
#include "plan/plan-private.h"

static GgePlace
locate (const GgePlan *plan, const GgeValue *value)
{
  const GgeValue *storage = value->source->storage;
  uint64_t offset = (uint64_t) value->offset;

  if (gge_value_get_size (value) == 0)
    return (GgePlace){ 0 };
  if (storage->kind == GGE_VALUE_CONSTANT)
    return gge_device_buffer_at (storage->step.constant, offset);
  if (storage->kind == GGE_VALUE_STATE)
    return gge_device_buffer_at (storage->owned, offset);
  return gge_device_buffer_at (plan->device_arena, storage->arena_offset + offset);
}

static bool
describe (GgePlanner *planner, const GgeValue *value, GgeDeviceStep *step)
{
  GgePlan *plan = planner->plan;
  GgePlace *operands = gge_region_alloc (&plan->region, (size_t) value->n_operands,
                                         sizeof *operands, planner->error);

  if (!operands)
    return false;

  *step = (GgeDeviceStep){ &value->step, .operands = operands, .n_operands = value->n_operands };
  step->out = value->step.op == &gge_op_download
                  ? gge_device_buffer_at (plan->staging, value->shared_offset)
                  : locate (plan, value);
  for (int i = 0; i < value->n_operands; i++)
    operands[i] = value->step.op == &gge_op_upload
                      ? gge_device_buffer_at (plan->staging, value->shared_offset)
                      : locate (plan, gge_value_input (value, i));
  if (value->step.shared_size > 0)
    step->shared = gge_device_buffer_at (plan->device_arena, value->shared_offset);
  return true;
}

bool
gge_device_task_record (GgePlan *plan, GgeDeviceTask *task, GgeJob *job)
{
  if (task->recording || task->n_steps == 0)
    return true;

  if (gge_device_enter (plan->device, job->error))
    {
      task->recording = plan->device->klass->record (plan->device, task->steps, task->n_steps, job);
      gge_device_leave (plan->device);
    }
  return task->recording || gge_plan_blame_device (plan, job->error);
}

static bool
record_task (GgePlanner *planner, GgeTaskWork *work)
{
  GgePlan *plan = planner->plan;
  GgeDeviceTask *task = gge_region_alloc (&plan->region, 1, sizeof *task, planner->error);
  GgeDeviceStep *steps =
      task ? gge_region_alloc (&plan->region, work->n_units, sizeof *steps, planner->error) : NULL;

  if (!steps)
    return false;

  work->device_task = task;
  task->steps = steps;
  for (uint32_t i = 0; i < work->n_units; i++)
    {
      const GgeValue *value = plan->units[work->first_unit + i].value;

      /* Its branches have done a select's work. */
      if ((value->step.op != &gge_op_select &&
           !describe (planner, value, &steps[task->n_steps++])) ||
          !gge_planner_tick (planner))
        return false;
    }

  if (!gge_device_task_record (plan, task, &planner->job))
    return false;
  if (task->recording)
    {
      plan->summary.n_dispatches += task->recording->n_dispatches;
      plan->summary.n_submissions += task->recording->n_pieces;
    }
  return gge_job_poll (&planner->job);
}

/* Tasks on the device run one after another, so all use the same staging memory. */
static size_t
place_transfers (GgePlan *plan)
{
  size_t size = 0, offset = 0;

  for (size_t i = 0; i < plan->summary.n_steps; i++)
    {
      GgeValue *value = plan->steps[i];

      if (i > 0 && value->task != plan->steps[i - 1]->task)
        offset = 0;
      if (!gge_value_is_transfer (value))
        continue;

      value->shared_offset = offset;
      offset += gge_device_pad (gge_value_get_size (value));
      size = GGE_MAX (size, offset);
    }
  return size;
}

static bool
allocate (GgePlanner *planner, GgeBuffer **buffer, GgeMemoryUsage usage, size_t size)
{
  if (size == 0)
    return true;

  *buffer = gge_device_buffer_new (planner->plan->device, usage, GGE_TYPE_U8, size, planner->error);
  return *buffer || gge_plan_blame_device (planner->plan, planner->error);
}

bool
gge_pass_record (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;

  if (!plan->device)
    return true;

  if (!allocate (planner, &plan->device_arena, GGE_MEMORY_ARENA, plan->summary.device_arena_size) ||
      !allocate (planner, &plan->staging, GGE_MEMORY_STAGING, place_transfers (plan)))
    return false;
  if (plan->staging)
    plan->staging_data =
        plan->device->klass->map (plan->device, gge_device_buffer_at (plan->staging, 0).buffer);

  for (size_t i = 0; i < plan->summary.n_tasks; i++)
    if (plan->units[plan->work[i].first_unit].value->runs_on_device &&
        !record_task (planner, &plan->work[i]))
      return false;
  return true;
}

void
gge_plan_free_recordings (GgePlan *plan)
{
  for (size_t i = 0; plan->device && i < plan->summary.n_tasks; i++)
    {
      const GgeDeviceTask *task = plan->work[i].device_task;

      for (size_t j = 0; task && task->singles && j < task->n_steps; j++)
        gge_device_free_recording (plan->device, task->singles[j].recording);
      if (task)
        gge_device_free_recording (plan->device, task->recording);
    }
}
