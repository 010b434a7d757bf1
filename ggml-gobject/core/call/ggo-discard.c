#include "ggml-gobject/core/call/ggo-discard-private.h"

#include "ggml-gobject/core/call/ggo-call-pool-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"

typedef struct
{
  GgoCallTask task;
  gpointer data;
  GDestroyNotify free_func;
} Garbage;

static GgoTaskStatus
free_garbage (GgoCallTask *task)
{
  g_autofree Garbage *garbage = (Garbage *) task;

  garbage->free_func (garbage->data);
  return GGO_TASK_DONE;
}

void
ggo_discard_in_background (gpointer data, GDestroyNotify free_func)
{
  Garbage *garbage = g_new (Garbage, 1);

  *garbage = (Garbage){ { .step = free_garbage, .kind = free_garbage }, data, free_func };
  if (!ggo_call_pool_push (&garbage->task, NULL))
    free_garbage (&garbage->task);
}

void
ggo_discard (gpointer data, GDestroyNotify free_func, GCancellable *cancellable)
{
  if (data != NULL && g_cancellable_is_cancelled (cancellable))
    ggo_discard_in_background (data, free_func);
  else if (data != NULL)
    free_func (data);
}

void
ggo_discard_on_caller (gpointer data, GDestroyNotify free_func)
{
  if (data != NULL)
    ggo_call_post (NULL, data, free_func);
}
