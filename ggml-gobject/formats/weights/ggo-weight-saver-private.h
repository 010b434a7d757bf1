/* From a table to files: splits it, evaluates its tensors one by one, and writes them. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

typedef void (*GgoWeightProgressFunc) (double fraction, gpointer data);

/* @split_size is the most tensor data that a file may hold, or 0. Reorders @table. */
gboolean ggo_weight_table_save (GgoWeightTable *table,
                                GFile *file,
                                guint64 split_size,
                                GgoWeightProgressFunc progress,
                                gpointer progress_data,
                                GCancellable *cancellable,
                                GError **error);
