#include "ggml-gobject/cli/module/cli-module.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#define CHUNK_SIZE 16384
#define MAX_HELD_ROWS 32

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define PNG_CHUNK_OVERHEAD 12 /* its length, its type and its checksum */
#define EXIF_ENTRY_SIZE 12
#define EXIF_ORIENTATION 0x0112

typedef struct
{
  gint64 max_pixels;
  gboolean is_too_large;
  int height;
  int n_rows;      /* that have been decoded */
  int n_rows_read; /* of those, before the loader was closed */
  GByteArray *png; /* the file so far, if it is one */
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

  self->n_rows = (int) MIN ((gint64) self->n_rows + height, self->height);
}

static gsize
read_number (const guint8 *bytes, int size, gboolean is_little_endian)
{
  gsize number = 0;

  for (int i = 0; i < size; i++)
    number = number << 8 | bytes[is_little_endian ? size - 1 - i : i];
  return number;
}

/* The contents of the first whole chunk of this @type, or NULL. */
static const guint8 *
find_chunk (const GByteArray *png, const char *type, gsize *size)
{
  for (gsize at = strlen (PNG_SIGNATURE); at + PNG_CHUNK_OVERHEAD <= png->len;
       at += PNG_CHUNK_OVERHEAD + *size)
    {
      *size = read_number (png->data + at, 4, FALSE);
      if (*size > png->len - at - PNG_CHUNK_OVERHEAD)
        break;
      if (memcmp (png->data + at + 4, type, 4) == 0)
        return png->data + at + 8;
    }
  return NULL;
}

/* GdkPixbuf reads it only from JPEG and TIFF files. */
static void
note_png_orientation (const GByteArray *png, GdkPixbuf *pixbuf)
{
  gsize size, at;
  const guint8 *exif = find_chunk (png, "eXIf", &size);
  gboolean is_little;

  if (exif == NULL || size < 8)
    return;
  is_little = exif[0] == 'I';
  at = read_number (exif + 4, 4, is_little);
  if (at > size - 2)
    return;

  for (gsize n = read_number (exif + at, 2, is_little), entry = at + 2;
       n > 0 && size - entry >= EXIF_ENTRY_SIZE; n--, entry += EXIF_ENTRY_SIZE)
    if (read_number (exif + entry, 2, is_little) == EXIF_ORIENTATION)
      {
        g_autofree char *value =
            g_strdup_printf ("%zu", read_number (exif + entry + 8, 2, is_little));

        gdk_pixbuf_set_option (pixbuf, "orientation", value);
      }
}

/* GdkPixbuf makes up the rest of a PNG, JPEG, BMP or PNM file that ends early. Some JPEG loaders give no rows
 * before they are closed, and hold back the last few if only the end marker is missing. */
static gboolean
check_whole (GdkPixbufLoader *loader, const Decoding *self, GError **error)
{
  GdkPixbufFormat *format = gdk_pixbuf_loader_get_format (loader);
  g_autofree char *name = format != NULL ? gdk_pixbuf_format_get_name (format) : NULL;
  gboolean is_whole = TRUE;
  gsize size;

  if (self->png->len > 0)
    is_whole = find_chunk (self->png, "IEND", &size) != NULL;
  else if (g_strcmp0 (name, "jpeg") == 0)
    is_whole = self->n_rows_read == 0 || self->height - self->n_rows_read <= MAX_HELD_ROWS;
  else if (g_strcmp0 (name, "bmp") == 0 || g_strcmp0 (name, "pnm") == 0)
    is_whole = self->n_rows == self->height;

  if (is_whole)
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
  gsize count = sizeof chunk;
  gboolean is_png = FALSE;

  for (gsize n_read = 0; count == sizeof chunk; n_read += count)
    {
      if (!g_input_stream_read_all (stream, chunk, sizeof chunk, &count, cancellable, error) ||
          (count > 0 && !gdk_pixbuf_loader_write (loader, chunk, count, error)) ||
          self->is_too_large)
        return FALSE;

      is_png |= n_read == 0 && count >= strlen (PNG_SIGNATURE) &&
                memcmp (chunk, PNG_SIGNATURE, strlen (PNG_SIGNATURE)) == 0;
      if (is_png && n_read < G_MAXINT)
        g_byte_array_append (self->png, chunk, (guint) count);
    }
  self->n_rows_read = self->n_rows;
  return TRUE;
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
  g_autoptr (GByteArray) png = g_byte_array_new ();
  Decoding self = { .max_pixels = max_pixels, .png = png };
  GdkPixbuf *stored;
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
  if (g_error_matches (*error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE))
    {
      g_clear_error (error);
      g_set_error (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE,
                   "This is no image that GdkPixbuf has a loader for. Convert it to PNG or JPEG");
    }
  if (!done || !check_whole (loader, &self, error))
    return FALSE;

  stored = gdk_pixbuf_loader_get_pixbuf (loader);
  if (stored != NULL)
    {
      note_png_orientation (png, stored);
      upright = gdk_pixbuf_apply_embedded_orientation (stored);
    }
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
