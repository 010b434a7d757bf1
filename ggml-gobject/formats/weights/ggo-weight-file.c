#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-blocks-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-loader-private.h"
#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"
#include "ggml-gobject/ggo-enum-types.h"

/**
 * GgoWeightFile:
 *
 * The tensors and metadata of a GGUF or safetensors model, in one file or several.
 *
 * Loading reads and checks only the headers. A tensor's data is read when it is needed, also after
 * the weight file is gone. Deleting the file, or renaming another over it, does no harm. If it is
 * overwritten or truncated, whatever must read it fails with %GGO_ERROR_FILE_CHANGED. For other
 * ways to read, see [flags@GGML.WeightFileFlags].
 *
 * ```python
 * weights = GGML.WeightFile.load("model.gguf")
 * y = x @ weights.get_tensor("output.weight").T
 * ```
 *
 * All methods may be called from any thread.
 */
struct _GgoWeightFile
{
  GObject parent_instance;

  GgoWeightFormat format;
  guint64 byte_size;

  GgoMutex lock;         /* guards the table, and the tensors in it */
  GgoWeightTable *table; /* NULL if bare or released */
};

enum
{
  PROP_FORMAT = 1,
  PROP_BYTE_SIZE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoWeightFile, ggo_weight_file, G_TYPE_OBJECT)

static void
ggo_weight_file_finalize (GObject *object)
{
  GgoWeightFile *self = GGO_WEIGHT_FILE (object);

  g_clear_pointer (&self->table, ggo_weight_table_unref);
  ggo_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ggo_weight_file_parent_class)->finalize (object);
}

static void
ggo_weight_file_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoWeightFile *self = GGO_WEIGHT_FILE (object);

  switch (id)
    {
    case PROP_FORMAT:
      g_value_set_enum (value, (int) self->format);
      break;
    case PROP_BYTE_SIZE:
      g_value_set_uint64 (value, self->byte_size);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_weight_file_class_init (GgoWeightFileClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_weight_file_finalize;
  object_class->get_property = ggo_weight_file_get_property;

  /**
   * GgoWeightFile:format:
   *
   * The format, as told from the contents.
   */
  properties[PROP_FORMAT] =
      g_param_spec_enum ("format", NULL, NULL, GGO_TYPE_WEIGHT_FORMAT, GGO_WEIGHT_FORMAT_INVALID,
                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * GgoWeightFile:byte-size:
   *
   * The bytes of data in all the tensors that can be read.
   */
  properties[PROP_BYTE_SIZE] = g_param_spec_uint64 ("byte-size", NULL, NULL, 0, G_MAXUINT64, 0,
                                                    G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_weight_file_init (GgoWeightFile *self)
{
  ggo_mutex_init (&self->lock);
}

typedef struct
{
  GFile *file;
  GgoWeightFileFlags flags;
} Load;

static void
load_free (gpointer data)
{
  Load *load = data;

  g_object_unref (load->file);
  g_free (load);
}

static gpointer
load_run (gpointer data, GCancellable *cancellable, GError **error)
{
  const Load *load = data;
  GgoWeightTable *table = ggo_weight_table_load (load->file, load->flags, cancellable, error);
  GgoWeightFile *self;

  if (table == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_WEIGHT_FILE, NULL);
  self->table = table;
  self->format = table->format;
  for (guint i = 0; i < table->weights->len; i++)
    {
      const GgoWeight *weight = table->weights->pdata[i];

      if (weight->type != GGO_DATA_TYPE_INVALID)
        self->byte_size += weight->size;
    }
  return self;
}

static GgoCallSpec
load_spec (GFile *file, GgoWeightFileFlags flags)
{
  Load load = { g_object_ref (file), flags };

  return (GgoCallSpec){
    .source_tag = ggo_weight_file_load_full_async,
    .func = load_run,
    .data = g_memdup2 (&load, sizeof load),
    .data_free = load_free,
    .result_free = g_object_unref,
  };
}

/**
 * ggo_weight_file_load:
 * @file: a GGUF or safetensors file, an index of shards, or a model folder
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Opens a model's weights. Any one part of a split GGUF file stands for all of them.
 *
 * Returns: (transfer full): the weight file
 */
GgoWeightFile *
ggo_weight_file_load (GFile *file, GCancellable *cancellable, GError **error)
{
  return ggo_weight_file_load_full (file, GGO_WEIGHT_FILE_FLAGS_NONE, cancellable, error);
}

/**
 * ggo_weight_file_load_async:
 * @file: a GGUF or safetensors file, an index of shards, or a model folder
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called when done
 * @user_data: data for @callback
 *
 * The asynchronous form of [func@GGML.WeightFile.load].
 */
void
ggo_weight_file_load_async (GFile *file,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  ggo_weight_file_load_full_async (file, GGO_WEIGHT_FILE_FLAGS_NONE, cancellable, callback,
                                   user_data);
}

/**
 * ggo_weight_file_load_finish:
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [func@GGML.WeightFile.load_async].
 *
 * Returns: (transfer full): the weight file
 */
GgoWeightFile *
ggo_weight_file_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_weight_file_load_full_finish (result, error);
}

/**
 * ggo_weight_file_load_full:
 * @file: a GGUF or safetensors file, an index of shards, or a model folder
 * @flags: how to read
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * As [func@GGML.WeightFile.load], with flags.
 *
 * Returns: (transfer full): the weight file
 */
GgoWeightFile *
ggo_weight_file_load_full (GFile *file,
                           GgoWeightFileFlags flags,
                           GCancellable *cancellable,
                           GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = load_spec (file, flags);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_weight_file_load_full_async:
 * @file: a GGUF or safetensors file, an index of shards, or a model folder
 * @flags: how to read
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called when done
 * @user_data: data for @callback
 *
 * The asynchronous form of [func@GGML.WeightFile.load_full].
 */
void
ggo_weight_file_load_full_async (GFile *file,
                                 GgoWeightFileFlags flags,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = load_spec (file, flags);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_weight_file_load_full_finish:
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [func@GGML.WeightFile.load_full_async].
 *
 * Returns: (transfer full): the weight file
 */
GgoWeightFile *
ggo_weight_file_load_full_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_weight_file_load_full_async, result, error);
}

/**
 * ggo_weight_file_get_format: (get-property format)
 * @self: a weight file
 *
 * Gets the format.
 *
 * Returns: the format
 */
GgoWeightFormat
ggo_weight_file_get_format (GgoWeightFile *self)
{
  g_return_val_if_fail (GGO_IS_WEIGHT_FILE (self), GGO_WEIGHT_FORMAT_INVALID);

  return self->format;
}

/**
 * ggo_weight_file_get_byte_size: (get-property byte-size)
 * @self: a weight file
 *
 * Gets the size of the tensors' data.
 *
 * Returns: the size in bytes
 */
guint64
ggo_weight_file_get_byte_size (GgoWeightFile *self)
{
  g_return_val_if_fail (GGO_IS_WEIGHT_FILE (self), 0);

  return self->byte_size;
}

GgoWeightFile *
ggo_weight_file_load_model (GFile *file,
                            GgoWeightFileFlags flags,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GgoWeightFile) self = ggo_weight_file_load_full (file, flags, cancellable, error);

  if (self == NULL || (self->format == GGO_WEIGHT_FORMAT_GGUF &&
                       !ggo_gguf_translate_from_ollama (self->table, error)))
    return NULL;

  if (self->format == GGO_WEIGHT_FORMAT_WHISPER_CPP)
    {
      ggo_whisper_file_rename_weights (self->table);
      self->format = GGO_WEIGHT_FORMAT_GGUF;
    }
  return g_steal_pointer (&self);
}

GgoWeightTable *
ggo_weight_file_dup_table (GgoWeightFile *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_WEIGHT_FILE (self), NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  if (self->table != NULL)
    return ggo_weight_table_ref (self->table);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       self->format == GGO_WEIGHT_FORMAT_INVALID
                           ? _ ("The weight file was not loaded")
                           : _ ("The weight file was released"));
  return NULL;
}

gboolean
ggo_weight_file_reads_from (GgoWeightFile *self, GFile *file)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, NULL);
  const char *path = g_file_peek_path (file);

  for (guint i = 0; table != NULL && path != NULL && i < table->files->len; i++)
    if (ggo_data_file_is_at (table->files->pdata[i], path))
      return TRUE;
  return FALSE;
}

/**
 * ggo_weight_file_get_tensor_names:
 * @self: a weight file
 * @error: return location for an error
 *
 * Lists the tensors, in the order of the files' headers.
 *
 * Returns: (transfer full) (array zero-terminated=1): the names
 */
char **
ggo_weight_file_get_tensor_names (GgoWeightFile *self, GError **error)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, error);
  char **names;

  if (table == NULL)
    return NULL;

  names = g_new0 (char *, table->weights->len + 1);
  for (guint i = 0; i < table->weights->len; i++)
    names[i] = g_strdup (((GgoWeight *) table->weights->pdata[i])->name);
  return names;
}

/**
 * ggo_weight_file_has_tensor:
 * @self: a weight file
 * @name: the name of a tensor
 *
 * Tells whether there is a tensor of this name, of whatever type.
 *
 * Returns: %TRUE if there is, and @self was not released
 */
gboolean
ggo_weight_file_has_tensor (GgoWeightFile *self, const char *name)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, NULL);

  g_return_val_if_fail (name != NULL, FALSE);

  return table != NULL && ggo_weight_table_find_weight (table, name) != NULL;
}

GgoTensor *
ggo_weight_file_get_stored (GgoWeightFile *self,
                            const char *name,
                            GgoByteFloat *encoding,
                            GError **error)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, error);
  g_autoptr (GgoMutexLocker) locker = NULL;
  GgoWeight *weight;

  if (table == NULL)
    return NULL;

  weight = ggo_weight_table_find_weight (table, name);
  if (weight == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND, _ ("The weights have no tensor “%s”"),
                   name);
      return NULL;
    }
  if (weight->type == GGO_DATA_TYPE_INVALID)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                   _ ("The tensor “%s” has the unsupported type %s"), name, weight->foreign_type);
      return NULL;
    }

  locker = ggo_mutex_locker_new (&self->lock);
  if (weight->tensor == NULL)
    {
      weight->tensor = ggo_data_file_new_tensor (weight->file, weight->file_offset, weight->size,
                                                 weight->type, weight->shape, weight->rank, error);
      if (weight->tensor == NULL)
        {
          g_prefix_error (error, _ ("The tensor “%s”: "), name);
          return NULL;
        }
      ggo_tensor_set_name (weight->tensor, name);
    }
  if (encoding != NULL)
    *encoding = weight->encoding;
  if (encoding != NULL || weight->encoding == GGO_BYTE_FLOAT_NONE)
    return ggo_tensor_share (weight->tensor, error);

  if (weight->widened == NULL)
    {
      weight->widened = ggo_weight_widen (weight->tensor, weight->encoding, error);
      if (weight->widened == NULL)
        return NULL;
      ggo_tensor_set_name (weight->widened, name);
    }
  return ggo_tensor_share (weight->widened, error);
}

/**
 * ggo_weight_file_get_tensor:
 * @self: a weight file
 * @name: the name of a tensor
 * @error: return location for an error
 *
 * Gets a tensor as a constant of that name. Its shape is outermost first, which is the reverse
 * of what ggml prints.
 *
 * Each call gives a new object for the same constant, so plans share what they pack from it.
 * A type that this library lacks gives %GGO_ERROR_UNSUPPORTED.
 *
 * Returns: (transfer full): the tensor
 */
GgoTensor *
ggo_weight_file_get_tensor (GgoWeightFile *self, const char *name, GError **error)
{
  g_return_val_if_fail (name != NULL, NULL);

  return ggo_weight_file_get_stored (self, name, NULL, error);
}

/**
 * ggo_weight_file_get_metadata_keys:
 * @self: a weight file
 * @error: return location for an error
 *
 * Lists the metadata, in the file's order. With several files, it is that of the first.
 *
 * Returns: (transfer full) (array zero-terminated=1): the keys
 */
char **
ggo_weight_file_get_metadata_keys (GgoWeightFile *self, GError **error)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, error);
  char **keys;

  if (table == NULL)
    return NULL;

  keys = g_new0 (char *, table->metadata->len + 1);
  for (guint i = 0; i < table->metadata->len; i++)
    keys[i] = g_strdup (((GgoMetadata *) table->metadata->pdata[i])->key);
  return keys;
}

/**
 * ggo_weight_file_get_metadata:
 * @self: a weight file
 * @key: a key, such as `general.architecture`
 * @error: return location for an error
 *
 * Gets a metadata value, without copying it.
 *
 * [enum@GGML.MetadataType] lists the variant types. An array is an array of one of them, and an
 * array of arrays is an `av`. In strings, a NUL or a byte that is not UTF-8 reads as U+FFFD.
 *
 * Returns: (transfer full) (nullable): the value, or %NULL if there is no such key
 */
GVariant *
ggo_weight_file_get_metadata (GgoWeightFile *self, const char *key, GError **error)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, error);
  const GgoMetadata *metadata;

  g_return_val_if_fail (key != NULL, NULL);

  if (table == NULL || (metadata = ggo_weight_table_find_metadata (table, key)) == NULL)
    return NULL;
  return g_variant_ref (metadata->value);
}

/**
 * ggo_weight_file_get_metadata_type:
 * @self: a weight file
 * @key: a key
 *
 * Tells how the file stores a value, or the innermost elements of an array.
 *
 * Returns: the type
 */
GgoMetadataType
ggo_weight_file_get_metadata_type (GgoWeightFile *self, const char *key)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (self, NULL);
  const GgoMetadata *metadata;

  g_return_val_if_fail (key != NULL, GGO_METADATA_TYPE_NONE);

  metadata = table != NULL ? ggo_weight_table_find_metadata (table, key) : NULL;
  return metadata != NULL ? metadata->type : GGO_METADATA_TYPE_NONE;
}

/**
 * ggo_weight_file_release:
 * @self: a weight file
 *
 * Lets go of the files and the metadata now. Tensors and values that were handed out stay
 * valid; asking for more is an error.
 */
void
ggo_weight_file_release (GgoWeightFile *self)
{
  GgoWeightTable *table;

  g_return_if_fail (GGO_IS_WEIGHT_FILE (self));

  ggo_mutex_lock (&self->lock);
  table = g_steal_pointer (&self->table);
  ggo_mutex_unlock (&self->lock);

  g_clear_pointer (&table, ggo_weight_table_unref);
}
