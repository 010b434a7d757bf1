/* Joins launches, where a barrier and a dispatch would cost more than the work of the second. Every
 * result is still stored, so it does not matter who else reads it. */
#include "backends/vulkan/launch.h"
#include "base/macros.h"

#include <string.h>

/* The slots of shaders/matvec.comp. */
enum
{
  X,
  WEIGHTS,
  INDICES,
  SECOND_WEIGHTS
};

/* The slot of shaders/rope.comp and shaders/normalize.comp for a norm that is merged in. */
#define NORM_WEIGHTS 3

static bool
has (const GgeVkLaunch *launch, int slot)
{
  return launch->operands[slot].type != GGE_TYPE_INVALID;
}

static bool
have_same_layout (const GgeVkOperand *a, const GgeVkOperand *b)
{
  return a->type == b->type && memcmp (a->strides, b->strides, sizeof a->strides) == 0 &&
         a->inner_length == b->inner_length && a->inner_stride == b->inner_stride &&
         a->has_vectors == b->has_vectors;
}

static bool
are_same (const GgeVkOperand *a, const GgeVkOperand *b)
{
  return have_same_layout (a, b) && a->place.buffer == b->place.buffer &&
         a->place.offset == b->place.offset;
}

/* Takes @merged in place of @launch, if it can be cut. */
static bool
replace (GgeVkLaunch *launch, const GgeVkLaunch *merged, const GgeVkTraits *traits)
{
  int64_t sides[GGE_VK_N_AXES];

  if (gge_vk_cut (merged, traits, sides) != NULL)
    return false;
  *launch = *merged;
  return true;
}

/* Two products of the same rows, where the second's epilogue reads the first, as in a gated
 * feed-forward layer. */
static bool
merge_products (GgeVkLaunch *first, const GgeVkLaunch *second, const GgeVkTraits *traits)
{
  GgeVkLaunch merged;

  if (first->shader != GGE_VK_SHADER_MATVEC || second->shader != GGE_VK_SHADER_MATVEC ||
      first->program.n_instructions > 0 || has (first, GGE_VK_SLOT_STATE) ||
      memcmp (first->dims, second->dims, sizeof first->dims) != 0 ||
      !are_same (&first->operands[X], &second->operands[X]) ||
      !are_same (&first->operands[INDICES], &second->operands[INDICES]) ||
      !have_same_layout (&first->operands[WEIGHTS], &second->operands[WEIGHTS]) ||
      first->operands[GGE_VK_SLOT_OUT].type != GGE_TYPE_F32)
    return false;

  merged = *second;
  for (int slot = GGE_VK_SLOT_PROGRAM; slot < GGE_VK_SLOT_PROGRAM + GGE_MAX_OPERANDS; slot++)
    if (are_same (&merged.operands[slot], &first->operands[GGE_VK_SLOT_OUT]))
      merged.operands[slot] = (GgeVkOperand){ 0 };
  if (gge_vk_launch_touches (&merged, gge_vk_launch_get_range (first, GGE_VK_SLOT_OUT)) ||
      gge_vk_launch_touches (first, gge_vk_launch_get_range (second, GGE_VK_SLOT_OUT)))
    return false;

  merged.operands[SECOND_WEIGHTS] = first->operands[WEIGHTS];
  merged.operands[GGE_VK_SLOT_SECOND_OUT] = first->operands[GGE_VK_SLOT_OUT];
  merged.tile[3] = merged.options[1] /= 2;
  merged.ns += first->ns;
  return second->program.n_instructions > 0 && replace (first, &merged, traits);
}

static bool
depend (const GgeVkLaunch *a, const GgeVkLaunch *b)
{
  for (int slot = GGE_VK_N_INPUTS; slot < GGE_VK_N_SLOTS; slot++)
    if (gge_vk_launch_touches (a, gge_vk_launch_get_range (b, slot)) ||
        gge_vk_launch_touches (b, gge_vk_launch_get_range (a, slot)))
      return true;
  return false;
}

static bool
is_weighted_rms_norm (const GgeVkLaunch *launch)
{
  const GgeInstruction *code = launch->program.code;

  return launch->shader == GGE_VK_SHADER_NORMALIZE && launch->options[0] == GGE_VK_NORM_RMS &&
         launch->program.n_instructions == 1 && code->fn == GGE_FN_MULTIPLY &&
         code->args[0] + code->args[1] == 1 && !has (launch, GGE_VK_SLOT_STATE) &&
         !has (launch, NORM_WEIGHTS);
}

/* The last earlier launch that @launch depends on, if all that they share is the rows which that
 * one gives to it. */
static GgeVkLaunch *
find_row_source (GgeVkLaunch *const *earlier, int n_earlier, const GgeVkLaunch *launch)
{
  GgeVkLaunch *source, rest = *launch;

  while (n_earlier > 0 && !depend (earlier[n_earlier - 1], launch))
    n_earlier--;
  if (n_earlier == 0)
    return NULL;

  source = earlier[n_earlier - 1];
  rest.operands[X] = (GgeVkOperand){ 0 };
  if (memcmp (source->dims, launch->dims, sizeof launch->dims) != 0 ||
      !are_same (&source->operands[GGE_VK_SLOT_OUT], &launch->operands[X]) ||
      depend (source, &rest))
    return NULL;
  return source;
}

/* RoPE, and the norm that gives its operand. */
static bool
merge_rope (GgeVkLaunch *const *earlier,
            int n_earlier,
            const GgeVkLaunch *rope,
            const GgeVkTraits *traits)
{
  GgeVkLaunch *norm = find_row_source (earlier, n_earlier, rope), merged;

  if (!norm || !is_weighted_rms_norm (norm))
    return false;

  merged = *rope;
  merged.operands[X] = norm->operands[X];
  merged.operands[NORM_WEIGHTS] = norm->operands[GGE_VK_SLOT_PROGRAM + 1];
  merged.operands[GGE_VK_SLOT_SECOND_OUT] = norm->operands[GGE_VK_SLOT_OUT];
  memcpy (merged.tile, norm->tile, sizeof merged.tile);
  merged.args[1] = norm->args[0];
  merged.ns += norm->ns;
  return replace (norm, &merged, traits);
}

/* The norm that starts a part of a layer, and the one that ends the part before. */
static bool
merge_norms (GgeVkLaunch *const *earlier,
             int n_earlier,
             const GgeVkLaunch *second,
             const GgeVkTraits *traits)
{
  GgeVkLaunch *first = find_row_source (earlier, n_earlier, second), merged;

  if (!first || first->shader != GGE_VK_SHADER_NORMALIZE || has (first, NORM_WEIGHTS) ||
      first->operands[GGE_VK_SLOT_OUT].type != GGE_TYPE_F32)
    return false;

  merged = *first;
  merged.operands[NORM_WEIGHTS] = second->operands[GGE_VK_SLOT_PROGRAM + 1];
  merged.operands[GGE_VK_SLOT_SECOND_OUT] = second->operands[GGE_VK_SLOT_OUT];
  merged.args[1] = second->args[0];
  merged.ns += second->ns;
  return replace (first, &merged, traits);
}

/* Describes @write in the order of its value's memory. False unless that is dense. */
static bool
order_by_value (const GgeVkLaunch *write, GgeVkWrite *result)
{
  const GgeVkOperand *value = &write->operands[0], *state = &write->operands[GGE_VK_SLOT_OUT];
  int64_t count = 1, total = gge_shape_count (&write->frame);
  int next = 3;

  *result = write->write;
  result->axis = -1;
  for (; count < total; next--)
    {
      int axis = 0;

      while (axis < 4 && (write->dims[axis] == 1 || value->strides[axis] != count))
        axis++;
      if (axis == 4)
        return false;
      if (axis == write->write.axis)
        result->axis = next;
      result->dims[next] = write->dims[axis];
      result->strides[next] = state->strides[axis];
      count *= write->dims[axis];
    }

  if (result->axis < 0)
    result->axis = next;
  for (; next >= 0; next--)
    result->dims[next] = 1;
  if (result->axis >= 0)
    result->strides[result->axis] = state->strides[GGE_VK_OUTER];
  return result->axis >= 0;
}

static bool
calls_finish (GgeVkShader shader)
{
  return shader == GGE_VK_SHADER_CONV || shader == GGE_VK_SHADER_ELEMENTWISE ||
         shader == GGE_VK_SHADER_MATMUL || shader == GGE_VK_SHADER_MATMUL_COOPERATIVE ||
         shader == GGE_VK_SHADER_MATMUL_INTEGER || shader == GGE_VK_SHADER_MATVEC ||
         shader == GGE_VK_SHADER_NORMALIZE || shader == GGE_VK_SHADER_ROPE;
}

/* A write to state is done by the launch that computes its value. */
static bool
merge_write (GgeVkLaunch *const *earlier,
             int n_earlier,
             const GgeVkLaunch *write,
             const GgeVkTraits *traits)
{
  GgeVkRange value = gge_vk_launch_get_range (write, 0);
  GgeVkRange state = gge_vk_launch_get_range (write, GGE_VK_SLOT_OUT), result;
  GgeType type = write->operands[GGE_VK_SLOT_OUT].type;
  GgeVkLaunch *producer, merged;

  do
    {
      if (n_earlier == 0)
        return false;
      producer = earlier[--n_earlier];

      /* A step that may fail must not be overtaken. A write that has been merged already is not
       * one that this write could depend on. */
      if (gge_vk_launch_touches (producer, state) ||
          gge_vk_launch_writes (producer, gge_vk_launch_get_range (write, GGE_VK_SLOT_POSITION)) ||
          (producer->checks != GGE_VK_CHECKS_NOTHING && !has (producer, GGE_VK_SLOT_POSITION)))
        return false;
    }
  while (!gge_vk_launch_writes (producer, value));

  merged = *producer;
  result = gge_vk_launch_get_range (producer, GGE_VK_SLOT_OUT);
  if (!calls_finish (producer->shader) || has (producer, GGE_VK_SLOT_STATE) ||
      producer->operands[GGE_VK_SLOT_OUT].type != GGE_TYPE_F32 ||
      write->operands[0].type != GGE_TYPE_F32 || result.buffer != value.buffer ||
      result.offset != value.offset || result.size != value.size ||
      !order_by_value (write, &merged.write))
    return false;

  merged.operands[GGE_VK_SLOT_POSITION] = write->operands[GGE_VK_SLOT_POSITION];
  gge_vk_launch_bind (&merged, GGE_VK_SLOT_STATE, write->operands[GGE_VK_SLOT_OUT].place, type)
      ->run_length = (int64_t) state.size / gge_types[type].block_size;
  merged.checks = GGE_VK_CHECKS_SCALAR;
  merged.ns += write->ns;
  return replace (producer, &merged, traits);
}

bool
gge_vk_merge (GgeVkLaunch *const *earlier,
              int n_earlier,
              const GgeVkLaunch *launch,
              const GgeVkTraits *traits)
{
  if (launch->shader == GGE_VK_SHADER_COPY && launch->options[0] == GGE_VK_COPY_WRITE)
    return merge_write (earlier, n_earlier, launch, traits);
  if (launch->shader == GGE_VK_SHADER_ROPE)
    return merge_rope (earlier, n_earlier, launch, traits);
  if (is_weighted_rms_norm (launch))
    return merge_norms (earlier, n_earlier, launch, traits);
  return n_earlier > 0 && merge_products (earlier[n_earlier - 1], launch, traits);
}
