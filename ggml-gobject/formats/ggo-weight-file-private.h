#pragma once

#include "ggo-weight-file.h"
#include "ggo-weight-table-private.h"

/* Its tensors belong to the weight file; the rest is immutable. */
GgoWeightTable *ggo_weight_file_dup_table (GgoWeightFile *self, GError **error);
