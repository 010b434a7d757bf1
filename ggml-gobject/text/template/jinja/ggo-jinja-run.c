#include "ggml-gobject/text/template/jinja/ggo-jinja-run-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define BLOCK_SIZE ((gsize) 32 << 10)
#define STEPS_PER_POLL 1024

/* AddressSanitizer sees an overrun only at the end of a block. */
#ifdef __SANITIZE_ADDRESS__
#define MAX_SHARED_SIZE 0
#else
#define MAX_SHARED_SIZE (BLOCK_SIZE / 8)
#endif

void
jinja_run_clear (JinjaRun *run)
{
  g_clear_slist (&run->blocks, g_free);
  g_clear_error (&run->error);
}

void
jinja_fail (JinjaRun *run, GgoError code, const char *format, ...)
{
  va_list args;

  if (run->error)
    return;

  va_start (args, format);
  run->error = g_error_new_valist (GGO_ERROR, code, format, args);
  va_end (args);

  if (run->line > 0)
    g_prefix_error (&run->error, _ ("Chat template, line %u: "), run->line);
  else
    g_prefix_error (&run->error, _ ("Chat template: "));
}

gboolean
jinja_spend (JinjaRun *run, gsize steps)
{
  run->steps += steps;
  if (run->steps >= run->next_poll && !run->error)
    {
      run->next_poll = run->steps + STEPS_PER_POLL;
      if (!g_cancellable_set_error_if_cancelled (run->cancellable, &run->error) &&
          run->steps > JINJA_MAX_STEPS)
        jinja_fail (run, GGO_ERROR_LIMIT, _ ("more than %zu steps"), JINJA_MAX_STEPS);
    }
  return run->error == NULL;
}

gboolean
jinja_enter (JinjaRun *run)
{
  if (run->depth >= JINJA_MAX_DEPTH)
    jinja_fail (run, GGO_ERROR_LIMIT, _ ("more than %d levels deep"), JINJA_MAX_DEPTH);
  if (!jinja_spend (run, 1))
    return FALSE;
  run->depth++;
  return TRUE;
}

void
jinja_leave (JinjaRun *run)
{
  run->depth--;
}

static gpointer
add_block (JinjaRun *run, gsize size)
{
  gpointer block;

  if (size > JINJA_MAX_MEMORY - run->allocated)
    {
      jinja_fail (run, GGO_ERROR_LIMIT, _ ("more than %zu MiB of memory"), JINJA_MAX_MEMORY >> 20);
      return NULL;
    }
  block = g_try_malloc (size);
  if (!block)
    {
      jinja_fail (run, GGO_ERROR_NO_MEMORY, _ ("could not allocate %zu bytes"), size);
      return NULL;
    }
  run->allocated += size;
  run->blocks = g_slist_prepend (run->blocks, block);
  return block;
}

gpointer
jinja_alloc (JinjaRun *run, gsize size)
{
  if (run->error)
    return NULL;
  if (size > MAX_SHARED_SIZE)
    return add_block (run, size);

  size = (size + 7) & ~(gsize) 7;
  if (size >= run->n_spare)
    {
      run->spare = add_block (run, BLOCK_SIZE);
      if (!run->spare)
        return NULL;
      run->n_spare = BLOCK_SIZE;
    }
  run->n_spare -= size;
  return run->spare + run->n_spare;
}
