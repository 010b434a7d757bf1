/* Chooses the steps that run on the device: all that it supports and has room for, but for runs
 * of steps that the CPU would finish sooner than their transfers. */
#include "backends/residence.h"
#include "ops/registry.h"
#include "plan/plan-private.h"

#define TOO_LARGE "an operand or the result is too large for the device's memory"

/* The pass's table. Values form sets: at first of those that must stay together, later of runs. */
typedef struct
{
  GgeValue *parent; /* NULL for the root of a set */
  bool is_written;  /* state */
  bool is_counted;  /* against the budget */

  /* Of a set. */
  bool is_refused;
  bool is_open; /* the walk through the budget is between its last step and its first */
  bool has_state;
  bool meets_cpu;
  uint32_t n_steps;
  double cpu_ns;
  double n_transferred;
} Entry;

typedef struct
{
  GgePlanner *planner;
  GgeDevice *device;
  GgeDeviceMemory memory;
  Entry *table;
} Placer;

/* What the steps from some point on need of the device. */
typedef struct
{
  uint64_t kept; /* constants and state that it does not have yet */
  uint64_t live, peak, total, largest;
  uint32_t n_open;
} Demand;

static GgeValue *
find_root (const Placer *self, GgeValue *value)
{
  while (self->table[value->id].parent)
    {
      Entry *entry = &self->table[value->id];

      if (self->table[entry->parent->id].parent)
        entry->parent = self->table[entry->parent->id].parent;
      value = entry->parent;
    }
  return value;
}

static Entry *
get_set (const Placer *self, GgeValue *value)
{
  return &self->table[find_root (self, value)->id];
}

static void
unite (const Placer *self, GgeValue *value, GgeValue *other)
{
  value = find_root (self, value);
  other = find_root (self, other);
  if (value != other)
    self->table[value->id].parent = other;
}

/* The copies for the caller and the observer always run on the host. */
static bool
is_movable (const GgeValue *value)
{
  return (value->kind == GGE_VALUE_COMPUTED || value->kind == GGE_VALUE_BRANCH) &&
         gge_value_get_size (value) > 0;
}

static void
refuse (GgeValue *value, const char *reason)
{
  value->runs_on_device = false;
  value->placement = reason;
}

static bool
is_too_large (const Placer *self, const GgeValue *value)
{
  return gge_value_get_size (value) >
         GGE_MIN (self->device->max_buffer_size, self->memory.capacity);
}

static const char *
decline (const Placer *self, const GgeValue *value)
{
  const GgePlan *plan = self->planner->plan;

  for (int i = 0; i < plan->n_before_device; i++)
    if (!plan->preferred[i]->decline (&value->step))
      return "it comes later in the plan's list of back ends";

  for (int i = 0; i < value->n_operands; i++)
    if (is_too_large (self, gge_value_input (value, i)->source))
      return TOO_LARGE;
  if (is_too_large (self, value))
    return TOO_LARGE;

  return value->step.op == &gge_op_select
             ? NULL
             : self->device->klass->decline (self->device, &value->step);
}

static bool
ask_device (const Placer *self)
{
  GGE_FOREACH_VALUE (value, self->planner->plan)
    {
      if (!is_movable (value))
        continue;

      value->placement = decline (self, value);
      value->runs_on_device = !value->placement;
      if (value->step.op->flags & GGE_OP_WRITES_STATE)
        self->table[value->storage->id].is_written = true;
      if (!gge_planner_tick (self->planner))
        return false;
    }
  return true;
}

/* State that a plan writes is too large to transfer in each run, so all steps that use it go to
 * one side. So do the branches of a select, which share its result. */
static void
tie_steps (const Placer *self)
{
  GgePlan *plan = self->planner->plan;

  GGE_FOREACH_VALUE (value, plan)
    {
      if (!is_movable (value))
        continue;
      if (value->kind == GGE_VALUE_BRANCH)
        unite (self, value, value->storage);
      for (int i = 0; i < value->n_operands; i++)
        {
          GgeValue *storage = gge_value_input (value, i)->source->storage;

          if (self->table[storage->id].is_written)
            unite (self, value, storage);
        }
    }

  GGE_FOREACH_VALUE (value, plan)
    if (is_movable (value))
      {
        get_set (self, value)->is_refused |= !value->runs_on_device;
        get_set (self, value)->n_steps++;
      }

  GGE_FOREACH_VALUE (value, plan)
    if (value->runs_on_device && get_set (self, value)->is_refused)
      refuse (value, "it shares state or a select with a step that runs on the CPU");
}

static void
add_live (Demand *demand, size_t size)
{
  uint64_t padded = gge_device_pad (size);

  demand->live += padded;
  demand->total += padded;
  demand->peak = GGE_MAX (demand->peak, demand->live);
  demand->largest = GGE_MAX (demand->largest, padded);
}

static void
count_value (const Placer *self, Demand *demand, GgeValue *source)
{
  GgeValue *storage = source->storage;

  if (self->table[storage->id].is_counted)
    return;

  self->table[storage->id].is_counted = true;
  if (storage->kind == GGE_VALUE_CONSTANT)
    demand->kept += gge_value_get_upload_size (storage, self->device);
  else if (storage->kind != GGE_VALUE_STATE)
    add_live (demand, gge_value_get_size (storage));
  else if (!gge_residence_has_copy (storage->node->buffer, self->device))
    demand->kept += gge_value_get_size (storage);
}

static bool
is_uploaded (const GgeValue *source)
{
  return source->kind == GGE_VALUE_INPUT ||
         (source->kind == GGE_VALUE_COMPUTED && !source->runs_on_device);
}

/* A result stays on the device until the step for which it is downloaded. */
static void
count_downloads (const Placer *self, Demand *demand, const GgeValue *value)
{
  for (int i = 0; i < value->n_operands; i++)
    if (gge_value_input (value, i)->source->runs_on_device)
      count_value (self, demand, gge_value_input (value, i)->source);
}

static void
count_step (const Placer *self, Demand *demand, GgeValue *value)
{
  size_t shared_size = gge_value_get_device_shared_size (value, self->device);
  Entry *set = get_set (self, value);

  count_value (self, demand, value);
  for (int i = 0; i < value->n_operands; i++)
    {
      GgeValue *input = gge_value_input (value, i);

      /* Each branch of a select may upload for itself. */
      if (value->guard != GGE_GUARD_ALWAYS && is_uploaded (input->source))
        demand->total += gge_device_pad (gge_value_get_size (input->source));
      count_value (self, demand, input->source);
    }
  add_live (demand, shared_size);
  demand->live -= gge_device_pad (shared_size);

  demand->n_open += !set->is_open;
  set->is_open = true;
  demand->n_open -= --set->n_steps == 0;
}

/* An arena has gaps, and memory that rests. */
static bool
fits (const Placer *self, const Demand *demand)
{
  uint64_t resting = GGE_MIN (demand->largest * GGE_DEVICE_REST, GGE_ARENA_SLACK);
  uint64_t arena = GGE_MIN (demand->total, demand->peak + demand->peak / 2 + resting);

  return demand->kept <= self->memory.room && demand->kept + arena <= self->memory.budget &&
         arena <= self->device->max_buffer_size;
}

/* The device gets the longest end of the plan that fits, so that a run crosses over only once. */
static bool
keep_to_budget (const Placer *self)
{
  GgePlan *plan = self->planner->plan;
  GgeValue *first = &plan->order;
  Demand demand = { 0 };

  GGE_FOREACH_VALUE_REVERSED (value, plan)
    {
      if (value->runs_on_device)
        count_step (self, &demand, value);
      else
        count_downloads (self, &demand, value);
      if (!fits (self, &demand))
        break;

      if (demand.n_open == 0)
        first = value;
      if (value->kind == GGE_VALUE_COMPUTED && value->storage == value &&
          self->table[value->id].is_counted && value->step.op != &gge_op_select)
        demand.live -= gge_device_pad (gge_value_get_size (value));
      if (!gge_planner_tick (self->planner))
        return false;
    }

  for (GgeValue *value = plan->order.next; value != first; value = value->next)
    if (value->runs_on_device)
      refuse (value, "the device's memory is full");
  return true;
}

static void
weigh_step (const Placer *self, GgeValue *value)
{
  if (value->runs_on_device)
    {
      get_set (self, value)->cpu_ns += gge_step_get_cost (&value->step);
      get_set (self, value)->has_state |= value->storage->kind == GGE_VALUE_STATE;
    }

  for (int i = 0; i < value->n_operands; i++)
    {
      const GgeValue *input = gge_value_input (value, i);
      GgeValue *source = input->source;
      Entry *run;

      if (source->runs_on_device == value->runs_on_device || source->step.constant)
        continue;

      run = get_set (self, value->runs_on_device ? value : source);
      run->n_transferred += (double) gge_value_get_size (input);
      run->meets_cpu |= is_movable (value->runs_on_device ? source : value);
    }
}

/* A run is a set of steps that pass their results to each other on the device. The plan has asked
 * for the device, so the largest run stays there in any case. */
static void
drop_short_runs (const Placer *self)
{
  GgePlan *plan = self->planner->plan;
  const Entry *largest = NULL;

  GGE_FOREACH_VALUE (value, plan)
    for (int i = 0; value->runs_on_device && i < value->n_operands; i++)
      if (gge_value_input (value, i)->source->runs_on_device)
        unite (self, value, gge_value_input (value, i)->source);

  GGE_FOREACH_VALUE (value, plan)
    weigh_step (self, value);

  GGE_FOREACH_VALUE (value, plan)
    if (value->runs_on_device && (!largest || get_set (self, value)->cpu_ns > largest->cpu_ns))
      largest = get_set (self, value);

  GGE_FOREACH_VALUE (value, plan)
    {
      const Entry *run = get_set (self, value);

      if (value->runs_on_device && run != largest && run->meets_cpu && !run->has_state &&
          run->cpu_ns <
              self->device->round_trip_ns + run->n_transferred * self->device->transfer_ns)
        refuse (value, "the transfers would take longer than the CPU");
    }
}

bool
gge_pass_place (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;
  Placer self = { .planner = planner, .device = plan->device };

  if (!plan->device)
    return true;

  self.memory = gge_device_measure (plan->device);
  self.table = gge_planner_new_table (planner, sizeof (Entry));
  if (!self.table || !ask_device (&self))
    return false;

  tie_steps (&self);
  if (!keep_to_budget (&self))
    return false;
  drop_short_runs (&self);

  GGE_FOREACH_VALUE (value, plan)
    if (value->runs_on_device)
      value->storage->lies_on_device = true;
  return gge_job_poll (&planner->job);
}
