/* From a path to a table: tells the format, and gathers the files of a model that has several. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

GgoWeightTable *ggo_weight_table_load (GFile *path,
                                       GgoWeightFileFlags flags,
                                       GCancellable *cancellable,
                                       GError **error);
