#pragma once

#include "ggml-gobject/models/generation/ggo-generate-options.h"
#include "ggml-gobject/models/generation/ggo-reply.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

G_BEGIN_DECLS

#define GGO_TYPE_LANGUAGE_MODEL (ggo_language_model_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoLanguageModel, ggo_language_model, GGO, LANGUAGE_MODEL, GObject)

GGO_AVAILABLE_IN_ALL
GgoLanguageModel *ggo_language_model_load (GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_language_model_load_async (GFile *file,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoLanguageModel *ggo_language_model_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
const char *ggo_language_model_get_architecture (GgoLanguageModel *self);

GGO_AVAILABLE_IN_ALL
GgoTokenizer *ggo_language_model_get_tokenizer (GgoLanguageModel *self);

GGO_AVAILABLE_IN_0_2
GgoStandardSampler *ggo_language_model_create_sampler (GgoLanguageModel *self);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_language_model_generate (GgoLanguageModel *self,
                                       const char *prompt,
                                       GgoGenerateOptions *options,
                                       GCancellable *cancellable,
                                       GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_language_model_generate_async (GgoLanguageModel *self,
                                        const char *prompt,
                                        GgoGenerateOptions *options,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoReply *
ggo_language_model_generate_finish (GgoLanguageModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_language_model_generate_from_tokens (GgoLanguageModel *self,
                                                   const gint32 *tokens,
                                                   gsize n_tokens,
                                                   GgoGenerateOptions *options,
                                                   GCancellable *cancellable,
                                                   GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_language_model_generate_from_tokens_async (GgoLanguageModel *self,
                                                    const gint32 *tokens,
                                                    gsize n_tokens,
                                                    GgoGenerateOptions *options,
                                                    GCancellable *cancellable,
                                                    GAsyncReadyCallback callback,
                                                    gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_language_model_generate_from_tokens_finish (GgoLanguageModel *self,
                                                          GAsyncResult *result,
                                                          GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_language_model_get_has_vision (GgoLanguageModel *self);

GGO_AVAILABLE_IN_ALL
void ggo_language_model_release (GgoLanguageModel *self);

G_END_DECLS
