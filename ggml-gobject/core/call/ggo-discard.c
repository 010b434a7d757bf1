#include "ggml-gobject/core/call/ggo-discard-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"

typedef struct
{
  gpointer data;
  GDestroyNotify free_func;
} Garbage;

static gpointer
free_garbage (gpointer data)
{
  g_autofree Garbage *garbage = data;

  garbage->free_func (garbage->data);
  return NULL;
}

void
ggo_discard (gpointer data, GDestroyNotify free_func, GCancellable *cancellable)
{
  GThread *thread = NULL;
  Garbage *garbage;

  if (data == NULL)
    return;
  garbage = g_new (Garbage, 1);
  *garbage = (Garbage){ data, free_func };
  if (g_cancellable_is_cancelled (cancellable))
    thread = g_thread_try_new ("ggo-discard", free_garbage, garbage, NULL);
  if (thread != NULL)
    g_thread_unref (thread);
  else
    free_garbage (garbage);
}

void
ggo_discard_on_caller (gpointer data, GDestroyNotify free_func)
{
  if (data != NULL)
    ggo_call_post (NULL, data, free_func);
}
