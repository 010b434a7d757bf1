#include "ggml-gobject/models/language/ggo-adapter.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"
#include "ggml-gobject/models/language/ggo-session-private.h"

#include <math.h>

/**
 * GgoAdapter:
 *
 * A LoRA adapter: a small change to a language model's weights that teaches it a task or a style.
 *
 * Give it to any number of sessions with [method@GGML.Session.add_adapter]. The model's own weights
 * stay as they are, and all sessions share them.
 *
 * Since: 0.2
 */
struct _GgoAdapter
{
  GObject parent_instance;

  guint id; /* 0 if it was never loaded */
  guint decoder_id;

  GgoMutex mutex;
  GgoLora *lora;
};

G_DEFINE_FINAL_TYPE (GgoAdapter, ggo_adapter, G_TYPE_OBJECT)

static void
ggo_adapter_finalize (GObject *object)
{
  GgoAdapter *self = GGO_ADAPTER (object);

  g_clear_pointer (&self->lora, ggo_lora_unref);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_adapter_parent_class)->finalize (object);
}

static void
ggo_adapter_class_init (GgoAdapterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_adapter_finalize;
}

static void
ggo_adapter_init (GgoAdapter *self)
{
  ggo_mutex_init (&self->mutex);
}

typedef struct
{
  GgoDecoder *decoder;
  GError *error; /* why there is none */
  GFile *file;
} Load;

static void
load_free (gpointer data)
{
  g_autofree Load *load = data;

  g_clear_pointer (&load->decoder, ggo_decoder_unref);
  g_clear_error (&load->error);
  g_object_unref (load->file);
}

static gpointer
load_run (gpointer data, GCancellable *cancellable, GError **error)
{
  static int last_id;
  Load *load = data;
  g_autoptr (GgoLoraFile) file = NULL;
  GgoAdapter *self;
  g_autoptr (GgoLora) lora = NULL;

  if (load->decoder == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&load->error));
      return NULL;
    }

  file = ggo_lora_file_load (load->file, cancellable, error);
  lora =
      file != NULL ? ggo_network_fit_lora (load->decoder->network, file, cancellable, error) : NULL;
  if (lora == NULL || !ggo_vision_fit_lora (load->decoder->vision, file, lora, cancellable, error))
    return NULL;

  self = g_object_new (GGO_TYPE_ADAPTER, NULL);
  self->id = lora->id = (guint) g_atomic_int_add (&last_id, 1) + 1;
  self->decoder_id = load->decoder->id;
  self->lora = g_steal_pointer (&lora);
  return self;
}

static GgoCallSpec
load_spec (GgoLanguageModel *model, GFile *file)
{
  Load *load = g_new0 (Load, 1);

  load->decoder = ggo_language_model_dup_decoder (model, &load->error);
  load->file = g_object_ref (file);
  return (GgoCallSpec){
    .source_tag = ggo_adapter_load_async,
    .func = load_run,
    .data = load,
    .data_free = load_free,
    .result_free = g_object_unref,
  };
}

/**
 * ggo_adapter_load:
 * @model: the model that the adapter was trained on
 * @file: a PEFT folder, or a GGUF file
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Reads an adapter into memory. Either format fits a model from a folder and one from GGUF,
 * quantized or not.
 *
 * Returns: (transfer full): the adapter
 *
 * Since: 0.2
 */
GgoAdapter *
ggo_adapter_load (GgoLanguageModel *model, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (model) && G_IS_FILE (file), NULL);

  spec = load_spec (model, file);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_adapter_load_async:
 * @model: the model that the adapter was trained on
 * @file: a PEFT folder, or a GGUF file
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.Adapter.load] on another thread.
 *
 * Since: 0.2
 */
void
ggo_adapter_load_async (GgoLanguageModel *model,
                        GFile *file,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_LANGUAGE_MODEL (model) && G_IS_FILE (file));

  spec = load_spec (model, file);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_adapter_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.Adapter.load_async].
 *
 * Returns: (transfer full): the adapter
 *
 * Since: 0.2
 */
GgoAdapter *
ggo_adapter_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_adapter_load_async, result, error);
}

/**
 * ggo_adapter_release:
 * @self: an adapter
 *
 * Lets go of its weights. They are freed once no session has the adapter.
 *
 * Since: 0.2
 */
void
ggo_adapter_release (GgoAdapter *self)
{
  g_autoptr (GgoLora) lora = NULL;

  g_return_if_fail (GGO_IS_ADAPTER (self));

  ggo_mutex_lock (&self->mutex);
  lora = g_steal_pointer (&self->lora);
  ggo_mutex_unlock (&self->mutex);
}

static void
clear_scaled (gpointer data)
{
  ggo_lora_unref (((GgoScaledLora *) data)->lora);
}

static void
append (GArray *loras, GgoScaledLora scaled)
{
  g_atomic_rc_box_acquire (scaled.lora);
  g_array_append_val (loras, scaled);
}

/* Under the session's mutex. Takes @adapter out of the list, and appends @added if it has a scale. */
static void
replace (GgoSessionCore *self, GgoAdapter *adapter, GgoScaledLora added)
{
  g_autoptr (GArray) old = self->loras;

  self->loras = g_array_new (FALSE, FALSE, sizeof (GgoScaledLora));
  g_array_set_clear_func (self->loras, clear_scaled);
  for (guint i = 0; old != NULL && i < old->len; i++)
    if (g_array_index (old, GgoScaledLora, i).lora->id != adapter->id)
      append (self->loras, g_array_index (old, GgoScaledLora, i));
  if (added.scale != 0)
    append (self->loras, added);
}

static gboolean
refuse (GError **error, GgoError code, const char *message)
{
  g_set_error_literal (error, GGO_ERROR, (int) code, message);
  return FALSE;
}

/**
 * ggo_session_add_adapter:
 * @self: a session
 * @adapter: an adapter that was loaded for the session's model
 * @scale: how strongly it acts; 1 is as it was trained
 * @error: return location for an error
 *
 * Applies an adapter beside those that the session has, or changes the scale of one of them.
 *
 * That holds from the next call on, which reads the conversation again.
 *
 * Returns: %TRUE on success
 *
 * Since: 0.2
 */
gboolean
ggo_session_add_adapter (GgoSession *self, GgoAdapter *adapter, double scale, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  g_autoptr (GgoLora) lora = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self) && GGO_IS_ADAPTER (adapter), FALSE);

  ggo_mutex_lock (&adapter->mutex);
  lora = adapter->lora != NULL ? g_atomic_rc_box_acquire (adapter->lora) : NULL;
  ggo_mutex_unlock (&adapter->mutex);

  locker = ggo_mutex_locker_new (&self->mutex);
  if (!ggo_session_core_check (self->core, error))
    return FALSE;
  if (lora == NULL)
    return refuse (error, GGO_ERROR_INVALID_OBJECT,
                   _ ("The adapter was released, or never loaded"));
  if (adapter->decoder_id != self->core->decoder->id)
    return refuse (error, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The adapter was loaded for another model than the session's"));
  if (!isfinite ((float) scale))
    return refuse (error, GGO_ERROR_INVALID_ARGUMENT, _ ("An adapter's scale must be finite"));

  replace (self->core, adapter, (GgoScaledLora){ lora, scale });
  return TRUE;
}

/**
 * ggo_session_remove_adapter:
 * @self: a session
 * @adapter: an adapter
 *
 * Undoes [method@GGML.Session.add_adapter]. Does nothing if the session does not have @adapter.
 *
 * Since: 0.2
 */
void
ggo_session_remove_adapter (GgoSession *self, GgoAdapter *adapter)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_if_fail (GGO_IS_SESSION (self) && GGO_IS_ADAPTER (adapter));

  locker = ggo_mutex_locker_new (&self->mutex);
  if (self->core != NULL)
    replace (self->core, adapter, (GgoScaledLora){ 0 });
}
