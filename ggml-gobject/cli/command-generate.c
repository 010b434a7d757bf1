#include "ggml-gobject/cli/cli.h"

static gboolean is_chat;

static const GOptionEntry options[] = {
  { "chat", 0, 0, G_OPTION_ARG_NONE, &is_chat, "Answer the prompt, through the chat template",
    NULL },
  G_OPTION_ENTRY_NULL,
};

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoGenerateOptions) settings = cli_generate_options_new (is_chat, error);
  g_autofree char *prompt = settings != NULL ? cli_read_prompt (arguments + 1, error) : NULL;
  g_autoptr (GgoSession) session = prompt != NULL ? cli_load_session (arguments[0], error) : NULL;
  g_autoptr (GgoReply) reply = NULL;

  if (session == NULL || (is_chat && !cli_check_template (session, error)))
    return FALSE;

  cli_follow_session (session);
  reply = is_chat ? ggo_session_send (session, prompt, settings, cli_cancellable, error)
                  : ggo_session_generate (session, prompt, settings, cli_cancellable, error);
  if (reply != NULL)
    cli_end_reply (reply);
  return reply != NULL;
}

const CliCommand cli_generate = {
  .name = "generate",
  .arguments = "MODEL [PROMPT…]",
  .summary = "Continue a text, or answer one question",
  .details = "Without a prompt it reads standard input. It prints only the new text, which\n"
             "ends after 256 tokens unless --max-tokens or --chat is given.\n\n"
             "  " CLI_NAME " generate hf:distilbert/distilgpt2 'Once upon a time' -n 40",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_reply_options, cli_completion_options, cli_session_options,
               cli_model_options },
  .run = run,
};
