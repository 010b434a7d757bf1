#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/models/encoder/ggo-classification.h"
#include "ggml-gobject/models/encoder/ggo-labeled-span.h"
#include "ggml-gobject/models/encoder/ggo-text-options.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

G_BEGIN_DECLS

#define GGO_TYPE_TEXT_CLASSIFIER (ggo_text_classifier_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoTextClassifier, ggo_text_classifier, GGO, TEXT_CLASSIFIER, GObject)

GGO_AVAILABLE_IN_0_2
GgoTextClassifier *
ggo_text_classifier_load (GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_load_async (GFile *file,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTextClassifier *ggo_text_classifier_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoTokenizer *ggo_text_classifier_get_tokenizer (GgoTextClassifier *self);
GGO_AVAILABLE_IN_0_2
const char *const *ggo_text_classifier_get_labels (GgoTextClassifier *self);
GGO_AVAILABLE_IN_0_2
gboolean ggo_text_classifier_get_finds_spans (GgoTextClassifier *self);
GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_release (GgoTextClassifier *self);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_split (GgoTextClassifier *self,
                                      const char *text,
                                      int max_tokens,
                                      int overlap,
                                      GgoTextOptions *options,
                                      GgoTextUnit unit,
                                      GCancellable *cancellable,
                                      GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_split_async (GgoTextClassifier *self,
                                      const char *text,
                                      int max_tokens,
                                      int overlap,
                                      GgoTextOptions *options,
                                      GgoTextUnit unit,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);

GGO_AVAILABLE_IN_0_2
GPtrArray *
ggo_text_classifier_split_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_classify (GgoTextClassifier *self,
                                         const char *const *texts,
                                         GgoTextOptions *options,
                                         GCancellable *cancellable,
                                         GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_classify_async (GgoTextClassifier *self,
                                         const char *const *texts,
                                         GgoTextOptions *options,
                                         GCancellable *cancellable,
                                         GAsyncReadyCallback callback,
                                         gpointer user_data);

GGO_AVAILABLE_IN_0_2
GPtrArray *
ggo_text_classifier_classify_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_classify_pairs (GgoTextClassifier *self,
                                               const char *const *texts,
                                               const char *const *others,
                                               GgoTextOptions *options,
                                               GCancellable *cancellable,
                                               GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_classify_pairs_async (GgoTextClassifier *self,
                                               const char *const *texts,
                                               const char *const *others,
                                               GgoTextOptions *options,
                                               GCancellable *cancellable,
                                               GAsyncReadyCallback callback,
                                               gpointer user_data);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_classify_pairs_finish (GgoTextClassifier *self,
                                                      GAsyncResult *result,
                                                      GError **error);

GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_text_classifier_rank (GgoTextClassifier *self,
                                     const char *query,
                                     const char *const *texts,
                                     GgoTextOptions *options,
                                     GCancellable *cancellable,
                                     GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_rank_async (GgoTextClassifier *self,
                                     const char *query,
                                     const char *const *texts,
                                     GgoTextOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_text_classifier_rank_finish (GgoTextClassifier *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_find_spans (GgoTextClassifier *self,
                                           const char *text,
                                           GgoTextOptions *options,
                                           GgoTextUnit unit,
                                           GCancellable *cancellable,
                                           GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_text_classifier_find_spans_async (GgoTextClassifier *self,
                                           const char *text,
                                           GgoTextOptions *options,
                                           GgoTextUnit unit,
                                           GCancellable *cancellable,
                                           GAsyncReadyCallback callback,
                                           gpointer user_data);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_text_classifier_find_spans_finish (GgoTextClassifier *self,
                                                  GAsyncResult *result,
                                                  GError **error);

G_END_DECLS
