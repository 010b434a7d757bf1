/* Frees what the present thread must not free itself. */
#pragma once

#include <gio/gio.h>

/* Has the pool for calls free memory that no binding has seen. */
void ggo_discard_in_background (gpointer data, GDestroyNotify free_func);

/* Frees @data, which may be NULL: in the background once @cancellable is cancelled, since giving a
 * hundred megabytes back to the system takes longer than a cancel may, and otherwise at once. */
void ggo_discard (gpointer data, GDestroyNotify free_func, GCancellable *cancellable);

/* For anything that holds an object which a binding may have wrapped, since GJS crashes if that
 * ends on another thread. Frees @data, which may be NULL, where the current call was made, before
 * that completes; outside of an asynchronous call, at once. Hold no lock. */
void ggo_discard_on_caller (gpointer data, GDestroyNotify free_func);
