#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-numbers-private.h"

#include <string.h>

#define INTEGER "0|-?[1-9]\\d*"
#define DECIMAL "-?(0|[1-9]\\d*)(\\.\\d+)?"
/* None overflows a double. */
#define NUMBER DECIMAL "([eE][+-]?\\d\\d?)?|-?[1-9](\\.\\d+)?[eE](-\\d{3}|\\+?([12]\\d\\d|30[0-7]))"

/* A number may be this much longer than the shortest that fits, so that digits cannot run away. */
#define SPARE_DIGITS 40
/* A double tells all texts of this length apart. */
#define EXACT_LENGTH 16

static const GgoAutomaton *
compile_constants (GgoTerms *self, const GgoTermNode *node)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (GgoWord));
  g_autoptr (GPtrArray) spellings = g_ptr_array_new_with_free_func (g_free);

  for (guint32 i = 0; i < node->length && ggo_work_step (self->work, 8); i++)
    {
      GgoWord word;
      char *other;

      word.text = ggo_terms_get_text (self, node->list[i] / 2, &word.length);
      g_array_append_val (words, word);
      if (node->list[i] % 2 == 0)
        continue;

      ggo_work_step (self->work, 256);
      other = ggo_number_spell_scientific (g_ascii_strtod (word.text, NULL));
      if (other == NULL && strchr (word.text, '.') == NULL)
        other = g_strconcat (word.text, ".0", NULL);
      if (other != NULL)
        {
          g_ptr_array_add (spellings, other);
          g_array_append_vals (words, &(GgoWord){ other, strlen (other) }, 1);
        }
    }
  return ggo_automata_from_words (self->automata, (gpointer) words->data, words->len);
}

/* Every text without an exponent for the numbers of @node. */
static const GgoAutomaton *
compile_equal_numbers (GgoTerms *self, const GgoTermNode *node)
{
  g_autoptr (GString) pattern = g_string_new ("[]");

  for (guint32 i = 0; i < node->length; i++)
    {
      const char *text = ggo_terms_get_text (self, node->list[i] / 2, NULL);
      g_autofree char *escaped = g_regex_escape_string (text, -1);

      g_string_append_printf (pattern, "|%s%s%s", g_str_equal (text, "0") ? "-?" : "", escaped,
                              strchr (text, '.') != NULL ? "0*" : "(\\.0+)?");
    }
  return ggo_regex_compile (self->automata, pattern->str, pattern->len, GGO_REGEX_WHOLE);
}

static const GgoAutomaton *
compile_divisor (GgoTerms *self, const char *divisor)
{
  const GgoAutomaton *automaton = ggo_automata_from_divisor (self->automata, divisor);

  if (automaton != NULL)
    return automaton;
  ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                 _ ("The schema's “multipleOf” of %.40s cannot be enforced: without its point, it "
                    "is above %d"),
                 divisor, GGO_MAX_DIVISOR);
  return self->automata->nothing;
}

static const GgoAutomaton *
compile_atom (GgoTerms *self, const GgoTermNode *node)
{
  gsize length;
  const char *text;

  if (node->kind == GGO_TERM_CONSTANTS)
    return compile_constants (self, node);
  if (node->kind == GGO_TERM_INTEGER)
    return ggo_terms_get_regex (self, INTEGER);

  text = ggo_terms_get_text (self, node->a, &length);
  if (node->kind == GGO_TERM_MULTIPLE)
    return compile_divisor (self, text);
  if (node->kind == GGO_TERM_AT_LEAST || node->kind == GGO_TERM_AT_MOST)
    return ggo_automata_from_bound (self->automata, text, node->kind == GGO_TERM_AT_MOST);
  return ggo_regex_compile (self->automata, text, length,
                            node->kind == GGO_TERM_PATTERN ? GGO_REGEX_ANYWHERE : GGO_REGEX_WHOLE);
}

static const GgoAutomaton *
get_automaton (GgoTerms *self, GgoTerm atom)
{
  if (ggo_terms_get_notes (self, atom)->automaton == NULL)
    {
      const GgoAutomaton *automaton = compile_atom (self, ggo_terms_get (self, atom));

      ggo_terms_get_notes (self, atom)->automaton = automaton;
    }
  return ggo_terms_get_notes (self, atom)->automaton;
}

GgoTerm
ggo_term_new_pattern (GgoTerms *self, const char *pattern, gsize length)
{
  guint32 text = ggo_terms_add_text (self, pattern, (gssize) length);
  GgoTerm atom = ggo_term_new (self, GGO_TERM_PATTERN, GGO_VALUE_STRING, text, 0);

  get_automaton (self, atom);
  return atom;
}

const GgoAutomaton *
ggo_terms_get_regex (GgoTerms *self, const char *pattern)
{
  guint32 text = ggo_terms_add_text (self, pattern, -1);

  return get_automaton (
      self, ggo_term_new (self, GGO_TERM_FORMAT, GGO_VALUE_STRING, text, GGO_UNBOUNDED));
}

static const GgoAutomaton *
apply_negated (GgoTerms *self, const GgoAutomaton *so_far, GgoTerm atom)
{
  const GgoTermNode *node = ggo_terms_get (self, atom);
  const GgoAutomaton *excluded;

  if (node->kind == GGO_TERM_FORMAT)
    return so_far;
  if (node->type == GGO_VALUE_STRING)
    return ggo_automata_subtract (self->automata, so_far, get_automaton (self, atom));

  if (node->kind == GGO_TERM_AT_LEAST || node->kind == GGO_TERM_AT_MOST)
    {
      GgoTermKind kind = node->kind == GGO_TERM_AT_LEAST ? GGO_TERM_AT_MOST : GGO_TERM_AT_LEAST;
      GgoTerm opposite = ggo_term_new (self, kind, GGO_VALUE_NUMBER, node->b, node->a);

      return ggo_automata_intersect (self->automata, so_far, get_automaton (self, opposite));
    }

  excluded = node->kind == GGO_TERM_CONSTANTS ? compile_equal_numbers (self, node)
             : node->kind == GGO_TERM_INTEGER ? compile_divisor (self, "1")
                                              : get_automaton (self, atom);
  so_far = ggo_automata_intersect (self->automata, so_far, ggo_terms_get_regex (self, DECIMAL));
  return ggo_automata_subtract (self->automata, so_far, excluded);
}

const GgoAutomaton *
ggo_case_get_automaton (GgoTerms *self, GgoTerm atoms, GgoValueType type)
{
  const GgoAutomaton *result = self->automata->anything;
  gboolean needs_syntax = type == GGO_VALUE_NUMBER;
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &atoms, &n_parts);

  for (gsize i = 0; i < n_parts && result->n_states > 0; i++)
    {
      GgoTermKind kind = ggo_terms_get (self, parts[i])->kind;

      if (kind == GGO_TERM_MIN_SIZE || kind == GGO_TERM_MAX_SIZE || kind == GGO_TERM_REFUSED)
        continue;
      if (GGO_IS_NEGATED (parts[i]))
        result = apply_negated (self, result, parts[i]);
      else
        {
          result = ggo_automata_intersect (self->automata, result, get_automaton (self, parts[i]));
          needs_syntax &= kind != GGO_TERM_INTEGER && kind != GGO_TERM_CONSTANTS;
        }
    }
  return needs_syntax
             ? ggo_automata_intersect (self->automata, result, ggo_terms_get_regex (self, NUMBER))
             : result;
}

guint32
ggo_case_limit_number (GgoTerms *self, GgoTerm atoms, const GgoAutomaton *automaton)
{
  guint32 shortest = automaton->n_states > 0 ? automaton->distances[0] : 0;
  gboolean is_integer = FALSE, must_be_exact = FALSE;
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &atoms, &n_parts);

  for (gsize i = 0; i < n_parts; i++)
    {
      GgoTermKind kind = ggo_terms_get (self, parts[i])->kind;

      if (kind == GGO_TERM_CONSTANTS && !GGO_IS_NEGATED (parts[i]))
        return GGO_UNBOUNDED;
      if (kind == GGO_TERM_INTEGER && !GGO_IS_NEGATED (parts[i]))
        is_integer = TRUE;
      else
        must_be_exact |= kind != GGO_TERM_AT_LEAST && kind != GGO_TERM_AT_MOST;
    }

  /* Rounding keeps a number within its bounds, but may turn it into a whole or a forbidden one. */
  return must_be_exact && !is_integer ? MAX (shortest, EXACT_LENGTH) : shortest + SPARE_DIGITS;
}
