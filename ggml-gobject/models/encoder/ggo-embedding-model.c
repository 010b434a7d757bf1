#include "ggml-gobject/models/encoder/ggo-embedding-model-private.h"

#include "ggml-gobject/core/base/ggo-mutex-private.h"

/**
 * GgoEmbeddingModel:
 *
 * A model that turns texts into vectors, which lie close together if the texts mean the same.
 */

struct _GgoEmbeddingModel
{
  GObject parent_instance;

  GgoMutex mutex;
  GgoEncoder *encoder;
  gboolean truncate;
  int priority;
  gboolean exposed; /* a plan was asked for, so it may have handlers */

  /* These outlive a release. */
  /* Once handed out, the tokenizer must last. Until then, it goes with the weights. */
  GgoTokenizer *tokenizer;
  GWeakRef weak_tokenizer;
  int embedding_length;
  int context_length;
};

G_DEFINE_FINAL_TYPE (GgoEmbeddingModel, ggo_embedding_model, G_TYPE_OBJECT)

enum
{
  PROP_TOKENIZER = 1,
  PROP_EMBEDDING_LENGTH,
  PROP_CONTEXT_LENGTH,
  PROP_TRUNCATE,
  PROP_PRIORITY,
  N_PROPS
};

static void
ggo_embedding_model_finalize (GObject *object)
{
  GgoEmbeddingModel *self = GGO_EMBEDDING_MODEL (object);

  g_clear_pointer (&self->encoder, ggo_encoder_unref);
  g_clear_object (&self->tokenizer);
  g_weak_ref_clear (&self->weak_tokenizer);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_embedding_model_parent_class)->finalize (object);
}

/* The mutex is held. */
static GgoTokenizer *
hand_out_tokenizer (GgoEmbeddingModel *self)
{
  if (self->tokenizer == NULL)
    self->tokenizer = g_weak_ref_get (&self->weak_tokenizer);
  return self->tokenizer;
}

static void
ggo_embedding_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoEmbeddingModel *self = GGO_EMBEDDING_MODEL (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_TOKENIZER:
      g_value_set_object (value, hand_out_tokenizer (self));
      break;
    case PROP_EMBEDDING_LENGTH:
      g_value_set_int (value, self->embedding_length);
      break;
    case PROP_CONTEXT_LENGTH:
      g_value_set_int (value, self->context_length);
      break;
    case PROP_TRUNCATE:
      g_value_set_boolean (value, self->truncate);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_embedding_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoEmbeddingModel *self = GGO_EMBEDDING_MODEL (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_TRUNCATE:
      self->truncate = g_value_get_boolean (value);
      break;
    case PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_embedding_model_class_init (GgoEmbeddingModelClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_embedding_model_finalize;
  object_class->get_property = ggo_embedding_model_get_property;
  object_class->set_property = ggo_embedding_model_set_property;

  /**
   * GgoEmbeddingModel:tokenizer:
   *
   * The model's tokenizer.
   */
  properties[PROP_TOKENIZER] =
      g_param_spec_object ("tokenizer", NULL, NULL, GGO_TYPE_TOKENIZER, readable);

  /**
   * GgoEmbeddingModel:embedding-length:
   *
   * The length of each vector.
   */
  properties[PROP_EMBEDDING_LENGTH] =
      g_param_spec_int ("embedding-length", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * GgoEmbeddingModel:context-length:
   *
   * The most tokens in a text, with those of the model's prompt and those that it adds around
   * the text.
   */
  properties[PROP_CONTEXT_LENGTH] =
      g_param_spec_int ("context-length", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * GgoEmbeddingModel:truncate:
   *
   * Whether a text that is too long is cut. Otherwise it is an error.
   */
  properties[PROP_TRUNCATE] = g_param_spec_boolean ("truncate", NULL, NULL, FALSE, writable);

  /**
   * GgoEmbeddingModel:priority:
   *
   * As [property@GGML.ComputePlan:priority].
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, writable);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoEmbeddingModel::progress:
   * @self: the object
   * @fraction: the share of the tokens that is done
   *
   * Emitted after each batch of texts, on the caller's thread or main context.
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_embedding_model_init (GgoEmbeddingModel *self)
{
  ggo_mutex_init (&self->mutex);
}

gpointer
ggo_embedding_model_open (gpointer settings, GCancellable *cancellable, GError **error)
{
  GgoEncoder *encoder = ggo_encoder_load (settings, FALSE, cancellable, error);
  GgoEmbeddingModel *self;

  if (encoder == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_EMBEDDING_MODEL, NULL);
  self->encoder = encoder;
  g_weak_ref_set (&self->weak_tokenizer, encoder->tokenizer);
  self->embedding_length = (int) encoder->embedding_length;
  self->context_length = encoder->preprocessor.max_tokens;
  return self;
}

/**
 * ggo_embedding_model_load:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Loads a model, with the prompt, length limit, pooling and normalisation that its files ask for.
 * A setting that cannot be obeyed, or a model of another kind such as a cross-encoder, fails with
 * %GGO_ERROR_UNSUPPORTED.
 *
 * Returns: (transfer full): the model
 */
GgoEmbeddingModel *
ggo_embedding_model_load (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = ggo_model_load_spec (file, ggo_embedding_model_open, ggo_embedding_model_load_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_embedding_model_load_async:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.EmbeddingModel.load] on another thread.
 */
void
ggo_embedding_model_load_async (GFile *file,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = ggo_model_load_spec (file, ggo_embedding_model_open, ggo_embedding_model_load_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_embedding_model_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.EmbeddingModel.load_async].
 *
 * Returns: (transfer full): the model
 */
GgoEmbeddingModel *
ggo_embedding_model_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_embedding_model_load_async, result, error);
}

typedef struct
{
  GgoEncoder *encoder;
  char **texts;
  gboolean wants_plan; /* for the one text, in place of its vector */
  GgoEmbedSettings settings;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->encoder, ggo_encoder_unref);
  g_strfreev (request->texts);
  g_free (request);
}

static gpointer
embed (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;

  if (request->encoder != NULL && request->wants_plan)
    return ggo_encoder_pin_plan (request->encoder, request->texts[0], &request->settings,
                                 cancellable, error);
  if (request->encoder != NULL)
    return ggo_encoder_embed (request->encoder, (const char *const *) request->texts,
                              &request->settings, cancellable, error);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       "The embedding model was released, or never loaded");
  return NULL;
}

static GgoCallSpec
request_spec (GgoEmbeddingModel *self, const char *const *texts)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  Request *request = g_new0 (Request, 1);
  gsize n_texts = g_strv_length ((char **) texts);
  guint64 n_bytes = 0;
  gboolean no_memory;

  request->encoder = self->encoder != NULL ? ggo_encoder_ref (self->encoder) : NULL;
  request->texts = g_try_new0 (char *, n_texts + 1);
  no_memory = request->texts == NULL;
  for (gsize i = 0; i < n_texts && !no_memory; i++)
    {
      request->texts[i] = ggo_call_copy_text (texts[i], &no_memory);
      n_bytes += strlen (texts[i]) + 1;
    }
  request->settings = (GgoEmbedSettings){ self->truncate, self->priority, ggo_model_post_progress,
                                          G_OBJECT (self) };

  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_embedding_model_embed_async,
    .func = embed,
    .data = request,
    .data_free = request_free,
    .no_memory = no_memory,
    .result_free = g_object_unref,
    .priority = self->priority,
    .size = n_bytes / 64,
    .resources = (gconstpointer const *) &request->settings.instance,
    .n_resources = 1,
    .invokes = self->exposed,
  };
}

static GgoCallSpec
plan_spec (GgoEmbeddingModel *self, const char *text)
{
  const char *const texts[] = { text, NULL };
  GgoCallSpec spec;

  ggo_mutex_lock (&self->mutex);
  self->exposed = TRUE;
  ggo_mutex_unlock (&self->mutex);

  spec = request_spec (self, texts);
  spec.source_tag = ggo_embedding_model_prepare_plan_async;
  ((Request *) spec.data)->wants_plan = TRUE;
  return spec;
}

/**
 * ggo_embedding_model_embed:
 * @self: a model
 * @texts: (array zero-terminated=1): the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Computes a vector for each text. Calls on one model are served in order.
 *
 * Returns: (transfer full): F32 of shape [texts, dimensions]
 */
GgoTensor *
ggo_embedding_model_embed (GgoEmbeddingModel *self,
                           const char *const *texts,
                           GCancellable *cancellable,
                           GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self), NULL);

  spec = request_spec (self, texts);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_embedding_model_embed_async:
 * @self: a model
 * @texts: (array zero-terminated=1): the texts
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.EmbeddingModel.embed] on another thread.
 */
void
ggo_embedding_model_embed_async (GgoEmbeddingModel *self,
                                 const char *const *texts,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self));

  spec = request_spec (self, texts);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_embedding_model_embed_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.EmbeddingModel.embed_async].
 *
 * Returns: (transfer full): F32 of shape [texts, dimensions]
 */
GgoTensor *
ggo_embedding_model_embed_finish (GgoEmbeddingModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_embedding_model_embed_async, result, error);
}

/**
 * ggo_embedding_model_get_tokenizer: (get-property tokenizer)
 * @self: a model
 *
 * Gets the model's tokenizer. One that nobody has asked for is freed with the weights.
 *
 * Returns: (transfer none) (nullable): the tokenizer
 */
GgoTokenizer *
ggo_embedding_model_get_tokenizer (GgoEmbeddingModel *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  return hand_out_tokenizer (self);
}

/**
 * ggo_embedding_model_prepare_plan:
 * @self: a model
 * @text: a text
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Prepares the plan that embeds @text. From now on the model runs this very plan for any single
 * text of as many tokens, so it can be explained, profiled, observed and traced.
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_embedding_model_prepare_plan (GgoEmbeddingModel *self,
                                  const char *text,
                                  GCancellable *cancellable,
                                  GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self) && text != NULL, NULL);

  spec = plan_spec (self, text);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_embedding_model_prepare_plan_async:
 * @self: a model
 * @text: a text
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.EmbeddingModel.prepare_plan] on another thread.
 */
void
ggo_embedding_model_prepare_plan_async (GgoEmbeddingModel *self,
                                        const char *text,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self) && text != NULL);

  spec = plan_spec (self, text);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_embedding_model_prepare_plan_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.EmbeddingModel.prepare_plan_async].
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_embedding_model_prepare_plan_finish (GgoEmbeddingModel *self,
                                         GAsyncResult *result,
                                         GError **error)
{
  return ggo_call_finish (self, ggo_embedding_model_prepare_plan_async, result, error);
}

/**
 * ggo_embedding_model_release:
 * @self: a model
 *
 * Frees the weights, as soon as no call uses them.
 */
void
ggo_embedding_model_release (GgoEmbeddingModel *self)
{
  g_autoptr (GgoEncoder) encoder = NULL;

  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self));

  ggo_mutex_lock (&self->mutex);
  encoder = g_steal_pointer (&self->encoder);
  ggo_mutex_unlock (&self->mutex);
}
