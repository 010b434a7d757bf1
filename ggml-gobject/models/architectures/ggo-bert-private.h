/* Goes once ggo-encoder.c uses GgoNetwork. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-network-private.h"

#define GGO_LAYERS_INIT(checkpoint_, epsilon_)                                                     \
  {                                                                                                \
    .checkpoint = (checkpoint_), .layer = -1                                                       \
  }

static inline void
ggo_bert_configure (GgoDimensions *dimensions, GgoCheckpoint *checkpoint)
{
  GError *error = NULL;
  GgoNetwork *network = ggo_network_new (checkpoint, GGO_ARCHITECTURE_ENCODER, &error);

  checkpoint->error = error;
  checkpoint->network = network;
  if (network != NULL)
    *dimensions = network->dimensions;
}

#define ggo_bert_build(layers, d, tokens, mask)                                                    \
  ggo_network_encode ((layers)->checkpoint->network, layers, tokens, mask)
