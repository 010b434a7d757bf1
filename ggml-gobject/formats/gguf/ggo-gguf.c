#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"

#include <string.h>

const GgoGgufValueType ggo_gguf_value_types[GGO_N_METADATA_TYPES] = {
  [GGO_METADATA_TYPE_U8] = { 0, 1, "y", 1 },     [GGO_METADATA_TYPE_I8] = { 1, 1, "n", 2 },
  [GGO_METADATA_TYPE_U16] = { 2, 2, "q", 2 },    [GGO_METADATA_TYPE_I16] = { 3, 2, "n", 2 },
  [GGO_METADATA_TYPE_U32] = { 4, 4, "u", 4 },    [GGO_METADATA_TYPE_I32] = { 5, 4, "i", 4 },
  [GGO_METADATA_TYPE_F32] = { 6, 4, "d", 8 },    [GGO_METADATA_TYPE_BOOL] = { 7, 1, "b", 1 },
  [GGO_METADATA_TYPE_STRING] = { 8, 0, "s", 0 }, [GGO_METADATA_TYPE_U64] = { 10, 8, "t", 8 },
  [GGO_METADATA_TYPE_I64] = { 11, 8, "x", 8 },   [GGO_METADATA_TYPE_F64] = { 12, 8, "d", 8 },
};

/* Types of ggml that we lack, by their codes. */
static const char *const foreign_names[] = {
  [9] = "Q8_1",
  [15] = "Q8_K",
  [28] = "F64",
  [43] = "F8_E4M3",
};

GgoDataType
ggo_gguf_type_from_code (guint32 code, char **foreign_name)
{
  GgoDataType type = ggo_data_type_from_gguf_id (code);

  if (type == GGO_DATA_TYPE_INVALID)
    *foreign_name = code < G_N_ELEMENTS (foreign_names) && foreign_names[code] != NULL
                        ? g_strdup (foreign_names[code])
                        : g_strdup_printf ("number %u", code);
  return type;
}

gboolean
ggo_gguf_type_to_code (GgoDataType type, guint32 *code)
{
  int id = ggo_data_type_get_gguf_id (type);

  *code = (guint32) id;
  return id >= 0;
}

gint64
ggo_gguf_variant_to_integer (GVariant *value)
{
  switch (g_variant_classify (value))
    {
    case G_VARIANT_CLASS_BYTE:
      return g_variant_get_byte (value);
    case G_VARIANT_CLASS_INT16:
      return g_variant_get_int16 (value);
    case G_VARIANT_CLASS_UINT16:
      return g_variant_get_uint16 (value);
    case G_VARIANT_CLASS_INT32:
      return g_variant_get_int32 (value);
    case G_VARIANT_CLASS_UINT32:
      return g_variant_get_uint32 (value);
    case G_VARIANT_CLASS_INT64:
      return g_variant_get_int64 (value);
    case G_VARIANT_CLASS_UINT64:
      return MAX ((gint64) g_variant_get_uint64 (value), -1);
    default:
      return -1;
    }
}

gint64
ggo_gguf_get_integer (const GgoWeightTable *table, const char *key, gint64 fallback)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (table, key);

  return metadata != NULL ? ggo_gguf_variant_to_integer (metadata->value) : fallback;
}

char *
ggo_gguf_split_name (const char *prefix, guint index, guint count)
{
  return g_strdup_printf ("%s-%05u-of-%05u.gguf", prefix, index + 1, count);
}

char *
ggo_gguf_split_prefix (const char *name, guint index, guint count)
{
  g_autofree char *suffix = ggo_gguf_split_name ("", index, count);

  return g_str_has_suffix (name, suffix) ? g_strndup (name, strlen (name) - strlen (suffix)) : NULL;
}
