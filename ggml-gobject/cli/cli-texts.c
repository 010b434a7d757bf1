/* What embed, rank and classify do with their texts. */
#include "ggml-gobject/cli/cli.h"

#include <unistd.h>

/* Enough for the library to batch by length, and few enough to stream any amount of input. */
#define BATCH_SIZE 512

/* A short text that is also a pair. */
#define FILLER "a\ta"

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

/* The library's message counts texts from 0, and may be in any language. So the batch fails once
 * more, before anything is computed, with each text at the place of its number. */
static void
renumber_failure (char **texts,
                  const gsize *numbers,
                  CliTextsFunc func,
                  gpointer data,
                  GError **error)
{
  g_autoptr (GPtrArray) padded = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autoptr (GString) message = NULL;

  for (gsize i = 0; texts[i] != NULL; i++)
    {
      while (padded->len < numbers[i])
        g_ptr_array_add (padded, (gpointer) FILLER);
      g_ptr_array_add (padded, texts[i]);
    }
  g_clear_error (error);
  if (func ((const char *const *) padded->pdata, data, error))
    return;

  message = g_string_new ((*error)->message);
  g_string_replace (message, "“truncate”", "--truncate", 0);
  g_free ((*error)->message);
  (*error)->message = g_strdup (message->str);
}

static gboolean
is_blank (const char *line)
{
  while (g_unichar_isspace (g_utf8_get_char (line)))
    line = g_utf8_next_char (line);
  return *line == '\0';
}

/* @numbers are those of the arguments or lines, from 1. */
static gboolean
run_batch (char **texts, const gsize *numbers, CliTextsFunc func, gpointer data, GError **error)
{
  gboolean done = func ((const char *const *) texts, data, error);

  if (g_error_matches (*error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL))
    renumber_failure (texts, numbers, func, data, error);
  cli_flush ();
  return done;
}

gboolean
cli_for_each_batch (char **words,
                    CliTextSource source,
                    CliTextsFunc func,
                    gpointer data,
                    GError **error)
{
  guint batch_size = isatty (STDIN_FILENO) ? 1 : BATCH_SIZE;
  g_autofree gsize *numbers = g_new0 (gsize, MAX (g_strv_length (words), BATCH_SIZE));
  gsize n_lines = 0;

  if (source == CLI_TEXT_SOURCE_WORDS)
    {
      for (gsize i = 0; words[i] != NULL; i++)
        numbers[i] = i + 1;
      return run_batch (words, numbers, func, data, error);
    }

  for (;;)
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (batch_size, g_free, TRUE);
      char *line;

      while (lines->len < batch_size && (line = cli_read_line (error)) != NULL)
        {
          numbers[lines->len] = ++n_lines;
          if (source == CLI_TEXT_SOURCE_FILLED_LINES && is_blank (line))
            g_free (line);
          else
            g_ptr_array_add (lines, line);
        }
      if (*error != NULL || lines->len == 0 ||
          !run_batch ((char **) lines->pdata, numbers, func, data, error))
        return *error == NULL;
    }
}
