#include "ggml-gobject/models/download/ggo-download.h"

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/hub/ggo-hub-fetch-private.h"
#include "ggml-gobject/hub/ggo-transport-private.h"
#include "ggml-gobject/models/download/ggo-download-check-private.h"

/**
 * GgoDownload:
 *
 * Fetches a model by name from the Hugging Face hub, into the cache that it shares with
 * `huggingface_hub`.
 *
 * ```python
 * model = GGML.LanguageModel.load(GGML.Download("distilbert/distilgpt2").fetch())
 * ```
 *
 * By default it fetches only what this library needs to run the model. A fetch copies the
 * properties when it starts, and takes those that are unset from the environment.
 */

enum
{
  PROP_REPOSITORY = 1,
  PROP_REVISION,
  PROP_FILE_NAME,
  PROP_PATTERNS,
  PROP_ENDPOINT,
  PROP_TOKEN,
  PROP_CACHE_DIR,
  PROP_OFFLINE,
  N_PROPS
};

struct _GgoDownload
{
  GObject parent_instance;

  GgoMutex mutex;
  GValue values[N_PROPS];
};

G_DEFINE_FINAL_TYPE (GgoDownload, ggo_download, G_TYPE_OBJECT)

static GParamSpec *properties[N_PROPS];
static guint progress_signal;

static void
ggo_download_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoDownload *self = GGO_DOWNLOAD (object);

  ggo_mutex_lock (&self->mutex);
  g_value_copy (&self->values[id], value);
  ggo_mutex_unlock (&self->mutex);
}

static void
ggo_download_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoDownload *self = GGO_DOWNLOAD (object);
  g_auto (GValue) old = G_VALUE_INIT; /* freed outside the lock, as that may run binding code */

  ggo_mutex_lock (&self->mutex);
  old = self->values[id];
  self->values[id] = (GValue) G_VALUE_INIT;
  g_value_copy (value, g_value_init (&self->values[id], pspec->value_type));
  ggo_mutex_unlock (&self->mutex);
}

static void
ggo_download_finalize (GObject *object)
{
  GgoDownload *self = GGO_DOWNLOAD (object);

  for (guint id = 1; id < N_PROPS; id++)
    g_value_unset (&self->values[id]);
  ggo_mutex_clear (&self->mutex);
  G_OBJECT_CLASS (ggo_download_parent_class)->finalize (object);
}

static void
ggo_download_class_init (GgoDownloadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = ggo_download_get_property;
  object_class->set_property = ggo_download_set_property;
  object_class->finalize = ggo_download_finalize;

  /**
   * GgoDownload:repository:
   *
   * The model's name on the hub, such as `distilbert/distilgpt2`. It may go on with `@REVISION`,
   * and then with `/FILE` or with a quantization, as in `ORG/NAME:Q4_K_M`.
   */
  properties[PROP_REPOSITORY] = g_param_spec_string ("repository", NULL, NULL, NULL, flags);

  /**
   * GgoDownload:revision:
   *
   * A branch, a tag or a commit. Unset, it is `main`.
   */
  properties[PROP_REVISION] = g_param_spec_string ("revision", NULL, NULL, NULL, flags);

  /**
   * GgoDownload:file-name:
   *
   * The file to fetch and return, by its path in the repository. A model's other parts and its
   * configuration come with it.
   */
  properties[PROP_FILE_NAME] = g_param_spec_string ("file-name", NULL, NULL, NULL, flags);

  /**
   * GgoDownload:patterns:
   *
   * Globs for the files to fetch in place of the default choice, or beside
   * [property@GGML.Download:file-name]. `*` and `?` also match a slash.
   */
  properties[PROP_PATTERNS] = g_param_spec_boxed ("patterns", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoDownload:endpoint:
   *
   * The hub's address. Unset, it is `HF_ENDPOINT`, or else `https://huggingface.co`.
   */
  properties[PROP_ENDPOINT] = g_param_spec_string ("endpoint", NULL, NULL, NULL, flags);

  /**
   * GgoDownload:token:
   *
   * The access token, which is sent to the endpoint's origin alone and cannot be read back.
   * Unset, it is `HF_TOKEN`, or else the one that `hf auth login` saved. Empty, none is sent.
   */
  properties[PROP_TOKEN] =
      g_param_spec_string ("token", NULL, NULL, NULL, G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS);

  /**
   * GgoDownload:cache-dir:
   *
   * The cache, a local folder. Unset, it is `HF_HUB_CACHE`, or else `hub` in `HF_HOME`, or else
   * `huggingface/hub` in the user's cache folder.
   */
  properties[PROP_CACHE_DIR] = g_param_spec_object ("cache-dir", NULL, NULL, G_TYPE_FILE, flags);

  /**
   * GgoDownload:offline:
   *
   * Whether to look in the cache alone. It starts as `HF_HUB_OFFLINE` says.
   */
  properties[PROP_OFFLINE] = g_param_spec_boolean ("offline", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoDownload::progress:
   * @self: the object
   * @n_done: the bytes that have arrived, with those of an earlier attempt
   * @n_total: the bytes of all files that the cache lacks
   *
   * Emitted up to 20 times a second, on the caller's thread or main context. @n_done rises from
   * 0, and equals @n_total once all is verified. A fetch that needs no bytes does not emit it.
   */
  progress_signal = g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT64, G_TYPE_UINT64);
}

static void
ggo_download_init (GgoDownload *self)
{
  ggo_mutex_init (&self->mutex);
  for (guint id = 1; id < N_PROPS; id++)
    g_value_init (&self->values[id], properties[id]->value_type);
  g_value_set_boolean (&self->values[PROP_OFFLINE], ggo_hub_is_offline_by_default ());
}

/**
 * ggo_download_is_supported:
 *
 * Tells whether the module that downloads with libsoup is installed, without loading it. If it
 * is not, a fetch finds only what the cache has.
 *
 * Returns: whether models can be downloaded
 */
gboolean
ggo_download_is_supported (void)
{
  return ggo_transport_is_installed ();
}

/**
 * ggo_download_new:
 * @repository: the model's name on the hub, such as `distilbert/distilgpt2`
 *
 * Makes a download with the default options. Nothing happens before a fetch.
 *
 * Returns: (transfer full): the download
 */
GgoDownload *
ggo_download_new (const char *repository)
{
  return g_object_new (GGO_TYPE_DOWNLOAD, "repository", repository, NULL);
}

typedef struct
{
  GgoDownload *download; /* the call keeps it alive */
  guint64 n_done;
  guint64 n_total;
} Progress;

static void
emit_progress (gpointer data)
{
  const Progress *progress = data;

  g_signal_emit (progress->download, progress_signal, 0, progress->n_done, progress->n_total);
}

static void
post_progress (guint64 n_done, guint64 n_total, gpointer download)
{
  Progress progress = { download, n_done, n_total };

  ggo_call_post (emit_progress, g_memdup2 (&progress, sizeof progress), g_free);
}

typedef struct
{
  GgoDownload *download;
  GgoHubSettings settings;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  g_object_unref (job->download);
  ggo_hub_settings_clear (&job->settings);
  g_free (job);
}

static gpointer
run_job (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;
  const GgoHubDelegate delegate = {
    .check_model = ggo_download_check_model,
    .list_settings = ggo_download_list_settings,
    .progress = post_progress,
    .data = job->download,
  };

  return ggo_hub_fetch (&job->settings, &delegate, cancellable, error);
}

static GgoCallSpec
make_spec (GgoDownload *self)
{
  Job *job = g_new0 (Job, 1);

  job->download = g_object_ref (self);
  ggo_mutex_lock (&self->mutex);
  job->settings = (GgoHubSettings){
    .repository = g_value_dup_string (&self->values[PROP_REPOSITORY]),
    .revision = g_value_dup_string (&self->values[PROP_REVISION]),
    .file_name = g_value_dup_string (&self->values[PROP_FILE_NAME]),
    .patterns = g_value_dup_boxed (&self->values[PROP_PATTERNS]),
    .endpoint = g_value_dup_string (&self->values[PROP_ENDPOINT]),
    .token = g_value_dup_string (&self->values[PROP_TOKEN]),
    .cache_dir = g_value_dup_object (&self->values[PROP_CACHE_DIR]),
    .offline = g_value_get_boolean (&self->values[PROP_OFFLINE]),
  };
  ggo_mutex_unlock (&self->mutex);
  ggo_hub_settings_read_environment (&job->settings);

  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_download_fetch_async,
    .func = run_job,
    .data = job,
    .data_free = job_free,
    .result_free = g_object_unref,
    .uses_network = TRUE,
  };
}

/**
 * ggo_download_fetch:
 * @self: a download
 * @cancellable: (nullable): stops the fetch; a later one goes on from there
 * @error: return location for an error
 *
 * Brings the model's files into the cache, and verifies those that it downloads. If the hub does
 * not tell what the revision holds, a whole copy in the cache serves.
 *
 * Of several quantizations it takes Q4_K_M, or else Q8_0. If the disk has no room for all that is
 * missing, it fails at once with %G_IO_ERROR_NO_SPACE.
 *
 * Any other repository with several models fails with %GGO_ERROR_INVALID_ARGUMENT, and a message
 * that lists the choices for [property@GGML.Download:file-name]. A model in safetensors whose
 * architecture or tokenizer this library cannot read fails before its weights are downloaded,
 * unless that property or [property@GGML.Download:patterns] asks for them.
 *
 * Returns: (transfer full): what the `load` functions take: the file that was named, a GGUF or
 *   ONNX file, or else the model's folder
 */
GFile *
ggo_download_fetch (GgoDownload *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_DOWNLOAD (self), NULL);

  spec = make_spec (self);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_download_fetch_async:
 * @self: a download
 * @cancellable: (nullable): stops the fetch; a later one goes on from there
 * @callback: (scope async): called when the fetch has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Download.fetch] on another thread.
 */
void
ggo_download_fetch_async (GgoDownload *self,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_DOWNLOAD (self));

  spec = make_spec (self);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_download_fetch_finish:
 * @self: a download
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Download.fetch_async].
 *
 * Returns: (transfer full): the model's file or folder
 */
GFile *
ggo_download_fetch_finish (GgoDownload *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_download_fetch_async, result, error);
}
