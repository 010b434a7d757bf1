#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-character-set-private.h"

#include <string.h>

GgoRules *
ggo_rules_ref (GgoRules *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
rules_clear (gpointer data)
{
  GgoRules *self = data;

  g_array_unref (self->nodes);
  g_array_unref (self->children);
  g_array_unref (self->terminals);
}

void
ggo_rules_unref (GgoRules *self)
{
  g_atomic_rc_box_release_full (self, rules_clear);
}

static GgoRule
add_node (GgoGrammarBuilder *self, GgoRuleNode node)
{
  ggo_work_step (&self->work, 24);
  g_array_append_val (self->rules->nodes, node);
  return self->rules->nodes->len - 1;
}

GgoGrammarBuilder *
ggo_grammar_builder_new (GCancellable *cancellable)
{
  GgoGrammarBuilder *self = g_new0 (GgoGrammarBuilder, 1);

  self->work = (GgoWork){
    .cancellable = cancellable,
    .error = &self->error,
    .budget = GGO_MAX_COMPILE_STEPS,
    .over_budget =
        _ ("The grammar is too complex: compiling it takes more steps than the limit of 30000000"),
  };
  ggo_automata_init (&self->automata, &self->work);

  self->rules = g_atomic_rc_box_new0 (GgoRules);
  self->rules->nodes = g_array_new (FALSE, FALSE, sizeof (GgoRuleNode));
  self->rules->children = g_array_sized_new (FALSE, FALSE, sizeof (GgoRule), 16);
  self->rules->terminals = g_array_new (FALSE, FALSE, sizeof (GgoTerminal));
  g_array_set_clear_func (self->rules->terminals, ggo_terminal_clear);
  add_node (self, (GgoRuleNode){ .kind = GGO_RULE_SEQUENCE });
  add_node (self, (GgoRuleNode){ .kind = GGO_RULE_CHOICE });
  return self;
}

void
ggo_grammar_builder_free (GgoGrammarBuilder *self)
{
  g_clear_pointer (&self->rules, ggo_rules_unref);
  ggo_automata_clear (&self->automata);
  g_clear_error (&self->error);
  g_free (self);
}

static gboolean
takes_nul (const GgoAutomaton *automaton)
{
  for (guint32 state = 0; state < automaton->n_states; state++)
    if (automaton->starts[state] < automaton->starts[state + 1] &&
        automaton->edges[automaton->starts[state]].first == 0)
      return TRUE;
  return FALSE;
}

GgoRule
ggo_rule_text (GgoGrammarBuilder *builder,
               const GgoAutomaton *automaton,
               guint32 min,
               guint32 max,
               GgoNotation notation)
{
  GgoTerminal terminal = { .automaton = automaton, .min = min, .max = max, .notation = notation };
  GArray *terminals = builder->rules->terminals;

  /* A reply is a C string. */
  if (notation == GGO_NOTATION_RAW && takes_nul (automaton))
    {
      g_autoptr (GArray) others = ggo_character_set_new ();

      ggo_character_set_add (others, 1, GGO_MAX_CHARACTER);
      terminal.automaton = ggo_automata_intersect (
          &builder->automata, automaton, ggo_automata_from_set (&builder->automata, others));
    }

  if (!ggo_terminal_init (&terminal, &builder->work))
    return GGO_RULE_NEVER;
  g_array_append_val (terminals, terminal);
  return add_node (builder, (GgoRuleNode){ .kind = GGO_RULE_TEXT, .value = terminals->len - 1 });
}

static GgoRule
add_raw_text (GgoGrammarBuilder *builder, const GgoAutomaton *automaton)
{
  return ggo_rule_text (builder, automaton, 0, GGO_UNBOUNDED, GGO_NOTATION_RAW);
}

GgoRule
ggo_rule_literal (GgoGrammarBuilder *builder, const char *text)
{
  GgoWord word = { text, strlen (text) };

  if (!ggo_work_validate (&builder->work, text, word.length))
    return GGO_RULE_NEVER;
  return word.length > 0
             ? add_raw_text (builder, ggo_automata_from_words (&builder->automata, &word, 1))
             : GGO_RULE_EMPTY;
}

GgoRule
ggo_rule_token (GgoGrammarBuilder *builder, gint32 id)
{
  return add_node (builder, (GgoRuleNode){ .kind = GGO_RULE_TOKEN, .value = (guint32) id });
}

GgoRule
ggo_rule_regex (GgoGrammarBuilder *builder, const char *pattern)
{
  if (!ggo_work_validate (&builder->work, pattern, strlen (pattern)))
    return GGO_RULE_NEVER;
  return add_raw_text (
      builder, ggo_regex_compile (&builder->automata, pattern, strlen (pattern), GGO_REGEX_WHOLE));
}

const GgoAutomaton *
ggo_grammar_builder_avoid (GgoGrammarBuilder *builder, const char *marker)
{
  GgoAutomata *automata = &builder->automata;
  g_autofree char *pattern = NULL;

  if (marker == NULL || !ggo_work_validate (&builder->work, marker, strlen (marker)))
    return automata->anything;
  pattern = g_regex_escape_string (marker, -1);
  return ggo_automata_subtract (
      automata, automata->anything,
      ggo_regex_compile (automata, pattern, strlen (pattern), GGO_REGEX_ANYWHERE));
}

GgoRule
ggo_rule_text_without (GgoGrammarBuilder *builder, const char *marker)
{
  return add_raw_text (builder, ggo_grammar_builder_avoid (builder, marker));
}

GgoRule
ggo_rule_embed (GgoGrammarBuilder *builder, const GgoRules *other)
{
  GgoRules *rules = builder->rules;
  guint32 first_node = rules->nodes->len, first_child = rules->children->len;
  guint32 first_terminal = rules->terminals->len;

  /* What was within the limit once need not be paid for again. */
  builder->work.budget += GGO_MAX_COMPILE_STEPS;
  for (guint i = 0; i < other->nodes->len && !builder->work.failed; i++)
    {
      GgoRuleNode node = *ggo_rules_get_node (other, i);

      if (node.kind != GGO_RULE_TOKEN)
        node.value += node.kind == GGO_RULE_TEXT ? first_terminal : first_child;
      add_node (builder, node);
    }
  if (builder->work.failed)
    return GGO_RULE_NEVER;

  g_array_append_vals (rules->children, other->children->data, other->children->len);
  for (guint i = first_child; i < rules->children->len; i++)
    ggo_words_at (rules->children, i) += first_node;
  g_array_append_vals (rules->terminals, other->terminals->data, other->terminals->len);
  for (guint i = first_terminal; i < rules->terminals->len; i++)
    ggo_terminal_retain (&g_array_index (rules->terminals, GgoTerminal, i));
  return first_node + other->root;
}

/* @neutral is left out, and is also the result if nothing remains. */
static GgoRule
add_list (GgoGrammarBuilder *self,
          GgoRuleKind kind,
          const GgoRule *rules,
          gsize n_rules,
          GgoRule neutral)
{
  GArray *children = self->rules->children;
  GgoRuleNode node = { .kind = kind, .value = children->len };

  ggo_work_step (&self->work, 4 * n_rules);
  for (gsize i = 0; i < n_rules; i++)
    if (rules[i] != neutral)
      ggo_words_add (children, rules[i]);

  node.n_children = children->len - node.value;
  if (node.n_children < 2)
    return node.n_children == 1 ? ggo_words_pop (children) : neutral;
  return add_node (self, node);
}

GgoRule
ggo_rule_sequence (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules)
{
  for (gsize i = 0; i < n_rules; i++)
    if (rules[i] == GGO_RULE_NEVER)
      return GGO_RULE_NEVER;
  return add_list (builder, GGO_RULE_SEQUENCE, rules, n_rules, GGO_RULE_EMPTY);
}

GgoRule
ggo_rule_choice (GgoGrammarBuilder *builder, const GgoRule *rules, gsize n_rules)
{
  return add_list (builder, GGO_RULE_CHOICE, rules, n_rules, GGO_RULE_NEVER);
}

static GgoRule
add_parent (GgoGrammarBuilder *self, GgoRuleKind kind, GgoRule child, guint32 min, guint32 max)
{
  GgoRuleNode node = { kind, self->rules->children->len, 1, .min = min, .max = max };

  ggo_words_add (self->rules->children, child);
  return add_node (self, node);
}

GgoRule
ggo_rule_repeat (GgoGrammarBuilder *builder, GgoRule rule, guint32 min, guint32 max)
{
  const GgoRuleNode *node = ggo_rules_get_node (builder->rules, rule);

  if (min > max || max == 0)
    return min > max ? GGO_RULE_NEVER : GGO_RULE_EMPTY;

  /* A repeated set of characters stays one terminal, whose masks are quicker. */
  if (node->kind == GGO_RULE_TEXT)
    {
      const GgoTerminal *terminal = ggo_rules_get_terminal (builder->rules, node);

      if (terminal->notation == GGO_NOTATION_RAW && terminal->automaton->n_states == 1 &&
          terminal->min == 1 && terminal->max == 1)
        return ggo_rule_text (builder, terminal->automaton, min, max, GGO_NOTATION_RAW);
    }
  return add_parent (builder, GGO_RULE_REPEAT, rule, min, max);
}

GgoRule
ggo_rule_declare (GgoGrammarBuilder *builder)
{
  return add_parent (builder, GGO_RULE_CHOICE, GGO_RULE_NEVER, 0, 0);
}

void
ggo_rule_define (GgoGrammarBuilder *builder, GgoRule declared, GgoRule rule)
{
  ggo_words_at (builder->rules->children, ggo_rules_get_node (builder->rules, declared)->value) =
      rule;
}

/* How many children of @node must match some text, or the empty one, for it to. */
static guint32
count_needed (const GgoRules *rules, const GgoRuleNode *node, gboolean empty)
{
  GgoCursor cursor;

  switch (node->kind)
    {
    case GGO_RULE_SEQUENCE:
      return node->n_children;
    case GGO_RULE_CHOICE:
      return 1;
    case GGO_RULE_REPEAT:
      return node->min > 0;
    case GGO_RULE_TEXT:
      return empty && !(ggo_terminal_start (ggo_rules_get_terminal (rules, node), &cursor) &
                        GGO_TERMINAL_ENDS);
    default:
      return empty;
    }
}

typedef struct
{
  GgoRule parent;
  guint32 next; /* the same child's next use, plus 1 */
} Use;

/* Sets either nullable or productive, from the leaves up. */
static void
propagate (GgoGrammarBuilder *self, const guint32 *first_uses, const Use *uses, gboolean empty)
{
  guint32 n_nodes = self->rules->nodes->len, n_queued = 0;
  g_autofree guint32 *needed = g_new (guint32, n_nodes), *queue = g_new (guint32, n_nodes);

  for (GgoRule rule = 0; rule < n_nodes; rule++)
    if ((needed[rule] =
             count_needed (self->rules, ggo_rules_get_node (self->rules, rule), empty)) == 0)
      queue[n_queued++] = rule;

  for (guint32 done = 0; done < n_queued && ggo_work_step (&self->work, 2); done++)
    {
      GgoRuleNode *node = ggo_rules_get_node (self->rules, queue[done]);

      *(empty ? &node->nullable : &node->productive) = TRUE;
      for (guint32 use = first_uses[queue[done]]; use > 0; use = uses[use - 1].next)
        if (needed[uses[use - 1].parent] > 0 && --needed[uses[use - 1].parent] == 0)
          queue[n_queued++] = uses[use - 1].parent;
    }
}

static void
analyse (GgoGrammarBuilder *self)
{
  GgoRules *rules = self->rules;
  g_autofree guint32 *first_uses = g_new0 (guint32, rules->nodes->len);
  g_autofree Use *uses = g_new0 (Use, rules->children->len + 1);

  for (GgoRule rule = 0; rule < rules->nodes->len; rule++)
    {
      const GgoRuleNode *node = ggo_rules_get_node (rules, rule);

      for (guint32 i = node->value; i < node->value + node->n_children; i++)
        {
          uses[i] = (Use){ rule, first_uses[ggo_words_at (rules->children, i)] };
          first_uses[ggo_words_at (rules->children, i)] = i + 1;
        }
    }
  propagate (self, first_uses, uses, FALSE);
  propagate (self, first_uses, uses, TRUE);
}

GgoRules *
ggo_grammar_builder_take_rules (GgoGrammarBuilder *self, GgoRule root, GError **error)
{
  if (ggo_work_poll (&self->work))
    analyse (self);
  if (!ggo_rules_get_node (self->rules, root)->productive)
    ggo_work_fail (&self->work, GGO_ERROR_INVALID_ARGUMENT, _ ("No text can fit the grammar"));

  if (self->work.failed)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return NULL;
    }
  self->rules->root = root;
  return g_steal_pointer (&self->rules);
}
