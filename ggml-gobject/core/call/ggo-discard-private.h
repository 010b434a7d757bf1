/* Frees what a call's thread must not free itself. Both functions accept NULL for @data. */
#pragma once

#include <gio/gio.h>

/* For much memory that no binding has seen. Giving a hundred megabytes back to the system takes
 * longer than a cancel may, so once @cancellable is cancelled, another thread does it. */
void ggo_discard (gpointer data, GDestroyNotify free_func, GCancellable *cancellable);

/* For anything that holds an object which a binding may have wrapped, since GJS crashes if that
 * ends on another thread. Frees it where the current call was made, before that completes; outside
 * of an asynchronous call, at once. Hold no lock. */
void ggo_discard_on_caller (gpointer data, GDestroyNotify free_func);
