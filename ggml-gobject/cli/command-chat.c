#include "ggml-gobject/cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

#define QUOTES "\"\"\""
#define N_RECALLED_CHARACTERS 300

/* Clears @error if it is a Ctrl-C that the conversation outlives. */
static gboolean
recover_from_interrupt (GError **error)
{
  if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED) || !cli_resume ())
    return FALSE;

  g_clear_error (error);
  return TRUE;
}

/* Ends @message if it is whole, or else prepares it for one more line. Only a user at a terminal
 * has quotes, since in a file they may be text. */
static gboolean
end_message (GString *message, gboolean is_interactive)
{
  const gsize length = strlen (QUOTES);

  if (is_interactive && g_str_has_prefix (message->str, QUOTES))
    {
      if (strstr (message->str + length, QUOTES) != NULL)
        return TRUE;
      g_string_append_c (message, '\n');
      return FALSE;
    }

  if (!g_str_has_suffix (message->str, "\\"))
    return TRUE;
  message->str[message->len - 1] = '\n';
  return FALSE;
}

/* A line, and those that continue it. @had_text tells whether a cancel dropped any. */
static char *
read_message (gboolean is_interactive, gboolean *had_text, GError **error)
{
  g_autoptr (GString) message = g_string_new (NULL);

  for (;;)
    {
      g_autofree char *line =
          is_interactive ? cli_terminal_read (message->len == 0 ? "> " : ". ", had_text, error)
                         : cli_read_line (error);

      *had_text |= message->len > 0;
      if (line == NULL && (*error != NULL || message->len == 0))
        return NULL;

      g_string_append (message, line != NULL ? line : "");
      if (line == NULL || end_message (message, is_interactive))
        return g_string_free (g_steal_pointer (&message), FALSE);
    }
}

/* Ctrl-C drops what was typed. One that was meant for a reply may come just after it, so it takes
 * two at an empty prompt to leave. */
static char *
wait_for_message (gboolean is_interactive, GError **error)
{
  gboolean is_warned = FALSE;

  for (;;)
    {
      gboolean had_text = FALSE;
      char *message = read_message (is_interactive, &had_text, error);

      if (message != NULL || !is_interactive || (is_warned && !had_text) ||
          !recover_from_interrupt (error))
        return message;

      is_warned = !had_text;
      if (is_warned)
        cli_note ("Press Ctrl-C again, or Ctrl-D, to leave.\n");
    }
}

static char *
unquote (const char *message)
{
  const gsize length = strlen (QUOTES);
  gsize start = length, end = strlen (message);

  if (end < 2 * length || !g_str_has_prefix (message, QUOTES) ||
      !g_str_has_suffix (message, QUOTES))
    return g_strdup (message);

  end -= length;
  start += message[start] == '\n';
  end -= end > start && message[end - 1] == '\n';
  return g_strndup (message + start, end - start);
}

/* Ollama attaches a file whose name it finds in a message. Here text stays text, and the model
 * would describe an image that it has not seen. */
static void
hint_at_images (CliConversation *self, const char *text)
{
  if (self->images->len == 0 && ggo_language_model_get_has_vision (self->model) &&
      g_regex_match_simple ("\\S\\.(png|jpe?g|webp)\\b", text, G_REGEX_CASELESS, 0))
    cli_note ("The model gets only the name of that file. To show it, say “/image FILE” first.\n");
}

static guint
count_messages (GgoSession *session)
{
  g_autoptr (GPtrArray) messages = ggo_session_get_messages (session);

  return messages->len;
}

static gboolean
answer (CliConversation *self, const char *message, GgoGenerateOptions *options, GError **error)
{
  gboolean has_images = self->images->len > 0;
  guint n_before = count_messages (self->session);
  g_autoptr (GgoReply) earlier = ggo_session_dup_last_reply (self->session);
  g_autoptr (GgoReply) reply = cli_conversation_send (self, message, options, error);
  g_autoptr (GError) failure = NULL;

  /* Or the user asks again, and the model describes what it has not seen. They cannot wait for the
   * next message, since they may be why this one failed. */
  if (has_images && count_messages (self->session) == n_before && isatty (STDIN_FILENO))
    cli_note ("The images were not sent. Say “/image FILE” again to show one.\n");

  /* Also what a hangup has cut short is kept. */
  if (!cli_conversation_keep_messages (self, &failure) && *error == NULL)
    *error = g_steal_pointer (&failure);
  if (reply == NULL && !recover_from_interrupt (error))
    return FALSE;

  /* Every message gets a reply, even one that was stopped before it began. */
  if (reply == NULL)
    reply = ggo_session_dup_last_reply (self->session);
  cli_end_reply (reply != earlier ? reply : NULL);

  /* A Ctrl-C that came too late for this reply must not stop the next. */
  cli_resume ();
  return *error == NULL;
}

/* Shows where a saved conversation left off. */
static void
recall (GgoSession *session)
{
  g_autoptr (GPtrArray) messages = ggo_session_get_messages (session);

  for (guint i = messages->len - MIN (messages->len, 2); i < messages->len; i++)
    {
      const char *whole = ggo_chat_message_get_content (messages->pdata[i]);
      glong length = g_utf8_strlen (whole, -1);
      g_autofree char *text = g_utf8_substring (whole, 0, MIN (length, N_RECALLED_CHARACTERS));

      cli_note ("%s: %s%s\n", ggo_chat_message_get_role (messages->pdata[i]), text,
                length > N_RECALLED_CHARACTERS ? "…" : "");
    }
}

/* Returns whether the chat goes on. */
static gboolean
take_turn (CliConversation *self,
           GgoGenerateOptions *options,
           gboolean is_interactive,
           GError **error)
{
  g_autofree char *message = wait_for_message (is_interactive, error);
  g_autoptr (GgoSession) before = g_object_ref (self->session);
  gboolean makes_remarks = is_interactive && !cli_is_quiet;

  if (message == NULL)
    return FALSE;
  cli_terminal_remember (message);

  if (cli_is_slash_command (message))
    {
      if (!cli_run_slash_command (self, message, makes_remarks, error))
        return FALSE;
      if (self->session != before && makes_remarks)
        recall (self->session);
    }
  else if (message[strspn (message, " \t\n")] != '\0')
    {
      g_autofree char *text = is_interactive ? unquote (message) : g_steal_pointer (&message);

      if (makes_remarks)
        hint_at_images (self, text);
      answer (self, text, options, error);
    }

  /* At a terminal, a mistake costs only its own line. */
  if (*error != NULL && is_interactive &&
      !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      cli_note ("%s\n", (*error)->message);
      g_clear_error (error);
    }
  return *error == NULL || (is_interactive && recover_from_interrupt (error));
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
  g_auto (CliConversation) self = { .drops_turns = TRUE };
  gboolean is_interactive = isatty (STDIN_FILENO);

  if (options == NULL || !cli_conversation_start (&self, arguments[0], TRUE, error))
    return FALSE;

  if (!reads_a_file ())
    cli_survive_interrupts ();
  if (is_interactive)
    cli_terminal_init ();
  if (is_interactive && !cli_is_quiet)
    {
      cli_note ("Ctrl-C stops a reply, /help lists the commands, and Ctrl-D or /bye leaves.\n");
      recall (self.session);
    }

  while (take_turn (&self, options, is_interactive, error))
    continue;
  return *error == NULL && cli_conversation_close_file (&self, error);
}

const CliCommand cli_chat = {
  .name = "chat",
  .arguments = "MODEL",
  .summary = "Hold a conversation",
  .details = "Each line of standard input is a message; a backslash at its end continues it.\n"
             "Ctrl-C stops a reply and keeps the conversation. /help lists the commands, and\n"
             "/bye or Ctrl-D leaves. The oldest turns go when the context is full.\n\n"
             "  " CLI_NAME " chat hf:HuggingFaceTB/SmolLM2-135M-Instruct --system 'Be brief.'",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { cli_conversation_options, cli_terminal_options, cli_reply_options,
               cli_session_options, cli_model_options },
  .run = run,
};
