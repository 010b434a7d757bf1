/* Notices damage and mix-ups in bulk data, at the speed of memory. GChecksum's digests would take
 * longer than the data is worth. It is no defence against forgery. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* Each gives the checksum of what @sum stands for, followed by its argument. */
guint64 ggo_checksum_add (guint64 sum, gconstpointer data, gsize size);
guint64 ggo_checksum_add_number (guint64 sum, guint64 number);
guint64 ggo_checksum_add_string (guint64 sum, const char *text);

/* Adds the type and the value, which it computes if need be. */
gboolean ggo_checksum_add_tensor (guint64 *sum,
                                  GgoTensor *tensor,
                                  GCancellable *cancellable,
                                  GError **error);
