/* The commands inside a chat. */
#include "ggml-gobject/cli/cli.h"

#define SPACES " \t"

typedef struct
{
  const char *name;
  const char *argument; /* NULL if it takes none */
  const char *summary;  /* NULL for another name of the one before */
  gboolean (*run) (CliConversation *conversation,
                   const char *path,
                   GError **error); /* NULL leaves */
  const char *remark;
} Command;

static gboolean show_help (CliConversation *conversation, const char *path, GError **error);

static gboolean
clear (CliConversation *conversation, const char *path, GError **error)
{
  g_ptr_array_set_size (conversation->images, 0);
  return cli_conversation_close_file (conversation, error) &&
         ggo_session_set_messages (conversation->session, NULL, 0, error);
}

static const Command commands[] = {
  { "/image", "FILE", "Show an image with the next message", cli_conversation_attach,
    "The image goes with the next message." },
  { "/save", "FILE", "Save the conversation", cli_conversation_save, "Saved." },
  { "/load", "FILE", "Go on with a saved conversation", cli_conversation_load, "Loaded." },
  { "/clear", NULL, "Start over", clear, "Cleared." },
  { "/help", NULL, "Show this", show_help, NULL },
  { "/?", NULL, NULL, show_help, NULL },
  { "/bye", NULL, "Leave, as Ctrl-D does", NULL, NULL },
  { "/exit", NULL, NULL, NULL, NULL },
  { "/quit", NULL, NULL, NULL, NULL },
};

static gboolean
show_help (CliConversation *conversation, const char *path, GError **error)
{
  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++)
    if (command->summary != NULL)
      cli_note ("  %-7s%-6s%s\n", command->name, command->argument != NULL ? command->argument : "",
                command->summary);
  cli_note (
      "Ctrl-C stops a reply. For several lines, paste them, put them between \"\"\" and \"\"\",\n"
      "or end each but the last with a backslash.\n");
  return TRUE;
}

static const Command *
find (const char *word)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_ascii_strcasecmp (word, commands[i].name) == 0)
      return &commands[i];
  return NULL;
}

gboolean
cli_is_slash_command (const char *line)
{
  g_autofree char *word = g_strndup (line, strcspn (line, SPACES "\n"));
  g_autofree char *trimmed = g_strchomp (g_strdup (line));

  if (line[0] != '/' || strchr (trimmed, '\n') != NULL)
    return FALSE;
  if (word[1] == '\0' || find (word) != NULL)
    return TRUE;

  /* Paths and comments are text, and so are the switches that Qwen3 reads in a message. */
  return g_regex_match_simple ("^/(?!(no_)?think$)\\p{L}[^/.]*\\.*$", word, 0, 0) &&
         !g_file_test (g_strdelimit (word, ",:;?!", '\0'), G_FILE_TEST_EXISTS);
}

/* No shell has read it, but a file that is dropped on a terminal comes quoted, or as a URI. */
static char *
parse_path (const char *text, GError **error)
{
  g_auto (GStrv) words = NULL;
  g_autofree char *local = NULL;

  if (strchr ("'\"", text[0]) != NULL || strstr (text, "\\ ") != NULL)
    g_shell_parse_argv (text, NULL, &words, NULL);
  if (words != NULL && words[1] == NULL)
    text = words[0];
  if (g_str_has_prefix (text, "file://"))
    return g_filename_from_uri (text, NULL, error);

  local = g_convert (text, -1, cli_get_charset (), "UTF-8", NULL, NULL, error);
  if (local != NULL && g_str_has_prefix (local, "~/"))
    return g_build_filename (g_get_home_dir (), local + 2, NULL);
  return g_steal_pointer (&local);
}

static gboolean
refuse (const char *word, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *suggestion = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (commands[i].name[1] != '?')
      g_ptr_array_add (names, (gpointer) commands[i].name);
  suggestion = word[1] != '\0' ? cli_suggest (word, names) : g_strdup ("");
  return cli_fail (error, CLI_USAGE,
                   "Unknown command “%s”.%s See /help, or put a space before it to send it", word,
                   suggestion);
}

gboolean
cli_run_slash_command (CliConversation *conversation,
                       const char *line,
                       gboolean makes_remarks,
                       GError **error)
{
  g_autofree char *word = g_strndup (line, strcspn (line, SPACES "\n"));
  g_autofree char *argument = g_strstrip (g_strdup (line + strlen (word)));
  const Command *command = find (word);
  const char *kept_path = conversation->path;
  g_autofree char *path = NULL;

  if (command == NULL)
    refuse (word, error);
  else if (command->argument != NULL && argument[0] == '\0')
    cli_fail (error, CLI_USAGE, "Say “%s %s”", command->name, command->argument);
  else if (command->argument == NULL && argument[0] != '\0' && command->run != show_help)
    cli_fail (error, CLI_USAGE, "Nothing may follow “%s”", command->name);
  else if (command->run == NULL)
    return FALSE;
  else if ((command->argument == NULL || (path = parse_path (argument, error)) != NULL) &&
           command->run (conversation, path, error) && command->remark != NULL && makes_remarks)
    cli_note ("%s\n", command->remark);

  if (kept_path != conversation->path && !cli_is_quiet)
    cli_note ("“%s” keeps the earlier conversation, and is no longer updated.\n", kept_path);
  return TRUE;
}
