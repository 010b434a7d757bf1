#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* Whether @self is state whose contents went with a lost device, now or at any earlier time. */
gboolean ggo_tensor_was_lost (GgoTensor *self);
