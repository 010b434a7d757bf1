/* Makes and frees a plan. */
#include "plan/plan-private.h"

#include <stdlib.h>

static bool (*const passes[]) (GgePlanner *planner) = {
  gge_pass_import, gge_pass_merge,  gge_pass_legalize, gge_pass_state,    gge_pass_prune,
  gge_pass_fold,   gge_pass_fuse,   gge_pass_open,     gge_pass_place,    gge_pass_transfer,
  gge_pass_group,  gge_pass_elide,  gge_pass_threads,  gge_pass_assign,   gge_pass_pack,
  gge_pass_reside, gge_pass_upload, gge_pass_load,     gge_pass_schedule, gge_pass_record,
};

static bool
serves_runs_only (bool (*pass) (GgePlanner *planner))
{
  return pass == gge_pass_reside || pass == gge_pass_schedule || pass == gge_pass_record;
}

GgePlan *
gge_plan_new (GgeGraph *graph,
              const GgePlanOptions *options,
              const GgeControl *control,
              GgeError *error)
{
  GgePlanner planner = { .options = options, .error = error };
  GgePlan *plan = gge_alloc (1, sizeof *plan, error);
  bool ok;

  if (!plan)
    return NULL;

  plan->graph = gge_graph_ref (graph);
  plan->order.next = plan->order.previous = &plan->order;
  plan->results = gge_region_alloc (&plan->region, graph->n_outputs, sizeof *plan->results, error);

  planner.plan = plan;
  gge_job_init (&planner.job, control, error);
  ok = plan->results != NULL;
  for (size_t i = 0; ok && i < GGE_N_ELEMENTS (passes); i++)
    {
      if (options->only_constants && serves_runs_only (passes[i]))
        continue;
      ok = passes[i](&planner);
      gge_region_clear (&planner.region);
    }

  gge_buffer_unref (planner.scratch);
  gge_buffer_unref (planner.bounce);
  if (ok)
    return plan;

  if (options->failed_plan)
    *options->failed_plan = plan;
  else
    gge_plan_free (plan);
  return NULL;
}

void
gge_plan_free (GgePlan *plan)
{
  if (!plan)
    return;

  gge_plan_free_recordings (plan);
  GGE_FOREACH_VALUE (value, plan)
    gge_value_clear (value);
  gge_plan_trim_state (plan);
  for (size_t i = 0; plan->results && i < plan->graph->n_outputs; i++)
    {
      gge_buffer_unref (plan->results[i][0]);
      gge_buffer_unref (plan->results[i][1]);
    }

  gge_buffer_unref (plan->arena);
  gge_buffer_unref (plan->scratch);
  gge_buffer_unref (plan->device_arena);
  gge_buffer_unref (plan->staging);
  gge_device_unref (plan->device);
  gge_guards_clear (&plan->guards);
  gge_region_clear (&plan->region);
  gge_graph_unref (plan->graph);
  free (plan->bindings);
  free (plan);
}

bool
gge_plan_blame_device (GgePlan *plan, const GgeError *error)
{
  if (error->status != GGE_ERROR_ABORTED && error->status != GGE_ERROR_RANGE)
    plan->device_failed = true;
  return gge_device_note_failure (plan->device, error);
}

bool
gge_plan_has_device_failed (const GgePlan *plan)
{
  return plan->device_failed;
}

bool
gge_plan_is_stale (const GgePlan *plan)
{
  return plan->device && gge_device_is_lost (plan->device);
}
