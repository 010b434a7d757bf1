#include "ggml-gobject/core/call/ggo-main-context-private.h"

#include "runtime/fork.h"

#include <pthread.h>

typedef enum
{
  MESSAGE_SENT,
  MESSAGE_RUNNING,
  MESSAGE_DONE,
  MESSAGE_ABANDONED,
} MessageState;

typedef struct
{
  GSource source;
  GgoMainContextFunc func;
  gpointer data;
  MessageState state;
} Message;

/* Guards the state of every message. */
static GMutex lock;
static GCond changed;

static void
lock_messages (void)
{
  g_mutex_lock (&lock);
}

static void
unlock_messages (void)
{
  g_mutex_unlock (&lock);
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (lock_messages, unlock_messages, unlock_messages);
}

static gboolean
message_advance (Message *message, MessageState from, MessageState to)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (message->state != from)
    return FALSE;

  message->state = to;
  if (to == MESSAGE_DONE)
    g_cond_broadcast (&changed);
  return TRUE;
}

static gboolean
message_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Message *message = (Message *) source;

  if (message_advance (message, MESSAGE_SENT, MESSAGE_RUNNING))
    {
      message->func (message->data);
      message_advance (message, MESSAGE_RUNNING, MESSAGE_DONE);
    }
  return G_SOURCE_REMOVE;
}

static GSource *
message_send (GMainContext *context, GgoMainContextFunc func, gpointer data)
{
  static GSourceFuncs funcs = { .dispatch = message_dispatch };
  GSource *source = g_source_new (&funcs, sizeof (Message));
  Message *message = (Message *) source;

  message->func = func;
  message->data = data;
  g_source_set_static_name (source, "[ggml-gobject] message");
  g_source_set_ready_time (source, 0);
  g_source_attach (source, context);
  return source;
}

void
ggo_main_context_send (GMainContext *context, GgoMainContextFunc func, gpointer data)
{
  g_source_unref (message_send (context, func, data));
}

void
ggo_main_context_call (GMainContext *context,
                       GgoMainContextFunc func,
                       gpointer data,
                       gboolean (*give_up) (gpointer data))
{
  g_autoptr (GSource) source = message_send (context, func, data);
  Message *message = (Message *) source;
  bool was_busy = gge_fork_set_busy (false);

  g_mutex_lock (&lock);
  while (message->state != MESSAGE_DONE)
    {
      if (message->state == MESSAGE_SENT && give_up (data))
        {
          message->state = MESSAGE_ABANDONED;
          break;
        }
      g_cond_wait (&changed, &lock);
    }
  g_mutex_unlock (&lock);
  gge_fork_set_busy (was_busy);
}

void
ggo_main_context_wake (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_cond_broadcast (&changed);
}
