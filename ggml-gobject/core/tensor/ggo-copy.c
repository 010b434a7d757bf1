/* Copies that can be cancelled. */
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

#include <string.h>

/* A fraction of a millisecond, page faults included. */
#define COPY_CHUNK_SIZE ((gsize) 512 * 1024)

gboolean
ggo_copy_bytes (void *to, const void *from, gsize size, GCancellable *cancellable, GError **error)
{
  for (gsize done = 0; done < size; done += COPY_CHUNK_SIZE)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      memcpy ((char *) to + done, (const char *) from + done, MIN (size - done, COPY_CHUNK_SIZE));
    }

  return TRUE;
}

GgeBuffer *
ggo_buffer_new_copy (const void *data, gsize size, GCancellable *cancellable, GError **error)
{
  GgeError failure;
  g_autoptr (GgeBuffer) copy = gge_buffer_new (size, 0, &failure);

  if (copy == NULL)
    {
      ggo_error_set_from_engine (error, &failure);
      return NULL;
    }

  return ggo_copy_bytes (copy->data, data, size, cancellable, error) ? g_steal_pointer (&copy)
                                                                     : NULL;
}
