/* Starts a run without blocking the main loop, cancels it, and runs the same plan again.
 *
 *   cc compute-async.c $(pkg-config --cflags --libs ggml-gobject-1) */
#include <ggml-gobject/ggml-gobject.h>

#define SIZE 2048

static const gint64 shape[] = { SIZE, SIZE };

typedef struct
{
  int n_running;
  gboolean failed;
} App;

typedef struct
{
  App *app;
  const char *name;
} Run;

/* mean (x @ x). Each tensor keeps its operands alive, and the plan its graph. */
static GgoComputePlan *
build_plan (GError **error)
{
  g_autoptr (GgoTensor) x = NULL;
  g_autoptr (GgoTensor) product = NULL;
  g_autoptr (GgoTensor) mean = NULL;
  g_autoptr (GgoComputeGraph) graph = NULL;

  if (!(x = ggo_tensor_new_input ("x", GGO_DATA_TYPE_F32, shape, 2, error)) ||
      !(product = ggo_tensor_matmul (x, x, error)) ||
      !(mean = ggo_tensor_mean (product, NULL, 0, FALSE, error)) ||
      !(graph = ggo_compute_graph_new (&mean, 1, error)))
    return NULL;

  return ggo_compute_plan_new (graph);
}

static GHashTable *
build_inputs (float value, GError **error)
{
  gsize n_values = (gsize) SIZE * SIZE;
  float *values = g_new (float, n_values);
  g_autoptr (GBytes) bytes = NULL;
  GHashTable *inputs;
  GgoTensor *x;

  for (gsize i = 0; i < n_values; i++)
    values[i] = value;
  bytes = g_bytes_new_take (values, n_values * sizeof (float));

  x = ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, shape, 2, bytes, error);
  if (x == NULL)
    return NULL;

  inputs = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_object_unref);
  g_hash_table_insert (inputs, "x", x);
  return inputs;
}

static void
on_computed (GObject *plan, GAsyncResult *result, gpointer user_data)
{
  Run *run = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) outputs = NULL;
  g_autofree double *values = NULL;
  gsize n_values;

  outputs = ggo_compute_plan_compute_finish (GGO_COMPUTE_PLAN (plan), result, &error);
  if (outputs != NULL)
    values = ggo_tensor_to_doubles (outputs->pdata[0], &n_values, &error);

  if (values != NULL)
    g_print ("The %s run gave %g.\n", run->name, values[0]);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_print ("The %s run was cancelled.\n", run->name);
  else
    {
      g_printerr ("%s\n", error->message);
      run->app->failed = TRUE;
    }
  run->app->n_running--;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GgoComputePlan) plan = build_plan (&error);
  g_autoptr (GHashTable) inputs = plan != NULL ? build_inputs (0.5f, &error) : NULL;
  App app = { .n_running = 2 };
  Run first = { &app, "first" };
  Run second = { &app, "second" };

  if (inputs == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  /* In place of a Stop button: the first sign of progress cancels the first run. */
  g_signal_connect_object (plan, "progress", G_CALLBACK (g_cancellable_cancel), stop,
                           G_CONNECT_SWAPPED);

  /* Both return at once. Runs on one plan are served in order. */
  ggo_compute_plan_compute_async (plan, inputs, stop, on_computed, &first);
  ggo_compute_plan_compute_async (plan, inputs, NULL, on_computed, &second);

  while (app.n_running > 0)
    g_main_context_iteration (NULL, TRUE);
  return app.failed;
}
