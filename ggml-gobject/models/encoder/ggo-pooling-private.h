/* How an embedding model makes one vector of a text's hidden states. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layers-private.h"

typedef enum
{
  GGO_POOLING_MEAN,
  GGO_POOLING_FIRST,
  GGO_POOLING_LAST,
  GGO_POOLING_MAX,
  GGO_POOLING_SUM_BY_ROOT,
} GgoPoolingMode;

typedef struct
{
  GgoPoolingMode mode;
  gboolean normalizes;
  gboolean lowercases;
  gint64 max_tokens; /* 0 if the model does not say */
} GgoPooling;

/* Reads the files of sentence-transformers beside @file, or GGUF's metadata. */
gboolean ggo_pooling_read (GgoPooling *self,
                           GgoCheckpoint *checkpoint,
                           GFile *file,
                           GCancellable *cancellable,
                           GError **error);

/* What the token at @position adds to the vector of a text of @length tokens. */
float ggo_pooling_get_weight (const GgoPooling *self, gsize position, gsize length);

/* From @states [texts, tokens, width] and those @weights [texts, tokens] to [texts, width]. */
GgoTensor *ggo_pooling_build (const GgoPooling *self,
                              GgoLayers *layers,
                              GgoTensor *states,
                              GgoTensor *weights);
