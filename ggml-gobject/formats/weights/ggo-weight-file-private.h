#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"

/* Its tensors belong to the weight file; the rest is immutable. */
GgoWeightTable *ggo_weight_file_dup_table (GgoWeightFile *self, GError **error);

/* Whether @file, with links followed, is one of those that were opened: a shard or an index. */
gboolean ggo_weight_file_reads_from (GgoWeightFile *self, GFile *file);
