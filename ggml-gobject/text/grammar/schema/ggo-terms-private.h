/* Logical formulas about a JSON value. Equal ones have one number. */
#pragma once

#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"

/* How deep terms may nest, with the references in them followed. */
#define GGO_MAX_TERM_DEPTH 256

/* Twice the number of a node, plus 1 for its negation. */
typedef guint32 GgoTerm;

#define GGO_TERM_TRUE 0
#define GGO_TERM_FALSE 1
#define GGO_NOT(term) ((term) ^ 1)
#define GGO_IS_NEGATED(term) ((term) &1)

typedef enum
{
  GGO_VALUE_NULL,
  GGO_VALUE_FALSE,
  GGO_VALUE_TRUE,
  GGO_VALUE_NUMBER,
  GGO_VALUE_STRING,
  GGO_VALUE_ARRAY,
  GGO_VALUE_OBJECT,
  GGO_N_VALUE_TYPES,
} GgoValueType;

/* Each with what a, b and the list hold. Texts are ids in GgoTerms.texts, and numbers are such texts
 * in plain decimal notation. */
typedef enum
{
  GGO_TERM_ALL,       /* a list of terms */
  GGO_TERM_TYPES,     /* a bit for each type */
  GGO_TERM_REFERENCE, /* an index in GgoTerms.definitions */

  /* Atoms. As keywords do, each holds for all values that are not of its type. */
  GGO_TERM_MIN_SIZE,  /* a count */
  GGO_TERM_MAX_SIZE,  /* likewise */
  GGO_TERM_CONSTANTS, /* a list of twice a text, plus 1 for a number that was written as a float */
  GGO_TERM_PATTERN,   /* a text */
  GGO_TERM_FORMAT,    /* a pattern for the whole string, and a maximum length */
  GGO_TERM_AT_LEAST,  /* the lowest number that fits, and the highest that does not */
  GGO_TERM_AT_MOST,   /* the highest that fits, and the lowest that does not */
  GGO_TERM_INTEGER,
  GGO_TERM_MULTIPLE, /* a number */
  GGO_TERM_ITEMS,    /* a term for the later items, and a list of those for the first */
  GGO_TERM_UNIQUE,   /* where the keyword is, as a text */
  /* A term for other properties, or GGO_NONE if they are not mentioned; the number of patterns; and
   * a list of that many GgoPatternProperty, and then of GgoProperty by name. */
  GGO_TERM_MEMBERS,
  GGO_TERM_NAMES,   /* a term for the keys */
  GGO_TERM_REFUSED, /* a message, for whoever comes to need this atom */
} GgoTermKind;

typedef struct
{
  guint32 kind, type, a, b, length;
  guint32 list[];
} GgoTermNode;

typedef struct
{
  GgoTerm pattern, value;
} GgoPatternProperty;

typedef struct
{
  guint32 name;
  guint32 rank;  /* in the schema's order */
  GgoTerm value; /* or GGO_NONE, if it is only required */
  guint32 required;
} GgoProperty;

typedef struct
{
  GgoAutomata *automata;
  GgoWork *work;
  GgoInterner nodes, texts;
  GArray *definitions; /* of GgoTerm */
  GArray *notes;       /* what is known of each node */
  guint32 n_joins;
  int depth;
} GgoTerms;

typedef struct
{
  const GgoAutomaton *automaton;
  GgoTerm specialized[GGO_N_VALUE_TYPES]; /* plus 1 */
  guint8 emptiness[2][GGO_N_VALUE_TYPES];
  guint32 joins[2]; /* the last that took the node, and its negation */
} GgoTermNotes;

void ggo_terms_init (GgoTerms *self, GgoGrammarBuilder *builder);
void ggo_terms_clear (GgoTerms *self);

static inline const GgoTermNode *
ggo_terms_get (const GgoTerms *self, GgoTerm term)
{
  return ggo_interner_get (&self->nodes, term / 2, NULL);
}

/* Until the next term is made. */
static inline GgoTermNotes *
ggo_terms_get_notes (const GgoTerms *self, GgoTerm term)
{
  return &g_array_index (self->notes, GgoTermNotes, term / 2);
}

static inline const char *
ggo_terms_get_text (const GgoTerms *self, guint32 id, gsize *length)
{
  return ggo_interner_get_text (&self->texts, id, length);
}

guint32 ggo_terms_add_text (GgoTerms *self, const char *text, gssize length);

GgoTerm ggo_term_new (GgoTerms *self, GgoTermKind kind, GgoValueType type, guint32 a, guint32 b);
GgoTerm ggo_term_new_with_list (GgoTerms *self, const GgoTermNode *head, const guint32 *list);
GgoTerm ggo_term_is (GgoTerms *self, GgoValueType type);

/* These keep the order, which becomes that of properties. */
GgoTerm ggo_term_all (GgoTerms *self, const GgoTerm *terms, gsize n_terms);
GgoTerm ggo_term_any (GgoTerms *self, const GgoTerm *terms, gsize n_terms);
#define GGO_ALL(self, ...) ggo_term_all (self, GGO_RULES (__VA_ARGS__))
#define GGO_ANY(self, ...) ggo_term_any (self, GGO_RULES (__VA_ARGS__))

/* The terms that must all hold for *@term to, which may be just itself. */
const GgoTerm *ggo_term_list_parts (const GgoTerms *self, const GgoTerm *term, gsize *n_parts);

/* What @term says of the values of @type. Its atoms are all of that type, and it has no references
 * but within them. */
GgoTerm ggo_term_specialize (GgoTerms *self, GgoTerm term, GgoValueType type);

/* For GGO_TERM_ITEMS. */
static inline GgoTerm
ggo_items_get (const GgoTermNode *items, guint32 index)
{
  return index < items->length ? items->list[index] : items->a;
}

/* For GGO_TERM_MEMBERS. */
const GgoProperty *ggo_members_list (const GgoTermNode *members, gsize *n_properties);
gboolean ggo_members_require (const GgoTermNode *members, guint32 name);
/* What the value must be like under a key: @name, or if that is GGO_NONE, one that is not listed.
 * @matches tells whether the key matches a pattern. */
typedef gboolean (*GgoKeyTest) (GgoTerms *self, GgoTerm pattern, gconstpointer key);
GgoTerm ggo_members_get (GgoTerms *self,
                         const GgoTermNode *members,
                         guint32 name,
                         GgoKeyTest matches,
                         gconstpointer key);
GgoTerm ggo_members_get_named (GgoTerms *self, const GgoTermNode *members, guint32 name);
