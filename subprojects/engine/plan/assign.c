/* Gives each step to a back end, which prepares it. */
#include "ops/registry.h"
#include "plan/plan-private.h"

static void
collect_bids (const GgePlan *plan, GgeValue *value)
{
  for (int i = 0; gge_backends[i]; i++)
    {
      GgeBid *bid = &value->bids[i];

      if (i > 0 && (plan->preferred[0] || plan->device_backend) &&
          gge_backend_find (plan->preferred, gge_backends[i]) < 0)
        bid->refusal = "not in the plan's list of back ends";
      else
        bid->refusal = gge_backends[i]->decline (&value->step);
      if (!bid->refusal)
        bid->cost_ns = (float) gge_backends[i]->cost (&value->step);
    }
}

/* The first of the plan's list that wants the step; without a list, the cheapest. */
static int
choose_bid (const GgePlan *plan, const GgeValue *value)
{
  int best = 0;

  for (int i = 0; plan->preferred[i]; i++)
    {
      int position = gge_backend_find (gge_backends, plan->preferred[i]);

      if (!value->bids[position].refusal)
        return position;
    }

  for (int i = 1; gge_backends[i]; i++)
    if (!value->bids[i].refusal && value->bids[i].cost_ns < value->bids[best].cost_ns)
      best = i;
  return best;
}

static bool
assign (GgePlanner *planner, GgeValue *value)
{
  GgeStep *step = &value->step;

  collect_bids (planner->plan, value);
  for (;;)
    {
      int position = choose_bid (planner->plan, value);
      const GgeBackend *backend = gge_backends[position];
      GgeBid *bid = &value->bids[position];
      GgeStep unprepared = *step;

      step->n_threads =
          gge_job_count_threads (&planner->job, planner->plan->summary.n_useful_threads);
      if ((!backend->load || backend->load (planner->error)) &&
          backend->prepare (step, planner->error))
        {
          value->backend = backend;
          value->cost_ns = bid->cost_ns;
          return !step->epilogue || gge_epilogue_prepare (step, planner->error);
        }
      if (backend == &gge_backend_cpu)
        return false;

      *step = unprepared;
      bid->failed = true;
      bid->refusal =
          gge_region_printf (step->region, planner->error, "%s", planner->error->message);
      if (!bid->refusal)
        return false;
    }
}

size_t
gge_value_get_device_shared_size (const GgeValue *value, GgeDevice *device)
{
  if (!device->klass->get_shared_size || value->step.op == &gge_op_select ||
      gge_value_is_transfer (value))
    return 0;
  return device->klass->get_shared_size (device, &value->step);
}

static void
assign_to_device (const GgePlan *plan, GgeValue *value)
{
  GgeDevice *device = plan->device;

  value->backend = plan->device_backend;
  value->step.shared_size = gge_value_get_device_shared_size (value, device);
  if (gge_value_is_transfer (value))
    value->cost_ns = (float) (device->transfer_ns * (double) gge_value_get_size (value));
  else if (value->step.op != &gge_op_select)
    value->cost_ns = (float) device->klass->cost (device, &value->step);
}

bool
gge_pass_assign (GgePlanner *planner)
{
  GGE_FOREACH_VALUE (value, planner->plan)
    {
      if (!gge_value_is_step (value) || gge_value_get_size (value) == 0)
        continue;
      if (value->runs_on_device)
        assign_to_device (planner->plan, value);
      else if (!assign (planner, value))
        return false;

      /* A library may take a while over one step. */
      if (value->backend == &gge_backend_cpu || value->runs_on_device
              ? !gge_planner_tick (planner)
              : !gge_job_poll (&planner->job))
        return false;
    }
  return true;
}
