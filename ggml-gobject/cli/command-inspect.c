#include "ggml-gobject/cli/cli.h"

/* How much of a value the text shows; JSON has all of it. */
#define MAX_CHARACTERS 72
#define MAX_ELEMENTS 6
#define MAX_CONFIG_LINES 80

/* What is known of a model, whatever its format. */
typedef struct
{
  const char *format;
  const char *kind; /* NULL unless it is a model of a known family */
  gboolean has_vision;
  GgoWeightFile *weights;
  GgoOnnxModel *onnx;
  char *config; /* the text of config.json */
  GPtrArray *names;
  GPtrArray *tensors; /* by the index of their names; NULL for a type that the library lacks */
  gint64 n_parameters;
  guint64 n_bytes;
  guint64 memory;
  GError *memory_error; /* why there is no estimate */
} Report;

static void
report_clear (Report *self)
{
  for (guint i = 0; i < self->tensors->len; i++)
    g_clear_object (&self->tensors->pdata[i]);
  g_ptr_array_unref (self->tensors);
  g_ptr_array_unref (self->names);
  g_clear_object (&self->weights);
  g_clear_object (&self->onnx);
  g_clear_error (&self->memory_error);
  g_free (self->config);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, report_clear)

/* Takes over @tensor. */
static void
add_tensor (Report *self, const char *name, GgoTensor *tensor)
{
  g_ptr_array_add (self->names, g_strdup (name));
  g_ptr_array_add (self->tensors, tensor);
  self->n_parameters += tensor != NULL ? ggo_tensor_get_n_elements (tensor) : 0;
}

static gboolean
add_tensors (Report *self, GError **error)
{
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (self->weights, error);

  for (gsize i = 0; names != NULL && names[i] != NULL; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cli_cancellable, error))
        return FALSE;
      add_tensor (self, names[i], ggo_weight_file_get_tensor (self->weights, names[i], NULL));
    }
  self->n_bytes = ggo_weight_file_get_byte_size (self->weights);
  return names != NULL;
}

/* NULL if there is none that can be shown. */
static char *
read_config (GFile *model)
{
  const char *path = g_file_peek_path (model);
  g_autofree char *folder =
      g_file_test (path, G_FILE_TEST_IS_DIR) ? g_strdup (path) : g_path_get_dirname (path);
  g_autofree char *name = g_build_filename (folder, "config.json", NULL);
  g_autoptr (GError) ignored = NULL;
  g_autofree char *text =
      g_file_test (name, G_FILE_TEST_IS_REGULAR) ? cli_read_file (name, &ignored) : NULL;

  return text != NULL ? g_utf8_make_valid (text, -1) : NULL;
}

static gboolean
read_weights (Report *self, GFile *file, GError **error)
{
  g_autoptr (GgoModelLoader) loader =
      cli_check_no_onnx_options (error) ? cli_loader_new (file, error) : NULL;
  GgoWeightFormat format;

  self->weights = loader != NULL ? ggo_weight_file_load (file, cli_cancellable, error) : NULL;
  if (self->weights == NULL || !add_tensors (self, error))
    return FALSE;

  format = ggo_weight_file_get_format (self->weights);
  self->format = format == GGO_WEIGHT_FORMAT_GGUF          ? "GGUF"
                 : format == GGO_WEIGHT_FORMAT_WHISPER_CPP ? "whisper.cpp"
                                                           : "safetensors";
  if (format == GGO_WEIGHT_FORMAT_SAFETENSORS)
    self->config = read_config (file);
  self->kind = cli_name_kind (ggo_model_loader_detect_kind (loader, cli_cancellable, NULL));
  self->has_vision = ggo_model_loader_detect_vision (loader, cli_cancellable, NULL);
  self->memory = ggo_model_loader_estimate_memory (loader, cli_cancellable, &self->memory_error);

  /* A file that is no model is still worth listing, but a wrong option is the user's to mend. */
  if (g_error_matches (self->memory_error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT))
    *error = g_steal_pointer (&self->memory_error);
  return *error == NULL;
}

static gboolean
read_onnx (Report *self, GFile *file, GError **error)
{
  g_autoptr (GHashTable) inputs = NULL;
  g_autoptr (GgoComputePlan) plan = NULL;
  g_autoptr (GPtrArray) weights = NULL;

  self->format = "ONNX";
  self->onnx = cli_load_onnx (file, error);
  weights = self->onnx != NULL ? ggo_onnx_model_get_weights (self->onnx, error) : NULL;
  if (weights == NULL)
    return FALSE;

  for (guint i = 0; i < weights->len; i++)
    {
      add_tensor (self, ggo_tensor_get_name (weights->pdata[i]), g_object_ref (weights->pdata[i]));
      self->n_bytes += ggo_tensor_get_byte_size (weights->pdata[i]);
    }

  inputs = cli_make_onnx_inputs (self->onnx, &self->memory_error);
  if (g_error_matches (self->memory_error, CLI_ERROR, CLI_USAGE))
    *error = g_steal_pointer (&self->memory_error);
  if (inputs != NULL)
    plan = ggo_onnx_model_prepare_plan (self->onnx, inputs, cli_cancellable, &self->memory_error);
  if (plan != NULL)
    self->memory = self->n_bytes + ggo_compute_plan_get_arena_size (plan);
  return *error == NULL;
}

static char **
get_keys (const Report *self)
{
  return self->weights != NULL ? ggo_weight_file_get_metadata_keys (self->weights, NULL) : NULL;
}

/* @axes names those whose length is open; it may be NULL if none is. */
static char *
format_shape (const gint64 *shape, gsize rank, char **axes)
{
  GString *text = g_string_new ("[");

  for (gsize i = 0; i < rank; i++)
    {
      g_string_append (text, i > 0 ? ", " : "");
      if (shape[i] >= 0 || axes == NULL)
        g_string_append_printf (text, "%" G_GINT64_FORMAT, shape[i]);
      else
        g_string_append (text, axes[i][0] != '\0' ? axes[i] : "?");
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

/* The inputs or outputs of an ONNX model. Takes over @names. */
static void
print_ports (const Report *self, const char *key, char **names)
{
  g_autoptr (GPtrArray) table = g_ptr_array_new ();
  g_auto (GStrv) own = names;

  if (cli_wants_json)
    cli_json_open (key, '[');
  else
    cli_print ("\n%c%s\n", g_ascii_toupper (key[0]), key + 1);

  for (char **name = own; *name != NULL; name++)
    {
      GgoDataType type = ggo_onnx_model_get_data_type (self->onnx, *name, NULL);
      const char *type_name = type != GGO_DATA_TYPE_INVALID ? ggo_data_type_get_name (type) : NULL;
      g_auto (GStrv) axes = ggo_onnx_model_get_axis_names (self->onnx, *name, NULL);
      gsize rank = 0;
      g_autoptr (GArray) declared = ggo_onnx_model_get_shape (self->onnx, *name, NULL);
      g_autofree gint64 *shape = declared != NULL ? g_array_steal (declared, &rank) : NULL;
      g_autofree char *text = axes != NULL ? format_shape (shape, rank, axes) : g_strdup ("?");

      if (!cli_wants_json)
        {
          cli_add_row (table, *name, type_name != NULL ? type_name : "?", text, NULL);
          continue;
        }
      cli_json_open (NULL, '{');
      cli_json_string ("name", *name);
      cli_json_string ("type", type_name);
      if (axes != NULL)
        cli_json_shape ("shape", shape, rank);
      else
        cli_json_null ("shape");
      cli_json_strings ("axis_names", (const char *const *) axes);
      cli_json_close ('}');
    }

  if (cli_wants_json)
    cli_json_close (']');
  cli_print_table (table);
}

static void
print_interface (const Report *self)
{
  if (self->onnx == NULL)
    return;
  print_ports (self, "inputs", ggo_onnx_model_get_input_names (self->onnx));
  print_ports (self, "outputs", ggo_onnx_model_get_output_names (self->onnx));
}

static void
write_tensor (const char *name, GgoTensor *tensor)
{
  cli_json_open (NULL, '{');
  cli_json_string ("name", name);
  if (tensor != NULL)
    {
      gsize rank;
      const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

      cli_json_string ("type", ggo_data_type_get_name (ggo_tensor_get_data_type (tensor)));
      cli_json_shape ("shape", shape, rank);
      cli_json_int ("bytes", (gint64) ggo_tensor_get_byte_size (tensor));
    }
  else
    {
      cli_json_null ("type");
      cli_json_null ("shape");
      cli_json_null ("bytes");
    }
  cli_json_close ('}');
}

static void
write_json (const Report *self)
{
  g_auto (GStrv) keys = get_keys (self);

  cli_json_open (NULL, '{');
  cli_json_string ("format", self->format);
  cli_json_string ("kind", self->kind);
  cli_json_boolean ("has_vision", self->has_vision);
  cli_json_int ("n_parameters", self->n_parameters);
  cli_json_int ("tensor_bytes", (gint64) self->n_bytes);
  if (self->memory_error == NULL)
    cli_json_int ("memory_bytes", (gint64) self->memory);
  else
    cli_json_null ("memory_bytes");
  cli_json_string ("memory_error", self->memory_error != NULL ? self->memory_error->message : NULL);
  cli_json_string ("config", self->config);
  print_interface (self);

  cli_json_open ("metadata", '{');
  for (char **key = keys; key != NULL && *key != NULL; key++)
    {
      g_autoptr (GVariant) value = ggo_weight_file_get_metadata (self->weights, *key, NULL);

      cli_json_variant (*key, value);
    }
  cli_json_close ('}');

  cli_json_open ("tensors", '[');
  for (guint i = 0; i < self->tensors->len && !g_cancellable_is_cancelled (cli_cancellable); i++)
    write_tensor (self->names->pdata[i], self->tensors->pdata[i]);
  cli_json_close (']');
  cli_json_close ('}');
}

static void
append_scalar (GString *out, GVariant *value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text = NULL;

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING))
    {
      const char *whole = g_variant_get_string (value, NULL);
      glong length = g_utf8_strlen (whole, -1);

      text = g_utf8_substring (whole, 0, MIN (length, MAX_CHARACTERS));
      g_string_append_printf (out, "\"%s\"%s", text, length > MAX_CHARACTERS ? "…" : "");
    }
  else if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    g_string_append (out, cli_format_double (buffer, g_variant_get_double (value)));
  else if (g_variant_is_of_type (value, G_VARIANT_TYPE_BYTE))
    g_string_append_printf (out, "%d", g_variant_get_byte (value));
  else if (g_variant_is_container (value))
    g_string_append (out, "[…]");
  else
    g_variant_print_string (value, out, FALSE);
}

static char *
summarize (GVariant *value)
{
  GString *out = g_string_new (NULL);
  gsize length;

  if (!g_variant_is_container (value))
    {
      append_scalar (out, value);
      return g_string_free (out, FALSE);
    }

  length = g_variant_n_children (value);
  g_string_append_c (out, '[');
  for (gsize i = 0; i < length; i++)
    {
      g_autoptr (GVariant) child = g_variant_get_child_value (value, i);

      g_string_append (out, i > 0 ? ", " : "");
      if (i == MAX_ELEMENTS || out->len > MAX_CHARACTERS / 2)
        {
          g_string_append_printf (out, "… %" G_GSIZE_FORMAT " in all", length);
          break;
        }
      append_scalar (out, child);
    }
  return g_string_free (g_string_append_c (out, ']'), FALSE);
}

static void
print_summary (const Report *self, GPtrArray *table)
{
  g_autofree char *size = g_format_size (self->n_bytes);
  g_autofree char *tensors = g_strdup_printf ("%u, %s", self->tensors->len, size);
  g_autofree char *parameters = g_strdup_printf ("%" G_GINT64_FORMAT, self->n_parameters);
  g_autofree char *memory = g_format_size (self->memory);
  g_autofree char *estimate = self->memory_error == NULL
                                  ? g_strdup_printf ("about %s in use", memory)
                                  : g_strdup_printf ("unknown: %s", self->memory_error->message);

  cli_write ("Model\n");
  cli_add_row (table, "Format", self->format, NULL);
  if (self->kind != NULL)
    cli_add_row (table, "Kind", self->has_vision ? CLI_KIND_WITH_VISION : self->kind, NULL);
  cli_add_row (table, "Parameters", parameters, NULL);
  cli_add_row (table, "Tensors", tensors, NULL);
  cli_add_row (table, "Memory", estimate, NULL);
  cli_print_table (table);
}

static void
print_config (const char *config, GPtrArray *table)
{
  g_auto (GStrv) lines = g_strsplit (config, "\n", MAX_CONFIG_LINES + 1);

  for (gsize i = 0; lines[i] != NULL; i++)
    if (g_strchomp (g_strdelimit (lines[i], "\t", ' '))[0] != '\0')
      cli_add_row (table, i < MAX_CONFIG_LINES ? lines[i] : "…", NULL);
  cli_write ("\nconfig.json\n");
  cli_print_table (table);
}

static void
add_tensor_row (GPtrArray *table, const char *name, GgoTensor *tensor)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);
  g_autofree char *text = format_shape (shape, rank, NULL);
  g_autofree char *size = g_format_size (ggo_tensor_get_byte_size (tensor));

  cli_add_row (table, name, ggo_data_type_get_name (ggo_tensor_get_data_type (tensor)), text, size,
               NULL);
}

static void
print_text (const Report *self)
{
  g_autoptr (GPtrArray) table = g_ptr_array_new ();
  g_auto (GStrv) keys = get_keys (self);

  print_summary (self, table);
  print_interface (self);
  if (self->config != NULL)
    print_config (self->config, table);

  for (char **key = keys; key != NULL && *key != NULL; key++)
    {
      g_autoptr (GVariant) value = ggo_weight_file_get_metadata (self->weights, *key, NULL);
      g_autofree char *text = summarize (value);

      cli_add_row (table, *key, text, NULL);
    }
  cli_write (table->len > 0 ? "\nMetadata\n" : "");
  cli_print_table (table);

  for (guint i = 0; i < self->tensors->len && !g_cancellable_is_cancelled (cli_cancellable); i++)
    if (self->tensors->pdata[i] != NULL)
      add_tensor_row (table, self->names->pdata[i], self->tensors->pdata[i]);
    else
      cli_add_row (table, self->names->pdata[i], "?", "(an unsupported type)", NULL);
  cli_write (table->len > 0 ? "\nTensors\n" : "");
  cli_print_table (table);
}

static gboolean
run (char **arguments, GError **error)
{
  g_auto (Report) report = { .names = g_ptr_array_new_with_free_func (g_free),
                             .tensors = g_ptr_array_new () };
  g_autoptr (GFile) file = cli_locate (arguments[0], error);

  if (file == NULL ||
      !(cli_is_onnx (file) ? read_onnx (&report, file, error)
                           : read_weights (&report, file, error)) ||
      g_cancellable_set_error_if_cancelled (cli_cancellable, error))
    return FALSE;

  if (cli_wants_json)
    write_json (&report);
  else
    print_text (&report);
  return TRUE;
}

const CliCommand cli_inspect = {
  .name = "inspect",
  .alias = "show",
  .arguments = "MODEL",
  .summary = "List a model's metadata and tensors, and estimate its memory",
  .details = "MODEL may also be any safetensors or GGUF file. The estimate follows the options.\n"
             "Shapes are outermost first, the reverse of what ggml prints.\n\n"
             "  " CLI_NAME " inspect model.gguf --context-length 8192",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { cli_onnx_options, cli_model_options },
  .run = run,
};
