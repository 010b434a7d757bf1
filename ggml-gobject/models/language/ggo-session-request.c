#include "ggml-gobject/models/language/ggo-session-request-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/decoder/ggo-step-private.h"
#include "ggml-gobject/models/generation/ggo-generation-private.h"
#include "ggml-gobject/models/language/ggo-session-private.h"

typedef struct Request Request;

struct Request
{
  GgoSession *session;
  GgoSessionCore *core;
  /* The next step, as a GgoCallFunc. */
  gpointer (*step) (Request *request, GCancellable *cancellable, GError **error);

  /* The arguments. */
  char *text;
  GgoChatMessage *message; /* to send, unless @text is */
  GgoGenerateOptions *options;
  gint32 *tokens;
  int n_tokens;
  gboolean no_memory;

  gboolean has_begun;
  guint n_reused_tokens;
  GgoGeneration *generation;
  GError *failure; /* of the generation, while its chunks are on their way */

  /* Only in a chat. */
  GPtrArray *history;  /* the session's messages when the turn began */
  GPtrArray *earlier;  /* those that the reply will follow in the session */
  GPtrArray *messages; /* the same after the system prompt */
  GPtrArray *tools;
  GgoReply *last_reply;

  /* Under the session's mutex. */
  GgoChunkCounts emitted;
  gboolean is_closed; /* the reply's text is settled, so no more chunks may be emitted */
};

typedef struct
{
  Request *request;
  char *text;
  gboolean is_reasoning;
} Chunk;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->generation, ggo_generation_free);
  g_clear_error (&request->failure);
  g_clear_pointer (&request->history, g_ptr_array_unref);
  g_clear_pointer (&request->earlier, g_ptr_array_unref);
  g_clear_pointer (&request->messages, g_ptr_array_unref);
  g_clear_pointer (&request->tools, g_ptr_array_unref);
  g_clear_object (&request->last_reply);
  g_clear_pointer (&request->core, ggo_session_core_unref);
  g_free (request->text);
  g_clear_object (&request->message);
  g_clear_object (&request->options);
  g_free (request->tokens);
  g_free (request);
}

/* A cancel from another thread can close the reply at any moment, so a chunk becomes part of the
 * reply first, and is emitted only if it has. */
static void
emit_chunk (gpointer data)
{
  const Chunk *chunk = data;
  Request *request = chunk->request;
  gsize *count = chunk->is_reasoning ? &request->emitted.reasoning : &request->emitted.answer;
  gboolean is_closed;

  ggo_mutex_lock (&request->session->mutex);
  is_closed = request->is_closed;
  if (!is_closed)
    *count += strlen (chunk->text);
  ggo_mutex_unlock (&request->session->mutex);

  if (!is_closed)
    g_signal_emit_by_name (request->session, chunk->is_reasoning ? "reasoning-chunk" : "chunk",
                           chunk->text);
}

static void
chunk_free (gpointer data)
{
  Chunk *chunk = data;

  g_free (chunk->text);
  g_free (chunk);
}

static void
post_chunk (char *text, gboolean is_reasoning, gpointer data)
{
  Chunk *chunk = g_new (Chunk, 1);

  chunk->request = data;
  chunk->text = text;
  chunk->is_reasoning = is_reasoning;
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

/* Every call that has reached the sequence ends through here. */
static gpointer
end_call (Request *request, gpointer result)
{
  GgoSession *self = request->session;

  ggo_mutex_lock (&self->mutex);
  self->n_cached_tokens = (int) request->core->sequence->tokens->len;
  ggo_mutex_unlock (&self->mutex);
  ggo_call_post (notify_cached_tokens, self, NULL);
  return result;
}

static GPtrArray *
copy_messages (GPtrArray *messages)
{
  return g_ptr_array_copy (messages, (GCopyFunc) (GCallback) g_object_ref, NULL);
}

/* Unless the conversation was replaced meanwhile. */
static void
add_turn (Request *request, GgoReply *reply)
{
  GgoSession *self = request->session;
  GPtrArray *messages = copy_messages (request->earlier);

  g_ptr_array_add (messages, g_object_ref (reply->message));

  ggo_mutex_lock (&self->mutex);
  if (self->messages == request->history)
    {
      g_ptr_array_unref (self->messages);
      self->messages = g_steal_pointer (&messages);
      self->n_dropped_turns = (guint) reply->n_dropped_turns;
    }
  ggo_mutex_unlock (&self->mutex);
  g_clear_pointer (&messages, g_ptr_array_unref);
}

/* The reply gets exactly the text that the caller has seen. */
static gpointer
close_reply (Request *request, GCancellable *cancellable, GError **error)
{
  GgoSession *self = request->session;
  g_autoptr (GgoReply) reply = NULL;
  GgoReply *earlier;

  ggo_mutex_lock (&self->mutex);
  request->is_closed = TRUE;
  ggo_mutex_unlock (&self->mutex);

  if (g_cancellable_is_cancelled (cancellable))
    {
      g_clear_error (&request->failure);
      g_cancellable_set_error_if_cancelled (cancellable, &request->failure);
    }

  reply = ggo_generation_make_reply (request->generation, &request->emitted, request->failure);
  if (request->history != NULL &&
      (request->failure == NULL || request->emitted.answer + request->emitted.reasoning > 0))
    add_turn (request, reply);

  ggo_mutex_lock (&self->mutex);
  earlier = self->last_reply;
  self->last_reply = g_object_ref (reply);
  ggo_mutex_unlock (&self->mutex);
  ggo_discard_on_caller (earlier, g_object_unref);

  if (request->failure == NULL)
    return end_call (request, g_steal_pointer (&reply));
  g_propagate_error (error, g_steal_pointer (&request->failure));
  ggo_discard_on_caller (g_steal_pointer (&reply), g_object_unref);
  return end_call (request, NULL);
}

static gpointer
continue_reply (Request *request, GCancellable *cancellable, GError **error)
{
  guint n_tokens = ggo_generation_step (request->generation, cancellable, &request->failure);

  if (n_tokens > 0)
    return ggo_call_yield (n_tokens);
  if (g_cancellable_is_cancelled (cancellable))
    return close_reply (request, cancellable, error);

  /* Chunks are posted, so that a busy main loop does not slow the model. */
  request->step = close_reply;
  return ggo_call_yield_until_delivered ();
}

static gpointer
start_reply (Request *request, GgoPrompt prompt, GCancellable *cancellable, GError **error)
{
  prompt.decoder = request->core->decoder;
  prompt.options = request->options;
  request->generation =
      ggo_generation_new (request->core->sequence, &prompt,
                          &(GgoGenerationListener){ post_progress, post_chunk, request });
  request->step = continue_reply;
  return continue_reply (request, cancellable, error);
}

static gpointer
start_completion (Request *request, GCancellable *cancellable, GError **error)
{
  return start_reply (request,
                      (GgoPrompt){ .text = request->text,
                                   .tokens = request->tokens,
                                   .n_tokens = (guint) request->n_tokens },
                      cancellable, error);
}

/* A conversation that ends with a reply goes on within that reply. */
static gboolean
prepare_response (Request *request, GgoPrompt *prompt, GError **error)
{
  GPtrArray *earlier = request->earlier;
  const GgoReply *last_reply = request->last_reply;

  if (earlier->len > 0 &&
      g_str_equal (ggo_chat_message_get_role (earlier->pdata[earlier->len - 1]), "assistant"))
    {
      prompt->continued = earlier->pdata[earlier->len - 1];
      if (last_reply != NULL && last_reply->message == prompt->continued && last_reply->all_tokens)
        prompt->continued_reply = last_reply;
      g_ptr_array_set_size (earlier, (int) earlier->len - 1);
    }

  if (earlier->len == 0)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("The conversation has no message to respond to"));
  return earlier->len > 0;
}

static gpointer
start_turn (Request *request, GCancellable *cancellable, GError **error)
{
  GgoSession *self = request->session;
  g_autofree char *system_prompt = NULL;
  GgoPrompt prompt = { 0 };

  if (request->text != NULL)
    request->message = ggo_chat_message_new ("user", request->text);

  ggo_mutex_lock (&self->mutex);
  request->history = g_ptr_array_ref (self->messages);
  prompt.tools = request->tools = g_ptr_array_ref (self->tools);
  if (request->message == NULL)
    g_set_object (&request->last_reply, self->last_reply);
  system_prompt = g_strdup (self->system_prompt);
  prompt.max_image_tokens = self->max_image_tokens;
  prompt.drop_old_turns = self->drop_old_turns;
  prompt.n_dropped_turns = self->drop_old_turns ? self->n_dropped_turns : 0;
  ggo_mutex_unlock (&self->mutex);

  if (prompt.max_image_tokens < 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("“max-image-tokens” is %d, but must not be negative"),
                   prompt.max_image_tokens);
      return NULL;
    }
  if (!ggo_session_check_results (request->history, request->message != NULL, error))
    return NULL;

  request->earlier = copy_messages (request->history);
  if (request->message != NULL)
    g_ptr_array_add (request->earlier, g_object_ref (request->message));
  else if (!prepare_response (request, &prompt, error))
    return NULL;

  prompt.text = ggo_chat_message_get_content (request->earlier->pdata[request->earlier->len - 1]);
  prompt.messages = request->messages = copy_messages (request->earlier);
  if (system_prompt != NULL)
    g_ptr_array_insert (request->messages, 0, ggo_chat_message_new ("system", system_prompt));
  return start_reply (request, prompt, cancellable, error);
}

static gpointer
continue_evaluation (Request *request, GCancellable *cancellable, GError **error)
{
  GgoSequence *sequence = request->core->sequence;
  guint n_tokens = (guint) request->n_tokens, n_reused = request->n_reused_tokens;
  g_autoptr (GgoTensor) logits =
      ggo_sequence_step (sequence, request->tokens, n_tokens, cancellable, error);

  if (logits != NULL)
    post_progress ((double) (sequence->tokens->len - n_reused) / (n_tokens - n_reused), request);
  if (logits != NULL && sequence->tokens->len < n_tokens)
    return ggo_call_yield (ggo_sequence_measure_step (sequence, n_tokens));
  return end_call (request, g_steal_pointer (&logits));
}

static gpointer
start_evaluation (Request *request, GCancellable *cancellable, GError **error)
{
  GgoSequence *sequence = request->core->sequence;

  if (!ggo_sequence_seek (sequence, request->tokens, (gsize) request->n_tokens, NULL, cancellable,
                          error))
    return end_call (request, NULL);

  request->n_reused_tokens = sequence->tokens->len;
  request->step = continue_evaluation;
  return ggo_call_yield (ggo_sequence_measure_step (sequence, (gsize) request->n_tokens));
}

static gpointer
pin_plan (Request *request, GCancellable *cancellable, GError **error)
{
  return ggo_sequence_pin_plan (request->core->sequence, request->n_tokens, cancellable, error);
}

static gpointer
take_step (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  GgoSession *self = request->session;
  GgoSessionCore *core = request->core;

  if (!request->has_begun && !ggo_session_core_begin (core, self, error))
    return NULL;

  request->has_begun = TRUE;
  ggo_mutex_lock (&self->mutex);
  core->sequence->priority = self->priority;
  if (core->sequence->draft != NULL)
    core->sequence->draft->priority = self->priority;
  ggo_mutex_unlock (&self->mutex);
  return request->step (request, cancellable, error);
}

/* Takes over what @arguments holds. */
static GgoCallSpec
make_spec (GgoSession *self, gpointer source_tag, guint64 size, Request arguments)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  Request *request = g_memdup2 (&arguments, sizeof arguments);

  request->session = self;
  request->core = self->core != NULL ? g_atomic_rc_box_acquire (self->core) : NULL;

  return (GgoCallSpec){
    .source = self,
    .source_tag = source_tag,
    .func = take_step,
    .data = request,
    .data_free = request_free,
    .result_free = g_object_unref,
    .priority = self->priority,
    .size = size,
    .resources = (gconstpointer const *) &request->session,
    .n_resources = 1,
    .invokes = TRUE,
    .no_memory = request->no_memory,
  };
}

static GgoCallSpec
make_reply_spec (GgoSession *self,
                 gpointer source_tag,
                 const char *text,
                 GgoGenerateOptions *options,
                 Request arguments)
{
  arguments.options = ggo_generate_options_copy (options);
  arguments.text = ggo_call_copy_text (text, &arguments.no_memory);
  return make_spec (self, source_tag, ggo_generation_measure_start (text), arguments);
}

GgoCallSpec
ggo_session_request_send (GgoSession *self,
                          gpointer source_tag,
                          const char *message,
                          GgoGenerateOptions *options)
{
  return make_reply_spec (self, source_tag, message, options, (Request){ .step = start_turn });
}

GgoCallSpec
ggo_session_request_send_message (GgoSession *self,
                                  gpointer source_tag,
                                  GgoChatMessage *message,
                                  GgoGenerateOptions *options)
{
  return make_spec (self, source_tag,
                    ggo_generation_measure_start (ggo_chat_message_get_content (message)),
                    (Request){ .step = start_turn,
                               .message = g_object_ref (message),
                               .options = ggo_generate_options_copy (options) });
}

GgoCallSpec
ggo_session_request_generate (GgoSession *self,
                              gpointer source_tag,
                              const char *prompt,
                              GgoGenerateOptions *options)
{
  return make_reply_spec (self, source_tag, prompt, options, (Request){ .step = start_completion });
}

GgoCallSpec
ggo_session_request_respond (GgoSession *self, gpointer source_tag, GgoGenerateOptions *options)
{
  return make_spec (
      self, source_tag, 1,
      (Request){ .step = start_turn, .options = ggo_generate_options_copy (options) });
}

static GgoCallSpec
make_tokens_spec (GgoSession *self,
                  gpointer source_tag,
                  const gint32 *tokens,
                  gsize n_tokens,
                  Request arguments)
{
  arguments.n_tokens = (int) MIN (n_tokens, G_MAXINT);
  arguments.tokens =
      ggo_call_copy (tokens, (gsize) arguments.n_tokens * sizeof *tokens, &arguments.no_memory);
  return make_spec (self, source_tag, 1, arguments);
}

GgoCallSpec
ggo_session_request_generate_from_tokens (GgoSession *self,
                                          gpointer source_tag,
                                          const gint32 *tokens,
                                          gsize n_tokens,
                                          GgoGenerateOptions *options)
{
  return make_tokens_spec (
      self, source_tag, tokens, n_tokens,
      (Request){ .step = start_completion, .options = ggo_generate_options_copy (options) });
}

GgoCallSpec
ggo_session_request_evaluate (GgoSession *self,
                              gpointer source_tag,
                              const gint32 *tokens,
                              gsize n_tokens)
{
  return make_tokens_spec (self, source_tag, tokens, n_tokens,
                           (Request){ .step = start_evaluation });
}

GgoCallSpec
ggo_session_request_plan (GgoSession *self, gpointer source_tag, int n_tokens)
{
  return make_spec (self, source_tag, 1, (Request){ .step = pin_plan, .n_tokens = n_tokens });
}
