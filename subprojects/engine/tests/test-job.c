/* The runtime by itself: tiles, dependencies, the pool, priorities and lent threads. */
#include "runtime/job.h"
#include "support.h"

#include <fenv.h>
#include <sys/wait.h>
#include <unistd.h>

#if GGE_THREADS
#include <pthread.h>
#endif

#define N_TASKS 60
#define MAX_TILES 9

typedef struct
{
  GgeTask tasks[N_TASKS];
  uint32_t successors[N_TASKS][3];
  int n_runs[N_TASKS][MAX_TILES]; /* plain, so that TSan checks the ordering */
  int seats[GGE_MAX_THREADS];
} Web;

static bool
rounds_upward (void)
{
  volatile float one = 1.0f;
  volatile float sum = one + 1e-20f;

  return sum > 1.0f;
}

static void
run_web_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  Web *web = data;

  CHECK (!rounds_upward ());
  for (uint32_t before = 0; before < task; before++)
    for (uint32_t i = 0; i < web->tasks[before].n_successors; i++)
      if (web->successors[before][i] == task && !web->tasks[before].skipped)
        for (int64_t j = 0; j < web->tasks[before].n_tiles; j++)
          CHECK (web->n_runs[before][j] == 1);

  web->seats[worker->index]++;
  web->n_runs[task][tile]++;
}

static void
run_web (uint64_t seed, const GgeControl *control)
{
  _Atomic (uint32_t) queue[2 * N_TASKS];
  Web web = { 0 };
  GgeJob job;

  for (uint32_t i = 0; i < N_TASKS; i++)
    {
      GgeTask *task = &web.tasks[i];

      task->n_tiles = random_below (&seed, 2) ? 1 : 1 + random_below (&seed, MAX_TILES);
      task->skipped = random_below (&seed, 8) == 0;
      task->successors = web.successors[i];
      task->n_successors = i + 1 < N_TASKS ? random_below (&seed, 4) : 0;
      for (uint32_t j = 0; j < task->n_successors; j++)
        {
          task->successors[j] = i + 1 + random_below (&seed, N_TASKS - 1 - i);
          web.tasks[task->successors[j]].n_predecessors++;
        }
    }

  gge_job_init (&job, control, &failure);
  CHECK (gge_job_run (&job, &(GgeTaskRange){ web.tasks, 0, N_TASKS, queue, run_web_tile, &web }));

  for (uint32_t i = 0; i < N_TASKS; i++)
    for (int64_t j = 0; j < MAX_TILES; j++)
      CHECK (web.n_runs[i][j] == (j < web.tasks[i].n_tiles && !web.tasks[i].skipped));
  for (int i = job.n_threads; i < GGE_MAX_THREADS; i++)
    CHECK (web.seats[i] == 0);
}

static void
test_each_tile_runs_once_and_in_order (void)
{
  CHECK (fesetround (FE_UPWARD) == 0);
  for (uint64_t seed = 1; seed <= 300; seed++)
    run_web (seed,
             &(GgeControl){ .n_threads = 1 + (int) (seed % 7), .shuffle = seed % 3 ? seed : 0 });
  run_web (1, &(GgeControl){ .n_threads = 4, .executor = &(GgeExecutor){ 0 } });
  CHECK (rounds_upward ());
  fesetround (FE_TONEAREST);
}

#if GGE_THREADS

static bool
run_tiles (const GgeControl *control,
           int64_t n_tiles,
           void (*run) (void *data, uint32_t task, int64_t tile, GgeWorker *worker),
           void *data)
{
  GgeTask task = { .n_tiles = n_tiles };
  _Atomic (uint32_t) queue[2];
  GgeError error;
  GgeJob job;

  gge_job_init (&job, control, &error);
  return gge_job_run (&job, &(GgeTaskRange){ &task, 0, 1, queue, run, data });
}

/* Counts down and waits for 0, which takes as many threads as there are tiles. */
static void
meet (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  atomic_int *n_missing = data;

  for (--*n_missing; *n_missing > 0;)
    usleep (100);
}

static void
check_threads_meet (int n_threads, const GgeExecutor *executor)
{
  atomic_int n_missing = n_threads;

  CHECK (run_tiles (&(GgeControl){ .n_threads = n_threads, .executor = executor }, n_threads, meet,
                    &n_missing));
  CHECK (n_missing == 0);
}

static struct
{
  atomic_int n_tiles;
  atomic_bool quit;
} background;

static void
run_background_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  background.n_tiles++;
  usleep (200);
}

static bool
background_should_quit (void *data)
{
  return background.quit;
}

static void *
run_background (void *data)
{
  GgeControl control = { .priority = 1, .abort = background_should_quit };

  CHECK (!run_tiles (&control, INT32_MAX, run_background_tile, NULL));
  return NULL;
}

static void
run_urgent_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  atomic_int *n_missing = data;
  int n_tiles;

  meet (&n_missing[0], task, tile, worker);
  n_tiles = background.n_tiles;
  usleep (20000);
  CHECK (background.n_tiles <= n_tiles + 1);
  meet (&n_missing[1], task, tile, worker);
}

/* Runs first, while the pool has no threads to spare. */
static void
test_urgent_job_takes_all_cores (void)
{
  int n_cores = gge_get_default_n_threads ();
  atomic_int n_missing[2] = { n_cores, n_cores };
  pthread_t thread;
  int n_tiles;

  CHECK (pthread_create (&thread, NULL, run_background, NULL) == 0);
  while (background.n_tiles < 10)
    usleep (100);

  if (n_cores > 1)
    CHECK (run_tiles (&(GgeControl){ 0 }, n_cores, run_urgent_tile, n_missing));

  for (n_tiles = background.n_tiles; background.n_tiles < n_tiles + 10;)
    usleep (100);
  background.quit = true;
  pthread_join (thread, NULL);
}

static struct
{
  atomic_int n_holding;
  atomic_bool let_helper_go;
  atomic_bool let_caller_go;
} held;

/* Leaves the helper paused, with nothing more to do in its own job. */
static void
hold_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  held.n_holding++;
  while (!(worker->index == 0 ? held.let_caller_go : held.let_helper_go))
    usleep (100);
  usleep (2000); /* outlasts its time slice */
}

static void *
run_held (void *data)
{
  CHECK (run_tiles (&(GgeControl){ .n_threads = 2, .priority = 1 }, 2, hold_tile, NULL));
  return NULL;
}

static void
run_serial_tile (void *data, uint32_t task, int64_t tile, GgeWorker *worker)
{
  int n_joins;

  if (task > 0)
    return;

  /* This takes the pool's lock, so a helper that had still seen this tile waiting has joined. */
  gge_worker_set_away (worker, true);
  gge_worker_set_away (worker, false);
  n_joins = worker->job->n_joins;

  /* A helper that is slower than this can only make the check pass. */
  held.let_helper_go = true;
  usleep (30000);
  CHECK (worker->job->n_joins == n_joins);
}

/* By waiting there it would take a core from the job that it came from, again and again. */
static void
test_paused_helper_stays_out_of_urgent_job (void)
{
  GgeTask tasks[] = {
    { .n_tiles = 1, .successors = (uint32_t[]){ 1 }, .n_successors = 1 },
    { .n_tiles = 1, .n_predecessors = 1 },
  };
  const GgeControl control = { .n_threads = 2 };
  _Atomic (uint32_t) queue[4];
  pthread_t thread;
  GgeError error;
  GgeJob job;

  CHECK (pthread_create (&thread, NULL, run_held, NULL) == 0);
  while (held.n_holding < 2)
    usleep (100);

  gge_job_init (&job, &control, &error);
  CHECK (gge_job_run (&job, &(GgeTaskRange){ tasks, 0, 2, queue, run_serial_tile, NULL }));

  held.let_caller_go = true;
  pthread_join (thread, NULL);
}

typedef struct
{
  void (*job) (void *job_data);
  void *job_data;
  pthread_t threads[8];
  int n_threads;
} Lender;

static void *
run_lent (void *data)
{
  Lender *lender = data;

  lender->job (lender->job_data);
  return NULL;
}

static void
lend (void (*job) (void *job_data), void *job_data, void *data)
{
  Lender *lender = data;

  if (lender->n_threads == 0)
    *lender = (Lender){ .job = job, .job_data = job_data };
  CHECK (pthread_create (&lender->threads[lender->n_threads++], NULL, run_lent, lender) == 0);
}

static void
lend_own_thread (void (*job) (void *job_data), void *job_data, void *data)
{
  job (job_data);
}

static void
take_back (void *data)
{
  Lender *lender = data;

  while (lender->n_threads > 0)
    pthread_join (lender->threads[--lender->n_threads], NULL);
}

static void
test_lent_threads (void)
{
  Lender lender = { 0 };
  GgeExecutor executors[] = { { lend, take_back, &lender },
                              { lend_own_thread, take_back, &lender } };

  check_threads_meet (5, &executors[0]);
  for (uint64_t seed = 1; seed <= 40; seed++)
    run_web (seed, &(GgeControl){ .n_threads = 4, .executor = &executors[seed % 2] });
}

static void
test_pool_works_after_fork (void)
{
#ifndef __SANITIZE_THREAD__ /* which allows no new threads in the child */
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      check_threads_meet (3, NULL);
      _exit (0);
    }
  CHECK (waitpid (child, &status, 0) == child && status == 0);
#endif
}

static void
test_pool_grows (void)
{
  /* A thread that cannot be made only means fewer helpers. */
  gge_fault_arm (1);
  run_web (1, &(GgeControl){ .n_threads = GGE_MAX_THREADS });
  CHECK (gge_fault_arm (0) == 0);

  check_threads_meet (gge_get_default_n_threads () + 5, NULL);
}

#endif

int
main (void)
{
#if GGE_THREADS
  test_urgent_job_takes_all_cores ();
  test_paused_helper_stays_out_of_urgent_job ();
  test_lent_threads ();
  /* Set under qemu, which aborts if a forked child starts threads. */
  if (getenv ("GGE_TEST_CPU") == NULL)
    test_pool_works_after_fork ();
#endif
  test_each_tile_runs_once_and_in_order ();
#if GGE_THREADS
  test_pool_grows ();
#endif
  return 0;
}
