/* Sets of characters, as arrays of GgoRange. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-automaton-private.h"

#define ggo_character_set_new() g_array_new (FALSE, FALSE, sizeof (GgoRange))

void ggo_character_set_add (GArray *set, gunichar first, gunichar last);

/* Sorts and joins the ranges, and if @negated puts the others in their place. */
void ggo_character_set_normalize (GArray *set, gboolean negated, GgoWork *work);

/* Adds what ECMAScript means by a backslash and one of d, w and s. */
void ggo_character_set_add_class (GArray *set, char letter);

/* Adds a general category of Unicode, by a name such as L, Lu or Letter, unless it is unknown. */
gboolean ggo_character_set_add_category (GArray *set, const char *name, GgoWork *work);
