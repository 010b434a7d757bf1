#include "ggml-gobject/models/download/ggo-cached-model-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/ggo-enum-types.h"
#include "ggml-gobject/hub/ggo-hub-fetch-private.h"
#include "ggml-gobject/models/download/ggo-download-check-private.h"

/**
 * GgoCachedModel:
 *
 * A model as [method@GGML.ModelCache.list] found it. It is immutable, so threads may share it.
 *
 * Since: 0.2
 */

enum
{
  PROP_NAME = 1,
  PROP_REPOSITORY,
  PROP_FILE,
  PROP_SIZE,
  PROP_MODIFIED,
  PROP_KIND,
  PROP_HAS_VISION,
  PROP_COMPLETE,
  PROP_RUNNABLE,
  PROP_PROBLEM,
  N_PROPS
};

struct _GgoCachedModel
{
  GObject parent_instance;

  char *name;
  char *repository;
  GFile *file;
  guint64 size;
  GDateTime *modified;
  GgoModelKind kind;
  gboolean has_vision;
  gboolean complete;
  gboolean runnable;
  char *problem;
};

G_DEFINE_FINAL_TYPE (GgoCachedModel, ggo_cached_model, G_TYPE_OBJECT)

static void
ggo_cached_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoCachedModel *self = GGO_CACHED_MODEL (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, ggo_cached_model_get_name (self));
      break;
    case PROP_REPOSITORY:
      g_value_set_string (value, ggo_cached_model_get_repository (self));
      break;
    case PROP_FILE:
      g_value_set_object (value, self->file);
      break;
    case PROP_SIZE:
      g_value_set_uint64 (value, self->size);
      break;
    case PROP_MODIFIED:
      g_value_set_boxed (value, self->modified);
      break;
    case PROP_KIND:
      g_value_set_enum (value, (int) self->kind);
      break;
    case PROP_HAS_VISION:
      g_value_set_boolean (value, self->has_vision);
      break;
    case PROP_COMPLETE:
      g_value_set_boolean (value, self->complete);
      break;
    case PROP_RUNNABLE:
      g_value_set_boolean (value, self->runnable);
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, self->problem);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_cached_model_finalize (GObject *object)
{
  GgoCachedModel *self = GGO_CACHED_MODEL (object);

  g_free (self->name);
  g_free (self->repository);
  g_clear_object (&self->file);
  g_clear_pointer (&self->modified, g_date_time_unref);
  g_free (self->problem);
  G_OBJECT_CLASS (ggo_cached_model_parent_class)->finalize (object);
}

static void
ggo_cached_model_class_init (GgoCachedModelClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *properties[N_PROPS] = { NULL };

  object_class->get_property = ggo_cached_model_get_property;
  object_class->finalize = ggo_cached_model_finalize;

  /**
   * GgoCachedModel:name:
   *
   * What [class@GGML.Download] and [method@GGML.ModelCache.remove] take for this model, such as
   * `ORG/NAME` or `ORG/NAME:Q4_K_M`. No two models of a cache have the same.
   *
   * Since: 0.2
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, "", flags);

  /**
   * GgoCachedModel:repository:
   *
   * The repository's name on the hub, such as `distilbert/distilgpt2`.
   *
   * Since: 0.2
   */
  properties[PROP_REPOSITORY] = g_param_spec_string ("repository", NULL, NULL, "", flags);

  /**
   * GgoCachedModel:file:
   *
   * What the `load` functions take: a file, or the model's folder.
   *
   * Since: 0.2
   */
  properties[PROP_FILE] = g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, flags);

  /**
   * GgoCachedModel:size:
   *
   * The bytes of its files on disk. Removing it frees less if another model shares some.
   *
   * Since: 0.2
   */
  properties[PROP_SIZE] = g_param_spec_uint64 ("size", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  /**
   * GgoCachedModel:modified:
   *
   * When the last of its files was written, in local time.
   *
   * Since: 0.2
   */
  properties[PROP_MODIFIED] = g_param_spec_boxed ("modified", NULL, NULL, G_TYPE_DATE_TIME, flags);

  /**
   * GgoCachedModel:kind:
   *
   * Which class it was made for; %GGO_MODEL_KIND_INVALID if the library cannot tell.
   *
   * Since: 0.2
   */
  properties[PROP_KIND] =
      g_param_spec_enum ("kind", NULL, NULL, GGO_TYPE_MODEL_KIND, GGO_MODEL_KIND_INVALID, flags);

  /**
   * GgoCachedModel:has-vision:
   *
   * Whether it is a language model that takes images.
   *
   * Since: 0.2
   */
  properties[PROP_HAS_VISION] = g_param_spec_boolean ("has-vision", NULL, NULL, FALSE, flags);

  /**
   * GgoCachedModel:complete:
   *
   * Whether the cache has all of it. If not, fetching its name adds the rest.
   *
   * Since: 0.2
   */
  properties[PROP_COMPLETE] = g_param_spec_boolean ("complete", NULL, NULL, FALSE, flags);

  /**
   * GgoCachedModel:runnable:
   *
   * Whether it is complete, and its headers, settings and tokenizer pass the checks of loading.
   * Whether it fits in memory is for [method@GGML.ModelLoader.estimate_memory] to tell.
   *
   * Since: 0.2
   */
  properties[PROP_RUNNABLE] = g_param_spec_boolean ("runnable", NULL, NULL, FALSE, flags);

  /**
   * GgoCachedModel:problem:
   *
   * Why it is not runnable, or else %NULL.
   *
   * Since: 0.2
   */
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_cached_model_init (GgoCachedModel *self)
{
}

/* Fails with G_IO_ERROR_NOT_FOUND if a part is missing. */
static gboolean
check_files (GgoHubInventory *inventory,
             const GgoHubModel *model,
             gboolean names_file,
             GCancellable *cancellable,
             GError **error)
{
  const GgoHubDelegate delegate = { .list_settings = ggo_download_list_settings };
  g_autoptr (GFile) root = g_file_new_for_path (inventory->cache.root);
  g_autoptr (GFile) found = NULL;
  GgoHubSettings settings = {
    .repository = inventory->repository,
    .revision = model->snapshot->commit,
    .cache_dir = root,
  };

  if (!model->has_weights)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The weights have not been downloaded"));
  else if (model->weights == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("There are no weights in safetensors, GGUF or ONNX format"));
  else
    {
      if (names_file)
        settings.file_name = model->weights->name;
      found = ggo_hub_find (&settings, &delegate, cancellable, error);
    }
  return found != NULL;
}

static gboolean
check_loading (GgoCachedModel *self, GCancellable *cancellable, GError **error)
{
  GgoModelLoader *loader = ggo_model_loader_new (self->file);
  g_autoptr (GgoOnnxModel) onnx = NULL;
  gboolean loads = FALSE;

  self->kind = ggo_model_loader_detect_kind (loader, cancellable, error);
  if (self->kind == GGO_MODEL_KIND_ONNX_MODEL)
    loads = (onnx = ggo_model_loader_load_onnx_model (loader, cancellable, error)) != NULL;
  else if (self->kind != GGO_MODEL_KIND_INVALID)
    loads = ggo_model_loader_estimate_memory (loader, cancellable, error) > 0;
  self->has_vision = loads && ggo_model_loader_detect_vision (loader, cancellable, NULL);

  /* Its progress signals may still be on their way to the caller. */
  ggo_discard_on_caller (loader, g_object_unref);
  return loads;
}

/* The first sentence of @failure, without the long path of the snapshot. Lists of choices follow. */
static char *
describe (const GError *failure, GFile *snapshot)
{
  g_autoptr (GString) text = g_string_new (failure->message);
  g_autofree char *path = g_file_get_parse_name (snapshot);
  g_autofree char *as_folder = g_strconcat (path, "/", NULL);
  g_autofree char *as_subject = g_strconcat (path, ": ", NULL);
  const char *end;

  g_string_replace (text, as_folder, "", 0);
  g_string_replace (text, as_subject, "", 0);
  end = strstr (text->str, ". ");
  return g_utf8_make_valid (text->str, end != NULL ? end - text->str : -1);
}

GgoCachedModel *
ggo_cached_model_examine (GgoHubInventory *inventory,
                          const GgoHubModel *model,
                          GCancellable *cancellable)
{
  GgoCachedModel *self = g_object_new (GGO_TYPE_CACHED_MODEL, NULL);
  g_autofree char *path = ggo_hub_cache_get_path (&inventory->cache, model->snapshot->commit, NULL);
  g_autoptr (GFile) snapshot = g_file_new_for_path (path);
  g_autoptr (GError) failure = NULL;
  gboolean names_file =
      model->is_file || (model->weights != NULL && strchr (model->weights->name, '/'));

  self->name = g_strdup (model->name);
  self->repository = g_strdup (inventory->repository);
  self->file = g_file_new_build_filename (path, names_file ? model->weights->name : NULL, NULL);
  self->size = model->size;
  self->modified = g_date_time_new_from_unix_local (model->modified);

  self->complete = check_files (inventory, model, names_file, cancellable, &failure) ||
                   !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  self->runnable = failure == NULL && check_loading (self, cancellable, &failure);
  self->problem = failure != NULL ? describe (failure, snapshot) : NULL;
  return self;
}

/**
 * ggo_cached_model_get_name:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:name].
 *
 * Returns: the name
 *
 * Since: 0.2
 */
const char *
ggo_cached_model_get_name (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), "");

  return self->name != NULL ? self->name : "";
}

/**
 * ggo_cached_model_get_repository:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:repository].
 *
 * Returns: the repository's name
 *
 * Since: 0.2
 */
const char *
ggo_cached_model_get_repository (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), "");

  return self->repository != NULL ? self->repository : "";
}

/**
 * ggo_cached_model_get_file:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:file].
 *
 * Returns: (transfer none) (nullable): the file or folder
 *
 * Since: 0.2
 */
GFile *
ggo_cached_model_get_file (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), NULL);

  return self->file;
}

/**
 * ggo_cached_model_get_size:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:size].
 *
 * Returns: the size in bytes
 *
 * Since: 0.2
 */
guint64
ggo_cached_model_get_size (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), 0);

  return self->size;
}

/**
 * ggo_cached_model_get_modified:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:modified].
 *
 * Returns: (transfer none) (nullable): the time
 *
 * Since: 0.2
 */
GDateTime *
ggo_cached_model_get_modified (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), NULL);

  return self->modified;
}

/**
 * ggo_cached_model_get_kind:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:kind].
 *
 * Returns: the kind
 *
 * Since: 0.2
 */
GgoModelKind
ggo_cached_model_get_kind (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), GGO_MODEL_KIND_INVALID);

  return self->kind;
}

/**
 * ggo_cached_model_get_has_vision:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:has-vision].
 *
 * Returns: whether it takes images
 *
 * Since: 0.2
 */
gboolean
ggo_cached_model_get_has_vision (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), FALSE);

  return self->has_vision;
}

/**
 * ggo_cached_model_get_complete:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:complete].
 *
 * Returns: whether nothing is missing
 *
 * Since: 0.2
 */
gboolean
ggo_cached_model_get_complete (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), FALSE);

  return self->complete;
}

/**
 * ggo_cached_model_get_runnable:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:runnable].
 *
 * Returns: whether the library can run it
 *
 * Since: 0.2
 */
gboolean
ggo_cached_model_get_runnable (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), FALSE);

  return self->runnable;
}

/**
 * ggo_cached_model_get_problem:
 * @self: a cached model
 *
 * Gets [property@GGML.CachedModel:problem].
 *
 * Returns: (nullable): the reason
 *
 * Since: 0.2
 */
const char *
ggo_cached_model_get_problem (GgoCachedModel *self)
{
  g_return_val_if_fail (GGO_IS_CACHED_MODEL (self), NULL);

  return self->problem;
}
