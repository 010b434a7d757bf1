#include "plan/arena.h"

#include "base/macros.h"

#include <string.h>

/* Neighbouring gaps that could serve together. They are kept apart, since each has a fence. */
typedef struct
{
  int first;
  uint64_t size;
} Run;

static uint64_t
pad (uint64_t size)
{
  return (uint64_t) gge_round_up ((int64_t) size, GGE_CACHE_LINE);
}

static void
remove_gaps (GgeArena *arena, int first, int count)
{
  arena->n_gaps -= count;
  memmove (&arena->gaps[first], &arena->gaps[first + count],
           sizeof (GgeGap) * (size_t) (arena->n_gaps - first));
}

/* The smallest run that holds @size; failing that the one at the end, which can grow. */
static Run
find_run (GgeArena *arena, uint64_t size, bool only_cheap)
{
  Run best = { arena->n_gaps, 0 };

  for (int i = 0; i < arena->n_gaps;)
    {
      Run run = { i, 0 };
      uint64_t start = arena->gaps[i].offset;

      while (i < arena->n_gaps && arena->gaps[i].offset == start + run.size &&
             (!only_cheap || arena->is_cheap (&arena->gaps[i].fence, arena->data)))
        run.size += arena->gaps[i++].size;

      if (run.size == 0)
        i++;
      else if (run.size >= size ? best.size < size || run.size < best.size
                                : best.size < size && start + run.size == arena->size)
        best = run;
    }
  return best;
}

uint64_t
gge_arena_take (GgeArena *arena, uint64_t size)
{
  uint64_t offset, end;
  int last;
  Run run;

  size = pad (size);
  if (size == 0)
    return 0;

  run = find_run (arena, size, true);
  if (run.size < size && arena->size + size - run.size > GGE_ARENA_SLACK)
    run = find_run (arena, size, false);

  offset = run.size > 0 ? arena->gaps[run.first].offset : arena->size;
  end = offset + size;
  arena->size = GGE_MAX (arena->size, end);

  for (last = run.first; last < arena->n_gaps && arena->gaps[last].offset < end; last++)
    {
      GgeGap *gap = &arena->gaps[last];

      arena->wait (&gap->fence, arena->data);
      if (gap->offset + gap->size > end)
        {
          gap->size -= end - gap->offset;
          gap->offset = end;
          break;
        }
    }
  remove_gaps (arena, run.first, last - run.first);
  return offset;
}

/* Keeps each search short: joins two gaps, or else gives up the smallest. */
static void
make_room (GgeArena *arena)
{
  int smallest = 0;

  for (int i = 1; i < arena->n_gaps; i++)
    {
      GgeGap *before = &arena->gaps[i - 1];
      const GgeGap *gap = &arena->gaps[i];

      if (before->offset + before->size == gap->offset &&
          before->fence.length + gap->fence.length <= GGE_FENCE_LENGTH)
        {
          for (uint32_t j = 0; j < gap->fence.length; j++)
            before->fence.tasks[before->fence.length++] = gap->fence.tasks[j];
          before->size += gap->size;
          remove_gaps (arena, i, 1);
          return;
        }
      if (gap->size < arena->gaps[smallest].size)
        smallest = i;
    }
  remove_gaps (arena, smallest, 1);
}

void
gge_arena_give_back (GgeArena *arena, uint64_t offset, uint64_t size, const GgeFence *fence)
{
  int position;

  if (size == 0)
    return;
  if (arena->n_gaps == GGE_ARENA_MAX_GAPS)
    make_room (arena);

  for (position = arena->n_gaps++; position > 0 && arena->gaps[position - 1].offset > offset;
       position--)
    arena->gaps[position] = arena->gaps[position - 1];
  arena->gaps[position] = (GgeGap){ offset, pad (size), *fence };
}
