/* Line editing by libedit. The keys are read here, so that a cancel ends the wait for one. */
#include "ggml-gobject/cli/module/cli-module.h"

#include <errno.h>
#include <glib-unix.h>
#include <histedit.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

/* A terminal in this mode marks what is pasted, so its line ends are not taken for Enter. */
#define PASTE_MODE_ON "\033[?2004h"
#define PASTE_MODE_OFF "\033[?2004l"
#define PASTE_END L"\033[201~"
#define ERASE_LINE_AND_BELOW "\r\033[J"

#define CONTROL_D 4
#define REPLACEMENT_CHARACTER 0xfffd

static EditLine *editor;
static History *earlier_lines;
static int redraw_pipe[2];

/* Of the line that is being read. */
static const char *prompt;
static GPollFD cancel_fd;
static gboolean is_typed_ahead;

static void
ask_to_redraw (int number)
{
  int saved = errno;

  while (write (redraw_pipe[1], "", 1) < 0 && errno == EINTR)
    continue;
  errno = saved;
}

static void
forget_redraws (void)
{
  char bytes[64];

  while (read (redraw_pipe[0], bytes, sizeof bytes) > 0)
    continue;
  el_resize (editor);
}

/* After Ctrl-Z, the shell has left the terminal in its own mode. */
static void
redraw (const struct termios *mode)
{
  forget_redraws ();
  tcsetattr (STDIN_FILENO, TCSADRAIN, mode);
  fputs (PASTE_MODE_ON ERASE_LINE_AND_BELOW, stderr);
  el_set (editor, EL_REFRESH);
}

static gboolean
read_byte (char *byte)
{
  GPollFD fds[] = { cancel_fd, { redraw_pipe[0], G_IO_IN, 0 }, { STDIN_FILENO, G_IO_IN, 0 } };
  struct termios mode;

  tcgetattr (STDIN_FILENO, &mode);
  for (;;)
    {
      int n_ready = g_poll (fds, G_N_ELEMENTS (fds), is_typed_ahead ? 0 : -1);

      if (n_ready == 0)
        is_typed_ahead = FALSE;
      else if (n_ready < 0 ? errno != EINTR : fds[0].revents != 0)
        return FALSE;
      else if (n_ready > 0 && fds[1].revents != 0)
        redraw (&mode);
      else if (n_ready > 0)
        return read (STDIN_FILENO, byte, 1) == 1;
    }
}

static int
read_key (EditLine *line, wchar_t *key)
{
  mbstate_t state = { 0 };
  size_t length;
  char byte;

  do
    if (!read_byte (&byte))
      return 0;
  while ((length = mbrtowc (key, &byte, 1, &state)) == (size_t) -2);

  if (length == (size_t) -1)
    *key = REPLACEMENT_CHARACTER;
  /* Linux keeps a Ctrl-D that came during a reply as a zero. */
  if (*key == 0 && is_typed_ahead)
    *key = CONTROL_D;
  return 1;
}

static unsigned char
paste (EditLine *line, int first_key)
{
  g_autoptr (GArray) text = g_array_new (TRUE, FALSE, sizeof (wchar_t));
  const guint end_length = (guint) wcslen (PASTE_END);
  wchar_t key, line_end = 0;

  while (text->len < end_length ||
         wcscmp (&g_array_index (text, wchar_t, text->len - end_length), PASTE_END) != 0)
    {
      gboolean ends_line, completes_pair;

      if (el_wgetc (line, &key) != 1)
        return CC_EOF;

      /* A line may end with either of these, or with both. */
      ends_line = key == L'\r' || key == L'\n';
      completes_pair = ends_line && line_end != 0 && key != line_end;
      line_end = ends_line && !completes_pair ? key : 0;
      if (!completes_pair && key != 0)
        g_array_append_vals (text, ends_line ? L"\n" : &key, 1);
    }

  g_array_set_size (text, text->len - end_length);
  el_winsertstr (line, &g_array_index (text, wchar_t, 0));
  return CC_REFRESH;
}

static const char *
get_prompt (EditLine *line)
{
  return prompt;
}

static gboolean
start (const char *program, int history_length)
{
  /* Beyond libedit's own, the keys that users know from their shell. */
  static const char *const keys[][2] = {
    { "^I", "ed-insert" },           { "^R", "em-inc-search-prev" },
    { "^W", "ed-delete-prev-word" }, { "\\e[1~", "ed-move-to-beg" },
    { "\\e[4~", "ed-move-to-end" },  { "\\e[H", "ed-move-to-beg" },
    { "\\e[F", "ed-move-to-end" },   { "\\e[3~", "ed-delete-next-char" },
    { "\\e[1;5C", "em-next-word" },  { "\\e[1;5D", "ed-prev-word" },
    { "\\e[200~", "paste" },
  };
  struct sigaction action = { .sa_handler = ask_to_redraw, .sa_flags = SA_RESTART };
  HistEvent event;

  if (!g_unix_open_pipe (redraw_pipe, FD_CLOEXEC, NULL) ||
      (earlier_lines = history_init ()) == NULL ||
      (editor = el_init (program, stdin, stderr, stderr)) == NULL)
    return FALSE;

  g_unix_set_fd_nonblocking (redraw_pipe[0], TRUE, NULL);
  g_unix_set_fd_nonblocking (redraw_pipe[1], TRUE, NULL);
  sigaction (SIGCONT, &action, NULL);
  sigaction (SIGWINCH, &action, NULL);

  history (earlier_lines, &event, H_SETSIZE, history_length);
  history (earlier_lines, &event, H_SETUNIQUE, 1);
  el_set (editor, EL_HIST, history, earlier_lines);
  el_set (editor, EL_EDITOR, "emacs");
  el_set (editor, EL_PROMPT, get_prompt);
  el_wset (editor, EL_GETCFN, read_key);
  el_set (editor, EL_ADDFN, "paste", "Insert what the terminal marks as pasted", paste);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    el_set (editor, EL_BIND, keys[i][0], keys[i][1], NULL);
  el_source (editor, NULL);

  /* Choosing vi's keys there drops all bindings. */
  el_set (editor, EL_BIND, "\\e[200~", "paste", NULL);
  return TRUE;
}

static void
remember (const char *line)
{
  HistEvent event;

  history (earlier_lines, &event, H_ENTER, line);
}

static char *
read_line (const char *text, GCancellable *cancellable)
{
  const LineInfo *typed;
  const char *line;
  int length;

  if (!g_cancellable_make_pollfd (cancellable, &cancel_fd))
    return NULL;

  prompt = text;
  is_typed_ahead = TRUE;
  forget_redraws ();
  fputs (PASTE_MODE_ON, stderr);
  line = el_gets (editor, &length);
  fputs (PASTE_MODE_OFF, stderr);
  g_cancellable_release_fd (cancellable);

  if (line != NULL)
    return g_strndup (line, strlen (line) - g_str_has_suffix (line, "\n"));
  typed = el_line (editor);
  return g_cancellable_is_cancelled (cancellable)
             ? g_strndup (typed->buffer, (gsize) (typed->lastchar - typed->buffer))
             : NULL;
}

CLI_MODULE_EXPORT const CliEditor cli_module = { start, remember, read_line };
