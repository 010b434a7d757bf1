/* JSON Schema as rules.
 *
 * A schema is read into a logical formula, a term. For each type of value, the term is multiplied
 * out into cases, which have no alternatives left. Each case becomes a rule. The rules may leave out
 * ways to write a valid value, but never match an invalid one. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"

/* How values are written. Zeroed, it is JSON. */
typedef struct
{
  gboolean python;        /* True, False and None, beside true, false and null */
  gboolean single_quotes; /* beside double ones, for strings that need no escapes */
  gboolean sort_keys;     /* without regard to case, and not in the schema's order */
  gboolean closed; /* an object that lists properties, and is silent about others, has no others */
  /* If not 0, a control token that stands on both sides of a string, which has no escapes. Keys
   * then have no quotes, and no white space is allowed outside of strings. */
  gint32 quote_token;
} GgoValueSyntax;

/* How the members of an object are written where they stand without braces:
 *
 *   before_key KEY after_key VALUE after_value (separator before_key KEY …)*
 *
 * Keys have no quotes. Those that the schema does not name are letters, digits and any of _.- */
typedef struct
{
  GgoRule before_key, after_key, after_value, separator;
  GgoValueSyntax values;

  /* Whether a VALUE that is a string stands as it is, without quotes or escapes. If after_value is
   * text and no control token, give that text as @bare_end, and no such string will contain it. */
  gboolean bare_strings;
  const char *bare_end;
} GgoMemberSyntax;

/* A value that fits @schema, with no white space around it. @syntax may be NULL, for JSON. */
GgoRule
ggo_rule_schema (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoValueSyntax *syntax);
/* The members of an object that fits @schema. */
GgoRule
ggo_rule_members (GgoGrammarBuilder *builder, const GgoJson *schema, const GgoMemberSyntax *syntax);
