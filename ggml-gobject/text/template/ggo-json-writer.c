#include "ggml-gobject/text/template/ggo-json-writer-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <string.h>

void
ggo_json_separate (GString *out)
{
  if (strchr ("[{", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');
}

void
ggo_json_append_key (GString *out, const char *key, gssize length)
{
  ggo_json_separate (out);
  ggo_json_append_string (out, key, length);
  g_string_append_c (out, ':');
}

/* A whole number keeps its point, or a template would print it as an integer. */
static void
append_double (GString *out, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (number))
    g_string_append (out, isnan (number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
  else
    {
      g_ascii_formatd (digits, sizeof digits, "%.15g", number);
      if (g_ascii_strtod (digits, NULL) != number)
        g_ascii_dtostr (digits, sizeof digits, number);
      g_string_append (out, digits);
      g_string_append (out, strpbrk (digits, ".e") == NULL ? ".0" : "");
    }
}

/* The JSON reader limits the depth. */
void
ggo_json_append_value (GString *out, const GgoJson *json) /* NOLINT(misc-no-recursion) */
{
  gboolean is_object = ggo_json_type (json) == GGO_JSON_OBJECT;

  switch (ggo_json_type (json))
    {
    case GGO_JSON_NULL:
      g_string_append (out, "null");
      break;
    case GGO_JSON_BOOLEAN:
      g_string_append (out, ggo_json_to_boolean (json, FALSE) ? "true" : "false");
      break;
    case GGO_JSON_INTEGER:
      g_string_append_printf (out, "%" G_GINT64_FORMAT, ggo_json_to_int (json, 0));
      break;
    case GGO_JSON_DOUBLE:
      append_double (out, ggo_json_to_double (json, 0));
      break;
    case GGO_JSON_STRING:
      ggo_json_append_string (out, json->string, json->length);
      break;
    default:
      g_string_append_c (out, is_object ? '{' : '[');
      for (gsize i = 0; i < ggo_json_length (json); i++)
        {
          if (is_object)
            ggo_json_append_key (out, ggo_json_key_at (json, i)->string,
                                 ggo_json_key_at (json, i)->length);
          else
            ggo_json_separate (out);
          ggo_json_append_value (out, ggo_json_at (json, i));
        }
      g_string_append_c (out, is_object ? '}' : ']');
    }
}

void
ggo_json_append_members (GString *out,
                         const GgoJson *object,
                         const GgoJson *skipped,
                         const GgoJson *also_skipped)
{
  for (gsize i = 0; i < ggo_json_length (object); i++)
    {
      const GgoJson *key = ggo_json_key_at (object, i), *value = ggo_json_at (object, i);

      if (value == skipped || value == also_skipped)
        continue;
      ggo_json_append_key (out, key->string, key->length);
      ggo_json_append_value (out, value);
    }
}

GgoJsonDocument *
ggo_json_parse_object (const char *json, const char *what, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GgoJsonDocument) document = ggo_json_parse (json, strlen (json), NULL, &failure);

  if (ggo_json_type (ggo_json_document_get_root (document)) == GGO_JSON_OBJECT)
    return g_steal_pointer (&document);
  if (failure == NULL)
    /* Translators: The subject is like “A message” or “A tool”. */
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("%s must be a JSON object"),
                 _ (what));
  else if (g_error_matches (failure, GGO_ERROR, GGO_ERROR_MALFORMED))
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("%s must be a JSON object: %s"),
                 _ (what), failure->message);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

void
ggo_json_append_text_member (GString *out, const char *key, const char *text)
{
  ggo_json_append_key (out, key, -1);
  ggo_json_append_string (out, text, -1);
}

char *
ggo_json_to_text (const GgoJson *json)
{
  GString *out = g_string_new (NULL);

  ggo_json_append_value (out, json);
  return g_string_free (out, FALSE);
}
