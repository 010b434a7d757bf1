/* Runs one step at once, outside the schedule: to fold it, to pack a constant, or for the observer. */
#include "plan/plan-private.h"

/* A mapped constant is packed in parts, and its pages are dropped after each. */
#define PART_SIZE ((int64_t) 4 << 20)
#define MAX_PARTS 32

typedef struct
{
  const GgeStep *step;
  GgeTileFunc run;
  int64_t first_tile;
} Part;

static void
run_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  const Part *part = data;

  part->run (part->step, part->first_tile + tile, worker);
}

static bool
run_stage (const GgeStep *step, const GgeStage *stage, GgeJob *job, bool is_packing)
{
  const GgeBuffer *source = is_packing ? step->inputs[0]->constant : NULL;
  int64_t size = is_packing ? (int64_t) step->packed_size : 0;
  int64_t part_length = gge_div_ceil (stage->n_tiles, GGE_CLAMP (size / PART_SIZE, 1, MAX_PARTS));

  for (int64_t first = 0; first < stage->n_tiles; first += part_length)
    {
      GgeTask task = { .n_tiles = GGE_MIN (part_length, stage->n_tiles - first) };
      Part part = { step, stage->run, first };
      _Atomic (uint32_t) queue[2];

      task.weight = (uint64_t) (size / step->n_stages / stage->n_tiles * task.n_tiles);
      if (!gge_job_run (job, &(GgeTaskRange){ &task, 0, 1, queue, run_tile, &part }))
        return false;
      if (source)
        gge_buffer_evict (source, source->data, source->size);
    }
  return true;
}

GgeBuffer *
gge_value_run_eagerly (GgeValue *value, GgeJob *job, GgeBuffer **scratch)
{
  GgeStep *step = &value->step;
  GgeBuffer *result = gge_buffer_new (gge_value_get_size (value), 0, job->error);
  GgeBuffer *shared = result ? gge_buffer_new (step->shared_size, 0, job->error) : NULL;
  bool ok = shared &&
            gge_job_reserve_scratch (job, scratch, GGE_MAX (step->scratch_size, job->scratch_size));

  if (ok)
    {
      step->out.data = result->data;
      step->shared = shared->data;
    }
  for (int i = 0; ok && i < step->n_stages; i++)
    ok = run_stage (step, &step->stages[i], job, value->is_packing);

  gge_buffer_unref (shared);
  if (ok)
    return result;
  gge_buffer_unref (result);
  return NULL;
}
