/* What the passes share for editing a plan's values. */
#include "ops/registry.h"
#include "plan/plan-private.h"

#define TICKS_PER_POLL 256

bool
gge_planner_tick (GgePlanner *planner)
{
  return planner->n_ticks++ % TICKS_PER_POLL != 0 || gge_job_poll (&planner->job);
}

void *
gge_planner_new_table (GgePlanner *planner, size_t entry_size)
{
  return gge_region_alloc (&planner->region, planner->n_values, entry_size, planner->error);
}

GgeValue *
gge_value_new (GgePlanner *planner,
               GgeValue *position,
               const GgeNode *node,
               const GgeOp *op,
               int n_inputs)
{
  GgeRegion *region = &planner->plan->region;
  GgeValue *value = gge_region_alloc (
      region, 1, sizeof *value + sizeof (GgeStep *) * (size_t) n_inputs, planner->error);

  if (!value)
    return NULL;

  value->id = planner->n_values++;
  value->step.op = op;
  value->step.region = region;
  value->step.inputs = (GgeStep **) (value + 1);
  value->step.n_inputs = value->n_operands = n_inputs;
  value->step.out.type = node->type;
  value->step.out.shape = node->shape;
  gge_view_set_dense (&value->step.out);
  value->node = node;
  value->source = value->storage = value;
  gge_value_link (value, position);
  return value;
}

GgeValue *
gge_value_derive (GgePlanner *planner,
                  GgeValue *position,
                  const GgeOp *op,
                  GgeValue *input,
                  GgeGuard guard)
{
  GgeValue *value = gge_value_new (planner, position, input->node, op, 1);

  if (!value)
    return NULL;

  value->step.inputs[0] = &input->step;
  value->step.out.type = input->step.out.type;
  value->guard = guard;
  value->added = true;
  return value;
}

bool
gge_value_set_cast (GgePlanner *planner, GgeValue *value, GgeType type)
{
  GgeType *params = gge_step_alloc (&value->step, sizeof type, planner->error);

  if (!params)
    return false;

  *params = type;
  value->step.op = &gge_op_cast;
  value->step.params = params;
  value->step.out.type = type;
  return true;
}

GgeValue *
gge_value_copy (GgePlanner *planner, GgeValue *position, GgeValue *input, GgeGuard guard)
{
  GgeValue *copy = gge_value_derive (planner, position, &gge_op_copy, input, guard);
  bool across_blocks = gge_type_is_quantized (input->step.out.type) &&
                       input->node->block_axis != input->node->shape.rank - 1;

  if (copy && across_blocks && !gge_value_set_cast (planner, copy, GGE_TYPE_F32))
    return NULL;
  return copy;
}

GgeValue *
gge_value_new_view (GgePlanner *planner, const GgeValue *like, GgeValue *source, int64_t offset)
{
  GgeValue *view = gge_value_new (planner, &planner->plan->order, like->node, like->step.op, 0);

  if (!view)
    return NULL;

  view->step.out = like->step.out;
  view->step.out.data = NULL;
  view->step.constant = source->step.constant;
  view->step.constant_offset = view->offset = offset;
  view->source = source;
  gge_value_move_to_views (planner->plan, view);
  return view;
}

void
gge_value_set_input (GgeValue *user, int index, GgeValue *input)
{
  gge_value_input (user, index)->source->n_users--;
  user->step.inputs[index] = &input->step;
  input->source->n_users++;
}

void
gge_value_link (GgeValue *value, GgeValue *position)
{
  value->next = position;
  value->previous = position->previous;
  value->previous->next = position->previous = value;
}

void
gge_value_unlink (GgeValue *value)
{
  value->previous->next = value->next;
  value->next->previous = value->previous;
}

void
gge_value_move_to_views (GgePlan *plan, GgeValue *value)
{
  gge_value_unlink (value);
  value->kind = GGE_VALUE_VIEW;
  value->next = plan->views;
  plan->views = value;
}

void
gge_value_clear (GgeValue *value)
{
  if (value->step.destroy)
    value->step.destroy (&value->step);
  gge_buffer_unref (value->owned);
  gge_buffer_unref (value->loaded);
  gge_packed_unref (value->packed);
  value->step.destroy = NULL;
  value->owned = value->loaded = NULL;
  value->packed = NULL;
}

void
gge_value_become_constant (GgeValue *value, GgeBuffer *buffer)
{
  for (int i = 0; i < value->n_operands; i++)
    {
      GgeValue *source = gge_value_input (value, i)->source;

      if (--source->n_users == 0)
        gge_value_clear (source);
    }

  value->kind = GGE_VALUE_CONSTANT;
  value->guard = GGE_GUARD_ALWAYS;
  value->n_operands = 0;
  value->step.constant = buffer;
  value->step.out.data = buffer->data;
}

size_t
gge_value_get_size (const GgeValue *value)
{
  const GgeView *out = &value->step.out;

  if (value->is_packing)
    return value->step.packed_size;
  return (size_t) gge_type_bytes (out->type, gge_shape_count (&out->shape));
}
