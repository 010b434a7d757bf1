/* What embed, rank and classify do with their texts. */
#include "ggml-gobject/cli/cli.h"

#include <unistd.h>

/* Enough for the library to batch by length, and few enough to stream any amount of input. */
#define BATCH_SIZE 512

static char *prompt_name;
static char *prompt;
static gboolean truncates;
static gboolean parses_special;

const GOptionEntry cli_text_options[] = {
  { "prompt-name", 0, 0, G_OPTION_ARG_FILENAME, &prompt_name,
    "Use the model's prompt of this name, such as query", "NAME" },
  { "prompt", 0, 0, G_OPTION_ARG_FILENAME, &prompt, "Use this prompt or instruction", "TEXT" },
  { "truncate", 0, 0, G_OPTION_ARG_NONE, &truncates, "Cut texts that are too long for the model",
    NULL },
  { "parse-special", 0, 0, G_OPTION_ARG_NONE, &parses_special,
    "Read spellings such as [SEP] as tokens", NULL },
  G_OPTION_ENTRY_NULL,
};

GgoTextOptions *
cli_text_options_new (GError **error)
{
  if (!cli_decode (&prompt_name, error) || !cli_decode (&prompt, error))
    return NULL;
  return g_object_new (GGO_TYPE_TEXT_OPTIONS, "prompt-name", prompt_name, "prompt", prompt,
                       "truncate", truncates, "parse-special", parses_special, NULL);
}

GgoTextClassifier *
cli_load_classifier (const char *argument, GError **error)
{
  g_autoptr (GFile) file = cli_locate (argument, error);
  g_autoptr (GgoModelLoader) loader = file != NULL ? cli_loader_new (file, error) : NULL;

  return loader != NULL ? ggo_model_loader_load_text_classifier (loader, cli_cancellable, error)
                        : NULL;
}

/* The library counts texts from 0 in each batch, and advises a property. */
static void
reword_too_long (GError *error, gsize first)
{
  g_autofree char *message = NULL;
  guint64 index;
  char *rest;

  if (!g_str_has_prefix (error->message, "Text ") && !g_str_has_prefix (error->message, "Pair "))
    return;

  message = error->message;
  index = g_ascii_strtoull (message + strlen ("Text "), &rest, 10);
  error->message = g_strdup_printf ("%.5s%" G_GUINT64_FORMAT "%.*s; split it, or use --truncate",
                                    message, first + index, (int) strcspn (rest, ";"), rest);
}

/* @first is the number of the first of @texts, counted from 1. */
static gboolean
run_batch (char **texts, gsize first, CliTextsFunc func, gpointer data, GError **error)
{
  gboolean done = func ((const char *const *) texts, data, error);

  if (g_error_matches (*error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL))
    reword_too_long (*error, first);
  cli_flush ();
  return done;
}

gboolean
cli_for_each_batch (char **words,
                    gboolean from_input,
                    CliTextsFunc func,
                    gpointer data,
                    GError **error)
{
  guint batch_size = isatty (STDIN_FILENO) ? 1 : BATCH_SIZE;

  if (!from_input)
    return run_batch (words, 1, func, data, error);

  for (gsize first = 1;; first += batch_size)
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (batch_size, g_free, TRUE);
      char *line;

      while (lines->len < batch_size && (line = cli_read_line (error)) != NULL)
        g_ptr_array_add (lines, line);
      if (*error != NULL || lines->len == 0 ||
          !run_batch ((char **) lines->pdata, first, func, data, error))
        return *error == NULL;
    }
}
