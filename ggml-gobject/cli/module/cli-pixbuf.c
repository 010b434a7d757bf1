#include "ggml-gobject/cli/module/cli-module.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#define CHUNK_SIZE 16384
#define MAX_HELD_ROWS 32
#define PNG_END 0x49454e44 /* IEND */

typedef struct
{
  gint64 max_pixels;
  gboolean is_too_large;
  int height;
  int n_rows;      /* that have been decoded */
  int n_rows_read; /* of those, before the loader was closed */
  guint32 last_bytes;
  gboolean has_png_end;
} Decoding;

/* A small file can stand for gigabytes of pixels. */
static void
check_size (GdkPixbufLoader *loader, int width, int height, gpointer data)
{
  Decoding *self = data;

  self->height = height;
  self->is_too_large = (gint64) width * height > self->max_pixels;
  if (self->is_too_large)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

static void
count_rows (GdkPixbufLoader *loader, int x, int y, int width, int height, gpointer data)
{
  Decoding *self = data;

  self->n_rows = MAX (self->n_rows, y + height);
}

/* GdkPixbuf makes up the rest of a PNG or JPEG file that ends early. Some JPEG loaders give no rows
 * before they are closed, and hold back the last few if only the end marker is missing. */
static gboolean
check_whole (GdkPixbufLoader *loader, const Decoding *self, GError **error)
{
  GdkPixbufFormat *format = gdk_pixbuf_loader_get_format (loader);
  g_autofree char *name = format != NULL ? gdk_pixbuf_format_get_name (format) : NULL;
  gboolean lacks_rows = self->n_rows_read > 0 && self->height - self->n_rows_read > MAX_HELD_ROWS;

  if (g_strcmp0 (name, "png") == 0 ? self->has_png_end
                                   : g_strcmp0 (name, "jpeg") != 0 || !lacks_rows)
    return TRUE;
  g_set_error (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_CORRUPT_IMAGE, "The image is cut short");
  return FALSE;
}

static gboolean
feed (GdkPixbufLoader *loader,
      GInputStream *stream,
      Decoding *self,
      GCancellable *cancellable,
      GError **error)
{
  guchar chunk[CHUNK_SIZE];
  gssize count;

  while ((count = g_input_stream_read (stream, chunk, sizeof chunk, cancellable, error)) > 0)
    {
      if (!gdk_pixbuf_loader_write (loader, chunk, (gsize) count, error) || self->is_too_large)
        return FALSE;
      for (gssize i = 0; i < count; i++)
        {
          self->last_bytes = self->last_bytes << 8 | chunk[i];
          self->has_png_end |= self->last_bytes == PNG_END;
        }
    }
  self->n_rows_read = self->n_rows;
  return count == 0;
}

static gboolean
decode (GInputStream *stream,
        gint64 max_pixels,
        CliPixels *pixels,
        GCancellable *cancellable,
        GError **error)
{
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new ();
  g_autoptr (GdkPixbuf) upright = NULL;
  Decoding self = { .max_pixels = max_pixels };
  gboolean done;

  g_signal_connect (loader, "size-prepared", G_CALLBACK (check_size), &self);
  g_signal_connect (loader, "area-updated", G_CALLBACK (count_rows), &self);
  done = feed (loader, stream, &self, cancellable, error);
  done = gdk_pixbuf_loader_close (loader, done ? error : NULL) && done;
  if (self.is_too_large)
    {
      g_clear_error (error);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                   "The image has more than %" G_GINT64_FORMAT " pixels", max_pixels);
      return FALSE;
    }
  if (!done || !check_whole (loader, &self, error))
    return FALSE;

  if (gdk_pixbuf_loader_get_pixbuf (loader) != NULL)
    upright = gdk_pixbuf_apply_embedded_orientation (gdk_pixbuf_loader_get_pixbuf (loader));
  if (upright == NULL)
    {
      g_set_error (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_FAILED, "The image cannot be decoded");
      return FALSE;
    }

  *pixels = (CliPixels){
    .bytes = g_bytes_new_with_free_func (gdk_pixbuf_read_pixels (upright),
                                         gdk_pixbuf_get_byte_length (upright), g_object_unref,
                                         g_object_ref (upright)),
    .width = gdk_pixbuf_get_width (upright),
    .height = gdk_pixbuf_get_height (upright),
    .row_stride = gdk_pixbuf_get_rowstride (upright),
    .has_alpha = gdk_pixbuf_get_has_alpha (upright),
  };
  return TRUE;
}

CLI_MODULE_EXPORT const CliDecoder cli_module = { decode };
