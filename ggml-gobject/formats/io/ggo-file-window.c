#include "ggml-gobject/formats/io/ggo-file-window-private.h"

/* Small enough that skipping over a tensor wastes little. */
#define MIN_SIZE ((gsize) 16 << 10)

gboolean
ggo_file_window_move (GgoFileWindow *self, guint64 offset, gsize size, GError **error)
{
  size = MIN (MAX (size, MIN_SIZE), ggo_data_file_get_size (self->file) - offset);

  ggo_file_window_clear (self);
  self->bytes = ggo_data_file_read (self->file, offset, size, self->cancellable, error);
  if (self->bytes == NULL)
    return FALSE;

  self->data = g_bytes_get_data (self->bytes, NULL);
  self->start = offset;
  self->end = offset + size;
  return TRUE;
}

void
ggo_file_window_clear (GgoFileWindow *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  self->start = self->end = 0;
}
