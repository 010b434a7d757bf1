/* The asynchronous form of a call. It waits for its turn, then for the pool, step by step. */
#include "ggml-gobject/core/call/ggo-call-async-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-frame-private.h"
#include "ggml-gobject/core/call/ggo-call-pool-private.h"
#include "ggml-gobject/core/call/ggo-main-context-private.h"

/* Reference-counted, but only complete() touches what the caller gave us. One reference goes with
 * the right to run or end the call, from the queue to the pool to whoever takes it back. */
typedef struct
{
  GgoCallFrame call; /* first, as the queue hands out its ticket */
  GgoCallTask pool_task;
  GgoCallSpec spec;
  GTask *task;
  gulong cancelled_id;
  gboolean delivered; /* atomic; the posts that it was suspended for */
  gpointer result;
  GError *error;
} AsyncCall;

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

static void launch (AsyncCall *self, GQueue *ready);

static void
launch_all (GQueue *ready)
{
  while (!g_queue_is_empty (ready))
    launch (g_queue_pop_head_link (ready)->data, ready);
}

void
ggo_call_end_turn (GgoTicket *ticket)
{
  GQueue ready = G_QUEUE_INIT;

  ggo_queue_leave (ticket, &ready);
  launch_all (&ready);
}

static void
launch (AsyncCall *self, GQueue *ready)
{
  if (ggo_call_pool_push (&self->pool_task, self->call.started ? NULL : &self->error))
    return;

  /* With no thread to be had, a function that has yielded must still see its last step. */
  while (self->call.started &&
         !ggo_call_frame_step (&self->call, &self->spec, &self->result, &self->error))
    ;
  conclude (self, ready);
}

static void
on_delivered (gpointer data)
{
  AsyncCall *self = data;
  GQueue ready = G_QUEUE_INIT;

  g_atomic_int_set (&self->delivered, TRUE);
  if (ggo_call_pool_withdraw (&self->pool_task))
    launch (self, &ready);
  launch_all (&ready);
  async_call_unref (self);
}

static AsyncCall *
from_pool_task (GgoCallTask *task)
{
  return G_STRUCT_MEMBER_P (task, -G_STRUCT_OFFSET (AsyncCall, pool_task));
}

static gboolean
is_finishing (GgoCallTask *task)
{
  AsyncCall *self = from_pool_task (task);

  return g_atomic_int_get (&self->delivered) || ggo_ticket_is_ending (&self->call.ticket);
}

static GgoTaskStatus
step (GgoCallTask *task)
{
  AsyncCall *self = from_pool_task (task);
  GQueue ready = G_QUEUE_INIT;

  g_atomic_int_set (&self->delivered, FALSE);
  if (ggo_call_frame_step (&self->call, &self->spec, &self->result, &self->error))
    {
      conclude (self, &ready);
      launch_all (&ready);
      return GGO_TASK_DONE;
    }

  task->size = self->call.next_size;
  if (!self->call.awaits_delivery)
    return self->call.awaits_waking ? GGO_TASK_SUSPENDED : GGO_TASK_YIELDED;

  ggo_main_context_send (self->call.ticket.context, on_delivered, g_atomic_rc_box_acquire (self));
  return GGO_TASK_SUSPENDED;
}

GgoCallWaker *
ggo_call_suspend (void)
{
  GgoCallFrame *call = ggo_call_get_current ();

  if (call->outer != NULL || call->ticket.context == NULL)
    return NULL;

  call->awaits_waking = TRUE;
  return (GgoCallWaker *) g_atomic_rc_box_acquire (call);
}

void
ggo_call_wake (GgoCallWaker *waker)
{
  AsyncCall *self = (AsyncCall *) waker;

  ggo_call_pool_resume (&self->pool_task);
  async_call_unref (self);
}

static void
on_async_cancelled (GCancellable *cancellable, AsyncCall *self)
{
  GQueue ready = G_QUEUE_INIT;

  ggo_call_wake_waiters ();
  if (!ggo_queue_claim (&self->call.ticket) && !ggo_call_pool_withdraw (&self->pool_task))
    return;

  if (self->call.started)
    launch (self, &ready);
  else
    {
      g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                           _ ("Operation was cancelled"));
      conclude (self, &ready);
    }
  launch_all (&ready);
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
  self->pool_task = (GgoCallTask){
    .step = step,
    .is_finishing = is_finishing,
    .kind = spec->source_tag,
    .size = spec->size,
    .priority = spec->priority,
    .uses_network = spec->uses_network,
  };
  ticket->cancellable = cancellable;
  ticket->origin = g_thread_ref (g_thread_self ());
  ticket->context = g_main_context_ref (g_task_get_context (task));
  ticket->invokes = spec->invokes;
  ticket->stopped = spec->stopped;
  ticket->deferred = TRUE;

  if (cancellable != NULL)
    self->cancelled_id = ggo_cancellable_watch (cancellable, G_CALLBACK (on_async_cancelled),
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
                           _ ("The result belongs to another call"));
      return NULL;
    }

  /* GTask would answer a second attempt with a critical. */
  if (!g_object_replace_data (G_OBJECT (result), "ggo-finished", NULL, result, NULL, NULL))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("The call was finished before"));
      return NULL;
    }

  return g_task_propagate_pointer (G_TASK (result), error);
}
