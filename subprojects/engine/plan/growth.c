/* Arenas, results and state take memory only when a run touches them, long after they were
 * allocated. So each run first asks whether what it may add is available. */
#include "base/available.h"
#include "base/i18n.h"
#include "plan/plan-private.h"

size_t
gge_value_get_written_size (const GgeValue *value)
{
  if (!(value->step.op->flags & GGE_OP_WRITES_STATE) || value->runs_on_device)
    return 0;
  return (size_t) gge_type_bytes (value->step.out.type,
                                  gge_shape_count (&gge_step_input (&value->step, 1)->shape));
}

static size_t
get_whole_size (const GgeBuffer *buffer)
{
  return buffer->size;
}

static bool
check (const GgePlan *plan, size_t (*measure) (const GgeBuffer *buffer), GgeError *error)
{
  size_t state_size = 0, run_size = 0;

  for (size_t i = 0; i < plan->graph->n_states && state_size < plan->written_size; i++)
    state_size += measure (plan->graph->states[i]->buffer);
  state_size = GGE_MIN (state_size, plan->written_size);

  if (!plan->has_run)
    {
      run_size = measure (plan->arena);
      for (size_t i = 0; i < plan->graph->n_outputs; i++)
        run_size += measure (plan->results[i][0]);
    }

  return gge_memory_check (state_size + run_size,
                           run_size > state_size ? N_ ("the values of a run")
                                                 : N_ ("growing state, such as a KV cache"),
                           error);
}

bool
gge_plan_check_growth (const GgePlan *plan, GgeError *error)
{
  /* Only when memory is short is it worth finding out which pages are there already. */
  return check (plan, get_whole_size, error) || check (plan, gge_buffer_get_untouched_size, error);
}
