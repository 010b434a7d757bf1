#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

static void
weight_free (gpointer data)
{
  GgoWeight *weight = data;

  g_clear_object (&weight->tensor);
  g_clear_object (&weight->widened);
  g_free (weight->foreign_type);
  g_free (weight->name);
  g_free (weight);
}

static void
metadata_free (gpointer data)
{
  GgoMetadata *metadata = data;

  g_clear_pointer (&metadata->encoded, g_bytes_unref);
  g_clear_pointer (&metadata->exact, g_variant_unref);
  g_clear_pointer (&metadata->value, g_variant_unref);
  g_free (metadata->key);
  g_free (metadata);
}

guint
ggo_weight_hash_name (gconstpointer name)
{
  static gsize secret;
  guint64 hash;

  if (g_once_init_enter (&secret))
    g_once_init_leave (&secret, g_random_int () | 1);

  hash = secret;
  for (const guchar *byte = name; *byte != '\0'; byte++)
    {
      hash = (hash ^ *byte) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      hash ^= hash >> 32;
    }
  return (guint) hash;
}

GgoWeightTable *
ggo_weight_table_new (void)
{
  GgoWeightTable *table = g_atomic_rc_box_new0 (GgoWeightTable);

  table->weights = g_ptr_array_new_with_free_func (weight_free);
  table->weights_by_name = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  table->metadata = g_ptr_array_new_with_free_func (metadata_free);
  table->metadata_by_key = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  table->files = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_data_file_unref);
  return table;
}

GgoWeightTable *
ggo_weight_table_ref (GgoWeightTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
table_clear (gpointer data)
{
  GgoWeightTable *table = data;

  g_ptr_array_unref (table->files);
  g_hash_table_unref (table->metadata_by_key);
  g_ptr_array_unref (table->metadata);
  g_hash_table_unref (table->weights_by_name);
  g_ptr_array_unref (table->weights);
}

void
ggo_weight_table_unref (GgoWeightTable *table)
{
  g_atomic_rc_box_release_full (table, table_clear);
}

static void
insert_weight (GgoWeightTable *table, GgoWeight *weight)
{
  g_ptr_array_add (table->weights, weight);
  g_hash_table_insert (table->weights_by_name, weight->name, weight);
}

static void
insert_metadata (GgoWeightTable *table, GgoMetadata *metadata)
{
  g_ptr_array_add (table->metadata, metadata);
  g_hash_table_insert (table->metadata_by_key, metadata->key, metadata);
}

GgoWeightTable *
ggo_weight_table_copy (const GgoWeightTable *table, gboolean with_metadata, guint first, guint end)
{
  GgoWeightTable *copy = ggo_weight_table_new ();

  copy->format = table->format;
  copy->is_private = table->is_private;
  for (guint i = first; i < end; i++)
    {
      GgoWeight *weight = g_memdup2 (table->weights->pdata[i], sizeof *weight);

      weight->name = g_strdup (weight->name);
      g_object_ref (weight->tensor);
      insert_weight (copy, weight);
    }

  for (guint i = 0; i < table->metadata->len && with_metadata; i++)
    {
      GgoMetadata *metadata = g_memdup2 (table->metadata->pdata[i], sizeof *metadata);

      metadata->key = g_strdup (metadata->key);
      g_variant_ref (metadata->value);
      if (metadata->encoded != NULL)
        g_bytes_ref (metadata->encoded);
      insert_metadata (copy, metadata);
    }
  return copy;
}

/* Returns a terminated copy of @name, if the table has room for it. */
static char *
admit_name (GgoWeightTable *table,
            gboolean is_tensor,
            const char *name,
            gsize length,
            GError **error)
{
  GHashTable *index = is_tensor ? table->weights_by_name : table->metadata_by_key;
  guint limit = is_tensor ? GGO_WEIGHT_MAX_TENSORS : GGO_WEIGHT_MAX_KEYS;
  g_autofree char *copy = NULL;

  if (g_hash_table_size (index) >= limit)
    g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                 is_tensor ? _ ("There are more than %u tensors")
                           : _ ("There are more than %u metadata keys"),
                 limit);
  else if (length > GGO_WEIGHT_MAX_NAME_LENGTH)
    g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                 is_tensor ? _ ("The name of a tensor has more than %d bytes")
                           : _ ("A metadata key has more than %d bytes"),
                 GGO_WEIGHT_MAX_NAME_LENGTH);
  else if (!g_utf8_validate_len (name, length, NULL))
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                         is_tensor ? _ ("The name of a tensor is not valid UTF-8")
                                   : _ ("A metadata key is not valid UTF-8"));
  else if (g_hash_table_contains (index, copy = g_strndup (name, length)))
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                 is_tensor ? _ ("The tensor “%s” appears twice")
                           : _ ("The metadata key “%s” appears twice"),
                 copy);
  else
    return g_steal_pointer (&copy);
  return NULL;
}

GgoWeight *
ggo_weight_table_add_weight (GgoWeightTable *table, const char *name, gsize length, GError **error)
{
  char *copy = admit_name (table, TRUE, name, length, error);
  GgoWeight *weight;

  if (copy == NULL)
    return NULL;

  weight = g_new0 (GgoWeight, 1);
  weight->name = copy;
  insert_weight (table, weight);
  return weight;
}

GgoMetadata *
ggo_weight_table_add_metadata (GgoWeightTable *table, const char *key, gsize length, GError **error)
{
  char *copy = admit_name (table, FALSE, key, length, error);
  GgoMetadata *metadata;

  if (copy == NULL)
    return NULL;

  metadata = g_new0 (GgoMetadata, 1);
  metadata->key = copy;
  insert_metadata (table, metadata);
  return metadata;
}

GgoWeight *
ggo_weight_table_find_weight (const GgoWeightTable *table, const char *name)
{
  return g_hash_table_lookup (table->weights_by_name, name);
}

GgoMetadata *
ggo_weight_table_find_metadata (const GgoWeightTable *table, const char *key)
{
  return g_hash_table_lookup (table->metadata_by_key, key);
}

void
ggo_weight_table_remove_metadata (GgoWeightTable *table, const char *key)
{
  gpointer metadata;

  if (g_hash_table_steal_extended (table->metadata_by_key, key, NULL, &metadata))
    g_ptr_array_remove (table->metadata, metadata);
}

/* @name is the field of @entry that @index has it by. */
static gboolean
rename_entry (GHashTable *index, gpointer entry, char **name, const char *to)
{
  if (g_hash_table_contains (index, to))
    return FALSE;

  g_hash_table_remove (index, *name);
  g_free (*name);
  *name = g_strdup (to);
  return g_hash_table_insert (index, *name, entry);
}

gboolean
ggo_weight_table_rename_weight (GgoWeightTable *table, const char *from, const char *to)
{
  GgoWeight *weight = ggo_weight_table_find_weight (table, from);

  return weight != NULL && rename_entry (table->weights_by_name, weight, &weight->name, to);
}

gboolean
ggo_weight_table_rename_metadata (GgoWeightTable *table, const char *from, const char *to)
{
  GgoMetadata *metadata = ggo_weight_table_find_metadata (table, from);

  return metadata != NULL && rename_entry (table->metadata_by_key, metadata, &metadata->key, to);
}

gboolean
ggo_weight_set_foreign_type (GgoWeight *weight, char *name)
{
  static const char *const names[] = {
    [GGO_BYTE_FLOAT_E4M3] = "F8_E4M3",
    [GGO_BYTE_FLOAT_E5M2] = "F8_E5M2",
    [GGO_BYTE_FLOAT_E8M0] = "F8_E8M0",
  };

  weight->foreign_type = name;
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strcmp0 (names[i], name) == 0)
      {
        weight->type = GGO_DATA_TYPE_U8;
        weight->encoding = (GgoByteFloat) i;
      }
  return weight->type != GGO_DATA_TYPE_INVALID;
}

gboolean
ggo_weight_measure (GgoWeight *weight, GError **error)
{
  gint64 block_length = (gint64) ggo_data_type_get_block_n_elements (weight->type);
  gint64 row_length = weight->rank > 0 ? weight->shape[weight->rank - 1] : 1;
  guint64 size = ggo_data_type_get_block_byte_size (weight->type);

  if (row_length % block_length != 0)
    return ggo_weight_fail (
        error, GGO_ERROR_MALFORMED,
        _ ("The tensor “%s” has rows of %" PRId64 " elements, which do not fill blocks of %s"),
        weight->name, row_length, ggo_data_type_get_name (weight->type));

  for (gsize i = 0; i < weight->rank; i++)
    {
      gint64 extent = i + 1 < weight->rank ? weight->shape[i] : row_length / block_length;

      if (extent < 0 || !g_uint64_checked_mul (&size, size, extent))
        return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                                _ ("The size of the tensor “%s” overflows"), weight->name);
    }

  weight->size = size;
  return TRUE;
}

gboolean
ggo_weight_locate (GgoWeight *weight, GgoDataFile *file, guint64 start, GError **error)
{
  guint64 end;

  /* Writers leave out the padding before an empty tensor at the end. */
  if (weight->size == 0)
    {
      weight->file = file;
      return TRUE;
    }

  if (!g_uint64_checked_add (&start, start, weight->offset) ||
      !g_uint64_checked_add (&end, start, weight->size))
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("The offset of the tensor “%s” overflows"), weight->name);
  if (end > ggo_data_file_get_size (file))
    return ggo_weight_fail (
        error, GGO_ERROR_MALFORMED,
        _ ("The file is truncated: it has %" PRIu64 " bytes, and the tensor “%s” ends at %" PRIu64),
        ggo_data_file_get_size (file), weight->name, end);

  weight->file = file;
  weight->file_offset = start;
  return TRUE;
}
