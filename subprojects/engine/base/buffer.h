/* Reference-counted tensor memory. All calls are thread-safe. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

typedef enum
{
  /* Zero-filled, and resident only where it is touched: state. */
  GGE_BUFFER_ZEROED = 1 << 0,
  /* Wraps a read-only file mapping, whose pages may be dropped and read again. */
  GGE_BUFFER_MAPPED = 1 << 1,
} GgeBufferFlags;

typedef struct
{
  void *data; /* never NULL; aligned to 64 bytes unless wrapped */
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
} GgeBuffer;

GgeBuffer *gge_buffer_new (size_t size, GgeBufferFlags flags, GgeError *error);

/* Borrows @data until @destroy is called, on whichever thread drops the last
 * reference, or at once on failure. */
GgeBuffer *gge_buffer_wrap (void *data,
                            size_t size,
                            GgeBufferFlags flags,
                            void (*destroy) (void *owner),
                            void *owner,
                            GgeError *error);

GgeBuffer *gge_buffer_ref (GgeBuffer *buffer);
void gge_buffer_unref (GgeBuffer *buffer); /* accepts NULL */

/* Whether the caller's reference is the only one. */
bool gge_buffer_is_exclusive (GgeBuffer *buffer);

/* Gives the pages around @size bytes at @start back to the system if the buffer is
 * GGE_BUFFER_MAPPED. Reading them again is fine. */
void gge_buffer_evict (const GgeBuffer *buffer, const void *start, size_t size);

/* Bytes that live buffers own, in the whole process. Wrapped memory is not counted. */
size_t gge_buffer_get_total_size (void);
