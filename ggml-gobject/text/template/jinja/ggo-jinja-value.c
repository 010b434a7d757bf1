#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

const char *
jinja_kind_name (JinjaValue value)
{
  static const char *const names[] = {
    [JINJA_ABSENT] = N_ ("no argument"),
    [JINJA_UNDEFINED] = N_ ("an undefined value"),
    [JINJA_NONE] = "none",
    [JINJA_BOOLEAN] = N_ ("a boolean"),
    [JINJA_INTEGER] = N_ ("an integer"),
    [JINJA_FLOAT] = N_ ("a float"),
    [JINJA_STRING] = N_ ("a string"),
    [JINJA_LIST] = N_ ("a list"),
    [JINJA_TUPLE] = N_ ("a tuple"),
    [JINJA_GENERATOR] = N_ ("a generator"),
    [JINJA_DICT] = N_ ("a dict"),
    [JINJA_NAMESPACE] = N_ ("a namespace"),
    [JINJA_LOOP] = N_ ("a loop"),
    [JINJA_BUILTIN] = N_ ("a function"),
    [JINJA_MACRO] = N_ ("a macro"),
  };

  return _ (names[value.kind]);
}

JinjaValue
jinja_refuse (JinjaRun *run, JinjaValue value, const char *expected)
{
  if (value.kind == JINJA_UNDEFINED && value.text.length > 0)
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("'%.*s' is undefined"), JINJA_EXCERPT (value.text));
  else
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("expected %s, got %s"), expected,
                jinja_kind_name (value));
  return jinja_nothing ();
}

JinjaText
jinja_expect_text (JinjaRun *run, JinjaValue value)
{
  return value.kind == JINJA_STRING ? value.text : jinja_refuse (run, value, _ ("a string")).text;
}

gint64
jinja_expect_integer (JinjaRun *run, JinjaValue value, gint64 if_not_given)
{
  if (jinja_is_integer (value))
    return value.integer;
  if (jinja_is_given (value))
    jinja_refuse (run, value, _ ("an integer"));
  return if_not_given;
}

gboolean
jinja_is_true (JinjaValue value)
{
  if (jinja_is_number (value))
    return jinja_to_double (value) != 0;
  if (value.kind == JINJA_STRING)
    return value.text.length > 0;
  if (value.kind == JINJA_LIST || value.kind == JINJA_TUPLE || value.kind == JINJA_DICT)
    return value.list.length > 0;
  return jinja_is_given (value) && value.kind != JINJA_UNDEFINED;
}

static int
compare_text (JinjaRun *run, JinjaText a, JinjaText b)
{
  gsize common = MIN (a.length, b.length);
  int order =
      jinja_spend (run, common / JINJA_BYTES_PER_STEP) ? memcmp (a.data, b.data, common) : 0;

  return order ? order : (a.length > b.length) - (a.length < b.length);
}

static gsize
count_equal_items (JinjaRun *run, JinjaList a, JinjaList b)
{
  gsize count = 0;

  while (count < MIN (a.length, b.length) && jinja_equal (run, a.items[count], b.items[count]))
    count++;
  return count;
}

static gboolean
includes_dict (JinjaRun *run, JinjaList dict, JinjaList part)
{
  for (gsize i = 0; i < part.length; i += 2)
    {
      const JinjaValue *found = jinja_dict_find (run, dict, part.items[i]);

      if (!found || !jinja_equal (run, *found, part.items[i + 1]))
        return FALSE;
    }
  return TRUE;
}

gboolean
jinja_equal (JinjaRun *run, JinjaValue a, JinjaValue b)
{
  gboolean equal;

  if (!jinja_enter (run))
    return FALSE;

  if (jinja_is_integer (a) && jinja_is_integer (b))
    equal = a.integer == b.integer;
  else if (jinja_is_number (a) && jinja_is_number (b))
    equal = jinja_to_double (a) == jinja_to_double (b);
  else if (a.kind != b.kind)
    equal = FALSE;
  else if (a.kind == JINJA_STRING)
    equal = a.text.length == b.text.length && compare_text (run, a.text, b.text) == 0;
  else if (jinja_is_list (a))
    equal =
        a.list.length == b.list.length && count_equal_items (run, a.list, b.list) == a.list.length;
  else if (a.kind == JINJA_DICT)
    equal = a.list.length == b.list.length && includes_dict (run, a.list, b.list);
  else if (a.kind == JINJA_NAMESPACE)
    equal = a.members == b.members;
  else
    equal = a.kind == JINJA_NONE || a.kind == JINJA_UNDEFINED;

  jinja_leave (run);
  return equal;
}

gboolean
jinja_less (JinjaRun *run, JinjaValue a, JinjaValue b)
{
  gboolean less = FALSE;

  if (!jinja_enter (run))
    return FALSE;

  if (jinja_is_integer (a) && jinja_is_integer (b))
    less = a.integer < b.integer;
  else if (jinja_is_number (a) && jinja_is_number (b))
    less = jinja_to_double (a) < jinja_to_double (b);
  else if (a.kind == JINJA_STRING && b.kind == JINJA_STRING)
    less = compare_text (run, a.text, b.text) < 0;
  else if (jinja_is_list (a) && a.kind == b.kind)
    {
      gsize i = count_equal_items (run, a.list, b.list);

      less = i < b.list.length &&
             (i == a.list.length || jinja_less (run, a.list.items[i], b.list.items[i]));
    }
  else
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("cannot order %s and %s"), jinja_kind_name (a),
                jinja_kind_name (b));

  jinja_leave (run);
  return less;
}

void
jinja_list_append (JinjaRun *run, JinjaList *list, JinjaValue item)
{
  JinjaRoom *room = list->room;

  if (list->length >= JINJA_MAX_ITEMS)
    jinja_fail (run, GGO_ERROR_LIMIT, _ ("a list of more than %zu items"), JINJA_MAX_ITEMS);
  if (!jinja_spend (run, 1))
    return;

  if (!room || room->tip != (char *) (list->items + list->length) || room->tip == room->end)
    {
      gsize used = list->length * sizeof item;
      gsize capacity = MAX (2 * used, 2 * sizeof item);

      room = jinja_alloc (run, sizeof *room + capacity);
      if (!room)
        return;
      if (used > 0)
        memcpy (room + 1, list->items, used);
      room->tip = (char *) (room + 1) + used;
      room->end = (char *) (room + 1) + capacity;
      list->items = (JinjaValue *) (room + 1);
      list->room = room;
      jinja_spend (run, list->length);
    }
  list->items[list->length++] = item;
  room->tip += sizeof item;
}

JinjaValue
jinja_pair (JinjaRun *run, JinjaValue first, JinjaValue second)
{
  JinjaValue pair = JINJA_VALUE (TUPLE, .list = { 0 });

  jinja_list_append (run, &pair.list, first);
  jinja_list_append (run, &pair.list, second);
  return pair;
}

JinjaList
jinja_iterate (JinjaRun *run, JinjaValue value)
{
  JinjaList list = { 0 };

  if (jinja_is_list (value))
    return value.list;

  if (value.kind == JINJA_DICT)
    for (gsize i = 0; i < value.list.length && !run->error; i += 2)
      jinja_list_append (run, &list, value.list.items[i]);
  else if (value.kind == JINJA_STRING)
    for (gsize i = 0; i < value.text.length && !run->error;)
      {
        JinjaText character = jinja_text_char (value.text, i);

        jinja_list_append (run, &list, jinja_string (character));
        i += character.length;
      }
  else if (value.kind != JINJA_UNDEFINED)
    jinja_refuse (run, value, _ ("something to loop over"));
  return list;
}

typedef struct
{
  JinjaRun *run;
  const JinjaValue *keys;
  gboolean reverse;
} Sorting;

static int
compare_keys (gconstpointer first, gconstpointer second, gpointer data)
{
  const Sorting *sorting = data;
  JinjaValue a = sorting->keys[*(const gsize *) first];
  JinjaValue b = sorting->keys[*(const gsize *) second];

  /* GLib's sort is stable, and asks only whether the two must change places. */
  return sorting->reverse ? jinja_less (sorting->run, a, b) : jinja_less (sorting->run, b, a);
}

JinjaList
jinja_sort (JinjaRun *run, JinjaList items, JinjaList keys, gboolean reverse)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (gsize));
  Sorting sorting = { run, keys.items, reverse };
  JinjaList sorted = { 0 };

  for (gsize i = 0; i < MIN (items.length, keys.length); i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_keys, &sorting);
  for (guint i = 0; i < order->len; i++)
    jinja_list_append (run, &sorted, items.items[g_array_index (order, gsize, i)]);
  return sorted;
}

JinjaValue *
jinja_dict_find (JinjaRun *run, JinjaList dict, JinjaValue key)
{
  for (gsize i = 0; i + 1 < dict.length && !run->error; i += 2)
    if (jinja_equal (run, dict.items[i], key))
      return &dict.items[i + 1];
  return NULL;
}

void
jinja_dict_set (JinjaRun *run, JinjaList *dict, JinjaValue key, JinjaValue value)
{
  JinjaValue *found = jinja_dict_find (run, *dict, key);
  JinjaList grown = *dict;

  if (found)
    {
      *found = value;
      return;
    }
  jinja_list_append (run, &grown, key);
  jinja_list_append (run, &grown, value);
  if (!run->error)
    *dict = grown;
}

JinjaList
jinja_dict_items (JinjaRun *run, JinjaValue dict)
{
  JinjaList pairs = { 0 };

  if (dict.kind != JINJA_DICT)
    jinja_refuse (run, dict, _ ("a dict"));
  for (gsize i = 0; !run->error && i < dict.list.length; i += 2)
    jinja_list_append (run, &pairs, jinja_pair (run, dict.list.items[i], dict.list.items[i + 1]));
  return pairs;
}
