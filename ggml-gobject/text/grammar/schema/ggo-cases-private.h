/* Takes terms apart into cases. A case is all of some atoms of one type, which may be negated. */
#pragma once

#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

#define GGO_MAX_CASES 512

/* TRUE only if no value fits. FALSE says nothing. */
gboolean ggo_term_is_empty (GgoTerms *self, GgoTerm term);

/* The cases, as GgoTerm, of which a value of @type must fit one to fit @term. */
GArray *ggo_term_list_cases (GgoTerms *self, GgoTerm term, GgoValueType type);

/* Fails by name if a case has an atom that cannot be enforced. */
gboolean ggo_case_check (GgoTerms *self, GgoTerm atoms);

typedef struct
{
  guint32 min, max;
} GgoSize;

/* The bounds on the number of characters, items or properties. */
GgoSize ggo_case_get_size (GgoTerms *self, GgoTerm atoms);

/* Goes through the atoms of one kind and sign: `for (gsize i = 0; (node = …(&i));)`. */
const GgoTermNode *
ggo_case_next (GgoTerms *self, GgoTerm atoms, GgoTermKind kind, gboolean negated, gsize *position);

/* What an array's item must be like, and from which index on that is the same. */
GgoTerm ggo_case_get_item (GgoTerms *self, GgoTerm atoms, guint32 index);
guint32 ggo_case_count_first_items (GgoTerms *self, GgoTerm atoms);

/* What an object's property must be like, and whether it must be there. */
GgoTerm ggo_case_get_property (GgoTerms *self, GgoTerm atoms, guint32 name);
gboolean ggo_case_requires (GgoTerms *self, GgoTerm atoms, guint32 name);
