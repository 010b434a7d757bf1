/* The model that trace, explain and bench work on, whatever its kind. */
#include "ggml-gobject/cli/cli.h"

static char *inputs_path;
static char **axes;

const GOptionEntry cli_onnx_options[] = {
  { "inputs", 0, 0, G_OPTION_ARG_FILENAME, &inputs_path,
    "ONNX inputs, as safetensors (default: zeros)", "FILE" },
  { "axis", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &axes,
    "The length of an open ONNX axis (default: 1)", "NAME=N" },
  G_OPTION_ENTRY_NULL,
};

/* Sets @length if --axis names the axis, and adds that option to @used. */
static gboolean
find_axis (const char *name, gint64 *length, GHashTable *used, GError **error)
{
  g_autofree char *prefix = g_strconcat (name, "=", NULL);

  for (char **axis = axes; axis != NULL && *axis != NULL; axis++)
    if (g_str_has_prefix (*axis, prefix))
      {
        if (!g_ascii_string_to_signed (*axis + strlen (prefix), 10, 0, G_MAXINT, length, NULL))
          return cli_fail (error, CLI_USAGE, "“--axis %s” does not end in a length", *axis);
        g_hash_table_add (used, *axis);
      }
  return TRUE;
}

static GgoTensor *
make_zeros (GgoOnnxModel *model, const char *name, GHashTable *used, GError **error)
{
  g_auto (GStrv) names = ggo_onnx_model_get_axis_names (model, name, error);
  g_autoptr (GgoTensor) zero = NULL;
  g_autoptr (GgoTensor) zeros = NULL;
  g_autoptr (GArray) declared = NULL;
  gint64 *shape;

  if (names == NULL)
    return NULL;

  declared = ggo_onnx_model_get_shape (model, name, NULL);
  shape = (gpointer) declared->data;
  for (gsize i = 0; i < declared->len; i++)
    if (shape[i] < 0)
      {
        shape[i] = 1;
        if (!find_axis (names[i], &shape[i], used, error))
          return NULL;
      }

  zero = ggo_tensor_new_scalar (ggo_onnx_model_get_data_type (model, name, NULL), 0, error);
  zeros = zero != NULL ? ggo_tensor_broadcast_to (zero, shape, declared->len, error) : NULL;
  return zeros != NULL ? ggo_tensor_evaluate (zeros, cli_cancellable, error) : NULL;
}

static gboolean
read_inputs (GHashTable *inputs, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (inputs_path);
  g_autoptr (GgoWeightFile) tensors = ggo_weight_file_load (file, cli_cancellable, error);
  g_auto (GStrv) names = tensors != NULL ? ggo_weight_file_get_tensor_names (tensors, error) : NULL;

  for (gsize i = 0; names != NULL && names[i] != NULL; i++)
    {
      GgoTensor *tensor = ggo_weight_file_get_tensor (tensors, names[i], error);

      if (tensor == NULL)
        return FALSE;
      g_hash_table_insert (inputs, g_strdup (names[i]), tensor);
    }
  return names != NULL;
}

GHashTable *
cli_make_onnx_inputs (GgoOnnxModel *model, GError **error)
{
  g_autoptr (GHashTable) inputs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);
  g_auto (GStrv) names = ggo_onnx_model_get_input_names (model);

  if (!cli_decode_all (axes, error) || (inputs_path != NULL && !read_inputs (inputs, error)))
    return NULL;

  for (char **name = names; inputs_path == NULL && *name != NULL; name++)
    {
      GgoTensor *zeros = make_zeros (model, *name, used, error);

      if (zeros == NULL)
        return NULL;
      g_hash_table_insert (inputs, g_strdup (*name), zeros);
    }

  for (char **axis = axes; axis != NULL && *axis != NULL; axis++)
    if (!g_hash_table_contains (used, *axis))
      {
        cli_fail (error, CLI_USAGE, "“--axis %s” names no axis that is open", *axis);
        return NULL;
      }
  return g_steal_pointer (&inputs);
}

gboolean
cli_check_no_onnx_options (GError **error)
{
  return (inputs_path == NULL && axes == NULL) ||
         cli_fail (error, CLI_USAGE, "--inputs and --axis apply only to an ONNX model");
}

gboolean
cli_subject_load (CliSubject *self, const char *argument, GError **error)
{
  g_autoptr (GFile) file = cli_locate (argument, error);
  g_autoptr (GgoLanguageModel) model = NULL;
  g_autoptr (GgoModelLoader) loader = NULL;
  GgoModelKind kind;

  if (file != NULL && cli_is_onnx (file))
    {
      self->onnx = cli_load_onnx (file, error);
      self->inputs = self->onnx != NULL ? cli_make_onnx_inputs (self->onnx, error) : NULL;
      return self->inputs != NULL;
    }

  loader = file != NULL && cli_check_no_onnx_options (error) ? cli_loader_new (file, error) : NULL;
  if (loader == NULL)
    return FALSE;

  kind = ggo_model_loader_detect_kind (loader, cli_cancellable, error);
  if (kind == GGO_MODEL_KIND_TEXT_CLASSIFIER)
    return cli_fail (error, CLI_UNUSABLE,
                     "The model is a classifier, which only “rank” and “classify” run");

  if (kind == GGO_MODEL_KIND_SPEECH_MODEL)
    return cli_fail (error, CLI_UNUSABLE, "The model is for speech, which only “transcribe” runs");

  if (kind == GGO_MODEL_KIND_EMBEDDING_MODEL)
    self->embedder = ggo_model_loader_load_embedding_model (loader, cli_cancellable, error);
  else if (kind == GGO_MODEL_KIND_LANGUAGE_MODEL)
    model = ggo_model_loader_load_language_model (loader, cli_cancellable, error);
  if (*error != NULL)
    return FALSE;

  self->session = model != NULL ? ggo_session_new (model) : NULL;
  self->tokenizer =
      g_object_ref (model != NULL ? ggo_language_model_get_tokenizer (model)
                                  : ggo_embedding_model_get_tokenizer (self->embedder));
  return TRUE;
}

void
cli_subject_clear (CliSubject *self)
{
  g_clear_object (&self->session);
  g_clear_object (&self->embedder);
  g_clear_object (&self->onnx);
  g_clear_object (&self->tokenizer);
  g_clear_pointer (&self->inputs, g_hash_table_unref);
}

gint32 *
cli_subject_encode (CliSubject *self, const char *text, gsize *n_tokens, GError **error)
{
  g_autoptr (GArray) tokens = ggo_tokenizer_encode_full (
      self->tokenizer, text, GGO_ENCODE_ADD_SPECIAL, cli_cancellable, error);

  *n_tokens = 0;
  if (tokens != NULL && tokens->len == 0)
    cli_fail (error, CLI_USAGE, "The text is empty");
  return *error == NULL ? g_array_steal (tokens, n_tokens) : NULL;
}

char *
cli_subject_make_text (CliSubject *self, int n_tokens, GError **error)
{
  gsize n_least;
  g_autofree gint32 *tokens = cli_subject_encode (self, "a", &n_least, error);
  GString *text = g_string_new ("a");

  for (gsize i = n_least; tokens != NULL && i < (gsize) n_tokens; i++)
    g_string_append (text, " a");
  return g_string_free (text, tokens == NULL);
}
