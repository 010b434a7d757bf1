#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define IN_PROGRESS GGO_NONE

void
ggo_terms_init (GgoTerms *self, GgoGrammarBuilder *builder)
{
  *self = (GgoTerms){
    .automata = &builder->automata,
    .work = &builder->work,
    .definitions = ggo_words_new (),
    .notes = g_array_new (FALSE, TRUE, sizeof (GgoTermNotes)),
  };
  ggo_term_new (self, GGO_TERM_ALL, 0, 0, 0);
}

void
ggo_terms_clear (GgoTerms *self)
{
  ggo_interner_clear (&self->nodes);
  ggo_interner_clear (&self->texts);
  g_array_unref (self->definitions);
  g_array_unref (self->notes);
}

guint32
ggo_terms_add_text (GgoTerms *self, const char *text, gssize length)
{
  gsize size = length >= 0 ? (gsize) length : strlen (text);

  ggo_work_step (self->work, 8 + size / 2);
  return ggo_interner_add_text (&self->texts, text, size);
}

static GgoTerm
add_node (GgoTerms *self, const GgoTermNode *node)
{
  guint32 id = ggo_interner_add (&self->nodes, node, GGO_N_WORDS (GgoTermNode) + node->length);

  ggo_work_step (self->work, 8 + node->length);
  if (id == self->notes->len)
    {
      ggo_work_step (self->work, 32 + node->length);
      g_array_set_size (self->notes, id + 1);
    }
  return 2 * id;
}

GgoTerm
ggo_term_new (GgoTerms *self, GgoTermKind kind, GgoValueType type, guint32 a, guint32 b)
{
  return add_node (self, &(GgoTermNode){ kind, type, a, b, 0 });
}

GgoTerm
ggo_term_new_with_list (GgoTerms *self, const GgoTermNode *head, const guint32 *list)
{
  g_autofree GgoTermNode *node = g_malloc (sizeof *node + head->length * sizeof *list);

  *node = *head;
  if (head->length > 0)
    memcpy (node->list, list, head->length * sizeof *list);
  return add_node (self, node);
}

GgoTerm
ggo_term_is (GgoTerms *self, GgoValueType type)
{
  return ggo_term_new (self, GGO_TERM_TYPES, 0, 1u << type, 0);
}

const GgoTerm *
ggo_term_list_parts (const GgoTerms *self, const GgoTerm *term, gsize *n_parts)
{
  const GgoTermNode *node = ggo_terms_get (self, *term);
  gboolean is_list = node->kind == GGO_TERM_ALL && !GGO_IS_NEGATED (*term);

  *n_parts = is_list ? node->length : 1;
  return is_list ? node->list : term;
}

/* All of @terms, each with @sign added. */
static GgoTerm
join (GgoTerms *self, const GgoTerm *terms, gsize n_terms, guint32 sign)
{
  g_autoptr (GArray) list = ggo_words_new ();

  self->n_joins++;
  for (gsize i = 0, n_parts; i < n_terms; i++)
    {
      GgoTerm term = terms[i] ^ sign;
      const GgoTerm *parts = ggo_term_list_parts (self, &term, &n_parts);

      if (term == GGO_TERM_FALSE || !ggo_work_step (self->work, 4 + n_parts))
        return GGO_TERM_FALSE;
      for (gsize j = 0; j < n_parts; j++)
        {
          guint32 *joins = ggo_terms_get_notes (self, parts[j])->joins;

          if (joins[!GGO_IS_NEGATED (parts[j])] == self->n_joins)
            return GGO_TERM_FALSE;
          if (joins[GGO_IS_NEGATED (parts[j])] != self->n_joins)
            ggo_words_add (list, parts[j]);
          joins[GGO_IS_NEGATED (parts[j])] = self->n_joins;
        }
    }

  if (list->len < 2)
    return list->len == 1 ? ggo_words_at (list, 0) : GGO_TERM_TRUE;
  return ggo_term_new_with_list (self, &(GgoTermNode){ GGO_TERM_ALL, .length = list->len },
                                 ggo_words_data (list));
}

GgoTerm
ggo_term_all (GgoTerms *self, const GgoTerm *terms, gsize n_terms)
{
  return join (self, terms, n_terms, 0);
}

GgoTerm
ggo_term_any (GgoTerms *self, const GgoTerm *terms, gsize n_terms)
{
  return GGO_NOT (join (self, terms, n_terms, 1));
}

static GgoTerm
specialize_node (GgoTerms *self, const GgoTermNode *node, GgoValueType type)
{
  g_autofree GgoTerm *parts = NULL;

  if (node->kind == GGO_TERM_REFERENCE)
    return ggo_term_specialize (self, ggo_words_at (self->definitions, node->a), type);

  parts = g_new (GgoTerm, node->length);
  for (guint32 i = 0; i < node->length; i++)
    if ((parts[i] = ggo_term_specialize (self, node->list[i], type)) == GGO_TERM_FALSE)
      return GGO_TERM_FALSE;
  return ggo_term_all (self, parts, node->length);
}

GgoTerm
ggo_term_specialize (GgoTerms *self, GgoTerm term, GgoValueType type)
{
  const GgoTermNode *node = ggo_terms_get (self, term);
  GgoTerm known = ggo_terms_get_notes (self, term)->specialized[type], result;

  if (!ggo_work_step (self->work, 2))
    return GGO_TERM_FALSE;
  if (node->kind == GGO_TERM_TYPES)
    return (node->a >> type & 1 ? GGO_TERM_TRUE : GGO_TERM_FALSE) ^ GGO_IS_NEGATED (term);
  if (node->kind != GGO_TERM_ALL && node->kind != GGO_TERM_REFERENCE)
    return node->type == type ? term : GGO_TERM_TRUE ^ GGO_IS_NEGATED (term);

  if (known == IN_PROGRESS)
    ggo_work_fail (self->work, GGO_ERROR_MALFORMED,
                   _ ("A “$ref” of the schema leads back to itself for one and the same value"));
  else if (known != 0)
    return (known - 1) ^ GGO_IS_NEGATED (term);
  if (self->depth == GGO_MAX_TERM_DEPTH)
    ggo_work_fail (self->work, GGO_ERROR_LIMIT,
                   _ ("The schema's “$ref”, “allOf” and the like nest deeper than the limit of %d"),
                   GGO_MAX_TERM_DEPTH);
  if (self->work->failed)
    return GGO_TERM_FALSE;

  ggo_terms_get_notes (self, term)->specialized[type] = IN_PROGRESS;
  self->depth++;
  result = specialize_node (self, node, type);
  self->depth--;
  ggo_terms_get_notes (self, term)->specialized[type] = result + 1;
  return result ^ GGO_IS_NEGATED (term);
}

const GgoProperty *
ggo_members_list (const GgoTermNode *members, gsize *n_properties)
{
  gsize start = members->b * GGO_N_WORDS (GgoPatternProperty);

  *n_properties = (members->length - start) / GGO_N_WORDS (GgoProperty);
  return (gconstpointer) (members->list + start);
}

static int
compare_name (gconstpointer name, gconstpointer property)
{
  guint32 x = *(const guint32 *) name, y = ((const GgoProperty *) property)->name;

  return (x > y) - (x < y);
}

static const GgoProperty *
find_property (const GgoTermNode *members, guint32 name)
{
  gsize n_properties;
  const GgoProperty *properties = ggo_members_list (members, &n_properties);

  return bsearch (&name, properties, n_properties, sizeof *properties, compare_name);
}

gboolean
ggo_members_require (const GgoTermNode *members, guint32 name)
{
  const GgoProperty *property = find_property (members, name);

  return property != NULL && property->required;
}

GgoTerm
ggo_members_get (GgoTerms *self,
                 const GgoTermNode *members,
                 guint32 name,
                 GgoKeyTest matches,
                 gconstpointer key)
{
  const GgoPatternProperty *patterns = (gconstpointer) members->list;
  const GgoProperty *property = find_property (members, name);
  GgoTerm value = property != NULL ? property->value : GGO_NONE;

  for (guint32 i = 0; i < members->b && ggo_work_step (self->work, 4); i++)
    if (matches (self, patterns[i].pattern, key))
      value = value != GGO_NONE ? GGO_ALL (self, value, patterns[i].value) : patterns[i].value;
  return value != GGO_NONE ? value : members->a != GGO_NONE ? members->a : GGO_TERM_TRUE;
}

static gboolean
name_matches (GgoTerms *self, GgoTerm pattern, gconstpointer name)
{
  gsize length;
  const char *text = ggo_terms_get_text (self, *(const guint32 *) name, &length);

  return ggo_work_step (self->work, length) &&
         ggo_automaton_accepts (ggo_terms_get_notes (self, pattern)->automaton, text, length);
}

GgoTerm
ggo_members_get_named (GgoTerms *self, const GgoTermNode *members, guint32 name)
{
  return ggo_members_get (self, members, name, name_matches, &name);
}
