/* The operators that move elements. */
#include "backends/vulkan/launch.h"
#include "ops/registry.h"

/* The slots of shaders/copy.comp. */
enum
{
  X,
  CHOICE,
  OTHER
};

static const char *
check_conversion (GgeType to, GgeType from)
{
  bool is_wide = gge_type_is_integer (from) && gge_types[from].block_size == 8;

  if (to == from ? gge_type_is_quantized (to)
                 : is_wide || !(gge_vk_is_float (to) || to == GGE_TYPE_BOOL))
    return "there is no shader for this conversion";
  return NULL;
}

/* Whole blocks of a quantized type move as plain numbers. */
static void
see_as_units (GgeView *view)
{
  const GgeTypeInfo *type = &gge_types[view->type];
  int unit = type->block_size % 2 == 0 ? 2 : 1, last = view->shape.rank - 1;

  for (int axis = 0; axis < last; axis++)
    view->strides[axis] = gge_type_bytes (view->type, view->strides[axis]) / unit;
  view->shape.dims[last] = gge_type_bytes (view->type, view->shape.dims[last]) / unit;
  view->type = unit == 2 ? GGE_TYPE_U16 : GGE_TYPE_U8;
}

static bool
keeps_blocks (const GgeView *to, const GgeView *from)
{
  return to->type == from->type && gge_type_is_quantized (from->type) && gge_view_has_rows (from) &&
         from->shape.dims[from->shape.rank - 1] % gge_types[from->type].block_length == 0;
}

static const char *
emit (GgeVkLowering *self, GgeVkLaunch *launch, int mode)
{
  const GgeVkOperand *x = &launch->operands[X];
  double count = (double) (gge_shape_count (&launch->frame) * x->inner_length);

  gge_vk_launch_tile_elements (launch);
  launch->options[0] = mode;
  launch->ns =
      gge_vk_estimate (self, (gge_type_is_quantized (x->type) ? 200 : 50) * count, 8 * count);
  return self->emit (self, launch);
}

/* Copies input @index to @place, where it gets the strides of the result. */
static const char *
copy_input (GgeVkLowering *self, int index, GgePlace place)
{
  GgeView from = *gge_step_input (self->step, index), to = self->step->out;
  const char *refusal;
  GgeVkLaunch launch;

  to.shape = from.shape;
  if (keeps_blocks (&to, &from))
    {
      see_as_units (&to);
      see_as_units (&from);
    }
  if ((refusal = check_conversion (to.type, from.type)))
    return refusal;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_COPY, &to.shape);
  gge_vk_launch_bind_view (&launch, X, gge_vk_get_input_place (self, index), &from);
  gge_vk_launch_bind_view (&launch, GGE_VK_SLOT_OUT, place, &to);
  if (!gge_vk_launch_map (&launch, GGE_VK_ALL_AXES, 0, 4))
    return GGE_VK_TOO_MANY_AXES;
  return emit (self, &launch, GGE_VK_COPY_PLAIN);
}

const char *
gge_vk_lower_copy (GgeVkLowering *self)
{
  return copy_input (self, 0, gge_vk_get_out_place (self));
}

const char *
gge_vk_lower_concat (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  GgePlace place = gge_vk_get_out_place (self);
  int axis = *(const int *) step->params;
  int64_t stride = gge_shape_product (&step->out.shape, axis + 1, step->out.shape.rank);
  const char *refusal = NULL;

  for (int i = 0; i < step->n_inputs && !refusal; i++)
    {
      int64_t length = gge_step_input (step, i)->shape.dims[axis];

      if (length > 0)
        refusal = copy_input (self, i, place);
      place.offset += (uint64_t) gge_type_bytes (step->out.type, length * stride);
    }
  return refusal;
}

const char *
gge_vk_lower_where (GgeVkLowering *self)
{
  static const int slots[] = { CHOICE, X, OTHER };
  const GgeStep *step = self->step;
  GgeVkLaunch launch;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_COPY, &step->out.shape);
  for (int i = 0; i < 3; i++)
    {
      const GgeView *view = gge_step_input (step, i);

      if (gge_type_is_quantized (view->type))
        return "it has this operator only for plain types";
      gge_vk_launch_bind_view (&launch, slots[i], gge_vk_get_input_place (self, i), view);
    }
  gge_vk_launch_bind_view (&launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &step->out);
  if (!gge_vk_launch_map (&launch, GGE_VK_ALL_AXES, 0, 4))
    return GGE_VK_TOO_MANY_AXES;
  return emit (self, &launch, GGE_VK_COPY_WHERE);
}

/* Makes @axis of @view the grid's outer one, from which an index or a position picks. */
static void
pick_from (GgeVkLaunch *launch, GgeVkOperand *operand, const GgeView *view, int axis)
{
  launch->dims[GGE_VK_OUTER] = view->shape.dims[axis];
  launch->tile[GGE_VK_OUTER] = 0;
  operand->strides[GGE_VK_OUTER] = view->shape.dims[axis] > 1 ? view->strides[axis] : 0;
}

const char *
gge_vk_lower_take (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeView *table = gge_step_input (step, 0), *indices = gge_step_input (step, 1);
  int axis = *(const int *) step->params;
  GgeVkOperand *x, *choice;
  GgeVkLaunch launch;

  if (!gge_vk_is_index (indices->type))
    return "the indices must be I32 or I64";

  gge_vk_launch_init (&launch, GGE_VK_SHADER_COPY, &step->out.shape);
  gge_vk_launch_bind_view (&launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &step->out);
  x = gge_vk_launch_bind_view (&launch, X, gge_vk_get_input_place (self, 0), table);
  choice = gge_vk_launch_bind (&launch, CHOICE, gge_vk_get_input_place (self, 1), indices->type);
  if (step->op == &gge_op_take)
    {
      gge_vk_operand_align (x, table, axis, axis);
      for (int i = 0; i < indices->shape.rank; i++)
        x->frame_strides[axis + i] = 0;
      gge_vk_operand_align (choice, indices, indices->shape.rank, axis + indices->shape.rank);
    }
  else
    {
      x->frame_strides[axis] = 0;
      gge_vk_operand_align (choice, indices, indices->shape.rank, indices->shape.rank);
    }
  if (!gge_vk_launch_map (&launch, GGE_VK_ALL_AXES, 0, 4))
    return GGE_VK_TOO_MANY_AXES;

  pick_from (&launch, x, table, axis);
  launch.args[0] = (int32_t) table->shape.dims[axis];
  launch.checks = GGE_VK_CHECKS_INDICES;
  return emit (self, &launch, GGE_VK_COPY_TAKE);
}

/* The frame is the blocks of the value. */
static void
init_quantizing (GgeVkLaunch *launch, GgePlace place, GgeView *value, GgeView *state)
{
  int last = value->shape.rank - 1;
  GgeView blocks = *value;

  blocks.shape.dims[last] /= 32;
  blocks.strides[last] *= 32;
  value->shape.dims[last] = 32;
  gge_vk_launch_init (launch, GGE_VK_SHADER_QUANTIZE, &blocks.shape);
  gge_vk_operand_set_inner (gge_vk_launch_bind_view (launch, X, place, &blocks), value, last);

  see_as_units (state);
  state->strides[last] = gge_types[GGE_TYPE_Q8_0].block_size / 2;
}

const char *
gge_vk_lower_write (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  GgeView state = step->out, value = *gge_step_input (step, 1);
  bool quantizes = state.type == GGE_TYPE_Q8_0 && gge_vk_is_float (value.type);
  int axis = *(const int *) step->params;
  const char *refusal;
  GgeVkLaunch launch;
  GgeVkOperand *out;

  if (quantizes)
    init_quantizing (&launch, gge_vk_get_input_place (self, 1), &value, &state);
  else
    {
      if (keeps_blocks (&state, &value))
        {
          see_as_units (&state);
          see_as_units (&value);
        }
      if ((refusal = check_conversion (state.type, value.type)))
        return refusal;
      gge_vk_launch_init (&launch, GGE_VK_SHADER_COPY, &value.shape);
      gge_vk_launch_bind_view (&launch, X, gge_vk_get_input_place (self, 1), &value);
    }

  gge_vk_launch_bind (&launch, GGE_VK_SLOT_POSITION, gge_vk_get_input_place (self, 2),
                      gge_step_input (step, 2)->type);
  out = gge_vk_launch_bind_view (&launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &state);
  out->frame_strides[axis] = 0;
  if (quantizes)
    out->run_length = state.strides[state.shape.rank - 1];
  if (!gge_vk_launch_map (&launch, GGE_VK_ALL_AXES, 0, 4))
    return GGE_VK_TOO_MANY_AXES;

  /* State is dense, so its only axis without a stride is that of the position. */
  launch.write =
      (GgeVkWrite){ -1, state.shape.dims[axis], .is_ring = step->op == &gge_op_write_ring };
  for (int i = 0; i < 4; i++)
    if (launch.dims[i] > 1 && out->strides[i] == 0)
      launch.write.axis = i;

  pick_from (&launch, out, &state, axis);
  launch.args[0] = (int32_t) value.shape.dims[axis];
  launch.checks = GGE_VK_CHECKS_SCALAR;
  return emit (self, &launch, GGE_VK_COPY_WRITE);
}
