/* Python's values, as far as templates can tell. They are passed by value and live in the run's
 * memory. All but namespaces are immutable, as in Jinja's immutable sandbox. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-text-private.h"

typedef enum
{
  JINJA_ABSENT, /* an argument that was left out; templates never see it */
  JINJA_UNDEFINED,
  JINJA_NONE,
  JINJA_BOOLEAN,
  JINJA_INTEGER,
  JINJA_FLOAT,
  JINJA_STRING,
  JINJA_LIST,
  JINJA_TUPLE,
  JINJA_GENERATOR, /* what map and select return: a list that is true even when empty */
  JINJA_DICT,
  JINJA_NAMESPACE,
  JINJA_LOOP,
  JINJA_BUILTIN,
  JINJA_MACRO,
} JinjaKind;

typedef struct _JinjaValue JinjaValue;
typedef struct _JinjaBuiltin JinjaBuiltin;
typedef struct _JinjaNode JinjaNode;

/* In a dict or namespace, keys and values alternate. */
typedef struct
{
  JinjaValue *items;
  gsize length;
  JinjaRoom *room;
} JinjaList;

struct _JinjaValue
{
  JinjaKind kind;
  union
  {
    guint32 index;   /* of a loop */
    gboolean markup; /* a string that `safe` made: what is added to it gets HTML escapes */
  };
  union
  {
    JinjaText text; /* of a string, or the name of what is undefined */
    gint64 integer; /* also of a boolean */
    double number;
    JinjaList list;
    JinjaList *members; /* of a namespace */
    struct
    {
      const JinjaBuiltin *builtin;
      const JinjaValue *receiver; /* of a method */
    };
    struct
    {
      const JinjaNode *macro;
      gsize scope; /* the serial number of the scope that defined it */
    };
  };
};

#define JINJA_VALUE(k, ...) ((JinjaValue){ .kind = JINJA_##k, __VA_ARGS__ })
#define jinja_undefined(name) JINJA_VALUE (UNDEFINED, .text = (name))
#define jinja_boolean(value) JINJA_VALUE (BOOLEAN, .integer = !!(value))
#define jinja_integer(value) JINJA_VALUE (INTEGER, .integer = (gint64) (value))
#define jinja_float(value) JINJA_VALUE (FLOAT, .number = (value))
#define jinja_string(value) JINJA_VALUE (STRING, .text = (value))
#define jinja_markup(value) JINJA_VALUE (STRING, .markup = TRUE, .text = (value))
#define jinja_none() JINJA_VALUE (NONE)
/* What a failed operation yields. */
#define jinja_nothing() jinja_undefined (JINJA_EMPTY_TEXT)

static inline gboolean
jinja_is_integer (JinjaValue value)
{
  return value.kind == JINJA_BOOLEAN || value.kind == JINJA_INTEGER;
}

static inline gboolean
jinja_is_number (JinjaValue value)
{
  return jinja_is_integer (value) || value.kind == JINJA_FLOAT;
}

static inline gboolean
jinja_is_list (JinjaValue value)
{
  return value.kind == JINJA_LIST || value.kind == JINJA_TUPLE || value.kind == JINJA_GENERATOR;
}

static inline gboolean
jinja_is_markup (JinjaValue value)
{
  return value.kind == JINJA_STRING && value.markup;
}

/* @text as a string that is markup if @source is. */
static inline JinjaValue
jinja_string_like (JinjaValue source, JinjaText text)
{
  return jinja_is_markup (source) ? jinja_markup (text) : jinja_string (text);
}

/* Whether an optional argument was passed, and is not none. */
static inline gboolean
jinja_is_given (JinjaValue value)
{
  return value.kind != JINJA_ABSENT && value.kind != JINJA_NONE;
}

static inline double
jinja_to_double (JinjaValue number)
{
  return number.kind == JINJA_FLOAT ? number.number : (double) number.integer;
}

const char *jinja_kind_name (JinjaValue value);
/* Fails the run because @value is not @expected, such as "a string". */
JinjaValue jinja_refuse (JinjaRun *run, JinjaValue value, const char *expected);
JinjaText jinja_expect_text (JinjaRun *run, JinjaValue value);
gint64 jinja_expect_integer (JinjaRun *run, JinjaValue value, gint64 if_not_given);

gboolean jinja_is_true (JinjaValue value);
gboolean jinja_equal (JinjaRun *run, JinjaValue a, JinjaValue b);
gboolean jinja_less (JinjaRun *run, JinjaValue a, JinjaValue b);

void jinja_list_append (JinjaRun *run, JinjaList *list, JinjaValue item);
JinjaValue jinja_pair (JinjaRun *run, JinjaValue first, JinjaValue second);
/* What a for loop would visit. */
JinjaList jinja_iterate (JinjaRun *run, JinjaValue value);
/* Returns @items in the order of @keys; equal ones keep their order. */
JinjaList jinja_sort (JinjaRun *run, JinjaList items, JinjaList keys, gboolean reverse);

JinjaValue *jinja_dict_find (JinjaRun *run, JinjaList dict, JinjaValue key);
/* Only for namespaces, and dicts that are being built. */
void jinja_dict_set (JinjaRun *run, JinjaList *dict, JinjaValue key, JinjaValue value);
/* Its (key, value) pairs. */
JinjaList jinja_dict_items (JinjaRun *run, JinjaValue dict);
