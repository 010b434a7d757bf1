#include "ggml-gobject/core/base/ggo-memory-private.h"

#include "base/available.h"
#include "base/buffer.h"
#include "ggml-gobject/core/base/ggo-error-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

typedef struct
{
  gpointer data;
  gsize size;
} Block;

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
