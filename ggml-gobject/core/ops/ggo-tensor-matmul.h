#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_matmul (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_indexed_matmul (GgoTensor *self, GgoTensor *weights, GgoTensor *indices, GError **error);

G_END_DECLS
