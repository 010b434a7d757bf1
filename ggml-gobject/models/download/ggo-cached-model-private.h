#pragma once

#include "ggml-gobject/hub/ggo-hub-inventory-private.h"
#include "ggml-gobject/models/download/ggo-cached-model.h"

/* Reads the headers, settings and tokenizer of @model. After a cancel, the result is worthless. */
GgoCachedModel *ggo_cached_model_examine (GgoHubInventory *inventory,
                                          const GgoHubModel *model,
                                          GCancellable *cancellable);
