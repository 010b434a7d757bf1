/* Makes a value for each node, finds out in which runs it is needed, and adds the copies that
 * lead to outputs, to the results of selects and to the observer. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "plan/plan-private.h"

static GgeValueKind
get_kind (const GgeOp *op)
{
  if (op == &gge_op_constant)
    return GGE_VALUE_CONSTANT;
  if (op == &gge_op_input)
    return GGE_VALUE_INPUT;
  if (op == &gge_op_state)
    return GGE_VALUE_STATE;
  return op->view ? GGE_VALUE_VIEW : GGE_VALUE_COMPUTED;
}

static bool
add_values (GgePlanner *planner, GgeValue **values)
{
  GgePlan *plan = planner->plan;
  uint32_t n_inputs = 0;

  for (size_t i = 0; i < plan->graph->n_nodes; i++)
    {
      const GgeNode *node = plan->graph->nodes[i];
      GgeValue *value = gge_value_new (planner, &plan->order, node, node->op, node->n_inputs);

      if (!value || !gge_planner_tick (planner))
        return false;

      values[i] = value;
      value->kind = get_kind (node->op);
      value->guard = GGE_GUARD_NEVER;
      value->step.params = node->params;
      for (int j = 0; j < node->n_inputs; j++)
        value->step.inputs[j] = &values[gge_graph_find (plan->graph, node->inputs[j])]->step;

      if (node->buffer)
        value->step.out.data = node->buffer->data;
      if (value->kind == GGE_VALUE_CONSTANT)
        value->step.constant = node->buffer;
      if (value->kind == GGE_VALUE_INPUT)
        {
          value->slot = n_inputs;
          plan->inputs[n_inputs++] = value;
        }
      if (node->op->flags & GGE_OP_WRITES_STATE)
        value->storage = gge_value_input (value, 0)->storage;
    }
  return true;
}

/* The copy comes right after @value, which then need not stay alive for it. */
static GgeValue *
add_exit (GgePlanner *planner, GgeValue *value, GgeValueKind kind, GgeGuard guard)
{
  GgeValue *copy = gge_value_copy (planner, value->next, value, guard);

  if (!copy)
    return NULL;

  copy->kind = kind;
  if (kind != GGE_VALUE_OBSERVATION && copy->step.out.type != value->step.out.type)
    {
      gge_error_set (planner->error, GGE_ERROR_TYPE,
                     _ ("A transposed %s tensor %s cannot be stored; cast it to F32 first"),
                     gge_types[value->node->type].name, GGE_SHAPE_TEXT (&value->node->shape));
      return NULL;
    }
  return copy;
}

static bool
add_outputs (GgePlanner *planner, GgeValue **values)
{
  GgePlan *plan = planner->plan;

  for (size_t i = 0; i < plan->graph->n_outputs; i++)
    {
      GgeValue *value = values[gge_graph_find (plan->graph, plan->graph->outputs[i])];

      value->guard = GGE_GUARD_ALWAYS;
      plan->outputs[i] = add_exit (planner, value, GGE_VALUE_OUTPUT, GGE_GUARD_ALWAYS);
      if (!plan->outputs[i])
        return false;
      plan->outputs[i]->slot = (uint32_t) i;
    }
  return true;
}

static bool
guard_input (GgePlanner *planner, GgeValue *user, int index)
{
  GgeGuards *guards = &planner->plan->guards;
  GgeValue *input = gge_value_input (user, index);
  GgeGuard guard = user->guard;

  if (user->step.op == &gge_op_select && index > 0)
    {
      GgeValue *branch;

      if (!gge_guards_narrow (guards, &guard, user->node, user->step.inputs[0], index - 1,
                              planner->error))
        return false;
      branch = add_exit (planner, input, GGE_VALUE_BRANCH, guard);
      if (!branch)
        return false;
      branch->storage = user;
      user->step.inputs[index] = &branch->step;
    }

  return gge_guards_widen (guards, &input->guard, guard, planner->error);
}

static bool
add_guards (GgePlanner *planner, GgeValue **values)
{
  for (size_t i = planner->plan->graph->n_nodes; i-- > 0;)
    for (int j = 0; j < values[i]->n_operands; j++)
      if (!guard_input (planner, values[i], j) || !gge_planner_tick (planner))
        return false;
  return true;
}

static bool
add_observations (GgePlanner *planner, GgeValue **values)
{
  const GgePlanOptions *options = planner->options;

  for (size_t i = 0; options->wants && i < planner->plan->graph->n_nodes; i++)
    {
      if (options->wants (values[i]->node, options->data) &&
          !add_exit (planner, values[i], GGE_VALUE_OBSERVATION, values[i]->guard))
        return false;
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}

bool
gge_pass_import (GgePlanner *planner)
{
  GgePlan *plan = planner->plan;
  const GgeGraph *graph = plan->graph;
  GgeValue **values;

  /* Values, tasks and guards are counted in 32 bits, and a node makes a few of each at most. */
  if (graph->n_nodes > (size_t) 1 << 26)
    return gge_error_set (planner->error, GGE_ERROR_LIMIT,
                          _ ("The graph has %zu nodes, more than the limit of 2^26"),
                          graph->n_nodes);

  values = gge_region_alloc (&planner->region, graph->n_nodes, sizeof (GgeValue *), planner->error);
  plan->inputs =
      gge_region_alloc (&plan->region, graph->n_inputs, sizeof (GgeValue *), planner->error);
  plan->outputs =
      gge_region_alloc (&plan->region, graph->n_outputs, sizeof (GgeValue *), planner->error);

  return values && plan->inputs && plan->outputs && add_values (planner, values) &&
         add_outputs (planner, values) && add_guards (planner, values) &&
         add_observations (planner, values);
}
