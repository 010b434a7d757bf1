#pragma once

#include <gio/gio.h>

/* Reads a whole text file, without its byte order mark, and converted to UTF-8 if that mark says
 * UTF-16. The text is not validated. A file over @limit bytes is GGO_ERROR_LIMIT. */
GBytes *ggo_text_file_read (GFile *file, gsize limit, GCancellable *cancellable, GError **error);
