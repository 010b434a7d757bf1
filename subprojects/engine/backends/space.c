#include "backends/space.h"

#include "base/i18n.h"
#include "base/lock.h"

#include <stdlib.h>
#include <unistd.h>

/* Constants and state leave this share of a device to arenas. It does not depend on the plan, so
 * all plans of a model put the same layers there. */
#define ARENA_SHARE 8
#define MAX_ARENA_RESERVE ((uint64_t) 1 << 30)

typedef struct GgeAllocation
{
  struct GgeAllocation *next, **link; /* in the device's list, until @buffer is freed */
  GgeDevice *device;
  GgeDeviceBuffer *buffer;
  GgeMemoryUsage usage;
  size_t n_allocated;
  size_t n_kept;
  bool filled[]; /* of state, by page */
} Memory;

/* The latest device of each back end, with one more for a test's. Under gge_lock(). */
static GgeDevice *open_devices[GGE_MAX_DEVICE_BACKENDS + 1];

static GgeDevice **
find_slot (const GgeBackend *backend)
{
  GgeDevice **slot = open_devices;

  while (*slot && (*slot)->klass != backend->device_class)
    slot++;
  return slot;
}

static GgeDevice *
ref (GgeDevice *device)
{
  if (device)
    device->ref_count++;
  return device;
}

/* A driver's threads and locks do not survive fork(), so a child must not even free. */
static bool
is_inherited (const GgeDevice *device)
{
  return device->process != getpid ();
}

void
gge_device_unref (GgeDevice *device)
{
  if (device && --device->ref_count == 0 && !is_inherited (device))
    device->klass->close (device);
}

bool
gge_device_was_opened (const GgeBackend *backend)
{
  bool found;

  gge_lock ();
  found = *find_slot (backend) != NULL;
  gge_unlock ();
  return found;
}

/* Of two threads that open at once, the first to get here wins. */
static GgeDevice *
publish (const GgeBackend *backend, GgeDevice *device)
{
  GgeDevice **slot, *spare = device;

  gge_lock ();
  slot = find_slot (backend);
  if (!*slot || (*slot)->lost)
    {
      spare = *slot;
      *slot = device;
    }
  device = ref (*slot);
  gge_unlock ();

  gge_device_unref (spare);
  return device;
}

GgeDevice *
gge_device_open (const GgeBackend *backend, GgeError *error)
{
  GgeDevice *device;
  bool inherited;

  gge_lock ();
  device = ref (*find_slot (backend));
  gge_unlock ();

  if (device && !gge_device_is_lost (device))
    return device;

  inherited = device && is_inherited (device);
  gge_device_unref (device);
  if (inherited)
    {
      gge_error_set (error, GGE_ERROR_BACKEND, _ ("a forked child cannot use its parent's device"));
      return NULL;
    }

  device = backend->device_class->open (error);
  if (!device)
    return NULL;

  device->lost = false;
  device->ref_count = 1;
  device->n_entered = 0;
  device->allocations = NULL;
  device->n_allocated = device->n_kept = 0;
  device->process = getpid ();
  return publish (backend, device);
}

bool
gge_device_is_lost (const GgeDevice *device)
{
  return device->lost || is_inherited (device);
}

bool
gge_device_check (const GgeDevice *device, GgeError *error)
{
  return !gge_device_is_lost (device) ||
         gge_error_set (error, GGE_ERROR_LOST,
                        device->lost
                            ? _ ("The device “%s” was lost")
                            : _ ("The device “%s” belongs to the parent of this forked process"),
                        device->info.name);
}

static void
list_memory (Memory *memory)
{
  gge_lock ();
  memory->link = &memory->device->allocations;
  memory->next = *memory->link;
  if (memory->next)
    memory->next->link = &memory->next;
  *memory->link = memory;
  gge_unlock ();
}

/* Hands the buffer of @memory over to the caller, unless that has been done. */
static GgeDeviceBuffer *
unlist_memory_locked (Memory *memory)
{
  if (!memory || !memory->link)
    return NULL;

  *memory->link = memory->next;
  if (memory->next)
    memory->next->link = memory->link;
  memory->link = NULL;
  memory->device->n_allocated -= memory->n_allocated;
  gge_buffer_adjust_total_size (-(ptrdiff_t) memory->n_allocated);
  return memory->buffer;
}

bool
gge_device_enter (GgeDevice *device, GgeError *error)
{
  device->n_entered++;
  if (gge_device_check (device, error))
    return true;
  gge_device_leave (device);
  return false;
}

void
gge_device_leave (GgeDevice *device)
{
  /* In this order, since whoever enters after the loss leaves without a call. */
  device->n_entered--;
  if (!device->lost || device->n_entered > 0 || is_inherited (device))
    return;

  for (;;)
    {
      GgeDeviceBuffer *buffer;

      gge_lock ();
      buffer = unlist_memory_locked (device->allocations);
      gge_unlock ();
      if (!buffer)
        return;
      device->klass->free_buffer (device, buffer);
    }
}

bool
gge_device_note_failure (GgeDevice *device, const GgeError *error)
{
  if (error->status == GGE_ERROR_LOST)
    {
      device->n_entered++;
      device->lost = true;
      gge_device_leave (device);
    }
  return false;
}

/* Leaves the device after a call that has returned @ok. */
static bool
end_call (GgeDevice *device, bool ok, const GgeError *error)
{
  gge_device_leave (device);
  return ok || gge_device_note_failure (device, error);
}

void
gge_device_free_recording (GgeDevice *device, GgeRecording *recording)
{
  if (recording && !is_inherited (device))
    device->klass->free_recording (device, recording);
}

GgeDeviceMemory
gge_device_measure (GgeDevice *device)
{
  uint64_t budget = device->klass->get_budget (device);
  uint64_t total = budget + device->n_allocated;
  uint64_t capacity = total - GGE_MIN (total / ARENA_SHARE, MAX_ARENA_RESERVE);
  uint64_t kept = device->n_kept;

  return (GgeDeviceMemory){ budget, capacity, capacity > kept ? capacity - kept : 0 };
}

static void
count_allocation (Memory *memory, size_t size)
{
  memory->n_allocated += size;
  if (memory->usage != GGE_MEMORY_STAGING)
    memory->device->n_allocated += size;

  /* So that a garbage collector knows what a plan is worth. */
  gge_buffer_adjust_total_size ((ptrdiff_t) size);
}

static void
free_memory (void *data)
{
  Memory *memory = data;
  GgeDevice *device = memory->device;
  GgeDeviceBuffer *buffer = memory->buffer;

  if (memory->usage == GGE_MEMORY_STAGING)
    gge_buffer_adjust_total_size (-(ptrdiff_t) memory->n_allocated);
  else
    {
      gge_lock ();
      buffer = unlist_memory_locked (memory);
      gge_unlock ();
    }

  if (buffer && !is_inherited (device))
    device->klass->free_buffer (device, buffer);
  device->n_kept -= memory->n_kept;
  gge_device_unref (device);
  free (memory);
}

GgeBuffer *
gge_device_buffer_new (GgeDevice *device,
                       GgeMemoryUsage usage,
                       GgeType type,
                       size_t size,
                       GgeError *error)
{
  bool is_state = usage == GGE_MEMORY_STATE;
  size_t n_pages = is_state ? size / GGE_STATE_PAGE_SIZE + 1 : 0;
  Memory *memory = gge_alloc (1, sizeof *memory + n_pages * sizeof (bool), error);

  if (!memory || !gge_device_enter (device, error))
    {
      free (memory);
      return NULL;
    }

  memory->buffer = device->klass->new_buffer (device, usage, type, size, error);
  if (!memory->buffer)
    {
      end_call (device, false, error);
      free (memory);
      return NULL;
    }

  memory->device = ref (device);
  memory->usage = usage;
  memory->n_kept = is_state || usage == GGE_MEMORY_CONSTANT ? size : 0;
  device->n_kept += memory->n_kept;
  count_allocation (memory, is_state && device->klass->commit ? 0 : size);
  if (usage != GGE_MEMORY_STAGING)
    list_memory (memory);
  gge_device_leave (device);
  return gge_buffer_wrap (memory, size, 0, free_memory, memory, error);
}

GgeDevice *
gge_device_buffer_get_device (const GgeBuffer *buffer)
{
  return ((const Memory *) buffer->data)->device;
}

GgePlace
gge_device_buffer_at (const GgeBuffer *buffer, uint64_t offset)
{
  return (GgePlace){ ((const Memory *) buffer->data)->buffer, offset };
}

bool
gge_device_buffer_write (GgeBuffer *buffer,
                         size_t offset,
                         const void *from,
                         size_t size,
                         GgeError *error)
{
  GgeDevice *device = gge_device_buffer_get_device (buffer);
  GgePlace to = gge_device_buffer_at (buffer, offset);

  return gge_device_enter (device, error) &&
         end_call (device, device->klass->write (device, to, from, size, error), error);
}

bool
gge_device_buffer_read (GgeBuffer *buffer, size_t offset, void *to, size_t size, GgeError *error)
{
  GgeDevice *device = gge_device_buffer_get_device (buffer);
  GgePlace from = gge_device_buffer_at (buffer, offset);

  return gge_device_enter (device, error) &&
         end_call (device, device->klass->read (device, from, to, size, error), error);
}

/* Fills the pages from @first up to @end, none of which is filled. */
static bool
fill_pages (GgeBuffer *buffer, size_t first, size_t end, GgeError *error)
{
  Memory *memory = buffer->data;
  GgeDevice *device = memory->device;
  size_t offset = first * GGE_STATE_PAGE_SIZE;
  size_t size = GGE_MIN (end * GGE_STATE_PAGE_SIZE, buffer->size) - offset;

  if (device->klass->commit)
    {
      bool ok;

      if (!gge_device_enter (device, error))
        return false;
      ok = device->klass->commit (device, gge_device_buffer_at (buffer, offset), size, error);
      if (ok)
        count_allocation (memory, size);
      if (!end_call (device, ok, error))
        return false;
    }

  while (first < end)
    memory->filled[first++] = true;
  return true;
}

bool
gge_device_buffer_fill (GgeBuffer *buffer, size_t offset, size_t size, GgeError *error)
{
  const Memory *memory = buffer->data;
  size_t n_pages = size > 0 ? (offset + size - 1) / GGE_STATE_PAGE_SIZE + 1 : 0;

  for (size_t first = offset / GGE_STATE_PAGE_SIZE, end; first < n_pages; first = end + 1)
    {
      for (end = first; end < n_pages && !memory->filled[end];)
        end++;
      if (end > first && !fill_pages (buffer, first, end, error))
        return false;
    }
  return true;
}

bool
gge_device_buffer_is_filled (const GgeBuffer *buffer, size_t page)
{
  return ((const Memory *) buffer->data)->filled[page];
}
