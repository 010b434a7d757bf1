/* The calls of a session that run its model. */
#include "ggml-gobject/models/language/ggo-session-request-private.h"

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
 * If the call is cancelled or fails, the turn is kept with the text and the reasoning that were
 * streamed; if there was none, the conversation stays as it was.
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

  spec = ggo_session_request_send (self, ggo_session_send_async, message, options);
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

  spec = ggo_session_request_send (self, ggo_session_send_async, message, options);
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
 * ggo_session_send_message:
 * @self: a session
 * @message: the message to add
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.Session.send], for a message that has more than text, such as
 * [ctor@GGML.ChatMessage.new_with_images] makes.
 *
 * Returns: (transfer full): the reply
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_send_message (GgoSession *self,
                          GgoChatMessage *message,
                          GgoGenerateOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self) && GGO_IS_CHAT_MESSAGE (message), NULL);

  spec = ggo_session_request_send_message (self, ggo_session_send_async, message, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_send_message_async:
 * @self: a session
 * @message: the message to add
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.send_message] on another thread.
 *
 * Since: 0.2
 */
void
ggo_session_send_message_async (GgoSession *self,
                                GgoChatMessage *message,
                                GgoGenerateOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self) && GGO_IS_CHAT_MESSAGE (message));

  spec = ggo_session_request_send_message (self, ggo_session_send_async, message, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_send_message_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.send_message_async].
 *
 * Returns: (transfer full): the reply
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_send_message_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_send_async, result, error);
}

/**
 * ggo_session_respond:
 * @self: a session
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.Session.send], for the conversation as it stands: after the results of tools, or
 * after [method@GGML.Session.set_messages]. It fails while a call has no result.
 *
 * If the last message is a reply, such as one that was stopped, the model goes on with that. Only
 * the new text is streamed, and the whole reply replaces the message.
 *
 * Returns: (transfer full): the reply
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_respond (GgoSession *self,
                     GgoGenerateOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = ggo_session_request_respond (self, ggo_session_respond_async, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_respond_async:
 * @self: a session
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.respond] on another thread.
 *
 * Since: 0.2
 */
void
ggo_session_respond_async (GgoSession *self,
                           GgoGenerateOptions *options,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self));

  spec = ggo_session_request_respond (self, ggo_session_respond_async, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_respond_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.respond_async].
 *
 * Returns: (transfer full): the reply
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_respond_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_respond_async, result, error);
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

  spec = ggo_session_request_generate (self, ggo_session_generate_async, prompt, options);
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

  spec = ggo_session_request_generate (self, ggo_session_generate_async, prompt, options);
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
 * ggo_session_generate_from_tokens:
 * @self: a session
 * @tokens: (array length=n_tokens): the prompt
 * @n_tokens: how many there are
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.Session.generate], for a prompt such as [method@GGML.ChatTemplate.encode] gives.
 * No token is added to it.
 *
 * Returns: (transfer full): the continuation
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_generate_from_tokens (GgoSession *self,
                                  const gint32 *tokens,
                                  gsize n_tokens,
                                  GgoGenerateOptions *options,
                                  GCancellable *cancellable,
                                  GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = ggo_session_request_generate_from_tokens (self, ggo_session_generate_from_tokens_async,
                                                   tokens, n_tokens, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_session_generate_from_tokens_async:
 * @self: a session
 * @tokens: (array length=n_tokens): the prompt
 * @n_tokens: how many there are
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Session.generate_from_tokens] on another thread.
 *
 * Since: 0.2
 */
void
ggo_session_generate_from_tokens_async (GgoSession *self,
                                        const gint32 *tokens,
                                        gsize n_tokens,
                                        GgoGenerateOptions *options,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SESSION (self));

  spec = ggo_session_request_generate_from_tokens (self, ggo_session_generate_from_tokens_async,
                                                   tokens, n_tokens, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_session_generate_from_tokens_finish:
 * @self: a session
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.Session.generate_from_tokens_async].
 *
 * Returns: (transfer full): the continuation
 *
 * Since: 0.2
 */
GgoReply *
ggo_session_generate_from_tokens_finish (GgoSession *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_session_generate_from_tokens_async, result, error);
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

  spec = ggo_session_request_evaluate (self, ggo_session_evaluate_async, tokens, n_tokens);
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

  spec = ggo_session_request_evaluate (self, ggo_session_evaluate_async, tokens, n_tokens);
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
 * trace or profile it. The caller may set its threads and priority. If it is released,
 * the session makes another.
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_session_prepare_plan (GgoSession *self, int n_tokens, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  spec = ggo_session_request_plan (self, ggo_session_prepare_plan_async, n_tokens);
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

  spec = ggo_session_request_plan (self, ggo_session_prepare_plan_async, n_tokens);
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
