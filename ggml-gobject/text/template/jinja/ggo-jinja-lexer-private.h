/* Cuts a template into tokens, with Jinja's trim_blocks and lstrip_blocks. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

typedef enum
{
  JINJA_TOKEN_END, /* of the source; also what follows a failure */
  JINJA_TOKEN_TEXT,
  JINJA_TOKEN_OPEN_PRINT,
  JINJA_TOKEN_OPEN_STATEMENT,
  JINJA_TOKEN_CLOSE,
  JINJA_TOKEN_NAME,
  JINJA_TOKEN_SYMBOL,
  JINJA_TOKEN_LITERAL,
} JinjaTokenKind;

typedef struct
{
  JinjaTokenKind kind;
  guint line;
  JinjaText spelling;
  JinjaValue value; /* of a literal */
} JinjaToken;

/* A copy of a lexer looks ahead without disturbing it. */
typedef struct
{
  JinjaRun *run;
  const char *start, *p;
  guint line;
  char closer; /* '}' or '%' within a tag, else 0 */
  guint n_open_brackets;
  gboolean after_dot;
} JinjaLexer;

/* @source is valid UTF-8. Tokens point into the run's memory, never into @source. */
void jinja_lexer_init (JinjaLexer *lexer, JinjaRun *run, const char *source);
JinjaToken jinja_lexer_next (JinjaLexer *lexer);
