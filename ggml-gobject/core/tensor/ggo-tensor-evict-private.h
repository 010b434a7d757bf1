#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* Gives the pages of a tensor from a mapped file back to the system. It stays readable. */
void ggo_tensor_evict (GgoTensor *self);
