/* Fails each allocation and thread creation of the engine in turn, under the public API. */

#include "../c/support.h"
#include "../fuzz/fuzz.h"
#include "base/memory.h"

#include <pthread.h>

/* Makes *@object unless there is one, and uses it. Returns what came of that. */
typedef GBytes *(*Scenario) (GObject **object, gpointer data, GError **error);

static void
fail_each (Scenario scenario, gpointer data)
{
  guint64 allocated = ggo_get_allocated_bytes ();
  g_autoptr (GBytes) expected = NULL;
  GObject *object = NULL;
  GError *error = NULL;
  int n_failures = 0;

  expected = scenario (&object, data, &error);
  g_assert_no_error (error);
  g_clear_object (&object);

  for (gint64 n = 1, left = 0; left == 0; n++)
    {
      g_autoptr (GBytes) first = NULL;
      g_autoptr (GBytes) second = NULL;

      gge_fault_arm (n);
      first = scenario (&object, data, &error);
      left = gge_fault_arm (0);

      if (first != NULL)
        g_assert_true (g_bytes_equal (first, expected));
      else
        {
          g_assert_cmpint (left, ==, 0);
          assert_failure (&error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "");
          n_failures++;
        }

      second = scenario (&object, data, &error);
      g_assert_no_error (error);
      g_assert_true (g_bytes_equal (second, expected));
      g_clear_object (&object);
      g_assert_cmpuint (ggo_get_allocated_bytes (), ==, allocated);
    }

  g_test_message ("%d failures", n_failures);
  g_assert_cmpint (n_failures, >, 10);
}

/* Takes @tensors, which may be NULL. The bytes are not the engine's, so they do not count. */
static GBytes *
join (GPtrArray *taken, GError **error)
{
  g_autoptr (GPtrArray) tensors = taken;
  g_autoptr (GByteArray) all = g_byte_array_new ();

  for (guint i = 0; tensors != NULL && i < tensors->len; i++)
    {
      g_autoptr (GBytes) bytes = ggo_tensor_get_bytes (tensors->pdata[i], error);

      if (bytes == NULL)
        return NULL;
      g_byte_array_append (all, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    }
  return tensors != NULL ? g_byte_array_free_to_bytes (g_steal_pointer (&all)) : NULL;
}

static GBytes *
copy_tensor (GgoTensor *taken, GError **error)
{
  GPtrArray *tensors;

  if (taken == NULL)
    return NULL;
  tensors = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (tensors, taken);
  return join (tensors, error);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static GAsyncResult *
wait_for (GAsyncResult **slot)
{
  while (*slot == NULL)
    g_main_context_iteration (NULL, TRUE);
  return *slot;
}

typedef struct
{
  GgoTensor *output;
  GHashTable *values;
  const char *backend;
} Network;

static GBytes *
run_plan (GObject **plan, gpointer data, GError **error)
{
  Network *network = data;
  g_autoptr (GAsyncResult) result = NULL;

  if (*plan == NULL)
    {
      g_autoptr (GgoComputeGraph) graph = ggo_compute_graph_new (&network->output, 1, error);

      if (graph == NULL)
        return NULL;
      *plan = g_object_new (GGO_TYPE_COMPUTE_PLAN, "graph", graph, "profiling", TRUE, "backends",
                            (const char *[]){ network->backend, NULL }, NULL);
    }

  ggo_compute_plan_compute_async (GGO_COMPUTE_PLAN (*plan), network->values, NULL, keep_result,
                                  &result);
  return join (
      ggo_compute_plan_compute_finish (GGO_COMPUTE_PLAN (*plan), wait_for (&result), error), error);
}

static void
test_plans (void)
{
  g_autoptr (GPtrArray) backends = ggo_backend_list ();
  GgoTensor *x = T (new_input, "x", F32, SHAPE (1, 16, 8, 32));
  GgoTensor *index = T (new_input, "index", I32, NULL, 0);
  GgoTensor *packed = T (transpose, T (cast, noise (SHAPE (32, 32)), GGO_DATA_TYPE_Q4_0));
  GgoTensor *state = T (new_state, F32, SHAPE (1, 16, 8, 32));
  TestGate *gate = gate_new ();
  GgoTensor *y = T (conv, x, noise (SHAPE (16, 16, 3, 3)), NULL, NULL);
  GHashTable *values = inputs ("x", noise (SHAPE (1, 16, 8, 32)), "index", index_of (1), NULL);

  gate_open (gate);
  y = T (softmax, T (matmul, y, noise (SHAPE (30, 32))), -1);
  y = T (select, index, TENSORS (y, T (gelu, T (matmul, gate_apply (gate, y), packed))));
  state = T (write, state, y, index, 2);
  y = T (attention, x, state, state, NULL);
  y = T (cast, T (rms_norm, y, NULL, 1e-5), GGO_DATA_TYPE_Q8_0);

  for (guint i = 0; i < backends->len; i++)
    fail_each (run_plan, &(Network){ y, values, ggo_backend_get_name (backends->pdata[i]) });
}

/* Gives the file @name, made of a seed. The test owns it. */
static GFile *
lay_out (const char *target, const char *seed, const char *name)
{
  g_autofree char *path = g_build_filename (FUZZ_SOURCE_DIR, "corpus", target, seed, NULL);
  g_autofree char *contents = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  return keep (g_file_get_child (fuzz_write_folder (name, contents, size), name));
}

typedef struct
{
  GFile *file;
  GHashTable *values;
} Onnx;

static GBytes *
run_onnx (GObject **model, gpointer data, GError **error)
{
  const Onnx *onnx = data;

  if (*model == NULL && !(*model = (GObject *) ggo_onnx_model_load (onnx->file, NULL, error)))
    return NULL;
  return join (ggo_onnx_model_compute (GGO_ONNX_MODEL (*model), onnx->values, NULL, error), error);
}

static void
test_onnx (gconstpointer seed)
{
  GFile *file = lay_out ("onnx", seed, "model.onnx");
  g_autoptr (GHashTable) values =
      fuzz_make_inputs (keep (ggo_onnx_model_load (file, NULL, &unexpected)));

  fail_each (run_onnx, &(Onnx){ file, values });
}

static GBytes *
run_session (GObject **session, gpointer loader, GError **error)
{
  g_autoptr (GgoSampler) sampler = g_object_new (GGO_TYPE_STANDARD_SAMPLER, "greedy", TRUE, NULL);
  g_autoptr (GgoGenerateOptions) options =
      g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", 2, "sampler", sampler, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GgoReply) reply = NULL;

  if (*session == NULL)
    {
      g_autoptr (GgoLanguageModel) model =
          ggo_model_loader_load_language_model (loader, NULL, error);

      if (model == NULL)
        return NULL;
      *session = G_OBJECT (ggo_session_new (model));
    }

  ggo_session_generate_async (GGO_SESSION (*session), "ab a b", options, NULL, keep_result,
                              &result);
  reply = ggo_session_generate_finish (GGO_SESSION (*session), wait_for (&result), error);
  if (reply == NULL)
    return NULL;
  return copy_tensor (ggo_session_evaluate (GGO_SESSION (*session), LIST (gint32, 3), NULL, error),
                      error);
}

static void
test_language_model (gconstpointer seed)
{
  fail_each (run_session, keep (ggo_model_loader_new (lay_out ("gguf", seed, "model.gguf"))));
}

static GBytes *
run_embedding (GObject **model, gpointer file, GError **error)
{
  static const char *const texts[] = { "ab a b", "a", NULL };

  if (*model == NULL && !(*model = (GObject *) ggo_embedding_model_load (file, NULL, error)))
    return NULL;
  return copy_tensor (ggo_embedding_model_embed (GGO_EMBEDDING_MODEL (*model), texts, NULL, error),
                      error);
}

static void
test_embedding_model (void)
{
  fail_each (run_embedding, lay_out ("gguf", "seed-bert", "model.gguf"));
}

/* Traces a run into a file, and reads that back. */
static GBytes *
run_tracer (GObject **tracer, gpointer graph, GError **error)
{
  g_autoptr (GFile) file = g_file_get_child (fuzz_write_folder ("model.gguf", "", 0), "model.gguf");
  g_autoptr (GgoComputePlan) plan = NULL;
  g_autoptr (GgoWeightFile) saved = NULL;
  g_autoptr (GPtrArray) results = NULL;

  if (*tracer == NULL)
    {
      g_autoptr (GgoComputePlan) fresh = ggo_compute_plan_new (graph);

      *tracer = g_object_new (GGO_TYPE_TRACER, "plan", fresh, "keep", (const char *[]){ "*", NULL },
                              NULL);
    }

  g_object_get (*tracer, "plan", &plan, NULL);
  if (!(results = ggo_compute_plan_compute (plan, NULL, NULL, error)) ||
      !ggo_tracer_save (GGO_TRACER (*tracer), file, NULL, error) ||
      !(saved = ggo_weight_file_load (file, NULL, error)))
    return NULL;
  return copy_tensor (ggo_weight_file_get_tensor (saved, "y", error), error);
}

static void
test_tracer (void)
{
  GgoTensor *y = T (exp, T (new_state, F32, SHAPE (4)));

  ggo_tensor_set_name (y, "y");
  fail_each (run_tracer, keep (ggo_compute_graph_new (&y, 1, &unexpected)));
}

static void
set_default_stack_size (size_t size)
{
  pthread_attr_t attributes;

  pthread_attr_init (&attributes);
  g_assert_cmpint (pthread_attr_setstacksize (&attributes, size), ==, 0);
  g_assert_cmpint (pthread_setattr_default_np (&attributes), ==, 0);
  pthread_attr_destroy (&attributes);
}

/* No hook here: no thread can have a stack of this size. */
static void
test_no_threads (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (512, 512));
  GgoComputePlan *plan = PLAN (T (matmul, x, x));
  GHashTable *values = inputs ("x", noise (SHAPE (512, 512)), NULL);
  GgoTensor *expected;
  Run *runs[3];

  ggo_compute_plan_set_n_threads (plan, 16);
  /* GLib aborts without a thread of its own, which it starts for the first task. */
  g_type_class_unref (g_type_class_ref (G_TYPE_TASK));
  set_default_stack_size (SIZE_MAX / 4);
  expected = compute (plan, values);
  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    runs[i] = run_start (plan, values, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_assert_null (run_wait (runs[i]));
      assert_failure (&runs[i]->error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "thread");
    }

  set_default_stack_size (8 << 20);
  assert_same_bits (run_wait (run_start (plan, values, NULL)), expected);
}

static void
add_onnx_tests (void)
{
  g_autoptr (GDir) seeds = g_dir_open (FUZZ_SOURCE_DIR "/corpus/onnx", 0, NULL);

  for (const char *seed; (seed = g_dir_read_name (seeds)) != NULL;)
    if (g_str_has_prefix (seed, "seed-"))
      {
        g_autofree char *path = g_strconcat ("/faults/onnx/", seed, NULL);

        g_test_add_data_func_full (path, g_strdup (seed), test_onnx, g_free);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/faults/no-threads", test_no_threads);
  g_test_add_func ("/faults/plans", test_plans);
  g_test_add_func ("/faults/tracer", test_tracer);
  g_test_add_func ("/faults/embedding-model", test_embedding_model);
  g_test_add_data_func ("/faults/gpt2", "seed-gpt2", test_language_model);
  g_test_add_data_func ("/faults/quantized-llama", "seed-quantized", test_language_model);
  add_onnx_tests ();

  return g_test_run ();
}
