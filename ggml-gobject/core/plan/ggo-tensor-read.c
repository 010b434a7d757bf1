/* Getting values out of tensors. */

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/support/access.h"
#include "plan/load.h"

/* Elements that are converted at a time. */
#define RUN_LENGTH GGE_MAX_BLOCK_LENGTH

/* The dense data of @self, which may be lazy. */
static GgeBuffer *
dup_buffer (GgoTensor *self, GgeType *type, gboolean *writable, GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, error);
  g_autoptr (GgoTensor) result = NULL;

  if (node == NULL)
    return NULL;

  if (node->op != &gge_op_constant)
    {
      result = ggo_tensor_evaluate (self, NULL, error);
      if (result == NULL)
        return NULL;
    }

  *type = node->type;
  return ggo_tensor_dup_buffer (result != NULL ? result : self, writable, error);
}

static GgeBuffer *
read_lazy (const GgeBuffer *lazy, GError **error)
{
  const GgeControl control = { .n_threads = 1 };
  GgeError failure;
  GgeBuffer *copy;
  GgeJob job;

  gge_job_init (&job, &control, &failure);
  copy = gge_buffer_load_part (lazy, 0, lazy->size, &job);
  if (copy == NULL)
    ggo_error_set_from_engine (error, &failure);
  return copy;
}

/* The same in memory. */
static GgeBuffer *
dup_value (GgoTensor *self, GgeType *type, gboolean *writable, GError **error)
{
  g_autoptr (GgeBuffer) buffer = dup_buffer (self, type, writable, error);
  GgeBuffer *loaded;

  if (!gge_buffer_is_lazy (buffer))
    return g_steal_pointer (&buffer);

  loaded = gge_buffer_dup_loaded (buffer);
  if (loaded != NULL)
    return loaded;
  loaded = read_lazy (buffer, error);
  return loaded != NULL ? gge_buffer_set_loaded (buffer, loaded) : NULL;
}

static GBytes *
bytes_new_take (GgeBuffer *buffer)
{
  if (buffer == NULL)
    return NULL;
  return g_bytes_new_with_free_func (buffer->data, buffer->size, (GDestroyNotify) gge_buffer_unref,
                                     buffer);
}

/**
 * ggo_tensor_peek_bytes: (skip)
 * @self: a tensor
 * @writable: (out) (optional): whether the caller may write to the bytes
 * @error: return location for an error
 *
 * Does what [method@GGML.Tensor.get_bytes] does, but does not copy a constant either. One from a
 * weight file is read into memory, which lasts as long as the bytes.
 *
 * The bytes of a constant must not be written to, and may have any alignment.
 *
 * Returns: (transfer full): the elements
 */
GBytes *
ggo_tensor_peek_bytes (GgoTensor *self, gboolean *writable, GError **error)
{
  gboolean ignored;
  GgeType type;

  return bytes_new_take (dup_value (self, &type, writable != NULL ? writable : &ignored, error));
}

/**
 * ggo_tensor_get_bytes:
 * @self: a tensor
 * @error: return location for an error
 *
 * Gets the elements, row-major, in memory that the caller may write to.
 *
 * For a result that is its own memory, until an expression is built on it. For a constant or
 * state it is a copy. An expression that needs no inputs is computed on the spot, by
 * [method@GGML.Tensor.evaluate].
 *
 * Returns: (transfer full): the elements
 */
GBytes *
ggo_tensor_get_bytes (GgoTensor *self, GError **error)
{
  gboolean writable = FALSE;
  GgeType type;
  g_autoptr (GgeBuffer) value = dup_buffer (self, &type, &writable, error);

  if (value == NULL || writable)
    return bytes_new_take (g_steal_pointer (&value));
  if (gge_buffer_is_lazy (value))
    return bytes_new_take (read_lazy (value, error));
  return bytes_new_take (ggo_buffer_new_copy (value->data, value->size, NULL, error));
}

/* Converts @n elements from @first on, and puts them at the same place in @values. */
typedef gboolean (
    *ConvertFunc) (const GgeView *view, gint64 first, gint64 n, gpointer values, GError **error);

static gboolean
convert_to_doubles (const GgeView *view, gint64 first, gint64 n, gpointer values, GError **error)
{
  double *out = (double *) values + first;
  int64_t integers[RUN_LENGTH];
  float reals[RUN_LENGTH];

  if (gge_type_is_real (view->type))
    {
      gge_load_f32 (view, first, 1, n, reals);
      for (gint64 i = 0; i < n; i++)
        out[i] = reals[i];
      return TRUE;
    }

  gge_load_i64 (view, first, 1, n, integers);
  for (gint64 i = 0; i < n; i++)
    out[i] = view->type == GGE_TYPE_U64 ? (double) (uint64_t) integers[i] : (double) integers[i];
  return TRUE;
}

static gboolean
convert_to_ints (const GgeView *view, gint64 first, gint64 n, gpointer values, GError **error)
{
  int64_t *out = (int64_t *) values + first;

  gge_load_i64 (view, first, 1, n, out);
  for (gint64 i = 0; i < n && view->type == GGE_TYPE_U64; i++)
    if (out[i] < 0)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE, _ ("I64 cannot hold %" PRIu64),
                     (guint64) out[i]);
        return FALSE;
      }
  return TRUE;
}

static gpointer
convert (GgoTensor *self, ConvertFunc func, gsize *n_values, GError **error)
{
  GgeView view = { .shape.rank = 1, .strides = { 1 } };
  gboolean writable;
  g_autoptr (GgeBuffer) value = dup_value (self, &view.type, &writable, error);
  g_autofree gpointer values = NULL;
  gint64 count;

  *n_values = 0;
  if (value == NULL)
    return NULL;

  count = ggo_tensor_get_n_elements (self);
  G_STATIC_ASSERT (sizeof (double) == sizeof (gint64));
  values = ggo_memory_allocate ((gsize) count * sizeof (double), N_ ("the numbers"), error);
  if (values == NULL)
    return NULL;

  view.data = value->data;
  view.shape.dims[0] = count;
  for (gint64 first = 0; first < count; first += RUN_LENGTH)
    if (!func (&view, first, MIN (count - first, RUN_LENGTH), values, error))
      return NULL;

  *n_values = count;
  return g_steal_pointer (&values);
}

/**
 * ggo_tensor_to_doubles:
 * @self: a tensor
 * @n_values: (out): the number of elements
 * @error: return location for an error
 *
 * Gets the elements of a small tensor of any type as numbers, row-major.
 *
 * It reads the same tensors as [method@GGML.Tensor.get_bytes], which is the one for bulk data.
 *
 * Returns: (array length=n_values) (transfer full): the elements
 */
double *
ggo_tensor_to_doubles (GgoTensor *self, gsize *n_values, GError **error)
{
  g_return_val_if_fail (n_values != NULL, NULL);

  return convert (self, convert_to_doubles, n_values, error);
}

/**
 * ggo_tensor_to_ints:
 * @self: a tensor of an integer or boolean type
 * @n_values: (out): the number of elements
 * @error: return location for an error
 *
 * Gets the elements of a small tensor as integers, row-major.
 *
 * It reads the same tensors as [method@GGML.Tensor.get_bytes], which is the one for bulk data.
 *
 * Returns: (array length=n_values) (transfer full): the elements
 */
gint64 *
ggo_tensor_to_ints (GgoTensor *self, gsize *n_values, GError **error)
{
  GgeType type;

  g_return_val_if_fail (GGO_IS_TENSOR (self), NULL);
  g_return_val_if_fail (n_values != NULL, NULL);

  type = (GgeType) ggo_tensor_get_data_type (self);
  if (gge_type_is_real (type))
    {
      *n_values = 0;
      g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE,
                   _ ("The tensor is %s; cast it to an integer type first"), gge_types[type].name);
      return NULL;
    }

  return convert (self, convert_to_ints, n_values, error);
}
