#include "ggml-gobject/text/grammar/schema/ggo-keywords-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-constants-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-scalars-private.h"

#include <string.h>

typedef struct
{
  const GgoJson *schema;
  const char *reference; /* the first that led to it */
} Definition;

static GgoTerm read_schema (GgoSchemaReader *reader, const GgoJson *schema);

/* Returns what to give to leave(). */
static gsize
enter (GgoSchemaReader *reader, const char *name)
{
  gsize length = reader->path->len;

  g_string_append_len (g_string_append_c (reader->path, '/'), name, (gssize) strnlen (name, 100));
  return length;
}

static GgoTerm
leave (GgoSchemaReader *reader, gsize length, GgoTerm result)
{
  if (reader->work->failed && !reader->error_has_path &&
      (*reader->work->error)->domain == GGO_ERROR)
    {
      g_autofree char *path = g_utf8_make_valid (reader->path->str, -1);

      g_prefix_error (reader->work->error, _ ("Cannot use the schema at %s: "), path);
      reader->error_has_path = TRUE;
    }
  g_string_truncate (reader->path, length);
  return result;
}

static GgoTerm
read_named (GgoSchemaReader *reader, const char *name, const GgoJson *schema)
{
  gsize length = enter (reader, name);

  return leave (reader, length, read_schema (reader, schema));
}

static GgoTerm
read_child (GgoSchemaReader *reader, const GgoJson *parent, gsize index)
{
  char name[24];

  if (ggo_json_type (parent) == GGO_JSON_OBJECT)
    return read_named (reader, ggo_json_to_string (ggo_json_key_at (parent, index), ""),
                       ggo_json_at (parent, index));
  g_snprintf (name, sizeof name, "%" G_GSIZE_FORMAT, index);
  return read_named (reader, name, ggo_json_at (parent, index));
}

static GArray *
read_list (GgoSchemaReader *reader, const GgoJson *list)
{
  GArray *terms = ggo_words_new ();

  if (ggo_json_type (list) != GGO_JSON_ARRAY)
    ggo_schema_reader_expect (reader, _ ("an array"));
  for (gsize i = 0; i < ggo_json_length (list) && !reader->work->failed; i++)
    ggo_words_add (terms, read_child (reader, list, i));
  return terms;
}

static GgoTerm
read_contains (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  const GgoJson *least = ggo_json_get (keyword->schema, "minContains");
  gint64 count = least != NULL ? ggo_json_to_int (least, -1) : 1;
  GgoTerm all_fail;

  if (ggo_json_get (keyword->schema, "maxContains") != NULL || (count != 0 && count != 1))
    return ggo_schema_reader_refuse (reader, keyword,
                                     _ ("with “maxContains”, or with a “minContains” above 1"));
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
read_unevaluated (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  if (ggo_json_to_boolean (keyword->value, FALSE) || !evaluates_in_place (keyword->schema))
    return GGO_TERM_TRUE;
  return ggo_schema_reader_refuse (reader, keyword, _ ("beside “$ref”, “allOf” and the like"));
}

/* The term for what the keywords of @schema leave over, or GGO_NONE. */
static GgoTerm
read_rest (GgoSchemaReader *reader,
           const GgoJson *schema,
           const char *name,
           const char *unevaluated)
{
  if (ggo_json_get (schema, name) != NULL)
    return read_named (reader, name, ggo_json_get (schema, name));
  if (ggo_json_get (schema, unevaluated) != NULL && !evaluates_in_place (schema))
    return read_named (reader, unevaluated, ggo_json_get (schema, unevaluated));
  return GGO_NONE;
}

static GgoTerm
read_items (GgoSchemaReader *reader, const GgoJson *schema)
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
    ggo_schema_reader_expect (reader, _ ("one schema beside “prefixItems”"));
  first = read_list (reader, ggo_json_get (schema, name));
  head.length = first->len;
  return leave (reader, length,
                ggo_term_new_with_list (reader->terms, &head, ggo_words_data (first)));
}

static void
add_required (GgoSchemaReader *reader, GArray *properties, const GgoJson *names)
{
  if (ggo_json_type (names) != GGO_JSON_ARRAY)
    ggo_schema_reader_expect (reader, _ ("an array of names"));
  for (gsize i = 0; i < ggo_json_length (names) && !reader->work->failed; i++)
    if (ggo_json_type (ggo_json_at (names, i)) == GGO_JSON_STRING)
      ggo_terms_add_property (reader->terms, properties, ggo_json_at (names, i), GGO_NONE, TRUE);
    else
      ggo_schema_reader_expect (reader, _ ("an array of names"));
}

/* Adds to one of @properties and @patterns; the other is NULL. */
static void
read_map (GgoSchemaReader *reader,
          const GgoJson *schema,
          const char *name,
          GArray *properties,
          GArray *patterns)
{
  const GgoJson *map = ggo_json_get (schema, name);
  gsize length = enter (reader, name);

  if (map != NULL && ggo_json_type (map) != GGO_JSON_OBJECT)
    ggo_schema_reader_expect (reader, _ ("an object"));
  for (gsize i = 0; i < ggo_json_length (map) && !reader->work->failed; i++)
    {
      const GgoJson *key = ggo_json_key_at (map, i);
      GgoTerm value = read_child (reader, map, i);

      if (properties != NULL)
        ggo_terms_add_property (reader->terms, properties, key, value, FALSE);
      else
        g_array_append_vals (patterns,
                             &(GgoPatternProperty){
                                 ggo_term_new_pattern (reader->terms, ggo_json_to_string (key, ""),
                                                       ggo_json_length (key)),
                                 value },
                             1);
    }
  leave (reader, length, GGO_TERM_TRUE);
}

static GgoTerm
read_members (GgoSchemaReader *reader, const GgoJson *schema)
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
read_names (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  return ggo_term_new (reader->terms, GGO_TERM_NAMES, GGO_VALUE_OBJECT,
                       read_schema (reader, keyword->value), 0);
}

static GgoTerm
read_dependencies (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  g_autoptr (GArray) properties = g_array_new (FALSE, FALSE, sizeof (GgoProperty));
  GgoTerms *terms = reader->terms;
  GgoTerm all = GGO_TERM_TRUE;

  if (ggo_json_type (keyword->value) != GGO_JSON_OBJECT)
    return ggo_schema_reader_expect (reader, _ ("an object"));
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
read_reference (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  Definition definition = { .reference = ggo_json_to_string (keyword->value, NULL) };
  guint index;

  if (definition.reference == NULL)
    return ggo_schema_reader_expect (reader, _ ("a string"));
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
read_all_or_any (GgoSchemaReader *reader, const GgoKeyword *keyword)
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
read_one_of (GgoSchemaReader *reader, const GgoKeyword *keyword)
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
read_not (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  return GGO_NOT (read_schema (reader, keyword->value));
}

static GgoTerm
read_optional (GgoSchemaReader *reader, const GgoJson *schema, const char *name)
{
  return ggo_json_get (schema, name) != NULL
             ? read_named (reader, name, ggo_json_get (schema, name))
             : GGO_TERM_TRUE;
}

static GgoTerm
read_condition (GgoSchemaReader *reader, const GgoJson *schema)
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
read_unsupported (GgoSchemaReader *reader, const GgoKeyword *keyword)
{
  ggo_work_fail (reader->work, GGO_ERROR_UNSUPPORTED, _ ("“%s” cannot be enforced"), keyword->name);
  return GGO_TERM_FALSE;
}

/* Those with schemas in them, which each stand alone. Properties come in the order of this table.
 * What is in no draft, or only describes a value, says nothing about whether it is valid. */
static const GgoKeywordReader applicators[] = {
  { "contains", read_contains, GGO_VALUE_ARRAY },
  { "unevaluatedItems", read_unevaluated, GGO_VALUE_ARRAY },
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
  { NULL },
};

static void
read_keywords (GgoSchemaReader *reader,
               const GgoJson *schema,
               const GgoKeywordReader *table,
               GArray *parts)
{
  gboolean only_refers = reader->is_old && ggo_json_get (schema, "$ref") != NULL;

  for (const GgoKeywordReader *row = table; row->name != NULL; row++)
    {
      GgoKeyword keyword = { row->name, schema, ggo_json_get (schema, row->name), row->type };

      if (keyword.value != NULL && (!only_refers || row->read == read_reference))
        {
          gsize length = enter (reader, keyword.name);

          ggo_words_add (parts, leave (reader, length, row->read (reader, &keyword)));
        }
    }
}

static GgoTerm
read_schema (GgoSchemaReader *reader, const GgoJson *schema)
{
  g_autoptr (GArray) parts = ggo_words_new ();
  gboolean only_refers = reader->is_old && ggo_json_get (schema, "$ref") != NULL;

  if (ggo_json_type (schema) == GGO_JSON_BOOLEAN)
    return ggo_json_to_boolean (schema, FALSE) ? GGO_TERM_TRUE : GGO_TERM_FALSE;
  if (ggo_json_type (schema) != GGO_JSON_OBJECT)
    return ggo_schema_reader_expect (reader, _ ("a schema: an object, true or false"));
  if (!ggo_work_step (reader->work, 64 + 32 * ggo_json_length (schema)))
    return GGO_TERM_FALSE;

  if (!only_refers)
    {
      ggo_words_add (parts, read_members (reader, schema));
      ggo_words_add (parts, read_items (reader, schema));
      read_keywords (reader, schema, ggo_assertions, parts);
    }
  read_keywords (reader, schema, applicators, parts);
  if (!only_refers && ggo_json_get (schema, "if") != NULL)
    ggo_words_add (parts, read_condition (reader, schema));
  return ggo_term_all (reader->terms, ggo_words_data (parts), parts->len);
}

GgoTerm
ggo_term_read (GgoTerms *terms, const GgoJson *root)
{
  g_autoptr (GArray) definitions = g_array_new (FALSE, FALSE, sizeof (Definition));
  g_autoptr (GHashTable) indices = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) path = g_string_new (NULL);
  GgoSchemaReader reader = {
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
