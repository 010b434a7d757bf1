/* Ctrl-C during a blocking call on the main thread.
 *
 * Python runs its signal handlers only between calls. So for the length of the call a handler of
 * ours stands in: it has a helper thread cancel the call, and the signal is raised again once the
 * call has returned. That costs three system calls, where the async form on a private main context
 * costs two thread switches. It also keeps KeyboardInterrupt out of the call's own signal
 * handlers, in which PyGObject would print and drop it. */
#include "native.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

/* A call in progress. Signal handlers can nest them. */
typedef struct Scope
{
  GCancellable *cancellable;
  struct Scope *outer;
} Scope;

static pthread_mutex_t scopes_lock = PTHREAD_MUTEX_INITIALIZER;
static Scope *scopes; /* written by the main thread, under the lock */

static struct sigaction host_action;
static int interrupted;
static sem_t wake_canceller;
static gboolean canceller_is_running;

static void
on_sigint (int number)
{
  int saved_errno = errno;

  /* A second Ctrl-C goes to Python, in case the call is stuck in Python code. */
  sigaction (SIGINT, &host_action, NULL);
  g_atomic_int_set (&interrupted, TRUE);
  sem_post (&wake_canceller);
  errno = saved_errno;
}

static void *
cancel_when_woken (void *unused)
{
  for (;;)
    {
      sem_wait (&wake_canceller);
      pthread_mutex_lock (&scopes_lock);
      for (Scope *scope = scopes; scope && g_atomic_int_get (&interrupted); scope = scope->outer)
        g_cancellable_cancel (scope->cancellable);
      pthread_mutex_unlock (&scopes_lock);
    }
  return NULL;
}

/* Returns whether a SIGINT came meanwhile. */
static gboolean
restore_sigint (void)
{
  struct sigaction current;

  sigaction (SIGINT, &host_action, &current);
  /* The host may have chosen a new handler during the call. */
  if (current.sa_handler != on_sigint)
    sigaction (SIGINT, &current, NULL);
  return g_atomic_int_exchange (&interrupted, FALSE);
}

/* A child has neither the helper thread nor the calls that were in progress. */
static void
reset_in_child (void)
{
  canceller_is_running = FALSE;
  pthread_mutex_init (&scopes_lock, NULL);
  if (g_steal_pointer (&scopes) != NULL)
    restore_sigint ();
}

static gboolean
ensure_canceller (void)
{
  sigset_t all, host_mask;
  pthread_t thread;

  if (canceller_is_running)
    return TRUE;

  sem_init (&wake_canceller, 0, 0);
  pthread_atfork (NULL, NULL, reset_in_child);
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &host_mask);
  canceller_is_running = pthread_create (&thread, NULL, cancel_when_woken, NULL) == 0;
  pthread_sigmask (SIG_SETMASK, &host_mask, NULL);
  return canceller_is_running;
}

/* Returns FALSE if the host ignores SIGINT or dies of it, which needs no help. */
static gboolean
catch_sigint (void)
{
  struct sigaction action = { .sa_handler = on_sigint, .sa_flags = SA_RESTART };

  sigaction (SIGINT, NULL, &host_action);
  if (host_action.sa_handler == SIG_IGN || host_action.sa_handler == SIG_DFL)
    return FALSE;
  return ensure_canceller () && sigaction (SIGINT, &action, NULL) == 0;
}

/* An exception from the host's handler takes the place of the call's outcome. */
static PyObject *
deliver_sigint (PyObject *result)
{
  PyObject *type, *value, *traceback;

  PyErr_Fetch (&type, &value, &traceback);
  raise (SIGINT);
  if (PyErr_CheckSignals () == 0)
    {
      PyErr_Restore (type, value, traceback);
      return result;
    }

  Py_XDECREF (type);
  Py_XDECREF (value);
  Py_XDECREF (traceback);
  Py_XDECREF (result);
  return NULL;
}

static void
set_scopes (Scope *innermost)
{
  pthread_mutex_lock (&scopes_lock);
  scopes = innermost;
  if (innermost != NULL && g_atomic_int_get (&interrupted))
    g_cancellable_cancel (innermost->cancellable);
  pthread_mutex_unlock (&scopes_lock);
}

static void
forward_cancel (GCancellable *outer, gpointer inner)
{
  g_cancellable_cancel (inner);
}

static void
drop_inner (gpointer inner, GClosure *closure)
{
  g_object_unref (inner);
}

PyObject *
native_call_interruptibly (PyObject *module, PyObject *args)
{
  PyObject *function, *arguments, *inner_wrapper, *outer_wrapper, *result;
  GCancellable *outer = NULL;
  Scope scope = { .outer = scopes };
  gboolean catching;
  gulong handler = 0;

  if (!PyArg_ParseTuple (args, "OO!OO", &function, &PyTuple_Type, &arguments, &inner_wrapper,
                         &outer_wrapper))
    return NULL;
  if (!(scope.cancellable = native_unwrap (inner_wrapper, G_TYPE_CANCELLABLE)))
    return NULL;
  if (outer_wrapper != Py_None && !(outer = native_unwrap (outer_wrapper, G_TYPE_CANCELLABLE)))
    return NULL;

  /* Not g_cancellable_connect(), whose disconnect would hold the GIL while it waits for handlers
   * in Python on the cancelling thread. */
  if (outer != NULL)
    {
      handler =
          g_signal_connect_data (outer, "cancelled", G_CALLBACK (forward_cancel),
                                 g_object_ref (scope.cancellable), drop_inner, G_CONNECT_DEFAULT);
      if (g_cancellable_is_cancelled (outer))
        g_cancellable_cancel (scope.cancellable);
    }

  set_scopes (&scope);
  catching = scope.outer == NULL && catch_sigint ();
  result = PyObject_CallObject (function, arguments);
  set_scopes (scope.outer);

  if (outer != NULL)
    g_signal_handler_disconnect (outer, handler);
  return catching && restore_sigint () ? deliver_sigint (result) : result;
}
