#include "ggml-gobject/text/template/jinja/ggo-jinja-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

typedef struct _Variable Variable;
typedef struct _Scope Scope;

struct _Variable
{
  Variable *next;
  JinjaText name;
  JinjaValue value;
};

/* The template has a scope, as has each turn of a loop, macro call and captured block. */
struct _Scope
{
  Scope *parent;   /* where names are looked up next */
  Scope *previous; /* what was current before */
  gsize serial;
  Variable *variables;
};

typedef struct
{
  JinjaRun *run;
  JinjaList globals;
  Scope *scope;
  gsize n_scopes;
  Variable *unused;
  JinjaText output;
} Evaluator;

typedef enum
{
  FLOW_NEXT,
  FLOW_BREAK,
  FLOW_CONTINUE,
} Flow;

static JinjaValue evaluate (Evaluator *self, const JinjaNode *node);
static Flow execute (Evaluator *self, const JinjaNode *statements);

static void
push_scope (Evaluator *self, Scope *scope, Scope *parent)
{
  *scope = (Scope){ .parent = parent, .previous = self->scope, .serial = self->n_scopes++ };
  self->scope = scope;
}

static void
pop_scope (Evaluator *self)
{
  for (Variable *variable = self->scope->variables, *next; variable; variable = next)
    {
      next = variable->next;
      variable->next = self->unused;
      self->unused = variable;
    }
  self->scope = self->scope->previous;
}

static Variable *
find_variable (Evaluator *self, const Scope *scope, JinjaText name)
{
  Variable *variable = scope->variables;
  gsize n_passed = 0;

  for (; variable; variable = variable->next, n_passed++)
    if (variable->name.length == name.length &&
        memcmp (variable->name.data, name.data, name.length) == 0)
      break;
  jinja_spend (self->run, (n_passed + 3) / 4);
  return variable;
}

static void
define (Evaluator *self, JinjaText name, JinjaValue value)
{
  Variable *variable = find_variable (self, self->scope, name);

  if (variable)
    {
      variable->value = value;
      return;
    }

  variable = self->unused;
  if (variable)
    self->unused = variable->next;
  else if (!(variable = jinja_alloc (self->run, sizeof *variable)))
    return;
  *variable = (Variable){ self->scope->variables, name, value };
  self->scope->variables = variable;
}

static JinjaValue
look_up (Evaluator *self, JinjaText name)
{
  const JinjaValue *global;
  const JinjaBuiltin *function;

  for (const Scope *scope = self->scope; scope; scope = scope->parent)
    {
      const Variable *variable = find_variable (self, scope, name);

      if (variable)
        return variable->value;
    }
  if ((global = jinja_dict_find (self->run, self->globals, jinja_string (name))))
    return *global;
  if ((function = jinja_find_function (name)))
    return JINJA_VALUE (BUILTIN, .builtin = function);
  return jinja_undefined (name);
}

static void
assign (Evaluator *self, const JinjaNode *target, JinjaValue value)
{
  if (target->kind == JINJA_NODE_NAME)
    define (self, target->name, value);
  else if (target->kind == JINJA_NODE_ATTRIBUTE)
    {
      JinjaValue object = evaluate (self, target->a);

      if (object.kind == JINJA_NAMESPACE)
        jinja_dict_set (self->run, object.members, jinja_string (target->name), value);
      else
        jinja_refuse (self->run, object, _ ("a namespace"));
    }
  else
    {
      JinjaList list = jinja_iterate (self->run, value);
      const JinjaNode *part = target->a;
      gsize i = 0;

      for (; part && i < list.length; part = part->next)
        assign (self, part, list.items[i++]);
      if (part || i < list.length)
        jinja_fail (self->run, GGO_ERROR_TEMPLATE, _ ("cannot unpack %zu values here"),
                    list.length);
    }
}

static JinjaValue
capture (Evaluator *self, const JinjaNode *statements)
{
  JinjaText outer = self->output, inner;
  Scope scope;

  self->output = JINJA_EMPTY_TEXT;
  push_scope (self, &scope, self->scope);
  execute (self, statements);
  pop_scope (self);
  inner = self->output;
  self->output = outer;
  return jinja_string (inner);
}

static JinjaValue
call_macro (Evaluator *self, JinjaValue macro, JinjaArguments arguments)
{
  Scope scope, *enclosing = self->scope;
  gsize position = 0, n_used = 0;
  JinjaValue result;

  while (enclosing && enclosing->serial != macro.scope)
    enclosing = enclosing->previous;
  if (!enclosing)
    {
      jinja_fail (self->run, GGO_ERROR_UNSUPPORTED,
                  _ ("calling the macro '%s' outside the block that defines it is not supported"),
                  macro.macro->name.data);
      return jinja_nothing ();
    }

  push_scope (self, &scope, enclosing);
  for (const JinjaNode *parameter = macro.macro->a; parameter && !self->run->error;
       parameter = parameter->next, position++)
    {
      gsize i = 0;

      while (i < arguments.count &&
             !(arguments.names[i] ? jinja_text_is (parameter->name, arguments.names[i])
                                  : i == position))
        i++;
      n_used += i < arguments.count;
      if (i < arguments.count)
        define (self, parameter->name, arguments.values[i]);
      else
        define (self, parameter->name,
                parameter->a ? evaluate (self, parameter->a) : jinja_undefined (parameter->name));
    }
  if (n_used < arguments.count)
    jinja_fail (self->run, GGO_ERROR_TEMPLATE, _ ("the macro '%s' does not take these arguments"),
                macro.macro->name.data);
  result = capture (self, macro.macro->b);
  pop_scope (self);
  return result;
}

/* Not inlined, so that only calls pay for the arguments' place on the stack. */
G_GNUC_NO_INLINE static JinjaValue
evaluate_call (Evaluator *self, const JinjaNode *node)
{
  JinjaRun *run = self->run;
  JinjaValue values[JINJA_MAX_ARGUMENTS];
  const char *names[JINJA_MAX_ARGUMENTS];
  JinjaArguments arguments = { values, names, 0 };
  JinjaValue subject = evaluate (self, node->a);

  for (const JinjaNode *argument = node->b; argument; argument = argument->next)
    {
      names[arguments.count] = argument->keyword;
      values[arguments.count++] = evaluate (self, argument);
    }

  if (node->kind == JINJA_NODE_FILTER)
    return jinja_call (run, jinja_require_filter (run, node->name), subject, arguments);
  if (node->kind == JINJA_NODE_TEST)
    return jinja_call (run, jinja_require_test (run, node->name), subject, arguments);
  if (subject.kind == JINJA_MACRO)
    return call_macro (self, subject, arguments);
  if (subject.kind == JINJA_BUILTIN)
    return jinja_call (run, subject.builtin, subject.receiver ? *subject.receiver : jinja_none (),
                       arguments);
  if (subject.kind == JINJA_UNDEFINED && node->a->kind == JINJA_NODE_ATTRIBUTE)
    jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("the method '%s' is not supported on this value"),
                node->a->name.data);
  return jinja_refuse (run, subject, _ ("something to call"));
}

static JinjaValue
evaluate_binary (Evaluator *self, const JinjaNode *node)
{
  JinjaValue left = evaluate (self, node->a);

  for (const JinjaNode *term = node->b; term && !self->run->error; term = term->next)
    if (term->operation == JINJA_AND || term->operation == JINJA_OR)
      {
        if (jinja_is_true (left) == (term->operation == JINJA_OR))
          break;
        left = evaluate (self, term->a);
      }
    else
      {
        JinjaValue right = evaluate (self, term->a);

        left = jinja_operate (self->run, term->operation, left, right);
        /* `a < b < c` is `a < b and b < c`. */
        if (term->operation >= JINJA_EQUAL && term->next)
          {
            if (!jinja_is_true (left))
              break;
            left = right;
          }
      }
  return left;
}

static JinjaValue
evaluate_collection (Evaluator *self, const JinjaNode *node, JinjaKind kind)
{
  JinjaValue result = { .kind = kind, .list = { 0 } };

  for (const JinjaNode *item = node->a; item; item = item->next)
    {
      JinjaValue value = evaluate (self, item);

      if (kind == JINJA_DICT)
        {
          item = item->next;
          jinja_dict_set (self->run, &result.list, value, evaluate (self, item));
        }
      else
        jinja_list_append (self->run, &result.list, value);
    }
  return result;
}

static JinjaValue
evaluate_subscript (Evaluator *self, const JinjaNode *node)
{
  const JinjaNode *parts[] = { node->b, node->c, node->d };
  JinjaValue object = evaluate (self, node->a);
  JinjaValue bounds[G_N_ELEMENTS (parts)];

  if (node->kind == JINJA_NODE_ITEM)
    return jinja_get_item (self->run, object, evaluate (self, node->b));
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    bounds[i] = parts[i] ? evaluate (self, parts[i]) : jinja_none ();
  return jinja_slice (self->run, object, bounds);
}

static JinjaValue
evaluate_node (Evaluator *self, const JinjaNode *node)
{
  switch (node->kind)
    {
    case JINJA_NODE_LITERAL:
      return node->value;
    case JINJA_NODE_NAME:
      return look_up (self, node->name);
    case JINJA_NODE_LIST:
      return evaluate_collection (self, node, JINJA_LIST);
    case JINJA_NODE_TUPLE:
      return evaluate_collection (self, node, JINJA_TUPLE);
    case JINJA_NODE_DICT:
      return evaluate_collection (self, node, JINJA_DICT);
    case JINJA_NODE_ATTRIBUTE:
      return jinja_get_attribute (self->run, evaluate (self, node->a), node->name);
    case JINJA_NODE_ITEM:
    case JINJA_NODE_SLICE:
      return evaluate_subscript (self, node);
    case JINJA_NODE_CALL:
    case JINJA_NODE_FILTER:
    case JINJA_NODE_TEST:
      return evaluate_call (self, node);
    case JINJA_NODE_NOT:
      return jinja_boolean (!jinja_is_true (evaluate (self, node->a)));
    case JINJA_NODE_NEGATE:
      return jinja_negate (self->run, evaluate (self, node->a));
    case JINJA_NODE_BINARY:
      return evaluate_binary (self, node);
    case JINJA_NODE_CONDITIONAL:
      node = jinja_is_true (evaluate (self, node->a)) ? node->b : node->c;
      return node ? evaluate (self, node) : jinja_nothing ();
    case JINJA_NODE_CAPTURE:
      return capture (self, node->a);
    default:
      g_assert_not_reached ();
    }
}

static JinjaValue
evaluate (Evaluator *self, const JinjaNode *node)
{
  guint outer_line = self->run->line;
  JinjaValue result;

  if (!jinja_enter (self->run))
    return jinja_nothing ();
  self->run->line = node->line;
  result = evaluate_node (self, node);
  self->run->line = outer_line;
  jinja_leave (self->run);
  return result;
}

static JinjaList
collect_loop_items (Evaluator *self, const JinjaNode *node)
{
  JinjaList all = jinja_iterate (self->run, evaluate (self, node->b));
  const JinjaNode *condition = node->b->next;
  JinjaList kept = { 0 };
  Scope scope;

  if (!condition)
    return all;

  push_scope (self, &scope, self->scope);
  for (gsize i = 0; i < all.length && !self->run->error; i++)
    {
      assign (self, node->a, all.items[i]);
      if (jinja_is_true (evaluate (self, condition)))
        jinja_list_append (self->run, &kept, all.items[i]);
    }
  pop_scope (self);
  return kept;
}

static Flow
execute_for (Evaluator *self, const JinjaNode *node)
{
  JinjaList list = collect_loop_items (self, node);
  Flow flow = FLOW_NEXT;
  Scope scope;

  if (list.length == 0)
    {
      push_scope (self, &scope, self->scope);
      flow = execute (self, node->d);
      pop_scope (self);
      return flow;
    }

  for (guint32 i = 0; i < list.length && flow != FLOW_BREAK && jinja_spend (self->run, 1); i++)
    {
      push_scope (self, &scope, self->scope);
      define (self, jinja_text ("loop"), JINJA_VALUE (LOOP, .index = i, .list = list));
      assign (self, node->a, list.items[i]);
      flow = execute (self, node->c);
      pop_scope (self);
    }
  return FLOW_NEXT;
}

static Flow
execute_statement (Evaluator *self, const JinjaNode *node)
{
  JinjaText text;

  switch (node->kind)
    {
    case JINJA_NODE_PRINT:
      text = jinja_to_text (self->run, evaluate (self, node->a));
      jinja_text_append (self->run, &self->output, text);
      return FLOW_NEXT;
    case JINJA_NODE_IF:
      for (const JinjaNode *branch = node->a; branch; branch = branch->next)
        if (!branch->a || jinja_is_true (evaluate (self, branch->a)))
          return execute (self, branch->b);
      return FLOW_NEXT;
    case JINJA_NODE_FOR:
      return execute_for (self, node);
    case JINJA_NODE_SET:
      assign (self, node->a, evaluate (self, node->b));
      return FLOW_NEXT;
    case JINJA_NODE_MACRO:
      define (self, node->name, JINJA_VALUE (MACRO, .macro = node, .scope = self->scope->serial));
      return FLOW_NEXT;
    case JINJA_NODE_BREAK:
      return FLOW_BREAK;
    case JINJA_NODE_CONTINUE:
      return FLOW_CONTINUE;
    default:
      g_assert_not_reached ();
    }
}

static Flow
execute (Evaluator *self, const JinjaNode *statements)
{
  Flow flow = FLOW_NEXT;

  for (const JinjaNode *node = statements; node && flow == FLOW_NEXT && jinja_enter (self->run);
       node = node->next)
    {
      self->run->line = node->line;
      flow = execute_statement (self, node);
      jinja_leave (self->run);
    }
  return flow;
}

JinjaText
jinja_render (JinjaRun *run, const JinjaNode *statements, JinjaList variables)
{
  Evaluator self = { .run = run, .globals = variables };
  JinjaText output = capture (&self, statements).text;

  run->line = 0;
  return output;
}
