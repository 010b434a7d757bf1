#include "ggml-gobject/cli/cli.h"

static char *type_name;
static gboolean overwrites;

static const GOptionEntry options[] = {
  { "type", 0, 0, G_OPTION_ARG_FILENAME, &type_name, "The type of the matrices (default: Q8_0)",
    "TYPE" },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &overwrites, "Replace OUTPUT if it exists", NULL },
  G_OPTION_ENTRY_NULL,
};

static gboolean
print_result (GFile *output, const char *path, const char *type, GError **error)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (output, G_FILE_ATTRIBUTE_STANDARD_SIZE, 0, NULL, error);
  g_autofree char *size = NULL;

  if (info == NULL)
    return FALSE;

  size = g_format_size ((guint64) g_file_info_get_size (info));
  if (!cli_wants_json)
    {
      cli_print ("%s: %s, %s\n", path, type, size);
      return TRUE;
    }

  cli_json_open (NULL, '{');
  cli_json_string ("path", g_file_peek_path (output));
  cli_json_string ("type", type);
  cli_json_int ("file_bytes", g_file_info_get_size (info));
  cli_json_close ('}');
  return TRUE;
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GFile) output = g_file_new_for_path (arguments[1]);
  g_autofree char *shown = g_filename_display_name (arguments[1]);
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
  if (!overwrites && g_file_test (arguments[1], G_FILE_TEST_IS_REGULAR))
    return cli_fail (error, CLI_IO, "“%s” exists. Use --force to replace it", shown);

  file = cli_locate (arguments[0], error);
  if (file == NULL)
    return FALSE;

  converter = g_object_new (GGO_TYPE_MODEL_CONVERTER, "file", file, "weight-type", type,
                            "weight-mix", mix, NULL);
  cli_progress_follow (converter, "Converting");
  return ggo_model_converter_save (converter, output, cli_cancellable, error) &&
         print_result (output, arguments[1], spelling, error);
}

const CliCommand cli_quantize = {
  .name = "quantize",
  .arguments = "MODEL OUTPUT",
  .summary = "Convert a GGUF file or a Hugging Face folder to GGUF",
  .details = "The types are " CLI_WEIGHT_TYPES ".\n"
             "OUTPUT appears only once it is whole. llama.cpp loads it too.\n\n"
             "  " CLI_NAME " quantize hf:HuggingFaceTB/SmolLM2-135M-Instruct s.gguf --type Q4_K_M",
  .min_arguments = 2,
  .max_arguments = 2,
  .options = { options },
  .run = run,
};
