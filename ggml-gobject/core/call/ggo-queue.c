#include "ggml-gobject/core/call/ggo-queue-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <pthread.h>

typedef struct GgoPlace
{
  GList link; /* its data is the ticket */
  GQueue *line;
  gconstpointer resource;
} GgoPlace;

/* Guards the variables below, and all fields of tickets that have joined. */
static GMutex lock;
static GCond changed;
static GHashTable *lines; /* resource → GQueue, never empty */
static GQueue waiters;
static guint64 last_visit;
static guint64 n_hazards; /* rises when a cycle may have closed behind a waiter's back */

static void
before_fork (void)
{
  g_mutex_lock (&lock);
}

static void
after_fork_in_parent (void)
{
  g_mutex_unlock (&lock);
}

/* The threads that held tickets are gone, so nobody in the child may line up behind them. */
static void
after_fork_in_child (void)
{
  if (lines != NULL)
    g_hash_table_remove_all (lines);
  g_queue_init (&waiters);
  g_mutex_unlock (&lock);
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
}

gboolean
ggo_queue_join (GgoTicket *ticket, gconstpointer const *resources, gsize n_resources)
{
  g_autoptr (GMutexLocker) locker = NULL;

  ticket->places = g_new0 (GgoPlace, n_resources);
  locker = g_mutex_locker_new (&lock);
  if (lines == NULL)
    lines = g_hash_table_new (NULL, NULL);

  for (gsize i = 0; i < n_resources; i++)
    {
      GQueue *line = g_hash_table_lookup (lines, resources[i]);
      GgoPlace *place;

      if (line == NULL)
        {
          line = g_queue_new ();
          g_hash_table_insert (lines, (gpointer) resources[i], line);
        }
      else if (g_queue_peek_tail (line) == ticket)
        continue;
      else
        ticket->n_ahead++;

      place = &ticket->places[ticket->n_places++];
      *place = (GgoPlace){ .link.data = ticket, .line = line, .resource = resources[i] };
      g_queue_push_tail_link (line, &place->link);
    }

  return ticket->n_ahead == 0;
}

static void
visit (GPtrArray *stack, GgoTicket *ticket)
{
  if (ticket->visit != last_visit)
    {
      ticket->visit = last_visit;
      g_ptr_array_add (stack, ticket);
    }
}

static void
visit_predecessors (GPtrArray *stack, const GgoTicket *ticket)
{
  for (gsize i = 0; i < ticket->n_places; i++)
    if (ticket->places[i].link.prev != NULL)
      visit (stack, ticket->places[i].link.prev->data);
}

gboolean
ggo_ticket_is_ending (const GgoTicket *ticket)
{
  return g_cancellable_is_cancelled (ticket->cancellable) ||
         (ticket->stopped != NULL && g_atomic_int_get (ticket->stopped));
}

static gboolean
needs_context (const GgoTicket *ticket)
{
  return ticket->invokes && ticket->context != NULL && !ggo_ticket_is_ending (ticket);
}

/* Whether @ticket cannot end before the thread that blocks on @blocked goes on. */
static gboolean
needs_thread (const GgoTicket *ticket, const GgoTicket *blocked)
{
  const GThread *thread = blocked->waiter;

  /* That may be a thread of the pool, in one of the ticket's tiles. */
  for (const GgoTicket *outer = blocked->outer; outer != NULL; outer = outer->outer)
    if (outer == ticket)
      return TRUE;

  return ticket->runner == thread || ticket->host == thread ||
         (needs_context (ticket) && ticket->origin == thread);
}

/* Follows who waits for whom: a ticket for those ahead of it and for the threads that it needs,
 * and a thread for the ticket that it blocks on. */
static gboolean
waits_for_itself (GgoTicket *start)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  start->visit = ++last_visit;
  visit_predecessors (stack, start);

  while (stack->len > 0)
    {
      GgoTicket *ticket = g_ptr_array_steal_index (stack, stack->len - 1);

      if (needs_thread (ticket, start) ||
          (needs_context (ticket) && g_main_context_is_owner (ticket->context)))
        return TRUE;

      visit_predecessors (stack, ticket);
      for (GList *link = waiters.head; link != NULL; link = link->next)
        {
          GgoTicket *blocked = link->data;

          if (needs_thread (ticket, blocked))
            visit (stack, blocked);
        }
    }

  return FALSE;
}

gboolean
ggo_queue_wait (GgoTicket *ticket, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  guint64 checked = n_hazards - 1;

  ticket->waiter = g_thread_self ();
  ticket->waiter_link.data = ticket;
  g_queue_push_tail_link (&waiters, &ticket->waiter_link);

  while (ticket->n_ahead > 0 && !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      if (checked != n_hazards && waits_for_itself (ticket))
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                               _ ("An earlier call cannot end while this thread blocks; wait for "
                                  "it first, or use the asynchronous form"));
          break;
        }
      checked = n_hazards;
      g_cond_wait (&changed, &lock);
    }

  g_queue_unlink (&waiters, &ticket->waiter_link);
  return ticket->n_ahead == 0;
}

void
ggo_queue_wake (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_cond_broadcast (&changed);
}

void
ggo_queue_set_runner (GgoTicket *ticket, GThread *runner)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  ticket->runner = runner;
}

void
ggo_queue_set_host (GgoTicket *ticket, GThread *host)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  ticket->host = host;
}

void
ggo_queue_set_invokes (GgoTicket *ticket, gboolean invokes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (invokes && !ticket->invokes)
    {
      n_hazards++;
      g_cond_broadcast (&changed);
    }
  ticket->invokes = invokes;
}

gboolean
ggo_queue_claim (GgoTicket *ticket)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!ticket->deferred || ticket->n_ahead == 0)
    return FALSE;

  ticket->deferred = FALSE;
  return TRUE;
}

static void
advance (GgoTicket *ticket, GQueue *ready)
{
  if (--ticket->n_ahead > 0)
    return;

  if (ticket->deferred)
    {
      ticket->ready_link.data = ticket;
      g_queue_push_tail_link (ready, &ticket->ready_link);
    }
  else
    g_cond_broadcast (&changed);
}

void
ggo_queue_leave (GgoTicket *ticket, GQueue *ready)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (gsize i = 0; i < ticket->n_places; i++)
    {
      GgoPlace *place = &ticket->places[i];
      gboolean was_head = place->link.prev == NULL;

      g_queue_unlink (place->line, &place->link);
      if (g_queue_is_empty (place->line))
        {
          /* After a fork the resource may have a new line. */
          if (g_hash_table_lookup (lines, place->resource) == place->line)
            g_hash_table_remove (lines, place->resource);
          g_queue_free (place->line);
        }
      else if (was_head)
        advance (g_queue_peek_head (place->line), ready);
    }

  g_clear_pointer (&ticket->places, g_free);
  ticket->n_places = 0;
}
