#include "ops/matmul/matmul-shape.h"

#include "base/macros.h"

static int64_t
get_stride (const GgeView *view, int axis)
{
  return axis >= 0 && view->shape.dims[axis] > 1 ? view->strides[axis] : 0;
}

static GgeMatmulOperand
describe (const GgeView *view, bool is_b, const GgeShape *result, int batch_rank)
{
  int rank = view->shape.rank;
  int depth_axis = is_b && rank > 1 ? rank - 2 : rank - 1;
  int line_axis = is_b && rank > 1 ? rank - 1 : rank - 2;
  GgeMatmulOperand operand = {
    .n_lines = rank > 1 ? view->shape.dims[line_axis] : 1,
    .line_stride = get_stride (view, line_axis),
    .depth = view->shape.dims[depth_axis],
    .depth_stride = view->shape.dims[depth_axis] > 1 ? view->strides[depth_axis] : 1,
  };

  for (int i = 0; i < batch_rank; i++)
    if (result->dims[i] > 1)
      {
        operand.batch_dims[operand.batch_rank] = result->dims[i];
        operand.batch_strides[operand.batch_rank++] = get_stride (view, i - batch_rank + rank - 2);
      }
  return operand;
}

static void
drop_last_axis (GgeMatmulOperand *operand)
{
  operand->batch_rank--;
  operand->batch_dims[operand->batch_rank] = 0;
  operand->batch_strides[operand->batch_rank] = 0;
}

static void
fold_into_rows (GgeMatmulOperand *a, GgeMatmulOperand *b)
{
  for (int64_t i = a->batch_rank - 1; i >= 0 && b->batch_strides[i] == 0; i--)
    {
      if (a->n_lines == 1)
        a->line_stride = a->batch_strides[i];
      else if (a->batch_strides[i] != a->n_lines * a->line_stride)
        return;

      a->n_lines *= a->batch_dims[i];
      drop_last_axis (a);
      drop_last_axis (b);
    }
}

void
gge_matmul_shape_init (GgeMatmulShape *shape, const GgeStep *step)
{
  const GgeView *a = gge_step_input (step, 0);
  const GgeView *b = gge_step_input (step, 1);
  int batch_rank = GGE_MAX (GGE_MAX (a->shape.rank, b->shape.rank) - 2, 0);

  shape->a = describe (a, false, &step->out.shape, batch_rank);
  shape->b = describe (b, true, &step->out.shape, batch_rank);
  fold_into_rows (&shape->a, &shape->b);

  shape->n_batches = gge_matmul_operand_count_batches (&shape->a);
  shape->m = shape->a.n_lines;
  shape->n = shape->b.n_lines;
  shape->k = shape->a.depth;
  shape->a_input = 0;
  shape->b_input = 1;
}

void
gge_matmul_shape_swap (GgeMatmulShape *shape)
{
  *shape = (GgeMatmulShape){
    .n_batches = shape->n_batches,
    .m = shape->n,
    .n = shape->m,
    .k = shape->k,
    .a = shape->b,
    .b = shape->a,
    .a_input = shape->b_input,
    .b_input = shape->a_input,
  };
}

int64_t
gge_matmul_operand_get_offset (const GgeMatmulOperand *operand, int64_t batch)
{
  int64_t offset = 0;

  for (int64_t i = operand->batch_rank - 1; batch > 0; i--)
    {
      offset += batch % operand->batch_dims[i] * operand->batch_strides[i];
      batch /= operand->batch_dims[i];
    }
  return offset;
}

int64_t
gge_matmul_operand_count_batches (const GgeMatmulOperand *operand)
{
  int64_t count = 1;

  for (int64_t i = 0; i < operand->batch_rank; i++)
    count *= operand->batch_dims[i];
  return count;
}

GgeMatmulOperand
gge_matmul_operand_get_distinct (const GgeMatmulOperand *operand)
{
  GgeMatmulOperand distinct = {
    .n_lines = operand->n_lines,
    .line_stride = operand->line_stride,
    .depth = operand->depth,
    .depth_stride = operand->depth_stride,
  };

  for (int64_t i = 0; i < operand->batch_rank; i++)
    if (operand->batch_strides[i] != 0)
      {
        distinct.batch_dims[distinct.batch_rank] = operand->batch_dims[i];
        distinct.batch_strides[distinct.batch_rank++] = operand->batch_strides[i];
      }
  return distinct;
}

int64_t
gge_matmul_operand_get_index (const GgeMatmulOperand *operand, int64_t batch)
{
  int64_t index = 0;
  int64_t count = 1;

  for (int64_t i = operand->batch_rank - 1; batch > 0; i--)
    {
      if (operand->batch_strides[i] != 0)
        {
          index += batch % operand->batch_dims[i] * count;
          count *= operand->batch_dims[i];
        }
      batch /= operand->batch_dims[i];
    }
  return index;
}
