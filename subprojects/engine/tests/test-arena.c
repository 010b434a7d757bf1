/* The memory planner, alone. */
#include "plan/arena.h"
#include "support.h"

#define N_LINES 65536
#define N_BLOCKS 400

typedef struct
{
  bool cheap;
  uint32_t task;
  uint32_t waited_by[N_LINES]; /* by task */
} World;

static World world;

static bool
is_cheap (const GgeFence *fence, void *data)
{
  return world.cheap;
}

static void
wait_for (const GgeFence *fence, void *data)
{
  for (uint32_t i = 0; i < fence->length; i++)
    world.waited_by[fence->tasks[i]] = world.task;
}

static void
test_reuse_waits_for_the_last_tenant (void)
{
  static GgeArena arena = { .is_cheap = is_cheap, .wait = wait_for };
  static uint32_t tenant[N_LINES];
  static bool in_use[N_LINES];
  GgeGap blocks[N_BLOCKS] = { 0 };
  uint64_t seed = 1;

  for (world.task = 1; world.task < 20000; world.task++)
    {
      GgeGap *block = &blocks[random_below (&seed, N_BLOCKS)];
      bool taking = block->size == 0;

      world.cheap = random_below (&seed, 8) > 0;
      if (taking)
        {
          block->size = 1 + random_below (&seed, 2000);
          block->offset = gge_arena_take (&arena, block->size);
          CHECK (block->offset % GGE_CACHE_LINE == 0);
          CHECK (block->offset + block->size <= arena.size &&
                 arena.size / GGE_CACHE_LINE < N_LINES);
        }

      for (uint64_t at = block->offset; at < block->offset + block->size; at += GGE_CACHE_LINE)
        {
          uint64_t line = at / GGE_CACHE_LINE;

          CHECK (in_use[line] != taking);
          CHECK (!taking || tenant[line] == 0 || world.waited_by[tenant[line]] == world.task);
          in_use[line] = taking;
          tenant[line] = world.task;
        }

      if (!taking)
        {
          gge_arena_give_back (&arena, block->offset, block->size,
                               &(GgeFence){ 1, { world.task } });
          block->size = 0;
        }
    }
}

static void
test_memory_buys_parallelism_only_while_small (uint64_t size, bool reused)
{
  GgeArena arena = { .is_cheap = is_cheap, .wait = wait_for };

  world.cheap = false;
  gge_arena_give_back (&arena, gge_arena_take (&arena, size), size, &(GgeFence){ 1, { 1 } });
  CHECK (gge_arena_take (&arena, size) == (reused ? 0 : size));
}

int
main (void)
{
  test_reuse_waits_for_the_last_tenant ();
  test_memory_buys_parallelism_only_while_small (1024, false);
  test_memory_buys_parallelism_only_while_small (GGE_ARENA_SLACK, true);
  return 0;
}
