#include "ggml-gobject/text/grammar/rules/ggo-gbnf-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-character-set-private.h"

#include <string.h>

typedef struct
{
  GgoRule rule;
  const char *first_use;
  gboolean defined;
} Symbol;

typedef struct
{
  GgoGrammarBuilder *builder;
  GgoWork *work;
  const char *start, *p;
  GgoInterner names;
  GArray *symbols; /* for each name */
  int depth;       /* of parentheses */
} Parser;

static GgoRule parse_choice (Parser *parser);

static GgoRule fail (Parser *parser, GgoError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

static GgoRule
fail (Parser *parser, GgoError code, const char *format, ...)
{
  g_autofree char *problem = NULL;
  const char *line_start = parser->start;
  va_list arguments;
  int line = 1;

  if (parser->work->failed)
    return GGO_RULE_NEVER;
  for (const char *p = parser->start; p < parser->p; p++)
    if (*p == '\n')
      {
        line++;
        line_start = p + 1;
      }

  va_start (arguments, format);
  problem = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ggo_work_fail (parser->work, code, _ ("Cannot read the grammar at line %d, column %ld: %s"), line,
                 1 + g_utf8_pointer_to_offset (line_start, parser->p), problem);
  return GGO_RULE_NEVER;
}

static gboolean
skip (Parser *parser, const char *text)
{
  if (strncmp (parser->p, text, strlen (text)) != 0)
    return FALSE;
  parser->p += strlen (text);
  return TRUE;
}

static void
skip_space (Parser *parser, gboolean newlines)
{
  do
    {
      parser->p += strspn (parser->p, newlines ? " \t\r\n" : " \t");
      if (*parser->p != '#')
        break;
      parser->p += strcspn (parser->p, "\r\n");
    }
  while (ggo_work_step (parser->work, 4));
}

static gboolean
is_in_name (char c)
{
  return g_ascii_isalnum (c) || c == '-' || c == '_';
}

static guint32
find_symbol (Parser *parser, const char *name, gsize length)
{
  guint32 id = ggo_interner_add_text (&parser->names, name, length);

  if (id == parser->symbols->len)
    {
      Symbol symbol = { ggo_rule_declare (parser->builder), parser->p, FALSE };

      g_array_append_val (parser->symbols, symbol);
    }
  return id;
}

#define SYMBOL(parser, id) (&g_array_index ((parser)->symbols, Symbol, id))

static guint32
parse_name (Parser *parser)
{
  gsize length = 0;
  guint32 id;

  while (is_in_name (parser->p[length]))
    length++;
  id = find_symbol (parser, parser->p, length);
  parser->p += length;
  return id;
}

static gunichar
parse_character (Parser *parser)
{
  static const char letters[] = "tnr\\\"[]-^", meanings[] = "\t\n\r\\\"[]-^";
  gunichar c = GGO_NONE;

  if (*parser->p == '\0')
    fail (parser, GGO_ERROR_MALFORMED, _ ("a closing quote or bracket is missing"));
  else if (!skip (parser, "\\"))
    return ggo_utf8_read (&parser->p);
  else if (*parser->p != '\0' && strchr (letters, *parser->p))
    return meanings[strchr (letters, *parser->p++) - letters];
  else if (skip (parser, "x"))
    c = ggo_regex_read_hex (&parser->p, 2);
  else if (skip (parser, "u"))
    c = ggo_regex_read_hex (&parser->p, 4);
  else if (skip (parser, "U"))
    c = ggo_regex_read_hex (&parser->p, 8);

  if (c <= GGO_MAX_CHARACTER)
    return c;
  fail (parser, GGO_ERROR_MALFORMED, _ ("this escape is wrong"));
  return ' ';
}

static GgoRule
parse_literal (Parser *parser)
{
  g_autoptr (GString) text = g_string_new (NULL);

  while (ggo_work_step (parser->work, 2) && !skip (parser, "\""))
    {
      gunichar c = parse_character (parser);

      if (c == 0 || !g_unichar_validate (c))
        return fail (parser, GGO_ERROR_UNSUPPORTED,
                     _ ("a text cannot have NUL or a surrogate in it"));
      g_string_append_unichar (text, c);
    }
  return ggo_rule_literal (parser->builder, text->str);
}

static GgoRule
add_set (Parser *parser, GArray *set, gboolean negated)
{
  ggo_character_set_normalize (set, negated, parser->work);
  return ggo_rule_text (parser->builder, ggo_automata_from_set (&parser->builder->automata, set), 1,
                        1, GGO_NOTATION_RAW);
}

static GgoRule
parse_brackets (Parser *parser)
{
  g_autoptr (GArray) set = ggo_character_set_new ();
  gboolean negated = skip (parser, "^");

  while (ggo_work_step (parser->work, 64) && !skip (parser, "]"))
    {
      gunichar first = parse_character (parser), last = first;

      if (parser->p[0] == '-' && parser->p[1] != ']' && skip (parser, "-"))
        last = parse_character (parser);
      if (last < first)
        return fail (parser, GGO_ERROR_MALFORMED, _ ("a range runs backwards"));
      ggo_character_set_add (set, first, last);
    }
  return parser->work->failed ? GGO_RULE_NEVER : add_set (parser, set, negated);
}

static GgoRule
parse_group (Parser *parser)
{
  GgoRule rule;

  if (++parser->depth > GGO_MAX_NESTING)
    return fail (parser, GGO_ERROR_LIMIT, _ ("groups are nested deeper than the limit of %d"),
                 GGO_MAX_NESTING);
  rule = parse_choice (parser);
  parser->depth--;
  return skip (parser, ")") ? rule : fail (parser, GGO_ERROR_MALFORMED, _ ("“)” is missing"));
}

static GgoRule
parse_atom (Parser *parser)
{
  if (skip (parser, "\""))
    return parse_literal (parser);
  if (skip (parser, "["))
    return parse_brackets (parser);
  if (skip (parser, "("))
    return parse_group (parser);

  if (skip (parser, "."))
    {
      g_autoptr (GArray) none = ggo_character_set_new ();

      return add_set (parser, none, TRUE);
    }
  if (is_in_name (*parser->p))
    {
      guint32 id = parse_name (parser);

      return SYMBOL (parser, id)->rule;
    }
  if (*parser->p == '<' || *parser->p == '!')
    return fail (parser, GGO_ERROR_UNSUPPORTED,
                 _ ("tokens, such as <think> or <[7]>, are not supported"));
  return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a text, a set, a name or a group"));
}

/* After an opening brace. */
static gboolean
parse_counts (Parser *parser, guint32 *min, guint32 *max)
{
  g_autoptr (GString) counts = g_string_new ("{");
  const char *p;

  for (; *parser->p != '\0' && strchr ("0123456789, \t", *parser->p); parser->p++)
    if (!g_ascii_isspace (*parser->p))
      g_string_append_c (counts, *parser->p);
  p = g_string_append_c (counts, '}')->str;
  return skip (parser, "}") && ggo_regex_read_counts (&p, min, max) && *min <= *max;
}

static GgoRule
parse_repeat (Parser *parser)
{
  GgoRule rule = parse_atom (parser);

  while (ggo_work_step (parser->work, 16))
    {
      guint32 min, max;

      skip_space (parser, parser->depth > 0);
      min = *parser->p == '+';
      max = *parser->p == '?' ? 1 : GGO_UNBOUNDED;
      if (skip (parser, "{"))
        {
          if (!parse_counts (parser, &min, &max))
            return fail (parser, GGO_ERROR_MALFORMED,
                         _ ("expected counts such as {2}, {2,} or {2,5}"));
        }
      else if (!skip (parser, "*") && !skip (parser, "+") && !skip (parser, "?"))
        break;
      rule = ggo_rule_repeat (parser->builder, rule, min, max);
    }
  return rule;
}

static GgoRule
parse_choice (Parser *parser)
{
  g_autoptr (GArray) choice = ggo_words_new (), sequence = ggo_words_new ();

  do
    {
      skip_space (parser, TRUE);
      sequence->len = 0;
      while (!parser->work->failed && *parser->p != '\0' && !strchr ("|)\r\n", *parser->p))
        ggo_words_add (sequence, parse_repeat (parser));
      ggo_words_add (choice,
                     ggo_rule_sequence (parser->builder, ggo_words_data (sequence), sequence->len));

      /* The next line may go on with a bar. */
      skip_space (parser, TRUE);
    }
  while (ggo_work_step (parser->work, 8) && skip (parser, "|"));
  return ggo_rule_choice (parser->builder, ggo_words_data (choice), choice->len);
}

static GgoRule
parse_definition (Parser *parser)
{
  guint32 id;
  GgoRule rule;

  if (!is_in_name (*parser->p))
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected the name of a rule"));
  id = parse_name (parser);
  if (SYMBOL (parser, id)->defined)
    return fail (parser, GGO_ERROR_MALFORMED, _ ("the rule “%.100s” is defined twice"),
                 ggo_interner_get_text (&parser->names, id, NULL));
  SYMBOL (parser, id)->defined = TRUE;

  skip_space (parser, FALSE);
  if (!skip (parser, "::="))
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected “::=”"));
  rule = parse_choice (parser);
  ggo_rule_define (parser->builder, SYMBOL (parser, id)->rule, rule);
  return rule;
}

GgoRule
ggo_rule_gbnf (GgoGrammarBuilder *builder, const char *source)
{
  g_autoptr (GArray) symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  Parser parser = { builder, &builder->work, source, source, .symbols = symbols };
  guint32 root = find_symbol (&parser, "root", strlen ("root"));

  skip (&parser, "\xef\xbb\xbf");
  skip_space (&parser, TRUE);
  while (!builder->work.failed && *parser.p != '\0')
    parse_definition (&parser);

  for (guint32 id = 0; id < symbols->len && !builder->work.failed; id++)
    if (!SYMBOL (&parser, id)->defined)
      {
        parser.p = SYMBOL (&parser, id)->first_use;
        fail (&parser, GGO_ERROR_MALFORMED, _ ("there is no rule “%.100s”"),
              ggo_interner_get_text (&parser.names, id, NULL));
      }
  ggo_interner_clear (&parser.names);
  return SYMBOL (&parser, root)->rule;
}
