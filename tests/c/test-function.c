#include "support.h"

/* Multiplies its first input by weights that it makes anew each time. */
G_DECLARE_FINAL_TYPE (TestLayer, test_layer, TEST, LAYER, GgoFunction)

struct _TestLayer
{
  GgoFunction parent_instance;

  int n_builds;
  GThread *thread;
};

G_DEFINE_FINAL_TYPE (TestLayer, test_layer, GGO_TYPE_FUNCTION)

#define WIDTH 64

static GgoComputeGraph *
test_layer_build (GgoFunction *function, GPtrArray *operands, const char *variant, GError **error)
{
  TestLayer *self = TEST_LAYER (function);
  g_autoptr (GgoTensor) ones = ggo_tensor_ones (SHAPE (WIDTH, WIDTH), F32, NULL);
  g_autoptr (GgoTensor) weights = ggo_tensor_evaluate (ones, NULL, NULL);
  g_autoptr (GgoTensor) folded = ggo_tensor_multiply_scalar (weights, variant ? -1 : 1, NULL);
  g_autoptr (GgoTensor) y = ggo_tensor_matmul (operands->pdata[0], folded, error);

  self->n_builds++;
  self->thread = g_thread_self ();
  return y != NULL ? ggo_compute_graph_new (&y, 1, error) : NULL;
}

static void
test_layer_class_init (TestLayerClass *klass)
{
  GGO_FUNCTION_CLASS (klass)->build = test_layer_build;
}

static void
test_layer_init (TestLayer *self)
{
}

static void
check_call (TestLayer *layer, gint64 n_rows, const char *variant)
{
  g_autoptr (GgoTensor) x = ggo_tensor_ones (SHAPE (n_rows, WIDTH), F32, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) results =
      ggo_function_compute (GGO_FUNCTION (layer), TENSORS (x, x), variant, NULL, &error);
  g_autofree double *values = NULL;
  gsize n_values;

  g_assert_no_error (error);
  values = ggo_tensor_to_doubles (results->pdata[0], &n_values, NULL);
  g_assert_cmpuint (n_values, ==, n_rows * WIDTH);
  for (gsize i = 0; i < n_values; i++)
    g_assert_cmpfloat (values[i], ==, variant != NULL ? -WIDTH : WIDTH);
}

static void
test_plans (void)
{
  g_autoptr (TestLayer) layer = g_object_new (test_layer_get_type (), "max-plans", 3, NULL);
  GgoFunction *function = GGO_FUNCTION (layer);
  GgoTensor *x = vector (VALUES (1, 2));
  GError *error = NULL;

  for (int i = 0; i < 2; i++)
    {
      check_call (layer, 1, NULL);
      check_call (layer, 2, NULL);
      check_call (layer, 2, "");
    }
  g_assert_cmpint (layer->n_builds, ==, 3);

  g_assert_null (ggo_function_compute (function, TENSORS (x), NULL, NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "matmul");
  g_assert_null (ggo_function_get_plan (function, TENSORS (x, NULL), NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "Input 1");
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static void
test_async (void)
{
  g_autoptr (TestLayer) layer = g_object_new (test_layer_get_type (), NULL);
  GgoFunction *function = GGO_FUNCTION (layer);
  GgoTensor *x = T (ones, SHAPE (WIDTH), F32);
  g_autoptr (GAsyncResult) before = NULL;
  g_autoptr (GAsyncResult) after = NULL;
  g_autoptr (GPtrArray) results = NULL;
  GError *error = NULL;

  ggo_function_compute_async (function, TENSORS (x), NULL, NULL, store_result, &before);
  g_assert_true (layer->thread == g_thread_self ());
  ggo_function_release (function);
  ggo_function_compute_async (function, TENSORS (x), NULL, NULL, store_result, &after);
  g_assert_null (after);
  while (before == NULL || after == NULL)
    g_main_context_iteration (NULL, TRUE);

  results = ggo_function_compute_finish (function, before, &error);
  g_assert_no_error (error);
  assert_values (T (max, results->pdata[0], NULL, 0, FALSE), VALUES (WIDTH));
  g_assert_null (ggo_function_compute_finish (function, after, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, "released");
}

static gpointer
call_often (gpointer layer)
{
  for (int i = 0; i < 40; i++)
    check_call (layer, 1 + i % 5, NULL);
  return NULL;
}

static void
test_threads (void)
{
  g_autoptr (TestLayer) layer = g_object_new (test_layer_get_type (), "max-plans", 2, NULL);
  GThread *other = g_thread_new ("other", call_often, layer);

  call_often (layer);
  g_thread_join (other);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/function/plans", test_plans);
  g_test_add_func ("/function/async", test_async);
  g_test_add_func ("/function/threads", test_threads);

  return g_test_run ();
}
