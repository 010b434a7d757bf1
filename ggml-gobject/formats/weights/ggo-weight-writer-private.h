#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"

/* Only their owner may read the files that it saves. */
void ggo_weight_writer_make_private (GgoWeightWriter *self);

/* Saves each writer as its file, all in one folder, and replaces all of them or none. The first
 * writer reports the progress of the whole, and its file is never there without the others. */
gboolean ggo_weight_writer_save_all (GgoWeightWriter *const *writers,
                                     GFile *const *files,
                                     gsize count,
                                     GCancellable *cancellable,
                                     GError **error);
