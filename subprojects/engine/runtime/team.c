#include "runtime/team.h"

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

/* Within a job, a thread waits this long for another's last tile. One that slept instead may be woken
 * on its waker's core, and not run before the next tick. It is less than a slice, so it does end. */
#define TILE_WAIT_NS 500000

/* After a job, a helper waits for the next for this share of the time that it took, up to a limit.
 * That is what a caller may need to sample a token, or to hand many results to Python. */
#define LINGER_SHARE 4
#define MAX_LINGER_NS 300000

#define LOCK_TRIES 100

/* How often a caller that gave way to a more urgent job polls the abort callback. */
#define NAP_NS 500000

/* A pool thread offers its core to other processes this often, between tiles. That is shorter
 * than the kernel's time slice, so it is rarely preempted inside a tile that others wait for. */
#define SLICE_NS 1000000

/* From this priority on, which is G_PRIORITY_LOW, a job leaves the cores to other programs. */
#define BACKGROUND_PRIORITY 300

/* So many such jobs can run at once on all cores. Further ones compute as other jobs do. */
#define BACKGROUND_JOBS 2

/* How often the caller of such a job polls the abort callback and reports progress. */
#define WATCH_NS 2000000

/* A thread cannot regain the priority that it gave up, so the pool has two groups. */
typedef struct
{
  pthread_cond_t wanted;
  int n_threads;
} Group;

struct GgeTeam
{
  GgeJob *job;
  Group *group; /* where its helpers come from */
  int64_t start_ns;

  /* Written under the pool's lock, read anywhere. */
  atomic_int n_awake;    /* members that are working or spinning */
  atomic_int allowance;  /* how many more urgent jobs leave room for */
  atomic_int waker_core; /* where the last offer came from */

  /* Under the pool's lock. */
  GgeTeam *next;
  int n_members;
  int n_asleep;
  bool seats[GGE_MAX_THREADS]; /* the worker indices that are taken */
  pthread_cond_t changed;      /* there is work, the job is over, or the last helper left */
};

static struct
{
  pthread_mutex_t lock;
  GgeTeam *teams; /* the most urgent first */
  Group foreground, background;
  int n_reserved; /* background threads, for the teams whose callers only watch */
  atomic_uint n_offers;
} pool = {
  .lock = PTHREAD_MUTEX_INITIALIZER,
  .foreground.wanted = PTHREAD_COND_INITIALIZER,
  .background.wanted = PTHREAD_COND_INITIALIZER,
};

static _Thread_local bool is_background_thread;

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
uses_pool (const GgeTeam *team)
{
  return !team->job->control->executor;
}

static bool
has_room (GgeTeam *team)
{
  return uses_pool (team) && team->n_members < team->job->n_threads &&
         team->n_awake < team->allowance && !gge_job_is_over (team->job);
}

static bool
wants_helper (GgeTeam *team)
{
  return has_room (team) && gge_job_has_work (team->job);
}

/* Shares the cores out by priority, and wakes threads for a team that got more of them. */
static void
rebalance (void)
{
  int n_cores = gge_get_default_n_threads ();
  int n_awake = 0, n_ahead = 0, priority = 0;

  for (GgeTeam *team = pool.teams; team; team = team->next)
    {
      int n_threads = team->job->n_threads;
      int allowance;

      if (team->job->control->priority != priority)
        n_ahead = n_awake;
      priority = team->job->control->priority;
      n_awake += team->n_awake;

      allowance = GGE_MIN (n_threads, GGE_MAX (n_cores, n_threads) - n_ahead);
      if (allowance > atomic_exchange (&team->allowance, allowance) && allowance > 0)
        {
          pthread_cond_broadcast (&team->changed);
          if (wants_helper (team))
            pthread_cond_broadcast (&team->group->wanted);
        }
    }
}

static void
count_awake (GgeTeam *team, int change)
{
  team->n_awake += change;
  if (pool.teams && pool.teams->next)
    rebalance ();
}

static GgeWorker
join (GgeTeam *team)
{
  int seat = 0;

  while (team->seats[seat])
    seat++;
  team->seats[seat] = true;
  team->n_members++;
  team->job->n_joins++;
  count_awake (team, 1);
  return gge_job_get_worker (team->job, seat);
}

static void
leave (GgeTeam *team, const GgeWorker *worker)
{
  team->seats[worker->index] = false;
  team->n_members--;
  count_awake (team, -1);
  if (gge_job_is_over (team->job) || (team->n_asleep > 0 && gge_job_has_work (team->job)))
    pthread_cond_broadcast (&team->changed);
}

bool
gge_team_must_yield (GgeTeam *team, const GgeWorker *worker)
{
  int allowance = atomic_load_explicit (&team->allowance, memory_order_relaxed);

  gge_fork_checkpoint ();
  if (worker->index == 0 && worker->slice_end_ns == 0)
    return allowance < 1;
  return atomic_load_explicit (&team->n_awake, memory_order_relaxed) > allowance ||
         (worker->slice_end_ns > 0 && gge_now_ns () > worker->slice_end_ns);
}

/* Works until the job is over, the thread must yield, or it has been idle for a moment.
 * Returns false in the last case. */
static bool
work_and_spin (GgeTeam *team, GgeWorker *worker)
{
  bool was_busy = gge_fork_set_busy (true);
  uint32_t place = team->job->head;
  bool is_idle = false;
  int64_t deadline = 0;

  while (!is_idle && !gge_job_is_over (team->job) && !gge_team_must_yield (team, worker))
    {
      if (gge_job_find_work (team->job, &place))
        {
          gge_job_work (team->job, worker, &place);
          deadline = 0;
        }
      else if (deadline == 0)
        deadline = gge_now_ns () + TILE_WAIT_NS;
      else if (gge_now_ns () < deadline)
        relax ();
      else
        is_idle = true;
    }
  team->job->head = place;
  gge_fork_set_busy (was_busy);
  return !is_idle;
}

static void
nap (GgeTeam *team, int64_t duration_ns)
{
  int64_t end = gge_now_ns () + duration_ns;
  struct timespec until = { (time_t) (end / 1000000000), (long) (end % 1000000000) };

  pthread_cond_timedwait (&team->changed, &pool.lock, &until);
}

/* The life of the caller and of an embedder's threads, which stay until the job is over. */
static void
stay_to_the_end (GgeTeam *team, GgeWorker *worker)
{
  for (;;)
    {
      work_and_spin (team, worker);
      if (gge_job_is_over (team->job) || !gge_job_poll (team->job))
        return;

      /* Counting out before looking for work pairs with gge_team_offer(). */
      lock_pool ();
      count_awake (team, -1);
      team->n_asleep++;
      if (team->allowance < 1)
        nap (team, NAP_NS);
      else if (!gge_job_is_over (team->job) && !gge_job_has_work (team->job))
        pthread_cond_wait (&team->changed, &pool.lock);
      team->n_asleep--;
      count_awake (team, 1);
      pthread_mutex_unlock (&pool.lock);
    }
}

static GgeTeam *
find_team_to_help (const Group *group)
{
  GgeTeam *team = pool.teams;

  while (team && !(team->group == group && wants_helper (team)))
    team = team->next;
  return team;
}

/* A thread that only paused goes back to a team that has no tile ready just now, since on many
 * cores that is so most of the time, and waking it again would hold up the run. It keeps to the
 * @priority that it worked at: by waiting in a more urgent team, it would push another thread off
 * its work, which would then do the same. */
static GgeTeam *
find_team_to_wait_in (const Group *group, int priority)
{
  GgeTeam *team = pool.teams;

  while (team &&
         !(team->group == group && team->job->control->priority == priority && has_room (team)))
    team = team->next;
  return team;
}

/* Jobs tend to come in a row, so the next one is worth a short wait. */
static void
spin_for_offer (int64_t job_ns)
{
  unsigned n_offers = pool.n_offers;
  int64_t now = gge_now_ns (), turn_end = now + SPIN_NS;
  int64_t deadline = now + GGE_CLAMP (job_ns / LINGER_SHARE, SPIN_NS, MAX_LINGER_NS);

  pthread_mutex_unlock (&pool.lock);
  for (; pool.n_offers == n_offers && now < deadline; now = gge_now_ns ())
    if (now < turn_end)
      relax ();
    else
      {
        /* The thread that takes the results may be waiting for this core. */
        sched_yield ();
        turn_end = now + SPIN_NS;
      }
  lock_pool ();
}

static void *
pool_thread (void *data)
{
  Group *group = data;
  int64_t slice_end = 0;
  bool paused = false;
  int priority = 0; /* of the last job */

#ifdef __linux__
  pthread_setname_np (pthread_self (), "ggml-worker");
#endif
  is_background_thread = group == &pool.background;
  if (is_background_thread)
    gge_step_back ();

  lock_pool ();
  for (;;)
    {
      GgeWorker worker;
      GgeTeam *team;
      int64_t job_ns;
      bool over;

      if (gge_now_ns () > slice_end)
        {
          pthread_mutex_unlock (&pool.lock);
          sched_yield ();
          slice_end = gge_now_ns () + SLICE_NS;
          lock_pool ();
        }

      team = find_team_to_help (group);
      if (!team && paused)
        team = find_team_to_wait_in (group, priority);
      if (!team)
        {
          paused = false;
          pthread_cond_wait (&group->wanted, &pool.lock);
          slice_end = gge_now_ns () + SLICE_NS;
          continue;
        }

      worker = join (team);
      worker.slice_end_ns = slice_end;
      priority = team->job->control->priority;
      pthread_mutex_unlock (&pool.lock);
      gge_leave_core (team->waker_core);
      paused = work_and_spin (team, &worker);
      lock_pool ();
      over = gge_job_is_over (team->job);
      job_ns = gge_now_ns () - team->start_ns;
      leave (team, &worker);

      if (over && !find_team_to_help (group))
        spin_for_offer (job_ns);
    }
  return NULL;
}

/* If the system has no thread to give, fewer do the same work. */
static void
grow_group (Group *group, int n_threads)
{
  sigset_t blocked, saved;
  pthread_t thread;

  /* A new thread would inherit the low priority. */
  if (group->n_threads >= n_threads || (is_background_thread && group != &pool.background))
    return;

  /* The host's signals are for the host's threads; faults stay with whoever causes them. */
  sigfillset (&blocked);
  sigdelset (&blocked, SIGSEGV);
  sigdelset (&blocked, SIGBUS);
  sigdelset (&blocked, SIGILL);
  sigdelset (&blocked, SIGFPE);
  pthread_sigmask (SIG_BLOCK, &blocked, &saved);

  while (group->n_threads < n_threads && !gge_fault_due () &&
         pthread_create (&thread, NULL, pool_thread, group) == 0)
    {
      pthread_detach (thread);
      group->n_threads++;
    }
  pthread_sigmask (SIG_SETMASK, &saved, NULL);
}

void
gge_team_offer (GgeTeam *team, int64_t n_tiles)
{
  int64_t n_wanted;

  if (team->n_awake >= team->allowance)
    return;

  lock_pool ();
  team->waker_core = gge_get_core ();
  n_wanted = GGE_MIN (n_tiles, team->allowance - team->n_awake) - team->n_asleep;
  if (team->n_asleep > 0)
    pthread_cond_broadcast (&team->changed);
  if (uses_pool (team))
    grow_group (team->group, team->job->n_threads - 1);
  pthread_mutex_unlock (&pool.lock);

  pool.n_offers++;
  for (int64_t i = 0; i < n_wanted && uses_pool (team); i++)
    pthread_cond_signal (&team->group->wanted);
}

void
gge_team_set_away (GgeTeam *team, bool away)
{
  lock_pool ();
  count_awake (team, away ? -1 : 1);
  pthread_mutex_unlock (&pool.lock);
}

static void
lent_thread (void *data)
{
  GgeTeam *team = data;
  GgeWorker worker;

  lock_pool ();
  worker = join (team);
  pthread_mutex_unlock (&pool.lock);

  stay_to_the_end (team, &worker);

  lock_pool ();
  leave (team, &worker);
  pthread_mutex_unlock (&pool.lock);
}

static void
run_on_lent_threads (GgeTeam *team, GgeWorker *worker)
{
  const GgeExecutor *executor = team->job->control->executor;

  for (int i = 1; i < team->job->n_threads; i++)
    executor->start (lent_thread, team, executor->data);

  stay_to_the_end (team, worker);

  lock_pool ();
  pthread_cond_broadcast (&team->changed);
  pthread_mutex_unlock (&pool.lock);
  if (team->job->n_threads > 1)
    executor->wait (executor->data);
}

/* Gives the caller's seat to the background group, if that has a thread for each seat of each such
 * team. Then none can wait for ever for a thread that is held up in another's tile. */
static bool
give_up_seat (GgeTeam *team)
{
  int n_threads = team->job->n_threads;
  int n_needed = pool.n_reserved + n_threads;
  int n_wanted = BACKGROUND_JOBS * GGE_MAX (n_threads, gge_get_default_n_threads ());

  if (team->job->control->priority < BACKGROUND_PRIORITY)
    return false;

  grow_group (&pool.background, GGE_MIN (n_wanted, GGE_MAX_THREADS));
  if (pool.background.n_threads < n_needed)
    return false;

  pool.n_reserved = n_needed;
  team->group = &pool.background;
  team->seats[0] = false;
  team->n_members = 0;
  team->n_awake = 0;
  return true;
}

/* The life of a caller that gave up its seat. */
static void
watch (GgeTeam *team)
{
  while (gge_job_advance (team->job, 0) && !gge_job_is_over (team->job))
    {
      lock_pool ();
      if (wants_helper (team))
        pthread_cond_broadcast (&team->group->wanted);
      if (!gge_job_is_over (team->job))
        nap (team, WATCH_NS);
      pthread_mutex_unlock (&pool.lock);
    }
}

static void
run_on_pool (GgeTeam *team, GgeWorker *worker, int64_t n_ready_tiles)
{
  GgeTeam **link = &pool.teams;
  int64_t deadline;
  bool works;

  lock_pool ();
  works = !give_up_seat (team);
  while (*link && (*link)->job->control->priority <= team->job->control->priority)
    link = &(*link)->next;
  team->next = *link;
  *link = team;
  rebalance ();
  pthread_mutex_unlock (&pool.lock);

  if (works && n_ready_tiles > 1)
    gge_team_offer (team, n_ready_tiles - 1);
  if (works)
    stay_to_the_end (team, worker);
  else
    watch (team);

  deadline = gge_now_ns () + SPIN_NS;
  while (team->n_awake > works && gge_now_ns () < deadline)
    relax ();

  lock_pool ();
  while (team->n_members > works)
    pthread_cond_wait (&team->changed, &pool.lock);
  if (!works)
    pool.n_reserved -= team->job->n_threads;
  for (link = &pool.teams; *link != team;)
    link = &(*link)->next;
  *link = team->next;
  rebalance ();
  pthread_mutex_unlock (&pool.lock);
}

void
gge_team_run (GgeJob *job, int64_t n_ready_tiles)
{
  GgeTeam team = {
    .job = job,
    .group = &pool.foreground,
    .start_ns = gge_now_ns (),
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
  pthread_cond_init (&team.changed, &attributes);
  pthread_condattr_destroy (&attributes);

  job->team = &team;
  if (uses_pool (&team))
    run_on_pool (&team, &worker, n_ready_tiles);
  else
    run_on_lent_threads (&team, &worker);
  job->team = NULL;

  pthread_cond_destroy (&team.changed);
  gge_fork_set_busy (was_busy);
}

/* No thread survives fork(), so the child starts with an empty pool. */
static void
reset_in_child (void)
{
  pthread_mutex_init (&pool.lock, NULL);
  pthread_cond_init (&pool.foreground.wanted, NULL);
  pthread_cond_init (&pool.background.wanted, NULL);
  pool.teams = NULL;
  pool.foreground.n_threads = pool.background.n_threads = pool.n_reserved = 0;
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (NULL, NULL, reset_in_child);
}

#endif
