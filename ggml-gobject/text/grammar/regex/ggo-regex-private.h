/* Regular expressions in ECMAScript's syntax, which is JSON Schema's, as automata. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-automaton-private.h"

#define GGO_UNBOUNDED G_MAXUINT32
#define GGO_MAX_NESTING 128
G_STATIC_ASSERT (GGO_MAX_NESTING == 128); /* as a message says */

typedef enum
{
  GGO_REGEX_WHOLE,    /* the whole text must match */
  GGO_REGEX_ANYWHERE, /* any part of it */
} GgoRegexMode;

/* @pattern is UTF-8, and terminated. */
const GgoAutomaton *
ggo_regex_compile (GgoAutomata *automata, const char *pattern, gsize length, GgoRegexMode mode);

/* Reads {2}, {2,}, {2,5} or {,5}, and moves past it; or returns FALSE. Counts saturate. */
gboolean ggo_regex_read_counts (const char **position, guint32 *min, guint32 *max);
/* Reads @n_digits hexadecimal digits, and moves past them; or returns GGO_NONE. */
gunichar ggo_regex_read_hex (const char **position, int n_digits);
