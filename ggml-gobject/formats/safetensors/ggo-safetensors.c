#include "ggml-gobject/formats/safetensors/ggo-safetensors-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-file-window-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <string.h>

#define LENGTH_SIZE 8
#define MAX_HEADER_SIZE 100000000 /* the format's own limit */
#define METADATA_KEY "__metadata__"

static const char *const type_names[] = {
  [GGO_DATA_TYPE_F32] = "F32", [GGO_DATA_TYPE_F16] = "F16", [GGO_DATA_TYPE_BF16] = "BF16",
  [GGO_DATA_TYPE_I8] = "I8",   [GGO_DATA_TYPE_I16] = "I16", [GGO_DATA_TYPE_I32] = "I32",
  [GGO_DATA_TYPE_I64] = "I64", [GGO_DATA_TYPE_U8] = "U8",   [GGO_DATA_TYPE_U16] = "U16",
  [GGO_DATA_TYPE_U32] = "U32", [GGO_DATA_TYPE_U64] = "U64", [GGO_DATA_TYPE_BOOL] = "BOOL",
};

static GgoDataType
type_from_name (const char *name)
{
  for (gsize type = 0; type < G_N_ELEMENTS (type_names); type++)
    if (g_strcmp0 (type_names[type], name) == 0)
      return type;
  return GGO_DATA_TYPE_INVALID;
}

gboolean
ggo_safetensors_sniff (GBytes *start)
{
  gsize size;
  const char *data = g_bytes_get_data (start, &size);

  /* The upper half of the length is zero, as far as a truncated file has it. */
  if (size <= 4 || memcmp (data + 4, "\0\0\0\0", MIN (size - 4, 4)) != 0)
    return FALSE;
  return size <= LENGTH_SIZE || data[LENGTH_SIZE] == '{' || g_ascii_isspace (data[LENGTH_SIZE]);
}

static gboolean
read_metadata (const GgoJson *object, GgoWeightTable *table, GError **error)
{
  if (ggo_json_type (object) != GGO_JSON_OBJECT)
    return TRUE;

  for (gsize i = 0; i < ggo_json_length (object); i++)
    {
      const GgoJson *key = ggo_json_key_at (object, i);
      const GgoJson *value = ggo_json_at (object, i);
      GgoMetadata *metadata;

      /* The format allows only strings. Anything else is no reason to refuse the tensors. */
      if (ggo_json_type (value) != GGO_JSON_STRING)
        continue;

      metadata = ggo_weight_table_add_metadata (table, ggo_json_to_string (key, ""),
                                                ggo_json_length (key), error);
      if (metadata == NULL)
        return FALSE;
      metadata->type = GGO_METADATA_TYPE_STRING;
      metadata->value = g_variant_ref_sink (g_variant_new_take_string (
          g_utf8_make_valid (ggo_json_to_string (value, ""), (gssize) ggo_json_length (value))));
    }
  return TRUE;
}

static gboolean
read_weight (const GgoJson *object, GgoWeight *weight, GError **error)
{
  const char *type_name = ggo_json_get_string (object, "dtype", NULL);
  const GgoJson *shape = ggo_json_get (object, "shape");
  const GgoJson *offsets = ggo_json_get (object, "data_offsets");
  gint64 begin = ggo_json_to_int (ggo_json_at (offsets, 0), -1);
  gint64 end = ggo_json_to_int (ggo_json_at (offsets, 1), -1);

  if (type_name == NULL || ggo_json_type (shape) != GGO_JSON_ARRAY || begin < 0 || end < begin)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("The tensor “%s” lacks a valid dtype, shape or data_offsets"),
                            weight->name);
  if (ggo_json_length (shape) > GGO_WEIGHT_MAX_RANK)
    return ggo_weight_fail (error, GGO_ERROR_LIMIT,
                            _ ("The tensor “%s” has more than %d dimensions"), weight->name,
                            GGO_WEIGHT_MAX_RANK);

  weight->offset = begin;
  weight->rank = ggo_json_length (shape);
  for (gsize i = 0; i < weight->rank; i++)
    if ((weight->shape[i] = ggo_json_to_int (ggo_json_at (shape, i), -1)) < 0)
      return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                              _ ("The tensor “%s” has an invalid shape"), weight->name);

  weight->type = type_from_name (type_name);
  if (weight->type == GGO_DATA_TYPE_INVALID &&
      !ggo_weight_set_foreign_type (
          weight, g_utf8_make_valid (type_name, (gssize) MIN (strlen (type_name), 32))))
    {
      weight->size = end - begin;
      return TRUE;
    }

  if (!ggo_weight_measure (weight, error))
    return FALSE;
  if (weight->size != (guint64) (end - begin))
    return ggo_weight_fail (
        error, GGO_ERROR_MALFORMED,
        _ ("The tensor “%s” has %" PRId64 " bytes, but its shape and type need %" PRIu64),
        weight->name, end - begin, weight->size);
  return TRUE;
}

gboolean
ggo_safetensors_read (GgoDataFile *file,
                      GgoWeightTable *weights,
                      GgoWeightTable *metadata,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GgoJsonDocument) document = NULL;
  g_auto (GgoFileWindow) window = { .file = file, .cancellable = cancellable };
  gsize size = ggo_data_file_get_size (file);
  const void *data = ggo_file_window_peek (&window, 0, MIN (size, LENGTH_SIZE), error);
  const GgoJson *root;
  guint64 length = 0;

  if (data == NULL)
    return FALSE;
  memcpy (&length, data, MIN (size, LENGTH_SIZE));
  if (length > MAX_HEADER_SIZE)
    return ggo_weight_fail (error, GGO_ERROR_LIMIT, _ ("The header is larger than %d bytes"),
                            MAX_HEADER_SIZE);
  if (LENGTH_SIZE + length > size)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("The file is truncated: it ends inside its header, at byte %zu"),
                            size);

  data = ggo_file_window_peek (&window, LENGTH_SIZE, length, error);
  document = data != NULL ? ggo_json_parse (data, length, cancellable, error) : NULL;
  if (document == NULL)
    return FALSE;
  root = ggo_json_document_get_root (document);
  if (ggo_json_type (root) != GGO_JSON_OBJECT)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, _ ("The header is not a JSON object"));
  if (ggo_json_length (root) > GGO_WEIGHT_MAX_TENSORS + (ggo_json_get (root, METADATA_KEY) != NULL))
    return ggo_weight_fail (error, GGO_ERROR_LIMIT, _ ("There are more than %d tensors"),
                            GGO_WEIGHT_MAX_TENSORS);

  for (gsize i = 0; i < ggo_json_length (root); i++)
    {
      const GgoJson *key = ggo_json_key_at (root, i);
      const char *name = ggo_json_to_string (key, "");
      GgoWeight *weight;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (g_str_equal (name, METADATA_KEY))
        continue;

      weight = ggo_weight_table_add_weight (weights, name, ggo_json_length (key), error);
      if (weight == NULL || !read_weight (ggo_json_at (root, i), weight, error) ||
          !ggo_weight_locate (weight, file, LENGTH_SIZE + length, error))
        return FALSE;
    }

  return read_metadata (ggo_json_get (root, METADATA_KEY), metadata, error);
}

static void
write_metadata (GString *header, const GgoWeightTable *table)
{
  g_string_append (header, "\"" METADATA_KEY "\":{");
  for (guint i = 0; i < table->metadata->len; i++)
    {
      const GgoMetadata *metadata = table->metadata->pdata[i];

      if (i > 0)
        g_string_append_c (header, ',');
      ggo_json_append_string (header, metadata->key, -1);
      g_string_append_c (header, ':');
      ggo_json_append_string (header, g_variant_get_string (metadata->value, NULL), -1);
    }
  g_string_append_c (header, '}');
}

gboolean
ggo_safetensors_check_weight (const GgoWeight *weight, GError **error)
{
  if (weight->type >= G_N_ELEMENTS (type_names) || type_names[weight->type] == NULL)
    return ggo_weight_fail (error, GGO_ERROR_TYPE,
                            _ ("safetensors cannot store the tensor “%s” of type %s; use GGUF"),
                            weight->name, ggo_data_type_get_name (weight->type));
  if (g_str_equal (weight->name, METADATA_KEY))
    return ggo_weight_fail (error, GGO_ERROR_INVALID_ARGUMENT,
                            _ ("safetensors reserves the name “__metadata__”"));
  return TRUE;
}

static void
write_weight (GString *header, const GgoWeight *weight)
{
  ggo_json_append_string (header, weight->name, -1);
  g_string_append_printf (header, ":{\"dtype\":\"%s\",\"shape\":[", type_names[weight->type]);
  for (gsize i = 0; i < weight->rank; i++)
    g_string_append_printf (header, "%s%" G_GINT64_FORMAT, i > 0 ? "," : "", weight->shape[i]);
  g_string_append_printf (header,
                          "],\"data_offsets\":[%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "]}",
                          weight->offset, weight->offset + weight->size);
}

static int
compare_widths (gconstpointer a, gconstpointer b)
{
  return (int) ggo_data_type_get_block_byte_size ((*(GgoWeight *const *) b)->type) -
         (int) ggo_data_type_get_block_byte_size ((*(GgoWeight *const *) a)->type);
}

GBytes *
ggo_safetensors_write_header (GgoWeightTable *table, GError **error)
{
  g_autoptr (GString) header = g_string_new_len ("\0\0\0\0\0\0\0\0{", LENGTH_SIZE + 1);
  guint64 offset = 0;
  guint64 length;

  if (table->metadata->len > 0)
    write_metadata (header, table);

  /* Gaps are not allowed, so the way to align every tensor is to put the wider types first. */
  g_ptr_array_sort (table->weights, compare_widths);

  for (guint i = 0; i < table->weights->len; i++)
    {
      GgoWeight *weight = table->weights->pdata[i];

      if (i > 0 || table->metadata->len > 0)
        g_string_append_c (header, ',');
      weight->offset = offset;
      offset += weight->size;
      write_weight (header, weight);
    }

  g_string_append_c (header, '}');
  while (header->len % 64 != 0)
    g_string_append_c (header, ' ');

  length = header->len - LENGTH_SIZE;
  if (length > MAX_HEADER_SIZE)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("The header would be larger than %d bytes"), MAX_HEADER_SIZE);
      return NULL;
    }
  memcpy (header->str, &length, LENGTH_SIZE);
  return g_string_free_to_bytes (g_steal_pointer (&header));
}
