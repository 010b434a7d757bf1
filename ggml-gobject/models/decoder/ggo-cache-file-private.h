/* A sequence's tokens and caches as the tensors of a saved session. docs/saving.md has the format. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

/* The tensors are read while @writer saves, and @sequence must not change until then. */
gboolean ggo_cache_file_add (GgoWeightWriter *writer,
                             GgoSequence *sequence,
                             GCancellable *cancellable,
                             GError **error);

/* A sequence of @length for @decoder. Fails if the tensors are damaged or of another model. */
GgoSequence *ggo_cache_file_read (GgoWeightTable *table,
                                  GgoDecoder *decoder,
                                  int length,
                                  GCancellable *cancellable,
                                  GError **error);
