#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"

#define OUT_OF_MEMORY _ ("The tokenizer is out of memory")

gboolean
ggo_work_check (GgoWork *work, gboolean ok)
{
  if (!ok)
    {
      work->failed = TRUE;
      work->next_poll = 0;
    }
  return ok;
}

gboolean
ggo_work_poll (GgoWork *work)
{
  if (work->failed || g_cancellable_set_error_if_cancelled (work->cancellable, work->error))
    return ggo_work_check (work, FALSE);
  if (work->budget > 0 && work->steps > work->budget)
    return ggo_work_fail (work, GGO_ERROR_LIMIT, "%s",
                          work->over_budget != NULL
                              ? work->over_budget
                              : _ ("The tokenizer's patterns need too many steps for this text"));
  work->next_poll = work->steps + GGO_WORK_POLL_STEPS;
  return TRUE;
}

gboolean
ggo_work_fail (GgoWork *work, GgoError code, const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *valid = NULL;
  va_list arguments;

  if (work->failed)
    return FALSE;
  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  /* A precision in the format may have cut a character in two. */
  valid = g_utf8_make_valid (message, -1);
  g_set_error_literal (work->error, GGO_ERROR, code, valid);
  return ggo_work_check (work, FALSE);
}

gboolean
ggo_work_refuse (GgoWork *work, const char *what, const char *name)
{
  if (name == NULL)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED,
                          _ ("The tokenizer's %s is missing or has no type"), what);
  return ggo_work_fail (work, GGO_ERROR_UNSUPPORTED,
                        _ ("The tokenizer's %s “%.200s” is not supported"), what, name);
}

static gboolean
has_room (GgoWork *work, guint64 size)
{
  return !work->failed &&
         ggo_work_check (work, ggo_memory_check (size, N_ ("the tokenizer"), work->error));
}

gpointer
ggo_work_allocate (GgoWork *work, gsize count, gsize element_size)
{
  gpointer memory = has_room (work, (guint64) count * element_size)
                        ? g_try_malloc0_n (MAX (count, 1), element_size)
                        : NULL;

  if (memory == NULL)
    ggo_work_fail (work, GGO_ERROR_NO_MEMORY, OUT_OF_MEMORY);
  return memory;
}

gboolean
ggo_work_probe (GgoWork *work, gsize size)
{
  gsize capacity = (gsize) 1 << g_bit_storage (size);
  gpointer memory = has_room (work, capacity) ? g_try_malloc (capacity) : NULL;

  if (memory == NULL)
    return ggo_work_fail (work, GGO_ERROR_NO_MEMORY, OUT_OF_MEMORY);
  g_free (memory);
  return TRUE;
}

gboolean
ggo_work_validate (GgoWork *work, const char *text, gsize length)
{
  const char *p = text, *end = text + length;

  while (p < end && ggo_work_step (work, 1 + (end - p > 4096 ? 256 : 0)))
    {
      const char *stop;

      g_utf8_validate_len (p, MIN (end - p, 4096), &stop);
      if (stop == p && *p != '\0')
        return ggo_work_fail (work, GGO_ERROR_INVALID_ARGUMENT,
                              _ ("The text is not UTF-8 at byte %zu"), (gsize) (p - text));
      p = MAX (stop, p + 1);
    }
  return !work->failed;
}
