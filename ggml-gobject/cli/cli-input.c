/* Text from arguments and standard input. */
#include "ggml-gobject/cli/cli.h"

#include <gio/gunixinputstream.h>
#include <unistd.h>

/* The most that a tokenizer takes. */
#define MAX_TEXT_SIZE ((gsize) 64 << 20)
#define MAX_FILE_SIZE ((gsize) 16 << 20)
#define UTF8_BOM "\xef\xbb\xbf"

static GDataInputStream *lines;

static gboolean
decode (char **text, const char *charset, GError **error)
{
  char *decoded = g_convert (*text, -1, "UTF-8", charset, NULL, NULL, NULL);

  if (decoded == NULL)
    return cli_fail (error, CLI_USAGE, "The text is not in %s", charset);
  g_free (*text);
  *text = decoded;
  return TRUE;
}

gboolean
cli_decode (char **text, GError **error)
{
  return *text == NULL || decode (text, cli_get_charset (), error);
}

gboolean
cli_decode_all (char **texts, GError **error)
{
  for (gsize i = 0; texts != NULL && texts[i] != NULL; i++)
    if (!cli_decode (&texts[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
check_size (gsize size, GError **error)
{
  return size <= MAX_TEXT_SIZE ||
         cli_fail (error, CLI_TOO_LARGE, "The text is longer than the limit of 64 MiB");
}

/* The buffer grows for as long as a line goes on. */
static void
limit_line (GBufferedInputStream *stream)
{
  if (g_buffered_input_stream_get_buffer_size (stream) > MAX_TEXT_SIZE)
    g_input_stream_close (g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (stream)),
                          NULL, NULL);
}

static gboolean
open_input (GError **error)
{
  g_autoptr (GInputStream) file = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GDataInputStream) bytes = g_data_input_stream_new (file);
  g_autoptr (GCharsetConverter) decoder = NULL;
  g_autoptr (GInputStream) text = NULL;
  guint16 mark = 0;

  if (g_buffered_input_stream_fill (G_BUFFERED_INPUT_STREAM (bytes), -1, cli_cancellable, error) <
      0)
    return FALSE;

  /* PowerShell writes UTF-16, with a byte order mark. */
  g_buffered_input_stream_peek (G_BUFFERED_INPUT_STREAM (bytes), &mark, 0, sizeof mark);
  if (mark == 0xfeff || mark == 0xfffe)
    {
      decoder = g_charset_converter_new ("UTF-8", "UTF-16", error);
      if (decoder == NULL)
        return FALSE;
      text = g_converter_input_stream_new (G_INPUT_STREAM (bytes), G_CONVERTER (decoder));
    }

  lines = text != NULL ? g_data_input_stream_new (text) : g_steal_pointer (&bytes);
  g_signal_connect (lines, "notify::buffer-size", G_CALLBACK (limit_line), NULL);
  return TRUE;
}

static void
explain_failure (const GError *failure, GError **error)
{
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_propagate_error (error, g_error_copy (failure));
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CLOSED))
    check_size (G_MAXSIZE, error);
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA) ||
           g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    cli_fail (error, CLI_USAGE, "Standard input starts as UTF-16, but does not go on so");
  else
    cli_fail (error, CLI_IO, "Could not read standard input: %s", failure->message);
}

char *
cli_read_line (GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *line = NULL;
  gsize length = 0;

  if (lines != NULL || open_input (&failure))
    line = g_data_input_stream_read_line (lines, &length, cli_cancellable, &failure);
  if (failure != NULL)
    explain_failure (failure, error);
  if (line == NULL)
    return NULL;
  if (strlen (line) < length)
    {
      cli_fail (error, CLI_USAGE, "Standard input is not text: it holds a NUL byte");
      return NULL;
    }

  /* GIO's mode for any line end would wait for the byte after a CR, and split lines at one. */
  if (g_str_has_suffix (line, "\r"))
    line[length - 1] = '\0';
  if (!decode (&line, isatty (STDIN_FILENO) ? cli_get_charset () : "UTF-8", error))
    return NULL;

  /* Files that were joined with cat have a mark each. */
  return g_strdup (g_str_has_prefix (line, UTF8_BOM) ? line + strlen (UTF8_BOM) : line);
}

char *
cli_read_file (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, cli_cancellable, error);
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *text = g_malloc (MAX_FILE_SIZE + 1);
  gsize size;

  if (stream == NULL || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, MAX_FILE_SIZE + 1,
                                                  &size, cli_cancellable, error))
    return NULL;
  if (size > MAX_FILE_SIZE)
    {
      cli_fail (error, CLI_TOO_LARGE, "“%s” is longer than the limit of 16 MiB", shown);
      return NULL;
    }

  text[size] = '\0';
  if (g_str_has_prefix (text, "\xff\xfe") || g_str_has_prefix (text, "\xfe\xff"))
    return g_convert (text, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, error);
  return g_strdup (text + (g_str_has_prefix (text, UTF8_BOM) ? strlen (UTF8_BOM) : 0));
}

gboolean
cli_choose_input (char **words, gboolean *from_input, GError **error)
{
  *from_input = words[0] == NULL || (g_str_equal (words[0], "-") && words[1] == NULL);
  if (words[0] == NULL && isatty (STDIN_FILENO))
    return cli_fail (error, CLI_USAGE, "The text is missing. Give it, pipe it in, or say “-”");
  return cli_decode_all (words, error);
}

char *
cli_read_prompt (char **words, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean from_input;

  if (!cli_choose_input (words, &from_input, error))
    return NULL;
  if (!from_input)
    return g_strjoinv (" ", words);

  for (const char *separator = "";; separator = "\n")
    {
      g_autofree char *line = cli_read_line (error);

      if (line == NULL)
        return *error == NULL ? g_string_free (g_steal_pointer (&text), FALSE) : NULL;
      g_string_append (g_string_append (text, separator), line);
      if (!check_size (text->len, error))
        return NULL;
    }
}
