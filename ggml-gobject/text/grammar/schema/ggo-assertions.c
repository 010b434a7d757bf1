/* The keywords that have no schemas in them. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-constants-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-formats-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-keywords-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

#include <math.h>

GgoTerm
ggo_schema_reader_expect (GgoSchemaReader *reader, const char *what)
{
  ggo_work_fail (reader->work, GGO_ERROR_MALFORMED, _ ("it must be %s"), what);
  return GGO_TERM_FALSE;
}

GgoTerm
ggo_schema_reader_refuse (GgoSchemaReader *reader, const GgoKeyword *keyword, const char *reason)
{
  g_autofree char *message =
      g_strdup_printf (_ ("Cannot use the schema at %s: “%s” cannot be enforced %s"),
                       reader->path->str, keyword->name, reason);

  return ggo_term_new (reader->terms, GGO_TERM_REFUSED, keyword->type,
                       ggo_terms_add_text (reader->terms, message, -1), 0);
}

static gboolean
is_number (const GgoJson *value)
{
  return ggo_json_type (value) == GGO_JSON_INTEGER || ggo_json_type (value) == GGO_JSON_DOUBLE;
}

static GgoTerm
read_type_name (GgoSchemaReader *reader, const GgoJson *value)
{
  static const char *const names[] = { "null",   "boolean", "boolean", "number",
                                       "string", "array",   "object" };
  const char *name = ggo_json_to_string (value, "");
  guint32 types = 0;

  if (g_str_equal (name, "integer"))
    return GGO_ALL (reader->terms, ggo_term_is (reader->terms, GGO_VALUE_NUMBER),
                    ggo_term_new (reader->terms, GGO_TERM_INTEGER, GGO_VALUE_NUMBER, 0, 0));
  for (GgoValueType type = 0; type < GGO_N_VALUE_TYPES; type++)
    types |= (guint32) g_str_equal (name, names[type]) << type;
  return types != 0 ? ggo_term_new (reader->terms, GGO_TERM_TYPES, 0, types, 0)
                    : ggo_schema_reader_expect (
                          reader, _ ("null, boolean, integer, number, string, array or object"));
}

static GgoTerm
read_type (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  GgoTerm term = GGO_TERM_FALSE;

  if (ggo_json_type (keyword->value) != GGO_JSON_ARRAY)
    return read_type_name (reader, keyword->value);
  for (gsize i = 0; i < ggo_json_length (keyword->value) && !reader->work->failed; i++)
    term = GGO_ANY (reader->terms, term, read_type_name (reader, ggo_json_at (keyword->value, i)));
  return term;
}

static GgoTerm
read_const (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  return ggo_term_new_enum (reader->terms, keyword->value, 1);
}

static GgoTerm
read_enum (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_ARRAY)
    return ggo_schema_reader_expect (reader, _ ("an array"));
  return ggo_term_new_enum (reader->terms, ggo_json_at (keyword->value, 0),
                            ggo_json_length (keyword->value));
}

static GgoTerm
read_size (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  double size = ggo_json_to_double (keyword->value, -1);
  gboolean is_min = g_str_has_prefix (keyword->name, "min");

  if (!(size >= 0) || size != floor (size))
    return ggo_schema_reader_expect (reader, _ ("a whole number, at least 0"));
  /* No reply is that long. */
  if (is_min ? size == 0 : size >= G_MAXINT32)
    return GGO_TERM_TRUE;
  return ggo_term_new (reader->terms, is_min ? GGO_TERM_MIN_SIZE : GGO_TERM_MAX_SIZE, keyword->type,
                       (guint32) MIN (size, G_MAXINT32), 0);
}

static GgoTerm
read_bound (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  gboolean is_upper = g_str_has_suffix (keyword->name, "aximum"),
           is_exclusive = keyword->name[0] == 'e';

  /* In draft 4, the exclusive keywords are flags for the others. */
  if (is_exclusive && ggo_json_type (keyword->value) == GGO_JSON_BOOLEAN)
    return GGO_TERM_TRUE;
  if (!is_number (keyword->value))
    return ggo_schema_reader_expect (reader, _ ("a number"));
  is_exclusive |= ggo_json_get_boolean (keyword->schema,
                                        is_upper ? "exclusiveMaximum" : "exclusiveMinimum", FALSE);
  return ggo_term_new_bound (reader->terms, keyword->value, is_upper, is_exclusive);
}

static GgoTerm
read_multiple (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  if (!(ggo_json_to_double (keyword->value, 0) > 0))
    return ggo_schema_reader_expect (reader, _ ("a number above 0"));
  return ggo_term_new (reader->terms, GGO_TERM_MULTIPLE, GGO_VALUE_NUMBER,
                       ggo_terms_add_value (reader->terms, keyword->value), 0);
}

static GgoTerm
read_pattern (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_STRING)
    return ggo_schema_reader_expect (reader, _ ("a string"));
  return ggo_term_new_pattern (reader->terms, ggo_json_to_string (keyword->value, ""),
                               ggo_json_length (keyword->value));
}

static GgoTerm
add_format_bound (GgoTerms *terms, GgoTermKind kind, const char *inside, const char *outside)
{
  return ggo_term_new (terms, kind, GGO_VALUE_NUMBER, ggo_terms_add_text (terms, inside, -1),
                       ggo_terms_add_text (terms, outside, -1));
}

static GgoTerm
read_format (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  const char *name = ggo_json_to_string (keyword->value, NULL);
  const GgoFormat *format = name != NULL ? ggo_format_find (name) : NULL;
  GgoTerms *terms = reader->terms;
  g_autofree char *reason = NULL;

  if (name == NULL)
    return ggo_schema_reader_expect (reader, _ ("a string"));
  if (format == NULL)
    return ggo_schema_reader_refuse (reader, keyword,
                                     reason = g_strdup_printf (_ ("for “%.100s”"), name));

  if (format->lowest != NULL)
    return GGO_ALL (terms,
                    add_format_bound (terms, GGO_TERM_AT_LEAST, format->lowest, format->below),
                    add_format_bound (terms, GGO_TERM_AT_MOST, format->highest, format->above));
  if (format->pattern == NULL)
    return GGO_TERM_TRUE;
  return ggo_term_new (terms, GGO_TERM_FORMAT, GGO_VALUE_STRING,
                       ggo_terms_add_text (terms, format->pattern, -1),
                       format->max_length > 0 ? format->max_length : GGO_UNBOUNDED);
}

static GgoTerm
read_unique (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_BOOLEAN)
    return ggo_schema_reader_expect (reader, _ ("true or false"));
  if (!ggo_json_to_boolean (keyword->value, FALSE))
    return GGO_TERM_TRUE;
  return ggo_term_new (reader->terms, GGO_TERM_UNIQUE, GGO_VALUE_ARRAY,
                       ggo_terms_add_text (reader->terms, reader->path->str, -1), 0);
}

const GgoKeywordReader ggo_assertions[] = {
  { "type", .read = read_type },
  { "const", .read = read_const },
  { "enum", .read = read_enum },
  { "minimum", .read = read_bound },
  { "maximum", .read = read_bound },
  { "exclusiveMinimum", .read = read_bound },
  { "exclusiveMaximum", .read = read_bound },
  { "multipleOf", .read = read_multiple },
  { "minLength", read_size, GGO_VALUE_STRING },
  { "maxLength", read_size, GGO_VALUE_STRING },
  { "pattern", .read = read_pattern },
  { "format", read_format, GGO_VALUE_STRING },
  { "minItems", read_size, GGO_VALUE_ARRAY },
  { "maxItems", read_size, GGO_VALUE_ARRAY },
  { "uniqueItems", .read = read_unique },
  { "minProperties", read_size, GGO_VALUE_OBJECT },
  { "maxProperties", read_size, GGO_VALUE_OBJECT },
  { NULL },
};
