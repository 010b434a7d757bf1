/* Opens a checkpoint, and hands out its weights. */
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

#include "ggml-gobject/core/tensor/ggo-tensor-evict-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"

/* How much of the progress goes to quantizing, where there is any. */
#define QUANTIZING_SHARE 0.9

/* What the classes of transformers put before the names of a base model's weights. */
static const char *const prefixes[] = {
  "",
  "model.",
  "transformer.",
  "bert.",
  "language_model.",
  "language_model.model.",
  "model.language_model.",
};

static gboolean
read_architecture (GgoCheckpoint *self, GError **error)
{
  g_autoptr (GVariant) name =
      ggo_weight_file_get_metadata (self->file, "general.architecture", NULL);

  if (name != NULL && g_variant_is_of_type (name, G_VARIANT_TYPE_STRING))
    {
      self->architecture = g_variant_dup_string (name, NULL);
      return TRUE;
    }

  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               "The metadata key “general.architecture” is missing, so this is no model");
  return FALSE;
}

static gboolean
read_config (GgoCheckpoint *self, GError **error)
{
  g_autoptr (GFile) file =
      ggo_model_file_find (self->settings->file, "config.json", self->cancellable);

  if (file == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (self->cancellable, error))
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     "There is no config.json beside the weights, to say what model they are");
      return FALSE;
    }

  self->document = ggo_json_load (file, self->cancellable, error);
  if (self->document == NULL)
    return FALSE;

  self->config = ggo_json_document_get_root (self->document);
  self->architecture = ggo_checkpoint_dup_string (self, "model_type", NULL, NULL);
  if (self->architecture == NULL)
    ggo_checkpoint_fail (self, GGO_ERROR_MALFORMED, "“model_type” in config.json is missing");

  /* A model that also sees keeps its language half apart. */
  if (ggo_json_type (ggo_json_get (self->config, "text_config")) == GGO_JSON_OBJECT)
    self->config = ggo_json_get (self->config, "text_config");

  if (ggo_checkpoint_get_json (self, "quantization_config") != NULL)
    ggo_checkpoint_fail (self, GGO_ERROR_UNSUPPORTED,
                         "The weights were quantized for another library (“quantization_config” "
                         "in config.json); use the original weights or a GGUF file");
  return ggo_checkpoint_check (self, error);
}

GgoCheckpoint *
ggo_checkpoint_open (const GgoLoadSettings *settings,
                     gboolean dry,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoCheckpoint) self = g_new0 (GgoCheckpoint, 1);
  GgoWeightFileFlags flags =
      settings->unmapped ? GGO_WEIGHT_FILE_FLAGS_UNMAPPED : GGO_WEIGHT_FILE_FLAGS_NONE;

  self->settings = settings;
  self->cancellable = cancellable;
  self->dry = dry;
  self->weight_type = settings->weight_type;
  self->tensors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->file = ggo_weight_file_load_full (settings->file, flags, cancellable, error);
  if (self->file == NULL)
    return NULL;

  self->is_gguf = ggo_weight_file_get_format (self->file) == GGO_WEIGHT_FORMAT_GGUF;
  if (!(self->is_gguf ? read_architecture (self, error) : read_config (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
ggo_checkpoint_seal (GgoCheckpoint *self)
{
  g_clear_object (&self->file);
  g_clear_pointer (&self->document, ggo_json_document_free);
  self->config = NULL;
  self->settings = NULL;
  self->cancellable = NULL;
}

void
ggo_checkpoint_free (GgoCheckpoint *self)
{
  ggo_checkpoint_seal (self);
  g_hash_table_unref (self->tensors);
  g_clear_error (&self->error);
  g_free (self->architecture);
  g_free (self);
}

/* The name under which the file has @name, or NULL. */
static char *
locate (GgoCheckpoint *self, const char *name)
{
  for (gsize i = 0; self->file != NULL && i < G_N_ELEMENTS (prefixes); i++)
    {
      g_autofree char *full = g_strconcat (prefixes[i], name, NULL);

      if (ggo_weight_file_has_tensor (self->file, full))
        return g_steal_pointer (&full);
    }
  return NULL;
}

gboolean
ggo_checkpoint_has (GgoCheckpoint *self, const char *name)
{
  g_autofree char *full = locate (self, name);

  return full != NULL || g_hash_table_contains (self->tensors, name);
}

static gboolean
check_tensor (GgoTensor *tensor, const char *name, const gint64 *wanted, gsize rank, GError **error)
{
  GgoDataType type = ggo_tensor_get_data_type (tensor);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *description = NULL;
  gsize actual_rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &actual_rank);
  gboolean fits = actual_rank == rank && (type <= GGO_DATA_TYPE_BF16 || type > GGO_DATA_TYPE_BOOL);

  for (gsize i = 0; i < rank; i++)
    {
      fits = fits && (wanted[i] == GGO_ANY_LENGTH ? shape[i] > 0 && shape[i] <= GGO_MAX_SETTING
                                                  : shape[i] == wanted[i]);
      g_string_append (text, i > 0 ? ", " : "");
      if (wanted[i] == GGO_ANY_LENGTH)
        g_string_append (text, "n");
      else
        g_string_append_printf (text, "%" G_GINT64_FORMAT, wanted[i]);
    }
  if (fits)
    return TRUE;

  description = ggo_tensor_to_string (tensor);
  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               "The model's settings call for “%s” to be floats of shape [%s], but it is %s", name,
               text->str, description);
  return FALSE;
}

/* Rows that do not fill the blocks of the type asked for get the nearest type that they do. */
static GgoDataType
choose_type (GgoDataType wanted, GgoDataType stored, gint64 row_length)
{
  GgoDataType type = wanted;

  if (wanted == GGO_DATA_TYPE_INVALID || ggo_data_type_get_block_n_elements (stored) > 1)
    return stored;
  if (row_length % ggo_data_type_get_block_n_elements (type) != 0)
    type = wanted == GGO_DATA_TYPE_Q4_K ? GGO_DATA_TYPE_Q5_0 : GGO_DATA_TYPE_Q8_0;
  return row_length % ggo_data_type_get_block_n_elements (type) == 0 ? type : stored;
}

/* Norms and biases lie between the matrices, whose pages reading them would bring back. */
static GgoTensor *
copy_vector (GgoBuilder *builder, GgoTensor *stored)
{
  g_autoptr (GBytes) bytes =
      ggo_tensor_get_bytes (GGO_BUILD (builder, cast, stored, GGO_DATA_TYPE_F32), &builder->latest);

  ggo_tensor_evict (stored);
  if (bytes == NULL)
    return ggo_builder_keep (builder, NULL);
  return GGO_BUILD (builder, new_from_bytes, GGO_DATA_TYPE_F32,
                    GGO_DIMS (ggo_tensor_get_n_elements (stored)), bytes);
}

static GgoTensor *
convert (GgoCheckpoint *self, GgoBuilder *builder, GgoTensor *stored, GgoTensor *matrix)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (matrix, &rank);
  GgoDataType type = ggo_tensor_get_data_type (stored);
  GgoTensor *converted;

  if (choose_type (self->weight_type, type, shape[1]) == type)
    return matrix;

  converted = GGO_BUILD (builder, cast, matrix, choose_type (self->weight_type, type, shape[1]));
  if (self->dry)
    return converted;

  /* Once, here, so that all plans share the result. */
  converted =
      GGO_BUILD (builder, share, GGO_BUILD (builder, evaluate, converted, self->cancellable));
  ggo_tensor_evict (stored);

  self->n_bytes_read += ggo_tensor_get_byte_size (stored);
  self->settings->progress (self->settings->loader,
                            QUANTIZING_SHARE * (double) self->n_bytes_read /
                                (double) ggo_weight_file_get_byte_size (self->file));
  return converted;
}

GgoTensor *
ggo_checkpoint_get (GgoCheckpoint *self,
                    GgoBuilder *builder,
                    const char *name,
                    gboolean transposed,
                    const gint64 *shape,
                    gsize rank)
{
  GgoTensor *tensor = g_hash_table_lookup (self->tensors, name);
  g_autofree char *full = NULL;
  GgoTensor *stored;

  if (tensor != NULL)
    return tensor;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, &builder->latest))
    return ggo_builder_keep (builder, NULL);

  full = builder->error == NULL ? locate (self, name) : NULL;
  if (full == NULL)
    {
      g_set_error (&builder->latest, GGO_ERROR, GGO_ERROR_MALFORMED,
                   "The tensor “%s” is missing, which a model of the type “%s” needs", name,
                   self->architecture);
      return ggo_builder_keep (builder, NULL);
    }

  stored =
      ggo_builder_keep (builder, ggo_weight_file_get_tensor (self->file, full, &builder->latest));
  tensor = transposed && !self->is_gguf ? GGO_BUILD (builder, transpose, stored) : stored;
  if (!check_tensor (tensor, full, shape, rank, &builder->latest))
    return ggo_builder_keep (builder, NULL);

  tensor = rank == 1 ? copy_vector (builder, stored) : convert (self, builder, stored, tensor);
  if (builder->error == NULL)
    {
      self->is_quantized |=
          ggo_data_type_get_block_n_elements (ggo_tensor_get_data_type (tensor)) > 1;
      self->n_bytes += ggo_tensor_get_byte_size (tensor);
      g_hash_table_insert (self->tensors, g_strdup (name), g_object_ref (tensor));
    }
  return tensor;
}

guint64
ggo_checkpoint_get_byte_size (GgoCheckpoint *self)
{
  return self->n_bytes;
}

gboolean
ggo_checkpoint_is_quantized (GgoCheckpoint *self)
{
  return self->is_quantized;
}

typedef struct
{
  void (*progress) (GObject *loader, double fraction);
  GObject *loader;
  double start;
} Relay;

static void
relay_progress (GgoComputePlan *plan, double fraction, gpointer data)
{
  const Relay *relay = data;

  relay->progress (relay->loader, relay->start + (1 - relay->start) * fraction);
}

static void
evict (gpointer name, gpointer tensor, gpointer data)
{
  ggo_tensor_evict (tensor);
}

gboolean
ggo_checkpoint_prepare (GgoCheckpoint *self, GgoComputePlan *plan, GError **error)
{
  /* Signals of an async call come later, but before it ends, and until then it has the loader.
   * The plan is the model's own, and is never prepared again. */
  Relay relay = { self->settings->progress, self->settings->loader,
                  self->n_bytes_read > 0 ? QUANTIZING_SHARE : 0 };
  gpointer data = g_memdup2 (&relay, sizeof relay);

  g_object_set_data_full (G_OBJECT (plan), "ggo-relay", data, g_free);
  g_signal_connect (plan, "progress", G_CALLBACK (relay_progress), data);
  ggo_compute_plan_set_n_threads (plan, self->settings->n_threads);
  if (!ggo_compute_plan_prepare (plan, self->cancellable, error))
    return FALSE;

  /* Reading a matrix may have mapped its neighbours again, after they were packed. */
  g_hash_table_foreach (self->tensors, evict, NULL);
  return TRUE;
}
