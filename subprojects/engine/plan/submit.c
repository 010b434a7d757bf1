/* Runs a task on the device. The caller submits its pieces and sleeps until they end, while the
 * pool's threads are free for other runs. */
#include "plan/plan-private.h"

#include <string.h>

/* A device only guesses how long its pieces take. Once one has taken this long, a round trip is
 * cheap beside it, and a cancel should wait for no second one. */
#define LONG_PIECE_NS 4000000

static const GgeValue *
get_value (const GgeDeviceTask *task, size_t index)
{
  return (const GgeValue *) task->steps[index].step;
}

static bool
copy_bytes (char *to, const char *from, size_t size, GgeJob *job)
{
  for (size_t done = 0; done < size; done += GGE_MAX_COPY_SIZE)
    {
      if (!gge_job_poll (job))
        return false;
      memcpy (to + done, from + done, GGE_MIN (size - done, GGE_MAX_COPY_SIZE));
    }
  return true;
}

/* The host's half of those transfers that are @op. */
static bool
stage (const GgePlan *plan, const GgeDeviceTask *task, const GgeOp *op, GgeJob *job)
{
  for (size_t i = 0; i < task->n_steps; i++)
    {
      const GgeValue *value = get_value (task, i);
      char *staged;
      size_t size;

      if (value->step.op != op)
        continue;

      staged = plan->staging_data + value->shared_offset;
      size = gge_value_get_size (value);
      if (!(op == &gge_op_upload
                ? copy_bytes (staged, gge_step_input (&value->step, 0)->data, size, job)
                : copy_bytes (value->step.out.data, staged, size, job)))
        return false;
    }
  return true;
}

/* Also after an abort or an error, nothing is in flight once this returns. */
static bool
run_pieces (GgePlan *plan, GgeRecording *recording, uint64_t weight, GgeJob *job)
{
  GgeDevice *device = plan->device;
  size_t n_submitted = 0, n_awaited = 0, max_in_flight = GGE_MAX_IN_FLIGHT;
  GgeError later;

  while (n_awaited < recording->n_pieces)
    {
      bool may_submit =
          n_submitted < recording->n_pieces && n_submitted - n_awaited < max_in_flight;
      int64_t start = gge_now_ns ();

      if (!gge_device_check (device, job->error) || (may_submit && !gge_job_poll (job)))
        break;

      if (may_submit)
        {
          if (!device->klass->submit (device, recording, n_submitted, job->error))
            break;
          n_submitted++;
        }
      else if (!device->klass->wait (device, recording, n_awaited++, job->error) ||
               !gge_job_advance (job, weight / recording->n_pieces))
        break;
      else if (n_awaited == recording->n_pieces)
        return true;
      else if (gge_now_ns () - start > LONG_PIECE_NS)
        max_in_flight = 1;
    }

  gge_plan_blame_device (plan, job->error);
  while (n_awaited < n_submitted && !device->lost)
    if (!device->klass->wait (device, recording, n_awaited++, &later))
      gge_plan_blame_device (plan, &later);
  return false;
}

static bool
run_task (GgePlan *plan, const GgeDeviceTask *task, uint64_t weight, GgeJob *job)
{
  bool ok;

  if (!stage (plan, task, &gge_op_upload, job))
    return false;
  if (!gge_device_enter (plan->device, job->error))
    return gge_plan_blame_device (plan, job->error);

  ok = run_pieces (plan, task->recording, weight, job);
  gge_device_leave (plan->device);
  return ok && stage (plan, task, &gge_op_download, job);
}

/* Each step is submitted alone, so that its time is its own. */
static bool
trace_task (GgePlan *plan, GgeDeviceTask *task, uint64_t weight, GgeJob *job)
{
  const GgeControl *control = job->control;

  if (!task->singles)
    task->singles = gge_region_alloc (&plan->region, task->n_steps, sizeof *task, job->error);
  if (!task->singles)
    return false;

  for (size_t i = 0; i < task->n_steps; i++)
    {
      GgeDeviceTask *single = &task->singles[i];
      int64_t start;

      single->steps = &task->steps[i];
      single->n_steps = 1;
      if (!gge_device_task_record (plan, single, job))
        return false;

      start = gge_now_ns ();
      if (!run_task (plan, single, weight / task->n_steps, job))
        return false;
      control->trace (get_value (task, i)->index, 0, start, gge_now_ns (), control->data);
    }
  return true;
}

bool
gge_device_task_run (GgePlan *plan, GgeDeviceTask *task, uint64_t weight, GgeJob *job)
{
  if (task->n_steps == 0)
    return true;
  return job->control->trace ? trace_task (plan, task, weight, job)
                             : run_task (plan, task, weight, job);
}
