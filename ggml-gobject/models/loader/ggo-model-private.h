/* What the public model classes share. */
#pragma once

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/encoder/ggo-embedding-model.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"
#include "ggml-gobject/models/language/ggo-decoder-private.h"
#include "ggml-gobject/models/language/ggo-language-model.h"

/* These take over their argument. */
GgoLanguageModel *ggo_language_model_new_take (GgoDecoder *decoder);
GgoEmbeddingModel *ggo_embedding_model_new_take (GgoEncoder *encoder);

/* Fails for a model that is NULL, bare or released. */
GgoDecoder *ggo_language_model_dup_decoder (GgoLanguageModel *self, GError **error);

/* A call that loads @file with the default settings, into a model of @type. */
GgoCallSpec ggo_model_load_spec (GFile *file, GType type, gpointer source_tag);

/* Emits "progress" on @instance, on the caller's thread or main context. */
void ggo_model_post_progress (GObject *instance, double fraction);
