#include "ggml-gobject/formats/weights/ggo-weight-writer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/safetensors/ggo-safetensors-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-saver-private.h"
#include "ggml-gobject/ggo-enum-types.h"

#include <string.h>

#define MAX_ALIGNMENT (1 << 20)

/**
 * GgoWeightWriter:
 *
 * Writes tensors and metadata as GGUF or safetensors.
 *
 * Tensors are computed while saving, one at a time. So a model of any size can be converted
 * with memory for its largest tensor:
 *
 * ```python
 * writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
 * writer.copy_metadata(weights)
 * for name in weights.get_tensor_names():
 *     writer.add_tensor(name, weights.get_tensor(name).cast(GGML.DataType.F16))
 * writer.save("half.gguf")
 * ```
 *
 * All methods may be called from any thread.
 */
struct _GgoWeightWriter
{
  GObject parent_instance;

  GgoWeightFormat format;

  GgoMutex lock;         /* guards the fields below */
  GgoWeightTable *table; /* NULL if released */
  guint64 split_size;
};

enum
{
  PROP_FORMAT = 1,
  PROP_SPLIT_SIZE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint progress_signal;

G_DEFINE_FINAL_TYPE (GgoWeightWriter, ggo_weight_writer, G_TYPE_OBJECT)

static void
ggo_weight_writer_finalize (GObject *object)
{
  GgoWeightWriter *self = GGO_WEIGHT_WRITER (object);

  g_clear_pointer (&self->table, ggo_weight_table_unref);
  ggo_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ggo_weight_writer_parent_class)->finalize (object);
}

static void
ggo_weight_writer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoWeightWriter *self = GGO_WEIGHT_WRITER (object);

  ggo_mutex_lock (&self->lock);
  if (id == PROP_FORMAT)
    g_value_set_enum (value, (int) self->format);
  else if (id == PROP_SPLIT_SIZE)
    g_value_set_uint64 (value, self->split_size);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  ggo_mutex_unlock (&self->lock);
}

static void
ggo_weight_writer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoWeightWriter *self = GGO_WEIGHT_WRITER (object);

  ggo_mutex_lock (&self->lock);
  if (id == PROP_FORMAT)
    self->format = self->table->format = g_value_get_enum (value);
  else if (id == PROP_SPLIT_SIZE)
    self->split_size = g_value_get_uint64 (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  ggo_mutex_unlock (&self->lock);
}

static void
ggo_weight_writer_class_init (GgoWeightWriterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_weight_writer_finalize;
  object_class->get_property = ggo_weight_writer_get_property;
  object_class->set_property = ggo_weight_writer_set_property;

  /**
   * GgoWeightWriter:format:
   *
   * The format to write.
   */
  properties[PROP_FORMAT] =
      g_param_spec_enum ("format", NULL, NULL, GGO_TYPE_WEIGHT_FORMAT, GGO_WEIGHT_FORMAT_INVALID,
                         G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * GgoWeightWriter:split-size:
   *
   * The most bytes of tensor data in one GGUF file, or 0 for no limit. If there are more,
   * `model.gguf` is saved as `model-00001-of-00002.gguf` and so on. A tensor is never cut.
   */
  properties[PROP_SPLIT_SIZE] = g_param_spec_uint64 ("split-size", NULL, NULL, 0, G_MAXUINT64, 0,
                                                     G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoWeightWriter::progress:
   * @self: the writer
   * @fraction: how much is saved, from 0 to 1
   *
   * Emitted while saving, at most 20 times a second and once at the end, on the thread or main
   * context of the caller.
   */
  progress_signal = g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_weight_writer_init (GgoWeightWriter *self)
{
  ggo_mutex_init (&self->lock);
  self->table = ggo_weight_table_new ();
}

/**
 * ggo_weight_writer_new:
 * @format: the format to write
 *
 * Creates a writer with no tensors and no metadata.
 *
 * Returns: (transfer full): the writer
 */
GgoWeightWriter *
ggo_weight_writer_new (GgoWeightFormat format)
{
  return g_object_new (GGO_TYPE_WEIGHT_WRITER, "format",
                       format <= GGO_WEIGHT_FORMAT_SAFETENSORS ? format : GGO_WEIGHT_FORMAT_INVALID,
                       NULL);
}

void
ggo_weight_writer_make_private (GgoWeightWriter *self)
{
  self->table->is_private = TRUE;
}

/* Locks the writer, if it is fit for use. */
static GgoMutexLocker *
lock_sound (GgoWeightWriter *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_WEIGHT_WRITER (self), NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  if (self->table != NULL && self->format != GGO_WEIGHT_FORMAT_INVALID)
    return g_steal_pointer (&locker);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       self->table == NULL ? _ ("The weight writer was released")
                                           : _ ("The weight writer was made without a format"));
  return NULL;
}

/**
 * ggo_weight_writer_add_tensor:
 * @self: a writer
 * @name: the name to store it under
 * @tensor: a constant, result or state, or an expression without inputs
 * @error: return location for an error
 *
 * Adds a tensor, without computing it yet. Fails if the name is taken, or if the format cannot
 * store the tensor: safetensors has no quantized types, and GGUF no unsigned or boolean ones.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_add_tensor (GgoWeightWriter *self,
                              const char *name,
                              GgoTensor *tensor,
                              GError **error)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, error);
  g_autoptr (GgoTensor) own = NULL;
  GgoWeight draft = { .name = (char *) name };
  const gint64 *shape;
  GgoWeight *weight;

  g_return_val_if_fail (name != NULL, FALSE);

  if (locker == NULL || (own = ggo_tensor_share (tensor, error)) == NULL)
    return FALSE;
  if (ggo_weight_table_find_weight (self->table, name) != NULL)
    return ggo_weight_fail (error, GGO_ERROR_INVALID_ARGUMENT, _ ("There is a tensor “%s” already"),
                            name);

  shape = ggo_tensor_get_shape (own, &draft.rank);
  memcpy (draft.shape, shape, draft.rank * sizeof *shape);
  draft.type = ggo_tensor_get_data_type (own);
  draft.size = ggo_tensor_get_byte_size (own);
  if (self->format == GGO_WEIGHT_FORMAT_GGUF ? !ggo_gguf_check_weight (&draft, error)
                                             : !ggo_safetensors_check_weight (&draft, error))
    return FALSE;

  weight = ggo_weight_table_add_weight (self->table, name, strlen (name), error);
  if (weight == NULL)
    return FALSE;

  draft.name = weight->name;
  draft.tensor = g_steal_pointer (&own);
  *weight = draft;
  return TRUE;
}

static GBytes *
encode_for_gguf (const char *key, GVariant *value, GgoMetadataType type, GError **error)
{
  gint64 number = ggo_gguf_variant_to_integer (value);

  if (g_str_equal (key, GGO_GGUF_KEY_ALIGNMENT))
    {
      if (number > 0 && number <= MAX_ALIGNMENT && (number & (number - 1)) == 0)
        return ggo_gguf_encode_value (value, GGO_METADATA_TYPE_U32, error);
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The alignment must be a power of two, up to %d"), MAX_ALIGNMENT);
    }
  else if (key[0] == '\0' || g_str_has_prefix (key, "split."))
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The key is empty, or reserved for split files"));
  else
    return ggo_gguf_encode_value (value, type, error);
  return NULL;
}

/**
 * ggo_weight_writer_set_metadata_as:
 * @self: a writer
 * @key: the key
 * @value: the value
 * @type: how to store the value, or the innermost elements of an array
 * @error: return location for an error
 *
 * As [method@GGML.WeightWriter.set_metadata], but converts numbers to @type, and fails if they
 * do not fit. In GGUF, an `ay` stored as a string keeps its bytes, whatever they are.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_set_metadata_as (GgoWeightWriter *self,
                                   const char *key,
                                   GVariant *value,
                                   GgoMetadataType type,
                                   GError **error)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, error);
  g_autoptr (GVariant) own = NULL;
  g_autoptr (GBytes) encoded = NULL;
  GgoMetadata *metadata;

  g_return_val_if_fail (key != NULL && value != NULL, FALSE);

  own = g_variant_ref_sink (value);
  if (locker == NULL)
    return FALSE;
  if (type >= GGO_N_METADATA_TYPES)
    return ggo_weight_fail (error, GGO_ERROR_INVALID_ARGUMENT, _ ("Unknown metadata type %u"),
                            type);

  if (self->format == GGO_WEIGHT_FORMAT_SAFETENSORS)
    {
      if (!g_variant_is_of_type (own, G_VARIANT_TYPE_STRING) ||
          (type != GGO_METADATA_TYPE_NONE && type != GGO_METADATA_TYPE_STRING))
        return ggo_weight_fail (
            error, GGO_ERROR_TYPE,
            _ ("safetensors stores only strings as metadata, and “%s” is not one"), key);
    }
  else if ((encoded = encode_for_gguf (key, own, type, error)) == NULL)
    {
      g_prefix_error (error, _ ("The metadata “%s”: "), key);
      return FALSE;
    }

  ggo_weight_table_remove_metadata (self->table, key);
  metadata = ggo_weight_table_add_metadata (self->table, key, strlen (key), error);
  if (metadata == NULL)
    return FALSE;

  metadata->value = g_steal_pointer (&own);
  metadata->encoded = g_steal_pointer (&encoded);
  return TRUE;
}

/**
 * ggo_weight_writer_set_metadata:
 * @self: a writer
 * @key: the key
 * @value: the value
 * @error: return location for an error
 *
 * Sets a metadata value, in place of any earlier one.
 *
 * safetensors takes strings. GGUF takes the types of [enum@GGML.MetadataType] and arrays of
 * them, nested or not; an `n` is stored as I16 and a `d` as F32. Its key `general.alignment`
 * sets the alignment of the tensors' data.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_set_metadata (GgoWeightWriter *self,
                                const char *key,
                                GVariant *value,
                                GError **error)
{
  return ggo_weight_writer_set_metadata_as (self, key, value, GGO_METADATA_TYPE_NONE, error);
}

/**
 * ggo_weight_writer_copy_metadata:
 * @self: a writer
 * @source: a weight file
 * @error: return location for an error
 *
 * Sets all the metadata of @source, with its types, and its strings byte for byte.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_copy_metadata (GgoWeightWriter *self, GgoWeightFile *source, GError **error)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (source, error);

  if (table == NULL)
    return FALSE;

  for (guint i = 0; i < table->metadata->len; i++)
    {
      const GgoMetadata *metadata = table->metadata->pdata[i];
      gboolean as_bytes = metadata->exact != NULL && metadata->type == GGO_METADATA_TYPE_STRING;

      if (!ggo_weight_writer_set_metadata_as (self, metadata->key,
                                              as_bytes ? metadata->exact : metadata->value,
                                              metadata->type, error))
        return FALSE;
    }
  return TRUE;
}

typedef struct
{
  GgoWeightWriter *writer;
  GArray *outputs; /* with the tables as they were when the call was made */
  GError *error;   /* why one is missing */
} Save;

typedef struct
{
  GgoWeightWriter *writer; /* a reference: inside another call, a save ends before its reports */
  double fraction;
} Report;

static void
clear_output (gpointer data)
{
  GgoWeightOutput *output = data;

  ggo_weight_table_unref (output->table);
  g_object_unref (output->file);
}

static void
save_free (gpointer data)
{
  Save *save = data;

  g_clear_error (&save->error);
  g_array_unref (save->outputs);
  g_object_unref (save->writer);
  g_free (save);
}

static void
emit_progress (gpointer data)
{
  const Report *report = data;

  g_signal_emit (report->writer, progress_signal, 0, report->fraction);
}

static void
report_free (gpointer data)
{
  g_autofree Report *report = data;

  g_object_unref (report->writer);
}

static void
post_progress (double fraction, gpointer writer)
{
  Report report = { g_object_ref (writer), fraction };

  ggo_call_post (emit_progress, g_memdup2 (&report, sizeof report), report_free);
}

static gpointer
save_run (gpointer data, GCancellable *cancellable, GError **error)
{
  Save *save = data;

  if (save->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&save->error));
      return NULL;
    }
  return GINT_TO_POINTER (ggo_weight_outputs_save (
      &g_array_index (save->outputs, GgoWeightOutput, 0), save->outputs->len, post_progress,
      save->writer, cancellable, error));
}

static void
add_output (Save *save, GgoWeightWriter *writer, GFile *file)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (writer, &save->error);
  GgoWeightOutput output;

  if (locker == NULL)
    return;

  output.table = ggo_weight_table_copy (writer->table, TRUE, 0, writer->table->weights->len);
  output.file = g_object_ref (file);
  output.split_size = writer->split_size;
  g_array_append_val (save->outputs, output);
}

static GgoCallSpec
save_spec (GgoWeightWriter *const *writers, GFile *const *files, gsize count)
{
  Save *save = g_new0 (Save, 1);

  save->writer = g_object_ref (writers[0]);
  save->outputs = g_array_new (FALSE, FALSE, sizeof (GgoWeightOutput));
  g_array_set_clear_func (save->outputs, clear_output);
  for (gsize i = 0; i < count && save->error == NULL; i++)
    add_output (save, writers[i], files[i]);

  return (GgoCallSpec){
    .source = save->writer,
    .source_tag = ggo_weight_writer_save_async,
    .func = save_run,
    .data = save,
    .data_free = save_free,
    .resources = (gconstpointer const *) &save->writer,
    .n_resources = 1,
  };
}

gboolean
ggo_weight_writer_save_all (GgoWeightWriter *const *writers,
                            GFile *const *files,
                            gsize count,
                            GCancellable *cancellable,
                            GError **error)
{
  GgoCallSpec spec = save_spec (writers, files, count);

  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_weight_writer_save:
 * @self: a writer
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Computes and writes what was added so far.
 *
 * The new file takes the place of the old only when it is complete and on disk. After a
 * cancel, an error or a crash the old file is whole, and it is safe to save over the file that
 * the tensors come from.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_save (GgoWeightWriter *self,
                        GFile *file,
                        GCancellable *cancellable,
                        GError **error)
{
  g_return_val_if_fail (GGO_IS_WEIGHT_WRITER (self) && G_IS_FILE (file), FALSE);

  return ggo_weight_writer_save_all (&self, &file, 1, cancellable, error);
}

/**
 * ggo_weight_writer_save_async:
 * @self: a writer
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called when done
 * @user_data: data for @callback
 *
 * The asynchronous form of [method@GGML.WeightWriter.save]. Later changes to @self do not
 * affect it.
 */
void
ggo_weight_writer_save_async (GgoWeightWriter *self,
                              GFile *file,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_WEIGHT_WRITER (self) && G_IS_FILE (file));

  spec = save_spec (&self, &file, 1);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_weight_writer_save_finish:
 * @self: a writer
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@GGML.WeightWriter.save_async]. A cancel that came after the file was
 * replaced is too late, and the call succeeds.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_weight_writer_save_finish (GgoWeightWriter *self, GAsyncResult *result, GError **error)
{
  if (g_async_result_is_tagged (result, ggo_weight_writer_save_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_weight_writer_save_async, result, error) != NULL;
}

/**
 * ggo_weight_writer_release:
 * @self: a writer
 *
 * Lets go of the tensors and metadata now. Saves that have begun go on; any other use is an
 * error.
 */
void
ggo_weight_writer_release (GgoWeightWriter *self)
{
  GgoWeightTable *table;

  g_return_if_fail (GGO_IS_WEIGHT_WRITER (self));

  ggo_mutex_lock (&self->lock);
  table = g_steal_pointer (&self->table);
  ggo_mutex_unlock (&self->lock);

  g_clear_pointer (&table, ggo_weight_table_unref);
}
