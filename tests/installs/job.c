/* The main job of an installed library: job MODEL BACKEND... */
#include <ggml-gobject/ggml-gobject.h>

static GgoTensor *
new_matrix (gint64 n_rows, const double *values)
{
  g_autoptr (GError) error = NULL;
  GgoTensor *matrix = ggo_tensor_new_from_doubles (GGO_DATA_TYPE_F32, (gint64[]){ n_rows, 2 }, 2,
                                                   values, n_rows * 2, &error);

  g_assert_no_error (error);
  return matrix;
}

static void
compute (const char *backend)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) inputs = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GgoTensor) batch = new_matrix (1, (double[]){ 1, 1 });
  g_autoptr (GgoTensor) w = new_matrix (2, (double[]){ 1, 2, 3, 4 });
  g_autoptr (GgoTensor) x =
      ggo_tensor_new_input ("x", GGO_DATA_TYPE_F32, (gint64[]){ 1, 2 }, 2, &error);
  g_autoptr (GgoTensor) y = ggo_tensor_matmul (x, w, &error);
  g_autoptr (GgoComputeGraph) graph = ggo_compute_graph_new (&y, 1, &error);
  g_autoptr (GgoComputePlan) plan = ggo_compute_plan_new (graph);
  g_autoptr (GPtrArray) results = NULL;
  g_autofree double *values = NULL;
  gsize n_values;

  ggo_compute_plan_set_backends (plan, (const char *[]){ backend, NULL });
  g_hash_table_insert (inputs, "x", batch);
  results = ggo_compute_plan_compute (plan, inputs, NULL, &error);
  g_assert_no_error (error);

  values = ggo_tensor_to_doubles (results->pdata[0], &n_values, &error);
  g_assert_cmpmem (values, n_values * sizeof *values, ((double[]){ 4, 6 }), 2 * sizeof *values);
  g_assert_cmpint (ggo_compute_plan_count_computed_nodes (plan, backend, NULL, &error), ==, 1);
}

static void
generate (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GgoLanguageModel) model = ggo_language_model_load (file, NULL, &error);
  g_autoptr (GgoGenerateOptions) options =
      g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", 4, NULL);
  g_autoptr (GgoReply) reply = NULL;

  g_assert_no_error (error);
  reply = ggo_language_model_generate (model, "abc", options, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (ggo_reply_get_text (reply), ==, "defg");
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, >, 2);
  generate (argv[1]);
  for (int i = 2; i < argc; i++)
    compute (argv[i]);
  return 0;
}
