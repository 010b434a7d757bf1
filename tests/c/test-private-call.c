/* Calls inside calls, as models make them, and what only a private header can show. */

#include "base/memory.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"
#include "ggml-gobject/core/plan/ggo-plan-trace-private.h"
#include "support.h"

typedef struct
{
  GgoComputePlan *plan;
  GCancellable *own; /* for the inner call */
  gconstpointer resource;
  gboolean done;
  GPtrArray *results;
  GError *error;
} Outer;

static gpointer
compute_inside (gpointer data, GCancellable *cancellable, GError **error)
{
  Outer *outer = data;

  return ggo_compute_plan_compute (outer->plan, NULL, outer->own, error);
}

static GgoCallSpec
describe_outer (Outer *outer)
{
  outer->resource = outer;
  return (GgoCallSpec){
    .source_tag = compute_inside,
    .func = compute_inside,
    .data = outer,
    .result_free = (GDestroyNotify) g_ptr_array_unref,
    .resources = &outer->resource,
    .n_resources = 1,
  };
}

static void
on_outer_done (GObject *source, GAsyncResult *result, gpointer data)
{
  Outer *outer = data;

  outer->results = ggo_call_finish (NULL, compute_inside, result, &outer->error);
  outer->done = TRUE;
}

static void
outer_start (Outer *outer, GCancellable *cancellable)
{
  GgoCallSpec spec = describe_outer (outer);

  ggo_call_start (&spec, cancellable, on_outer_done, outer);
}

static void
outer_wait (Outer *outer)
{
  while (!outer->done)
    g_main_context_iteration (NULL, TRUE);
}

static void
count_on_main_context (int *count)
{
  g_assert_true (g_main_context_is_owner (NULL));
  (*count)++;
}

/* The outer call does not know that it will need the context, and the wait behind it begins
 * before that shows. */
static void
test_nested_signals (void)
{
  Outer outer = { .plan = PLAN (T (negative, vector (VALUES (1)))) };
  GgoCallSpec spec = describe_outer (&outer);
  int n_observed = 0, n_progress = 0;
  GError *error = NULL;

  ggo_compute_plan_observe (outer.plan, "*");
  g_signal_connect_swapped (outer.plan, "node-computed", G_CALLBACK (count_on_main_context),
                            &n_observed);
  g_signal_connect_swapped (outer.plan, "progress", G_CALLBACK (count_on_main_context),
                            &n_progress);

  outer_start (&outer, NULL);
  g_assert_null (ggo_call_run (&spec, NULL, &error));
  assert_failure (&error, PENDING);

  outer_wait (&outer);
  assert_values (outer.results->pdata[0], VALUES (-1));
  g_assert_cmpint (n_observed, ==, 1);
  g_assert_cmpint (n_progress, >=, 1);
  g_ptr_array_unref (outer.results);
}

static void
test_nested_cancel (void)
{
  enum
  {
    OUTER_ALONE,
    OUTER_OF_TWO,
    INNER_OF_TWO,
    INNER_ALONE,
    N_CASES
  };

  for (int i = 0; i < N_CASES; i++)
    {
      TestGate *gate = gate_new ();
      GCancellable *cancellable = i != INNER_ALONE ? keep (g_cancellable_new ()) : NULL;
      Outer outer = {
        .plan = PLAN (gate_apply (gate, vector (VALUES (1)))),
        .own = i != OUTER_ALONE ? keep (g_cancellable_new ()) : NULL,
      };

      outer_start (&outer, cancellable);
      gate_wait_for_entries (gate, 1);
      g_cancellable_cancel (i >= INNER_OF_TWO ? outer.own : cancellable);
      outer_wait (&outer);
      assert_failure (&outer.error, CANCELLED);
    }
}

static void
test_trace (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (256, 256));
  GgoComputePlan *plan = PLAN (T (softmax, T (softmax, x, 1), 1));
  GHashTable *values = inputs ("x", noise (SHAPE (256, 256)), NULL);

  for (int profiling = TRUE; profiling >= FALSE; profiling--)
    {
      g_autoptr (GPtrArray) steps = NULL;
      g_autoptr (GArray) events = NULL;
      gint64 last_start = g_get_monotonic_time () * 1000;
      guint64 n_tiles = 0;

      ggo_compute_plan_set_profiling (plan, profiling);
      compute (plan, values);
      events = ggo_compute_plan_dup_trace (plan, &steps, NULL);

      for (guint i = 0; i < steps->len; i++)
        n_tiles += ggo_plan_step_get_n_tiles (steps->pdata[i]);
      g_assert_cmpuint (n_tiles, >=, 2);
      g_assert_cmpuint (events->len, ==, profiling ? n_tiles : 0);

      for (guint i = 0; i < events->len; i++)
        {
          const GgoTraceEvent *event = &g_array_index (events, GgoTraceEvent, i);

          g_assert_cmpuint (event->step, <, steps->len);
          g_assert_cmpint (event->start_ns, >=, last_start);
          g_assert_cmpint (event->end_ns, >=, event->start_ns);
          last_start = event->start_ns;
        }
    }
}

/* Fails each allocation and thread creation of a first, observed, asynchronous run in turn. */
static void
test_each_allocation_fails (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (16, 64));
  GgoTensor *y = T (relu, T (matmul, x, noise (SHAPE (64, 64))));
  GHashTable *values = inputs ("x", T (negative, noise (SHAPE (16, 64))), NULL);
  g_autoptr (GgoComputePlan) reference = plan_new (&y, 1);
  GgoTensor *expected = compute (reference, values);
  int n_failures = 0;

  ggo_compute_plan_release (reference);
  for (int n = 1, left = 0; left == 0; n++)
    {
      g_autoptr (GgoComputePlan) plan = plan_new (&y, 1);
      Run *run;

      ggo_compute_plan_observe (plan, "*");
      gge_fault_arm (n);
      run = run_start (plan, values, NULL);
      run_wait (run);
      left = gge_fault_arm (0);

      if (run->error != NULL)
        {
          assert_failure (&run->error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "");
          n_failures++;
        }
      else
        assert_same_bits (run->results->pdata[0], expected);
      assert_same_bits (compute (plan, values), expected);
    }

  g_assert_cmpint (n_failures, >, 20);
}

/* So many real nodes would take gigabytes, so the graph only claims to have them. */
static void
test_too_many_nodes (void)
{
  GgoComputePlan *plan = PLAN (T (negative, vector (VALUES (1))));
  g_autoptr (GgeGraph) graph = ggo_compute_graph_dup_engine (ggo_compute_plan_get_graph (plan));
  size_t n_nodes = graph->n_nodes;
  GError *error = NULL;

  graph->n_nodes = ((size_t) 1 << 26) + 1;
  g_assert_false (ggo_compute_plan_prepare (plan, NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_LIMIT, "2^26");

  graph->n_nodes = n_nodes;
  assert_values (compute (plan, NULL), VALUES (-1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/call/nested-signals", test_nested_signals);
  g_test_add_func ("/call/nested-cancel", test_nested_cancel);
  g_test_add_func ("/call/trace", test_trace);
  g_test_add_func ("/call/each-allocation-fails", test_each_allocation_fails);
  g_test_add_func ("/call/too-many-nodes", test_too_many_nodes);

  return g_test_run ();
}
