#pragma once

#include "ggo-weight-file.h"
#include "ggo-weight-table-private.h"

/* Its tensors belong to the weight file; the rest is immutable. */
GgoWeightTable *ggo_weight_file_dup_table (GgoWeightFile *self, GError **error);

/* As ggo_weight_file_get_metadata(), but for a vocabulary, where every byte counts: if any
 * string in the value holds a NUL or is not UTF-8, all come as `ay`, with no terminator. */
GVariant *ggo_weight_file_get_exact_metadata (GgoWeightFile *self, const char *key, GError **error);
