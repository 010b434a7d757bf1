/* Large memory that is no tensor: whether there is room for it, and counting it. */
#pragma once

#include <glib.h>

/* Fails with GGO_ERROR_NO_MEMORY and both sizes unless the process can take @size more bytes,
 * counting swap and the limits of its control groups. g_try_malloc() does not find that out.
 * @what completes "Out of memory for", as "the vocabulary" does. As a rule it costs one atomic
 * operation. */
gboolean ggo_memory_check (guint64 size, const char *what, GError **error);

/* g_try_malloc() after that check. The memory is not counted. */
gpointer ggo_memory_allocate (gsize size, const char *what, GError **error);

/* Puts memory into ggo_get_allocated_bytes(), and takes it out again. */
void ggo_memory_add (gsize size);
void ggo_memory_remove (gsize size);

/* As g_bytes_new_take(), and counts the memory while it lives. */
GBytes *ggo_memory_bytes_new_take (gpointer data, gsize size);
