#include "ggml-gobject/text/grammar/schema/ggo-cases-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

/* Emptiness is only worth knowing, so the search for it gives up here. */
#define MAX_SEARCH_DEPTH 48

typedef enum
{
  UNKNOWN,
  EMPTY,
  PERHAPS_NOT,
} Emptiness;

const GgoTermNode *
ggo_case_next (GgoTerms *self, GgoTerm atoms, GgoTermKind kind, gboolean negated, gsize *position)
{
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &atoms, &n_parts);

  while (*position < n_parts && ggo_work_step (self->work, 1))
    {
      GgoTerm part = parts[(*position)++];

      if (ggo_terms_get (self, part)->kind == kind && !GGO_IS_NEGATED (part) == !negated)
        return ggo_terms_get (self, part);
    }
  return NULL;
}

GgoSize
ggo_case_get_size (GgoTerms *self, GgoTerm atoms)
{
  GgoSize size = { 0, GGO_UNBOUNDED };
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &atoms, &n_parts);

  for (gsize i = 0; i < n_parts; i++)
    {
      const GgoTermNode *node = ggo_terms_get (self, parts[i]);
      guint32 negated = GGO_IS_NEGATED (parts[i]);

      /* No minimum is 0. */
      if (node->kind == (negated ? GGO_TERM_MAX_SIZE : GGO_TERM_MIN_SIZE))
        size.min = MAX (size.min, node->a + negated);
      else if (node->kind == (negated ? GGO_TERM_MIN_SIZE : GGO_TERM_MAX_SIZE))
        size.max = MIN (size.max, node->a - negated);
      else if (node->kind == GGO_TERM_FORMAT && !negated)
        size.max = MIN (size.max, node->b);
    }
  return size;
}

GgoTerm
ggo_case_get_item (GgoTerms *self, GgoTerm atoms, guint32 index)
{
  GgoTerm item = GGO_TERM_TRUE;
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (self, atoms, GGO_TERM_ITEMS, FALSE, &i));)
    item = GGO_ALL (self, item, ggo_items_get (node, index));
  return item;
}

guint32
ggo_case_count_first_items (GgoTerms *self, GgoTerm atoms)
{
  const GgoTermNode *node;
  guint32 count = 0;

  for (int negated = FALSE; negated <= TRUE; negated++)
    for (gsize i = 0; (node = ggo_case_next (self, atoms, GGO_TERM_ITEMS, negated, &i));)
      count = MAX (count, node->length);
  return count;
}

GgoTerm
ggo_case_get_property (GgoTerms *self, GgoTerm atoms, guint32 name)
{
  GgoTerm value = GGO_TERM_TRUE;
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (self, atoms, GGO_TERM_MEMBERS, FALSE, &i));)
    value = GGO_ALL (self, value, ggo_members_get_named (self, node, name));
  return value;
}

gboolean
ggo_case_requires (GgoTerms *self, GgoTerm atoms, guint32 name)
{
  const GgoTermNode *node;

  for (gsize i = 0; (node = ggo_case_next (self, atoms, GGO_TERM_MEMBERS, FALSE, &i));)
    if (ggo_members_require (node, name))
      return TRUE;
  return FALSE;
}

gboolean
ggo_case_check (GgoTerms *self, GgoTerm atoms)
{
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &atoms, &n_parts);

  for (gsize i = 0; i < n_parts; i++)
    {
      const GgoTermNode *node = ggo_terms_get (self, parts[i]);
      const char *keyword = node->kind == GGO_TERM_FORMAT   ? "format"
                            : node->kind == GGO_TERM_UNIQUE ? "uniqueItems"
                            : node->kind == GGO_TERM_NAMES  ? "propertyNames"
                                                            : NULL;

      if (node->kind == GGO_TERM_REFUSED)
        ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED, "%s",
                       ggo_terms_get_text (self, node->a, NULL));
      else if (keyword != NULL && GGO_IS_NEGATED (parts[i]))
        ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                       _ ("The schema's “%s” cannot be enforced where a value must fail it: under "
                          "“not” or “if”, or in a “oneOf” whose branches overlap"),
                       keyword);
    }
  return !self->work->failed;
}

static gboolean is_empty_as (GgoTerms *self, GgoTerm term, GgoValueType type, int depth);

static gboolean
is_empty (GgoTerms *self, GgoTerm term, int depth)
{
  for (GgoValueType type = 0; type < GGO_N_VALUE_TYPES; type++)
    if (!is_empty_as (self, ggo_term_specialize (self, term, type), type, depth))
      return FALSE;
  return TRUE;
}

gboolean
ggo_term_is_empty (GgoTerms *self, GgoTerm term)
{
  return is_empty (self, term, 0);
}

static gboolean
implies (GgoTerms *self, GgoTerm premise, GgoTerm conclusion, int depth)
{
  return premise == conclusion ||
         is_empty (self, GGO_ALL (self, premise, GGO_NOT (conclusion)), depth);
}

static gboolean
has_no_array (GgoTerms *self, GgoTerm atoms, GgoSize size, int depth)
{
  guint32 n_kinds = ggo_case_count_first_items (self, atoms) + 1;
  const GgoTermNode *failed;

  for (guint32 i = 0; i < MIN (size.min, n_kinds); i++)
    if (is_empty (self, ggo_case_get_item (self, atoms, i), depth))
      return TRUE;

  for (gsize position = 0; (failed = ggo_case_next (self, atoms, GGO_TERM_ITEMS, TRUE, &position));)
    {
      guint32 i = 0;

      while (i < MIN (size.max, n_kinds) &&
             implies (self, ggo_case_get_item (self, atoms, i), ggo_items_get (failed, i), depth))
        i++;
      if (i == MIN (size.max, n_kinds))
        return TRUE;
    }
  return FALSE;
}

static gboolean
can_fail_members (GgoTerms *self, GgoTerm atoms, const GgoTermNode *members, int depth)
{
  gsize n_properties;
  const GgoProperty *properties = ggo_members_list (members, &n_properties);

  if (members->b > 0 || (members->a != GGO_NONE && members->a != GGO_TERM_TRUE))
    return TRUE;
  for (const GgoProperty *p = properties; p < properties + n_properties; p++)
    if ((p->required && !ggo_case_requires (self, atoms, p->name)) ||
        (p->value != GGO_NONE &&
         !implies (self, ggo_case_get_property (self, atoms, p->name), p->value, depth)))
      return TRUE;
  return FALSE;
}

static gboolean
has_no_object (GgoTerms *self, GgoTerm atoms, int depth)
{
  const GgoTermNode *node;

  for (gsize i = 0, n_properties;
       (node = ggo_case_next (self, atoms, GGO_TERM_MEMBERS, FALSE, &i));)
    {
      const GgoProperty *properties = ggo_members_list (node, &n_properties);

      ggo_work_step (self->work, n_properties);
      for (const GgoProperty *p = properties; p < properties + n_properties; p++)
        if (p->required && is_empty (self, ggo_case_get_property (self, atoms, p->name), depth))
          return TRUE;
    }

  for (gsize i = 0; (node = ggo_case_next (self, atoms, GGO_TERM_MEMBERS, TRUE, &i));)
    if (!can_fail_members (self, atoms, node, depth))
      return TRUE;
  return FALSE;
}

static gboolean
is_empty_case (GgoTerms *self, GgoTerm atoms, GgoValueType type, int depth)
{
  GgoSize size = ggo_case_get_size (self, atoms);
  const GgoAutomaton *automaton;

  if (size.min > size.max)
    return TRUE;
  if (type == GGO_VALUE_ARRAY)
    return has_no_array (self, atoms, size, depth);
  if (type == GGO_VALUE_OBJECT)
    return has_no_object (self, atoms, depth);

  automaton = ggo_case_get_automaton (self, atoms, type);
  return automaton->n_states == 0 || automaton->distances[0] > size.max;
}

static gboolean
is_choice (GgoTerms *self, GgoTerm term)
{
  return GGO_IS_NEGATED (term) && ggo_terms_get (self, term)->kind == GGO_TERM_ALL;
}

/* Those of the parts of @term that are atoms. */
static GgoTerm
keep_atoms (GgoTerms *self, GgoTerm term, gboolean also_negated)
{
  g_autoptr (GArray) atoms = ggo_words_new ();
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &term, &n_parts);

  for (gsize i = 0; i < n_parts; i++)
    if (!GGO_IS_NEGATED (parts[i]) || (also_negated && !is_choice (self, parts[i])))
      ggo_words_add (atoms, parts[i]);
  return ggo_term_all (self, ggo_words_data (atoms), atoms->len);
}

/* Looks at one choice at a time, never at their combinations. */
static gboolean
search_emptiness (GgoTerms *self, GgoTerm term, GgoValueType type, int depth)
{
  GgoTerm atoms = keep_atoms (self, term, TRUE);
  gsize n_parts;
  const GgoTerm *parts = ggo_term_list_parts (self, &term, &n_parts);

  if (atoms == term)
    return is_empty_case (self, atoms, type, depth);
  if (is_empty_as (self, atoms, type, depth))
    return TRUE;

  for (gsize i = 0; i < n_parts; i++)
    if (is_choice (self, parts[i]))
      {
        const GgoTermNode *choice = ggo_terms_get (self, parts[i]);
        guint32 j = 0;

        while (j < choice->length &&
               is_empty_as (self, GGO_ALL (self, atoms, GGO_NOT (choice->list[j])), type, depth))
          j++;
        if (j == choice->length)
          return TRUE;
      }
  return FALSE;
}

/* @term is specialized. */
static gboolean
is_empty_as (GgoTerms *self, GgoTerm term, GgoValueType type, int depth)
{
#define NOTE (ggo_terms_get_notes (self, term)->emptiness[GGO_IS_NEGATED (term)][type])
  if (term == GGO_TERM_FALSE || term == GGO_TERM_TRUE)
    return term == GGO_TERM_FALSE;

  if (NOTE == UNKNOWN && depth < MAX_SEARCH_DEPTH && ggo_work_step (self->work, 16))
    {
      /* Which is also the answer for a search that comes back here. */
      NOTE = PERHAPS_NOT;
      if (search_emptiness (self, term, type, depth + 1))
        NOTE = EMPTY;
    }
  return NOTE == EMPTY;
#undef NOTE
}

typedef struct
{
  GgoTerms *terms;
  GgoValueType type;
  GgoTerm background; /* atoms that every case will get in the end */
  int depth;
} Expansion;

static void expand (Expansion e, GgoTerm atoms, GgoTerm term, GArray *cases);

static void
add_case (Expansion e, GgoTerm atoms, GArray *cases)
{
  if (atoms == GGO_TERM_FALSE || !ggo_work_step (e.terms->work, cases->len / 4))
    return;
  for (guint i = 0; i < cases->len; i++)
    if (ggo_words_at (cases, i) == atoms)
      return;

  if (cases->len == GGO_MAX_CASES)
    ggo_work_fail (e.terms->work, GGO_ERROR_LIMIT,
                   _ ("The schema's “anyOf”, “oneOf”, “not”, “if” and dependencies combine to more "
                      "cases than the limit of %d"),
                   GGO_MAX_CASES);
  ggo_words_add (cases, atoms);
}

static void
expand_all (Expansion e, GgoTerm atoms, GgoTerm term, GArray *cases)
{
  const GgoTermNode *node = ggo_terms_get (e.terms, term);
  g_autoptr (GArray) partial = ggo_words_new ();

  e.background = GGO_ALL (e.terms, e.background, keep_atoms (e.terms, term, FALSE));
  ggo_words_add (partial, atoms);
  for (guint32 i = 0; i < node->length; i++)
    {
      g_autoptr (GArray) previous = g_steal_pointer (&partial);

      partial = ggo_words_new ();
      for (guint j = 0; j < previous->len; j++)
        expand (e, ggo_words_at (previous, j), node->list[i], partial);
    }
  for (guint i = 0; i < partial->len; i++)
    add_case (e, ggo_words_at (partial, i), cases);
}

static void
expand_choice (Expansion e, GgoTerm atoms, GgoTerm term, GArray *cases)
{
  const GgoTermNode *node = ggo_terms_get (e.terms, term);
  g_autoptr (GArray) found = ggo_words_new ();

  for (guint32 i = 0; i < node->length; i++)
    {
      found->len = 0;
      expand (e, atoms, GGO_NOT (node->list[i]), found);
      for (guint j = 0; j < found->len; j++)
        if (!is_empty_as (e.terms, GGO_ALL (e.terms, e.background, ggo_words_at (found, j)), e.type,
                          0))
          add_case (e, ggo_words_at (found, j), cases);
    }
}

/* Adds the cases of @term, each together with @atoms. */
static void
expand (Expansion e, GgoTerm atoms, GgoTerm term, GArray *cases)
{
  if (++e.depth > GGO_MAX_TERM_DEPTH)
    ggo_work_fail (
        e.terms->work, GGO_ERROR_LIMIT,
        _ ("The schema's “anyOf”, “allOf” and the like nest deeper than the limit of %d"),
        GGO_MAX_TERM_DEPTH);
  if (!ggo_work_step (e.terms->work, 16))
    return;

  /* What cannot hold need not be ruled out. So branches of a oneOf that differ cost nothing. */
  if (GGO_IS_NEGATED (term) &&
      is_empty_as (e.terms, GGO_ALL (e.terms, e.background, atoms, GGO_NOT (term)), e.type, 0))
    add_case (e, atoms, cases);
  else if (ggo_terms_get (e.terms, term)->kind != GGO_TERM_ALL)
    add_case (e, GGO_ALL (e.terms, atoms, term), cases);
  else if (GGO_IS_NEGATED (term))
    expand_choice (e, atoms, term, cases);
  else
    expand_all (e, atoms, term, cases);
}

GArray *
ggo_term_list_cases (GgoTerms *self, GgoTerm term, GgoValueType type)
{
  GgoTerm specialized = ggo_term_specialize (self, term, type);
  GArray *cases = ggo_words_new ();

  if (specialized != GGO_TERM_FALSE)
    expand ((Expansion){ self, type, GGO_TERM_TRUE, 0 }, GGO_TERM_TRUE, specialized, cases);
  return cases;
}
