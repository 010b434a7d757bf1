#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"

#include <string.h>

const GgoGgufValueType ggo_gguf_value_types[GGO_N_METADATA_TYPES] = {
  [GGO_METADATA_TYPE_U8] = { 0, 1, "y", 1 },     [GGO_METADATA_TYPE_I8] = { 1, 1, "n", 2 },
  [GGO_METADATA_TYPE_U16] = { 2, 2, "q", 2 },    [GGO_METADATA_TYPE_I16] = { 3, 2, "n", 2 },
  [GGO_METADATA_TYPE_U32] = { 4, 4, "u", 4 },    [GGO_METADATA_TYPE_I32] = { 5, 4, "i", 4 },
  [GGO_METADATA_TYPE_F32] = { 6, 4, "d", 8 },    [GGO_METADATA_TYPE_BOOL] = { 7, 1, "b", 1 },
  [GGO_METADATA_TYPE_STRING] = { 8, 0, "s", 0 }, [GGO_METADATA_TYPE_U64] = { 10, 8, "t", 8 },
  [GGO_METADATA_TYPE_I64] = { 11, 8, "x", 8 },   [GGO_METADATA_TYPE_F64] = { 12, 8, "d", 8 },
};

/* By their codes in the file. The gaps are types that ggml has dropped. */
static const struct
{
  GgoDataType type;
  const char *foreign_name;
} tensor_types[] = {
  [0] = { .type = GGO_DATA_TYPE_F32 },     [1] = { .type = GGO_DATA_TYPE_F16 },
  [2] = { .type = GGO_DATA_TYPE_Q4_0 },    [3] = { .type = GGO_DATA_TYPE_Q4_1 },
  [6] = { .type = GGO_DATA_TYPE_Q5_0 },    [7] = { .type = GGO_DATA_TYPE_Q5_1 },
  [8] = { .type = GGO_DATA_TYPE_Q8_0 },    [9] = { .foreign_name = "Q8_1" },
  [10] = { .type = GGO_DATA_TYPE_Q2_K },   [11] = { .type = GGO_DATA_TYPE_Q3_K },
  [12] = { .type = GGO_DATA_TYPE_Q4_K },   [13] = { .type = GGO_DATA_TYPE_Q5_K },
  [14] = { .type = GGO_DATA_TYPE_Q6_K },   [15] = { .foreign_name = "Q8_K" },
  [16] = { .foreign_name = "IQ2_XXS" },    [17] = { .foreign_name = "IQ2_XS" },
  [18] = { .foreign_name = "IQ3_XXS" },    [19] = { .foreign_name = "IQ1_S" },
  [20] = { .type = GGO_DATA_TYPE_IQ4_NL }, [21] = { .foreign_name = "IQ3_S" },
  [22] = { .foreign_name = "IQ2_S" },      [23] = { .type = GGO_DATA_TYPE_IQ4_XS },
  [24] = { .type = GGO_DATA_TYPE_I8 },     [25] = { .type = GGO_DATA_TYPE_I16 },
  [26] = { .type = GGO_DATA_TYPE_I32 },    [27] = { .type = GGO_DATA_TYPE_I64 },
  [28] = { .foreign_name = "F64" },        [29] = { .foreign_name = "IQ1_M" },
  [30] = { .type = GGO_DATA_TYPE_BF16 },   [34] = { .foreign_name = "TQ1_0" },
  [35] = { .foreign_name = "TQ2_0" },      [39] = { .foreign_name = "MXFP4" },
  [40] = { .foreign_name = "NVFP4" },      [41] = { .foreign_name = "Q1_0" },
};

GgoDataType
ggo_gguf_type_from_code (guint32 code, char **foreign_name)
{
  gboolean listed = code < G_N_ELEMENTS (tensor_types);

  if (listed && tensor_types[code].type != GGO_DATA_TYPE_INVALID)
    return tensor_types[code].type;

  if (listed && tensor_types[code].foreign_name != NULL)
    *foreign_name = g_strdup (tensor_types[code].foreign_name);
  else
    *foreign_name = g_strdup_printf ("number %u", code);
  return GGO_DATA_TYPE_INVALID;
}

gboolean
ggo_gguf_type_to_code (GgoDataType type, guint32 *code)
{
  for (*code = 0; *code < G_N_ELEMENTS (tensor_types); ++*code)
    if (tensor_types[*code].type == type)
      return TRUE;
  return FALSE;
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
