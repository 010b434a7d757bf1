#include "ggml-gobject/text/template/jinja/ggo-jinja-builtins-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <string.h>

enum
{
  REJECT = 1,
  BY_ATTRIBUTE = 2,
};

static JinjaList
iterate_lazily (JinjaRun *run, JinjaValue value)
{
  /* Jinja's map and select take none for an empty list. */
  return jinja_is_true (value) ? jinja_iterate (run, value) : (JinjaList){ 0 };
}

static JinjaArguments
skip_arguments (JinjaArguments arguments, gsize count)
{
  return (JinjaArguments){ arguments.values + count, arguments.names + count,
                           arguments.count - count };
}

static JinjaValue
get_item_or (JinjaRun *run, JinjaValue value, JinjaValue key, JinjaValue fallback)
{
  JinjaValue item = jinja_get_item (run, value, key);

  return item.kind == JINJA_UNDEFINED && jinja_is_given (fallback) ? fallback : item;
}

/* @path is an index, or names and indices joined by dots. */
static JinjaValue
follow_path_or (JinjaRun *run, JinjaValue value, JinjaValue path, JinjaValue fallback)
{
  if (path.kind != JINJA_STRING)
    return jinja_is_given (path) ? get_item_or (run, value, path, fallback) : value;

  for (gsize start = 0; start <= path.text.length && !run->error;)
    {
      gssize dot = jinja_text_find (run, path.text, start, jinja_text ("."));
      JinjaText part = jinja_text_cut (path.text, start, dot < 0 ? path.text.length : (gsize) dot);
      gsize n_digits = 0;
      gint64 index = 0;

      while (n_digits < MIN (part.length, 9) && g_ascii_isdigit (part.data[n_digits]))
        index = 10 * index + part.data[n_digits++] - '0';
      start += part.length + 1;
      value = get_item_or (run, value,
                           n_digits > 0 && n_digits == part.length ? jinja_integer (index)
                                                                   : jinja_string (part),
                           fallback);
    }
  return value;
}

static JinjaValue
follow_path (JinjaRun *run, JinjaValue value, JinjaValue path)
{
  return follow_path_or (run, value, path, jinja_none ());
}

/* What sort, min and the like compare. */
static JinjaList
make_keys (JinjaRun *run, JinjaList items, JinjaValue case_sensitive, JinjaValue path)
{
  JinjaList keys = { 0 };

  for (gsize i = 0; i < items.length && !run->error; i++)
    {
      JinjaValue key = follow_path (run, items.items[i], path);

      if (key.kind == JINJA_STRING && !jinja_is_true (case_sensitive))
        key.text = jinja_text_recase (run, key.text, JINJA_LOWER);
      jinja_list_append (run, &keys, key);
    }
  return keys;
}

static JinjaValue
filter_string (JinjaRun *run, const JinjaCall *call)
{
  return jinja_string_like (call->self, jinja_to_text (run, call->self));
}

static JinjaValue
filter_safe (JinjaRun *run, const JinjaCall *call)
{
  return jinja_markup (jinja_to_text (run, call->self));
}

/* The variant says whether markup is escaped too. */
static JinjaValue
filter_escape (JinjaRun *run, const JinjaCall *call)
{
  return jinja_markup (jinja_to_markup (
      run, call->variant ? jinja_string (jinja_to_text (run, call->self)) : call->self));
}

/* Unlike the method, this forgets that its string was markup. */
static JinjaValue
filter_replace (JinjaRun *run, const JinjaCall *call)
{
  JinjaCall plain = *call;

  plain.self = jinja_string (jinja_to_text (run, call->self));
  return jinja_builtin_replace (run, &plain);
}

static JinjaValue
filter_list (JinjaRun *run, const JinjaCall *call)
{
  return JINJA_VALUE (LIST, .list = jinja_iterate (run, call->self));
}

static JinjaValue
filter_length (JinjaRun *run, const JinjaCall *call)
{
  if (call->self.kind == JINJA_STRING)
    return jinja_integer (jinja_text_count_chars (run, call->self.text));
  if (call->self.kind == JINJA_DICT)
    return jinja_integer (call->self.list.length / 2);
  return jinja_integer (jinja_iterate (run, call->self).length);
}

static JinjaValue
filter_default (JinjaRun *run, const JinjaCall *call)
{
  if (call->self.kind != JINJA_UNDEFINED &&
      (jinja_is_true (call->self) || !jinja_is_true (call->args[1])))
    return call->self;
  return call->args[0].kind == JINJA_ABSENT ? jinja_string (JINJA_EMPTY_TEXT) : call->args[0];
}

static JinjaValue
parse_number (JinjaRun *run, JinjaText text)
{
  JinjaText stripped = jinja_text_strip (run, text, NULL, JINJA_BOTH);
  char digits[128] = "", *end;
  gint64 integer;
  double number;

  if (stripped.length == 0 || stripped.length >= sizeof digits)
    return jinja_none ();
  memcpy (digits, stripped.data, stripped.length);
  if (g_ascii_string_to_signed (digits, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return jinja_integer (integer);
  number = g_ascii_strtod (digits, &end);
  jinja_spend (run, 16);
  return *end || strpbrk (digits, "xX") ? jinja_none () : jinja_float (number);
}

static JinjaValue
filter_number (JinjaRun *run, const JinjaCall *call)
{
  JinjaValue value = call->self;

  if (value.kind == JINJA_UNDEFINED)
    return jinja_refuse (run, value, _ ("a number"));
  if (value.kind == JINJA_STRING)
    value = parse_number (run, value.text);

  if (call->variant == JINJA_FLOAT && jinja_is_number (value))
    return jinja_float (jinja_to_double (value));
  if (jinja_is_integer (value))
    return jinja_integer (value.integer);
  if (value.kind == JINJA_FLOAT && fabs (value.number) < 0x1p63)
    return jinja_integer (value.number);
  if (call->args[0].kind != JINJA_ABSENT)
    return call->args[0];
  return call->variant == JINJA_FLOAT ? jinja_float (0) : jinja_integer (0);
}

static JinjaValue
filter_abs (JinjaRun *run, const JinjaCall *call)
{
  return jinja_less (run, call->self, jinja_integer (0)) ? jinja_negate (run, call->self)
                                                         : call->self;
}

/* A string, or a number of spaces. */
static JinjaText
get_indent (JinjaRun *run, JinjaValue width, gint64 if_not_given)
{
  if (width.kind != JINJA_STRING)
    width = jinja_operate (run, JINJA_MULTIPLY, jinja_string (jinja_text (" ")),
                           jinja_integer (jinja_expect_integer (run, width, if_not_given)));
  return width.text;
}

static JinjaValue
filter_indent (JinjaRun *run, const JinjaCall *call)
{
  JinjaText text = jinja_expect_text (run, call->self);
  JinjaText indent = get_indent (run, call->args[0], 4);
  JinjaText result = JINJA_EMPTY_TEXT;
  gssize newline;
  gsize start = 0;

  if (jinja_is_markup (call->args[0]) && !jinja_is_markup (call->self))
    jinja_fail (run, GGO_ERROR_UNSUPPORTED,
                _ ("indenting plain text with markup is not supported"));
  do
    {
      gboolean blank = start == text.length || text.data[start] == '\n';
      gsize end;

      newline = jinja_text_find (run, text, start, jinja_text ("\n"));
      end = newline < 0 ? text.length : (gsize) newline + 1;
      if (start == 0 ? jinja_is_true (call->args[1]) : !blank || jinja_is_true (call->args[2]))
        jinja_text_append (run, &result, indent);
      jinja_text_append (run, &result, jinja_text_cut (text, start, end));
      start = end;
    }
  while (newline >= 0);
  return jinja_string_like (call->self, result);
}

static JinjaValue
filter_tojson (JinjaRun *run, const JinjaCall *call)
{
  gboolean multiline = jinja_is_given (call->args[1]);
  JinjaValue separators = call->args[2];
  JinjaJsonStyle style = {
    .ensure_ascii = jinja_is_true (call->args[0]),
    .sort_keys = jinja_is_true (call->args[3]),
    .multiline = multiline,
    .indent = get_indent (run, call->args[1], 0),
    .item_separator = jinja_text (multiline ? "," : ", "),
    .key_separator = jinja_text (": "),
  };

  if (jinja_is_given (separators))
    {
      if (!jinja_is_list (separators) || separators.list.length != 2)
        return jinja_refuse (run, separators, _ ("two separators"));
      style.item_separator = jinja_expect_text (run, separators.list.items[0]);
      style.key_separator = jinja_expect_text (run, separators.list.items[1]);
    }
  return jinja_string (jinja_to_json (run, call->self, &style));
}

static JinjaValue
filter_join (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = jinja_iterate (run, call->self);
  JinjaText separator = jinja_to_text (run, call->args[0]);
  JinjaText result = JINJA_EMPTY_TEXT;

  for (gsize i = 0; i < items.length && !run->error; i++)
    {
      if (i > 0)
        jinja_text_append (run, &result, separator);
      jinja_text_append (run, &result,
                         jinja_to_text (run, follow_path (run, items.items[i], call->args[1])));
    }
  return jinja_string (result);
}

static JinjaValue
filter_end (JinjaRun *run, const JinjaCall *call)
{
  JinjaValue sequence = call->self.kind == JINJA_STRING ? call->self : filter_list (run, call);

  /* Jinja iterates for the first character, which gives plain text, and indexes for the last. */
  if (sequence.kind == JINJA_STRING && call->variant == 0)
    sequence.markup = FALSE;
  return jinja_get_item (run, sequence, jinja_integer (call->variant));
}

static JinjaValue
filter_reverse (JinjaRun *run, const JinjaCall *call)
{
  const JinjaValue bounds[] = { jinja_none (), jinja_none (), jinja_integer (-1) };

  if (call->self.kind == JINJA_STRING)
    return jinja_slice (run, call->self, bounds);
  return jinja_slice (run, JINJA_VALUE (GENERATOR, .list = jinja_iterate (run, call->self)),
                      bounds);
}

static JinjaValue
filter_items (JinjaRun *run, const JinjaCall *call)
{
  if (call->self.kind == JINJA_UNDEFINED)
    return JINJA_VALUE (GENERATOR, .list = { 0 });
  return JINJA_VALUE (GENERATOR, .list = jinja_dict_items (run, call->self));
}

static JinjaValue
filter_sort (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = jinja_iterate (run, call->self);
  JinjaList keys = make_keys (run, items, call->args[1], call->args[2]);

  return JINJA_VALUE (LIST, .list = jinja_sort (run, items, keys, jinja_is_true (call->args[0])));
}

static JinjaValue
filter_dictsort (JinjaRun *run, const JinjaCall *call)
{
  gboolean by_value = jinja_text_is (jinja_to_text (run, call->args[1]), "value");
  JinjaList pairs = jinja_dict_items (run, call->self);
  JinjaList keys = make_keys (run, pairs, call->args[0], jinja_integer (by_value));

  return JINJA_VALUE (LIST, .list = jinja_sort (run, pairs, keys, jinja_is_true (call->args[2])));
}

static JinjaValue
filter_extreme (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = jinja_iterate (run, call->self);
  JinjaList keys = make_keys (run, items, call->args[0], call->args[1]);
  gsize best = 0;

  for (gsize i = 1; i < keys.length; i++)
    if (jinja_is_true (jinja_operate (run, call->variant, keys.items[i], keys.items[best])))
      best = i;
  return items.length > 0 ? items.items[best] : jinja_nothing ();
}

static JinjaValue
filter_unique (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = jinja_iterate (run, call->self);
  JinjaList keys = make_keys (run, items, call->args[0], call->args[1]);
  JinjaValue result = JINJA_VALUE (GENERATOR, .list = { 0 });
  JinjaValue seen = JINJA_VALUE (LIST, .list = { 0 });

  for (gsize i = 0; i < keys.length; i++)
    if (jinja_is_true (jinja_operate (run, JINJA_NOT_IN, keys.items[i], seen)))
      {
        jinja_list_append (run, &seen.list, keys.items[i]);
        jinja_list_append (run, &result.list, items.items[i]);
      }
  return result;
}

static JinjaValue
filter_sum (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = jinja_iterate (run, call->self);
  JinjaValue sum = jinja_is_given (call->args[1]) ? call->args[1] : jinja_integer (0);

  for (gsize i = 0; i < items.length && jinja_spend (run, 1); i++)
    sum = jinja_operate (run, JINJA_ADD, sum, follow_path (run, items.items[i], call->args[0]));
  return sum;
}

static JinjaValue
filter_select (JinjaRun *run, const JinjaCall *call)
{
  JinjaList items = iterate_lazily (run, call->self);
  JinjaValue result = JINJA_VALUE (GENERATOR, .list = { 0 });
  JinjaArguments rest = call->all;
  JinjaValue path = jinja_none ();
  const JinjaBuiltin *test = NULL;

  if ((call->variant & BY_ATTRIBUTE) && rest.count > 0)
    {
      path = rest.values[0];
      rest = skip_arguments (rest, 1);
    }
  if (rest.count > 0 && items.length > 0)
    {
      test = jinja_require_test (run, jinja_expect_text (run, rest.values[0]));
      rest = skip_arguments (rest, 1);
    }

  for (gsize i = 0; i < items.length && jinja_spend (run, 1); i++)
    {
      JinjaValue value = follow_path (run, items.items[i], path);

      if (jinja_is_true (test ? jinja_call (run, test, value, rest) : value) !=
          (call->variant & REJECT))
        jinja_list_append (run, &result.list, items.items[i]);
    }
  return result;
}

static JinjaValue
map_attribute (JinjaRun *run, const JinjaCall *call)
{
  return follow_path_or (run, call->self, call->args[0], call->args[1]);
}

static JinjaValue
filter_map (JinjaRun *run, const JinjaCall *call)
{
  static const JinjaBuiltin by_attribute = { "map", map_attribute, 0, { "attribute", "default" } };
  JinjaList items = iterate_lazily (run, call->self);
  JinjaValue result = JINJA_VALUE (GENERATOR, .list = { 0 });
  const JinjaBuiltin *filter = &by_attribute;
  JinjaArguments rest = call->all;

  if (rest.count > 0 && !rest.names[0] && items.length > 0)
    {
      filter = jinja_require_filter (run, jinja_expect_text (run, rest.values[0]));
      rest = skip_arguments (rest, 1);
    }
  for (gsize i = 0; i < items.length && !run->error; i++)
    jinja_list_append (run, &result.list, jinja_call (run, filter, items.items[i], rest));
  return result;
}

const JinjaBuiltin *
jinja_find_filter (JinjaText name)
{
  static const JinjaBuiltin filters[] = {
    { "abs", filter_abs, 0, { NULL } },
    { "capitalize", jinja_builtin_recase, JINJA_CAPITALIZED, { NULL } },
    { "count", filter_length, 0, { NULL } },
    { "d", filter_default, 0, { "default_value", "boolean" } },
    { "default", filter_default, 0, { "default_value", "boolean" } },
    { "dictsort", filter_dictsort, 0, { "case_sensitive", "by", "reverse" } },
    { "e", filter_escape, FALSE, { NULL } },
    { "escape", filter_escape, FALSE, { NULL } },
    { "first", filter_end, 0, { NULL } },
    { "float", filter_number, JINJA_FLOAT, { "default" } },
    { "forceescape", filter_escape, TRUE, { NULL } },
    { "indent", filter_indent, 0, { "width", "first", "blank" } },
    { "int", filter_number, JINJA_INTEGER, { "default" } },
    { "items", filter_items, 0, { NULL } },
    { "join", filter_join, 0, { "d", "attribute" } },
    { "last", filter_end, -1, { NULL } },
    { "length", filter_length, 0, { NULL } },
    { "list", filter_list, 0, { NULL } },
    { "lower", jinja_builtin_recase, JINJA_LOWER, { NULL } },
    { "map", filter_map, 0, { "*" } },
    { "max", filter_extreme, JINJA_GREATER, { "case_sensitive", "attribute" } },
    { "min", filter_extreme, JINJA_LESS, { "case_sensitive", "attribute" } },
    { "reject", filter_select, REJECT, { "*" } },
    { "rejectattr", filter_select, REJECT | BY_ATTRIBUTE, { "*" } },
    { "replace", filter_replace, 0, { "old", "new", "count" } },
    { "reverse", filter_reverse, 0, { NULL } },
    { "safe", filter_safe, 0, { NULL } },
    { "select", filter_select, 0, { "*" } },
    { "selectattr", filter_select, BY_ATTRIBUTE, { "*" } },
    { "sort", filter_sort, 0, { "reverse", "case_sensitive", "attribute" } },
    { "string", filter_string, 0, { NULL } },
    { "sum", filter_sum, 0, { "attribute", "start" } },
    { "title", jinja_builtin_recase, JINJA_TITLE_WORDS, { NULL } },
    { "tojson", filter_tojson, 0, { "ensure_ascii", "indent", "separators", "sort_keys" } },
    { "trim", jinja_builtin_strip, JINJA_BOTH, { "chars" } },
    { "unique", filter_unique, 0, { "case_sensitive", "attribute" } },
    { "upper", jinja_builtin_recase, JINJA_UPPER, { NULL } },
    { 0 },
  };

  return jinja_find_builtin (filters, name);
}
