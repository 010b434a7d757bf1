#include "ggml-gobject/formats/io/ggo-text-file-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include <string.h>

GBytes *
ggo_text_file_read (GFile *file, gsize limit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = ggo_model_file_read (file, limit, cancellable, error);
  const char *data;
  char *converted;
  gsize size;

  if (bytes == NULL)
    return NULL;
  data = g_bytes_get_data (bytes, &size);
  if (size >= 3 && memcmp (data, "\xef\xbb\xbf", 3) == 0)
    return g_bytes_new_from_bytes (bytes, 3, size - 3);
  if (size < 2 || (memcmp (data, "\xff\xfe", 2) != 0 && memcmp (data, "\xfe\xff", 2) != 0))
    return g_steal_pointer (&bytes);

  converted = g_convert (data, (gssize) size, "UTF-8", "UTF-16", NULL, &size, NULL);
  if (converted != NULL)
    return g_bytes_new_take (converted, size);
  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The file is damaged UTF-16"));
  ggo_model_file_prefix_error (error, file);
  return NULL;
}
