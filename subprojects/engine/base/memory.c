#include "base/memory.h"

#include "base/i18n.h"
#include "base/macros.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REGION_ALIGNMENT 16
#define MIN_CHUNK_SIZE ((size_t) 4 << 10)
#define MAX_CHUNK_SIZE ((size_t) 1 << 20)

struct GgeRegionChunk
{
  struct GgeRegionChunk *next;
  _Alignas(REGION_ALIGNMENT) char data[];
};

static _Atomic (int64_t) fault_countdown;

int64_t
gge_fault_arm (int64_t n)
{
  int64_t left = atomic_exchange (&fault_countdown, n);

  return GGE_MAX (left, 0);
}

bool
gge_fault_due (void)
{
  return atomic_load_explicit (&fault_countdown, memory_order_relaxed) > 0 &&
         atomic_fetch_sub (&fault_countdown, 1) == 1;
}

static void *
fail (size_t count, size_t size, GgeError *error)
{
  gge_error_set (error, GGE_ERROR_MEMORY, _ ("Out of memory: cannot allocate %zu times %zu bytes"),
                 count, size);
  return NULL;
}

void *
gge_alloc (size_t count, size_t size, GgeError *error)
{
  void *memory = gge_fault_due () ? NULL : calloc (GGE_MAX (count, 1), GGE_MAX (size, 1));

  return memory ? memory : fail (count, size, error);
}

bool
gge_reserve (void *items, size_t *capacity, size_t needed, size_t size, GgeError *error)
{
  size_t wanted = GGE_MAX (GGE_MAX (needed, *capacity * 2), 16);
  size_t bytes;
  void *array;

  if (needed <= *capacity)
    return true;

  /* @items points to a pointer of any type. */
  memcpy (&array, items, sizeof array);
  if (__builtin_mul_overflow (wanted, size, &bytes) || gge_fault_due ())
    array = NULL;
  else
    array = realloc (array, bytes);
  if (!array)
    return fail (wanted, size, error);

  memcpy (items, &array, sizeof array);
  *capacity = wanted;
  return true;
}

void *
gge_region_alloc (GgeRegion *region, size_t count, size_t size, GgeError *error)
{
  size_t bytes;
  void *memory;

  if (__builtin_mul_overflow (count, size, &bytes) || bytes > SIZE_MAX / 2 || gge_fault_due ())
    return fail (count, size, error);
  bytes = (GGE_MAX (bytes, 1) + REGION_ALIGNMENT - 1) & ~(size_t) (REGION_ALIGNMENT - 1);

  if (bytes > region->left)
    {
      size_t chunk_size = GGE_CLAMP (region->total, MIN_CHUNK_SIZE, MAX_CHUNK_SIZE);
      struct GgeRegionChunk *chunk;

      chunk_size = GGE_MAX (chunk_size, bytes);
      chunk = gge_alloc (1, sizeof *chunk + chunk_size, error);
      if (!chunk)
        return NULL;
      chunk->next = region->chunks;
      region->chunks = chunk;
      region->next = chunk->data;
      region->left = chunk_size;
      region->total += chunk_size;
    }

  memory = region->next;
  region->next += bytes;
  region->left -= bytes;
  return memory;
}

char *
gge_region_printf (GgeRegion *region, GgeError *error, const char *format, ...)
{
  va_list args;
  size_t size;
  char *text;

  va_start (args, format);
  size = (size_t) vsnprintf (NULL, 0, format, args) + 1;
  va_end (args);

  text = gge_region_alloc (region, size, 1, error);
  if (!text)
    return NULL;

  va_start (args, format);
  vsnprintf (text, size, format, args);
  va_end (args);
  return text;
}

void
gge_region_clear (GgeRegion *region)
{
  while (region->chunks)
    {
      struct GgeRegionChunk *chunk = region->chunks;

      region->chunks = chunk->next;
      free (chunk);
    }
  *region = (GgeRegion){ 0 };
}
