/* Reads the lazy constants that steps need in memory. A value holds its copy until its last user
 * has been folded or packed, and otherwise for as long as the plan lives. */
#include "plan/load.h"

#include "ops/registry.h"
#include "plan/plan-private.h"

#define TILE_SIZE ((size_t) 512 << 10)

/* Smaller constants are always read whole, since other plans can share only that. */
#define MIN_DIVISIBLE_SIZE ((size_t) 4 << 20)

typedef struct
{
  const GgeBuffer *lazy;
  size_t offset;
  GgeBuffer *copy;
} Load;

static void
read_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  const Load *load = data;
  size_t start = (size_t) tile * TILE_SIZE;
  GgeError error;

  if (!gge_buffer_read (load->lazy, load->offset + start,
                        GGE_MIN (load->copy->size - start, TILE_SIZE),
                        (char *) load->copy->data + start, &error))
    gge_worker_fail (worker, error.status, "%s", error.message);
}

GgeBuffer *
gge_buffer_load_part (const GgeBuffer *lazy, size_t offset, size_t size, GgeJob *job)
{
  Load load = { lazy, offset, gge_buffer_new (size, 0, job->error) };
  GgeTask task = { .n_tiles = GGE_MAX (gge_div_ceil ((int64_t) size, TILE_SIZE), 1) };
  _Atomic (uint32_t) queue[2];

  if (load.copy && gge_job_run (job, &(GgeTaskRange){ &task, 0, 1, queue, read_tile, &load }))
    return load.copy;
  gge_buffer_unref (load.copy);
  return NULL;
}

/* Reads for @source at least the bytes that its user sees through @input. */
static GgeBuffer *
load_source (GgeValue *source, const GgeValue *input, GgeJob *job)
{
  GgeBuffer *lazy = source->step.constant;
  GgeBuffer *copy = gge_buffer_dup_loaded (lazy);
  GgeExtent extent = gge_view_get_extent (&input->step.out);

  if (copy)
    return copy;

  if (source->n_users == 1 && lazy->size >= MIN_DIVISIBLE_SIZE && extent.size <= lazy->size / 2)
    {
      source->loaded_offset = input->offset + extent.start;
      return gge_buffer_load_part (lazy, (size_t) source->loaded_offset, extent.size, job);
    }

  copy = gge_buffer_load_part (lazy, 0, lazy->size, job);
  return copy ? gge_buffer_set_loaded (lazy, copy) : NULL;
}

bool
gge_value_load_inputs (GgePlanner *planner, GgeValue *value)
{
  for (int i = value->step.reads_lazy_input ? 1 : 0; i < value->n_operands; i++)
    {
      GgeValue *input = gge_value_input (value, i);
      GgeValue *source = input->source;

      if (!gge_buffer_is_lazy (source->step.constant))
        continue;
      if (!source->loaded && !(source->loaded = load_source (source, input, &planner->job)))
        return false;
      input->step.out.data =
          (char *) source->loaded->data + (input->offset - source->loaded_offset);
    }
  return true;
}

bool
gge_pass_load (GgePlanner *planner)
{
  GGE_FOREACH_VALUE (value, planner->plan)
    {
      /* The host reads the index of a select, wherever the result lies. */
      bool reads_on_host = !value->runs_on_device || value->step.op == &gge_op_select;

      if ((reads_on_host && !gge_value_load_inputs (planner, value)) || !gge_planner_tick (planner))
        return false;
    }
  return true;
}
