/* Saves, loads and copies a session with its cache. */
#include "ggml-gobject/models/language/ggo-session-file.h"

#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer-private.h"
#include "ggml-gobject/models/decoder/ggo-cache-file-private.h"
#include "ggml-gobject/models/language/ggo-conversation-file-private.h"
#include "ggml-gobject/models/language/ggo-session-private.h"

/* It holds all that bindings may have seen, so that nothing of it ends on a worker. */
typedef struct
{
  GgoSession *source;
  GgoSessionCore *core; /* the source's */
  GgoSession *target;
  GFile *file;
  GgoConversation conversation;
} Transfer;

static void
transfer_free (gpointer data)
{
  g_autofree Transfer *transfer = data;

  ggo_conversation_clear (&transfer->conversation);
  g_clear_pointer (&transfer->core, ggo_session_core_unref);
  g_clear_object (&transfer->target);
  g_clear_object (&transfer->file);
}

/* Takes over @target. All objects may be NULL. */
static GgoCallSpec
make_spec (GgoSession *source,
           GgoSession *target,
           GFile *file,
           GgoCallFunc func,
           gpointer source_tag)
{
  Transfer *transfer = g_new0 (Transfer, 1);
  GgoCallSpec spec = {
    .source = source,
    .source_tag = source_tag,
    .func = func,
    .data = transfer,
    .data_free = transfer_free,
    .result_free = target != NULL ? g_object_unref : NULL,
    .resources = (gconstpointer const *) &transfer->source,
    .n_resources = source != NULL,
  };

  transfer->source = source;
  transfer->target = target;
  g_set_object (&transfer->file, file);
  if (source != NULL)
    {
      g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&source->mutex);

      transfer->core = source->core != NULL ? g_atomic_rc_box_acquire (source->core) : NULL;
      spec.priority = source->priority;
    }
  return spec;
}

static void
get_conversation (GgoSession *self, GgoConversation *conversation)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  *conversation = (GgoConversation){
    .system_prompt = g_strdup (self->system_prompt),
    .messages = g_ptr_array_ref (self->messages),
    .tools = g_ptr_array_ref (self->tools),
    .context_length = self->has_own_length ? (guint) MAX (self->context_length, 0) : 0,
    .n_dropped_turns = self->n_dropped_turns,
    .drop_old_turns = self->drop_old_turns,
    .max_image_tokens = (guint) MAX (self->max_image_tokens, 0),
  };
}

/* Nobody else has @self yet. */
static void
set_conversation (GgoSession *self, const GgoConversation *conversation)
{
  const GgoDecoder *decoder = self->core->decoder;

  g_ptr_array_unref (self->messages);
  g_ptr_array_unref (self->tools);
  self->messages = g_ptr_array_ref (conversation->messages);
  self->tools = g_ptr_array_ref (conversation->tools);
  self->system_prompt = g_strdup (conversation->system_prompt);
  self->drop_old_turns = conversation->drop_old_turns;
  self->max_image_tokens = (int) MIN (conversation->max_image_tokens, G_MAXINT);
  self->n_dropped_turns = MIN (conversation->n_dropped_turns, self->messages->len);
  self->has_own_length = conversation->context_length > 0;
  self->context_length = self->has_own_length ? (int) MIN (conversation->context_length,
                                                           decoder->dimensions.max_context)
                                              : decoder->context_length;
}

static gpointer
hand_over (Transfer *transfer, GgoSequence *sequence)
{
  transfer->target->core->sequence = sequence;
  transfer->target->n_cached_tokens = sequence != NULL ? (int) sequence->tokens->len : 0;
  return g_steal_pointer (&transfer->target);
}

static gboolean
write_file (Transfer *transfer, GgoSequence *sequence, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF);

  ggo_weight_writer_make_private (writer);
  return ggo_conversation_write (&transfer->conversation, writer, cancellable, error) &&
         (sequence == NULL || ggo_cache_file_add (writer, sequence, cancellable, error)) &&
         ggo_weight_writer_save (writer, transfer->file, cancellable, error);
}

/* What keeps the cache from being saved, such as a full disk, need not cost the messages. */
static gpointer
save_run (gpointer data, GCancellable *cancellable, GError **error)
{
  Transfer *transfer = data;
  GgoSequence *sequence = transfer->core != NULL ? transfer->core->sequence : NULL;

  get_conversation (transfer->source, &transfer->conversation);
  return GINT_TO_POINTER ((ggo_sequence_has_contents (sequence) &&
                           write_file (transfer, sequence, cancellable, NULL)) ||
                          write_file (transfer, NULL, cancellable, error));
}

/* The metadata comes first in the file, and has a digest. So whatever follows may be broken. */
static gboolean
read_conversation (Transfer *transfer,
                   GgoWeightTable *table,
                   GgoDataFile *file,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GError) damage = NULL;

  ggo_gguf_read (file, table, table, cancellable, &damage);
  if (ggo_conversation_read (&transfer->conversation, table, cancellable,
                             damage == NULL ? error : NULL))
    return TRUE;

  if (damage != NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_propagate_error (error, g_steal_pointer (&damage));
  ggo_model_file_prefix_error (error, transfer->file);
  return FALSE;
}

static gpointer
load_run (gpointer data, GCancellable *cancellable, GError **error)
{
  Transfer *transfer = data;
  GgoSession *self = transfer->target;
  g_autoptr (GgoWeightTable) table = ggo_weight_table_new ();
  g_autoptr (GgoDataFile) file = NULL;
  GgoSequence *sequence;

  if (!ggo_session_core_check (self->core, error))
    return NULL;

  file = ggo_model_file_open (transfer->file, GGO_WEIGHT_FILE_FLAGS_NONE, cancellable, error);
  if (file == NULL || !read_conversation (transfer, table, file, cancellable, error))
    return NULL;

  set_conversation (self, &transfer->conversation);
  sequence =
      ggo_cache_file_read (table, self->core->decoder, self->context_length, cancellable, NULL);
  if (sequence == NULL && g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return hand_over (transfer, sequence);
}

static gpointer
copy_run (gpointer data, GCancellable *cancellable, GError **error)
{
  Transfer *transfer = data;
  GgoSession *source = transfer->source, *self = transfer->target;
  GgoSequence *sequence = NULL;

  if (!ggo_session_core_check (transfer->core, error))
    return NULL;

  /* The model may have been released, while the source keeps its weights. */
  if (self->core == NULL)
    self->core = ggo_session_core_new (ggo_decoder_ref (transfer->core->decoder));
  get_conversation (source, &transfer->conversation);
  set_conversation (self, &transfer->conversation);

  ggo_mutex_lock (&source->mutex);
  self->priority = source->priority;
  self->speculate = source->speculate;
  g_set_object (&self->draft_model, source->draft_model);
  self->core->loras = transfer->core->loras != NULL ? g_array_ref (transfer->core->loras) : NULL;
  ggo_mutex_unlock (&source->mutex);

  if (ggo_sequence_has_contents (transfer->core->sequence) &&
      (sequence = ggo_sequence_copy (transfer->core->sequence, cancellable, error)) == NULL)
    return NULL;
  return hand_over (transfer, sequence);
}

/**
 * ggo_session_save:
 * @self: a session
 * @file: a local file
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Writes the messages with their images, the system prompt, the tools and the cache to one file, which only its
 * owner can read. It takes the place of an old one once it is complete and on disk.
 *
 * Where there is no room for the cache, or the session was released, the rest is still saved.
 *
 * Returns: %TRUE on success
 *
 * Since: 0.2
 */
gboolean
ggo_session_save (GgoSession *self, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self) && G_IS_FILE (file), FALSE);

  spec = make_spec (self, NULL, file, save_run, ggo_session_save_async);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_session_save_async:
 * @self: a session
 * @file: a local file
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.save] on another thread, after the session's earlier calls.
 *
 * Since: 0.2
 */
void
ggo_session_save_async (GgoSession *self,
                        GFile *file,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self) && G_IS_FILE (file));

  spec = make_spec (self, NULL, file, save_run, ggo_session_save_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_save_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.save_async]. A cancel that came after the file was replaced is too
 * late, and the call succeeds.
 *
 * Returns: %TRUE on success
 *
 * Since: 0.2
 */
gboolean
ggo_session_save_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  if (g_async_result_is_tagged (result, ggo_session_save_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_session_save_async, result, error) != NULL;
}

/**
 * ggo_session_load:
 * @model: the model to go on with
 * @file: what [method@GGML.Session.save] wrote
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Makes a session that goes on where the saved one was.
 *
 * If the cache is damaged, or is of another model, the next call reads the conversation again.
 * [property@GGML.Session:n-cached-tokens] is then 0.
 *
 * Returns: (transfer full): the session
 *
 * Since: 0.2
 */
GgoSession *
ggo_session_load (GgoLanguageModel *model, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (model) && G_IS_FILE (file), NULL);

  spec = make_spec (NULL, ggo_session_new (model), file, load_run, ggo_session_load_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_load_async:
 * @model: the model to go on with
 * @file: what [method@GGML.Session.save] wrote
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.Session.load] on another thread.
 *
 * Since: 0.2
 */
void
ggo_session_load_async (GgoLanguageModel *model,
                        GFile *file,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_LANGUAGE_MODEL (model) && G_IS_FILE (file));

  spec = make_spec (NULL, ggo_session_new (model), file, load_run, ggo_session_load_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.Session.load_async].
 *
 * Returns: (transfer full): the session
 *
 * Since: 0.2
 */
GgoSession *
ggo_session_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_session_load_async, result, error);
}

/**
 * ggo_session_copy:
 * @self: a session
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Makes an independent session with the same messages, settings, tools, adapters and cache. That
 * takes as long as copying the cache's memory, so it is the way to share a long system prompt or
 * to branch a conversation.
 *
 * Returns: (transfer full): the copy
 *
 * Since: 0.2
 */
GgoSession *
ggo_session_copy (GgoSession *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = make_spec (self, ggo_session_new (self->model), NULL, copy_run, ggo_session_copy_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_copy_async:
 * @self: a session
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.copy] on another thread, after the session's earlier calls.
 *
 * Since: 0.2
 */
void
ggo_session_copy_async (GgoSession *self,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self));

  spec = make_spec (self, ggo_session_new (self->model), NULL, copy_run, ggo_session_copy_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_copy_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.copy_async].
 *
 * Returns: (transfer full): the copy
 *
 * Since: 0.2
 */
GgoSession *
ggo_session_copy_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_copy_async, result, error);
}
