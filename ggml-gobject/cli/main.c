/* Picks the command, and turns its outcome into an exit status. */
#include "ggml-gobject/cli/cli.h"

#include <locale.h>
#include <signal.h>

static const CliCommand *const commands[] = {
  &cli_run,      &cli_generate,   &cli_chat,     &cli_embed,    &cli_rank,
  &cli_classify, &cli_transcribe, &cli_inspect,  &cli_quantize, &cli_trace,
  &cli_explain,  &cli_bench,      &cli_download, &cli_list,     &cli_remove,
};

static void
print_help (void)
{
  cli_write ("Usage:\n  " CLI_NAME " COMMAND [OPTION…] ARGUMENT…\n\n"
             "Run, examine and convert neural models.\n\nCommands:\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (commands[i]->alias == NULL)
      cli_print ("  %-12s%s\n", commands[i]->name, commands[i]->summary);
    else
      cli_print ("  %-12s%s (or “%s”)\n", commands[i]->name, commands[i]->summary,
                 commands[i]->alias);
  cli_write ("\nOptions:\n"
             "  -h, --help  Show this help; after a command, that command's\n"
             "  --version   Show the version\n\n"
             "A model is a GGUF or ONNX file, a Hugging Face folder, or hf:ORG/NAME to download:\n"
             "  " CLI_NAME " chat hf:HuggingFaceTB/SmolLM2-135M-Instruct\n");
}

/* For what users of Ollama and llama.cpp type. */
static const char *
find_advice (const char *word)
{
  static const char *const of_server[] = { "serve", "start", "stop", "ps", NULL };
  static const char *const of_models[] = { "-m", "--model", "-hf", NULL };

  if (g_strv_contains (of_server, word))
    return " There is no server: each command loads its model, and frees it when it ends.";
  if (g_strv_contains (of_models, word) || g_str_has_prefix (word, CLI_HUB_PREFIX) ||
      g_str_has_suffix (word, ".gguf"))
    return " Say “" CLI_NAME " run MODEL”.";
  if (g_str_equal (word, "create"))
    return " A GGUF file or a folder runs by its path, and “quantize” converts one.";
  return NULL;
}

static const CliCommand *
find_command (const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *suggestion = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      if (g_str_equal (name, commands[i]->name) || g_strcmp0 (name, commands[i]->alias) == 0)
        return commands[i];
      g_ptr_array_add (names, (gpointer) commands[i]->name);
    }

  g_ptr_array_add (names, "--help");
  g_ptr_array_add (names, "--version");
  suggestion =
      find_advice (name) != NULL ? g_strdup (find_advice (name)) : cli_suggest (name, names);
  cli_fail (error, CLI_USAGE, "Unknown %s “%s”.%s",
            name[0] == '-' ? "option before the command," : "command", name, suggestion);
  return NULL;
}

static gboolean
dispatch (char **words, const CliCommand **command, GError **error)
{
  const char *const asks_help[] = { "--help", "-h", "help", NULL };
  gboolean wants_help;

  if (words[0] == NULL)
    return cli_fail (error, CLI_USAGE, "A command is missing");

  wants_help = g_strv_contains (asks_help, words[0]);
  if (g_str_equal (words[0], "--version") || g_str_equal (words[0], "-v"))
    cli_print_version ();
  else if (wants_help && (words[1] == NULL || g_strv_contains (asks_help, words[1])))
    print_help ();
  else
    {
      char *help[] = { words[1], "--help", NULL };

      *command = find_command (words[wants_help], error);
      return *command != NULL && cli_command_run (*command, wants_help ? help : words, error);
    }
  return TRUE;
}

static CliStatus
report (const GError *error, const CliCommand *command)
{
  /* An indented line is an item of a list, and cannot pass for a message of its own. */
  g_auto (GStrv) lines = g_strsplit (error->message, "\n  ", 0);

  for (char **line = lines; *line != NULL; line++)
    {
      g_autofree char *text = cli_escape (*line);

      cli_note ("%s%s\n", line == lines ? CLI_NAME ": " : "  ", text);
    }
  if (cli_get_status (error) == CLI_USAGE)
    cli_note ("Try “" CLI_NAME " %s%s--help”.\n", command != NULL ? command->name : "",
              command != NULL ? " " : "");
  return cli_get_status (error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  const CliCommand *command = NULL;
  const GError *failure;
  gboolean is_unread;

  /* Numbers are written the same everywhere, for scripts. In the C locale, libedit would drop all
   * but ASCII, though most such terminals speak UTF-8. */
  setlocale (LC_MESSAGES, "");
  setlocale (LC_CTYPE, "");
  if (g_strcmp0 (setlocale (LC_CTYPE, NULL), "C") == 0)
    setlocale (LC_CTYPE, "C.UTF-8");
  g_set_prgname (CLI_NAME);
  cli_output_init ();
  cli_signals_init ();

  dispatch (argv + MIN (argc, 1), &command, &error);
  cli_progress_clear ();
  cli_end_line ();

  failure = cli_get_output_failure ();
  is_unread = g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  if (failure != NULL && !is_unread && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      cli_note (CLI_NAME ": Could not write to standard output: %s\n", failure->message);
      return CLI_IO;
    }
  if (failure != NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    cli_raise (is_unread ? SIGPIPE : SIGINT);
  cli_raise (0);
  return error != NULL ? (int) report (error, command) : CLI_OK;
}
