/* The parameters of convolution and pooling: a window that slides over [batch, channels, ...]. */
#pragma once

#include "base/macros.h"
#include "graph/op.h"

#define GGE_WINDOW_AXES 3
/* For sizes, strides, dilations and padding, so that the product of any two fits. */
#define GGE_WINDOW_LIMIT (1 << 30)

typedef struct
{
  int64_t size;
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t after;
  int64_t extra; /* what a transposed convolution adds at the end */

  /* The lengths of input and result, set by the shape rule. */
  int64_t in;
  int64_t out;
} GgeWindowAxis;

/* The caller fills in as many axes as the tensor has, from the first. The shape rule moves them
 * to the end, so that kernels always see depth, height and width. */
typedef struct
{
  union
  {
    GgeWindowAxis axes[GGE_WINDOW_AXES];
    struct
    {
      GgeWindowAxis z, y, x;
    };
  };
  int64_t groups;
  int32_t ceil_mode;
  int32_t count_padding;
} GgeWindow;

/* For shape rules. Checks that all inputs are real, and that the first has between 1 and
 * @max_axes spatial axes. */
bool gge_window_check_inputs (GgeNode *node, int max_axes, GgeError *error);

/* For shape rules. Checks the window, and sets the shape to that of input 0 after it. */
bool gge_window_infer_shape (GgeNode *node, bool transposed, GgeError *error);

/* The distance from the first tap to the last. */
static inline int64_t
gge_window_get_reach (const GgeWindowAxis *axis)
{
  return (axis->size - 1) * axis->dilation;
}

/* Whether each result is made of the pixel at its own position. */
static inline bool
gge_window_is_pointwise (const GgeWindow *window)
{
  for (const GgeWindowAxis *axis = window->axes; axis < window->axes + GGE_WINDOW_AXES; axis++)
    if (axis->size != 1 || axis->stride != 1 || axis->before != 0 || axis->in != axis->out)
      return false;
  return true;
}

typedef struct
{
  int64_t first;
  int64_t end;
} GgeRange;

/* Those i below @count for which @start + i * @step lies in [0, @length). */
static inline GgeRange
gge_range_inside (int64_t start, int64_t step, int64_t count, int64_t length)
{
  int64_t first = start >= 0 ? 0 : GGE_MIN (gge_div_ceil (-start, step), count);
  int64_t end = start + (count - 1) * step < length ? count : gge_div_ceil (length - start, step);

  return (GgeRange){ first, GGE_MAX (first, end) };
}

/* The length of the pieces, if @total is cut into the fewest even ones of at most @limit. */
static inline int64_t
gge_even_length (int64_t total, int64_t limit)
{
  return total > 0 ? gge_div_ceil (total, gge_div_ceil (total, GGE_MAX (limit, 1))) : 1;
}

/* What the taps of an average's window number @index count for. */
static inline int64_t
gge_window_count_taps (const GgeWindow *window, const GgeWindowAxis *axis, int64_t index)
{
  int64_t start = index * axis->stride - (window->count_padding ? 0 : axis->before);
  int64_t length = axis->in + (window->count_padding ? axis->before + axis->after : 0);
  GgeRange taps = gge_range_inside (start, axis->dilation, axis->size, length);

  return taps.end - taps.first;
}

/* The fast path of operators whose every result plane comes from one input plane. */
typedef enum
{
  GGE_PLANE_CONVOLVE,
  GGE_PLANE_MAX,
  GGE_PLANE_AVERAGE,
} GgePlaneKind;

bool gge_planes_support (const GgeWindow *window);
double gge_planes_get_cost (const GgeStep *step);
bool gge_planes_prepare (GgeStep *step, GgePlaneKind kind, GgeError *error);
