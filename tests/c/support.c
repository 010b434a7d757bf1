#include "support.h"

#include <string.h>

#define POLL_US 200

GError *unexpected;

gpointer
keep (gpointer object)
{
  g_assert_no_error (unexpected);
  g_assert_nonnull (object);
  g_test_queue_unref (object);
  return object;
}

GgoTensor *
vector (const double *values, gsize n_values)
{
  return T (new_from_doubles, F32, SHAPE (n_values), values, n_values);
}

GgoTensor *
index_of (int value)
{
  return T (new_scalar, I32, value);
}

GgoTensor *
noise (const gint64 *shape, gsize rank)
{
  static guint32 seed;
  g_autoptr (GRand) rand = g_rand_new_with_seed (++seed);
  g_autofree double *values = NULL;
  gsize n_values = 1;

  for (gsize i = 0; i < rank; i++)
    n_values *= shape[i];

  values = g_new (double, n_values);
  for (gsize i = 0; i < n_values; i++)
    values[i] = g_rand_double_range (rand, -1, 1);
  return T (new_from_doubles, F32, shape, rank, values, n_values);
}

GgoComputePlan *
plan_new (GgoTensor **outputs, gsize n_outputs)
{
  g_autoptr (GgoComputeGraph) graph = ggo_compute_graph_new (outputs, n_outputs, &unexpected);

  g_assert_no_error (unexpected);
  return ggo_compute_plan_new (graph);
}

GHashTable *
inputs (const char *name, ...)
{
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);
  va_list args;

  va_start (args, name);
  for (; name != NULL; name = va_arg (args, const char *))
    g_hash_table_insert (table, (char *) name, va_arg (args, GgoTensor *));
  va_end (args);

  g_test_queue_destroy ((GDestroyNotify) g_hash_table_unref, table);
  return table;
}

GgoTensor *
compute (GgoComputePlan *plan, GHashTable *values)
{
  g_autoptr (GPtrArray) results = ggo_compute_plan_compute (plan, values, NULL, &unexpected);

  g_assert_no_error (unexpected);
  return keep (g_object_ref (results->pdata[0]));
}

void
assert_values (GgoTensor *tensor, const double *expected, gsize n_expected)
{
  gsize n_values;
  g_autofree double *values = ggo_tensor_to_doubles (tensor, &n_values, &unexpected);

  g_assert_no_error (unexpected);
  g_assert_cmpuint (n_values, ==, n_expected);
  for (gsize i = 0; i < n_values; i++)
    g_assert_cmpfloat (values[i], ==, expected[i]);
}

void
assert_same_bits (GgoTensor *a, GgoTensor *b)
{
  g_autoptr (GBytes) first = ggo_tensor_peek_bytes (a, NULL, &unexpected);
  g_autoptr (GBytes) second = ggo_tensor_peek_bytes (b, NULL, &unexpected);

  g_assert_no_error (unexpected);
  g_assert_true (g_bytes_equal (first, second));
}

void
assert_failure (GError **error, GQuark domain, int code, const char *words)
{
  g_assert_error (*error, domain, code);
  if (strstr ((*error)->message, words) == NULL)
    g_error ("“%s” lacks “%s”", (*error)->message, words);
  g_clear_error (error);
}

void
assert_compute_fails (GgoComputePlan *plan,
                      GHashTable *values,
                      GQuark domain,
                      int code,
                      const char *words)
{
  GError *error = NULL;

  g_assert_null (ggo_compute_plan_compute (plan, values, NULL, &error));
  assert_failure (&error, domain, code, words);
}

static void
run_free (gpointer data)
{
  g_autofree Run *run = data;

  g_assert_cmpint (run->n_completions, ==, 1);
  g_clear_pointer (&run->results, g_ptr_array_unref);
  g_clear_error (&run->error);
}

static void
on_computed (GObject *plan, GAsyncResult *result, gpointer data)
{
  static int n_completions;
  Run *run = data;

  run->n_completions++;
  run->order = g_atomic_int_add (&n_completions, 1);
  run->thread = g_thread_self ();
  run->results = ggo_compute_plan_compute_finish (GGO_COMPUTE_PLAN (plan), result, &run->error);
  g_assert_true ((run->results == NULL) != (run->error == NULL));
}

Run *
run_start (GgoComputePlan *plan, GHashTable *values, GCancellable *cancellable)
{
  Run *run = g_new0 (Run, 1);

  g_test_queue_destroy (run_free, run);
  ggo_compute_plan_compute_async (plan, values, cancellable, on_computed, run);
  g_assert_cmpint (run->n_completions, ==, 0);
  return run;
}

GgoTensor *
run_wait (Run *run)
{
  while (run->n_completions == 0)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
  return run->results != NULL ? run->results->pdata[0] : NULL;
}

struct _TestGate
{
  GgoOperator parent_instance;

  int open;
  int n_entries;
  int n_inside;
};

G_DEFINE_FINAL_TYPE (TestGate, test_gate, GGO_TYPE_OPERATOR)

static gboolean
test_gate_compute_tile (GgoOperator *op, const GgoTile *tile, GError **error)
{
  TestGate *self = TEST_GATE (op);

  g_atomic_int_inc (&self->n_inside);
  g_atomic_int_inc (&self->n_entries);
  while (!g_atomic_int_get (&self->open) && !ggo_tile_should_stop (tile))
    g_usleep (POLL_US);

  memcpy (tile->output.data, tile->inputs[0].data, tile->output.n_elements * sizeof (float));
  g_atomic_int_add (&self->n_inside, -1);
  return TRUE;
}

static void
test_gate_class_init (TestGateClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->compute_tile = test_gate_compute_tile;
}

static void
test_gate_init (TestGate *self)
{
}

TestGate *
gate_new (void)
{
  return keep (g_object_new (TEST_TYPE_GATE, NULL));
}

GgoTensor *
gate_apply (TestGate *gate, GgoTensor *x)
{
  return keep (ggo_operator_apply (GGO_OPERATOR (gate), &x, 1, &unexpected));
}

int
gate_count_entries (TestGate *gate)
{
  return g_atomic_int_get (&gate->n_entries);
}

int
gate_count_inside (TestGate *gate)
{
  return g_atomic_int_get (&gate->n_inside);
}

void
gate_wait_for_entries (TestGate *gate, int n_entries)
{
  while (gate_count_entries (gate) < n_entries)
    g_usleep (POLL_US);
}

void
gate_open (TestGate *gate)
{
  g_atomic_int_set (&gate->open, TRUE);
}
