/* The blocking form of a call. */
#include "ggml-gobject/core/call/ggo-call-private.h"

#include "base/memory.h"
#include "ggml-gobject/core/call/ggo-call-async-private.h"
#include "ggml-gobject/core/call/ggo-call-frame-private.h"
#include "ggml-gobject/core/call/ggo-main-context-private.h"
#include "runtime/fork.h"

#include <string.h>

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

static gboolean
wait_for_turn (GgoCallFrame *call, GError **error)
{
  gulong id = 0;
  gboolean ready;
  bool was_busy;

  if (call->ticket.cancellable != NULL)
    id = ggo_cancellable_watch (call->ticket.cancellable, ggo_call_wake_waiters, NULL, NULL);

  /* In a handler of "cancelled", the call that we wait behind may not have been told yet. */
  ggo_main_context_wake ();
  was_busy = gge_fork_set_busy (false);
  ready = ggo_queue_wait (&call->ticket, call->ticket.cancellable, error);
  gge_fork_set_busy (was_busy);
  g_clear_signal_handler (&id, call->ticket.cancellable);
  return ready;
}

static gpointer
run_in_turn (const GgoCallSpec *spec, GCancellable *cancellable, GError **error)
{
  GgoCallFrame call = { .outer = ggo_call_get_current (),
                        .ticket = { .cancellable = cancellable, .stopped = spec->stopped } };
  gpointer result = NULL;

  if (call.outer != NULL)
    {
      call.ticket.outer = &call.outer->ticket;
      call.ticket.origin = call.outer->ticket.origin;
      call.ticket.context = call.outer->ticket.context;
    }
  if (spec->invokes)
    ggo_call_frame_mark_invoking (&call);

  if (ggo_queue_join (&call.ticket, spec->resources, spec->n_resources) ||
      wait_for_turn (&call, error))
    while (!ggo_call_frame_step (&call, spec, &result, error))
      ;

  ggo_call_end_turn (&call.ticket);
  return result;
}

static void
forward_cancel (GCancellable *cancellable, GCancellable *joint)
{
  g_cancellable_cancel (joint);
  ggo_call_wake_waiters ();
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
      ids[i] = ggo_cancellable_watch (both[i], G_CALLBACK (forward_cancel), g_object_ref (joint),
                                      on_joint_unwatched);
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
  GCancellable *outer = ggo_call_get_cancellable ();
  bool was_busy = gge_fork_set_busy (true);
  gpointer worker, result;

  gge_fork_checkpoint ();
  worker = ggo_call_leave_tile ();

  if (cancellable == NULL || cancellable == outer)
    result = run_in_turn (spec, outer, error);
  else if (ggo_call_get_current () == NULL)
    result = run_in_turn (spec, cancellable, error);
  else
    result = run_with_both (
        spec, (GCancellable *[]){ cancellable, outer != NULL ? outer : cancellable }, error);

  ggo_call_return_to_tile (worker);
  if (spec->data_free != NULL)
    spec->data_free (spec->data);
  gge_fork_set_busy (was_busy);
  return result;
}
