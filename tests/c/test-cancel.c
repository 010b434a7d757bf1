#include "support.h"

typedef struct
{
  TestGate *gate;
  GgoComputePlan *plan;
  GHashTable *values;
  GCancellable *cancellable;
} Gated;

/* A plan that gives [-1, -2] once its gate is open. The gate is its last tile. */
static Gated
gated_new (void)
{
  TestGate *gate = gate_new ();

  return (Gated){
    .gate = gate,
    .plan = PLAN (gate_apply (gate, T (negative, T (new_input, "x", F32, SHAPE (2))))),
    .values = inputs ("x", vector (VALUES (1, 2)), NULL),
    .cancellable = keep (g_cancellable_new ()),
  };
}

static void
assert_cancelled (Run *run)
{
  g_assert_null (run_wait (run));
  assert_failure (&run->error, CANCELLED);
}

static void
assert_works (const Gated *gated)
{
  gate_open (gated->gate);
  assert_values (compute (gated->plan, gated->values), VALUES (-1, -2));
}

static void
test_before_the_start (void)
{
  Gated gated = gated_new ();
  GError *error = NULL;

  g_cancellable_cancel (gated.cancellable);
  g_assert_null (ggo_compute_plan_compute (gated.plan, gated.values, gated.cancellable, &error));
  assert_failure (&error, CANCELLED);
  g_assert_false (ggo_compute_plan_prepare (gated.plan, gated.cancellable, &error));
  assert_failure (&error, CANCELLED);
  assert_cancelled (run_start (gated.plan, gated.values, gated.cancellable));

  g_assert_cmpint (gate_count_entries (gated.gate), ==, 0);
  assert_works (&gated);
}

static void
test_while_queued (void)
{
  Gated gated = gated_new ();
  Run *first = run_start (gated.plan, gated.values, NULL);
  Run *second = run_start (gated.plan, gated.values, gated.cancellable);
  Run *third = run_start (gated.plan, gated.values, NULL);

  g_cancellable_cancel (gated.cancellable);
  assert_cancelled (second);
  assert_cancelled (run_start (gated.plan, gated.values, gated.cancellable));
  g_assert_cmpint (first->n_completions, ==, 0);

  gate_open (gated.gate);
  assert_values (run_wait (first), VALUES (-1, -2));
  assert_values (run_wait (third), VALUES (-1, -2));
  g_assert_cmpint (gate_count_entries (gated.gate), ==, 2);
}

static gpointer
cancel_at_the_gate (gpointer data)
{
  const Gated *gated = data;

  gate_wait_for_entries (gated->gate, 1);
  g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel (gated->cancellable);
  return NULL;
}

static void
assert_blocking_is_cancelled (Gated *gated)
{
  GThread *thread = g_thread_new ("cancel", cancel_at_the_gate, gated);
  GError *error = NULL;

  g_assert_null (ggo_compute_plan_compute (gated->plan, gated->values, gated->cancellable, &error));
  assert_failure (&error, CANCELLED);
  g_thread_join (thread);
}

static void
test_blocking_while_queued (void)
{
  Gated gated = gated_new ();
  Run *first = run_start (gated.plan, gated.values, NULL);

  assert_blocking_is_cancelled (&gated);
  assert_works (&gated);
  assert_values (run_wait (first), VALUES (-1, -2));
}

static void
test_blocking_in_an_operator (void)
{
  Gated gated = gated_new ();

  assert_blocking_is_cancelled (&gated);
  g_assert_cmpint (gate_count_inside (gated.gate), ==, 0);
  assert_works (&gated);
}

static void
never_called (void)
{
  g_assert_not_reached ();
}

static void
test_in_the_last_tile (void)
{
  Gated gated = gated_new ();
  Run *run = run_start (gated.plan, gated.values, gated.cancellable);
  gulong id = g_signal_connect (gated.plan, "progress", never_called, NULL);

  gate_wait_for_entries (gated.gate, 1);
  g_cancellable_cancel (gated.cancellable);
  gate_open (gated.gate);
  assert_cancelled (run);
  g_assert_cmpint (gate_count_inside (gated.gate), ==, 0);

  while (g_main_context_iteration (NULL, FALSE))
    ;
  g_signal_handler_disconnect (gated.plan, id);
  assert_works (&gated);
}

/* The run waits for a handler on a context that nobody iterates. */
static void
test_while_waiting_for_the_context (void)
{
  Gated gated = gated_new ();
  g_autoptr (GMainContext) context = g_main_context_new ();
  Run *run, *next;

  gate_open (gated.gate);
  g_assert_true (ggo_compute_plan_prepare (gated.plan, NULL, NULL));
  ggo_compute_plan_observe (gated.plan, "*");
  g_signal_connect (gated.plan, "node-computed", never_called, NULL);

  g_main_context_push_thread_default (context);
  run = run_start (gated.plan, gated.values, gated.cancellable);
  while (!g_main_context_pending (context))
    g_usleep (100);
  g_main_context_pop_thread_default (context);

  ggo_compute_plan_unobserve (gated.plan, "*");
  next = run_start (gated.plan, gated.values, NULL);
  g_cancellable_cancel (gated.cancellable);
  assert_values (run_wait (next), VALUES (-1, -2));

  g_main_context_push_thread_default (context);
  assert_cancelled (run);
  g_main_context_pop_thread_default (context);
}

static void
compute_on_cancel (GCancellable *cancellable, const Gated *gated)
{
  assert_works (gated);
}

static void
test_blocking_call_in_a_cancelled_handler (void)
{
  Gated gated = gated_new ();
  Run *run;

  g_signal_connect (gated.cancellable, "cancelled", G_CALLBACK (compute_on_cancel), &gated);
  run = run_start (gated.plan, gated.values, gated.cancellable);
  gate_wait_for_entries (gated.gate, 1);
  g_cancellable_cancel (gated.cancellable);
  assert_cancelled (run);
}

/* Stop, then Send: a cancelled run needs its context no more, so there is no reason to refuse. */
static void
test_blocking_call_after_a_cancel (void)
{
  for (int i = 0; i < 40; i++)
    {
      Gated gated = gated_new ();
      Run *run;

      gate_open (gated.gate);
      ggo_compute_plan_observe (gated.plan, "*");
      g_assert_true (ggo_compute_plan_prepare (gated.plan, NULL, NULL));
      if (i % 2 == 0)
        g_signal_connect (gated.cancellable, "cancelled", G_CALLBACK (compute_on_cancel), &gated);

      run = run_start (gated.plan, gated.values, gated.cancellable);
      while (!g_main_context_pending (NULL))
        g_usleep (100);
      g_cancellable_cancel (gated.cancellable);
      assert_works (&gated);
      assert_cancelled (run);
    }
}

static void
cancel_then_compute (const Gated *gated)
{
  g_cancellable_cancel (gated->cancellable);
  assert_compute_fails (gated->plan, gated->values, PENDING);
}

static void
test_cancelled_run_still_waits_for_its_handler (void)
{
  Gated gated = gated_new ();

  ggo_compute_plan_observe (gated.plan, "*");
  g_signal_connect_swapped (gated.plan, "node-computed", G_CALLBACK (cancel_then_compute), &gated);
  assert_cancelled (run_start (gated.plan, gated.values, gated.cancellable));
}

static void
test_release_in_mid_run (void)
{
  Gated gated = gated_new ();
  Run *running = run_start (gated.plan, gated.values, NULL);
  Run *queued = run_start (gated.plan, gated.values, NULL);

  gate_wait_for_entries (gated.gate, 1);
  ggo_compute_plan_release (gated.plan);
  ggo_tensor_release (g_hash_table_lookup (gated.values, "x"));
  assert_compute_fails (gated.plan, NULL, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, "released");

  gate_open (gated.gate);
  assert_values (run_wait (running), VALUES (-1, -2));
  assert_values (run_wait (queued), VALUES (-1, -2));
}

static void
note_thread (gpointer place, GObject *object)
{
  *(GThread **) place = g_thread_self ();
}

static void
test_drop_in_mid_run (void)
{
  TestGate *gate = gate_new ();
  GgoComputePlan *plan = plan_new (TENSORS (gate_apply (gate, vector (VALUES (3)))));
  Run *run = run_start (plan, NULL, NULL);
  GThread *finalizer = NULL;

  g_object_weak_ref (G_OBJECT (plan), note_thread, &finalizer);
  gate_wait_for_entries (gate, 1);
  g_object_unref (plan);
  gate_open (gate);
  assert_values (run_wait (run), VALUES (3));
  g_assert_true (finalizer == g_thread_self ());
}

typedef struct
{
  int n_polls_left;
  GCancellable *cancellable; /* to use in place of the return value */
} Countdown;

/* True for one poll only, which must be enough. */
static gboolean
count_down (gpointer data)
{
  Countdown *countdown = data;

  if (g_atomic_int_add (&countdown->n_polls_left, -1) != 0)
    return FALSE;

  g_cancellable_cancel (countdown->cancellable);
  return countdown->cancellable == NULL;
}

/* Has folding, packing, two branches, steps of several tiles, and a write to state. */
static GgoTensor *
build_network (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (96, 128));
  GgoTensor *left = T (gelu, T (matmul, x, T (tanh, noise (SHAPE (128, 128)))));
  GgoTensor *right = T (softmax, T (matmul, x, noise (SHAPE (128, 128))), -1);
  GgoTensor *cache = T (new_state, F32, SHAPE (96, 128));

  return T (sum, T (write, cache, T (add, left, right), index_of (0), 0), LIST (int, 0), FALSE);
}

/* Returns whether the run got as far as that poll. */
static gboolean
cancel_at_poll (GgoComputePlan *plan, GHashTable *values, int poll, GgoTensor *expected)
{
  gboolean async = poll % 2;
  Countdown countdown = { poll, async ? keep (g_cancellable_new ()) : NULL };
  g_autoptr (GPtrArray) results = NULL;
  GError *error = NULL;

  ggo_compute_plan_set_abort_func (plan, count_down, &countdown, NULL);
  if (async)
    {
      Run *run = run_start (plan, values, countdown.cancellable);

      run_wait (run);
      results = g_steal_pointer (&run->results);
      error = g_steal_pointer (&run->error);
    }
  else
    results = ggo_compute_plan_compute (plan, values, NULL, &error);
  ggo_compute_plan_set_abort_func (plan, NULL, NULL, NULL);

  if (countdown.n_polls_left < 0)
    assert_failure (&error, CANCELLED);
  else
    assert_same_bits (results->pdata[0], expected);

  assert_same_bits (compute (plan, values), expected);
  return countdown.n_polls_left < 0;
}

static void
test_every_poll_point (void)
{
  GgoTensor *y = build_network ();
  GHashTable *values = inputs ("x", noise (SHAPE (96, 128)), NULL);
  g_autoptr (GgoComputePlan) reference = plan_new (&y, 1);
  GgoTensor *expected = compute (reference, values);

  /* With it gone, each new plan has to pack the weights again. */
  ggo_compute_plan_release (reference);

  for (int n_threads = 1; n_threads <= 3; n_threads++)
    {
      g_autoptr (GgoComputePlan) plan = NULL;
      int n_cold = 0, n_warm = 0;

      do
        {
          g_clear_object (&plan);
          plan = plan_new (&y, 1);
          ggo_compute_plan_set_n_threads (plan, n_threads);
        }
      while (cancel_at_poll (plan, values, n_cold++, expected));

      while (cancel_at_poll (plan, values, n_warm++, expected))
        ;

      g_test_message ("%d threads: %d poll points with preparing, %d without", n_threads, n_cold,
                      n_warm);
      g_assert_cmpint (n_warm, >, 4);
      g_assert_cmpint (n_cold, >, 8);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/cancel/before-the-start", test_before_the_start);
  g_test_add_func ("/cancel/while-queued", test_while_queued);
  g_test_add_func ("/cancel/blocking-while-queued", test_blocking_while_queued);
  g_test_add_func ("/cancel/blocking-in-an-operator", test_blocking_in_an_operator);
  g_test_add_func ("/cancel/in-the-last-tile", test_in_the_last_tile);
  g_test_add_func ("/cancel/while-waiting-for-the-context", test_while_waiting_for_the_context);
  g_test_add_func ("/cancel/blocking-call-in-a-cancelled-handler",
                   test_blocking_call_in_a_cancelled_handler);
  g_test_add_func ("/cancel/blocking-call-after-a-cancel", test_blocking_call_after_a_cancel);
  g_test_add_func ("/cancel/cancelled-run-still-waits-for-its-handler",
                   test_cancelled_run_still_waits_for_its_handler);
  g_test_add_func ("/cancel/release-in-mid-run", test_release_in_mid_run);
  g_test_add_func ("/cancel/drop-in-mid-run", test_drop_in_mid_run);
  g_test_add_func ("/cancel/every-poll-point", test_every_poll_point);

  return g_test_run ();
}
