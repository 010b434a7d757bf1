/* Opens the back ends that the plan names, and the device of one that has a memory of its own. */
#include "plan/plan-private.h"

#include <string.h>

static const GgeBackend *
find_device_backend (const GgePlanOptions *options, const char *name)
{
  if (options->test_backend && strcmp (options->test_backend->name, name) == 0)
    return options->test_backend;
  return gge_backend_find_with_device (name);
}

/* A device that never worked is a mistake of the caller's. One that is gone leaves the CPU. */
static bool
open_device (GgePlanner *planner, const GgeBackend *backend)
{
  GgePlan *plan = planner->plan;
  bool worked = gge_device_was_opened (backend);

  plan->device_backend = backend;
  if (planner->options->avoid_device)
    {
      plan->device_absence = "it has failed before";
      return true;
    }

  if (!worked && backend->load && !gge_backend_open (backend->name, planner->error))
    return false;
  plan->device = gge_device_open (backend, planner->error);
  if (plan->device)
    return true;
  if (!worked)
    {
      plan->device_failed = true;
      return false;
    }

  plan->device_absence =
      gge_region_printf (&plan->region, planner->error, "%s", planner->error->message);
  return plan->device_absence != NULL;
}

bool
gge_pass_open (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;
  int n_preferred = 0;

  for (const char *const *name = planner->options->backends; name && *name; name++)
    {
      const GgeBackend *backend = find_device_backend (planner->options, *name);

      if (backend && !plan->device_backend)
        {
          plan->n_before_device = n_preferred;
          if (!open_device (planner, backend))
            return false;
        }
      if (backend)
        continue;

      backend = gge_backend_open (*name, planner->error);
      if (!backend)
        return false;
      if (gge_backend_find (plan->preferred, backend) < 0)
        plan->preferred[n_preferred++] = backend;
    }
  return true;
}
