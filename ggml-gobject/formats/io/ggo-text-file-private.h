#pragma once

#include <gio/gio.h>

/* As ggo_model_file_read(), but drops a byte order mark, and converts to UTF-8 if that mark says
 * UTF-16, as PowerShell's files do. The text is not validated. */
GBytes *ggo_text_file_read (GFile *file, gsize limit, GCancellable *cancellable, GError **error);
