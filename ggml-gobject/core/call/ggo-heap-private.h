/* Gives the heap's free pages back to the system. glibc's free() does that only for the top of an
 * arena, so the memory of objects that are made of many small blocks would stay resident. */
#pragma once

#include <glib.h>

/* Counts about how much such an object holds, from when it is made until it has been freed. When
 * the sum has fallen well below its peak, another thread trims the heap. */
void ggo_heap_add (gsize size);
void ggo_heap_remove (gsize size);
