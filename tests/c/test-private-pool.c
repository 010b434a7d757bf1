/* Many asynchronous calls share a few threads, and none waits for the wrong ones. */

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "runtime/control.h"
#include "support.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WIDTH MAX (gge_get_default_n_threads (), 2)
#define N_CALLS MAX (200, 20 * WIDTH)

/* Long steps double a queue. The rest is for threads that a loaded machine makes look stuck. */
#define MAX_AT_ONCE (6 * WIDTH)

typedef struct
{
  int n_steps;
  GThread *thread;
  gboolean done;
  GError *error;
} Call;

/* All atomic. */
static int is_open, n_started, n_inside, most_inside, n_delivered;

static void
reset (void)
{
  is_open = n_started = n_inside = most_inside = n_delivered = 0;
}

static void
wait_until_at_least (const int *count, int goal)
{
  while (g_atomic_int_get (count) < goal)
    g_usleep (100);
}

static void
enter (Call *call)
{
  int n = g_atomic_int_add (&n_inside, 1) + 1, most;

  do
    most = g_atomic_int_get (&most_inside);
  while (n > most && !g_atomic_int_compare_and_exchange (&most_inside, most, n));

  call->thread = g_thread_self ();
  if (call->n_steps++ == 0)
    g_atomic_int_inc (&n_started);
}

static gpointer
leave (gpointer result)
{
  g_atomic_int_add (&n_inside, -1);
  return result;
}

static gpointer
be_quick (gpointer call, GCancellable *cancellable, GError **error)
{
  return call;
}

/* One long step. Polling uses the CPU, so to the pool it is work. */
static gpointer
work_until_open (gpointer call, GCancellable *cancellable, GError **error)
{
  enter (call);
  wait_until_at_least (&is_open, TRUE);
  return leave (call);
}

static gpointer
step_until_open (gpointer call, GCancellable *cancellable, GError **error)
{
  enter (call);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return leave (NULL);
  return leave (g_atomic_int_get (&is_open) ? call : ggo_call_yield (0));
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  Call *call = data;

  g_assert_false (call->done);
  ggo_call_finish (NULL, on_done, result, &call->error);
  call->done = TRUE;
}

static void
start (Call *call, GgoCallSpec spec, GCancellable *cancellable)
{
  spec.source_tag = on_done;
  spec.data = call;
  ggo_call_start (&spec, cancellable, on_done, call);
}

static Call *
start_many (GgoCallSpec spec)
{
  Call *calls = g_new0 (Call, N_CALLS);

  for (int i = 0; i < N_CALLS; i++)
    start (&calls[i], spec, NULL);
  return calls;
}

static void
wait_for (const Call *call)
{
  while (!call->done)
    g_main_context_iteration (NULL, TRUE);
}

static void
open_and_wait (const Call *calls)
{
  g_atomic_int_set (&is_open, TRUE);
  for (int i = 0; i < N_CALLS; i++)
    {
      wait_for (&calls[i]);
      g_assert_no_error (calls[i].error);
    }
}

static void
test_steps_take_turns (void)
{
  g_autofree Call *calls = start_many ((GgoCallSpec){ .func = step_until_open });
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);

  /* None has ended, so the last can only have started if the first gave way. */
  wait_until_at_least (&n_started, N_CALLS);
  open_and_wait (calls);

  for (int i = 0; i < N_CALLS; i++)
    g_hash_table_add (threads, calls[i].thread);
  g_assert_cmpint (g_hash_table_size (threads), <=, MAX_AT_ONCE);
  g_assert_cmpint (most_inside, <=, MAX_AT_ONCE);
  reset ();
}

static void
test_overtaking (void)
{
  g_autofree Call *calls = start_many ((GgoCallSpec){ .func = work_until_open, .size = 1000 });
  Call small = { 0 }, urgent = { 0 };

  wait_until_at_least (&n_started, WIDTH);
  start (&small, (GgoCallSpec){ .func = be_quick, .size = 1 }, NULL);
  start (&urgent, (GgoCallSpec){ .func = be_quick, .size = 1000, .priority = -1 }, NULL);
  wait_for (&small);
  wait_for (&urgent);
  g_assert_cmpint (g_atomic_int_get (&n_started), <=, MAX_AT_ONCE);

  open_and_wait (calls);
  reset ();
}

static void
test_priorities_do_not_add_threads (void)
{
  g_autofree Call *calls = g_new0 (Call, N_CALLS);
  Call other = { 0 };

  for (int i = 0; i < N_CALLS; i++)
    {
      start (&calls[i], (GgoCallSpec){ .func = work_until_open, .priority = -i }, NULL);
      wait_until_at_least (&n_started, MIN (i + 1, MAX_AT_ONCE));
    }
  start (&other, (GgoCallSpec){ .func = be_quick, .size = 1000 }, NULL);
  wait_for (&other);
  g_assert_cmpint (g_atomic_int_get (&n_started), <=, 2 * MAX_AT_ONCE);

  open_and_wait (calls);
  reset ();
}

static gpointer
yield_to_long_step (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  if (g_atomic_int_add (&call->n_steps, 1) == 0)
    return ggo_call_yield (1000);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : call;
}

static void
test_waiting_calls_end_at_once (void)
{
  g_autofree Call *calls = start_many ((GgoCallSpec){ .func = work_until_open, .size = 1000 });
  GCancellable *cancellable = keep (g_cancellable_new ());
  Call fresh = { 0 }, begun = { 0 }, stopped = { 0 };
  int stop = FALSE;

  start (&fresh, (GgoCallSpec){ .func = work_until_open, .size = 1000 }, cancellable);
  start (&begun, (GgoCallSpec){ .func = yield_to_long_step }, cancellable);
  start (&stopped, (GgoCallSpec){ .func = be_quick, .size = 1000, .stopped = &stop }, NULL);
  wait_until_at_least (&begun.n_steps, 1);

  g_cancellable_cancel (cancellable);
  wait_for (&fresh);
  wait_for (&begun);
  assert_failure (&fresh.error, CANCELLED);
  assert_failure (&begun.error, CANCELLED);
  g_assert_cmpint (fresh.n_steps, ==, 0);
  g_assert_cmpint (begun.n_steps, ==, 2);

  g_assert_false (stopped.done);
  g_atomic_int_set (&stop, TRUE);
  ggo_call_notice_stop ();
  wait_for (&stopped);

  open_and_wait (calls);
  reset ();
}

static void
count_delivery (gpointer unused)
{
  g_atomic_int_inc (&n_delivered);
}

static void
mark_delivered (gpointer call)
{
  g_atomic_int_inc (&((Call *) call)->n_steps);
}

static gpointer
post_and_wait (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      count_delivery (NULL);
      return NULL;
    }
  if (call->thread != NULL)
    {
      g_assert_cmpint (g_atomic_int_get (&call->n_steps), ==, 2);
      return call;
    }

  enter (call);
  ggo_call_post (mark_delivered, call, NULL);
  return leave (ggo_call_yield_until_delivered ());
}

static void
test_delivery_holds_no_thread (void)
{
  const GgoCallSpec spec = { .func = post_and_wait, .invokes = TRUE };
  GCancellable *cancellable = keep (g_cancellable_new ());
  g_autofree Call *calls = start_many (spec);
  Call cancelled = { 0 };

  /* All this happens while the main context stands still. */
  start (&cancelled, spec, cancellable);
  wait_until_at_least (&n_started, N_CALLS + 1);
  g_cancellable_cancel (cancellable);
  wait_until_at_least (&n_delivered, 1);

  wait_for (&cancelled);
  assert_failure (&cancelled.error, CANCELLED);
  open_and_wait (calls);
  reset ();
}

static gpointer
wait_for_main_context (gpointer call, GCancellable *cancellable, GError **error)
{
  enter (call);
  ggo_call_invoke (count_delivery, NULL);
  return leave (call);
}

/* The pool sees no difference between this wait and one for a disk or the network. */
static void
test_stuck_steps_make_room (void)
{
  int n_calls = WIDTH + 1;
  g_autofree Call *calls = g_new0 (Call, n_calls);

  for (int i = 0; i < n_calls; i++)
    start (&calls[i], (GgoCallSpec){ .func = wait_for_main_context, .invokes = TRUE }, NULL);
  wait_until_at_least (&n_started, n_calls);

  for (int i = 0; i < n_calls; i++)
    wait_for (&calls[i]);
  g_assert_cmpint (n_delivered, ==, n_calls);
  reset ();
}

static void
test_operators_may_wait_for_each_other (void)
{
  int n_runs = 2 * WIDTH + 1;
  g_autofree Run **runs = g_new (Run *, n_runs);
  TestGate *gate = gate_new ();

  for (int i = 0; i < n_runs; i++)
    runs[i] = run_start (PLAN (gate_apply (gate, vector (VALUES (i)))), NULL, NULL);
  gate_wait_for_entries (gate, n_runs);

  gate_open (gate);
  for (int i = 0; i < n_runs; i++)
    assert_values (run_wait (runs[i]), VALUES (i));
}

static void
test_small_plan_overtakes (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (1024, 1024)), *y = x;
  GHashTable *values =
      inputs ("x", keep (ggo_tensor_evaluate (noise (SHAPE (1024, 1024)), NULL, NULL)), NULL);
  GCancellable *cancellable = keep (g_cancellable_new ());
  int n_runs = 4 * WIDTH;
  g_autofree Run **runs = g_new (Run *, n_runs);

  /* Minutes of work for each. */
  for (int i = 0; i < 5000; i++)
    y = T (matmul, y, x);
  for (int i = 0; i < n_runs; i++)
    runs[i] = run_start (PLAN (y), values, cancellable);

  assert_values (run_wait (run_start (PLAN (T (negative, vector (VALUES (1)))), NULL, NULL)),
                 VALUES (-1));

  g_cancellable_cancel (cancellable);
  for (int i = 0; i < n_runs; i++)
    {
      g_assert_null (run_wait (runs[i]));
      assert_failure (&runs[i]->error, CANCELLED);
    }
}

static void
test_fork_with_waiting_calls (void)
{
  g_autofree Call *calls = NULL;
  int status;
  pid_t child;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("Sanitizers do not support new threads after fork()");
  return;
#endif

  calls = start_many ((GgoCallSpec){ .func = step_until_open });
  wait_until_at_least (&n_started, N_CALLS);

  child = fork ();
  if (child == 0)
    {
      GMainContext *context = g_main_context_new ();
      int n_steps = calls[0].n_steps;
      Call call = { 0 };

      g_main_context_push_thread_default (context);
      start (&call, (GgoCallSpec){ .func = be_quick }, NULL);
      while (!call.done)
        g_main_context_iteration (context, TRUE);
      _exit (call.error != NULL || calls[0].n_steps != n_steps);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  open_and_wait (calls);
  reset ();
}

static gsize
get_resident_size (void)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL));
  return g_ascii_strtoull (strchr (text, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
}

static void
test_memory_is_given_back (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (4, 4)), *y = x;
  GHashTable *values = inputs ("x", noise (SHAPE (4, 4)), NULL);
  GgoComputePlan *plans[100];
  gsize before, peak;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("Sanitizers have their own allocator");
  return;
#endif

  for (int i = 0; i < 1000; i++)
    y = T (softmax, y, 1);

  /* The results stay, and lie between the plans in the heap. */
  before = get_resident_size ();
  for (gsize i = 0; i < G_N_ELEMENTS (plans); i++)
    {
      plans[i] = PLAN (y);
      g_assert_nonnull (run_wait (run_start (plans[i], values, NULL)));
    }
  peak = get_resident_size ();
  g_assert_cmpuint (peak, >, before + (32 << 20));

  for (gsize i = 0; i < G_N_ELEMENTS (plans); i++)
    ggo_compute_plan_release (plans[i]);
  while (get_resident_size () > before + (peak - before) / 4)
    g_usleep (1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/pool/memory-is-given-back", test_memory_is_given_back);
  g_test_add_func ("/pool/steps-take-turns", test_steps_take_turns);
  g_test_add_func ("/pool/overtaking", test_overtaking);
  g_test_add_func ("/pool/priorities-do-not-add-threads", test_priorities_do_not_add_threads);
  g_test_add_func ("/pool/waiting-calls-end-at-once", test_waiting_calls_end_at_once);
  g_test_add_func ("/pool/delivery-holds-no-thread", test_delivery_holds_no_thread);
  g_test_add_func ("/pool/stuck-steps-make-room", test_stuck_steps_make_room);
  g_test_add_func ("/pool/operators-may-wait-for-each-other",
                   test_operators_may_wait_for_each_other);
  g_test_add_func ("/pool/small-plan-overtakes", test_small_plan_overtakes);
  g_test_add_func ("/pool/fork-with-waiting-calls", test_fork_with_waiting_calls);

  return g_test_run ();
}
