/* Serves calls that share a resource in the order in which they were made.
 *
 * Each resource has a line. A ticket joins all of its lines at once, so the lines agree on the
 * order, and only a wait for a thread can close a cycle. ggo_queue_wait() looks for those. */
#pragma once

#include <gio/gio.h>

typedef struct GgoTicket
{
  /* Set before joining. */
  GThread *origin;           /* where the outermost call was made */
  GMainContext *context;     /* where it completes; NULL if it blocks */
  gboolean invokes;          /* whether it may wait for that context */
  GCancellable *cancellable; /* once that is cancelled, it no longer does */
  const int *stopped;        /* or NULL; nor once that is set */
  gboolean deferred;         /* nobody waits for it: ggo_queue_leave() hands it out in its turn */
  struct GgoTicket *outer;   /* the call that this one is part of, or NULL */

  /*< private >*/
  struct GgoPlace *places;
  gsize n_places;
  gsize n_ahead; /* lines that it does not head yet */
  GThread *runner;
  GThread *host;
  GThread *waiter;
  guint64 visit;
  GList waiter_link;
  GList ready_link;
} GgoTicket;

/* Whether the ticket's call was cancelled or stopped. */
gboolean ggo_ticket_is_ending (const GgoTicket *ticket);

/* Returns whether it is the ticket's turn already. */
gboolean ggo_queue_join (GgoTicket *ticket, gconstpointer const *resources, gsize n_resources);

/* Waits for the ticket's turn. Fails with G_IO_ERROR_PENDING if that would
 * take this very thread, and when @cancellable is cancelled and ggo_queue_wake() is called. */
gboolean ggo_queue_wait (GgoTicket *ticket, GCancellable *cancellable, GError **error);
void ggo_queue_wake (void);

/* Notes the thread, or NULL, on which the code runs that holds the ticket. */
void ggo_queue_set_runner (GgoTicket *ticket, GThread *runner);

/* Notes the thread, or NULL, on which binding code runs that the ticket waits for. */
void ggo_queue_set_host (GgoTicket *ticket, GThread *host);
void ggo_queue_set_invokes (GgoTicket *ticket, gboolean invokes);

/* Takes over a deferred ticket whose turn has not come, so that it is never handed out. */
gboolean ggo_queue_claim (GgoTicket *ticket);

/* Adds the deferred tickets whose turn has come to @ready, by links that they own. */
void ggo_queue_leave (GgoTicket *ticket, GQueue *ready);
