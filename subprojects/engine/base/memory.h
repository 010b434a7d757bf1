/* Every allocation of the engine goes through here, and each can fail. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* @count zeroed items of @size bytes, or NULL with GGE_ERROR_MEMORY. Pairs with free(). */
void *gge_alloc (size_t count, size_t size, GgeError *error);

/* Makes the array at @items, of @capacity items, hold at least @needed. */
bool gge_reserve (void *items, size_t *capacity, size_t needed, size_t size, GgeError *error);

/* Many small allocations that are freed together. All zeros is an empty region. */
typedef struct
{
  struct GgeRegionChunk *chunks;
  char *next;
  size_t left;
  size_t total;
} GgeRegion;

/* As gge_alloc(), aligned to 16 bytes. */
void *gge_region_alloc (GgeRegion *region, size_t count, size_t size, GgeError *error);
char *gge_region_printf (GgeRegion *region, GgeError *error, const char *format, ...)
    GGE_PRINTF (3, 4);
void gge_region_clear (GgeRegion *region);

/* For tests: the @n-th allocation or thread creation from now fails, once; 0 disarms.
 * Returns what was left of the previous countdown, so 0 if that fault was met. */
int64_t gge_fault_arm (int64_t n);
bool gge_fault_due (void);
