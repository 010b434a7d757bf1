/* Statements. */
#include "ggml-gobject/text/template/jinja/ggo-jinja-parser-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

static JinjaNode *parse_body (JinjaParser *parser);

void
jinja_parser_advance (JinjaParser *parser)
{
  parser->token = jinja_lexer_next (&parser->lexer);
  parser->run->line = parser->token.line;
}

gboolean
jinja_parser_at (const JinjaParser *parser, const char *spelling)
{
  return (parser->token.kind == JINJA_TOKEN_NAME || parser->token.kind == JINJA_TOKEN_SYMBOL) &&
         *parser->token.spelling.data == *spelling &&
         jinja_text_is (parser->token.spelling, spelling);
}

gboolean
jinja_parser_accept (JinjaParser *parser, const char *spelling)
{
  if (!jinja_parser_at (parser, spelling))
    return FALSE;
  jinja_parser_advance (parser);
  return TRUE;
}

void
jinja_parser_refuse_token (JinjaParser *parser, const char *expected)
{
  JinjaText found = jinja_text_strip (parser->run, parser->token.spelling, NULL, JINJA_RIGHT);

  if (parser->token.kind == JINJA_TOKEN_END)
    jinja_fail (parser->run, GGO_ERROR_TEMPLATE, _ ("expected %s, but the template ends"),
                expected);
  else
    jinja_fail (parser->run, GGO_ERROR_TEMPLATE, _ ("expected %s, got '%.*s'"), expected,
                JINJA_EXCERPT (found));
  jinja_parser_advance (parser);
}

void
jinja_parser_expect (JinjaParser *parser, const char *spelling)
{
  char quoted[32];

  if (jinja_parser_accept (parser, spelling))
    return;
  g_snprintf (quoted, sizeof quoted, "'%s'", spelling);
  jinja_parser_refuse_token (parser, quoted);
}

JinjaText
jinja_parser_expect_name (JinjaParser *parser)
{
  JinjaText spelling = parser->token.spelling;
  char *name;

  if (parser->token.kind != JINJA_TOKEN_NAME)
    jinja_parser_refuse_token (parser, _ ("a name"));
  name = jinja_alloc (parser->run, spelling.length + 1);
  jinja_parser_advance (parser);
  if (!name)
    return JINJA_EMPTY_TEXT;
  memcpy (name, spelling.data, spelling.length);
  name[spelling.length] = '\0';
  return jinja_text (name);
}

gboolean
jinja_parser_enter (JinjaParser *parser)
{
  if (parser->nesting < JINJA_MAX_NESTING)
    {
      parser->nesting++;
      return TRUE;
    }
  jinja_fail (parser->run, GGO_ERROR_LIMIT, _ ("more than %d levels of nesting"),
              JINJA_MAX_NESTING);
  jinja_parser_advance (parser);
  return FALSE;
}

JinjaNode *
jinja_parser_new_node (JinjaParser *parser, JinjaNodeKind kind, JinjaNode *a)
{
  JinjaNode *node = jinja_alloc (parser->run, sizeof *node);

  if (!node)
    node = &parser->scrap;
  *node = (JinjaNode){ .kind = kind, .line = parser->token.line, .a = a };
  return node;
}

static void
close_tag (JinjaParser *parser)
{
  if (parser->token.kind == JINJA_TOKEN_CLOSE)
    jinja_parser_advance (parser);
  else
    jinja_parser_refuse_token (parser, _ ("the end of the tag"));
}

/* Closes the tag in hand, and stops at the word that ends the block. */
static JinjaNode *
parse_block (JinjaParser *parser, gboolean in_loop)
{
  gboolean was_in_loop = parser->in_loop;
  JinjaNode *body;

  close_tag (parser);
  if (!jinja_parser_enter (parser))
    return NULL;
  parser->in_loop = in_loop;
  body = parse_body (parser);
  parser->in_loop = was_in_loop;
  parser->nesting--;
  return body;
}

static JinjaNode *
parse_name (JinjaParser *parser)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_NAME, NULL);

  node->name = jinja_parser_expect_name (parser);
  return node;
}

/* What `for` and `set` assign to. */
static JinjaNode *
parse_target (JinjaParser *parser)
{
  JinjaNode *node;

  if (jinja_parser_accept (parser, "(") && jinja_parser_enter (parser))
    {
      node = jinja_parse_tuple (parser, parse_target);
      parser->nesting--;
      jinja_parser_expect (parser, ")");
      return node;
    }

  node = parse_name (parser);
  if (jinja_parser_accept (parser, "."))
    {
      node = jinja_parser_new_node (parser, JINJA_NODE_ATTRIBUTE, node);
      node->name = jinja_parser_expect_name (parser);
    }
  return node;
}

static JinjaNode *
parse_if (JinjaParser *parser)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_IF, NULL);
  JinjaNode **link = &node->a;
  gboolean is_else = FALSE;

  parser->n_open_conditions++;
  do
    {
      JinjaNode *branch = jinja_parser_new_node (parser, JINJA_NODE_BRANCH, NULL);

      branch->a = is_else ? NULL : jinja_parse_expression (parser);
      branch->b = parse_block (parser, parser->in_loop);
      *link = branch;
      link = &branch->next;
    }
  while (!is_else && (jinja_parser_accept (parser, "elif") ||
                      (is_else = jinja_parser_accept (parser, "else"))));
  parser->n_open_conditions--;
  jinja_parser_expect (parser, "endif");
  return node;
}

static JinjaNode *
parse_for (JinjaParser *parser)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_FOR, NULL);
  JinjaNode *iterable;

  node->a = jinja_parse_tuple (parser, parse_target);
  jinja_parser_expect (parser, "in");
  node->b = iterable = jinja_parse_tuple (parser, jinja_parse_unconditional);
  if (jinja_parser_accept (parser, "if"))
    iterable->next = jinja_parse_expression (parser);
  if (jinja_parser_at (parser, "recursive"))
    jinja_fail (parser->run, GGO_ERROR_UNSUPPORTED, _ ("'recursive' loops are not supported"));
  node->c = parse_block (parser, TRUE);
  if (jinja_parser_accept (parser, "else"))
    node->d = parse_block (parser, parser->in_loop);
  jinja_parser_expect (parser, "endfor");
  return node;
}

/* The output of a block, passed through the filters that its tag names. */
static JinjaNode *
parse_capture (JinjaParser *parser, gboolean at_filter, const char *end)
{
  JinjaNode *capture = jinja_parser_new_node (parser, JINJA_NODE_CAPTURE, NULL);
  JinjaNode *node = at_filter ? jinja_parse_filter (parser, capture) : capture;

  while (jinja_parser_accept (parser, "|"))
    node = jinja_parse_filter (parser, node);
  capture->a = parse_block (parser, FALSE);
  jinja_parser_expect (parser, end);
  return node;
}

static JinjaNode *
parse_set (JinjaParser *parser)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_SET, NULL);

  node->a = jinja_parse_tuple (parser, parse_target);
  if (jinja_parser_accept (parser, "="))
    node->b = jinja_parse_tuple (parser, jinja_parse_expression);
  else
    node->b = parse_capture (parser, FALSE, "endset");
  return node;
}

static JinjaNode *
parse_macro (JinjaParser *parser)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_MACRO, NULL);
  JinjaNode **link = &node->a;

  node->name = jinja_parser_expect_name (parser);
  jinja_parser_expect (parser, "(");
  while (!jinja_parser_at (parser, ")"))
    {
      JinjaNode *parameter = parse_name (parser);

      if (jinja_parser_accept (parser, "="))
        parameter->a = jinja_parse_expression (parser);
      *link = parameter;
      link = &parameter->next;
      if (!jinja_parser_accept (parser, ","))
        break;
    }
  jinja_parser_expect (parser, ")");
  node->b = parse_block (parser, FALSE);
  jinja_parser_expect (parser, "endmacro");
  return node;
}

static JinjaNode *
parse_statement (JinjaParser *parser)
{
  JinjaText word = parser->token.spelling;

  if (jinja_parser_accept (parser, "if"))
    return parse_if (parser);
  if (jinja_parser_accept (parser, "for"))
    return parse_for (parser);
  if (jinja_parser_accept (parser, "set"))
    return parse_set (parser);
  if (jinja_parser_accept (parser, "macro"))
    return parse_macro (parser);
  if (jinja_parser_accept (parser, "filter"))
    return jinja_parser_new_node (parser, JINJA_NODE_PRINT,
                                  parse_capture (parser, TRUE, "endfilter"));
  /* It marks the assistant's words for training, and changes no output. */
  if (jinja_parser_accept (parser, "generation"))
    return jinja_parser_new_node (parser, JINJA_NODE_PRINT,
                                  parse_capture (parser, FALSE, "endgeneration"));

  if (parser->token.kind != JINJA_TOKEN_NAME)
    jinja_parser_refuse_token (parser, _ ("a statement"));
  else if (!jinja_parser_at (parser, "break") && !jinja_parser_at (parser, "continue"))
    jinja_fail (parser->run, GGO_ERROR_UNSUPPORTED, _ ("the statement '%.*s' is not supported"),
                JINJA_EXCERPT (word));
  else if (!parser->in_loop)
    jinja_fail (parser->run, GGO_ERROR_TEMPLATE, _ ("'%.*s' outside a loop"), JINJA_EXCERPT (word));
  jinja_parser_advance (parser);
  return jinja_parser_new_node (
      parser, jinja_text_is (word, "break") ? JINJA_NODE_BREAK : JINJA_NODE_CONTINUE, NULL);
}

static gboolean
at_end_of_block (const JinjaParser *parser)
{
  return jinja_parser_at (parser, "else") || jinja_parser_at (parser, "elif") ||
         (parser->token.kind == JINJA_TOKEN_NAME &&
          strncmp (parser->token.spelling.data, "end", 3) == 0);
}

static JinjaNode *
parse_body (JinjaParser *parser)
{
  JinjaNode *first = NULL, **link = &first;

  while (parser->token.kind != JINJA_TOKEN_END)
    {
      JinjaToken token = parser->token;
      JinjaNode *node;

      jinja_parser_advance (parser);
      if (token.kind == JINJA_TOKEN_TEXT)
        {
          if (token.spelling.length == 0)
            continue;
          node = jinja_parser_new_node (parser, JINJA_NODE_LITERAL, NULL);
          node->value = jinja_string (token.spelling);
          node = jinja_parser_new_node (parser, JINJA_NODE_PRINT, node);
        }
      else
        {
          if (token.kind == JINJA_TOKEN_OPEN_PRINT)
            node = jinja_parser_new_node (parser, JINJA_NODE_PRINT,
                                          jinja_parse_tuple (parser, jinja_parse_expression));
          else if (at_end_of_block (parser))
            break;
          else
            node = parse_statement (parser);
          close_tag (parser);
        }
      node->line = token.line;
      *link = node;
      link = &node->next;
    }
  return first;
}

const JinjaNode *
jinja_parse (JinjaRun *run, const char *source)
{
  JinjaParser parser = { .run = run };
  const JinjaNode *body;

  if (strlen (source) > JINJA_MAX_SOURCE)
    jinja_fail (run, GGO_ERROR_LIMIT, _ ("a source of more than %zu KiB"), JINJA_MAX_SOURCE >> 10);
  jinja_lexer_init (&parser.lexer, run, source);
  jinja_parser_advance (&parser);
  body = parse_body (&parser);
  if (parser.token.kind != JINJA_TOKEN_END)
    jinja_parser_refuse_token (&parser, _ ("a statement"));
  return run->error ? NULL : body;
}
