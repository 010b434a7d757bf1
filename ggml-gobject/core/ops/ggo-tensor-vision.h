#pragma once

#include "ggml-gobject/core/ops/options/ggo-window-options.h"
#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_conv (GgoTensor *self,
                            GgoTensor *weight,
                            GgoTensor *bias,
                            GgoWindowOptions *options,
                            GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_conv_transpose (GgoTensor *self,
                                      GgoTensor *weight,
                                      GgoTensor *bias,
                                      GgoWindowOptions *options,
                                      GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_max_pool (GgoTensor *self,
                                const gint64 *window,
                                gsize n_axes,
                                GgoWindowOptions *options,
                                GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_average_pool (GgoTensor *self,
                                    const gint64 *window,
                                    gsize n_axes,
                                    GgoWindowOptions *options,
                                    GError **error);

G_END_DECLS
