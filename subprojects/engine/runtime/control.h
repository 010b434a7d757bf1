/* How the caller steers one run, or one preparation. All zeros gives the defaults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GGE_MAX_THREADS 256

/* Threads that an embedder lends in place of the pool. Without functions, or in an engine
 * built without threads, all work runs in order on the caller. */
typedef struct
{
  /* Has some thread call job (job_data), now or later. */
  void (*start) (void (*job) (void *job_data), void *job_data, void *data);
  /* Returns when all started jobs have returned. */
  void (*wait) (void *data);
  void *data;
} GgeExecutor;

typedef struct
{
  int n_threads;               /* with the caller; 0 for up to gge_get_default_n_threads() */
  int priority;                /* lower values overtake higher ones, as in GLib */
  const GgeExecutor *executor; /* NULL for the pool */

  /* Polled by every thread between tiles, so concurrently. The first true ends the run. */
  bool (*abort) (void *data);
  /* Called on the caller between tiles, at most once in GGE_PROGRESS_NS. */
  void (*progress) (double fraction, void *data);
  /* Called after each tile of a run, concurrently, with times of CLOCK_MONOTONIC. */
  void (*trace) (size_t step, int thread, int64_t start_ns, int64_t end_ns, void *data);
  void *data;

  void *owner; /* for gge_worker_get_owner() */

  /* For tests: if not 0, seeds a random choice among the legal orders of tasks. */
  uint64_t shuffle;
} GgeControl;

#define GGE_PROGRESS_NS 50000000

/* The CPUs that affinity and cgroup quota leave to this process. */
int gge_get_default_n_threads (void);
