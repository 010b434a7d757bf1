#include "runtime/job.h"

#include "base/i18n.h"
#include "base/lock.h"
#include "runtime/float-mode.h"
#include "runtime/team.h"

#include <time.h>

#define NO_TASK UINT32_MAX

int64_t
gge_now_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (int64_t) now.tv_sec * 1000000000 + now.tv_nsec;
}

void
gge_job_init (GgeJob *job, const GgeControl *control, GgeError *error)
{
  int n_threads = control->n_threads > 0 ? control->n_threads : gge_get_default_n_threads ();
  const GgeExecutor *executor = control->executor;
  bool serial = !GGE_THREADS || (executor && !(executor->start && executor->wait));

  *job = (GgeJob){
    .control = control,
    .n_threads = serial ? 1 : GGE_MIN (n_threads, GGE_MAX_THREADS),
    .error = error,
    .random = control->shuffle,
  };
}

int
gge_job_count_threads (const GgeJob *job, int n_useful)
{
  return job->control->n_threads > 0 ? job->n_threads : GGE_MIN (job->n_threads, n_useful);
}

bool
gge_job_reserve_scratch (GgeJob *job, GgeBuffer **buffer, size_t size)
{
  size_t total;

  job->scratch_size = (size_t) gge_round_up ((int64_t) size, GGE_CACHE_LINE);
  if (__builtin_mul_overflow (job->scratch_size, (size_t) job->n_threads, &total))
    return gge_error_set (job->error, GGE_ERROR_LIMIT, _ ("The size of scratch memory overflows"));

  if (!*buffer || (*buffer)->size < total)
    {
      gge_buffer_unref (*buffer);
      *buffer = gge_buffer_new (total, 0, job->error);
      if (!*buffer)
        return false;
    }

  job->scratch = (*buffer)->data;
  return true;
}

GgeWorker
gge_job_get_worker (GgeJob *job, int index)
{
  return (GgeWorker){
    .scratch = job->scratch ? job->scratch + job->scratch_size * (size_t) index : NULL,
    .index = index,
    .job = job,
  };
}

bool
gge_job_poll (GgeJob *job)
{
  const GgeControl *control = job->control;

  if (atomic_load_explicit (&job->stopped, memory_order_relaxed))
    return false;
  if (!control->abort || !control->abort (control->data))
    return true;

  if (!atomic_exchange (&job->stopped, true))
    gge_error_set (job->error, GGE_ERROR_ABORTED, "Aborted");
  return false;
}

bool
gge_worker_should_stop (GgeWorker *worker)
{
  return !gge_job_poll (worker->job);
}

void
gge_worker_fail (GgeWorker *worker, GgeStatus status, const char *format, ...)
{
  va_list args;

  if (atomic_exchange (&worker->job->stopped, true))
    return;

  va_start (args, format);
  gge_error_set_valist (worker->job->error, status, format, args);
  va_end (args);
}

static int64_t
count_tiles (const GgeTask *task)
{
  return task->skipped ? 1 : task->n_tiles;
}

/* Even threads count their tickets in the low half, and odd ones in the high half, so that one atomic
 * addition gives a thread its tile. That takes a count which fits. */
static bool
has_halves (const GgeJob *job, const GgeTask *task)
{
  return job->n_threads > 1 && task->n_tiles <= INT32_MAX;
}

static int64_t
count_tickets (const GgeJob *job, const GgeTask *task, uint64_t tickets)
{
  return (int64_t) (has_halves (job, task) ? (tickets & UINT32_MAX) + (tickets >> 32) : tickets);
}

static int64_t
count_taken (const GgeJob *job, const GgeTask *task)
{
  return count_tickets (job, task, atomic_load_explicit (&task->tickets, memory_order_relaxed));
}

static uint32_t
count_tasks (const GgeJob *job)
{
  return job->batch.end - job->batch.first;
}

static void
enqueue (GgeJob *job, uint32_t index)
{
  atomic_store (&job->batch.queue[atomic_fetch_add (&job->tail, 1)], index + 1);
}

/* Returns how many tiles that gives other threads to do. */
static int64_t
publish (GgeJob *job, uint32_t index)
{
  const GgeTask *task = &job->batch.tasks[index];

  if (job->control->shuffle)
    {
      gge_lock ();
      job->batch.queue[count_tasks (job) + job->n_held++] = index;
      gge_unlock ();
    }
  else
    enqueue (job, index);

  return task->skipped ? 0 : task->n_tiles;
}

static bool
enqueue_random_held_task (GgeJob *job)
{
  _Atomic (uint32_t) *held = job->batch.queue + count_tasks (job);
  bool any;

  gge_lock ();
  any = job->n_held > 0;
  if (any)
    {
      uint32_t choice;

      job->random = job->random * 6364136223846793005u + 1442695040888963407u;
      choice = (uint32_t) (job->random >> 33) % job->n_held;
      enqueue (job, held[choice]);
      held[choice] = held[--job->n_held];
    }
  gge_unlock ();
  return any;
}

/* The oldest task with tiles that nobody has taken. */
static uint32_t
peek (GgeJob *job, uint32_t *place)
{
  for (; *place < count_tasks (job); (*place)++)
    {
      uint32_t entry = atomic_load (&job->batch.queue[*place]);
      const GgeTask *task;

      if (entry == 0)
        break;

      task = &job->batch.tasks[entry - 1];
      if (count_taken (job, task) < count_tiles (task))
        return entry - 1;
    }
  return NO_TASK;
}

bool
gge_job_find_work (GgeJob *job, uint32_t *place)
{
  return peek (job, place) != NO_TASK || job->n_held > 0;
}

bool
gge_job_has_work (GgeJob *job)
{
  uint32_t place = job->head;
  bool found = gge_job_find_work (job, &place);

  job->head = place;
  return found;
}

bool
gge_job_is_over (GgeJob *job)
{
  return atomic_load (&job->done) || atomic_load (&job->stopped);
}

/* Releases the successors of a task. Returns one that the calling thread keeps for itself,
 * since its input is in this core's cache and nobody could share the work. */
static uint32_t
finish_task (GgeJob *job, GgeTask *task)
{
  uint32_t kept = NO_TASK;
  int64_t n_spare = 0;

  atomic_store_explicit (&task->finished, !task->skipped, memory_order_relaxed);
  for (uint32_t i = 0; i < task->n_successors; i++)
    {
      uint32_t index = task->successors[i];
      GgeTask *successor = &job->batch.tasks[index];

      if (atomic_fetch_sub (&successor->n_waiting, 1) > 1)
        continue;
      if (kept == NO_TASK && count_tiles (successor) == 1 && !job->control->shuffle)
        kept = index;
      else
        n_spare += publish (job, index);
    }

  if (!task->skipped)
    atomic_fetch_add_explicit (&job->weight_done, task->weight, memory_order_relaxed);
  if (atomic_fetch_sub (&job->n_unfinished, 1) == 1)
    atomic_store (&job->done, true);

  n_spare -= kept == NO_TASK;
  if (n_spare > 0 && job->team)
    gge_team_offer (job->team, n_spare);
  return kept;
}

static bool
progress_is_due (GgeJob *job, const GgeWorker *worker)
{
  int64_t now;

  /* In a background job, a thread of the pool has the first seat. */
  if (worker->index != 0 || worker->slice_end_ns > 0 || !job->control->progress ||
      job->total_weight == 0)
    return false;

  now = gge_now_ns ();
  if (job->next_progress_ns == 0)
    job->next_progress_ns = now + GGE_PROGRESS_NS;
  return now >= job->next_progress_ns;
}

static void
report_progress (GgeJob *job, const GgeTask *task)
{
  double weight = (double) atomic_load_explicit (&job->weight_done, memory_order_relaxed);
  int64_t n_taken = count_taken (job, task);

  if (!task->skipped && n_taken < task->n_tiles)
    weight += (double) task->weight * (double) n_taken / (double) task->n_tiles;
  job->progress = GGE_CLAMP (weight / (double) job->total_weight, job->progress, 1.0);

  if (job->team)
    gge_team_set_away (job->team, true);
  job->control->progress (job->progress, job->control->data);
  if (job->team)
    gge_team_set_away (job->team, false);

  /* The next interval begins after the next poll, or slow polls would leave no time for a tile. */
  job->next_progress_ns = 0;
}

bool
gge_job_advance (GgeJob *job, uint64_t weight)
{
  atomic_fetch_add_explicit (&job->weight_done, weight, memory_order_relaxed);
  if (progress_is_due (job, &(GgeWorker){ 0 }))
    report_progress (job, &(GgeTask){ .skipped = true });
  return gge_job_poll (job);
}

static bool
may_go_on (GgeJob *job, GgeWorker *worker)
{
  return gge_job_poll (job) && !(job->team && gge_team_must_yield (job->team, worker));
}

/* For a thread that has secured one of the task's tiles. Even and odd threads each go through their
 * own half, and then through the other from its end. So they write far apart, and tend to read what
 * they wrote in the task before, which counts where cores share no cache. */
static int64_t
choose_tile (const GgeJob *job, const GgeTask *task, int side, uint64_t tickets)
{
  int64_t n_tiles = task->n_tiles, middle = (n_tiles + 1) / 2;
  int64_t tile = (int64_t) tickets;

  if (has_halves (job, task))
    {
      tile = side * middle + (uint32_t) (tickets >> 32 * side);
      if (tile >= (side ? n_tiles : middle))
        tile = n_tiles + middle - 1 - tile;
    }
  return job->control->shuffle & 1 ? n_tiles - 1 - tile : tile;
}

/* Takes tiles of one task while there are any. Returns what finish_task() kept. */
static uint32_t
work_on_task (GgeJob *job, GgeWorker *worker, uint32_t index)
{
  GgeTask *task = &job->batch.tasks[index];
  int64_t n_tiles = count_tiles (task);
  int64_t n_done = 0;
  int side = has_halves (job, task) ? worker->index & 1 : 0;
  int64_t n_taken;

  do
    {
      uint64_t tickets = atomic_fetch_add_explicit (&task->tickets, (uint64_t) 1 << 32 * side,
                                                    memory_order_relaxed);

      n_taken = count_tickets (job, task, tickets);
      if (n_taken >= n_tiles)
        break;
      if (!task->skipped)
        job->batch.run (job->batch.data, index, choose_tile (job, task, side, tickets), worker);
      n_done++;
    }
  while (n_taken + 1 < n_tiles && may_go_on (job, worker) && !progress_is_due (job, worker));

  /* A tile that saw the stop may have left its work undone. */
  if (n_done == 0 || atomic_load (&job->stopped) ||
      atomic_fetch_add (&task->n_tiles_done, n_done) + n_done < n_tiles)
    return NO_TASK;
  return finish_task (job, task);
}

void
gge_job_work (GgeJob *job, GgeWorker *worker, uint32_t *place)
{
  GgeFloatMode mode = gge_float_mode_enter ();
  uint32_t kept = NO_TASK;

  for (;;)
    {
      uint32_t index = kept != NO_TASK ? kept : peek (job, place);

      if (index == NO_TASK && job->control->shuffle && enqueue_random_held_task (job))
        continue;
      if (index == NO_TASK || !may_go_on (job, worker))
        break;

      if (progress_is_due (job, worker))
        {
          gge_float_mode_leave (mode);
          report_progress (job, &job->batch.tasks[index]);
          mode = gge_float_mode_enter ();
          continue;
        }
      kept = work_on_task (job, worker, index);
    }

  if (kept != NO_TASK)
    publish (job, kept);
  gge_float_mode_leave (mode);
}

bool
gge_job_run (GgeJob *job, const GgeTaskRange *batch)
{
  int64_t n_ready = 0;

  job->batch = *batch;
  atomic_store_explicit (&job->head, 0, memory_order_relaxed);
  atomic_store_explicit (&job->tail, 0, memory_order_relaxed);
  atomic_store_explicit (&job->n_unfinished, count_tasks (job), memory_order_relaxed);
  atomic_store_explicit (&job->done, count_tasks (job) == 0, memory_order_relaxed);

  for (uint32_t i = batch->first; i < batch->end; i++)
    {
      GgeTask *task = &batch->tasks[i];

      atomic_store_explicit (&batch->queue[i - batch->first], 0, memory_order_relaxed);
      atomic_store_explicit (&task->n_waiting, task->n_predecessors, memory_order_relaxed);
      atomic_store_explicit (&task->tickets, 0, memory_order_relaxed);
      atomic_store_explicit (&task->n_tiles_done, 0, memory_order_relaxed);
      if (task->n_predecessors == 0)
        n_ready += publish (job, i);
    }

  if (count_tasks (job) == 1 && n_ready <= 1)
    {
      GgeWorker worker = gge_job_get_worker (job, 0);

      gge_job_work (job, &worker, &(uint32_t){ 0 });
    }
  else if (count_tasks (job) > 0)
    gge_team_run (job, n_ready);

  return !atomic_load (&job->stopped);
}
