#include "ggml-gobject/cli/cli.h"

typedef struct
{
  GgoEmbeddingModel *model;
  GgoTextOptions *options;
} Embedding;

static int embedding_length;

static const GOptionEntry options[] = {
  { "embedding-length", 0, 0, G_OPTION_ARG_INT, &embedding_length,
    "Keep the first N numbers of each vector", "N" },
  G_OPTION_ENTRY_NULL,
};

static void
print_vector (const char *text, const double *values, gsize length)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  if (!cli_wants_json)
    {
      for (gsize i = 0; i < length; i++)
        cli_print ("%s%c", cli_format_double (buffer, values[i]), i + 1 < length ? ' ' : '\n');
      return;
    }

  cli_json_open (NULL, '{');
  cli_json_string ("text", text);
  cli_json_open ("embedding", '[');
  for (gsize i = 0; i < length; i++)
    cli_json_double (NULL, values[i]);
  cli_json_close (']');
  cli_json_close ('}');
}

static gboolean
embed (const char *const *texts, gpointer data, GError **error)
{
  const Embedding *self = data;
  g_autoptr (GgoTensor) vectors =
      ggo_embedding_model_embed_full (self->model, texts, self->options, cli_cancellable, error);
  gsize n_values, n_texts = g_strv_length ((char **) texts);
  g_autofree double *values =
      vectors != NULL ? ggo_tensor_to_doubles (vectors, &n_values, error) : NULL;

  for (gsize i = 0; values != NULL && i < n_texts; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cli_cancellable, error))
        return FALSE;
      print_vector (texts[i], values + i * (n_values / n_texts), n_values / n_texts);
    }
  return values != NULL;
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoTextOptions) text_options = cli_text_options_new (error);
  g_autoptr (GgoEmbeddingModel) model = NULL;
  g_autoptr (GgoModelLoader) loader = NULL;
  g_autoptr (GFile) file = NULL;
  gboolean from_input;

  if (text_options == NULL ||
      !cli_check_range ("--embedding-length", embedding_length, 0, G_MAXINT, error) ||
      !cli_choose_input (arguments + 1, &from_input, error))
    return FALSE;

  file = cli_locate (arguments[0], error);
  loader = file != NULL ? cli_loader_new (file, error) : NULL;
  model = loader != NULL ? ggo_model_loader_load_embedding_model (loader, cli_cancellable, error)
                         : NULL;
  if (model == NULL)
    return FALSE;

  g_object_set (text_options, "embedding-length", embedding_length, NULL);
  cli_progress_follow (model, "Embedding");
  return cli_for_each_batch (arguments + 1,
                             from_input ? CLI_TEXT_SOURCE_FILLED_LINES : CLI_TEXT_SOURCE_WORDS,
                             embed, &(Embedding){ model, text_options }, error);
}

const CliCommand cli_embed = {
  .name = "embed",
  .arguments = "MODEL [TEXT…]",
  .summary = "Turn texts into vectors",
  .details = "Each argument is a text; without any, each line of standard input that is not\n"
             "blank. It prints one line for each, in order.\n\n"
             "  " CLI_NAME " embed hf:sentence-transformers/all-MiniLM-L6-v2 --json < titles.txt",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_text_options, cli_model_options },
  .run = run,
};
