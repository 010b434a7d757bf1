#pragma once

#include "ggml-gobject/models/encoder/ggo-embedding-model.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"

/* A GgoCallFunc that loads a GgoEmbeddingModel with the GgoLoadSettings in @settings. */
gpointer ggo_embedding_model_open (gpointer settings, GCancellable *cancellable, GError **error);
