/* The rules of a context-free grammar, and their builder.
 *
 * The builder keeps the first error, so nothing is checked before it finishes. A rule may be used
 * any number of times. Arguments are not kept. Text never matches a control token, whatever that is
 * spelled like. */
#pragma once

#include "ggml-gobject/text/grammar/rules/ggo-terminal-private.h"

#define GGO_MAX_GRAMMAR_SIZE (4 << 20)
#define GGO_MAX_COMPILE_STEPS 30000000
G_STATIC_ASSERT (GGO_MAX_COMPILE_STEPS == 30000000); /* as a message says */

typedef guint32 GgoRule;

#define GGO_RULE_EMPTY 0 /* matches the empty text, so that fields can be left out */
#define GGO_RULE_NEVER 1 /* matches nothing */

typedef enum
{
  GGO_RULE_SEQUENCE,
  GGO_RULE_CHOICE,
  GGO_RULE_REPEAT,
  GGO_RULE_TEXT,
  GGO_RULE_TOKEN,
} GgoRuleKind;

typedef struct
{
  GgoRuleKind kind;
  guint32 value; /* the index of its first child or its terminal, or a token's id */
  guint32 n_children;
  guint32 min, max;

  /* Once finished: whether it matches any text, and whether the empty one. */
  guint8 productive, nullable;
} GgoRuleNode;

/* Immutable once finished, and counted. */
typedef struct
{
  GArray *nodes, *children, *terminals;
  GgoRule root;
} GgoRules;

GgoRules *ggo_rules_ref (GgoRules *self);
void ggo_rules_unref (GgoRules *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoRules, ggo_rules_unref)

static inline GgoRuleNode *
ggo_rules_get_node (const GgoRules *self, GgoRule rule)
{
  return &g_array_index (self->nodes, GgoRuleNode, rule);
}

static inline const GgoTerminal *
ggo_rules_get_terminal (const GgoRules *self, const GgoRuleNode *node)
{
  return &g_array_index (self->terminals, GgoTerminal, node->value);
}

typedef struct
{
  GgoRules *rules;
  GgoAutomata automata;
  GgoWork work;
  GError *error;
} GgoGrammarBuilder;

GgoGrammarBuilder *ggo_grammar_builder_new (GCancellable *cancellable);
void ggo_grammar_builder_free (GgoGrammarBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoGrammarBuilder, ggo_grammar_builder_free)

/* Fails also if nothing can match @root. Only freeing may follow. */
GgoRules *ggo_grammar_builder_take_rules (GgoGrammarBuilder *self, GgoRule root, GError **error);

GgoRule ggo_rule_text (GgoGrammarBuilder *builder,
                       const GgoAutomaton *automaton,
                       guint32 min,
                       guint32 max,
                       GgoNotation notation);
GgoRule ggo_rule_literal (GgoGrammarBuilder *builder, const char *text);
/* A control token. An end token cannot be one: those are allowed wherever the grammar may end. */
GgoRule ggo_rule_token (GgoGrammarBuilder *builder, gint32 id);
/* As ggo_grammar_new_from_regex(). */
GgoRule ggo_rule_regex (GgoGrammarBuilder *builder, const char *pattern);
/* Any text, also none, that does not contain @marker, which may be NULL. Put the marker, as a
 * literal or a token, after it. */
GgoRule ggo_rule_text_without (GgoGrammarBuilder *builder, const char *marker);
const GgoAutomaton *ggo_grammar_builder_avoid (GgoGrammarBuilder *builder, const char *marker);
/* The root of other rules, which are copied. */
GgoRule ggo_rule_embed (GgoGrammarBuilder *builder, const GgoRules *other);

GgoRule ggo_rule_sequence (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules);
GgoRule ggo_rule_choice (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules);
GgoRule ggo_rule_repeat (GgoGrammarBuilder *builder, GgoRule rule, guint32 min, guint32 max);

/* For recursion: a rule that can be used before it is defined, and until then matches nothing. */
GgoRule ggo_rule_declare (GgoGrammarBuilder *builder);
void ggo_rule_define (GgoGrammarBuilder *builder, GgoRule declared, GgoRule rule);

#define GGO_RULES(...)                                                                             \
  (const GgoRule[]){ __VA_ARGS__ }, sizeof ((const GgoRule[]){ __VA_ARGS__ }) / sizeof (GgoRule)
#define GGO_SEQUENCE(builder, ...) ggo_rule_sequence (builder, GGO_RULES (__VA_ARGS__))
#define GGO_CHOICE(builder, ...) ggo_rule_choice (builder, GGO_RULES (__VA_ARGS__))
