#pragma once

#include <gio/gio.h>

/* Frees @data, which may be NULL. Giving a hundred megabytes back to the system takes longer than
 * a cancel may, so once @cancellable is cancelled, a short-lived thread does it. */
void ggo_discard (gpointer data, GDestroyNotify free_func, GCancellable *cancellable);
