#include "ops/window/window.h"

#include "base/i18n.h"
#include "ops/support/blocks.h"

#include <inttypes.h>
#include <string.h>

bool
gge_window_check_inputs (GgeNode *node, int max_axes, GgeError *error)
{
  int n_axes = node->inputs[0]->shape.rank - 2;

  if (!gge_node_infer_common_type (node, 0, error))
    return false;
  if (!gge_type_is_real (node->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("it takes floats"));
  if (n_axes < 1 || n_axes > max_axes)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the input must have a batch, channels and 1 to %d more axes"),
                          max_axes);
  return true;
}

static bool
check_value (const GgeNode *node, const char *name, int64_t value, int64_t low, GgeError *error)
{
  if (value >= low && value <= GGE_WINDOW_LIMIT)
    return true;
  return gge_node_fail (node, error, value < low ? GGE_ERROR_ARGUMENT : GGE_ERROR_LIMIT,
                        _ ("the %s is %" PRId64 ", and must be from %" PRId64 " to %d"), _ (name),
                        value, low, GGE_WINDOW_LIMIT);
}

static bool
infer_axis (const GgeNode *node, GgeWindowAxis *axis, bool transposed, GgeError *error)
{
  const GgeWindow *window = node->params;
  int64_t least_padding = transposed ? -GGE_WINDOW_LIMIT : 0;
  int64_t padding, room;

  if (!check_value (node, N_ ("window size"), axis->size, 1, error) ||
      !check_value (node, N_ ("stride"), axis->stride, 1, error) ||
      !check_value (node, N_ ("dilation"), axis->dilation, 1, error) ||
      !check_value (node, N_ ("padding"), axis->before, least_padding, error) ||
      !check_value (node, N_ ("padding"), axis->after, least_padding, error) ||
      !check_value (node, N_ ("output padding"), axis->extra, 0, error))
    return false;

  padding = axis->before + axis->after;
  if (transposed)
    {
      if (axis->in > GGE_MAX_ELEMENTS / axis->stride)
        return gge_node_fail (node, error, GGE_ERROR_LIMIT, _ ("the result would be too large"));
      axis->out =
          (axis->in - 1) * axis->stride + gge_window_get_reach (axis) + 1 + axis->extra - padding;
      return axis->out > 0 ||
             gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the padding leaves no result"));
    }
  if (axis->extra != 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("it takes no output padding"));

  room = axis->in + padding - gge_window_get_reach (axis) - 1;
  if (window->ceil_mode)
    room += axis->stride - 1;
  if (room < 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the window is larger than the padded input"));

  axis->out = room / axis->stride + 1;
  /* Rounding up adds no window that starts after the input. */
  if (window->ceil_mode && (axis->out - 1) * axis->stride >= axis->in + axis->before)
    axis->out--;
  return true;
}

bool
gge_window_infer_shape (GgeNode *node, bool transposed, GgeError *error)
{
  GgeWindow *window = node->params;
  int n_axes = node->inputs[0]->shape.rank - 2;
  int n_unused = GGE_WINDOW_AXES - n_axes;

  node->shape = node->inputs[0]->shape;
  for (int i = 0; i < n_axes; i++)
    {
      window->axes[i].in = node->shape.dims[2 + i];
      if (!infer_axis (node, &window->axes[i], transposed, error))
        return false;
      node->shape.dims[2 + i] = window->axes[i].out;
    }

  memmove (window->axes + n_unused, window->axes, (size_t) n_axes * sizeof *window->axes);
  for (int i = 0; i < n_unused; i++)
    window->axes[i] = (GgeWindowAxis){ .size = 1, .stride = 1, .dilation = 1, .in = 1, .out = 1 };
  return true;
}
