/* The files of models.py, and the workloads that load, list or run a model without a session. */
#include "soak.h"

#define WIDTH 16

static const char *const texts[N_VARIANTS][4] = {
  { "one" },
  { "two", "texts" },
  { "a", "muchlongerthantheothers", "text" },
};

static GFile *folder;
static GHashTable *shared_models;
static GHashTable *onnx_inputs[N_VARIANTS];

void
models_set_up (const char *path)
{
  folder = g_file_new_for_path (path);
  shared_models = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  for (int i = 0; i < N_VARIANTS; i++)
    onnx_inputs[i] = inputs_new (1 + 5 * i, WIDTH, i);
}

void
models_tear_down (void)
{
  g_object_unref (folder);
  g_hash_table_unref (shared_models);
  for (int i = 0; i < N_VARIANTS; i++)
    g_hash_table_unref (onnx_inputs[i]);
}

GFile *
file_new (const char *name)
{
  return g_file_get_child (folder, name);
}

GgoModelLoader *
loader_new (const char *name, const Settings *settings)
{
  g_autoptr (GFile) file = file_new (name);

  return g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", settings->n_threads,
                       "backends", (const char *[]){ settings->backend, NULL }, NULL);
}

gpointer
get_model (const char *name, const char *backend)
{
  g_autofree char *key = g_strjoin (" ", name, backend, NULL);
  gpointer model = g_hash_table_lookup (shared_models, key);

  if (model == NULL)
    {
      g_autoptr (GgoModelLoader) loader =
          loader_new (name, &(Settings){ backend, get_most_threads (), 0 });

      model = g_str_equal (name, "whisper")
                  ? MUST (ggo_model_loader_load_speech_model, loader, NULL)
                  : MUST (ggo_model_loader_load_language_model, loader, NULL);
      g_hash_table_insert (shared_models, g_steal_pointer (&key), model);
    }
  return model;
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
  g_autoptr (GFile) file = file_new ("model.onnx");
  GObject *model = G_OBJECT (MUST (ggo_onnx_model_load, file, NULL));

  g_object_set (model, "backends", (const char *[]){ settings->backend, NULL }, "n-threads",
                settings->n_threads, "priority", settings->priority, "max-plans", N_VARIANTS - 1,
                NULL);
  return model;
}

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

static GObject *
create_classifier (const Settings *settings)
{
  g_autoptr (GgoModelLoader) loader = loader_new ("classifier", settings);

  return G_OBJECT (MUST (ggo_model_loader_load_text_classifier, loader, NULL));
}

static GBytes *
classifications_to_bytes (GPtrArray *classifications)
{
  g_autoptr (GPtrArray) owned = classifications;
  GByteArray *bytes;

  if (owned == NULL)
    return NULL;

  bytes = g_byte_array_new ();
  for (guint i = 0; i < owned->len; i++)
    {
      gsize n_labels;
      const float *logits = ggo_classification_get_logits (owned->pdata[i], &n_labels);

      g_byte_array_append (bytes, (gconstpointer) logits, n_labels * sizeof *logits);
    }
  return g_byte_array_free_to_bytes (bytes);
}

DEFINE_CALLS (classify,
              ggo_text_classifier_classify,
              classifications_to_bytes,
              texts[variant],
              NULL)

static GObject *
create_cache (const Settings *settings)
{
  g_autoptr (GFile) file = file_new ("hub");

  return G_OBJECT (ggo_model_cache_new (file));
}

static GBytes *
cached_models_to_bytes (GPtrArray *models)
{
  g_autoptr (GPtrArray) owned = models;
  GString *text;

  if (owned == NULL)
    return NULL;

  g_assert_cmpuint (owned->len, ==, 2);
  text = g_string_new (NULL);
  for (guint i = 0; i < owned->len; i++)
    {
      GgoCachedModel *model = owned->pdata[i];

      g_assert_cmpstr (ggo_cached_model_get_problem (model), ==, NULL);
      g_string_append_printf (text, "%s %d %" G_GUINT64_FORMAT "\n",
                              ggo_cached_model_get_name (model), ggo_cached_model_get_kind (model),
                              ggo_cached_model_get_size (model));
    }
  return g_string_free_to_bytes (text);
}

DEFINE_CALLS (list, ggo_model_cache_list, cached_models_to_bytes)

const Workload model_workloads[] = {
  { "embedding", SCOPE_PROCESS, create_embedding_model, CALLS (embed), TRAIT_NONE },
  { "classifying", SCOPE_PROCESS, create_classifier, CALLS (classify), TRAIT_NONE },
  { "loading", SCOPE_CALL, create_loader, CALLS (load), TRAIT_ONE_VARIANT },
  { "listing", SCOPE_PROCESS, create_cache, CALLS (list), TRAIT_CPU_ONLY | TRAIT_ONE_VARIANT },
  { "ONNX", SCOPE_PROCESS, create_onnx_model, CALLS (onnx), TRAIT_NONE },
  { NULL },
};
