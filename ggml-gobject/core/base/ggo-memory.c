#include "ggml-gobject/core/base/ggo-memory-private.h"

#include "base/available.h"
#include "base/buffer.h"
#include "base/cgroup.h"
#include "ggml-gobject/core/base/ggo-error-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory.h"

#include <unistd.h>

typedef struct
{
  gpointer data;
  gsize size;
} Block;

static void
apply_group_limits (const char *folder, void *data)
{
  static const char *const names[] = { "memory.max", "memory.high", "memory.limit_in_bytes" };
  gint64 *size = data;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      gint64 limit = gge_system_read (folder, names[i], "", 0, *size);

      *size = MIN (*size, limit);
    }
}

/**
 * ggo_get_memory_size:
 *
 * Gets the most memory that this process may use: that of the machine, or less if its control
 * groups set a limit, as in a container. Swap does not count, and neither does what is in use now.
 * So it suits a choice of which models to offer.
 *
 * Returns: the size in bytes
 *
 * Since: 0.2
 */
guint64
ggo_get_memory_size (void)
{
  gint64 size = gge_system_read ("/proc", "meminfo", "MemTotal:", 1, 0) * 1024;

  if (size == 0)
    size = (gint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);

  gge_cgroup_foreach ("memory", apply_group_limits, &size);
  return (guint64) size;
}

gboolean
ggo_memory_check (guint64 size, const char *what, GError **error)
{
  GgeError failure;

  return gge_memory_check (size, what, &failure) || ggo_error_set_from_engine (error, &failure);
}

gpointer
ggo_memory_allocate (gsize size, const char *what, GError **error)
{
  gpointer memory;

  if (!ggo_memory_check (size, what, error))
    return NULL;

  memory = g_try_malloc (MAX (size, 1));
  if (memory == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                 /* Translators: First comes what the memory is for, such as “the weights”. */
                 _ ("Out of memory for %s: cannot allocate %zu bytes"), _ (what), size);
  return memory;
}

void
ggo_memory_add (gsize size)
{
  gge_buffer_adjust_total_size ((ptrdiff_t) size);
}

void
ggo_memory_remove (gsize size)
{
  gge_buffer_adjust_total_size (-(ptrdiff_t) size);
}

static void
block_free (gpointer data)
{
  Block *block = data;

  ggo_memory_remove (block->size);
  g_free (block->data);
  g_free (block);
}

GBytes *
ggo_memory_bytes_new_take (gpointer data, gsize size)
{
  Block block = { data, size };

  ggo_memory_add (size);
  return g_bytes_new_with_free_func (data, size, block_free, g_memdup2 (&block, sizeof block));
}
