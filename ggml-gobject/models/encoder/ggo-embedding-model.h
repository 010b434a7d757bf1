#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "ggml-gobject/models/encoder/ggo-text-options.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

G_BEGIN_DECLS

#define GGO_TYPE_EMBEDDING_MODEL (ggo_embedding_model_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoEmbeddingModel, ggo_embedding_model, GGO, EMBEDDING_MODEL, GObject)

GGO_AVAILABLE_IN_ALL
GgoEmbeddingModel *
ggo_embedding_model_load (GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_embedding_model_load_async (GFile *file,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoEmbeddingModel *ggo_embedding_model_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoTokenizer *ggo_embedding_model_get_tokenizer (GgoEmbeddingModel *self);

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_embedding_model_embed (GgoEmbeddingModel *self,
                                      const char *const *texts,
                                      GCancellable *cancellable,
                                      GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_embedding_model_embed_async (GgoEmbeddingModel *self,
                                      const char *const *texts,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_embedding_model_embed_finish (GgoEmbeddingModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_embedding_model_embed_full (GgoEmbeddingModel *self,
                                           const char *const *texts,
                                           GgoTextOptions *options,
                                           GCancellable *cancellable,
                                           GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_embedding_model_embed_full_async (GgoEmbeddingModel *self,
                                           const char *const *texts,
                                           GgoTextOptions *options,
                                           GCancellable *cancellable,
                                           GAsyncReadyCallback callback,
                                           gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_embedding_model_embed_full_finish (GgoEmbeddingModel *self,
                                                  GAsyncResult *result,
                                                  GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_embedding_model_split (GgoEmbeddingModel *self,
                                      const char *text,
                                      int max_tokens,
                                      int overlap,
                                      GgoTextOptions *options,
                                      GgoTextUnit unit,
                                      GCancellable *cancellable,
                                      GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_embedding_model_split_async (GgoEmbeddingModel *self,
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
ggo_embedding_model_split_finish (GgoEmbeddingModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *ggo_embedding_model_prepare_plan (GgoEmbeddingModel *self,
                                                  const char *text,
                                                  GCancellable *cancellable,
                                                  GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_embedding_model_prepare_plan_async (GgoEmbeddingModel *self,
                                             const char *text,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *ggo_embedding_model_prepare_plan_finish (GgoEmbeddingModel *self,
                                                         GAsyncResult *result,
                                                         GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_embedding_model_release (GgoEmbeddingModel *self);

G_END_DECLS
