#include "runtime/fork.h"

#if GGE_THREADS

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#define NAP_NS 100000

/* Not a deadline, which could pass while the whole process is stopped or throttled. */
#define MAX_NAPS 1000

static _Thread_local bool is_busy;
static _Thread_local int n_sections;
static atomic_int n_busy;  /* threads that fork() waits for */
static atomic_int n_forks; /* in progress */

static bool
is_counted (void)
{
  return is_busy || n_sections > 0;
}

static void
nap (void)
{
  nanosleep (&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
}

static void
before_fork (void)
{
  n_forks++;
  for (int i = 0; i < MAX_NAPS && n_busy > (int) is_counted (); i++)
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
  n_busy = is_counted ();
}

static void
guard_fork (void)
{
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Counting in before looking pairs with before_fork(). */
static void
let_forks_pass (void)
{
  while (n_forks > 0)
    {
      n_busy--;
      while (n_forks > 0)
        nap ();
      n_busy++;
    }
}

static void
count_in (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, guard_fork);
  n_busy++;
  let_forks_pass ();
}

bool
gge_fork_set_busy (bool busy)
{
  bool was_busy = is_busy;

  if (busy && !is_counted ())
    count_in ();
  is_busy = busy;
  if (was_busy && !is_counted ())
    n_busy--;
  return was_busy;
}

void
gge_fork_checkpoint (void)
{
  if (n_forks > 0 && is_busy && n_sections == 0)
    let_forks_pass ();
}

void
gge_fork_enter_section (void)
{
  if (!is_counted ())
    count_in ();
  n_sections++;
}

void
gge_fork_leave_section (void)
{
  n_sections--;
  if (!is_counted ())
    n_busy--;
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

void
gge_fork_enter_section (void)
{
}

void
gge_fork_leave_section (void)
{
}

#endif
