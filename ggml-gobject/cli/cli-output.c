/* Standard output and standard error. */
#include "ggml-gobject/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define BUFFER_SIZE 65536
#define MAX_COLUMNS 8
#define MAX_COLUMN_WIDTH 64

static GString *pending;
static gboolean is_terminal;
static gboolean is_in_line;
static int failure;

void
cli_output_init (void)
{
  /* Files that are opened later must not stand in for a stream that the caller closed. */
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0 && open ("/dev/null", O_RDONLY) < 0)
      _exit (CLI_IO);

  pending = g_string_new (NULL);
  is_terminal = isatty (STDOUT_FILENO);
}

/* Marks of writing direction count too, since they can make a line read as another. */
static gboolean
is_control (gunichar c)
{
  return g_unichar_iscntrl (c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *
escape (const char *text, gboolean keeps_layout)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *out = g_string_new (NULL);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (!is_control (c) || (keeps_layout && (c == '\n' || c == '\t')))
        g_string_append_unichar (out, c);
      else if (c == '\n' || c == '\t' || c == '\r')
        g_string_append (out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
      else
        g_string_append_printf (out, "\\u%04x", c);
    }
  return g_string_free (out, FALSE);
}

char *
cli_escape (const char *text)
{
  return escape (text, FALSE);
}

static char *
make_displayable (const char *text)
{
  g_autofree char *safe = escape (text, TRUE);
  const char *charset = cli_get_legacy_charset ();
  char *converted = NULL;

  if (charset != NULL)
    {
      g_autofree char *target = g_strconcat (charset, "//TRANSLIT", NULL);

      converted = g_convert_with_fallback (safe, -1, target, "UTF-8", "?", NULL, NULL, NULL);
    }
  return converted != NULL ? converted : g_steal_pointer (&safe);
}

/* Returns an errno, which is EINTR if a cancel came while the reader was not reading. */
static int
write_all (int fd, const char *data, gsize length)
{
  GPollFD fds[2] = { { .fd = fd, .events = G_IO_OUT } };
  gboolean can_cancel = g_cancellable_make_pollfd (cli_cancellable, &fds[1]);
  int code = 0;

  while (length > 0 && code == 0)
    {
      gssize n;

      if (g_poll (fds, can_cancel ? 2 : 1, -1) < 0)
        continue;

      /* A pipe that polls as writable takes this much without blocking. */
      n = fds[0].revents != 0 ? write (fd, data, MIN (length, PIPE_BUF)) : 0;
      if (n == 0)
        code = EINTR;
      else if (n < 0 && errno != EINTR && errno != EAGAIN)
        code = errno;
      data += MAX (n, 0);
      length -= (gsize) MAX (n, 0);
    }
  if (can_cancel)
    g_cancellable_release_fd (cli_cancellable);
  return code;
}

void
cli_flush (void)
{
  if (pending->len > 0 && failure == 0)
    {
      if (is_terminal)
        cli_progress_clear ();
      failure = write_all (STDOUT_FILENO, pending->str, pending->len);

      /* A terminal that is only slow loses the text, and not the conversation. */
      if (failure == EINTR && is_terminal)
        failure = 0;
      if (failure != 0)
        cli_stop ();
    }
  g_string_truncate (pending, 0);
}

void
cli_write (const char *text)
{
  g_autofree char *shown = is_terminal ? make_displayable (text) : NULL;

  if (text[0] == '\0')
    return;

  g_string_append (pending, shown != NULL ? shown : text);
  is_in_line = !g_str_has_suffix (text, "\n");
  if (pending->len >= BUFFER_SIZE)
    cli_flush ();
}

void
cli_print (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  cli_write (text);
}

void
cli_end_line (void)
{
  if (is_in_line)
    cli_write ("\n");
  cli_flush ();
}

int
cli_get_output_failure (void)
{
  return failure;
}

void
cli_note (const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *shown = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  cli_flush ();
  cli_progress_clear ();
  shown = make_displayable (text);
  write_all (STDERR_FILENO, shown, strlen (shown));
}

void
cli_add_row (GPtrArray *table, ...)
{
  char **row = g_new0 (char *, MAX_COLUMNS + 1);
  va_list cells;

  va_start (cells, table);
  for (int i = 0; i < MAX_COLUMNS; i++)
    {
      const char *cell = va_arg (cells, const char *);

      if (cell == NULL)
        break;
      row[i] = cli_escape (cell);
    }
  va_end (cells);
  g_ptr_array_add (table, row);
}

void
cli_print_table (GPtrArray *table)
{
  glong widths[MAX_COLUMNS] = { 0 };

  for (guint i = 0; i < table->len; i++)
    for (char **row = table->pdata[i], **cell = row; *cell != NULL; cell++)
      widths[cell - row] = CLAMP (g_utf8_strlen (*cell, -1), widths[cell - row], MAX_COLUMN_WIDTH);

  for (guint i = 0; i < table->len; i++)
    {
      g_auto (GStrv) row = table->pdata[i];

      for (int j = 0; row[j] != NULL; j++)
        {
          glong gap = row[j + 1] != NULL ? widths[j] - g_utf8_strlen (row[j], -1) : 0;

          cli_print ("  %s%*s", row[j], (int) MAX (gap, 0), "");
        }
      cli_write ("\n");
    }
  g_ptr_array_set_size (table, 0);
}
