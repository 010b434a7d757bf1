/* Reading the values of a parsed document, and quoting strings for writers. */
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <string.h>

GgoJsonType
ggo_json_type (const GgoJson *value)
{
  return value != NULL ? value->type : GGO_JSON_NULL;
}

gsize
ggo_json_length (const GgoJson *value)
{
  return value != NULL ? value->length : 0;
}

const GgoJson *
ggo_json_at (const GgoJson *value, gsize index)
{
  if (index >= ggo_json_length (value) || value->type == GGO_JSON_STRING)
    return NULL;
  return &value->children[value->type == GGO_JSON_OBJECT ? 2 * index + 1 : index];
}

const GgoJson *
ggo_json_key_at (const GgoJson *object, gsize index)
{
  if (ggo_json_type (object) != GGO_JSON_OBJECT || index >= object->length)
    return NULL;
  return &object->children[2 * index];
}

const GgoJson *
ggo_json_get (const GgoJson *object, const char *key)
{
  gsize length = strlen (key);

  if (ggo_json_type (object) != GGO_JSON_OBJECT)
    return NULL;
  for (gsize i = object->length; i-- > 0;)
    {
      const GgoJson *name = &object->children[2 * i];

      if (name->length == length && memcmp (name->string, key, length) == 0)
        return name + 1;
    }
  return NULL;
}

gboolean
ggo_json_to_boolean (const GgoJson *value, gboolean fallback)
{
  return ggo_json_type (value) == GGO_JSON_BOOLEAN ? value->integer != 0 : fallback;
}

gint64
ggo_json_to_int (const GgoJson *value, gint64 fallback)
{
  if (ggo_json_type (value) == GGO_JSON_INTEGER)
    return value->integer;
  if (ggo_json_type (value) == GGO_JSON_DOUBLE && value->number > -0x1p63 &&
      value->number < 0x1p63 && value->number == (double) (gint64) value->number)
    return (gint64) value->number;
  return fallback;
}

double
ggo_json_to_double (const GgoJson *value, double fallback)
{
  if (ggo_json_type (value) == GGO_JSON_INTEGER)
    return (double) value->integer;
  return ggo_json_type (value) == GGO_JSON_DOUBLE ? value->number : fallback;
}

const char *
ggo_json_to_string (const GgoJson *value, const char *fallback)
{
  return ggo_json_type (value) == GGO_JSON_STRING ? value->string : fallback;
}

void
ggo_json_append_string (GString *out, const char *text, gssize length)
{
  static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);

  g_string_append_c (out, '"');
  for (const char *p = text; p < end;)
    {
      const char *special = memchr (escaped, *p, sizeof escaped - 1);
      gunichar c = *p != '\0' ? g_utf8_get_char_validated (p, end - p) : 0;
      gboolean valid = g_unichar_validate (c);

      if (special != NULL)
        g_string_append_printf (out, "\\%c", letters[special - escaped]);
      else if (c < 0x20)
        g_string_append_printf (out, "\\u%04x", c);
      else
        g_string_append_unichar (out, valid ? c : 0xfffd);
      p = valid ? g_utf8_next_char (p) : p + 1;
    }
  g_string_append_c (out, '"');
}
