#include "ggo-text-file-private.h"

#include <ggml-gobject/core/ggo-error.h>
#include <string.h>

#define CHUNK_SIZE ((gsize) 1 << 18)

static gpointer
refuse (GFile *file, GgoError code, const char *problem, GError **error)
{
  g_autofree char *name = g_file_get_parse_name (file);

  g_set_error (error, GGO_ERROR, code, "%s %s", name, problem);
  return NULL;
}

/* Returns a stream of the UTF-8 after the byte order mark. */
static GInputStream *
open_text (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) raw = g_file_read (file, cancellable, error);
  g_autoptr (GInputStream) stream = NULL;
  char mark[3] = { 0 };

  if (raw == NULL)
    return NULL;
  stream = g_buffered_input_stream_new (G_INPUT_STREAM (raw));
  if (g_buffered_input_stream_fill (G_BUFFERED_INPUT_STREAM (stream), -1, cancellable, error) < 0)
    return NULL;
  g_buffered_input_stream_peek (G_BUFFERED_INPUT_STREAM (stream), mark, 0, sizeof mark);

  if (memcmp (mark, "\xff\xfe", 2) == 0 || memcmp (mark, "\xfe\xff", 2) == 0)
    {
      g_autoptr (GCharsetConverter) converter = g_charset_converter_new ("UTF-8", "UTF-16", error);

      return converter != NULL ? g_converter_input_stream_new (stream, G_CONVERTER (converter))
                               : NULL;
    }
  if (memcmp (mark, "\xef\xbb\xbf", 3) == 0 &&
      g_input_stream_skip (stream, 3, cancellable, error) < 0)
    return NULL;
  return g_steal_pointer (&stream);
}

GBytes *
ggo_text_file_read (GFile *file, gsize limit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                         G_FILE_QUERY_INFO_NONE, cancellable, error);
  g_autofree char *limit_size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *too_large = g_strconcat ("is larger than the limit of ", limit_size, NULL);
  g_autoptr (GInputStream) stream = NULL;
  g_autofree char *text = NULL;
  gsize length = 0, capacity = 0;
  gssize n_read;

  if (info == NULL)
    return NULL;
  /* Opening a pipe would block beyond the reach of the cancellable. */
  if (g_file_info_get_file_type (info) == G_FILE_TYPE_SPECIAL)
    return refuse (file, GGO_ERROR_MALFORMED, "is not a regular file", error);
  if ((guint64) g_file_info_get_size (info) > limit)
    return refuse (file, GGO_ERROR_LIMIT, too_large, error);
  stream = open_text (file, cancellable, error);
  if (stream == NULL)
    return NULL;

  do
    {
      if (length == capacity)
        {
          char *grown;

          capacity = MIN (limit, MAX (2 * length + 64, (gsize) g_file_info_get_size (info))) + 16;
          grown = g_try_realloc (text, capacity);
          if (grown == NULL)
            return refuse (file, GGO_ERROR_NO_MEMORY, "does not fit in memory", error);
          text = grown;
        }
      n_read = g_input_stream_read (stream, text + length, MIN (CHUNK_SIZE, capacity - length),
                                    cancellable, error);
      if (n_read < 0)
        return NULL;
      length += n_read;
      if (length > limit)
        return refuse (file, GGO_ERROR_LIMIT, too_large, error);
    }
  while (n_read > 0);
  return g_bytes_new_take (g_steal_pointer (&text), length);
}
