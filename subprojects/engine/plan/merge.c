/* Common subexpressions: a value gives way to an earlier one that is equal to it. */
#include "plan/plan-private.h"

#include <string.h>

/* Each use of a number makes a constant, so scalars are compared by value. */
#define MAX_SCALAR_SIZE 8

typedef struct
{
  uint64_t hash;
  GgeValue *value;
} Slot;

typedef struct
{
  Slot *slots; /* a hash table of the values so far */
  size_t mask;
  GgeValue **replacements; /* by id: the earlier value that stands in for it */
} Merger;

static bool
is_scalar (const GgeValue *value)
{
  return value->kind == GGE_VALUE_CONSTANT && !gge_buffer_is_lazy (value->step.constant) &&
         value->step.constant->size <= MAX_SCALAR_SIZE;
}

static bool
can_merge (const GgeValue *value)
{
  if (value->kind == GGE_VALUE_COMPUTED || value->kind == GGE_VALUE_VIEW)
    return !(value->step.op->flags & (GGE_OP_OPAQUE | GGE_OP_WRITES_STATE));
  return is_scalar (value);
}

static uint64_t
mix (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 29;
}

static uint64_t
mix_bytes (uint64_t hash, const char *bytes, size_t size)
{
  for (size_t i = 0; i < size; i += sizeof (uint64_t))
    {
      uint64_t word = 0;

      memcpy (&word, bytes + i, GGE_MIN (size - i, sizeof word));
      hash = mix (hash, word);
    }
  return hash;
}

static uint64_t
hash_value (const GgeValue *value)
{
  const GgeStep *step = &value->step;
  uint64_t hash = mix (step->out.type, (uintptr_t) step->op);

  if (is_scalar (value))
    return mix_bytes (hash, step->out.data, step->constant->size);

  for (int i = 0; i < step->n_inputs; i++)
    hash = mix (hash, (uintptr_t) step->inputs[i]);
  return mix_bytes (hash, step->params, step->op->params_size);
}

static bool
are_equal (const GgeStep *a, const GgeStep *b)
{
  if (a->op != b->op || a->n_inputs != b->n_inputs || a->out.type != b->out.type ||
      !gge_shape_equal (&a->out.shape, &b->out.shape))
    return false;
  if (a->constant)
    return memcmp (a->out.data, b->out.data, a->constant->size) == 0;
  return memcmp (a->inputs, b->inputs, sizeof (GgeStep *) * (size_t) a->n_inputs) == 0 &&
         memcmp (a->params, b->params, a->op->params_size) == 0;
}

static void
merge_value (GgePlan *plan, GgeValue *value, const Merger *merger)
{
  Slot *slots = merger->slots;
  uint64_t hash = hash_value (value);
  size_t i = hash & merger->mask;
  GgeValue *twin;

  while (slots[i].value &&
         (slots[i].hash != hash || !are_equal (&slots[i].value->step, &value->step)))
    i = (i + 1) & merger->mask;
  twin = slots[i].value;

  /* A twin in a branch that may not run is of no use outside it. */
  if (!twin || !(is_scalar (value) || gge_guard_covers (twin->guard, value->guard)))
    {
      slots[i] = (Slot){ hash, value };
      return;
    }

  merger->replacements[value->id] = twin;
  gge_value_unlink (value);
  plan->summary.n_merged += value->kind == GGE_VALUE_COMPUTED;
}

bool
gge_pass_merge (GgePlanner *planner)
{
  size_t n_slots = 16;
  Merger merger;

  if (planner->options->no_folding)
    return true;

  while (n_slots < planner->plan->graph->n_nodes * 3 / 2)
    n_slots *= 2;
  merger = (Merger){
    .slots = gge_region_alloc (&planner->region, n_slots, sizeof (Slot), planner->error),
    .mask = n_slots - 1,
    .replacements = gge_planner_new_table (planner, sizeof (GgeValue *)),
  };
  if (!merger.slots || !merger.replacements)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      for (int i = 0; i < value->n_operands; i++)
        {
          GgeValue *replacement = merger.replacements[gge_value_input (value, i)->id];

          if (replacement)
            value->step.inputs[i] = &replacement->step;
        }
      if (can_merge (value))
        merge_value (planner->plan, value, &merger);
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}
