#include "support.h"

typedef struct
{
  GgoComputePlan *plan;
  GHashTable *values;
  GPtrArray *seen;
} Watched;

static void
remember (GgoComputePlan *plan, GgoTensor *tensor, GPtrArray *seen)
{
  g_ptr_array_add (seen, keep (g_object_ref (tensor)));
}

/* A chain that would be fused, with a node without a name in it. */
static Watched
watched_new (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (2));
  GgoTensor *a = ggo_tensor_named (T (negative, x), "layer.0");
  GgoTensor *b = ggo_tensor_named (T (add_scalar, T (relu, a), 1), "layer.1");
  Watched watched = {
    .plan = PLAN (ggo_tensor_named (T (multiply, b, a), "out")),
    .values = inputs ("x", vector (VALUES (1, -2)), NULL),
    .seen = g_ptr_array_new (),
  };

  g_test_queue_destroy ((GDestroyNotify) g_ptr_array_unref, watched.seen);
  g_signal_connect (watched.plan, "node-computed", G_CALLBACK (remember), watched.seen);
  return watched;
}

static void
assert_seen (const Watched *watched, const char *expected)
{
  g_autoptr (GString) labels = g_string_new (NULL);

  for (guint i = 0; i < watched->seen->len; i++)
    {
      g_autofree char *label = ggo_compute_graph_get_label (
          ggo_compute_plan_get_graph (watched->plan), watched->seen->pdata[i]);

      g_string_append_printf (labels, "%s%s", i > 0 ? " " : "", label);
    }
  g_assert_cmpstr (labels->str, ==, expected);
}

static void
assert_run_shows (const Watched *watched, const char *expected)
{
  g_ptr_array_set_size (watched->seen, 0);
  assert_values (compute (watched->plan, watched->values), VALUES (-1, 6));
  assert_seen (watched, expected);
}

static void
test_patterns (void)
{
  Watched watched = watched_new ();

  assert_run_shows (&watched, "");
  ggo_compute_plan_observe (watched.plan, "out");
  ggo_compute_plan_observe (watched.plan, "layer.?");
  ggo_compute_plan_observe (watched.plan, "r*");
  assert_run_shows (&watched, "layer.0 layer.1 out");
  ggo_compute_plan_unobserve (watched.plan, "layer.?");
  assert_run_shows (&watched, "out");
  ggo_compute_plan_observe (watched.plan, "*");
  assert_run_shows (&watched, "layer.0 relu#2 layer.1 out");
  ggo_compute_plan_observe (watched.plan, "x");
  assert_run_shows (&watched, "x layer.0 relu#2 layer.1 out");
}

static void
test_values_last (void)
{
  Watched watched = watched_new ();
  g_autoptr (GPtrArray) operands = NULL;

  ggo_compute_plan_observe (watched.plan, "*");
  run_wait (run_start (watched.plan, watched.values, NULL));
  compute (watched.plan, inputs ("x", vector (VALUES (8, 9)), NULL));
  ggo_compute_plan_release (watched.plan);

  assert_values (watched.seen->pdata[0], VALUES (-1, 2));
  assert_values (watched.seen->pdata[1], VALUES (0, 2));
  assert_values (watched.seen->pdata[2], VALUES (1, 3));

  operands = ggo_tensor_get_operands (watched.seen->pdata[1]);
  g_assert_null (ggo_tensor_get_name (watched.seen->pdata[1]));
  g_assert_cmpstr (ggo_tensor_get_operation (watched.seen->pdata[1]), ==, "relu");
  g_assert_cmpuint (operands->len, ==, 1);
  g_assert_cmpstr (ggo_tensor_get_name (operands->pdata[0]), ==, "layer.0");
}

static void
test_stop (void)
{
  Watched watched = watched_new ();
  gulong id =
      g_signal_connect (watched.plan, "node-computed", G_CALLBACK (ggo_compute_plan_stop), NULL);
  Run *run;

  ggo_compute_plan_observe (watched.plan, "layer.*");
  assert_compute_fails (watched.plan, watched.values, GGO_ERROR, GGO_ERROR_STOPPED, "stopped");
  run = run_start (watched.plan, watched.values, NULL);
  g_assert_null (run_wait (run));
  assert_failure (&run->error, GGO_ERROR, GGO_ERROR_STOPPED, "stopped");
  assert_seen (&watched, "layer.0 layer.0");

  g_signal_handler_disconnect (watched.plan, id);
  ggo_compute_plan_stop (watched.plan);
  assert_run_shows (&watched, "layer.0 layer.1");
}

static void
test_stop_from_outside (void)
{
  TestGate *gate = gate_new ();
  GgoComputePlan *plan = PLAN (gate_apply (gate, vector (VALUES (1))));
  Run *running = run_start (plan, NULL, NULL);
  Run *queued = run_start (plan, NULL, NULL);

  gate_wait_for_entries (gate, 1);
  ggo_compute_plan_stop (plan);
  g_assert_null (run_wait (running));
  assert_failure (&running->error, GGO_ERROR, GGO_ERROR_STOPPED, "stopped");

  gate_open (gate);
  assert_values (run_wait (queued), VALUES (1));
}

/* The run cannot begin before the gate opens, since it shares state with the one in there. */
static void
test_stop_before_the_start (void)
{
  TestGate *gate = gate_new ();
  GgoTensor *state = T (new_state, F32, SHAPE (1));
  GgoComputePlan *plan = PLAN (T (add_scalar, state, 1));
  Run *ahead = run_start (PLAN (gate_apply (gate, state)), NULL, NULL);
  Run *first = run_start (plan, NULL, NULL);
  Run *second = run_start (plan, NULL, NULL);

  ggo_compute_plan_stop (plan);
  gate_open (gate);

  assert_values (run_wait (ahead), VALUES (0));
  g_assert_null (run_wait (first));
  assert_failure (&first->error, GGO_ERROR, GGO_ERROR_STOPPED, "stopped");
  assert_values (run_wait (second), VALUES (1));
}

static void
test_stop_wakes_a_run_that_waits_for_its_context (void)
{
  Watched watched = watched_new ();
  Run *run;

  ggo_compute_plan_observe (watched.plan, "layer.*");
  assert_run_shows (&watched, "layer.0 layer.1");
  run = run_start (watched.plan, watched.values, NULL);
  while (!g_main_context_pending (NULL))
    g_usleep (100);

  /* The context does not turn, and yet the next call is served. */
  ggo_compute_plan_stop (watched.plan);
  assert_run_shows (&watched, "layer.0 layer.1");

  g_assert_null (run_wait (run));
  assert_failure (&run->error, GGO_ERROR, GGO_ERROR_STOPPED, "stopped");
  assert_seen (&watched, "layer.0 layer.1");
}

/* The progress of prepare_async() is delivered when the run behind it has long begun. */
static void
test_late_stop_spares_the_next_run (void)
{
  TestGate *gate = gate_new ();
  GgoComputePlan *plan = PLAN (gate_apply (gate, vector (VALUES (1))));
  gulong id = g_signal_connect (plan, "progress", G_CALLBACK (ggo_compute_plan_stop), NULL);
  Run *run;

  ggo_compute_plan_prepare_async (plan, NULL, NULL, NULL);
  run = run_start (plan, NULL, NULL);
  gate_wait_for_entries (gate, 1);
  while (g_main_context_iteration (NULL, FALSE))
    ;

  g_signal_handler_disconnect (plan, id);
  gate_open (gate);
  assert_values (run_wait (run), VALUES (1));
}

static void
test_cancel_in_a_handler (void)
{
  Watched watched = watched_new ();
  GCancellable *cancellable = keep (g_cancellable_new ());
  Run *run;

  ggo_compute_plan_observe (watched.plan, "*");
  g_signal_connect_swapped (watched.plan, "node-computed", G_CALLBACK (g_cancellable_cancel),
                            cancellable);
  run = run_start (watched.plan, watched.values, cancellable);
  g_assert_null (run_wait (run));
  assert_failure (&run->error, CANCELLED);
  assert_seen (&watched, "layer.0");
}

static void
test_release_in_a_handler (void)
{
  Watched watched = watched_new ();

  ggo_compute_plan_observe (watched.plan, "*");
  g_signal_connect (watched.plan, "node-computed", G_CALLBACK (ggo_compute_plan_release), NULL);
  assert_values (compute (watched.plan, watched.values), VALUES (-1, 6));
  g_assert_cmpuint (watched.seen->len, ==, 4);
}

static gboolean
note_range (gpointer data)
{
  guint64 *range = data;

  range[0] = MIN (range[0], ggo_get_allocated_bytes ());
  range[1] = MAX (range[1], ggo_get_allocated_bytes ());
  return FALSE;
}

/* Packing the weight again would dip to zero or rise to twice its size. */
static void
test_weights_stay_packed (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (16, 512));
  GgoComputePlan *plan = PLAN (T (matmul, x, noise (SHAPE (512, 512))));
  guint64 prepared, range[2] = { G_MAXUINT64, 0 };

  ggo_compute_plan_set_n_threads (plan, 1);
  g_assert_true (ggo_compute_plan_prepare (plan, NULL, NULL));
  prepared = ggo_get_allocated_bytes ();

  ggo_compute_plan_observe (plan, "*");
  ggo_compute_plan_set_abort_func (plan, note_range, range, NULL);
  g_assert_true (ggo_compute_plan_prepare (plan, NULL, NULL));
  g_assert_cmpuint (range[0], >=, prepared);
  g_assert_cmpuint (range[1], >=, prepared);
  g_assert_cmpuint (range[1], <, prepared + sizeof (float) * 512 * 256);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/observe/patterns", test_patterns);
  g_test_add_func ("/observe/values-last", test_values_last);
  g_test_add_func ("/observe/stop", test_stop);
  g_test_add_func ("/observe/stop-from-outside", test_stop_from_outside);
  g_test_add_func ("/observe/stop-before-the-start", test_stop_before_the_start);
  g_test_add_func ("/observe/stop-wakes-a-run-that-waits-for-its-context",
                   test_stop_wakes_a_run_that_waits_for_its_context);
  g_test_add_func ("/observe/late-stop-spares-the-next-run", test_late_stop_spares_the_next_run);
  g_test_add_func ("/observe/cancel-in-a-handler", test_cancel_in_a_handler);
  g_test_add_func ("/observe/release-in-a-handler", test_release_in_a_handler);
  g_test_add_func ("/observe/weights-stay-packed", test_weights_stay_packed);

  return g_test_run ();
}
