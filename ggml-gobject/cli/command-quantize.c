#include "ggml-gobject/cli/cli.h"

#include <glib/gstdio.h>

static char *type_name;
static gboolean overwrites;
static gboolean is_text_only;

static const GOptionEntry options[] = {
  { "type", 0, 0, G_OPTION_ARG_FILENAME, &type_name, "The type of the matrices (default: Q8_0)",
    "TYPE" },
  { "text-only", 0, 0, G_OPTION_ARG_NONE, &is_text_only, "Leave out a vision tower", NULL },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &overwrites, "Replace OUTPUT if it exists", NULL },
  G_OPTION_ENTRY_NULL,
};

static gboolean
check_free (const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  return overwrites || !g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
         cli_fail (error, CLI_IO, "“%s” exists. Use --force to replace it", shown);
}

/* Where the converter puts the vision tower of @model; NULL if it has none. */
static char *
find_tower_path (GFile *model, const char *output)
{
  g_autoptr (GgoModelLoader) loader = ggo_model_loader_new (model);
  const char *slash = strrchr (output, '/');
  const char *base = slash != NULL ? slash + 1 : output;

  return ggo_model_loader_detect_vision (loader, cli_cancellable, NULL)
             ? g_strdup_printf ("%.*smmproj-%s%s", (int) (base - output), output, base,
                                g_str_has_suffix (base, ".gguf") ? "" : ".gguf")
             : NULL;
}

/* -1 if there is no such file. */
static gint64
measure (const char *path)
{
  GStatBuf status;

  return path != NULL && g_stat (path, &status) == 0 ? status.st_size : -1;
}

static void
print_result (const char *path, const char *tower_path, const char *type)
{
  gboolean has_tower = measure (tower_path) >= 0;
  g_autofree char *size = g_format_size ((guint64) measure (path));
  g_autofree char *tower_size = g_format_size ((guint64) measure (tower_path));
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *tower_whole = has_tower ? g_canonicalize_filename (tower_path, NULL) : NULL;

  if (!cli_wants_json)
    {
      cli_print ("%s: %s, %s\n", path, type, size);
      if (has_tower)
        cli_print ("%s: the vision tower, %s\n", tower_path, tower_size);
      return;
    }

  cli_json_open (NULL, '{');
  cli_json_string ("path", whole);
  cli_json_string ("type", type);
  cli_json_int ("file_bytes", measure (path));
  cli_json_string ("mmproj", tower_whole);
  cli_json_close ('}');
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GFile) output = g_file_new_for_path (arguments[1]);
  g_autofree char *tower_path = NULL;
  g_autoptr (GgoModelConverter) converter = NULL;
  g_autoptr (GFile) file = NULL;
  const char *name = type_name != NULL ? type_name : "Q8_0";
  g_autofree char *spelling = g_ascii_strup (name, -1);
  GgoDataType type;
  GgoWeightMix mix;

  if (!cli_parse_weights ("--type", name, &type, &mix, error))
    return FALSE;
  if (arguments[1][0] == '\0' || g_str_equal (arguments[1], "-"))
    return cli_fail (error, CLI_USAGE, "The output must be the name of a file");
  if (!check_free (arguments[1], error) || (file = cli_locate (arguments[0], error)) == NULL)
    return FALSE;

  tower_path = is_text_only ? NULL : find_tower_path (file, arguments[1]);
  if (tower_path != NULL && !check_free (tower_path, error))
    return FALSE;

  converter = g_object_new (GGO_TYPE_MODEL_CONVERTER, "file", file, "weight-type", type,
                            "weight-mix", mix, "text-only", is_text_only, NULL);
  cli_progress_follow (converter, "Converting");
  if (!ggo_model_converter_save (converter, output, cli_cancellable, error))
    return FALSE;

  print_result (arguments[1], tower_path, spelling);
  return TRUE;
}

const CliCommand cli_quantize = {
  .name = "quantize",
  .arguments = "MODEL OUTPUT",
  .summary = "Convert a GGUF file or a Hugging Face folder to GGUF",
  .details = "The types are " CLI_WEIGHT_TYPES ".\n"
             "OUTPUT appears only once it is whole. llama.cpp loads a text model too. A vision\n"
             "tower goes into mmproj-OUTPUT.\n\n"
             "  " CLI_NAME " quantize hf:HuggingFaceTB/SmolLM2-135M-Instruct s.gguf --type Q4_K_M",
  .min_arguments = 2,
  .max_arguments = 2,
  .options = { options },
  .run = run,
};
