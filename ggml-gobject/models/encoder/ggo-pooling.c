#include "ggml-gobject/models/encoder/ggo-pooling-private.h"

#include <math.h>

/* As in PyTorch's normalize(). */
#define MIN_NORM 1e-12

gint64
ggo_pooling_get_length (const GgoPooling *self, gint64 width)
{
  gint64 length = self->n_modes * width;

  return self->max_length > 0 ? MIN (self->max_length, length) : length;
}

/* The maximum's weights are added to the states, and all others multiply them. */
static double
get_weight (GgoPoolingMode mode, gsize position, gsize start, gsize end)
{
  double count = (double) (end - start);

  if (position < start || position >= end)
    return mode == GGO_POOLING_MAX ? -INFINITY : 0;

  switch (mode)
    {
    case GGO_POOLING_MEAN:
      return 1 / count;
    case GGO_POOLING_FIRST:
      return position == start;
    case GGO_POOLING_LAST:
      return position == end - 1;
    case GGO_POOLING_SUM_BY_ROOT:
      return 1 / sqrt (count);
    case GGO_POOLING_WEIGHTED_MEAN:
      return (double) (position + 1) / (count * (double) (start + 1 + end) / 2);
    case GGO_POOLING_MAX:
    default:
      return 0;
    }
}

void
ggo_pooling_weigh (const GgoPooling *self, gsize start, gsize end, gsize length, float *weights)
{
  for (int i = 0; i < self->n_modes; i++)
    for (gsize position = 0; position < length; position++)
      *weights++ = (float) get_weight (self->modes[i], position, start, end);
}

GgoTensor *
ggo_pooling_build (const GgoPooling *self, GgoLayers *layers, GgoTensor *states, GgoTensor *weights)
{
  const int axis = 1;
  GgoTensor *parts[GGO_MAX_POOLING_MODES] = { NULL };
  GgoTensor *x;

  for (int i = 0; i < self->n_modes; i++)
    {
      GgoTensor *row = OP (slice, weights, 1, i, i + 1, 1);

      if (self->modes[i] == GGO_POOLING_MAX)
        parts[i] = OP (max, OP (add, states, OP (swapaxes, row, 1, 2)), &axis, 1, FALSE);
      else
        parts[i] = OP (squeeze, OP (matmul, row, states), 1);
    }
  x = self->n_modes > 1 ? OP (concat, parts, (gsize) self->n_modes, 1) : parts[0];

  if (self->normalizes)
    {
      GgoTensor *norm = OP (sqrt, OP (sum, OP (square, x), &axis, 1, TRUE));

      x = OP (divide, x, OP (maximum, norm, OP (scalar_like, norm, MIN_NORM)));
    }
  return self->max_length > 0 ? OP (slice, x, 1, 0, self->max_length, 1) : x;
}
