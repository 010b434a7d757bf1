#include "ggml-gobject/cli/cli.h"

static char *revision;
static char **patterns;
static gboolean is_offline;

static const GOptionEntry options[] = {
  { "revision", 0, 0, G_OPTION_ARG_FILENAME, &revision, "A branch, tag or commit (default: main)",
    "NAME" },
  { "include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
    "Fetch exactly these files (repeatable)", "GLOB" },
  { "offline", 0, 0, G_OPTION_ARG_NONE, &is_offline, "Look only in the cache", NULL },
  G_OPTION_ENTRY_NULL,
};

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoDownload) download = cli_download_new (arguments[0], error);
  g_autoptr (GFile) cache = cli_get_cache_folder ();
  g_autoptr (GFile) file = NULL;

  if (download == NULL || !cli_decode (&revision, error) || !cli_decode_all (patterns, error))
    return FALSE;

  /* What is not set comes from the environment. */
  if (revision != NULL)
    g_object_set (download, "revision", revision, NULL);
  if (is_offline)
    g_object_set (download, "offline", TRUE, NULL);
  g_object_set (download, "patterns", patterns, "cache-dir", cache, NULL);

  file = cli_fetch (download, error);
  if (file == NULL)
    return FALSE;

  if (cli_wants_json)
    {
      cli_json_open (NULL, '{');
      cli_json_string ("path", g_file_peek_path (file));
      cli_json_close ('}');
    }
  else
    cli_print ("%s\n", g_file_peek_path (file));
  return TRUE;
}

const CliCommand cli_download = {
  .name = "download",
  .alias = "pull",
  .arguments = "MODEL",
  .summary = "Fetch a model from Hugging Face, and print its path",
  .details = "MODEL is ORG/NAME, ORG/NAME:QUANTIZATION or ORG/NAME/FILE, with or without “hf:”.\n"
             "It shares the hub's usual cache, goes on where it was stopped, and honours\n"
             "HF_HOME, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE.\n\n"
             "  model=$(" CLI_NAME " download HuggingFaceTB/SmolLM2-135M-Instruct)",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { options, cli_cache_options },
  .run = run,
};
