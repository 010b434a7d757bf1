#include "ggml-gobject/text/template/jinja/ggo-jinja-operators-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-builtins-private.h"

#include <math.h>

static JinjaValue
operate_on_floats (JinjaOperator operation, double a, double b)
{
  double remainder;

  switch (operation)
    {
    case JINJA_ADD:
      return jinja_float (a + b);
    case JINJA_SUBTRACT:
      return jinja_float (a - b);
    case JINJA_MULTIPLY:
      return jinja_float (a * b);
    case JINJA_DIVIDE:
      return jinja_float (a / b);
    case JINJA_POWER:
      return jinja_float (pow (a, b));
    default:
      remainder = fmod (a, b);
      if (remainder != 0 && (remainder < 0) != (b < 0))
        remainder += b;
      return jinja_float (operation == JINJA_REMAINDER ? remainder : round ((a - remainder) / b));
    }
}

static JinjaValue
operate_on_integers (JinjaRun *run, JinjaOperator operation, gint64 a, gint64 b)
{
  gboolean overflow = FALSE;
  gint64 result = 1;

  if (operation == JINJA_ADD)
    overflow = __builtin_add_overflow (a, b, &result);
  else if (operation == JINJA_SUBTRACT)
    overflow = __builtin_sub_overflow (a, b, &result);
  else if (operation == JINJA_MULTIPLY)
    overflow = __builtin_mul_overflow (a, b, &result);
  else if (operation == JINJA_POWER)
    for (; b > 0 && !overflow && jinja_spend (run, 1); b--)
      overflow = __builtin_mul_overflow (result, a, &result);
  else if (a == G_MININT64 && b == -1)
    overflow = TRUE;
  else
    {
      /* C rounds towards zero, Python downwards. */
      gboolean adjust = a % b != 0 && (a < 0) != (b < 0);

      result = operation == JINJA_REMAINDER ? a % b + (adjust ? b : 0) : a / b - adjust;
    }

  if (overflow)
    jinja_fail (run, GGO_ERROR_LIMIT, _ ("an integer of more than 64 bits"));
  return jinja_integer (result);
}

static JinjaValue
join (JinjaRun *run, JinjaValue a, JinjaValue b)
{
  if (jinja_is_markup (a) || jinja_is_markup (b))
    {
      a = jinja_markup (jinja_to_markup (run, a));
      jinja_text_append (run, &a.text, jinja_to_markup (run, b));
    }
  else if (a.kind == JINJA_STRING)
    jinja_text_append (run, &a.text, b.text);
  else
    for (gsize i = 0; i < b.list.length && !run->error; i++)
      jinja_list_append (run, &a.list, b.list.items[i]);
  return a;
}

static JinjaValue
repeat (JinjaRun *run, JinjaValue value, gint64 count)
{
  JinjaValue result = { .kind = value.kind, .list = { 0 } };

  if (value.kind == JINJA_STRING)
    result = jinja_string_like (value, JINJA_EMPTY_TEXT);
  for (; count > 0 && jinja_spend (run, 1); count--)
    result = join (run, result, value);
  return result;
}

static gboolean
is_sequence (JinjaValue value)
{
  return value.kind == JINJA_STRING || jinja_is_list (value);
}

static JinjaValue
calculate (JinjaRun *run, JinjaOperator operation, JinjaValue a, JinjaValue b)
{
  if (jinja_is_number (a) && jinja_is_number (b))
    {
      if (!jinja_is_true (b) && (operation == JINJA_DIVIDE || operation == JINJA_FLOOR_DIVIDE ||
                                 operation == JINJA_REMAINDER))
        {
          jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("division by zero"));
          return jinja_nothing ();
        }
      if (a.kind == JINJA_FLOAT || b.kind == JINJA_FLOAT || operation == JINJA_DIVIDE ||
          (operation == JINJA_POWER && b.integer < 0))
        return operate_on_floats (operation, jinja_to_double (a), jinja_to_double (b));
      return operate_on_integers (run, operation, a.integer, b.integer);
    }

  if (operation == JINJA_ADD && is_sequence (a))
    return a.kind == b.kind ? join (run, a, b) : jinja_refuse (run, b, jinja_kind_name (a));
  if (operation == JINJA_MULTIPLY && is_sequence (a) && jinja_is_integer (b))
    return repeat (run, a, b.integer);
  if (operation == JINJA_MULTIPLY && is_sequence (b) && jinja_is_integer (a))
    return repeat (run, b, a.integer);
  if (operation == JINJA_REMAINDER && a.kind == JINJA_STRING)
    jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("formatting with '%%' is not supported"));
  return jinja_refuse (run, jinja_is_number (a) ? b : a, _ ("a number"));
}

static gboolean
contains (JinjaRun *run, JinjaValue container, JinjaValue item)
{
  JinjaList list;

  if (container.kind == JINJA_STRING)
    return jinja_text_find (run, container.text, 0, jinja_expect_text (run, item)) >= 0;
  if (container.kind == JINJA_DICT)
    return jinja_dict_find (run, container.list, item) != NULL;

  list = jinja_iterate (run, container);
  for (gsize i = 0; i < list.length && !run->error; i++)
    if (jinja_equal (run, list.items[i], item))
      return TRUE;
  return FALSE;
}

JinjaValue
jinja_operate (JinjaRun *run, JinjaOperator operation, JinjaValue a, JinjaValue b)
{
  switch (operation)
    {
    case JINJA_CONCATENATE:
      return join (run, jinja_string (jinja_to_text (run, a)),
                   jinja_string (jinja_to_text (run, b)));
    case JINJA_EQUAL:
      return jinja_boolean (jinja_equal (run, a, b));
    case JINJA_NOT_EQUAL:
      return jinja_boolean (!jinja_equal (run, a, b));
    case JINJA_LESS:
      return jinja_boolean (jinja_less (run, a, b));
    case JINJA_LESS_EQUAL:
      return jinja_boolean (jinja_less (run, a, b) || jinja_equal (run, a, b));
    case JINJA_GREATER:
      return jinja_boolean (jinja_less (run, b, a));
    case JINJA_GREATER_EQUAL:
      return jinja_boolean (jinja_less (run, b, a) || jinja_equal (run, a, b));
    case JINJA_IN:
      return jinja_boolean (contains (run, b, a));
    case JINJA_NOT_IN:
      return jinja_boolean (!contains (run, b, a));
    default:
      return calculate (run, operation, a, b);
    }
}

JinjaValue
jinja_negate (JinjaRun *run, JinjaValue value)
{
  if (value.kind == JINJA_FLOAT)
    return jinja_float (-value.number);
  return calculate (run, JINJA_SUBTRACT, jinja_integer (0), value);
}

static gint64
get_length (JinjaRun *run, JinjaValue sequence)
{
  return (gint64) (sequence.kind == JINJA_STRING ? jinja_text_count_chars (run, sequence.text)
                                                 : sequence.list.length);
}

/* From @start, which is in range, take @count items or characters that lie @step apart. */
static JinjaValue
take (JinjaRun *run, JinjaValue sequence, gint64 start, gint64 count, gint64 step)
{
  JinjaValue result = repeat (run, sequence, 0);

  if (count > 0 && sequence.kind == JINJA_STRING)
    {
      JinjaText text = sequence.text;
      const char *p = g_utf8_offset_to_pointer (text.data, start);

      jinja_spend (run, text.length / JINJA_BYTES_PER_STEP);
      if (step == 1)
        return jinja_string_like (
            sequence,
            jinja_text_cut (text, p - text.data, g_utf8_offset_to_pointer (p, count) - text.data));
      for (gint64 i = 0; i < count && !run->error; i++)
        {
          p = g_utf8_offset_to_pointer (p, i > 0 ? step : 0);
          jinja_text_append (run, &result.text, jinja_text_char (text, p - text.data));
        }
    }
  else if (count > 0 && step == 1)
    result.list = (JinjaList){ sequence.list.items + start, count, sequence.list.room };
  else
    for (gint64 i = 0; i < count; i++)
      jinja_list_append (run, &result.list, sequence.list.items[start + i * step]);
  return result;
}

static gint64
resolve_bound (JinjaRun *run, JinjaValue bound, gint64 open_end, gint64 length, gboolean backwards)
{
  gint64 index = jinja_expect_integer (run, bound, open_end);

  if (index < 0)
    index += length;
  return CLAMP (index, -backwards, length - backwards);
}

JinjaValue
jinja_slice (JinjaRun *run, JinjaValue value, const JinjaValue bounds[3])
{
  gint64 step = jinja_expect_integer (run, bounds[2], 1);
  gboolean backwards = step < 0;
  gint64 length, start, stop;

  if (!is_sequence (value))
    return jinja_refuse (run, value, _ ("a list or a string"));
  if (step == 0)
    {
      jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("a slice with a step of 0"));
      return jinja_nothing ();
    }

  length = get_length (run, value);
  start = resolve_bound (run, bounds[0], backwards ? G_MAXINT64 : G_MININT64, length, backwards);
  stop = resolve_bound (run, bounds[1], backwards ? G_MININT64 : G_MAXINT64, length, backwards);
  if (backwards ? start <= stop : start >= stop)
    return take (run, value, 0, 0, 1);
  return take (run, value, start, (stop - start + (backwards ? 1 : -1)) / step + 1, step);
}

static JinjaValue
get_loop_attribute (JinjaValue loop, JinjaText name)
{
  gsize index = loop.index, length = loop.list.length;
  const struct
  {
    const char *name;
    JinjaKind kind;
    gsize value;
  } numbers[] = {
    { "index0", JINJA_INTEGER, index },
    { "index", JINJA_INTEGER, index + 1 },
    { "first", JINJA_BOOLEAN, index == 0 },
    { "last", JINJA_BOOLEAN, index + 1 == length },
    { "length", JINJA_INTEGER, length },
    { "revindex", JINJA_INTEGER, length - index },
    { "revindex0", JINJA_INTEGER, length - index - 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (jinja_text_is (name, numbers[i].name))
      return (JinjaValue){ .kind = numbers[i].kind, .integer = (gint64) numbers[i].value };
  if (jinja_text_is (name, "previtem") && index > 0)
    return loop.list.items[index - 1];
  if (jinja_text_is (name, "nextitem") && index + 1 < length)
    return loop.list.items[index + 1];
  return jinja_undefined (name);
}

static JinjaValue
find_item (JinjaRun *run, JinjaValue value, JinjaValue key)
{
  const JinjaValue *found = NULL;

  if (value.kind == JINJA_UNDEFINED)
    return jinja_refuse (run, value, _ ("a value with items"));
  if (value.kind == JINJA_LOOP && key.kind == JINJA_STRING)
    return get_loop_attribute (value, key.text);

  if (value.kind == JINJA_DICT)
    found = jinja_dict_find (run, value.list, key);
  else if (value.kind == JINJA_NAMESPACE)
    found = jinja_dict_find (run, *value.members, key);
  else if (is_sequence (value) && jinja_is_integer (key))
    {
      gint64 length = get_length (run, value);
      gint64 index = key.integer < 0 ? key.integer + length : key.integer;

      if (index >= 0 && index < length)
        return value.kind == JINJA_STRING ? take (run, value, index, 1, 1)
                                          : value.list.items[index];
    }

  if (found)
    return *found;
  return key.kind == JINJA_STRING ? jinja_undefined (key.text) : jinja_nothing ();
}

static gboolean
bind_method (JinjaRun *run, JinjaValue value, JinjaText name, JinjaValue *bound)
{
  const JinjaBuiltin *method = jinja_find_method (value.kind, name);
  JinjaValue *receiver = method ? jinja_alloc (run, sizeof value) : NULL;

  if (!receiver)
    return FALSE;
  *receiver = value;
  *bound = JINJA_VALUE (BUILTIN, .builtin = method, .receiver = receiver);
  return TRUE;
}

JinjaValue
jinja_get_item (JinjaRun *run, JinjaValue value, JinjaValue key)
{
  JinjaValue result = find_item (run, value, key);

  if (result.kind == JINJA_UNDEFINED && key.kind == JINJA_STRING)
    bind_method (run, value, key.text, &result);
  return result;
}

JinjaValue
jinja_get_attribute (JinjaRun *run, JinjaValue value, JinjaText name)
{
  JinjaValue method;

  return bind_method (run, value, name, &method) ? method
                                                 : find_item (run, value, jinja_string (name));
}
