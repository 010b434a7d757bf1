/* What the blocking and the asynchronous form of a call have in common. */
#pragma once

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/call/ggo-queue-private.h"

typedef struct GgoCallFrame
{
  GgoTicket ticket;
  struct GgoCallFrame *outer; /* the call whose function made this one */
  gboolean started;           /* whether its function has been called */

  /* What the function asked for when it last yielded. */
  guint64 next_size;
  gboolean awaits_delivery;
  gboolean awaits_waking;
} GgoCallFrame;

/* Runs one step of a call whose turn it is. FALSE if that yielded; otherwise the call is over. */
gboolean
ggo_call_frame_step (GgoCallFrame *self, const GgoCallSpec *spec, gpointer *result, GError **error);

/* A call that waits for the main context holds up all the calls around it too. */
void ggo_call_frame_mark_invoking (GgoCallFrame *self);

/* Brackets a blocking call, which may be made in a tile. Pass on what the first returns. */
gpointer ggo_call_leave_tile (void);
void ggo_call_return_to_tile (gpointer worker);

/* Connects to "cancelled". Not g_cancellable_connect(): its disconnect waits for all handlers to
 * return, and one of the application's may be waiting for this very call. */
gulong ggo_cancellable_watch (GCancellable *cancellable,
                              GCallback handler,
                              gpointer data,
                              GClosureNotify data_free);

/* Has the threads that wait for their turn or a main context look at their cancellables. */
void ggo_call_wake_waiters (void);
