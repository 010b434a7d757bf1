/* The calls of a session that run its model. */
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/language/ggo-generation-private.h"
#include "ggml-gobject/models/language/ggo-session-private.h"

typedef struct Request Request;

struct Request
{
  GgoSession *session;
  GgoSessionCore *core;
  gpointer (*serve) (Request *request, GCancellable *cancellable, GError **error);

  char *text;
  GgoGenerateOptions *options;
  gint32 *tokens;
  int n_tokens;
  gboolean no_memory;

  gssize n_bytes_emitted; /* atomic */

  /* Objects that a binding may have seen are let go where the call was made. */
  GPtrArray *old_messages;
  GgoReply *old_reply;
};

typedef struct
{
  Request *request;
  char *text;
} Chunk;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->core, ggo_session_core_unref);
  g_free (request->text);
  g_clear_object (&request->options);
  g_free (request->tokens);
  g_clear_pointer (&request->old_messages, g_ptr_array_unref);
  g_clear_object (&request->old_reply);
  g_free (request);
}

static void
emit_chunk (gpointer data)
{
  const Chunk *chunk = data;

  g_atomic_pointer_add (&chunk->request->n_bytes_emitted, (gssize) strlen (chunk->text));
  g_signal_emit_by_name (chunk->request->session, "chunk", chunk->text);
}

static void
chunk_free (gpointer data)
{
  Chunk *chunk = data;

  g_free (chunk->text);
  g_free (chunk);
}

static void
post_chunk (char *text, gpointer data)
{
  Chunk *chunk = g_new (Chunk, 1);

  chunk->request = data;
  chunk->text = text;
  ggo_call_post (emit_chunk, chunk, chunk_free);
}

static void
post_progress (double fraction, gpointer data)
{
  ggo_model_post_progress (G_OBJECT (((Request *) data)->session), fraction);
}

static void
notify_cached_tokens (gpointer data)
{
  g_object_notify (data, "n-cached-tokens");
}

static void
do_nothing (gpointer data)
{
}

/* Leaves in @reply exactly the text that the caller has seen. */
static gboolean
stream (Request *request,
        GgoGeneration *generation,
        GgoReply *reply,
        GCancellable *cancellable,
        GError **error)
{
  GgoSession *self = request->session;
  g_autoptr (GError) failure = NULL;
  gboolean delivered;

  generation->context = request->core->context;
  generation->options = request->options;
  generation->progress = post_progress;
  generation->chunk = post_chunk;
  generation->data = request;
  ggo_generation_run (generation, reply, cancellable, &failure);

  /* Chunks are posted, so that a busy main loop does not slow the model. This waits for them. */
  delivered = ggo_call_invoke (do_nothing, NULL);
  if (!delivered || g_cancellable_is_cancelled (cancellable))
    {
      g_clear_error (&failure);
      g_set_error_literal (&failure, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Operation was cancelled");
      reply->finish_reason = GGO_FINISH_REASON_CANCELLED;
    }
  reply->text[g_atomic_pointer_add (&request->n_bytes_emitted, 0)] = '\0';

  ggo_mutex_lock (&self->mutex);
  request->old_reply = g_steal_pointer (&self->last_reply);
  self->last_reply = g_object_ref (reply);
  ggo_mutex_unlock (&self->mutex);

  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gpointer
serve_generate (Request *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoReply) reply = g_object_new (GGO_TYPE_REPLY, NULL);
  GgoGeneration generation = { .prompt = request->text };

  return stream (request, &generation, reply, cancellable, error) ? g_steal_pointer (&reply) : NULL;
}

static gpointer
serve_send (Request *request, GCancellable *cancellable, GError **error)
{
  GgoSession *self = request->session;
  g_autoptr (GgoReply) reply = g_object_new (GGO_TYPE_REPLY, NULL);
  g_autoptr (GPtrArray) messages = NULL;
  GgoGeneration generation = { 0 };
  gboolean has_system, ok;

  ggo_mutex_lock (&self->mutex);
  request->old_messages = g_ptr_array_ref (self->messages);
  messages = g_ptr_array_copy (self->messages, (GCopyFunc) (GCallback) g_object_ref, NULL);
  has_system = self->system_prompt != NULL;
  if (has_system)
    g_ptr_array_insert (messages, 0, ggo_chat_message_new ("system", self->system_prompt));
  generation.drop_old_turns = self->drop_old_turns;
  ggo_mutex_unlock (&self->mutex);

  g_ptr_array_add (messages, ggo_chat_message_new ("user", request->text));
  generation.messages = messages;
  ok = stream (request, &generation, reply, cancellable, error);
  if (!ok && reply->text[0] == '\0')
    return NULL;

  if (has_system)
    g_ptr_array_remove_index (messages, 0);
  g_ptr_array_add (messages, ggo_chat_message_new ("assistant", reply->text));

  ggo_mutex_lock (&self->mutex);
  if (self->messages == request->old_messages)
    {
      g_ptr_array_unref (self->messages);
      self->messages = g_steal_pointer (&messages);
    }
  ggo_mutex_unlock (&self->mutex);
  return ok ? g_steal_pointer (&reply) : NULL;
}

static gpointer
serve_evaluate (Request *request, GCancellable *cancellable, GError **error)
{
  return ggo_sequence_evaluate (request->core->context, request->tokens, (gsize) request->n_tokens,
                                post_progress, request, cancellable, error);
}

static gpointer
serve_plan (Request *request, GCancellable *cancellable, GError **error)
{
  return ggo_sequence_pin_plan (request->core->context, request->n_tokens, cancellable, error);
}

static gpointer
serve (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  GgoSession *self = request->session;
  GgoSessionCore *core = request->core;
  gpointer result;

  if (core == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           "The session was released, or was made without a loaded model");
      return NULL;
    }

  if (core->context == NULL)
    core->context = ggo_sequence_new (core->decoder, self->context_length, error);
  if (core->context == NULL)
    return NULL;

  ggo_mutex_lock (&self->mutex);
  core->context->priority = self->priority;
  ggo_mutex_unlock (&self->mutex);

  result = request->serve (request, cancellable, error);

  ggo_mutex_lock (&self->mutex);
  self->n_cached_tokens = (int) core->context->tokens->len;
  ggo_mutex_unlock (&self->mutex);
  ggo_call_post (notify_cached_tokens, self, NULL);
  return result;
}

/* Takes over what @arguments holds. */
static GgoCallSpec
make_spec (GgoSession *self, gpointer source_tag, Request arguments)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  Request *request = g_memdup2 (&arguments, sizeof arguments);

  request->session = self;
  request->core = self->core != NULL ? g_atomic_rc_box_acquire (self->core) : NULL;

  return (GgoCallSpec){
    .source = self,
    .source_tag = source_tag,
    .func = serve,
    .data = request,
    .data_free = request_free,
    .result_free = g_object_unref,
    .resources = (gconstpointer const *) &request->session,
    .n_resources = 1,
    .invokes = TRUE,
    .no_memory = request->no_memory,
  };
}

static GgoCallSpec
make_text_spec (GgoSession *self,
                gpointer source_tag,
                const char *text,
                GgoGenerateOptions *options)
{
  Request arguments = {
    .serve = source_tag == ggo_session_send_async ? serve_send : serve_generate,
    .options = ggo_generate_options_snapshot (options),
  };

  arguments.text = ggo_call_copy_text (text, &arguments.no_memory);
  return make_spec (self, source_tag, arguments);
}

static GgoCallSpec
make_evaluate_spec (GgoSession *self, const gint32 *tokens, gsize n_tokens)
{
  Request arguments = { .serve = serve_evaluate, .n_tokens = (int) MIN (n_tokens, G_MAXINT) };

  arguments.tokens =
      ggo_call_copy (tokens, (gsize) arguments.n_tokens * sizeof *tokens, &arguments.no_memory);
  return make_spec (self, ggo_session_evaluate_async, arguments);
}

static GgoCallSpec
make_plan_spec (GgoSession *self, int n_tokens)
{
  return make_spec (self, ggo_session_prepare_plan_async,
                    (Request){ .serve = serve_plan, .n_tokens = n_tokens });
}

/**
 * ggo_session_send:
 * @self: a session
 * @message: what the user says; it is always plain text
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Adds a turn to the conversation, through the model's chat template, and streams the reply by
 * [signal@GGML.Session::chunk].
 *
 * If the call is cancelled or fails, the turn is kept with the text that was streamed; if there
 * was none, the conversation stays as it was.
 *
 * Returns: (transfer full): the reply
 */
GgoReply *
ggo_session_send (GgoSession *self,
                  const char *message,
                  GgoGenerateOptions *options,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self) && message != NULL, NULL);

  spec = make_text_spec (self, ggo_session_send_async, message, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_send_async:
 * @self: a session
 * @message: what the user says; it is always plain text
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.send] on another thread.
 */
void
ggo_session_send_async (GgoSession *self,
                        const char *message,
                        GgoGenerateOptions *options,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self) && message != NULL);

  spec = make_text_spec (self, ggo_session_send_async, message, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_send_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.send_async].
 *
 * Returns: (transfer full): the reply
 */
GgoReply *
ggo_session_send_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_send_async, result, error);
}

/**
 * ggo_session_generate:
 * @self: a session
 * @prompt: the text to continue
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Continues @prompt with no chat template, and streams the text by
 * [signal@GGML.Session::chunk]. The conversation is neither used nor changed.
 *
 * Returns: (transfer full): the continuation
 */
GgoReply *
ggo_session_generate (GgoSession *self,
                      const char *prompt,
                      GgoGenerateOptions *options,
                      GCancellable *cancellable,
                      GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self) && prompt != NULL, NULL);

  spec = make_text_spec (self, ggo_session_generate_async, prompt, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_generate_async:
 * @self: a session
 * @prompt: the text to continue
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.generate] on another thread.
 */
void
ggo_session_generate_async (GgoSession *self,
                            const char *prompt,
                            GgoGenerateOptions *options,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self) && prompt != NULL);

  spec = make_text_spec (self, ggo_session_generate_async, prompt, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_generate_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.generate_async].
 *
 * Returns: (transfer full): the continuation
 */
GgoReply *
ggo_session_generate_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_generate_async, result, error);
}

/**
 * ggo_session_evaluate:
 * @self: a session
 * @tokens: (array length=n_tokens): all tokens so far, from the first
 * @n_tokens: how many there are
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Runs the model on those of @tokens that the cache does not hold yet.
 *
 * Returns: (transfer full): the F32 logits of the token that follows them
 */
GgoTensor *
ggo_session_evaluate (GgoSession *self,
                      const gint32 *tokens,
                      gsize n_tokens,
                      GCancellable *cancellable,
                      GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = make_evaluate_spec (self, tokens, n_tokens);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_evaluate_async:
 * @self: a session
 * @tokens: (array length=n_tokens): all tokens so far, from the first
 * @n_tokens: how many there are
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.evaluate] on another thread.
 */
void
ggo_session_evaluate_async (GgoSession *self,
                            const gint32 *tokens,
                            gsize n_tokens,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self));

  spec = make_evaluate_spec (self, tokens, n_tokens);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_evaluate_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.evaluate_async].
 *
 * Returns: (transfer full): the F32 logits of the token that follows them
 */
GgoTensor *
ggo_session_evaluate_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_evaluate_async, result, error);
}

/**
 * ggo_session_prepare_plan:
 * @self: a session
 * @n_tokens: 1 for decoding, or the size of a prompt's batch, up to 256
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Gets the plan that the session uses for batches of @n_tokens from now on, to explain, observe,
 * trace or profile it. Its threads and priority are then the caller's to set. If it is
 * released, the session makes another.
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_session_prepare_plan (GgoSession *self, int n_tokens, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = make_plan_spec (self, n_tokens);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_prepare_plan_async:
 * @self: a session
 * @n_tokens: 1 for decoding, or the size of a prompt's batch, up to 256
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.prepare_plan] on another thread.
 */
void
ggo_session_prepare_plan_async (GgoSession *self,
                                int n_tokens,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self));

  spec = make_plan_spec (self, n_tokens);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_prepare_plan_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.prepare_plan_async].
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_session_prepare_plan_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_prepare_plan_async, result, error);
}
