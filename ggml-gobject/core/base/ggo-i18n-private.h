/* _() translates a message in the library's text domain. N_() only marks one, for a table or for a
 * function that translates it once it has failed. xgettext understands PRId64 and %zu in a message,
 * but no other macro. */
#pragma once

#undef GETTEXT_PACKAGE
#define GETTEXT_PACKAGE "ggml-gobject-1"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

/* Translates a message in which @count stands before a noun. */
#define n_(singular, plural, count)                                                                \
  g_dngettext (GETTEXT_PACKAGE, singular, plural, (gulong) (count))
