#include "ggml-gobject/text/grammar/schema/ggo-compiler-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-keywords-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

/* One space, or one line break with an indent of up to 64. */
#define SPACE "( |\\n[ \\t]*)?"
#define MAX_MARK_LENGTH 66

/* Of the duties that one value may meet or leave for later, each subset is an outcome. */
#define MAX_OPTIONAL_DUTIES 10

#define ALL_TYPES GGO_N_VALUE_TYPES

typedef struct
{
  GgoTerm term;
  guint32 type, is_bare;
} ValueKey;

void
ggo_agenda_clear (GgoAgenda *self)
{
  ggo_interner_clear (&self->keys);
  g_clear_pointer (&self->rules, g_array_unref);
}

GgoRule
ggo_agenda_ask (GgoAgenda *self, GgoGrammarBuilder *builder, gconstpointer key, gsize n_words)
{
  guint32 id = ggo_interner_add (&self->keys, key, n_words);

  if (self->rules == NULL)
    self->rules = ggo_words_new ();
  if (id == self->rules->len)
    ggo_words_add (self->rules, ggo_rule_declare (builder));
  return ggo_words_at (self->rules, id);
}

void
ggo_agenda_work (GgoAgenda *self,
                 GgoGrammarBuilder *builder,
                 GgoRule (*define) (gpointer data, gconstpointer key),
                 gpointer data)
{
  for (; self->n_defined < self->keys.length && ggo_work_step (&builder->work, 32);
       self->n_defined++)
    {
      GgoRule rule = define (data, ggo_interner_get (&self->keys, self->n_defined, NULL));

      ggo_rule_define (builder, ggo_words_at (self->rules, self->n_defined), rule);
    }
}

GgoRule
ggo_compiler_get_mark (GgoCompiler *self, GgoMark mark)
{
  static const char *const spaced[] = { "," SPACE,   ": ?",       "\\[" SPACE,
                                        SPACE "\\]", "\\{" SPACE, SPACE "\\}" };
  static const char *const tight[] = { ",", ":", "\\[", "\\]", "\\{", "\\}" };
  const char *pattern = self->syntax.values.quote_token != 0 ? tight[mark] : spaced[mark];

  if (self->marks[mark] == GGO_RULE_EMPTY)
    self->marks[mark] = ggo_rule_text (self->builder, ggo_terms_get_regex (&self->terms, pattern),
                                       0, MAX_MARK_LENGTH, GGO_NOTATION_RAW);
  return self->marks[mark];
}

static GgoRule
ask_for_value (GgoCompiler *self, ValueKey key)
{
  if (key.term == GGO_TERM_FALSE)
    return GGO_RULE_NEVER;
  return ggo_agenda_ask (&self->values, self->builder, &key, GGO_N_WORDS (ValueKey));
}

GgoRule
ggo_compiler_get_value (GgoCompiler *self, GgoTerm term, gboolean is_bare)
{
  return ask_for_value (self, (ValueKey){ term, ALL_TYPES, is_bare && self->syntax.bare_strings });
}

static GgoRule
add_raw (GgoCompiler *self, const GgoAutomaton *automaton, const GgoAutomaton *filter, GgoSize size)
{
  return ggo_rule_text (self->builder,
                        ggo_automata_intersect (self->terms.automata, automaton, filter), size.min,
                        size.max, GGO_NOTATION_RAW);
}

GgoRule
ggo_compiler_add_quoted (GgoCompiler *self, const GgoAutomaton *automaton, GgoSize size)
{
  GgoGrammarBuilder *builder = self->builder;
  const GgoAutomaton *anything = self->terms.automata->anything;
  GgoRule quote, json;

  if (self->syntax.values.quote_token != 0)
    {
      quote = ggo_rule_token (builder, self->syntax.values.quote_token);
      return GGO_SEQUENCE (builder, quote, add_raw (self, automaton, anything, size), quote);
    }

  /* With a second way to write each letter, no key would be forced. */
  json = ggo_rule_text (builder, automaton, size.min, size.max,
                        automaton == anything ? GGO_NOTATION_JSON_ANY_ESCAPE : GGO_NOTATION_JSON);
  if (!self->syntax.values.single_quotes)
    return json;

  quote = ggo_rule_literal (builder, "'");
  return GGO_CHOICE (
      builder, json,
      GGO_SEQUENCE (builder, quote,
                    add_raw (self, automaton,
                             ggo_terms_get_regex (&self->terms, "[^'\\\\\\x00-\\x1f]*"), size),
                    quote));
}

static GgoRule
add_word (GgoCompiler *self, GgoValueType type)
{
  static const char *const json[] = { "null", "false", "true" }, *const python[] = { "None",
                                                                                     "False",
                                                                                     "True" };

  return GGO_CHOICE (self->builder, ggo_rule_literal (self->builder, json[type]),
                     self->syntax.values.python ? ggo_rule_literal (self->builder, python[type])
                                                : GGO_RULE_NEVER);
}

static GgoRule
enclose (GgoCompiler *self, GgoMark open, GgoRule contents, GgoMark close)
{
  return GGO_SEQUENCE (self->builder, ggo_compiler_get_mark (self, open), contents,
                       ggo_compiler_get_mark (self, close));
}

static GgoRule
add_case (GgoCompiler *self, GgoTerm atoms, GgoValueType type, gboolean is_bare)
{
  GgoTerms *terms = &self->terms;
  const GgoAutomaton *automaton;

  if (type < GGO_VALUE_NUMBER)
    return add_word (self, type);
  if (type == GGO_VALUE_ARRAY)
    return enclose (self, GGO_MARK_OPEN_ARRAY, ggo_compiler_add_items (self, atoms),
                    GGO_MARK_CLOSE_ARRAY);
  if (type == GGO_VALUE_OBJECT && is_bare)
    return ggo_compiler_add_members (self, atoms, TRUE);
  if (type == GGO_VALUE_OBJECT)
    return enclose (self, GGO_MARK_OPEN_OBJECT, ggo_compiler_add_members (self, atoms, FALSE),
                    GGO_MARK_CLOSE_OBJECT);

  automaton = ggo_case_get_automaton (terms, atoms, type);
  if (type == GGO_VALUE_NUMBER)
    return ggo_rule_text (self->builder, automaton, 0,
                          ggo_case_limit_number (terms, atoms, automaton), GGO_NOTATION_RAW);
  if (is_bare)
    return add_raw (self, automaton,
                    ggo_grammar_builder_avoid (self->builder, self->syntax.bare_end),
                    ggo_case_get_size (terms, atoms));
  return ggo_compiler_add_quoted (self, automaton, ggo_case_get_size (terms, atoms));
}

static GgoRule
define_value (gpointer data, gconstpointer row)
{
  GgoCompiler *self = data;
  const ValueKey *key = row;
  g_autoptr (GArray) rules = ggo_words_new ();
  g_autoptr (GArray) cases = NULL;

  if (key->type == ALL_TYPES)
    for (GgoValueType type = 0; type < GGO_N_VALUE_TYPES; type++)
      ggo_words_add (
          rules,
          ask_for_value (self, (ValueKey){ ggo_term_specialize (&self->terms, key->term, type),
                                           type, key->is_bare && type == GGO_VALUE_STRING }));
  else
    cases = ggo_term_list_cases (&self->terms, key->term, key->type);

  for (guint i = 0;
       cases != NULL && i < cases->len && ggo_case_check (&self->terms, ggo_words_at (cases, i));
       i++)
    ggo_words_add (rules, add_case (self, ggo_words_at (cases, i), key->type, key->is_bare != 0));
  return ggo_rule_choice (self->builder, ggo_words_data (rules), rules->len);
}

static GgoRule
compile (GgoGrammarBuilder *builder,
         const GgoJson *schema,
         const GgoMemberSyntax *syntax,
         ValueKey key)
{
  GgoCompiler self = { .builder = builder, .syntax = *syntax };
  GgoRule rule;

  ggo_terms_init (&self.terms, builder);
  key.term = ggo_term_read (&self.terms, schema);
  rule = ask_for_value (&self, key);
  ggo_agenda_work (&self.values, builder, define_value, &self);
  ggo_agenda_clear (&self.values);
  ggo_terms_clear (&self.terms);
  return rule;
}

GgoRule
ggo_rule_schema (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoValueSyntax *syntax)
{
  GgoMemberSyntax whole = { 0 };

  if (syntax != NULL)
    whole.values = *syntax;
  return compile (builder, schema, &whole, (ValueKey){ .type = ALL_TYPES });
}

GgoRule
ggo_rule_members (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoMemberSyntax *syntax)
{
  return compile (builder, schema, syntax, (ValueKey){ .type = GGO_VALUE_OBJECT, .is_bare = TRUE });
}

static void
refuse_duties (GgoCompiler *self)
{
  ggo_work_fail (
      self->terms.work, GGO_ERROR_LIMIT,
      _ ("The schema's “oneOf”, “not”, “if” or “contains” has too many branches that overlap"));
}

guint32
ggo_compiler_list_duties (GgoCompiler *self,
                          GgoTerm atoms,
                          GgoTermKind kind,
                          const GgoTermNode *duties[GGO_MAX_DUTIES],
                          guint *n_duties)
{
  const GgoTermNode *node;

  *n_duties = 0;
  for (gsize i = 0; (node = ggo_case_next (&self->terms, atoms, kind, TRUE, &i));)
    if (*n_duties < GGO_MAX_DUTIES)
      duties[(*n_duties)++] = node;
    else
      refuse_duties (self);
  return (guint32) (((guint64) 1 << *n_duties) - 1);
}

void
ggo_place_add_duty (GgoPlace *place, GgoCompiler *compiler, guint duty, GgoTerm term)
{
  GgoTerms *terms = &compiler->terms;

  place->to_fail[duty] = term;
  if (term == place->value ||
      ggo_term_is_empty (terms, GGO_ALL (terms, place->value, GGO_NOT (term))))
    return;
  if (ggo_term_is_empty (terms, GGO_ALL (terms, place->value, term)))
    place->met_by_presence |= 1u << duty;
  else
    place->met_by_value |= 1u << duty;
}

GArray *
ggo_place_list_outcomes (const GgoPlace *place, GgoCompiler *compiler, guint32 open, guint32 later)
{
  GArray *outcomes = g_array_new (FALSE, FALSE, sizeof (GgoOutcome));
  guint32 left = open & ~place->met_by_presence;
  guint32 due = left & ~later, optional = left & later & place->met_by_value, subset = 0;

  if (due & ~place->met_by_value)
    return outcomes;
  if (__builtin_popcount (optional) > MAX_OPTIONAL_DUTIES)
    refuse_duties (compiler);

  do
    {
      GgoOutcome outcome = { place->value, left & ~(due | subset) };

      for (guint32 met = due | subset; met != 0; met &= met - 1)
        outcome.value = GGO_ALL (&compiler->terms, outcome.value,
                                 GGO_NOT (place->to_fail[__builtin_ctz (met)]));
      g_array_append_val (outcomes, outcome);
      subset = (subset - optional) & optional;
    }
  while (subset != 0 && ggo_work_step (compiler->terms.work, 8));
  return outcomes;
}
