#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <string.h>

#define VERSION 3

/* What the format's specification allows, and ggml enforces. */
#define MAX_RANK 4
#define MAX_NAME_LENGTH 63

static void
append_integer (GString *out, guint64 value, gsize size)
{
  g_string_append_len (out, (const char *) &value, (gssize) size);
}

static void
append_text (GString *out, const char *text, gsize length)
{
  append_integer (out, length, 8);
  if (length > 0)
    g_string_append_len (out, text, (gssize) length);
}

/* An integer of any variant type, extended to 64 bits. */
static gboolean
get_integer (GVariant *value, guint64 *bits, gboolean *negative)
{
  gsize size = g_variant_get_size (value);
  GVariantClass class = g_variant_classify (value);

  if (strchr ("ynqiuxt", (int) class) == NULL)
    return FALSE;

  *bits = 0;
  memcpy (bits, g_variant_get_data (value), size);
  *negative = strchr ("nix", (int) class) != NULL && *bits >> (8 * size - 1) != 0;
  if (*negative)
    *bits |= G_MAXUINT64 << (8 * size - 1);
  return TRUE;
}

static gboolean
append_as_integer (GString *out, GVariant *value, GgoMetadataType type)
{
  const GgoGgufValueType *info = &ggo_gguf_value_types[type];
  gboolean is_signed = strchr ("nix", info->variant_type[0]) != NULL;
  guint64 max = G_MAXUINT64 >> (64 - 8 * info->size + is_signed);
  gboolean negative;
  guint64 bits;

  if (!get_integer (value, &bits, &negative) || (negative ? !is_signed || ~bits > max : bits > max))
    return FALSE;
  append_integer (out, bits, info->size);
  return TRUE;
}

static gboolean
append_as_float (GString *out, GVariant *value, GgoMetadataType type)
{
  gboolean negative;
  guint64 bits;
  double number;
  float single;

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    number = g_variant_get_double (value);
  else if (get_integer (value, &bits, &negative))
    number = negative ? (double) (gint64) bits : (double) bits;
  else
    return FALSE;

  single = (float) number;
  if (type == GGO_METADATA_TYPE_F64)
    g_string_append_len (out, (const char *) &number, sizeof number);
  else
    g_string_append_len (out, (const char *) &single, sizeof single);
  return type == GGO_METADATA_TYPE_F64 || !isinf (single) || isinf (number);
}

static gboolean
append_as (GString *out, GVariant *value, GgoMetadataType type)
{
  const char *text;
  gsize length;

  switch (type)
    {
    case GGO_METADATA_TYPE_F32:
    case GGO_METADATA_TYPE_F64:
      return append_as_float (out, value, type);
    case GGO_METADATA_TYPE_BOOL:
      if (!g_variant_is_of_type (value, G_VARIANT_TYPE_BOOLEAN))
        return FALSE;
      append_integer (out, g_variant_get_boolean (value), 1);
      return TRUE;
    case GGO_METADATA_TYPE_STRING:
      if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING))
        text = g_variant_get_string (value, &length);
      else if (g_variant_is_of_type (value, G_VARIANT_TYPE_BYTESTRING))
        text = g_variant_get_fixed_array (value, &length, 1);
      else
        return FALSE;
      append_text (out, text, length);
      return TRUE;
    default:
      return append_as_integer (out, value, type);
    }
}

static gboolean
is_array (const GVariantType *variant_type, GgoMetadataType type)
{
  return g_variant_type_is_array (variant_type) &&
         !(type == GGO_METADATA_TYPE_STRING &&
           g_variant_type_equal (variant_type, G_VARIANT_TYPE_BYTESTRING));
}

/* Settles @type for values of @variant_type, if the caller has left it open. */
static gboolean
choose_type (const GVariantType *variant_type, GgoMetadataType *type, GError **error)
{
  g_autofree char *name = NULL;

  if (*type != GGO_METADATA_TYPE_NONE)
    return TRUE;

  name = g_variant_type_dup_string (variant_type);
  for (*type = GGO_METADATA_TYPE_U8; *type < GGO_N_METADATA_TYPES; ++*type)
    if (*type != GGO_METADATA_TYPE_I8 &&
        g_str_equal (ggo_gguf_value_types[*type].variant_type, name))
      return TRUE;
  return ggo_weight_fail (error, GGO_ERROR_TYPE,
                          _ ("GGUF cannot store a value of the variant type “%s”"), name);
}

static gboolean
append_scalar (GString *out, GVariant *value, GgoMetadataType type, GError **error)
{
  return append_as (out, value, type) ||
         ggo_weight_fail (error, GGO_ERROR_TYPE,
                          _ ("A value of the variant type “%s” does not fit the type that it is to "
                             "be stored as"),
                          g_variant_get_type_string (value));
}

static GVariant *
get_element (GVariant *array, gsize index)
{
  g_autoptr (GVariant) element = g_variant_get_child_value (array, index);

  return g_variant_is_of_type (element, G_VARIANT_TYPE_VARIANT) ? g_variant_get_variant (element)
                                                                : g_steal_pointer (&element);
}

static gboolean
append_array (GString *out,
              GVariant *array,
              GgoMetadataType type,
              int depth,
              guint *n_arrays,
              GError **error)
{
  gsize count = g_variant_n_children (array);
  g_autoptr (GVariant) first = count > 0 ? get_element (array, 0) : NULL;
  const GVariantType *element_type = first != NULL
                                         ? g_variant_get_type (first)
                                         : g_variant_type_element (g_variant_get_type (array));
  gboolean nested = is_array (element_type, type) || g_variant_type_is_variant (element_type);

  if (depth > GGO_GGUF_MAX_DEPTH || ++*n_arrays > GGO_GGUF_MAX_ARRAYS)
    return ggo_weight_fail (
        error, GGO_ERROR_LIMIT,
        _ ("The value has more than %d arrays, or nests them more than %d deep"),
        GGO_GGUF_MAX_ARRAYS, GGO_GGUF_MAX_DEPTH);
  if (!nested && !choose_type (element_type, &type, error))
    return FALSE;

  append_integer (out, nested ? GGO_GGUF_ARRAY : ggo_gguf_value_types[type].code, 4);
  append_integer (out, count, 8);
  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (GVariant) element = get_element (array, i);

      if (nested && !is_array (g_variant_get_type (element), type))
        return ggo_weight_fail (error, GGO_ERROR_TYPE,
                                _ ("An array mixes arrays and other values"));
      if (nested ? !append_array (out, element, type, depth + 1, n_arrays, error)
                 : !append_scalar (out, element, type, error))
        return FALSE;
      if (out->len > GGO_GGUF_MAX_HEADER_SIZE)
        return ggo_weight_fail (error, GGO_ERROR_LIMIT,
                                _ ("The value is larger than a header may be"));
    }
  return TRUE;
}

GBytes *
ggo_gguf_encode_value (GVariant *value, GgoMetadataType type, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  guint n_arrays = 0;

  if (is_array (g_variant_get_type (value), type))
    {
      append_integer (out, GGO_GGUF_ARRAY, 4);
      if (!append_array (out, value, type, 1, &n_arrays, error))
        return NULL;
    }
  else
    {
      if (!choose_type (g_variant_get_type (value), &type, error))
        return NULL;
      append_integer (out, ggo_gguf_value_types[type].code, 4);
      if (!append_scalar (out, value, type, error))
        return NULL;
    }
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

gboolean
ggo_gguf_check_weight (const GgoWeight *weight, GError **error)
{
  guint32 code;

  if (!ggo_gguf_type_to_code (weight->type, &code))
    return ggo_weight_fail (error, GGO_ERROR_TYPE,
                            _ ("GGUF cannot store the tensor “%s” of type %s"), weight->name,
                            ggo_data_type_get_name (weight->type));
  if (weight->rank > MAX_RANK)
    return ggo_weight_fail (error, GGO_ERROR_LIMIT,
                            _ ("GGUF allows %d dimensions, and the tensor “%s” has more"), MAX_RANK,
                            weight->name);
  if (strlen (weight->name) > MAX_NAME_LENGTH)
    return ggo_weight_fail (error, GGO_ERROR_LIMIT,
                            _ ("GGUF allows names of %d bytes, and “%s” is longer"),
                            MAX_NAME_LENGTH, weight->name);
  return TRUE;
}

GBytes *
ggo_gguf_write_header (GgoWeightTable *table, gsize alignment, GError **error)
{
  g_autoptr (GString) out = g_string_new (GGO_GGUF_MAGIC);
  guint64 offset = 0;

  append_integer (out, VERSION, 4);
  append_integer (out, table->weights->len, 8);
  append_integer (out, table->metadata->len, 8);

  for (guint i = 0; i < table->metadata->len && out->len <= GGO_GGUF_MAX_HEADER_SIZE; i++)
    {
      const GgoMetadata *metadata = table->metadata->pdata[i];

      append_text (out, metadata->key, strlen (metadata->key));
      g_string_append_len (out, g_bytes_get_data (metadata->encoded, NULL),
                           (gssize) g_bytes_get_size (metadata->encoded));
    }

  for (guint i = 0; i < table->weights->len; i++)
    {
      GgoWeight *weight = table->weights->pdata[i];
      guint32 code;

      weight->offset = offset;
      offset += (weight->size + alignment - 1) / alignment * alignment;
      ggo_gguf_type_to_code (weight->type, &code);

      append_text (out, weight->name, strlen (weight->name));
      append_integer (out, weight->rank, 4);
      for (gsize axis = weight->rank; axis-- > 0;)
        append_integer (out, weight->shape[axis], 8);
      append_integer (out, code, 4);
      append_integer (out, weight->offset, 8);
    }

  if (out->len > GGO_GGUF_MAX_HEADER_SIZE)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("The header would be larger than %zu MiB"),
                   GGO_GGUF_MAX_HEADER_SIZE >> 20);
      return NULL;
    }
  return g_string_free_to_bytes (g_steal_pointer (&out));
}
