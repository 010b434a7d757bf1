#include "support.h"

/* Doubles an F32 matrix, a row to a tile, and refuses negative numbers. */
G_DECLARE_FINAL_TYPE (TestTwice, test_twice, TEST, TWICE, GgoOperator)

struct _TestTwice
{
  GgoOperator parent_instance;

  int n_tiles_run;
};

G_DEFINE_FINAL_TYPE (TestTwice, test_twice, GGO_TYPE_OPERATOR)

static GgoTensor *
test_twice_infer (GgoOperator *op, GPtrArray *operands, GError **error)
{
  if (operands->len == 1 && ggo_tensor_get_rank (operands->pdata[0]) == 2)
    return ggo_tensor_cast (operands->pdata[0], F32, error);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_SHAPE, "It takes a matrix");
  return NULL;
}

static gint64
test_twice_count_tiles (GgoOperator *op, GPtrArray *operands)
{
  return ggo_tensor_get_shape (operands->pdata[0], NULL)[0];
}

static gboolean
test_twice_compute_tile (GgoOperator *op, const GgoTile *tile, GError **error)
{
  gint64 length = tile->output.shape[1];
  const float *in = (const float *) tile->inputs[0].data + tile->index * length;
  float *out = (float *) tile->output.data + tile->index * length;

  g_atomic_int_inc (&TEST_TWICE (op)->n_tiles_run);
  for (gint64 i = 0; i < length; i++)
    {
      if (in[i] < 0)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "100%s negative");
          return FALSE;
        }
      out[i] = 2 * in[i];
    }
  return TRUE;
}

static void
test_twice_class_init (TestTwiceClass *klass)
{
  GgoOperatorClass *operator_class = GGO_OPERATOR_CLASS (klass);

  operator_class->infer = test_twice_infer;
  operator_class->count_tiles = test_twice_count_tiles;
  operator_class->compute_tile = test_twice_compute_tile;
}

static void
test_twice_init (TestTwice *self)
{
}

/* Gives what it is told to, or else the negated input, and is not thread-safe. */
G_DECLARE_FINAL_TYPE (TestFlip, test_flip, TEST, FLIP, GgoOperator)

struct _TestFlip
{
  GgoOperator parent_instance;

  GgoTensor *answer;
  TestGate *neighbour;
  GThread *thread;
  int n_calls;
};

G_DEFINE_FINAL_TYPE (TestFlip, test_flip, GGO_TYPE_OPERATOR)

static GgoTensor *
test_flip_compute (GgoOperator *op, GPtrArray *values, GCancellable *cancellable, GError **error)
{
  TestFlip *self = TEST_FLIP (op);

  self->thread = g_thread_self ();
  self->n_calls++;
  if (self->neighbour != NULL)
    g_assert_cmpint (gate_count_inside (self->neighbour), ==, 0);

  if (self->answer != NULL)
    return g_object_ref (self->answer);
  return ggo_tensor_negative (values->pdata[0], error);
}

static void
test_flip_class_init (TestFlipClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->compute = test_flip_compute;
}

static void
test_flip_init (TestFlip *self)
{
}

static GgoTensor *
apply (gpointer op, GgoTensor *x)
{
  return keep (ggo_operator_apply (op, &x, 1, &unexpected));
}

static void
test_tiles (void)
{
  TestTwice *twice = keep (g_object_new (test_twice_get_type (), "name", "twice", NULL));
  GgoTensor *x = T (new_from_doubles, F32, SHAPE (2, 3), VALUES (1, 2, 3, 4, 5, 6));
  GgoTensor *y = apply (twice, T (transpose, x));
  GgoComputePlan *plan = PLAN (y);

  g_assert_true (ggo_operator_get_thread_safe (GGO_OPERATOR (twice)));
  g_assert_cmpstr (ggo_tensor_get_operation (y), ==, "twice");

  for (int n_threads = 1; n_threads <= 3; n_threads++)
    {
      ggo_compute_plan_set_n_threads (plan, n_threads);
      assert_values (compute (plan, NULL), VALUES (2, 8, 4, 10, 6, 12));
      g_assert_cmpint (twice->n_tiles_run, ==, 3 * n_threads);
    }
}

static void
test_beside_others (void)
{
  TestGate *gate = gate_new ();
  GgoTensor *x = vector (VALUES (1));
  GgoComputePlan *plan = PLAN (T (add, gate_apply (gate, x), gate_apply (gate, x)));
  Run *run;

  ggo_compute_plan_set_n_threads (plan, 2);
  run = run_start (plan, NULL, NULL);
  gate_wait_for_entries (gate, 2);
  gate_open (gate);
  assert_values (run_wait (run), VALUES (2));
}

static void
test_alone_on_the_caller (void)
{
  TestFlip *flip = keep (g_object_new (test_flip_get_type (), NULL));
  TestGate *gate = gate_new ();
  GgoTensor *x = vector (VALUES (1, 2));
  GgoTensor *slow = gate_apply (gate, x);
  GgoComputePlan *plan = PLAN (T (add, apply (flip, x), apply (flip, x)), slow);
  Run *run;

  g_assert_false (ggo_operator_get_thread_safe (GGO_OPERATOR (flip)));
  flip->neighbour = gate;
  ggo_compute_plan_set_n_threads (plan, 3);
  run = run_start (plan, NULL, NULL);
  assert_compute_fails (plan, NULL, PENDING);

  gate_wait_for_entries (gate, 1);
  while (g_main_context_iteration (NULL, FALSE))
    ;
  gate_open (gate);
  assert_values (run_wait (run), VALUES (-2, -4));
  g_assert_true (g_steal_pointer (&flip->thread) == g_thread_self ());

  assert_values (compute (plan, NULL), VALUES (-2, -4));
  g_assert_true (flip->thread == g_thread_self ());
  g_assert_cmpint (flip->n_calls, ==, 4);
}

static void
test_failures (void)
{
  GgoOperator *twice = keep (g_object_new (test_twice_get_type (), NULL));
  GgoOperator *bare = keep (g_object_new (GGO_TYPE_OPERATOR, NULL));
  TestFlip *flip = keep (g_object_new (test_flip_get_type (), NULL));
  GgoTensor *x = vector (VALUES (1, -2));
  GgoComputePlan *plan = PLAN (apply (flip, x));
  GError *error = NULL;

  g_assert_null (ggo_operator_apply (twice, &x, 1, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "TestTwice: It takes a matrix");
  g_assert_null (ggo_operator_apply (twice, TENSORS (NULL), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "NULL");
  g_assert_null (ggo_operator_apply (bare, NULL, 0, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "operand");

  assert_compute_fails (PLAN (apply (twice, T (expand_dims, x, 0))), NULL, GGO_ERROR,
                        GGO_ERROR_OPERATOR, "TestTwice: 100%s negative");
  assert_compute_fails (PLAN (apply (bare, x)), NULL, GGO_ERROR, GGO_ERROR_OPERATOR,
                        "no compute function");

  flip->answer = vector (VALUES (1));
  assert_compute_fails (plan, NULL, GGO_ERROR, GGO_ERROR_OPERATOR,
                        "returned F32 [1], but its shape rule gave F32 [2]");
  flip->answer = NULL;
  assert_values (compute (plan, NULL), VALUES (-1, 2));
}

static void
note_thread (gpointer place, GObject *object)
{
  *(GThread **) place = g_thread_self ();
}

static void
test_finalized_on_the_caller (void)
{
  GgoOperator *flip = g_object_new (test_flip_get_type (), NULL);
  GgoTensor *y = apply (flip, vector (VALUES (1)));
  GgoComputePlan *plan = PLAN (y);
  Run *run = run_start (plan, NULL, NULL);
  GThread *finalizer = NULL;

  g_object_weak_ref (G_OBJECT (flip), note_thread, &finalizer);
  g_object_unref (flip);
  ggo_tensor_release (y);
  ggo_compute_plan_release (plan);
  g_assert_null (finalizer);

  assert_values (run_wait (run), VALUES (-1));
  g_assert_true (finalizer == g_thread_self ());
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/operator/tiles", test_tiles);
  g_test_add_func ("/operator/beside-others", test_beside_others);
  g_test_add_func ("/operator/alone-on-the-caller", test_alone_on_the_caller);
  g_test_add_func ("/operator/failures", test_failures);
  g_test_add_func ("/operator/finalized-on-the-caller", test_finalized_on_the_caller);

  return g_test_run ();
}
