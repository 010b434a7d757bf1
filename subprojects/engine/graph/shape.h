/* Shapes, and strided views of memory. */
#pragma once

#include "graph/type.h"

#define GGE_MAX_RANK 8

/* No tensor has more elements, and no empty one would have without its zero dimensions.
 * So products of dimensions, and byte sizes with generous padding, never overflow. */
#define GGE_MAX_ELEMENTS ((int64_t) 1 << 48)

/* Row-major, outermost first. Dimensions past the rank are unspecified. */
typedef struct
{
  int rank;
  int64_t dims[GGE_MAX_RANK];
} GgeShape;

typedef struct
{
  void *data; /* the element at index 0 */
  GgeType type;
  GgeShape shape;
  /* In elements; may be 0 or negative, and means nothing on an axis of length 1.
   * For a quantized type, the axis along which the blocks run has stride 1, and all other
   * strides are whole blocks. */
  int64_t strides[GGE_MAX_RANK];
} GgeView;

typedef struct
{
  char text[GGE_MAX_RANK * 22 + 3];
} GgeShapeText;

/* "[2, 3]", valid until the end of the full expression. */
#define GGE_SHAPE_TEXT(shape) (gge_shape_to_text (shape).text)
GgeShapeText gge_shape_to_text (const GgeShape *shape);

/* The product of the dimensions from @first up to, not including, @end. */
static inline int64_t
gge_shape_product (const GgeShape *shape, int first, int end)
{
  int64_t product = 1;

  for (int i = first; i < end; i++)
    product *= shape->dims[i];
  return product;
}

static inline int64_t
gge_shape_count (const GgeShape *shape)
{
  return gge_shape_product (shape, 0, shape->rank);
}

bool gge_shape_equal (const GgeShape *a, const GgeShape *b);

/* NumPy's broadcasting; false if the shapes do not fit. @result may be @a or @b. */
bool gge_shape_broadcast (const GgeShape *a, const GgeShape *b, GgeShape *result);

/* Gives @view the strides of a row-major array without gaps. */
void gge_view_set_dense (GgeView *view);
bool gge_view_is_dense (const GgeView *view);

/* Whether neighbours along the last axis are neighbours in memory. */
bool gge_view_has_rows (const GgeView *view);

/* A range of bytes, counted from the data of a view. */
typedef struct
{
  int64_t start;
  size_t size;
} GgeExtent;

/* The whole blocks that hold the elements from @first up to @end; offsets may be negative. */
GgeExtent gge_type_get_extent (GgeType type, int64_t first, int64_t end);

/* The same for all elements of @view. */
GgeExtent gge_view_get_extent (const GgeView *view);

/* The same elements seen with @shape, to which they must broadcast. */
GgeView gge_view_broadcast (const GgeView *view, const GgeShape *shape);

/* The offset in elements of the @index-th position, counted row-major over the first
 * @n_axes axes. */
static inline int64_t
gge_view_offset (const GgeView *view, int n_axes, int64_t index)
{
  int64_t offset = 0;

  for (int i = n_axes - 1; i > 0 && index > 0; i--)
    {
      offset += index % view->shape.dims[i] * view->strides[i];
      index /= view->shape.dims[i];
    }
  return n_axes > 0 ? offset + index * view->strides[0] : 0;
}

static inline void *
gge_view_at (const GgeView *view, int64_t offset)
{
  return (char *) view->data + gge_type_bytes (view->type, offset);
}

/* The value of a one-element I32 or I64 view: a position, length or branch index. */
static inline int64_t
gge_view_get_index (const GgeView *view)
{
  return view->type == GGE_TYPE_I32 ? *(const int32_t *) view->data : *(const int64_t *) view->data;
}
