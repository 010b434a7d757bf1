#include "ggml-gobject/core/call/ggo-discard-private.h"

#include "ggml-gobject/core/call/ggo-call-pool-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"

/* A cancelled call gets this long to reach its callback. The kernel often wakes the caller on the core
 * that is unmapping the garbage, and lets it wait there until the next tick. */
#define HEAD_START_US (2 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GgoCallTask task;
  gpointer data;
  GDestroyNotify free_func;
  gint64 due_time;
} Garbage;

static GgoTaskStatus
free_garbage (GgoCallTask *task)
{
  g_autofree Garbage *garbage = (Garbage *) task;
  gint64 wait = garbage->due_time - g_get_monotonic_time ();

  if (wait > 0)
    g_usleep ((gulong) wait);
  garbage->free_func (garbage->data);
  return GGO_TASK_DONE;
}

void
ggo_discard_in_background (gpointer data, GDestroyNotify free_func)
{
  Garbage *garbage = g_new (Garbage, 1);

  *garbage = (Garbage){ { .step = free_garbage, .kind = free_garbage },
                        data,
                        free_func,
                        g_get_monotonic_time () + HEAD_START_US };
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
