/* The subset of Jinja that chat templates use, set up as transformers sets it up. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-builtins-private.h"

/* Beside each kind stand its node's parts a, b, c and d. A plural is a list, linked by `next`. */
typedef enum
{
  JINJA_NODE_LITERAL,     /* value */
  JINJA_NODE_NAME,        /* name */
  JINJA_NODE_LIST,        /* items */
  JINJA_NODE_TUPLE,       /* items */
  JINJA_NODE_DICT,        /* keys and values by turns */
  JINJA_NODE_ATTRIBUTE,   /* object; name */
  JINJA_NODE_ITEM,        /* object, key */
  JINJA_NODE_SLICE,       /* object, start, stop, step */
  JINJA_NODE_CALL,        /* function, arguments */
  JINJA_NODE_FILTER,      /* operand, arguments; name */
  JINJA_NODE_TEST,        /* operand, arguments; name */
  JINJA_NODE_NOT,         /* operand */
  JINJA_NODE_NEGATE,      /* operand */
  JINJA_NODE_BINARY,      /* first operand, further operands, each a TERM */
  JINJA_NODE_TERM,        /* operand; operation */
  JINJA_NODE_CONDITIONAL, /* condition, if true, if false */
  JINJA_NODE_CAPTURE,     /* statements, whose output is the value */

  JINJA_NODE_PRINT,  /* expression */
  JINJA_NODE_IF,     /* branches */
  JINJA_NODE_BRANCH, /* condition unless it is `else`, statements */
  JINJA_NODE_FOR,   /* target, iterable with its condition as `next`, statements, else statements */
  JINJA_NODE_SET,   /* target, expression */
  JINJA_NODE_MACRO, /* parameters, each a NAME with its default as a; statements; name */
  JINJA_NODE_BREAK,
  JINJA_NODE_CONTINUE,
} JinjaNodeKind;

struct _JinjaNode
{
  JinjaNodeKind kind;
  guint line;
  JinjaNode *a, *b, *c, *d, *next;
  const char *keyword; /* if the node is an argument with a name */
  union
  {
    JinjaValue value;
    JinjaText name; /* terminated */
    JinjaOperator operation;
  };
};

/* Returns the statements, which live in @run's memory. Renderings only read them, so that any
 * number can share them. @source is valid UTF-8. */
const JinjaNode *jinja_parse (JinjaRun *run, const char *source);

/* @variables is a dict. */
JinjaText jinja_render (JinjaRun *run, const JinjaNode *statements, JinjaList variables);
