/* Matrix products. The grid's last axis runs over the weights' lines, which are called columns. */
#include "backends/vulkan/launch.h"
#include "base/macros.h"

/* The slots of shaders/matvec.comp and shaders/tile.glsl. */
enum
{
  X,
  WEIGHTS,
  INDICES, /* or the routes */
  PEAKS
};

/* Up to here, reading the weights for every four rows beats tiles that are mostly empty. */
#define MAX_VECTOR_ROWS 16
#define VECTOR_COLUMNS 4
/* With fewer rows than this for each matrix, sorting them gains nothing. */
#define MIN_BAND_ROWS 4

static const char *
check_operands (const GgeVkLaunch *launch)
{
  const GgeVkOperand *x = &launch->operands[X], *weights = &launch->operands[WEIGHTS];

  if (!gge_vk_is_float (x->type) || !gge_type_is_real (weights->type))
    return "one side of a product must be floats, and the other floats or quantized";
  if (gge_type_is_quantized (weights->type) &&
      (weights->inner_stride != 1 || weights->inner_length % 32 != 0))
    return "the blocks of the weights do not run along the depth";

  /* Whether loads are aligned is not known yet, and the shader takes more rounds if they are not. */
  return x->inner_length > (gge_type_is_quantized (weights->type) ? 2 : 1) * GGE_VK_MAX_ROUNDS
             ? GGE_VK_TOO_LONG
             : NULL;
}

static void
finish_operands (GgeVkLaunch *launch)
{
  gge_vk_operand_try_vectors (&launch->operands[X]);
  gge_vk_operand_try_vectors (&launch->operands[WEIGHTS]);
  launch->args[0] = (int32_t) launch->operands[X].inner_length;
}

/* For @n_tiles tiles down the rows, each of which reads the weights and pays @flops for each. */
static double
estimate (const GgeVkLowering *self, const GgeVkLaunch *launch, double n_tiles, double flops)
{
  const GgeVkOperand *weights = &launch->operands[WEIGHTS];
  const GgeTypeInfo *type = &gge_types[weights->type];
  double count = n_tiles * (double) gge_round_up (launch->dims[3], launch->tile[3]) *
                 (double) gge_round_up (weights->inner_length, 32);

  return gge_vk_estimate (self, count * flops, count * type->block_size / type->block_length);
}

static double
count_row_tiles (const GgeVkLaunch *launch)
{
  return (double) (launch->dims[0] * launch->dims[1] *
                   gge_div_ceil (launch->dims[2], launch->tile[2]));
}

static const char *
emit_vectors (GgeVkLowering *self, GgeVkLaunch *launch, int64_t n_rows)
{
  const GgeVkOperand *weights = &launch->operands[WEIGHTS];
  int64_t n_loads = weights->inner_length / (gge_type_is_quantized (weights->type) ? 32 : 4);

  /* Each thread should get at least two rounds. */
  launch->shader = GGE_VK_SHADER_MATVEC;
  launch->group_size = n_loads >= 256 ? 128 : n_loads >= 128 ? 64 : 32;
  launch->tile[2] = n_rows > 2 ? 4 : n_rows;
  launch->tile[3] = VECTOR_COLUMNS;
  launch->options[0] = (int32_t) launch->tile[2];
  launch->options[1] = VECTOR_COLUMNS;
  launch->options[2] = (int32_t) gge_div_ceil (launch->group_size, self->traits->min_subgroup_size);
  launch->ns = estimate (self, launch, count_row_tiles (launch), 4 + 2 * (double) launch->tile[2]);
  return self->emit (self, launch);
}

/* Finds the largest magnitude of each row, and gives those to @launch. */
static const char *
emit_peaks (GgeVkLowering *self, GgeVkLaunch *launch)
{
  const GgeVkOperand *x = &launch->operands[X];
  GgeVkOperand *peaks = gge_vk_launch_bind (launch, PEAKS, (GgePlace){ 0 }, GGE_TYPE_F32);
  int64_t count = 1;
  GgeVkLaunch search;

  gge_vk_launch_init (&search, GGE_VK_SHADER_REDUCE, &launch->frame);
  for (int axis = 2; axis >= 0; axis--)
    if (x->strides[axis] != 0)
      {
        search.dims[axis] = launch->dims[axis];
        peaks->strides[axis] = count;
        count *= launch->dims[axis];
      }
  peaks->place = gge_vk_take_shared (self, count * (int64_t) sizeof (float));

  search.operands[0] = *x;
  search.operands[GGE_VK_SLOT_OUT] = *peaks;
  search.options[0] = GGE_VK_REDUCE_MAX_ABS;
  search.options[1] = true;
  search.args[0] = (int32_t) x->inner_length;
  search.ns = gge_vk_estimate (self, 0, 4.0 * (double) count * (double) x->inner_length);
  return self->emit (self, &search);
}

static const char *
emit_tiles (GgeVkLowering *self, GgeVkLaunch *launch, int tile_rows, double n_tiles)
{
  const GgeVkTraits *traits = self->traits;
  GgeType type = launch->operands[WEIGHTS].type;
  const char *refusal;

  launch->shader = GGE_VK_SHADER_MATMUL;
  launch->tile[3] = GGE_VK_TILE_COLUMNS;
  launch->options[0] = tile_rows;
  launch->ns = estimate (self, launch, n_tiles, 4 + 2 * tile_rows);

  /* F16 cannot hold the weights of the wider float types. */
  if (traits->matrix_m > 0 && (type == GGE_TYPE_F16 || gge_type_is_quantized (type)))
    {
      launch->shader = GGE_VK_SHADER_MATMUL_COOPERATIVE;
      launch->group_size = 4 * traits->matrix_subgroup_size;
      launch->options[1] = traits->matrix_m;
      launch->options[2] = traits->matrix_n;
      launch->options[3] = traits->matrix_k;
      if ((refusal = emit_peaks (self, launch)))
        return refusal;
    }
  else if (traits->uses_integer_dot && gge_type_is_quantized (type))
    launch->shader = GGE_VK_SHADER_MATMUL_INTEGER;
  return self->emit (self, launch);
}

/* Binds side @index of a plain product. Its lines lie along @line_axis of the frame, or -1. */
static void
bind_side (const GgeVkLowering *self,
           GgeVkLaunch *launch,
           int slot,
           int index,
           int line_axis,
           int batch_rank)
{
  const GgeView *view = gge_step_input (self->step, index);
  GgeVkOperand *operand =
      gge_vk_launch_bind (launch, slot, gge_vk_get_input_place (self, index), view->type);
  int rank = view->shape.rank, depth_axis = index == 1 && rank > 1 ? rank - 2 : rank - 1;

  gge_vk_operand_set_inner (operand, view, depth_axis);
  if (rank == 1)
    return;

  gge_vk_operand_align (operand, view, rank - 2, batch_rank);
  if (launch->frame.dims[line_axis] > 1)
    operand->frame_strides[line_axis] = view->strides[index == 1 ? rank - 1 : rank - 2];
}

const char *
gge_vk_lower_matmul (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeView *a = gge_step_input (step, 0), *b = gge_step_input (step, 1);
  int batch_rank = GGE_MAX (GGE_MAX (a->shape.rank, b->shape.rank) - 2, 0);
  int line_axes[] = { a->shape.rank > 1 ? batch_rank : -1,
                      b->shape.rank > 1 ? step->out.shape.rank - 1 : -1 };
  int weights =
      gge_type_is_quantized (a->type) || (line_axes[1] < 0 && gge_vk_is_float (b->type)) ? 0 : 1;
  unsigned columns = line_axes[weights] < 0 ? 0 : 1u << line_axes[weights];
  const char *refusal;
  GgeVkLaunch launch, unmapped;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_MATMUL, &step->out.shape);
  bind_side (self, &launch, X, !weights, line_axes[!weights], batch_rank);
  bind_side (self, &launch, WEIGHTS, weights, line_axes[weights], batch_rank);
  if ((refusal = check_operands (&launch)) || (refusal = gge_vk_bind_result (self, &launch)))
    return refusal;

  /* The third axis is for rows that share their weights. */
  gge_vk_launch_map (&launch, columns, 3, 4);
  unmapped = launch;
  if (!gge_vk_launch_map (&launch, ~columns, 0, 3) || launch.operands[WEIGHTS].strides[2] != 0)
    {
      launch = unmapped;
      if (!gge_vk_launch_map (&launch, ~columns, 0, 2))
        return GGE_VK_TOO_MANY_AXES;
    }
  finish_operands (&launch);

  if (launch.dims[2] <= MAX_VECTOR_ROWS)
    return emit_vectors (self, &launch, launch.dims[2]);

  /* Taller tiles decode each weight less often, but a small device lacks their registers. */
  launch.tile[2] =
      launch.dims[2] > 32 && (self->traits->is_large || self->traits->matrix_m > 0) ? 64 : 32;
  return emit_tiles (self, &launch, (int) launch.tile[2], count_row_tiles (&launch));
}

/* Sorts the rows into bands, and gives those to @launch in place of its indices. */
static const char *
emit_routes (GgeVkLowering *self, GgeVkLaunch *launch, int band_rows)
{
  int64_t n_rows = launch->dims[0] * launch->dims[1], n_matrices = launch->dims[GGE_VK_OUTER];
  int64_t n_bands = n_rows / band_rows + n_matrices, length = n_bands * (band_rows + 1);
  GgePlace place = gge_vk_take_shared (self, length * (int64_t) sizeof (int32_t));
  GgeVkOperand *routes;
  GgeVkLaunch sort;

  gge_vk_launch_init (&sort, GGE_VK_SHADER_ROUTE, &launch->frame);
  sort.operands[0] = launch->operands[INDICES];
  gge_vk_launch_bind (&sort, GGE_VK_SLOT_OUT, place, GGE_TYPE_I32)->run_length = length;
  for (int axis = 0; axis < 2; axis++)
    sort.dims[axis] = sort.tile[axis] = launch->tile[axis] = launch->dims[axis];
  sort.dims[3] = n_matrices;
  sort.args[0] = band_rows;
  sort.args[1] = (int32_t) n_matrices;
  sort.args[2] = (int32_t) n_bands;
  sort.checks = GGE_VK_CHECKS_SCALAR;
  sort.ns = gge_vk_estimate (self, 100.0 * (double) n_rows * (double) n_matrices, 0);

  routes = gge_vk_launch_bind (launch, INDICES, place, GGE_TYPE_I32);
  routes->strides[2] = routes->run_length = band_rows + 1;
  launch->dims[2] = n_bands;
  return self->emit (self, &sort);
}

const char *
gge_vk_lower_indexed_matmul (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeView *x = gge_step_input (step, 0), *weights = gge_step_input (step, 1);
  int last = step->out.shape.rank - 1, band_rows = 32;
  int64_t n_rows = gge_shape_product (&step->out.shape, 0, last),
          n_matrices = weights->shape.dims[0];
  GgeVkOperand *operands[3];
  const char *refusal;
  GgeVkLaunch launch;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_MATMUL, &step->out.shape);
  for (int i = 0; i < 3; i++)
    operands[i] = gge_vk_launch_bind (&launch, i, gge_vk_get_input_place (self, i),
                                      gge_step_input (step, i)->type);
  gge_vk_operand_align (operands[X], x, x->shape.rank - 1, last);
  gge_vk_operand_set_inner (operands[X], x, x->shape.rank - 1);
  gge_vk_operand_set_inner (operands[WEIGHTS], weights, 2);
  gge_vk_operand_align (operands[INDICES], gge_step_input (step, INDICES),
                        gge_step_input (step, INDICES)->shape.rank, last);
  operands[WEIGHTS]->frame_strides[last] = weights->strides[1];
  operands[WEIGHTS]->strides[GGE_VK_OUTER] = n_matrices > 1 ? weights->strides[0] : 0;
  launch.dims[GGE_VK_OUTER] = n_matrices;
  launch.tile[GGE_VK_OUTER] = 0;

  if ((refusal = check_operands (&launch)) || (refusal = gge_vk_bind_result (self, &launch)))
    return refusal;
  if (!gge_vk_launch_map (&launch, 1u << last, 3, 4) ||
      !gge_vk_launch_map (&launch, ~(1u << last), 0, 2))
    return GGE_VK_TOO_MANY_AXES;
  finish_operands (&launch);

  if (n_rows < MIN_BAND_ROWS * n_matrices || n_rows <= MAX_VECTOR_ROWS ||
      n_rows > (int64_t) GGE_VK_GROUP_SIZE * GGE_VK_MAX_ROUNDS / 4)
    {
      launch.args[1] = (int32_t) n_matrices;
      launch.checks = GGE_VK_CHECKS_INDICES;
      return emit_vectors (self, &launch, 1);
    }

  if ((refusal = emit_routes (self, &launch, band_rows)))
    return refusal;
  return emit_tiles (self, &launch, band_rows, (double) launch.dims[2]);
}
