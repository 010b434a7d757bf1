#include "ggml-gobject/text/grammar/schema/ggo-keywords-private.h"

#include "ggml-gobject/text/grammar/schema/ggo-constants-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-formats-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

#include <math.h>
#include <string.h>

typedef struct
{
  const GgoJson *schema;
  const char *reference; /* the first that led to it */
} Definition;

typedef struct
{
  GgoTerms *terms;
  GgoWork *work;
  const GgoJson *root;
  gboolean is_old;
  GgoReferences *references; /* made on first use */
  GArray *definitions;
  GHashTable *indices; /* of the definitions, plus 1, by schema */

  GString *path;
  gboolean error_has_path;
} Reader;

/* A keyword where it stands. */
typedef struct
{
  const char *name;
  const GgoJson *schema, *value;
  GgoValueType type; /* that it is about */
} Keyword;

static GgoTerm read_schema (Reader *reader, const GgoJson *schema);

/* Returns what to give to leave(). */
static gsize
enter (Reader *reader, const char *name)
{
  gsize length = reader->path->len;

  g_string_append_len (g_string_append_c (reader->path, '/'), name, (gssize) strnlen (name, 100));
  return length;
}

static GgoTerm
leave (Reader *reader, gsize length, GgoTerm result)
{
  if (reader->work->failed && !reader->error_has_path &&
      (*reader->work->error)->domain == GGO_ERROR)
    {
      g_autofree char *path = g_utf8_make_valid (reader->path->str, -1);

      g_prefix_error (reader->work->error, "Cannot use the schema at %s: ", path);
      reader->error_has_path = TRUE;
    }
  g_string_truncate (reader->path, length);
  return result;
}

static GgoTerm
expect (Reader *reader, const char *what)
{
  ggo_work_fail (reader->work, GGO_ERROR_MALFORMED, "it must be %s", what);
  return GGO_TERM_FALSE;
}

/* An atom that fails the compiling if a value of the keyword's type can come to it. */
static GgoTerm
refuse (Reader *reader, const Keyword *keyword, const char *reason)
{
  g_autofree char *message =
      g_strdup_printf ("Cannot use the schema at %s: “%s” cannot be enforced %s", reader->path->str,
                       keyword->name, reason);

  return ggo_term_new (reader->terms, GGO_TERM_REFUSED, keyword->type,
                       ggo_terms_add_text (reader->terms, message, -1), 0);
}

static GgoTerm
read_named (Reader *reader, const char *name, const GgoJson *schema)
{
  gsize length = enter (reader, name);

  return leave (reader, length, read_schema (reader, schema));
}

static GgoTerm
read_child (Reader *reader, const GgoJson *parent, gsize index)
{
  char name[24];

  if (ggo_json_type (parent) == GGO_JSON_OBJECT)
    return read_named (reader, ggo_json_to_string (ggo_json_key_at (parent, index), ""),
                       ggo_json_at (parent, index));
  g_snprintf (name, sizeof name, "%" G_GSIZE_FORMAT, index);
  return read_named (reader, name, ggo_json_at (parent, index));
}

static GArray *
read_list (Reader *reader, const GgoJson *list)
{
  GArray *terms = ggo_words_new ();

  if (ggo_json_type (list) != GGO_JSON_ARRAY)
    expect (reader, "an array");
  for (gsize i = 0; i < ggo_json_length (list) && !reader->work->failed; i++)
    ggo_words_add (terms, read_child (reader, list, i));
  return terms;
}

static gboolean
is_number (const GgoJson *value)
{
  return ggo_json_type (value) == GGO_JSON_INTEGER || ggo_json_type (value) == GGO_JSON_DOUBLE;
}

static GgoTerm
read_type_name (Reader *reader, const GgoJson *value)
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
                    : expect (reader, "null, boolean, integer, number, string, array or object");
}

static GgoTerm
read_type (Reader *reader, const Keyword *keyword)
{
  GgoTerm term = GGO_TERM_FALSE;

  if (ggo_json_type (keyword->value) != GGO_JSON_ARRAY)
    return read_type_name (reader, keyword->value);
  for (gsize i = 0; i < ggo_json_length (keyword->value) && !reader->work->failed; i++)
    term = GGO_ANY (reader->terms, term, read_type_name (reader, ggo_json_at (keyword->value, i)));
  return term;
}

static GgoTerm
read_const (Reader *reader, const Keyword *keyword)
{
  return ggo_term_new_enum (reader->terms, keyword->value, 1);
}

static GgoTerm
read_enum (Reader *reader, const Keyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_ARRAY)
    return expect (reader, "an array");
  return ggo_term_new_enum (reader->terms, ggo_json_at (keyword->value, 0),
                            ggo_json_length (keyword->value));
}

static GgoTerm
read_size (Reader *reader, const Keyword *keyword)
{
  double size = ggo_json_to_double (keyword->value, -1);
  gboolean is_min = g_str_has_prefix (keyword->name, "min");

  if (!(size >= 0) || size != floor (size))
    return expect (reader, "a whole number, at least 0");
  /* No reply is that long. */
  if (is_min ? size == 0 : size >= G_MAXINT32)
    return GGO_TERM_TRUE;
  return ggo_term_new (reader->terms, is_min ? GGO_TERM_MIN_SIZE : GGO_TERM_MAX_SIZE, keyword->type,
                       (guint32) MIN (size, G_MAXINT32), 0);
}

static GgoTerm
read_bound (Reader *reader, const Keyword *keyword)
{
  gboolean is_upper = g_str_has_suffix (keyword->name, "aximum"),
           is_exclusive = keyword->name[0] == 'e';

  /* In draft 4, the exclusive keywords are flags for the others. */
  if (is_exclusive && ggo_json_type (keyword->value) == GGO_JSON_BOOLEAN)
    return GGO_TERM_TRUE;
  if (!is_number (keyword->value))
    return expect (reader, "a number");
  is_exclusive |= ggo_json_get_boolean (keyword->schema,
                                        is_upper ? "exclusiveMaximum" : "exclusiveMinimum", FALSE);
  return ggo_term_new_bound (reader->terms, keyword->value, is_upper, is_exclusive);
}

static GgoTerm
read_multiple (Reader *reader, const Keyword *keyword)
{
  if (!(ggo_json_to_double (keyword->value, 0) > 0))
    return expect (reader, "a number above 0");
  return ggo_term_new (reader->terms, GGO_TERM_MULTIPLE, GGO_VALUE_NUMBER,
                       ggo_terms_add_value (reader->terms, keyword->value), 0);
}

static GgoTerm
read_pattern (Reader *reader, const Keyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_STRING)
    return expect (reader, "a string");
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
read_format (Reader *reader, const Keyword *keyword)
{
  const char *name = ggo_json_to_string (keyword->value, NULL);
  const GgoFormat *format = name != NULL ? ggo_format_find (name) : NULL;
  GgoTerms *terms = reader->terms;
  g_autofree char *reason = NULL;

  if (name == NULL)
    return expect (reader, "a string");
  if (format == NULL)
    return refuse (reader, keyword, reason = g_strdup_printf ("for “%.100s”", name));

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
read_unique (Reader *reader, const Keyword *keyword)
{
  if (ggo_json_type (keyword->value) != GGO_JSON_BOOLEAN)
    return expect (reader, "true or false");
  if (!ggo_json_to_boolean (keyword->value, FALSE))
    return GGO_TERM_TRUE;
  return ggo_term_new (reader->terms, GGO_TERM_UNIQUE, GGO_VALUE_ARRAY,
                       ggo_terms_add_text (reader->terms, reader->path->str, -1), 0);
}

static GgoTerm
read_contains (Reader *reader, const Keyword *keyword)
{
  const GgoJson *least = ggo_json_get (keyword->schema, "minContains");
  gint64 count = least != NULL ? ggo_json_to_int (least, -1) : 1;
  GgoTerm all_fail;

  if (ggo_json_get (keyword->schema, "maxContains") != NULL || (count != 0 && count != 1))
    return refuse (reader, keyword, "with “maxContains”, or with a “minContains” above 1");
  if (count == 0)
    return GGO_TERM_TRUE;

  all_fail = ggo_term_new (reader->terms, GGO_TERM_ITEMS, GGO_VALUE_ARRAY,
                           GGO_NOT (read_schema (reader, keyword->value)), 0);
  return GGO_ANY (reader->terms, GGO_NOT (ggo_term_is (reader->terms, GGO_VALUE_ARRAY)),
                  GGO_NOT (all_fail));
}

/* Without these, what is not evaluated is simply what is additional. */
static gboolean
evaluates_in_place (const GgoJson *schema)
{
  static const char *const names[] = { "$ref",         "allOf",   "anyOf",
                                       "oneOf",        "if",      "dependentSchemas",
                                       "dependencies", "contains" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (ggo_json_get (schema, names[i]) != NULL)
      return TRUE;
  return FALSE;
}

static GgoTerm
read_unevaluated (Reader *reader, const Keyword *keyword)
{
  if (ggo_json_to_boolean (keyword->value, FALSE) || !evaluates_in_place (keyword->schema))
    return GGO_TERM_TRUE;
  return refuse (reader, keyword, "beside “$ref”, “allOf” and the like");
}

/* The term for what the keywords of @schema leave over, or GGO_NONE. */
static GgoTerm
read_rest (Reader *reader, const GgoJson *schema, const char *name, const char *unevaluated)
{
  if (ggo_json_get (schema, name) != NULL)
    return read_named (reader, name, ggo_json_get (schema, name));
  if (ggo_json_get (schema, unevaluated) != NULL && !evaluates_in_place (schema))
    return read_named (reader, unevaluated, ggo_json_get (schema, unevaluated));
  return GGO_NONE;
}

static GgoTerm
read_items (Reader *reader, const GgoJson *schema)
{
  gboolean is_tuple = ggo_json_type (ggo_json_get (schema, "items")) == GGO_JSON_ARRAY;
  const char *name = is_tuple ? "items" : "prefixItems";
  GgoTerm rest =
      read_rest (reader, schema, is_tuple ? "additionalItems" : "items", "unevaluatedItems");
  GgoTermNode head = { GGO_TERM_ITEMS, GGO_VALUE_ARRAY,
                       .a = rest != GGO_NONE ? rest : GGO_TERM_TRUE };
  g_autoptr (GArray) first = NULL;
  gsize length;

  if (ggo_json_get (schema, name) == NULL)
    return head.a != GGO_TERM_TRUE ? ggo_term_new_with_list (reader->terms, &head, NULL)
                                   : GGO_TERM_TRUE;

  length = enter (reader, name);
  if (is_tuple && ggo_json_get (schema, "prefixItems") != NULL)
    expect (reader, "one schema beside “prefixItems”");
  first = read_list (reader, ggo_json_get (schema, name));
  head.length = first->len;
  return leave (reader, length,
                ggo_term_new_with_list (reader->terms, &head, ggo_words_data (first)));
}

static void
add_required (Reader *reader, GArray *properties, const GgoJson *names)
{
  if (ggo_json_type (names) != GGO_JSON_ARRAY)
    expect (reader, "an array of names");
  for (gsize i = 0; i < ggo_json_length (names) && !reader->work->failed; i++)
    if (ggo_json_type (ggo_json_at (names, i)) == GGO_JSON_STRING)
      ggo_terms_add_property (reader->terms, properties, ggo_json_at (names, i), GGO_NONE, TRUE);
    else
      expect (reader, "an array of names");
}

/* Adds to one of @properties and @patterns; the other is NULL. */
static void
read_map (Reader *reader,
          const GgoJson *schema,
          const char *name,
          GArray *properties,
          GArray *patterns)
{
  const GgoJson *map = ggo_json_get (schema, name);
  gsize length = enter (reader, name);

  if (map != NULL && ggo_json_type (map) != GGO_JSON_OBJECT)
    expect (reader, "an object");
  for (gsize i = 0; i < ggo_json_length (map) && !reader->work->failed; i++)
    {
      const GgoJson *key = ggo_json_key_at (map, i);
      GgoTerm value = read_child (reader, map, i);

      if (properties != NULL)
        ggo_terms_add_property (reader->terms, properties, key, value, FALSE);
      else
        g_array_append_vals (
            patterns,
            &(GgoPatternProperty){ read_pattern (reader, &(Keyword){ .value = key }), value }, 1);
    }
  leave (reader, length, GGO_TERM_TRUE);
}

static GgoTerm
read_members (Reader *reader, const GgoJson *schema)
{
  g_autoptr (GArray) properties = g_array_new (FALSE, FALSE, sizeof (GgoProperty));
  g_autoptr (GArray) patterns = g_array_new (FALSE, FALSE, sizeof (GgoPatternProperty));
  GgoTerm others = read_rest (reader, schema, "additionalProperties", "unevaluatedProperties");
  gsize length;

  read_map (reader, schema, "properties", properties, NULL);
  read_map (reader, schema, "patternProperties", NULL, patterns);
  length = enter (reader, "required");
  if (ggo_json_get (schema, "required") != NULL)
    add_required (reader, properties, ggo_json_get (schema, "required"));
  return leave (reader, length, ggo_term_new_members (reader->terms, properties, patterns, others));
}

static GgoTerm
read_names (Reader *reader, const Keyword *keyword)
{
  return ggo_term_new (reader->terms, GGO_TERM_NAMES, GGO_VALUE_OBJECT,
                       read_schema (reader, keyword->value), 0);
}

static GgoTerm
read_dependencies (Reader *reader, const Keyword *keyword)
{
  g_autoptr (GArray) properties = g_array_new (FALSE, FALSE, sizeof (GgoProperty));
  GgoTerms *terms = reader->terms;
  GgoTerm all = GGO_TERM_TRUE;

  if (ggo_json_type (keyword->value) != GGO_JSON_OBJECT)
    return expect (reader, "an object");
  for (gsize i = 0; i < ggo_json_length (keyword->value) && !reader->work->failed; i++)
    {
      const GgoJson *name = ggo_json_key_at (keyword->value, i),
                    *needs = ggo_json_at (keyword->value, i);
      GgoTerm absent, present, schema = GGO_TERM_TRUE;

      properties->len = 0;
      ggo_terms_add_property (terms, properties, name, GGO_TERM_FALSE, FALSE);
      absent = ggo_term_new_members (terms, properties, NULL, GGO_NONE);

      properties->len = 0;
      ggo_terms_add_property (terms, properties, name, GGO_NONE, TRUE);
      if (ggo_json_type (needs) == GGO_JSON_ARRAY)
        add_required (reader, properties, needs);
      else
        schema = read_child (reader, keyword->value, i);
      present = GGO_ALL (terms, ggo_term_new_members (terms, properties, NULL, GGO_NONE), schema);
      all = GGO_ALL (terms, all, GGO_ANY (terms, absent, present));
    }
  return all;
}

static GgoTerm
read_reference (Reader *reader, const Keyword *keyword)
{
  Definition definition = { .reference = ggo_json_to_string (keyword->value, NULL) };
  guint index;

  if (definition.reference == NULL)
    return expect (reader, "a string");
  if (reader->references == NULL)
    reader->references = ggo_references_new (reader->root, reader->is_old, reader->work);
  if (!(definition.schema =
            ggo_references_follow (reader->references, keyword->value, reader->work)))
    return GGO_TERM_FALSE;

  index = GPOINTER_TO_UINT (g_hash_table_lookup (reader->indices, definition.schema));
  if (index == 0)
    {
      index = g_array_append_val (reader->definitions, definition)->len;
      g_hash_table_insert (reader->indices, (gpointer) definition.schema, GUINT_TO_POINTER (index));
    }
  return ggo_term_new (reader->terms, GGO_TERM_REFERENCE, 0, index - 1, 0);
}

static GgoTerm
read_all_or_any (Reader *reader, const Keyword *keyword)
{
  g_autoptr (GArray) list = read_list (reader, keyword->value);

  return g_str_equal (keyword->name, "allOf")
             ? ggo_term_all (reader->terms, ggo_words_data (list), list->len)
             : ggo_term_any (reader->terms, ggo_words_data (list), list->len);
}

/* Whether this is the usual way to give each value of a long enum a title. */
static gboolean
has_distinct_constants (const GgoJson *branches)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (gsize i = 0; i < ggo_json_length (branches); i++)
    {
      const GgoJson *branch = ggo_json_at (branches, i);
      const char *constant = ggo_json_get_string (branch, "const", NULL);

      if (constant == NULL || ggo_json_get (branch, "$ref") != NULL ||
          !g_hash_table_add (seen, (gpointer) constant))
        return FALSE;
    }
  return TRUE;
}

static GgoTerm
read_one_of (Reader *reader, const Keyword *keyword)
{
  g_autoptr (GArray) branches = read_list (reader, keyword->value);
  g_autoptr (GArray) choices = ggo_words_new (), parts = ggo_words_new ();

  if (reader->work->failed || has_distinct_constants (keyword->value))
    return ggo_term_any (reader->terms, ggo_words_data (branches), branches->len);

  for (guint i = 0; i < branches->len && !reader->work->failed; i++)
    {
      parts->len = 0;
      ggo_words_add (parts, ggo_words_at (branches, i));
      for (guint j = 0; j < branches->len; j++)
        if (j != i)
          ggo_words_add (parts, GGO_NOT (ggo_words_at (branches, j)));
      ggo_words_add (choices, ggo_term_all (reader->terms, ggo_words_data (parts), parts->len));
      ggo_work_step (reader->work, parts->len);
    }
  return ggo_term_any (reader->terms, ggo_words_data (choices), choices->len);
}

static GgoTerm
read_not (Reader *reader, const Keyword *keyword)
{
  return GGO_NOT (read_schema (reader, keyword->value));
}

static GgoTerm
read_optional (Reader *reader, const GgoJson *schema, const char *name)
{
  return ggo_json_get (schema, name) != NULL
             ? read_named (reader, name, ggo_json_get (schema, name))
             : GGO_TERM_TRUE;
}

static GgoTerm
read_condition (Reader *reader, const GgoJson *schema)
{
  GgoTerm then = read_optional (reader, schema, "then"),
          otherwise = read_optional (reader, schema, "else");
  GgoTerm condition = read_optional (reader, schema, "if");

  if (then == otherwise)
    return then;
  return GGO_ANY (reader->terms, GGO_ALL (reader->terms, condition, then),
                  GGO_ALL (reader->terms, GGO_NOT (condition), otherwise));
}

static GgoTerm
read_unsupported (Reader *reader, const Keyword *keyword)
{
  ggo_work_fail (reader->work, GGO_ERROR_UNSUPPORTED, "“%s” cannot be enforced", keyword->name);
  return GGO_TERM_FALSE;
}

/* Those that stand alone. Properties come in the order of this table. What is in no draft, or only
 * describes a value, says nothing about whether it is valid. */
static const struct
{
  const char *name;
  GgoTerm (*read) (Reader *reader, const Keyword *keyword);
  GgoValueType type;
} keywords[] = {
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
  { "contains", read_contains, GGO_VALUE_ARRAY },
  { "unevaluatedItems", read_unevaluated, GGO_VALUE_ARRAY },
  { "minProperties", read_size, GGO_VALUE_OBJECT },
  { "maxProperties", read_size, GGO_VALUE_OBJECT },
  { "propertyNames", .read = read_names },
  { "unevaluatedProperties", read_unevaluated, GGO_VALUE_OBJECT },
  { "$ref", .read = read_reference },
  { "allOf", .read = read_all_or_any },
  { "anyOf", .read = read_all_or_any },
  { "oneOf", .read = read_one_of },
  { "dependencies", .read = read_dependencies },
  { "dependentRequired", .read = read_dependencies },
  { "dependentSchemas", .read = read_dependencies },
  { "not", .read = read_not },
  { "$dynamicRef", .read = read_unsupported },
  { "$recursiveRef", .read = read_unsupported },
  { "disallow", .read = read_unsupported },
  { "divisibleBy", .read = read_unsupported },
  { "extends", .read = read_unsupported },
};

static GgoTerm
read_schema (Reader *reader, const GgoJson *schema)
{
  GgoTerm parts[G_N_ELEMENTS (keywords) + 3];
  gboolean only_refers = reader->is_old && ggo_json_get (schema, "$ref") != NULL;
  gsize n_parts = 0;

  if (ggo_json_type (schema) == GGO_JSON_BOOLEAN)
    return ggo_json_to_boolean (schema, FALSE) ? GGO_TERM_TRUE : GGO_TERM_FALSE;
  if (ggo_json_type (schema) != GGO_JSON_OBJECT)
    return expect (reader, "a schema: an object, true or false");
  if (!ggo_work_step (reader->work, 64 + 32 * ggo_json_length (schema)))
    return GGO_TERM_FALSE;

  if (!only_refers)
    {
      parts[n_parts++] = read_members (reader, schema);
      parts[n_parts++] = read_items (reader, schema);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
    {
      Keyword keyword = { keywords[i].name, schema, ggo_json_get (schema, keywords[i].name),
                          keywords[i].type };

      if (keyword.value != NULL && (!only_refers || keywords[i].read == read_reference))
        {
          gsize length = enter (reader, keyword.name);

          parts[n_parts++] = leave (reader, length, keywords[i].read (reader, &keyword));
        }
    }
  if (!only_refers && ggo_json_get (schema, "if") != NULL)
    parts[n_parts++] = read_condition (reader, schema);
  return ggo_term_all (reader->terms, parts, n_parts);
}

GgoTerm
ggo_term_read (GgoTerms *terms, const GgoJson *root)
{
  g_autoptr (GArray) definitions = g_array_new (FALSE, FALSE, sizeof (Definition));
  g_autoptr (GHashTable) indices = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) path = g_string_new (NULL);
  Reader reader = {
    .terms = terms,
    .work = terms->work,
    .root = root,
    .is_old = strstr (ggo_json_get_string (root, "$schema", ""), "/draft-0") != NULL,
    .definitions = definitions,
    .indices = indices,
    .path = path,
  };

  /* One after another, so that no chain of references deepens the stack. */
  g_array_append_vals (definitions, &(Definition){ root, "#" }, 1);
  g_hash_table_insert (indices, (gpointer) root, GUINT_TO_POINTER (1));
  for (guint i = 0; i < definitions->len && !reader.work->failed; i++)
    {
      Definition definition = g_array_index (definitions, Definition, i);

      g_string_append_len (path, definition.reference,
                           (gssize) strnlen (definition.reference, 200));
      ggo_words_add (terms->definitions,
                     leave (&reader, 0, read_schema (&reader, definition.schema)));
    }

  g_clear_pointer (&reader.references, ggo_references_free);
  return reader.work->failed ? GGO_TERM_FALSE : ggo_words_at (terms->definitions, 0);
}
