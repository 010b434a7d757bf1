#include "base/available.h"

#include "base/cgroup.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <inttypes.h>
#include <stdatomic.h>

/* Left to the host, for its own allocations and to show the error. */
#define HEADROOM ((int64_t) 32 << 20)
/* What may be taken without asking the system again. The headroom covers it. */
#define MAX_CREDIT (HEADROOM / 2)
/* Sums of a few such sizes do not overflow. */
#define UNLIMITED (INT64_MAX / 4)

/* How many more bytes the process may have in each place. */
typedef struct
{
  int64_t memory;
  int64_t swap;
  int64_t both;
} Room;

static _Atomic (int64_t) credit;

/* A group's usage includes cached files, which the kernel drops before it kills. */
static int64_t
read_droppable (const char *folder)
{
  /* Version 1 counts the groups below only in its totals. */
  int64_t inactive = gge_system_read (folder, "memory.stat", "total_inactive_file", 1, -1);

  if (inactive >= 0)
    return inactive + gge_system_read (folder, "memory.stat", "total_active_file", 1, 0);
  return gge_system_read (folder, "memory.stat", "inactive_file", 1, 0) +
         gge_system_read (folder, "memory.stat", "active_file", 1, 0) +
         gge_system_read (folder, "memory.stat", "slab_reclaimable", 1, 0);
}

static void
apply_limit (int64_t *room, const char *folder, const char *name, const char *usage, bool has_cache)
{
  int64_t left = gge_system_read (folder, name, "", 0, UNLIMITED);

  if (left >= UNLIMITED)
    return;
  left -= gge_system_read (folder, usage, "", 0, 0);
  if (has_cache && left < *room)
    left += read_droppable (folder);
  *room = GGE_CLAMP (left, 0, *room);
}

static void
apply_group (const char *folder, void *data)
{
  Room *room = data;

  apply_limit (&room->memory, folder, "memory.max", "memory.current", true);
  apply_limit (&room->memory, folder, "memory.limit_in_bytes", "memory.usage_in_bytes", true);
  if (room->swap == 0)
    return;
  apply_limit (&room->swap, folder, "memory.swap.max", "memory.swap.current", false);
  apply_limit (&room->both, folder, "memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes",
               true);
}

/* ZFS gives its cache back on demand, but MemAvailable leaves it out. */
static int64_t
read_zfs_cache (void)
{
  int64_t size = gge_system_read ("/proc/spl/kstat/zfs", "arcstats", "size", 2, 0);

  if (size > 0)
    size -= gge_system_read ("/proc/spl/kstat/zfs", "arcstats", "c_min", 2, 0);
  return GGE_MAX (size, 0);
}

static int64_t
read_available (void)
{
  Room room = {
    .memory = gge_system_read ("/proc", "meminfo", "MemAvailable:", 1, UNLIMITED >> 10) << 10,
    .swap = gge_system_read ("/proc", "meminfo", "SwapFree:", 1, 0) << 10,
    .both = UNLIMITED,
  };

  room.memory += read_zfs_cache ();
  gge_cgroup_foreach ("memory", apply_group, &room);
  return GGE_MAX (GGE_MIN (room.memory + room.swap, room.both) - HEADROOM, 0);
}

bool
gge_memory_check (uint64_t size, const char *what, GgeError *error)
{
  int64_t available;

  if (size == 0 ||
      (size <= MAX_CREDIT &&
       atomic_fetch_sub_explicit (&credit, (int64_t) size, memory_order_relaxed) >= (int64_t) size))
    return true;

  available = read_available ();
  if (size <= (uint64_t) available)
    {
      credit = GGE_MIN (available - (int64_t) size, MAX_CREDIT);
      return true;
    }

  credit = 0;
  return gge_error_set (
      error, GGE_ERROR_MEMORY,
      /* Translators: First comes what the memory is for, such as “the weights”. */
      _ ("Out of memory for %s: %" PRIu64 " MB are needed, and %" PRId64 " MB are available"),
      _ (what), (size - 1) / 1000000 + 1, available / 1000000);
}
