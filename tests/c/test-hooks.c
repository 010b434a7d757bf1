/* Executors, and the lifetime of the hooks' data. */

#include "support.h"

typedef struct
{
  GThreadPool *pool;
  GMutex lock;
  GCond idle;
  int n_started;
  int n_returned;
} Executor;

typedef struct
{
  GgoJobFunc func;
  gpointer data;
} Job;

static void
executor_work (gpointer data, gpointer user_data)
{
  g_autofree Job *job = data;
  Executor *self = user_data;

  job->func (job->data);

  g_mutex_lock (&self->lock);
  self->n_returned++;
  g_cond_broadcast (&self->idle);
  g_mutex_unlock (&self->lock);
}

static void
executor_start (GgoJobFunc func, gpointer data, gpointer user_data)
{
  Executor *self = user_data;
  Job job = { func, data };

  g_mutex_lock (&self->lock);
  self->n_started++;
  g_mutex_unlock (&self->lock);
  g_thread_pool_push (self->pool, g_memdup2 (&job, sizeof job), NULL);
}

static void
executor_wait (gpointer user_data)
{
  Executor *self = user_data;

  g_mutex_lock (&self->lock);
  while (self->n_returned < self->n_started)
    g_cond_wait (&self->idle, &self->lock);
  g_mutex_unlock (&self->lock);
}

static void
executor_clear (gpointer user_data)
{
  Executor *self = user_data;

  g_thread_pool_free (g_steal_pointer (&self->pool), FALSE, TRUE);
}

static void
use_executor (GgoComputePlan *plan, Executor *executor)
{
  *executor = (Executor){ .pool = g_thread_pool_new (executor_work, executor, 2, FALSE, NULL) };
  ggo_compute_plan_set_n_threads (plan, 3);
  ggo_compute_plan_set_executor (plan, executor_start, executor_wait, executor, executor_clear);
}

static GgoComputePlan *
matmul_plan (void)
{
  return PLAN (
      T (gelu, T (matmul, T (new_input, "x", F32, SHAPE (256, 256)), noise (SHAPE (256, 256)))));
}

static void
test_thread_pool (void)
{
  GgoComputePlan *plan = matmul_plan ();
  GHashTable *values = inputs ("x", noise (SHAPE (256, 256)), NULL);
  GgoTensor *expected = compute (plan, values);
  Executor executor;
  int n_started;

  use_executor (plan, &executor);
  assert_same_bits (compute (plan, values), expected);
  assert_same_bits (run_wait (run_start (plan, values, NULL)), expected);
  n_started = executor.n_started;
  g_assert_cmpint (n_started, >, 0);
  g_assert_cmpint (executor.n_returned, ==, n_started);

  ggo_compute_plan_unset_executor (plan);
  g_assert_null (executor.pool);
  assert_same_bits (compute (plan, values), expected);
  g_assert_cmpint (executor.n_started, ==, n_started);
}

/* Two gates are entered only if they run at once. The executor outlasts being replaced. */
static void
test_cancel_on_a_thread_pool (void)
{
  TestGate *gate = gate_new ();
  GgoTensor *x = vector (VALUES (1));
  GgoComputePlan *plan = PLAN (gate_apply (gate, x), gate_apply (gate, x));
  GCancellable *cancellable = keep (g_cancellable_new ());
  Executor executor;
  Run *run;

  use_executor (plan, &executor);
  run = run_start (plan, NULL, cancellable);
  gate_wait_for_entries (gate, 2);
  ggo_compute_plan_unset_executor (plan);
  g_assert_nonnull (executor.pool);

  g_cancellable_cancel (cancellable);
  g_assert_null (run_wait (run));
  assert_failure (&run->error, CANCELLED);
  g_assert_cmpint (gate_count_inside (gate), ==, 0);
  g_assert_null (executor.pool);
}

static gboolean
assert_thread (gpointer thread)
{
  g_assert_true (g_thread_self () == thread);
  return FALSE;
}

static void
test_serial (void)
{
  GgoComputePlan *plan = matmul_plan ();
  GHashTable *values = inputs ("x", noise (SHAPE (256, 256)), NULL);
  GgoTensor *expected = compute (plan, values);

  ggo_compute_plan_set_n_threads (plan, 4);
  ggo_compute_plan_set_executor (plan, NULL, NULL, NULL, NULL);
  ggo_compute_plan_set_abort_func (plan, assert_thread, g_thread_self (), NULL);
  for (int i = 0; i < 10; i++)
    assert_same_bits (compute (plan, values), expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/hooks/thread-pool", test_thread_pool);
  g_test_add_func ("/hooks/cancel-on-a-thread-pool", test_cancel_on_a_thread_pool);
  g_test_add_func ("/hooks/serial", test_serial);

  return g_test_run ();
}
