/* Opens and closes a checkpoint. */
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"

static gboolean
refuse_adapter (const char *what, GError **error)
{
  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               _ ("%s. Load its base model, and then the adapter with Adapter.load(), or with "
                  "--adapter in the command"),
               what);
  return FALSE;
}

static gboolean
read_architecture (GgoCheckpoint *self, GError **error)
{
  g_autoptr (GVariant) name = ggo_checkpoint_get_metadata (self, "general.architecture");
  g_autoptr (GVariant) adapter = ggo_checkpoint_get_metadata (self, "adapter.type");

  if (adapter != NULL)
    return refuse_adapter (_ ("This is an adapter (“adapter.type”), and no model"), error);

  if (name != NULL && g_variant_is_of_type (name, G_VARIANT_TYPE_STRING))
    {
      self->architecture = g_variant_dup_string (name, NULL);
      return TRUE;
    }

  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("The metadata key “general.architecture” is missing, so this is no model"));
  return FALSE;
}

static gboolean
read_config (GgoCheckpoint *self, GError **error)
{
  g_autoptr (GFile) file =
      ggo_model_file_find (self->settings->file, "config.json", self->cancellable);
  g_autoptr (GFile) adapter =
      ggo_model_file_find (self->settings->file, "adapter_config.json", self->cancellable);

  /* transformers would apply the adapter on top of the weights. */
  if (adapter != NULL)
    return refuse_adapter (file != NULL
                               ? _ ("The folder holds an adapter (adapter_config.json) "
                                    "beside the model. Move it to a folder of its own")
                               : _ ("This is an adapter (adapter_config.json), and no model"),
                           error);

  if (file == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (self->cancellable, error))
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     _ ("There is no config.json beside the weights, to say what model they are"));
      return FALSE;
    }

  self->document = ggo_json_load (file, self->cancellable, error);
  if (self->document == NULL)
    return FALSE;

  self->config = ggo_json_document_get_root (self->document);
  self->architecture = ggo_checkpoint_dup_string (self, "model_type", NULL, NULL);
  if (self->architecture == NULL)
    ggo_checkpoint_fail (self, GGO_ERROR_MALFORMED, _ ("“model_type” in config.json is missing"));

  /* A model that also sees keeps its language half apart. */
  if (ggo_json_type (ggo_json_get (self->config, "text_config")) == GGO_JSON_OBJECT)
    self->config = ggo_json_get (self->config, "text_config");

  if (self->error == NULL)
    ggo_quantization_read (&self->quantization, ggo_json_document_get_root (self->document),
                           &self->error);
  return ggo_checkpoint_check (self, error);
}

GgoCheckpoint *
ggo_checkpoint_new (const GgoLoadSettings *settings,
                    GgoWeightFile *file,
                    gboolean dry,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GgoCheckpoint) self = g_new0 (GgoCheckpoint, 1);

  self->config_name = "config.json";
  self->file = g_object_ref (file);
  self->settings = settings;
  self->cancellable = cancellable;
  self->dry = dry;
  self->gguf_settings =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  self->used = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->tensors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  if (!ggo_recipe_init (&self->recipe, settings->weight_type, settings->weight_mix, error))
    return NULL;

  self->names = ggo_weight_file_get_tensor_names (file, error);
  if (self->names == NULL)
    return NULL;

  ggo_checkpoint_set_prefixes (self, "");
  self->is_gguf = ggo_weight_file_get_format (self->file) == GGO_WEIGHT_FORMAT_GGUF;
  return g_steal_pointer (&self);
}

GgoCheckpoint *
ggo_checkpoint_open (const GgoLoadSettings *settings,
                     gboolean dry,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoWeightFile) file =
      ggo_weight_file_load_model (settings->file, settings->file_flags, cancellable, error);
  g_autoptr (GgoCheckpoint) self =
      file != NULL ? ggo_checkpoint_new (settings, file, dry, cancellable, error) : NULL;

  if (self == NULL ||
      !(self->is_gguf ? read_architecture (self, error) : read_config (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
ggo_checkpoint_seal (GgoCheckpoint *self)
{
  g_clear_object (&self->file);
  g_clear_pointer (&self->document, ggo_json_document_free);
  g_clear_pointer (&self->names, g_strfreev);
  g_clear_pointer (&self->used, g_hash_table_unref);
  self->config = NULL;
  self->settings = NULL;
  self->cancellable = NULL;
}

gboolean
ggo_checkpoint_is_sealed (GgoCheckpoint *self)
{
  return self->file == NULL;
}

void
ggo_checkpoint_free (GgoCheckpoint *self)
{
  ggo_checkpoint_seal (self);
  g_hash_table_unref (self->tensors);
  g_hash_table_unref (self->gguf_settings);
  g_clear_error (&self->error);
  g_strfreev (self->prefixes);
  g_free (self->lost_setting);
  g_free (self->architecture);
  g_free (self);
}
