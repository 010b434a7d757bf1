/* Automata for the texts of numbers. Their arguments are in plain decimal notation, with no zero
 * that is not needed. They take for granted that the text is a JSON number. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-automaton-private.h"

#define GGO_MAX_DIVISOR 10000

/* The fewest digits that are read back as @number, which is finite. */
char *ggo_number_spell (double number);
/* Likewise with an exponent, or NULL where neither Python nor JavaScript would write one. */
char *ggo_number_spell_scientific (double number);

/* Those up to the number @text, or from it on. An exponent must follow one digit other than 0. */
const GgoAutomaton *
ggo_automata_from_bound (GgoAutomata *self, const char *text, gboolean is_upper);

/* Those without an exponent that @text divides; or NULL if its digits, without the point, are
 * above GGO_MAX_DIVISOR. */
const GgoAutomaton *ggo_automata_from_divisor (GgoAutomata *self, const char *text);
