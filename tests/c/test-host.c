/* What a host may do around a run: block inside a tile, fork, and exit. */

#include "support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECONDS_TO_HANG 100

/* A thread-safe operator whose tiles all begin, and then each run a plan. */
G_DECLARE_FINAL_TYPE (TestNesting, test_nesting, TEST, NESTING, GgoOperator)

struct _TestNesting
{
  GgoOperator parent_instance;
  GgoComputePlan *inner;
  int n_tiles;
  int n_begun;
  int n_results;
  int n_refusals;
};

G_DEFINE_FINAL_TYPE (TestNesting, test_nesting, GGO_TYPE_OPERATOR)

static gint64
test_nesting_count_tiles (GgoOperator *self, GPtrArray *operands)
{
  return TEST_NESTING (self)->n_tiles;
}

static gboolean
test_nesting_compute_tile (GgoOperator *object, const GgoTile *tile, GError **error)
{
  TestNesting *self = TEST_NESTING (object);
  g_autoptr (GPtrArray) results = NULL;
  g_autoptr (GError) failure = NULL;

  g_atomic_int_inc (&self->n_begun);
  while (g_atomic_int_get (&self->n_begun) < self->n_tiles)
    g_usleep (100);

  results = ggo_compute_plan_compute (self->inner, NULL, NULL, &failure);
  if (results != NULL)
    g_atomic_int_inc (&self->n_results);
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PENDING))
    g_atomic_int_inc (&self->n_refusals);
  return TRUE;
}

static void
test_nesting_class_init (TestNestingClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->count_tiles = test_nesting_count_tiles;
  GGO_OPERATOR_CLASS (klass)->compute_tile = test_nesting_compute_tile;
}

static void
test_nesting_init (TestNesting *self)
{
  self->n_tiles = CLAMP (g_get_num_processors (), 2, 256);
}

static GgoComputePlan *
nesting_plan_new (TestNesting **nesting)
{
  GgoTensor *x = vector (VALUES (1));
  GgoComputePlan *plan;

  *nesting = keep (g_object_new (test_nesting_get_type (), NULL));
  plan = PLAN (keep (ggo_operator_apply (GGO_OPERATOR (*nesting), TENSORS (x), &unexpected)));
  ggo_compute_plan_set_n_threads (plan, (*nesting)->n_tiles);
  return plan;
}

/* Work for several threads, which is not folded away. */
static GgoTensor *
busywork (gint64 side)
{
  GgoTensor *x = T (add, T (new_state, F32, SHAPE (side, side)), noise (SHAPE (side, side)));

  return T (softmax, T (matmul, x, x), 1);
}

static void
test_tiles_wait_for_a_less_urgent_plan (void)
{
  TestNesting *nesting;
  GgoComputePlan *outer = nesting_plan_new (&nesting);

  nesting->inner = PLAN (busywork (256));
  ggo_compute_plan_set_priority (nesting->inner, G_PRIORITY_LOW);
  compute (outer, NULL);
  g_assert_cmpint (nesting->n_results, ==, nesting->n_tiles);
}

static void
test_tiles_run_their_own_plan (void)
{
  TestNesting *nesting;
  GgoComputePlan *outer = nesting_plan_new (&nesting);

  nesting->inner = outer;
  compute (outer, NULL);
  g_assert_cmpint (nesting->n_refusals, ==, nesting->n_tiles);
}

static void
test_cancel_reaches_the_calls_of_tiles (void)
{
  GCancellable *cancellable = keep (g_cancellable_new ());
  TestGate *gate = gate_new ();
  TestNesting *nesting;
  GgoComputePlan *outer = nesting_plan_new (&nesting);
  Run *run;

  nesting->inner = PLAN (gate_apply (gate, vector (VALUES (1))));
  run = run_start (outer, NULL, cancellable);
  gate_wait_for_entries (gate, 1);
  g_cancellable_cancel (cancellable);
  g_assert_null (run_wait (run));
  assert_failure (&run->error, CANCELLED);
}

static int all_done;
static GCancellable *never_cancelled;

/* Making and dropping objects takes GLib's own locks, so a host must keep fork() away from it. */
G_LOCK_DEFINE_STATIC (objects);

static gpointer
run_until_done (gpointer plan)
{
  while (!g_atomic_int_get (&all_done))
    {
      GPtrArray *results = ggo_compute_plan_compute (plan, NULL, never_cancelled, NULL);

      G_LOCK (objects);
      g_ptr_array_unref (results);
      G_UNLOCK (objects);
    }
  return NULL;
}

static gpointer
read_until_done (gpointer plan)
{
  while (!g_atomic_int_get (&all_done))
    g_assert_cmpint (ggo_compute_plan_get_n_threads (plan), ==, 3);
  return NULL;
}

/* The inherited context shares its descriptor with the parent, so the child takes a new one. */
static void
compute_in_child (GgoComputePlan *plan, GgoTensor *expected)
{
  alarm (SECONDS_TO_HANG);
  g_main_context_push_thread_default (g_main_context_new ());
  assert_same_bits (compute (plan, NULL), expected);
  assert_same_bits (run_wait (run_start (plan, NULL, NULL)), expected);
  _exit (0);
}

static void
fork_beside (GThreadFunc use_plan, int n_forks)
{
  GgoComputePlan *plan = PLAN (busywork (128));
  GgoTensor *expected = compute (plan, NULL);
  GThread *thread;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("The sanitizers' own locks do not survive fork()");
  return;
#endif

  ggo_compute_plan_set_n_threads (plan, 3);
  never_cancelled = keep (g_cancellable_new ());
  all_done = FALSE;
  thread = g_thread_new ("user", use_plan, plan);

  for (int i = 0; i < n_forks; i++)
    {
      pid_t child;
      int status;

      G_LOCK (objects);
      child = fork ();
      G_UNLOCK (objects);

      if (child == 0)
        compute_in_child (plan, expected);
      g_assert_cmpint (waitpid (child, &status, 0), ==, child);
      g_assert_cmpint (status, ==, 0);
    }

  g_atomic_int_set (&all_done, TRUE);
  g_thread_join (thread);
}

static void
test_fork_in_mid_run (void)
{
  fork_beside (run_until_done, 150);
}

static void
test_fork_in_a_getter (void)
{
  fork_beside (read_until_done, 50);
}

static void
exit_at_once (GgoComputePlan *plan, double fraction, gpointer unused)
{
  exit (0);
}

static void
test_exit_in_mid_run (gconstpointer backend)
{
  GgoComputePlan *plan;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_passed ();
      g_test_trap_assert_stderr ("");
      return;
    }

  plan = PLAN (busywork (512));
  ggo_compute_plan_set_backends (plan, (const char *[]){ backend, NULL });
  compute (plan, NULL);
  g_signal_connect (plan, "progress", G_CALLBACK (exit_at_once), NULL);
  for (int i = 0; i < 1000; i++)
    run_start (plan, NULL, NULL);
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) backends = ggo_backend_list ();

  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/host/tiles/less-urgent-plan", test_tiles_wait_for_a_less_urgent_plan);
  g_test_add_func ("/host/tiles/own-plan", test_tiles_run_their_own_plan);
  g_test_add_func ("/host/tiles/cancel", test_cancel_reaches_the_calls_of_tiles);
  g_test_add_func ("/host/fork-in-mid-run", test_fork_in_mid_run);
  g_test_add_func ("/host/fork-in-a-getter", test_fork_in_a_getter);
  for (guint i = 0; i < backends->len; i++)
    {
      const char *name = ggo_backend_get_name (backends->pdata[i]);
      g_autofree char *path = g_strconcat ("/host/exit-in-mid-run/", name, NULL);

      g_test_add_data_func (path, name, test_exit_in_mid_run);
    }

  return g_test_run ();
}
