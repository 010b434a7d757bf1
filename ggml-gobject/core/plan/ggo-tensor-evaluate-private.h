#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* As ggo_tensor_evaluate(), but a constant stays as it is, even a lazy one. */
GgoTensor *ggo_tensor_dup_value (GgoTensor *self, GCancellable *cancellable, GError **error);
