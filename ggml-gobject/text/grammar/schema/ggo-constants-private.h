/* Terms that compare a value with those of a schema. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

/* The id of a string's text, or of a number in plain decimal notation. */
guint32 ggo_terms_add_value (GgoTerms *self, const GgoJson *value);

/* Holds for each of @values, which lie in an array. */
GgoTerm ggo_term_new_enum (GgoTerms *self, const GgoJson *values, gsize n_values);

GgoTerm ggo_term_new_bound (GgoTerms *self,
                            const GgoJson *number,
                            gboolean is_upper,
                            gboolean is_exclusive);

/* An atom of the kind GGO_TERM_MEMBERS. @patterns may be NULL. @properties are sorted here, and
 * those of one name are joined. */
GgoTerm
ggo_term_new_members (GgoTerms *self, GArray *properties, const GArray *patterns, GgoTerm others);

/* Adds a GgoProperty. */
void ggo_terms_add_property (GgoTerms *self,
                             GArray *properties,
                             const GgoJson *name,
                             GgoTerm value,
                             gboolean required);
