/* Fails each allocation and thread creation of the engine in turn, under the public API. */

#include "../c/support.h"
#include "../fuzz/fuzz.h"
#include "base/memory.h"

#include <math.h>
#include <pthread.h>

#define MAX_WAITS 20000
#define SPEECH_RATE 8000

/* For scenarios of many plans. Trying all their allocations takes minutes, and “-m slow” does. */
#define STRIDE(n) (g_test_slow () ? 1 : (n))

/* Makes *@object unless there is one, and uses it. Returns what came of that. */
typedef GBytes *(*Scenario) (GObject **object, gpointer data, GError **error);

/* Plans may be freed in the background. */
static void
assert_allocated_returns_to (guint64 expected)
{
  for (int i = 0; i < MAX_WAITS && ggo_get_allocated_bytes () != expected; i++)
    g_usleep (1000);
  g_assert_cmpuint (ggo_get_allocated_bytes (), ==, expected);
}

static void
fail_every (int stride, Scenario scenario, gpointer data)
{
  guint64 allocated = ggo_get_allocated_bytes ();
  g_autoptr (GBytes) expected = NULL;
  GObject *object = NULL;
  GError *error = NULL;
  int n_failures = 0;

  expected = scenario (&object, data, &error);
  g_assert_no_error (error);
  g_clear_object (&object);

  for (gint64 n = 1, left = 0; left == 0; n += stride)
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
      assert_allocated_returns_to (allocated);
    }

  g_test_message ("%d failures", n_failures);
  g_assert_cmpint (n_failures, >, 10);
}

static void
fail_each (Scenario scenario, gpointer data)
{
  fail_every (1, scenario, data);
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
  y = T (sort, y, -1, FALSE);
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

static GFile *
lay_out_folder (const char *target, const char *seed)
{
  return keep (g_file_get_parent (lay_out (target, seed, "config.json")));
}

static GgoGenerateOptions *
greedy_options_new (int max_tokens)
{
  g_autoptr (GgoSampler) sampler = g_object_new (GGO_TYPE_STANDARD_SAMPLER, "greedy", TRUE, NULL);

  return g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", max_tokens, "sampler", sampler,
                       "log-probabilities", TRUE, "allow-repetition", TRUE, NULL);
}

/* Takes @reply, which may be NULL. */
static GBytes *
copy_log_probabilities (GgoReply *taken)
{
  g_autoptr (GgoReply) reply = taken;
  g_autoptr (GArray) values = reply != NULL ? ggo_reply_get_log_probabilities (reply) : NULL;

  return values != NULL ? g_bytes_new (values->data, values->len * sizeof (float)) : NULL;
}

/* Two replies that may share steps, and then a third, which guesses with a draft model. */
static GBytes *
run_replies (GObject **model, gpointer file, GError **error)
{
  g_autoptr (GgoGenerateOptions) options = greedy_options_new (8);
  g_autoptr (GBytes) expected = NULL;
  GAsyncResult *results[3] = { NULL };
  GError *first_error = NULL;

  if (*model == NULL && !(*model = (GObject *) ggo_language_model_load (file, NULL, error)))
    return NULL;

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GgoSession) session = g_object_new (GGO_TYPE_SESSION, "model", *model,
                                                     "draft-model", i == 2 ? *model : NULL, NULL);

      ggo_session_generate_async (session, "ab", options, NULL, keep_result, &results[i]);
      if (i == 1)
        wait_for (&results[0]);
      if (i > 0)
        wait_for (&results[i]);
    }

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GAsyncResult) result = results[i];
      g_autoptr (GObject) session = g_async_result_get_source_object (result);
      /* A second error would overwrite the first, with a warning: one fault fails one reply. */
      g_autoptr (GBytes) bytes = copy_log_probabilities (
          ggo_session_generate_finish (GGO_SESSION (session), result, &first_error));

      if (expected == NULL)
        expected = g_steal_pointer (&bytes);
      g_assert_true (bytes == NULL || g_bytes_equal (bytes, expected));
    }

  if (first_error == NULL)
    return g_steal_pointer (&expected);
  g_propagate_error (error, first_error);
  return NULL;
}

static void
test_replies (void)
{
  fail_every (STRIDE (29), run_replies, lay_out ("gguf", "seed-quantized", "model.gguf"));
}

typedef struct
{
  GFile *folder;
  GgoTensor *image;
} Picture;

static GBytes *
run_picture (GObject **object, gpointer data, GError **error)
{
  Picture *picture = data;
  g_autoptr (GgoGenerateOptions) options = greedy_options_new (2);
  g_autoptr (GgoChatMessage) message =
      ggo_chat_message_new_with_images ("user", "a", &picture->image, 1, error);

  if (message == NULL)
    return NULL;
  if (*object == NULL)
    {
      g_autoptr (GgoLanguageModel) model = ggo_language_model_load (picture->folder, NULL, error);

      if (model == NULL)
        return NULL;
      *object = g_object_new (GGO_TYPE_SESSION, "model", model, "max-image-tokens", 20, NULL);
    }

  if (!ggo_session_set_messages (GGO_SESSION (*object), NULL, 0, error))
    return NULL;
  return copy_log_probabilities (
      ggo_session_send_message (GGO_SESSION (*object), message, options, NULL, error));
}

static void
test_picture (gconstpointer seed)
{
  static const char pixels[5 * 7 * 4] = "Some pixels, and the rest transparent";
  g_autoptr (GBytes) bytes = g_bytes_new_static (pixels, sizeof pixels);
  GgoTensor *image = T (new_from_bytes, GGO_DATA_TYPE_U8, SHAPE (5, 7, 4), bytes);

  fail_every (STRIDE (13), run_picture, &(Picture){ lay_out_folder ("config", seed), image });
}

typedef struct
{
  GFile *folder;
  GgoTensor *samples;
  gboolean dictates;
} Speech;

static GgoTranscript *
dictate (GgoSpeechModel *model, GgoTensor *samples, GgoSpeechOptions *options, GError **error)
{
  g_autoptr (GgoDictation) dictation = ggo_dictation_new (model, SPEECH_RATE, 1, options, error);

  if (dictation == NULL || !ggo_dictation_push (dictation, samples, error))
    return NULL;
  ggo_dictation_close (dictation);
  return ggo_dictation_listen (dictation, NULL, error);
}

static GBytes *
run_speech (GObject **object, gpointer data, GError **error)
{
  const Speech *speech = data;
  g_autoptr (GgoSpeechOptions) options =
      g_object_new (GGO_TYPE_SPEECH_OPTIONS, "word-times", TRUE, NULL);
  g_autoptr (GgoTranscript) transcript = NULL;
  g_autoptr (GPtrArray) segments = NULL;
  GgoSpeechModel *model;

  if (*object == NULL &&
      !(*object = (GObject *) ggo_speech_model_load (speech->folder, NULL, error)))
    return NULL;

  model = GGO_SPEECH_MODEL (*object);
  transcript = speech->dictates ? dictate (model, speech->samples, options, error)
                                : ggo_speech_model_transcribe (model, speech->samples, SPEECH_RATE,
                                                               options, NULL, error);
  if (transcript == NULL)
    return NULL;

  segments = ggo_transcript_get_segments (transcript);
  g_assert_cmpuint (segments->len, ==, 1);
  return g_bytes_new (&(double){ ggo_speech_segment_get_probability (segments->pdata[0]) },
                      sizeof (double));
}

/* A tone that glides as a voice does, at a rate that needs resampling. */
static void
test_speech (gconstpointer dictates)
{
  g_autofree double *values = g_new0 (double, SPEECH_RATE);

  for (int i = SPEECH_RATE / 4; i < 3 * SPEECH_RATE / 4; i++)
    values[i] = sin (2 * G_PI * (150 + 80.0 * i / SPEECH_RATE) * i / SPEECH_RATE) / 4;
  fail_every (STRIDE (199), run_speech,
              &(Speech){ lay_out_folder ("whisper", "seed-folder"),
                         T (new_from_doubles, F32, SHAPE (SPEECH_RATE), values, SPEECH_RATE),
                         dictates != NULL });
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
  g_test_add_func ("/faults/replies", test_replies);
  g_test_add_data_func ("/faults/picture/qwen3-vl", "seed-seeing-qwen3_vl", test_picture);
  g_test_add_data_func ("/faults/picture/smolvlm", "seed-seeing-smolvlm", test_picture);
  g_test_add_data_func ("/faults/transcription", NULL, test_speech);
  g_test_add_data_func ("/faults/dictation", "dictates", test_speech);
  add_onnx_tests ();

  return g_test_run ();
}
