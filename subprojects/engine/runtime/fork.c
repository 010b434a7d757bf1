#include "runtime/fork.h"

#if GGE_THREADS

#include "runtime/job.h"

#include <pthread.h>
#include <time.h>

#define NAP_NS 50000
#define MAX_WAIT_NS 100000000

static _Thread_local bool is_busy;
static atomic_int n_busy;
static atomic_int n_forks; /* in progress */

static void
nap (void)
{
  nanosleep (&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
}

static void
before_fork (void)
{
  int64_t deadline = gge_now_ns () + MAX_WAIT_NS;

  n_forks++;
  while (n_busy > (int) is_busy && gge_now_ns () < deadline)
    nap ();
}

static void
after_fork_in_parent (void)
{
  n_forks--;
}

static void
after_fork_in_child (void)
{
  n_forks = 0;
  n_busy = is_busy;
}

static void
guard_fork (void)
{
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
}

bool
gge_fork_set_busy (bool busy)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (busy == is_busy)
    return busy;

  pthread_once (&once, guard_fork);
  n_busy += busy ? 1 : -1;
  is_busy = busy;
  gge_fork_checkpoint ();
  return !busy;
}

void
gge_fork_checkpoint (void)
{
  /* Counting in before looking pairs with before_fork(). */
  while (n_forks > 0 && is_busy)
    {
      n_busy--;
      while (n_forks > 0)
        nap ();
      n_busy++;
    }
}

#else

bool
gge_fork_set_busy (bool busy)
{
  return false;
}

void
gge_fork_checkpoint (void)
{
}

#endif
