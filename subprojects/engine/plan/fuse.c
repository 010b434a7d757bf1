/* Fusion. A group grows backwards from an elementwise value, and takes in each value that only
 * its members read: any number of elementwise ones, and one other operator as its anchor. The
 * group then becomes one program, which is the anchor's epilogue if there is one.
 *
 * Outputs, observed values and branches are read by copies, so they stay as they are.
 *
 * Here value->link is the last value of the one group that reads it, or the ring's head if
 * there are other readers; last->note is the group. */
#include "ops/registry.h"
#include "plan/plan-private.h"

typedef struct
{
  GgeValue *members[GGE_MAX_INSTRUCTIONS]; /* the last first */
  int n_members;
  GgeValue *operands[GGE_MAX_OPERANDS + 2]; /* the anchor is one of them */
  int n_operands;
  GgeValue *anchor;
} Group;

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
    if (gge_value_input (value, i)->source->home->kind == GGE_VALUE_STATE)
      return true;
  return false;
}

/* A fused value runs later, at the place of the group's last, and once for each element of it.
 * While this pass lasts, value->task counts the writes to state that follow a value. */
static bool
can_move_to (const GgeValue *value, const GgeValue *last)
{
  return value->kind == GGE_VALUE_COMPUTED && value->step.out.type == GGE_TYPE_F32 &&
         value->guard == last->guard &&
         gge_shape_equal (&value->step.out.shape, &last->step.out.shape) &&
         (value->task == last->task || !reads_state (value));
}

/* Returns, in @owner, the last of the group in which @value reads its inputs elementwise. */
static bool
join_group (GgePlanner *planner, GgeValue *value, GgeValue **owner)
{
  GgeValue *outside = &planner->plan->order;
  GgeValue *last = value->link;
  bool elementwise = is_elementwise (value);
  Group *group;

  *owner = elementwise ? value : outside;
  if (!last || last == outside || !can_move_to (value, last) ||
      !(elementwise || (value->step.op->flags & GGE_OP_EPILOGUE)))
    return true;

  if (!last->note)
    {
      last->note = gge_region_alloc (&planner->region, 1, sizeof (Group), planner->error);
      if (!last->note)
        return false;
      add_member (last->note, last);
    }
  group = last->note;

  if (elementwise && add_member (group, value))
    *owner = last;
  else if (!elementwise && !group->anchor)
    group->anchor = value;
  return true;
}

static void
compile (const Group *group, GgeProgram *program, GgeFusion *fusion)
{
  program->n_operands = group->n_operands;
  program->n_instructions = group->n_members;
  if (group->anchor)
    fusion->nodes[fusion->n_nodes++] = group->anchor->node;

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
  const GgeStep *anchor = group->anchor ? &group->anchor->step : NULL;
  int n_own = anchor ? anchor->n_inputs : 0;
  GgeProgram *program = gge_step_alloc (step, sizeof *program, planner->error);
  GgeFusion *fusion = gge_step_alloc (step, sizeof *fusion, planner->error);
  GgeStep **inputs = gge_step_alloc (
      step, sizeof (GgeStep *) * (size_t) (n_own + group->n_operands), planner->error);

  if (!program || !fusion || !inputs)
    return false;

  if (anchor)
    {
      group->operands[find (group->operands, group->n_operands, group->anchor)] =
          group->operands[0];
      group->operands[0] = group->anchor;
    }
  compile (group, program, fusion);

  for (last->n_operands = 0; last->n_operands < n_own; last->n_operands++)
    inputs[last->n_operands] = anchor->inputs[last->n_operands];
  for (int i = anchor ? 1 : 0; i < group->n_operands; i++)
    inputs[last->n_operands++] = &group->operands[i]->step;

  last->fusion = fusion;
  step->inputs = inputs;
  step->n_inputs = anchor ? n_own : last->n_operands;
  step->op = anchor ? anchor->op : &gge_op_fused;
  step->params = anchor ? anchor->params : program;
  step->epilogue = anchor ? program : NULL;
  return true;
}

bool
gge_pass_fuse (GgePlanner *planner)
{
  GgeValue *outside = &planner->plan->order;
  uint32_t n_writes = 0;

  if (planner->options->no_fusion)
    return true;

  gge_planner_clear_notes (planner);
  GGE_FOREACH_VALUE_REVERSED (value, planner->plan)
    {
      GgeValue *owner;

      value->task = n_writes;
      n_writes += (value->step.op->flags & GGE_OP_WRITES_STATE) != 0;
      if (!join_group (planner, value, &owner) || !gge_planner_tick (planner))
        return false;

      for (int i = 0; i < value->n_operands; i++)
        {
          GgeValue *input = gge_value_input (value, i);
          bool alone = input == input->source && (!input->link || input->link == owner);

          input->source->link = alone ? owner : outside;
        }
    }

  GGE_FOREACH_VALUE (value, planner->plan)
    if (value->note && (!rewrite (planner, value, value->note) || !gge_planner_tick (planner)))
      return false;

  return gge_pass_prune (planner);
}
