/* The part of a file that a parser is looking at. */
#pragma once

#include "ggml-gobject/formats/io/ggo-data-file-private.h"

typedef struct
{
  GgoDataFile *file;
  GCancellable *cancellable;

  /*< private >*/
  GBytes *bytes;
  const guint8 *data;
  guint64 start;
  guint64 end;
} GgoFileWindow;

gboolean ggo_file_window_move (GgoFileWindow *self, guint64 offset, gsize size, GError **error);

/* Gives @size bytes at @offset, which lie in the file, until the next call. */
static inline const guint8 *
ggo_file_window_peek (GgoFileWindow *self, guint64 offset, gsize size, GError **error)
{
  if (size == 0)
    return (const guint8 *) "";
  if (G_UNLIKELY (offset < self->start || offset + size > self->end) &&
      !ggo_file_window_move (self, offset, size, error))
    return NULL;
  return self->data + (offset - self->start);
}

void ggo_file_window_clear (GgoFileWindow *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoFileWindow, ggo_file_window_clear)
