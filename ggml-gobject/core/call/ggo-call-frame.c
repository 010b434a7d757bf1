/* The call that runs on this thread, and its ways to reach binding code. */
#include "ggml-gobject/core/call/ggo-call-frame-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-pool-private.h"
#include "ggml-gobject/core/call/ggo-main-context-private.h"
#include "runtime/worker.h"

typedef struct
{
  GgoMainContextFunc func;
  gpointer data;
  GDestroyNotify data_free;
  GCancellable *cancellable;
} Post;

/* The innermost call whose function runs on this thread; NULL inside binding code. */
static _Thread_local GgoCallFrame *current;

/* Set while this thread runs the code of a thread-safe operator, outside of its own calls. */
static _Thread_local GgeWorker *tile_worker;

/* Its address is the result of a step that yields. */
static char yielded;

gulong
ggo_cancellable_watch (GCancellable *cancellable,
                       GCallback handler,
                       gpointer data,
                       GClosureNotify data_free)
{
  return g_signal_connect_data (cancellable, "cancelled", handler, data, data_free,
                                G_CONNECT_DEFAULT);
}

void
ggo_call_wake_waiters (void)
{
  ggo_queue_wake ();
  ggo_main_context_wake ();
}

void
ggo_call_notice_stop (void)
{
  ggo_main_context_wake ();
  ggo_call_pool_hurry ();
}

static gboolean
may_start (const GgoCallFrame *self, const GgoCallSpec *spec, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->ticket.cancellable, error))
    return FALSE;
  if (spec->no_memory)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                         _ ("Out of memory for a copy of the arguments"));
  return !spec->no_memory;
}

gboolean
ggo_call_frame_step (GgoCallFrame *self, const GgoCallSpec *spec, gpointer *result, GError **error)
{
  GgoCallFrame *previous = current;
  gpointer value;

  if (!self->started && !may_start (self, spec, error))
    return TRUE;

  self->started = TRUE;
  self->awaits_delivery = FALSE;
  self->awaits_waking = FALSE;
  ggo_queue_set_runner (&self->ticket, g_thread_self ());
  current = self;
  value = spec->func (spec->data, self->ticket.cancellable, error);
  current = previous;

  if (value == &yielded)
    {
      ggo_queue_set_runner (&self->ticket, NULL);
      return FALSE;
    }

  *result = value;
  return TRUE;
}

gpointer
ggo_call_yield (guint64 size)
{
  current->next_size = size;
  return &yielded;
}

static void
do_nothing (gpointer data)
{
}

gpointer
ggo_call_yield_until_delivered (void)
{
  /* A blocking call cannot let go of its thread, even as part of an asynchronous one. */
  if (current->outer == NULL && current->ticket.context != NULL)
    current->awaits_delivery = TRUE;
  else
    ggo_call_invoke (do_nothing, NULL);
  return &yielded;
}

void
ggo_call_frame_mark_invoking (GgoCallFrame *self)
{
  for (; self != NULL && self->ticket.context != NULL; self = self->outer)
    if (!self->ticket.invokes)
      ggo_queue_set_invokes (&self->ticket, TRUE);
}

gpointer
ggo_call_get_current (void)
{
  return current;
}

static void
set_tile_worker (GgeWorker *worker)
{
  tile_worker = worker;
  ggo_call_pool_set_in_application (worker != NULL);
}

void
ggo_call_run_tile (gpointer worker, void (*func) (gpointer data), gpointer data)
{
  GgoCallFrame *call = current;

  current = gge_worker_get_owner (worker);
  set_tile_worker (worker);
  func (data);
  set_tile_worker (NULL);
  current = call;
}

/* A tile that kept its core would starve the less urgent run that it waits for. */
gpointer
ggo_call_leave_tile (void)
{
  GgeWorker *worker = tile_worker;

  if (worker != NULL)
    gge_worker_set_away (worker, true);
  set_tile_worker (NULL);
  return worker;
}

void
ggo_call_return_to_tile (gpointer worker)
{
  if (worker != NULL)
    gge_worker_set_away (worker, false);
  set_tile_worker (worker);
}

GCancellable *
ggo_call_get_cancellable (void)
{
  return current != NULL ? current->ticket.cancellable : NULL;
}

/* What binding code calls in turn is no part of the call that reached it. fork() still waits for
 * a blocking call's thread, since emitting a signal takes GLib's locks. */
static void
call_binding (GgoMainContextFunc func, gpointer data)
{
  GgoCallFrame *call = g_steal_pointer (&current);

  func (data);
  current = call;
}

typedef struct
{
  GgoCallFrame *call;
  GgoMainContextFunc func;
  gpointer data;
  gboolean called;
} Invocation;

static gboolean
invocation_is_cancelled (gpointer data)
{
  for (const GgoCallFrame *call = ((Invocation *) data)->call; call != NULL; call = call->outer)
    if (ggo_ticket_is_ending (&call->ticket))
      return TRUE;
  return FALSE;
}

static void
set_host (GgoCallFrame *call, GThread *host)
{
  for (; call != NULL; call = call->outer)
    ggo_queue_set_host (&call->ticket, host);
}

/* Even a cancelled call waits for binding code that has begun. */
static void
invocation_run (gpointer data)
{
  Invocation *invocation = data;

  if (invocation_is_cancelled (invocation))
    return;

  set_host (invocation->call, g_thread_self ());
  call_binding (invocation->func, invocation->data);
  set_host (invocation->call, NULL);
  invocation->called = TRUE;
}

gboolean
ggo_call_invoke (void (*func) (gpointer data), gpointer data)
{
  Invocation invocation = { current, func, data, FALSE };

  if (current == NULL || current->ticket.context == NULL)
    invocation_run (&invocation);
  else if (!invocation_is_cancelled (&invocation))
    {
      ggo_call_frame_mark_invoking (current);
      ggo_main_context_call (current->ticket.context, invocation_run, &invocation,
                             invocation_is_cancelled);
    }

  return invocation.called;
}

static void
deliver (gpointer data)
{
  g_autofree Post *post = data;

  if (post->func != NULL && !g_cancellable_is_cancelled (post->cancellable))
    call_binding (post->func, post->data);
  if (post->data_free != NULL)
    post->data_free (post->data);
  g_clear_object (&post->cancellable);
}

void
ggo_call_post (void (*func) (gpointer data), gpointer data, GDestroyNotify data_free)
{
  GgoCallFrame *call = current;
  Post *post = g_new0 (Post, 1);

  post->func = func;
  post->data = data;
  post->data_free = data_free;

  /* The outermost cancellable outlives the post, and decides whether the caller still listens. */
  while (call != NULL && call->outer != NULL &&
         !g_cancellable_is_cancelled (call->ticket.cancellable))
    call = call->outer;
  if (call != NULL)
    g_set_object (&post->cancellable, call->ticket.cancellable);

  if (call == NULL || call->ticket.context == NULL)
    deliver (post);
  else
    ggo_main_context_send (call->ticket.context, deliver, post);
}
