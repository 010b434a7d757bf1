/* Reads the keywords of a schema into a term. */
#pragma once

#include "ggml-gobject/text/grammar/schema/ggo-references-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

/* Also reads all that @root refers to. */
GgoTerm ggo_term_read (GgoTerms *terms, const GgoJson *root);
