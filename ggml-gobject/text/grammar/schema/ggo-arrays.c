#include "ggml-gobject/text/grammar/schema/ggo-compiler-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* With unique items, there is a rule for each subset of the possible ones. */
#define MAX_UNIQUE_VALUES 12

typedef struct
{
  GgoCompiler *compiler;
  GgoSize size;
  GgoPlace *places; /* one for each of the first items, and one for the rest */
  guint32 *later;   /* for each: the duties that it, or those after it, can meet */
  guint32 n_first;
  GArray *values; /* the possible items, if they must be unique */
  GgoAgenda agenda;
} Array;

/* All that matters of the items so far. Its rule is for the others. */
typedef struct
{
  guint32 count;
  guint32 bits; /* the duties that are open, or else the values that are used */
} Progress;

static GgoRule
ask (Array *self, guint32 count, guint32 bits)
{
  /* Without a maximum, counting stops where it makes no difference any more. */
  if (self->size.max == GGO_UNBOUNDED)
    count = MIN (count, MAX (1, MAX (self->n_first, self->size.min)));
  return ggo_agenda_ask (&self->agenda, self->compiler->builder, &(Progress){ count, bits },
                         GGO_N_WORDS (Progress));
}

static GgoRule
add_item (Array *self, guint32 count, GgoTerm value, GgoRule rest)
{
  return GGO_SEQUENCE (self->compiler->builder,
                       count > 0 ? ggo_compiler_get_mark (self->compiler, GGO_MARK_COMMA)
                                 : GGO_RULE_EMPTY,
                       ggo_compiler_get_value (self->compiler, value, FALSE), rest);
}

static GgoRule
define_rest (gpointer data, gconstpointer key)
{
  Array *self = data;
  GgoGrammarBuilder *builder = self->compiler->builder;
  guint32 count = ((const Progress *) key)->count, open = ((const Progress *) key)->bits;
  const GgoPlace *place = &self->places[MIN (count, self->n_first)];
  GgoRule rule = count >= self->size.min && open == 0 ? GGO_RULE_EMPTY : GGO_RULE_NEVER;
  g_autoptr (GArray) outcomes = NULL;

  if (count == self->size.max)
    return rule;
  if (count > 0 && count >= self->n_first && open == 0)
    return ggo_rule_repeat (builder, add_item (self, count, place->value, GGO_RULE_EMPTY),
                            self->size.min - MIN (self->size.min, count),
                            self->size.max == GGO_UNBOUNDED ? GGO_UNBOUNDED
                                                            : self->size.max - count);

  outcomes = ggo_place_list_outcomes (place, self->compiler, open,
                                      self->later[MIN (count + 1, self->n_first)]);
  for (guint i = 0; i < outcomes->len; i++)
    {
      GgoOutcome outcome = g_array_index (outcomes, GgoOutcome, i);

      rule =
          GGO_CHOICE (builder, rule,
                      add_item (self, count, outcome.value, ask (self, count + 1, outcome.open)));
    }
  return rule;
}

static GgoRule
define_unique_rest (gpointer data, gconstpointer key)
{
  Array *self = data;
  guint32 count = ((const Progress *) key)->count, used = ((const Progress *) key)->bits;
  GgoRule rules[1 + MAX_UNIQUE_VALUES] = { count >= self->size.min ? GGO_RULE_EMPTY
                                                                   : GGO_RULE_NEVER };
  gsize n_rules = 1;

  for (guint i = 0; i < self->values->len && count < self->size.max; i++)
    if (!(used >> i & 1))
      rules[n_rules++] = add_item (self, count, ggo_words_at (self->values, i),
                                   ask (self, count + 1, used | 1u << i));
  return ggo_rule_choice (self->compiler->builder, rules, n_rules);
}

/* Adds a term for each value of @type that @item may have. FALSE unless they are a few constants. */
static gboolean
list_values (GgoTerms *terms, GgoTerm item, GgoValueType type, GArray *values)
{
  g_autoptr (GArray) cases = ggo_term_list_cases (terms, item, type), texts = ggo_words_new ();
  GgoTerm typed = GGO_ALL (terms, item, ggo_term_is (terms, type));

  if (type < GGO_VALUE_NUMBER)
    {
      if (cases->len > 0)
        ggo_words_add (values, typed);
      return values->len <= MAX_UNIQUE_VALUES;
    }

  for (guint i = 0; i < cases->len; i++)
    {
      const GgoTermNode *constants =
          ggo_case_next (terms, ggo_words_at (cases, i), GGO_TERM_CONSTANTS, FALSE, &(gsize){ 0 });

      if (constants == NULL || constants->length > MAX_UNIQUE_VALUES)
        return FALSE;
      for (guint32 j = 0; j < constants->length; j++)
        ggo_words_add (texts, constants->list[j] & ~1u);
    }

  texts->len = (guint) ggo_sort_rows (texts->data, texts->len, 1, terms->work);
  for (guint i = 0; i < texts->len; i++)
    {
      const GgoTermNode head = { GGO_TERM_CONSTANTS, type, .length = 1 };

      ggo_words_add (
          values,
          GGO_ALL (terms, typed, ggo_term_new_with_list (terms, &head, &ggo_words_at (texts, i))));
    }
  return values->len <= MAX_UNIQUE_VALUES;
}

static void
work_on_unique (Array *self, const GgoTermNode *unique, gboolean has_duties)
{
  g_autoptr (GArray) values = ggo_words_new ();
  GgoTerms *terms = &self->compiler->terms;
  gboolean ok = self->n_first == 0 && !has_duties;

  for (GgoValueType type = 0; type < GGO_N_VALUE_TYPES && ok; type++)
    ok = list_values (terms, self->places[0].value, type, values);
  if (!ok)
    ggo_work_fail (
        terms->work, GGO_ERROR_UNSUPPORTED,
        _ ("Cannot use the schema at %s: “uniqueItems” can be enforced only for an “enum” "
           "of up to %d strings or numbers"),
        ggo_terms_get_text (terms, unique->a, NULL), MAX_UNIQUE_VALUES);

  self->values = values;
  ggo_agenda_work (&self->agenda, self->compiler->builder, define_unique_rest, self);
  self->values = NULL;
}

GgoRule
ggo_compiler_add_items (GgoCompiler *compiler, GgoTerm atoms)
{
  GgoTerms *terms = &compiler->terms;
  const GgoTermNode *duties[GGO_MAX_DUTIES];
  const GgoTermNode *unique = ggo_case_next (terms, atoms, GGO_TERM_UNIQUE, FALSE, &(gsize){ 0 });
  guint n_duties;
  guint32 open = ggo_compiler_list_duties (compiler, atoms, GGO_TERM_ITEMS, duties, &n_duties);
  Array self = { compiler, ggo_case_get_size (terms, atoms),
                 .n_first = ggo_case_count_first_items (terms, atoms) };
  GgoRule rule;

  if (self.size.min > self.size.max || !ggo_work_step (terms->work, 64 * (gsize) self.n_first))
    return GGO_RULE_NEVER;

  self.places = g_new0 (GgoPlace, self.n_first + 1);
  self.later = g_new0 (guint32, self.n_first + 2);
  for (guint32 i = self.n_first + 1; i-- > 0 && !terms->work->failed;)
    {
      self.places[i].value = ggo_case_get_item (terms, atoms, i);
      for (guint duty = 0; duty < n_duties; duty++)
        ggo_place_add_duty (&self.places[i], compiler, duty, ggo_items_get (duties[duty], i));
      self.later[i] =
          self.later[i + 1] | self.places[i].met_by_presence | self.places[i].met_by_value;
    }

  rule = ask (&self, 0, open);
  if (unique != NULL && self.size.max > 1)
    work_on_unique (&self, unique, n_duties > 0);
  else
    ggo_agenda_work (&self.agenda, compiler->builder, define_rest, &self);

  ggo_agenda_clear (&self.agenda);
  g_free (self.places);
  g_free (self.later);
  return rule;
}
