/* Reference-counted tensor memory. All calls are thread-safe. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef enum
{
  /* Zero-filled, and resident only where it is touched: state. */
  GGE_BUFFER_ZEROED = 1 << 0,
  /* Wraps a read-only file mapping, whose pages may be dropped and read again. */
  GGE_BUFFER_MAPPED = 1 << 1,
} GgeBufferFlags;

/* Reads @size bytes at @offset of @file. Called on any thread, and concurrently. */
typedef bool (*GgeReadFunc) (void *file, uint64_t offset, size_t size, void *to, GgeError *error);

typedef struct GgeBuffer
{
  void *data; /* NULL only if lazy; aligned to 64 bytes unless wrapped */
  size_t size;

  /*< private >*/
  atomic_size_t ref_count;
  GgeBufferFlags flags;
  void *mapping;
  size_t mapping_size;
  bool wrapped;
  void (*destroy) (void *owner);
  void *owner;
  _Atomic (struct GgePacked *) packed; /* see plan/pack-cache.c */
  GgeReadFunc read;
  uint64_t file_offset;
  struct GgeBuffer *loaded; /* of a lazy buffer; no reference, and under gge_lock() */
  struct GgeBuffer *lazy;   /* the buffer that has this one as @loaded */
  struct GgeBuffer *home;   /* of state that a device has held; see plan/residence.c */
} GgeBuffer;

/* Unless it is GGE_BUFFER_ZEROED, the memory must also be available; see base/available.h. */
GgeBuffer *gge_buffer_new (size_t size, GgeBufferFlags flags, GgeError *error);

/* Borrows @data until @destroy is called, on whichever thread drops the last
 * reference, or at once on failure. */
GgeBuffer *gge_buffer_wrap (void *data,
                            size_t size,
                            GgeBufferFlags flags,
                            void (*destroy) (void *owner),
                            void *owner,
                            GgeError *error);

/* A lazy buffer has no memory: it stands for @size bytes at @offset of a file, which are read
 * when they are needed. @destroy is called with @file as for gge_buffer_wrap(). */
GgeBuffer *gge_buffer_new_lazy (GgeReadFunc read,
                                uint64_t offset,
                                size_t size,
                                void (*destroy) (void *file),
                                void *file,
                                GgeError *error);

static inline bool
gge_buffer_is_lazy (const GgeBuffer *buffer)
{
  return buffer && !buffer->data;
}

/* Reads a part of a lazy buffer. */
bool gge_buffer_read (const GgeBuffer *lazy, size_t offset, size_t size, void *to, GgeError *error);

/* All who need a whole lazy buffer in memory share one copy, which goes with its last user. The
 * first gives a reference to that copy, or NULL. The second takes over @copy, offers it, and gives
 * a reference to it or to one that another thread offered first. */
GgeBuffer *gge_buffer_dup_loaded (GgeBuffer *lazy);
GgeBuffer *gge_buffer_set_loaded (GgeBuffer *lazy, GgeBuffer *copy);

GgeBuffer *gge_buffer_ref (GgeBuffer *buffer);
void gge_buffer_unref (GgeBuffer *buffer); /* accepts NULL */

/* Whether the caller's reference is the only one. */
bool gge_buffer_is_exclusive (GgeBuffer *buffer);

/* Gives the pages around @size bytes at @start back to the system if the buffer is
 * GGE_BUFFER_MAPPED. Reading them again is fine. */
void gge_buffer_evict (const GgeBuffer *buffer, const void *start, size_t size);

/* How much of the buffer is not in memory, mostly because it was never touched. */
size_t gge_buffer_get_untouched_size (const GgeBuffer *buffer);

/* Bytes that live buffers own, in the whole process. Wrapped memory is not counted. An embedder
 * may add its own memory to the total, and take it out again with a negative @change. */
size_t gge_buffer_get_total_size (void);
void gge_buffer_adjust_total_size (ptrdiff_t change);
