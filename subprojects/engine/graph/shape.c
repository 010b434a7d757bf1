#include "graph/shape.h"

#include "base/macros.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

GgeShapeText
gge_shape_to_text (const GgeShape *shape)
{
  GgeShapeText result = { "[" };
  size_t length = 1;

  for (int i = 0; i < shape->rank; i++)
    length += (size_t) snprintf (result.text + length, sizeof result.text - length, "%s%" PRId64,
                                 i > 0 ? ", " : "", shape->dims[i]);
  result.text[length] = ']';
  return result;
}

bool
gge_shape_equal (const GgeShape *a, const GgeShape *b)
{
  return a->rank == b->rank && memcmp (a->dims, b->dims, sizeof (int64_t) * a->rank) == 0;
}

bool
gge_shape_broadcast (const GgeShape *a, const GgeShape *b, GgeShape *result)
{
  GgeShape shape = { .rank = GGE_MAX (a->rank, b->rank) };

  for (int i = 1; i <= shape.rank; i++)
    {
      int64_t in_a = i <= a->rank ? a->dims[a->rank - i] : 1;
      int64_t in_b = i <= b->rank ? b->dims[b->rank - i] : 1;

      if (in_a != in_b && in_a != 1 && in_b != 1)
        return false;
      shape.dims[shape.rank - i] = in_a == 1 ? in_b : in_a;
    }

  *result = shape;
  return true;
}

void
gge_view_set_dense (GgeView *view)
{
  int64_t stride = 1;

  for (int i = view->shape.rank - 1; i >= 0; i--)
    {
      view->strides[i] = stride;
      stride *= GGE_MAX (view->shape.dims[i], 1);
    }
}

bool
gge_view_is_dense (const GgeView *view)
{
  int64_t stride = 1;

  for (int i = view->shape.rank - 1; i >= 0; i--)
    {
      if (view->shape.dims[i] != 1 && view->strides[i] != stride)
        return gge_shape_count (&view->shape) == 0;
      stride *= view->shape.dims[i];
    }
  return true;
}

bool
gge_view_has_rows (const GgeView *view)
{
  int last = view->shape.rank - 1;

  return last < 0 || view->shape.dims[last] <= 1 || view->strides[last] == 1;
}

GgeExtent
gge_type_get_extent (GgeType type, int64_t first, int64_t end)
{
  int64_t length = gge_types[type].block_length;

  first -= (first % length + length) % length;
  return (GgeExtent){ gge_type_bytes (type, first),
                      (size_t) gge_type_bytes (type, gge_round_up (end - first, length)) };
}

GgeExtent
gge_view_get_extent (const GgeView *view)
{
  int64_t first = 0, end = 1;

  if (gge_shape_count (&view->shape) == 0)
    return (GgeExtent){ 0 };

  for (int i = 0; i < view->shape.rank; i++)
    {
      int64_t reach = (view->shape.dims[i] - 1) * view->strides[i];

      first += GGE_MIN (reach, 0);
      end += GGE_MAX (reach, 0);
    }
  return gge_type_get_extent (view->type, first, end);
}

GgeView
gge_view_broadcast (const GgeView *view, const GgeShape *shape)
{
  GgeView result = { .data = view->data, .type = view->type, .shape = *shape };
  int n_added = shape->rank - view->shape.rank;

  for (int i = 0; i < view->shape.rank; i++)
    if (view->shape.dims[i] != 1)
      result.strides[n_added + i] = view->strides[i];
  return result;
}
