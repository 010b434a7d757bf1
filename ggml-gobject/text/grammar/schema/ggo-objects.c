/* The properties that a case names come in their order, each at most once. Any others follow. */
#include "ggml-gobject/text/grammar/schema/ggo-compiler-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

#define BARE_KEY "[\\w.-]+"
#define MAX_KEY_GROUPS 256

/* A property with a name, or a group of other keys that the patterns treat alike. */
typedef struct
{
  GgoPlace place;
  GgoRule key;
  gboolean required;
  guint32 met_by_absence;

  /* Of this and all later slots. */
  gboolean any_required;
  guint32 all_met_by_absence, all_met;
} Slot;

/* The patterns that some keys match, as GgoTerm, and those keys. */
typedef struct
{
  GArray *patterns;
  const GgoAutomaton *keys;
} KeyGroup;

typedef struct
{
  GgoCompiler *compiler;
  GgoTerms *terms;
  GgoTerm atoms;
  gboolean is_bare;
  GgoMemberSyntax syntax;
  GgoSize size;

  const GgoTermNode *duties[GGO_MAX_DUTIES];
  guint n_duties;
  GArray *key_cases; /* of strings, which every key must fit one of */
  GArray *slots;     /* the named, then the others, then an empty one */
  guint32 n_named;
  GgoAgenda agenda;
} Object;

/* All that matters of the members so far. Its rule is for the others. */
typedef struct
{
  guint32 slot, count, open;
  guint32 needs_member; /* or else it has a separator or nothing */
} Progress;

#define SLOT(self, index) (&g_array_index ((self)->slots, Slot, index))

static gboolean
has_bare_keys (const Object *self)
{
  return self->is_bare || self->syntax.values.quote_token != 0;
}

static GgoRule
add_key (Object *self, const GgoAutomaton *keys, GgoSize size)
{
  if (has_bare_keys (self))
    return ggo_rule_text (self->compiler->builder, keys, size.min, size.max, GGO_NOTATION_RAW);
  return ggo_compiler_add_quoted (self->compiler, keys, size);
}

/* Those of @keys that “propertyNames” allows. */
static GgoRule
add_keys (Object *self, const GgoAutomaton *keys)
{
  GgoRule rule = GGO_RULE_NEVER;

  for (guint i = 0; i < self->key_cases->len; i++)
    {
      GgoTerm atoms = ggo_words_at (self->key_cases, i);
      const GgoAutomaton *allowed = ggo_case_get_automaton (self->terms, atoms, GGO_VALUE_STRING);

      if (ggo_case_check (self->terms, atoms))
        rule = GGO_CHOICE (self->compiler->builder, rule,
                           add_key (self,
                                    ggo_automata_intersect (self->terms->automata, keys, allowed),
                                    ggo_case_get_size (self->terms, atoms)));
    }
  return rule;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer terms)
{
  return g_ascii_strcasecmp (ggo_terms_get_text (terms, *(const guint32 *) a, NULL),
                             ggo_terms_get_text (terms, *(const guint32 *) b, NULL));
}

/* Adds those of the atom's names that have a schema, or those that have none. */
static void
add_names (Object *self,
           const GgoTermNode *members,
           gboolean described,
           GgoInterner *seen,
           GArray *names)
{
  gsize n_properties;
  const GgoProperty *properties = ggo_members_list (members, &n_properties);
  g_autoptr (GArray) ranked = ggo_words_new ();

  ggo_work_step (self->terms->work, 16 * n_properties);
  for (const GgoProperty *p = properties; p < properties + n_properties; p++)
    if ((p->value != GGO_NONE && p->value != GGO_TERM_FALSE) == described)
      g_array_append_vals (ranked, (guint32[]){ p->rank, p->name }, 2);
  ggo_sort_rows (ranked->data, ranked->len / 2, 2, self->terms->work);

  for (guint i = 1; i < ranked->len; i += 2)
    if (ggo_interner_add (seen, &ggo_words_at (ranked, i), 1) == names->len)
      ggo_words_add (names, ggo_words_at (ranked, i));
}

static GArray *
list_names (Object *self)
{
  g_auto (GgoInterner) seen = { 0 };
  GArray *names = ggo_words_new ();
  const GgoTermNode *node;

  for (int negated = FALSE; negated <= TRUE; negated++)
    for (int described = TRUE; described >= FALSE; described--)
      for (gsize i = 0;
           (node = ggo_case_next (self->terms, self->atoms, GGO_TERM_MEMBERS, negated, &i));)
        add_names (self, node, described, &seen, names);
  if (self->syntax.values.sort_keys)
    g_array_sort_with_data (names, compare_names, self->terms);
  return names;
}

static void
add_named_slot (Object *self, guint32 name, GArray *words)
{
  Slot slot = {
    .place.value = ggo_case_get_property (self->terms, self->atoms, name),
    .required = ggo_case_requires (self->terms, self->atoms, name),
  };
  GgoWord word;

  word.text = ggo_terms_get_text (self->terms, name, &word.length);
  g_array_append_val (words, word);
  slot.key = add_keys (self, ggo_automata_from_words (self->terms->automata, &word, 1));

  for (guint duty = 0; duty < self->n_duties; duty++)
    {
      ggo_place_add_duty (&slot.place, self->compiler, duty,
                          ggo_members_get_named (self->terms, self->duties[duty], name));
      if (!slot.required && ggo_members_require (self->duties[duty], name))
        slot.met_by_absence |= 1u << duty;
    }
  g_array_append_val (self->slots, slot);
}

static void
key_group_clear (gpointer data)
{
  g_array_unref (((KeyGroup *) data)->patterns);
}

static void
split_groups (Object *self, GArray *groups, GgoTerm pattern)
{
  const GgoAutomaton *matching = ggo_terms_get_notes (self->terms, pattern)->automaton;

  for (guint i = 0, n_groups = groups->len; i < n_groups && !self->terms->work->failed; i++)
    {
      KeyGroup *group = &g_array_index (groups, KeyGroup, i);
      const GgoAutomaton *inside =
          ggo_automata_intersect (self->terms->automata, group->keys, matching);
      KeyGroup outside = { .keys = ggo_automata_subtract (self->terms->automata, group->keys,
                                                          matching) };

      if (inside->n_states == 0)
        continue;
      if (outside.keys->n_states > 0)
        outside.patterns = g_array_copy (group->patterns);
      group->keys = inside;
      ggo_words_add (group->patterns, pattern);
      if (outside.patterns != NULL)
        g_array_append_val (groups, outside);
    }

  if (groups->len > MAX_KEY_GROUPS)
    ggo_work_fail (self->terms->work, GGO_ERROR_LIMIT,
                   _ ("The schema's “patternProperties” overlap in more ways than the limit of %d"),
                   MAX_KEY_GROUPS);
}

static gboolean
group_matches (GgoTerms *terms, GgoTerm pattern, gconstpointer data)
{
  const GArray *patterns = ((const KeyGroup *) data)->patterns;

  ggo_work_step (terms->work, patterns->len);
  for (guint i = 0; i < patterns->len; i++)
    if (ggo_words_at (patterns, i) == pattern)
      return TRUE;
  return FALSE;
}

static void
add_group_slot (Object *self, const KeyGroup *group)
{
  GgoTerms *terms = self->terms;
  Slot slot = { .place.value = GGO_TERM_TRUE };
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (terms, self->atoms, GGO_TERM_MEMBERS, FALSE, &i));)
    slot.place.value = GGO_ALL (terms, slot.place.value,
                                ggo_members_get (terms, node, GGO_NONE, group_matches, group));
  if (slot.place.value == GGO_TERM_FALSE)
    return;

  slot.key = add_keys (self, group->keys);
  for (guint duty = 0; duty < self->n_duties; duty++)
    ggo_place_add_duty (
        &slot.place, self->compiler, duty,
        ggo_members_get (terms, self->duties[duty], GGO_NONE, group_matches, group));
  g_array_append_val (self->slots, slot);
}

static gboolean
may_have_others (Object *self)
{
  gboolean mentioned = FALSE;
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (self->terms, self->atoms, GGO_TERM_MEMBERS, FALSE, &i));)
    {
      if (node->a == GGO_TERM_FALSE && node->b == 0)
        return FALSE;
      mentioned |= node->a != GGO_NONE || node->b > 0;
    }
  return mentioned || !self->syntax.values.closed || self->n_named == 0;
}

static void
add_other_slots (Object *self, GArray *words)
{
  GgoAutomata *automata = self->terms->automata;
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (KeyGroup));
  const GgoAutomaton *keys =
      has_bare_keys (self) ? ggo_terms_get_regex (self->terms, BARE_KEY) : automata->anything;
  KeyGroup all = { ggo_words_new (),
                   ggo_automata_subtract (
                       automata, keys,
                       ggo_automata_from_words (automata, (gpointer) words->data, words->len)) };
  const GgoTermNode *node;

  g_array_set_clear_func (groups, key_group_clear);
  g_array_append_val (groups, all);
  for (int negated = FALSE; negated <= TRUE; negated++)
    for (gsize i = 0;
         (node = ggo_case_next (self->terms, self->atoms, GGO_TERM_MEMBERS, negated, &i));)
      for (guint32 j = 0; j < node->b; j++)
        split_groups (self, groups, ((const GgoPatternProperty *) node->list)[j].pattern);

  for (guint i = 0; i < groups->len; i++)
    add_group_slot (self, &g_array_index (groups, KeyGroup, i));
}

static void
add_slots (Object *self)
{
  g_autoptr (GArray) names = list_names (self);
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (GgoWord));

  for (guint i = 0; i < names->len && ggo_work_step (self->terms->work, 64); i++)
    add_named_slot (self, ggo_words_at (names, i), words);
  self->n_named = self->slots->len;
  if (may_have_others (self))
    add_other_slots (self, words);

  g_array_set_size (self->slots, self->slots->len + 1);
  for (guint i = self->slots->len - 1; i-- > 0;)
    {
      Slot *slot = SLOT (self, i);

      slot->any_required = slot->required || slot[1].any_required;
      slot->all_met_by_absence = slot->met_by_absence | slot[1].all_met_by_absence;
      slot->all_met = slot->met_by_absence | slot->place.met_by_presence |
                      slot->place.met_by_value | slot[1].all_met;
    }
}

static GgoRule
ask (Object *self, Progress at)
{
  if (at.open & ~SLOT (self, at.slot)->all_met)
    return GGO_RULE_NEVER;
  if (self->size.max == GGO_UNBOUNDED)
    at.count = MIN (at.count, self->size.min);
  return ggo_agenda_ask (&self->agenda, self->compiler->builder, &at, GGO_N_WORDS (Progress));
}

static GgoRule
add_member (Object *self, const Slot *slot, GgoTerm value, GgoRule rest)
{
  return GGO_SEQUENCE (self->compiler->builder, self->syntax.before_key, slot->key,
                       self->syntax.after_key,
                       ggo_compiler_get_value (self->compiler, value, self->is_bare),
                       self->syntax.after_value, rest);
}

/* Nothing, or @separator and more members. */
static GgoRule
add_rest (Object *self, Progress at, GgoRule separator)
{
  const Slot *slot = SLOT (self, at.slot);
  gboolean may_end =
      !slot->any_required && at.count >= self->size.min && !(at.open & ~slot->all_met_by_absence);

  at.needs_member = TRUE;
  return GGO_CHOICE (self->compiler->builder, may_end ? GGO_RULE_EMPTY : GGO_RULE_NEVER,
                     at.count < self->size.max
                         ? GGO_SEQUENCE (self->compiler->builder, separator, ask (self, at))
                         : GGO_RULE_NEVER);
}

/* A member without a name that meets all of @open. */
static GgoRule
add_other_member (Object *self, guint32 open)
{
  GgoRule rule = GGO_RULE_NEVER;

  for (guint i = self->n_named; i + 1 < self->slots->len; i++)
    {
      g_autoptr (GArray) outcomes =
          ggo_place_list_outcomes (&SLOT (self, i)->place, self->compiler, open, 0);

      if (outcomes->len > 0)
        rule =
            GGO_CHOICE (self->compiler->builder, rule,
                        add_member (self, SLOT (self, i),
                                    g_array_index (outcomes, GgoOutcome, 0).value, GGO_RULE_EMPTY));
    }
  return rule;
}

/* A key may come twice among these, and then the last one wins. So together they count as one
 * towards a minimum, and the open duties fall to the last. */
static GgoRule
add_other_members (Object *self, Progress at)
{
  GgoGrammarBuilder *builder = self->compiler->builder;
  guint32 n_more = self->size.max == GGO_UNBOUNDED ? GGO_UNBOUNDED : self->size.max - at.count - 1;
  GgoRule any = add_other_member (self, 0), separator = self->syntax.separator;

  if (at.count + 1 < self->size.min || any == GGO_RULE_NEVER)
    return GGO_RULE_NEVER;
  if (at.open == 0)
    return GGO_SEQUENCE (
        builder, any, ggo_rule_repeat (builder, GGO_SEQUENCE (builder, separator, any), 0, n_more));
  return GGO_SEQUENCE (builder,
                       ggo_rule_repeat (builder, GGO_SEQUENCE (builder, any, separator), 0, n_more),
                       add_other_member (self, at.open));
}

static GgoRule
define_rest (gpointer data, gconstpointer key)
{
  Object *self = data;
  Progress at = *(const Progress *) key;
  const Slot *slot = SLOT (self, at.slot);
  g_autoptr (GArray) outcomes = NULL;
  GgoRule rule = GGO_RULE_NEVER;

  if (!at.needs_member)
    return add_rest (self, at, self->syntax.separator);
  if (at.slot == self->n_named)
    return add_other_members (self, at);

  if (!slot->required)
    rule = ask (self, (Progress){ at.slot + 1, at.count, at.open & ~slot->met_by_absence, TRUE });
  outcomes = ggo_place_list_outcomes (&slot->place, self->compiler, at.open, slot[1].all_met);
  for (guint i = 0; i < outcomes->len; i++)
    {
      GgoOutcome outcome = g_array_index (outcomes, GgoOutcome, i);
      GgoRule rest = ask (self, (Progress){ at.slot + 1, at.count + 1, outcome.open, FALSE });

      rule =
          GGO_CHOICE (self->compiler->builder, rule, add_member (self, slot, outcome.value, rest));
    }
  return rule;
}

static GArray *
list_key_cases (GgoTerms *terms, GgoTerm atoms)
{
  GgoTerm names = GGO_TERM_TRUE;
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (terms, atoms, GGO_TERM_NAMES, FALSE, &i));)
    names = GGO_ALL (terms, names, node->a);
  return ggo_term_list_cases (terms, names, GGO_VALUE_STRING);
}

GgoRule
ggo_compiler_add_members (GgoCompiler *compiler, GgoTerm atoms, gboolean is_bare)
{
  g_autoptr (GArray) key_cases = list_key_cases (&compiler->terms, atoms);
  g_autoptr (GArray) slots = g_array_new (FALSE, TRUE, sizeof (Slot));
  Object self = {
    .compiler = compiler,
    .terms = &compiler->terms,
    .atoms = atoms,
    .is_bare = is_bare,
    .syntax = compiler->syntax,
    .size = ggo_case_get_size (&compiler->terms, atoms),
    .key_cases = key_cases,
    .slots = slots,
  };
  guint32 open =
      ggo_compiler_list_duties (compiler, atoms, GGO_TERM_MEMBERS, self.duties, &self.n_duties);
  GgoRule rule;

  if (self.size.min > self.size.max)
    return GGO_RULE_NEVER;
  if (!is_bare)
    self.syntax = (GgoMemberSyntax){
      .after_key = ggo_compiler_get_mark (compiler, GGO_MARK_COLON),
      .separator = ggo_compiler_get_mark (compiler, GGO_MARK_COMMA),
      .values = compiler->syntax.values,
    };

  add_slots (&self);
  if (self.size.min > self.n_named + 1 && slots->len > self.n_named + 1)
    ggo_work_fail (
        self.terms->work, GGO_ERROR_UNSUPPORTED,
        _ ("The schema's “minProperties” of %u cannot be enforced: it takes more than one "
           "property that the schema does not name"),
        self.size.min);

  rule = add_rest (&self, (Progress){ .open = open }, GGO_RULE_EMPTY);
  ggo_agenda_work (&self.agenda, compiler->builder, define_rest, &self);
  ggo_agenda_clear (&self.agenda);
  return rule;
}
