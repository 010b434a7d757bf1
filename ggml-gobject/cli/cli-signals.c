/* Turns signals into a cancel. A thread of its own does it, so that commands may simply block. */
#include "ggml-gobject/cli/cli.h"

#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

/* How long a cancel may take when the kernel holds the program up, as a dead network disk does. */
#define GRACE_MS 2000

GCancellable *cli_cancellable;

static GMainContext *context;
static GMutex lock; /* guards those below, and makes a cancel and its undoing exclusive */
static gboolean survives_interrupts;
static gboolean is_stopped;
static int fatal_signal;

void
cli_raise (int fallback)
{
  int number;

  g_mutex_lock (&lock);
  number = fatal_signal != 0 ? fatal_signal : fallback;
  g_mutex_unlock (&lock);
  if (number == 0)
    return;

  signal (number, SIG_DFL);
  raise (number);
  _exit (128 + number);
}

static gboolean
give_up (gpointer data)
{
  cli_raise (0);
  return G_SOURCE_REMOVE;
}

static void
attach (GSource *source, GSourceFunc func, int number)
{
  g_source_set_callback (source, func, GINT_TO_POINTER (number), NULL);
  g_source_attach (source, context);
  g_source_unref (source);
}

static gboolean
handle (gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  int number = GPOINTER_TO_INT (data);

  if (number != SIGINT || !survives_interrupts)
    {
      fatal_signal = number;
      attach (g_timeout_source_new (GRACE_MS), give_up, 0);
    }
  g_cancellable_cancel (cli_cancellable);
  return G_SOURCE_CONTINUE;
}

static gpointer
watch (gpointer data)
{
  for (;;)
    g_main_context_iteration (context, TRUE);
  return NULL;
}

void
cli_signals_init (void)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };

  cli_cancellable = g_cancellable_new ();
  context = g_main_context_new ();

  /* These two then fail the write, which can be cleaned up after. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      struct sigaction action;

      /* nohup asks for a hangup to be ignored. */
      if (numbers[i] != SIGHUP ||
          (sigaction (SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN))
        attach (g_unix_signal_source_new (numbers[i]), handle, numbers[i]);
    }
  g_thread_unref (g_thread_new ("signals", watch, NULL));
}

void
cli_survive_interrupts (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  survives_interrupts = TRUE;
}

gboolean
cli_resume (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (fatal_signal != 0 || is_stopped)
    return FALSE;
  g_cancellable_reset (cli_cancellable);
  return TRUE;
}

void
cli_stop (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  is_stopped = TRUE;
  g_cancellable_cancel (cli_cancellable);
}
