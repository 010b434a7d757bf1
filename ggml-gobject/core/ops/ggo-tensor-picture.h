#pragma once

#include "ggml-gobject/core/ops/options/ggo-resize-options.h"
#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_from_pixels (GBytes *pixels,
                                       gint64 width,
                                       gint64 height,
                                       gint64 row_stride,
                                       const char *layout,
                                       GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_resize (GgoTensor *self,
                              const gint64 *sizes,
                              gsize n_sizes,
                              GgoResizeOptions *options,
                              GError **error);

G_END_DECLS
