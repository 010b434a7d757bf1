/* Lines that a user types at a prompt, and their history. */
#include "ggml-gobject/cli/cli.h"
#include "ggml-gobject/cli/module/cli-module.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <termios.h>
#include <unistd.h>

#define HISTORY_LENGTH 1000
#define MAX_REMEMBERED_SIZE 16384

static gboolean keeps_no_history;

const GOptionEntry cli_terminal_options[] = {
  { "no-history", 0, 0, G_OPTION_ARG_NONE, &keeps_no_history,
    "Neither read nor write the file of typed lines", NULL },
  G_OPTION_ENTRY_NULL,
};

static const CliEditor *editor;
static char *history_path; /* a line of UTF-8 for each entry, with C's escapes */

/* A terminal that does not echo, as in Emacs, edits lines itself. */
static gboolean
can_edit (void)
{
  const char *terminal = g_getenv ("TERM");
  struct termios mode;

  return isatty (STDERR_FILENO) && terminal != NULL && !g_str_equal (terminal, "dumb") &&
         tcgetattr (STDIN_FILENO, &mode) == 0 && (mode.c_lflag & ECHO) != 0;
}

static void
offer (const char *line)
{
  g_autofree char *local = g_convert (line, -1, cli_get_charset (), "UTF-8", NULL, NULL, NULL);

  if (local != NULL && local[0] != '\0')
    editor->remember (local);
}

static void
read_history (void)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  char **recent;
  guint count;

  if (!g_file_test (history_path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (history_path, &text, NULL, NULL))
    return;

  lines = g_strsplit (text, "\n", -1);
  count = g_strv_length (lines);
  recent = lines + count - MIN (count, HISTORY_LENGTH + 1);
  for (char **line = recent; *line != NULL; line++)
    {
      g_autofree char *ended = g_strconcat (*line, "\n", NULL);
      g_autofree char *entry = g_strchomp (g_strcompress (ended));

      offer (entry);
    }

  /* Chats that run at once only append, so the file is seldom rewritten. */
  if (count > 2 * HISTORY_LENGTH)
    {
      g_autofree char *rest = g_strjoinv ("\n", recent);

      g_file_set_contents_full (history_path, rest, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    }
}

void
cli_terminal_init (void)
{
  g_autoptr (GError) ignored = NULL;

  editor = can_edit () ? cli_load_module ("ggo-cli-editor.so", &ignored) : NULL;
  if (editor != NULL && !editor->start (CLI_NAME, HISTORY_LENGTH))
    editor = NULL;
  if (editor == NULL || keeps_no_history)
    return;

  history_path = g_build_filename (g_get_user_state_dir (), CLI_NAME, "history", NULL);
  read_history ();
}

char *
cli_terminal_read (const char *prompt, gboolean *had_text, GError **error)
{
  g_autofree char *line = NULL;

  cli_note ("%s", editor == NULL ? prompt : "");
  line = editor != NULL ? editor->read_line (prompt, cli_cancellable) : cli_read_line (error);
  *had_text = line != NULL && line[0] != '\0';
  if (editor != NULL && g_cancellable_set_error_if_cancelled (cli_cancellable, error))
    g_clear_pointer (&line, g_free);
  if (line == NULL)
    cli_note ("\n");
  return editor == NULL || cli_decode (&line, error) ? g_steal_pointer (&line) : NULL;
}

void
cli_terminal_remember (const char *text)
{
  g_autoptr (GString) entry = NULL;
  g_autofree char *folder = NULL;
  int fd;

  if (editor == NULL || strlen (text) > MAX_REMEMBERED_SIZE)
    return;
  offer (text);

  /* As in a shell, a space in front keeps a line off the disk. */
  if (history_path == NULL || text[0] == '\0' || text[0] == ' ')
    return;

  entry = g_string_new (text);
  g_string_replace (entry, "\\", "\\\\", 0);
  g_string_replace (entry, "\n", "\\n", 0);
  g_string_append_c (entry, '\n');
  folder = g_path_get_dirname (history_path);
  g_mkdir_with_parents (folder, 0700);
  fd = open (history_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (fd < 0 || write (fd, entry->str, entry->len) < 0)
    g_clear_pointer (&history_path, g_free);
  if (fd >= 0)
    close (fd);
}
