/* Cuts the steps into tasks, orders them, and gives each value its memory. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "plan/order.h"
#include "plan/plan-private.h"

/* Steps of one tile share a task up to this cost. */
#define MAX_TASK_NS 200000
/* Below this cost, scheduling a step would take longer than running it. */
#define TINY_NS 400

#define MAX_ARENA_SIZE ((uint64_t) 1 << 56)

typedef struct Reader
{
  struct Reader *next;
  uint32_t task;
} Reader;

/* The pass's table: how the memory of a storage value is used. */
typedef struct
{
  uint32_t n_pending; /* reads and writes that are not scheduled yet */
  bool written;       /* by a step, or as state */
  bool placed;
  Reader *readers; /* the tasks that touched it since the last write, and that write */
} Usage;

typedef struct
{
  GgePlanner *planner;
  GgePlan *plan;
  GgeOrder order;
  GgeArena arena;
  GgeArena device_arena; /* whose fences count steps, as those run in order */
  Usage *usages;
  uint32_t n_units;
  const GgeValue *step; /* being scheduled */

  /* Of the newest task. */
  bool open;
  double cost_ns;
  uint64_t n_unserved; /* reads of its results that are not scheduled yet */
} Scheduler;

static bool
is_in_arena (const GgeValue *storage)
{
  return storage->kind == GGE_VALUE_COMPUTED;
}

/* Nothing writes to inputs and constants, so their readers need no order. */
static Usage *
get_usage (const Scheduler *self, const GgeValue *value)
{
  Usage *usage = &self->usages[value->source->storage->id];

  return usage->written ? usage : NULL;
}

static bool
is_cheap_to_wait_for (const Scheduler *self, uint32_t task)
{
  uint32_t newest = self->order.n_tasks - 1;

  /* Another guard is most often another branch, which will be skipped. */
  return gge_order_follows (&self->order, task) || newest - task >= GGE_ORDER_WINDOW ||
         self->plan->work[task].guard != self->plan->work[newest].guard;
}

static bool
is_cheap (const GgeFence *fence, void *data)
{
  for (uint32_t i = 0; i < fence->length; i++)
    if (!is_cheap_to_wait_for (data, fence->tasks[i]))
      return false;
  return true;
}

static void
wait_for_fence (const GgeFence *fence, void *data)
{
  Scheduler *self = data;

  for (uint32_t i = 0; i < fence->length; i++)
    gge_order_wait (&self->order, fence->tasks[i]);
}

static bool
has_rested (const GgeFence *fence, void *data)
{
  const Scheduler *self = data;

  for (uint32_t i = 0; i < fence->length; i++)
    if (self->step->index - fence->tasks[i] <= GGE_DEVICE_REST)
      return false;
  return true;
}

static void
ignore_fence (const GgeFence *fence, void *data)
{
}

static uint64_t
take (Scheduler *self, bool on_device, size_t size)
{
  return on_device ? gge_arena_take (&self->device_arena, gge_device_pad (size))
                   : gge_arena_take (&self->arena, size);
}

static void
give_back (Scheduler *self, bool on_device, uint64_t offset, size_t size, const GgeFence *fence)
{
  if (on_device)
    gge_arena_give_back (&self->device_arena, offset, gge_device_pad (size),
                         &(GgeFence){ 1, { self->step->index } });
  else
    gge_arena_give_back (&self->arena, offset, size, fence);
}

static uint32_t
count_reads_from_newest (const Scheduler *self, const GgeValue *value)
{
  uint32_t n_reads = 0;

  for (int i = 0; i < value->n_operands; i++)
    {
      const GgeValue *source = gge_value_input (value, i)->source;

      n_reads += gge_value_is_step (source) && source->task == self->order.n_tasks - 1;
    }
  return n_reads;
}

static bool
runs_on_caller (const GgeValue *value)
{
  return value->step.on_caller || value->kind == GGE_VALUE_OBSERVATION || value->runs_on_device;
}

/* Steps on the device share a task for as long as they are needed in the same runs. */
static bool
continues_device_task (const Scheduler *self, const GgeValue *value)
{
  const GgeValue *previous = self->n_units > 0 ? self->plan->units[self->n_units - 1].value : NULL;

  return previous && previous->runs_on_device && previous->guard == value->guard;
}

/* A small step continues the newest task, unless that would hold up other readers of it. */
static bool
can_extend_task (const Scheduler *self, const GgeValue *value, uint32_t n_reads)
{
  if (!self->open || self->plan->work[self->order.n_tasks - 1].guard != value->guard ||
      self->cost_ns + value->cost_ns > MAX_TASK_NS)
    return false;
  if (n_reads == 0)
    return value->cost_ns < TINY_NS && self->cost_ns < GGE_MIN_TILE_NS;
  return value->cost_ns < TINY_NS || n_reads == self->n_unserved;
}

/* Puts one stage of @value into the newest task or a new one. Steps without work get a unit
 * too, since others are ordered after them. */
static void
add_unit (Scheduler *self, GgeValue *value, int stage)
{
  GgePlan *plan = self->plan;
  bool on_caller = runs_on_caller (value);
  bool has_work = value->step.n_stages > 0 && !on_caller;
  int64_t n_tiles = has_work ? value->step.stages[stage].n_tiles : 1;
  double cost_ns = value->cost_ns / (has_work ? (double) value->step.n_stages : 1.0);
  uint32_t n_reads = stage == 0 ? count_reads_from_newest (self, value) : 0;
  uint32_t index = self->order.n_tasks;

  if (value->runs_on_device && continues_device_task (self, value))
    index--;
  else if (n_tiles == 1 && !on_caller &&
           (stage > 0 ? self->open : can_extend_task (self, value, n_reads)))
    {
      index--;
      self->n_unserved -= n_reads;
    }
  else
    {
      gge_order_add_task (&self->order,
                          on_caller || (index > 0 && plan->work[index - 1].on_caller));
      if (stage > 0)
        gge_order_wait (&self->order, index - 1);
      plan->tasks[index].n_tiles = n_tiles;
      plan->work[index] = (GgeTaskWork){ self->n_units, 0, value->guard, on_caller, NULL };
      self->open = n_tiles == 1 && !on_caller;
      self->cost_ns = 0;
      self->n_unserved = 0;
    }

  plan->units[self->n_units++] =
      (GgeUnit){ has_work ? value->step.stages[stage].run : NULL, value };
  plan->work[index].n_units++;
  plan->tasks[index].weight += (uint64_t) cost_ns + 1;
  self->cost_ns += cost_ns;
  value->task = index;
}

/* The input whose memory @value can take over, as its last reader. */
static const GgeValue *
find_in_place (const Scheduler *self, const GgeValue *value)
{
  const GgeView *out = &value->step.out;

  for (int i = 0; (value->step.op->flags & GGE_OP_IN_PLACE) && i < value->n_operands; i++)
    {
      const GgeValue *input = gge_value_input (value, i);
      Usage *usage = get_usage (self, input);
      uint32_t n_reads = 0;
      bool cheap = true;

      if (!is_in_arena (input->source->storage) || input->step.out.type != out->type ||
          !gge_shape_equal (&input->step.out.shape, &out->shape) || input->offset != 0 ||
          !gge_view_is_dense (&input->step.out) ||
          gge_value_get_size (input->source->storage) != gge_value_get_size (value))
        continue;

      for (int j = 0; j < value->n_operands; j++)
        n_reads += gge_value_input (value, j) == input;
      if (n_reads != usage->n_pending)
        continue;

      for (const Reader *reader = usage->readers; reader; reader = reader->next)
        cheap = cheap && gge_order_follows (&self->order, reader->task);
      if (cheap)
        return input->source->storage;
    }
  return NULL;
}

static void
prepare_write (Scheduler *self, const GgeValue *value)
{
  Usage *usage = get_usage (self, value);
  GgeValue *storage = value->storage;
  const GgeValue *donor;

  if (!usage)
    return;

  for (; usage->readers; usage->readers = usage->readers->next)
    gge_order_wait (&self->order, usage->readers->task);
  if (usage->placed || !is_in_arena (value->storage))
    return;

  donor = value->runs_on_device ? NULL : find_in_place (self, value);
  storage->arena_offset = donor ? donor->arena_offset
                                : take (self, storage->lies_on_device, gge_value_get_size (value));
  usage->placed = true;

  /* That never reaches 0, so the memory is given back once, by @value. */
  if (donor)
    self->usages[donor->id].n_pending++;
}

/* Notes that the newest task touched the memory of @value, and frees that after its last use. */
static bool
finish_use (Scheduler *self, const GgeValue *value)
{
  const GgeValue *storage = value->source->storage;
  uint32_t newest = self->order.n_tasks - 1;
  Usage *usage = get_usage (self, value);
  GgeFence fence = { 1, { newest } };

  if (!usage)
    return true;

  if (--usage->n_pending == 0 && is_in_arena (storage))
    {
      /* Readers that do not fit into the fence end before its first task starts. */
      for (const Reader *reader = usage->readers; reader; reader = reader->next)
        if (fence.length == GGE_FENCE_LENGTH)
          gge_order_wait (&self->order, reader->task);
        else if (!gge_order_follows (&self->order, reader->task))
          fence.tasks[fence.length++] = reader->task;
      give_back (self, storage->lies_on_device, storage->arena_offset, gge_value_get_size (storage),
                 &fence);
    }
  else if (usage->readers && gge_order_follows (&self->order, usage->readers->task))
    usage->readers->task = newest;
  else
    {
      Reader *reader =
          gge_region_alloc (&self->planner->region, 1, sizeof *reader, self->planner->error);

      if (!reader)
        return false;
      *reader = (Reader){ usage->readers, newest };
      usage->readers = reader;
    }
  return true;
}

static bool
schedule_step (Scheduler *self, GgeValue *value)
{
  const GgeStep *step = &value->step;
  uint64_t shared_size = value->kind == GGE_VALUE_OBSERVATION ? 0 : step->shared_size;

  self->step = value;
  add_unit (self, value, 0);
  for (int i = value->n_operands; i-- > 0;)
    if (gge_value_is_step (gge_value_input (value, i)->source))
      gge_order_wait (&self->order, gge_value_input (value, i)->source->task);

  /* The branches of a select have written its result. */
  if (step->op != &gge_op_select)
    prepare_write (self, value);
  value->shared_offset = take (self, value->runs_on_device, shared_size);
  if (self->arena.size > MAX_ARENA_SIZE || self->device_arena.size > MAX_ARENA_SIZE)
    return gge_error_set (self->planner->error, GGE_ERROR_LIMIT,
                          _ ("The graph's intermediates are too large: their size overflows"));

  for (int stage = 1; stage < step->n_stages && !runs_on_caller (value); stage++)
    add_unit (self, value, stage);
  self->n_unserved += value->n_users;

  give_back (self, value->runs_on_device, value->shared_offset, shared_size,
             &(GgeFence){ 1, { value->task } });
  for (int i = 0; i < value->n_operands; i++)
    if (!finish_use (self, gge_value_input (value, i)))
      return false;
  return finish_use (self, value);
}

/* Numbers the steps, counts the uses of each storage value, and makes room for the tasks. */
static bool
count_steps (Scheduler *self)
{
  GgePlan *plan = self->plan;
  GgeError *error = self->planner->error;
  size_t n_units = 0;

  GGE_FOREACH_VALUE (value, plan)
    {
      if (!gge_value_is_step (value) && value->kind != GGE_VALUE_STATE)
        continue;

      self->usages[value->storage->id].written = true;
      if (!gge_planner_tick (self->planner))
        return false;
      if (value->kind == GGE_VALUE_STATE)
        continue;

      get_usage (self, value)->n_pending += value->n_users + 1;
      value->index = (uint32_t) plan->summary.n_steps++;
      n_units += (size_t) GGE_MAX (value->step.n_stages, 1);
    }

  plan->steps = gge_region_alloc (&plan->region, plan->summary.n_steps, sizeof (GgeValue *), error);
  plan->units = gge_region_alloc (&plan->region, n_units, sizeof *plan->units, error);
  plan->tasks = gge_region_alloc (&plan->region, n_units, sizeof *plan->tasks, error);
  plan->work = gge_region_alloc (&plan->region, n_units, sizeof *plan->work, error);
  plan->queue = gge_region_alloc (&plan->region, 2 * n_units, sizeof *plan->queue, error);
  return plan->steps && plan->units && plan->tasks && plan->work && plan->queue;
}

static bool
bind (Scheduler *self, GgeValue *value, size_t *capacity)
{
  GgePlan *plan = self->plan;
  const GgeValue *storage = value->source->storage;

  if (storage->lies_on_device)
    return true;

  if (storage->kind == GGE_VALUE_STATE)
    value->step.out.data = (char *) storage->node->buffer->data + value->offset;
  else if (is_in_arena (storage) && get_usage (self, value))
    value->step.out.data = (char *) plan->arena->data + storage->arena_offset + value->offset;
  else if (value != storage &&
           (storage->kind == GGE_VALUE_INPUT || storage->kind == GGE_VALUE_OUTPUT))
    {
      if (!gge_reserve (&plan->bindings, capacity, plan->n_bindings + 1, sizeof (GgeBinding),
                        self->planner->error))
        return false;
      plan->bindings[plan->n_bindings++] = (GgeBinding){ &value->step.out, storage, value->offset };
    }
  return true;
}

static bool
bind_all (Scheduler *self)
{
  GgePlan *plan = self->plan;
  size_t capacity = 0;

  plan->arena = gge_buffer_new (self->arena.size, 0, self->planner->error);
  if (!plan->arena)
    return false;

  for (size_t i = 0; i < plan->summary.n_steps; i++)
    {
      if (!plan->steps[i]->runs_on_device)
        plan->steps[i]->step.shared = (char *) plan->arena->data + plan->steps[i]->shared_offset;
      if (!bind (self, plan->steps[i], &capacity))
        return false;
    }
  for (GgeValue *view = plan->views; view; view = view->next)
    if (view->source->n_users > 0 && !bind (self, view, &capacity))
      return false;
  return true;
}

static bool
schedule (Scheduler *self)
{
  GgePlan *plan = self->plan;

  if (!count_steps (self))
    return false;

  GGE_FOREACH_VALUE (value, plan)
    {
      if (value->kind == GGE_VALUE_CONSTANT && (value->owned || value->packed))
        *(value->lies_on_device ? &plan->summary.device_constant_size
                                : &plan->summary.constant_size) += value->step.constant->size;
      if (!gge_value_is_step (value))
        continue;

      if (!schedule_step (self, value) || !gge_planner_tick (self->planner))
        return false;
      plan->steps[value->index] = value;
      plan->scratch_size = GGE_MAX (plan->scratch_size, value->step.scratch_size);
      plan->written_size += gge_value_get_written_size (value);
      plan->summary.cost_ns += value->cost_ns;
      plan->summary.needs_caller |= runs_on_caller (value);
    }

  plan->summary.n_tasks = self->order.n_tasks;
  plan->summary.arena_size = self->arena.size;
  plan->summary.device_arena_size = self->device_arena.size;
  return gge_order_apply (&self->order, plan->tasks, &plan->region) && bind_all (self);
}

bool
gge_pass_schedule (GgePlanner *planner)
{
  Scheduler self = {
    .planner = planner,
    .plan = planner->plan,
    .order = { .error = planner->error },
    .arena = { .is_cheap = is_cheap, .wait = wait_for_fence, .data = &self },
    .device_arena = { .is_cheap = has_rested, .wait = ignore_fence, .data = &self },
    .usages = gge_planner_new_table (planner, sizeof (Usage)),
  };
  bool ok = self.usages && schedule (&self);

  gge_order_clear (&self.order);
  return ok;
}
