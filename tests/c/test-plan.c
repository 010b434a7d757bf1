#include "support.h"

#include <string.h>

static GgoComputePlan *
negating_plan (void)
{
  return PLAN (T (negative, T (new_input, "x", F32, SHAPE (2))));
}

static void
test_graph (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (2));
  GgoTensor *hidden = T (relu, x);
  GgoTensor *y = ggo_tensor_named (T (add, hidden, x), "y");
  GgoComputeGraph *graph = keep (ggo_compute_graph_new (TENSORS (y, hidden), &unexpected));
  g_autoptr (GPtrArray) nodes = ggo_compute_graph_get_nodes (graph);
  g_autoptr (GPtrArray) outputs = ggo_compute_graph_get_outputs (graph);
  g_autoptr (GPtrArray) leaves = ggo_compute_graph_get_inputs (graph);
  g_autofree char *label = ggo_compute_graph_get_label (graph, hidden);
  GError *error = NULL;

  g_assert_cmpuint (nodes->len, ==, 3);
  g_assert_cmpstr (ggo_tensor_get_operation (nodes->pdata[1]), ==, "relu");
  g_assert_cmpstr (ggo_tensor_get_name (outputs->pdata[0]), ==, "y");
  g_assert_cmpstr (ggo_tensor_get_name (leaves->pdata[0]), ==, "x");
  g_assert_cmpstr (label, ==, "relu#1");
  g_assert_null (ggo_compute_graph_get_label (graph, T (exp, x)));

  g_assert_null (ggo_compute_graph_new (NULL, 0, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "output");
  g_assert_null (ggo_compute_graph_new (TENSORS (x, T (new_input, "x", F32, NULL, 0)), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INPUT, "“x”");
}

static void
test_bad_inputs (void)
{
  GgoComputePlan *plan = negating_plan ();
  GgoTensor *good = vector (VALUES (1, 2));
  Run *run;

  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_INPUT, "“x” (F32 [2]) is missing");
  assert_compute_fails (plan, inputs ("y", good, NULL), GGO_ERROR, GGO_ERROR_INPUT,
                        "no input “y”; it has “x”");
  assert_compute_fails (plan, inputs ("x", vector (VALUES (1)), NULL), GGO_ERROR, GGO_ERROR_SHAPE,
                        "“x”: Expected F32 [2], got F32 [1]");
  assert_compute_fails (plan, inputs ("x", T (cast, good, I32), NULL), GGO_ERROR, GGO_ERROR_TYPE,
                        "got I32 [2]");
  assert_compute_fails (plan, inputs ("x", NULL, NULL), GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                        "NULL");
  assert_compute_fails (plan, inputs ("x", T (new_input, "z", F32, SHAPE (2)), NULL), GGO_ERROR,
                        GGO_ERROR_INPUT, "needs input “z”");

  run = run_start (plan, inputs ("y", good, NULL), NULL);
  g_assert_null (run_wait (run));
  assert_failure (&run->error, GGO_ERROR, GGO_ERROR_INPUT, "“y”");

  assert_values (compute (plan, inputs ("x", good, NULL)), VALUES (-1, -2));
}

static void
test_bad_settings (void)
{
  GgoComputePlan *plan = PLAN (vector (VALUES (1)));

  assert_compute_fails (keep (g_object_new (GGO_TYPE_COMPUTE_PLAN, NULL)), NULL, GGO_ERROR,
                        GGO_ERROR_INVALID_OBJECT, "no graph");

  ggo_compute_plan_set_n_threads (plan, -1);
  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "n-threads");
  ggo_compute_plan_set_n_threads (plan, 257);
  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_LIMIT, "256");
  ggo_compute_plan_set_n_threads (plan, 0);

  ggo_compute_plan_set_backends (plan, (const char *[]){ "abacus", NULL });
  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_BACKEND, "cpu");
  ggo_compute_plan_set_backends (plan, NULL);
  assert_values (compute (plan, NULL), VALUES (1));
}

static void
test_failures_while_running (void)
{
  GgoTensor *at = T (new_input, "at", I32, NULL, 0);
  GgoComputePlan *plan = PLAN (T (take, vector (VALUES (5, 6)), at, 0));
  GgoTensor *huge = T (broadcast_to, at, SHAPE (1 << 24, 1 << 23));

  assert_compute_fails (plan, inputs ("at", index_of (2), NULL), GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                        "take");
  assert_values (compute (plan, inputs ("at", index_of (1), NULL)), VALUES (6));
  assert_compute_fails (PLAN (huge), inputs ("at", index_of (1), NULL), GGO_ERROR,
                        GGO_ERROR_NO_MEMORY, "are available");
}

static void
test_kinds_of_input (void)
{
  static const float data[] = { 3, 4 };
  GgoComputePlan *plan = negating_plan ();
  char *storage = g_malloc (1 + sizeof data);
  g_autoptr (GBytes) unaligned = g_bytes_new_with_free_func (
      memcpy (storage + 1, data, sizeof data), sizeof data, g_free, storage);
  GgoTensor *result =
      compute (plan, inputs ("x", T (new_borrowing_bytes, F32, SHAPE (2), unaligned), NULL));
  GgoTensor *state = T (new_state, F32, SHAPE (2));
  GgoTensor *x = T (new_input, "x", F32, SHAPE (2));
  GgoComputePlan *counter = PLAN (T (write, state, T (add_scalar, x, 1), index_of (0), 0));

  assert_values (result, VALUES (-3, -4));
  assert_values (compute (plan, inputs ("x", result, NULL)), VALUES (3, 4));
  assert_values (compute (plan, inputs ("x", T (add, result, result), NULL)), VALUES (6, 8));

  /* State as an input of the very plan that writes it. */
  compute (counter, inputs ("x", state, NULL));
  assert_values (compute (counter, inputs ("x", state, NULL)), VALUES (2, 2));
}

static void
test_results_are_kept (void)
{
  GgoComputePlan *plan = negating_plan ();
  g_autoptr (GBytes) bytes = NULL;
  GgoTensor *results[4];

  for (int i = 0; i < 4; i++)
    results[i] = compute (plan, inputs ("x", vector (VALUES (i, 1)), NULL));
  for (int i = 0; i < 4; i++)
    assert_values (results[i], VALUES (-i, -1));

  bytes = ggo_tensor_get_bytes (results[3], NULL);
  ggo_tensor_release (results[3]);
  for (int i = 0; i < 3; i++)
    ggo_tensor_release (compute (plan, inputs ("x", vector (VALUES (9, 9)), NULL)));
  g_assert_cmpfloat (*(const float *) g_bytes_get_data (bytes, NULL), ==, -3);
}

/* The plan reuses a result's memory, which must not bring back what was packed from it. */
static void
test_result_as_weight (void)
{
  GgoComputePlan *plan = PLAN (T (negative, T (new_input, "w", F32, SHAPE (64, 64))));
  GgoTensor *x = noise (SHAPE (16, 64));

  for (int i = 0; i < 3; i++)
    {
      GgoTensor *w = noise (SHAPE (64, 64));
      GgoTensor *result = compute (plan, inputs ("w", w, NULL));
      GgoTensor *product = T (matmul, x, result);

      assert_same_bits (product, T (matmul, x, T (evaluate, T (negative, w), NULL)));
      ggo_tensor_release (product);
      ggo_tensor_release (result);
    }
}

static void
test_select (void)
{
  GgoTensor *state = T (new_state, F32, SHAPE (1));
  TestGate *gate = gate_new ();
  GgoTensor *a = T (negative, T (new_input, "a", F32, SHAPE (1)));
  GgoTensor *b =
      T (write, state, gate_apply (gate, T (new_input, "b", F32, SHAPE (1))), index_of (0), 0);
  GgoComputePlan *plan = PLAN (T (select, T (new_input, "which", I32, NULL, 0), TENSORS (a, b)));
  GgoTensor *value = vector (VALUES (7));

  gate_open (gate);
  assert_values (compute (plan, inputs ("which", index_of (0), "a", value, "b", value, NULL)),
                 VALUES (-7));
  g_assert_cmpint (gate_count_entries (gate), ==, 0);
  assert_values (state, VALUES (0));

  assert_values (compute (plan, inputs ("which", index_of (1), "b", value, NULL)), VALUES (7));
  g_assert_cmpint (gate_count_entries (gate), ==, 1);
  assert_values (state, VALUES (7));

  assert_compute_fails (plan, inputs ("which", index_of (0), "b", value, NULL), GGO_ERROR,
                        GGO_ERROR_INPUT, "“a”");
  assert_compute_fails (plan, inputs ("which", index_of (2), NULL), GGO_ERROR,
                        GGO_ERROR_OUT_OF_RANGE, "2");
}

static void
count_call (int *count)
{
  (*count)++;
}

static void
test_prepare_and_release (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (64, 64));
  guint64 before = ggo_get_allocated_bytes ();
  GgoComputePlan *plan = PLAN (T (softmax, T (softmax, x, 0), 1));
  int n_notified = 0;

  g_signal_connect_swapped (plan, "notify::arena-size", G_CALLBACK (count_call), &n_notified);
  g_assert_cmpuint (ggo_compute_plan_get_arena_size (plan), ==, 0);
  g_assert_true (ggo_compute_plan_prepare (plan, NULL, NULL));
  g_assert_true (ggo_compute_plan_prepare (plan, NULL, NULL));
  g_assert_cmpuint (ggo_compute_plan_get_arena_size (plan), >=, sizeof (float) * 64 * 64);
  g_assert_cmpint (n_notified, ==, 1);

  ggo_compute_plan_release (plan);
  ggo_compute_plan_release (plan);
  g_assert_cmpuint (ggo_get_allocated_bytes (), ==, before);
  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, "released");
}

static int n_reports;

/* Until two reports have come, each poll outlasts the interval between them. */
static gboolean
dawdle (gpointer unused)
{
  if (g_atomic_int_get (&n_reports) < 2)
    g_usleep (60 * G_TIME_SPAN_MILLISECOND);
  return FALSE;
}

static void
on_progress (GgoComputePlan *plan, double fraction, GArray *seen)
{
  g_assert_true (g_main_context_is_owner (NULL));
  g_array_append_val (seen, fraction);
  g_atomic_int_inc (&n_reports);
}

static void
test_progress (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (512, 512));
  g_autoptr (GArray) seen = g_array_new (FALSE, FALSE, sizeof (double));
  GgoComputePlan *plan;

  for (int i = 0; i < 16; i++)
    x = T (softmax, x, 1);
  plan = PLAN (x);
  ggo_compute_plan_set_n_threads (plan, 1);
  g_assert_true (ggo_compute_plan_prepare (plan, NULL, NULL));
  ggo_compute_plan_set_abort_func (plan, dawdle, NULL, NULL);
  g_signal_connect (plan, "progress", G_CALLBACK (on_progress), seen);

  g_assert_nonnull (
      run_wait (run_start (plan, inputs ("x", noise (SHAPE (512, 512)), NULL), NULL)));
  g_assert_cmpuint (seen->len, >=, 3);
  for (guint i = 1; i < seen->len; i++)
    g_assert_cmpfloat (g_array_index (seen, double, i), >, g_array_index (seen, double, i - 1));
  g_assert_cmpfloat (g_array_index (seen, double, seen->len - 1), ==, 1);
}

static GgoComputePlan *
layer_plan (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (16, 64));
  GgoTensor *product = ggo_tensor_named (T (matmul, x, noise (SHAPE (64, 64))), "two\nlines");
  GgoComputePlan *plan = PLAN (T (gelu, T (add, product, noise (SHAPE (64)))));

  ggo_compute_plan_set_backends (plan, (const char *[]){ "cpu", NULL });
  return plan;
}

static GgoPlanStep *
find_matmul (GgoComputePlan *plan)
{
  g_autoptr (GPtrArray) steps = ggo_compute_plan_list_steps (plan, NULL, &unexpected);

  for (guint i = 0; i < steps->len; i++)
    if (g_str_equal (ggo_plan_step_get_operation (steps->pdata[i]), "matmul"))
      return keep (g_object_ref (steps->pdata[i]));
  g_assert_not_reached ();
}

static void
test_explain (void)
{
  GgoComputePlan *plan = layer_plan ();
  g_autofree char *text = ggo_compute_plan_explain (plan, &unexpected);
  GgoPlanStep *step = find_matmul (plan);

  g_test_message ("%s", text);
  g_assert_nonnull (strstr (text, "matmul two\\x0alines, add#4, gelu#5 | cpu: "));
  g_assert_nonnull (strstr (text, "fused matmul + add + gelu | packed "));
  g_assert_cmpstrv (ggo_plan_step_get_node_names (step),
                    ((const char *[]){ "two\nlines", "add#4", "gelu#5", NULL }));
  g_assert_cmpstr (ggo_plan_step_get_backend (step), ==, "cpu");
  g_assert_cmpuint (ggo_plan_step_get_result_size (step), ==, sizeof (float) * 16 * 64);
  g_assert_false (ggo_plan_step_get_ran (step));

  compute (plan, inputs ("x", noise (SHAPE (16, 64)), NULL));
  g_assert_true (ggo_plan_step_get_ran (find_matmul (plan)));
  g_assert_cmpint (ggo_compute_plan_count_computed_nodes (plan, "cpu", NULL, NULL), ==, 3);
  g_assert_cmpint (ggo_compute_plan_count_computed_nodes (plan, "blas", NULL, NULL), ==, 0);

  ggo_compute_plan_set_fusion (plan, FALSE);
  g_assert_cmpstrv (ggo_plan_step_get_node_operations (find_matmul (plan)),
                    ((const char *[]){ "matmul", NULL }));
}

static void
test_debug_variable (void)
{
  if (g_test_subprocess ())
    {
      g_assert_true (ggo_compute_plan_prepare (layer_plan (), NULL, NULL));
      return;
    }

  g_setenv ("GGML_GOBJECT_DEBUG", "plan", TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_unsetenv ("GGML_GOBJECT_DEBUG");
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("*fused matmul + add + gelu*arena: *");
}

static void
test_backend_list (void)
{
  g_autoptr (GPtrArray) backends = ggo_backend_list ();

  g_assert_cmpstr (ggo_backend_get_name (backends->pdata[0]), ==, "cpu");
  for (guint i = 0; i < backends->len; i++)
    {
      g_assert_cmpstr (ggo_backend_get_version (backends->pdata[i]), >, "");
      g_assert_cmpstr (ggo_backend_get_features (backends->pdata[i]), >, "");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/plan/graph", test_graph);
  g_test_add_func ("/plan/bad-inputs", test_bad_inputs);
  g_test_add_func ("/plan/bad-settings", test_bad_settings);
  g_test_add_func ("/plan/failures-while-running", test_failures_while_running);
  g_test_add_func ("/plan/kinds-of-input", test_kinds_of_input);
  g_test_add_func ("/plan/results-are-kept", test_results_are_kept);
  g_test_add_func ("/plan/result-as-weight", test_result_as_weight);
  g_test_add_func ("/plan/select", test_select);
  g_test_add_func ("/plan/prepare-and-release", test_prepare_and_release);
  g_test_add_func ("/plan/progress", test_progress);
  g_test_add_func ("/plan/explain", test_explain);
  g_test_add_func ("/plan/debug-variable", test_debug_variable);
  g_test_add_func ("/plan/backend-list", test_backend_list);

  return g_test_run ();
}
