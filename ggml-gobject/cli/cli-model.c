/* Finds and loads the model that an argument names. */
#include "ggml-gobject/cli/cli.h"

#define NAMING_ADVICE                                                                              \
  "Models are named as on Hugging Face, such as “" CLI_HUB_PREFIX "ORG/NAME:Q4_K_M”"

static int n_threads;
static int context_length;
static char *weight_type;
static char *cache_type;
static char **backends;
static char **adapters;
static char *projector_path;
static int max_image_tokens;
static char *draft;
static gboolean never_speculates;
static char *cache_path;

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
  { "mmproj", 0, 0, G_OPTION_ARG_FILENAME, &projector_path, "The vision tower of a GGUF model",
    "FILE" },
  { "max-image-tokens", 0, 0, G_OPTION_ARG_INT, &max_image_tokens, "Shrink each image to N tokens",
    "N" },
  { "draft", 0, 0, G_OPTION_ARG_FILENAME, &draft, "Let this smaller model guess ahead", "MODEL" },
  { "no-speculate", 0, 0, G_OPTION_ARG_NONE, &never_speculates, "Compute one token at a time",
    NULL },
  G_OPTION_ENTRY_NULL,
};

const GOptionEntry cli_cache_options[] = {
  { "cache-dir", 0, 0, G_OPTION_ARG_FILENAME, &cache_path, "Use this cache, not the shared one",
    "FOLDER" },
  G_OPTION_ENTRY_NULL,
};

GFile *
cli_get_cache_folder (void)
{
  return cache_path != NULL ? g_file_new_for_path (cache_path) : NULL;
}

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
                   "A model is not named by its web address. Say “" CLI_HUB_PREFIX
                   "ORG/NAME” or “" CLI_HUB_PREFIX "ORG/NAME/FILE”");
}

/* Hugging Face's own tools write the first, and Ollama the last two. */
static const char *
skip_hub_prefix (const char *argument)
{
  static const char *const prefixes[] = { "hf://", CLI_HUB_PREFIX, "hf.co/", "huggingface.co/" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (argument, prefixes[i]))
      return argument + strlen (prefixes[i]);
  return argument;
}

char *
cli_parse_hub_name (const char *argument, GError **error)
{
  const char *rest = skip_hub_prefix (argument);
  g_autofree char *name = g_strndup (rest, strlen (rest) - g_str_has_suffix (rest, "/"));

  return check_no_address (name, error) && cli_decode (&name, error) ? g_steal_pointer (&name)
                                                                     : NULL;
}

GgoDownload *
cli_download_new (const char *argument, GError **error)
{
  g_autofree char *name = cli_parse_hub_name (argument, error);
  GgoDownload *download = name != NULL ? ggo_download_new (name) : NULL;

  if (download != NULL)
    g_signal_connect (download, "progress", G_CALLBACK (show_download), NULL);
  return download;
}

GFile *
cli_fetch (GgoDownload *download, GError **error)
{
  GFile *file = ggo_download_fetch (download, cli_cancellable, error);
  g_autofree char *name = NULL;

  cli_progress_clear ();
  g_object_get (download, "repository", &name, NULL);
  if (strchr (name, '/') == NULL &&
      (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED) ||
       g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)))
    {
      g_autofree char *message = (*error)->message;

      (*error)->message = g_strconcat (message, "\n  " NAMING_ADVICE, NULL);
    }
  return file;
}

/* A mistyped path must not reach the network, so a name without a prefix means only the cache. */
static GFile *
find_downloaded (const char *argument, const char *shown, GError **error)
{
  g_autoptr (GgoDownload) download = cli_download_new (argument, NULL);
  GFile *file = NULL;

  if (download != NULL)
    {
      g_object_set (download, "offline", TRUE, NULL);
      file = ggo_download_fetch (download, cli_cancellable, NULL);
    }
  if (file == NULL && !g_cancellable_set_error_if_cancelled (cli_cancellable, error))
    cli_fail (error, CLI_NOT_FOUND,
              "There is no file or folder “%s”. To download it, say “" CLI_HUB_PREFIX "%s”", shown,
              shown);
  return file;
}

GFile *
cli_locate (const char *argument, GError **error)
{
  g_autofree char *shown = g_filename_display_name (argument);
  const char *slash = strchr (argument, '/');
  gboolean exists = g_file_test (argument, G_FILE_TEST_EXISTS);

  if (g_str_has_prefix (argument, CLI_HUB_PREFIX) ||
      (skip_hub_prefix (argument) != argument && !exists))
    {
      g_autoptr (GgoDownload) download = cli_download_new (argument, error);

      return download != NULL ? cli_fetch (download, error) : NULL;
    }

  if (!check_no_address (argument, error))
    return NULL;

  if (g_ascii_isalnum (argument[0]) && slash != NULL && slash == strrchr (argument, '/'))
    {
      g_autofree char *folder = g_strndup (argument, (gsize) (slash - argument));

      if (!g_file_test (folder, G_FILE_TEST_EXISTS))
        return find_downloaded (argument, shown, error);
    }

  if (argument[0] == '\0')
    cli_fail (error, CLI_USAGE, "The model's name is empty");
  else if (!exists && slash == NULL &&
           !g_regex_match_simple ("\\.[a-z]+$", shown, G_REGEX_CASELESS, 0))
    cli_fail (error, CLI_NOT_FOUND,
              "There is no file or folder “%s”. " NAMING_ADVICE "; “" CLI_NAME
              " list” shows those that are here",
              shown);
  else
    return g_file_new_for_path (argument);
  return NULL;
}

static gboolean
check_options (GError **error)
{
  return cli_check_range ("--threads", n_threads, 0, 256, error) &&
         cli_check_range ("--context-length", context_length, 0, G_MAXINT, error) &&
         cli_decode_all (backends, error);
}

static GgoModelLoader *
make_loader (GFile *file, const char *projector, GError **error)
{
  g_autoptr (GFile) tower = projector != NULL ? g_file_new_for_path (projector) : NULL;
  GgoDataType weights, cache;
  GgoWeightMix mix;
  GgoModelLoader *loader;

  if (!check_options (error) ||
      !cli_parse_weights ("--weight-type", weight_type, &weights, &mix, error) ||
      !cli_parse_type ("--cache-type", cache_type, "F32, F16, BF16, Q8_0", &cache, error))
    return NULL;

  loader =
      g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", n_threads, "context-length",
                    context_length, "weight-type", weights, "weight-mix", mix, "cache-type", cache,
                    "backends", backends, "projector-file", tower, NULL);
  cli_progress_follow (loader, "Loading");
  return loader;
}

GgoModelLoader *
cli_loader_new (GFile *file, GError **error)
{
  return make_loader (file, NULL, error);
}

static gboolean
add_adapter (GgoSession *session, GgoLanguageModel *model, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GgoAdapter) adapter = ggo_adapter_load (model, file, cli_cancellable, error);

  return adapter != NULL && ggo_session_add_adapter (session, adapter, 1, error);
}

/* For a model of another kind, the library would list the architectures of this one. */
static void
point_to_command (GgoModelLoader *loader, GError **error)
{
  static const char *const commands[] = {
    [GGO_MODEL_KIND_EMBEDDING_MODEL] = "“embed”",
    [GGO_MODEL_KIND_TEXT_CLASSIFIER] = "“classify” or “rank”",
    [GGO_MODEL_KIND_SPEECH_MODEL] = "“transcribe”",
    [GGO_MODEL_KIND_ONNX_MODEL] = "“trace” or “bench”",
  };
  GgoModelKind kind = ggo_model_loader_detect_kind (loader, cli_cancellable, NULL);

  if (kind >= G_N_ELEMENTS (commands) || commands[kind] == NULL)
    return;
  g_clear_error (error);
  cli_fail (error, CLI_UNUSABLE, "This %s cannot chat or generate. Run it with %s",
            cli_name_kind (kind), commands[kind]);
}

static GgoLanguageModel *
load_language_model (const char *argument, const char *projector, GError **error)
{
  g_autoptr (GFile) file = cli_locate (argument, error);
  g_autoptr (GgoModelLoader) loader = file != NULL ? make_loader (file, projector, error) : NULL;
  GgoLanguageModel *model;

  if (loader == NULL)
    return NULL;

  model = ggo_model_loader_load_language_model (loader, cli_cancellable, error);
  if (model == NULL && cli_get_status (*error) == CLI_UNUSABLE)
    point_to_command (loader, error);
  return model;
}

GgoLanguageModel *
cli_load_language_model (const char *argument, GError **error)
{
  if (draft != NULL && never_speculates)
    cli_fail (error, CLI_USAGE, "--draft does not go with --no-speculate");
  else if (cli_check_range ("--max-image-tokens", max_image_tokens, 0, G_MAXINT, error))
    return load_language_model (argument, projector_path, error);
  return NULL;
}

gboolean
cli_equip_session (GgoSession *session, GgoLanguageModel *model, GError **error)
{
  static GgoLanguageModel *draft_model;

  for (char **path = adapters; path != NULL && *path != NULL; path++)
    if (!add_adapter (session, model, *path, error))
      return FALSE;
  if (draft != NULL && draft_model == NULL &&
      (draft_model = load_language_model (draft, NULL, error)) == NULL)
    return FALSE;

  if (draft_model != NULL)
    g_object_set (session, "draft-model", draft_model, NULL);
  if (never_speculates)
    g_object_set (session, "speculate", FALSE, NULL);
  if (max_image_tokens > 0)
    g_object_set (session, "max-image-tokens", max_image_tokens, NULL);
  return TRUE;
}

const char *
cli_name_kind (GgoModelKind kind)
{
  static const char *const names[] = {
    [GGO_MODEL_KIND_LANGUAGE_MODEL] = "language model",
    [GGO_MODEL_KIND_EMBEDDING_MODEL] = "embedding model",
    [GGO_MODEL_KIND_TEXT_CLASSIFIER] = "text classifier",
    [GGO_MODEL_KIND_SPEECH_MODEL] = "speech model",
    [GGO_MODEL_KIND_ONNX_MODEL] = "ONNX model",
  };

  return kind < G_N_ELEMENTS (names) ? names[kind] : NULL;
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
