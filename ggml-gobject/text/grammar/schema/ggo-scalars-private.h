/* The automata for atoms about strings and numbers. */
#pragma once

#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

/* An atom of the kind GGO_TERM_PATTERN, with its automaton in its notes. */
GgoTerm ggo_term_new_pattern (GgoTerms *self, const char *pattern, gsize length);
/* The automaton for a whole text, made once. */
const GgoAutomaton *ggo_terms_get_regex (GgoTerms *self, const char *pattern);

/* For a case: the strings that fit it but for their length, or the texts of such numbers. Atoms
 * that ggo_case_check() refuses are left out. */
const GgoAutomaton *ggo_case_get_automaton (GgoTerms *self, GgoTerm atoms, GgoValueType type);

/* How long the text of a number of that automaton may be. */
guint32 ggo_case_limit_number (GgoTerms *self, GgoTerm atoms, const GgoAutomaton *automaton);
