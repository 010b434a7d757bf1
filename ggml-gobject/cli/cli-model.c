/* Finds and loads the model that an argument names. */
#include "ggml-gobject/cli/cli.h"

#define HUB_PREFIX "hf:"

static int n_threads;
static int context_length;
static char *weight_type;
static char *cache_type;
static char **backends;
static char **adapters;

const GOptionEntry cli_model_options[] = {
  { "threads", 'j', 0, G_OPTION_ARG_INT, &n_threads, "Compute on N threads (default: all cores)",
    "N" },
  { "context-length", 'c', 0, G_OPTION_ARG_INT, &context_length, "Make room for N tokens", "N" },
  { "weight-type", 0, 0, G_OPTION_ARG_FILENAME, &weight_type,
    "Convert weights while loading, as to Q8_0", "TYPE" },
  { "cache-type", 0, 0, G_OPTION_ARG_FILENAME, &cache_type,
    "Keep the KV cache as F32, F16, BF16 or Q8_0", "TYPE" },
  { "backend", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &backends, "Prefer this back end (repeatable)",
    "NAME" },
  G_OPTION_ENTRY_NULL,
};

const GOptionEntry cli_session_options[] = {
  { "adapter", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &adapters, "Apply a LoRA adapter (repeatable)",
    "PATH" },
  G_OPTION_ENTRY_NULL,
};

static void
show_download (GgoDownload *download, guint64 n_done, guint64 n_total, gpointer data)
{
  g_autofree char *detail =
      g_strdup_printf ("%.1f of %.1f MB", (double) n_done / 1e6, (double) n_total / 1e6);

  cli_progress_show ("Downloading", (double) n_done / (double) MAX (n_total, 1), detail);
}

static gboolean
check_no_address (const char *name, GError **error)
{
  return !(g_str_has_prefix (name, "https://") || g_str_has_prefix (name, "http://")) ||
         cli_fail (error, CLI_USAGE,
                   "A model is not named by its web address. Say “" HUB_PREFIX
                   "ORG/NAME” or “" HUB_PREFIX "ORG/NAME/FILE”");
}

GgoDownload *
cli_download_new (const char *name, GError **error)
{
  const char *rest = name + (g_str_has_prefix (name, HUB_PREFIX) ? strlen (HUB_PREFIX) : 0);
  /* Hugging Face's own tools write hf://ORG/NAME. */
  g_autofree char *repository = g_strdup (rest + (g_str_has_prefix (name, "hf://") ? 2 : 0));
  GgoDownload *download;
  char *slash;

  if (!check_no_address (rest, error) || !cli_decode (&repository, error))
    return NULL;

  slash = strchr (repository, '/');
  slash = slash != NULL ? strchr (slash + 1, '/') : NULL;
  if (slash != NULL)
    *slash = '\0';

  download = ggo_download_new (repository);
  if (slash != NULL && slash[1] != '\0')
    g_object_set (download, "file-name", slash + 1, NULL);
  g_signal_connect (download, "progress", G_CALLBACK (show_download), NULL);
  return download;
}

GFile *
cli_locate (const char *argument, GError **error)
{
  g_autoptr (GgoDownload) download = NULL;
  g_autofree char *shown = NULL;
  const char *slash = strchr (argument, '/');
  GFile *file;

  if (g_str_has_prefix (argument, HUB_PREFIX))
    {
      download = cli_download_new (argument, error);
      file = download != NULL ? ggo_download_fetch (download, cli_cancellable, error) : NULL;
      cli_progress_clear ();
      return file;
    }

  if (!check_no_address (argument, error))
    return NULL;

  /* A mistyped path must not reach the network, so a name on the hub gets only a hint. */
  if (g_ascii_isalnum (argument[0]) && slash != NULL && slash == strrchr (argument, '/'))
    {
      g_autofree char *folder = g_strndup (argument, (gsize) (slash - argument));

      shown = g_filename_display_name (argument);
      if (!g_file_test (folder, G_FILE_TEST_EXISTS))
        {
          cli_fail (error, CLI_NOT_FOUND,
                    "There is no file or folder “%s”. To download it, say “" HUB_PREFIX "%s”",
                    shown, shown);
          return NULL;
        }
    }
  if (argument[0] != '\0')
    return g_file_new_for_path (argument);

  cli_fail (error, CLI_USAGE, "The model's name is empty");
  return NULL;
}

static gboolean
check_options (GError **error)
{
  return cli_check_range ("--threads", n_threads, 0, 256, error) &&
         cli_check_range ("--context-length", context_length, 0, G_MAXINT, error) &&
         cli_decode_all (backends, error);
}

GgoModelLoader *
cli_loader_new (GFile *file, GError **error)
{
  GgoDataType weights, cache;
  GgoWeightMix mix;
  GgoModelLoader *loader;

  if (!check_options (error) ||
      !cli_parse_weights ("--weight-type", weight_type, &weights, &mix, error) ||
      !cli_parse_type ("--cache-type", cache_type, "F32, F16, BF16, Q8_0", &cache, error))
    return NULL;

  loader = g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", n_threads,
                         "context-length", context_length, "weight-type", weights, "weight-mix",
                         mix, "cache-type", cache, "backends", backends, NULL);
  cli_progress_follow (loader, "Loading");
  return loader;
}

static gboolean
add_adapter (GgoSession *session, GgoLanguageModel *model, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GgoAdapter) adapter = ggo_adapter_load (model, file, cli_cancellable, error);

  return adapter != NULL && ggo_session_add_adapter (session, adapter, 1, error);
}

GgoSession *
cli_load_session (const char *argument, GError **error)
{
  g_autoptr (GFile) file = cli_locate (argument, error);
  g_autoptr (GgoModelLoader) loader = file != NULL ? cli_loader_new (file, error) : NULL;
  g_autoptr (GgoLanguageModel) model =
      loader != NULL ? ggo_model_loader_load_language_model (loader, cli_cancellable, error) : NULL;
  g_autoptr (GgoSession) session = model != NULL ? ggo_session_new (model) : NULL;

  for (char **path = adapters; session != NULL && path != NULL && *path != NULL; path++)
    if (!add_adapter (session, model, *path, error))
      return NULL;
  return g_steal_pointer (&session);
}

static gboolean
holds (GFile *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (folder, name);

  return g_file_query_exists (file, cli_cancellable);
}

/* A folder with both kinds of weights counts as its safetensors. */
gboolean
cli_is_onnx (GFile *file)
{
  g_autofree char *name = g_ascii_strdown (g_file_peek_path (file), -1);

  return g_str_has_suffix (name, ".onnx") ||
         ((holds (file, "model.onnx") || holds (file, "onnx/model.onnx")) &&
          !holds (file, "model.safetensors") && !holds (file, "model.safetensors.index.json"));
}

GgoOnnxModel *
cli_load_onnx (GFile *file, GError **error)
{
  GgoOnnxModel *model;

  if (context_length != 0 || weight_type != NULL || cache_type != NULL)
    {
      cli_fail (error, CLI_USAGE,
                "--context-length, --weight-type and --cache-type do not apply to an ONNX model");
      return NULL;
    }

  model = check_options (error) ? ggo_onnx_model_load (file, cli_cancellable, error) : NULL;
  if (model != NULL)
    g_object_set (model, "n-threads", n_threads, "backends", backends, NULL);
  return model;
}
