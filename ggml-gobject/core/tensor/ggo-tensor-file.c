/* Constants whose bytes lie in a file. */
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

#include "ggml-gobject/core/tensor/ggo-tensor-evict-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

#include <string.h>

static gboolean
measure (GgoDataType type,
         const gint64 *dims,
         gsize rank,
         GgeShape *shape,
         size_t *size,
         GError **error)
{
  GgeError failure;

  return ggo_shape_from_array (dims, rank, shape, error) &&
         (gge_tensor_size ((GgeType) type, shape, size, &failure) ||
          ggo_error_set_from_engine (error, &failure));
}

/* Takes over what an engine constructor returned: a buffer, or NULL and @failure. */
static GgoTensor *
new_constant (GgoDataType type,
              const GgeShape *shape,
              GgeBuffer *buffer,
              GgeError *failure,
              GError **error)
{
  GgeNode *node =
      buffer != NULL ? gge_node_new_constant ((GgeType) type, shape, buffer, failure) : NULL;

  gge_buffer_unref (buffer);
  return ggo_tensor_new_checked (node, failure, error);
}

static void
unref_bytes (void *bytes)
{
  g_bytes_unref (bytes);
}

GgoTensor *
ggo_tensor_new_mapped (GgoDataType type,
                       const gint64 *shape,
                       gsize rank,
                       GBytes *bytes,
                       GError **error)
{
  GgeError failure;
  GgeShape checked;
  GgeBuffer *buffer;
  size_t size = 0;

  if (!measure (type, shape, rank, &checked, &size, error))
    return NULL;

  g_assert (size == g_bytes_get_size (bytes));
  buffer = gge_buffer_wrap ((void *) g_bytes_get_data (bytes, NULL), size, GGE_BUFFER_MAPPED,
                            unref_bytes, g_bytes_ref (bytes), &failure);
  return new_constant (type, &checked, buffer, &failure, error);
}

static bool
read_source (void *data, uint64_t offset, size_t size, void *to, GgeError *failure)
{
  const GgoTensorSource *source = data;
  g_autoptr (GError) error = NULL;

  if (source->read (source->file, offset, size, to, &error))
    return true;
  return gge_error_set (
      failure,
      g_error_matches (error, GGO_ERROR, GGO_ERROR_FILE_CHANGED) ? GGE_ERROR_CHANGED : GGE_ERROR_IO,
      "%s", error->message);
}

static void
free_source (void *data)
{
  g_autofree GgoTensorSource *source = data;

  source->destroy (source->file);
}

GgoTensor *
ggo_tensor_new_lazy (GgoDataType type,
                     const gint64 *shape,
                     gsize rank,
                     const GgoTensorSource *source,
                     GError **error)
{
  GgeError failure;
  GgeShape checked;
  GgeBuffer *buffer;
  size_t size = 0;

  if (!measure (type, shape, rank, &checked, &size, error))
    {
      source->destroy (source->file);
      return NULL;
    }

  buffer = gge_buffer_new_lazy (read_source, source->offset, size, free_source,
                                g_memdup2 (source, sizeof *source), &failure);
  return new_constant (type, &checked, buffer, &failure, error);
}

gboolean
ggo_tensor_copy_part (GgoTensor *self, gsize offset, gsize size, gpointer to, GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, error);
  GgeError failure;

  if (node == NULL)
    return FALSE;

  g_assert (node->op == &gge_op_constant && offset + size <= node->buffer->size);
  if (gge_buffer_is_lazy (node->buffer))
    return gge_buffer_read (node->buffer, offset, size, to, &failure) ||
           ggo_error_set_from_engine (error, &failure);

  memcpy (to, (const char *) node->buffer->data + offset, size);
  return TRUE;
}

void
ggo_tensor_evict (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, NULL);

  if (node != NULL && node->buffer != NULL)
    gge_buffer_evict (node->buffer, node->buffer->data, node->buffer->size);
}
