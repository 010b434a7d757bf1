#include "runtime/cores.h"

#include "base/cgroup.h"
#include "base/macros.h"
#include "runtime/control.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define NICE_STEP 10

static int64_t
apply_quota (int64_t n_cores, int64_t quota, int64_t period)
{
  return quota > 0 && period > 0 ? GGE_MIN (n_cores, gge_div_ceil (quota, period)) : n_cores;
}

/* Version 2 of control groups has the first file, and version 1 the others. */
static void
apply_group_quota (const char *folder, void *data)
{
  int64_t *n_cores = data;

  *n_cores = apply_quota (*n_cores, gge_system_read (folder, "cpu.max", "", 0, 0),
                          gge_system_read (folder, "cpu.max", "", 1, 0));
  *n_cores = apply_quota (*n_cores, gge_system_read (folder, "cpu.cfs_quota_us", "", 0, 0),
                          gge_system_read (folder, "cpu.cfs_period_us", "", 0, 0));
}

static int
count_cores (void)
{
  int64_t n_cores = sysconf (_SC_NPROCESSORS_ONLN);

#ifdef __linux__
  cpu_set_t allowed;

  if (sched_getaffinity (getpid (), sizeof allowed, &allowed) == 0)
    n_cores = CPU_COUNT (&allowed);
#endif

  gge_cgroup_foreach ("cpu", apply_group_quota, &n_cores);
  return (int) GGE_CLAMP (n_cores, 1, GGE_MAX_THREADS);
}

int
gge_get_default_n_threads (void)
{
  static atomic_int n_cores;

  if (n_cores == 0)
    n_cores = GGE_THREADS ? count_cores () : 1;
  return n_cores;
}

#ifdef __linux__

int
gge_get_core (void)
{
  return sched_getcpu ();
}

/* On Linux each thread has its own nice value, and the process's id names its first thread. This
 * step leaves a tenth of a busy core. A larger one gains other programs little, and a cancel has to
 * wait until a thread that was preempted in a tile gets its turn again. */
void
gge_step_back (void)
{
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, (id_t) getpid ()) + NICE_STEP);
}

void
gge_leave_core (int core)
{
  cpu_set_t allowed, others;

  if (core < 0 || core != sched_getcpu () || sched_getaffinity (0, sizeof allowed, &allowed) != 0)
    return;

  others = allowed;
  CPU_CLR (core, &others);
  if (CPU_COUNT (&others) > 0 && sched_setaffinity (0, sizeof others, &others) == 0)
    sched_setaffinity (0, sizeof allowed, &allowed);
}

#else

int
gge_get_core (void)
{
  return -1;
}

void
gge_step_back (void)
{
}

void
gge_leave_core (int core)
{
}

#endif
