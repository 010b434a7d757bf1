#include "ggml-gobject/cli/cli.h"

#include <unistd.h>

static gboolean is_chat;
static char *flagged_prompt;

static const GOptionEntry options[] = {
  { "chat", 0, 0, G_OPTION_ARG_NONE, &is_chat, "Answer the prompt, through the chat template",
    NULL },
  /* As llama.cpp spells it. */
  { "prompt", 'p', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &flagged_prompt, NULL, NULL },
  G_OPTION_ENTRY_NULL,
};

static gboolean
generate (const char *model, const char *prompt, GgoGenerateOptions *settings, GError **error)
{
  g_auto (CliConversation) self = { 0 };
  g_autoptr (GgoReply) reply = NULL;

  if (!cli_conversation_start (&self, model, is_chat, error))
    return FALSE;

  reply = is_chat ? cli_conversation_send (&self, prompt, settings, error)
                  : ggo_session_generate (self.session, prompt, settings, cli_cancellable, error);
  if (reply != NULL)
    cli_end_reply (reply);
  return reply != NULL && cli_conversation_close_file (&self, error);
}

static gboolean
run_generate (char **arguments, GError **error)
{
  g_autoptr (GgoGenerateOptions) settings = NULL;
  g_autofree char *prompt = NULL;
  char *flagged[] = { flagged_prompt, NULL };

  if (flagged_prompt != NULL && arguments[1] != NULL)
    return cli_fail (error, CLI_USAGE, "The prompt is given twice");

  is_chat |= cli_options_imply_chat ();
  settings = cli_generate_options_new (is_chat, error);
  if (settings != NULL)
    prompt = cli_read_prompt (flagged[0] != NULL ? flagged : arguments + 1, error);
  flagged_prompt = flagged[0];
  return prompt != NULL && generate (arguments[0], prompt, settings, error);
}

/* What is piped in comes before the words, as in “cat notes | run MODEL Summarize this”. */
static char *
read_question (char **words, GError **error)
{
  gboolean has_both = words[0] != NULL && !g_str_equal (words[0], "-") && !isatty (STDIN_FILENO);
  g_autofree char *question = cli_read_prompt (words, error);
  g_autofree char *piped = NULL;

  if (question == NULL || !has_both)
    return g_steal_pointer (&question);

  piped = cli_read_prompt ((char *[]){ NULL }, error);
  return piped != NULL ? g_strconcat (piped, piped[0] != '\0' ? "\n\n" : "", question, NULL) : NULL;
}

static gboolean
run_as_ollama (char **arguments, GError **error)
{
  g_autoptr (GgoGenerateOptions) settings = NULL;
  g_autofree char *prompt = NULL;

  if (arguments[1] == NULL && isatty (STDIN_FILENO))
    return cli_chat.run (arguments, error);

  is_chat = TRUE;
  settings = cli_generate_options_new (is_chat, error);
  prompt = settings != NULL ? read_question (arguments + 1, error) : NULL;
  return prompt != NULL && generate (arguments[0], prompt, settings, error);
}

const CliCommand cli_run = {
  .name = "run",
  .arguments = "MODEL [PROMPT…]",
  .summary = "Answer one question, or without one, chat",
  .details =
      "With a prompt or piped text, which comes before the prompt, it is “generate --chat”.\n"
      "Otherwise it is “chat”.\n\n"
      "  " CLI_NAME " run hf:HuggingFaceTB/SmolLM2-135M-Instruct 'Sum this up.' < notes.txt",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { cli_conversation_options, cli_terminal_options, cli_reply_options,
               cli_session_options, cli_model_options },
  .run = run_as_ollama,
};

const CliCommand cli_generate = {
  .name = "generate",
  .arguments = "MODEL [PROMPT…]",
  .summary = "Continue a text, or answer one question",
  .details = "Without a prompt it reads standard input. It prints only the new text, which\n"
             "ends after 256 tokens unless --max-tokens or --chat is given.\n\n"
             "  " CLI_NAME " generate hf:distilbert/distilgpt2 'Once upon a time' -n 40",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_conversation_options, cli_reply_options, cli_completion_options,
               cli_session_options, cli_model_options },
  .run = run_generate,
};
