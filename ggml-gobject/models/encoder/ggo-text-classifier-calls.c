/* The calls of a classifier that run its model. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/encoder/ggo-labels-private.h"
#include "ggml-gobject/models/encoder/ggo-tagging-private.h"

static gboolean
check_head (const GgoEncoderRequest *request, gboolean wants_spans, GError **error)
{
  if (wants_spans == (request->run.encoder->config.head == GGO_HEAD_TOKENS))
    return TRUE;

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
      wants_spans ? _ ("The model labels whole texts, so it finds no spans; use classify()")
                  : _ ("The model labels each token, and not whole texts; use find_spans()"));
  return FALSE;
}

static gpointer
classify (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  float *logits = check_head (request, FALSE, error)
                      ? ggo_encoder_request_compute (request, cancellable, error)
                      : NULL;

  if (logits == NULL)
    return NULL;
  return ggo_classifications_new (&request->run.encoder->config, logits, request->n_texts,
                                  cancellable, error);
}

/* Both forms have one tag, since a binding may start one and finish the other. */
static GgoCallSpec
classify_spec (GgoTextClassifier *self,
               const char *const *texts,
               const char *const *others,
               GgoTextOptions *options)
{
  static const char *const none[] = { NULL };
  GgoEncoderArguments arguments = { classify, ggo_text_classifier_classify_async,
                                    (GDestroyNotify) g_ptr_array_unref, .texts = texts,
                                    .options = options };

  if (others != NULL)
    {
      arguments.firsts = texts != NULL ? texts : none;
      arguments.texts = others;
    }
  return ggo_encoder_request_spec (&self->host, &arguments);
}

static gpointer
rank (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  gint64 n_labels = request->run.encoder->output_length;
  float *scores;

  if (!check_head (request, FALSE, error))
    return NULL;
  if (n_labels != 1)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                   _ ("The model has %" PRId64
                      " labels, where a reranker has one; classify the pairs instead"),
                   n_labels);
      return NULL;
    }

  scores = ggo_encoder_request_compute (request, cancellable, error);
  return scores != NULL
             ? ggo_encoder_wrap_result (scores, GGO_DIMS ((gint64) request->n_texts), error)
             : NULL;
}

static GgoCallSpec
rank_spec (GgoTextClassifier *self,
           const char *query,
           const char *const *texts,
           GgoTextOptions *options)
{
  const GgoEncoderArguments arguments = { rank,           ggo_text_classifier_rank_async,
                                          g_object_unref, .texts = texts,
                                          .query = query, .options = options };

  return ggo_encoder_request_spec (&self->host, &arguments);
}

static gpointer
find_spans (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  if (!check_head (request, TRUE, error))
    return NULL;
  if (request->preprocessor.prompt[0] == '\0')
    return ggo_tagging_find_spans (request, cancellable, error);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("A model that labels tokens takes no prompt"));
  return NULL;
}

static GgoCallSpec
spans_spec (GgoTextClassifier *self, const char *text, GgoTextOptions *options, GgoTextUnit unit)
{
  const GgoEncoderArguments arguments = { find_spans,
                                          ggo_text_classifier_find_spans_async,
                                          (GDestroyNotify) g_ptr_array_unref,
                                          .texts = (const char *const[]){ text, NULL },
                                          .options = options,
                                          .unit = unit };

  return ggo_encoder_request_spec (&self->host, &arguments);
}

/**
 * ggo_text_classifier_classify:
 * @self: a classifier
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Scores each label for each text.
 *
 * Returns: (transfer container) (element-type GgoClassification): a result for each text
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_classify (GgoTextClassifier *self,
                              const char *const *texts,
                              GgoTextOptions *options,
                              GCancellable *cancellable,
                              GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self), NULL);

  spec = classify_spec (self, texts, NULL, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_classify_async:
 * @self: a classifier
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.TextClassifier.classify] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_classify_async (GgoTextClassifier *self,
                                    const char *const *texts,
                                    GgoTextOptions *options,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self));

  spec = classify_spec (self, texts, NULL, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_classify_finish:
 * @self: a classifier
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.TextClassifier.classify_async].
 *
 * Returns: (transfer container) (element-type GgoClassification): a result for each text
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_classify_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_text_classifier_classify_async, result, error);
}

/**
 * ggo_text_classifier_classify_pairs:
 * @self: a classifier
 * @texts: (array zero-terminated=1): the first text of each pair
 * @others: (array zero-terminated=1) (nullable): as many second texts, or %NULL to classify @texts alone
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Scores each label for each pair of texts, such as a premise and a hypothesis.
 *
 * Returns: (transfer container) (element-type GgoClassification): a result for each pair
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_classify_pairs (GgoTextClassifier *self,
                                    const char *const *texts,
                                    const char *const *others,
                                    GgoTextOptions *options,
                                    GCancellable *cancellable,
                                    GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self), NULL);

  spec = classify_spec (self, texts, others, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_classify_pairs_async:
 * @self: a classifier
 * @texts: (array zero-terminated=1): the first text of each pair
 * @others: (array zero-terminated=1) (nullable): as many second texts, or %NULL to classify @texts alone
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.TextClassifier.classify_pairs] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_classify_pairs_async (GgoTextClassifier *self,
                                          const char *const *texts,
                                          const char *const *others,
                                          GgoTextOptions *options,
                                          GCancellable *cancellable,
                                          GAsyncReadyCallback callback,
                                          gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self));

  spec = classify_spec (self, texts, others, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_classify_pairs_finish:
 * @self: a classifier
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.TextClassifier.classify_pairs_async].
 *
 * Returns: (transfer container) (element-type GgoClassification): a result for each pair
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_classify_pairs_finish (GgoTextClassifier *self,
                                           GAsyncResult *result,
                                           GError **error)
{
  return ggo_call_finish (self, ggo_text_classifier_classify_async, result, error);
}

/**
 * ggo_text_classifier_rank:
 * @self: a classifier
 * @query: what the texts should answer
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Scores how well each text answers the query; higher is better. The model must have a single
 * label, as rerankers do.
 *
 * Returns: (transfer full): F32 of shape [texts], with the model's raw score for each text
 *
 * Since: 0.2
 */
GgoTensor *
ggo_text_classifier_rank (GgoTextClassifier *self,
                          const char *query,
                          const char *const *texts,
                          GgoTextOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && query != NULL, NULL);

  spec = rank_spec (self, query, texts, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_rank_async:
 * @self: a classifier
 * @query: what the texts should answer
 * @texts: (array zero-terminated=1): the texts
 * @options: (nullable): how to treat the texts
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.TextClassifier.rank] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_rank_async (GgoTextClassifier *self,
                                const char *query,
                                const char *const *texts,
                                GgoTextOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && query != NULL);

  spec = rank_spec (self, query, texts, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_rank_finish:
 * @self: a classifier
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.TextClassifier.rank_async].
 *
 * Returns: (transfer full): F32 of shape [texts], with the model's raw score for each text
 *
 * Since: 0.2
 */
GgoTensor *
ggo_text_classifier_rank_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_text_classifier_rank_async, result, error);
}

/**
 * ggo_text_classifier_find_spans:
 * @self: a classifier
 * @text: a text of any length
 * @options: (nullable): how to treat the text
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Finds the parts of a text that the model gives a label other than `O`, such as the names of
 * people. A long text is read in overlapping windows, and is never cut.
 *
 * Returns: (transfer container) (element-type GgoLabeledSpan): the spans, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_find_spans (GgoTextClassifier *self,
                                const char *text,
                                GgoTextOptions *options,
                                GgoTextUnit unit,
                                GCancellable *cancellable,
                                GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && text != NULL, NULL);

  spec = spans_spec (self, text, options, unit);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_text_classifier_find_spans_async:
 * @self: a classifier
 * @text: a text of any length
 * @options: (nullable): how to treat the text
 * @unit: what the offsets count
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.TextClassifier.find_spans] on another thread.
 *
 * Since: 0.2
 */
void
ggo_text_classifier_find_spans_async (GgoTextClassifier *self,
                                      const char *text,
                                      GgoTextOptions *options,
                                      GgoTextUnit unit,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_TEXT_CLASSIFIER (self) && text != NULL);

  spec = spans_spec (self, text, options, unit);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_text_classifier_find_spans_finish:
 * @self: a classifier
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.TextClassifier.find_spans_async].
 *
 * Returns: (transfer container) (element-type GgoLabeledSpan): the spans, in order
 *
 * Since: 0.2
 */
GPtrArray *
ggo_text_classifier_find_spans_finish (GgoTextClassifier *self,
                                       GAsyncResult *result,
                                       GError **error)
{
  return ggo_call_finish (self, ggo_text_classifier_find_spans_async, result, error);
}
