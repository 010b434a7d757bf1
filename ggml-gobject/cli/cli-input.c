/* Text from arguments and standard input, as users' terminals and editors encode it. */
#include "ggml-gobject/cli/cli.h"

#include <errno.h>
#include <unistd.h>

/* The most that a tokenizer takes. */
#define MAX_TEXT_SIZE ((gsize) 64 << 20)
#define UTF8_BOM "\xef\xbb\xbf"

static GString *buffer;
static gsize position; /* of the first byte of @buffer that was not handed out */
static gboolean has_ended;
static gboolean is_sniffed;

const char *
cli_get_legacy_charset (void)
{
  const char *charset;

  /* The C locale says ASCII, mostly to users whose terminals speak UTF-8. */
  if (g_get_charset (&charset) || strstr (charset, "ASCII") != NULL ||
      g_str_has_prefix (charset, "ANSI_X3.4"))
    return NULL;
  return charset;
}

gboolean
cli_decode (char **text, GError **error)
{
  char *converted;

  if (*text == NULL || g_utf8_validate (*text, -1, NULL))
    return TRUE;

  converted = g_locale_to_utf8 (*text, -1, NULL, NULL, NULL);
  if (converted == NULL)
    return cli_fail (error, CLI_USAGE, "The text is neither UTF-8 nor in the locale's encoding");
  g_free (*text);
  *text = converted;
  return TRUE;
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

static gboolean
read_more (GError **error)
{
  GPollFD fds[2] = { { .fd = STDIN_FILENO, .events = G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cli_cancellable, &fds[1]);
  int n_ready = g_poll (fds, can_cancel ? 2 : 1, -1);
  char chunk[65536];
  gssize n;

  if (can_cancel)
    g_cancellable_release_fd (cli_cancellable);
  if (g_cancellable_set_error_if_cancelled (cli_cancellable, error))
    return FALSE;
  if (n_ready <= 0)
    return TRUE;

  n = read (STDIN_FILENO, chunk, sizeof chunk);
  if (n < 0 && errno != EINTR && errno != EAGAIN)
    return cli_fail (error, CLI_IO, "Could not read standard input: %s", g_strerror (errno));

  has_ended = n == 0;
  g_string_append_len (buffer, chunk, MAX (n, 0));
  return check_size (buffer->len, error);
}

/* Windows saves “Unicode” text as UTF-16, which is converted in one piece. */
static gboolean
convert_wide_text (GError **error)
{
  g_autofree char *text = NULL;
  gsize length;

  if (!g_str_has_prefix (buffer->str, "\xff\xfe") && !g_str_has_prefix (buffer->str, "\xfe\xff"))
    return TRUE;

  while (!has_ended)
    if (!read_more (error))
      return FALSE;
  text = g_convert (buffer->str, (gssize) buffer->len, "UTF-8", "UTF-16", NULL, &length, NULL);
  if (text == NULL)
    return cli_fail (error, CLI_USAGE, "Standard input starts as UTF-16, but does not go on so");
  g_string_append_len (g_string_truncate (buffer, 0), text, (gssize) length);
  return TRUE;
}

/* Reads until the buffer has a whole line, and sets @length to that line's. */
static gboolean
find_line (gsize *length, GError **error)
{
  for (*length = 0;;)
    {
      const char *start = buffer->str + position;
      const char *end = memchr (start + *length, '\n', buffer->len - position - *length);

      *length = end != NULL ? (gsize) (end - start) : buffer->len - position;
      if (end != NULL || has_ended)
        return TRUE;

      g_string_erase (buffer, 0, (gssize) position);
      position = 0;
      if (!read_more (error))
        return FALSE;
    }
}

char *
cli_read_line (GError **error)
{
  g_autofree char *line = NULL;
  const char *start;
  gsize length;

  if (buffer == NULL)
    buffer = g_string_new (NULL);
  if (!find_line (&length, error))
    return NULL;
  if (!is_sniffed && (!convert_wide_text (error) || !find_line (&length, error)))
    return NULL;
  is_sniffed = TRUE;
  if (position == buffer->len)
    return NULL;

  start = buffer->str + position;
  position = MIN (position + length + 1, buffer->len);
  if (memchr (start, '\0', length) != NULL)
    {
      cli_fail (error, CLI_USAGE, "Standard input is not text: it holds a NUL byte");
      return NULL;
    }

  /* Files that were joined with cat have a mark each. */
  length -= length > 0 && start[length - 1] == '\r';
  line = length >= strlen (UTF8_BOM) && memcmp (start, UTF8_BOM, strlen (UTF8_BOM)) == 0
             ? g_strndup (start + strlen (UTF8_BOM), length - strlen (UTF8_BOM))
             : g_strndup (start, length);
  return cli_decode (&line, error) ? g_steal_pointer (&line) : NULL;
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
