#include "ggml-gobject/models/download/ggo-model-cache.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/download/ggo-cached-model-private.h"

/**
 * GgoModelCache:
 *
 * The models on disk that [class@GGML.Download] and `huggingface_hub` have fetched.
 *
 * ```python
 * for model in GGML.ModelCache().list():
 *     print(model.get_name(), model.get_size(), model.get_problem())
 * ```
 *
 * Since: 0.2
 */

enum
{
  PROP_FOLDER = 1,
};

struct _GgoModelCache
{
  GObject parent_instance;

  GFile *folder;
};

G_DEFINE_FINAL_TYPE (GgoModelCache, ggo_model_cache, G_TYPE_OBJECT)

static void
ggo_model_cache_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, GGO_MODEL_CACHE (object)->folder);
}

static void
ggo_model_cache_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GFile *folder = g_value_dup_object (value);

  GGO_MODEL_CACHE (object)->folder = folder != NULL ? folder : ggo_hub_get_default_cache ();
}

static void
ggo_model_cache_finalize (GObject *object)
{
  g_clear_object (&GGO_MODEL_CACHE (object)->folder);
  G_OBJECT_CLASS (ggo_model_cache_parent_class)->finalize (object);
}

static void
ggo_model_cache_class_init (GgoModelCacheClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_model_cache_get_property;
  object_class->set_property = ggo_model_cache_set_property;
  object_class->finalize = ggo_model_cache_finalize;

  /**
   * GgoModelCache:folder:
   *
   * The cache, a local folder, which need not exist. The default is that of
   * [property@GGML.Download:cache-dir] when the object is made.
   *
   * Since: 0.2
   */
  g_object_class_install_property (
      object_class, PROP_FOLDER,
      g_param_spec_object ("folder", NULL, NULL, G_TYPE_FILE,
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void
ggo_model_cache_init (GgoModelCache *self)
{
}

/**
 * ggo_model_cache_new:
 * @folder: (nullable): the cache, or %NULL for the one that downloads use by default
 *
 * Makes the object, and reads nothing yet.
 *
 * Returns: (transfer full): the cache
 *
 * Since: 0.2
 */
GgoModelCache *
ggo_model_cache_new (GFile *folder)
{
  g_return_val_if_fail (folder == NULL || G_IS_FILE (folder), NULL);

  return g_object_new (GGO_TYPE_MODEL_CACHE, "folder", folder, NULL);
}

/**
 * ggo_model_cache_get_folder:
 * @self: a cache
 *
 * Gets [property@GGML.ModelCache:folder].
 *
 * Returns: (transfer none): the folder
 *
 * Since: 0.2
 */
GFile *
ggo_model_cache_get_folder (GgoModelCache *self)
{
  g_return_val_if_fail (GGO_IS_MODEL_CACHE (self), NULL);

  return self->folder;
}

typedef struct
{
  char *root; /* NULL unless it is local */
  char *name;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  g_free (job->root);
  g_free (job->name);
  g_free (job);
}

static GFile *
open_root (const Job *job, GError **error)
{
  if (job->root != NULL)
    return g_file_new_for_path (job->root);
  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               _ ("The cache must be a local folder"));
  return NULL;
}

static int
compare_models (gconstpointer a, gconstpointer b)
{
  const char *first = ggo_cached_model_get_name (*(GgoCachedModel **) a);
  const char *second = ggo_cached_model_get_name (*(GgoCachedModel **) b);
  int order = g_ascii_strcasecmp (first, second);

  return order != 0 ? order : strcmp (first, second);
}

static gpointer
list_models (gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) models = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GFile) root = open_root (data, error);
  g_auto (GStrv) repositories = root != NULL ? ggo_hub_list_repositories (root, error) : NULL;

  if (repositories == NULL)
    return NULL;

  for (char **repository = repositories; *repository != NULL; repository++)
    {
      g_autoptr (GgoHubInventory) inventory =
          ggo_hub_inventory_new (root, *repository, cancellable, error);

      if (inventory == NULL)
        return NULL;
      for (guint i = 0; i < inventory->models->len; i++)
        {
          g_ptr_array_add (models, ggo_cached_model_examine (inventory, inventory->models->pdata[i],
                                                             cancellable));
          if (g_cancellable_set_error_if_cancelled (cancellable, error))
            return NULL;
        }
    }
  g_ptr_array_sort (models, compare_models);
  return g_steal_pointer (&models);
}

static gpointer
remove_model (gpointer data, GCancellable *cancellable, GError **error)
{
  const Job *job = data;
  g_autoptr (GFile) root = open_root (job, error);

  return GINT_TO_POINTER (root != NULL && ggo_hub_remove (root, job->name, cancellable, error));
}

static GgoCallSpec
make_spec (GgoModelCache *self, const char *name)
{
  /* Removals wait for each other, since each would find the other's lock. */
  static const gconstpointer removals = &removals;
  Job job = { g_file_get_path (self->folder), g_strdup (name) };

  return (GgoCallSpec){
    .source = self,
    .source_tag = name != NULL ? (gpointer) ggo_model_cache_remove_async
                               : (gpointer) ggo_model_cache_list_async,
    .func = name != NULL ? remove_model : list_models,
    .data = g_memdup2 (&job, sizeof job),
    .data_free = job_free,
    .result_free = name != NULL ? NULL : (GDestroyNotify) g_ptr_array_unref,
    .resources = &removals,
    .n_resources = name != NULL ? 1 : 0,
  };
}

/**
 * ggo_model_cache_list:
 * @self: a cache
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Finds the models, and reads the headers, settings and tokenizer of each. It changes nothing and
 * uses no network. Each GGUF, ONNX or whisper.cpp file is a model of its own, and so is each
 * revision. Models that cannot run or are not complete are listed too, since they take room.
 *
 * Returns: (transfer container) (element-type GgoCachedModel): the models, sorted by name
 *
 * Since: 0.2
 */
GPtrArray *
ggo_model_cache_list (GgoModelCache *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_CACHE (self), NULL);

  spec = make_spec (self, NULL);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_model_cache_list_async:
 * @self: a cache
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelCache.list] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_cache_list_async (GgoModelCache *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_CACHE (self));

  spec = make_spec (self, NULL);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_cache_list_finish:
 * @self: a cache
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelCache.list_async].
 *
 * Returns: (transfer container) (element-type GgoCachedModel): the models, sorted by name
 *
 * Since: 0.2
 */
GPtrArray *
ggo_model_cache_list_finish (GgoModelCache *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_model_cache_list_async, result, error);
}

/**
 * ggo_model_cache_remove:
 * @self: a cache
 * @name: a [property@GGML.CachedModel:name], or a shorter one that can mean only one model
 * @cancellable: (nullable): ends the call early, unless it has begun to delete
 * @error: return location for an error
 *
 * Deletes a model's files, but for those that another model, revision or repository shares. Other
 * programs that use the cache lose the model too.
 *
 * It fails with %G_IO_ERROR_NOT_FOUND if there is no such model, with %GGO_ERROR_INVALID_ARGUMENT if
 * there are several, and with %G_IO_ERROR_BUSY while files of its repository are being downloaded.
 *
 * Returns: whether it was removed
 *
 * Since: 0.2
 */
gboolean
ggo_model_cache_remove (GgoModelCache *self,
                        const char *name,
                        GCancellable *cancellable,
                        GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_CACHE (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  spec = make_spec (self, name);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_model_cache_remove_async:
 * @self: a cache
 * @name: a [property@GGML.CachedModel:name], or a shorter one that can mean only one model
 * @cancellable: (nullable): ends the call early, unless it has begun to delete
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelCache.remove] on another thread.
 *
 * Since: 0.2
 */
void
ggo_model_cache_remove_async (GgoModelCache *self,
                              const char *name,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_CACHE (self));
  g_return_if_fail (name != NULL);

  spec = make_spec (self, name);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_cache_remove_finish:
 * @self: a cache
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelCache.remove_async].
 *
 * Returns: whether it was removed
 *
 * Since: 0.2
 */
gboolean
ggo_model_cache_remove_finish (GgoModelCache *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_model_cache_remove_async, result, error) != NULL;
}
