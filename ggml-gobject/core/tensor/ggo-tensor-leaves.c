/* The tensors that expressions start from: inputs, state and constants. */

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/support/access.h"

#include <math.h>
#include <string.h>

gboolean
ggo_shape_from_array (const gint64 *dims, gsize rank, GgeShape *shape, GError **error)
{
  if (rank > GGE_MAX_RANK)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE, _ ("A tensor has at most %d axes, not %zu"),
                   GGE_MAX_RANK, rank);
      return FALSE;
    }
  if (dims == NULL && rank > 0)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("The shape is NULL"));
      return FALSE;
    }

  *shape = (GgeShape){ .rank = (int) rank };
  for (gsize i = 0; i < rank; i++)
    shape->dims[i] = dims[i];
  return TRUE;
}

/* Checks a type and shape from outside, and describes a dense tensor of them. */
static gboolean
describe (GgoDataType type,
          const gint64 *shape,
          gsize rank,
          GgeView *view,
          size_t *size,
          GError **error)
{
  GgeError failure;

  *view = (GgeView){ .type = (GgeType) type };
  if (!ggo_shape_from_array (shape, rank, &view->shape, error))
    return FALSE;
  if (!gge_tensor_size (view->type, &view->shape, size, &failure))
    return ggo_error_set_from_engine (error, &failure);

  gge_view_set_dense (view);
  return TRUE;
}

static GgoTensor *
new_constant (const GgeView *view, GgeBuffer *buffer, GError **error)
{
  GgeError failure;
  GgeNode *node = gge_node_new_constant (view->type, &view->shape, buffer, &failure);

  return ggo_tensor_new_checked (node, &failure, error);
}

/**
 * ggo_tensor_new_input:
 * @name: the name under which a run is given the value
 * @type: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Makes a placeholder for a value that each run is given.
 *
 * Returns: (transfer full): the input
 */
GgoTensor *
ggo_tensor_new_input (const char *name,
                      GgoDataType type,
                      const gint64 *shape,
                      gsize rank,
                      GError **error)
{
  GgeError failure;
  GgeShape checked;

  if (name == NULL || *name == '\0')
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("An input needs a name"));
      return NULL;
    }
  if (!ggo_shape_from_array (shape, rank, &checked, error))
    return NULL;

  return ggo_tensor_new_checked (gge_node_new_input (name, (GgeType) type, &checked, &failure),
                                 &failure, error);
}

/**
 * ggo_tensor_new_state:
 * @type: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @error: return location for an error
 *
 * Makes memory that graphs write in place and that lasts from run to run, such as a KV cache.
 *
 * It starts as zeros, and takes up memory only where it was written.
 *
 * Returns: (transfer full): the first version of the state
 */
GgoTensor *
ggo_tensor_new_state (GgoDataType type, const gint64 *shape, gsize rank, GError **error)
{
  GgeError failure;
  GgeShape checked;

  if (!ggo_shape_from_array (shape, rank, &checked, error))
    return NULL;

  return ggo_tensor_new_checked (gge_node_new_state ((GgeType) type, &checked, &failure), &failure,
                                 error);
}

static gboolean
describe_bytes (GgoDataType type,
                const gint64 *shape,
                gsize rank,
                GBytes *bytes,
                GgeView *view,
                GError **error)
{
  gsize given = bytes != NULL ? g_bytes_get_size (bytes) : 0;
  size_t size;

  if (!describe (type, shape, rank, view, &size, error))
    return FALSE;

  if (given != size)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                   _ ("%s %s takes %zu bytes, but %zu were given"), gge_types[type].name,
                   GGE_SHAPE_TEXT (&view->shape), size, given);
      return FALSE;
    }
  return TRUE;
}

/**
 * ggo_tensor_new_from_bytes:
 * @type: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @bytes: the elements, row-major and in the machine's byte order
 * @error: return location for an error
 *
 * Makes a constant from a copy of @bytes.
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_new_from_bytes (GgoDataType type,
                           const gint64 *shape,
                           gsize rank,
                           GBytes *bytes,
                           GError **error)
{
  g_autoptr (GgeBuffer) buffer = NULL;
  const void *data = NULL;
  gsize size = 0;
  GgeView view;

  if (!describe_bytes (type, shape, rank, bytes, &view, error))
    return NULL;

  if (bytes != NULL)
    data = g_bytes_get_data (bytes, &size);
  buffer = ggo_buffer_new_copy (data, size, NULL, error);
  return buffer != NULL ? new_constant (&view, buffer, error) : NULL;
}

static void
unref_bytes (void *bytes)
{
  g_bytes_unref (bytes);
}

/**
 * ggo_tensor_new_borrowing_bytes:
 * @type: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @bytes: the elements, row-major and in the machine's byte order
 * @error: return location for an error
 *
 * Makes a constant that refers to @bytes, without a copy.
 *
 * The caller promises not to change that memory while a run has the tensor as an input, and
 * never if an expression is built on it.
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_new_borrowing_bytes (GgoDataType type,
                                const gint64 *shape,
                                gsize rank,
                                GBytes *bytes,
                                GError **error)
{
  g_autoptr (GgeBuffer) buffer = NULL;
  GgeError failure;
  GgeView view;

  /* Empty bytes have no address to borrow. */
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return ggo_tensor_new_from_bytes (type, shape, rank, bytes, error);
  if (!describe_bytes (type, shape, rank, bytes, &view, error))
    return NULL;

  buffer = gge_buffer_wrap ((void *) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 0,
                            unref_bytes, g_bytes_ref (bytes), &failure);
  if (buffer == NULL)
    return ggo_tensor_new_checked (NULL, &failure, error);
  return new_constant (&view, buffer, error);
}

/* Stores element @index of @values in @view, or says why it does not fit. */
typedef gboolean (*StoreFunc) (const GgeView *view,
                               gsize index,
                               const void *values,
                               GError **error);

/* The bits of an integer or boolean type that are not its sign. */
static int
count_value_bits (GgeType type)
{
  if (type == GGE_TYPE_BOOL)
    return 1;
  return gge_types[type].block_size * 8 - (gge_types[type].kind == GGE_KIND_SIGNED);
}

static gboolean
fail_to_hold (GgeType type, double value, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE, _ ("%s cannot hold %s"), gge_types[type].name,
               g_ascii_formatd (text, sizeof text, "%.15g", value));
  return FALSE;
}

static float
round_to_type (GgeType type, double value)
{
  float rounded = (float) value, storage;
  GgeView view = { .data = &storage, .type = type };

  if (type != GGE_TYPE_F32)
    {
      gge_store_f32 (&view, 0, 1, 1, &rounded);
      gge_load_f32 (&view, 0, 1, 1, &rounded);
    }
  return rounded;
}

static gboolean
store_real (const GgeView *view, gsize index, double value, GError **error)
{
  float rounded = round_to_type (view->type, value);

  if (isinf (rounded) && isfinite (value))
    return fail_to_hold (view->type, value, error);

  gge_store_f32 (view, (int64_t) index, 1, 1, &rounded);
  return TRUE;
}

static gboolean
store_integer (const GgeView *view, gsize index, int64_t value)
{
  gge_store_i64 (view, (int64_t) index, 1, 1, &value);
  return TRUE;
}

static gboolean
store_double (const GgeView *view, gsize index, const void *values, GError **error)
{
  double value = ((const double *) values)[index];
  double end, lowest;

  if (gge_type_is_real (view->type))
    return store_real (view, index, value, error);

  end = ldexp (1, count_value_bits (view->type));
  lowest = gge_types[view->type].kind == GGE_KIND_SIGNED ? -end : 0;
  if (value >= lowest && value < end && value == trunc (value))
    return store_integer (view, index, value < 0 ? (int64_t) value : (int64_t) (uint64_t) value);
  return fail_to_hold (view->type, value, error);
}

static gboolean
store_int (const GgeView *view, gsize index, const void *values, GError **error)
{
  gint64 value = ((const gint64 *) values)[index];
  gint64 highest, lowest;

  if (gge_type_is_real (view->type))
    return store_real (view, index, (double) value, error);

  highest = G_MAXINT64 >> MAX (63 - count_value_bits (view->type), 0);
  lowest = gge_types[view->type].kind == GGE_KIND_SIGNED ? -highest - 1 : 0;
  if (value >= lowest && value <= highest)
    return store_integer (view, index, value);

  g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE, _ ("%s cannot hold %" PRId64),
               gge_types[view->type].name, value);
  return FALSE;
}

static GgoTensor *
new_from_values (GgoDataType type,
                 const gint64 *shape,
                 gsize rank,
                 const void *values,
                 gsize n_values,
                 StoreFunc store,
                 GError **error)
{
  g_autoptr (GgeBuffer) buffer = NULL;
  GgeError failure;
  GgeView view;
  size_t size;

  if (!describe (type, shape, rank, &view, &size, error))
    return NULL;

  if (gge_type_is_quantized (view.type))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE,
                   _ ("%s is quantized; make an F32 tensor and cast it"), gge_types[type].name);
      return NULL;
    }
  if (values == NULL)
    n_values = 0;
  if (n_values != (guint64) gge_shape_count (&view.shape))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                   _ ("Shape %s has %" PRId64 " elements, but %zu were given"),
                   GGE_SHAPE_TEXT (&view.shape), gge_shape_count (&view.shape), n_values);
      return NULL;
    }

  buffer = gge_buffer_new (size, 0, &failure);
  if (buffer == NULL)
    return ggo_tensor_new_checked (NULL, &failure, error);

  view.data = buffer->data;
  for (gsize i = 0; i < n_values; i++)
    if (!store (&view, i, values, error))
      return NULL;

  return new_constant (&view, buffer, error);
}

/**
 * ggo_tensor_new_from_doubles:
 * @type: the type of the elements, which is not quantized
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @values: (array length=n_values) (nullable): the elements, row-major
 * @n_values: the number of elements
 * @error: return location for an error
 *
 * Makes a small constant. Floats are rounded. It is an error if a finite value would become
 * infinite, or if an integer type cannot hold a value exactly.
 *
 * For bulk data use [ctor@GGML.Tensor.new_from_bytes].
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_new_from_doubles (GgoDataType type,
                             const gint64 *shape,
                             gsize rank,
                             const double *values,
                             gsize n_values,
                             GError **error)
{
  return new_from_values (type, shape, rank, values, n_values, store_double, error);
}

/**
 * ggo_tensor_new_from_ints:
 * @type: the type of the elements, which is not quantized
 * @shape: (array length=rank) (nullable): the length of each axis, outermost first
 * @rank: the number of axes
 * @values: (array length=n_values) (nullable): the elements, row-major
 * @n_values: the number of elements
 * @error: return location for an error
 *
 * Makes a small constant, such as a list of token ids. A value outside the range of @type is an
 * error.
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_new_from_ints (GgoDataType type,
                          const gint64 *shape,
                          gsize rank,
                          const gint64 *values,
                          gsize n_values,
                          GError **error)
{
  return new_from_values (type, shape, rank, values, n_values, store_int, error);
}

/**
 * ggo_tensor_new_scalar:
 * @type: the type of the element, which is not quantized
 * @value: the element
 * @error: return location for an error
 *
 * Makes a constant of rank 0. A float is rounded. It is an error if that would turn it into zero or
 * infinity, or if an integer type cannot hold the value exactly.
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_new_scalar (GgoDataType type, double value, GError **error)
{
  g_autoptr (GgoTensor) scalar = ggo_tensor_new_from_doubles (type, NULL, 0, &value, 1, error);

  /* Among data, a tiny value is as good as zero. As a factor, a bound or an epsilon it is not. */
  if (scalar != NULL && gge_type_is_real ((GgeType) type) && value != 0 &&
      round_to_type ((GgeType) type, value) == 0)
    {
      fail_to_hold ((GgeType) type, value, error);
      return NULL;
    }
  return g_steal_pointer (&scalar);
}

/**
 * ggo_tensor_scalar_like:
 * @self: a tensor
 * @value: the element
 * @error: return location for an error
 *
 * Makes a constant of rank 0 that combines with @self: it has the same type, or F32 if that is
 * quantized. See [ctor@GGML.Tensor.new_scalar] for the values that are refused.
 *
 * Returns: (transfer full): the constant
 */
GgoTensor *
ggo_tensor_scalar_like (GgoTensor *self, double value, GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, error);

  if (node == NULL)
    return NULL;

  return ggo_tensor_new_scalar (gge_type_is_quantized (node->type) ? GGO_DATA_TYPE_F32
                                                                   : (GgoDataType) node->type,
                                value, error);
}
