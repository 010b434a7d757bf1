#include "ggml-gobject/cli/cli.h"

#define MAX_PROBLEM_LENGTH 72

static void
write_json (GgoCachedModel *model, const char *name)
{
  GDateTime *modified = ggo_cached_model_get_modified (model);
  g_autofree char *time = modified != NULL ? g_date_time_format_iso8601 (modified) : NULL;

  cli_json_open (NULL, '{');
  cli_json_string ("name", name);
  cli_json_string ("path", g_file_peek_path (ggo_cached_model_get_file (model)));
  cli_json_string ("kind", cli_name_kind (ggo_cached_model_get_kind (model)));
  cli_json_boolean ("has_vision", ggo_cached_model_get_has_vision (model));
  cli_json_int ("file_bytes", (gint64) ggo_cached_model_get_size (model));
  cli_json_string ("modified", time);
  cli_json_boolean ("complete", ggo_cached_model_get_complete (model));
  cli_json_boolean ("runnable", ggo_cached_model_get_runnable (model));
  cli_json_string ("problem", ggo_cached_model_get_problem (model));
  cli_json_close ('}');
}

static char *
describe (GgoCachedModel *model)
{
  const char *problem = ggo_cached_model_get_problem (model);
  g_autofree char *start = NULL;

  if (problem == NULL)
    return g_strdup (ggo_cached_model_get_has_vision (model)
                         ? CLI_KIND_WITH_VISION
                         : cli_name_kind (ggo_cached_model_get_kind (model)));
  if (!ggo_cached_model_get_complete (model))
    return g_strdup ("incomplete");

  start = g_utf8_substring (problem, 0, MIN (g_utf8_strlen (problem, -1), MAX_PROBLEM_LENGTH));
  return g_strconcat ("cannot run: ", start, strlen (start) < strlen (problem) ? "…" : "", NULL);
}

static void
add_row (GPtrArray *table, GgoCachedModel *model, const char *name)
{
  GDateTime *modified = ggo_cached_model_get_modified (model);
  g_autofree char *date = modified != NULL ? g_date_time_format (modified, "%F") : g_strdup ("?");
  g_autofree char *size = g_format_size (ggo_cached_model_get_size (model));
  g_autofree char *kind = describe (model);

  cli_add_row (table, name, size, date, kind, NULL);
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GFile) folder = cli_get_cache_folder ();
  g_autoptr (GgoModelCache) cache = ggo_model_cache_new (folder);
  g_autoptr (GPtrArray) models = ggo_model_cache_list (cache, cli_cancellable, error);
  g_autoptr (GPtrArray) table = g_ptr_array_new ();
  g_autofree char *wanted = g_ascii_strdown (arguments != NULL ? arguments[0] : "", -1);

  for (guint i = 0; models != NULL && i < models->len; i++)
    {
      g_autofree char *name =
          g_strconcat (CLI_HUB_PREFIX, ggo_cached_model_get_name (models->pdata[i]), NULL);
      g_autofree char *lower = g_ascii_strdown (name, -1);

      if (strstr (lower, wanted) == NULL)
        continue;
      if (cli_wants_json)
        {
          write_json (models->pdata[i], name);
          continue;
        }
      if (table->len == 0)
        cli_add_row (table, "NAME", "SIZE", "MODIFIED", "KIND", NULL);
      add_row (table, models->pdata[i], name);
    }
  cli_print_table (table);

  if (models != NULL && models->len == 0 && !cli_is_quiet)
    cli_note ("There are no models in “%s”. “" CLI_NAME " download ORG/NAME” fetches one.\n",
              g_file_peek_path (ggo_model_cache_get_folder (cache)));
  return models != NULL;
}

const CliCommand cli_list = {
  .name = "list",
  .alias = "ls",
  .arguments = "[TEXT]",
  .summary = "List the downloaded models",
  .details = "With TEXT, only those whose names hold it. Each name is one that the other commands\n"
             "take. The cache is shared, so what other programs fetched is listed too.",
  .max_arguments = 1,
  .options = { cli_cache_options },
  .run = run,
};
