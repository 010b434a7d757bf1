#include "base/buffer.h"

#include "base/available.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/macros.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* From this size on, memory is mapped, so that freeing it really gives it back. Under ASan it
 * stays on the heap for longer, where overruns are seen, even those into the room left by aligning. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define MIN_MAPPED_SIZE ((size_t) 256 << 20)
#else
#define MIN_MAPPED_SIZE ((size_t) 128 << 10)
#define ASAN_POISON_MEMORY_REGION(start, size) ((void) (start), (void) (size))
#endif

#define HUGE_PAGE_SIZE ((size_t) 2 << 20)

/* A page fault on a file maps its neighbours too, up to a whole folio of the page cache. */
#define FAULT_AROUND_SIZE HUGE_PAGE_SIZE

static atomic_size_t total_size;

static char *
align_up (void *pointer, size_t alignment)
{
  return (char *) pointer + (-(uintptr_t) pointer & (alignment - 1));
}

static char *
align_down (void *pointer, size_t alignment)
{
  return (char *) pointer - ((uintptr_t) pointer & (alignment - 1));
}

static bool
map_data (GgeBuffer *buffer, size_t size, GgeBufferFlags flags)
{
  /* Huge pages would make a barely used KV cache resident. */
  bool huge = size >= HUGE_PAGE_SIZE && !(flags & GGE_BUFFER_ZEROED);
  size_t length = size + (huge ? HUGE_PAGE_SIZE : 0);
  void *mapping;

  if (length < size || gge_fault_due ())
    return false;
  mapping = mmap (NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return false;

  buffer->mapping = mapping;
  buffer->mapping_size = length;
  buffer->data = huge ? align_up (mapping, HUGE_PAGE_SIZE) : mapping;
#ifdef MADV_HUGEPAGE
  if (huge)
    madvise (buffer->data, size & ~(HUGE_PAGE_SIZE - 1), MADV_HUGEPAGE);
  else
    madvise (mapping, length, MADV_NOHUGEPAGE);
#endif
  return true;
}

GgeBuffer *
gge_buffer_new (size_t size, GgeBufferFlags flags, GgeError *error)
{
  bool mapped = size >= MIN_MAPPED_SIZE;
  GgeBuffer *buffer;

  if (!(flags & GGE_BUFFER_ZEROED) && !gge_memory_check (size, N_ ("tensor data"), error))
    return NULL;

  buffer = gge_alloc (1, sizeof *buffer + (mapped ? 0 : size + GGE_CACHE_LINE), error);
  if (!buffer || (mapped && !map_data (buffer, size, flags)))
    {
      free (buffer);
      gge_error_set (error, GGE_ERROR_MEMORY,
                     _ ("Out of memory: cannot allocate %zu bytes of tensor data"), size);
      return NULL;
    }

  if (!mapped)
    {
      char *data = align_up (buffer + 1, GGE_CACHE_LINE);

      ASAN_POISON_MEMORY_REGION (data + size,
                                 (size_t) ((char *) (buffer + 1) + GGE_CACHE_LINE - data));
      buffer->data = data;
    }
  buffer->size = size;
  buffer->flags = flags;
  atomic_init (&buffer->ref_count, 1);
  atomic_fetch_add_explicit (&total_size, size, memory_order_relaxed);
  return buffer;
}

GgeBuffer *
gge_buffer_wrap (void *data,
                 size_t size,
                 GgeBufferFlags flags,
                 void (*destroy) (void *owner),
                 void *owner,
                 GgeError *error)
{
  GgeBuffer *buffer = gge_alloc (1, sizeof *buffer, error);

  if (!buffer)
    {
      if (destroy)
        destroy (owner);
      return NULL;
    }

  buffer->data = data ? data : buffer;
  buffer->size = size;
  buffer->flags = flags;
  buffer->wrapped = true;
  buffer->destroy = destroy;
  buffer->owner = owner;
  atomic_init (&buffer->ref_count, 1);
  return buffer;
}

GgeBuffer *
gge_buffer_new_lazy (GgeReadFunc read,
                     uint64_t offset,
                     size_t size,
                     void (*destroy) (void *file),
                     void *file,
                     GgeError *error)
{
  GgeBuffer *buffer = gge_buffer_wrap (NULL, size, 0, destroy, file, error);

  if (!buffer)
    return NULL;

  buffer->data = NULL;
  buffer->read = read;
  buffer->file_offset = offset;
  return buffer;
}

bool
gge_buffer_read (const GgeBuffer *lazy, size_t offset, size_t size, void *to, GgeError *error)
{
  return lazy->read (lazy->owner, lazy->file_offset + offset, size, to, error);
}

/* A copy whose last reference is gone stays in place until it gets the lock. */
static GgeBuffer *
dup_loaded_locked (GgeBuffer *lazy)
{
  size_t count = lazy->loaded ? atomic_load (&lazy->loaded->ref_count) : 0;

  while (count > 0 && !atomic_compare_exchange_weak (&lazy->loaded->ref_count, &count, count + 1))
    continue;
  return count > 0 ? lazy->loaded : NULL;
}

GgeBuffer *
gge_buffer_dup_loaded (GgeBuffer *lazy)
{
  GgeBuffer *loaded;

  gge_lock ();
  loaded = dup_loaded_locked (lazy);
  gge_unlock ();
  return loaded;
}

GgeBuffer *
gge_buffer_set_loaded (GgeBuffer *lazy, GgeBuffer *copy)
{
  GgeBuffer *rival;

  gge_lock ();
  rival = dup_loaded_locked (lazy);
  if (!rival)
    {
      lazy->loaded = copy;
      copy->lazy = gge_buffer_ref (lazy);
    }
  gge_unlock ();

  if (!rival)
    return copy;
  gge_buffer_unref (copy);
  return rival;
}

GgeBuffer *
gge_buffer_ref (GgeBuffer *buffer)
{
  atomic_fetch_add_explicit (&buffer->ref_count, 1, memory_order_relaxed);
  return buffer;
}

void
gge_buffer_unref (GgeBuffer *buffer)
{
  if (!buffer || atomic_fetch_sub_explicit (&buffer->ref_count, 1, memory_order_acq_rel) > 1)
    return;

  if (buffer->lazy)
    {
      gge_lock ();
      if (buffer->lazy->loaded == buffer)
        buffer->lazy->loaded = NULL;
      gge_unlock ();
      gge_buffer_unref (buffer->lazy);
    }
  gge_buffer_unref (buffer->home);
  if (buffer->destroy)
    buffer->destroy (buffer->owner);
  if (buffer->mapping)
    munmap (buffer->mapping, buffer->mapping_size);
  if (!buffer->wrapped)
    atomic_fetch_sub_explicit (&total_size, buffer->size, memory_order_relaxed);
  free (buffer);
}

bool
gge_buffer_is_exclusive (GgeBuffer *buffer)
{
  return atomic_load_explicit (&buffer->ref_count, memory_order_acquire) == 1;
}

void
gge_buffer_evict (const GgeBuffer *buffer, const void *start, size_t size)
{
  size_t page_size = (size_t) sysconf (_SC_PAGESIZE);
  size_t window = GGE_MAX (page_size, FAULT_AROUND_SIZE);
  char *first, *end;

  if (!(buffer->flags & GGE_BUFFER_MAPPED) || buffer->size == 0)
    return;

  /* Whole pages that the buffer has bytes in are part of the same mapping. */
  first = GGE_MAX (align_down ((void *) start, window), align_down (buffer->data, page_size));
  end = GGE_MIN (align_up ((char *) start + size, window),
                 align_up ((char *) buffer->data + buffer->size, page_size));
  if (first < end)
    madvise (first, (size_t) (end - first), MADV_DONTNEED);
}

size_t
gge_buffer_get_untouched_size (const GgeBuffer *buffer)
{
  size_t page_size = (size_t) sysconf (_SC_PAGESIZE);
  unsigned char resident[4096];
  size_t untouched = 0;

  for (size_t done = 0; buffer->mapping && done < buffer->size; done += sizeof resident * page_size)
    {
      size_t size = GGE_MIN (buffer->size - done, sizeof resident * page_size);

      if (mincore ((char *) buffer->data + done, size, resident) != 0)
        return buffer->size;
      for (size_t i = 0; i * page_size < size; i++)
        untouched += resident[i] & 1 ? 0 : page_size;
    }
  return untouched;
}

void
gge_buffer_adjust_total_size (ptrdiff_t change)
{
  atomic_fetch_add_explicit (&total_size, (size_t) change, memory_order_relaxed);
}

size_t
gge_buffer_get_total_size (void)
{
  return atomic_load_explicit (&total_size, memory_order_relaxed);
}
