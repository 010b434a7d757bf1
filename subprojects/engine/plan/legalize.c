/* Works out the strides of views, and adds the copies and casts that kernels need. */
#include "ops/registry.h"
#include "plan/plan-private.h"

static bool
is_aligned (const GgeValue *value)
{
  const GgeBuffer *constant = value->source->step.constant;

  return !constant || (uintptr_t) constant->data % gge_types[value->step.out.type].alignment == 0;
}

/* Replaces an input by a dense copy of @type. @copies has, by id, the latest one of each value. */
static bool
convert_input (GgePlanner *planner, GgeValue **copies, GgeValue *user, int index, GgeType type)
{
  GgeValue *input = gge_value_input (user, index);
  GgeValue *copy = copies[input->id];

  if (!copy || copy->step.out.type != type || !gge_guard_covers (copy->guard, user->guard))
    {
      copy = gge_value_copy (planner, user, input, user->guard);
      if (!copy || (type != input->step.out.type && !gge_value_set_cast (planner, copy, type)))
        return false;
      copies[input->id] = copy;
    }

  user->step.inputs[index] = &copy->step;
  return true;
}

static bool
resolve_view (GgePlanner *planner, GgeValue **copies, GgeValue *value)
{
  GgeStep *step = &value->step;
  int64_t offset = 0;
  GgeValue *input;

  if (gge_shape_count (&step->out.shape) > 0 &&
      !step->op->view (step->params, gge_step_input (step, 0), &step->out, &offset))
    {
      if (!convert_input (planner, copies, value, 0, step->out.type))
        return false;
      step->out.type = gge_step_input (step, 0)->type;
      step->op->view (step->params, gge_step_input (step, 0), &step->out, &offset);
    }

  input = gge_value_input (value, 0);
  value->source = input->source;
  value->offset = input->offset + gge_type_bytes (step->out.type, offset);
  gge_value_move_to_views (planner->plan, value);
  return true;
}

static bool
meet_needs (GgePlanner *planner, GgeValue **copies, GgeValue *value, int index)
{
  GgeNeeds needs = value->step.op->needs[GGE_MIN (index, GGE_MAX_NEEDS - 1)];
  const GgeView *input = gge_step_input (&value->step, index);

  if ((needs & GGE_NEED_F32) && gge_type_is_real (input->type) && input->type != GGE_TYPE_F32)
    return convert_input (planner, copies, value, index, GGE_TYPE_F32);

  if (((needs & GGE_NEED_DENSE) && !gge_view_is_dense (input)) ||
      ((needs & GGE_NEED_ROWS) && !gge_view_has_rows (input)) ||
      (!(needs & GGE_ACCEPT_UNALIGNED) && !is_aligned (gge_value_input (value, index))))
    return convert_input (planner, copies, value, index, input->type);
  return true;
}

/* A new value takes over the work in F32, and @value, which others refer to, narrows it. */
static bool
narrow_result (GgePlanner *planner, GgeValue *value)
{
  GgeValue *wide = gge_value_new (planner, value, value->node, value->step.op, value->n_operands);

  if (!wide)
    return false;

  for (int i = 0; i < value->n_operands; i++)
    wide->step.inputs[i] = value->step.inputs[i];
  wide->step.params = value->step.params;
  wide->step.out.type = GGE_TYPE_F32;
  wide->guard = value->guard;

  value->step.inputs[0] = &wide->step;
  value->step.n_inputs = value->n_operands = 1;
  value->added = true;
  return gge_value_set_cast (planner, value, value->step.out.type);
}

static bool
legalize_step (GgePlanner *planner, GgeValue **copies, GgeValue *value)
{
  GgeType type = value->step.out.type;

  for (int i = 0; i < value->n_operands; i++)
    if (!meet_needs (planner, copies, value, i))
      return false;

  if ((value->step.op->flags & GGE_OP_F32_RESULT) && gge_types[type].kind == GGE_KIND_FLOAT &&
      type != GGE_TYPE_F32)
    return narrow_result (planner, value);
  return true;
}

bool
gge_pass_legalize (GgePlanner *planner)
{
  GgeValue **copies = gge_planner_new_table (planner, sizeof (GgeValue *));

  if (!copies)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      bool ok = value->kind == GGE_VALUE_VIEW ? resolve_view (planner, copies, value)
                                              : legalize_step (planner, copies, value);

      if (!ok || !gge_planner_tick (planner))
        return false;
    }
  return true;
}
