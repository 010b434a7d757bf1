/* Matrices of one shape and type as one lazy constant, which takes no memory of its own. */
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

static gboolean
read_parts (gpointer file, guint64 offset, gsize size, gpointer to, GError **error)
{
  const GPtrArray *parts = file;
  gsize part_size = ggo_tensor_get_byte_size (g_ptr_array_index (parts, 0));

  for (gsize done = 0, length; done < size; done += length)
    {
      gsize start = (offset + done) % part_size;

      length = MIN (size - done, part_size - start);
      if (!ggo_tensor_copy_part (g_ptr_array_index (parts, (offset + done) / part_size), start,
                                 length, (char *) to + done, error))
        return FALSE;
    }
  return TRUE;
}

GgoTensor *
ggo_tensor_stack_lazily (GPtrArray *parts, GError **error)
{
  const GgoTensorSource source = { read_parts, (GDestroyNotify) g_ptr_array_unref,
                                   g_ptr_array_ref (parts), 0 };
  GgoTensor *first = g_ptr_array_index (parts, 0);
  gsize rank;
  const gint64 *matrix = ggo_tensor_get_shape (first, &rank);
  const gint64 shape[] = { parts->len, matrix[0], matrix[1] };

  return ggo_tensor_new_lazy (ggo_tensor_get_data_type (first), shape, 3, &source, error);
}
