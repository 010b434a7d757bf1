/* The order of calls, the contexts that they complete on, and the waits that are refused. */

#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

/* Each run turns state s into 10 s + @digit, and gives that. */
static GgoComputePlan *
appending_plan (GgoTensor *state, double digit)
{
  GgoTensor *next = T (add_scalar, T (multiply_scalar, state, 10), digit);

  return PLAN (T (write, state, next, index_of (0), 0));
}

static GgoTensor *
new_state (void)
{
  return T (new_state, F32, SHAPE (1));
}

static void
test_one_plan (void)
{
  GgoTensor *state = new_state ();
  GgoComputePlan *plan = PLAN (T (write, state, T (add_scalar, state, 1), index_of (0), 0));
  Run *runs[200];
  const gsize n_calls = G_N_ELEMENTS (runs) + 1;

  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    runs[i] = run_start (plan, NULL, NULL);
  assert_values (compute (plan, NULL), VALUES (n_calls));

  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      assert_values (run_wait (runs[i]), VALUES (i + 1));
      g_assert_cmpint (runs[i]->order, ==, runs[0]->order + i);
    }
}

static void
test_shared_state (void)
{
  GgoTensor *state = new_state ();
  TestGate *gate = gate_new ();
  GgoComputePlan *slow =
      PLAN (T (write, state, gate_apply (gate, vector (VALUES (1))), index_of (0), 0));
  Run *runs[] = { NULL, NULL, NULL };

  runs[0] = run_start (slow, NULL, NULL);
  runs[1] = run_start (appending_plan (state, 2), NULL, NULL);
  runs[2] = run_start (appending_plan (state, 3), NULL, NULL);

  /* Other state does not wait. */
  assert_values (compute (appending_plan (new_state (), 4), NULL), VALUES (4));

  gate_open (gate);
  assert_values (state, VALUES (123));
  assert_values (run_wait (runs[2]), VALUES (123));
  assert_values (run_wait (runs[1]), VALUES (12));
  assert_values (run_wait (runs[0]), VALUES (1));
}

static gpointer
compute_often (gpointer plan)
{
  for (int i = 0; i < 200; i++)
    g_ptr_array_unref (ggo_compute_plan_compute (plan, NULL, NULL, NULL));
  return NULL;
}

static void
test_many_threads (void)
{
  GgoTensor *state = new_state ();
  GgoTensor *next = T (write, state, T (add_scalar, state, 1), index_of (0), 0);
  GgoComputePlan *plans[] = { PLAN (next), PLAN (next) };
  GThread *threads[4];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("compute", compute_often, plans[i % 2]);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  assert_values (state, VALUES (800));
}

static void
note_thread (GThread **place)
{
  *place = g_thread_self ();
}

static gpointer
run_on_own_context (gpointer plan)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  GThread *observer = NULL;
  Run *run;

  g_signal_connect_swapped (plan, "node-computed", G_CALLBACK (note_thread), &observer);
  g_main_context_push_thread_default (context);
  run = run_start (plan, NULL, NULL);
  assert_values (run_wait (run), VALUES (5));
  g_main_context_pop_thread_default (context);

  g_assert_true (run->thread == g_thread_self ());
  g_assert_true (observer == g_thread_self ());
  return NULL;
}

static GgoComputePlan *
observed (GgoComputePlan *plan)
{
  ggo_compute_plan_observe (plan, "*");
  return plan;
}

static void
test_second_context (void)
{
  g_thread_join (
      g_thread_new ("context", run_on_own_context, observed (appending_plan (new_state (), 5))));
}

static void
test_pending_behind_an_observed_run (void)
{
  GgoComputePlan *plan = observed (appending_plan (new_state (), 1));
  Run *run = run_start (plan, NULL, NULL);

  assert_compute_fails (plan, NULL, PENDING);
  assert_values (run_wait (run), VALUES (1));
  assert_values (compute (plan, NULL), VALUES (11));
}

static void
test_pending_through_other_runs (void)
{
  GgoTensor *a = new_state (), *b = new_state ();
  GgoComputePlan *last = appending_plan (b, 2);
  Run *first = run_start (observed (appending_plan (a, 1)), NULL, NULL);
  Run *bridge = run_start (PLAN (T (write, b, a, index_of (0), 0)), NULL, NULL);
  GError *error = NULL;

  assert_compute_fails (last, NULL, PENDING);
  g_assert_null (ggo_tensor_get_bytes (b, &error));
  assert_failure (&error, PENDING);

  run_wait (first);
  run_wait (bridge);
  assert_values (compute (last, NULL), VALUES (12));
}

static void
expect_pending (GgoComputePlan *plan, GgoTensor *tensor, int *n_calls)
{
  assert_compute_fails (plan, NULL, PENDING);
  /* A plan that has nothing in common with this one runs. */
  assert_values (T (negative, vector (VALUES (1))), VALUES (-1));
  (*n_calls)++;
}

static void
test_pending_in_a_handler (void)
{
  GgoComputePlan *plan = observed (appending_plan (new_state (), 1));
  int n_calls = 0;

  g_signal_connect (plan, "node-computed", G_CALLBACK (expect_pending), &n_calls);
  assert_values (compute (plan, NULL), VALUES (1));
  g_assert_cmpint (n_calls, ==, 3);
  assert_values (run_wait (run_start (plan, NULL, NULL)), VALUES (11));
  g_assert_cmpint (n_calls, ==, 6);
}

static gpointer
start_run (gpointer plan)
{
  return run_start (plan, NULL, NULL);
}

static void
test_pending_for_the_owner_of_the_context (void)
{
  GgoComputePlan *plan = observed (appending_plan (new_state (), 1));
  Run *run = g_thread_join (g_thread_new ("start", start_run, plan));

  g_assert_true (g_main_context_acquire (NULL));
  assert_compute_fails (plan, NULL, PENDING);
  g_main_context_release (NULL);
  assert_values (run_wait (run), VALUES (1));
}

typedef struct
{
  GgoComputePlan *own;
  GgoComputePlan *other;
  int *n_started;
  gboolean refused;
} Crossing;

static void
note_completion (GObject *plan, GAsyncResult *result, gpointer done)
{
  *(gboolean *) done = TRUE;
}

static gpointer
cross_over (gpointer data)
{
  Crossing *crossing = data;
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GPtrArray) results = NULL;
  g_autoptr (GError) error = NULL;
  gboolean done = FALSE;

  g_main_context_push_thread_default (context);
  ggo_compute_plan_compute_async (crossing->own, NULL, NULL, note_completion, &done);
  g_atomic_int_inc (crossing->n_started);
  while (g_atomic_int_get (crossing->n_started) < 2)
    g_usleep (100);

  results = ggo_compute_plan_compute (crossing->other, NULL, NULL, &error);
  crossing->refused = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PENDING);

  while (!done)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return NULL;
}

/* Each of two threads blocks behind a run that needs the other's context. */
static void
test_pending_across_threads (void)
{
  GgoComputePlan *a = observed (appending_plan (new_state (), 1));
  GgoComputePlan *b = observed (appending_plan (new_state (), 2));
  int n_started = 0;
  Crossing first = { a, b, &n_started, FALSE }, second = { b, a, &n_started, FALSE };
  GThread *thread = g_thread_new ("cross", cross_over, &first);

  cross_over (&second);
  g_thread_join (thread);
  g_assert_true (first.refused != second.refused);
}

static void
test_fork_with_a_run_in_flight (void)
{
  GgoTensor *state = new_state ();
  TestGate *gate = gate_new ();
  GgoComputePlan *plan = appending_plan (state, 2);
  Run *run = run_start (PLAN (gate_apply (gate, state)), NULL, NULL);
  int status;
  pid_t child;

  gate_wait_for_entries (gate, 1);
  child = fork ();
  if (child == 0)
    {
      assert_values (compute (plan, NULL), VALUES (2));
      _exit (0);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
  gate_open (gate);
  assert_values (run_wait (run), VALUES (0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/order/one-plan", test_one_plan);
  g_test_add_func ("/order/shared-state", test_shared_state);
  g_test_add_func ("/order/many-threads", test_many_threads);
  g_test_add_func ("/order/second-context", test_second_context);
  g_test_add_func ("/order/pending-behind-an-observed-run", test_pending_behind_an_observed_run);
  g_test_add_func ("/order/pending-through-other-runs", test_pending_through_other_runs);
  g_test_add_func ("/order/pending-in-a-handler", test_pending_in_a_handler);
  g_test_add_func ("/order/pending-for-the-owner-of-the-context",
                   test_pending_for_the_owner_of_the_context);
  g_test_add_func ("/order/pending-across-threads", test_pending_across_threads);
  g_test_add_func ("/order/fork-with-a-run-in-flight", test_fork_with_a_run_in_flight);

  return g_test_run ();
}
