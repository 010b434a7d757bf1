#include "runtime/crew.h"

#include "base/memory.h"
#include "runtime/cores.h"
#include "runtime/fork.h"

#if GGE_THREADS

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

/* About what it costs to put a thread to sleep and wake it again. */
#define SPIN_NS 60000

#define LOCK_TRIES 100

/* How often a caller that gave way to a more urgent job polls the abort callback. */
#define NAP_NS 500000

/* A pool thread offers its core to other processes this often, between tiles. That is shorter
 * than the kernel's time slice, so it is rarely preempted inside a tile that others wait for. */
#define STINT_NS 1000000

struct GgeCrew
{
  GgeJob *job;

  /* Written under the pool's lock, read anywhere. */
  atomic_int n_awake;    /* members that are working or spinning */
  atomic_int allowance;  /* how many more urgent jobs leave room for */
  atomic_int waker_core; /* where the last offer came from */

  /* Under the pool's lock. */
  GgeCrew *next;
  int n_members;
  int n_asleep;
  bool seats[GGE_MAX_THREADS]; /* the worker indices that are taken */
  pthread_cond_t changed;      /* there is work, the job is over, or the last helper left */
};

static struct
{
  pthread_mutex_t lock;
  pthread_cond_t wanted;
  GgeCrew *crews; /* the most urgent first */
  int n_threads;
  atomic_uint n_offers;
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER, .wanted = PTHREAD_COND_INITIALIZER };

static void
relax (void)
{
  for (int i = 0; i < 4; i++)
    {
#if defined(__x86_64__)
      __builtin_ia32_pause ();
#elif defined(__aarch64__)
      __asm__ volatile("yield");
#endif
    }
}

/* The lock is held for far less time than it takes to sleep on it. */
static void
lock_pool (void)
{
  for (int i = 0; i < LOCK_TRIES; i++, relax ())
    if (pthread_mutex_trylock (&pool.lock) == 0)
      return;
  pthread_mutex_lock (&pool.lock);
}

static bool
uses_pool (const GgeCrew *crew)
{
  return !crew->job->control->executor;
}

static bool
has_room (GgeCrew *crew)
{
  return uses_pool (crew) && crew->n_members < crew->job->n_threads &&
         crew->n_awake < crew->allowance && !gge_job_is_over (crew->job);
}

static bool
wants_helper (GgeCrew *crew)
{
  return has_room (crew) && gge_job_has_work (crew->job);
}

/* Shares the cores out by priority, and wakes threads for a crew that got more of them. */
static void
rebalance (void)
{
  int n_cores = gge_get_default_n_threads ();
  int n_awake = 0, n_ahead = 0, priority = 0;

  for (GgeCrew *crew = pool.crews; crew; crew = crew->next)
    {
      int n_threads = crew->job->n_threads;
      int allowance;

      if (crew->job->control->priority != priority)
        n_ahead = n_awake;
      priority = crew->job->control->priority;
      n_awake += crew->n_awake;

      allowance = GGE_MIN (n_threads, GGE_MAX (n_cores, n_threads) - n_ahead);
      if (allowance > atomic_exchange (&crew->allowance, allowance) && allowance > 0)
        {
          pthread_cond_broadcast (&crew->changed);
          if (wants_helper (crew))
            pthread_cond_broadcast (&pool.wanted);
        }
    }
}

static void
count_awake (GgeCrew *crew, int change)
{
  crew->n_awake += change;
  if (pool.crews && pool.crews->next)
    rebalance ();
}

static GgeWorker
join (GgeCrew *crew)
{
  int seat = 0;

  while (crew->seats[seat])
    seat++;
  crew->seats[seat] = true;
  crew->n_members++;
  count_awake (crew, 1);
  return gge_job_get_worker (crew->job, seat);
}

static void
leave (GgeCrew *crew, const GgeWorker *worker)
{
  crew->seats[worker->index] = false;
  crew->n_members--;
  count_awake (crew, -1);
  if (gge_job_is_over (crew->job) || gge_job_has_work (crew->job))
    pthread_cond_broadcast (&crew->changed);
}

bool
gge_crew_must_yield (GgeCrew *crew, const GgeWorker *worker)
{
  int allowance = atomic_load_explicit (&crew->allowance, memory_order_relaxed);

  gge_fork_checkpoint ();
  if (worker->index == 0)
    return allowance < 1;
  return atomic_load_explicit (&crew->n_awake, memory_order_relaxed) > allowance ||
         (worker->stint_end_ns > 0 && gge_now_ns () > worker->stint_end_ns);
}

/* Works until the job is over, the thread must yield, or it has been idle for a moment.
 * Returns false in the last case. */
static bool
work_and_spin (GgeCrew *crew, GgeWorker *worker)
{
  bool was_busy = gge_fork_set_busy (true);
  bool is_idle = false;
  int64_t deadline = 0;

  while (!is_idle && !gge_job_is_over (crew->job) && !gge_crew_must_yield (crew, worker))
    {
      if (gge_job_has_work (crew->job))
        {
          gge_job_work (crew->job, worker);
          deadline = 0;
        }
      else if (deadline == 0)
        deadline = gge_now_ns () + SPIN_NS;
      else if (gge_now_ns () < deadline)
        relax ();
      else
        is_idle = true;
    }
  gge_fork_set_busy (was_busy);
  return !is_idle;
}

static void
nap (GgeCrew *crew)
{
  int64_t end = gge_now_ns () + NAP_NS;
  struct timespec until = { (time_t) (end / 1000000000), (long) (end % 1000000000) };

  pthread_cond_timedwait (&crew->changed, &pool.lock, &until);
}

/* The life of the caller and of an embedder's threads, which stay until the job is over. */
static void
stay_to_the_end (GgeCrew *crew, GgeWorker *worker)
{
  for (;;)
    {
      work_and_spin (crew, worker);
      if (gge_job_is_over (crew->job) || !gge_job_poll (crew->job))
        return;

      /* Counting out before looking for work pairs with gge_crew_offer(). */
      lock_pool ();
      count_awake (crew, -1);
      crew->n_asleep++;
      if (crew->allowance < 1)
        nap (crew);
      else if (!gge_job_is_over (crew->job) && !gge_job_has_work (crew->job))
        pthread_cond_wait (&crew->changed, &pool.lock);
      crew->n_asleep--;
      count_awake (crew, 1);
      pthread_mutex_unlock (&pool.lock);
    }
}

static GgeCrew *
find_crew_to_help (void)
{
  GgeCrew *crew = pool.crews;

  while (crew && !wants_helper (crew))
    crew = crew->next;
  return crew;
}

/* A thread that only paused goes back to a crew that has no tile ready just now, since on many
 * cores that is so most of the time, and waking it again would hold up the run. It keeps to the
 * @priority that it worked at: by waiting in a more urgent crew, it would push another thread off
 * its work, which would then do the same. */
static GgeCrew *
find_crew_to_wait_in (int priority)
{
  GgeCrew *crew = pool.crews;

  while (crew && !(crew->job->control->priority == priority && has_room (crew)))
    crew = crew->next;
  return crew;
}

/* Jobs tend to come in a row, so the next one is worth a short wait. */
static void
spin_for_offer (void)
{
  unsigned n_offers = pool.n_offers;
  int64_t deadline = gge_now_ns () + SPIN_NS;

  pthread_mutex_unlock (&pool.lock);
  while (pool.n_offers == n_offers && gge_now_ns () < deadline)
    relax ();
  lock_pool ();
}

static void *
pool_thread (void *unused)
{
  int64_t stint_end = 0;
  bool paused = false;
  int priority = 0; /* of the last job */

#ifdef __linux__
  pthread_setname_np (pthread_self (), "ggml-worker");
#endif

  lock_pool ();
  for (;;)
    {
      GgeWorker worker;
      GgeCrew *crew;
      bool over;

      if (gge_now_ns () > stint_end)
        {
          pthread_mutex_unlock (&pool.lock);
          sched_yield ();
          stint_end = gge_now_ns () + STINT_NS;
          lock_pool ();
        }

      crew = find_crew_to_help ();
      if (!crew && paused)
        crew = find_crew_to_wait_in (priority);
      if (!crew)
        {
          paused = false;
          pthread_cond_wait (&pool.wanted, &pool.lock);
          stint_end = gge_now_ns () + STINT_NS;
          continue;
        }

      worker = join (crew);
      worker.stint_end_ns = stint_end;
      priority = crew->job->control->priority;
      pthread_mutex_unlock (&pool.lock);
      gge_leave_core (crew->waker_core);
      paused = work_and_spin (crew, &worker);
      lock_pool ();
      over = gge_job_is_over (crew->job);
      leave (crew, &worker);

      if (over && !find_crew_to_help ())
        spin_for_offer ();
    }
  return NULL;
}

/* If the system has no thread to give, fewer do the same work. */
static void
grow_pool (int n_threads)
{
  sigset_t blocked, saved;
  pthread_t thread;

  /* The host's signals are for the host's threads; faults stay with whoever causes them. */
  sigfillset (&blocked);
  sigdelset (&blocked, SIGSEGV);
  sigdelset (&blocked, SIGBUS);
  sigdelset (&blocked, SIGILL);
  sigdelset (&blocked, SIGFPE);
  pthread_sigmask (SIG_BLOCK, &blocked, &saved);

  while (pool.n_threads < n_threads && !gge_fault_due () &&
         pthread_create (&thread, NULL, pool_thread, NULL) == 0)
    {
      pthread_detach (thread);
      pool.n_threads++;
    }
  pthread_sigmask (SIG_SETMASK, &saved, NULL);
}

void
gge_crew_offer (GgeCrew *crew, int64_t n_tiles)
{
  int64_t n_wanted;

  if (crew->n_awake >= crew->allowance)
    return;

  lock_pool ();
  crew->waker_core = gge_get_core ();
  n_wanted = GGE_MIN (n_tiles, crew->allowance - crew->n_awake) - crew->n_asleep;
  if (crew->n_asleep > 0)
    pthread_cond_broadcast (&crew->changed);
  if (uses_pool (crew) && pool.n_threads < crew->job->n_threads - 1)
    grow_pool (crew->job->n_threads - 1);
  pthread_mutex_unlock (&pool.lock);

  pool.n_offers++;
  for (int64_t i = 0; i < n_wanted && uses_pool (crew); i++)
    pthread_cond_signal (&pool.wanted);
}

void
gge_crew_set_away (GgeCrew *crew, bool away)
{
  lock_pool ();
  count_awake (crew, away ? -1 : 1);
  pthread_mutex_unlock (&pool.lock);
}

static void
lent_thread (void *data)
{
  GgeCrew *crew = data;
  GgeWorker worker;

  lock_pool ();
  worker = join (crew);
  pthread_mutex_unlock (&pool.lock);

  stay_to_the_end (crew, &worker);

  lock_pool ();
  leave (crew, &worker);
  pthread_mutex_unlock (&pool.lock);
}

static void
run_on_lent_threads (GgeCrew *crew, GgeWorker *worker)
{
  const GgeExecutor *executor = crew->job->control->executor;

  for (int i = 1; i < crew->job->n_threads; i++)
    executor->start (lent_thread, crew, executor->data);

  stay_to_the_end (crew, worker);

  lock_pool ();
  pthread_cond_broadcast (&crew->changed);
  pthread_mutex_unlock (&pool.lock);
  if (crew->job->n_threads > 1)
    executor->wait (executor->data);
}

static void
run_on_pool (GgeCrew *crew, GgeWorker *worker, int64_t n_ready_tiles)
{
  GgeCrew **link = &pool.crews;
  int64_t deadline;

  lock_pool ();
  while (*link && (*link)->job->control->priority <= crew->job->control->priority)
    link = &(*link)->next;
  crew->next = *link;
  *link = crew;
  rebalance ();
  pthread_mutex_unlock (&pool.lock);

  if (n_ready_tiles > 1)
    gge_crew_offer (crew, n_ready_tiles - 1);
  stay_to_the_end (crew, worker);

  deadline = gge_now_ns () + SPIN_NS;
  while (crew->n_awake > 1 && gge_now_ns () < deadline)
    relax ();

  lock_pool ();
  while (crew->n_members > 1)
    pthread_cond_wait (&crew->changed, &pool.lock);
  for (link = &pool.crews; *link != crew;)
    link = &(*link)->next;
  *link = crew->next;
  rebalance ();
  pthread_mutex_unlock (&pool.lock);
}

void
gge_crew_run (GgeJob *job, int64_t n_ready_tiles)
{
  GgeCrew crew = {
    .job = job,
    .n_awake = 1,
    .allowance = job->n_threads,
    .waker_core = -1,
    .n_members = 1,
    .seats = { true },
  };
  GgeWorker worker = gge_job_get_worker (job, 0);
  pthread_condattr_t attributes;
  /* Unless it works, the caller only waits for helpers, which fork() may be holding back. */
  bool was_busy = gge_fork_set_busy (false);

  pthread_condattr_init (&attributes);
  pthread_condattr_setclock (&attributes, CLOCK_MONOTONIC);
  pthread_cond_init (&crew.changed, &attributes);
  pthread_condattr_destroy (&attributes);

  job->crew = &crew;
  if (uses_pool (&crew))
    run_on_pool (&crew, &worker, n_ready_tiles);
  else
    run_on_lent_threads (&crew, &worker);
  job->crew = NULL;

  pthread_cond_destroy (&crew.changed);
  gge_fork_set_busy (was_busy);
}

/* No thread survives fork(), so the child starts with an empty pool. */
static void
reset_in_child (void)
{
  pthread_mutex_init (&pool.lock, NULL);
  pthread_cond_init (&pool.wanted, NULL);
  pool.crews = NULL;
  pool.n_threads = 0;
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (NULL, NULL, reset_in_child);
}

#endif
