/* Places the intermediates of a plan in one block of memory. Tasks come in a legal serial
 * order but may run in any other, so a range is reused only after the tasks that last touched
 * it. Where waiting for them would take away parallelism, a little more memory is spent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GGE_FENCE_LENGTH 6
#define GGE_ARENA_MAX_GAPS 128

/* Up to this size, the arena grows rather than order tasks that are independent. */
#define GGE_ARENA_SLACK ((uint64_t) 4 << 20)

/* Tasks after whose end some memory is no longer in use. */
typedef struct
{
  uint32_t length;
  uint32_t tasks[GGE_FENCE_LENGTH];
} GgeFence;

typedef struct
{
  uint64_t offset;
  uint64_t size;
  GgeFence fence;
} GgeGap;

typedef struct
{
  /* Whether the task being placed loses nothing by waiting for @fence, and making it wait. */
  bool (*is_cheap) (const GgeFence *fence, void *data);
  void (*wait) (const GgeFence *fence, void *data);
  void *data;

  uint64_t size;
  int n_gaps;
  GgeGap gaps[GGE_ARENA_MAX_GAPS]; /* by offset */
} GgeArena;

/* Returns the offset of @size bytes, aligned to a cache line. */
uint64_t gge_arena_take (GgeArena *arena, uint64_t size);
void gge_arena_give_back (GgeArena *arena, uint64_t offset, uint64_t size, const GgeFence *fence);
