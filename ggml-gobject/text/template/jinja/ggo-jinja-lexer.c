#include "ggml-gobject/text/template/jinja/ggo-jinja-lexer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define DIGITS "0123456789"

void
jinja_lexer_init (JinjaLexer *lexer, JinjaRun *run, const char *source)
{
  char *copy = jinja_alloc (run, strlen (source) + 1);
  gsize length = 0;

  *lexer = (JinjaLexer){ .run = run, .start = "", .p = "", .line = 1 };
  if (!copy)
    return;

  /* Jinja reads every kind of line end as \n, and drops the last. */
  for (const char *p = source; *p; p++)
    if (p[0] != '\r' || p[1] != '\n')
      copy[length++] = (char) (*p == '\r' ? '\n' : *p);
  if (length > 0 && copy[length - 1] == '\n')
    length--;
  copy[length] = '\0';
  lexer->start = lexer->p = copy;
}

static void
move_to (JinjaLexer *lexer, const char *p)
{
  for (; lexer->p < p; lexer->p++)
    lexer->line += *lexer->p == '\n';
}

/* The token that ends at @end. */
static JinjaToken
take (JinjaLexer *lexer, JinjaTokenKind kind, const char *end)
{
  JinjaToken token = { kind, lexer->line, { .data = lexer->p, .length = end - lexer->p }, { 0 } };

  move_to (lexer, end);
  return token;
}

static JinjaToken
fail (JinjaLexer *lexer, const char *message)
{
  lexer->run->line = lexer->line;
  jinja_fail (lexer->run, GGO_ERROR_TEMPLATE, "%s", message);
  return take (lexer, JINJA_TOKEN_END, lexer->p);
}

static const char *
skip_space (const char *p)
{
  while (jinja_is_space (p))
    p = g_utf8_next_char (p);
  return p;
}

static gboolean
is_sign (char c)
{
  return c == '-' || c == '+';
}

/* If a tag closes at @p, returns where text resumes. */
static const char *
match_close (const char *p, char closer)
{
  const char *mark = p + (*p == '-' || (*p == '+' && closer != '}'));

  if (mark[0] != closer || mark[1] != '}')
    return NULL;
  if (*p == '-')
    return skip_space (mark + 2);
  return mark + 2 + (*p != '+' && closer != '}' && mark[2] == '\n');
}

/* If the statement at @tag is just @word, returns where its closing mark starts. */
static const char *
match_statement (const char *tag, const char *word)
{
  const char *p = tag[1] == '%' ? skip_space (tag + 2 + is_sign (tag[2])) : "";

  if (strncmp (p, word, strlen (word)) != 0)
    return NULL;
  p = skip_space (p + strlen (word));
  return match_close (p, '%') ? p : NULL;
}

/* The text up to @tag, less the white space that this strips. */
static JinjaToken
take_text (JinjaLexer *lexer, const char *tag)
{
  JinjaToken token = take (lexer, JINJA_TOKEN_TEXT, tag);
  const char *start = token.spelling.data, *end = tag;

  if (!*tag || tag[2] == '+' || (tag[2] != '-' && tag[1] == '{'))
    return token;
  while (end > start && jinja_is_space (g_utf8_prev_char (end)) &&
         (tag[2] == '-' || end[-1] != '\n'))
    end = g_utf8_prev_char (end);
  if (tag[2] == '-' || end == lexer->start || end[-1] == '\n')
    token.spelling.length = end - start;
  return token;
}

static JinjaToken
lex_raw (JinjaLexer *lexer, const char *closing_mark)
{
  const char *body = *closing_mark == '%' ? closing_mark + 2 : match_close (closing_mark, '%');

  for (const char *tag = strchr (body, '{'); tag; tag = strchr (tag + 1, '{'))
    if ((closing_mark = match_statement (tag, "endraw")))
      {
        JinjaToken token;

        move_to (lexer, body);
        token = take_text (lexer, tag);
        move_to (lexer, match_close (closing_mark, '%'));
        return token;
      }
  return fail (lexer, _ ("'raw' has no 'endraw'"));
}

static JinjaToken
lex_comment (JinjaLexer *lexer, const char *body)
{
  JinjaToken empty = take (lexer, JINJA_TOKEN_TEXT, lexer->p);

  for (const char *p = body; *p; p++)
    if (match_close (p, '#'))
      {
        move_to (lexer, match_close (p, '#'));
        return empty;
      }
  return fail (lexer, _ ("a comment has no end"));
}

static JinjaToken
lex_outside_tag (JinjaLexer *lexer)
{
  const char *tag = lexer->p, *body, *raw;

  while (*tag && !(tag[0] == '{' && (tag[1] == '{' || tag[1] == '%' || tag[1] == '#')))
    tag++;
  if (tag > lexer->p)
    return take_text (lexer, tag);
  if (!*tag)
    return take (lexer, JINJA_TOKEN_END, tag);

  body = tag + 2 + is_sign (tag[2]);
  if (tag[1] == '#')
    return lex_comment (lexer, body);
  if ((raw = match_statement (tag, "raw")))
    return lex_raw (lexer, raw);
  lexer->closer = tag[1] == '{' ? '}' : '%';
  return take (lexer, tag[1] == '{' ? JINJA_TOKEN_OPEN_PRINT : JINJA_TOKEN_OPEN_STATEMENT, body);
}

/* Appends what Python makes of the escape whose backslash precedes @p. Returns its end, or NULL. */
static const char *
unescape (JinjaRun *run, JinjaText *text, const char *p)
{
  static const char names[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
  int n_hex = *p == 'x' ? 2 : *p == 'u' ? 4 : *p == 'U' ? 8 : 0;
  gunichar c = 0;
  char bytes[6];

  if (*p == '\n')
    return p + 1;

  if (strchr (names, *p))
    c = (guchar) meanings[strchr (names, *p++) - names];
  else if (*p >= '0' && *p <= '7')
    for (int i = 0; i < 3 && *p >= '0' && *p <= '7'; i++)
      c = 8 * c + (*p++ - '0');
  else if (n_hex > 0)
    for (p++; n_hex > 0; n_hex--)
      {
        if (!g_ascii_isxdigit (*p))
          return NULL;
        c = 16 * c + g_ascii_xdigit_value (*p++);
      }
  else
    c = '\\';

  if (!g_unichar_validate (c))
    return NULL;
  jinja_text_write (run, text, bytes, g_unichar_to_utf8 (c, bytes), FALSE);
  return p;
}

static JinjaToken
lex_string (JinjaLexer *lexer)
{
  const char stops[] = { *lexer->p, '\\', '\0' };
  JinjaText text = JINJA_EMPTY_TEXT;
  const char *p = lexer->p + 1;
  JinjaToken token;

  while (*p != stops[0])
    {
      gsize length = strcspn (p, stops);

      if (!*p || (*p == '\\' && !p[1]))
        return fail (lexer, _ ("a string has no end"));
      jinja_text_write (lexer->run, &text, p, length, FALSE);
      p = length > 0 ? p + length : unescape (lexer->run, &text, p + 1);
      if (!p)
        return fail (lexer, _ ("a string has a bad escape"));
    }
  token = take (lexer, JINJA_TOKEN_LITERAL, p + 1);
  token.value = jinja_string (text);
  return token;
}

static JinjaToken
lex_number (JinjaLexer *lexer, gboolean after_dot)
{
  const char *integer_end = lexer->p + strspn (lexer->p, DIGITS "_"), *p = integer_end;
  g_autoptr (GString) digits = g_string_new (NULL);
  JinjaValue value = jinja_integer (0);
  JinjaToken token;

  /* In `list.0.1`, the digits are two indices. */
  if (!after_dot && *p == '.' && g_ascii_isdigit (p[1]))
    p += 1 + strspn (p + 1, DIGITS "_");
  if (!after_dot && g_ascii_tolower (*p) == 'e' && g_ascii_isdigit (p[1 + is_sign (p[1])]))
    p += 2 + strspn (p + 2, DIGITS);

  for (const char *digit = lexer->p; digit < p; digit++)
    if (*digit != '_')
      g_string_append_c (digits, *digit);
  if (p > integer_end)
    value = jinja_float (g_ascii_strtod (digits->str, NULL));
  else if (!g_ascii_string_to_signed (digits->str, 10, 0, G_MAXINT64, &value.integer, NULL))
    return fail (lexer, _ ("an integer of more than 64 bits"));

  token = take (lexer, JINJA_TOKEN_LITERAL, p);
  token.value = value;
  return token;
}

static JinjaToken
lex_symbol (JinjaLexer *lexer)
{
  const char *p = lexer->p;

  if ((p[1] == '=' && strchr ("=!<>", *p)) || (p[1] == *p && strchr ("*/", *p)))
    return take (lexer, JINJA_TOKEN_SYMBOL, p + 2);
  if (strchr ("([{", *p))
    lexer->n_open_brackets++;
  else if (strchr (")]}", *p) && lexer->n_open_brackets > 0)
    lexer->n_open_brackets--;
  lexer->after_dot = *p == '.';
  /* The parser names any character that it has no use for. */
  return take (lexer, JINJA_TOKEN_SYMBOL, g_utf8_next_char (p));
}

static JinjaToken
lex_inside_tag (JinjaLexer *lexer)
{
  const char *p = skip_space (lexer->p);
  const char *resume = lexer->n_open_brackets == 0 ? match_close (p, lexer->closer) : NULL;
  gboolean after_dot = lexer->after_dot;

  move_to (lexer, p);
  lexer->after_dot = FALSE;
  if (resume)
    {
      lexer->closer = 0;
      return take (lexer, JINJA_TOKEN_CLOSE, resume);
    }
  if (!*p)
    return take (lexer, JINJA_TOKEN_END, p);
  if (*p == '"' || *p == '\'')
    return lex_string (lexer);
  if (g_ascii_isdigit (*p))
    return lex_number (lexer, after_dot);

  while (*p == '_' || g_unichar_isalnum (g_utf8_get_char (p)))
    p = g_utf8_next_char (p);
  if (p - lexer->p > JINJA_MAX_NAME)
    {
      lexer->run->line = lexer->line;
      jinja_fail (lexer->run, GGO_ERROR_LIMIT, _ ("a name of more than %d bytes"), JINJA_MAX_NAME);
      return take (lexer, JINJA_TOKEN_END, lexer->p);
    }
  return p > lexer->p ? take (lexer, JINJA_TOKEN_NAME, p) : lex_symbol (lexer);
}

JinjaToken
jinja_lexer_next (JinjaLexer *lexer)
{
  if (!jinja_spend (lexer->run, 1))
    return take (lexer, JINJA_TOKEN_END, lexer->p);
  return lexer->closer ? lex_inside_tag (lexer) : lex_outside_tag (lexer);
}
