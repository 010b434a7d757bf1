/* What the parsers of statements and of expressions share.
 *
 * After a failure the only token is JINJA_TOKEN_END, which ends every loop, and the tree is of no
 * use. No function returns NULL for a node, so none needs to check. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-lexer-private.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-private.h"

typedef struct
{
  JinjaRun *run;
  JinjaLexer lexer;
  JinjaToken token;
  guint nesting;
  guint n_open_conditions;
  gboolean in_loop;
  JinjaNode scrap; /* stands in for new nodes after a failure */
} JinjaParser;

void jinja_parser_advance (JinjaParser *parser);
/* Whether the token is this name or symbol. */
gboolean jinja_parser_at (const JinjaParser *parser, const char *spelling);
gboolean jinja_parser_accept (JinjaParser *parser, const char *spelling);
void jinja_parser_expect (JinjaParser *parser, const char *spelling);
JinjaText jinja_parser_expect_name (JinjaParser *parser);
void jinja_parser_refuse_token (JinjaParser *parser, const char *expected);
/* Guards recursion. After TRUE, decrement `nesting` to leave. */
gboolean jinja_parser_enter (JinjaParser *parser);
JinjaNode *jinja_parser_new_node (JinjaParser *parser, JinjaNodeKind kind, JinjaNode *a);

JinjaNode *jinja_parse_expression (JinjaParser *parser);
/* Stops before `if`, which in a for loop has another meaning. */
JinjaNode *jinja_parse_unconditional (JinjaParser *parser);
/* One of what @parse_item parses, or with commas a tuple of them. */
JinjaNode *jinja_parse_tuple (JinjaParser *parser, JinjaNode *(*parse_item) (JinjaParser *parser));
/* What follows a `|`. */
JinjaNode *jinja_parse_filter (JinjaParser *parser, JinjaNode *operand);
