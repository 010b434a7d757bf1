/* From a table to files: splits it, evaluates its tensors one by one, and writes them. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

typedef void (*GgoWeightProgressFunc) (double fraction, gpointer data);

typedef struct
{
  GgoWeightTable *table; /* is reordered */
  GFile *file;
  guint64 split_size; /* the most tensor data that a file may hold, or 0 */
} GgoWeightOutput;

/* Replaces the files of all @outputs, which lie in one folder, or of none. */
gboolean ggo_weight_outputs_save (const GgoWeightOutput *outputs,
                                  gsize n_outputs,
                                  GgoWeightProgressFunc progress,
                                  gpointer progress_data,
                                  GCancellable *cancellable,
                                  GError **error);
