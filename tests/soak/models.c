/* The workloads that run a model of models.py. */
#include "soak.h"

#include <string.h>

#define N_LETTERS 26
#define WIDTH 16
#define MAX_TOKENS 4

/* Logits depend on how a prompt is cut into batches, and so on what the cache holds. These are
 * always cut alike: a prompt is one token, and a session that is sent a message is new. */
static const char *const prompts[N_VARIANTS] = { "a", "b", "c" };
static const char *const texts[N_VARIANTS][4] = {
  { "one" },
  { "two", "texts" },
  { "a", "muchlongerthantheothers", "text" },
};

static GFile *folder;
static GgoGenerateOptions *options;
static GHashTable *onnx_inputs[N_VARIANTS];

/* Picks a letter by a hash, so that the text depends on every bit of the logits. */
G_DECLARE_FINAL_TYPE (SoakSampler, soak_sampler, SOAK, SAMPLER, GgoSampler)

struct _SoakSampler
{
  GgoSampler parent_instance;
};

G_DEFINE_FINAL_TYPE (SoakSampler, soak_sampler, GGO_TYPE_SAMPLER)

static gboolean
soak_sampler_choose (GgoSampler *self,
                     GgoTensor *logits,
                     GArray *tokens,
                     GCancellable *cancellable,
                     gint32 *token,
                     GError **error)
{
  g_autoptr (GBytes) bytes = MUST (ggo_tensor_get_bytes, logits);

  assert_on_caller ();
  *token = (gint32) (g_bytes_hash (bytes) % N_LETTERS);
  return TRUE;
}

static void
soak_sampler_class_init (SoakSamplerClass *klass)
{
  GGO_SAMPLER_CLASS (klass)->choose = soak_sampler_choose;
}

static void
soak_sampler_init (SoakSampler *self)
{
}

void
models_set_up (const char *path)
{
  g_autoptr (GgoSampler) sampler = g_object_new (soak_sampler_get_type (), NULL);

  folder = g_file_new_for_path (path);
  options =
      g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", MAX_TOKENS, "sampler", sampler, NULL);
  for (int i = 0; i < N_VARIANTS; i++)
    onnx_inputs[i] = inputs_new (1 + 5 * i, WIDTH, i);
}

void
models_tear_down (void)
{
  g_object_unref (folder);
  g_object_unref (options);
  for (int i = 0; i < N_VARIANTS; i++)
    g_hash_table_unref (onnx_inputs[i]);
}

static GgoModelLoader *
loader_new (const char *name, const Settings *settings)
{
  g_autoptr (GFile) file = g_file_get_child (folder, name);

  return g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", settings->n_threads,
                       "backends", (const char *[]){ settings->backend, NULL }, NULL);
}

/* All sessions on one back end share a model, which hangs on the folder until the end. */
static GgoLanguageModel *
get_language_model (const char *backend)
{
  GgoLanguageModel *model = g_object_get_data (G_OBJECT (folder), backend);

  if (model == NULL)
    {
      g_autoptr (GgoModelLoader) loader =
          loader_new ("llama", &(Settings){ backend, get_most_threads (), 0 });

      model = MUST (ggo_model_loader_load_language_model, loader, NULL);
      g_object_set_data_full (G_OBJECT (folder), backend, model, g_object_unref);
    }
  return model;
}

static GObject *
create_session (const Settings *settings)
{
  return g_object_new (GGO_TYPE_SESSION, "model", get_language_model (settings->backend),
                       "priority", settings->priority, NULL);
}

static GBytes *
reply_to_bytes (GgoReply *reply)
{
  g_autoptr (GgoReply) owned = reply;

  if (owned == NULL)
    return NULL;
  g_assert_cmpuint (strlen (ggo_reply_get_text (owned)), ==, MAX_TOKENS);
  return g_bytes_new (ggo_reply_get_text (owned), MAX_TOKENS);
}

static GObject *
create_embedding_model (const Settings *settings)
{
  g_autoptr (GgoModelLoader) loader = loader_new ("bert", settings);

  return G_OBJECT (MUST (ggo_model_loader_load_embedding_model, loader, NULL));
}

/* With fewer plans than shapes, it keeps preparing and dropping them. */
static GObject *
create_onnx_model (const Settings *settings)
{
  g_autoptr (GFile) file = g_file_get_child (folder, "model.onnx");
  GObject *model = G_OBJECT (MUST (ggo_onnx_model_load, file, NULL));

  g_object_set (model, "backends", (const char *[]){ settings->backend, NULL }, "n-threads",
                settings->n_threads, "priority", settings->priority, "max-plans", N_VARIANTS - 1,
                NULL);
  return model;
}

/* The three functions of a workload, for a call with these arguments before its cancellable. */
#define DEFINE_CALLS(name, function, to_bytes, ...)                                                \
  static GBytes *run_##name (GObject *self, int variant, GCancellable *cancellable,                \
                             GError **error)                                                       \
  {                                                                                                \
    return to_bytes (function ((gpointer) self, ##__VA_ARGS__, cancellable, error));               \
  }                                                                                                \
                                                                                                   \
  static void start_##name (GObject *self, int variant, GCancellable *cancellable,                 \
                            GAsyncReadyCallback done, gpointer data)                               \
  {                                                                                                \
    function##_async ((gpointer) self, ##__VA_ARGS__, cancellable, done, data);                    \
  }                                                                                                \
                                                                                                   \
  static GBytes *finish_##name (GObject *self, GAsyncResult *result, GError **error)               \
  {                                                                                                \
    return to_bytes (function##_finish ((gpointer) self, result, error));                          \
  }

DEFINE_CALLS (generate, ggo_session_generate, reply_to_bytes, prompts[variant], options)
DEFINE_CALLS (send, ggo_session_send, reply_to_bytes, texts[variant][0], options)
DEFINE_CALLS (embed, ggo_embedding_model_embed, tensor_to_bytes, texts[variant])
DEFINE_CALLS (onnx, ggo_onnx_model_compute, results_to_bytes, onnx_inputs[variant])

static GObject *
create_loader (const Settings *settings)
{
  return G_OBJECT (loader_new ("bert", settings));
}

/* A load is judged by what its model computes. */
static GBytes *
model_to_bytes (GgoEmbeddingModel *model)
{
  g_autoptr (GgoEmbeddingModel) owned = model;

  return owned != NULL ? tensor_to_bytes (MUST (ggo_embedding_model_embed, owned, texts[0], NULL))
                       : NULL;
}

DEFINE_CALLS (load, ggo_model_loader_load_embedding_model, model_to_bytes)

#define CALLS(name) run_##name, start_##name, finish_##name

const Workload model_workloads[] = {
  { "a warm session", SCOPE_LANE, create_session, CALLS (generate) },
  { "a shared session", SCOPE_PROCESS, create_session, CALLS (generate) },
  { "a chat turn", SCOPE_CALL, create_session, CALLS (send) },
  { "embedding", SCOPE_PROCESS, create_embedding_model, CALLS (embed) },
  { "loading", SCOPE_CALL, create_loader, CALLS (load) },
  { "ONNX", SCOPE_PROCESS, create_onnx_model, CALLS (onnx) },
  { NULL },
};
