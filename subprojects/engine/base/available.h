/* Linux grants memory that it does not have, and kills the process when that is touched. So
 * whoever is about to touch much memory asks here first. All calls are thread-safe. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Fails with GGE_ERROR_MEMORY and both sizes unless the process can take @size more bytes, of
 * memory or swap, within the limits of its control groups. @what completes "Out of memory for".
 * Nothing is set aside, and the system is asked only once in several megabytes. */
bool gge_memory_check (uint64_t size, const char *what, GgeError *error);
