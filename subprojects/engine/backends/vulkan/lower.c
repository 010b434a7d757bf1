/* The operators that the device has, and the launches of those that are simple. */
#include "backends/vulkan/launch.h"
#include "base/macros.h"
#include "ops/attention/rope.h"
#include "ops/normalize.h"
#include "ops/reduce/reduce.h"
#include "ops/registry.h"
#include "ops/support/lanes.h"
#include "ops/window/window.h"

#define ONLY_FLOATS "it has this operator only for F32, F16 and BF16"

/* Threads of a reduction that would mostly be idle, if it had a workgroup for each result. */
#define SHORT_ROW 64

GgePlace
gge_vk_get_input_place (const GgeVkLowering *self, int index)
{
  return self->placed ? self->placed->operands[index] : (GgePlace){ 0 };
}

GgePlace
gge_vk_get_out_place (const GgeVkLowering *self)
{
  return self->placed ? self->placed->out : (GgePlace){ 0 };
}

GgePlace
gge_vk_take_shared (GgeVkLowering *self, int64_t size)
{
  GgePlace place = self->placed ? self->placed->shared : (GgePlace){ 0 };

  place.offset += self->shared_size;
  self->shared_size += (size_t) gge_round_up (size, GGE_DEVICE_ALIGNMENT);
  return place;
}

double
gge_vk_estimate (const GgeVkLowering *self, double flops, double bytes)
{
  return 1 + GGE_MAX (flops / self->traits->flops_per_ns, bytes / self->traits->bytes_per_ns);
}

double
gge_vk_count_bytes (const GgeView *view)
{
  const GgeTypeInfo *type = &gge_types[view->type];

  return (double) gge_shape_count (&view->shape) * type->block_size / type->block_length;
}

/* For steps that do little with each element. */
static double
estimate_streaming (const GgeVkLowering *self, int n_passes)
{
  int64_t count = GGE_MAX (gge_shape_count (&self->step->out.shape),
                           gge_shape_count (&gge_step_input (self->step, 0)->shape));

  return gge_vk_estimate (self, 40.0 * n_passes * (double) count, 4.0 * n_passes * (double) count);
}

static GgeVkOperand *
bind_input (const GgeVkLowering *self, GgeVkLaunch *launch, int slot, int index)
{
  return gge_vk_launch_bind_view (launch, slot, gge_vk_get_input_place (self, index),
                                  gge_step_input (self->step, index));
}

/* The program's operands from @first on are the inputs from @first_input on. */
static const char *
bind_program (const GgeVkLowering *self,
              GgeVkLaunch *launch,
              const GgeProgram *program,
              int first,
              int first_input)
{
  uint32_t code[GGE_MAX_INSTRUCTIONS];

  if (!gge_vk_encode_program (program, code))
    return "there is no shader for one of the elementwise functions";

  launch->program = *program;
  for (int i = first; i < program->n_operands; i++)
    {
      const GgeVkOperand *operand =
          bind_input (self, launch, GGE_VK_SLOT_PROGRAM + i, first_input + i - first);

      if (!gge_vk_is_float (operand->type))
        return "elementwise functions take only F32, F16 and BF16";
    }
  return NULL;
}

const char *
gge_vk_bind_result (const GgeVkLowering *self, GgeVkLaunch *launch)
{
  const GgeStep *step = self->step;

  if (!gge_vk_is_float (step->out.type) && step->out.type != GGE_TYPE_BOOL)
    return ONLY_FLOATS;
  gge_vk_launch_bind_view (launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &step->out);
  return step->epilogue ? bind_program (self, launch, step->epilogue, 1, step->n_inputs) : NULL;
}

static const char *
lower_program (GgeVkLowering *self, const GgeProgram *program)
{
  const char *refusal;
  GgeVkLaunch launch;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_ELEMENTWISE, &self->step->out.shape);
  if ((refusal = bind_program (self, &launch, program, 0, 0)) ||
      (refusal = gge_vk_bind_result (self, &launch)))
    return refusal;
  if (!gge_vk_launch_map (&launch, GGE_VK_ALL_AXES, 0, 4))
    return GGE_VK_TOO_MANY_AXES;

  gge_vk_launch_tile_elements (&launch);
  launch.ns = estimate_streaming (self, program->n_operands + 1);
  return self->emit (self, &launch);
}

static const char *
lower_fused (GgeVkLowering *self)
{
  return lower_program (self, self->step->params);
}

/* Makes @axis of the frame the grid's last, and all the others its first three. */
static bool
map_rows (GgeVkLaunch *launch, int axis)
{
  launch->keeps_rows = true;
  return gge_vk_launch_map (launch, 1u << axis, 3, 4) &&
         gge_vk_launch_map (launch, ~(1u << axis), 0, 3);
}

static const char *
lower_normalize (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeNormalizeParams *params = step->params;
  const char *refusal;
  GgeVkLaunch launch;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_NORMALIZE, &step->out.shape);
  if (!gge_vk_is_float (bind_input (self, &launch, 0, 0)->type))
    return ONLY_FLOATS;
  if ((refusal = gge_vk_bind_result (self, &launch)))
    return refusal;
  if (!map_rows (&launch, params->axis))
    return GGE_VK_TOO_MANY_AXES;
  if (launch.dims[3] > (int64_t) GGE_VK_GROUP_SIZE * GGE_VK_MAX_ROUNDS)
    return GGE_VK_TOO_LONG;

  launch.tile[3] = launch.dims[3];
  launch.options[0] = step->op == &gge_op_rms_norm     ? GGE_VK_NORM_RMS
                      : step->op == &gge_op_layer_norm ? GGE_VK_NORM_LAYER
                      : step->op == &gge_op_softmax    ? GGE_VK_NORM_SOFTMAX
                                                       : GGE_VK_NORM_LOG_SOFTMAX;
  launch.args[0] = gge_vk_float_arg (params->epsilon);
  launch.ns = estimate_streaming (self, 4) * (1 + GGE_VK_GROUP_SIZE / (double) launch.dims[3]);
  return self->emit (self, &launch);
}

static const char *
lower_rope (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeView *frequencies = gge_step_input (step, 2);
  int rank = step->out.shape.rank;
  const char *refusal;
  GgeVkLaunch launch;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_ROPE, &step->out.shape);
  bind_input (self, &launch, 0, 0);
  gge_vk_operand_align (gge_vk_launch_bind (&launch, 1, gge_vk_get_input_place (self, 1),
                                            gge_step_input (step, 1)->type),
                        gge_step_input (step, 1), 1, rank - 1);
  gge_vk_launch_bind (&launch, 2, gge_vk_get_input_place (self, 2), frequencies->type)->run_length =
      frequencies->shape.dims[0];
  if ((refusal = gge_vk_bind_result (self, &launch)))
    return refusal;
  if (!map_rows (&launch, rank - 1))
    return GGE_VK_TOO_MANY_AXES;

  gge_vk_launch_tile_elements (&launch);
  launch.options[0] = *(const GgeRopePairing *) step->params == GGE_ROPE_ADJACENT;
  launch.args[0] = (int32_t) frequencies->shape.dims[0];
  launch.ns = estimate_streaming (self, 4);
  return self->emit (self, &launch);
}

/* The frame is the input's shape without the axes in @mask, which become the inner axis of slot 0.
 * The result's rows have @row_length elements, at the place of the last of those axes. */
static const char *
init_reduction (GgeVkLowering *self, GgeVkLaunch *launch, unsigned mask, int64_t row_length)
{
  const GgeView *x = gge_step_input (self->step, 0);
  GgeView out = { .type = self->step->out.type, .shape = x->shape };
  GgeVkOperand *operand = bind_input (self, launch, 0, 0);
  int row_axis = -1;

  if (!gge_vk_is_float (x->type))
    return ONLY_FLOATS;

  for (int axis = x->shape.rank - 1; axis >= 0; axis--)
    {
      if (!(mask >> axis & 1) || x->shape.dims[axis] == 1)
        continue;
      if (row_axis < 0)
        {
          row_axis = axis;
          operand->inner_stride = x->strides[axis];
        }
      else if (x->strides[axis] != operand->inner_stride * operand->inner_length)
        return "the reduced axes do not lie together";
      operand->inner_length *= x->shape.dims[axis];
      out.shape.dims[axis] = axis == row_axis ? row_length : 1;
    }

  gge_view_set_dense (&out);
  operand = gge_vk_launch_bind_view (launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &out);
  if (row_axis >= 0)
    gge_vk_operand_set_inner (operand, &out, row_axis);

  launch->args[0] = (int32_t) launch->operands[0].inner_length;
  launch->ns = estimate_streaming (self, 1);
  return gge_vk_launch_map (launch, ~mask, 0, 4) ? NULL : GGE_VK_TOO_MANY_AXES;
}

static unsigned
get_reduced_axes (const GgeReduceParams *params)
{
  unsigned mask = params->n_axes == 0 ? GGE_VK_ALL_AXES : 0;

  for (int i = 0; i < params->n_axes; i++)
    mask |= 1u << params->axes[i];
  return mask;
}

static const char *
lower_reduce (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  int64_t n_results = gge_shape_count (&step->out.shape), length;
  const char *refusal;
  GgeVkLaunch launch;
  bool by_thread;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_REDUCE, &gge_step_input (step, 0)->shape);
  if ((refusal = init_reduction (self, &launch, get_reduced_axes (step->params), 1)))
    return refusal;
  length = launch.operands[0].inner_length;
  if (length > (int64_t) GGE_VK_GROUP_SIZE * GGE_VK_MAX_ROUNDS)
    return GGE_VK_TOO_LONG;

  /* Neighbouring threads should read neighbouring elements. */
  by_thread = length <= SHORT_ROW || (launch.operands[0].strides[3] == 1 &&
                                      length <= GGE_MIN (n_results, GGE_VK_MAX_ROUNDS));
  if (by_thread)
    gge_vk_launch_tile_elements (&launch);
  launch.options[0] = step->op == &gge_op_sum    ? GGE_VK_REDUCE_SUM
                      : step->op == &gge_op_mean ? GGE_VK_REDUCE_MEAN
                      : step->op == &gge_op_prod ? GGE_VK_REDUCE_PROD
                      : step->op == &gge_op_max  ? GGE_VK_REDUCE_MAX
                                                 : GGE_VK_REDUCE_MIN;
  launch.options[1] = !by_thread;
  return self->emit (self, &launch);
}

static const char *
lower_ranking (GgeVkLowering *self, unsigned mask, int64_t k, int order)
{
  const char *refusal;
  GgeVkLaunch launch;
  int64_t length, n_rounds;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_TOP_K, &gge_step_input (self->step, 0)->shape);
  if ((refusal = init_reduction (self, &launch, mask, k)))
    return refusal;

  /* Each rank also takes two reductions over the workgroup. */
  length = launch.operands[0].inner_length;
  n_rounds = gge_div_ceil (length, GGE_VK_GROUP_SIZE) + 32;
  if (k > GGE_VK_MAX_ROUNDS / n_rounds)
    return GGE_VK_TOO_LONG;

  launch.args[1] = (int32_t) k;
  launch.args[2] = order;
  launch.ns *= (double) k * (1 + GGE_VK_GROUP_SIZE / (double) length);
  return self->emit (self, &launch);
}

static const char *
lower_top_k (GgeVkLowering *self)
{
  const GgeTopKParams *params = self->step->params;

  return lower_ranking (self, 1u << params->axis, params->k,
                        params->largest ? GGE_VK_ORDER_LARGEST : GGE_VK_ORDER_SMALLEST);
}

static const char *
lower_argmax (GgeVkLowering *self)
{
  return lower_ranking (self, get_reduced_axes (self->step->params), 1,
                        self->step->op == &gge_op_argmax ? GGE_VK_ORDER_LARGEST
                                                         : GGE_VK_ORDER_NAN_THEN_SMALLEST);
}

static const char *
lower_conv (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeWindow *window = step->params;
  const GgeView *x = gge_step_input (step, 0), *weights = gge_step_input (step, 1);
  int64_t n_taps = gge_shape_product (&weights->shape, 1, weights->shape.rank);
  const GgeWindowAxis *axes[] = { &window->y, &window->x };
  int rank = step->out.shape.rank;
  const char *refusal;
  GgeVkLaunch launch;

  if (n_taps > GGE_VK_MAX_ROUNDS)
    return GGE_VK_TOO_LONG;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_CONV, &step->out.shape);
  for (int i = 0; i < step->n_inputs; i++)
    {
      const GgeView *view = gge_step_input (step, i);
      GgeVkOperand *operand =
          gge_vk_launch_bind (&launch, i, gge_vk_get_input_place (self, i), view->type);

      gge_vk_operand_align (operand, view, 1, i == 0 ? 1 : 2);
      operand->run_length = gge_shape_product (&view->shape, 1, view->shape.rank);
    }
  if ((refusal = gge_vk_bind_result (self, &launch)))
    return refusal;
  for (int axis = 0; axis < rank; axis++)
    {
      int grid_axis = axis == rank - 1 ? 3 : axis;

      gge_vk_launch_map (&launch, 1u << axis, grid_axis, grid_axis + 1);
    }

  for (int i = 0; i < 2; i++)
    {
      if (axes[i]->before + axes[i]->in + axes[i]->after > INT32_MAX)
        return "the padded image has a side of more than 2^31";
      launch.args[i] = (int32_t) axes[i]->size;
      launch.args[2 + i] = (int32_t) axes[i]->stride;
      launch.args[4 + i] = (int32_t) axes[i]->dilation;
      launch.args[6 + i] = (int32_t) axes[i]->before;
      launch.args[8 + i] = (int32_t) axes[i]->in;
    }
  launch.args[10] = (int32_t) weights->shape.dims[1];
  launch.args[11] = (int32_t) (weights->shape.dims[0] / window->groups);

  /* Each product loads both of its factors. */
  gge_vk_launch_tile_elements (&launch);
  launch.ns =
      gge_vk_estimate (self, 20.0 * (double) n_taps * (double) gge_shape_count (&step->out.shape),
                       gge_vk_count_bytes (x) + gge_vk_count_bytes (&step->out));
  return self->emit (self, &launch);
}

static const struct
{
  const GgeOp *op;
  const char *(*lower) (GgeVkLowering *self);
} operators[] = {
  { &gge_op_matmul, gge_vk_lower_matmul },
  { &gge_op_indexed_matmul, gge_vk_lower_indexed_matmul },
  { &gge_op_attention, gge_vk_lower_attention },
  { &gge_op_linear_attention, gge_vk_lower_linear_attention },
  { &gge_op_copy, gge_vk_lower_copy },
  { &gge_op_cast, gge_vk_lower_copy },
  { &gge_op_concat, gge_vk_lower_concat },
  { &gge_op_where, gge_vk_lower_where },
  { &gge_op_take, gge_vk_lower_take },
  { &gge_op_take_along_axis, gge_vk_lower_take },
  { &gge_op_write, gge_vk_lower_write },
  { &gge_op_write_ring, gge_vk_lower_write },
  { &gge_op_fused, lower_fused },
  { &gge_op_rms_norm, lower_normalize },
  { &gge_op_layer_norm, lower_normalize },
  { &gge_op_softmax, lower_normalize },
  { &gge_op_log_softmax, lower_normalize },
  { &gge_op_rope, lower_rope },
  { &gge_op_sum, lower_reduce },
  { &gge_op_mean, lower_reduce },
  { &gge_op_prod, lower_reduce },
  { &gge_op_max, lower_reduce },
  { &gge_op_min, lower_reduce },
  { &gge_op_argmax, lower_argmax },
  { &gge_op_argmin, lower_argmax },
  { &gge_op_top_k, lower_top_k },
  { &gge_op_conv, lower_conv },
};

const char *
gge_vk_lower (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  int fn = step->op->variant;

  self->shared_size = 0;
  if (gge_vk_get_type (step->out.type) == 0)
    return "there is no shader for the result's type";
  for (int i = 0; i < step->n_inputs; i++)
    {
      if (gge_vk_get_type (gge_step_input (step, i)->type) == 0)
        return "there is no shader for an operand's type";
      if (gge_shape_count (&gge_step_input (step, i)->shape) == 0 && step->op != &gge_op_concat)
        return "an operand is empty";
    }

  if (fn < GGE_N_FNS &&
      (step->op == &gge_ops_elementwise[fn] || step->op == &gge_ops_narrowing[fn]))
    return lower_program (self, &(GgeProgram){ step->n_inputs, 1, { { (uint8_t) fn, { 0, 1 } } } });
  for (size_t i = 0; i < GGE_N_ELEMENTS (operators); i++)
    if (operators[i].op == step->op)
      return operators[i].lower (self);
  return "there is no shader for this operator";
}
