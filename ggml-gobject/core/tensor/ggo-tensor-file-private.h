#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* A constant over @bytes, a slice of a read-only file mapping at any alignment. Its pages may be
 * given back to the system once a plan has packed them. */
GgoTensor *ggo_tensor_new_for_mapping (GgoDataType type,
                                       const gint64 *shape,
                                       gsize rank,
                                       GBytes *bytes,
                                       GError **error);

/* Another object for the same node, which outlives a release() of @self. A result becomes a
 * constant. */
GgoTensor *ggo_tensor_share (GgoTensor *self, GError **error);
