#include "ggml-gobject/cli/cli.h"

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GFile) folder = cli_get_cache_folder ();
  g_autoptr (GgoModelCache) cache = ggo_model_cache_new (folder);

  for (char **argument = arguments; *argument != NULL; argument++)
    {
      g_autofree char *name = cli_parse_hub_name (*argument, error);

      if (name == NULL || !ggo_model_cache_remove (cache, name, cli_cancellable, error))
        return FALSE;

      if (cli_wants_json)
        {
          cli_json_open (NULL, '{');
          cli_json_string ("removed", name);
          cli_json_close ('}');
        }
      else if (!cli_is_quiet)
        cli_note ("Removed " CLI_HUB_PREFIX "%s\n", name);
    }
  return TRUE;
}

const CliCommand cli_remove = {
  .name = "remove",
  .alias = "rm",
  .arguments = "MODEL…",
  .summary = "Delete downloaded models",
  .details = "Each is named as by “list”. Files that another model or revision needs stay. The\n"
             "cache is shared, so other programs lose the model too.\n\n"
             "  " CLI_NAME " remove hf:HuggingFaceTB/SmolLM2-135M-Instruct",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { cli_cache_options },
  .run = run,
};
