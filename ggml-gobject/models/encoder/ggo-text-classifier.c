#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"

/**
 * GgoTextClassifier:
 *
 * A model that gives labels: to texts, to pairs of them, or to the words of a text. One with a
 * single label ranks texts for a query. Its calls take turns as those of a
 * [class@GGML.EmbeddingModel] do.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:labels:
 *
 * The labels that the model can give, in the order of their ids.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:finds-spans:
 *
 * Whether the model labels each token. Then it serves [method@GGML.TextClassifier.find_spans], and
 * otherwise the other calls.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:tokenizer:
 *
 * The model's tokenizer.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:context-length:
 *
 * The most tokens in a text or a pair, with those that the model adds.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:prompt-names:
 *
 * The names of the prompts that the model's files define, for
 * [property@GGML.TextOptions:prompt-name].
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:truncate:
 *
 * Whether a text that is too long is cut. Otherwise it is an error.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:parse-special:
 *
 * Whether the spellings of special tokens in a text, such as `[SEP]`, are those tokens. Otherwise
 * they stay text.
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier:priority:
 *
 * As [property@GGML.ComputePlan:priority].
 *
 * Since: 0.2
 */

/**
 * GgoTextClassifier::progress:
 * @self: the object
 * @fraction: the share of the tokens that is done
 *
 * Emitted after each batch of texts, on the caller's thread or main context. A call that runs
 * beside another does not emit it until that has ended.
 *
 * Since: 0.2
 */

G_DEFINE_FINAL_TYPE (GgoTextClassifier, ggo_text_classifier, G_TYPE_OBJECT)

enum
{
  PROP_LABELS = GGO_HOST_N_PROPS,
  PROP_FINDS_SPANS,
};

static void
ggo_text_classifier_finalize (GObject *object)
{
  GgoTextClassifier *self = GGO_TEXT_CLASSIFIER (object);

  ggo_encoder_host_clear (&self->host);
  g_strfreev (self->labels);

  G_OBJECT_CLASS (ggo_text_classifier_parent_class)->finalize (object);
}

static void
ggo_text_classifier_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTextClassifier *self = GGO_TEXT_CLASSIFIER (object);

  if (id == PROP_LABELS)
    g_value_set_boxed (value, self->labels);
  else if (id == PROP_FINDS_SPANS)
    g_value_set_boolean (value, self->finds_spans);
  else
    ggo_encoder_host_get_property (&self->host, id, value, pspec);
}

static void
ggo_text_classifier_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ggo_encoder_host_set_property (&GGO_TEXT_CLASSIFIER (object)->host, id, value, pspec);
}

static void
ggo_text_classifier_class_init (GgoTextClassifierClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_text_classifier_finalize;
  object_class->get_property = ggo_text_classifier_get_property;
  object_class->set_property = ggo_text_classifier_set_property;

  ggo_encoder_host_class_init (object_class);
  g_object_class_install_property (
      object_class, PROP_LABELS, g_param_spec_boxed ("labels", NULL, NULL, G_TYPE_STRV, readable));
  g_object_class_install_property (
      object_class, PROP_FINDS_SPANS,
      g_param_spec_boolean ("finds-spans", NULL, NULL, FALSE, readable));
}

static void
ggo_text_classifier_init (GgoTextClassifier *self)
{
  ggo_encoder_host_init (&self->host, self);
  self->labels = g_new0 (char *, 1);
}

gpointer
ggo_text_classifier_open (gpointer settings, GCancellable *cancellable, GError **error)
{
  GgoEncoder *encoder =
      ggo_encoder_load (settings, GGO_ENCODER_USE_CLASSIFY, FALSE, cancellable, error);
  GgoTextClassifier *self;

  if (encoder == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_TEXT_CLASSIFIER, NULL);
  g_strfreev (self->labels);
  self->labels = g_strdupv (encoder->config.labels);
  self->finds_spans = encoder->config.head == GGO_HEAD_TOKENS;
  ggo_encoder_host_set_encoder (&self->host, encoder);
  return self;
}

/**
 * ggo_text_classifier_load:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Loads a classifier of texts or of tokens, a cross-encoder, or a language model that reranks. A
 * setting that cannot be obeyed, or a model of another kind, fails with %GGO_ERROR_UNSUPPORTED.
 *
 * Returns: (transfer full): the classifier
 *
 * Since: 0.2
 */
GgoTextClassifier *
ggo_text_classifier_load (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = ggo_model_load_spec (file, ggo_text_classifier_open, ggo_text_classifier_load_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_load_async:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.TextClassifier.load] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_load_async (GFile *file,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = ggo_model_load_spec (file, ggo_text_classifier_open, ggo_text_classifier_load_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.TextClassifier.load_async].
 *
 * Returns: (transfer full): the classifier
 *
 * Since: 0.2
 */
GgoTextClassifier *
ggo_text_classifier_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_text_classifier_load_async, result, error);
}

/**
 * ggo_text_classifier_get_tokenizer: (get-property tokenizer)
 * @self: a classifier
 *
 * Gets the model's tokenizer. One that nobody has asked for is freed with the weights.
 *
 * Returns: (transfer none) (nullable): the tokenizer
 *
 * Since: 0.2
 */
GgoTokenizer *
ggo_text_classifier_get_tokenizer (GgoTextClassifier *self)
{
  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self), NULL);

  return ggo_encoder_host_get_tokenizer (&self->host);
}

/**
 * ggo_text_classifier_get_labels: (get-property labels)
 * @self: a classifier
 *
 * Gets the labels that the model can give.
 *
 * Returns: (transfer none) (array zero-terminated=1): the labels, in the order of their ids
 *
 * Since: 0.2
 */
const char *const *
ggo_text_classifier_get_labels (GgoTextClassifier *self)
{
  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self), NULL);

  return (const char *const *) self->labels;
}

/**
 * ggo_text_classifier_get_finds_spans: (get-property finds-spans)
 * @self: a classifier
 *
 * Gets [property@GGML.TextClassifier:finds-spans].
 *
 * Returns: whether the model labels each token
 *
 * Since: 0.2
 */
gboolean
ggo_text_classifier_get_finds_spans (GgoTextClassifier *self)
{
  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self), FALSE);

  return self->finds_spans;
}

/**
 * ggo_text_classifier_release:
 * @self: a classifier
 *
 * Frees the weights, as soon as no call uses them.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_release (GgoTextClassifier *self)
{
  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self));

  ggo_encoder_host_release (&self->host);
}

/**
 * ggo_text_classifier_split:
 * @self: a classifier
 * @text: a text of any length
 * @max_tokens: the most tokens of a piece with all that the model adds, or 0 for `context-length`
 * @overlap: the most tokens that a piece repeats of the one before, or -1 for an eighth
 * @options: (nullable): those that the pieces will be used with
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.EmbeddingModel.split]. For pieces to rank, choose a @max_tokens that leaves room
 * for the query.
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_split (GgoTextClassifier *self,
                           const char *text,
                           int max_tokens,
                           int overlap,
                           GgoTextOptions *options,
                           GgoTextUnit unit,
                           GCancellable *cancellable,
                           GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && text != NULL, NULL);

  spec = ggo_encoder_split_spec (&self->host, text, max_tokens, overlap, options, unit,
                                 ggo_text_classifier_split_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_split_async:
 * @self: a classifier
 * @text: a text of any length
 * @max_tokens: the most tokens of a piece with all that the model adds, or 0 for `context-length`
 * @overlap: the most tokens that a piece repeats of the one before, or -1 for an eighth
 * @options: (nullable): those that the pieces will be used with
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.TextClassifier.split] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_split_async (GgoTextClassifier *self,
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

  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && text != NULL);

  spec = ggo_encoder_split_spec (&self->host, text, max_tokens, overlap, options, unit,
                                 ggo_text_classifier_split_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_split_finish:
 * @self: a classifier
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.TextClassifier.split_async].
 *
 * Returns: (transfer container) (element-type GgoTextSpan): the pieces, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_split_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_text_classifier_split_async, result, error);
}
