/* Tells what a plan does, and why. */
#include "plan/plan-private.h"

#include <stdio.h>
#include <string.h>

/* Numbers are whole, so the locale has no say in them. */
#define APPEND(text, ...)                                                                          \
  snprintf ((text) + strlen (text), sizeof (text) - strlen (text), __VA_ARGS__)

void
gge_plan_summarize (const GgePlan *plan, GgePlanSummary *summary)
{
  *summary = plan->summary;
  summary->device = plan->device ? plan->device->info.name : NULL;
}

static void
append_cost (GgeStepReport *report, float cost_ns)
{
  if (cost_ns < 1e4f)
    APPEND (report->reason_text, "%.0f ns", cost_ns);
  else if (cost_ns < 1e7f)
    APPEND (report->reason_text, "%.0f µs", cost_ns / 1e3f);
  else
    APPEND (report->reason_text, "%.0f ms", cost_ns / 1e6f);
}

static void
explain_choice (const GgePlan *plan, const GgeValue *value, GgeStepReport *report)
{
  bool listed = false, contested = false;

  for (int i = 0; plan->preferred[i]; i++)
    listed |= plan->preferred[i] == value->backend;
  for (int i = 0; gge_backends[i]; i++)
    contested |= gge_backends[i] != value->backend && !value->bids[i].refusal;

  if (listed)
    APPEND (report->reason_text, "first in the plan's list to support it, ");
  else
    APPEND (report->reason_text, "%s, ", contested ? "cheapest" : "the fallback");
  append_cost (report, value->cost_ns);

  for (int i = 0; gge_backends[i]; i++)
    {
      const GgeBid *bid = &value->bids[i];

      if (gge_backends[i] == value->backend)
        continue;

      APPEND (report->reason_text, "; %s ", gge_backends[i]->name);
      if (bid->refusal)
        APPEND (report->reason_text, "%s: %.300s", bid->failed ? "failed" : "declined",
                bid->refusal);
      else
        {
          APPEND (report->reason_text, "would take ");
          append_cost (report, bid->cost_ns);
        }
    }

  if (value->placement || plan->device_absence)
    APPEND (report->reason_text, "; %s declined: %.300s", plan->device_backend->name,
            value->placement ? value->placement : plan->device_absence);
}

static void
explain_packing (const GgeValue *value, GgeStepReport *report)
{
  for (int i = 0; i < value->step.n_inputs; i++)
    {
      const GgeValue *input = gge_value_input (value, i);

      if (!input->is_packing || input->kind != GGE_VALUE_CONSTANT)
        continue;

      APPEND (report->packing_text, "%s%s", report->packing ? ", " : "",
              gge_step_get_op_name (&input->step));
      report->packing = report->packing_text;
      report->packed_size += input->step.packed_size;
    }
}

void
gge_plan_report_step (const GgePlan *plan, size_t index, GgeStepReport *report)
{
  const GgeValue *value = plan->steps[index];
  bool observes = value->kind == GGE_VALUE_OBSERVATION;

  *report = (GgeStepReport){
    .nodes = { value->node },
    .n_nodes = 1,
    .added = value->added,
    .on_device = value->runs_on_device,
    .op_name = observes ? "observe" : gge_step_get_op_name (&value->step),
    .backend = (value->backend ? value->backend : &gge_backend_cpu)->name,
    .reason = report->reason_text,
    .result_size = gge_value_get_size (value),
    .in_arena = value->storage->kind == GGE_VALUE_COMPUTED,
    .ran = plan->tasks[value->task].finished,
  };

  for (int i = 0; value->fusion && i < value->fusion->n_nodes; i++)
    {
      report->nodes[i] = value->fusion->nodes[i];
      report->n_nodes = i + 1;
    }
  for (int i = 0; i < value->step.n_stages; i++)
    report->n_tiles += value->step.stages[i].n_tiles;

  if (value->is_packing)
    APPEND (report->reason_text, "packed in each run, as the input is no constant");
  else if (!value->backend)
    APPEND (report->reason_text, "the result is empty");
  else if (gge_value_is_transfer (value))
    APPEND (report->reason_text, "%.600s", value->placement);
  else if (value->runs_on_device)
    {
      APPEND (report->reason_text, "first in the plan's list to support it, ");
      append_cost (report, value->cost_ns);
    }
  else
    explain_choice (plan, value, report);
  explain_packing (value, report);
}
