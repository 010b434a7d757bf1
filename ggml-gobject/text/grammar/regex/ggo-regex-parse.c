#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-character-set-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-regex-tree-private.h"

#include <string.h>

typedef struct
{
  const char *start, *p, *end;
  GPtrArray *nodes;
  GgoWork *work;
  int depth;
} Parser;

static GgoRegexNode *parse_choice (Parser *parser);

static void
fail (Parser *parser, GgoError code, const char *problem)
{
  ggo_work_fail (parser->work, code,
                 _ ("Cannot use the regular expression “%.200s” at character %ld: %s"),
                 parser->start, g_utf8_pointer_to_offset (parser->start, parser->p), problem);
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
node_free (gpointer data)
{
  g_autofree GgoRegexNode *node = data;

  g_clear_pointer (&node->set, g_array_unref);
}

static GgoRegexNode *
add_node (Parser *parser, GgoRegexKind kind)
{
  GgoRegexNode *node = g_new0 (GgoRegexNode, 1);

  node->kind = kind;
  if (kind == GGO_REGEX_SET)
    node->set = ggo_character_set_new ();
  g_ptr_array_add (parser->nodes, node);
  ggo_work_step (parser->work, 32);
  return node;
}

static GgoRegexNode *
adopt (GgoRegexNode *parent, GgoRegexNode *child)
{
  child->previous = parent->last_child;
  parent->last_child = child;
  return parent;
}

gunichar
ggo_regex_read_hex (const char **position, int n_digits)
{
  gunichar value = 0;

  for (int i = 0; i < n_digits; i++)
    {
      if (!g_ascii_isxdigit ((*position)[i]))
        return GGO_NONE;
      value = 16 * value + g_ascii_xdigit_value ((*position)[i]);
    }
  *position += n_digits;
  return value;
}

static guint32
read_count (const char **position, guint32 fallback)
{
  guint64 count = 0;

  if (!g_ascii_isdigit (**position))
    return fallback;
  for (; g_ascii_isdigit (**position); ++*position)
    count = MIN (10 * count + (**position - '0'), G_MAXINT32);
  return (guint32) count;
}

gboolean
ggo_regex_read_counts (const char **position, guint32 *min, guint32 *max)
{
  const char *p = *position + 1;

  if (**position != '{' || !g_ascii_isdigit (p[*p == ',']))
    return FALSE;
  *min = *max = read_count (&p, 0);
  if (*p == ',')
    {
      p++;
      *max = read_count (&p, GGO_UNBOUNDED);
    }
  if (*p != '}')
    return FALSE;
  *position = p + 1;
  return TRUE;
}

/* After \u. */
static gunichar
parse_code_point (Parser *parser)
{
  const char *p;
  gunichar c, low;

  if (skip (parser, "{"))
    {
      gsize n_digits = strspn (parser->p, "0123456789abcdefABCDEF");

      c = n_digits > 0 && n_digits <= 6 ? ggo_regex_read_hex (&parser->p, (int) n_digits)
                                        : GGO_NONE;
      return skip (parser, "}") ? c : GGO_NONE;
    }

  c = ggo_regex_read_hex (&parser->p, 4);
  if (c < 0xd800 || c >= 0xdc00 || !g_str_has_prefix (parser->p, "\\u"))
    return c;
  p = parser->p + 2;
  low = ggo_regex_read_hex (&p, 4);
  if (low < 0xdc00 || low >= 0xe000)
    return c;
  parser->p = p;
  return 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
}

/* After a backslash and one of d, w, s and p, or their capitals. */
static void
parse_class (Parser *parser, char letter, GArray *set)
{
  g_autoptr (GArray) members = ggo_character_set_new ();

  if (g_ascii_tolower (letter) != 'p')
    ggo_character_set_add_class (members, g_ascii_tolower (letter));
  else
    {
      const char *close = skip (parser, "{") ? strchr (parser->p, '}') : NULL;
      g_autofree char *name = close != NULL ? g_strndup (parser->p, close - parser->p) : NULL;

      if (name != NULL && ggo_character_set_add_category (members, name, parser->work))
        parser->p = close + 1;
      else
        fail (parser, GGO_ERROR_UNSUPPORTED, _ ("\\p takes only general categories, such as {Lu}"));
    }
  ggo_character_set_normalize (members, g_ascii_isupper (letter), parser->work);
  ggo_work_step (parser->work, 8 * (gsize) members->len);
  g_array_append_vals (set, members->data, members->len);
}

/* Returns a character, which may be escaped; or adds a class to @set, and returns GGO_NONE. */
static gunichar
parse_character (Parser *parser, GArray *set, gboolean in_brackets)
{
  static const char letters[] = "tnvfr";
  gunichar c = ggo_utf8_read (&parser->p);

  if (c != '\\')
    return c;
  if (parser->p == parser->end)
    {
      fail (parser, GGO_ERROR_MALFORMED, _ ("it ends with a backslash"));
      return GGO_NONE;
    }

  c = ggo_utf8_read (&parser->p);
  if (c > 127 || !g_ascii_isalnum (c))
    return c;
  if (strchr (letters, (int) c))
    return '\t' + (strchr (letters, (int) c) - letters);
  if (c == 'b' && in_brackets)
    return '\b';
  if (c == '0' && !g_ascii_isdigit (*parser->p))
    return 0;
  if (c == 'c' && g_ascii_isalpha (*parser->p))
    return *parser->p++ % 32;

  if (c == 'x' || c == 'u')
    {
      c = c == 'x' ? ggo_regex_read_hex (&parser->p, 2) : parse_code_point (parser);
      if (c <= GGO_MAX_CHARACTER)
        return c;
      fail (parser, GGO_ERROR_MALFORMED, _ ("a character's number is wrong"));
    }
  else if (strchr ("dDwWsSpP", (int) c))
    parse_class (parser, (char) c, set);
  else if (c == 'b' || c == 'B')
    fail (parser, GGO_ERROR_UNSUPPORTED, _ ("word boundaries (\\b) are not supported"));
  else if (c == 'k' || g_ascii_isdigit (c))
    fail (parser, GGO_ERROR_UNSUPPORTED, _ ("back references are not supported"));
  else
    fail (parser, GGO_ERROR_UNSUPPORTED, _ ("this escape is not supported"));
  return GGO_NONE;
}

/* After the opening bracket. */
static void
parse_brackets (Parser *parser, GArray *set)
{
  gboolean negated = skip (parser, "^");

  while (ggo_work_step (parser->work, 16) && !skip (parser, "]"))
    {
      gunichar first, last;

      if (parser->p == parser->end)
        {
          fail (parser, GGO_ERROR_MALFORMED, _ ("“]” is missing"));
          return;
        }

      first = last = parse_character (parser, set, TRUE);
      if (first != GGO_NONE && parser->p + 1 < parser->end && parser->p[1] != ']' &&
          skip (parser, "-"))
        last = parse_character (parser, set, TRUE);

      /* Next to a class, a hyphen stands for itself. */
      if (first != GGO_NONE && last == GGO_NONE)
        {
          ggo_character_set_add (set, '-', '-');
          last = first;
        }
      if (last < first)
        fail (parser, GGO_ERROR_MALFORMED, _ ("a range runs backwards"));
      else if (first != GGO_NONE)
        ggo_character_set_add (set, first, last);
    }
  ggo_character_set_normalize (set, negated, parser->work);
}

/* After the opening parenthesis. */
static GgoRegexNode *
parse_group (Parser *parser)
{
  GgoRegexNode *lookahead = NULL, *node;

  if (skip (parser, "?="))
    lookahead = add_node (parser, GGO_REGEX_IF);
  else if (skip (parser, "?!"))
    lookahead = add_node (parser, GGO_REGEX_UNLESS);
  else if (skip (parser, "?<=") || skip (parser, "?<!"))
    fail (parser, GGO_ERROR_UNSUPPORTED, _ ("lookbehind is not supported"));
  else if (skip (parser, "?<") || skip (parser, "?P<"))
    {
      while (g_ascii_isalnum (*parser->p) || *parser->p == '_')
        parser->p++;
      if (!skip (parser, ">"))
        fail (parser, GGO_ERROR_MALFORMED, _ ("a group's name is wrong"));
    }
  else if (!skip (parser, "?:") && *parser->p == '?')
    fail (parser, GGO_ERROR_UNSUPPORTED, _ ("flags and other groups with “(?” are not supported"));

  if (++parser->depth > GGO_MAX_NESTING)
    fail (parser, GGO_ERROR_LIMIT, _ ("groups are nested deeper than the limit of 128"));
  node = parse_choice (parser);
  parser->depth--;
  if (!skip (parser, ")"))
    fail (parser, GGO_ERROR_MALFORMED, _ ("“)” is missing"));
  return lookahead != NULL ? adopt (lookahead, node) : node;
}

static GgoRegexNode *
parse_atom (Parser *parser)
{
  GgoRegexNode *node;
  guint32 min, max;
  gunichar c;

  if (skip (parser, "("))
    return parse_group (parser);
  if (skip (parser, "^"))
    return add_node (parser, GGO_REGEX_START);
  if (skip (parser, "$"))
    return add_node (parser, GGO_REGEX_END);

  node = add_node (parser, GGO_REGEX_SET);
  if (skip (parser, "["))
    parse_brackets (parser, node->set);
  else if (skip (parser, "."))
    {
      ggo_character_set_add (node->set, '\n', '\n');
      ggo_character_set_add (node->set, '\r', '\r');
      ggo_character_set_add (node->set, 0x2028, 0x2029);
      ggo_character_set_normalize (node->set, TRUE, parser->work);
    }
  else if (skip (parser, "*") || skip (parser, "+") || skip (parser, "?") ||
           ggo_regex_read_counts (&parser->p, &min, &max))
    fail (parser, GGO_ERROR_MALFORMED, _ ("there is nothing to repeat"));
  else if ((c = parse_character (parser, node->set, FALSE)) != GGO_NONE)
    ggo_character_set_add (node->set, c, c);
  return node;
}

static GgoRegexNode *
parse_repeat (Parser *parser)
{
  GgoRegexNode *atom = parse_atom (parser), *node;
  guint32 min = *parser->p == '+', max = *parser->p == '?' ? 1 : GGO_UNBOUNDED;

  if (!skip (parser, "*") && !skip (parser, "+") && !skip (parser, "?") &&
      !ggo_regex_read_counts (&parser->p, &min, &max))
    return atom;

  /* A lazy repeat matches the same texts. */
  skip (parser, "?");
  if (max < min)
    fail (parser, GGO_ERROR_MALFORMED, _ ("the counts run backwards"));
  node = add_node (parser, GGO_REGEX_REPEAT);
  node->min = min;
  node->max = max;
  return adopt (node, atom);
}

static GgoRegexNode *
parse_choice (Parser *parser)
{
  GgoRegexNode *choice = add_node (parser, GGO_REGEX_CHOICE);

  do
    {
      GgoRegexNode *sequence = add_node (parser, GGO_REGEX_SEQUENCE);

      while (!parser->work->failed && parser->p < parser->end && *parser->p != '|' &&
             *parser->p != ')')
        adopt (sequence, parse_repeat (parser));
      adopt (choice, sequence);
    }
  while (!parser->work->failed && skip (parser, "|"));
  return choice;
}

GgoRegexNode *
ggo_regex_parse (const char *pattern, gsize length, GPtrArray **nodes, GgoWork *work)
{
  Parser parser = { .start = pattern, .p = pattern, .end = pattern + length, .work = work };
  GgoRegexNode *root;

  parser.nodes = *nodes = g_ptr_array_new_with_free_func (node_free);
  root = parse_choice (&parser);
  if (parser.p < parser.end)
    fail (&parser, GGO_ERROR_MALFORMED, _ ("“(” is missing"));
  return root;
}
