/* Constant folding: computes now what is the same in every run. */
#include "plan/plan-private.h"

/* Lets views of constants know their data. Returns whether all inputs are constant. */
static bool
settle_inputs (GgeValue *value)
{
  bool all_constant = true;

  for (int i = 0; i < value->n_operands; i++)
    {
      GgeValue *input = gge_value_input (value, i);
      const GgeStep *source = &input->source->step;

      if (source->constant && input != input->source)
        {
          input->step.constant = source->constant;
          input->step.constant_offset = input->offset;
          if (!gge_buffer_is_lazy (source->constant))
            input->step.out.data = (char *) source->out.data + input->offset;
        }
      all_constant = all_constant && source->constant;
    }
  return all_constant;
}

static bool
fold (GgePlanner *planner, GgeValue *value)
{
  GgeStep unprepared = value->step;
  GgeStep *step = &value->step;

  if (gge_value_get_size (value) > 0 && !step->op->prepare (step, planner->error))
    return false;

  /* An operator that wants its input packed gets that done like any other step. */
  for (const GgePackRequest *request = step->pack_requests; request; request = request->next)
    {
      GgeValue *pack = gge_value_add_packing (planner, value, request);

      if (!pack || !gge_value_pack_now (planner, pack))
        return false;
    }
  step->pack_requests = NULL;

  if (!gge_value_load_inputs (planner, value))
    return false;
  value->owned = gge_value_run_eagerly (value, &planner->job, &planner->scratch);
  if (value->owned)
    {
      planner->plan->summary.n_folded += !value->added;
      gge_value_become_constant (value, value->owned);
      return true;
    }

  /* A bad index in a branch is an error only in the runs that take the branch. */
  if (planner->error->status != GGE_ERROR_RANGE || value->guard == GGE_GUARD_ALWAYS)
    return false;
  gge_value_clear (value);
  *step = unprepared;
  gge_job_init (&planner->job, planner->job.control, planner->error);
  return true;
}

/* Only what is left after pruning is offered, so that the intermediate values go early. */
static bool
share_results (GgePlanner *planner)
{
  const GgePlanOptions *options = planner->options;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      if (value->owned)
        {
          value->loaded = options->share (value->owned, options->data);
          gge_buffer_unref (value->owned);
          value->owned = NULL;
          gge_value_become_constant (value, value->loaded);
        }
      settle_inputs (value);
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}

bool
gge_pass_fold (GgePlanner *planner)
{
  GGE_FOREACH_VALUE (value, planner->plan)
    {
      bool foldable = settle_inputs (value) && value->kind == GGE_VALUE_COMPUTED &&
                      !(value->step.op->flags & GGE_OP_OPAQUE) && !planner->options->no_folding;

      if ((foldable && !fold (planner, value)) || !gge_planner_tick (planner))
        return false;
    }

  return planner->options->no_folding ||
         (gge_pass_prune (planner) && (!planner->options->share || share_results (planner)));
}
