#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_einsum (const char *equation, GgoTensor **operands, gsize n_operands, GError **error);

G_END_DECLS
