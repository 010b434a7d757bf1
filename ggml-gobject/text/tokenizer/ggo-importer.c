#include "ggml-gobject/text/tokenizer/ggo-importer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

GVariant *
ggo_importer_get (const GgoImporter *self, const char *key, const char *type)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (self->table, key);

  return metadata != NULL && g_variant_is_of_type (metadata->value, G_VARIANT_TYPE (type))
             ? metadata->value
             : NULL;
}

GVariant *
ggo_importer_get_checked (const GgoImporter *self, const char *key, const char *type)
{
  GVariant *value = ggo_importer_get (self, key, type);

  if (value == NULL && ggo_weight_table_find_metadata (self->table, key) != NULL)
    ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("%s has the wrong type"), key);
  return value;
}

gboolean
ggo_importer_get_boolean (const GgoImporter *self, const char *key, gboolean fallback)
{
  GVariant *value = ggo_importer_get_checked (self, key, "b");

  return value != NULL ? g_variant_get_boolean (value) : fallback;
}

const char *
ggo_importer_get_string (const GgoImporter *self, const char *key, const char *fallback)
{
  GVariant *value = ggo_importer_get_checked (self, key, "s");

  return value != NULL ? g_variant_get_string (value, NULL) : fallback;
}

gint32
ggo_importer_get_id (const GgoImporter *self, const char *key, const char *spelling)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  gint64 id =
      ggo_gguf_get_integer (self->table, key, ggo_vocabulary_find_string (vocabulary, spelling));

  return id >= 0 && id < vocabulary->size ? (gint32) id : -1;
}

GVariant *
ggo_importer_get_strings (const GgoImporter *self, const char *key)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (self->table, key);

  if (ggo_importer_get (self, key, "as") != NULL)
    return metadata->exact != NULL ? metadata->exact : metadata->value;
  ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("The file has no list of strings %s"), key);
  return NULL;
}

void
ggo_importer_copy_string (GVariant *strings, gsize i, GString *out)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (strings, i);
  gboolean is_text = g_variant_is_of_type (child, G_VARIANT_TYPE_STRING);
  gsize length = g_variant_get_size (child);
  GgoWork trial = { 0 };

  g_string_truncate (out, 0);
  if (length > 0 && (is_text || ggo_work_validate (&trial, g_variant_get_data (child), length)))
    g_string_append_len (out, g_variant_get_data (child), (gssize) length - is_text);
}

gconstpointer
ggo_importer_get_numbers (const GgoImporter *self,
                          const char *key,
                          const char *type,
                          gsize size,
                          gsize count)
{
  GVariant *value = ggo_importer_get (self, key, type);

  if (value != NULL && g_variant_n_children (value) < count)
    ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("%s is shorter than the vocabulary"), key);
  return value != NULL && !self->work->failed ? g_variant_get_fixed_array (value, &count, size)
                                              : NULL;
}

void
ggo_importer_take_stages (const GgoImporter *self, GgoJsonDocument *document)
{
  ggo_pipeline_read_stages (self->pipeline, ggo_json_document_get_root (document), self->work);
  ggo_json_document_free (document);
}
