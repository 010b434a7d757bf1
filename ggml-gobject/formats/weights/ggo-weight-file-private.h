#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"

/* As ggo_weight_file_load_full(), but a model from Ollama's store, or one of whisper.cpp,
 * looks like any other GGUF file. */
GgoWeightFile *ggo_weight_file_load_model (GFile *file,
                                           GgoWeightFileFlags flags,
                                           GCancellable *cancellable,
                                           GError **error);

/* As ggo_weight_file_get_tensor(), but given an @encoding, floats of one byte come as U8. */
GgoTensor *ggo_weight_file_get_stored (GgoWeightFile *self,
                                       const char *name,
                                       GgoByteFloat *encoding,
                                       GError **error);

/* Its tensors belong to the weight file; the rest is immutable. */
GgoWeightTable *ggo_weight_file_dup_table (GgoWeightFile *self, GError **error);

/* Whether @file, with links followed, is one of those that were opened: a shard or an index. */
gboolean ggo_weight_file_reads_from (GgoWeightFile *self, GFile *file);
