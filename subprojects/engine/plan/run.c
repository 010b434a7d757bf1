/* Runs a plan. Steps that need the caller, and those on a device, cut the tasks into batches. */
#include "plan/plan-private.h"

#include "base/i18n.h"

typedef struct
{
  GgePlan *plan;
  GgeObserver observer;
  GgeJob job;
} Run;

static void
run_task (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  Run *run = data;
  const GgeTaskWork *work = &run->plan->work[task];
  const GgeUnit *unit = run->plan->units + work->first_unit;
  const GgeControl *control = run->job.control;

  for (const GgeUnit *end = unit + work->n_units; unit < end; unit++)
    {
      int64_t start = control->trace ? gge_now_ns () : 0;

      if (!unit->run)
        continue;
      unit->run (&unit->value->step, tile, worker);
      if (control->trace)
        control->trace (unit->value->index, worker->index, start, gge_now_ns (), control->data);

      /* What follows must not see the result of a step that failed. */
      if (atomic_load_explicit (&run->job.stopped, memory_order_relaxed))
        return;
    }
}

static bool
observe (Run *run, GgeValue *value)
{
  GgeBuffer *copy;
  bool go_on;

  if (!run->observer)
    return true;

  copy = gge_value_run_eagerly (value, &run->job, &run->plan->scratch);
  if (!copy)
    return false;

  go_on = run->observer (value->node, value->step.out.type, copy, run->job.control->data);
  gge_buffer_unref (copy);

  /* The observer may have given up because of an abort. */
  if (!gge_job_poll (&run->job))
    return false;
  return go_on ||
         gge_error_set (run->job.error, GGE_ERROR_STOPPED, _ ("An observer stopped the run"));
}

static bool
run_step_on_caller (Run *run, const GgeValue *value)
{
  const GgeControl *control = run->job.control;
  GgeWorker worker = gge_job_get_worker (&run->job, 0);
  int64_t start = gge_now_ns ();

  for (int i = 0; i < value->step.n_stages; i++)
    for (int64_t tile = 0; tile < value->step.stages[i].n_tiles; tile++)
      {
        value->step.stages[i].run (&value->step, tile, &worker);
        if (!gge_job_poll (&run->job))
          return false;
      }

  if (control->trace)
    control->trace (value->index, 0, start, gge_now_ns (), control->data);
  return true;
}

static bool
run_on_caller (Run *run, uint32_t index)
{
  GgeTask *task = &run->plan->tasks[index];
  const GgeTaskWork *work = &run->plan->work[index];
  GgeValue *value = run->plan->units[work->first_unit].value;

  if (task->skipped)
    return true;
  if (work->device_task)
    {
      task->finished = gge_device_task_run (run->plan, work->device_task, task->weight, &run->job);
      return task->finished;
    }

  if (!gge_job_poll (&run->job) ||
      !(value->kind == GGE_VALUE_OBSERVATION ? observe (run, value)
                                             : run_step_on_caller (run, value)))
    return false;

  task->finished = true;
  run->job.weight_done += task->weight;
  return true;
}

static bool
run_tasks (Run *run)
{
  GgePlan *plan = run->plan;
  uint32_t n_tasks = (uint32_t) plan->summary.n_tasks;
  GgeTaskRange batch = { .tasks = plan->tasks, .queue = plan->queue, .run = run_task, .data = run };

  for (; batch.first < n_tasks; batch.first = batch.end + 1)
    {
      batch.end = plan->summary.needs_caller ? batch.first : n_tasks;
      while (batch.end < n_tasks && !plan->work[batch.end].on_caller)
        batch.end++;

      if (!gge_job_run (&run->job, &batch) ||
          (batch.end < n_tasks && !run_on_caller (run, batch.end)))
        return false;
    }
  return true;
}

static bool
bind_inputs (GgePlan *plan, const void *const *inputs, GgeError *error)
{
  for (size_t i = 0; i < plan->graph->n_inputs; i++)
    plan->inputs[i]->step.out.data = (void *) inputs[i];

  if (!gge_guards_evaluate (&plan->guards, error))
    return false;

  for (size_t i = 0; i < plan->graph->n_inputs; i++)
    {
      const GgeNode *node = plan->inputs[i]->node;

      if (!inputs[i] && gge_guard_holds (&plan->guards, plan->inputs[i]->guard))
        return gge_error_set (error, GGE_ERROR_INPUT, _ ("Input “%.200s” (%s %s) is missing"),
                              gge_node_get_input_name (node), gge_types[node->type].name,
                              GGE_SHAPE_TEXT (&node->shape));
    }
  return true;
}

/* Leaves in results[0] a buffer that the caller has no reference to. */
static bool
bind_output (GgeValue *output, GgeBuffer *results[2], GgeError *error)
{
  if (!results[0] || !gge_buffer_is_exclusive (results[0]))
    {
      GgeBuffer *spare = results[1];

      if (!spare || !gge_buffer_is_exclusive (spare))
        {
          spare = gge_buffer_new (gge_value_get_size (output), 0, error);
          if (!spare)
            return false;
          gge_buffer_unref (results[1]);
        }
      results[1] = results[0];
      results[0] = spare;
    }

  output->step.out.data = results[0]->data;
  return true;
}

bool
gge_plan_run (GgePlan *plan,
              const void *const *inputs,
              GgeBuffer **outputs,
              const GgeControl *control,
              GgeObserver observer,
              GgeError *error)
{
  Run run = { .plan = plan, .observer = observer };

  gge_job_init (&run.job, control, error);
  run.job.n_threads = gge_job_count_threads (&run.job, plan->summary.n_useful_threads);
  if (!bind_inputs (plan, inputs, error))
    return false;

  for (size_t i = 0; i < plan->summary.n_tasks; i++)
    {
      GgeTask *task = &plan->tasks[i];

      atomic_store_explicit (&task->finished, false, memory_order_relaxed);
      task->skipped = !gge_guard_holds (&plan->guards, plan->work[i].guard);
      run.job.total_weight += task->skipped ? 0 : task->weight;
    }

  for (size_t i = 0; i < plan->graph->n_outputs; i++)
    if (!bind_output (plan->outputs[i], plan->results[i], error))
      return false;

  for (size_t i = 0; i < plan->n_bindings; i++)
    {
      const GgeBinding *binding = &plan->bindings[i];
      char *data = binding->storage->step.out.data;

      binding->view->data = data ? data + binding->offset : NULL;
    }

  if ((plan->device && !gge_device_check (plan->device, error)) ||
      !gge_plan_check_growth (plan, error) ||
      !gge_job_reserve_scratch (&run.job, &plan->scratch, plan->scratch_size) ||
      !gge_plan_bring_state (plan, &run.job) || !run_tasks (&run))
    {
      if (error->status == GGE_ERROR_LOST)
        gge_plan_reset_lost_state (plan, error);
      return false;
    }

  plan->has_run = true;
  for (size_t i = 0; i < plan->graph->n_outputs; i++)
    outputs[i] = gge_buffer_ref (plan->results[i][0]);
  return true;
}
