/* Parses expressions, with Jinja's precedence. */
#include "ggml-gobject/text/template/jinja/ggo-jinja-parser-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

typedef enum
{
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_COMPARISON,
  LEVEL_SUM,
  LEVEL_CONCATENATION,
  LEVEL_PRODUCT,
  LEVEL_POWER,
  LEVEL_UNARY,
} Level;

static const struct
{
  const char *spelling;
  Level level;
  JinjaOperator operation;
} operators[] = {
  { "or", LEVEL_OR, JINJA_OR },
  { "and", LEVEL_AND, JINJA_AND },
  { "==", LEVEL_COMPARISON, JINJA_EQUAL },
  { "!=", LEVEL_COMPARISON, JINJA_NOT_EQUAL },
  { "<", LEVEL_COMPARISON, JINJA_LESS },
  { "<=", LEVEL_COMPARISON, JINJA_LESS_EQUAL },
  { ">", LEVEL_COMPARISON, JINJA_GREATER },
  { ">=", LEVEL_COMPARISON, JINJA_GREATER_EQUAL },
  { "in", LEVEL_COMPARISON, JINJA_IN },
  { "not", LEVEL_COMPARISON, JINJA_NOT_IN },
  { "+", LEVEL_SUM, JINJA_ADD },
  { "-", LEVEL_SUM, JINJA_SUBTRACT },
  { "~", LEVEL_CONCATENATION, JINJA_CONCATENATE },
  { "*", LEVEL_PRODUCT, JINJA_MULTIPLY },
  { "/", LEVEL_PRODUCT, JINJA_DIVIDE },
  { "//", LEVEL_PRODUCT, JINJA_FLOOR_DIVIDE },
  { "%", LEVEL_PRODUCT, JINJA_REMAINDER },
  { "**", LEVEL_POWER, JINJA_POWER },
};

static JinjaNode *
parse_literal (JinjaParser *parser, JinjaValue value)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_LITERAL, NULL);

  jinja_parser_advance (parser);
  while (value.kind == JINJA_STRING && parser->token.value.kind == JINJA_STRING)
    {
      jinja_text_append (parser->run, &value.text, parser->token.value.text);
      jinja_parser_advance (parser);
    }
  /* Renderings share the node, so none may append to it in place. */
  if (value.kind == JINJA_STRING)
    value.text = (JinjaText){ .data = value.text.data, .length = value.text.length };
  node->value = value;
  return node;
}

static JinjaNode *
parse_collection (JinjaParser *parser, JinjaNodeKind kind, const char *closer)
{
  JinjaNode *node = jinja_parser_new_node (parser, kind, NULL);
  JinjaNode **link = &node->a;

  while (!jinja_parser_at (parser, closer))
    {
      JinjaNode *item = *link = jinja_parse_expression (parser);

      if (kind == JINJA_NODE_DICT)
        {
          jinja_parser_expect (parser, ":");
          item = item->next = jinja_parse_expression (parser);
        }
      link = &item->next;
      if (!jinja_parser_accept (parser, ","))
        break;
    }
  jinja_parser_expect (parser, closer);
  return node;
}

static JinjaNode *
parse_primary (JinjaParser *parser)
{
  JinjaNode *node;

  if (parser->token.kind == JINJA_TOKEN_LITERAL)
    return parse_literal (parser, parser->token.value);
  if (jinja_parser_at (parser, "true") || jinja_parser_at (parser, "True"))
    return parse_literal (parser, jinja_boolean (TRUE));
  if (jinja_parser_at (parser, "false") || jinja_parser_at (parser, "False"))
    return parse_literal (parser, jinja_boolean (FALSE));
  if (jinja_parser_at (parser, "none") || jinja_parser_at (parser, "None"))
    return parse_literal (parser, jinja_none ());
  if (jinja_parser_accept (parser, "["))
    return parse_collection (parser, JINJA_NODE_LIST, "]");
  if (jinja_parser_accept (parser, "{"))
    return parse_collection (parser, JINJA_NODE_DICT, "}");
  if (jinja_parser_accept (parser, "("))
    {
      node = jinja_parser_at (parser, ")") ? jinja_parser_new_node (parser, JINJA_NODE_TUPLE, NULL)
                                           : jinja_parse_tuple (parser, jinja_parse_expression);
      jinja_parser_expect (parser, ")");
      return node;
    }

  if (parser->token.kind != JINJA_TOKEN_NAME)
    jinja_parser_refuse_token (parser, _ ("an expression"));
  node = jinja_parser_new_node (parser, JINJA_NODE_NAME, NULL);
  node->name = jinja_parser_expect_name (parser);
  return node;
}

static gboolean
at_keyword_argument (const JinjaParser *parser)
{
  JinjaLexer ahead = parser->lexer;

  return parser->token.kind == JINJA_TOKEN_NAME &&
         jinja_text_is (jinja_lexer_next (&ahead).spelling, "=");
}

/* What follows the opening parenthesis. Returns NULL if there are none. */
static JinjaNode *
parse_arguments (JinjaParser *parser)
{
  JinjaNode *first = NULL, **link = &first;
  const char *keyword = NULL;

  for (int count = 0; !jinja_parser_at (parser, ")"); count++)
    {
      if (count == JINJA_MAX_ARGUMENTS)
        jinja_fail (parser->run, GGO_ERROR_LIMIT, _ ("more than %d arguments"),
                    JINJA_MAX_ARGUMENTS);
      if (jinja_parser_at (parser, "*") || jinja_parser_at (parser, "**"))
        jinja_fail (parser->run, GGO_ERROR_UNSUPPORTED, _ ("unpacking with '*' is not supported"));
      if (keyword || at_keyword_argument (parser))
        {
          keyword = jinja_parser_expect_name (parser).data;
          jinja_parser_expect (parser, "=");
        }
      *link = jinja_parse_expression (parser);
      (*link)->keyword = keyword;
      link = &(*link)->next;
      if (!jinja_parser_accept (parser, ","))
        break;
    }
  jinja_parser_expect (parser, ")");
  return first;
}

static JinjaNode *
parse_bound (JinjaParser *parser)
{
  if (jinja_parser_at (parser, ":") || jinja_parser_at (parser, "]"))
    return NULL;
  return jinja_parse_expression (parser);
}

static JinjaNode *
parse_subscript (JinjaParser *parser, JinjaNode *object)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_ITEM, object);

  if (!jinja_parser_at (parser, ":"))
    node->b = jinja_parse_expression (parser);
  if (jinja_parser_accept (parser, ":"))
    {
      node->kind = JINJA_NODE_SLICE;
      node->c = parse_bound (parser);
      if (jinja_parser_accept (parser, ":"))
        node->d = parse_bound (parser);
    }
  jinja_parser_expect (parser, "]");
  return node;
}

static JinjaNode *
parse_postfix (JinjaParser *parser)
{
  JinjaNode *node = parse_primary (parser);

  for (;;)
    if (jinja_parser_accept (parser, "["))
      node = parse_subscript (parser, node);
    else if (jinja_parser_accept (parser, "("))
      {
        node = jinja_parser_new_node (parser, JINJA_NODE_CALL, node);
        node->b = parse_arguments (parser);
      }
    else if (!jinja_parser_accept (parser, "."))
      return node;
    else if (parser->token.value.kind == JINJA_INTEGER)
      {
        node = jinja_parser_new_node (parser, JINJA_NODE_ITEM, node);
        node->b = parse_primary (parser);
      }
    else
      {
        node = jinja_parser_new_node (parser, JINJA_NODE_ATTRIBUTE, node);
        node->name = jinja_parser_expect_name (parser);
      }
}

/* As in Jinja, an unknown filter or test within an `if` is an error only once it is reached. */
JinjaNode *
jinja_parse_filter (JinjaParser *parser, JinjaNode *operand)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_FILTER, operand);

  node->name = jinja_parser_expect_name (parser);
  if (parser->n_open_conditions == 0)
    jinja_require_filter (parser->run, node->name);
  if (jinja_parser_accept (parser, "("))
    node->b = parse_arguments (parser);
  return node;
}

static gboolean
at_bare_argument (const JinjaParser *parser)
{
  if (parser->token.kind == JINJA_TOKEN_NAME)
    return !jinja_parser_at (parser, "else") && !jinja_parser_at (parser, "or") &&
           !jinja_parser_at (parser, "and");
  return parser->token.kind == JINJA_TOKEN_LITERAL || jinja_parser_at (parser, "[") ||
         jinja_parser_at (parser, "{");
}

static JinjaNode *
parse_test (JinjaParser *parser, JinjaNode *operand)
{
  JinjaNode *node = jinja_parser_new_node (parser, JINJA_NODE_TEST, operand);
  gboolean negated = jinja_parser_accept (parser, "not");

  node->name = jinja_parser_expect_name (parser);
  if (parser->n_open_conditions == 0)
    jinja_require_test (parser->run, node->name);
  if (jinja_parser_accept (parser, "("))
    node->b = parse_arguments (parser);
  else if (at_bare_argument (parser))
    node->b = parse_postfix (parser);
  return negated ? jinja_parser_new_node (parser, JINJA_NODE_NOT, node) : node;
}

static JinjaNode *
parse_unary (JinjaParser *parser)
{
  gboolean negated = FALSE;
  JinjaNode *node;

  for (; jinja_parser_at (parser, "-") || jinja_parser_at (parser, "+");
       jinja_parser_advance (parser))
    negated ^= jinja_parser_at (parser, "-");
  node = parse_postfix (parser);
  if (negated)
    node = jinja_parser_new_node (parser, JINJA_NODE_NEGATE, node);

  for (;;)
    if (jinja_parser_accept (parser, "|"))
      node = jinja_parse_filter (parser, node);
    else if (jinja_parser_accept (parser, "is"))
      node = parse_test (parser, node);
    else
      return node;
}

static gboolean
accept_operator (JinjaParser *parser, Level level, JinjaOperator *operation)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (operators[i].level == level && jinja_parser_accept (parser, operators[i].spelling))
      {
        *operation = operators[i].operation;
        if (*operation == JINJA_NOT_IN)
          jinja_parser_expect (parser, "in");
        return TRUE;
      }
  return FALSE;
}

/* Operands of one level make a list, so that a long sum is not a deep tree. */
static JinjaNode *
parse_level (JinjaParser *parser, Level level)
{
  JinjaNode *node, **link = NULL;
  JinjaOperator operation;
  guint n_negations = 0;

  if (level == LEVEL_UNARY)
    return parse_unary (parser);

  while (level == LEVEL_COMPARISON && jinja_parser_accept (parser, "not"))
    n_negations++;
  node = parse_level (parser, level + 1);
  while (accept_operator (parser, level, &operation))
    {
      JinjaNode *term = jinja_parser_new_node (parser, JINJA_NODE_TERM, NULL);

      if (!link)
        {
          node = jinja_parser_new_node (parser, JINJA_NODE_BINARY, node);
          link = &node->b;
        }
      term->operation = operation;
      term->a = parse_level (parser, level + 1);
      *link = term;
      link = &term->next;
    }
  for (; n_negations > 0; n_negations--)
    node = jinja_parser_new_node (parser, JINJA_NODE_NOT, node);
  return node;
}

JinjaNode *
jinja_parse_unconditional (JinjaParser *parser)
{
  return parse_level (parser, LEVEL_OR);
}

JinjaNode *
jinja_parse_expression (JinjaParser *parser)
{
  JinjaNode *node;

  if (!jinja_parser_enter (parser))
    return &parser->scrap;

  node = jinja_parse_unconditional (parser);
  while (jinja_parser_accept (parser, "if"))
    {
      JinjaNode *if_true = node;

      node = jinja_parser_new_node (parser, JINJA_NODE_CONDITIONAL,
                                    jinja_parse_unconditional (parser));
      node->b = if_true;
      if (jinja_parser_accept (parser, "else"))
        node->c = jinja_parse_expression (parser);
    }
  parser->nesting--;
  return node;
}

JinjaNode *
jinja_parse_tuple (JinjaParser *parser, JinjaNode *(*parse_item) (JinjaParser *parser))
{
  JinjaNode *last = parse_item (parser);
  JinjaNode *tuple;

  if (!jinja_parser_at (parser, ","))
    return last;

  tuple = jinja_parser_new_node (parser, JINJA_NODE_TUPLE, last);
  while (jinja_parser_accept (parser, ",") && !jinja_parser_at (parser, ")") &&
         parser->token.kind != JINJA_TOKEN_CLOSE)
    last = last->next = parse_item (parser);
  return tuple;
}
