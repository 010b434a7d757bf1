#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

void ggo_bert_configure (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

/* From I32 @tokens [texts, tokens] and a boolean @mask of that shape to the hidden
 * states [texts, tokens, width]. */
GgoTensor *ggo_bert_build (GgoLayers *layers,
                           const GgoDimensions *dimensions,
                           GgoTensor *tokens,
                           GgoTensor *mask);
