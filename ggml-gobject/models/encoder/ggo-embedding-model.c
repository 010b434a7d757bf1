#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"

#include <math.h>

/**
 * GgoEmbeddingModel:
 *
 * A model that turns texts into vectors, which lie close together if the texts mean the same.
 */

/**
 * GgoEmbeddingModel:embedding-length:
 *
 * The length of each vector.
 */

/**
 * GgoEmbeddingModel:tokenizer:
 *
 * The model's tokenizer.
 */

/**
 * GgoEmbeddingModel:context-length:
 *
 * The most tokens in a text, with those of the model's prompt and those that it adds around the
 * text.
 */

/**
 * GgoEmbeddingModel:prompt-names:
 *
 * The names of the prompts that the model's files define, for
 * [property@GGML.TextOptions:prompt-name].
 *
 * Since: 0.2
 */

/**
 * GgoEmbeddingModel:truncate:
 *
 * Whether a text that is too long is cut. Otherwise it is an error.
 */

/**
 * GgoEmbeddingModel:parse-special:
 *
 * Whether the spellings of special tokens in a text, such as `[SEP]`, are those tokens. Otherwise
 * they stay text.
 *
 * Since: 0.2
 */

/**
 * GgoEmbeddingModel:priority:
 *
 * As [property@GGML.ComputePlan:priority].
 */

/**
 * GgoEmbeddingModel::progress:
 * @self: the object
 * @fraction: the share of the tokens that is done
 *
 * Emitted after each batch of texts, on the caller's thread or main context. A call that runs
 * beside another does not emit it until that has ended.
 */

struct _GgoEmbeddingModel
{
  GObject parent_instance;

  GgoEncoderHost host;
  int embedding_length;
};

G_DEFINE_FINAL_TYPE (GgoEmbeddingModel, ggo_embedding_model, G_TYPE_OBJECT)

enum
{
  PROP_EMBEDDING_LENGTH = GGO_HOST_N_PROPS,
};

static void
ggo_embedding_model_finalize (GObject *object)
{
  GgoEmbeddingModel *self = GGO_EMBEDDING_MODEL (object);

  ggo_encoder_host_clear (&self->host);

  G_OBJECT_CLASS (ggo_embedding_model_parent_class)->finalize (object);
}

static void
ggo_embedding_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoEmbeddingModel *self = GGO_EMBEDDING_MODEL (object);

  if (id == PROP_EMBEDDING_LENGTH)
    g_value_set_int (value, self->embedding_length);
  else
    ggo_encoder_host_get_property (&self->host, id, value, pspec);
}

static void
ggo_embedding_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ggo_encoder_host_set_property (&GGO_EMBEDDING_MODEL (object)->host, id, value, pspec);
}

static void
ggo_embedding_model_class_init (GgoEmbeddingModelClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_embedding_model_finalize;
  object_class->get_property = ggo_embedding_model_get_property;
  object_class->set_property = ggo_embedding_model_set_property;

  ggo_encoder_host_class_init (object_class);
  g_object_class_install_property (
      object_class, PROP_EMBEDDING_LENGTH,
      g_param_spec_int ("embedding-length", NULL, NULL, 0, G_MAXINT, 0, readable));
}

static void
ggo_embedding_model_init (GgoEmbeddingModel *self)
{
  ggo_encoder_host_init (&self->host, self);
}

gpointer
ggo_embedding_model_open (gpointer settings, GCancellable *cancellable, GError **error)
{
  GgoEncoder *encoder =
      ggo_encoder_load (settings, GGO_ENCODER_USE_EMBED, FALSE, cancellable, error);
  GgoEmbeddingModel *self;

  if (encoder == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_EMBEDDING_MODEL, NULL);
  self->embedding_length = (int) encoder->output_length;
  ggo_encoder_host_set_encoder (&self->host, encoder);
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

/* Moves the first @length numbers of each vector together. */
static void
shorten (float *vectors, gsize n_texts, gsize full_length, gsize length, gboolean normalizes)
{
  for (gsize i = 0; i < n_texts; i++)
    {
      float *vector =
          memmove (vectors + i * length, vectors + i * full_length, length * sizeof *vectors);
      double sum = 0;

      for (gsize j = 0; normalizes && j < length; j++)
        sum += (double) vector[j] * vector[j];
      for (gsize j = 0; sum > 0 && j < length; j++)
        vector[j] = (float) (vector[j] / sqrt (sum));
    }
}

static gpointer
embed (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  const GgoEncoder *encoder = request->run.encoder;
  float *vectors = ggo_encoder_request_compute (request, cancellable, error);
  gint64 length = request->options->embedding_length;

  if (vectors == NULL)
    return NULL;

  if (length == 0)
    length = encoder->output_length;
  else
    {
      shorten (vectors, request->n_texts, (gsize) encoder->output_length, (gsize) length,
               ggo_pooling_normalizes (&encoder->config.pooling));
      vectors = g_realloc (vectors, request->n_texts * (gsize) length * sizeof *vectors + 1);
    }
  return ggo_encoder_wrap_result (vectors, GGO_DIMS ((gint64) request->n_texts, length), error);
}

/* Both forms have one tag, since a binding may start one and finish the other. */
static GgoCallSpec
embed_spec (GgoEmbeddingModel *self, const char *const *texts, GgoTextOptions *options)
{
  const GgoEncoderArguments arguments = { embed, ggo_embedding_model_embed_async, g_object_unref,
                                          .texts = texts, .options = options };

  return ggo_encoder_request_spec (&self->host, &arguments);
}

static gpointer
pin_plan (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTokens) tokens = NULL;

  if (!ggo_preprocessor_start (&request->preprocessor, cancellable, error))
    return NULL;

  tokens = ggo_preprocessor_encode (&request->preprocessor, request->texts[0], NULL, 0, cancellable,
                                    error);
  return tokens != NULL ? ggo_encoder_pin_plan (&request->run, tokens->ids->len, cancellable, error)
                        : NULL;
}

static GgoCallSpec
plan_spec (GgoEmbeddingModel *self, const char *text)
{
  const GgoEncoderArguments arguments = { pin_plan, ggo_embedding_model_prepare_plan_async,
                                          g_object_unref,
                                          .texts = (const char *const[]){ text, NULL },
                                          .exposes_plan = TRUE };

  return ggo_encoder_request_spec (&self->host, &arguments);
}

/**
 * ggo_embedding_model_embed:
 * @self: a model
 * @texts: (array zero-terminated=1): the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Computes a vector for each text. Calls of one priority are served in order, except that a
 * query, which is a call with up to 1 KiB of text, does not wait for longer calls.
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

  spec = embed_spec (self, texts, NULL);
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

  spec = embed_spec (self, texts, NULL);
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
 * ggo_embedding_model_embed_full:
 * @self: a model
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.EmbeddingModel.embed], with a prompt, a shorter length, or other options for this
 * call.
 *
 * Returns: (transfer full): F32 of shape [texts, dimensions]
 *
 * Since: 0.2
 */
GgoTensor *
ggo_embedding_model_embed_full (GgoEmbeddingModel *self,
                                const char *const *texts,
                                GgoTextOptions *options,
                                GCancellable *cancellable,
                                GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self), NULL);

  spec = embed_spec (self, texts, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_embedding_model_embed_full_async:
 * @self: a model
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.EmbeddingModel.embed_full] on another thread.
 *
 * Since: 0.2
 */
void
ggo_embedding_model_embed_full_async (GgoEmbeddingModel *self,
                                      const char *const *texts,
                                      GgoTextOptions *options,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self));

  spec = embed_spec (self, texts, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_embedding_model_embed_full_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.EmbeddingModel.embed_full_async].
 *
 * Returns: (transfer full): F32 of shape [texts, dimensions]
 *
 * Since: 0.2
 */
GgoTensor *
ggo_embedding_model_embed_full_finish (GgoEmbeddingModel *self,
                                       GAsyncResult *result,
                                       GError **error)
{
  return ggo_call_finish (self, ggo_embedding_model_embed_async, result, error);
}

/**
 * ggo_embedding_model_split:
 * @self: a model
 * @text: a text of any length
 * @max_tokens: the most tokens of a piece with all that the model adds, or 0 for `context-length`
 * @overlap: the most tokens that a piece repeats of the one before, or -1 for an eighth
 * @options: (nullable): those that the pieces will be used with
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Cuts a text into overlapping pieces that fit the model with their prompt. Where they can, pieces
 * end with a paragraph, or else with a sentence or a word.
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_embedding_model_split (GgoEmbeddingModel *self,
                           const char *text,
                           int max_tokens,
                           int overlap,
                           GgoTextOptions *options,
                           GgoTextUnit unit,
                           GCancellable *cancellable,
                           GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self) && text != NULL, NULL);

  spec = ggo_encoder_split_spec (&self->host, text, max_tokens, overlap, options, unit,
                                 ggo_embedding_model_split_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_embedding_model_split_async:
 * @self: a model
 * @text: a text of any length
 * @max_tokens: the most tokens of a piece with all that the model adds, or 0 for `context-length`
 * @overlap: the most tokens that a piece repeats of the one before, or -1 for an eighth
 * @options: (nullable): those that the pieces will be used with
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.EmbeddingModel.split] on another thread.
 *
 * Since: 0.2
 */
void
ggo_embedding_model_split_async (GgoEmbeddingModel *self,
                                 const char *text,
                                 int max_tokens,
                                 int overlap,
                                 GgoTextOptions *options,
                                 GgoTextUnit unit,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self) && text != NULL);

  spec = ggo_encoder_split_spec (&self->host, text, max_tokens, overlap, options, unit,
                                 ggo_embedding_model_split_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_embedding_model_split_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.EmbeddingModel.split_async].
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_embedding_model_split_finish (GgoEmbeddingModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_embedding_model_split_async, result, error);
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
  g_return_val_if_fail (GGO_IS_EMBEDDING_MODEL (self), NULL);

  return ggo_encoder_host_get_tokenizer (&self->host);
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
  g_return_if_fail (GGO_IS_EMBEDDING_MODEL (self));

  ggo_encoder_host_release (&self->host);
}
