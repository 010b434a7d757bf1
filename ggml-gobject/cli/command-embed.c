#include "ggml-gobject/cli/cli.h"

#include <unistd.h>

/* Enough for the library to batch by length, and few enough to stream any amount of input. */
#define BATCH_SIZE 512

static gboolean truncates;

static const GOptionEntry options[] = {
  { "truncate", 0, 0, G_OPTION_ARG_NONE, &truncates, "Cut texts that are too long for the model",
    NULL },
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

/* The library counts texts from 0 in each batch, and advises a property. */
static void
reword_too_long (GError **error, gsize first)
{
  g_autofree char *message = (*error)->message;
  char *rest;
  guint64 index = g_ascii_strtoull (message + strcspn (message, "0123456789"), &rest, 10);

  (*error)->message =
      g_strdup_printf ("Text %" G_GUINT64_FORMAT "%.*s; split it, or use --truncate", first + index,
                       (int) strcspn (rest, ";"), rest);
}

/* @first is the number of the first of @texts, counted from 1. */
static gboolean
embed (GgoEmbeddingModel *model, char **texts, gsize first, GError **error)
{
  g_autoptr (GgoTensor) vectors =
      ggo_embedding_model_embed (model, (const char *const *) texts, cli_cancellable, error);
  gsize n_values, n_texts = g_strv_length (texts);
  g_autofree double *values =
      vectors != NULL ? ggo_tensor_to_doubles (vectors, &n_values, error) : NULL;

  if (g_error_matches (*error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL) && !truncates)
    reword_too_long (error, first);
  if (values == NULL)
    return FALSE;

  for (gsize i = 0; i < n_texts; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cli_cancellable, error))
        return FALSE;
      print_vector (texts[i], values + i * (n_values / n_texts), n_values / n_texts);
    }
  cli_flush ();
  return TRUE;
}

static gboolean
embed_lines (GgoEmbeddingModel *model, GError **error)
{
  guint batch_size = isatty (STDIN_FILENO) ? 1 : BATCH_SIZE;

  for (gsize first = 1;; first += batch_size)
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (batch_size, g_free, TRUE);
      char *line;

      while (lines->len < batch_size && (line = cli_read_line (error)) != NULL)
        g_ptr_array_add (lines, line);
      if (*error != NULL || lines->len == 0 || !embed (model, (char **) lines->pdata, first, error))
        return *error == NULL;
    }
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoEmbeddingModel) model = NULL;
  g_autoptr (GgoModelLoader) loader = NULL;
  g_autoptr (GFile) file = NULL;
  gboolean from_input;

  if (!cli_choose_input (arguments + 1, &from_input, error))
    return FALSE;

  file = cli_locate (arguments[0], error);
  loader = file != NULL ? cli_loader_new (file, error) : NULL;
  model = loader != NULL ? ggo_model_loader_load_embedding_model (loader, cli_cancellable, error)
                         : NULL;
  if (model == NULL)
    return FALSE;

  g_object_set (model, "truncate", truncates, NULL);
  cli_progress_follow (model, "Embedding");
  return from_input ? embed_lines (model, error) : embed (model, arguments + 1, 1, error);
}

const CliCommand cli_embed = {
  .name = "embed",
  .arguments = "MODEL [TEXT…]",
  .summary = "Turn texts into vectors",
  .details = "Each argument is a text; without any, each line of standard input is. It prints\n"
             "one line for each, in order.\n\n"
             "  " CLI_NAME " embed hf:sentence-transformers/all-MiniLM-L6-v2 --json < titles.txt",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_model_options },
  .run = run,
};
