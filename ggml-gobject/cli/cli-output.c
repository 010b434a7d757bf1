/* Standard output and standard error. */
#include "ggml-gobject/cli/cli.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_COLUMNS 8
#define MAX_COLUMN_WIDTH 64

static GOutputStream *output;
static GOutputStream *buffered;
static gboolean is_terminal;
static gboolean is_in_line;
static GError *failure;

void
cli_output_init (void)
{
  /* Files that are opened later must not stand in for a stream that the caller closed. */
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0 && open ("/dev/null", O_RDONLY) < 0)
      _exit (CLI_IO);

  /* A pipe that polls as writable takes this much without blocking, so a cancel is never missed. */
  output = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  buffered = g_buffered_output_stream_new_sized (output, PIPE_BUF);
  is_terminal = isatty (STDOUT_FILENO);
}

const char *
cli_get_charset (void)
{
  const char *charset;

  /* The C locale says ASCII, mostly to users whose terminals speak UTF-8. */
  g_get_charset (&charset);
  return strstr (charset, "ASCII") || g_str_has_prefix (charset, "ANSI_X3.4") ? "UTF-8" : charset;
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
  g_autofree char *target = g_strconcat (cli_get_charset (), "//TRANSLIT", NULL);
  char *converted = g_convert_with_fallback (safe, -1, target, "UTF-8", "?", NULL, NULL, NULL);

  return converted != NULL ? converted : g_steal_pointer (&safe);
}

/* A cancel ends only a write that would have to wait for the reader. */
static GCancellable *
begin_write (void)
{
  if (is_terminal)
    cli_progress_clear ();
  return g_pollable_output_stream_is_writable (G_POLLABLE_OUTPUT_STREAM (output)) ? NULL
                                                                                  : cli_cancellable;
}

static void
handle_failure (void)
{
  /* A terminal that is only slow loses the text, and not the conversation. */
  if (is_terminal && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_clear_error (&failure);
  else
    cli_stop ();
}

void
cli_flush (void)
{
  if (failure == NULL && !g_output_stream_flush (buffered, begin_write (), &failure))
    handle_failure ();
}

void
cli_write (const char *text)
{
  g_autofree char *shown = is_terminal ? make_displayable (text) : NULL;
  const char *rest = shown != NULL ? shown : text;

  for (gsize length = strlen (rest); length > 0 && failure == NULL;)
    {
      gssize n = g_output_stream_write (buffered, rest, length, begin_write (), &failure);

      if (n < 0)
        {
          handle_failure ();
          break;
        }
      rest += n;
      length -= (gsize) n;
      is_in_line = rest[-1] != '\n';
    }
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

const GError *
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
  fputs (shown, stderr);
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
