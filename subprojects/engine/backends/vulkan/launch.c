#include "backends/vulkan/launch.h"

#include "base/macros.h"

#include <string.h>

/* clang-format off */
#define TYPES(F) \
  F (F32) F (F16) F (BF16) F (BOOL) F (U8) F (I8) F (U16) F (I16) F (U32) F (I32) F (U64) F (I64) \
  F (Q4_0) F (Q4_1) F (Q5_0) F (Q5_1) F (Q8_0) F (IQ4_NL) F (MXFP4) \
  F (Q2_K) F (Q3_K) F (Q4_K) F (Q5_K) F (Q6_K) F (IQ4_XS)

#define FUNCTIONS(F) \
  F (NEGATIVE) F (ABS) F (SIGN) F (SQUARE) F (RELU) F (FLOOR) F (CEIL) F (ROUND) F (SQRT) F (RSQRT) \
  F (RECIPROCAL) F (EXP) F (LOG) F (TANH) F (ERF) F (SIGMOID) F (SOFTPLUS) F (SILU) F (GELU) \
  F (GELU_TANH) F (ISNAN) F (ISINF) F (ADD) F (SUBTRACT) F (MULTIPLY) F (DIVIDE) F (POWER) \
  F (MAXIMUM) F (MINIMUM) F (EQUAL) F (NOT_EQUAL) F (LESS) F (LESS_EQUAL) F (GREATER) \
  F (GREATER_EQUAL)
/* clang-format on */

uint32_t
gge_vk_get_type (GgeType type)
{
#define TYPE(name) [GGE_TYPE_##name] = GGE_VK_TYPE_##name,
  static const uint8_t types[GGE_N_TYPES] = { TYPES (TYPE) };

  return types[type];
}

bool
gge_vk_encode_program (const GgeProgram *program, uint32_t code[GGE_MAX_INSTRUCTIONS])
{
#define FUNCTION(name) [GGE_FN_##name] = GGE_VK_FN_##name,
  static const uint8_t functions[GGE_N_FNS] = { FUNCTIONS (FUNCTION) };

  for (int i = 0; i < program->n_instructions; i++)
    {
      GgeInstruction instruction = program->code[i];
      uint32_t second = instruction.args[instruction.fn >= GGE_FN_FIRST_BINARY];

      if (functions[instruction.fn] == 0)
        return false;
      code[i] = functions[instruction.fn] | (uint32_t) instruction.args[0] << 8 | second << 16;
    }
  return true;
}

void
gge_vk_launch_init (GgeVkLaunch *launch, GgeVkShader shader, const GgeShape *frame)
{
  *launch = (GgeVkLaunch){
    .shader = shader,
    .group_size = GGE_VK_GROUP_SIZE,
    .frame = *frame,
    .dims = { 1, 1, 1, 1, 1 },
    .tile = { 1, 1, 1, 1, 1 },
  };
}

GgeVkOperand *
gge_vk_launch_bind (GgeVkLaunch *launch, int slot, GgePlace place, GgeType type)
{
  launch->operands[slot] =
      (GgeVkOperand){ .type = type, .place = place, .inner_length = 1, .run_length = 1 };
  return &launch->operands[slot];
}

GgeVkOperand *
gge_vk_launch_bind_view (GgeVkLaunch *launch, int slot, GgePlace place, const GgeView *view)
{
  GgeVkOperand *operand = gge_vk_launch_bind (launch, slot, place, view->type);

  gge_vk_operand_align (operand, view, view->shape.rank, launch->frame.rank);
  return operand;
}

void
gge_vk_operand_align (GgeVkOperand *operand, const GgeView *view, int view_end, int frame_end)
{
  while (view_end-- > 0 && frame_end-- > 0)
    operand->frame_strides[frame_end] =
        view->shape.dims[view_end] > 1 ? view->strides[view_end] : 0;
}

void
gge_vk_operand_set_inner (GgeVkOperand *operand, const GgeView *view, int axis)
{
  operand->inner_length = view->shape.dims[axis];
  operand->inner_stride = operand->inner_length > 1 ? view->strides[axis] : 0;
}

void
gge_vk_operand_try_vectors (GgeVkOperand *operand)
{
  int64_t bits = operand->run_length > 1      ? operand->run_length | operand->inner_stride
                 : operand->inner_stride == 1 ? operand->inner_length
                                              : 1;

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    bits |= operand->strides[axis];
  operand->has_vectors = gge_vk_is_float (operand->type) && bits % 4 == 0 &&
                         operand->place.offset % gge_type_bytes (operand->type, 4) == 0;
}

static bool
continues (const GgeVkLaunch *launch, int frame_axis, int axis)
{
  for (int slot = 0; slot < GGE_VK_N_SLOTS; slot++)
    {
      const GgeVkOperand *operand = &launch->operands[slot];

      if (operand->frame_strides[frame_axis] != operand->strides[axis] * launch->dims[axis])
        return false;
    }
  return true;
}

bool
gge_vk_launch_map (GgeVkLaunch *launch, unsigned mask, int first, int end)
{
  int axis = end;

  for (int i = launch->frame.rank - 1; i >= 0; i--)
    {
      if (!(mask >> i & 1) || launch->frame.dims[i] == 1)
        continue;

      if (axis == end || !continues (launch, i, axis))
        {
          if (axis-- == first)
            return false;
          for (int slot = 0; slot < GGE_VK_N_SLOTS; slot++)
            launch->operands[slot].strides[axis] = launch->operands[slot].frame_strides[i];
        }
      launch->dims[axis] *= launch->frame.dims[i];
    }
  return true;
}

void
gge_vk_launch_tile_elements (GgeVkLaunch *launch)
{
  int64_t left = GGE_VK_GROUP_SIZE;

  for (int axis = 3; axis >= 0; axis--)
    for (; left > 1 && (axis == 0 || launch->tile[axis] < launch->dims[axis]); left /= 2)
      launch->tile[axis] *= 2;
}

void
gge_vk_launch_get_key (const GgeVkLaunch *launch, GgeVkPipelineKey *key)
{
  *key = (GgeVkPipelineKey){ .shader = launch->shader };
  for (uint32_t slot = 0; slot < GGE_VK_N_SLOTS; slot++)
    {
      const GgeVkOperand *operand = &launch->operands[slot];

      if (operand->type != GGE_TYPE_INVALID)
        key->constants[slot] = slot | gge_vk_get_type (operand->type) << 8 |
                               (operand->has_vectors ? GGE_VK_FLAG_VECTORS : 0);
    }
  gge_vk_encode_program (&launch->program, key->constants + GGE_VK_CONSTANT_CODE);
  key->constants[GGE_VK_CONSTANT_CODE_LENGTH] = (uint32_t) launch->program.n_instructions;
  key->constants[GGE_VK_CONSTANT_GROUP_SIZE] = (uint32_t) launch->group_size;
  memcpy (key->constants + GGE_VK_CONSTANT_OPTIONS, launch->options, sizeof launch->options);
}
