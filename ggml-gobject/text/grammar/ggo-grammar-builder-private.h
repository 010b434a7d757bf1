/* Puts a grammar together from parts, such as a model's way to call a tool.
 *
 * The builder keeps the first error, and then every function gives GGO_RULE_NEVER, so nothing is
 * checked before ggo_grammar_builder_finish(). A rule may be used any number of times. Arguments
 * are not kept. Text never matches a control token, whatever that is spelled like. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/grammar/ggo-grammar.h"

typedef struct _GgoGrammarBuilder GgoGrammarBuilder;
typedef guint32 GgoRule;

#define GGO_RULE_EMPTY 0 /* matches the empty text, so that fields can be left out */
#define GGO_RULE_NEVER 1 /* matches nothing */
#define GGO_UNBOUNDED G_MAXUINT32

/* How values are written. Zeroed, it is JSON. */
typedef struct
{
  gboolean python; /* True, False and None, beside true, false and null */
  gboolean
      single_quotes; /* beside double ones; a string in them has no backslash or control character */
  gboolean sort_keys; /* without regard to case, and not in the schema's order */
  gboolean closed; /* an object that lists properties, and is silent about others, has no others */
  /* If not 0, a control token that stands on both sides of a string, which has no escapes. Keys
   * then have no quotes, and no white space is allowed outside of strings. */
  gint32 quote_token;
} GgoValueSyntax;

/* How the members of an object are written where they stand without braces:
 *
 *   before_key KEY after_key VALUE after_value (separator before_key KEY …)*
 *
 * Keys have no quotes. Those that the schema does not name are letters, digits, _ and -. */
typedef struct
{
  GgoRule before_key, after_key, after_value, separator;
  GgoValueSyntax values;

  /* Whether a VALUE that is a string stands as it is, without quotes or escapes. If after_value is
   * text and no control token, give that text as @bare_end, and no such string will contain it. */
  gboolean bare_strings;
  const char *bare_end;
} GgoMemberSyntax;

GgoGrammarBuilder *ggo_grammar_builder_new (GCancellable *cancellable);
void ggo_grammar_builder_free (GgoGrammarBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoGrammarBuilder, ggo_grammar_builder_free)

/* Fails also if nothing can match @root. Only freeing may follow. */
GgoGrammar *ggo_grammar_builder_finish (GgoGrammarBuilder *self, GgoRule root, GError **error);

GgoRule ggo_rule_literal (GgoGrammarBuilder *builder, const char *text);
/* A control token. An end token cannot be one: those are allowed wherever the grammar may end. */
GgoRule ggo_rule_token (GgoGrammarBuilder *builder, gint32 id);
/* As ggo_grammar_new_from_regex(). */
GgoRule ggo_rule_regex (GgoGrammarBuilder *builder, const char *pattern);
/* Any text, also none, that does not contain @marker, which may be NULL. Put the marker, as a
 * literal or a token, after it. */
GgoRule ggo_rule_text_without (GgoGrammarBuilder *builder, const char *marker);
/* The whole of another grammar. */
GgoRule ggo_rule_grammar (GgoGrammarBuilder *builder, GgoGrammar *grammar);

/* A value that fits @schema, with no white space around it. @syntax may be NULL, for JSON. */
GgoRule
ggo_rule_schema (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoValueSyntax *syntax);
/* The members of an object that fits @schema. */
GgoRule
ggo_rule_members (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoMemberSyntax *syntax);

GgoRule ggo_rule_sequence (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules);
GgoRule ggo_rule_choice (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules);
GgoRule ggo_rule_repeat (GgoGrammarBuilder *builder, GgoRule rule, guint32 min, guint32 max);

#define GGO_RULES(...)                                                                             \
  (const GgoRule[]){ __VA_ARGS__ }, sizeof ((const GgoRule[]){ __VA_ARGS__ }) / sizeof (GgoRule)
#define GGO_SEQUENCE(builder, ...) ggo_rule_sequence (builder, GGO_RULES (__VA_ARGS__))
#define GGO_CHOICE(builder, ...) ggo_rule_choice (builder, GGO_RULES (__VA_ARGS__))
