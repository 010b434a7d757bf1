#include "backends/residence.h"

#include "base/available.h"
#include "base/i18n.h"
#include "base/lock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_PAGES (GGE_MAX_COPY_SIZE / GGE_STATE_PAGE_SIZE)

typedef struct
{
  GgeBuffer *offered; /* the copy that the next plan gets; under gge_lock() */

  GgeBuffer *current;        /* a copy that is up to date, or NULL; changed under gge_lock() */
  atomic_bool host_is_stale; /* only @current is */
  bool host_has_data;        /* otherwise the state's own buffer is untouched zeros */
  atomic_bool was_reset;
} Home;

static Home *
get_home (const GgeBuffer *state)
{
  return state->home->data;
}

static void
free_home (void *data)
{
  Home *home = data;

  gge_buffer_unref (home->offered);
  gge_buffer_unref (home->current);
  free (home);
}

bool
gge_residence_attach (GgeBuffer *state, GgeError *error)
{
  GgeBuffer *spare;
  Home *home;

  gge_lock ();
  spare = state->home;
  gge_unlock ();
  if (spare)
    return true;

  home = gge_alloc (1, sizeof *home, error);
  spare = home ? gge_buffer_wrap (home, 0, 0, free_home, home, error) : NULL;
  if (!spare)
    return false;

  gge_lock ();
  if (!state->home)
    {
      state->home = spare;
      spare = NULL;
    }
  gge_unlock ();
  gge_buffer_unref (spare);
  return true;
}

static GgeBuffer *
find_copy_locked (const GgeBuffer *state, const GgeDevice *device)
{
  GgeBuffer *copy = state->home ? get_home (state)->offered : NULL;

  return copy && gge_device_buffer_get_device (copy) == device ? copy : NULL;
}

bool
gge_residence_has_copy (GgeBuffer *state, const GgeDevice *device)
{
  bool found;

  gge_lock ();
  found = find_copy_locked (state, device) != NULL;
  gge_unlock ();
  return found;
}

GgeBuffer *
gge_residence_dup_copy (GgeBuffer *state, GgeType type, GgeDevice *device, GgeError *error)
{
  Home *home = get_home (state);
  GgeBuffer *spare = NULL;

  for (;;)
    {
      GgeBuffer *copy;

      gge_lock ();
      copy = find_copy_locked (state, device);
      if (!copy && spare)
        {
          copy = spare;
          spare = home->offered;
          home->offered = copy;
        }
      if (copy)
        gge_buffer_ref (copy);
      gge_unlock ();

      if (copy)
        {
          gge_buffer_unref (spare);
          return copy;
        }

      spare = gge_device_buffer_new (device, GGE_MEMORY_STATE, type, state->size, error);
      if (!spare)
        return NULL;
    }
}

void
gge_residence_trim (GgeBuffer *state)
{
  Home *home = get_home (state);
  GgeBuffer *unused = NULL;

  gge_lock ();
  if (home->offered && gge_buffer_is_exclusive (home->offered))
    {
      unused = home->offered;
      home->offered = NULL;
    }
  gge_unlock ();
  gge_buffer_unref (unused);
}

static size_t
count_pages (const GgeBuffer *state)
{
  return (state->size + GGE_STATE_PAGE_SIZE - 1) / GGE_STATE_PAGE_SIZE;
}

/* The bytes in the pages from @first up to @end. */
static size_t
measure_pages (const GgeBuffer *state, size_t first, size_t end)
{
  return GGE_MIN (end * GGE_STATE_PAGE_SIZE, state->size) - first * GGE_STATE_PAGE_SIZE;
}

/* Reading untouched memory takes none, so comparing first keeps empty pages empty. */
static void
store_pages (GgeBuffer *state, size_t first, size_t end, const char *from)
{
  for (size_t page = first; page < end; page++, from += GGE_STATE_PAGE_SIZE)
    {
      char *to = (char *) state->data + page * GGE_STATE_PAGE_SIZE;
      size_t size = measure_pages (state, page, page + 1);

      if (memcmp (to, from, size) != 0)
        memcpy (to, from, size);
    }
}

static bool
download (GgeBuffer *state, GgeBuffer *copy, void *bounce, GgeJob *job)
{
  size_t n_pages = count_pages (state);

  for (size_t first = 0, end; first < n_pages; first = GGE_MAX (end, first + 1))
    {
      for (end = first;
           end < GGE_MIN (n_pages, first + MAX_PAGES) && gge_device_buffer_is_filled (copy, end);)
        end++;
      if (end == first)
        continue;

      if (!gge_job_poll (job) ||
          !gge_device_buffer_read (copy, first * GGE_STATE_PAGE_SIZE, bounce,
                                   measure_pages (state, first, end), job->error))
        return false;
      store_pages (state, first, end, bounce);
    }
  return true;
}

bool
gge_residence_fetch (GgeBuffer *state, GgeJob *job)
{
  Home *home = get_home (state);
  size_t filled_size = 0;
  GgeBuffer *bounce;

  if (!home->host_is_stale)
    return true;

  for (size_t page = 0; page < count_pages (state); page++)
    if (gge_device_buffer_is_filled (home->current, page))
      filled_size += measure_pages (state, page, page + 1);
  if (!gge_memory_check (filled_size, N_ ("a copy of a device's state"), job->error))
    return false;

  bounce = gge_buffer_new (GGE_MIN (filled_size, GGE_MAX_COPY_SIZE), 0, job->error);
  home->host_has_data = true;
  home->host_is_stale = !bounce || !download (state, home->current, bounce->data, job);
  gge_buffer_unref (bounce);
  return !home->host_is_stale;
}

bool
gge_residence_is_in (const GgeBuffer *state, const GgeBuffer *copy)
{
  return get_home (state)->current == copy;
}

static bool
may_differ (const GgeBuffer *state, const GgeBuffer *copy, size_t page)
{
  const char *data = (const char *) state->data + page * GGE_STATE_PAGE_SIZE;

  return gge_device_buffer_is_filled (copy, page) ||
         (get_home (state)->host_has_data &&
          (data[0] != 0 ||
           memcmp (data, data + 1, measure_pages (state, page, page + 1) - 1) != 0));
}

static void
set_current (GgeBuffer *state, GgeBuffer *copy)
{
  Home *home = get_home (state);
  GgeBuffer *old = home->current;

  gge_lock ();
  home->current = copy ? gge_buffer_ref (copy) : NULL;
  gge_unlock ();
  gge_buffer_unref (old);
  gge_residence_trim (state);
}

bool
gge_residence_send (GgeBuffer *state, GgeBuffer *copy, GgeJob *job)
{
  size_t n_pages = count_pages (state);

  for (size_t first = 0, end; first < n_pages; first = GGE_MAX (end, first + 1))
    {
      size_t offset = first * GGE_STATE_PAGE_SIZE, size;

      if (!gge_job_poll (job))
        return false;
      for (end = first;
           end < GGE_MIN (n_pages, first + MAX_PAGES) && may_differ (state, copy, end);)
        end++;

      size = measure_pages (state, first, end);
      if (size > 0 && (!gge_device_buffer_fill (copy, offset, size, job->error) ||
                       !gge_device_buffer_write (copy, offset, (const char *) state->data + offset,
                                                 size, job->error)))
        return false;
    }

  set_current (state, copy);
  return true;
}

static void
clear_host (GgeBuffer *state)
{
  Home *home = get_home (state);

  if (home->host_has_data &&
      (!state->mapping || madvise (state->mapping, state->mapping_size, MADV_DONTNEED) != 0))
    memset (state->data, 0, state->size);
  home->host_has_data = false;
}

void
gge_residence_begin_write (GgeBuffer *state, const GgeBuffer *copy)
{
  Home *home = get_home (state);

  if (copy)
    {
      clear_host (state);
      home->host_is_stale = true;
      return;
    }

  home->host_has_data = true;
  if (home->current)
    set_current (state, NULL);
}

static bool
is_lost (const Home *home)
{
  return home->host_is_stale && gge_device_is_lost (gge_device_buffer_get_device (home->current));
}

bool
gge_residence_reset_if_lost (GgeBuffer *state)
{
  Home *home = get_home (state);

  if (!is_lost (home))
    return false;

  home->was_reset = true;
  clear_host (state);
  home->host_is_stale = false;
  set_current (state, NULL);
  return true;
}

bool
gge_residence_was_lost (const GgeBuffer *state)
{
  bool lost;

  gge_lock ();
  lost = state->home && (is_lost (get_home (state)) || get_home (state)->was_reset);
  gge_unlock ();
  return lost;
}
