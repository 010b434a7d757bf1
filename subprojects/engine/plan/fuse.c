/* Fusion. A group grows backwards from an elementwise value, and takes in each value that only
 * its members read: any number of elementwise ones, and one other operator as its producer. The
 * group then becomes one program, which is the producer's epilogue if there is one.
 *
 * Outputs, observed values and branches are read by copies, so they stay as they are. */
#include "ops/registry.h"
#include "plan/plan-private.h"

typedef struct
{
  GgeValue *members[GGE_MAX_INSTRUCTIONS]; /* the last first */
  int n_members;
  GgeValue *operands[GGE_MAX_OPERANDS + 2]; /* the producer is one of them */
  int n_operands;
  GgeValue *producer;
} Group;

/* The pass's table. */
typedef struct
{
  /* The last member of the one group that reads the value, or the ring's head if there are other
   * readers. NULL until the first reader is seen. */
  GgeValue *consumer;
  Group *group;            /* the one that ends in the value */
  uint32_t n_later_writes; /* to state */
} Entry;

static bool
is_elementwise (const GgeValue *value)
{
  const GgeStep *step = &value->step;

  if (value->kind != GGE_VALUE_COMPUTED || step->out.type != GGE_TYPE_F32 ||
      step->op->variant >= GGE_N_FNS || step->op != &gge_ops_elementwise[step->op->variant])
    return false;

  for (int i = 0; i < step->n_inputs; i++)
    if (!gge_type_is_real (gge_step_input (step, i)->type))
      return false;
  return true;
}

static int
find (GgeValue *const *values, int n_values, const GgeValue *value)
{
  for (int i = 0; i < n_values; i++)
    if (values[i] == value)
      return i;
  return -1;
}

/* Turns an operand into a member, if the program has room for it and its own operands. */
static bool
add_member (Group *group, GgeValue *value)
{
  Group grown = *group;
  int position = find (grown.operands, grown.n_operands, value);

  if (grown.n_members == GGE_MAX_INSTRUCTIONS)
    return false;

  grown.members[grown.n_members++] = value;
  if (position >= 0)
    grown.operands[position] = grown.operands[--grown.n_operands];
  for (int i = 0; i < value->n_operands; i++)
    if (find (grown.operands, grown.n_operands, gge_value_input (value, i)) < 0)
      grown.operands[grown.n_operands++] = gge_value_input (value, i);

  if (grown.n_operands > GGE_MAX_OPERANDS)
    return false;
  *group = grown;
  return true;
}

static bool
reads_state (const GgeValue *value)
{
  for (int i = 0; i < value->n_operands; i++)
    if (gge_value_input (value, i)->source->storage->kind == GGE_VALUE_STATE)
      return true;
  return false;
}

/* A fused value runs later, at the place of the group's last, and once for each element of it. */
static bool
can_move_to (const Entry *table, const GgeValue *value, const GgeValue *last)
{
  return value->kind == GGE_VALUE_COMPUTED && value->step.out.type == GGE_TYPE_F32 &&
         value->guard == last->guard &&
         gge_shape_equal (&value->step.out.shape, &last->step.out.shape) &&
         (table[value->id].n_later_writes == table[last->id].n_later_writes ||
          !reads_state (value));
}

/* Returns, in @owner, the last of the group in which @value reads its inputs elementwise. */
static bool
join_group (GgePlanner *planner, Entry *table, GgeValue *value, GgeValue **owner)
{
  GgeValue *outside = &planner->plan->order;
  GgeValue *last = table[value->id].consumer;
  bool elementwise = is_elementwise (value);
  Group *group;

  *owner = elementwise ? value : outside;
  if (!last || last == outside || !can_move_to (table, value, last) ||
      !(elementwise || (value->step.op->flags & GGE_OP_EPILOGUE)))
    return true;

  group = table[last->id].group;
  if (!group)
    {
      group = gge_region_alloc (&planner->region, 1, sizeof *group, planner->error);
      if (!group)
        return false;
      add_member (group, last);
      table[last->id].group = group;
    }

  if (elementwise && add_member (group, value))
    *owner = last;
  else if (!elementwise && !group->producer)
    group->producer = value;
  return true;
}

static void
compile (const Group *group, GgeProgram *program, GgeFusion *fusion)
{
  program->n_operands = group->n_operands;
  program->n_instructions = group->n_members;
  if (group->producer)
    fusion->nodes[fusion->n_nodes++] = group->producer->node;

  for (int i = 0; i < group->n_members; i++)
    {
      const GgeValue *member = group->members[group->n_members - 1 - i];

      fusion->nodes[fusion->n_nodes++] = member->node;
      program->code[i].fn = (uint8_t) member->step.op->variant;
      for (int j = 0; j < member->n_operands; j++)
        {
          const GgeValue *input = gge_value_input (member, j);
          int arg = find (group->operands, group->n_operands, input);

          if (arg < 0)
            arg = GGE_MAX_OPERANDS + group->n_members - 1 -
                  find (group->members, group->n_members, input);
          program->code[i].args[j] = (uint8_t) arg;
        }
    }
}

/* The last member, which others refer to, takes over all the work. */
static bool
rewrite (GgePlanner *planner, GgeValue *last, Group *group)
{
  GgeStep *step = &last->step;
  const GgeStep *producer = group->producer ? &group->producer->step : NULL;
  int n_own = producer ? producer->n_inputs : 0;
  GgeProgram *program = gge_step_alloc (step, sizeof *program, planner->error);
  GgeFusion *fusion = gge_step_alloc (step, sizeof *fusion, planner->error);
  GgeStep **inputs = gge_step_alloc (
      step, sizeof (GgeStep *) * (size_t) (n_own + group->n_operands), planner->error);

  if (!program || !fusion || !inputs)
    return false;

  if (producer)
    {
      group->operands[find (group->operands, group->n_operands, group->producer)] =
          group->operands[0];
      group->operands[0] = group->producer;
    }
  compile (group, program, fusion);

  for (last->n_operands = 0; last->n_operands < n_own; last->n_operands++)
    inputs[last->n_operands] = producer->inputs[last->n_operands];
  for (int i = producer ? 1 : 0; i < group->n_operands; i++)
    inputs[last->n_operands++] = &group->operands[i]->step;

  last->fusion = fusion;
  step->inputs = inputs;
  step->n_inputs = producer ? n_own : last->n_operands;
  step->op = producer ? producer->op : &gge_op_fused;
  step->params = producer ? producer->params : program;
  step->epilogue = producer ? program : NULL;
  return true;
}

bool
gge_pass_fuse (GgePlanner *planner)
{
  GgeValue *outside = &planner->plan->order;
  uint32_t n_writes = 0;
  Entry *table;

  if (planner->options->no_fusion)
    return true;

  table = gge_planner_new_table (planner, sizeof *table);
  if (!table)
    return false;

  GGE_FOREACH_VALUE_REVERSED (value, planner->plan)
    {
      GgeValue *owner;

      table[value->id].n_later_writes = n_writes;
      n_writes += (value->step.op->flags & GGE_OP_WRITES_STATE) != 0;
      if (!join_group (planner, table, value, &owner) || !gge_planner_tick (planner))
        return false;

      for (int i = 0; i < value->n_operands; i++)
        {
          GgeValue *input = gge_value_input (value, i);
          Entry *entry = &table[input->source->id];
          bool exclusive = input == input->source && (!entry->consumer || entry->consumer == owner);

          entry->consumer = exclusive ? owner : outside;
        }
    }

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      Group *group = table[value->id].group;

      if (group && (!rewrite (planner, value, group) || !gge_planner_tick (planner)))
        return false;
    }

  return gge_pass_prune (planner);
}
