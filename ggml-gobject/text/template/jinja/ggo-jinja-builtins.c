/* Calling a builtin, and the tests and global functions. */
#include "ggml-gobject/text/template/jinja/ggo-jinja-builtins-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define KIND(name) (1 << JINJA_##name)
#define SEQUENCES (KIND (STRING) | KIND (LIST) | KIND (TUPLE) | KIND (DICT) | KIND (UNDEFINED))

const JinjaBuiltin *
jinja_find_builtin (const JinjaBuiltin *table, JinjaText name)
{
  for (; table->name && name.length > 0; table++)
    if (table->name[0] == name.data[0] && jinja_text_is (name, table->name))
      return table;
  return NULL;
}

static const JinjaBuiltin *
require (JinjaRun *run, const JinjaBuiltin *found, const char *what, JinjaText name)
{
  if (!found)
    jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("the %s '%.*s' is not supported"), what,
                JINJA_EXCERPT (name));
  return found;
}

const JinjaBuiltin *
jinja_require_filter (JinjaRun *run, JinjaText name)
{
  return require (run, jinja_find_filter (name), "filter", name);
}

const JinjaBuiltin *
jinja_require_test (JinjaRun *run, JinjaText name)
{
  return require (run, jinja_find_test (name), "test", name);
}

JinjaValue
jinja_call (JinjaRun *run, const JinjaBuiltin *builtin, JinjaValue self, JinjaArguments arguments)
{
  JinjaCall call = { .self = self, .all = arguments };
  JinjaValue result;

  if (!builtin)
    return jinja_nothing ();

  call.variant = builtin->variant;
  for (gsize i = 0; i < arguments.count && g_strcmp0 (builtin->parameters[0], "*") != 0; i++)
    {
      const char *name = arguments.names[i];
      gsize slot = name ? 0 : i;

      while (name && slot < JINJA_MAX_PARAMETERS &&
             g_strcmp0 (builtin->parameters[slot], name) != 0)
        slot++;
      if (slot < JINJA_MAX_PARAMETERS && builtin->parameters[slot])
        call.args[slot] = arguments.values[i];
      else if (name)
        jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("the argument '%s' of '%s' is not supported"),
                    name, builtin->name);
      else
        jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("argument %zu of '%s' is not supported"), i + 1,
                    builtin->name);
    }

  if (!jinja_spend (run, 2) || !jinja_enter (run))
    return jinja_nothing ();
  result = builtin->func (run, &call);
  jinja_leave (run);
  return result.kind == JINJA_ABSENT ? jinja_nothing () : result;
}

static JinjaValue
test_kind (JinjaRun *run, const JinjaCall *call)
{
  return jinja_boolean (call->variant & (1 << call->self.kind));
}

static JinjaValue
test_escaped (JinjaRun *run, const JinjaCall *call)
{
  return jinja_boolean (jinja_is_markup (call->self));
}

static JinjaValue
test_boolean (JinjaRun *run, const JinjaCall *call)
{
  return jinja_boolean (call->self.kind == JINJA_BOOLEAN && call->self.integer == call->variant);
}

static JinjaValue
test_operator (JinjaRun *run, const JinjaCall *call)
{
  return jinja_operate (run, call->variant, call->self, call->args[0]);
}

static JinjaValue
test_same (JinjaRun *run, const JinjaCall *call)
{
  return jinja_boolean (call->self.kind == call->args[0].kind &&
                        jinja_equal (run, call->self, call->args[0]));
}

static JinjaValue
test_remainder (JinjaRun *run, const JinjaCall *call)
{
  JinjaValue divisor = jinja_is_given (call->args[0]) ? call->args[0] : jinja_integer (2);
  JinjaValue remainder = jinja_operate (run, JINJA_REMAINDER, call->self, divisor);

  return jinja_boolean (jinja_equal (run, remainder, jinja_integer (call->variant)));
}

const JinjaBuiltin *
jinja_find_test (JinjaText name)
{
  static const JinjaBuiltin tests[] = {
    { "defined", test_kind, ~KIND (UNDEFINED), { NULL } },
    { "undefined", test_kind, KIND (UNDEFINED), { NULL } },
    { "none", test_kind, KIND (NONE), { NULL } },
    { "boolean", test_kind, KIND (BOOLEAN), { NULL } },
    { "integer", test_kind, KIND (INTEGER), { NULL } },
    { "float", test_kind, KIND (FLOAT), { NULL } },
    { "number", test_kind, KIND (BOOLEAN) | KIND (INTEGER) | KIND (FLOAT), { NULL } },
    { "string", test_kind, KIND (STRING), { NULL } },
    { "mapping", test_kind, KIND (DICT), { NULL } },
    { "sequence", test_kind, SEQUENCES, { NULL } },
    { "iterable", test_kind, SEQUENCES | KIND (GENERATOR), { NULL } },
    { "callable", test_kind, KIND (BUILTIN) | KIND (MACRO) | KIND (UNDEFINED), { NULL } },
    { "true", test_boolean, TRUE, { NULL } },
    { "false", test_boolean, FALSE, { NULL } },
    { "escaped", test_escaped, 0, { NULL } },
    { "even", test_remainder, 0, { NULL } },
    { "odd", test_remainder, 1, { NULL } },
    { "divisibleby", test_remainder, 0, { "num" } },
    { "sameas", test_same, 0, { "other" } },
    { "in", test_operator, JINJA_IN, { "seq" } },
    { "==", test_operator, JINJA_EQUAL, { "other" } },
    { "eq", test_operator, JINJA_EQUAL, { "other" } },
    { "equalto", test_operator, JINJA_EQUAL, { "other" } },
    { "!=", test_operator, JINJA_NOT_EQUAL, { "other" } },
    { "ne", test_operator, JINJA_NOT_EQUAL, { "other" } },
    { "<", test_operator, JINJA_LESS, { "other" } },
    { "lt", test_operator, JINJA_LESS, { "other" } },
    { "lessthan", test_operator, JINJA_LESS, { "other" } },
    { "<=", test_operator, JINJA_LESS_EQUAL, { "other" } },
    { "le", test_operator, JINJA_LESS_EQUAL, { "other" } },
    { ">", test_operator, JINJA_GREATER, { "other" } },
    { "gt", test_operator, JINJA_GREATER, { "other" } },
    { "greaterthan", test_operator, JINJA_GREATER, { "other" } },
    { ">=", test_operator, JINJA_GREATER_EQUAL, { "other" } },
    { "ge", test_operator, JINJA_GREATER_EQUAL, { "other" } },
    { 0 },
  };

  return jinja_find_builtin (tests, name);
}

static JinjaValue
function_raise (JinjaRun *run, const JinjaCall *call)
{
  JinjaText message = jinja_to_text (run, call->args[0]);

  jinja_fail (run, GGO_ERROR_TEMPLATE, "%.*s", JINJA_EXCERPT (message));
  return jinja_nothing ();
}

/* Names are in English whatever the app's locale is: that is what the model was trained on. */
static void
append_time_field (GString *out, GDateTime *now, const char *field)
{
  static const char *const months[] = { "January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December" };
  static const char *const days[] = { "Monday", "Tuesday",  "Wednesday", "Thursday",
                                      "Friday", "Saturday", "Sunday" };
  char letter = field[strlen (field) - 1];
  gssize length = g_ascii_islower (letter) ? 3 : -1;
  g_autofree char *formatted = NULL;

  if (letter == 'b' || letter == 'B')
    g_string_append_len (out, months[g_date_time_get_month (now) - 1], length);
  else if (letter == 'a' || letter == 'A')
    g_string_append_len (out, days[g_date_time_get_day_of_week (now) - 1], length);
  else if (letter == 'p')
    g_string_append (out, g_date_time_get_hour (now) < 12 ? "AM" : "PM");
  else
    {
      formatted = g_date_time_format (now, field);
      g_string_append (out, formatted ? formatted : field);
    }
}

static JinjaValue
function_strftime_now (JinjaRun *run, const JinjaCall *call)
{
  JinjaText format = jinja_expect_text (run, call->args[0]);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autoptr (GString) text = g_string_new (NULL);
  JinjaText result = JINJA_EMPTY_TEXT;

  jinja_spend (run, 100);
  for (gsize i = 0, end; i < format.length && jinja_spend (run, 16); i = end)
    {
      char field[4] = "";

      end = i + 1 + (i + 1 < format.length && format.data[i + 1] == '-');
      if (format.data[i] == '%' && end < format.length && g_ascii_isgraph (format.data[end]))
        append_time_field (text, now, memcpy (field, format.data + i, ++end - i));
      else
        g_string_append_len (text, format.data + i, (gssize) (end - i));
    }
  jinja_text_write (run, &result, text->str, text->len,
                    format.marks && memchr (format.marks, 1, format.length));
  return jinja_string (result);
}

static JinjaValue
function_range (JinjaRun *run, const JinjaCall *call)
{
  gboolean has_start = jinja_is_given (call->args[1]);
  gint64 next = has_start ? jinja_expect_integer (run, call->args[0], 0) : 0;
  gint64 stop = jinja_expect_integer (run, call->args[has_start], 0);
  gint64 step = jinja_expect_integer (run, call->args[2], 1);
  JinjaValue range = JINJA_VALUE (LIST, .list = { 0 });

  if (step == 0)
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("a range with a step of 0"));
  while (!run->error && (step > 0 ? next < stop : next > stop))
    {
      jinja_list_append (run, &range.list, jinja_integer (next));
      if (__builtin_add_overflow (next, step, &next))
        break;
    }
  return range;
}

static JinjaValue
function_dict (JinjaRun *run, const JinjaCall *call)
{
  JinjaList dict = { 0 };
  JinjaList *members;

  for (gsize i = 0; i < call->all.count; i++)
    {
      JinjaValue value = call->all.values[i];

      if (call->all.names[i])
        jinja_dict_set (run, &dict, jinja_string (jinja_text (call->all.names[i])), value);
      else if (value.kind != JINJA_DICT)
        jinja_refuse (run, value, _ ("a dict"));
      else
        for (gsize j = 0; j < value.list.length; j += 2)
          jinja_dict_set (run, &dict, value.list.items[j], value.list.items[j + 1]);
    }
  if (call->variant == JINJA_DICT)
    return JINJA_VALUE (DICT, .list = dict);

  members = jinja_alloc (run, sizeof *members);
  if (!members)
    return jinja_nothing ();
  *members = dict;
  return JINJA_VALUE (NAMESPACE, .members = members);
}

const JinjaBuiltin *
jinja_find_function (JinjaText name)
{
  static const JinjaBuiltin functions[] = {
    { "raise_exception", function_raise, 0, { "message" } },
    { "strftime_now", function_strftime_now, 0, { "format" } },
    { "range", function_range, 0, { "start", "stop", "step" } },
    { "dict", function_dict, JINJA_DICT, { "*" } },
    { "namespace", function_dict, JINJA_NAMESPACE, { "*" } },
    { 0 },
  };

  return jinja_find_builtin (functions, name);
}
