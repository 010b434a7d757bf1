/* The methods of strings, dicts and loops. */
#include "ggml-gobject/text/template/jinja/ggo-jinja-builtins-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

JinjaValue
jinja_builtin_strip (JinjaRun *run, const JinjaCall *call)
{
  gboolean has_chars = jinja_is_given (call->args[0]);
  JinjaText chars = has_chars ? jinja_expect_text (run, call->args[0]) : JINJA_EMPTY_TEXT;
  JinjaText text = jinja_to_text (run, call->self);

  return jinja_string_like (call->self,
                            jinja_text_strip (run, text, has_chars ? &chars : NULL, call->variant));
}

JinjaValue
jinja_builtin_recase (JinjaRun *run, const JinjaCall *call)
{
  JinjaText text = jinja_text_recase (run, jinja_to_text (run, call->self), call->variant);

  return call->variant == JINJA_TITLE_WORDS ? jinja_string (text)
                                            : jinja_string_like (call->self, text);
}

/* @value as a method of @receiver inserts it. */
static JinjaText
to_inserted_text (JinjaRun *run, JinjaValue receiver, JinjaValue value)
{
  return jinja_is_markup (receiver) ? jinja_to_markup (run, value) : jinja_to_text (run, value);
}

JinjaValue
jinja_builtin_replace (JinjaRun *run, const JinjaCall *call)
{
  JinjaText text = jinja_to_text (run, call->self);
  JinjaText old = jinja_to_text (run, call->args[0]);
  JinjaText new = to_inserted_text (run, call->self, call->args[1]);
  guint64 count = (guint64) jinja_expect_integer (run, call->args[2], -1);
  JinjaText result = JINJA_EMPTY_TEXT;
  gsize copied = 0, from = 0;

  for (gssize at; count > 0 && (at = jinja_text_find (run, text, from, old)) >= 0; count--)
    {
      jinja_text_append (run, &result, jinja_text_cut (text, copied, at));
      jinja_text_append (run, &result, new);
      copied = from = at + old.length;
      if (old.length == 0 && from == text.length)
        break;
      if (old.length == 0)
        from += jinja_text_char (text, from).length;
    }
  if (result.length == 0)
    return jinja_string_like (call->self, jinja_text_cut (text, copied, text.length));
  jinja_text_append (run, &result, jinja_text_cut (text, copied, text.length));
  return jinja_string_like (call->self, result);
}

static gboolean
has_affix (JinjaRun *run, JinjaText text, JinjaText affix, JinjaSides side)
{
  gsize start = side == JINJA_LEFT ? 0 : text.length - affix.length;

  return affix.length <= text.length &&
         jinja_spend (run, 1 + affix.length / JINJA_BYTES_PER_STEP) &&
         memcmp (text.data + start, affix.data, affix.length) == 0;
}

static JinjaValue
string_has_affix (JinjaRun *run, const JinjaCall *call)
{
  JinjaValue affix = call->args[0];
  JinjaList choices = affix.kind == JINJA_TUPLE ? affix.list : (JinjaList){ &affix, 1, NULL };

  for (gsize i = 0; i < choices.length && jinja_spend (run, 1); i++)
    if (has_affix (run, call->self.text, jinja_expect_text (run, choices.items[i]), call->variant))
      return jinja_boolean (TRUE);
  return jinja_boolean (FALSE);
}

static JinjaValue
string_remove_affix (JinjaRun *run, const JinjaCall *call)
{
  JinjaText text = call->self.text;
  JinjaText affix = jinja_expect_text (run, call->args[0]);
  gsize start = call->variant == JINJA_LEFT ? affix.length : 0;

  if (!has_affix (run, text, affix, call->variant))
    return call->self;
  return jinja_string_like (call->self,
                            jinja_text_cut (text, start, start + text.length - affix.length));
}

static gssize
find_space (JinjaRun *run, JinjaText text)
{
  for (gsize i = 0; i < text.length && jinja_spend (run, 1); i += jinja_text_char (text, i).length)
    if (jinja_is_space (text.data + i))
      return (gssize) i;
  return -1;
}

static JinjaValue
string_split (JinjaRun *run, const JinjaCall *call)
{
  gboolean on_space = !jinja_is_given (call->args[0]);
  JinjaText separator = on_space ? JINJA_EMPTY_TEXT : jinja_expect_text (run, call->args[0]);
  guint64 count = (guint64) jinja_expect_integer (run, call->args[1], -1);
  JinjaValue parts = JINJA_VALUE (LIST, .list = { 0 });
  JinjaText rest = call->self.text;

  if (!on_space && separator.length == 0)
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("cannot split on an empty separator"));
  for (;; count--)
    {
      gssize at;

      if (on_space)
        rest = jinja_text_strip (run, rest, NULL, JINJA_LEFT);
      at = on_space ? find_space (run, rest) : jinja_text_find (run, rest, 0, separator);
      if (count == 0 || at < 0)
        break;
      jinja_list_append (run, &parts.list,
                         jinja_string_like (call->self, jinja_text_cut (rest, 0, at)));
      rest = jinja_text_cut (rest, at + separator.length, rest.length);
    }
  if (!on_space || rest.length > 0)
    jinja_list_append (run, &parts.list, jinja_string_like (call->self, rest));
  return parts;
}

static JinjaValue
string_find (JinjaRun *run, const JinjaCall *call)
{
  JinjaText text = call->self.text;
  gssize at = jinja_text_find (run, text, 0, jinja_expect_text (run, call->args[0]));

  if (at < 0)
    return jinja_integer (-1);
  return jinja_integer (jinja_text_count_chars (run, jinja_text_cut (text, 0, at)));
}

static JinjaValue
string_join (JinjaRun *run, const JinjaCall *call)
{
  JinjaList parts = jinja_iterate (run, call->args[0]);
  JinjaText result = JINJA_EMPTY_TEXT;

  for (gsize i = 0; i < parts.length && !run->error; i++)
    {
      if (i > 0)
        jinja_text_append (run, &result, call->self.text);
      jinja_text_append (run, &result,
                         jinja_is_markup (call->self) ? jinja_to_markup (run, parts.items[i])
                                                      : jinja_expect_text (run, parts.items[i]));
    }
  return jinja_string_like (call->self, result);
}

/* @field is what stands between the braces: nothing, a position or a name. */
static JinjaValue
find_format_argument (JinjaRun *run, JinjaArguments arguments, JinjaText field, gsize *n_automatic)
{
  gsize position = G_MAXSIZE;

  if (field.length == 0)
    position = (*n_automatic)++;
  else if (field.length == 1 && g_ascii_isdigit (*field.data))
    position = *field.data - '0';

  for (gsize i = 0; i < arguments.count; i++)
    if (arguments.names[i] ? jinja_text_is (field, arguments.names[i]) : i == position)
      return arguments.values[i];
  jinja_fail (run, GGO_ERROR_UNSUPPORTED,
              _ ("the format field '{%.*s}' is not supported, or has no argument"),
              JINJA_EXCERPT (field));
  return jinja_nothing ();
}

static JinjaValue
string_format (JinjaRun *run, const JinjaCall *call)
{
  JinjaText format = call->self.text, result = JINJA_EMPTY_TEXT;
  gsize n_automatic = 0;

  for (gsize i = 0; i < format.length && !run->error;)
    {
      JinjaText piece = jinja_text_char (format, i);
      gboolean is_brace = *piece.data == '{' || *piece.data == '}';

      i += piece.length;
      if (is_brace && i < format.length && format.data[i] == *piece.data)
        i++;
      else if (is_brace)
        {
          gssize end = jinja_text_find (run, format, i, jinja_text ("}"));

          if (*piece.data == '}' || end < 0)
            return jinja_refuse (run, call->self, _ ("a format with matching braces"));
          piece = jinja_text_cut (format, i, end);
          piece = to_inserted_text (run, call->self,
                                    find_format_argument (run, call->all, piece, &n_automatic));
          i = end + 1;
        }
      jinja_text_append (run, &result, piece);
    }
  return jinja_string_like (call->self, result);
}

static JinjaValue
dict_get (JinjaRun *run, const JinjaCall *call)
{
  const JinjaValue *found = jinja_dict_find (run, call->self.list, call->args[0]);

  return found ? *found : call->args[1].kind == JINJA_ABSENT ? jinja_none () : call->args[1];
}

static JinjaValue
dict_items (JinjaRun *run, const JinjaCall *call)
{
  return JINJA_VALUE (LIST, .list = jinja_dict_items (run, call->self));
}

static JinjaValue
dict_column (JinjaRun *run, const JinjaCall *call)
{
  JinjaValue column = JINJA_VALUE (LIST, .list = { 0 });

  for (gsize i = call->variant; i < call->self.list.length; i += 2)
    jinja_list_append (run, &column.list, call->self.list.items[i]);
  return column;
}

static JinjaValue
loop_cycle (JinjaRun *run, const JinjaCall *call)
{
  if (call->all.count == 0)
    return jinja_refuse (run, call->args[0], _ ("items to cycle through"));
  return call->all.values[call->self.index % call->all.count];
}

const JinjaBuiltin *
jinja_find_method (JinjaKind kind, JinjaText name)
{
  static const JinjaBuiltin string_methods[] = {
    { "strip", jinja_builtin_strip, JINJA_BOTH, { "chars" } },
    { "lstrip", jinja_builtin_strip, JINJA_LEFT, { "chars" } },
    { "rstrip", jinja_builtin_strip, JINJA_RIGHT, { "chars" } },
    { "lower", jinja_builtin_recase, JINJA_LOWER, { NULL } },
    { "upper", jinja_builtin_recase, JINJA_UPPER, { NULL } },
    { "capitalize", jinja_builtin_recase, JINJA_CAPITALIZED, { NULL } },
    { "title", jinja_builtin_recase, JINJA_TITLE, { NULL } },
    { "replace", jinja_builtin_replace, 0, { "old", "new", "count" } },
    { "startswith", string_has_affix, JINJA_LEFT, { "prefix" } },
    { "endswith", string_has_affix, JINJA_RIGHT, { "suffix" } },
    { "removeprefix", string_remove_affix, JINJA_LEFT, { "prefix" } },
    { "removesuffix", string_remove_affix, JINJA_RIGHT, { "suffix" } },
    { "split", string_split, 0, { "sep", "maxsplit" } },
    { "find", string_find, 0, { "sub" } },
    { "join", string_join, 0, { "iterable" } },
    { "format", string_format, 0, { "*" } },
    { 0 },
  };
  static const JinjaBuiltin dict_methods[] = {
    { "get", dict_get, 0, { "key", "default" } },
    { "items", dict_items, 0, { NULL } },
    { "keys", dict_column, 0, { NULL } },
    { "values", dict_column, 1, { NULL } },
    { 0 },
  };
  static const JinjaBuiltin loop_methods[] = {
    { "cycle", loop_cycle, 0, { "*" } },
    { 0 },
  };

  switch (kind)
    {
    case JINJA_STRING:
      return jinja_find_builtin (string_methods, name);
    case JINJA_DICT:
      return jinja_find_builtin (dict_methods, name);
    case JINJA_LOOP:
      return jinja_find_builtin (loop_methods, name);
    default:
      return NULL;
    }
}
