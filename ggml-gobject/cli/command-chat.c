#include "ggml-gobject/cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

/* Clears @error if it is a Ctrl-C that the conversation outlives. */
static gboolean
recover_from_interrupt (GError **error)
{
  if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED) || !cli_resume ())
    return FALSE;

  g_clear_error (error);
  return TRUE;
}

/* A line, and those after it for as long as they end with a backslash. */
static char *
read_message (gboolean is_interactive, GError **error)
{
  g_autoptr (GString) message = g_string_new (NULL);

  for (;;)
    {
      g_autofree char *line = NULL;

      if (is_interactive)
        cli_note (message->len == 0 ? "> " : ". ");
      line = cli_read_line (error);
      if (line == NULL && is_interactive)
        cli_note ("\n");
      if (line == NULL && (*error != NULL || message->len == 0))
        return NULL;

      g_string_append (message, line != NULL ? line : "");
      if (line == NULL || !g_str_has_suffix (line, "\\"))
        return g_string_free (g_steal_pointer (&message), FALSE);
      message->str[message->len - 1] = '\n';
    }
}

/* A Ctrl-C that was meant for a reply may come just after it, so it takes two to leave. */
static char *
wait_for_message (gboolean is_interactive, GError **error)
{
  char *message = read_message (is_interactive, error);

  if (message != NULL || !is_interactive || !recover_from_interrupt (error))
    return message;

  cli_note ("Press Ctrl-C again, or Ctrl-D, to leave.\n");
  return read_message (is_interactive, error);
}

static gboolean
answer (GgoSession *session, const char *message, GgoGenerateOptions *options, GError **error)
{
  g_autoptr (GgoReply) earlier = ggo_session_dup_last_reply (session);
  g_autoptr (GgoReply) reply = ggo_session_send (session, message, options, cli_cancellable, error);

  if (reply == NULL && !recover_from_interrupt (error))
    return FALSE;

  /* Every message gets a reply, even one that was stopped before it began. */
  if (reply == NULL)
    reply = ggo_session_dup_last_reply (session);
  cli_end_reply (reply != earlier ? reply : NULL);

  /* A Ctrl-C that came too late for this reply must not stop the next. */
  cli_resume ();
  return TRUE;
}

/* Then nobody is there to go on with a conversation. */
static gboolean
reads_a_file (void)
{
  struct stat status;

  return fstat (STDIN_FILENO, &status) == 0 && S_ISREG (status.st_mode);
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoGenerateOptions) options = cli_generate_options_new (TRUE, error);
  g_autoptr (GgoSession) session = options != NULL ? cli_load_session (arguments[0], error) : NULL;
  gboolean is_interactive = isatty (STDIN_FILENO);

  if (session == NULL || !cli_check_template (session, error))
    return FALSE;

  g_object_set (session, "drop-old-turns", TRUE, NULL);
  cli_follow_session (session);
  if (!reads_a_file ())
    cli_survive_interrupts ();
  if (is_interactive && !cli_is_quiet)
    cli_note ("Ctrl-C stops a reply, /clear starts over, and Ctrl-D or /exit leaves.\n");

  for (;;)
    {
      g_autofree char *message = wait_for_message (is_interactive, error);

      if (message == NULL || g_str_equal (message, "/exit"))
        return *error == NULL;

      if (g_str_equal (message, "/clear"))
        ggo_session_set_messages (session, NULL, 0, error);
      else if (message[strspn (message, " \t\n")] != '\0')
        answer (session, message, options, error);

      /* A message that is too long, or that the template refuses, costs only itself. */
      if (*error != NULL && (!is_interactive || (*error)->domain != GGO_ERROR))
        return FALSE;
      if (*error != NULL)
        cli_note ("%s\n", (*error)->message);
      g_clear_error (error);
    }
}

const CliCommand cli_chat = {
  .name = "chat",
  .arguments = "MODEL",
  .summary = "Hold a conversation",
  .details = "Each line of standard input is a message; a backslash at its end continues it.\n"
             "Ctrl-C stops a reply and keeps the conversation. /clear forgets it, and /exit or\n"
             "Ctrl-D leaves. The oldest turns go when the context is full.\n\n"
             "  " CLI_NAME " chat hf:HuggingFaceTB/SmolLM2-135M-Instruct --system 'Be brief.'",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { cli_reply_options, cli_session_options, cli_model_options },
  .run = run,
};
