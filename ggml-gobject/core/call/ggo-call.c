#include "ggml-gobject/core/call/ggo-call-private.h"

#include "base/memory.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/call/ggo-main-context-private.h"
#include "ggml-gobject/core/call/ggo-queue-private.h"
#include "runtime/fork.h"
#include "runtime/worker.h"

#include <errno.h>
#include <string.h>

typedef struct Call
{
  GgoTicket ticket;
  struct Call *outer; /* the call whose function made this one */
} Call;

/* Reference-counted, but only complete() touches what the caller gave us. */
typedef struct
{
  Call call;
  GgoCallSpec spec;
  GTask *task;
  gulong cancelled_id;
  gpointer result;
  GError *error;
} AsyncCall;

typedef struct
{
  GgoMainContextFunc func;
  gpointer data;
  GDestroyNotify data_free;
  GCancellable *cancellable;
} Post;

/* The innermost call whose function runs on this thread; NULL inside binding code. */
static _Thread_local Call *current;

/* Set while this thread runs the code of a thread-safe operator, outside of its own calls. */
static _Thread_local GgeWorker *tile_worker;

gpointer
ggo_call_copy (gconstpointer data, gsize size, gboolean *no_memory)
{
  gpointer copy = gge_fault_due () ? NULL : g_try_malloc (MAX (size, 1));

  if (copy == NULL)
    *no_memory = TRUE;
  else if (size > 0)
    memcpy (copy, data, size);
  return copy;
}

char *
ggo_call_copy_text (const char *text, gboolean *no_memory)
{
  return text != NULL ? ggo_call_copy (text, strlen (text) + 1, no_memory) : NULL;
}

/* Not g_cancellable_connect(): its disconnect waits for all handlers to return, and one of the
 * application's may be waiting for this very call. */
static gulong
watch (GCancellable *cancellable, GCallback handler, gpointer data, GClosureNotify data_free)
{
  return g_signal_connect_data (cancellable, "cancelled", handler, data, data_free,
                                G_CONNECT_DEFAULT);
}

static void
wake_waiters (GCancellable *cancellable, gpointer unused)
{
  ggo_queue_wake ();
  ggo_main_context_wake ();
}

static gboolean
wait_for_turn (Call *call, GError **error)
{
  gulong id = 0;
  gboolean ready;
  bool was_busy;

  if (call->ticket.cancellable != NULL)
    id = watch (call->ticket.cancellable, G_CALLBACK (wake_waiters), NULL, NULL);

  /* In a handler of "cancelled", the call that we wait behind may not have been told yet. */
  ggo_main_context_wake ();
  was_busy = gge_fork_set_busy (false);
  ready = ggo_queue_wait (&call->ticket, call->ticket.cancellable, error);
  gge_fork_set_busy (was_busy);
  g_clear_signal_handler (&id, call->ticket.cancellable);
  return ready;
}

static char yielded;

static void
do_nothing (gpointer data)
{
}

gpointer
ggo_call_yield (guint64 size)
{
  return &yielded;
}

gpointer
ggo_call_yield_until_delivered (void)
{
  ggo_call_invoke (do_nothing, NULL);
  return &yielded;
}

static gpointer
execute (Call *call, const GgoCallSpec *spec, GError **error)
{
  gpointer result;

  if (g_cancellable_set_error_if_cancelled (call->ticket.cancellable, error))
    return NULL;
  if (spec->no_memory)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                           "Out of memory for a copy of the arguments");
      return NULL;
    }

  ggo_queue_set_runner (&call->ticket);
  current = call;
  do
    result = spec->func (spec->data, call->ticket.cancellable, error);
  while (result == &yielded);
  current = call->outer;
  return result;
}

/* A call that waits for the main context holds up all the calls around it too. */
static void
mark_invoking (Call *call)
{
  for (; call != NULL && call->ticket.context != NULL; call = call->outer)
    if (!call->ticket.invokes)
      ggo_queue_set_invokes (&call->ticket, TRUE);
}

static void
async_call_clear (gpointer data)
{
  AsyncCall *self = data;

  g_thread_unref (self->call.ticket.origin);
  g_main_context_unref (self->call.ticket.context);
}

static void
async_call_unref (AsyncCall *self)
{
  g_atomic_rc_box_release_full (self, async_call_clear);
}

static void
complete (gpointer data)
{
  AsyncCall *self = data;
  g_autoptr (GTask) task = self->task;

  g_clear_signal_handler (&self->cancelled_id, self->call.ticket.cancellable);
  if (self->spec.data_free != NULL)
    self->spec.data_free (self->spec.data);

  if (self->error != NULL)
    g_task_return_error (task, self->error);
  else
    g_task_return_pointer (task, self->result, self->spec.result_free);
  async_call_unref (self);
}

/* The completion is sent before the next call may start, so that callbacks keep their order. */
static void
conclude (AsyncCall *self, GQueue *ready)
{
  ggo_queue_set_invokes (&self->call.ticket, FALSE);
  ggo_main_context_send (self->call.ticket.context, complete, g_atomic_rc_box_acquire (self));
  ggo_queue_leave (&self->call.ticket, ready);
  async_call_unref (self);
}

static gpointer run_thread (gpointer data);

static void
launch (AsyncCall *self, GQueue *ready)
{
  g_autoptr (GError) error = NULL;
  GThread *thread = NULL;

  if (!gge_fault_due ())
    thread = g_thread_try_new ("ggo-call", run_thread, self, &error);

  if (thread != NULL)
    {
      g_thread_unref (thread);
      return;
    }

  g_set_error (&self->error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "Could not start a thread: %s",
               error != NULL ? error->message : g_strerror (EAGAIN));
  conclude (self, ready);
}

static void
launch_all (GQueue *ready)
{
  while (!g_queue_is_empty (ready))
    launch (g_queue_pop_head_link (ready)->data, ready);
}

static void count_out_last (gpointer n_passes);

static GPrivate exit_passes = G_PRIVATE_INIT (count_out_last);

/* GLib takes its allocator's locks in the first two passes over a thread's destructors. */
static void
count_out_last (gpointer n_passes)
{
  if (GPOINTER_TO_INT (n_passes) < 3)
    g_private_set (&exit_passes, GINT_TO_POINTER (GPOINTER_TO_INT (n_passes) + 1));
  else
    gge_fork_set_busy (false);
}

static gpointer
run_thread (gpointer data)
{
  AsyncCall *self = data;
  GQueue ready = G_QUEUE_INIT;

  gge_fork_set_busy (true);
  self->result = execute (&self->call, &self->spec, &self->error);
  conclude (self, &ready);
  launch_all (&ready);
  g_private_set (&exit_passes, GINT_TO_POINTER (1));
  return NULL;
}

static void
on_async_cancelled (GCancellable *cancellable, AsyncCall *self)
{
  GQueue ready = G_QUEUE_INIT;

  wake_waiters (cancellable, NULL);
  if (ggo_queue_claim (&self->call.ticket))
    {
      g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                           "Operation was cancelled");
      conclude (self, &ready);
      launch_all (&ready);
    }
}

static void
on_async_unwatched (gpointer self, GClosure *closure)
{
  async_call_unref (self);
}

void
ggo_call_start (const GgoCallSpec *spec,
                GCancellable *cancellable,
                GAsyncReadyCallback callback,
                gpointer user_data)
{
  AsyncCall *self = g_atomic_rc_box_new0 (AsyncCall);
  GgoTicket *ticket = &self->call.ticket;
  g_autoptr (GTask) task = g_task_new (spec->source, cancellable, callback, user_data);
  GQueue ready = G_QUEUE_INIT;

  g_task_set_source_tag (task, spec->source_tag);
  self->task = g_object_ref (task);
  self->spec = *spec;
  self->call.ticket.cancellable = cancellable;
  ticket->origin = g_thread_ref (g_thread_self ());
  ticket->context = g_main_context_ref (g_task_get_context (task));
  ticket->invokes = spec->invokes;
  ticket->stopped = spec->stopped;
  ticket->deferred = TRUE;

  if (cancellable != NULL)
    self->cancelled_id = watch (cancellable, G_CALLBACK (on_async_cancelled),
                                g_atomic_rc_box_acquire (self), on_async_unwatched);

  /* Once it has joined, other threads may take the call to its end. */
  g_atomic_rc_box_acquire (self);
  if (ggo_queue_join (ticket, spec->resources, spec->n_resources))
    launch (self, &ready);
  else if (g_cancellable_is_cancelled (cancellable))
    on_async_cancelled (cancellable, self);

  launch_all (&ready);
  async_call_unref (self);
}

gpointer
ggo_call_finish (gpointer source, gpointer source_tag, GAsyncResult *result, GError **error)
{
  if (!g_task_is_valid (result, source) || !g_async_result_is_tagged (result, source_tag))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           "The result belongs to another call");
      return NULL;
    }

  /* GTask would answer a second attempt with a critical. */
  if (!g_object_replace_data (G_OBJECT (result), "ggo-finished", NULL, result, NULL, NULL))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           "The call was finished before");
      return NULL;
    }

  return g_task_propagate_pointer (G_TASK (result), error);
}

static gpointer
run_in_turn (const GgoCallSpec *spec, GCancellable *cancellable, GError **error)
{
  Call call = { .outer = current,
                .ticket = { .cancellable = cancellable, .stopped = spec->stopped } };
  GQueue ready = G_QUEUE_INIT;
  gpointer result = NULL;

  if (call.outer != NULL)
    {
      call.ticket.outer = &call.outer->ticket;
      call.ticket.origin = call.outer->ticket.origin;
      call.ticket.context = call.outer->ticket.context;
    }
  if (spec->invokes)
    mark_invoking (&call);

  if (ggo_queue_join (&call.ticket, spec->resources, spec->n_resources) ||
      wait_for_turn (&call, error))
    result = execute (&call, spec, error);

  ggo_queue_leave (&call.ticket, &ready);
  launch_all (&ready);
  return result;
}

static void
forward_cancel (GCancellable *cancellable, GCancellable *joint)
{
  g_cancellable_cancel (joint);
  wake_waiters (joint, NULL);
}

static void
on_joint_unwatched (gpointer joint, GClosure *closure)
{
  g_object_unref (joint);
}

/* Runs a nested call that either of two cancellables ends. */
static gpointer
run_with_both (const GgoCallSpec *spec, GCancellable *const *both, GError **error)
{
  g_autoptr (GCancellable) joint = g_cancellable_new ();
  gpointer result;
  gulong ids[2];

  for (int i = 0; i < 2; i++)
    {
      ids[i] =
          watch (both[i], G_CALLBACK (forward_cancel), g_object_ref (joint), on_joint_unwatched);
      if (g_cancellable_is_cancelled (both[i]))
        g_cancellable_cancel (joint);
    }

  result = run_in_turn (spec, joint, error);

  for (int i = 0; i < 2; i++)
    g_signal_handler_disconnect (both[i], ids[i]);
  return result;
}

gpointer
ggo_call_run (const GgoCallSpec *spec, GCancellable *cancellable, GError **error)
{
  GCancellable *outer = current != NULL ? current->ticket.cancellable : NULL;
  GgeWorker *worker = g_steal_pointer (&tile_worker);
  bool was_busy = gge_fork_set_busy (true);
  gpointer result;

  gge_fork_checkpoint ();

  /* A tile that kept its core would starve the less urgent run that it waits for. */
  if (worker != NULL)
    gge_worker_set_away (worker, true);

  if (cancellable == NULL || cancellable == outer)
    result = run_in_turn (spec, outer, error);
  else if (current == NULL)
    result = run_in_turn (spec, cancellable, error);
  else
    result = run_with_both (
        spec, (GCancellable *[]){ cancellable, outer != NULL ? outer : cancellable }, error);

  if (worker != NULL)
    gge_worker_set_away (worker, false);
  tile_worker = worker;

  if (spec->data_free != NULL)
    spec->data_free (spec->data);
  gge_fork_set_busy (was_busy);
  return result;
}

gpointer
ggo_call_get_current (void)
{
  return current;
}

void
ggo_call_run_tile (gpointer worker, void (*func) (gpointer data), gpointer data)
{
  Call *call = current;

  current = gge_worker_get_owner (worker);
  tile_worker = worker;
  func (data);
  tile_worker = NULL;
  current = call;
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
  Call *call = g_steal_pointer (&current);

  func (data);
  current = call;
}

typedef struct
{
  Call *call;
  GgoMainContextFunc func;
  gpointer data;
  gboolean called;
} Invocation;

static gboolean
invocation_is_cancelled (gpointer data)
{
  for (const Call *call = ((Invocation *) data)->call; call != NULL; call = call->outer)
    if (ggo_ticket_is_ending (&call->ticket))
      return TRUE;
  return FALSE;
}

static void
set_host (Call *call, GThread *host)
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
      mark_invoking (current);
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
  Call *call = current;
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
