/* An urgent plan takes the pool from one in the background, and gives it back. */

#include "support.h"

/* A thread-safe operator with more tiles than a test lasts, which it counts. */
G_DECLARE_FINAL_TYPE (TestEndless, test_endless, TEST, ENDLESS, GgoOperator)

struct _TestEndless
{
  GgoOperator parent_instance;
  int n_tiles;
};

G_DEFINE_FINAL_TYPE (TestEndless, test_endless, GGO_TYPE_OPERATOR)

static gint64
test_endless_count_tiles (GgoOperator *self, GPtrArray *operands)
{
  return G_MAXINT;
}

static gboolean
test_endless_compute_tile (GgoOperator *self, const GgoTile *tile, GError **error)
{
  g_atomic_int_inc (&TEST_ENDLESS (self)->n_tiles);
  g_usleep (100);
  return TRUE;
}

static void
test_endless_class_init (TestEndlessClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->count_tiles = test_endless_count_tiles;
  GGO_OPERATOR_CLASS (klass)->compute_tile = test_endless_compute_tile;
}

static void
test_endless_init (TestEndless *self)
{
}

static void
wait_for_tiles (TestEndless *endless, int n_more)
{
  int goal = g_atomic_int_get (&endless->n_tiles) + n_more;

  while (g_atomic_int_get (&endless->n_tiles) < goal)
    g_usleep (100);
}

static void
test_overtaking (void)
{
  int n_threads = CLAMP (g_get_num_processors (), 2, 256);
  TestEndless *endless = keep (g_object_new (test_endless_get_type (), NULL));
  GgoTensor *x = vector (VALUES (1));
  GgoComputePlan *background =
      PLAN (keep (ggo_operator_apply (GGO_OPERATOR (endless), TENSORS (x), &unexpected)));
  GCancellable *cancellable = keep (g_cancellable_new ());
  g_autofree GgoTensor **gated = g_new (GgoTensor *, n_threads);
  TestGate *gate = gate_new ();
  Run *long_run, *short_run;
  GgoComputePlan *urgent;
  int n_before;

  for (int i = 0; i < n_threads; i++)
    gated[i] = gate_apply (gate, x);
  urgent = keep (plan_new (gated, n_threads));
  g_object_set (background, "n-threads", n_threads, "priority", G_PRIORITY_LOW, NULL);
  g_object_set (urgent, "n-threads", n_threads, NULL);

  long_run = run_start (background, NULL, cancellable);
  wait_for_tiles (endless, 100);

  /* So many can be in the gate only if the urgent run has all of its threads. */
  short_run = run_start (urgent, NULL, NULL);
  gate_wait_for_entries (gate, n_threads);

  /* The threads of the background run stand back, each after the tile that it has taken. */
  n_before = g_atomic_int_get (&endless->n_tiles);
  g_usleep (50000);
  g_assert_cmpint (g_atomic_int_get (&endless->n_tiles), <=, n_before + n_threads);

  gate_open (gate);
  assert_values (run_wait (short_run), VALUES (1));
  wait_for_tiles (endless, 100);

  g_cancellable_cancel (cancellable);
  g_assert_null (run_wait (long_run));
  assert_failure (&long_run->error, CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/priority/overtaking", test_overtaking);

  return g_test_run ();
}
