#include "ggml-gobject/formats/weights/ggo-weight-loader-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/safetensors/ggo-safetensors-private.h"
#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"

#include <string.h>

/* Enough to tell the format. */
#define START_SIZE 256

typedef struct
{
  GgoWeightTable *table;
  GgoWeightFileFlags flags;
  GCancellable *cancellable;
} Loader;

/* The table keeps the file. */
static GgoDataFile *
open_file (const Loader *loader, GFile *file, GBytes **start, GError **error)
{
  GgoDataFile *data = ggo_model_file_open (file, loader->flags, loader->cancellable, error);

  if (data == NULL)
    return NULL;

  g_ptr_array_add (loader->table->files, data);
  *start = ggo_data_file_read (data, 0, MIN (ggo_data_file_get_size (data), START_SIZE),
                               loader->cancellable, error);
  return *start != NULL ? data : NULL;
}

static gboolean
starts_with (GBytes *bytes, const char *prefix)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  return memcmp (data, prefix, MIN (size, strlen (prefix))) == 0;
}

static gboolean
is_json_object (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  gsize i = starts_with (bytes, "\xef\xbb\xbf") ? 3 : 0;

  while (i < size && g_ascii_isspace (data[i]))
    i++;
  return i < size && data[i] == '{' && !ggo_safetensors_sniff (bytes);
}

/* Adds one file's tensors to the loader's table, and its metadata to @metadata. */
static gboolean
parse (const Loader *loader,
       GgoDataFile *file,
       GBytes *start,
       GgoWeightTable *metadata,
       GError **error)
{
  GgoWeightTable *table = loader->table;
  GgoWeightFormat format;

  if (table->format == GGO_WEIGHT_FORMAT_INVALID && ggo_whisper_file_sniff (start))
    {
      table->format = GGO_WEIGHT_FORMAT_WHISPER_CPP;
      return ggo_whisper_file_read (file, table, loader->cancellable, error);
    }

  if (starts_with (start, GGO_GGUF_MAGIC))
    format = GGO_WEIGHT_FORMAT_GGUF;
  else if (ggo_safetensors_sniff (start))
    format = GGO_WEIGHT_FORMAT_SAFETENSORS;
  else if (starts_with (start, "lmgg") || starts_with (start, "fmgg") ||
           starts_with (start, "tjgg"))
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                            _ ("This is a GGML file from before GGUF; convert the model again"));
  else
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("This is neither a GGUF nor a safetensors file"));

  if (table->format != GGO_WEIGHT_FORMAT_INVALID && table->format != format)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("This shard has another format than its model"));
  table->format = format;

  return format == GGO_WEIGHT_FORMAT_GGUF
             ? ggo_gguf_read (file, table, metadata, loader->cancellable, error)
             : ggo_safetensors_read (file, table, metadata, loader->cancellable, error);
}

/* Shards lie beside the name that the caller gave, not beside the target of a link: a hub
 * cache keeps its files under their hashes, in another folder. */
static gboolean
load_shard (const Loader *loader,
            GFile *sibling,
            const char *name,
            GgoWeightTable *metadata,
            GError **error)
{
  g_autoptr (GFile) file = ggo_model_file_find (sibling, name, loader->cancellable);
  g_autoptr (GBytes) start = NULL;
  GgoDataFile *data;

  if (g_cancellable_set_error_if_cancelled (loader->cancellable, error))
    return FALSE;
  if (file == NULL)
    {
      g_autofree char *shown_name = g_filename_display_name (name);
      g_autofree char *model = g_file_get_parse_name (sibling);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: The shard “%s” is missing"),
                   model, shown_name);
      return FALSE;
    }

  data = open_file (loader, file, &start, error);
  if (data == NULL)
    return FALSE;
  if (parse (loader, data, start, metadata, error))
    return TRUE;

  ggo_model_file_prefix_error (error, file);
  return FALSE;
}

static gboolean
stays_in_folder (const char *name)
{
  g_auto (GStrv) parts = g_strsplit_set (name, "/\\", -1);

  return name[0] != '\0' && !g_path_is_absolute (name) &&
         !g_strv_contains ((const char *const *) parts, "..");
}

/* Returns the distinct file names of an index, in the order of their first use. */
static GPtrArray *
list_shards (const Loader *loader, const GgoJson *weight_map, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  if (ggo_json_type (weight_map) != GGO_JSON_OBJECT)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                   _ ("This JSON file is not an index of shards: it has no “weight_map”"));
      return NULL;
    }

  for (gsize i = 0; i < ggo_json_length (weight_map); i++)
    {
      const char *name = ggo_json_to_string (ggo_json_at (weight_map, i), "");

      if (g_cancellable_set_error_if_cancelled (loader->cancellable, error))
        return NULL;
      if (!g_hash_table_add (seen, (gpointer) name))
        continue;

      if (names->len == GGO_WEIGHT_MAX_SHARDS || strlen (name) > 1024)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                       _ ("There are more than %d shards, or a name has more than 1024 bytes"),
                       GGO_WEIGHT_MAX_SHARDS);
          return NULL;
        }
      if (!stays_in_folder (name))
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                       _ ("The shard name “%s” leaves the model's folder"), name);
          return NULL;
        }
      g_ptr_array_add (names, (gpointer) name);
    }

  return g_steal_pointer (&names);
}

static gboolean
load_indexed (const Loader *loader, GFile *index, GError **error)
{
  g_autoptr (GgoJsonDocument) document = ggo_json_load (index, loader->cancellable, error);
  const GgoJson *weight_map = ggo_json_get (ggo_json_document_get_root (document), "weight_map");
  g_autoptr (GPtrArray) shards = document != NULL ? list_shards (loader, weight_map, error) : NULL;

  if (document == NULL)
    return FALSE;
  if (shards == NULL)
    {
      ggo_model_file_prefix_error (error, index);
      return FALSE;
    }

  loader->table->format = GGO_WEIGHT_FORMAT_SAFETENSORS;
  for (guint i = 0; i < shards->len; i++)
    {
      g_autoptr (GgoWeightTable) metadata =
          i == 0 ? ggo_weight_table_ref (loader->table) : ggo_weight_table_new ();

      if (!load_shard (loader, index, shards->pdata[i], metadata, error))
        return FALSE;
    }

  for (gsize i = 0; i < ggo_json_length (weight_map); i++)
    {
      const char *name = ggo_json_to_string (ggo_json_key_at (weight_map, i), "");

      if (g_cancellable_set_error_if_cancelled (loader->cancellable, error))
        return FALSE;
      if (ggo_weight_table_find_weight (loader->table, name) == NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                       _ ("The tensor “%s” is in the index, but in no shard"), name);
          ggo_model_file_prefix_error (error, index);
          return FALSE;
        }
    }
  return TRUE;
}

/* Replaces the loader's table, which holds any one part of a split file, by that of all. */
static gboolean
load_splits (Loader *loader, GFile *file, gint64 count, GError **error)
{
  gint64 index = ggo_gguf_get_integer (loader->table, GGO_GGUF_KEY_SPLIT_INDEX, -1);
  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *prefix = NULL;
  gboolean consistent = TRUE;

  if (count > GGO_WEIGHT_MAX_SHARDS || index < 0 || index >= count ||
      (prefix = ggo_gguf_split_prefix (name, index, count)) == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                   _ ("This is one of %" PRId64
                      " shards, but the others cannot be found, since its name "
                      "does not end in its number, as in “-00001-of-00002.gguf”"),
                   count);
      ggo_model_file_prefix_error (error, file);
      return FALSE;
    }

  if (index > 0)
    {
      ggo_weight_table_unref (loader->table);
      loader->table = ggo_weight_table_new ();
    }

  for (guint i = index > 0 ? 0 : 1; i < count && consistent; i++)
    {
      g_autoptr (GgoWeightTable) metadata =
          i == 0 ? ggo_weight_table_ref (loader->table) : ggo_weight_table_new ();
      g_autofree char *shard = ggo_gguf_split_name (prefix, i, count);

      if (!load_shard (loader, file, shard, metadata, error))
        return FALSE;
      consistent = ggo_gguf_get_integer (metadata, GGO_GGUF_KEY_SPLIT_INDEX, -1) == i;
    }

  count = loader->table->weights->len;
  if (!consistent ||
      ggo_gguf_get_integer (loader->table, GGO_GGUF_KEY_SPLIT_TENSORS, count) != count)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The shards do not belong together"));
      ggo_model_file_prefix_error (error, file);
      return FALSE;
    }
  return TRUE;
}

static gboolean
load (Loader *loader, GFile *file, GError **error)
{
  g_autoptr (GBytes) start = NULL;
  GgoDataFile *data = open_file (loader, file, &start, error);
  gint64 n_splits;

  if (data == NULL)
    return FALSE;
  if (is_json_object (start))
    return load_indexed (loader, file, error);
  if (!parse (loader, data, start, loader->table, error))
    {
      ggo_model_file_prefix_error (error, file);
      return FALSE;
    }

  n_splits = ggo_gguf_get_integer (loader->table, GGO_GGUF_KEY_SPLIT_COUNT, 1);
  if (n_splits > 1 && !load_splits (loader, file, n_splits, error))
    return FALSE;

  /* They describe the parts, and would be wrong in a copy of the whole. */
  ggo_weight_table_remove_metadata (loader->table, GGO_GGUF_KEY_SPLIT_INDEX);
  ggo_weight_table_remove_metadata (loader->table, GGO_GGUF_KEY_SPLIT_COUNT);
  ggo_weight_table_remove_metadata (loader->table, GGO_GGUF_KEY_SPLIT_TENSORS);
  return TRUE;
}

/* If the model was replaced while its shards were opened, some may be old and some new. */
static gboolean
check_shards (const GPtrArray *files, GError **error)
{
  for (guint i = 0; i + 1 < files->len; i++)
    if (!ggo_data_file_check_current (files->pdata[i], error))
      return FALSE;
  return TRUE;
}

GgoWeightTable *
ggo_weight_table_load (GFile *path,
                       GgoWeightFileFlags flags,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GFile) file = ggo_model_file_find_weights (path, cancellable, error);
  Loader loader = { ggo_weight_table_new (), flags, cancellable };

  if (file == NULL || !load (&loader, file, error) || !check_shards (loader.table->files, error))
    g_clear_pointer (&loader.table, ggo_weight_table_unref);
  return loader.table;
}
