/* A job runs tasks in the order of their dependencies, tile by tile, on the caller and on
 * whichever other threads come to help. */
#pragma once

#include "base/buffer.h"
#include "base/macros.h"
#include "runtime/control.h"
#include "runtime/worker.h"

typedef struct
{
  /* Set by the job's owner. Successors come later in the same array. */
  int64_t n_tiles; /* at least 1 */
  uint64_t weight; /* its share of the progress */
  uint32_t *successors;
  uint32_t n_successors;
  uint32_t n_predecessors;
  bool skipped; /* runs no tile, but still orders its successors after its predecessors */

  /* Written by any thread of the job. */
  atomic_bool finished;
  _Atomic (uint32_t) n_waiting;
  _Atomic (uint64_t) tickets; /* how many tiles have been asked for; see count_tickets() */
  _Atomic (int64_t) n_tiles_done;
} GgeTask;

/* Tasks from @first up to @end, which depend on no others. */
typedef struct
{
  GgeTask *tasks;
  uint32_t first;
  uint32_t end;
  _Atomic (uint32_t) *queue; /* room for twice as many entries as there are tasks */
  void (*run) (void *data, uint32_t task, int64_t tile, GgeWorker *worker);
  void *data;
} GgeTaskRange;

typedef struct GgeJob
{
  /* Written by the caller, while no other thread is in the job. */
  const GgeControl *control;
  GgeTaskRange batch;
  int n_threads;
  char *scratch;
  size_t scratch_size;
  uint64_t total_weight;
  struct GgeTeam *team; /* NULL while only the caller works */

  /* The caller's own. */
  int64_t next_progress_ns;
  double progress;

  /* The thread that sets @stopped writes @error. */
  GgeError *error;
  atomic_bool stopped;
  atomic_bool done; /* all tasks of the batch have finished */

  /* With GgeControl.shuffle, under gge_lock(): ready tasks that are kept out of the queue. */
  _Atomic (uint32_t) n_held;
  uint64_t random;

  /* Idle threads poll what is above, so what changes with each task has a cache line of its own.
   * Each task enters the queue once at most, as its index plus 1. */
  _Alignas(GGE_CACHE_LINE) _Atomic (uint32_t) tail;
  _Atomic (uint32_t) head; /* where a thread that comes starts to look; it may lag */
  _Atomic (uint32_t) n_unfinished;
  _Atomic (uint64_t) weight_done;

  atomic_int n_joins; /* for tests: how often a helper has come */
} GgeJob;

/* A job has nothing to free, and can run any number of batches until one fails. */
void gge_job_init (GgeJob *job, const GgeControl *control, GgeError *error);

/* The job's threads, but no more than @n_useful unless its control asks for a number. */
int gge_job_count_threads (const GgeJob *job, int n_useful);

/* Gives each worker @size bytes of *@buffer, which is replaced if it is too small. */
bool gge_job_reserve_scratch (GgeJob *job, GgeBuffer **buffer, size_t size);

/* Returns when no other thread is in the job any more; false if it was aborted or failed. */
bool gge_job_run (GgeJob *job, const GgeTaskRange *batch);

/* Polls the abort callback. False once the job was aborted or has failed. */
bool gge_job_poll (GgeJob *job);

/* For work that the caller does between batches: counts it, reports progress if due, and polls. */
bool gge_job_advance (GgeJob *job, uint64_t weight);

GgeWorker gge_job_get_worker (GgeJob *job, int index);

/* For teams. Each member has its own @place in the queue, before which no tile is left. It starts at
 * job->head, and goes back there when the member pauses. */
bool gge_job_find_work (GgeJob *job, uint32_t *place);
/* Runs tiles until none is ready, or until the team wants the thread to give way. */
void gge_job_work (GgeJob *job, GgeWorker *worker, uint32_t *place);
bool gge_job_has_work (GgeJob *job);
bool gge_job_is_over (GgeJob *job);

int64_t gge_now_ns (void);
