/* How a model writes calls, as learned from its template. All strings are marked text:
 *
 *   opening NAME after_name ARGUMENTS (between NAME after_name ARGUMENTS)* closing */
#pragma once

#include "ggml-gobject/text/tools/ggo-probe-private.h"
#include "ggml-gobject/text/tools/ggo-tool-private.h"

typedef struct
{
  /* The model's template, adapted to render tools, calls and results. NULL if none can. */
  GgoChatTemplate *template;
  GgoTokenizer *tokenizer; /* the template's */

  /* Any one of each list will do. The first is what the template writes. */
  char **openings, **after_names;
  char *between_names; /* if not NULL, each NAME is written twice, with this between */
  char *between;       /* NULL if a reply has one call at most */
  char *closing;
  gint32 terminator; /* a token that ends a reply after its calls, beside the end tokens, or -1 */

  /* What stands on both sides of a string, if not JSON's quotes: a control token, or nothing. */
  char *quote;

  /* If these are NULL, the arguments are one object in braces. See GgoMemberSyntax. */
  char *before_key, *after_key, *after_value, *separator;
} GgoCallFormat;

/* It belongs to @template. */
const GgoCallFormat *
ggo_call_format_get (GgoChatTemplate *template, GCancellable *cancellable, GError **error);

/* The start of after_value, at which a string without quotes ends. */
char *ggo_call_format_dup_value_end (const GgoCallFormat *self);

/* Matches one call or more of @tools, from the opening on. */
GgoRule
ggo_rule_calls (GgoGrammarBuilder *builder, const GgoCallFormat *format, const GPtrArray *tools);

/* Reads what that rule matches, into GgoToolCalls. Their ids are empty unless the model wrote any. */
GPtrArray *ggo_read_calls (const GgoCallFormat *format,
                           const GPtrArray *tools,
                           const char *text,
                           GCancellable *cancellable,
                           GError **error);
