#include "ggml-gobject/text/grammar/schema/ggo-references-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

/* For a document without an id. Nothing is ever fetched. */
#define DEFAULT_BASE "schema:/"

struct _GgoReferences
{
  gboolean is_old;
  GStringChunk *strings;
  GHashTable *schemas; /* by URI, with an anchor or pointer or without */
  GHashTable *bases;   /* the URI that each reference is relative to */
};

/* Returns an absolute URI, with no empty fragment, or NULL. */
static const char *
resolve (GgoReferences *self, const char *base, const char *reference, GgoWork *work)
{
  gsize length = strcspn (reference, "#");
  g_autofree char *relative = g_strndup (reference, length);
  g_autofree char *absolute = NULL, *uri = NULL;

  if (!ggo_work_step (work, 64 + strlen (base) + strlen (reference)))
    return NULL;
  absolute = length > 0 ? g_uri_resolve_relative (
                              base, relative, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL)
                        : g_strdup (base);
  if (absolute == NULL)
    return NULL;
  uri =
      g_strconcat (absolute, g_str_equal (reference + length, "#") ? "" : reference + length, NULL);
  return g_string_chunk_insert (self->strings, uri);
}

static void
add_name (GgoReferences *self, const char *uri, const GgoJson *schema)
{
  if (uri != NULL && !g_hash_table_contains (self->schemas, uri))
    g_hash_table_insert (self->schemas, (gpointer) uri, (gpointer) schema);
}

/* Returns the base URI within @schema. */
static const char *
add_names (GgoReferences *self, const GgoJson *schema, const char *base, GgoWork *work)
{
  const char *id = ggo_json_get_string (
      schema, "$id", self->is_old ? ggo_json_get_string (schema, "id", NULL) : NULL);
  const char *anchor =
      ggo_json_get_string (schema, "$anchor", ggo_json_get_string (schema, "$dynamicAnchor", NULL));

  if (id != NULL && !(self->is_old && ggo_json_get (schema, "$ref") != NULL))
    {
      const char *uri = resolve (self, base, id, work);

      add_name (self, uri, schema);
      if (uri != NULL && strchr (uri, '#') == NULL)
        base = uri;
    }
  if (anchor != NULL)
    {
      g_autofree char *fragment = g_strconcat ("#", anchor, NULL);

      add_name (self, resolve (self, base, fragment, work), schema);
    }
  return base;
}

typedef enum
{
  SCHEMAS, /* one, or an array */
  MAP,     /* of schemas */
  UNKNOWN, /* A pointer may lead here, but an id means nothing */
} Role;

static Role
find_role (const char *keyword)
{
  static const char *const schemas[] = {
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
    NULL,
  };
  static const char *const maps[] = {
    "$defs",      "definitions", "dependencies", "dependentSchemas", "patternProperties",
    "properties", NULL
  };

  return g_strv_contains (maps, keyword)      ? MAP
         : g_strv_contains (schemas, keyword) ? SCHEMAS
                                              : UNKNOWN;
}

/* The document's depth is limited. */
static void
scan (GgoReferences *self, const GgoJson *value, Role role, const char *base, GgoWork *work)
{
  gboolean is_object = ggo_json_type (value) == GGO_JSON_OBJECT;

  if (!is_object && ggo_json_type (value) != GGO_JSON_ARRAY)
    return;
  if (is_object && role == SCHEMAS)
    base = add_names (self, value, base, work);

  for (gsize i = 0; i < ggo_json_length (value) && ggo_work_step (work, 8); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (value, i), "");
      Role inner = role == MAP ? SCHEMAS : role == SCHEMAS && is_object ? find_role (key) : role;

      if (g_str_equal (key, "$ref"))
        g_hash_table_insert (self->bases, (gpointer) ggo_json_at (value, i), (gpointer) base);
      scan (self, ggo_json_at (value, i), inner, base, work);
    }
}

GgoReferences *
ggo_references_new (const GgoJson *root, gboolean is_old, GgoWork *work)
{
  GgoReferences *self = g_new (GgoReferences, 1);

  *self = (GgoReferences){
    .is_old = is_old,
    .strings = g_string_chunk_new (1024),
    .schemas = g_hash_table_new (g_str_hash, g_str_equal),
    .bases = g_hash_table_new (NULL, NULL),
  };
  add_name (self, DEFAULT_BASE, root);
  scan (self, root, SCHEMAS, DEFAULT_BASE, work);
  return self;
}

void
ggo_references_free (GgoReferences *self)
{
  g_hash_table_unref (self->schemas);
  g_hash_table_unref (self->bases);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static const GgoJson *
follow_pointer (const GgoJson *value, const char *fragment, GgoWork *work)
{
  g_autofree char *pointer = g_uri_unescape_string (fragment, NULL);
  g_autoptr (GString) key = g_string_new (NULL);

  for (const char *p = pointer != NULL ? pointer : fragment; *p == '/' && value != NULL;)
    {
      guint64 index;

      g_string_truncate (key, 0);
      for (p++; *p != '\0' && *p != '/'; p++)
        if (p[0] == '~' && (p[1] == '0' || p[1] == '1'))
          g_string_append_c (key, *++p == '0' ? '~' : '/');
        else
          g_string_append_c (key, *p);

      ggo_work_step (work, ggo_json_length (value) / 2);
      if (ggo_json_type (value) != GGO_JSON_ARRAY)
        value = ggo_json_get (value, key->str);
      else
        value = g_ascii_string_to_unsigned (key->str, 10, 0, G_MAXINT32, &index, NULL)
                    ? ggo_json_at (value, index)
                    : NULL;
    }
  return value;
}

const GgoJson *
ggo_references_follow (GgoReferences *self, const GgoJson *reference, GgoWork *work)
{
  const char *text = ggo_json_to_string (reference, ""),
             *base = g_hash_table_lookup (self->bases, reference);
  const char *uri = resolve (self, base != NULL ? base : DEFAULT_BASE, text, work);
  const GgoJson *target = uri != NULL ? g_hash_table_lookup (self->schemas, uri) : NULL;

  if (target == NULL && uri != NULL)
    {
      g_autofree char *name = g_strndup (uri, strcspn (uri, "#"));
      const GgoJson *document = g_hash_table_lookup (self->schemas, name);
      const char *fragment = uri + strlen (name);

      if (document == NULL)
        ggo_work_fail (work, GGO_ERROR_UNSUPPORTED, _ ("“%.200s” is in another document"), text);
      else if (fragment[1] == '/' && (target = follow_pointer (document, fragment + 1, work)))
        add_name (self, uri, target);
    }

  if (target == NULL)
    ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("there is nothing at “%.200s”"), text);
  return work->failed ? NULL : target;
}
