#include "ggml-gobject/models/language/ggo-session-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/models/generation/ggo-prompt-private.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"

/**
 * GgoSession:
 *
 * One conversation with a [class@GGML.LanguageModel], or one line of completions, with its KV
 * cache. Whatever a new prompt has in common with the last one is not computed again.
 *
 * Calls on a session are served in order. After one is cancelled, the text that had been
 * streamed and the finished part of the cache are kept, and the next call can start at once.
 */

G_DEFINE_FINAL_TYPE (GgoSession, ggo_session, G_TYPE_OBJECT)

enum
{
  PROP_MODEL = 1,
  PROP_CONTEXT_LENGTH,
  PROP_SYSTEM_PROMPT,
  PROP_DROP_OLD_TURNS,
  PROP_MAX_IMAGE_TOKENS,
  PROP_SPECULATE,
  PROP_DRAFT_MODEL,
  PROP_PRIORITY,
  PROP_N_CACHED_TOKENS,
  N_PROPS
};

static void
clear_core (gpointer data)
{
  GgoSessionCore *core = data;

  g_clear_pointer (&core->sequence, ggo_sequence_free);
  g_clear_pointer (&core->loras, g_array_unref);
  ggo_decoder_unref (core->decoder);
}

GgoSessionCore *
ggo_session_core_new (GgoDecoder *decoder)
{
  GgoSessionCore *core = g_atomic_rc_box_new0 (GgoSessionCore);

  core->decoder = decoder;
  return core;
}

gboolean
ggo_session_core_check (const GgoSessionCore *core, GError **error)
{
  if (core == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The session was released, or was made without a loaded model"));
  return core != NULL;
}

gboolean
ggo_session_core_begin (GgoSessionCore *core, GgoSession *session, GError **error)
{
  g_autoptr (GArray) loras = NULL;
  GgoDecoder *draft = NULL;
  gboolean wants_draft, has_draft;

  if (!ggo_session_core_check (core, error))
    return FALSE;
  if (core->sequence == NULL)
    core->sequence = ggo_sequence_new (core->decoder, session->context_length, error);
  if (core->sequence == NULL)
    return FALSE;

  ggo_mutex_lock (&session->mutex);
  loras = core->loras != NULL ? g_array_ref (core->loras) : NULL;
  core->sequence->speculates = session->speculate;
  wants_draft = session->speculate && session->draft_model != NULL;
  if (wants_draft)
    draft = ggo_language_model_dup_decoder (session->draft_model, NULL);
  ggo_mutex_unlock (&session->mutex);
  ggo_sequence_set_loras (core->sequence, loras);

  has_draft = ggo_sequence_set_draft (core->sequence, draft, error);
  ggo_discard_on_caller (draft, (GDestroyNotify) ggo_decoder_unref);
  if (wants_draft && draft == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The draft model was released, or never loaded"));
  return has_draft && wants_draft == (draft != NULL);
}

void
ggo_session_core_unref (GgoSessionCore *core)
{
  g_atomic_rc_box_release_full (core, clear_core);
}

static void
ggo_session_constructed (GObject *object)
{
  GgoSession *self = GGO_SESSION (object);
  GgoDecoder *decoder = ggo_language_model_dup_decoder (self->model, NULL);

  G_OBJECT_CLASS (ggo_session_parent_class)->constructed (object);
  if (decoder == NULL)
    return;

  self->core = ggo_session_core_new (decoder);
  self->has_own_length = self->context_length != 0;
  if (!self->has_own_length)
    self->context_length = decoder->context_length;
}

static void
ggo_session_finalize (GObject *object)
{
  GgoSession *self = GGO_SESSION (object);

  g_clear_pointer (&self->core, ggo_session_core_unref);
  g_clear_object (&self->model);
  g_clear_object (&self->draft_model);
  g_clear_object (&self->last_reply);
  g_ptr_array_unref (self->messages);
  g_ptr_array_unref (self->tools);
  g_free (self->system_prompt);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_session_parent_class)->finalize (object);
}

static void
ggo_session_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoSession *self = GGO_SESSION (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_MODEL:
      g_value_set_object (value, self->model);
      break;
    case PROP_CONTEXT_LENGTH:
      g_value_set_int (value, self->context_length);
      break;
    case PROP_SYSTEM_PROMPT:
      g_value_set_string (value, self->system_prompt);
      break;
    case PROP_DROP_OLD_TURNS:
      g_value_set_boolean (value, self->drop_old_turns);
      break;
    case PROP_MAX_IMAGE_TOKENS:
      g_value_set_int (value, self->max_image_tokens);
      break;
    case PROP_SPECULATE:
      g_value_set_boolean (value, self->speculate);
      break;
    case PROP_DRAFT_MODEL:
      g_value_set_object (value, self->draft_model);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    case PROP_N_CACHED_TOKENS:
      g_value_set_int (value, self->n_cached_tokens);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_session_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoSession *self = GGO_SESSION (object);
  g_autoptr (GgoLanguageModel) replaced = NULL;
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_MODEL:
      self->model = g_value_dup_object (value);
      break;
    case PROP_CONTEXT_LENGTH:
      self->context_length = g_value_get_int (value);
      break;
    case PROP_SYSTEM_PROMPT:
      g_free (self->system_prompt);
      self->system_prompt = g_value_dup_string (value);
      break;
    case PROP_DROP_OLD_TURNS:
      self->drop_old_turns = g_value_get_boolean (value);
      break;
    case PROP_MAX_IMAGE_TOKENS:
      self->max_image_tokens = g_value_get_int (value);
      break;
    case PROP_SPECULATE:
      self->speculate = g_value_get_boolean (value);
      break;
    case PROP_DRAFT_MODEL:
      replaced = self->draft_model;
      self->draft_model = g_value_dup_object (value);
      break;
    case PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_session_class_init (GgoSessionClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  const GParamFlags fixed = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->constructed = ggo_session_constructed;
  object_class->finalize = ggo_session_finalize;
  object_class->get_property = ggo_session_get_property;
  object_class->set_property = ggo_session_set_property;

  /**
   * GgoSession:model:
   *
   * The model that the session runs.
   */
  properties[PROP_MODEL] =
      g_param_spec_object ("model", NULL, NULL, GGO_TYPE_LANGUAGE_MODEL, fixed);

  /**
   * GgoSession:context-length:
   *
   * How many tokens the session holds. With 0, it takes the model's setting.
   */
  properties[PROP_CONTEXT_LENGTH] =
      g_param_spec_int ("context-length", NULL, NULL, G_MININT, G_MAXINT, 0, fixed);

  /**
   * GgoSession:system-prompt:
   *
   * Instructions that go before the conversation, and are never dropped.
   */
  properties[PROP_SYSTEM_PROMPT] =
      g_param_spec_string ("system-prompt", NULL, NULL, NULL, writable);

  /**
   * GgoSession:drop-old-turns:
   *
   * Whether the model stops seeing the oldest turns of a conversation that outgrows the context.
   * They stay among the messages, and [property@GGML.Reply:n-dropped-turns] counts them.
   *
   * Otherwise a message that does not fit fails with %GGO_ERROR_CONTEXT_FULL, and a reply that
   * does not ends with %GGO_FINISH_REASON_CONTEXT_FULL.
   */
  properties[PROP_DROP_OLD_TURNS] =
      g_param_spec_boolean ("drop-old-turns", NULL, NULL, FALSE, writable);

  /**
   * GgoSession:max-image-tokens:
   *
   * The most tokens that one image may take, which is shrunk to fit. With 0, that is what the model
   * asks for, up to 4096 or half the context.
   *
   * Since: 0.2
   */
  properties[PROP_MAX_IMAGE_TOKENS] =
      g_param_spec_int ("max-image-tokens", NULL, NULL, G_MININT, G_MAXINT, 0, writable);

  /**
   * GgoSession:speculate:
   *
   * Whether replies guess tokens from the conversation's own text, and check several in one step.
   * That changes only their speed.
   *
   * Since: 0.2
   */
  properties[PROP_SPECULATE] = g_param_spec_boolean ("speculate", NULL, NULL, TRUE, writable);

  /**
   * GgoSession:draft-model:
   *
   * A much smaller model with the same vocabulary, which guesses too.
   *
   * Since: 0.2
   */
  properties[PROP_DRAFT_MODEL] =
      g_param_spec_object ("draft-model", NULL, NULL, GGO_TYPE_LANGUAGE_MODEL, writable);

  /**
   * GgoSession:priority:
   *
   * As [property@GGML.ComputePlan:priority].
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, writable);

  /**
   * GgoSession:n-cached-tokens:
   *
   * How many tokens the KV cache held when the last call ended.
   */
  properties[PROP_N_CACHED_TOKENS] =
      g_param_spec_int ("n-cached-tokens", NULL, NULL, 0, G_MAXINT, 0, readable);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoSession::chunk:
   * @self: the object
   * @text: valid UTF-8, never empty
   *
   * Emitted for each new piece of an answer, on the caller's thread or main context. The pieces
   * join to [property@GGML.Reply:text].
   */
  g_signal_new ("chunk", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * GgoSession::reasoning-chunk:
   * @self: the object
   * @text: valid UTF-8, never empty
   *
   * As [signal@GGML.Session::chunk], for [property@GGML.Reply:reasoning].
   *
   * Since: 0.2
   */
  g_signal_new ("reasoning-chunk", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * GgoSession::progress:
   * @self: the object
   * @fraction: the share of the prompt's new tokens that is done
   *
   * Emitted after each batch of a prompt, on the caller's thread or main context.
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_session_init (GgoSession *self)
{
  ggo_mutex_init (&self->mutex);
  self->speculate = TRUE;
  self->messages = g_ptr_array_new_with_free_func (g_object_unref);
  self->tools = g_ptr_array_new_with_free_func (g_object_unref);
}

/**
 * ggo_session_new:
 * @model: a language model
 *
 * Makes an empty session. Its cache takes memory only as it fills.
 *
 * Returns: (transfer full): the session
 */
GgoSession *
ggo_session_new (GgoLanguageModel *model)
{
  return g_object_new (GGO_TYPE_SESSION, "model", model, NULL);
}

/**
 * ggo_session_dup_last_reply:
 * @self: a session
 *
 * Gets the reply of the last call that began to generate, also if that was cancelled or failed.
 *
 * Returns: (transfer full) (nullable): the reply
 */
GgoReply *
ggo_session_dup_last_reply (GgoSession *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  return self->last_reply != NULL ? g_object_ref (self->last_reply) : NULL;
}

/**
 * ggo_session_get_messages:
 * @self: a session
 *
 * Gets the whole conversation so far, also the turns that the model no longer sees, without
 * [property@GGML.Session:system-prompt].
 *
 * Returns: (transfer container) (element-type GgoChatMessage): the messages
 */
GPtrArray *
ggo_session_get_messages (GgoSession *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  return g_ptr_array_copy (self->messages, (GCopyFunc) (GCallback) g_object_ref, NULL);
}

/* Taking a turn back leaves the model's view as it is, and so keeps the cache of use. */
static gboolean
keeps_view (GgoSession *self, const GPtrArray *messages)
{
  guint n_shared = ggo_prompt_find_turn (self->messages, self->n_dropped_turns);

  if (self->n_dropped_turns == 0 || MIN (messages->len, self->messages->len) <= n_shared)
    return FALSE;

  for (guint i = 0; i <= n_shared; i++)
    if (!ggo_chat_message_is_like (messages->pdata[i], self->messages->pdata[i]))
      return FALSE;
  return TRUE;
}

/**
 * ggo_session_set_messages:
 * @self: a session
 * @messages: (array length=n_messages) (nullable): the conversation
 * @n_messages: how many there are
 * @error: return location for an error
 *
 * Replaces the conversation: to start anew, to restore a saved one, or to take a turn back. A
 * turn that is being generated meanwhile is not added to it.
 *
 * Returns: whether all messages were valid
 */
gboolean
ggo_session_set_messages (GgoSession *self,
                          GgoChatMessage **messages,
                          gsize n_messages,
                          GError **error)
{
  g_autoptr (GPtrArray) copy = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) old = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self), FALSE);

  for (gsize i = 0; i < n_messages; i++)
    {
      if (!GGO_IS_CHAT_MESSAGE (messages[i]))
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("Element %zu is no chat message"), i);
          return FALSE;
        }
      g_ptr_array_add (copy, g_object_ref (messages[i]));
    }

  ggo_mutex_lock (&self->mutex);
  if (!keeps_view (self, copy))
    self->n_dropped_turns = 0;
  old = self->messages;
  self->messages = g_steal_pointer (&copy);
  ggo_mutex_unlock (&self->mutex);
  return TRUE;
}

/**
 * ggo_session_release:
 * @self: a session
 *
 * Frees the cache and lets go of the weights, as soon as no call uses them. The messages stay.
 */
void
ggo_session_release (GgoSession *self)
{
  GgoSessionCore *core;

  g_return_if_fail (GGO_IS_SESSION (self));

  ggo_mutex_lock (&self->mutex);
  core = g_steal_pointer (&self->core);
  ggo_mutex_unlock (&self->mutex);

  g_clear_pointer (&core, ggo_session_core_unref);
}
