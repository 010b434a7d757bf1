/* safetensors: the length of a JSON header, the header, then the tensors' data with no gaps. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

/* Whether a file with this @start is safetensors. The format has no magic number. */
gboolean ggo_safetensors_sniff (GBytes *start);

/* Adds the file's tensors to @weights and its metadata to @metadata, which may be one table. */
gboolean ggo_safetensors_read (GgoDataFile *file,
                               GgoWeightTable *weights,
                               GgoWeightTable *metadata,
                               GCancellable *cancellable,
                               GError **error);

gboolean ggo_safetensors_check_weight (const GgoWeight *weight, GError **error);

/* Returns the header for @table, whose metadata is all strings, puts the weights in the order of their data, and sets their
 * offsets. */
GBytes *ggo_safetensors_write_header (GgoWeightTable *table, GError **error);
