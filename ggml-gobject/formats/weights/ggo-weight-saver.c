#include "ggml-gobject/formats/weights/ggo-weight-saver-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/plan/ggo-tensor-evaluate-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-atomic-file-private.h"
#include "ggml-gobject/formats/safetensors/ggo-safetensors-private.h"

#include <string.h>

#define CHUNK_SIZE ((gsize) 1 << 20)
#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

/* So many finished parts of a split wait without a name, and so take a descriptor each. */
#define MAX_OPEN_FILES 64

typedef struct
{
  gsize alignment;
  double total_size;
  double written_size;
  gint64 next_report;
  GgoWeightProgressFunc progress;
  gpointer progress_data;
  GCancellable *cancellable;
  guint n_files;
} Saver;

static gboolean
write_chunk (Saver *saver, GgoAtomicFile *out, const char *data, gsize size, GError **error)
{
  if (g_get_monotonic_time () >= saver->next_report)
    {
      saver->next_report = g_get_monotonic_time () + PROGRESS_INTERVAL;
      saver->progress (saver->written_size / MAX (saver->total_size, 1), saver->progress_data);
    }
  return !g_cancellable_set_error_if_cancelled (saver->cancellable, error) &&
         ggo_atomic_file_write (out, data, size, error);
}

static gboolean
write_header (Saver *saver, GgoAtomicFile *out, GBytes *header, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (header, &size);

  for (gsize offset = 0; offset < size; offset += CHUNK_SIZE)
    if (!write_chunk (saver, out, data + offset, MIN (size - offset, CHUNK_SIZE), error))
      return FALSE;
  return ggo_atomic_file_pad (out, saver->alignment, error);
}

/* In chunks, so that a tensor from another file is never in memory as a whole. */
static gboolean
write_weight (Saver *saver, GgoAtomicFile *out, const GgoWeight *weight, GError **error)
{
  g_autofree char *chunk = g_malloc (MIN (weight->size, CHUNK_SIZE));
  g_autoptr (GgoTensor) value = ggo_tensor_dup_value (weight->tensor, saver->cancellable, error);

  if (value == NULL)
    {
      if (!g_cancellable_is_cancelled (saver->cancellable))
        g_prefix_error (error, _ ("The tensor “%s”: "), weight->name);
      return FALSE;
    }

  for (gsize offset = 0; offset < weight->size; offset += CHUNK_SIZE)
    {
      gsize size = MIN (weight->size - offset, CHUNK_SIZE);

      if (!ggo_tensor_copy_part (value, offset, size, chunk, error) ||
          !write_chunk (saver, out, chunk, size, error))
        return FALSE;
      saver->written_size += (double) size;
    }
  return ggo_atomic_file_pad (out, saver->alignment, error);
}

static GgoAtomicFile *
write_file (Saver *saver, GgoWeightTable *table, GFile *file, GError **error)
{
  g_autoptr (GBytes) header = table->format == GGO_WEIGHT_FORMAT_GGUF
                                  ? ggo_gguf_write_header (table, saver->alignment, error)
                                  : ggo_safetensors_write_header (table, error);
  g_autoptr (GgoAtomicFile) out =
      header != NULL ? ggo_atomic_file_new (file, table->is_private, error) : NULL;

  if (out == NULL || !write_header (saver, out, header, error))
    return NULL;
  for (guint i = 0; i < table->weights->len; i++)
    if (!write_weight (saver, out, table->weights->pdata[i], error))
      return NULL;
  if (!ggo_atomic_file_finish (out, saver->cancellable, error) ||
      (++saver->n_files > MAX_OPEN_FILES && !ggo_atomic_file_close (out, error)))
    return NULL;
  return g_steal_pointer (&out);
}

static gboolean
add_number (GgoWeightTable *table,
            const char *key,
            guint64 number,
            GgoMetadataType type,
            GError **error)
{
  GgoMetadata *metadata = ggo_weight_table_add_metadata (table, key, strlen (key), error);

  if (metadata == NULL)
    return FALSE;
  metadata->value = g_variant_ref_sink (g_variant_new_uint64 (number));
  metadata->encoded = ggo_gguf_encode_value (metadata->value, type, error);
  return metadata->encoded != NULL;
}

/* Returns the index of the first weight of each file, and then the number of weights. */
static GArray *
find_cuts (const GgoWeightTable *table, guint64 split_size)
{
  GArray *cuts = g_array_new (FALSE, TRUE, sizeof (guint));
  guint64 size = 0;

  g_array_set_size (cuts, 1);
  for (guint i = 0; i < table->weights->len && split_size > 0; i++)
    {
      const GgoWeight *weight = table->weights->pdata[i];

      if (size > 0 && size + weight->size > split_size)
        {
          g_array_append_val (cuts, i);
          size = 0;
        }
      size += weight->size;
    }
  return g_array_append_val (cuts, table->weights->len);
}

/* The first part has the model's metadata; the others only what it takes to read them. */
static GgoAtomicFile *
write_split (Saver *saver,
             const GgoWeightTable *table,
             GFile *file,
             const GArray *cuts,
             guint index,
             GError **error)
{
  g_autoptr (GgoWeightTable) part =
      ggo_weight_table_copy (table, index == 0, g_array_index (cuts, guint, index),
                             g_array_index (cuts, guint, index + 1));
  g_autofree char *prefix = g_file_get_basename (file);
  g_autofree char *name = NULL;
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autoptr (GFile) part_file = NULL;
  guint count = cuts->len - 1;

  if (folder == NULL || count > GGO_WEIGHT_MAX_SHARDS)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("A split needs a folder, and at most %d files"), GGO_WEIGHT_MAX_SHARDS);
      return NULL;
    }
  if ((index > 0 && !add_number (part, GGO_GGUF_KEY_ALIGNMENT, saver->alignment,
                                 GGO_METADATA_TYPE_U32, error)) ||
      !add_number (part, GGO_GGUF_KEY_SPLIT_INDEX, index, GGO_METADATA_TYPE_U16, error) ||
      !add_number (part, GGO_GGUF_KEY_SPLIT_COUNT, count, GGO_METADATA_TYPE_U16, error) ||
      !add_number (part, GGO_GGUF_KEY_SPLIT_TENSORS, table->weights->len, GGO_METADATA_TYPE_I32,
                   error))
    return NULL;

  if (g_str_has_suffix (prefix, ".gguf"))
    *strrchr (prefix, '.') = '\0';
  name = ggo_gguf_split_name (prefix, index, count);
  part_file = g_file_get_child (folder, name);
  return write_file (saver, part, part_file, error);
}

/* Adds them to @files, finished but not committed. */
static gboolean
write_files (Saver *saver, const GgoWeightOutput *output, GPtrArray *files, GError **error)
{
  GgoWeightTable *table = output->table;
  g_autoptr (GArray) cuts = find_cuts (table, output->split_size);
  guint n_files = cuts->len - 1;

  saver->alignment = 1;
  if (table->format == GGO_WEIGHT_FORMAT_GGUF)
    saver->alignment =
        ggo_gguf_get_integer (table, GGO_GGUF_KEY_ALIGNMENT, GGO_GGUF_DEFAULT_ALIGNMENT);
  else if (output->split_size > 0)
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED, _ ("Only GGUF can be written in parts"));

  for (guint i = 0; i < n_files; i++)
    {
      GgoAtomicFile *out = n_files == 1 ? write_file (saver, table, output->file, error)
                                        : write_split (saver, table, output->file, cuts, i, error);

      if (out == NULL)
        return FALSE;
      g_ptr_array_add (files, out);
    }
  return TRUE;
}

gboolean
ggo_weight_outputs_save (const GgoWeightOutput *outputs,
                         gsize n_outputs,
                         GgoWeightProgressFunc progress,
                         gpointer progress_data,
                         GCancellable *cancellable,
                         GError **error)
{
  Saver saver = { .progress = progress,
                  .progress_data = progress_data,
                  .cancellable = cancellable };
  g_autoptr (GPtrArray) files =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_atomic_file_free);

  for (gsize i = 0; i < n_outputs; i++)
    for (guint j = 0; j < outputs[i].table->weights->len; j++)
      saver.total_size += (double) ((GgoWeight *) outputs[i].table->weights->pdata[j])->size;

  for (gsize i = 0; i < n_outputs; i++)
    if (!write_files (&saver, &outputs[i], files, error))
      return FALSE;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !ggo_atomic_file_commit_all ((GgoAtomicFile **) files->pdata, files->len, error))
    return FALSE;

  progress (1, progress_data);
  return TRUE;
}
