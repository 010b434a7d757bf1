/* Operators that move no data. The shape rules normalise their parameters, unused bytes included,
 * so that equal views compare equal. */
#include "ops/views.h"

#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/cursor.h"

#include <string.h>

static void
normalise_shape (GgeShape *params, const GgeShape *shape)
{
  memset (params, 0, sizeof *params);
  params->rank = shape->rank;
  memcpy (params->dims, shape->dims, shape->rank * sizeof shape->dims[0]);
}

static bool
fail_to_cut_blocks (const GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];

  return gge_node_fail (
      node, error, GGE_ERROR_SHAPE,
      _ ("this would break up the blocks of %d elements along axis %d; cast to F32 "
         "first"),
      gge_types[x->type].block_length, x->block_axis);
}

/* Replaces a -1 in @shape, and returns whether it then has @count elements. */
static bool
complete_shape (GgeShape *shape, int64_t count)
{
  int64_t *open = NULL;
  int64_t known = 1;

  for (int i = 0; i < shape->rank; i++)
    if (shape->dims[i] == -1 && !open)
      open = &shape->dims[i];
    else if (shape->dims[i] < 0 || __builtin_mul_overflow (known, shape->dims[i], &known))
      return false;

  if (!open)
    return known == count;
  if (known == 0 || count % known != 0)
    return false;
  *open = count / known;
  return true;
}

/* The axis of @shape that the blocks of @x would run along, or -1 if they would be broken up. */
static int
find_block_axis (const GgeNode *x, const GgeShape *shape)
{
  int from = 0;

  if (x->block_axis == x->shape.rank - 1 && shape->rank > 0 &&
      shape->dims[shape->rank - 1] % gge_types[x->type].block_length == 0)
    return shape->rank - 1;

  /* Otherwise only axes of length 1 may come and go, which never takes a copy. */
  for (int i = 0, found = -1; i <= shape->rank; i++)
    {
      while (from < x->shape.rank && x->shape.dims[from] == 1)
        from++;
      if (i == shape->rank)
        return from == x->shape.rank ? found : -1;
      if (shape->dims[i] == 1)
        continue;
      if (from == x->shape.rank || x->shape.dims[from] != shape->dims[i])
        break;
      if (from++ == x->block_axis)
        found = i;
    }
  return -1;
}

static bool
reshape_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  GgeShape *params = node->params;

  node->type = x->type;
  node->shape = *params;
  if (!complete_shape (&node->shape, gge_shape_count (&x->shape)))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the elements do not make a shape of %s"), GGE_SHAPE_TEXT (params));
  normalise_shape (params, &node->shape);

  if (gge_type_is_quantized (x->type))
    {
      node->block_axis = find_block_axis (x, &node->shape);
      if (node->block_axis < 0)
        return fail_to_cut_blocks (node, error);
    }
  return true;
}

/* Possible where each evenly strided group of the input's axes splits into whole new ones. */
static bool
reshape_view (const void *params, const GgeView *in, GgeView *out, int64_t *offset)
{
  GgeLayout groups;
  int group = 0;
  int64_t used = 1;

  *offset = 0;
  if (gge_shape_count (&in->shape) == 0)
    {
      gge_view_set_dense (out);
      return true;
    }

  gge_layout_init (&groups, in, 0, in->shape.rank);
  for (int i = out->shape.rank - 1; i >= 0; i--)
    {
      if (used == groups.axes[group].length && group < groups.rank - 1)
        {
          group++;
          used = 1;
        }
      out->strides[i] = used * groups.axes[group].stride;
      used *= out->shape.dims[i];
      if (groups.axes[group].length % used != 0)
        return false;
    }
  return true;
}

const GgeOp gge_op_reshape = {
  .name = "reshape",
  .params_size = sizeof (GgeShape),
  .infer = reshape_infer,
  .view = reshape_view,
};

static bool
permute_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  GgePermuteParams *params = node->params;
  bool seen[GGE_MAX_RANK] = { false };
  int rank = x->shape.rank;

  if (params->n_axes != rank)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("%d axes were given for rank %d"),
                          params->n_axes, rank);

  node->type = x->type;
  node->shape.rank = rank;
  for (int i = 0; i < rank; i++)
    {
      int *axis = &params->axes[i];

      if (!gge_node_resolve_axis (node, rank, axis, error))
        return false;
      if (seen[*axis])
        return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("axis %d is given twice"), *axis);
      seen[*axis] = true;
      node->shape.dims[i] = x->shape.dims[*axis];
      if (*axis == x->block_axis && gge_type_is_quantized (x->type))
        node->block_axis = i;
    }
  for (int i = rank; i < GGE_MAX_RANK; i++)
    params->axes[i] = 0;
  return true;
}

static bool
permute_view (const void *params, const GgeView *in, GgeView *out, int64_t *offset)
{
  const GgePermuteParams *permute = params;

  *offset = 0;
  for (int i = 0; i < permute->n_axes; i++)
    out->strides[i] = in->strides[permute->axes[i]];
  return true;
}

const GgeOp gge_op_permute = {
  .name = "permute",
  .params_size = sizeof (GgePermuteParams),
  .infer = permute_infer,
  .view = permute_view,
};

static int64_t
clamp_bound (int64_t bound, int64_t length, bool backwards)
{
  if (bound < 0)
    bound += length;
  return GGE_CLAMP (bound, 0 - backwards, length - backwards);
}

static bool
slice_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  GgeSliceParams *params = node->params;
  int axis = (int) params->axis;
  int block_length = gge_types[x->type].block_length;
  bool backwards = params->step < 0;
  int64_t start, stop, step, count = 0;

  if (!gge_node_resolve_axis (node, x->shape.rank, &axis, error))
    return false;
  if (params->step == 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("the step must not be 0"));

  start = clamp_bound (params->start, x->shape.dims[axis], backwards);
  stop = clamp_bound (params->stop, x->shape.dims[axis], backwards);
  if (backwards ? start > stop : start < stop)
    count = (stop - start + (backwards ? 1 : -1)) / params->step + 1;

  /* A step that is never taken could be large enough to overflow a stride. */
  step = count > 1 ? params->step : 1;
  start = count > 0 ? start : 0;
  *params = (GgeSliceParams){ axis, start, start + count * step, step };

  node->type = x->type;
  node->shape = x->shape;
  node->shape.dims[axis] = count;
  node->block_axis = x->block_axis;
  if (block_length > 1 && axis == x->block_axis &&
      (step != 1 || start % block_length != 0 || count % block_length != 0))
    return fail_to_cut_blocks (node, error);
  return true;
}

static bool
slice_view (const void *params, const GgeView *in, GgeView *out, int64_t *offset)
{
  const GgeSliceParams *slice = params;

  memcpy (out->strides, in->strides, sizeof out->strides);
  out->strides[slice->axis] *= slice->step;
  *offset = gge_shape_count (&out->shape) > 0 ? slice->start * in->strides[slice->axis] : 0;
  return true;
}

const GgeOp gge_op_slice = {
  .name = "slice",
  .params_size = sizeof (GgeSliceParams),
  .infer = slice_infer,
  .view = slice_view,
};

static bool
broadcast_infer (GgeNode *node, GgeError *error)
{
  const GgeNode *x = node->inputs[0];
  GgeShape *params = node->params;

  if (!gge_shape_broadcast (&x->shape, params, &node->shape) ||
      !gge_shape_equal (&node->shape, params))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the shape does not broadcast to %s"),
                          GGE_SHAPE_TEXT (params));
  normalise_shape (params, &node->shape);

  node->type = x->type;
  if (gge_type_is_quantized (x->type))
    node->block_axis = x->block_axis + node->shape.rank - x->shape.rank;
  return true;
}

static bool
broadcast_view (const void *params, const GgeView *in, GgeView *out, int64_t *offset)
{
  GgeView broadcast = gge_view_broadcast (in, &out->shape);

  *offset = 0;
  memcpy (out->strides, broadcast.strides, sizeof out->strides);
  return true;
}

const GgeOp gge_op_broadcast = {
  .name = "broadcast_to",
  .params_size = sizeof (GgeShape),
  .infer = broadcast_infer,
  .view = broadcast_view,
};
