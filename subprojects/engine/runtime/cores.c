#include "runtime/cores.h"

#include "base/macros.h"
#include "runtime/control.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

/* The @index-th word of a file's first line as a number; 0 if there is none, or for "max". */
static int64_t
read_number (const char *folder, const char *name, int index)
{
  char path[PATH_MAX + 32], line[64];
  char *cursor = line;
  int64_t number = 0;
  FILE *file;

  snprintf (path, sizeof path, "%s/%s", folder, name);
  file = fopen (path, "re");
  if (!file)
    return 0;

  if (fgets (line, sizeof line, file))
    for (int i = 0; i <= index; i++)
      number = strtoll (cursor, &cursor, 10);
  fclose (file);
  return number;
}

static int64_t
apply_quota (int64_t n_cores, int64_t quota, int64_t period)
{
  return quota > 0 && period > 0 ? GGE_MIN (n_cores, gge_div_ceil (quota, period)) : n_cores;
}

/* A quota on any group above ours holds for us too. */
static int64_t
apply_group_quotas (int64_t n_cores, const char *mount, const char *group)
{
  char folder[PATH_MAX];

  snprintf (folder, sizeof folder, "%s%s", mount, group);
  while (strlen (folder) >= strlen (mount))
    {
      n_cores = apply_quota (n_cores, read_number (folder, "cpu.max", 0),
                             read_number (folder, "cpu.max", 1));
      n_cores = apply_quota (n_cores, read_number (folder, "cpu.cfs_quota_us", 0),
                             read_number (folder, "cpu.cfs_period_us", 0));
      *strrchr (folder, '/') = '\0';
    }
  return n_cores;
}

static int
count_cores (void)
{
  int64_t n_cores = sysconf (_SC_NPROCESSORS_ONLN);
  FILE *groups = fopen ("/proc/self/cgroup", "re");
  char line[PATH_MAX / 2];

#ifdef __linux__
  cpu_set_t allowed;

  if (sched_getaffinity (getpid (), sizeof allowed, &allowed) == 0)
    n_cores = CPU_COUNT (&allowed);
#endif

  /* Lines read "0::GROUP" in version 2, and "ID:CONTROLLERS:GROUP" in version 1. */
  while (groups && fgets (line, sizeof line, groups))
    {
      const char *group = strchr (line, '/');

      line[strcspn (line, "\n")] = '\0';
      if (group && strncmp (line, "0::", 3) == 0)
        n_cores = apply_group_quotas (n_cores, CGROUP_ROOT, group);
      else if (group && (strstr (line, ":cpu,") || strstr (line, ":cpu:")))
        n_cores = apply_group_quotas (n_cores, CGROUP_ROOT "/cpu", group);
    }
  if (groups)
    fclose (groups);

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
gge_leave_core (int core)
{
}

#endif
