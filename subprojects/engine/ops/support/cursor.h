/* Walks strided memory in row-major order, a run at a time and without dividing. */
#pragma once

#include "base/macros.h"
#include "ops/support/access.h"

/* The axes of a view, innermost first, without those of length 1, and merged where one continues
 * another. There is at least one; a dense view has just that one, with stride 1. */
typedef struct
{
  int rank;
  struct
  {
    int64_t length;
    int64_t stride;
  } axes[GGE_MAX_RANK];
} GgeLayout;

/* Covers the axes of @view from @first up to, not including, @end. */
void gge_layout_init (GgeLayout *layout, const GgeView *view, int first, int end);

/* Covers @view as it is seen when broadcast to @shape. */
void gge_layout_init_broadcast (GgeLayout *layout, const GgeView *view, const GgeShape *shape);

/* Estimated nanoseconds an element to read @view as @type, when broadcast to @shape. */
double gge_layout_get_read_cost (const GgeView *view, const GgeShape *shape, GgeType type);

typedef struct
{
  const GgeLayout *layout;
  int64_t offset; /* of the current element */
  int64_t index[GGE_MAX_RANK];
} GgeCursor;

/* Puts @cursor on the element that is number @position in row-major order. */
static inline void
gge_cursor_init (GgeCursor *cursor, const GgeLayout *layout, int64_t position)
{
  cursor->layout = layout;
  cursor->offset = 0;
  for (int i = 0; i < layout->rank; i++)
    {
      int64_t length = layout->axes[i].length;

      cursor->index[i] = position < length ? position : position % length;
      position = position < length ? 0 : position / length;
      cursor->offset += cursor->index[i] * layout->axes[i].stride;
    }
}

/* How many elements the current run has left. */
static inline int64_t
gge_cursor_get_left (const GgeCursor *cursor)
{
  return cursor->layout->axes[0].length - cursor->index[0];
}

/* Moves on by @n, at most to the end of the run. After the last element comes the first. */
static inline void
gge_cursor_advance (GgeCursor *cursor, int64_t n)
{
  const GgeLayout *layout = cursor->layout;

  for (int i = 0; i < layout->rank; i++, n = 1)
    {
      cursor->index[i] += n;
      cursor->offset += n * layout->axes[i].stride;
      if (cursor->index[i] < layout->axes[i].length)
        break;
      cursor->offset -= cursor->index[i] * layout->axes[i].stride;
      cursor->index[i] = 0;
    }
}

/* Shorter runs are cheaper to gather into one block than to compute one by one. */
#define GGE_LONG_RUN 24

/* @n, or less if that keeps a read within a long run. */
static inline int64_t
gge_cursor_limit (const GgeCursor *cursor, int64_t n)
{
  if (cursor->layout->axes[0].length < GGE_LONG_RUN)
    return n;
  return GGE_MIN (n, gge_cursor_get_left (cursor));
}

/* Copies the next @n elements of @view to @buffer as @type, and moves on. */
void
gge_cursor_gather (GgeCursor *cursor, const GgeView *view, GgeType type, int64_t n, void *buffer);

/* The same for an aligned view, but returns the elements where they are if it can. */
static inline const void *
gge_cursor_read (GgeCursor *cursor, const GgeView *view, GgeType type, int64_t n, void *buffer)
{
  int64_t offset = cursor->offset;

  if (view->type != type || cursor->layout->axes[0].stride != 1 || n > gge_cursor_get_left (cursor))
    {
      gge_cursor_gather (cursor, view, type, n, buffer);
      return buffer;
    }
  gge_cursor_advance (cursor, n);
  return (const char *) view->data + offset * gge_types[type].block_size;
}
