/* Compiling a pattern into a graph of nodes, each of which knows what follows it. */
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define MAX_LENGTH 4096
G_STATIC_ASSERT (MAX_LENGTH == 4096); /* as a message says */
#define MAX_NODES 512
G_STATIC_ASSERT (MAX_NODES == 512); /* as a message says */
#define MAX_DEPTH 16

typedef struct
{
  const char *source, *p;
  GgoPattern *pattern;
  GgoWork *work;
  gboolean caseless;
  int depth;
} Compiler;

static gboolean
refuse (Compiler *compiler, const char *feature)
{
  return ggo_work_fail (compiler->work, GGO_ERROR_UNSUPPORTED,
                        _ ("The tokenizer's pattern “%.200s” is not supported: it has %s"),
                        compiler->source, feature);
}

static gboolean
skip (Compiler *compiler, const char *text)
{
  if (strncmp (compiler->p, text, strlen (text)) != 0)
    return FALSE;
  compiler->p += strlen (text);
  return TRUE;
}

static void
free_node (gpointer data)
{
  GgoPatternNode *node = data;

  g_array_unref (node->ranges);
  g_free (node);
}

static GgoPatternNode *
add_node (Compiler *compiler, GgoPatternKind kind)
{
  GgoPatternNode *node = g_new (GgoPatternNode, 1);

  *node = (GgoPatternNode){ .kind = kind, .min = 1, .max = 1 };
  node->ranges = g_array_new (FALSE, FALSE, sizeof (gunichar));
  g_ptr_array_add (compiler->pattern->nodes, node);
  if (compiler->pattern->nodes->len > MAX_NODES)
    refuse (compiler, _ ("more than 512 parts"));
  return node;
}

static void
add_range (GgoPatternNode *set, gunichar first, gunichar last)
{
  g_array_append_val (set->ranges, first);
  g_array_append_val (set->ranges, last);
}

static void
add_other_cases (Compiler *compiler, GgoPatternNode *set, gunichar first, gunichar last)
{
  if (last >= 0x80)
    refuse (compiler, _ ("caseless matching beyond ASCII"));
  for (gunichar c = 'a'; c <= 'z'; c++)
    if ((c >= first && c <= last) || (c - 32 >= first && c - 32 <= last))
      {
        /* The long s and the Kelvin sign fold to ASCII. */
        gunichar third = c == 's' ? 0x17f : c == 'k' ? 0x212a : c;

        add_range (set, c, c);
        add_range (set, c - 32, c - 32);
        add_range (set, third, third);
      }
}

/* After "\p{": a general category, or by its first letter a group of them. */
static guint32
parse_property (Compiler *compiler)
{
  /* In the order of GUnicodeType. */
  static const char names[] = "CcCfCnCoCsLlLmLoLtLuMcMeMnNdNlNoPcPdPePfPiPoPsScSkSmSoZlZpZs";
  gsize length = strcspn (compiler->p, "}");
  guint32 categories = 0;

  for (gsize i = 0; (length == 1 || length == 2) && names[2 * i] != '\0'; i++)
    if (strncmp (names + 2 * i, compiler->p, length) == 0)
      categories |= 1u << i;
  compiler->p += length;
  if (categories == 0 || !skip (compiler, "}"))
    refuse (compiler, _ ("a property that is no general category"));
  return categories & GGO_CATEGORY (CONTROL) ? categories | GGO_CATEGORY_SPACING_CONTROL
                                             : categories;
}

/* Returns the categories of an escape such as \s or \p{L}, or 0 if none comes next. */
static guint32
parse_categories (Compiler *compiler)
{
  gboolean negated = compiler->p[0] == '\\' && g_ascii_isupper (compiler->p[1]);
  guint32 categories;

  if (skip (compiler, "\\s") || skip (compiler, "\\S"))
    categories = GGO_CATEGORIES_SPACE;
  else if (skip (compiler, "\\d") || skip (compiler, "\\D"))
    categories = GGO_CATEGORY (DECIMAL_NUMBER);
  else if (skip (compiler, "\\w") || skip (compiler, "\\W"))
    categories = GGO_CATEGORIES_WORD;
  else if (skip (compiler, "\\p{") || skip (compiler, "\\P{"))
    categories = parse_property (compiler);
  else
    return 0;
  return negated ? ~categories : categories;
}

static guint32
parse_digits (Compiler *compiler, int base, int max_digits)
{
  guint32 value = 0;
  int n = 0;

  for (; n < max_digits && (guint) g_ascii_xdigit_value (*compiler->p) < (guint) base; n++)
    value = value * base + g_ascii_xdigit_value (*compiler->p++);
  if (n == 0)
    refuse (compiler, _ ("no number where one belongs"));
  return value;
}

static gunichar
parse_character (Compiler *compiler)
{
  static const char letters[] = "tnvfr";
  gboolean escaped;
  gunichar c;

  if (skip (compiler, "\\u"))
    return parse_digits (compiler, 16, 4);
  if (skip (compiler, "\\x{"))
    {
      c = parse_digits (compiler, 16, 6);
      if (!skip (compiler, "}"))
        refuse (compiler, _ ("an unclosed brace"));
      return c;
    }
  if (skip (compiler, "\\x"))
    return parse_digits (compiler, 16, 2);

  escaped = skip (compiler, "\\");
  if (*compiler->p == '\0')
    return refuse (compiler, _ ("an unfinished class or escape"));
  c = ggo_utf8_read (&compiler->p);
  if (!escaped || c >= 0x80 || !g_ascii_isalnum (c))
    return c;
  if (strchr (letters, (int) c) == NULL)
    return refuse (compiler, _ ("an unknown escape"));
  return '\t' + (strchr (letters, (int) c) - letters);
}

static void
parse_member (Compiler *compiler, GgoPatternNode *set, gboolean in_class)
{
  guint32 categories = parse_categories (compiler);
  gunichar first, last;

  set->categories |= categories;
  if (categories != 0)
    return;
  first = last = parse_character (compiler);
  if (in_class && strncmp (compiler->p, "-]", 2) != 0 && skip (compiler, "-"))
    last = parse_character (compiler);
  add_range (set, first, last);
  if (compiler->caseless)
    add_other_cases (compiler, set, first, last);
}

/* After "[". Classes within it are united with it. */
static void
parse_class (Compiler *compiler, GgoPatternNode *set)
{
  int open = 1;

  set->negated = skip (compiler, "^");
  while (open > 0 && !compiler->work->failed)
    if (skip (compiler, "&&") || skip (compiler, "[^") || skip (compiler, "[:"))
      refuse (compiler, _ ("an intersection, or a negated or POSIX class within a class"));
    else if (skip (compiler, "["))
      open++;
    else if (skip (compiler, "]"))
      open--;
    else
      parse_member (compiler, set, TRUE);
}

static void
parse_repetition (Compiler *compiler, GgoPatternNode *set)
{
  char sign = *compiler->p;

  if (skip (compiler, "?") || skip (compiler, "*") || skip (compiler, "+"))
    {
      set->min = sign == '+';
      set->max = sign == '?' ? 1 : G_MAXUINT32;
      set->possessive = skip (compiler, "+");
    }
  else if (skip (compiler, "{"))
    {
      set->min = set->max = *compiler->p == ',' ? 0 : parse_digits (compiler, 10, 6);
      if (skip (compiler, ","))
        set->max = *compiler->p == '}' ? G_MAXUINT32 : parse_digits (compiler, 10, 6);
      if (!skip (compiler, "}") || set->min > set->max)
        refuse (compiler, _ ("an invalid count"));
    }
}

static GgoPatternNode *
parse_set (Compiler *compiler)
{
  GgoPatternNode *set = add_node (compiler, GGO_PATTERN_SET);

  if (strchr ("?*+{", *compiler->p) != NULL)
    refuse (compiler, _ ("a repeated group, or a lazy or nested repetition"));
  else if (skip (compiler, "["))
    parse_class (compiler, set);
  else if (skip (compiler, "."))
    {
      set->negated = TRUE;
      add_range (set, '\n', '\n');
    }
  else
    parse_member (compiler, set, FALSE);
  parse_repetition (compiler, set);
  for (gunichar c = 0; c < G_N_ELEMENTS (set->ascii); c++)
    set->ascii[c] = ggo_pattern_set_contains (set, c);
  return set;
}

static GgoPatternNode *parse_choice (Compiler *compiler, GgoPatternNode *next, gboolean *consumes);

/* After "(". Returns the group's first node; what follows the group goes after @last. */
static GgoPatternNode *
parse_group (Compiler *compiler, GgoPatternNode **last, gboolean *consumes)
{
  GgoPatternKind kind = skip (compiler, "?=")   ? GGO_PATTERN_IF
                        : skip (compiler, "?!") ? GGO_PATTERN_UNLESS
                                                : GGO_PATTERN_JUMP;
  gboolean caseless = compiler->caseless, looks = kind != GGO_PATTERN_JUMP, inner_consumes;
  GgoPatternNode *first;

  *last = add_node (compiler, kind);
  if (skip (compiler, "?i:"))
    compiler->caseless = TRUE;
  else if (!skip (compiler, "?:") && *compiler->p == '?')
    refuse (compiler, _ ("a lookbehind, an option or a named group"));
  if (++compiler->depth > MAX_DEPTH)
    refuse (compiler, _ ("groups nested too deeply"));
  first = parse_choice (compiler, looks ? add_node (compiler, GGO_PATTERN_ACCEPT) : *last,
                        &inner_consumes);
  compiler->depth--;
  compiler->caseless = caseless;
  if (!skip (compiler, ")"))
    refuse (compiler, _ ("an unclosed group"));

  if (looks)
    {
      (*last)->other = first;
      return *last;
    }
  if (skip (compiler, "*+"))
    {
      (*last)->kind = GGO_PATTERN_ACCEPT;
      *last = add_node (compiler, GGO_PATTERN_LOOP);
      (*last)->other = first;
      return *last;
    }
  if (skip (compiler, "?"))
    {
      GgoPatternNode *branch = add_node (compiler, GGO_PATTERN_BRANCH);

      branch->other = first;
      branch->next = *last;
      return branch;
    }
  *consumes |= inner_consumes;
  return first;
}

static GgoPatternNode *
parse_sequence (Compiler *compiler, GgoPatternNode *next, gboolean *consumes)
{
  GgoPatternNode *first = NULL, **link = &first;

  *consumes = FALSE;
  while (strchr ("|)", *compiler->p) == NULL && !compiler->work->failed)
    {
      GgoPatternNode *last;

      if (skip (compiler, "("))
        *link = parse_group (compiler, &last, consumes);
      else if (skip (compiler, "^"))
        *link = last = add_node (compiler, GGO_PATTERN_LINE_START);
      else if (skip (compiler, "$"))
        *link = last = add_node (compiler, GGO_PATTERN_LINE_END);
      else if (skip (compiler, "\\A"))
        *link = last = add_node (compiler, GGO_PATTERN_START);
      else if (skip (compiler, "\\z"))
        *link = last = add_node (compiler, GGO_PATTERN_END);
      else
        {
          *link = last = parse_set (compiler);
          *consumes |= last->min > 0;
        }
      link = &last->next;
    }
  *link = next;
  return first;
}

/* Sets @consumes to whether every alternative takes at least one character. */
static GgoPatternNode *
parse_choice (Compiler *compiler, GgoPatternNode *next, gboolean *consumes)
{
  GgoPatternNode *first = parse_sequence (compiler, next, consumes), *branch;
  gboolean rest_consumes;

  if (compiler->work->failed || !skip (compiler, "|"))
    return first;
  branch = add_node (compiler, GGO_PATTERN_BRANCH);
  branch->other = first;
  branch->next = parse_choice (compiler, next, &rest_consumes);
  *consumes &= rest_consumes;
  return branch;
}

GgoPattern *
ggo_pattern_new (const char *source, GgoWork *work)
{
  g_autoptr (GgoPattern) pattern = g_new0 (GgoPattern, 1);
  Compiler compiler = { .source = source, .p = source, .pattern = pattern, .work = work };
  gboolean consumes;

  pattern->nodes = g_ptr_array_new_with_free_func (free_node);
  if (strlen (source) > MAX_LENGTH)
    refuse (&compiler, _ ("more than 4096 bytes"));
  pattern->start = parse_choice (&compiler, add_node (&compiler, GGO_PATTERN_ACCEPT), &consumes);
  if (*compiler.p != '\0')
    refuse (&compiler, _ ("an unopened group"));
  if (!consumes)
    refuse (&compiler, _ ("empty matches"));
  return work->failed ? NULL : g_steal_pointer (&pattern);
}

GgoPattern *
ggo_pattern_new_dated (const char *source, GgoWork *work)
{
  GgoPattern *pattern = ggo_pattern_new (source, work);

  for (guint i = 0; pattern != NULL && i < pattern->nodes->len; i++)
    ((GgoPatternNode *) pattern->nodes->pdata[i])->is_dated = TRUE;
  return pattern;
}

GgoPattern *
ggo_pattern_new_literal (const char *text, GgoWork *work)
{
  g_autofree char *source = g_regex_escape_string (text, -1);

  return ggo_pattern_new (source, work);
}

GgoPattern *
ggo_pattern_new_from_json (const GgoJson *json, GgoWork *work)
{
  const char *regex = ggo_json_get_string (json, "Regex", NULL);
  const char *string = ggo_json_get_string (json, "String", NULL);

  if (regex != NULL)
    return ggo_pattern_new (regex, work);
  if (string != NULL)
    return ggo_pattern_new_literal (string, work);
  ggo_work_refuse (work, "pattern", NULL);
  return NULL;
}

void
ggo_pattern_free (GgoPattern *pattern)
{
  if (pattern != NULL)
    g_ptr_array_unref (pattern->nodes);
  g_free (pattern);
}
