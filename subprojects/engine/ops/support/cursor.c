#include "ops/support/cursor.h"

void
gge_layout_init (GgeLayout *layout, const GgeView *view, int first, int end)
{
  int last = 0;

  layout->axes[0].length = 1;
  layout->axes[0].stride = 1;
  for (int i = end - 1; i >= first; i--)
    {
      int64_t length = view->shape.dims[i];

      if (length == 1)
        continue;
      if (view->strides[i] == layout->axes[last].length * layout->axes[last].stride)
        {
          layout->axes[last].length *= length;
          continue;
        }
      if (layout->axes[last].length != 1)
        last++;
      layout->axes[last].length = length;
      layout->axes[last].stride = view->strides[i];
    }
  layout->rank = last + 1;
}

void
gge_layout_init_broadcast (GgeLayout *layout, const GgeView *view, const GgeShape *shape)
{
  GgeView broadcast = gge_view_broadcast (view, shape);

  gge_layout_init (layout, &broadcast, 0, shape->rank);
}

double
gge_layout_get_read_cost (const GgeView *view, const GgeShape *shape, GgeType type)
{
  GgeLayout layout;

  gge_layout_init_broadcast (&layout, view, shape);
  return gge_convert_get_cost (type, view->type, layout.axes[0].stride) +
         GGE_CONVERT_CALL_NS / (double) GGE_MAX (layout.axes[0].length, 1);
}

void
gge_cursor_gather (GgeCursor *cursor, const GgeView *view, GgeType type, int64_t n, void *buffer)
{
  GgeRun to = { buffer, type, 0, 1 };
  GgeRun from = { view->data, view->type, 0, cursor->layout->axes[0].stride };

  while (to.offset < n)
    {
      int64_t length = GGE_MIN (n - to.offset, gge_cursor_get_left (cursor));

      from.offset = cursor->offset;
      gge_convert (&to, &from, length);
      gge_cursor_advance (cursor, length);
      to.offset += length;
    }
}
